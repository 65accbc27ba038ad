//! The user's own workspace, saved as it changes.

use gloo_events::EventListener;
use laurel_share::Language;
use yew::prelude::*;

use super::saving::{use_leave_guard, use_saving};
use crate::services::drafts::{Saved, Slot};
use crate::services::{history, window};
use crate::state::workspace::{Change, Workspace};

#[derive(Clone, PartialEq)]
pub(crate) struct DraftHandle {
    pub(crate) language: Language,
    pub(crate) workspace: UseReducerHandle<Workspace>,
    /// Where the workspace is saved.
    pub(crate) slot: Slot,
    pub(crate) saved: Saved,
    /// Changes whenever another workspace is opened. Use it as a component's key.
    pub(crate) generation: u32,
    /// Starts a new draft. The one before stays in the list of drafts.
    pub(crate) open: Callback<Workspace>,
    /// Carries on with the workspace of this slot.
    pub(crate) switch: Callback<Slot>,
    /// The same, for when the browser has moved in its history already.
    pub(crate) arrive_at: Callback<Slot>,
}

#[hook]
pub(crate) fn use_draft(language: Language) -> DraftHandle {
    let current = use_mut_ref(|| {
        Slot::resume(language).unwrap_or_else(|| Slot::fresh(&Workspace::first_in(language)))
    });
    let slot = current.borrow().clone();
    let workspace = use_reducer(|| slot.workspace());
    let saved = use_state_eq(|| Saved::Yes);
    let generation = use_state(|| 0);

    // The slot is looked up for each save, since it changes before the page is drawn again.
    let (own, set_saved) = (current.clone(), saved.setter());
    let save = move |workspace: Workspace| set_saved.set(own.borrow().save(&workspace));
    let catch_up = use_saving(&workspace, save.into());
    let set_saved = saved.setter();
    use_effect_with(slot.clone(), move |slot| {
        let slot = slot.clone();
        // Only other tabs' writes raise this event.
        let listener = EventListener::new(&window(), "storage", move |_| {
            if let Some(saved) = slot.defend() {
                set_saved.set(saved);
            }
        });
        move || drop(listener)
    });
    let at_risk = *saved != Saved::Yes && !workspace.is_untouched();
    use_leave_guard(at_risk);

    let (edit, counter, shown) = (workspace.dispatcher(), generation.clone(), current.clone());
    let go = Callback::from(move |(slot, is_new_entry): (Slot, bool)| {
        let question = "Your text could not be saved, and will be lost. Go on?";
        if !at_risk || window().confirm_with_message(question).unwrap_or(false) {
            catch_up.emit(());
            if is_new_entry {
                history::push();
            }
            history::set_label(language, &slot.key());
            let other = slot.workspace();
            current.replace(slot);
            edit.dispatch(Change::Open(other));
            counter.set(*counter + 1);
        }
    });
    // A draft gets a new key when another tab has taken its old one.
    use_effect_with(slot.key(), move |_| history::set_label(language, &shown.borrow().key()));
    let switch = go.reform(|slot| (slot, true));
    DraftHandle {
        language,
        workspace,
        slot,
        saved: *saved,
        generation: *generation,
        open: switch.reform(|other| Slot::fresh(&other)),
        switch,
        arrive_at: go.reform(|slot| (slot, false)),
    }
}
