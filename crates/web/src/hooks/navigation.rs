//! Back, Forward, and links that are followed within the page.

use gloo_events::EventListener;
use yew::prelude::*;

use crate::services::window;

/// Emits `arrived` whenever the browser has moved to another entry of its history.
#[hook]
pub(crate) fn use_navigation(arrived: Callback<()>) {
    let latest = use_mut_ref(Callback::noop);
    latest.replace(arrived);
    use_effect_with((), move |()| {
        let listener = EventListener::new(&window(), "popstate", move |_| {
            let arrived = latest.borrow().clone();
            arrived.emit(());
        });
        move || drop(listener)
    });
}
