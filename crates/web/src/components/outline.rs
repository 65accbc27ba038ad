//! A prompt at a glance: every word of it, with each example folded down to its answer.

use laurel_core::model::{Message, Prompt};
use laurel_core::place::MARKER;
use yew::prelude::*;

use super::code::code_block;

pub(crate) fn prompt_outline(prompt: &Prompt) -> Html {
    let Some((question, examples)) = prompt.messages.split_last() else { return Html::default() };
    let example = |pair: &[Message; 2]| {
        html! {
            <details>
                <summary>{ code_block(&pair[1].content, None) }</summary>
                { text(&pair[0].content) }
            </details>
        }
    };
    let pairs = examples.as_chunks().0;
    html! {
        <div class="outline">
            <div class="instructions"><span class="eyebrow">{"Instructions"}</span><p>{&prompt.system}</p></div>
            if !pairs.is_empty() {
                <div class="examples">
                    <span class="eyebrow">{"Examples: a proof each, and its hint"}</span>
                    { for pairs.iter().map(example) }
                </div>
            }
            <div class="question"><span class="eyebrow">{"Question"}</span>{ text(&question.content) }</div>
        </div>
    }
}

/// A message, with its placeholder and Dafny's error standing out.
fn text(content: &str) -> Html {
    let (rest, error) = content.split_at(content.find("<error>").unwrap_or(content.len()));
    let part = |(index, part): (usize, &str)| {
        html! { <>if index > 0 { <mark>{MARKER}</mark> }{part}</> }
    };
    html! { <pre>{ for rest.split(MARKER).enumerate().map(part) }<span class="error">{error}</span></pre> }
}
