//! The shell: the masthead, the switch between views, and what the views share.

use yew::prelude::*;

use crate::components::connect::ProxyBanner;
use crate::components::widgets::{Icon, button, icon_button};
use crate::hooks::{Proxy, own_proxy, use_draft, use_proxy_at, use_session, use_theme};
use crate::services::{engine, site};
use crate::views::{
    DraftActions, DraftView, Embed, Presenter, SharingActions, SimilarityView, VariantsView,
    session_notices,
};

#[derive(Clone, Copy, PartialEq)]
enum View {
    Playground,
    Variants,
    Similarity,
}

/// Each view's name in the address, and in the masthead.
const VIEWS: [(View, &str, &str); 3] = [
    (View::Playground, "", "Playground"),
    (View::Variants, "variants", "Prompts"),
    (View::Similarity, "similarity", "Similarity"),
];
const PRESENTER: &str = "present";
const EMBED: &str = "embed";

#[component]
pub(crate) fn App() -> Html {
    let proxy = use_proxy_at(|| if site::is_static() { site::chosen_proxy() } else { own_proxy() });
    use_effect_with((), |()| engine::warm_up());
    html! {
        <ContextProvider<Proxy> context={proxy}>
            if site::view() == EMBED { <Embed /> } else { <Shell /> }
        </ContextProvider<Proxy>>
    }
}

#[component]
fn Shell() -> Html {
    let draft = use_draft();
    let session = use_session(&draft);
    let view =
        use_state(|| VIEWS.iter().position(|(_, name, _)| *name == site::view()).unwrap_or(0));
    let presenting = use_state(|| site::view() == PRESENTER);
    let (dark, switch_theme) = use_theme();
    use_effect_with(if *presenting { PRESENTER } else { VIEWS[*view].1 }, |name| {
        site::set_view(name)
    });

    let (workspace, run, on_run) = (&draft.workspace, &session.run, &session.on_run);
    let content = match VIEWS[*view].0 {
        View::Playground => {
            html! { <DraftView draft={draft.clone()} earlier={run.clone()} {on_run} /> }
        }
        View::Variants => {
            html! { <VariantsView workspace={workspace.clone()} run={run.clone()} /> }
        }
        View::Similarity => html! { <SimilarityView program={workspace.program.clone()} /> },
    };
    let present = |shown| {
        let presenting = presenting.setter();
        Callback::from(move |()| presenting.set(shown))
    };
    let presenter = presenting.then(|| html! {
        <Presenter key={draft.generation} workspace={(**workspace).clone()} run={run.clone()} {on_run}
            on_close={present(false)} />
    });
    let (theme_icon, theme_label) =
        if dark { (Icon::Sun, "Use the light theme") } else { (Icon::Moon, "Use the dark theme") };
    html! {
        <>
            <header class="masthead">
                <h1><img src="icon.svg" alt="" />{"Laurel "}<span>{"Playground"}</span></h1>
                <nav aria-label="Views">
                    { view_switch(&view) }
                    { button("quiet", Icon::Play, "Present", present(true)) }
                </nav>
                <div class="actions">
                    <DraftActions draft={draft.clone()} />
                    <SharingActions workspace={(**workspace).clone()} session={session.clone()} />
                    { icon_button(theme_icon, theme_label, switch_theme) }
                </div>
            </header>
            <main>
                if site::is_static() {
                    <ProxyBanner />
                }
                { session_notices(&session, &draft) }
                { content }
            </main>
            <>{ for presenter }</>
        </>
    }
}

fn view_switch(current: &UseStateHandle<usize>) -> Html {
    let entry = |(index, (_, _, title)): (usize, (View, &str, &'static str))| {
        let (here, current) = (**current == index, current.clone());
        let onclick = move |_| current.set(index);
        html! { <button class="quiet" aria-current={here.then_some("page")} {onclick}>{title}</button> }
    };
    VIEWS.into_iter().enumerate().map(entry).collect()
}
