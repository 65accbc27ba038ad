//! Contracts: proposing one for a method or a function, scoring it, and comparing it with another.

mod proposal;
mod reference;
mod standing;

use laurel_contract::members;
use laurel_core::source::SourceFile;
use yew::prelude::*;

use self::proposal::ProposalCard;
use self::reference::ReferenceCard;
use self::standing::Standing;
use crate::components::editor::Editor;
use crate::components::files::FileBar;
use crate::components::notices::proxy_notices;
use crate::components::widgets::{Icon, Tone, button, notice, select};
use crate::hooks::{Topic, use_check, use_proxy};
use crate::state::marks::marks;
use crate::state::workspace::{Change, Program, Workspace};

const EXAMPLE: &str = include_str!("../../../../../static/contracts/example.dfy");

#[derive(PartialEq, Properties)]
pub struct Props {
    pub workspace: UseReducerHandle<Workspace>,
    /// Opens another workspace, and keeps this one among the drafts.
    pub on_open: Callback<Workspace>,
}

#[component]
pub fn ContractsView(Props { workspace, on_open }: &Props) -> Html {
    let proxy = use_proxy();
    let (program, text) = (&workspace.program, &workspace.file().text);
    let endpoint = proxy.endpoint(program.dafny);
    let check = use_check(workspace, endpoint.clone());
    let all = use_memo(text.clone(), |text| members(text));
    let named = all.iter().position(|it| Some(&it.name) == workspace.target.as_ref());
    let bare = all.iter().position(|it| it.has_interface && !it.has_postcondition);
    let chosen = named.or(bare).unwrap_or(0);

    // Once a member has its contract, the choice must not move on to the next bare one.
    let (edit, name) = (workspace.dispatcher(), all.get(chosen).map(|it| it.name.clone()));
    let on_apply = Callback::from(move |change| {
        edit.dispatch(change);
        name.iter().for_each(|name| edit.dispatch(Change::Target(name.clone())));
    });
    let (listed, edit) = (all.clone(), workspace.dispatcher());
    let choose = Callback::from(move |index: usize| {
        edit.dispatch(Change::Target(listed[index].name.clone()))
    });
    let example = on_open
        .reform(|()| Workspace::new(Program::new(vec![SourceFile::new("contracts.dfy", EXAMPLE)])));
    let topic = endpoint.zip(all.get(chosen)).map(|(endpoint, member)| Topic {
        endpoint,
        program: program.clone(),
        member: member.name.clone(),
    });
    let body = match &topic {
        _ if all.is_empty() => html! {
            <>
                { notice(Tone::Plain, "This file has no method or function.", "Write one, with a body and with or without a contract.") }
                { button("primary", Icon::Grid, "Open an example", example) }
            </>
        },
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
                    <Editor workspace={workspace.clone()} {marks} />
                </section>
                <div class="aside">
                    <section class="card" aria-label="Contract">
                        <div class="card-head">
                            <h2>{"Contract"}</h2>
                            if !all.is_empty() {
                                { select("Member", all.iter().map(|it| it.name.clone()).collect(), chosen, choose) }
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
