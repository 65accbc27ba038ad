//! What the browser and `static/script` offer, behind small Rust interfaces.

pub mod clipboard;
pub mod disk;
pub mod drafts;
pub mod editor;
pub mod engine;
pub mod progress;
pub mod site;
pub mod storage;

pub fn window() -> web_sys::Window {
    web_sys::window().expect("services run on the page")
}

pub fn document() -> web_sys::Document {
    window().document().expect("a window has a document")
}
