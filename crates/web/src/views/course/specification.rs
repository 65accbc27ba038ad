//! How the contracts that the student wrote differ from the teacher's.

use std::rc::Rc;

use laurel_course::Exercise;
use yew::prelude::*;

use crate::components::comparison::comparison;
use crate::components::widgets::{Tone, notice};
use crate::hooks::use_answer;
use crate::worker::protocol::{Endpoint, LongTask, Update};

#[derive(Clone, PartialEq, Properties)]
pub(super) struct Props {
    pub(super) endpoint: Endpoint,
    pub(super) exercise: Rc<Exercise>,
    pub(super) text: String,
    pub(super) task: String,
}

#[component]
pub(super) fn Specification(props: &Props) -> Html {
    let answer = use_answer(Some(props.clone()), |Props { endpoint, exercise, text, task }| {
        LongTask::Specification(endpoint, exercise, text, task)
    });
    let body = match answer.current() {
        Some(Update::Compared(found, _)) => comparison(found, "your teacher", props.endpoint.dafny),
        Some(Update::Ended(Err(why))) => notice(Tone::Plain, "Not compared.", &why.to_string()),
        _ => notice(Tone::Busy, "Comparing it with your teacher's…", ""),
    };
    html! {
        <div class="answer" role="status">
            <h3>{"Your contract for "}<code>{&props.task}</code></h3>
            {body}
        </div>
    }
}
