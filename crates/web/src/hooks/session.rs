//! Where the workspace came from, and the way back: links, recordings and the browser's history.

use std::rc::Rc;

use laurel_share::{Error, Language, Snapshot, link};
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use super::draft::DraftHandle;
use crate::services::drafts::{Slot, key_in};
use crate::services::storage::Store;
use crate::services::{history, site};
use crate::state::run::Run;
use crate::state::workspace::{Change, Workspace};

/// The link that this tab's draft is an edit of, so that a reload keeps it.
const TAB_LINK: &str = "tab.link";

#[derive(Clone, PartialEq)]
pub(crate) struct Session {
    /// Where the workspace came from, if not from the reader.
    pub(crate) opened: Option<Rc<Opened>>,
    /// Why the link in the address bar did not open.
    pub(crate) refusal: Option<Error>,
    /// The recording that came with the workspace.
    pub(crate) recording: Option<Run>,
    /// Opens a snapshot beside the reader's draft. The text, if not empty, is its link's fragment.
    pub(crate) open: Callback<(Snapshot, String)>,
    /// The link that the workspace came by, for as long as it is unedited.
    pub(crate) fragment: Option<String>,
    /// Catches up with the browser, which has moved to another entry of its history.
    pub(crate) navigate: Callback<()>,
}

pub(crate) struct Opened {
    pub(crate) snapshot: Snapshot,
    /// Empty for a file.
    pub(crate) fragment: String,
    /// The reader's own draft, which was open before this and any links before it.
    pub(crate) draft: Slot,
    /// As it arrived.
    pub(crate) workspace: Workspace,
    recording: Option<Run>,
    /// Where an edited copy is saved. Once another slot is in use, the reader has moved on.
    slot: Slot,
}

impl PartialEq for Opened {
    fn eq(&self, other: &Self) -> bool {
        self.slot == other.slot
    }
}

impl Opened {
    fn new(snapshot: Snapshot, fragment: String, draft: Slot) -> Self {
        let (workspace, recording) = Workspace::of_snapshot(snapshot.clone());
        let slot = Slot::borrowing(&workspace);
        Self { snapshot, fragment, draft, workspace, recording, slot }
    }

    fn remember(&self) {
        let json = self.snapshot.to_json().unwrap_or_default();
        let lines = [self.slot.key(), self.draft.key(), self.fragment.clone(), json];
        Store::Tab.set(&key_in(self.snapshot.language(), TAB_LINK), &lines.join("\n"));
    }

    /// What `slot` was opened from before the page was reloaded.
    fn recall(slot: &Slot, language: Language) -> Option<Rc<Self>> {
        let stored = Store::Tab.get(&key_in(language, TAB_LINK))?;
        let mut lines = stored.splitn(4, '\n');
        let (key, own, fragment) = (lines.next()?, lines.next()?, lines.next()?);
        if key != slot.key() {
            return None;
        }
        let snapshot = Snapshot::from_json(lines.next()?).ok()?;
        let own = Slot::find(own).unwrap_or_else(|| Slot::fresh(&Workspace::first_in(language)));
        Some(Rc::new(Self { slot: slot.clone(), ..Self::new(snapshot, fragment.into(), own) }))
    }
}

/// It takes the links that are in the draft's language, and emits `on_link` for each.
#[hook]
pub(crate) fn use_session(draft: &DraftHandle, on_link: Callback<Language>) -> Session {
    let language = draft.language;
    let all_opened = use_mut_ref(|| Vec::from_iter(Opened::recall(&draft.slot, language)));
    let visited = use_mut_ref(Vec::<Slot>::new);
    let refusal = use_state(|| None);
    let generation = draft.generation;
    let opened = all_opened.borrow().iter().find(|opened| opened.slot == draft.slot).cloned();
    if visited.borrow().last() != Some(&draft.slot) {
        visited.borrow_mut().push(draft.slot.clone());
    }

    let own = opened.as_ref().map_or(&draft.slot, |opened| &opened.draft).clone();
    let way_back = own.clone();
    let borrow = move |(snapshot, fragment): (Snapshot, String)| {
        let opened = Rc::new(Opened::new(snapshot, fragment, way_back.clone()));
        all_opened.borrow_mut().push(opened.clone());
        on_link.emit(language);
        opened.slot.clone()
    };

    let is_edited = |opened: &Rc<Opened>| opened.workspace.differs_from(&draft.workspace);
    let unedited = opened.as_ref().filter(|opened| !is_edited(opened));
    let shown = unedited.map(|opened| opened.fragment.clone());
    use_effect_with((opened.clone().filter(is_edited), draft.slot.key()), |(edited, _)| {
        if let Some(edited) = edited {
            edited.remember();
        }
    });

    let (follow, refuse) = (draft.arrive_at.reform(borrow.clone()), refusal.setter());
    let follow_link = Callback::from(move |fragment: String| match link::decode(&fragment) {
        _ if fragment.is_empty() => {}
        Ok(snapshot) if snapshot.language() != language => {}
        Ok(snapshot) => follow.emit((snapshot, fragment)),
        Err(error) => refuse.set(Some((generation, error))),
    });
    let on_arrival = follow_link.clone();
    use_effect_with((), move |()| on_arrival.emit(site::fragment()));
    let (current, arrive_at) = (draft.slot.clone(), draft.arrive_at.clone());
    let refuse = refusal.setter();
    let navigate = Callback::from(move |()| {
        refuse.set(None);
        let (label, fragment) = (history::label(language), site::fragment());
        let known = visited.borrow().iter().rfind(|slot| slot.key() == label).cloned();
        // An entry from before a reload has only its link, or the key of a stored draft.
        if known.is_none() && !fragment.is_empty() {
            return follow_link.emit(fragment);
        }
        let slot = known.or_else(|| Slot::find(&label)).unwrap_or_else(|| own.clone());
        if slot != current {
            arrive_at.emit(slot);
        }
    });

    let example = use_example_recording(&draft.workspace);
    let refusal = refusal.as_ref().filter(|(made_in, _)| *made_in == generation);
    Session {
        recording: opened.as_ref().and_then(|opened| opened.recording.clone()).or(example),
        opened,
        refusal: refusal.map(|(_, error)| error.clone()),
        open: draft.switch.reform(borrow),
        fragment: shown,
        navigate,
    }
}

/// The address bar has a link for just as long as the page shows it, so a reload loses nothing.
#[hook]
pub(crate) fn use_link_in_address(shown: &Session) {
    let has_followed = use_mut_ref(|| false);
    use_effect_with(shown.fragment.clone(), move |fragment| {
        if has_followed.replace(true) {
            site::set_fragment(fragment.as_deref().unwrap_or_default());
        }
    });
}

/// On a static site, the recording of the example that the workspace started as.
#[hook]
fn use_example_recording(workspace: &Workspace) -> Option<Run> {
    let fetched = use_state(|| None::<(&'static str, Run)>);
    let wanted = use_mut_ref(|| None);
    let example = workspace.example();
    let (set_fetched, dafny) = (fetched.setter(), workspace.program.dafny);
    use_effect_with(example, move |&example| {
        wanted.replace(example);
        let (Some(entry), true) = (example, site::is_static()) else { return };
        spawn_local(async move {
            let program = Workspace::of_example(entry).changed(Change::Dafny(dafny)).program;
            if let Some(snapshot) = site::example_recording(entry.id).await
                && let Some(recording) = snapshot.recording
                && snapshot.files == program.files
                && *wanted.borrow() == example
            {
                set_fetched.set(Some((entry.id, Run::recorded(program, recording))));
            }
        });
    });
    let (id, run) = fetched.as_ref()?;
    (*id == example?.id).then(|| run.clone())
}
