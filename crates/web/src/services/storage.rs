//! The browser's two stores. Either may be full, or withheld from the page.

use web_sys::Storage;

use super::browser::window;

#[derive(Clone, Copy)]
pub(crate) enum Store {
    /// Shared by the site's tabs, and kept when they close.
    Browser,
    /// This tab's own. It survives a reload, and has a quota of its own.
    Tab,
}

impl Store {
    pub(crate) fn get(self, key: &str) -> Option<String> {
        self.storage()?.get_item(key).ok()?
    }

    /// Returns whether the value was stored.
    pub(crate) fn set(self, key: &str, value: &str) -> bool {
        self.storage().is_some_and(|storage| storage.set_item(key, value).is_ok())
    }

    pub(crate) fn remove(self, key: &str) {
        if let Some(storage) = self.storage() {
            storage.remove_item(key).ok();
        }
    }

    pub(crate) fn keys(self) -> Vec<String> {
        let Some(storage) = self.storage() else { return Vec::new() };
        (0..storage.length().unwrap_or(0)).filter_map(|index| storage.key(index).ok()?).collect()
    }

    fn storage(self) -> Option<Storage> {
        match self {
            Self::Browser => window().local_storage().ok()?,
            Self::Tab => window().session_storage().ok()?,
        }
    }
}
