//! How a contract stands to a reference: the classes of the contracts paper, by proof.

use laurel_core::event::CauseKind;
use laurel_core::repair::Outcome;
use laurel_core::verify::{Verifier, VerifierError};
use serde::{Deserialize, Serialize};

use crate::clause::Contract;
use crate::logic::{Claim, Logic};
use crate::sketch::{Case, inputs_between, outcomes_between};
use crate::strength::values;
use crate::subject::Subject;

const MOST_CASES: usize = 3;
const REPAIR_CHECKS: usize = 40;
const UNDECIDED: &str = "; the converse could not be decided";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Comparison {
    pub precondition: Judgement,
    /// On the inputs that both preconditions allow.
    pub postcondition: Judgement,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Judgement {
    pub relation: Relation,
    pub implies_reference: Answer,
    pub follows_from_reference: Answer,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Proved,
    /// With values that Dafny confirmed.
    Refuted(String),
    Unknown,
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
    }

    /// A few sentences on each half, with code in backticks. They call the other contract's
    /// owner `other`, such as "the reference".
    pub fn describe(&self, other: &str) -> [String; 2] {
        [self.precondition.describe(true, other), self.postcondition.describe(false, other)]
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

/// Compares two contracts for the subject, whose own clauses play no part but for its frame. A
/// contract that Dafny cannot resolve is `Refused`.
pub async fn compare(
    verifier: &impl Verifier,
    subject: &Subject,
    own: &Contract,
    reference: &Contract,
) -> Result<Comparison, VerifierError> {
    let Comparison { mut precondition, mut postcondition } =
        compare_clauses(verifier, subject, own, reference).await?;
    let logic = Logic { verifier, subject: &subject.bare() };
    if precondition.relation == Relation::Stronger {
        let contract = Contract { requires: reference.requires.clone(), ..Contract::default() };
        precondition.relation = validity(logic.body_keeps(contract).await?.map(|it| !it));
    }
    if postcondition.relation == Relation::Stronger {
        let requires = [&reference.requires[..], &own.requires].concat();
        let contract = Contract { requires, frame: Vec::new(), ensures: own.ensures.clone() };
        postcondition.relation = validity(logic.body_keeps(contract).await?);
    }
    Ok(Comparison { precondition, postcondition })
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
    let judge = async |given, ours: &[String], theirs: &[String]| {
        let implies_reference = logic.implies(given, ours, theirs).await?;
        Ok::<_, VerifierError>(Judgement::new(
            implies_reference,
            logic.implies(given, theirs, ours).await?,
        ))
    };
    let precondition = judge(None, &own.requires, &reference.requires).await?;
    let both = [&reference.requires[..], &own.requires].concat();
    let is_empty = Claim { requires: &both, given: None, goal: &["false".to_owned()] };
    let postcondition = match logic.proves(is_empty).await? {
        true => Judgement::new(Answer::Unknown, Answer::Unknown),
        false => judge(Some(&both), &own.ensures, &reference.ensures).await?,
    };
    Ok(Comparison { precondition, postcondition })
}

fn validity(is_valid: Option<bool>) -> Relation {
    is_valid.map_or(Relation::Stronger, |it| {
        if it { Relation::StrongerValid } else { Relation::StrongerInvalid }
    })
}

impl<V: Verifier> Logic<'_, V> {
    /// With `requires`, these are postconditions.
    async fn implies(
        &self,
        requires: Option<&[String]>,
        premises: &[String],
        goal: &[String],
    ) -> Result<Answer, VerifierError> {
        let claim = Claim {
            requires: requires.unwrap_or(premises),
            given: requires.and(Some(premises)),
            goal,
        };
        if goal.is_empty() || self.proves(claim).await? {
            return Ok(Answer::Proved);
        }
        let subject = self.subject;
        let (context, holds, fails) =
            (subject.context(), subject.all_inward(premises), subject.all_inward(goal));
        let cases = match requires {
            Some(requires) => {
                outcomes_between(&context, &subject.all_inward(requires), &holds, &fails)
            }
            None => inputs_between(&context, &holds, &fails),
        };
        for case in cases.iter().take(MOST_CASES) {
            if self
                .confirms(case, requires.is_some(), requires.unwrap_or_default(), premises, goal)
                .await?
            {
                return Ok(Answer::Refuted(describe(subject, case)));
            }
        }
        Ok(if cases.is_empty() && self.proves_with_hints(claim).await? {
            Answer::Proved
        } else {
            Answer::Unknown
        })
    }

    async fn body_keeps(&self, contract: Contract) -> Result<Option<bool>, VerifierError> {
        Ok(
            match self
                .repair(&self.subject.with(&contract).files, self.subject.name(), REPAIR_CHECKS)
                .await?
            {
                Outcome::Repaired(_) | Outcome::AlreadyProved { .. } => Some(true),
                Outcome::Explained(cause) if cause.kind == CauseKind::FalseClaim => Some(false),
                _ => None,
            },
        )
    }
}

pub(crate) fn describe(subject: &Subject, Case { before, after }: &Case) -> String {
    match (values(subject, before), values(subject, after)) {
        (before, after) if after.is_empty() => before,
        (before, after) if before.is_empty() => format!("the outcome {after}"),
        (before, after) => format!("the outcome {after} for {before}"),
    }
}
