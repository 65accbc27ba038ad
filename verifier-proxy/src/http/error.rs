//! Why a server does not start.

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StartError {
    #[error("{0:?} cannot be a frame ancestor; write a site, such as https://example.org")]
    FrameAncestor(String),
    #[error("the system gave no random numbers")]
    Random(#[from] ring::error::Unspecified),
    #[error("cannot use that Valkey: {0}")]
    Valkey(String),
}
