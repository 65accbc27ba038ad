//! Keys that work wherever the focus is.

use gloo_events::{EventListener, EventListenerOptions};
use wasm_bindgen::JsCast;
use yew::prelude::*;

use crate::services::document;

/// Emits `action` on each key press that `matches`, unless a dialog or the editor has a use for it.
#[hook]
pub(crate) fn use_shortcut(matches: fn(&KeyboardEvent) -> bool, action: Callback<()>) {
    let latest = use_mut_ref(Callback::noop);
    latest.replace(action);
    use_effect_with((), move |()| {
        let options = EventListenerOptions::enable_prevent_default();
        let listener =
            EventListener::new_with_options(&document(), "keydown", options, move |event| {
                let in_dialog = || matches!(document().query_selector("dialog[open]"), Ok(Some(_)));
                if event.dyn_ref().is_some_and(matches)
                    && !event.default_prevented()
                    && !in_dialog()
                {
                    event.prevent_default();
                    let action = latest.borrow().clone();
                    action.emit(());
                }
            });
        move || drop(listener)
    });
}
