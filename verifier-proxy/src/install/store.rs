//! What `laurel setup` installed: a folder for each version, with a record of how to start it.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};

use laurel_provision::{data_folder, is_installed};
use serde::{Deserialize, Serialize};

use super::{Installation, probe};

const RECORD: &str = "installation.json";
const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Record {
    format: u32,
    version: String,
    program: PathBuf,
    arguments: Vec<PathBuf>,
    environment: Vec<(String, String)>,
    z3: PathBuf,
    folders: Vec<PathBuf>,
}

/// Every Dafny that `laurel setup` installed and that is still whole, newest first.
pub fn installed() -> Vec<Installation> {
    let entries = data_folder().ok().and_then(|data| fs::read_dir(data.join("dafny")).ok());
    let mut all: Vec<_> =
        entries.into_iter().flatten().flatten().filter_map(|entry| read(&entry.path())).collect();
    all.sort_by_key(|installation| Reverse(installation.version));
    all
}

/// The installation that `program` starts, if it is one of our launchers.
pub(super) fn behind_launcher(program: &Path) -> Option<Installation> {
    let program = program.canonicalize().ok().filter(|program| program.ends_with("bin/dafny"))?;
    read(program.parent()?.parent()?)
}

fn read(folder: &Path) -> Option<Installation> {
    let record: Record = serde_json::from_slice(&fs::read(folder.join(RECORD)).ok()?).ok()?;
    (is_installed(folder) && record.format == FORMAT).then_some(Installation {
        version: probe::parse_version(&record.version)?,
        program: record.program,
        arguments: record.arguments.into_iter().map(Into::into).collect(),
        environment: record
            .environment
            .into_iter()
            .map(|(name, value)| (name.into(), value.into()))
            .collect(),
        z3: Some(record.z3),
        folders: record.folders,
    })
}
