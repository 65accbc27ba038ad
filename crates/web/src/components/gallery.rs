//! The examples to start from.

use laurel_core::verify::DafnyVersion;
use laurel_gallery::{Entry, GALLERY};
use yew::prelude::*;

use super::dialog::Dialog;
use super::widgets::{Tone, badge, prose};
use crate::hooks::use_proxy;
use crate::state::workspace::{Change, Workspace};

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    /// The version that the user has picked, which the example keeps.
    pub(crate) dafny: Option<DafnyVersion>,
    pub(crate) on_open: Callback<Workspace>,
    pub(crate) on_close: Callback<()>,
}

#[component]
pub(crate) fn GalleryDialog(Props { dafny, on_open, on_close }: &Props) -> Html {
    let endpoint = use_proxy().endpoint(*dafny);
    let too_old = endpoint.as_ref().is_some_and(|endpoint| endpoint.dafny.major < 4);
    let dafny = dafny.filter(|&wanted| endpoint.is_some_and(|endpoint| endpoint.dafny == wanted));
    let tile = |entry: Option<&'static Entry>| {
        let (on_open, on_close) = (on_open.clone(), on_close.clone());
        let onclick = move |_| {
            let workspace = entry.map_or_else(Workspace::blank, Workspace::of_example);
            on_open.emit(workspace.changed(Change::Dafny(dafny)));
            on_close.emit(());
        };
        let blank = ("Blank file", "Start with nothing, and write or paste your own proof.");
        let (title, summary) = entry.map_or(blank, |entry| (entry.title, entry.summary));
        html! {
            <li>
                <button class="tile" {onclick}>
                    <b>{title}</b>
                    <span>{ prose(summary) }</span>
                    if too_old && entry.is_some_and(|entry| entry.needs_dafny_4) {
                        { badge(Tone::Caution, "Needs Dafny 4") }
                    }
                </button>
            </li>
        }
    };
    html! {
        <Dialog title="Examples" wide=true {on_close}>
            <p class="muted">{"Each is a true claim that Dafny cannot prove without a hint. What you have written stays under Drafts."}</p>
            <ul class="tiles">{ for GALLERY.iter().map(Some).chain([None]).map(tile) }</ul>
        </Dialog>
    }
}
