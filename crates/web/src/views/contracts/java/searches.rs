//! Proving the contracts that are there, and proposing those that are not. What either finds goes
//! into the program only when the user says so.

use yew::prelude::*;

use super::replacer;
use crate::components::code::code_block;
use crate::components::members::note;
use crate::components::model::ModelSwitch;
use crate::components::widgets::{Icon, Tone, badge, button, notice, remark};
use crate::hooks::{JavaBench, use_model_choice, use_proxy};
use crate::state::workspace::Workspace;
use crate::worker::protocol::{Endpoint, JavaMethod, JavaReport, JavaTools, Update};

pub(super) fn proofs_card(
    JavaBench { workspace, proofs, .. }: &JavaBench,
    prover: Endpoint,
) -> Html {
    let body = match proofs.answer() {
        Some(Update::Reported(found)) => {
            let origin = format!("By Dafny {}, on a translation of the Java.", prover.dafny);
            report(workspace, found, "Add the new clauses", &origin)
        }
        Some(Update::Ended(Err(why))) => notice(Tone::Caution, "Not proved.", &why.to_string()),
        update if proofs.is_waiting() => progress("Proving…", update),
        _ => remark(
            "muted",
            "Finds the loop invariants that the contracts need, or inputs that break one.",
        ),
    };
    card("Proofs", proofs.button("", Icon::Spark, "Prove", prover), Html::default(), body)
}

#[hook]
pub(super) fn use_proposal_card(bench: &JavaBench, prover: Option<Endpoint>) -> Html {
    let JavaBench { workspace, proposal, .. } = bench;
    let proxy = use_proxy();
    let model = use_model_choice(&proxy);
    let wants_proofs = use_state(|| true);
    let tools = JavaTools {
        dafny: prover.clone().filter(|_| *wants_proofs),
        model: proxy.endpoint(None).zip(model.as_ref().and_then(|choice| choice.access.clone())),
    };
    let body = match proposal.answer() {
        Some(Update::Reported(found)) if found.methods.is_empty() && found.troubles.is_empty() => {
            notice(Tone::Plain, "There is nothing to add.", "Each method has a contract.")
        }
        Some(Update::Reported(found)) => {
            let also = "Apply also adds what the proofs need, such as loop invariants, and the marks \
                        `spec_public` and `nullable` where the clauses need them.";
            report(workspace, found, "Apply", also)
        }
        Some(Update::Ended(Err(why))) => notice(Tone::Bad, "Not annotated.", &why.to_string()),
        update if proposal.is_waiting() => progress("Annotating…", update),
        _ => remark("muted", "Finds a contract for each method that has none."),
    };
    let checked = *wants_proofs;
    let switches = html! {
        <>
            if prover.is_some() {
                <label class="switch" title="Slower. Loops get postconditions, and arithmetic a precondition.">
                    <input type="checkbox" {checked} onchange={move |_| wants_proofs.set(!checked)} />
                    <span>{"Prove the clauses"}</span>
                </label>
            } else {
                { remark("muted", "There is no Dafny 4 here, so nothing is proved.") }
            }
            <ModelSwitch choice={model} />
        </>
    };
    card("Proposal", proposal.button("primary", Icon::Spark, "Annotate", tools), switches, body)
}

fn card(title: &'static str, control: Html, switches: Html, body: Html) -> Html {
    html! {
        <section class="card" aria-label={title}>
            <div class="card-head"><h2>{title}</h2>{control}</div>
            <div class="card-body">{switches}<div class="answer" role="status">{body}</div></div>
        </section>
    }
}

fn progress(headline: &str, update: Option<&Update>) -> Html {
    notice(
        Tone::Busy,
        headline,
        if let Some(Update::Progress(words)) = update { words } else { "" },
    )
}

fn report(
    workspace: &UseReducerHandle<Workspace>,
    JavaReport { methods, troubles, files }: &JavaReport,
    apply: &str,
    footnote: &str,
) -> Html {
    let proved = methods.iter().filter(|method| method.is_proved).count();
    let apply = replacer(workspace, files).map(|action| button("", Icon::Plus, apply, action));
    html! {
        <>
            if !methods.is_empty() {
                <div class="row"><b>{ format!("{proved} of {} proved.", methods.len()) }</b>{apply}</div>
            }
            { for troubles.iter().map(|why| notice(Tone::Caution, "", why)) }
            { for methods.iter().map(|found| method(workspace, found)) }
            if !methods.is_empty() {
                { remark("origin", footnote) }
            }
        </>
    }
}

fn method(
    workspace: &UseReducerHandle<Workspace>,
    JavaMethod { name, verdict, is_proved, clauses, notes }: &JavaMethod,
) -> Html {
    let tone = match (is_proved, notes.is_empty()) {
        (true, _) => Tone::Good,
        (false, true) => Tone::Plain,
        (false, false) => Tone::Caution,
    };
    html! {
        <div class={classes!("repair-card", tone.class())}>
            <div class="row"><code>{name}</code>{ badge(tone, verdict) }</div>
            if !clauses.is_empty() {
                { code_block(&clauses.join("\n"), None) }
            }
            if !notes.is_empty() {
                <ul class="notes">{ for notes.iter().map(|(place, words)| note(workspace, *place, words)) }</ul>
            }
        </div>
    }
}
