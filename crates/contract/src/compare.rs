//! How a contract stands to a reference: the classes of the contracts paper, by proof.

use laurel_core::event::CauseKind;
use laurel_core::repair::Outcome;
use laurel_core::verify::{Verifier, VerifierError};
use laurel_synth::contracts::{Case, inputs_between, outcomes_between};
use serde::{Deserialize, Serialize};

use crate::clause::Contract;
use crate::logic::{Claim, Logic};
use crate::strength::values;
use crate::subject::Subject;

const MOST_CASES: usize = 3;
const REPAIR_CHECKS: usize = 40;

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

    /// A few sentences on each half, with code in backticks.
    pub fn describe(&self) -> [String; 2] {
        [self.precondition.describe("precondition"), self.postcondition.describe("postcondition")]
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

    fn describe(&self, half: &str) -> String {
        let is_pre = half == "precondition";
        let mut text = format!(
            "The {half} {}.",
            match self.relation {
                Relation::Equivalent => "is equivalent to the reference's",
                Relation::Weaker => "is weaker than the reference's",
                Relation::StrongerValid if is_pre =>
                    "is stronger than the reference's, which is not enough for the body",
                Relation::StrongerValid =>
                    "is stronger than the reference's, and the body keeps it",
                Relation::StrongerInvalid if is_pre =>
                    "is stronger than the reference's, which is enough for the body",
                Relation::StrongerInvalid =>
                    "is stronger than the reference's, and the body breaks it",
                Relation::Stronger => "is stronger than the reference's",
                Relation::Unrelated => "is unrelated to the reference's",
                Relation::Undecided if self.implies_reference == Answer::Proved =>
                    "implies the reference's; the converse could not be decided",
                Relation::Undecided if self.follows_from_reference == Answer::Proved =>
                    "follows from the reference's; the converse could not be decided",
                Relation::Undecided => "could not be decided against the reference's",
            }
        );
        if let Answer::Refuted(case) = &self.implies_reference {
            text += &format!(" It allows {case}, and the reference does not.");
        }
        if let Answer::Refuted(case) = &self.follows_from_reference {
            text += &format!(" It rules out {case}, which the reference allows.");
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
    let (ours, theirs) = (&own.requires, &reference.requires);
    let mut precondition = Judgement::new(
        logic.implies(None, ours, theirs).await?,
        logic.implies(None, theirs, ours).await?,
    );
    if precondition.relation == Relation::Stronger {
        let is_enough =
            logic.body_keeps(Contract { requires: theirs.clone(), ..Contract::default() }).await?;
        precondition.relation = validity(is_enough.map(|it| !it));
    }

    let both = [&theirs[..], ours].concat();
    if logic.proves(Claim { requires: &both, given: None, goal: &["false".to_owned()] }).await? {
        return Ok(Comparison {
            precondition,
            postcondition: Judgement::new(Answer::Unknown, Answer::Unknown),
        });
    }
    let (ours, theirs, given) = (&own.ensures, &reference.ensures, Some(&both[..]));
    let mut postcondition = Judgement::new(
        logic.implies(given, ours, theirs).await?,
        logic.implies(given, theirs, ours).await?,
    );
    if postcondition.relation == Relation::Stronger {
        let contract = Contract { requires: both, frame: Vec::new(), ensures: ours.clone() };
        postcondition.relation = validity(logic.body_keeps(contract).await?);
    }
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
