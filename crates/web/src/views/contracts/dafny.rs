//! Contracts in Dafny: proposing one for a member, scoring it, and comparing it with another.

use laurel_contract::members;
use yew::prelude::*;

use super::proposal::ProposalCard;
use super::reference::ReferenceCard;
use super::standing::Standing;
use crate::components::editor::Editor;
use crate::components::files::FileBar;
use crate::components::notices::proxy_notices;
use crate::components::widgets::{Tone, notice, select};
use crate::hooks::{Bench, use_check, use_proxy};
use crate::state::marks::marks;
use crate::state::workspace::Change;
use crate::worker::protocol::Topic;

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) bench: Bench,
}

#[component]
pub(super) fn DafnyContracts(Props { bench }: &Props) -> Html {
    let workspace = &bench.workspace;
    let proxy = use_proxy();
    let (program, text) = (&workspace.program, &workspace.file().text);
    let endpoint = proxy.endpoint(program.dafny);
    let check = use_check(workspace, endpoint.clone());
    let all = use_memo(text.clone(), |text| members(text));
    let named = all.iter().position(|member| Some(&member.name) == workspace.target.as_ref());
    let bare = all.iter().position(|member| member.has_interface && !member.has_postcondition);
    let chosen = named.or(bare).unwrap_or(0);

    // Once a member has its contract, the choice must not move on to the next bare one.
    let (edit, name) = (workspace.dispatcher(), all.get(chosen).map(|member| member.name.clone()));
    let on_apply = Callback::from(move |change| {
        edit.dispatch(change);
        name.iter().for_each(|name| edit.dispatch(Change::Target(name.clone())));
    });
    let (listed, edit) = (all.clone(), workspace.dispatcher());
    let choose = Callback::from(move |index: usize| {
        edit.dispatch(Change::Target(listed[index].name.clone()))
    });
    let topic = endpoint.zip(all.get(chosen)).map(|(endpoint, member)| Topic {
        endpoint,
        program: program.clone(),
        member: member.name.clone(),
    });
    let body = match &topic {
        _ if all.is_empty() => notice(
            Tone::Plain,
            "This file has no method or function.",
            "Write one with a body, or open the example.",
        ),
        Some(topic) => html! { <Standing topic={topic.clone()} check={check.clone()} /> },
        None => notice(Tone::Plain, "Not checked.", "Contracts take a proxy to run Dafny."),
    };
    let marks = marks(workspace.active, text, check.problems(), &[]);
    html! {
        <>
            { proxy_notices(&proxy, program.dafny) }
            <div class="contracts">
                <section class="card source" aria-label="Program">
                    <FileBar workspace={workspace.clone()} />
                    <Editor workspace={workspace.clone()} {marks} draft={bench.generation} />
                </section>
                <div class="aside">
                    <section class="card" aria-label="Contract">
                        <div class="card-head">
                            <h2>{"Contract"}</h2>
                            if !all.is_empty() {
                                { select("Member", all.iter().map(|member| member.name.clone()).collect(), chosen, choose) }
                            }
                        </div>
                        <div class="card-body" role="status">{body}</div>
                    </section>
                    if let Some(topic) = topic {
                        <ProposalCard topic={topic.clone()} is_function={all[chosen].is_function} {on_apply} />
                        <ReferenceCard {topic} />
                    }
                </div>
            </div>
        </>
    }
}
