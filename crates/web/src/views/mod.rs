//! What can fill the page under the masthead.

mod draft;
mod playground;

pub use draft::{DraftActions, DraftView};
pub use playground::Playground;
