//! What the synthesiser's search and the model's share: the program, the way to Dafny, the count
//! of checks, and the numbering of places and candidates in events.

use std::cell::{Cell, RefCell};

use laurel_syntax::{DeclId, Expr, ExprKind, Program, Scope, Step, Uses};

use super::draft::{Draft, Finding, Line, locations};
use super::{Job, VerifiedPatch};
use crate::event::{Event, Judgement, Proposal};
use crate::examples::Pool;
use crate::gate::Candidate;
use crate::place::{Place, Slot};
use crate::propose::Site;
use crate::source::{SourceFile, included};
use crate::verify::{Budget, Priority, Query, Report, Scope as Asked, Verifier, VerifierError};

/// What a probe may spend. They are tried in turn, until the member itself fits.
const BUDGETS: [Budget; 3] = [
    Budget { resources: Some(1_500_000), seconds: Some(10), every_error: true },
    Budget { resources: Some(10_000_000), seconds: Some(20), every_error: true },
    Budget { resources: None, seconds: None, every_error: false },
];
/// With more tokens than this in the definitions that a member uses, merely reading them takes the
/// solver past the least budget, and each check is slow.
const LARGE: usize = 8000;

pub(super) struct Session<'a, V> {
    pub(super) job: &'a Job<'a>,
    pub(super) program: &'a Program,
    pub(super) member: DeclId,
    pub(super) uses: Uses<'a>,
    pub(super) pool: Pool<'a>,
    pub(super) patches: RefCell<Vec<VerifiedPatch>>,
    verifier: &'a V,
    /// The files that the member's file needs. Dafny sees no others.
    needed: Vec<usize>,
    /// Switched off if a cut turns out to lose something.
    cutting: Cell<bool>,
    checks_left: Cell<usize>,
    /// An index into [`BUDGETS`].
    budget: Cell<usize>,
    slots: RefCell<Vec<Slot>>,
    proposals: RefCell<Vec<Proposal>>,
    on_event: RefCell<&'a mut dyn FnMut(Event)>,
}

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
        Line { slot: self.slot.clone(), text: self.candidate.text().to_owned() }
    }
}

impl<'a, V: Verifier> Session<'a, V> {
    pub(super) fn new(
        job: &'a Job<'a>,
        program: &'a Program,
        member: DeclId,
        pool: Pool<'a>,
        verifier: &'a V,
        on_event: &'a mut dyn FnMut(Event),
    ) -> Self {
        let uses = Uses::new(program);
        let is_definition =
            |id: &DeclId| program[*id].callable().is_none_or(|it| it.body.is_none());
        let definitions = uses.all(member).into_iter().filter(is_definition);
        let size: usize =
            definitions.map(|id| program.tokens(program[id].file, uses.own_span(id)).len()).sum();
        Self {
            job,
            program,
            member,
            uses,
            budget: Cell::new(if size > LARGE { 2 } else { 0 }),
            pool,
            patches: RefCell::default(),
            verifier,
            needed: program.files_needed_by(program[member].file, |from, path| {
                included(job.files, from, path)
            }),
            cutting: Cell::new(true),
            checks_left: Cell::new(job.settings.max_checks),
            slots: RefCell::default(),
            proposals: RefCell::default(),
            on_event: RefCell::new(on_event),
        }
    }

    pub(super) fn emit(&self, event: Event) {
        (self.on_event.borrow_mut())(event);
    }

    pub(super) fn is_repaired(&self) -> bool {
        !self.patches.borrow().is_empty()
    }

    pub(super) fn into_patch(self) -> Option<VerifiedPatch> {
        self.patches.into_inner().into_iter().next()
    }

    pub(super) fn checks_left(&self) -> usize {
        self.checks_left.get()
    }

    pub(super) fn budget(&self) -> Budget {
        BUDGETS[self.budget.get()]
    }

    /// False if the budget is the user's own already.
    pub(super) fn raise_budget(&self) -> bool {
        let next = self.budget.get() + 1;
        (next < BUDGETS.len()).then(|| self.budget.set(next)).is_some()
    }

    /// For a member on which the solver has given up.
    pub(super) fn leave_least_budget(&self) {
        self.budget.set(self.budget.get().max(1));
    }

    /// Allows so many checks beyond the job's own limit.
    pub(super) fn grant(&self, checks: usize) {
        self.checks_left.set(self.checks_left.get().saturating_add(checks));
    }

    /// Announces the places that are new, and gives the index of each.
    pub(super) fn announce(&self, places: &[Place]) -> Vec<usize> {
        let (mut slots, mut new) = (self.slots.borrow_mut(), Vec::new());
        let index = |place: &Place| {
            slots.iter().position(|slot| *slot == place.slot).unwrap_or_else(|| {
                slots.push(place.slot.clone());
                new.push(place.placeholder(self.program, self.member));
                slots.len() - 1
            })
        };
        let indices = places.iter().map(index).collect();
        if !new.is_empty() {
            self.emit(Event::Placed(new));
        }
        indices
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

    pub(super) fn judge(&self, judgements: impl IntoIterator<Item = (usize, Judgement)>) {
        let judgements: Vec<_> = judgements.into_iter().collect();
        if !judgements.is_empty() {
            self.emit(Event::Judged(judgements));
        }
    }

    pub(super) fn scope(&self, slot: &Slot) -> Scope<'a> {
        let mut scope = Scope::at(self.program, self.member, slot.scope);
        scope.path.extend(
            slot.unless.clone().map(|condition| Step::Assumed(ExprKind::Not(condition).into())),
        );
        scope
    }

    pub(super) fn site(
        &self,
        place: &Place,
        failure: Vec<(usize, usize)>,
        added: Vec<Expr>,
    ) -> Site<'a> {
        /// How many examples a proposer is given.
        const DONORS: usize = 60;
        let examples =
            self.pool.nearest(&place.placeholder(self.program, self.member).preview, DONORS);
        Site { scope: self.scope(&place.slot), offset: place.slot.scope, failure, added, examples }
    }

    /// Dafny's word on the member as it stands.
    pub(super) async fn diagnose(&self) -> Result<Report, Stop> {
        match self
            .job
            .report
            .filter(|report| !report.resolved || report.member(self.job.member).is_some())
        {
            Some(report) => Ok(report.clone()),
            None => {
                self.ask(
                    self.job.files.to_vec(),
                    vec![self.job.member.to_owned()],
                    Budget::default(),
                )
                .await
            }
        }
    }

    pub(super) fn draft(&self, lines: &[Line]) -> Draft {
        Draft::new(self.program[self.member].file, lines)
    }

    /// Tries lines on a cut of the program. What it finds guides the search, and is no verdict.
    pub(super) async fn probe(&self, lines: &[Line], budget: Budget) -> Result<Finding, Stop> {
        let draft = self.draft(lines);
        loop {
            let mut files = self.job.files.to_vec();
            if self.cutting.get() {
                self.cut(
                    &mut files,
                    &lines.iter().map(|line| line.text.as_str()).collect::<Vec<_>>().join(" "),
                );
            }
            draft.apply(&mut files);
            let finding = match self.ask(files, vec![self.job.member.to_owned()], budget).await {
                // A batch that is too much for Dafny says nothing about the next.
                Err(Stop::Failed(VerifierError::Crashed(_) | VerifierError::Refused(_))) => {
                    Finding::gave_up()
                }
                report => draft.finding(&report?, self.job.member),
            };
            let cut_too_much = finding.verdict.is_none() && finding.faults.is_empty();
            if !(cut_too_much && self.cutting.replace(false)) {
                return Ok(finding);
            }
        }
    }

    /// Blanks what is unused, so that every offset stays as it was.
    fn cut(&self, files: &mut [SourceFile], added: &str) {
        for (file, spans) in files.iter_mut().zip(self.uses.unused(self.member, added)) {
            for span in spans {
                file.text.replace_range(span.range(), &" ".repeat(span.len()));
            }
        }
    }

    pub(super) async fn ask(
        &self,
        files: Vec<SourceFile>,
        members: Vec<String>,
        budget: Budget,
    ) -> Result<Report, Stop> {
        self.checks_left.set(self.checks_left.get().checked_sub(1).ok_or(Stop::OutOfChecks)?);
        self.ask_uncounted(files, members, budget).await
    }

    pub(super) async fn ask_uncounted(
        &self,
        files: Vec<SourceFile>,
        members: Vec<String>,
        budget: Budget,
    ) -> Result<Report, Stop> {
        let files = files.into_iter().enumerate().filter(|(index, _)| self.needed.contains(index));
        let query = Query {
            files: files.map(|(_, file)| file).collect(),
            scope: Asked::Members(members),
            options: self.job.settings.options.clone(),
            budget,
            priority: Priority::Search,
        };
        let mut report = self.verifier.check(&query, &mut |_| {}).await.map_err(Stop::Failed)?;
        let in_members = report.members.iter_mut().flat_map(|member| {
            std::iter::once(&mut member.location)
                .chain(member.errors.iter_mut().flat_map(locations))
        });
        for location in in_members.chain(report.diagnostics.iter_mut().flat_map(locations)) {
            location.file = self.needed.get(location.file).copied().unwrap_or(location.file);
        }
        Ok(report)
    }
}
