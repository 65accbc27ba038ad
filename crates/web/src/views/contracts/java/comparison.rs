//! A method's contract against a reference. One worker translates both, and another asks Dafny.

use std::rc::Rc;

use yew::prelude::*;

use crate::components::widgets::{Icon, select};
use crate::hooks::{use_answer, use_question};
use crate::state::workspace::Program;
use crate::views::contracts::reference::{answer, card, use_reference};
use crate::worker::protocol::{Endpoint, JavaTask, LongTask, Update};

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) program: Rc<Program>,
    /// Each title, and whether the method has a specification.
    pub(super) methods: Vec<(String, bool)>,
    pub(super) endpoint: Endpoint,
}

#[component]
pub(super) fn ComparisonCard(Props { program, methods, endpoint }: &Props) -> Html {
    let reference = use_reference("laurel.java.reference");
    let chosen =
        use_state(|| methods.iter().position(|(_, is_specified)| *is_specified).unwrap_or(0));
    let method = (*chosen).min(methods.len() - 1);
    let inquiry = use_question(
        (program.clone(), method, (*reference).clone()),
        |((program, method, reference), ())| JavaTask::Translate(program, method, reference),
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
            methods.iter().map(|(title, _)| title.clone()).collect(),
            method,
            Callback::from(move |index| chosen.set(index)),
        ),
        answer(update, inquiry.is_waiting() || question.is_some(), endpoint.dafny),
    )
}
