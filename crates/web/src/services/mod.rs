//! What the browser and `static/script` offer, behind small Rust interfaces.

mod browser;
pub(crate) mod clipboard;
pub(crate) mod disk;
pub(crate) mod drafts;
pub(crate) mod editor;
pub(crate) mod engine;
pub(crate) mod history;
pub(crate) mod progress;
pub(crate) mod runner;
pub(crate) mod scroll;
pub(crate) mod site;
pub(crate) mod storage;

pub(crate) use browser::{document, window};
