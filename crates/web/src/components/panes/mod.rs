//! The technique in three panes. They draw a [`Run`] and nothing else, live or recorded.

mod candidates;
mod examples;
mod frame;
mod goals;
mod outcome;
mod placeholder;
mod suggestions;

use web_sys::Element;
use yew::prelude::*;

pub(crate) use candidates::{CandidatesPane, row as candidate_row};
pub(crate) use examples::ExamplesPane;
pub(crate) use goals::goals_pane;
pub(crate) use outcome::{OnApply, outcome, repair_card};
pub(crate) use placeholder::PlaceholderPane;

use super::replay::replay_bar;
use super::widgets::divider;
use crate::hooks::use_replay;
use crate::services::scroll;
use crate::state::run::{Fit, Run};

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    /// With none, each pane says what it is for.
    pub(crate) run: Option<Run>,
    #[prop_or_default]
    pub(crate) fit: Fit,
    /// With none there is no button.
    pub(crate) on_apply: Option<OnApply>,
    /// Asked to step through the run that the cause speaks of.
    pub(crate) on_watch: Option<Callback<()>>,
}

#[component]
pub(crate) fn Panes(Props { run, fit, on_apply, on_watch }: &Props) -> Html {
    let replay = use_replay(run.clone());
    let run = &replay.run;
    let outdated = *fit == Fit::Outdated;
    // On a phone the panes are below the fold, and a search would seem to have done nothing.
    let node = use_node_ref();
    let live = run.as_ref().filter(|run| !run.is_recorded() && *fit == Fit::Current);
    let has_result = live.is_some_and(|run| run.trace().has_result());
    let panes = node.clone();
    use_effect_with(has_result, move |&has_result| {
        let result = || {
            panes
                .cast::<Element>()?
                .query_selector(
                    ":scope > :last-child :is(.repair-card, .outcome .notice:not(:has(.spinner)))",
                )
                .ok()?
        };
        if let Some(result) = result().filter(|_| has_result) {
            scroll::reveal(&result);
        }
    });
    html! {
        <>
            if run.is_some() {
                { divider("below", "Height of the panes") }
            }
            if run.as_ref().is_some_and(Run::is_recorded) {
                { replay_bar(&replay) }
            }
            <div ref={node} class={classes!("panes", outdated.then_some("outdated"), run.is_none().then_some("idle"))}>
                if let Some(goals) = run.as_ref().and_then(|run| goals_pane(run, *fit, on_apply.as_ref())) {
                    {goals}{ divider("goals", "Width of the goals") }
                }
                <PlaceholderPane run={run.clone()} />
                { divider("place", "Width of the placeholder") }
                <ExamplesPane run={run.clone()} />
                { divider("side", "Width of the candidates") }
                <CandidatesPane run={run.clone()} fit={*fit} on_apply={on_apply.clone()} on_watch={on_watch.clone()} />
            </div>
        </>
    }
}
