//! A question that is put to a worker only when the user asks it.

use yew::prelude::*;

use super::answer::{Answer, use_answer};
use crate::components::widgets::{Icon, button};
use crate::services::engine::Work;
use crate::worker::protocol::Update;

/// With a count, so that asking again is a new question.
type Asked<Topic, Detail> = ((Topic, Detail), u32);

#[derive(Clone)]
pub(crate) struct Inquiry<Topic, Detail> {
    is_asked: bool,
    answer: Answer<Asked<Topic, Detail>>,
    ask: Callback<Detail>,
    cancel: Callback<()>,
}

impl<Topic: PartialEq, Detail: Clone + PartialEq + 'static> Inquiry<Topic, Detail> {
    /// The answer to the last question, for as long as the topic is what it was.
    pub(crate) fn answer(&self) -> Option<&Update> {
        self.answer.current()
    }

    pub(crate) fn is_waiting(&self) -> bool {
        self.is_asked && matches!(self.answer(), None | Some(Update::Progress(_)))
    }

    /// Asks or, while there is no answer yet, cancels.
    pub(crate) fn button(
        &self,
        class: &'static str,
        icon: Icon,
        label: &str,
        detail: Detail,
    ) -> Html {
        match self.is_waiting() {
            true => button("", Icon::Stop, "Cancel", self.cancel.clone()),
            false => button(class, icon, label, self.ask.reform(move |()| detail.clone())),
        }
    }
}

/// A change of topic cancels the question.
#[hook]
pub(crate) fn use_question<Topic, Detail, Task>(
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
    let answer = use_answer(current.clone(), move |(asked, _)| task(asked));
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
    Inquiry { is_asked: current.is_some(), answer, ask, cancel }
}
