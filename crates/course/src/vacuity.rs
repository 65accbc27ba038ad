//! Proofs that rest on a contradiction. One earns nothing, unless the teacher's does so too.

use laurel_contract::{has_an_input, has_no_input};
use laurel_core::trust::{Evidence, Standing};
use laurel_core::verify::{Verifier, VerifierError};
use laurel_syntax::ast::{ClauseKind, clauses_of};
use laurel_syntax::{DeclId, ExprKind, Literal, Program, Span};

use crate::exercise::Exercise;
use crate::remark::{Concern, Remark};

/// A member of the submission whose proof arrives at `false`.
#[derive(Clone)]
pub(crate) struct Contradiction {
    pub(crate) member: String,
    at: Span,
    /// It is the student's own, where a proof by contradiction is as good as any.
    is_helper: bool,
    has_precondition: bool,
    has_students_contract: bool,
    /// It uses something that the teacher takes on trust, which may be meant to be contradictory.
    uses_axioms: bool,
}

impl Contradiction {
    pub(crate) fn of(
        evidence: &Evidence,
        member: &str,
        is_helper: bool,
        has_students_contract: bool,
    ) -> Option<Self> {
        let program: &Program = evidence.snapshot();
        let (id, standing) = (program.find(member)?, evidence.standing(member));
        let conditions = match &standing {
            // The first is the contradiction itself.
            Standing::Vacuous(reliances) => &reliances[1..],
            // A helper that refutes its precondition is wrong if any input meets that.
            _ if is_helper && standing.is_proved() && promises_false(program, id) => {
                standing.leans_on()
            }
            _ => return None,
        };
        let is_axiom = |location| {
            let owner = crate::verdicts::member_at(program, location);
            owner.is_some_and(|id| !laurel_core::trust::assumptions(program, id).is_empty())
        };
        let clauses = &program[id].callable()?.clauses;
        Some(Self {
            member: member.to_owned(),
            at: program[id].item.name_span,
            is_helper,
            has_precondition: clauses_of(clauses, ClauseKind::Requires).next().is_some(),
            has_students_contract,
            uses_axioms: conditions.iter().any(|reliance| is_axiom(reliance.location)),
        })
    }

    /// What can be said of it without asking Dafny any more.
    pub(crate) fn provisional(&self, exercise: &Exercise) -> Option<Remark> {
        let Self { member, at, .. } = self;
        let remark = if !self.has_precondition && !self.uses_axioms {
            self.fault()
        } else if self.is_helper {
            return None;
        } else if exercise.is_withheld() {
            Remark::marked_later(member, *at, &format!("The proof of `{member}`"))
        } else {
            let message = format!(
                "Read the proof of `{member}`. It arrives at a contradiction, which is right only if \
                 its precondition or your axioms are meant to be impossible."
            );
            Remark::review(member, *at, message)
        };
        Some(remark.about(Concern::Proof))
    }

    pub(crate) async fn judge(
        &self,
        verifier: &impl Verifier,
        exercise: &Exercise,
        submission: &Evidence,
    ) -> Result<Option<Remark>, VerifierError> {
        let (files, options) = (submission.snapshot().sources(), &exercise.settings.options);
        if !self.is_helper
            && let Some(is_meant) = exercise.is_vacuous_in_solution(verifier, &self.member).await?
        {
            return Ok(if is_meant { None } else { Some(self.fault()) });
        }
        if self.has_precondition && !self.uses_axioms {
            if has_an_input(verifier, files, options, &self.member).await? {
                return Ok(Some(self.fault()));
            }
            if !self.is_helper && has_no_input(verifier, files, options, &self.member).await? {
                return Ok(if self.has_students_contract { Some(self.fault()) } else { None });
            }
        }
        Ok(self.provisional(exercise))
    }

    fn fault(&self) -> Remark {
        let message = format!(
            "The proof of `{}` is vacuous: it rests on a contradiction, and would prove any claim.",
            self.member
        );
        Remark::fault(Some(&self.member), Some(self.at), message).about(Concern::Proof)
    }
}

fn promises_false(program: &Program, id: DeclId) -> bool {
    let clauses = program[id].callable().map_or(&[][..], |callable| &callable.clauses);
    let mut claims = clauses_of(clauses, ClauseKind::Ensures).flat_map(|claim| claim.conjuncts());
    claims.any(|claim| *claim.kind() == ExprKind::Literal(Literal::Bool(false)))
}

impl Exercise {
    /// `None` if there is no solution, or it has no such member. Dafny is asked once for a class.
    async fn is_vacuous_in_solution(
        &self,
        verifier: &impl Verifier,
        member: &str,
    ) -> Result<Option<bool>, VerifierError> {
        if let Some(known) = self.vacuous_in_solution.get(member) {
            return Ok(Some(known));
        }
        let solution = self.solution.as_deref().map(|text| self.snapshot(text));
        let Some(solution) = solution.filter(|solution| solution.find(member).is_some()) else {
            return Ok(None);
        };
        let (mut evidence, members) = (self.evidence(&solution), [member.to_owned()]);
        self.check(verifier, &mut evidence, &members).await?;
        evidence.probe_for_vacuity(verifier, &members).await?;
        let standing = evidence.standing(member);
        let is_vacuous = matches!(standing, Standing::Vacuous(_));
        self.vacuous_in_solution.insert(member, is_vacuous);
        Ok(Some(is_vacuous))
    }
}
