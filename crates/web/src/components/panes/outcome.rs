//! How a run stands, in a sentence, and the repairs that it has found.

use laurel_core::event::{Ending, Hint, Origin, Reliance, Repair};
use laurel_workspace::check::Label;
use yew::prelude::*;

use crate::components::code::code_block;
use crate::components::widgets::{Icon, Tone, badge, button, notice, prose};
use crate::state::run::{Fit, Run, Status};

/// Nothing where the repairs speak for themselves.
pub(crate) fn outcome(run: &Run, fit: Fit) -> Option<Html> {
    let trace = run.trace();
    let status = if let Run::Live(live) = run { Some(&live.status) } else { None };
    let dafny = trace.diagnosis.as_ref().map(|diagnosis| format!("Dafny {}", diagnosis.dafny));
    let dafny = dafny.as_deref().unwrap_or("Dafny");
    Some(match (status, &trace.ending) {
        _ if fit == Fit::Outdated => {
            notice(Tone::Caution, "The program has changed.", "This run is about an earlier text.")
        }
        (Some(Status::Failed(reason)), _) => notice(Tone::Bad, "The search failed.", reason),
        (Some(Status::Cancelled), None) => notice(Tone::Plain, "Cancelled.", ""),
        (_, None) if trace.repairs.is_empty() => notice(Tone::Busy, "Searching…", ""),
        (_, None) => notice(Tone::Busy, "Looking for alternatives…", ""),
        (_, Some(Ending::Repaired)) => return None,
        (_, Some(Ending::NoHint)) => notice(
            Tone::Caution,
            "No hint found; the claim may be false.",
            &format!("{dafny} could not prove it with any candidate."),
        ),
        (_, Some(Ending::Explained(cause))) => {
            let place = run.program().place(cause.location).unwrap_or_default();
            let source = if run.is_recorded() { "Recorded with" } else { "Confirmed by" };
            html! {
                <>
                    { notice(Tone::Caution, cause.kind.headline(), &cause.message) }
                    <p class="origin">{format!("{source} {dafny} · at {place}")}</p>
                </>
            }
        }
        (_, Some(Ending::CannotStart(why))) => notice(Tone::Bad, "The search cannot start.", why),
        (_, Some(Ending::AlreadyProved { leans_on })) => html! {
            <>
                { notice(Tone::Plain, "No hint is needed.", "") }
                { verdict(run, fit, dafny, leans_on) }
                { reliances(run, leans_on) }
            </>
        },
    })
}

pub(crate) fn repair_card(
    run: &Run,
    fit: Fit,
    index: usize,
    on_apply: Option<&Callback<Option<usize>>>,
) -> Html {
    let Repair { hints, leans_on, dafny, .. } = &*run.trace().repairs[index];
    let action = match on_apply {
        Some(apply) if fit == Fit::Applied(index) => {
            Some(button("", Icon::Undo, "Undo", apply.reform(|()| None)))
        }
        Some(apply) if fit != Fit::Outdated => {
            let is_first_choice = index == run.trace().best() && fit == Fit::Current;
            let class = if is_first_choice { "primary" } else { "" };
            Some(button(class, Icon::Plus, "Apply", apply.reform(move |()| Some(index))))
        }
        _ => None,
    };
    let hint = |Hint { proposal, location, .. }: &Hint| {
        let place = run.program().place(*location).unwrap_or_default();
        html! {
            <div>
                { code_block(&proposal.text, None) }
                <p>{ prose(&proposal.explanation) }</p>
                <p class="origin">{format!("{} · at {place}", origin(&proposal.origin))}</p>
            </div>
        }
    };
    html! {
        <li key={index} class={classes!("repair-card", tone(run, fit, leans_on).class())}>
            <div class="row">{ verdict(run, fit, &format!("Dafny {dafny}"), leans_on) }{action}</div>
            { for hints.iter().map(hint) }
            if let Some(stability) = run.trace().stability(index) {
                <p class="origin">{stability.to_string()}</p>
            }
            { reliances(run, leans_on) }
        </li>
    }
}

pub(super) fn origin(origin: &Origin) -> String {
    match origin {
        Origin::Synthesiser(generator) => format!("Synthesiser: {generator}"),
        Origin::Model(sample) => format!("Model: sample {sample}"),
    }
}

/// Green only for an unconditional proof of the text at hand, from a run of this page's own.
fn tone(run: &Run, fit: Fit, leans_on: &[Reliance]) -> Tone {
    if run.is_recorded() || fit == Fit::Outdated {
        Tone::Plain
    } else if Label::of_proof(leans_on) == Label::Verified {
        Tone::Good
    } else {
        Tone::Caution
    }
}

fn verdict(run: &Run, fit: Fit, dafny: &str, leans_on: &[Reliance]) -> Html {
    let tone = tone(run, fit, leans_on);
    let words = match tone {
        Tone::Good => "Verified by",
        Tone::Caution => "Conditional proof by",
        _ if run.is_recorded() => "Recorded with",
        _ => "For an earlier text, with",
    };
    badge(tone, &format!("{words} {dafny}"))
}

fn reliances(run: &Run, leans_on: &[Reliance]) -> Html {
    let line = |Reliance { location, what }: &Reliance| {
        let place = run.program().place(*location).unwrap_or_default();
        html! { <p class="leans">{ prose(&format!("Leans on {what} ({place}).")) }</p> }
    };
    leans_on.iter().map(line).collect()
}
