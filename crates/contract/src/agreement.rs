//! Proves by induction that two functions agree, so that clauses which call them can be compared.

use std::collections::BTreeSet;

use laurel_core::verify::{Verifier, VerifierError};
use laurel_syntax::ast::ClauseKind;
use laurel_syntax::{DeclId, Program};

use crate::counterexample::suspects;
use crate::facts::{from_both_ends, reveals};
use crate::implication::{Implication, callees};
use crate::scratch::{Scratch, clauses};
use crate::signature::Signature;
use crate::subject::Subject;

const MOST_PAIRS: usize = 16;

/// Two functions that the evaluator cannot tell apart.
struct Pair {
    /// The later of them. The agreement is claimed under its precondition.
    subject: Subject,
    other: String,
    /// The functions that either calls.
    callees: BTreeSet<DeclId>,
}

/// Gives each function that provably agrees with another a postcondition that says so.
pub(crate) async fn add_agreements(
    verifier: &impl Verifier,
    scratch: &mut Scratch,
    implications: &[&Implication<'_>],
) -> Result<(), VerifierError> {
    let mut waiting = pairs(implications);
    while !waiting.is_empty() {
        // A pair is tried once all those that it could need have been.
        let ids: Vec<DeclId> = waiting.iter().map(|pair| pair.subject.id).collect();
        let is_ready =
            |pair: &Pair| ids.iter().all(|id| *id == pair.subject.id || !pair.callees.contains(id));
        let (mut ready, mut later): (Vec<_>, Vec<_>) = waiting.into_iter().partition(is_ready);
        if ready.is_empty() {
            ready.append(&mut later);
        }
        waiting = later;

        let mut attempt = scratch.clone();
        let lemmas: Vec<String> = ready.iter().map(|pair| pair.pose(&mut attempt)).collect();
        let proved = attempt.proved(verifier, lemmas.clone()).await?.unwrap_or_default();
        for (pair, lemma) in ready.iter().zip(&lemmas) {
            if proved.contains(lemma) {
                let before_body = pair.subject.body().start;
                scratch.insert(
                    &pair.subject,
                    before_body,
                    format!("\n  ensures {}\n", pair.claim()),
                );
            }
        }
    }
    Ok(())
}

fn pairs(implications: &[&Implication<'_>]) -> Vec<Pair> {
    let Some(first) = implications.first() else { return Vec::new() };
    let Subject { program, files, options, .. } = first.subject;
    let mut candidates = BTreeSet::new();
    for implication in implications {
        let functions = implication.functions();
        for &one in &functions {
            let earlier = functions.range(..one).filter(|&&other| may_agree(program, one, other));
            candidates.extend(earlier.map(|&other| (one, other)));
        }
    }
    let mut found = Vec::new();
    for (one, other) in candidates {
        let Some(subject) = Subject::of_any_callable(files, &program[one].name, options) else {
            continue;
        };
        let callees = &callees(program, one) | &callees(program, other);
        let pair = Pair { subject, other: program[other].item.name.clone(), callees };
        if found.len() < MOST_PAIRS && suspects(&pair.implication()).is_empty() {
            found.push(pair);
        }
    }
    found
}

/// Whether they take and give the same types, and it would take induction to compare them.
fn may_agree(program: &Program, one: DeclId, other: DeclId) -> bool {
    let shape = |id: DeclId| {
        let callable = program[id].callable()?;
        callable.value.as_ref()?;
        let variables = callable.parameters.iter().chain(&callable.results);
        let types = variables.map(|variable| variable.ty.to_string().replace("nat", "int"));
        Some((program[id].parent, program.receiver_of(id), types.collect::<Vec<_>>()))
    };
    let (below_one, below_other) = (callees(program, one), callees(program, other));
    let recurs =
        |below: &BTreeSet<DeclId>| below.iter().any(|&id| callees(program, id).contains(&id));
    shape(one).is_some()
        && shape(one) == shape(other)
        && (recurs(&below_one) || recurs(&below_other))
        && !below_one.contains(&other)
        && !below_other.contains(&one)
}

impl Pair {
    fn implication(&self) -> Implication<'_> {
        Implication::of_values(&self.subject, &self.subject.contract().requires, &self.other)
    }

    fn claim(&self) -> String {
        let signature = Signature::of(&self.subject, false);
        let own = signature.call(&self.subject.decl().item.name);
        format!("{own} == {}", signature.call(&self.other))
    }

    /// Declares the lemma, and gives its qualified name.
    fn pose(&self, scratch: &mut Scratch) -> String {
        let (subject, name) = (&self.subject, scratch.new_name("Agree"));
        let measure =
            subject.callable().clauses.iter().find(|own| own.kind == ClauseKind::Decreases);
        let lemma = format!(
            "{}{}\n  ensures {}\n  {}\n{{\n{}{}}}",
            Signature::of(subject, false).head("lemma", "", &name),
            clauses("requires", &subject.contract().requires),
            self.claim(),
            measure.map_or("", |clause| &subject.text()[clause.span]),
            reveals(&self.implication()),
            if measure.is_none() { from_both_ends(subject, &name) } else { String::new() },
        );
        scratch.declare_beside(subject, &lemma);
        subject.sibling(&name)
    }
}
