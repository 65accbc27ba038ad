//! Where drafts are kept.
//!
//! Each draft has a key in the browser's store, and each tab keeps a copy of the one it is editing.
//!
//! - A draft's time is that of its last edit, so looking at one never makes it the latest.
//! - A tab writes to a key only while that still holds what the tab last saw there. Otherwise
//!   another tab has edited the draft, and this one carries on under a new key.
//! - A tab whose own edits another has written over saves them again, also under a new key.

use std::cell::RefCell;
use std::rc::Rc;

use js_sys::{Date, Math};
use laurel_core::source::SourceFile;
use laurel_share::Language;

use super::storage::Store;
use crate::state::draft::{Draft, Unreadable};
use crate::state::workspace::Workspace;

const DRAFT_PREFIX: &str = "draft.";
const TAB_DRAFT: &str = "tab.draft";
const TAB_KEY: &str = "tab.key";
/// Set while the tab's copy holds no edit that was made in this tab.
const TAB_IDLE: &str = "tab.idle";
/// Where the page kept its one Java file, as `{"name": …, "text": …}`, before Java had drafts.
const LONE_JAVA_FILE: &str = "laurel.java.1";

/// Each language has its own drafts, and a tab has one of each open.
pub(crate) fn key_in(language: Language, name: &str) -> String {
    match language {
        Language::Dafny => format!("laurel.{name}"),
        Language::Java => format!("laurel.java.{name}"),
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Listed {
    pub(crate) key: String,
    pub(crate) draft: Result<Draft, Unreadable>,
}

/// The language's drafts in this browser, the latest first.
pub(crate) fn list(language: Language) -> Vec<Listed> {
    let prefix = key_in(language, DRAFT_PREFIX);
    let keys = Store::Browser.keys().into_iter().filter(|key| key.starts_with(&prefix));
    let time = |listed: &Listed| listed.draft.as_ref().map_or(0, |draft| draft.saved_at);
    let mut all: Vec<Listed> = Vec::new();
    // There are few, and a sort for this one type would add kilobytes to the first load.
    for next in keys.filter_map(|key| Some(Listed { draft: read(&key)?, key })) {
        all.insert(all.partition_point(|earlier| time(earlier) >= time(&next)), next);
    }
    all
}

fn read(key: &str) -> Option<Result<Draft, Unreadable>> {
    Some(Draft::decode(&Store::Browser.get(key)?))
}

pub(crate) fn delete(key: &str) {
    Store::Browser.remove(key);
}

/// Turns the lone Java file into a draft. Its key is removed only once the draft is stored.
fn adopt_lone_java_file() {
    for store in [Store::Browser, Store::Tab] {
        let stored = store.get(LONE_JAVA_FILE);
        let Some(mut file) = stored.and_then(|json| serde_json::from_str::<SourceFile>(&json).ok())
        else {
            continue;
        };
        if Language::of_name(&file.name) != Language::Java {
            file.name += Language::Java.extension();
        }
        let workspace = Workspace::holding(file);
        let mut drafts = list(Language::Java).into_iter().filter_map(|listed| listed.draft.ok());
        if drafts.any(|draft| !draft.workspace.differs_from(&workspace))
            || Slot::fresh(&workspace).save(&workspace) == Saved::Yes
        {
            store.remove(LONE_JAVA_FILE);
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Saved {
    Yes,
    /// The browser's store is full or withheld. The draft lasts as long as the tab.
    InTabOnly,
    No,
}

/// The place where this tab saves. A clone is the same place.
#[derive(Clone)]
pub(crate) struct Slot(Rc<RefCell<Place>>);

impl PartialEq for Slot {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

struct Place {
    key: String,
    /// What was under `key` when this tab last read or wrote it.
    seen: Option<Workspace>,
    /// The workspace as of its last edit.
    latest: Draft,
    role: Role,
}

/// What this tab has to do with the text that it shows.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// It is someone else's program, which is not saved until it has been edited.
    Borrower,
    /// It is a stored draft, which this tab has only opened.
    Reader,
    Author,
}

impl Slot {
    /// A slot for a new draft.
    pub(crate) fn fresh(workspace: &Workspace) -> Self {
        Self::unsaved(workspace, Role::Author)
    }

    /// A slot for the workspace of a link, which becomes a draft only once it is edited.
    pub(crate) fn borrowing(workspace: &Workspace) -> Self {
        Self::unsaved(workspace, Role::Borrower)
    }

    /// The slot of a stored draft, to carry on with it.
    pub(crate) fn of(key: String, draft: Draft) -> Self {
        Self::stored(key, draft, Role::Reader)
    }

    /// The slot of the draft that is stored under `key`.
    pub(crate) fn find(key: &str) -> Option<Self> {
        Some(Self::of(key.to_owned(), read(key)?.ok()?))
    }

    /// What this tab was editing before a reload or, if it has edited nothing, the draft as it is
    /// stored now. A new tab gets the latest draft.
    pub(crate) fn resume(language: Language) -> Option<Self> {
        let in_tab = |name| Store::Tab.get(&key_in(language, name));
        if language == Language::Java && in_tab(TAB_DRAFT).is_none() {
            adopt_lone_java_file();
        }
        let copy = in_tab(TAB_DRAFT).and_then(|stored| Draft::decode(&stored).ok());
        let Some((key, copy)) = in_tab(TAB_KEY).zip(copy) else {
            return list(language)
                .into_iter()
                .find_map(|Listed { key, draft }| Some(Self::of(key, draft.ok()?)));
        };
        Some(match (in_tab(TAB_IDLE), read(&key)) {
            (None, _) => Self::stored(key, copy, Role::Author),
            (Some(_), Some(Ok(newer))) if newer.workspace.differs_from(&copy.workspace) => {
                Self::of(key, newer)
            }
            (Some(_), _) => Self::of(key, copy),
        })
    }

    fn unsaved(workspace: &Workspace, role: Role) -> Self {
        Self(Rc::new(
            Place { key: new_key(workspace), seen: None, latest: edited_now(workspace), role }
                .into(),
        ))
    }

    fn stored(key: String, latest: Draft, role: Role) -> Self {
        Self(Rc::new(Place { key, seen: Some(latest.workspace.clone()), latest, role }.into()))
    }

    pub(crate) fn key(&self) -> String {
        self.0.borrow().key.clone()
    }

    /// The workspace that was last given to it.
    pub(crate) fn workspace(&self) -> Workspace {
        self.0.borrow().latest.workspace.clone()
    }

    pub(crate) fn save(&self, workspace: &Workspace) -> Saved {
        let mut place = self.0.borrow_mut();
        if workspace.differs_from(&place.latest.workspace) {
            (place.latest, place.role) = (edited_now(workspace), Role::Author);
        } else {
            place.latest.workspace = workspace.clone();
        }
        place.save()
    }

    /// Saves this tab's edits again if another tab has written over them.
    pub(crate) fn defend(&self) -> Option<Saved> {
        let mut place = self.0.borrow_mut();
        let is_threatened = place.role == Role::Author && Store::Browser.get(&place.key).is_some();
        is_threatened.then(|| place.save())
    }
}

impl Place {
    fn save(&mut self) -> Saved {
        if self.role == Role::Borrower {
            return Saved::Yes;
        }
        let stored = self.latest.encode();
        let in_browser = self.role == Role::Reader || self.save_in_browser(&stored);
        match (in_browser, self.save_in_tab(&stored)) {
            (true, _) => Saved::Yes,
            (false, true) => Saved::InTabOnly,
            (false, false) => Saved::No,
        }
    }

    fn save_in_browser(&mut self, stored: &str) -> bool {
        let workspace = &self.latest.workspace;
        let is_as_seen = |held: &Draft| {
            self.seen.as_ref().is_some_and(|seen| !seen.differs_from(&held.workspace))
        };
        match read(&self.key) {
            None if workspace.is_untouched() => return true,
            None => {}
            Some(Ok(held)) if !held.workspace.differs_from(workspace) => {
                self.seen = Some(held.workspace);
                return true;
            }
            Some(Ok(held)) if is_as_seen(&held) => {}
            Some(_) => {
                (self.key, self.seen) = (new_key(workspace), None);
                return self.save_in_browser(stored);
            }
        }
        let saved = Store::Browser.set(&self.key, stored);
        if saved {
            self.seen = Some(workspace.clone());
        }
        saved
    }

    fn save_in_tab(&self, stored: &str) -> bool {
        let key = |name| key_in(self.latest.workspace.program.language(), name);
        Store::Tab.remove(&key(TAB_IDLE));
        if self.role == Role::Reader {
            Store::Tab.set(&key(TAB_IDLE), "");
        }
        let saved =
            Store::Tab.set(&key(TAB_DRAFT), stored) && Store::Tab.set(&key(TAB_KEY), &self.key);
        if !saved {
            // An older copy would hide the newer text after a reload.
            Store::Tab.remove(&key(TAB_DRAFT));
        }
        saved
    }
}

fn new_key(workspace: &Workspace) -> String {
    let name = format!("{DRAFT_PREFIX}{:x}", (Math::random() * 2_f64.powi(52)) as u64);
    key_in(workspace.program.language(), &name)
}

fn edited_now(workspace: &Workspace) -> Draft {
    Draft { saved_at: Date::now() as u64, workspace: workspace.clone() }
}
