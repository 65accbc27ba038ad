//! The drafts kept in this browser.

use js_sys::Date;
use wasm_bindgen::JsValue;
use yew::prelude::*;

use super::dialog::Dialog;
use super::removed::opening;
use super::widgets::{Icon, icon_button};
use crate::hooks::DraftHandle;
use crate::services::drafts::{self, Listed, Slot};
use crate::services::window;
use crate::state::draft::Draft;

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) draft: DraftHandle,
    pub(crate) on_close: Callback<()>,
}

#[component]
pub(crate) fn DraftsDialog(Props { draft: current, on_close }: &Props) -> Html {
    let language = current.language;
    let listed = use_state(|| drafts::list(language));
    let row = |Listed { key, draft }: &Listed| {
        let (doomed, set_listed) = (key.clone(), listed.setter());
        let delete = Callback::from(move |()| {
            if window().confirm_with_message("Delete this draft for good?").unwrap_or(false) {
                drafts::delete(&doomed);
                set_listed.set(drafts::list(language));
            }
        });
        let tile = match draft {
            Ok(draft) => {
                let (key, chosen, on_close) = (key.clone(), draft.clone(), on_close.clone());
                let switch = current.switch.clone();
                let onclick = move |_| {
                    switch.emit(Slot::of(key.clone(), chosen.clone()));
                    on_close.emit(());
                };
                html! { <button class="tile" {onclick}>{ description(draft) }</button> }
            }
            Err(why) => html! { <p class="tile">{format!("A draft cannot be opened: {why}.")}</p> },
        };
        html! {
            <li>
                {tile}
                if *key == current.slot.key() {
                    <span class="chip">{"Open"}</span>
                } else {
                    { icon_button(Icon::Trash, "Delete this draft", delete) }
                }
            </li>
        }
    };
    html! {
        <Dialog title="Drafts" {on_close}>
            <p class="muted">
                {"Your text is saved in this browser as you type. Reset, an example or an edit in a second tab starts a new draft and keeps the old."}
            </p>
            if listed.is_empty() {
                <p>{"There are no drafts yet."}</p>
            }
            <ul class="drafts">{ for listed.iter().map(row) }</ul>
        </Dialog>
    }
}

fn description(Draft { saved_at, workspace }: &Draft) -> Html {
    let names: Vec<&str> = workspace.program.files.iter().map(|file| file.name.as_str()).collect();
    let date = Date::new(&JsValue::from(*saved_at as f64));
    let when = String::from(date.to_locale_string("default", &JsValue::UNDEFINED));
    let opening = opening(&workspace.file().text);
    html! { <><b>{names.join(", ")}</b><code>{opening}</code><span>{when}</span></> }
}
