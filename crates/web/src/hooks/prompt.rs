//! The prompt that a repair would use, built without asking any model.

use std::rc::Rc;

use laurel_core::event::Event;
use yew::prelude::*;

use crate::services::engine;
use crate::state::trace::Prompted;
use crate::worker::protocol::{Endpoint, LongTask, Search, Update};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Preview {
    Building,
    Ready(Rc<Prompted>),
    Failed(String),
}

/// `None` while there is no `subject`.
#[hook]
pub(crate) fn use_prompt_preview(subject: Option<(Endpoint, Search)>) -> Option<Preview> {
    let answer = use_state(|| None);
    let set_answer = answer.setter();
    use_effect_with(subject.clone(), move |subject| {
        let job = subject.clone().map(|subject| {
            engine::start(LongTask::Prompt(subject.0.clone(), subject.1.clone()), move |update| {
                let preview = match update {
                    Update::Event(Event::Prompted { variant, prompt, sent }) => {
                        Preview::Ready(Rc::new(Prompted { variant, prompt, sent }))
                    }
                    Update::Ended(Err(error)) => Preview::Failed(error.to_string()),
                    _ => return,
                };
                set_answer.set(Some((subject.clone(), preview)));
            })
        });
        move || drop(job)
    });
    subject.map(|subject| match &*answer {
        Some((asked, preview)) if *asked == subject => preview.clone(),
        _ => Preview::Building,
    })
}
