//! The masthead's buttons for links, and the notices of a workspace that came by one.

use yew::prelude::*;

use crate::components::open::OpenDialog;
use crate::components::share::ShareDialog;
use crate::components::widgets::{Icon, Tone, banner, button, notice};
use crate::hooks::{DraftHandle, Session};
use crate::state::workspace::{Change, Workspace};

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) workspace: Workspace,
    pub(crate) session: Session,
}

#[derive(Clone, Copy)]
enum Shown {
    Open,
    Share,
}

#[component]
pub(crate) fn SharingActions(Props { workspace, session }: &Props) -> Html {
    let shown = use_state(|| None);
    let show = |dialog: Option<Shown>| {
        let shown = shown.setter();
        Callback::from(move |()| shown.set(dialog))
    };
    let on_close = show(None);
    let dialog = shown.map(|dialog| match dialog {
        Shown::Open => html! { <OpenDialog on_open={&session.open} {on_close} /> },
        Shown::Share => html! {
            <ShareDialog workspace={workspace.clone()} run={session.run.clone()} {on_close} />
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
        let (own, resume) = (opened.draft.clone(), &draft.resume);
        let back =
            button("link", Icon::Back, "Back to my draft", resume.reform(move |()| own.clone()));
        let source = if opened.fragment.is_empty() { "file" } else { "link" };
        let headline = format!("Opened from a {source}.");
        if opened.program == draft.workspace.program {
            return banner(Tone::Plain, &headline, "Your own draft is untouched.", back);
        }
        let original = Workspace::new((*opened.program).clone());
        let original = Workspace { target: draft.workspace.target.clone(), ..original }
            .changed(Change::Activate(draft.workspace.active));
        let again = draft.open.reform(move |()| original.clone());
        let buttons =
            html! { <>{ button("link", Icon::Undo, "Start again from it", again) }{back}</> };
        banner(Tone::Plain, &headline, "Your changes are kept as a new draft.", buttons)
    });
    html! { <>{ refusal.unwrap_or_default() }{ opened.unwrap_or_default() }</> }
}
