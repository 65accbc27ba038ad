//! Where drafts are kept.
//!
//! Each draft has a key in the browser's store, and each tab keeps a copy of the one it is editing.
//! A tab writes to a key only while that still holds what the tab last saw there. Otherwise another
//! tab has edited the draft, and this one carries on under a new key: both texts are kept.

use std::rc::Rc;

use js_sys::{Date, Math};

use super::storage::Store;
use crate::state::draft::{Draft, Unreadable};
use crate::state::workspace::{Program, Workspace};

const DRAFT_PREFIX: &str = "laurel.draft.";
const TAB_DRAFT: &str = "laurel.tab.draft";
const TAB_KEY: &str = "laurel.tab.key";

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Listed {
    pub(crate) key: String,
    pub(crate) draft: Result<Draft, Unreadable>,
}

/// Every draft in this browser, the latest first.
pub(crate) fn list() -> Vec<Listed> {
    let keys = Store::Browser.keys().into_iter().filter(|key| key.starts_with(DRAFT_PREFIX));
    let read = |key: String| Some(Listed { draft: Draft::decode(&Store::Browser.get(&key)?), key });
    let mut all: Vec<Listed> = keys.filter_map(read).collect();
    all.sort_by_cached_key(|listed| {
        std::cmp::Reverse(listed.draft.as_ref().map_or(0, |d| d.saved_at))
    });
    all
}

pub(crate) fn delete(key: &str) {
    Store::Browser.remove(key);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Saved {
    Yes,
    /// The browser's store is full or withheld. The draft lasts as long as the tab.
    InTabOnly,
    No,
}

/// The place where this tab saves.
pub(crate) struct Slot {
    key: String,
    /// The program under `key` as this tab last knew it.
    seen: Option<Rc<Program>>,
    /// Someone else's program, which is not saved until it has been edited.
    borrowed: Option<Rc<Program>>,
}

impl Slot {
    pub(crate) fn fresh() -> Self {
        let key = format!("{DRAFT_PREFIX}{:x}", (Math::random() * 2_f64.powi(52)) as u64);
        Self { key, seen: None, borrowed: None }
    }

    /// A slot for the workspace of a link, which becomes a draft only once it is edited.
    pub(crate) fn borrowing(workspace: &Workspace) -> Self {
        Self { borrowed: Some(workspace.program.clone()), ..Self::fresh() }
    }

    /// The slot of a stored draft, to carry on with it.
    pub(crate) fn of(key: String, workspace: &Workspace) -> Self {
        Self { key, seen: Some(workspace.program.clone()), borrowed: None }
    }

    /// What this tab was editing before a reload or, in a new tab, the latest draft.
    pub(crate) fn resume() -> Option<(Self, Workspace)> {
        let own = || {
            let draft = Draft::decode(&Store::Tab.get(TAB_DRAFT)?).ok()?;
            Some((Store::Tab.get(TAB_KEY)?, draft))
        };
        let latest =
            || list().into_iter().find_map(|Listed { key, draft }| Some((key, draft.ok()?)));
        let (key, Draft { workspace, .. }) = own().or_else(latest)?;
        Some((Self::of(key, &workspace), workspace))
    }

    pub(crate) fn key(&self) -> &str {
        &self.key
    }

    pub(crate) fn save(&mut self, workspace: &Workspace) -> Saved {
        if self.borrowed.as_ref() == Some(&workspace.program) {
            return Saved::Yes;
        }
        self.borrowed = None;
        let stored = Draft { saved_at: Date::now() as u64, workspace: workspace.clone() }.encode();
        let in_browser = self.save_in_browser(workspace, &stored);
        let in_tab = Store::Tab.set(TAB_DRAFT, &stored) && Store::Tab.set(TAB_KEY, &self.key);
        if !in_tab {
            // An older copy would hide the newer text after a reload.
            Store::Tab.remove(TAB_DRAFT);
        }
        match (in_browser, in_tab) {
            (true, _) => Saved::Yes,
            (false, true) => Saved::InTabOnly,
            (false, false) => Saved::No,
        }
    }

    fn save_in_browser(&mut self, workspace: &Workspace, stored: &str) -> bool {
        let program = |held: String| Draft::decode(&held).ok().map(|draft| draft.workspace.program);
        match Store::Browser.get(&self.key).map(program) {
            None if workspace.is_untouched() => return true,
            Some(Some(held)) if held == workspace.program => return true,
            Some(held) if held != self.seen => *self = Self::fresh(),
            _ => {}
        }
        let saved = Store::Browser.set(&self.key, stored);
        if saved {
            self.seen = Some(workspace.program.clone());
        }
        saved
    }
}
