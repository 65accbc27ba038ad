//! What every job shares: the way to Dafny, the time, and the steps that begin and end a file.

use std::collections::HashSet;
use std::time::Duration;

use laurel_core::event::Event;
use laurel_core::trust::Evidence;
use laurel_core::verify::{
    MemberVerdict, Options, Priority, Report, Scope, Verifier, VerifierError,
};
use laurel_syntax::{FileId, LineIndex, Snapshot};

use crate::clock::{Clock, until};
use crate::files::{TARGET, View, Workspace};
use crate::selection::Selection;

/// The time for one member when the run has no limit.
pub const MEMBER_TIME: Duration = Duration::from_secs(120);
/// How far past the limit the check of a final text may run.
pub(crate) const GRACE: Duration = Duration::from_secs(3);

pub struct Job<'a, V, C> {
    pub verifier: &'a V,
    pub clock: &'a C,
    /// The time for the whole run, if it has a limit.
    pub limit: Option<Duration>,
    pub options: Options,
    pub selection: &'a Selection,
    /// Whether other files wait for their turn after the one in hand.
    pub has_more_files: bool,
    pub observer: &'a mut dyn Observer,
}

/// Is told what a job is doing.
pub trait Observer {
    fn step(&mut self, step: Step<'_>);

    /// An event of the search that the last [`Step::Searching`] began.
    fn event(&mut self, _: &Event) {}
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step<'a> {
    /// The first check of the file at this path.
    Checking(&'a str),
    /// During any check: the first member whose verdict is still to come, and how far the check is.
    Awaiting { member: &'a str, done: usize, total: usize },
    /// A check has ended, and no verdict is awaited.
    Checked,
    /// The search for this member's hints.
    Searching(&'a str),
    /// Trimming this member, or finding its contract.
    Working(&'a str),
    /// The check of the file at this path, with its changes in it.
    Rechecking(&'a str),
    /// The check of what the proofs of the file at this path rest on.
    Establishing(&'a str),
    /// One of the checks under other seeds of the solver, which show whether proofs are brittle.
    Seeding { done: u32, total: u32 },
}

/// What keeps a job from working on a file.
#[derive(Debug, thiserror::Error)]
pub enum FileError {
    /// The file is at fault. Other files may still be worked on.
    #[error("{0}")]
    Input(String),
    #[error(transparent)]
    Verifier(#[from] VerifierError),
}

impl<V: Verifier, C: Clock> Job<'_, V, C> {
    pub(crate) fn open<'w, 'l>(
        &self,
        workspace: &'w mut Workspace<'l>,
        target: FileId,
    ) -> Result<View<'w, 'l>, FileError> {
        let files = workspace.layout.program(target).map_err(FileError::Input)?;
        let evidence = self.no_evidence(&workspace.current.select(&files));
        Ok(View { workspace, files, evidence })
    }

    pub(crate) fn no_evidence(&self, snapshot: &Snapshot) -> Evidence {
        Evidence::new(snapshot, &self.options, Priority::Interactive)
    }

    /// When work on the next member has to end. While other work waits, it gets half of what is left.
    pub(crate) fn end_of_turn(&self, is_last_member: bool) -> Duration {
        let now = self.clock.now();
        let Some(limit) = self.limit else { return now + MEMBER_TIME };
        let left = limit.saturating_sub(now);
        now + if is_last_member && !self.has_more_files { left } else { left / 2 }
    }

    /// The same for one of `members` that wait, itself included. Halving for each of many would
    /// leave the last ones no time at all.
    pub(crate) fn end_of_share(&self, members: usize, is_last_member: bool) -> Duration {
        let (now, end) = (self.clock.now(), self.end_of_turn(is_last_member));
        match (self.limit, u32::try_from(members)) {
            (Some(limit), Ok(count @ 3..)) => {
                end.min(now + limit.saturating_sub(now) / (count + 2) * 2)
            }
            _ => end,
        }
    }

    /// When the check of a final text has to end.
    pub(crate) fn end_of_grace(&self) -> Option<Duration> {
        self.limit.map(|limit| limit + GRACE)
    }

    /// Checks `members`, and tells the observer which of them Dafny has come to.
    pub(crate) async fn check(
        &mut self,
        evidence: &mut Evidence,
        scope: Scope,
        on_verdict: &mut dyn FnMut(&MemberVerdict),
    ) -> Result<Report, VerifierError> {
        let snapshot = evidence.snapshot().clone();
        let mut awaited = match &scope {
            Scope::Members(names) => names.clone(),
            Scope::Everything => Selection::everything().names_in(&snapshot, TARGET),
            Scope::Resolve => Vec::new(),
        };
        // Dafny says nothing of most other declarations.
        awaited.retain(|name| snapshot.find(name).is_some_and(|id| snapshot.body(id).is_some()));
        let (total, mut arrived, mut next) = (awaited.len(), HashSet::new(), 0);
        let mut announce = |verdict_on: Option<&str>| {
            let was_awaited =
                verdict_on.is_none() || verdict_on == awaited.get(next).map(String::as_str);
            arrived.extend(verdict_on.map(str::to_owned));
            while awaited.get(next).is_some_and(|name| arrived.contains(name)) {
                next += 1;
            }
            if was_awaited && let Some(member) = awaited.get(next) {
                self.observer.step(Step::Awaiting { member, done: next, total });
            }
        };
        announce(None);
        let mut listen = |verdict: &MemberVerdict| {
            announce(Some(&verdict.name));
            on_verdict(verdict);
        };
        let report = evidence.check(self.verifier, scope, &mut listen).await;
        self.observer.step(Step::Checked);
        report
    }

    /// Checks those of `members` that have no verdict in this text. False if `end` comes first.
    pub(crate) async fn check_until(
        &mut self,
        end: Option<Duration>,
        evidence: &mut Evidence,
        members: &[String],
    ) -> Result<bool, VerifierError> {
        let unasked = evidence.unasked(members);
        if unasked.is_empty() {
            return Ok(true);
        }
        let (clock, mut ignore) = (self.clock, |_: &MemberVerdict| {});
        let checked =
            until(clock, end, self.check(evidence, Scope::Members(unasked), &mut ignore)).await;
        Ok(checked.transpose()?.is_some())
    }

    /// Tests the proofs of `members` for vacuity, and checks what they use, for as long as there is
    /// time. Whatever is left unchecked stays a condition of those proofs.
    pub(crate) async fn establish(
        &mut self,
        view: &mut View<'_, '_>,
        members: &[String],
    ) -> Result<(), VerifierError> {
        let end = self.end_of_establishing();
        let probing = view.evidence.probe_for_vacuity(self.verifier, members);
        until(self.clock, end, probing).await.transpose()?;
        let dependencies = view.evidence.unchecked_dependencies(members);
        if !dependencies.is_empty() {
            self.observer.step(Step::Establishing(&view.path()));
            self.check_until(end, &mut view.evidence, &dependencies).await?;
        }
        Ok(())
    }

    /// A run with no limit on whole files takes the time that it needs. One on named members is
    /// after their hints, and does not wait for a codebase. A tenth is kept for ending on time.
    fn end_of_establishing(&self) -> Option<Duration> {
        let for_named =
            |count: usize| MEMBER_TIME.saturating_mul(u32::try_from(count).unwrap_or(u32::MAX));
        let limit = self.limit.or(self.selection.count().map(for_named))?;
        let now = self.clock.now();
        let left = (limit / 10 * 9).saturating_sub(now);
        let end = now + GRACE.max(if self.has_more_files { left / 2 } else { left });
        Some(self.end_of_grace().map_or(end, |last| end.min(last)))
    }
}

/// Fails with Dafny's first error, if it cannot read the program.
pub(crate) fn ensure_resolved(view: &View<'_, '_>, report: &Report) -> Result<(), FileError> {
    let first_error = report.diagnostics.iter().find(|diagnostic| diagnostic.is_error());
    let (false, Some(error)) = (report.resolved, first_error) else { return Ok(()) };
    let place = error.location.map(|at| {
        let file = &view.snapshot().sources()[at.file];
        format!("{}:{}: ", file.name, LineIndex::new(&file.text).line(at.span.start) + 1)
    });
    let (path, place) = (view.path(), place.unwrap_or_default());
    Err(FileError::Input(format!("Dafny cannot parse or resolve {path}: {place}{}", error.message)))
}
