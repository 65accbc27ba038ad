//! Finds out why a member fails. A proposer guesses, and only what Dafny confirms is told.
//!
//! A search is dropped at its deadline, so whatever is found is announced at once. The checks
//! that are made here come on top of the job's own.

mod changes;
mod frames;
mod functions;
mod harness;
mod learnt;
mod models;
mod promises;
mod reenact;
mod script;
mod unassigned;
mod violation;

use std::cell::RefCell;

use laurel_syntax::ast::ClauseKind;
use laurel_syntax::{Context, Edit, Expr};

use self::reenact::Effort;
use super::session::{Session, Stop, pause};
use crate::cause::{Cause, CauseKind, ChangeKind};
use crate::diagnostic::{Diagnostic, Kind};
use crate::event::Event;
use crate::propose::Proposer;
use crate::source::{Location, SourceFile};
use crate::suspicion::{Claim, Detours, Inquiry, Survey, Suspicion};
use crate::verify::{Budget, DafnyVersion, MemberVerdict, Report, Verifier, VerifierError};

/// For every check that is made here.
const BUDGET: Budget = Budget::of_probe(6_000_000, 10);

/// For a repair of a member whose tests fail, though Dafny has confirmed no run of it.
const CHECKS_AGAINST_THE_ODDS: usize = 8;

/// The search for the cause of one member's failure.
pub(super) struct Inquest<'a, 's, V> {
    session: &'a Session<'s, V>,
    proposer: &'a dyn Proposer,
    dafny: DafnyVersion,
    verdict: &'a MemberVerdict,
    /// What came of the runs that take no detour, once they have been made.
    tests: RefCell<Survey>,
    /// What the solver's models say of the inputs, once they have been asked for.
    models: RefCell<Vec<Vec<Expr>>>,
}

/// A cause that has been announced, with the run that shows it, if one does.
pub(super) struct Finding {
    cause: Cause,
    suspicion: Option<Suspicion>,
}

impl Finding {
    /// How many more checks the search for a repair is worth, if fewer than it has.
    pub(super) fn checks_for_a_repair(&self) -> Option<usize> {
        let is_true_run = self.suspicion.as_ref().is_some_and(|it| it.detour.is_none());
        match self.cause.kind {
            _ if is_true_run => Some(0),
            CauseKind::SmallEdit | CauseKind::FaultyFunction => Some(CHECKS_AGAINST_THE_ODDS),
            _ => None,
        }
    }
}

impl<'a, 's, V: Verifier> Inquest<'a, 's, V> {
    /// `verdict` is on the user's text.
    pub(super) fn new(
        session: &'a Session<'s, V>,
        proposer: &'a dyn Proposer,
        dafny: DafnyVersion,
        verdict: &'a MemberVerdict,
    ) -> Self {
        Self {
            session,
            proposer,
            dafny,
            verdict,
            tests: RefCell::default(),
            models: RefCell::default(),
        }
    }

    /// If so, a cause is likelier than a repair.
    pub(super) fn has_seen_a_run_fail(&self) -> bool {
        let tests = self.tests.borrow();
        tests.went_wrong_elsewhere || !tests.suspicions.is_empty()
    }

    /// A cause that rules out every repair. Where there is none, it announces what is known.
    pub(super) async fn find_certain(&self) -> Result<Option<Finding>, Stop> {
        let survey = self.survey(Detours::None).await;
        // The time may run out during a confirmation, so this is told first.
        let (program, member) = (self.session.program, self.session.member);
        self.session.emit(Event::Learnt(learnt::notes(program, member, self.verdict, &survey)));
        if let Some(found) = self.first_confirmed(&survey).await? {
            return Ok(Some(found));
        }
        self.tests.replace(survey);
        if let Some(cause) = self.find_unassigned() {
            return Ok(Some(self.announce(cause, None)));
        }
        if let Some(found) = self.first_confirmed(&self.survey(Detours::AtCalls).await).await? {
            return Ok(Some(found));
        }
        if self.has_error_in_postcondition()
            && let Some(found) =
                self.first_confirmed(&self.survey(Detours::ToResults).await).await?
        {
            return Ok(Some(found));
        }
        let mut cause = self.find_missing_frame(false).await?;
        // No hint makes an object fresh that a callee has not promised to be.
        if cause.is_none() && self.error_about("modifies clause").is_some() {
            cause = self.find_missing_promise().await?;
        }
        Ok(cause.map(|cause| self.announce(cause, None)))
    }

    /// A cause that a repair would overrule, or that takes a check to look for.
    pub(super) async fn find_remaining(&self) -> Result<Option<Finding>, Stop> {
        // Where a true run goes wrong, no invariant or promise is to blame.
        if self.has_seen_a_run_fail()
            && let Some(cause) = self.find_wrong_code().await?
        {
            return Ok(Some(self.announce(cause, None)));
        }
        if let Some(found) = self.find_from_models().await? {
            return Ok(Some(found));
        }
        if let Some(found) = self.first_confirmed(&self.survey(Detours::AtLoops).await).await? {
            return Ok(Some(found));
        }
        let mut cause = self.find_missing_frame(true).await?;
        if cause.is_none() && self.error_about("modifies clause").is_none() {
            cause = self.find_missing_promise().await?;
        }
        if cause.is_none() && !self.has_seen_a_run_fail() {
            cause = self.find_wrong_code().await?;
        }
        Ok(cause.map(|cause| self.announce(cause, None)))
    }

    async fn find_wrong_code(&self) -> Result<Option<Cause>, Stop> {
        match self.find_small_edit().await? {
            None => self.find_faulty_function().await,
            edit => Ok(edit),
        }
    }

    /// Announces changes with which the member verifies, and gives the cause as it then stands.
    pub(super) async fn conclude(
        &self,
        Finding { mut cause, suspicion }: Finding,
    ) -> Result<Cause, Stop> {
        use ChangeKind::{Code, Invariant, Measure, Postcondition, Precondition};
        let Some(suspicion) = suspicion.filter(|_| self.session.job.settings.suggest_changes)
        else {
            return Ok(cause);
        };
        let kinds: &[ChangeKind] = match (cause.kind, &suspicion.breach.kind) {
            (CauseKind::InvariantTooWeak, _) => &[],
            (CauseKind::CalleeTooWeak, _) => {
                return self.find_missing_promise().await.map(|_| cause);
            }
            (CauseKind::IllFormedContract, _) => &[Postcondition],
            (CauseKind::Aliasing, _) => &[Precondition],
            (_, Claim::InvariantOnEntry | Claim::InvariantAfterPass) => {
                &[Invariant, Code, Precondition]
            }
            (_, Claim::Measure) => &[Measure, Code, Precondition],
            _ => &[Code, Precondition],
        };
        // What code needs may be the caller's to provide, even where an edit would also do.
        let is_ill_formed = cause.kind == CauseKind::FalseClaim && suspicion.breach.needs.is_some();
        let mut offered = Vec::new();
        for &kind in kinds {
            if (offered.is_empty() || is_ill_formed)
                && self.suggest(kind, Some(&suspicion)).await?.is_some()
            {
                offered.push(kind);
            }
        }
        if is_ill_formed && offered == [Precondition] {
            cause.kind = CauseKind::MissingPrecondition;
            self.session.emit(Event::Explained(cause.clone()));
        }
        Ok(cause)
    }

    async fn survey(&self, detours: Detours) -> Survey {
        pause().await;
        self.proposer.suspect(
            &Context::new(self.session.program, self.session.member),
            &self.inquiry(detours),
        )
    }

    fn inquiry(&self, detours: Detours) -> Inquiry {
        let (errors, file) = (&self.verdict.errors, self.session.program[self.session.member].file);
        let places = errors.iter().flat_map(places).filter(|at| at.file == file);
        Inquiry {
            detours,
            errors: places.map(|at| at.span.start).collect(),
            doubts_termination: errors.iter().any(|error| error.kind() == Kind::Termination),
            unassigned: (errors.iter().filter(|error| error.message.starts_with("out-parameter")))
                .filter_map(|error| Some(unassigned::unassigned_name(error)?.to_owned()))
                .collect(),
            models: self.models.borrow().clone(),
        }
    }

    async fn first_confirmed(&self, survey: &Survey) -> Result<Option<Finding>, Stop> {
        let plain = survey.suspicions.iter().map(|suspicion| (suspicion, Effort::AsWritten));
        // A run with no detour is nearly always right, and so is worth a search.
        let surest = survey.suspicions.first().filter(|suspicion| suspicion.detour.is_none());
        for (suspicion, effort) in plain.chain(surest.map(|it| (it, Effort::WithHints))) {
            if let Some(cause) = self.confirm(suspicion, effort).await? {
                return Ok(Some(self.announce(cause, Some(suspicion.clone()))));
            }
        }
        Ok(None)
    }

    fn announce(&self, cause: Cause, suspicion: Option<Suspicion>) -> Finding {
        self.session.emit(Event::Explained(cause.clone()));
        Finding { cause, suspicion }
    }

    /// Where a method's postcondition is merely not proved, it is a related place of the error.
    fn has_error_in_postcondition(&self) -> bool {
        let callable = self.session.program[self.session.member].callable();
        let clauses =
            callable.filter(|it| it.value.is_none()).into_iter().flat_map(|it| &it.clauses);
        clauses.filter(|clause| clause.kind == ClauseKind::Ensures).any(|clause| {
            let mut errors =
                self.verdict.errors.iter().filter(|it| it.kind() != Kind::Postcondition);
            errors.any(|error| error.location.is_some_and(|at| clause.span.contains(at.span.start)))
        })
    }

    fn error_about(&self, words: &str) -> Option<&Diagnostic> {
        self.verdict.errors.iter().find(|error| error.message.contains(words))
    }

    /// Where Dafny's first error is.
    fn place_of_failure(&self) -> Location {
        self.verdict.errors.iter().find_map(|error| error.location).unwrap_or(self.verdict.location)
    }

    /// What Dafny says of `members` once `edit` is made. `None` if that is too much for it.
    async fn ask(&self, edit: &Edit, members: &[String]) -> Result<Option<Report>, Stop> {
        let Ok(files) = edit.apply(self.session.program.sources()) else { return Ok(None) };
        self.ask_about(files, members, BUDGET).await
    }

    async fn ask_about(
        &self,
        files: Vec<SourceFile>,
        members: &[String],
        budget: Budget,
    ) -> Result<Option<Report>, Stop> {
        match self.session.ask_uncounted(files, members.to_vec(), budget).await {
            Err(Stop::Failed(VerifierError::Crashed(_) | VerifierError::Refused(_))) => Ok(None),
            report => report.map(Some),
        }
    }
}

/// Where an error points, and then its related places.
fn places(error: &Diagnostic) -> impl Iterator<Item = Location> {
    error.location.into_iter().chain(error.related.iter().filter_map(|related| related.location))
}
