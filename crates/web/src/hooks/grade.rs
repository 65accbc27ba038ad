//! The grade of an exercise's text, kept up as the student types.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use gloo_timers::callback::Timeout;
use laurel_api::TYPING_PAUSE_MS;
use laurel_course::{Exercise, Grade};
use yew::prelude::*;

use super::check::RETRY_MS;
use crate::services::engine::{self, Job};
use crate::worker::protocol::{Endpoint, GradeTask, LongTask, Update};

type Answer = Result<Rc<Grade>, String>;

/// `None` until there is an answer for exactly this text. An `Err` is tried again.
#[hook]
pub(crate) fn use_grade(
    exercise: &Rc<Exercise>,
    text: &str,
    endpoint: Option<Endpoint>,
) -> Option<Answer> {
    let answer = use_state(|| None::<(String, Answer)>);
    let attempt = use_state(|| 0_u32);
    let (set_answer, set_attempt, exercise) = (answer.setter(), attempt.setter(), exercise.clone());
    let pause = if answer.is_some() { TYPING_PAUSE_MS } else { 0 };
    use_effect_with((text.to_owned(), endpoint, *attempt), move |subject| {
        let (text, endpoint, attempt) = subject.clone();
        let running = Rc::new(RefCell::new(Running::default()));
        let start = endpoint.map(|endpoint| {
            let retry = Callback::from(move |()| set_attempt.set(attempt + 1));
            let running = Rc::downgrade(&running);
            let request = Request { endpoint, exercise, text, set_answer, retry, running };
            Timeout::new(pause, move || request.start(GradeTask))
        });
        move || drop((start, running))
    });
    answer.as_ref().filter(|(graded, _)| graded == text).map(|(_, grade)| grade.clone())
}

/// What is under way for one text. Dropping it cancels all of that.
#[derive(Default)]
struct Running {
    jobs: Vec<Job>,
    retry: Option<Timeout>,
}

#[derive(Clone)]
struct Request {
    endpoint: Endpoint,
    exercise: Rc<Exercise>,
    text: String,
    set_answer: UseStateSetter<Option<(String, Answer)>>,
    retry: Callback<()>,
    running: Weak<RefCell<Running>>,
}

impl Request {
    fn start<T: engine::Work>(&self, task: fn(Endpoint, Rc<Exercise>, String) -> T) {
        let Some(running) = self.running.upgrade() else { return };
        let (task, request) =
            (task(self.endpoint.clone(), self.exercise.clone(), self.text.clone()), self.clone());
        running.borrow_mut().jobs.push(engine::start(task, move |update| request.receive(update)));
    }

    fn receive(&self, update: Update) {
        let answer = match update {
            Update::Graded(grade) => Ok(grade.into()),
            // The code that compares is in the search's worker, which is fetched only now.
            Update::AwaitsComparison => return self.start(LongTask::Grade),
            Update::Ended(Err(error)) => {
                if let Some(running) = self.running.upgrade() {
                    let retry = self.retry.clone();
                    running.borrow_mut().retry =
                        Some(Timeout::new(RETRY_MS, move || retry.emit(())));
                }
                Err(error.to_string())
            }
            _ => return,
        };
        self.set_answer.set(Some((self.text.clone(), answer)));
    }
}
