//! What the student specifies is compared with the solution, and counts.

use laurel_contract::{Aspect, Assessment, Versions, assess};
use laurel_core::verify::{Verifier, VerifierError};
use laurel_syntax::ast::ClauseKind;
use laurel_syntax::{Program, Snapshot};

use crate::exercise::Exercise;
use crate::gate::{Question, Topic};
use crate::remark::{Concern, Remark};
use crate::template::Text;

impl Question {
    pub(crate) fn concerns(&self) -> Concern {
        match self.topic {
            Topic::Contract(_) | Topic::Implementation => Concern::Merit,
            Topic::Definition | Topic::Axiom(_) | Topic::Wording => Concern::Meaning,
        }
    }

    /// Whether it takes Dafny to answer.
    pub(crate) fn aspect(&self) -> Option<Aspect> {
        match self.topic {
            Topic::Contract(aspect) | Topic::Axiom(aspect) => Some(aspect),
            Topic::Definition | Topic::Implementation => Some(Aspect::Definition),
            Topic::Wording => None,
        }
    }

    /// The remark for a question that has no answer, because of `why` if there is a solution.
    pub(crate) fn undecided(&self, exercise: &Exercise, submission: &Program, why: &str) -> Remark {
        let Self { member, at, .. } = self;
        let what = match self.aspect() {
            Some(Aspect::Precondition) => format!("precondition of `{member}`"),
            Some(Aspect::Frame) => format!("frame of `{member}`"),
            Some(Aspect::Postcondition) => format!("postcondition of `{member}`"),
            Some(Aspect::Definition) => format!("definition of `{member}`"),
            None => format!("text {} in `{member}`", Text(submission).quote(*at)),
        };
        let remark = match &exercise.solution {
            None if exercise.is_withheld() => {
                Remark::marked_later(member, *at, &format!("The {what}"))
            }
            None => {
                let own = self.quote(submission);
                let message =
                    format!("Read the {what}{own}. There is no solution to compare it with.");
                Remark::review(member, *at, message)
            }
            Some(solution) => {
                let (own, theirs) =
                    (self.quote(submission), self.quote(&exercise.snapshot(solution)));
                Remark::review(
                    member,
                    *at,
                    format!("Read the {what}{own}, beside the solution's{theirs}. {why}"),
                )
            }
        };
        remark.about(self.concerns())
    }

    /// The clauses or the definition in this program, in brackets after a space, if it has any.
    fn quote(&self, program: &Program) -> String {
        let member = program.find(&self.member).and_then(|id| program[id].callable());
        let (Some(member), Some(aspect)) = (member, self.aspect()) else { return String::new() };
        let of_kind = |kinds: &[ClauseKind]| {
            let clauses = member.clauses.iter().filter(|clause| kinds.contains(&clause.kind));
            clauses.map(|clause| clause.span).collect()
        };
        let spans: Vec<_> = match aspect {
            Aspect::Precondition => of_kind(&[ClauseKind::Requires]),
            Aspect::Frame => of_kind(&[ClauseKind::Modifies, ClauseKind::Reads]),
            Aspect::Postcondition => of_kind(&[ClauseKind::Ensures]),
            Aspect::Definition => member.value.iter().map(|value| value.span).collect(),
        };
        let quoted: Vec<String> =
            spans.iter().map(|span| Text(program).quote_whole(*span)).collect();
        if quoted.is_empty() { " (none)".to_owned() } else { format!(" ({})", quoted.join(", ")) }
    }

    fn says_nothing(&self) -> Remark {
        let message = match self.topic {
            Topic::Axiom(_) => "claims more than the solution's, and nothing proves it",
            _ => "promises too little: it would hold whatever the member did",
        };
        let message = format!("The postcondition of `{}` {message}.", self.member);
        Remark::fault(Some(&self.member), Some(self.at), message).about(self.concerns())
    }

    fn refuted(&self, exercise: &Exercise, submission: &Program, values: &str) -> Remark {
        let member = &self.member;
        let values = if values.is_empty() { "every call" } else { values };
        let message = match self.topic {
            Topic::Contract(Aspect::Precondition) => format!(
                "The precondition of `{member}` asks too much. It rules out {values}, which the solution's allows."
            ),
            Topic::Contract(Aspect::Frame) => format!(
                "The frame of `{member}` is too wide. It takes in {values}, which the solution's does not."
            ),
            Topic::Contract(_) => format!(
                "The postcondition of `{member}` promises too little. It allows {values}, and the solution's does not."
            ),
            Topic::Axiom(_) => format!(
                "`{member}` is taken on trust, and its contract claims more than the solution's. They differ on {values}."
            ),
            Topic::Definition | Topic::Wording => format!(
                "The definition of `{member}` is not equivalent to the solution's. It gives {values}, and the solution's does not."
            ),
            Topic::Implementation => {
                let why = format!(
                    "It meets the postcondition without using every parameter, and gives {values}."
                );
                return self.undecided(exercise, submission, &why);
            }
        };
        Remark::fault(Some(member), Some(self.at), message).about(self.concerns())
    }
}

/// The remarks that the answers to `questions` call for. There is none for a good answer.
pub(crate) async fn answer(
    verifier: &impl Verifier,
    exercise: &Exercise,
    submission: &Snapshot,
    questions: &[Question],
) -> Result<Vec<Remark>, VerifierError> {
    let Some(solution) = &exercise.solution else {
        return Ok(questions.iter().map(|one| one.undecided(exercise, submission, "")).collect());
    };
    let (solution, options) = (exercise.files_with(solution), &exercise.settings.options);
    let forwards = Versions { own: submission.sources(), reference: &solution, options };
    let backwards = Versions { own: &solution, reference: submission.sources(), options };
    let (of_axioms, others): (Vec<_>, Vec<_>) =
        questions.iter().partition(|question| matches!(question.topic, Topic::Axiom(_)));

    let mut remarks = Vec::new();
    for (versions, questions) in [(forwards, others), (backwards, of_axioms)] {
        let (asked, by_text): (Vec<_>, Vec<_>) =
            questions.into_iter().partition(|question| question.aspect().is_some());
        let differs = "It is worded otherwise, and only a person can tell if it says the same.";
        remarks.extend(by_text.iter().map(|one| one.undecided(exercise, submission, differs)));

        let aspects: Vec<_> =
            asked.iter().filter_map(|one| Some((one.member.clone(), one.aspect()?))).collect();
        let assessments = match assess(verifier, versions, &aspects).await {
            Err(VerifierError::Refused(why) | VerifierError::Crashed(why)) => {
                vec![Assessment::Undecided(Some(why)); asked.len()]
            }
            assessments => assessments?,
        };
        for (question, assessment) in asked.into_iter().zip(assessments) {
            let why = match assessment {
                Assessment::AsGood => continue,
                Assessment::Refuted(values) => {
                    remarks.push(question.refuted(exercise, submission, &values));
                    continue;
                }
                Assessment::SaysNothing => {
                    remarks.push(question.says_nothing());
                    continue;
                }
                Assessment::Undecided(Some(why)) => {
                    format!("They could not be compared: {}.", why.trim_end_matches('.'))
                }
                Assessment::Undecided(None) => {
                    "Dafny could neither prove nor refute that it is as good.".to_owned()
                }
            };
            remarks.push(question.undecided(exercise, submission, &why));
        }
    }
    Ok(remarks)
}
