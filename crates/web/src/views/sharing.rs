//! The masthead's buttons for links, and the notices of a workspace that came by one.

use laurel_share::Snapshot;
use yew::prelude::*;

use crate::components::open::OpenDialog;
use crate::components::share::ShareDialog;
use crate::components::widgets::{Icon, Tone, banner, button, notice};
use crate::hooks::{DraftHandle, Session};
use crate::state::run::Run;
use crate::state::workspace::Workspace;

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) workspace: Workspace,
    pub(crate) run: Option<Run>,
    pub(crate) on_open: Callback<(Snapshot, String)>,
}

#[derive(Clone, Copy)]
enum Shown {
    Open,
    Share,
}

#[component]
pub(crate) fn SharingActions(Props { workspace, run, on_open }: &Props) -> Html {
    let shown = use_state(|| None);
    let show = |dialog: Option<Shown>| {
        let shown = shown.setter();
        Callback::from(move |()| shown.set(dialog))
    };
    let on_close = show(None);
    let dialog = shown.map(|dialog| match dialog {
        Shown::Open => html! { <OpenDialog {on_open} {on_close} /> },
        Shown::Share => html! {
            <ShareDialog workspace={workspace.clone()} run={run.clone()} {on_close} />
        },
    });
    html! {
        <>
            { button("quiet", Icon::Folder, "Open", show(Some(Shown::Open))) }
            { button("quiet", Icon::Link, "Share", show(Some(Shown::Share))) }
            { dialog.unwrap_or_default() }
        </>
    }
}

pub(crate) fn session_notices(session: &Session, draft: &DraftHandle) -> Html {
    let refusal = session.refusal.as_ref();
    let refusal = refusal.map(|why| notice(Tone::Bad, "The link did not open.", &why.to_string()));
    let opened = session.opened.as_ref().map(|opened| {
        let own = opened.draft.clone();
        let back = draft.switch.reform(move |()| own.clone());
        let back = button("link", Icon::Back, "Back to my draft", back);
        let source = if opened.fragment.is_empty() { "file" } else { "link" };
        let headline = format!("Opened from a {source}.");
        if !opened.workspace.differs_from(&draft.workspace) {
            return banner(Tone::Plain, &headline, "Your own draft is untouched.", back);
        }
        let original = opened.clone();
        let again =
            session.open.reform(move |()| (original.snapshot.clone(), original.fragment.clone()));
        let buttons =
            html! { <>{ button("link", Icon::Undo, "Start again from it", again) }{back}</> };
        banner(Tone::Plain, &headline, "Your changes are kept as a new draft.", buttons)
    });
    html! { <>{ refusal.unwrap_or_default() }{ opened.unwrap_or_default() }</> }
}
