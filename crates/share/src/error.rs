//! The limits of the stored format, and the errors of whatever breaks them.

/// Format 2 is format 1 with Java allowed.
pub(crate) const LATEST_FORMAT: u32 = 2;
/// The most JSON that is read, from a file or out of a link.
pub(crate) const MOST_BYTES: usize = 4 << 20;
/// The longest payload of a link. With its address it still fits a command line's argument, a
/// browser's address bar and the 65,536 characters of a GitHub comment.
pub const MOST_CHARACTERS: usize = 64_000;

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
    #[error(
        "It is in format {0}, and this release reads up to format {LATEST_FORMAT}. Use a newer playground."
    )]
    Newer(u32),
    #[error(
        "The link is too long: {0} characters, where {MOST_CHARACTERS} are allowed. Share fewer or smaller files."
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
