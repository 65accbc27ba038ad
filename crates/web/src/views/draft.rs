//! The playground on the user's own draft.

use laurel_share::Language;
use yew::prelude::*;

use super::playground::Playground;
use crate::components::drafts::DraftsDialog;
use crate::components::gallery::GalleryDialog;
use crate::components::settings::SettingsDialog;
use crate::components::widgets::{Icon, Tone, button, notice};
use crate::hooks::{Bench, DraftHandle};
use crate::services::drafts::Saved;
use crate::state::workspace::Workspace;

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) draft: DraftHandle,
}

#[derive(PartialEq, Properties)]
pub(crate) struct ViewProps {
    pub(crate) bench: Bench,
}

#[component]
pub(crate) fn DraftView(ViewProps { bench }: &ViewProps) -> Html {
    // A key counts only among keyed siblings, so the playground is a list of one.
    let playground = html! { <Playground key={bench.generation} bench={bench.clone()} /> };
    [playground].into_iter().collect()
}

pub(crate) fn unsaved_notice(saved: Saved) -> Html {
    let headline = match saved {
        Saved::Yes => return Html::default(),
        Saved::InTabOnly => "This draft is kept only until you close the tab.",
        Saved::No => "This draft is not being saved.",
    };
    let advice = "The browser's storage is full or switched off: download your files, or delete \
                  old drafts.";
    notice(Tone::Caution, headline, advice)
}

#[derive(Clone, Copy, PartialEq)]
enum Open {
    Gallery,
    Drafts,
    Settings,
}

/// The masthead's buttons, and the dialogs behind them.
#[component]
pub(crate) fn DraftActions(Props { draft }: &Props) -> Html {
    let open = use_state(|| None);
    let show = |dialog: Option<Open>| {
        let open = open.clone();
        Callback::from(move |()| open.set(dialog))
    };
    let (example, language) = (draft.workspace.example(), draft.language);
    let reset = (draft.open).reform(move |()| {
        example.map_or_else(|| Workspace::first_in(language), Workspace::of_example)
    });
    let (workspace, on_close) = (draft.workspace.clone(), show(None));
    let dialog = open.map(|dialog| match dialog {
        Open::Gallery => html! {
            <GalleryDialog dafny={workspace.program.dafny} on_open={draft.open.clone()} {on_close} />
        },
        Open::Drafts => html! { <DraftsDialog draft={draft.clone()} {on_close} /> },
        Open::Settings => html! { <SettingsDialog {workspace} {on_close} /> },
    });
    html! {
        <>
            if language == Language::Dafny {
                { button("quiet", Icon::Grid, "Examples", show(Some(Open::Gallery))) }
            }
            { button("quiet", Icon::Clock, "Drafts", show(Some(Open::Drafts))) }
            { button("quiet", Icon::Undo, "Reset", reset) }
            if language == Language::Dafny {
                { button("quiet", Icon::Sliders, "Options", show(Some(Open::Settings))) }
            }
            // Not a bare `Option`: Yew would shift the buttons along, and the focus with them.
            if let Some(dialog) = dialog {
                {dialog}
            }
        </>
    }
}
