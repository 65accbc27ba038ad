//! Files as they stand at one moment, parsed once for every step that reads them.

use std::ops::Deref;
use std::sync::Arc;

use crate::{Edit, FileId, Misfit, ParsedFile, Program, SourceFile};

/// Files and their declarations. It never changes, cloning it is cheap, and the snapshots that are
/// made from it share the parse of every file that they leave alone.
#[derive(Clone, Debug)]
pub struct Snapshot(Arc<Contents>);

#[derive(Debug)]
struct Contents {
    sources: Vec<SourceFile>,
    program: Program,
}

impl Snapshot {
    pub fn new(sources: impl Into<Vec<SourceFile>>) -> Self {
        let sources = sources.into();
        let program = Program::new(sources.iter().map(|file| file.text.as_str()));
        Self(Arc::new(Contents { sources, program }))
    }

    pub fn sources(&self) -> &[SourceFile] {
        &self.0.sources
    }

    pub fn edited(&self, edit: &Edit) -> Result<Self, Misfit> {
        let sources = edit.apply(self.sources())?;
        let parsed = self.files().iter().zip(&sources).map(|(old, new)| {
            if old.text == new.text {
                Arc::clone(old)
            } else {
                Arc::new(ParsedFile::new(&new.text))
            }
        });
        let program = Program::from_parsed(parsed.collect());
        Ok(Self(Arc::new(Contents { sources, program })))
    }

    /// Some of the files as a program of their own, in which a file's id is its index in `files`.
    #[must_use]
    pub fn select(&self, files: &[FileId]) -> Self {
        let sources = files.iter().map(|&file| self.sources()[file].clone()).collect();
        let parsed = files.iter().map(|&file| Arc::clone(&self.files()[file])).collect();
        Self(Arc::new(Contents { sources, program: Program::from_parsed(parsed) }))
    }

    /// The file that `include "path"` names in the file `from`.
    pub fn included(&self, from: FileId, path: &str) -> Option<FileId> {
        let mut parts: Vec<&str> = self.sources()[from].name.split('/').collect();
        parts.pop();
        for part in path.split(['/', '\\']) {
            match part {
                "." | "" => {}
                ".." => drop(parts.pop()),
                _ => parts.push(part),
            }
        }
        self.sources().iter().position(|file| file.name.split('/').eq(parts.iter().copied()))
    }
}

impl Deref for Snapshot {
    type Target = Program;

    fn deref(&self) -> &Program {
        &self.0.program
    }
}

impl PartialEq for Snapshot {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.sources() == other.sources()
    }
}
