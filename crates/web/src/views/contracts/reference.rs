//! A reference contract that the user types, and how another compares with it.

use laurel_core::verify::DafnyVersion;
use web_sys::HtmlTextAreaElement;
use yew::prelude::*;

use crate::components::comparison::{comparison, flaws};
use crate::components::widgets::{Icon, Tone, notice};
use crate::hooks::use_question;
use crate::services::storage::Store;
use crate::worker::protocol::{LongTask, Question, Topic, Update};

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) topic: Topic,
}

#[component]
pub(super) fn ReferenceCard(Props { topic }: &Props) -> Html {
    let text = use_reference("laurel.contracts.reference");
    let inquiry = use_question((topic.clone(), (*text).clone()), |((topic, text), ())| {
        LongTask::Contract(topic, Question::Compare(text))
    });
    let control = inquiry.button("", Icon::Forward, "Compare", ());
    card(
        &text,
        control,
        Html::default(),
        answer(inquiry.answer(), inquiry.is_waiting(), topic.endpoint.dafny),
    )
}

/// A text that this tab keeps under `key`.
#[hook]
pub(super) fn use_reference(key: &'static str) -> UseStateHandle<String> {
    let text = use_state(|| Store::Tab.get(key).unwrap_or_default());
    use_effect_with((*text).clone(), move |text| {
        Store::Tab.set(key, text);
    });
    text
}

pub(super) fn answer(update: Option<&Update>, is_waiting: bool, dafny: DafnyVersion) -> Html {
    match update {
        Some(Update::Compared(found, mended)) => html! {
            <>{ flaws("The reference", mended) }{ comparison(found, "the reference", dafny) }</>
        },
        Some(Update::Ended(Err(why))) => notice(Tone::Bad, "Not compared.", &why.to_string()),
        _ if is_waiting => notice(Tone::Busy, "Proving implications…", ""),
        _ => Html::default(),
    }
}

pub(super) fn card(
    text: &UseStateHandle<String>,
    control: Html,
    choice: Html,
    answer: Html,
) -> Html {
    let set_text = text.setter();
    let oninput = move |event: InputEvent| {
        set_text.set(event.target_unchecked_into::<HtmlTextAreaElement>().value())
    };
    html! {
        <section class="card" aria-label="Comparison">
            <div class="card-head"><h2>{"Against a reference"}</h2>{control}</div>
            <div class="card-body">
                {choice}
                <textarea aria-label="The reference's clauses" rows="3" spellcheck="false"
                    placeholder={"requires …\nensures …"} value={(**text).clone()} {oninput} />
                <div class="answer" role="status">{answer}</div>
            </div>
        </section>
    }
}
