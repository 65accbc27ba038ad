//! The versions that can be installed, and their archives.

use std::env;
use std::env::consts::{ARCH, OS};
use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use laurel_core::verify::DafnyVersion;

use super::checksum;
use super::report::Progress;

const MEGABYTE: u64 = 1_000_000;

const MAKERS_RELEASES: &str = "https://github.com/dafny-lang/dafny/releases/download";

/// A version of Dafny that `laurel setup` can install.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Release {
    pub version: DafnyVersion,
    /// The systems that the makers built it on, as their archives name them.
    linux: &'static str,
    macos: &'static str,
}

impl Release {
    pub const DEFAULT: Self = Self {
        version: DafnyVersion { major: 4, minor: 11, patch: 0 },
        linux: "ubuntu-22.04",
        macos: "macos-13",
    };

    /// The version that the Laurel paper's benchmark needs.
    const PAPER: Self = Self {
        version: DafnyVersion { major: 4, minor: 3, patch: 0 },
        linux: "ubuntu-20.04",
        macos: "macos-11",
    };

    /// The archive in `folder`, checked against the folder's `SHA256SUMS` if that lists it, and else
    /// against its pinned digest if it has one.
    pub(super) fn archive_in(self, folder: &Path) -> Result<PathBuf> {
        ensure!(folder.is_dir(), "{} is not a folder", folder.display());
        let names: Vec<_> = self
            .archive_name()
            .into_iter()
            .chain([format!("dafny-{}.zip", self.version)])
            .collect();
        let found = names.iter().find(|name| folder.join(name).is_file());
        let name = found
            .with_context(|| format!("{} holds no {}", folder.display(), names.join(" or ")))?;
        check_sum(folder, name)?;
        Ok(folder.join(name))
    }

    /// Downloads the makers' archive for this machine to a temporary file, from them or from the
    /// mirror that `LAUREL_DAFNY_RELEASES` names, and checks it.
    pub(super) fn download(self, progress: Progress) -> Result<File> {
        let releases = variable("LAUREL_DAFNY_RELEASES").unwrap_or(MAKERS_RELEASES.to_owned());
        let name = self.archive_name()?;
        let url = format!("{}/v{}/{name}", releases.trim_end_matches('/'), self.version);
        let file = fetch(&url, progress)?;
        let chosen = variable("LAUREL_DAFNY_SHA256");
        let Some(expected) = chosen.as_deref().or(checksum::pinned(&name)) else {
            progress(&format!("No checksum of {name} is known, so it was not checked"));
            return Ok(file);
        };
        let actual = checksum::of(&file)?;
        ensure!(
            actual.eq_ignore_ascii_case(expected),
            "{name} does not match its checksum, so nothing of it was installed\n\
             expected SHA-256 {expected}\n\
             received SHA-256 {actual}\n\
             If your mirror holds a build of your own, put its digest in LAUREL_DAFNY_SHA256."
        );
        Ok(file)
    }

    fn archive_name(self) -> Result<String> {
        let (architecture, system) = match (ARCH, OS) {
            ("x86_64", "linux") => ("x64", self.linux),
            ("x86_64", "macos") => ("x64", self.macos),
            ("aarch64", "macos") => ("arm64", self.macos),
            _ => bail!("Dafny's makers publish no release for {OS} on {ARCH}"),
        };
        Ok(format!("dafny-{}-{architecture}-{system}.zip", self.version))
    }
}

impl FromStr for Release {
    type Err = String;

    /// Reads `4.3.0` or `4.3`.
    fn from_str(text: &str) -> Result<Self, String> {
        let is_named = |release: &Self| {
            [text, &format!("{text}.0")].contains(&release.version.to_string().as_str())
        };
        [Self::DEFAULT, Self::PAPER].into_iter().find(is_named).ok_or_else(|| {
            let (default, paper) = (Self::DEFAULT.version, Self::PAPER.version);
            format!("only {default} and {paper} can be installed; install any other yourself and name it with --dafny")
        })
    }
}

/// Unpacks an archive so that every user may read and run its files, whatever modes it records.
pub(super) fn unpack(archive: File, folder: &Path) -> Result<()> {
    let mut archive = zip::ZipArchive::new(archive).context("the archive is damaged")?;
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index)?;
        let name = entry
            .enclosed_name()
            .with_context(|| format!("{} lies outside the archive", entry.name()))?;
        let path = folder.join(name);
        if entry.is_file() {
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            let mut file =
                File::options().write(true).create(true).truncate(true).mode(0o755).open(&path)?;
            io::copy(&mut entry, &mut file)
                .with_context(|| format!("cannot unpack {}", path.display()))?;
        }
    }
    Ok(())
}

fn fetch(url: &str, progress: Progress) -> Result<File> {
    const STEP: u64 = 10 * MEGABYTE;
    progress(&format!("Downloading {url}"));
    let client =
        reqwest::blocking::Client::builder().connect_timeout(Duration::from_secs(10)).build()?;
    let mut response = client.get(url).send()?.error_for_status()?;
    let total = response
        .content_length()
        .map_or(String::new(), |bytes| format!(" of {}", bytes / MEGABYTE));
    let mut file = tempfile::tempfile()?;
    loop {
        let copied = io::copy(&mut response.by_ref().take(STEP), &mut file);
        if copied.context("the download broke off")? < STEP {
            return Ok(file);
        }
        progress(&format!("Downloaded {}{total} MB", file.stream_position()? / MEGABYTE));
    }
}

fn check_sum(folder: &Path, name: &str) -> Result<()> {
    let list = folder.join("SHA256SUMS");
    let sums = if list.exists() { fs::read_to_string(&list)? } else { String::new() };
    let (expected, source) = match (checksum::listed(&sums, name), checksum::pinned(name)) {
        (Some(listed), _) => (listed, "in SHA256SUMS"),
        (None, Some(pinned)) => {
            (pinned, "as the makers' release; list a build of your own in SHA256SUMS")
        }
        (None, None) => return Ok(()),
    };
    let archive = folder.join(name);
    let actual = File::open(&archive).and_then(|file| checksum::of(&file));
    let actual = actual.with_context(|| format!("cannot read {}", archive.display()))?;
    ensure!(
        actual.eq_ignore_ascii_case(expected),
        "{} does not match its checksum {source}",
        archive.display()
    );
    Ok(())
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_release_has_a_pinned_digest_for_each_system() {
        let Release { version, linux, macos } = Release::DEFAULT;
        for system in [format!("x64-{linux}"), format!("x64-{macos}"), format!("arm64-{macos}")] {
            let digest = checksum::pinned(&format!("dafny-{version}-{system}.zip"));
            assert_eq!(digest.map(str::len), Some(64), "{system}");
        }
    }
}
