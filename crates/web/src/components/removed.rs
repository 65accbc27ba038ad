//! The files that were removed from a workspace, and the way to bring each back.

use yew::prelude::*;

use super::dialog::Dialog;
use super::widgets::{Icon, Tone, button, count, icon_button, notice};
use crate::services::window;
use crate::state::encoding::DiskFile;
use crate::state::workspace::{Change, Workspace};

/// How much of a file's first line is shown.
const OPENING_CHARACTERS: usize = 120;

/// News of the file that was removed last, if there is one.
pub(super) fn latest_removal(workspace: &UseReducerHandle<Workspace>) -> Option<Html> {
    let (latest, earlier) = workspace.removed.split_last()?;
    let others = match earlier.len() {
        0 => String::new(),
        number => format!("{} can be brought back too.", count(number, "more file")),
    };
    let (edit, index) = (workspace.dispatcher(), earlier.len());
    let restore = Callback::from(move |()| edit.dispatch(Change::Restore(index)));
    Some(html! {
        <>
            { notice(Tone::Plain, &format!("Removed {}.", latest.file.name), &others) }
            { button("link", Icon::Undo, "Bring it back", restore) }
        </>
    })
}

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) workspace: UseReducerHandle<Workspace>,
    pub(super) on_close: Callback<()>,
}

#[component]
pub(super) fn RemovedDialog(Props { workspace, on_close }: &Props) -> Html {
    let row = |(index, DiskFile { file, .. }): (usize, &DiskFile)| {
        let (edit, on_close) = (workspace.dispatcher(), on_close.clone());
        let onclick = move |_| {
            edit.dispatch(Change::Restore(index));
            on_close.emit(());
        };
        let (edit, question) = (workspace.dispatcher(), format!("Delete {} for good?", file.name));
        let delete = Callback::from(move |()| {
            if window().confirm_with_message(&question).unwrap_or(false) {
                edit.dispatch(Change::Discard(index));
            }
        });
        html! {
            <li>
                <button class="tile" {onclick}><b>{&file.name}</b><code>{ opening(&file.text) }</code></button>
                { icon_button(Icon::Trash, "Delete for good", delete) }
            </li>
        }
    };
    html! {
        <Dialog title="Removed files" {on_close}>
            <p class="muted">{"Choose a file to bring it back. Until then it is neither checked nor shared."}</p>
            <ul class="drafts">{ for workspace.removed.iter().enumerate().rev().map(row) }</ul>
        </Dialog>
    }
}

/// The start of a text, by which to tell it from others.
pub(super) fn opening(text: &str) -> String {
    let line = text.lines().find(|line| !line.trim().is_empty());
    line.unwrap_or_default().chars().take(OPENING_CHARACTERS).collect()
}
