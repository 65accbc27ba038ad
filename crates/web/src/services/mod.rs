//! What the browser and `static/script` offer, behind small Rust interfaces.

pub(crate) mod clipboard;
pub(crate) mod disk;
pub(crate) mod drafts;
pub(crate) mod editor;
pub(crate) mod engine;
pub(crate) mod progress;
pub(crate) mod site;
pub(crate) mod storage;

pub(crate) fn window() -> web_sys::Window {
    web_sys::window().expect("services run on the page")
}

pub(crate) fn document() -> web_sys::Document {
    window().document().expect("a window has a document")
}
