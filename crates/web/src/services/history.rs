//! The browser's history. Each entry is labelled with the key of the draft that it showed.

use super::browser::window;

/// Adds a copy of the present entry, so that Back returns to how things stand now.
pub(crate) fn push() {
    if let Ok(history) = window().history() {
        history.push_state(&history.state().unwrap_or_default(), "").ok();
    }
}

/// `None` for an entry that the page did not make, as when a link is followed.
pub(crate) fn label() -> Option<String> {
    window().history().ok()?.state().ok()?.as_string()
}

pub(crate) fn set_label(key: &str) {
    if let Ok(history) = window().history() {
        history.replace_state(&key.into(), "").ok();
    }
}
