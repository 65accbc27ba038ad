//! The technique in three panes. They draw a [`Run`] and nothing else, live or recorded.

mod candidates;
mod examples;
mod frame;
mod outcome;
mod placeholder;

use yew::prelude::*;

pub(crate) use candidates::{CandidatesPane, row as candidate_row};
pub(crate) use examples::ExamplesPane;
pub(crate) use outcome::{outcome, repair_card};
pub(crate) use placeholder::PlaceholderPane;

use super::replay::replay_bar;
use crate::hooks::use_replay;
use crate::state::run::{Fit, Run};

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    /// With none, each pane says what it is for.
    pub(crate) run: Option<Run>,
    #[prop_or_default]
    pub(crate) fit: Fit,
    /// Asked to make the repair of this index, or to take it back. With none there is no button.
    #[prop_or_default]
    pub(crate) on_apply: Option<Callback<Option<usize>>>,
}

#[component]
pub(crate) fn Panes(Props { run, fit, on_apply }: &Props) -> Html {
    let replay = use_replay(run.clone());
    let run = &replay.run;
    let outdated = *fit == Fit::Outdated;
    html! {
        <>
            if run.as_ref().is_some_and(Run::is_recorded) {
                { replay_bar(&replay) }
            }
            <div class={classes!("panes", outdated.then_some("outdated"), run.is_none().then_some("idle"))}>
                <PlaceholderPane run={run.clone()} />
                <ExamplesPane run={run.clone()} />
                <CandidatesPane run={run.clone()} fit={*fit} on_apply={on_apply.clone()} />
            </div>
        </>
    }
}
