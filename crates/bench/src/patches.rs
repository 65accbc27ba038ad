//! What a run made of each task, in files for reading.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use similar::TextDiff;

use crate::list::Entry;

/// A folder with `LIST/ID.dfy` and `LIST/ID.diff` for each task.
pub(crate) struct Patches(PathBuf);

impl Patches {
    /// Finds out before the run whether each of `entries` can have its files.
    pub(crate) fn create(folder: &Path, entries: &[Entry]) -> Result<Self> {
        for Entry { list, id, .. } in entries {
            let is_plain = id.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
            ensure!(
                is_plain,
                "--patches names files after tasks, and {id:?} is no name for a file"
            );
            let folder = folder.join(list);
            fs::create_dir_all(&folder)
                .with_context(|| format!("cannot write {}", folder.display()))?;
        }
        Ok(Self(folder.to_owned()))
    }

    /// A task with no repair is written as it was given, with an empty diff.
    pub(crate) fn write(&self, entry: &Entry, broken: &str, patched: Option<&str>) -> Result<()> {
        let (folder, text) = (self.0.join(&entry.list), patched.unwrap_or(broken));
        let name = format!("{}.dfy", entry.id);
        let diff =
            TextDiff::from_lines(broken, text).unified_diff().header(&name, &name).to_string();
        laurel_project::write(&folder.join(name), text)?;
        laurel_project::write(&folder.join(format!("{}.diff", entry.id)), diff)
    }
}
