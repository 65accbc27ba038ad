//! Saving a workspace whenever it changes.

use gloo_events::{EventListener, EventListenerOptions};
use yew::prelude::*;

use crate::services::window;
use crate::state::workspace::Workspace;

/// Emits `save` with the workspace as it is at first, and after each change.
///
/// A change is saved once it is drawn, and a busy page lets other events in before that. So whoever
/// is about to replace the workspace must first emit the callback that this gives, which saves a
/// change that is still waiting. The same is done here when the tab or the component goes.
#[hook]
pub(crate) fn use_saving(
    workspace: &UseReducerHandle<Workspace>,
    save: Callback<Workspace>,
) -> Callback<()> {
    let saved = use_mut_ref(|| None::<Workspace>);
    let latest = workspace.clone();
    let catch_up = Callback::from(move |()| {
        let current = Workspace::clone(&latest);
        if saved.replace(Some(current.clone())).as_ref() != Some(&current) {
            save.emit(current);
        }
    });
    let on_drawn = catch_up.clone();
    use_effect_with((**workspace).clone(), move |_| on_drawn.emit(()));

    let on_leaving = use_mut_ref(Callback::noop);
    on_leaving.replace(catch_up.clone());
    use_effect_with((), move |()| {
        let leave = move || on_leaving.borrow().clone().emit(());
        let on_hide = leave.clone();
        let listener = EventListener::new(&window(), "pagehide", move |_| on_hide());
        move || {
            drop(listener);
            leave();
        }
    });
    catch_up
}

/// Has the browser ask before the page is left, for as long as something is `at_risk`.
#[hook]
pub(crate) fn use_leave_guard(at_risk: bool) {
    use_effect_with(at_risk, |at_risk| {
        let options = EventListenerOptions::enable_prevent_default();
        let ask = |event: &Event| event.prevent_default();
        let guard = at_risk
            .then(|| EventListener::new_with_options(&window(), "beforeunload", options, ask));
        move || drop(guard)
    });
}
