//! How a run stands, in a sentence, and the repairs that it has found.

use laurel_core::event::{Ending, Hint, Origin, Reliance, Repair};
use laurel_workspace::check::Label;
use yew::prelude::*;

use crate::components::code::code_block;
use crate::components::widgets::{Icon, Tone, badge, button, notice, remark};
use crate::state::run::{Fit, Offer, Run, Status};

/// Asked to make a change that the run offers, or to take it back.
pub(crate) type OnApply = Callback<Option<Offer>>;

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
        _ if trace.cause().is_some() => return cause(run, dafny),
        (Some(Status::Cancelled), None) => notice(Tone::Plain, "Cancelled.", ""),
        (_, None) if trace.repairs.is_empty() => notice(Tone::Busy, "Searching…", &run.hold_up()),
        (_, None) => notice(Tone::Busy, "Looking for alternatives…", ""),
        (_, Some(Ending::Repaired | Ending::Explained(_))) => return None,
        (_, Some(Ending::NoHint)) => {
            let tried = format!("{dafny} could not prove it with any candidate.");
            html! {
                <>
                    { notice(Tone::Caution, "No hint found.", &tried) }
                    { for trace.learnt.iter().map(|sentence| remark("learnt", sentence)) }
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

fn cause(run: &Run, dafny: &str) -> Option<Html> {
    let cause = run.trace().cause()?;
    let place = run.program().place(cause.location).unwrap_or_default();
    let source = if run.is_recorded() { "Recorded with" } else { "Confirmed by" };
    Some(html! {
        <>
            { notice(Tone::Caution, cause.kind.headline(), &cause.message) }
            { remark("origin", &format!("{source} {dafny} · at {place}")) }
        </>
    })
}

/// Makes `offer` or, once it is made, takes it back.
pub(super) fn apply_button(
    class: &'static str,
    label: &str,
    offer: Offer,
    fit: Fit,
    on_apply: Option<&OnApply>,
) -> Html {
    match on_apply {
        Some(apply) if fit == Fit::Applied(offer) => {
            button("", Icon::Undo, "Undo", apply.reform(|()| None))
        }
        Some(apply) if fit != Fit::Outdated => {
            button(class, Icon::Plus, label, apply.reform(move |()| Some(offer)))
        }
        _ => Html::default(),
    }
}

pub(crate) fn repair_card(run: &Run, fit: Fit, index: usize, on_apply: Option<&OnApply>) -> Html {
    let Repair { hints, leans_on, dafny, .. } = &*run.trace().repairs[index];
    let class = if index == run.trace().best() && fit == Fit::Current { "primary" } else { "" };
    let action = apply_button(class, "Apply", Offer::Repair(index), fit, on_apply);
    let hint = |Hint { proposal, location, .. }: &Hint| {
        let place = run.program().place(*location).unwrap_or_default();
        html! {
            <div>
                { code_block(&proposal.text, None) }
                { remark("why", &proposal.explanation) }
                { remark("origin", &format!("{} · at {place}", origin(&proposal.origin))) }
            </div>
        }
    };
    html! {
        <li key={index} class={classes!("repair-card", tone(run, fit, leans_on).class())}>
            <div class="row">{ verdict(run, fit, &format!("Dafny {dafny}"), leans_on) }{action}</div>
            { for hints.iter().map(hint) }
            if let Some(stability) = run.trace().stability(index) {
                { remark("origin", &stability.to_string()) }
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
        remark("leans", &format!("Leans on {what} ({place})."))
    };
    leans_on.iter().map(line).collect()
}
