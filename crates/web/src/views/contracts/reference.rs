//! A reference contract that the user types, and how the member's own compares with it.

use web_sys::HtmlTextAreaElement;
use yew::prelude::*;

use crate::components::comparison::{comparison, flaws};
use crate::components::widgets::{Icon, Tone, button, notice};
use crate::hooks::{Topic, use_question};
use crate::services::storage::Store;
use crate::worker::protocol::{Question, Update};

const KEY: &str = "laurel.contracts.reference";

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) topic: Topic,
}

#[component]
pub(super) fn ReferenceCard(Props { topic }: &Props) -> Html {
    let text = use_state(|| Store::Tab.get(KEY).unwrap_or_default());
    let inquiry = use_question(topic);
    let (set_text, forget) = (text.setter(), inquiry.cancel.clone());
    let oninput = move |event: InputEvent| {
        let text = event.target_unchecked_into::<HtmlTextAreaElement>().value();
        Store::Tab.set(KEY, &text);
        set_text.set(text);
        forget.emit(());
    };
    let control = if inquiry.is_waiting() {
        button("", Icon::Stop, "Cancel", inquiry.cancel.clone())
    } else {
        let text = (*text).clone();
        let start = inquiry.ask.reform(move |()| Question::Compare(text.clone()));
        button("", Icon::Forward, "Compare", start)
    };
    let body = match inquiry.answer() {
        Some(Update::Compared(found, mended)) => html! {
            <>{ flaws("The reference", mended) }{ comparison(found, "the reference", topic.endpoint.dafny) }</>
        },
        Some(Update::Ended(Err(why))) => notice(Tone::Bad, "Not compared.", &why.to_string()),
        _ if inquiry.is_waiting() => notice(Tone::Busy, "Proving implications…", ""),
        _ => Html::default(),
    };
    html! {
        <section class="card" aria-label="Comparison">
            <div class="card-head"><h2>{"Against a reference"}</h2>{control}</div>
            <div class="card-body">
                <textarea aria-label="The reference's clauses" rows="3" spellcheck="false"
                    placeholder={"requires …\nensures …"} value={(*text).clone()} {oninput} />
                <div class="answer" role="status">{body}</div>
            </div>
        </section>
    }
}
