//! Changes to a specification or to code. They change what is claimed or done, so they stand apart
//! from the hints, are never previewed, and no key applies one.

use laurel_core::cause::TextEdit;
use yew::prelude::*;

use super::outcome::{OnApply, apply_button};
use crate::components::code::code_block;
use crate::components::widgets::remark;
use crate::state::run::{Fit, Offer, Run};

pub(super) fn suggestions(run: &Run, fit: Fit, on_apply: Option<&OnApply>) -> Html {
    let all = &run.trace().suggestions;
    if all.is_empty() {
        return Html::default();
    }
    let standing = match (run.is_recorded(), fit) {
        (true, _) => "From the recording.",
        (_, Fit::Outdated) => "For an earlier text.",
        _ => "Dafny proved the member with this change.",
    };
    let card = |index: usize| {
        let change = &all[index];
        let broken = change.breaks.iter().map(|name| format!("`{name}` would no longer verify."));
        let action = apply_button("", "Make this change", Offer::Suggestion(index), fit, on_apply);
        html! {
            <li class="suggestion">
                <div class="row">{ remark("title", &change.title) }{action}</div>
                { for change.edits.iter().map(|edit| edited(run, edit)) }
                { remark("origin", standing) }
                { for broken.map(|warning| remark("leans", &warning)) }
            </li>
        }
    };
    html! {
        <section class="group" aria-label="Suggested changes">
            <h3>{"Suggested changes to what you wrote"}</h3>
            <ul class="repairs">{ for (0..all.len()).map(card) }</ul>
        </section>
    }
}

fn edited(run: &Run, TextEdit { location, text }: &TextEdit) -> Html {
    let program = run.program();
    let place = program.place(*location).unwrap_or_default();
    let old =
        program.files.get(location.file).and_then(|file| file.text.get(location.span.range()));
    let what = match (old.unwrap_or_default().trim(), text.trim()) {
        ("", _) => format!("Adds at {place}:"),
        (old, "") => return remark("origin", &format!("Removes `{old}` at {place}.")),
        (old, _) => format!("Replaces `{old}` at {place} with:"),
    };
    html! { <>{ remark("origin", &what) }{ code_block(text.trim(), None) }</> }
}
