//! The second pane: the nearest examples, and how each lines up with the member.

use std::rc::Rc;

use laurel_core::event::SelectedExample;
use yew::prelude::*;

use super::frame::{blank, pane};
use crate::components::alignment::{AlignmentView, Side};
use crate::components::code::code_block;
use crate::components::widgets::score;
use crate::state::run::Run;

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) run: Option<Run>,
}

#[component]
pub(crate) fn ExamplesPane(Props { run }: &Props) -> Html {
    let chosen = use_state(|| None::<Rc<SelectedExample>>);
    let frame = |aside, body| pane("2", "Similar proofs", aside, body);
    let Some((trace, selection)) =
        run.as_ref().map(Run::trace).and_then(|trace| Some((trace, trace.selection.as_ref()?)))
    else {
        let purpose = "Proofs of the same shape tend to need the same hint. The nearest are found \
                       line by line, in your files and in a library.";
        return frame(None, blank("What helped in proofs like it?", purpose));
    };
    let examples = &selection.examples;
    let picked = examples.iter().find(|each| chosen.as_ref().is_some_and(|c| Rc::ptr_eq(c, each)));
    let Some(shown) = picked.or(examples.first()) else {
        return frame(None, blank("No proof is similar enough.", "The search goes on without."));
    };

    let tab = |example: &Rc<SelectedExample>| {
        let current = Rc::ptr_eq(example, shown).then_some("true");
        let (chosen, picked) = (chosen.clone(), example.clone());
        let onclick = move |_| chosen.set(Some(picked.clone()));
        html! {
            <button class="pill" aria-current={current} {onclick}>
                <b>{ score(example.alignment.score) }</b>{" "}<span>{&example.name}</span>
            </button>
        }
    };
    let compared = trace.placeholders.iter().find(|place| *place.preview == *selection.target);
    let left = Side {
        title: "Your proof".into(),
        text: selection.target.clone(),
        marker: compared.map(|place| place.marker),
    };
    let right = Side {
        title: format!("From {}", shown.file.as_deref().unwrap_or("the library")).into(),
        text: shown.context.as_str().into(),
        marker: Some(shown.marker),
    };
    let body = html! {
        <>
            <div class="pills">{ for examples.iter().map(tab) }</div>
            <div class="reason"><span class="eyebrow">{"Its hint"}</span>{ code_block(&shown.hint, None) }</div>
            <AlignmentView {left} {right} alignment={shown.alignment.clone()} />
        </>
    };
    frame(Some("by CodeSim, from 0 to 1".into()), body)
}
