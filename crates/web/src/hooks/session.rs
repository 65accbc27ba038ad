//! What the views share besides the workspace: the link that it came from, and its latest run.

use std::rc::Rc;

use gloo_events::EventListener;
use laurel_share::{Error, Snapshot, link};
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use super::draft::DraftHandle;
use crate::services::drafts::Slot;
use crate::services::{site, window};
use crate::state::run::{LiveRun, Run};
use crate::state::workspace::{Change, Workspace};

#[derive(Clone, PartialEq)]
pub(crate) struct Session {
    /// Where the workspace came from, if not from the reader.
    pub(crate) opened: Option<Rc<Opened>>,
    /// Why the link in the address bar did not open.
    pub(crate) refusal: Option<Error>,
    /// The latest live run in this workspace or, before there is one, its recording.
    pub(crate) run: Option<Run>,
    pub(crate) on_run: Callback<Rc<LiveRun>>,
    /// Opens a snapshot beside the reader's draft. The text, if not empty, is its link's fragment.
    pub(crate) open: Callback<(Snapshot, String)>,
}

#[derive(PartialEq)]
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

#[hook]
pub(crate) fn use_session(draft: &DraftHandle) -> Session {
    let latest_opened = use_state(|| None::<Rc<Opened>>);
    let refusal = use_state(|| None);
    let live = use_state(|| None);
    let opened = (*latest_opened).clone().filter(|opened| opened.slot == draft.slot);

    let own = opened.as_ref().map_or(&draft.slot, |opened| &opened.draft).clone();
    let switch = draft.switch.clone();
    let open = Callback::from(move |(snapshot, fragment): (Snapshot, String)| {
        let (workspace, recording) = Workspace::of_snapshot(snapshot.clone());
        let (slot, draft) = (Slot::borrowing(&workspace), own.clone());
        let opened = Opened { snapshot, fragment, draft, workspace, recording, slot: slot.clone() };
        latest_opened.set(Some(opened.into()));
        switch.emit(slot);
    });

    // The address bar has the link for just as long as the page shows it, so a reload loses nothing.
    let unedited =
        opened.as_ref().filter(|opened| !opened.workspace.differs_from(&draft.workspace));
    let shown = unedited.map(|opened| opened.fragment.clone());
    let has_followed = use_mut_ref(|| false);
    use_effect_with(shown, move |fragment| {
        if has_followed.replace(true) {
            site::set_fragment(fragment.as_deref().unwrap_or_default());
        }
    });
    let generation = draft.generation;
    let (follow, refuse) = (open.clone(), refusal.setter());
    use_fragment(Callback::from(move |fragment: String| match link::decode(&fragment) {
        Ok(snapshot) => follow.emit((snapshot, fragment)),
        Err(error) => refuse.set(Some((generation, error))),
    }));

    let example = use_example_recording(&draft.workspace);
    let recording = opened.as_ref().and_then(|opened| opened.recording.clone()).or(example);
    let set_live = live.setter();
    Session {
        opened,
        refusal: current(&refusal, generation),
        run: Run::latest(current(&live, generation), recording),
        on_run: Callback::from(move |run| set_live.set(Some((generation, run)))),
        open,
    }
}

/// The value, unless it was for an earlier workspace.
fn current<T: Clone>(stamped: &Option<(u32, T)>, generation: u32) -> Option<T> {
    stamped.as_ref().filter(|(made_in, _)| *made_in == generation).map(|(_, value)| value.clone())
}

/// Emits the address's fragment on arrival and whenever it changes, unless it is empty.
#[hook]
fn use_fragment(on_fragment: Callback<String>) {
    let latest = use_mut_ref(Callback::noop);
    latest.replace(on_fragment);
    use_effect_with((), move |()| {
        let emit = move || {
            let (fragment, on_fragment) = (site::fragment(), latest.borrow().clone());
            if !fragment.is_empty() {
                on_fragment.emit(fragment);
            }
        };
        emit();
        let listener = EventListener::new(&window(), "hashchange", move |_| emit());
        move || drop(listener)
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
