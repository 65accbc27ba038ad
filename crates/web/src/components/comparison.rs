//! How a contract stands to a reference.

use laurel_contract::{Comparison, Flaw, Relation};
use laurel_core::verify::DafnyVersion;
use yew::prelude::*;

use super::widgets::{Tone, notice, prose};

/// `reference` is what to call the other contract, such as "the reference".
pub(crate) fn comparison(comparison: &Comparison, reference: &str, dafny: DafnyVersion) -> Html {
    let halves = [&comparison.precondition, &comparison.postcondition];
    let half = |(judgement, sentences): (&laurel_contract::Judgement, String)| {
        let (tone, headline) = match judgement.relation {
            Relation::Equivalent if !comparison.leans_on.is_empty() => {
                (Tone::Caution, "Conditionally equivalent.")
            }
            Relation::Equivalent => (Tone::Good, "Equivalent."),
            Relation::Weaker => (Tone::Caution, "Weaker."),
            Relation::StrongerValid => (Tone::Plain, "Stronger, and valid."),
            Relation::StrongerInvalid => (Tone::Caution, "Stronger, and invalid."),
            Relation::Stronger => (Tone::Plain, "Stronger."),
            Relation::Unrelated => (Tone::Caution, "Unrelated."),
            Relation::Undecided => (Tone::Plain, "Could not decide."),
        };
        notice(tone, headline, &sentences)
    };
    html! {
        <>
            { for halves.into_iter().zip(comparison.describe(reference)).map(half) }
            <p class="origin">{format!("Each implication and each example was put to Dafny {dafny}.")}</p>
        </>
    }
}

/// What was wrong with clauses that `author` wrote, and what became of them.
pub(crate) fn flaws(author: &str, flaws: &[Flaw]) -> Html {
    let item = |flaw: &Flaw| html! { <li>{ prose(&flaw.describe(author)) }</li> };
    html! { if !flaws.is_empty() { <ul class="flaws">{ for flaws.iter().map(item) }</ul> } }
}
