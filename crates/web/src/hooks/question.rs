//! A question that is put to a worker only when the user asks it.

use std::rc::Rc;

use yew::prelude::*;

use super::use_answer;
use crate::components::widgets::{Icon, button};
use crate::services::engine::Work;
use crate::worker::protocol::Update;

/// With a count, so that asking again is a new question.
type Asked<Topic, Detail> = ((Topic, Detail), u32);

pub struct Inquiry<Topic, Detail> {
    asked: Option<Asked<Topic, Detail>>,
    latest: Option<Rc<(Asked<Topic, Detail>, Update)>>,
    ask: Callback<Detail>,
    cancel: Callback<()>,
}

impl<Topic: PartialEq, Detail: Clone + PartialEq + 'static> Inquiry<Topic, Detail> {
    /// The answer to the last question, for as long as the topic is what it was.
    pub fn answer(&self) -> Option<&Update> {
        let (asked, update) = self.latest.as_deref()?;
        (Some(asked) == self.asked.as_ref()).then_some(update)
    }

    pub fn is_waiting(&self) -> bool {
        self.asked.is_some() && self.answer().is_none()
    }

    /// Asks or, while there is no answer yet, cancels.
    pub fn button(&self, class: &'static str, icon: Icon, label: &str, detail: Detail) -> Html {
        match self.is_waiting() {
            true => button("", Icon::Stop, "Cancel", self.cancel.clone()),
            false => button(class, icon, label, self.ask.reform(move |()| detail.clone())),
        }
    }
}

/// A change of topic cancels the question.
#[hook]
pub fn use_question<Topic, Detail, Task>(
    topic: Topic,
    task: fn((Topic, Detail)) -> Task,
) -> Inquiry<Topic, Detail>
where
    Topic: Clone + PartialEq + 'static,
    Detail: Clone + PartialEq + 'static,
    Task: Work + 'static,
{
    let asked = use_state(|| None::<Asked<Topic, Detail>>);
    let count = use_mut_ref(|| 0_u32);
    let current = (*asked).clone().filter(|((about, _), _)| *about == topic);
    let latest = use_answer(current.clone(), move |(asked, _)| task(asked));
    let set = asked.setter();
    let ask = Callback::from(move |detail| {
        set.set(Some(((topic.clone(), detail), count.replace_with(|count| *count + 1))))
    });
    let cancel = Callback::from(move |()| asked.set(None));
    // Or undoing an edit would ask again, and perhaps ask a model.
    let forget = cancel.clone();
    use_effect_with(current.is_none(), move |&is_stale| {
        if is_stale {
            forget.emit(());
        }
    });
    Inquiry { asked: current, latest, ask, cancel }
}
