//! Saving a workspace whenever it changes.

use gloo_events::{EventListener, EventListenerOptions};
use yew::prelude::*;

use crate::services::window;
use crate::state::workspace::Workspace;

/// Calls `save` with the workspace as it is at first, and after each change.
#[hook]
pub(crate) fn use_saving<Save>(workspace: &UseReducerHandle<Workspace>, save: Save)
where
    Save: Fn(&Workspace) + 'static,
{
    let latest = workspace.clone();
    use_effect_with((**workspace).clone(), move |drawn| {
        save(drawn);
        // The tab may close between an edit and the drawing of it.
        let drawn = drawn.clone();
        let guard = EventListener::new(&window(), "pagehide", move |_| {
            if *latest != drawn {
                save(&latest);
            }
        });
        move || drop(guard)
    });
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
