//! A worker's answer to a question that changes as the user types.

use std::rc::Rc;

use yew::prelude::*;

use crate::services::engine::{self, Work};
use crate::worker::protocol::Update;

/// An answer is the task's latest update, or the `Ended` of a task that failed.
#[derive(Clone)]
pub(crate) struct Answer<Question> {
    latest: Option<Rc<(Question, Update)>>,
    is_current: bool,
}

impl<Question> Answer<Question> {
    /// The answer to the question as it is now.
    pub(crate) fn current(&self) -> Option<&Update> {
        let (_, update) = self.latest()?;
        self.is_current.then_some(update)
    }

    /// The last answer with the question that it answers, which may be an earlier one.
    pub(crate) fn latest(&self) -> Option<&(Question, Update)> {
        self.latest.as_deref()
    }
}

#[hook]
pub(crate) fn use_answer<Question, Task, Make>(
    question: Option<Question>,
    task: Make,
) -> Answer<Question>
where
    Question: Clone + PartialEq + 'static,
    Task: Work + 'static,
    Make: FnOnce(Question) -> Task + 'static,
{
    let answer = use_state(|| None::<Rc<(Question, Update)>>);
    let is_current = answer.as_deref().is_some_and(|(asked, _)| Some(asked) == question.as_ref());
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
    Answer { latest: (*answer).clone(), is_current }
}
