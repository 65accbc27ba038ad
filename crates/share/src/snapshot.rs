//! What a link or a recording file holds.

use laurel_core::source::SourceFile;
use laurel_core::verify::{DafnyVersion, Options};
use serde::{Deserialize, Serialize};

use crate::language::Language;
use crate::recording::Recording;

/// Everything that a verdict depends on, so that it is the same for every reader.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    pub files: Vec<SourceFile>,
    /// The qualified name of the member to repair.
    pub target: Option<String>,
    /// The version that the author used, if they had one.
    pub dafny: Option<DafnyVersion>,
    pub options: Options,
    /// A repair of exactly these files.
    pub recording: Option<Recording>,
}

impl Snapshot {
    /// Just a program, for any Dafny with its default options.
    pub fn new(files: Vec<SourceFile>) -> Self {
        Self { files, target: None, dafny: None, options: Options::default(), recording: None }
    }

    pub fn language(&self) -> Language {
        Language::of(&self.files)
    }

    /// The earliest format that holds it, so that older playgrounds open what they can.
    pub(crate) fn format(&self) -> u32 {
        match self.language() {
            Language::Dafny => 1,
            Language::Java => 2,
        }
    }
}
