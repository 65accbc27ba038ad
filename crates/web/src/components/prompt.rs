//! The exact prompt, in any of the paper's variants.

use std::rc::Rc;

use laurel_core::model::{Prompt, Role, Variant};
use yew::prelude::*;

use super::dialog::Dialog;
use super::widgets::{Tone, notice, select};
use crate::hooks::{Preview, use_prompt_preview};
use crate::state::trace::Prompted;
use crate::worker::protocol::{Endpoint, Search};

pub(crate) const fn variant_title(variant: Variant) -> &'static str {
    match variant {
        Variant::Baseline => "Baseline: the code alone",
        Variant::Error => "Error: the code and Dafny's message",
        Variant::Placeholder => "Placeholder",
        Variant::PlaceholderError => "Placeholder and error",
        Variant::RandomExamples => "Placeholder and random examples",
        Variant::SimilarExamples => "Placeholder and similar examples",
    }
}

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    /// The search that the repair button would start, if it would.
    pub(crate) request: Option<(Endpoint, Search)>,
    /// The prompts of the run in the panes.
    pub(crate) used: Vec<Rc<Prompted>>,
    /// The variant shown, which the next repair uses too.
    pub(crate) variant: UseStateHandle<Variant>,
    pub(crate) on_close: Callback<()>,
}

#[component]
pub(crate) fn PromptDialog(Props { request, used, variant, on_close }: &Props) -> Html {
    // A prompt that was not sent is built anew, since the next may differ: its examples, say.
    let was_sent = |prompted: &Prompted| prompted.sent && prompted.variant == **variant;
    let used: Vec<_> = used.iter().filter(|each| request.is_none() || was_sent(each)).collect();
    let preview = use_prompt_preview(if used.is_empty() { request.clone() } else { None });

    let content = match preview {
        None => used.into_iter().map(|prompted| with_status(prompted)).collect(),
        Some(Preview::Ready(prompted)) => with_status(&prompted),
        Some(Preview::Building) => notice(Tone::Busy, "Building the prompt…", ""),
        Some(Preview::Failed(reason)) => notice(Tone::Bad, "There is no prompt.", &reason),
    };
    let set_variant = variant.setter();
    let picker = request.is_some().then(|| {
        select(
            "Variant, for the next repair too",
            Variant::ALL.map(|variant| variant_title(variant).into()).into(),
            Variant::ALL.iter().position(|each| *each == **variant).unwrap_or(0),
            Callback::from(move |index: usize| set_variant.set(Variant::ALL[index])),
        )
    });
    html! { <Dialog title="The prompt" wide=true {on_close}>{picker}{content}</Dialog> }
}

fn with_status(Prompted { prompt, sent, .. }: &Prompted) -> Html {
    let status = if *sent {
        notice(Tone::Plain, "Sent to the model,", "exactly as shown.")
    } else {
        notice(Tone::Plain, "Not sent.", "This is exactly what a model would be given.")
    };
    html! { <>{status}{ conversation(prompt) }</> }
}

pub(crate) fn conversation(prompt: &Prompt) -> Html {
    let turn = |role: &'static str, text: &str| {
        html! {
            <li class={role}><span class="eyebrow">{role}</span><pre>{text}</pre></li>
        }
    };
    let messages = prompt.messages.iter().map(|message| match message.role {
        Role::User => turn("user", &message.content),
        Role::Assistant => turn("assistant", &message.content),
    });
    html! {
        <ol class="conversation" tabindex="0" aria-label="Messages">
            { turn("system", &prompt.system) }{ for messages }
        </ol>
    }
}
