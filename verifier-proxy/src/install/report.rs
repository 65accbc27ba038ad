//! What the user is told while Dafny is found or installed.

use std::path::PathBuf;

/// Takes a line for the user as each step of an installation begins.
pub type Progress<'a> = &'a dyn Fn(&str);

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum InstallError {
    #[error(
        "no Dafny was found; run `laurel setup` to install one, or name yours with --dafny or LAUREL_DAFNY"
    )]
    NotFound,
    #[error("cannot use {} as Dafny: {reason}", path.display())]
    Unusable { path: PathBuf, reason: String },
    /// The message lists each route that was tried, and what to do.
    #[error("{0}")]
    Failed(String),
}

impl From<anyhow::Error> for InstallError {
    fn from(error: anyhow::Error) -> Self {
        Self::Failed(format!("{error:#}"))
    }
}
