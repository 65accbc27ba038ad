//! The end of a run: each file's diff and, for text that has passed the final check, its saving.

use std::path::Path;

use laurel_project::{Hunk, hunks, save, shown};
use laurel_terminal::plain;
use laurel_workspace::Checked;
use serde::Serialize;

use super::{Sitting, WorkedFile};
use crate::diff::{self, Diff};

#[derive(Debug, Default, Serialize)]
pub(crate) struct FileChange {
    pub(crate) diff: Diff,
    pub(crate) written: bool,
    /// Why the change failed the final check, and so may not be written.
    pub(crate) withheld: Option<String>,
    /// The change, if it has passed the final check.
    #[serde(skip)]
    pub(crate) hunks: Vec<Hunk>,
}

impl FileChange {
    pub(crate) fn showing(path: &Path, old: &str, new: &str) -> Self {
        Self { diff: diff::unified(path, old, new), ..Self::default() }
    }

    /// `Err` says why the file is as it was.
    pub(crate) fn write(&mut self, path: &Path, old: &str, new: &str) -> Result<(), String> {
        save::replace(path, old, new)
            .map_err(|cause| format!("{} was not written: {cause:#}", shown(path)))?;
        self.written = true;
        Ok(())
    }

    pub(crate) fn could_be_written(&self) -> bool {
        !self.diff.is_empty() && self.withheld.is_none()
    }

    pub(crate) fn print(&self, path: &str) {
        if self.written {
            eprintln!("Wrote {}.", plain(path));
        } else if let Some(why) = &self.withheld {
            eprintln!("The change to {} cannot be written: {}.", plain(path), plain(why));
        }
    }
}

/// The files are in the order in which they were worked on, each after those that it needs.
pub(super) fn conclude<Outcome>(
    sitting: Sitting<'_, Outcome>,
    may_write: bool,
) -> Vec<WorkedFile<Outcome>> {
    let Sitting { project, workspace, mut files, changes, .. } = sitting;
    let mut unwritten = Vec::new();
    for (path, file) in &mut files {
        let Ok(id) = project.index(path) else { continue };
        file.change =
            FileChange::showing(path, &project.files[id].text, workspace.proposed_text(id));
        let verdict = changes.iter().find(|change| change.file == id).map(|change| &change.verdict);
        let checked: &Checked = match verdict {
            None => continue,
            Some(Ok(checked)) => checked,
            Some(Err(why)) => {
                file.change.withheld = Some(why.to_string());
                continue;
            }
        };
        file.change.hunks = hunks(checked.old_text(), checked.new_text());
        if !may_write {
            continue;
        }
        if let Some(&needed) = checked.needs().iter().find(|needed| unwritten.contains(*needed)) {
            let other = shown(project.path(needed));
            file.problem.get_or_insert(format!(
                "{} was not written: it needs the change to {other}",
                file.path
            ));
        } else if file.problem.is_none() {
            file.problem = file.change.write(path, checked.old_text(), checked.new_text()).err();
        }
        if !file.change.written {
            unwritten.push(id);
        }
    }
    files.into_iter().map(|(_, file)| file).collect()
}
