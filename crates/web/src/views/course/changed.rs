//! The teacher has changed a starter that the student had begun on. Neither text is lost.

use std::rc::Rc;

use laurel_course::Exercise;
use laurel_course::progress::Answer;
use yew::prelude::*;

use super::Work;
use crate::components::code::code_block;
use crate::components::widgets::{Icon, Tone, button, notice};
use crate::services::window;

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) exercise: Rc<Exercise>,
    pub(super) work: Work,
}

#[component]
pub(super) fn ChangedStarter(Props { exercise, work }: &Props) -> Html {
    let answer = work.notebook.answer(exercise);
    let is_outdated = answer.is_outdated(&exercise.starter.text);
    if !is_outdated && answer.set_aside.is_empty() {
        return Html::default();
    }
    let choose = |choice: fn(&mut Answer, &str)| {
        let (exercise, work) = (exercise.clone(), work.clone());
        Callback::from(move |()| {
            work.change(&exercise, |answer| choice(answer, &exercise.starter.text))
        })
    };
    let discard = choose(|answer, _| {
        if window().confirm_with_message("Discard your earlier text?").unwrap_or(false) {
            answer.set_aside.clear();
        }
    });
    let text = |label: &'static str, text: &str| {
        html! {
            <details open=true>
                <summary>{label}</summary>
                <div tabindex="0" role="group" aria-label={label}>{ code_block(text, None) }</div>
            </details>
        }
    };
    html! {
        <section class="card changed-starter" aria-label="Changed starter">
            if is_outdated {
                { notice(
                    Tone::Caution,
                    "Your teacher has changed this exercise.",
                    "The editor still has your text, which is graded against the new starter. If you start again, your text stays here to copy from.",
                ) }
                { text("The new starter", &exercise.starter.text) }
                <div class="buttons">
                    { button("primary", Icon::Forward, "Start from the new starter", choose(Answer::start_from)) }
                    { button("", Icon::Cross, "Keep my text", choose(Answer::keep_text)) }
                </div>
            } else {
                { for answer.set_aside.iter().rev().map(|earlier| text("Your earlier text", earlier)) }
                <div class="buttons">{ button("", Icon::Cross, "Discard my earlier text", discard) }</div>
            }
        </section>
    }
}
