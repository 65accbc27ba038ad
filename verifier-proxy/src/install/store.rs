//! What `laurel setup` installed: a folder for each version, with a record of how to start it and
//! a script that does.

use std::cmp::Reverse;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use laurel_core::verify::DafnyVersion;
use laurel_provision::{data_folder, install_once, is_installed};
use serde::{Deserialize, Serialize};

use super::installation::Installation;
use super::runtime;

const RECORD: &str = "installation.json";
const LAUNCHER: &str = "bin/dafny";
const FORMAT: u32 = 1;

/// Dafny 4.3 asks for .NET 6 but runs on later ones, and no Dafny needs the ICU libraries.
const DOTNET_ENVIRONMENT: [(&str, &str); 2] =
    [("DOTNET_ROLL_FORWARD", "Major"), ("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1")];

/// A Dafny that `laurel setup` installed.
#[derive(Clone, Debug)]
pub struct Installed {
    pub installation: Installation,
    /// One executable that starts it with its runtime and Z3.
    pub launcher: PathBuf,
}

/// Every Dafny that `laurel setup` installed and that is still whole, newest first.
pub fn installed() -> Vec<Installed> {
    let Ok(Ok(entries)) = versions_folder().map(fs::read_dir) else { return Vec::new() };
    let mut all: Vec<_> = entries.flatten().filter_map(|entry| read(&entry.path())).collect();
    all.sort_by_key(|installed| Reverse(installed.installation.version));
    all
}

pub(super) fn find(name: &str) -> Option<Installed> {
    read(&versions_folder().ok()?.join(name))
}

/// The installation that `program` starts, if it is one of our launchers.
pub(super) fn behind_launcher(program: &Path) -> Option<Installation> {
    let program = program.canonicalize().ok().filter(|program| program.ends_with(LAUNCHER))?;
    Some(read(program.parent()?.parent()?)?.installation)
}

/// Has `fill` install a Dafny in the folder of this name, unless a whole one is there whose
/// solver starts.
pub(super) fn add(name: &str, fill: impl FnOnce(&Path) -> Result<Record>) -> Result<Installed> {
    let folder = versions_folder()?.join(name);
    let works = || {
        let z3 = read(&folder).and_then(|installed| installed.installation.z3);
        z3.is_some_and(|z3| runtime::z3_starts(&z3))
    };
    install_once(&folder, works, || write(&folder, &fill(&folder)?))?;
    read(&folder)
        .with_context(|| format!("{} changed while it was being installed", folder.display()))
}

#[derive(Serialize, Deserialize)]
pub(super) struct Record {
    format: u32,
    version: DafnyVersion,
    program: PathBuf,
    arguments: Vec<PathBuf>,
    environment: Vec<(String, String)>,
    z3: PathBuf,
    folders: Vec<PathBuf>,
    /// For a Dafny that is not ours to keep: an upgrade changes this, and voids the record.
    modified: Option<SystemTime>,
}

impl Record {
    pub(super) fn of_release(
        version: DafnyVersion,
        unpacked: &Path,
        program: PathBuf,
        arguments: Vec<PathBuf>,
        z3: PathBuf,
    ) -> Self {
        let elsewhere = [&program, &z3].into_iter().filter(|file| !file.starts_with(unpacked));
        let mut folders = vec![unpacked.to_owned()];
        folders.extend(elsewhere.filter_map(|file| runtime::home_of(file)));
        let environment =
            DOTNET_ENVIRONMENT.map(|(name, value)| (name.to_owned(), value.to_owned())).into();
        Self {
            format: FORMAT,
            version,
            program,
            arguments,
            environment,
            z3,
            folders,
            modified: None,
        }
    }

    pub(super) fn of_foreign(version: DafnyVersion, program: PathBuf, z3: PathBuf) -> Self {
        let modified = modified(&program);
        let (arguments, environment, folders) = Default::default();
        Self { format: FORMAT, version, program, arguments, environment, z3, folders, modified }
    }

    pub(super) fn installation(&self) -> Installation {
        Installation {
            version: self.version,
            program: self.program.clone(),
            arguments: self.arguments.iter().map(Into::into).collect(),
            environment: self
                .environment
                .iter()
                .map(|(name, value)| (name.into(), value.into()))
                .collect(),
            z3: Some(self.z3.clone()),
            folders: self.folders.clone(),
        }
    }

    fn is_whole(&self) -> bool {
        self.format == FORMAT
            && [&self.program, &self.z3]
                .into_iter()
                .chain(&self.arguments)
                .all(|file| file.is_file())
            && self.modified.is_none_or(|then| modified(&self.program) == Some(then))
    }

    /// Dafny 4 looks for Z3 beside itself and then on the path; Dafny 2 has to be told.
    fn launcher(&self, bin: &Path) -> String {
        let mut script = String::from("#!/bin/sh\n");
        for (name, value) in &self.environment {
            script += &format!("export {name}={}\n", quote(value));
        }
        let command = [&self.program].into_iter().chain(&self.arguments);
        let mut words: Vec<_> = command.map(|word| quote(&word.to_string_lossy())).collect();
        if self.installation().is_last_resort() {
            words.push(quote(&format!("/z3exe:{}", self.z3.display())));
        } else {
            script += &format!("export PATH={}:\"$PATH\"\n", quote(&bin.to_string_lossy()));
        }
        script + &format!("exec {} \"$@\"\n", words.join(" "))
    }
}

fn versions_folder() -> Result<PathBuf> {
    Ok(data_folder()?.join("dafny"))
}

fn read(folder: &Path) -> Option<Installed> {
    let record: Record = serde_json::from_slice(&fs::read(folder.join(RECORD)).ok()?).ok()?;
    let launcher = folder.join(LAUNCHER);
    if !(is_installed(folder) && record.is_whole() && launcher.is_file()) {
        return None;
    }
    Some(Installed { installation: record.installation(), launcher })
}

fn write(folder: &Path, record: &Record) -> Result<()> {
    let launcher = folder.join(LAUNCHER);
    let bin = launcher.parent().unwrap_or(folder);
    fs::create_dir_all(bin)?;
    symlink(&record.z3, bin.join("z3"))?;
    fs::write(&launcher, record.launcher(bin))?;
    fs::set_permissions(&launcher, fs::Permissions::from_mode(0o755))?;
    Ok(fs::write(folder.join(RECORD), serde_json::to_vec_pretty(record)?)?)
}

fn modified(file: &Path) -> Option<SystemTime> {
    file.metadata().and_then(|metadata| metadata.modified()).ok()
}

fn quote(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_of_the_first_format_is_read() {
        let frozen = r#"{
            "format": 1, "version": {"major": 4, "minor": 11, "patch": 0},
            "program": "/bin/sh", "arguments": [], "environment": [["DOTNET_ROLL_FORWARD", "Major"]],
            "z3": "/bin/sh", "folders": ["/bin"], "modified": null
        }"#;
        let record: Record = serde_json::from_str(frozen).unwrap();
        assert!(record.is_whole());
        assert_eq!(record.installation().version.to_string(), "4.11.0");
    }

    #[test]
    fn an_upgrade_voids_the_record_of_a_foreign_dafny() {
        let program = tempfile::NamedTempFile::new().unwrap();
        let version = DafnyVersion { major: 2, minor: 3, patch: 0 };
        let record = Record::of_foreign(version, program.path().to_owned(), "/bin/sh".into());
        assert!(record.is_whole());
        program.as_file().set_modified(SystemTime::UNIX_EPOCH).unwrap();
        assert!(!record.is_whole());
    }
}
