//! The grade of an exercise's text, kept up as the student types.

use std::cell::RefCell;
use std::rc::Rc;

use gloo_timers::callback::Timeout;
use laurel_api::TYPING_PAUSE_MS;
use laurel_course::{Exercise, Grade};
use yew::prelude::*;

use super::check::RETRY_MS;
use crate::services::engine;
use crate::worker::protocol::{Endpoint, Task, Update};

/// `None` until there is an answer for exactly this text. An `Err` is tried again.
#[hook]
pub(crate) fn use_grade(
    exercise: &Rc<Exercise>,
    text: &str,
    endpoint: Option<Endpoint>,
) -> Option<Result<Rc<Grade>, String>> {
    let answer = use_state(|| None::<(String, Result<Rc<Grade>, String>)>);
    let attempt = use_state(|| 0_u32);
    let (set_answer, retry, exercise) = (answer.setter(), attempt.setter(), exercise.clone());
    let pause = if answer.is_some() { TYPING_PAUSE_MS } else { 0 };
    use_effect_with((text.to_owned(), endpoint, *attempt), move |subject| {
        let (text, endpoint, attempt) = subject.clone();
        let (job, timer) = (Rc::new(RefCell::new(None)), Rc::new(RefCell::new(None)));
        let (running, waiting, graded) = (job.clone(), Rc::downgrade(&timer), text.clone());
        let listen = move |update| match update {
            Update::Graded(grade) => set_answer.set(Some((graded.clone(), Ok(grade.into())))),
            Update::Ended(Err(error)) => {
                set_answer.set(Some((graded.clone(), Err(error.to_string()))));
                let retry = retry.clone();
                let again = Timeout::new(RETRY_MS, move || retry.set(attempt + 1));
                waiting.upgrade().map(|timer| timer.replace(Some(again)));
            }
            _ => {}
        };
        let start = endpoint.map(|endpoint| {
            Timeout::new(pause, move || {
                running.replace(Some(engine::start(Task::Grade(endpoint, exercise, text), listen)));
            })
        });
        move || drop((start, job, timer))
    });
    answer.as_ref().filter(|(graded, _)| graded == text).map(|(_, grade)| grade.clone())
}
