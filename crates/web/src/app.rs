//! The shell: the masthead, the switch between views, and what the views share.

use yew::prelude::*;

use crate::components::connect::ProxyBanner;
use crate::components::widgets::{Icon, button, icon_button};
use crate::hooks::{
    Proxy, own_proxy, use_bench, use_draft, use_navigation, use_proxy, use_proxy_at, use_session,
    use_theme,
};
use crate::services::{engine, history, site};
use crate::views::{
    ContractsView, CourseView, DraftActions, DraftView, Embed, Presenter, SharingActions,
    SimilarityView, VariantsView, session_notices,
};

#[derive(Clone, Copy, PartialEq)]
enum View {
    Course,
    Playground,
    Contracts,
    Variants,
    Similarity,
}

/// Each view's name in the address, and in the masthead.
const VIEWS: [(View, &str, &str); 5] = [
    (View::Course, "course", "Course"),
    (View::Playground, "playground", "Playground"),
    (View::Contracts, "contracts", "Contracts"),
    (View::Variants, "variants", "Prompts"),
    (View::Similarity, "similarity", "Similarity"),
];
const VIEW: &str = "view";
const LANGUAGE: &str = "language";
const PRESENTER: &str = "present";
const EMBED: &str = "embed";

#[component]
pub(crate) fn App() -> Html {
    let proxy = use_proxy_at(|| if site::is_static() { site::chosen_proxy() } else { own_proxy() });
    use_effect_with((), |()| engine::warm_up());
    html! {
        <ContextProvider<Proxy> context={proxy}>
            if site::query(VIEW) == EMBED { <Embed /> } else { <Shell /> }
        </ContextProvider<Proxy>>
    }
}

#[component]
fn Shell() -> Html {
    let draft = use_draft();
    let session = use_session(&draft);
    let bench = use_bench(&draft.workspace, draft.generation, session.recording.clone());
    let proxy = use_proxy();
    let course = proxy.info().and_then(|info| info.course);
    let is_assessed = course.is_some_and(|course| course.assessed);
    let chosen = use_state(view_in_address);
    let has_link = session.opened.is_some() || session.refusal.is_some();
    let choose = chosen.clone();
    use_effect_with(has_link, move |&has_link| {
        if has_link && choose.is_none_or(|view| view == View::Course) {
            choose.set(Some(View::Playground));
        }
    });
    let usual = if course.is_some() { View::Course } else { View::Playground };
    let view = if is_assessed { View::Course } else { chosen.unwrap_or(usual) };
    let presenting = use_state(|| site::query(VIEW) == PRESENTER);
    let (dark, switch_theme) = use_theme();
    let name = match VIEWS.iter().find(|(listed, ..)| *listed == view) {
        Some((_, name, _)) if view != usual => name,
        _ => "",
    };
    use_effect_with(if *presenting { PRESENTER } else { name }, |name| site::set_query(VIEW, name));

    let is_java = use_state(|| site::query(LANGUAGE) == "java");
    let shows_java = view == View::Contracts && *is_java;
    use_effect_with(shows_java, |&shown| {
        site::set_query(LANGUAGE, if shown { "java" } else { "" })
    });
    let shows_draft = view != View::Course && !shows_java;

    let (set_view, set_presenting, set_java) =
        (chosen.setter(), presenting.setter(), is_java.setter());
    use_navigation(Callback::from(move |()| {
        let has_link = !site::fragment().is_empty();
        set_view.set(view_in_address().or(has_link.then_some(View::Playground)));
        set_presenting.set(site::query(VIEW) == PRESENTER);
        set_java.set(site::query(LANGUAGE) == "java");
    }));

    let workspace = &draft.workspace;
    let content = match view {
        View::Course => html! { <CourseView /> },
        View::Playground => {
            html! { <DraftView saved={draft.saved} bench={bench.clone()} /> }
        }
        View::Contracts => {
            html! { <ContractsView key={draft.generation} bench={bench.clone()} on_open={&draft.open} {is_java} /> }
        }
        View::Variants => {
            html! { <VariantsView bench={bench.clone()} /> }
        }
        View::Similarity => {
            html! { <SimilarityView key={draft.generation} program={workspace.program.clone()} /> }
        }
    };
    let present = |shown| {
        let presenting = presenting.setter();
        Callback::from(move |()| presenting.set(shown))
    };
    let presenter = (*presenting && !is_assessed).then(|| {
        html! {
            <Presenter key={draft.generation} bench={bench.clone()} on_close={present(false)} />
        }
    });
    let (theme_icon, theme_label) =
        if dark { (Icon::Sun, "Use the light theme") } else { (Icon::Moon, "Use the dark theme") };
    html! {
        <>
            <header class="masthead">
                <h1><img src="icon.svg" alt="" /><span class="name">{"Laurel "}<span>{"Playground"}</span></span></h1>
                if is_assessed {
                    <p class="tagline">{"Assessed work: there are no hints."}</p>
                } else {
                    <nav aria-label="Views">
                        { view_switch(view, course.is_some(), &chosen.setter()) }
                        if shows_draft {
                            { button("quiet", Icon::Play, "Present", present(true)) }
                        }
                    </nav>
                }
                <div class="actions">
                    if shows_draft {
                        <DraftActions draft={draft.clone()} />
                        <SharingActions workspace={(**workspace).clone()} run={bench.run.clone()} on_open={&session.open} />
                    }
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

fn view_in_address() -> Option<View> {
    let named = VIEWS.iter().find(|(_, name, _)| *name == site::query(VIEW));
    named.map(|(view, ..)| *view)
}

fn view_switch(current: View, has_course: bool, choose: &UseStateSetter<Option<View>>) -> Html {
    let entry = |(view, _, title): (View, &str, &'static str)| {
        let choose = choose.clone();
        let onclick = move |_| {
            if view != current {
                history::push();
            }
            choose.set(Some(view));
        };
        html! { <button key={title} class="quiet" aria-current={(view == current).then_some("page")} {onclick}>{title}</button> }
    };
    VIEWS.into_iter().filter(|(view, ..)| has_course || *view != View::Course).map(entry).collect()
}
