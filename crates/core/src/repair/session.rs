//! What the synthesiser's search and the model's share: the program, the way to Dafny, the count
//! of checks, and the numbering of places and candidates in events.

use std::cell::{Cell, RefCell};
use std::future::poll_fn;
use std::task::Poll;

use laurel_syntax::{DeclId, Expr, ExprKind, FileId, Scope, Snapshot, Step};

use super::draft::{Draft, Line, locations_in};
use super::job::Job;
use super::probe_settings::ProbeSettings;
use crate::event::{Event, Judgement, Outline, Proposal};
use crate::examples::Pool;
use crate::gate::{Candidate, Form};
use crate::place::{Place, Slot};
use crate::propose::{Site, Suggestion};
use crate::source::SourceFile;
use crate::trust::Evidence;
use crate::verify::{
    Budget, Priority, Query, Report, Scope as Asked, Verdict, Verifier, VerifierError,
};

pub(super) struct Session<'a, V> {
    pub(super) job: &'a Job<'a>,
    pub(super) program: &'a Snapshot,
    pub(super) member: DeclId,
    pub(super) pool: Pool<'a>,

    /// What Dafny has said of the user's text, or of that with the latest repair.
    pub(super) evidence: RefCell<Evidence>,
    pub(super) verifier: &'a V,
    /// The files that the member's file needs. Dafny sees no others.
    needed: Vec<FileId>,
    pub(super) probe_settings: ProbeSettings,
    checks_made: Cell<usize>,
    max_checks: Cell<usize>,
    time_outs: Cell<usize>,
    is_repaired: Cell<bool>,
    is_between_checks: Cell<bool>,
    has_outline: Cell<bool>,

    /// The places and the proposals that have been announced. Events name them by their indices.
    slots: RefCell<Vec<Slot>>,
    proposals: RefCell<Vec<Proposal>>,
    on_event: RefCell<&'a mut dyn FnMut(Event)>,
}

/// Why a search ends early.
pub(super) enum Stop {
    OutOfChecks,
    Failed(VerifierError),
}

/// A candidate at a place.
#[derive(Clone, Debug)]
pub(super) struct Attempt {
    /// Its index among the proposals.
    pub(super) index: usize,
    pub(super) slot: Slot,
    pub(super) candidate: Candidate,
}

impl Attempt {
    pub(super) fn line(&self) -> Line {
        // An empty row sets a lemma off from what stands above it.
        let gap = if matches!(self.candidate.form(), Form::Lemma { .. }) { "\n" } else { "" };
        Line { slot: self.slot.clone(), text: [gap, self.candidate.text()].concat() }
    }
}

/// How events show `suggestion` at the place with the index `placeholder`.
pub(super) fn proposal_for(suggestion: &Suggestion, placeholder: usize) -> Proposal {
    Proposal {
        text: suggestion.hint.clone(),
        placeholder,
        origin: suggestion.origin.clone(),
        explanation: suggestion.explanation.clone(),
    }
}

impl<'a, V: Verifier> Session<'a, V> {
    pub(super) fn new(
        job: &'a Job<'a>,
        member: DeclId,
        pool: Pool<'a>,
        verifier: &'a V,
        on_event: &'a mut dyn FnMut(Event),
    ) -> Self {
        let program = job.snapshot;
        let evidence = Evidence::new(program, &job.settings.options, Priority::Search);
        Self {
            job,
            program,
            member,
            probe_settings: ProbeSettings::new(program, member),
            evidence: RefCell::new(evidence),
            pool,
            is_repaired: Cell::new(false),
            is_between_checks: Cell::new(false),
            has_outline: Cell::new(false),
            verifier,
            needed: program.files_needed_by(program[member].file),
            checks_made: Cell::new(0),
            max_checks: Cell::new(job.settings.max_checks),
            time_outs: Cell::new(0),
            slots: RefCell::default(),
            proposals: RefCell::default(),
            on_event: RefCell::new(on_event),
        }
    }

    pub(super) fn emit(&self, event: Event) {
        (self.on_event.borrow_mut())(event);
    }

    /// Whether either search has had a repair confirmed.
    pub(super) fn is_repaired(&self) -> bool {
        self.is_repaired.get()
    }

    pub(super) fn note_repair(&self) {
        self.is_repaired.set(true);
    }

    /// Whether the search is about to ask Dafny, and so can wait without holding a process.
    pub(super) fn is_between_checks(&self) -> bool {
        self.is_between_checks.get()
    }

    /// The size of all that Dafny reads in a check that is not a probe.
    pub(super) fn program_tokens(&self) -> usize {
        self.needed.iter().map(|&file| self.program.files()[file].tokens.len()).sum()
    }

    pub(super) fn checks_made(&self) -> usize {
        self.checks_made.get()
    }

    pub(super) fn checks_left(&self) -> usize {
        self.max_checks.get().saturating_sub(self.checks_made.get())
    }

    /// Allows at most so many more checks.
    pub(super) fn limit_checks(&self, checks: usize) {
        self.max_checks.set(self.checks_made.get() + self.checks_left().min(checks));
    }

    /// Allows so many checks beyond the job's own limit.
    pub(super) fn grant(&self, checks: usize) {
        self.max_checks.set(self.max_checks.get().saturating_add(checks));
    }

    /// Accounts for checks that this search has made, or one of an open case within it.
    pub(super) fn spend(&self, checks: usize) {
        self.checks_made.set(self.checks_made.get() + checks);
    }

    pub(super) fn has_outline(&self) -> bool {
        self.has_outline.get()
    }

    pub(super) fn announce_outline(&self, outline: Outline) {
        self.has_outline.set(true);
        self.emit(Event::Sketched(outline));
    }

    /// Announces the places that are new, and gives the index of each.
    pub(super) fn announce(&self, places: &[Place]) -> Vec<usize> {
        let mut slots = self.slots.borrow_mut();
        let (mut indices, mut new) = (Vec::new(), Vec::new());
        for place in places {
            if let Some(index) = slots.iter().position(|slot| *slot == place.slot) {
                indices.push(index);
            } else {
                indices.push(slots.len());
                slots.push(place.slot.clone());
                new.push(place.placeholder(self.program, self.member));
            }
        }
        if !new.is_empty() {
            self.emit(Event::Placed(new));
        }
        indices
    }

    pub(super) fn announce_one(&self, place: &Place) -> usize {
        self.announce(std::slice::from_ref(place))[0]
    }

    /// Announces proposals, and gives the index of the first.
    pub(super) fn propose(&self, proposals: Vec<Proposal>) -> usize {
        let first = self.proposals.borrow().len();
        if !proposals.is_empty() {
            self.proposals.borrow_mut().extend(proposals.iter().cloned());
            self.emit(Event::Proposed(proposals));
        }
        first
    }

    pub(super) fn proposal(&self, index: usize) -> Proposal {
        self.proposals.borrow()[index].clone()
    }

    /// Announces what has become of the proposals with these indices.
    pub(super) fn judge(&self, judgements: impl IntoIterator<Item = (usize, Judgement)>) {
        let judgements: Vec<_> = judgements.into_iter().collect();
        if !judgements.is_empty() {
            self.emit(Event::Judged(judgements));
        }
    }

    pub(super) fn judge_all<'h>(
        &self,
        attempts: impl IntoIterator<Item = &'h Attempt>,
        judgement: &Judgement,
    ) {
        self.judge(attempts.into_iter().map(|attempt| (attempt.index, judgement.clone())));
    }

    /// The variables and the facts that a hint in `slot` can use.
    pub(super) fn scope(&self, slot: &Slot) -> Scope<'a> {
        let mut scope = Scope::at(self.program, self.member, slot.scope);
        if let Some(condition) = &slot.unless {
            scope.path.push(Step::Assumed(ExprKind::Not(condition.clone()).into()));
        }
        scope
    }

    /// What a proposer is told of `place`.
    pub(super) fn site(
        &self,
        place: &Place,
        failure: Vec<(usize, usize)>,
        added: Vec<Expr>,
    ) -> Site<'a> {
        /// How many examples a proposer is given.
        const EXAMPLES: usize = 60;
        let examples =
            self.pool.nearest(&place.placeholder(self.program, self.member).preview, EXAMPLES);
        Site {
            scope: self.scope(&place.slot),
            offset: place.slot.scope,
            failure,
            goal: None,
            added,
            examples,
        }
    }

    /// Dafny's word on the member as it stands.
    pub(super) async fn diagnose(&self) -> Result<Report, Stop> {
        let Job { report, member, .. } = *self.job;
        let report = match report {
            Some(report) if !report.resolved || report.member(member).is_some() => report.clone(),
            _ => {
                let files = self.program.sources().to_vec();
                self.ask(files, vec![member.to_owned()], Budget::default()).await?
            }
        };
        self.evidence.borrow_mut().note(&Asked::Members(Vec::new()), &report);
        Ok(report)
    }

    pub(super) fn draft(&self, lines: &[Line]) -> Draft {
        Draft::new(self.program[self.member].file, lines)
    }

    /// Has Dafny check `members`, at the cost of one of the checks that are left.
    pub(super) async fn ask(
        &self,
        files: Vec<SourceFile>,
        members: Vec<String>,
        budget: Budget,
    ) -> Result<Report, Stop> {
        if self.checks_left() == 0 {
            return Err(Stop::OutOfChecks);
        }
        self.spend(1);
        let report = self.ask_uncounted(files, members, budget).await?;
        if report.members.iter().any(|member| member.verdict == Verdict::OutOfResources) {
            self.note_time_out();
        }
        Ok(report)
    }

    fn note_time_out(&self) {
        self.time_outs.set(self.time_outs.get() + 1);
        if self.time_outs.get() == self.job.settings.max_time_outs {
            // One check is kept, to confirm a proof that is being shortened.
            self.limit_checks(1);
        }
    }

    pub(super) async fn ask_uncounted(
        &self,
        files: Vec<SourceFile>,
        members: Vec<String>,
        budget: Budget,
    ) -> Result<Report, Stop> {
        // An answer may come from a cache, with no wait in which a deadline could be noticed.
        self.is_between_checks.set(true);
        pause().await;
        self.is_between_checks.set(false);
        let files = files.into_iter().enumerate().filter(|(index, _)| self.needed.contains(index));
        let query = Query {
            files: files.map(|(_, file)| file).collect(),
            scope: Asked::Members(members),
            options: self.job.settings.options.clone(),
            budget,
            priority: Priority::Search,
        };
        let mut report = self.verifier.check(&query, &mut |_| {}).await.map_err(Stop::Failed)?;
        // The report numbers the files as the query does, which has only the needed ones.
        for location in locations_in(&mut report) {
            location.file = self.needed.get(location.file).copied().unwrap_or(location.file);
        }
        Ok(report)
    }
}

/// Hands control back for a moment, so that a deadline or a signal can end a long computation.
pub(super) async fn pause() {
    let mut has_paused = false;
    poll_fn(|context| {
        if has_paused {
            return Poll::Ready(());
        }
        has_paused = true;
        context.waker().wake_by_ref();
        Poll::Pending
    })
    .await;
}
