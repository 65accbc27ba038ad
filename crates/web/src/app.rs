//! The shell: the masthead, the switch between views, and what the views share.

use yew::prelude::*;

use crate::components::widgets::{Icon, icon_button};
use crate::hooks::{Proxy, own_proxy, use_draft, use_proxy_at, use_theme};
use crate::services::engine;
use crate::views::{DraftActions, DraftView};

#[derive(Clone, Copy, PartialEq)]
enum View {
    Playground,
}

/// The views in the masthead, which shows them once there is a choice.
const VIEWS: &[(View, &str)] = &[(View::Playground, "Playground")];

#[component]
pub(crate) fn App() -> Html {
    let proxy = use_proxy_at(own_proxy);
    let draft = use_draft();
    let view = use_state(|| View::Playground);
    let (dark, switch_theme) = use_theme();
    use_effect_with((), |()| engine::warm_up());

    let (actions, content) = match *view {
        View::Playground => (
            html! { <DraftActions draft={draft.clone()} /> },
            html! { <DraftView draft={draft.clone()} /> },
        ),
    };
    let (theme_icon, theme_label) =
        if dark { (Icon::Sun, "Use the light theme") } else { (Icon::Moon, "Use the dark theme") };
    html! {
        <ContextProvider<Proxy> context={proxy}>
            <header class="masthead">
                <h1><img src="icon.svg" alt="" />{"Laurel "}<span>{"Playground"}</span></h1>
                if VIEWS.len() > 1 {
                    { view_switch(&view) }
                } else {
                    <p class="tagline">{"Finds the hint a Dafny proof needs, and has Dafny check it."}</p>
                }
                <div class="actions">
                    { actions }
                    { icon_button(theme_icon, theme_label, switch_theme) }
                </div>
            </header>
            <main>{ content }</main>
        </ContextProvider<Proxy>>
    }
}

fn view_switch(current: &UseStateHandle<View>) -> Html {
    let entry = |&(view, name): &(View, &'static str)| {
        let (here, current) = (**current == view, current.clone());
        let onclick = move |_| current.set(view);
        html! { <button class="quiet" aria-current={here.then_some("page")} {onclick}>{name}</button> }
    };
    html! { <nav aria-label="Views">{ for VIEWS.iter().map(entry) }</nav> }
}
