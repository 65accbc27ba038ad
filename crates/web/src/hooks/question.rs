//! A question about a member's contract, which is put to the worker when the user asks it.

use std::rc::Rc;

use yew::prelude::*;

use super::use_answer;
use crate::state::workspace::Program;
use crate::worker::protocol::{Endpoint, LongTask, Question, Update};

/// A member of one text, and the Dafny to judge it.
#[derive(Clone, PartialEq)]
pub struct Topic {
    pub endpoint: Endpoint,
    pub program: Rc<Program>,
    pub member: String,
}

impl Topic {
    pub fn task((topic, question): (Self, Question)) -> LongTask {
        LongTask::Contract(topic.endpoint, topic.program, topic.member, question)
    }
}

/// With a count, so that asking again is a new question.
type Asked = ((Topic, Question), u32);

pub struct Inquiry {
    asked: Option<Asked>,
    latest: Option<Rc<(Asked, Update)>>,
    pub ask: Callback<Question>,
    pub cancel: Callback<()>,
}

impl Inquiry {
    /// The answer to the last question, for as long as the topic is what it was.
    pub fn answer(&self) -> Option<&Update> {
        let (asked, update) = self.latest.as_deref()?;
        (Some(asked) == self.asked.as_ref()).then_some(update)
    }

    pub fn is_waiting(&self) -> bool {
        self.asked.is_some() && self.answer().is_none()
    }
}

/// A change of topic cancels the question.
#[hook]
pub fn use_question(topic: &Topic) -> Inquiry {
    let (asked, count) = (use_state(|| None::<Asked>), use_mut_ref(|| 0_u32));
    let current = (*asked).clone().filter(|((about, _), _)| about == topic);
    let latest = use_answer(current.clone(), |(asked, _)| Topic::task(asked));
    let (set, topic) = (asked.setter(), topic.clone());
    let ask = Callback::from(move |question| {
        set.set(Some(((topic.clone(), question), count.replace_with(|count| *count + 1))));
    });
    let cancel = Callback::from(move |()| asked.set(None));
    // Or undoing an edit would ask again, and perhaps ask a model.
    let (forget, is_stale) = (cancel.clone(), current.is_none());
    use_effect_with(is_stale, move |&is_stale| {
        if is_stale {
            forget.emit(());
        }
    });
    Inquiry { asked: current, latest, ask, cancel }
}
