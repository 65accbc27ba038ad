//! Light or dark: as the system says, until the user chooses.

use yew::prelude::*;

use crate::services::storage::Store;
use crate::services::{document, window};

const KEY: &str = "laurel.theme";

/// Whether the page is dark, and a way to switch.
#[hook]
pub(crate) fn use_theme() -> (bool, Callback<()>) {
    let chosen = use_state(|| Store::Browser.get(KEY));
    use_effect_with((*chosen).clone(), |chosen| {
        if let (Some(root), Some(theme)) = (document().document_element(), chosen) {
            root.set_attribute("data-theme", theme).ok();
        }
    });
    let dark = chosen.as_deref().map_or_else(system_is_dark, |theme| theme == "dark");
    let switch = Callback::from(move |()| {
        let other = if dark { "light" } else { "dark" };
        Store::Browser.set(KEY, other);
        chosen.set(Some(other.into()));
    });
    (dark, switch)
}

fn system_is_dark() -> bool {
    let query = window().match_media("(prefers-color-scheme: dark)");
    query.ok().flatten().is_some_and(|query| query.matches())
}
