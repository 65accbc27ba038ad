//! Whether the file's contracts hold. Clauses that their proofs need go in when the user says so.

use std::rc::Rc;

use yew::prelude::*;

use crate::components::widgets::{Icon, Tone, badge, button, notice, remark};
use crate::hooks::use_question;
use crate::worker::protocol::{Endpoint, JavaProof, JavaTask, Update};

/// Nothing without a Dafny.
#[hook]
pub(super) fn use_proofs_card(
    text: &Rc<str>,
    endpoint: Option<Endpoint>,
    on_apply: Callback<String>,
) -> Html {
    let inquiry = use_question(text.clone(), |(text, endpoint)| JavaTask::Prove(text, endpoint));
    let Some(endpoint) = endpoint else { return Html::default() };
    let body = match inquiry.answer() {
        Some(Update::Proved(proofs, completed)) => {
            let is_complete = *completed == **text;
            let completed = completed.clone();
            let apply = button(
                "",
                Icon::Plus,
                "Add the new clauses",
                on_apply.reform(move |()| completed.clone()),
            );
            let origin = remark(
                "origin",
                &format!("By Dafny {}, on a translation of the Java.", endpoint.dafny),
            );
            proofs.iter().map(row).chain([origin]).chain((!is_complete).then_some(apply)).collect()
        }
        Some(Update::Ended(Err(why))) => notice(Tone::Caution, "Not proved.", &why.to_string()),
        _ if inquiry.is_waiting() => notice(Tone::Busy, "Proving…", ""),
        _ => remark(
            "muted",
            "Finds the loop invariants that the contracts need, or inputs that break one.",
        ),
    };
    html! {
        <section class="card" aria-label="Proofs">
            <div class="card-head"><h2>{"Proofs"}</h2>{ inquiry.button("", Icon::Spark, "Prove", endpoint) }</div>
            <div class="card-body answer" role="status">{body}</div>
        </section>
    }
}

fn row(JavaProof { name, verdict, is_proved, notes }: &JavaProof) -> Html {
    let tone = if *is_proved { Tone::Good } else { Tone::Caution };
    let heading = html! { <div class="row"><code>{name}</code>{ badge(tone, verdict) }</div> };
    [heading].into_iter().chain(notes.iter().map(|note| remark("learnt", note))).collect()
}
