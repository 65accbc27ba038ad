//! The contract that a member has now: Dafny's verdict on it, and its strength.

use laurel_contract::Strength;
use laurel_workspace::check::Label;
use yew::prelude::*;

use crate::components::widgets::{Tone, badge, notice, prose};
use crate::hooks::{Check, Progress, use_answer};
use crate::worker::protocol::{LongTask, Question, Topic, Update};

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) topic: Topic,
    pub(super) check: Check,
}

#[component]
pub(super) fn Standing(Props { topic, check }: &Props) -> Html {
    let findings = check.findings().filter(|findings| findings.report.resolved);
    let question = findings.map(|_| topic.clone());
    let answer = use_answer(question, |topic| LongTask::Contract(topic, Question::Score));
    let Some(findings) = findings else {
        return match &check.progress {
            Progress::Waiting(_) => notice(Tone::Busy, "Dafny is checking…", ""),
            Progress::Failed(why) => notice(Tone::Bad, "Not checked.", &why.to_string()),
            Progress::Done(_) => {
                let why = check.general_problems().iter().find(|problem| problem.is_error());
                let why = why.map_or("", |error| &error.message);
                notice(Tone::Caution, "Dafny cannot read the program.", why)
            }
        };
    };
    let dafny = findings.report.dafny;
    let verdict = match findings.members().find(|(member, _)| member.name == topic.member) {
        Some((_, Label::Verified)) => badge(Tone::Good, &format!("Verified by Dafny {dafny}")),
        Some((_, Label::Conditional(_))) => {
            badge(Tone::Caution, &format!("Conditional proof by Dafny {dafny}"))
        }
        Some((_, Label::Vacuous(_))) => {
            badge(Tone::Caution, &format!("Vacuous proof by Dafny {dafny}"))
        }
        Some((member, _)) => {
            let why = member.errors.first().map_or("", |error| &error.message);
            notice(Tone::Caution, &format!("Not proved by Dafny {dafny}:"), why)
        }
        None => notice(Tone::Plain, &format!("Dafny {dafny} has nothing to prove here."), ""),
    };
    let score = match answer.current() {
        Some(Update::Scored(score)) => strength(score.as_ref()),
        Some(Update::Ended(Err(why))) => notice(Tone::Bad, "Not scored.", &why.to_string()),
        _ => html! { <p class="muted">{"Running mutants of the body…"}</p> },
    };
    html! { <>{verdict}{score}</> }
}

pub(super) fn strength(strength: Option<&Strength>) -> Html {
    let Some(strength) = strength else {
        return html! { <p class="muted">{"There is no score: no mutant of this body was seen to act differently."}</p> };
    };
    html! {
        <div class="strength">
            <p>
                <span class="eyebrow">{"Strength "}</span><b>{format!("{}%", strength.percent())}</b>
                <meter max="100" value={strength.percent().to_string()} aria-label="Strength" />
            </p>
            <p>{ prose(&strength.describe()) }</p>
        </div>
    }
}
