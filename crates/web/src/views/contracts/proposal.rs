//! A proposed contract, which goes into the program only when the user says so.

use std::rc::Rc;

use laurel_contract::Proposal;
use laurel_workspace::check::Label;
use yew::prelude::*;

use super::standing::strength;
use crate::components::code::code_block;
use crate::components::comparison::flaws;
use crate::components::model::ModelSwitch;
use crate::components::widgets::{Icon, Tone, badge, button, notice, prose};
use crate::hooks::{use_model_choice, use_proxy, use_question};
use crate::state::workspace::{Change, Program};
use crate::worker::protocol::{LongTask, Question, Topic, Update};

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) topic: Topic,
    pub(super) is_function: bool,
    pub(super) on_apply: Callback<Change>,
}

#[component]
pub(super) fn ProposalCard(props @ Props { topic, .. }: &Props) -> Html {
    let proxy = use_proxy();
    let model = use_model_choice(&proxy);
    let inquiry = use_question(topic.clone(), |(topic, model)| {
        LongTask::Contract(topic, Question::Propose(model))
    });
    let access = model.as_ref().and_then(|choice| choice.access.clone());
    let control = inquiry.button("primary", Icon::Spark, "Propose a contract", access);
    let body = match inquiry.answer() {
        Some(Update::Proposed(outcome)) => html! {
            <>
                { match &outcome.proposal {
                    Ok(proposal) => proved(props, proposal),
                    Err(why) => notice(Tone::Caution, "No contract was found.", why),
                } }
                { outcome.model_failure.as_deref().map(|why| notice(Tone::Caution, "The model failed.", why)) }
                { flaws("The model", &outcome.flaws) }
            </>
        },
        Some(Update::Ended(Err(why))) => notice(Tone::Bad, "The search failed.", &why.to_string()),
        _ if inquiry.is_waiting() => notice(Tone::Busy, "Proving clauses…", ""),
        _ => {
            html! { <p class="muted">{"From the body's paths, its safety and its loops. Nothing changes until you apply it."}</p> }
        }
    };
    html! {
        <section class="card" aria-label="Proposal">
            <div class="card-head"><h2>{"Proposal"}</h2>{control}</div>
            <div class="card-body"><ModelSwitch choice={model} /><div class="answer" role="status">{body}</div></div>
        </section>
    }
}

fn proved(Props { topic, is_function, on_apply }: &Props, proposal: &Proposal) -> Html {
    let Proposal { added, files, dafny, leans_on, broken_callers, .. } = proposal;
    let (tone, words) = match Label::of_proof(leans_on) == Label::Verified {
        true => (Tone::Good, "Verified by"),
        false => (Tone::Caution, "Conditional proof by"),
    };
    let clauses: Vec<String> = (added.lines(*is_function).iter())
        .map(|(keyword, clause)| format!("{keyword} {clause}"))
        .collect();
    let (from, to) = (
        topic.program.clone(),
        Rc::new(Program { files: files.clone(), ..(*topic.program).clone() }),
    );
    let apply = on_apply.reform(move |()| Change::Patch { from: from.clone(), to: to.clone() });
    let breaks = |caller: &String| {
        notice(Tone::Caution, "It breaks a caller.", &format!("`{caller}` would no longer verify."))
    };
    html! {
        <>
            <div class={classes!("repair-card", tone.class())}>
                <div class="row">
                    { badge(tone, &format!("{words} Dafny {dafny}")) }
                    { button("", Icon::Plus, "Apply", apply) }
                </div>
                { code_block(&clauses.join("\n"), None) }
                if !proposal.hints.is_empty() {
                    <p>{"Its proof needs these too, and Apply adds them:"}</p>
                    { code_block(&proposal.hints.join("\n"), None) }
                }
                { for leans_on.iter().map(|reliance| html! { <p class="leans">{ prose(&format!("Leans on {}.", reliance.what)) }</p> }) }
            </div>
            { for broken_callers.iter().map(breaks) }
            { strength(proposal.strength.as_ref()) }
        </>
    }
}
