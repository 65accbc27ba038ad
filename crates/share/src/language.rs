//! The languages that a program can be in.

use laurel_core::source::SourceFile;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Dafny,
    Java,
}

impl Language {
    /// Whatever is not named as Java is taken for Dafny.
    pub fn of_name(name: &str) -> Self {
        if name.to_ascii_lowercase().ends_with(".java") { Self::Java } else { Self::Dafny }
    }

    /// All the files of a program are in one language.
    pub fn of(files: &[SourceFile]) -> Self {
        files.first().map_or(Self::Dafny, |file| Self::of_name(&file.name))
    }

    /// With its dot.
    pub const fn extension(self) -> &'static str {
        match self {
            Self::Dafny => ".dfy",
            Self::Java => ".java",
        }
    }
}
