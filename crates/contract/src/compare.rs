//! How a contract stands to a reference: the classes of the contracts paper, by proof.

use std::collections::BTreeSet;

use laurel_core::repair::Outcome;
use laurel_core::trust::{assumptions, establish, has_obligations};
use laurel_core::verify::{Verifier, VerifierError};
use laurel_syntax::Snapshot;
use serde::{Deserialize, Serialize};

use crate::contract::Contract;
use crate::decide::decide;
use crate::implication::{Answer, Implication, functions_behind, words};
use crate::logic::{Claim, Logic};
use crate::merge::{Merged, Needed};
use crate::subject::Subject;

const REPAIR_CHECKS: usize = 40;
const UNDECIDED: &str = "; the converse could not be decided";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Comparison {
    pub precondition: Judgement,
    /// On the inputs that both preconditions allow.
    pub postcondition: Judgement,
    /// What the functions in the two contracts leave unproved. Each answer is conditional on it.
    #[serde(default)]
    pub leans_on: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Judgement {
    pub relation: Relation,
    pub implies_reference: Answer,
    pub follows_from_reference: Answer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Relation {
    Equivalent,
    Weaker,
    /// The body keeps the stronger promise, or is unsafe under the reference's precondition.
    StrongerValid,
    /// The body breaks the stronger promise, or is safe under the reference's precondition.
    StrongerInvalid,
    /// Stronger, and it is not known which of those.
    Stronger,
    Unrelated,
    Undecided,
}

impl Comparison {
    /// Whether it is proved to ask no more than the reference does, and to promise no less.
    pub fn is_at_least_as_good(&self) -> bool {
        self.precondition.follows_from_reference == Answer::Proved
            && self.postcondition.implies_reference == Answer::Proved
            && self.leans_on.is_empty()
    }

    /// A few sentences on each half, with code in backticks. They call the other contract's
    /// owner `other`, such as "the reference".
    pub fn describe(&self, other: &str) -> [String; 2] {
        let halves =
            [self.precondition.describe(true, other), self.postcondition.describe(false, other)];
        if self.leans_on.is_empty() {
            return halves;
        }
        halves.map(|half| {
            format!("{half} That is conditional on {}.", self.leans_on.join("; and on "))
        })
    }
}

impl Judgement {
    fn new(implies_reference: Answer, follows_from_reference: Answer) -> Self {
        let relation = match (&implies_reference, &follows_from_reference) {
            (Answer::Proved, Answer::Proved) => Relation::Equivalent,
            (Answer::Refuted(_), Answer::Proved) => Relation::Weaker,
            (Answer::Proved, Answer::Refuted(_)) => Relation::Stronger,
            (Answer::Refuted(_), Answer::Refuted(_)) => Relation::Unrelated,
            _ => Relation::Undecided,
        };
        Self { relation, implies_reference, follows_from_reference }
    }

    fn describe(&self, is_pre: bool, other: &str) -> String {
        let (relation, remark) = match self.relation {
            Relation::Equivalent => ("is equivalent to", ""),
            Relation::Weaker => ("is weaker than", ""),
            Relation::StrongerValid if is_pre => {
                ("is stronger than", ", which is not enough for the body")
            }
            Relation::StrongerValid => ("is stronger than", ", and the body keeps it"),
            Relation::StrongerInvalid if is_pre => {
                ("is stronger than", ", which is enough for the body")
            }
            Relation::StrongerInvalid => ("is stronger than", ", and the body breaks it"),
            Relation::Stronger => ("is stronger than", ""),
            Relation::Unrelated => ("is unrelated to", ""),
            Relation::Undecided if self.implies_reference == Answer::Proved => {
                ("implies", UNDECIDED)
            }
            Relation::Undecided if self.follows_from_reference == Answer::Proved => {
                ("follows from", UNDECIDED)
            }
            Relation::Undecided => ("could not be decided against", ""),
        };
        let half = if is_pre { "precondition" } else { "postcondition" };
        let mut text = format!("The {half} {relation} {other}'s{remark}.");
        if let Answer::Refuted(case) = &self.implies_reference {
            text += &format!(" It allows {case}, and {other}'s does not.");
        }
        if let Answer::Refuted(case) = &self.follows_from_reference {
            text += &format!(" It rules out {case}, which {other}'s allows.");
        }
        text
    }
}

/// Compares a member's contract with that of its counterpart in another program. Each is read
/// with its own program's helpers.
pub async fn compare_members(
    verifier: &impl Verifier,
    own: &Subject,
    reference: &Subject,
) -> Result<Comparison, VerifierError> {
    let merged = Merged::new(own, &[Needed { member: reference, with_definition: false }])
        .map_err(|why| {
            VerifierError::Refused(format!("The contracts cannot be compared: {why}."))
        })?;
    let subject =
        Subject::new(&merged.files, own.name(), &own.options).map_err(VerifierError::Refused)?;
    compare(verifier, &subject, &subject.contract(), &merged.contract(&subject, reference)).await
}

/// Compares two contracts for the subject, whose own clauses play no part but for its frame. A
/// contract that Dafny cannot resolve is `Refused`.
pub async fn compare(
    verifier: &impl Verifier,
    subject: &Subject,
    own: &Contract,
    reference: &Contract,
) -> Result<Comparison, VerifierError> {
    let Comparison { mut precondition, mut postcondition, .. } =
        compare_clauses(verifier, subject, own, reference).await?;
    let logic = Logic { verifier, subject: &subject.bare() };
    if precondition.relation == Relation::Stronger {
        let contract = Contract { requires: reference.requires.clone(), ..Contract::default() };
        precondition.relation = validity(logic.body_keeps(contract).await?.map(|is_safe| !is_safe));
    }
    if postcondition.relation == Relation::Stronger {
        let requires = [&reference.requires[..], &own.requires].concat();
        let contract = Contract { requires, frame: Vec::new(), ensures: own.ensures.clone() };
        postcondition.relation = validity(logic.body_keeps(contract).await?);
    }
    let leans_on = unproved_functions(verifier, subject, [own, reference]).await?;
    Ok(Comparison { precondition, postcondition, leans_on })
}

/// Dafny believes a function's postcondition wherever a clause calls it, proved or not.
async fn unproved_functions(
    verifier: &impl Verifier,
    subject: &Subject,
    contracts: [&Contract; 2],
) -> Result<Vec<String>, VerifierError> {
    let mut clauses = Vec::new();
    for Contract { requires, ensures, .. } in contracts {
        clauses.extend([requires.clone(), subject.with_result_variable(ensures)].concat());
    }
    let snapshot = Snapshot::new(subject.files.clone());
    let functions = functions_behind(&snapshot, clauses.iter().flat_map(|clause| words(clause)));
    let names: Vec<String> = functions.iter().map(|&id| snapshot[id].name.clone()).collect();
    let evidence = establish(verifier, &snapshot, &subject.options, &names).await?;

    let mut found = BTreeSet::new();
    for id in functions {
        let standing = evidence.standing(&snapshot[id].name);
        found.extend(standing.leans_on().iter().map(|reliance| reliance.what.clone()));
        let assumed = assumptions(&snapshot, id);
        found.extend(assumed.iter().map(|assumption| assumption.reliance(&snapshot).what));
        if !standing.is_proved() && has_obligations(&snapshot, id) {
            found.insert(format!("`{}`, which is not proved", snapshot[id].item.name));
        }
    }
    Ok(found.iter().map(|what| Merged::in_plain_words(what)).collect())
}

/// [`compare`] for a body that means nothing, so that a stronger half is neither valid nor invalid.
pub async fn compare_clauses(
    verifier: &impl Verifier,
    subject: &Subject,
    own: &Contract,
    reference: &Contract,
) -> Result<Comparison, VerifierError> {
    let subject = &subject.bare();
    let logic = Logic { verifier, subject };
    for (name, contract) in [("contract", own), ("reference", reference)] {
        if let Some(why) = logic.objection(&contract.requires, &contract.ensures).await? {
            return Err(VerifierError::Refused(format!(
                "Dafny cannot read the {name} of `{}`: {why}.",
                subject.name()
            )));
        }
    }
    let both = [&reference.requires[..], &own.requires].concat();
    let mut implications = vec![
        Implication::of_inputs(subject, &own.requires, &reference.requires),
        Implication::of_inputs(subject, &reference.requires, &own.requires),
    ];
    // Where no input meets both preconditions, any postconditions would be equivalent.
    let contradiction = Claim { requires: &both, given: None, goal: &["false".to_owned()] };
    if !logic.proves(contradiction).await? {
        implications.extend([
            Implication::of_outcomes(subject, &both, &own.ensures, &reference.ensures),
            Implication::of_outcomes(subject, &both, &reference.ensures, &own.ensures),
        ]);
    }
    let mut answers = decide(verifier, &implications).await?.into_iter();
    let mut next = || answers.next().unwrap_or(Answer::Unknown);
    let precondition = Judgement::new(next(), next());
    Ok(Comparison {
        precondition,
        postcondition: Judgement::new(next(), next()),
        leans_on: Vec::new(),
    })
}

fn validity(is_valid: Option<bool>) -> Relation {
    match is_valid {
        Some(true) => Relation::StrongerValid,
        Some(false) => Relation::StrongerInvalid,
        None => Relation::Stronger,
    }
}

impl<V: Verifier> Logic<'_, V> {
    async fn body_keeps(&self, contract: Contract) -> Result<Option<bool>, VerifierError> {
        let files = self.subject.with(&contract).files;
        Ok(match self.repair(&files, self.subject.name(), REPAIR_CHECKS).await? {
            Outcome::Repaired(_) | Outcome::AlreadyProved(_) => Some(true),
            Outcome::Explained(cause) if cause.kind.is_refutation() => Some(false),
            _ => None,
        })
    }
}
