//! The page's window and document.

pub(crate) fn window() -> web_sys::Window {
    web_sys::window().expect("services run on the page")
}

pub(crate) fn document() -> web_sys::Document {
    window().document().expect("a window has a document")
}
