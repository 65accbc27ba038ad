//! One Java file: the verdicts on its JML, their proofs, new contracts for it, and a comparison.

mod annotation;
mod clauses;
mod comparison;
mod proofs;
mod source;

use std::rc::Rc;

use yew::prelude::*;

use self::annotation::AnnotationCard;
use self::comparison::ComparisonCard;
use self::proofs::use_proofs_card;
use self::source::{Source, replacer, use_java_file};
use crate::hooks::{use_answer, use_proxy};
use crate::worker::protocol::{JavaTask, Update};

#[component]
pub(super) fn JavaContracts() -> Html {
    let proxy = use_proxy();
    let file = use_java_file();
    let text: Rc<str> = file.file().text.as_str().into();
    let answer = use_answer(Some(text.clone()), JavaTask::Review);
    // The last answer stays in view while the next is worked out, but is not acted on.
    let is_current = answer.current().is_some();
    let update = answer.latest().map(|(_, update)| update);
    let review = if let Some(Update::Reviewed(review)) = update { Some(review) } else { None };
    let marks = match review {
        Some(review) if is_current => clauses::marks(&text, review),
        _ => Default::default(),
    };
    let methods = review.map(|review| review.methods.clone()).unwrap_or_default();
    let comparer = if methods.is_empty() { None } else { proxy.endpoint(None) };
    let proofs = use_proofs_card(&text, comparer.clone(), replacer(&file));
    html! {
        <div class="contracts">
            <Source file={file.clone()} {marks} />
            <div class="aside">
                { clauses::card(&file, update, is_current) }
                if review.is_some_and(|review| review.problem.is_none()) {
                    {proofs}
                    <AnnotationCard text={text.clone()} on_apply={replacer(&file)} />
                    if let Some(endpoint) = comparer {
                        <ComparisonCard {text} {methods} {endpoint} />
                    }
                }
            </div>
        </div>
    }
}
