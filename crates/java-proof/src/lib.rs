//! Proving and finding the JML contracts of Java methods, through Dafny. No I/O.
//!
//! `laurel-java` lowers the methods of a file to one Dafny program. That is checked, and repaired
//! where it fails, as any other program is, so a method's standing comes from `core::trust`. What the
//! search adds to loops is written as JML, and is kept only if the Java with it in is proved afresh.

mod attempt;
mod carried;
mod counterexample;
mod errors;
mod hints;
mod proof;
mod propose;
mod standing;

use std::time::Duration;

use laurel_core::verify::{Verifier, VerifierError};
use laurel_java::{Edits, LoweringOptions, MethodId, Project};
use laurel_workspace::Clock;

use self::attempt::Attempt;
pub use self::proof::{Counterexample, Input, Note, Proof, Status};
pub use self::propose::Draft;

/// The way to Dafny, and the time. It must be Dafny 4 or later.
pub struct Prover<'a, V, C> {
    pub verifier: &'a V,
    pub clock: &'a C,
    /// Is told the title of each method for which a search begins.
    pub on_search: &'a dyn Fn(&str),
}

/// Methods of one file to prove.
pub struct Request<'a> {
    pub project: &'a Project,
    pub methods: &'a [MethodId],
    /// Those of them that get a search, for invariants or a counterexample, if they fail.
    pub searched: &'a [MethodId],
    /// When the work has to end, by the clock.
    pub end: Option<Duration>,
}

impl<V: Verifier, C: Clock> Prover<'_, V, C> {
    /// A proof for each method, in order. The clauses that they have `added` go into `edits`.
    pub async fn prove(
        &self,
        request: &Request<'_>,
        edits: &mut Edits,
    ) -> Result<Vec<Proof>, VerifierError> {
        let mut attempt = self.attempt(request, LoweringOptions::default()).await?;
        let edited = self.write_back(request, &mut attempt, edits).await?;
        if attempt.has_assumptions {
            let project = edited.as_ref().unwrap_or(request.project);
            self.doubt_assumptions(project, request.end, &mut attempt.proofs).await?;
        }
        Ok(attempt.proofs)
    }

    /// An `assume` that can be proved is no condition.
    async fn doubt_assumptions(
        &self,
        project: &Project,
        end: Option<Duration>,
        proofs: &mut [Proof],
    ) -> Result<(), VerifierError> {
        let is_conditional = |proof: &Proof| proof.status == Status::Conditional;
        let methods: Vec<MethodId> =
            proofs.iter().filter(|proof| is_conditional(proof)).map(|proof| proof.id).collect();
        let options = LoweringOptions { doubts_assumptions: true, ..LoweringOptions::default() };
        let request = Request { project, methods: &methods, searched: &[], end };
        let strict = self.attempt(&request, options).await?.proofs;
        for (proof, strict) in proofs.iter_mut().filter(|proof| is_conditional(proof)).zip(strict) {
            if strict.status == Status::Proved {
                (proof.status, proof.leans_on) = (Status::Proved, Vec::new());
            }
        }
        Ok(())
    }

    /// Puts the clauses that were found into `edits`, if the Java with them is proved afresh. Gives
    /// the project with all that were tried.
    async fn write_back(
        &self,
        request: &Request<'_>,
        attempt: &mut Attempt,
        edits: &mut Edits,
    ) -> Result<Option<Project>, VerifierError> {
        let project = request.project;
        let holds =
            |id: MethodId| attempt.proofs.iter().any(|proof| proof.id == id && proof.holds());
        let mut additions = std::mem::take(&mut attempt.additions);
        additions.retain(|addition| holds(addition.method));
        let mut changed: Vec<MethodId> = additions.iter().map(|addition| addition.method).collect();
        changed.dedup();
        if changed.is_empty() {
            return Ok(None);
        }
        let mut trial = Edits::default();
        additions.iter().for_each(|addition| addition.write(&mut trial));
        let (edited, end) = (project.edited(&trial), request.end.map(|end| end + attempt::GRACE));
        let again = Request { project: &edited, methods: &changed, searched: &changed, end };
        let again = self.attempt(&again, LoweringOptions::default()).await?;
        for addition in additions {
            let is_confirmed =
                again.proofs.iter().any(|proof| proof.id == addition.method && proof.holds());
            let own = attempt.proofs.iter_mut().find(|proof| proof.id == addition.method);
            if let (true, Some(proof)) = (is_confirmed, own) {
                addition.write(edits);
                proof.added.extend(addition.notes(project));
            }
        }
        Ok(Some(edited))
    }
}
