//! What a link or a recording file holds, and the JSON that both store.

use laurel_core::source::SourceFile;
use laurel_core::verify::{DafnyVersion, Options};
use serde::{Deserialize, Serialize};

use crate::recording::Recording;
use crate::{bounds, link};

pub(crate) const FORMAT: u32 = 1;
/// The most JSON that is read, from a file or out of a link.
pub(crate) const MOST_BYTES: usize = 4 << 20;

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

/// Why a link or a recording cannot be made or opened, as sentences for the user.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("This is not a playground link: it has no part that starts with `#laurel`.")]
    NotALink,
    #[error("This is not a recording made by the playground.")]
    NotARecording,
    #[error("The link is cut off{}. Copy all of it, or ask for it again.", shortfall(.0))]
    CutOff(Option<(usize, usize)>),
    #[error("The link is damaged: part of it was changed or lost. Ask for it again.")]
    Damaged,
    #[error("It is in format {0}, and this release reads format {FORMAT}. Use a newer playground.")]
    Newer(u32),
    #[error(
        "The link is too long: {0} characters, where {most} are allowed. Share fewer or smaller files.",
        most = link::MOST_CHARACTERS
    )]
    TooLong(usize),
    #[error("It holds more than {} MiB of text, which is too much to open.", MOST_BYTES >> 20)]
    TooLarge,
    #[error("Its contents are not valid: {0}.")]
    Invalid(String),
}

fn shortfall(counts: &Option<(usize, usize)>) -> String {
    let words = |(have, want)| format!(": {have} of its {want} characters are here");
    counts.map(words).unwrap_or_default()
}

#[derive(Deserialize)]
struct Header {
    laurel: u32,
}

impl Snapshot {
    /// Just a program, for any Dafny with its default options.
    pub fn new(files: Vec<SourceFile>) -> Self {
        Self { files, target: None, dafny: None, options: Options::default(), recording: None }
    }

    /// The text of a recording file. Whatever is written can be read.
    pub fn to_json(&self) -> Result<String, Error> {
        bounds::check(self).map_err(Error::Invalid)?;
        let fields = serde_json::to_string(self).expect("a snapshot is plain data");
        let json = format!(r#"{{"laurel":{FORMAT},{}"#, &fields[1..]);
        if json.len() > MOST_BYTES { Err(Error::TooLarge) } else { Ok(json) }
    }

    pub fn from_json(json: &str) -> Result<Self, Error> {
        if json.len() > MOST_BYTES {
            return Err(Error::TooLarge);
        }
        let json = json.trim_start_matches('\u{feff}');
        match serde_json::from_str(json) {
            Ok(Header { laurel: FORMAT }) => {}
            Ok(Header { laurel }) if laurel > FORMAT => return Err(Error::Newer(laurel)),
            Err(error) if error.is_eof() && json.contains(r#""laurel""#) => {
                return Err(Error::Invalid("the end is missing".into()));
            }
            _ => return Err(Error::NotARecording),
        }
        let snapshot = serde_json::from_str(json)
            .map_err(|_| Error::Invalid("a field is missing, unknown or of a wrong type".into()))?;
        bounds::check(&snapshot).map_err(Error::Invalid)?;
        Ok(snapshot)
    }
}
