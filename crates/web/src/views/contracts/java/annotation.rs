//! New contracts for the methods that have none. They go into the file when the user says so.

use std::rc::Rc;

use laurel_java::{Annotation, Verdict};
use yew::prelude::*;

use crate::components::code::code_block;
use crate::components::model::ModelSwitch;
use crate::components::widgets::{Icon, Tone, badge, button, notice, prose};
use crate::hooks::{use_model_choice, use_proxy, use_question};
use crate::worker::protocol::{JavaTask, Update};

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub(super) text: Rc<str>,
    pub(super) on_apply: Callback<String>,
}

#[component]
pub(super) fn AnnotationCard(Props { text, on_apply }: &Props) -> Html {
    let proxy = use_proxy();
    let model = use_model_choice(&proxy);
    let inquiry = use_question(text.clone(), |(text, model)| JavaTask::Annotate(text, model));
    let access = proxy.endpoint(None).zip(model.as_ref().and_then(|choice| choice.access.clone()));
    let body = match inquiry.answer() {
        Some(Update::Annotated(all, annotated)) => {
            let annotated = annotated.clone();
            html! { <>{ proposal(all, on_apply.reform(move |()| annotated.clone())) }{ for all.iter().map(|(_, added)| remarks(added)) }</> }
        }
        Some(Update::Ended(Err(why))) => notice(Tone::Bad, "Not annotated.", &why.to_string()),
        _ if inquiry.is_waiting() => notice(Tone::Busy, "Reading the methods…", ""),
        _ => {
            html! { <p class="muted">{"For each method with no contract, from its guards, dereferences, results and assignments."}</p> }
        }
    };
    html! {
        <section class="card" aria-label="Proposal">
            <div class="card-head"><h2>{"Proposal"}</h2>{ inquiry.button("primary", Icon::Spark, "Annotate", access) }</div>
            <div class="card-body"><ModelSwitch choice={model} /><div class="answer" role="status">{body}</div></div>
        </section>
    }
}

fn proposal(all: &[(String, Annotation)], apply: Callback<()>) -> Html {
    let adds_something =
        |added: &Annotation| !added.clauses.is_empty() || !added.nullable.is_empty();
    let found: Vec<_> = all.iter().filter(|(_, added)| adds_something(added)).collect();
    if found.is_empty() {
        return notice(
            Tone::Plain,
            "There is nothing to add.",
            "Each method has a contract, or nothing was found to say of it.",
        );
    }
    let method = |(title, annotation): &&(String, Annotation)| {
        let marks = annotation.nullable.iter().map(|name| format!("// nullable: {name}"));
        let lines: Vec<String> = annotation.clauses.iter().cloned().chain(marks).collect();
        html! { <div><p><code>{title}</code></p>{ code_block(&lines.join("\n"), None) }</div> }
    };
    html! {
        <div class={classes!("repair-card", Tone::Plain.class())}>
            <div class="row">{ badge(Tone::Plain, "Well formed, not proved") }{ button("", Icon::Plus, "Apply", apply) }</div>
            { for found.iter().map(method) }
            <p class="origin">{ prose("Apply also declares `spec_public` the hidden fields that these name, and `nullable` what may be null.") }</p>
        </div>
    }
}

fn remarks(Annotation { offered, model_failure, .. }: &Annotation) -> Html {
    let flawed = offered.iter().filter(|offer| offer.verdict != Verdict::Ok);
    html! {
        <>
            { model_failure.as_deref().map(|why| notice(Tone::Caution, "The model failed.", why)) }
            { for flawed.map(|offer| html! { <p class="origin">{ prose(&offer.describe_offer()) }</p> }) }
        </>
    }
}
