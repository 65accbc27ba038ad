//! The user's own workspace, saved as it changes.

use std::cell::RefCell;

use yew::prelude::*;

use super::{use_leave_guard, use_saving};
use crate::services::drafts::{Saved, Slot};
use crate::services::window;
use crate::state::workspace::{Change, Workspace};

#[derive(Clone, PartialEq)]
pub(crate) struct DraftHandle {
    pub(crate) workspace: UseReducerHandle<Workspace>,
    /// Where the workspace is saved.
    pub(crate) key: String,
    pub(crate) saved: Saved,
    /// Changes whenever another workspace is opened. Use it as a component's key.
    pub(crate) generation: u32,
    /// Starts a new draft. The one before stays in the list of drafts.
    pub(crate) open: Callback<Workspace>,
    /// Carries on with the stored draft that has this key.
    pub(crate) resume: Callback<(String, Workspace)>,
    /// Carries on with a workspace that is saved in this slot.
    pub(crate) switch: Callback<(Slot, Workspace)>,
}

#[hook]
pub(crate) fn use_draft() -> DraftHandle {
    let start = use_memo((), |()| {
        let first_visit = || (Slot::fresh(), Workspace::first_example());
        let (slot, workspace) = Slot::resume().unwrap_or_else(first_visit);
        (RefCell::new(slot), workspace)
    });
    let workspace = use_reducer(|| start.1.clone());
    let saved = use_state_eq(|| Saved::Yes);
    let generation = use_state(|| 0);

    let (shared, set_saved) = (start.clone(), saved.setter());
    use_saving(&workspace, move |workspace| set_saved.set(shared.0.borrow_mut().save(workspace)));
    let at_risk = *saved != Saved::Yes && !workspace.is_untouched();
    use_leave_guard(at_risk);

    let key = start.0.borrow().key().to_owned();
    let (edit, counter) = (workspace.dispatcher(), generation.clone());
    let switch = Callback::from(move |(slot, other): (Slot, Workspace)| {
        let question = "Your text could not be saved, and will be lost. Go on?";
        if !at_risk || window().confirm_with_message(question).unwrap_or(false) {
            start.0.replace(slot);
            edit.dispatch(Change::Open(other));
            counter.set(*counter + 1);
        }
    });
    DraftHandle {
        workspace,
        key,
        saved: *saved,
        generation: *generation,
        open: switch.reform(|other| (Slot::fresh(), other)),
        resume: switch.reform(|(key, other)| (Slot::of(key, &other), other)),
        switch,
    }
}
