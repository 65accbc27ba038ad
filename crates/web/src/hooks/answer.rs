//! A worker's answer to a question that changes as the user types.

use std::rc::Rc;

use yew::prelude::*;

use crate::services::engine::{self, Work};
use crate::worker::protocol::Update;

/// The latest answer with the question that it answers, which may be an earlier one. The answer
/// is the task's one update, or the `Ended` of a task that failed.
#[hook]
pub fn use_answer<Question, Task, Make>(
    question: Option<Question>,
    task: Make,
) -> Option<Rc<(Question, Update)>>
where
    Question: Clone + PartialEq + 'static,
    Task: Work + 'static,
    Make: FnOnce(Question) -> Task + 'static,
{
    let answer = use_state(|| None);
    let set_answer = answer.setter();
    use_effect_with(question, move |question| {
        let job = question.clone().map(|question| {
            engine::start(task(question.clone()), move |update| {
                if !matches!(update, Update::Ended(Ok(()))) {
                    set_answer.set(Some(Rc::new((question.clone(), update))));
                }
            })
        });
        move || drop(job)
    });
    (*answer).clone()
}
