//! The shell: the masthead, the switch between views, and what the views share.

use laurel_share::{Language, Snapshot};
use yew::prelude::*;

use crate::components::connect::ProxyBanner;
use crate::components::widgets::{Icon, Tone, button, icon_button, notice};
use crate::hooks::{
    Proxy, own_proxy, use_bench, use_draft, use_java_bench, use_link_in_address, use_navigation,
    use_proxy, use_proxy_at, use_session, use_theme,
};
use crate::services::engine::{self, Module};
use crate::services::{history, site};
use crate::views::{
    ContractsView, DraftActions, DraftView, Embed, Presenter, SharingActions, SimilarityView,
    VariantsView, session_notices, unsaved_notice,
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

#[derive(Clone, PartialEq, Properties)]
pub(crate) struct Props {
    /// Only the classroom's module has its code.
    pub(crate) course_view: Option<Html>,
}

#[component]
pub(crate) fn App(props: &Props) -> Html {
    let proxy = use_proxy_at(|| if site::is_static() { site::chosen_proxy() } else { own_proxy() });
    // The server that has the script of the worker that parses is known to be there now.
    use_effect_with((), |()| engine::warm_up(Module::Playground));
    html! {
        <ContextProvider<Proxy> context={proxy}>
            if site::query(VIEW) == EMBED { <Embed /> } else { <Shell ..props.clone() /> }
        </ContextProvider<Proxy>>
    }
}

#[component]
fn Shell(Props { course_view }: &Props) -> Html {
    let chosen = use_state(view_in_address);
    let is_java = use_state(|| site::query(LANGUAGE) == "java");
    let (set_view, set_java) = (chosen.setter(), is_java.setter());
    let show_link = Callback::from(move |language| {
        set_java.set(language == Language::Java);
        if language == Language::Java {
            set_view.set(Some(View::Contracts));
        }
    });

    let draft = use_draft(Language::Dafny);
    let session = use_session(&draft, show_link.clone());
    let bench = use_bench(&draft.workspace, draft.generation, session.recording.clone());
    let java_draft = use_draft(Language::Java);
    let java_session = use_session(&java_draft, show_link);
    let java = use_java_bench(&java_draft.workspace, java_draft.generation);

    let proxy = use_proxy();
    let course = proxy.info().and_then(|info| info.course);
    let is_assessed = course.is_some_and(|course| course.assessed);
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

    let shows_java = view == View::Contracts && *is_java;
    use_effect_with(shows_java, |&shown| {
        site::set_query(LANGUAGE, if shown { "java" } else { "" })
    });
    let (shown_draft, shown_session) =
        if shows_java { (&java_draft, &java_session) } else { (&draft, &session) };
    use_link_in_address(shown_session);
    let (open_dafny, open_java) = (session.open.clone(), java_session.open.clone());
    let open_link = Callback::from(move |link: (Snapshot, String)| match link.0.language() {
        Language::Dafny => open_dafny.emit(link),
        Language::Java => open_java.emit(link),
    });

    let (set_view, set_presenting, set_java) =
        (chosen.setter(), presenting.setter(), is_java.setter());
    let sessions = [session.navigate.clone(), java_session.navigate.clone()];
    use_navigation(Callback::from(move |()| {
        let has_link = !site::fragment().is_empty();
        set_view.set(view_in_address().or(has_link.then_some(View::Playground)));
        set_presenting.set(site::query(VIEW) == PRESENTER);
        set_java.set(site::query(LANGUAGE) == "java");
        // Last, since a link that they follow chooses the view.
        sessions.iter().for_each(|navigate| navigate.emit(()));
    }));

    let workspace = &draft.workspace;
    let content = match view {
        View::Course => course_view.clone().unwrap_or_else(|| {
            notice(Tone::Plain, "The proxy has a course.", "Reload the page to open it.")
        }),
        View::Playground => {
            html! { <DraftView bench={bench.clone()} /> }
        }
        View::Contracts => {
            html! { <ContractsView key={draft.generation} bench={bench.clone()} {java} on_open={&draft.open} {is_java} /> }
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
                        if view != View::Course && !shows_java {
                            { button("quiet", Icon::Play, "Present", present(true)) }
                        }
                    </nav>
                }
                <div class="actions">
                    if view != View::Course {
                        <DraftActions draft={shown_draft.clone()} />
                        <SharingActions workspace={(*shown_draft.workspace).clone()} run={bench.run.clone()} on_open={open_link} />
                    }
                    { icon_button(theme_icon, theme_label, switch_theme) }
                </div>
            </header>
            <main>
                if site::is_static() {
                    <ProxyBanner />
                }
                { session_notices(shown_session, shown_draft) }
                if view != View::Course {
                    { unsaved_notice(shown_draft.saved) }
                }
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
