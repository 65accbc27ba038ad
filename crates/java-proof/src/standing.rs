//! What may be said of a Java method, given the standing of its translation.

use laurel_core::trust::{Evidence, Reliance, Standing, has_obligations};
use laurel_java::{LoweredMember, MethodId};

use crate::attempt::Work;
use crate::counterexample::counterexample;
use crate::errors::describe;
use crate::proof::{Note, Proof, Status};

impl Work<'_> {
    fn evidence(&self) -> &Evidence {
        &self.last.as_ref().unwrap_or(&self.first).evidence
    }

    pub(crate) fn proof(&self, id: MethodId) -> Proof {
        self.proof_within(id, &[])
    }

    /// `waiting` are the methods whose proofs rest on this one's.
    fn proof_within(&self, id: MethodId, waiting: &[MethodId]) -> Proof {
        let with = |status| Proof::new(self.project, id, status);
        let Some(member) = self.lowered.method(id).filter(|member| member.trusted.is_none()) else {
            let refusals = self.lowered.refused.iter().filter(|(refused, _)| *refused == id);
            let errors =
                refusals.map(|(_, refusal)| Note::of_refusal(self.project, refusal)).collect();
            return Proof { errors, ..with(Status::NotTranslated) };
        };
        let mut proof = match self.evidence().standing(&member.name) {
            Standing::Verified(_) => with(Status::Proved),
            Standing::Conditional(reliances) => self.leaning(
                with(Status::Conditional),
                member,
                &reliances,
                &[waiting, &[id]].concat(),
            ),
            Standing::Vacuous(_) => with(Status::Vacuous),
            Standing::NotProved | Standing::OutOfResources => return self.failure(member, false),
            Standing::Unchecked => {
                return self
                    .failure(member, self.last.as_ref().unwrap_or(&self.first).report.is_none());
            }
        };
        if proof.holds() && !member.readings.is_empty() {
            proof.status = Status::Conditional;
            proof.leans_on.extend(
                member.readings.iter().map(|reading| Note::of_refusal(self.project, reading)),
            );
        }
        proof
    }

    fn failure(&self, member: &LoweredMember, was_cut_short: bool) -> Proof {
        let cause =
            self.causes.iter().find(|(name, _)| *name == member.name).map(|(_, cause)| cause);
        let errors = self.errors(member);
        let counterexample = cause
            .and_then(|cause| counterexample(self.project, &self.lowered, member, cause, &errors));
        let status = match counterexample {
            Some(_) => Status::Refuted,
            None if was_cut_short || self.out_of_time.contains(&member.name) => Status::OutOfTime,
            None => Status::NotProved,
        };
        Proof { errors, counterexample, ..Proof::new(self.project, member.id, status) }
    }

    /// What Dafny said before there were any hints.
    fn errors(&self, member: &LoweredMember) -> Vec<Note> {
        let verdicts = self.first.verdicts.iter().filter(|verdict| verdict.name == member.name);
        let mut notes: Vec<Note> = Vec::new();
        for error in verdicts.flat_map(|verdict| &verdict.errors) {
            let note = describe(self.project, &self.lowered, member, error);
            if !notes.contains(&note) {
                notes.push(note);
            }
        }
        notes
    }

    /// A proof that uses a member which is not proved is no proof. What else it rests on is a condition.
    fn leaning(
        &self,
        mut proof: Proof,
        own: &LoweredMember,
        reliances: &[Reliance],
        waiting: &[MethodId],
    ) -> Proof {
        for Reliance { location, what } in reliances {
            let offset = self.without_hints(*location).span.start;
            let place = self.lowered.origin(offset).and_then(|origin| origin.place);
            let note = |message| {
                Note::new(self.project, place.unwrap_or((own.id.file(), proof.line)), message)
            };
            let (name, member) =
                (self.lowered.declaration_at(offset), self.lowered.member_at(offset));
            let title = member.map_or("an operator of JML".to_owned(), |member| {
                format!("`{}`", self.project.title(member.id))
            });
            // A function with no body has the contract of a method, which is proved on its own.
            let behind = member
                .filter(|member| member.stands_for_method && !waiting.contains(&member.id))
                .map(|member| self.proof_within(member.id, waiting));
            if self.lacks_its_proof(name) || behind.as_ref().is_some_and(|behind| !behind.holds()) {
                proof.errors.push(note(format!("It uses {title}, which is not proved.")));
                let proved_as = member.and_then(|member| match member.stands_for_method {
                    true => self.lowered.method(member.id),
                    false => Some(member),
                });
                let unreported = proved_as.filter(|member| !self.is_reported(member));
                proof.errors.extend(unreported.into_iter().flat_map(|member| self.errors(member)));
                proof.status = Status::NotProved;
                continue;
            }
            if let Some(behind) = behind {
                proof.leans_on.extend(behind.leans_on);
                // The subset has no chance in it, so the same state gives the same result.
                if member.is_some_and(|member| member.is_determined) {
                    continue;
                }
            }
            let condition = match member {
                Some(LoweredMember { trusted: Some(why), .. }) => {
                    format!(
                        "the contract of {title}, which is taken on trust ({})",
                        why.message.trim_end_matches('.')
                    )
                }
                Some(LoweredMember { stands_for_method: true, id, .. }) if waiting.contains(id) => {
                    format!("the contract of {title}, whose own proof uses it")
                }
                Some(LoweredMember { stands_for_method: true, .. }) => {
                    format!("the pure method {title} giving the same result for the same state")
                }
                Some(_) => {
                    what.replace(&format!("`{}`", name.rsplit('.').next().unwrap_or(name)), &title)
                }
                None if name == "Sort'" => "the library's contract for `Arrays.sort`".to_owned(),
                None => what.clone(),
            };
            proof.leans_on.push(note(condition));
        }
        if proof.status == Status::Conditional && proof.leans_on.is_empty() {
            proof.status = Status::Proved;
        }
        proof
    }

    /// Whether a declaration has a body that Dafny has not proved.
    fn lacks_its_proof(&self, name: &str) -> bool {
        let program = self.evidence().snapshot();
        let has_body = program.find(name).is_some_and(|id| has_obligations(program, id));
        has_body && !self.evidence().is_proved(name)
    }

    /// Whether the member's errors are told under its own name.
    fn is_reported(&self, member: &LoweredMember) -> bool {
        !member.is_function
            && self.project.methods_in(member.id.file()).contains(&member.id)
            && self.project.has_contract(member.id)
    }
}
