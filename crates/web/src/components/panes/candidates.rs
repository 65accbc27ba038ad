//! The third pane: repairs first, then what became of the other candidates, with the bulk folded.

use std::rc::Rc;

use laurel_core::event::Judgement;
use yew::prelude::*;

use super::frame::{blank, pane};
use super::outcome::{OnApply, origin, outcome, repair_card};
use super::suggestions::suggestions;
use crate::components::code::code_block;
use crate::components::widgets::{Icon, Tone, button, count, notice, prose};
use crate::state::run::{Fit, Run};
use crate::state::trace::Candidate;

/// How many more candidates each press of a group's button shows.
const PAGE: usize = 50;

type Keep = fn(Option<&Judgement>) -> bool;

/// Each group's title, how many it shows unasked, and who belongs to it.
const GROUPS: [(&str, usize, Keep); 5] = [
    ("Helped, but not enough", 3, |j| matches!(j, Some(Judgement::Progress | Judgement::Verified))),
    ("Failed", 3, |j| matches!(j, Some(Judgement::Failed(_)))),
    ("Refused before Dafny saw them", 0, |j| matches!(j, Some(Judgement::Refused(_)))),
    ("Screened out in bulk", 0, |j| matches!(j, Some(Judgement::Screened(_)))),
    ("Not tried", 0, |j| j.is_none()),
];

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) run: Option<Run>,
    #[prop_or_default]
    pub(crate) fit: Fit,
    #[prop_or_default]
    pub(crate) on_apply: Option<OnApply>,
    #[prop_or_default]
    pub(crate) on_watch: Option<Callback<()>>,
}

#[component]
pub(crate) fn CandidatesPane(Props { run, fit, on_apply, on_watch }: &Props) -> Html {
    let Some(run) = run else {
        let purpose = "Hints are proposed, and Dafny checks each. Press Repair to see.";
        return pane("3", "Candidates", None, blank("Which hint makes it verify?", purpose));
    };
    let (trace, omitted) = (run.trace(), run.omitted());
    let mut best_first: Vec<usize> = (0..trace.repairs.len()).collect();
    if !best_first.is_empty() {
        best_first[..=trace.best()].rotate_right(1);
    }
    let repairs =
        best_first.into_iter().map(|index| repair_card(run, *fit, index, on_apply.as_ref()));
    let group = |(title, unasked, keep): (&'static str, usize, Keep)| {
        let waiting = keep(None) && run.is_searching();
        let (title, unasked) = if waiting { ("Waiting for Dafny", 3) } else { (title, unasked) };
        html! { <Group {title} {unasked} candidates={trace.others(keep)} /> }
    };
    let body = html! {
        <>
            <div class="outcome" role="status">
                { outcome(run, *fit) }
                if !trace.repairs.is_empty() && !run.is_searching() {
                    <span class="unseen">{ count(trace.repairs.len(), "repair") }{" found."}</span>
                }
            </div>
            if let Some(watch) = on_watch.clone().filter(|_| trace.cause().is_some()) {
                { button("watch", Icon::Play, "Step through the run", watch) }
            }
            <ul class="repairs">{ for repairs }</ul>
            { suggestions(run, *fit, on_apply.as_ref()) }
            if let Some(reason) = &trace.model_failure {
                { notice(Tone::Caution, "The model did not help.", reason) }
            }
            { for GROUPS.map(group) }
            if omitted > 0 {
                <p class="muted">{ count(omitted, "more candidate") }{" left out of the recording."}</p>
            }
        </>
    };
    pane("3", "Candidates", Some(format!("{} proposed", trace.candidates.len() + omitted)), body)
}

#[derive(PartialEq, Properties)]
struct GroupProps {
    title: &'static str,
    unasked: usize,
    candidates: Vec<Rc<Candidate>>,
}

#[component]
fn Group(GroupProps { title, unasked, candidates }: &GroupProps) -> Html {
    let pages = use_state(|| 0);
    if candidates.is_empty() {
        return Html::default();
    }
    let shown = unasked + *pages * PAGE;
    let (label, next) = match candidates.len().saturating_sub(shown) {
        0 => ("Fold".into(), 0),
        hidden if shown == 0 && hidden <= PAGE => ("Show".into(), 1),
        hidden => (format!("Show {} more", hidden.min(PAGE)), *pages + 1),
    };
    let onclick = move |_| pages.set(next);
    html! {
        <section class="group" aria-label={*title}>
            <div class="row">
                <h3>{*title}<span class="chip">{candidates.len()}</span></h3>
                if candidates.len() > *unasked {
                    <button class="link" {onclick}>{label}</button>
                }
            </div>
            <ul>{ for candidates.iter().take(shown).map(|candidate| row(candidate)) }</ul>
        </section>
    }
}

pub(crate) fn row(Candidate { proposal, judgement }: &Candidate) -> Html {
    let (class, icon, reason) = match judgement {
        Some(Judgement::Failed(reason)) => ("bad", Icon::Cross, reason.as_str()),
        Some(Judgement::Refused(reason)) => ("caution", Icon::Alert, reason.as_str()),
        Some(Judgement::Screened(reason)) => ("plain", Icon::Cross, reason.as_str()),
        Some(Judgement::Progress | Judgement::Verified) => {
            ("plain", Icon::Plus, "It holds, and removes an error.")
        }
        None => ("plain", Icon::Clock, ""),
    };
    html! {
        <li class={classes!("candidate", class)}>
            { icon.html() }
            <div>
                { code_block(&proposal.text, None) }
                <p>{ prose(reason) }</p>
                <p class="origin">{ origin(&proposal.origin) }</p>
            </div>
        </li>
    }
}
