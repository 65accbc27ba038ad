//! The browser's history. Each entry is labelled with the keys of the drafts that were open: the
//! Dafny one, a space, and the Java one.

use laurel_share::Language;

use super::browser::window;

/// Adds a copy of the present entry, so that Back returns to how things stand now.
pub(crate) fn push() {
    if let Ok(history) = window().history() {
        history.push_state(&history.state().unwrap_or_default(), "").ok();
    }
}

/// Empty for an entry that the page did not make, as when a link is followed.
pub(crate) fn label(language: Language) -> String {
    let both = window().history().ok().and_then(|history| history.state().ok()?.as_string());
    both.unwrap_or_default().split(' ').nth(language as usize).unwrap_or_default().to_owned()
}

pub(crate) fn set_label(language: Language, key: &str) {
    let mut both = [Language::Dafny, Language::Java].map(label);
    both[language as usize] = key.to_owned();
    if let Ok(history) = window().history() {
        history.replace_state(&both.join(" ").into(), "").ok();
    }
}
