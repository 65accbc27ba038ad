//! A link's program in an iframe. It reads and writes no drafts, and keeps a recorded answer out
//! of sight until the reader asks for it.

use laurel_share::{Language, Snapshot, link};
use yew::prelude::*;

use super::contracts::JavaContracts;
use super::playground::Playground;
use crate::components::connect::ProxyBanner;
use crate::components::widgets::{Icon, Tone, button, notice};
use crate::hooks::{use_bench, use_java_bench};
use crate::services::site;
use crate::state::workspace::Workspace;

#[component]
pub(crate) fn Embed() -> Html {
    match link::decode(&site::fragment()) {
        Ok(snapshot) => html! { <Embedded {snapshot} /> },
        Err(why) => {
            html! { <main>{ notice(Tone::Bad, "The link did not open.", &why.to_string()) }</main> }
        }
    }
}

#[derive(PartialEq, Properties)]
struct Props {
    snapshot: Snapshot,
}

#[component]
fn Embedded(Props { snapshot }: &Props) -> Html {
    let opened = use_memo((), |()| Workspace::of_snapshot(snapshot.clone()));
    let (original, recording) = &*opened;
    let workspace = use_reducer(|| original.clone());
    let revealed = use_state(|| false);

    let fragment = if workspace.program == original.program {
        link::encode(snapshot)
    } else {
        link::encode(&workspace.program.snapshot(workspace.target.clone()))
    };
    let href = site::own_address().link(&fragment.unwrap_or_default());
    let (earlier, reveal) = (if *revealed { recording.clone() } else { None }, revealed.clone());
    let label = if *revealed { "Hide the recorded run" } else { "Show the recorded run" };
    // A new generation forgets the reader's own run, which would hide the recorded one.
    let bench = use_bench(&workspace, u32::from(*revealed), earlier);
    let java = use_java_bench(&workspace, 0);
    html! {
        <main class="embed">
            if site::is_static() {
                <ProxyBanner />
            }
            <header>
                <h1><img src="icon.svg" alt="" />{"Laurel"}</h1>
                if recording.is_some() {
                    { button("link", Icon::Play, label, Callback::from(move |()| reveal.set(!*reveal))) }
                }
                <a {href} target="_blank" rel="noopener">{"Open in the playground"}</a>
            </header>
            if snapshot.language() == Language::Java {
                <JavaContracts bench={java} />
            } else {
                <Playground {bench} />
            }
        </main>
    }
}
