//! A method's contract against a reference. One worker translates both, and another asks Dafny.

use std::rc::Rc;

use laurel_java::Outline;
use yew::prelude::*;

use crate::components::widgets::{Icon, select};
use crate::hooks::{use_answer, use_question};
use crate::views::contracts::reference::{answer, card, use_reference};
use crate::worker::protocol::{Endpoint, JavaTask, LongTask, Update};

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) text: Rc<str>,
    pub(super) methods: Vec<Outline>,
    pub(super) endpoint: Endpoint,
}

#[component]
pub(super) fn ComparisonCard(Props { text, methods, endpoint }: &Props) -> Html {
    let reference = use_reference("laurel.java.reference");
    let chosen = use_state(|| methods.iter().position(|method| method.is_specified).unwrap_or(0));
    let method = (*chosen).min(methods.len() - 1);
    let inquiry = use_question(
        (text.clone(), method, (*reference).clone()),
        |((text, method, reference), ())| JavaTask::Translate(text, method, reference),
    );
    let question = match inquiry.answer() {
        Some(Update::Translated(translation)) => Some((endpoint.clone(), translation.clone())),
        _ => None,
    };
    let compared = use_answer(question.clone(), |(endpoint, translation)| {
        LongTask::Translation(endpoint, translation)
    });
    let update = compared.current().or(inquiry.answer());
    card(
        &reference,
        inquiry.button("", Icon::Forward, "Compare", ()),
        select(
            "Method",
            methods.iter().map(|method| method.title.clone()).collect(),
            method,
            Callback::from(move |index| chosen.set(index)),
        ),
        answer(update, inquiry.is_waiting() || question.is_some(), endpoint.dafny),
    )
}
