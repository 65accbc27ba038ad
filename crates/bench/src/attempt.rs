//! One task under one set-up: the job that `laurel fix` runs, within its budget, and then the cold run.

use std::cell::Cell;
use std::panic::AssertUnwindSafe;
use std::time::Duration;

use futures_util::FutureExt;
use laurel_core::event::{Event, Origin, Repair};
use laurel_core::propose::{Proposer, Silent};
use laurel_core::repair::Settings;
use laurel_core::verify::{MemberVerdict, Options, Query, Report, Verifier, VerifierError};
use laurel_proxy::dafny::Checker;
use laurel_proxy::model::Client;
use laurel_syntax::Snapshot;
use laurel_synth::Synthesiser;
use laurel_terminal::clock::Stopwatch;
use laurel_workspace::fix::{self, FileOutcome, Search};
use laurel_workspace::{
    Change, Clock, FileError, Job, Observer, OneProgram, Selection, Step, Withheld, Workspace,
};

use crate::confirm;
use crate::dafny::Checkers;
use crate::record::{FoundHint, Measurement, Setup, Status};
use crate::task::Task;

/// The limit under a budget of checks, whose result must not depend on the machine's speed. A job
/// with no limit at all would give each member two minutes.
const UNTIMED: Duration = Duration::from_secs(7 * 24 * 60 * 60);

/// Told of each event, with the seconds and the checks spent so far.
pub(crate) type Watcher<'a> = &'a mut dyn FnMut(&Event, f64, usize);

pub(crate) struct Attempt {
    pub(crate) result: Measurement,
    /// The task's file with the repair that the job offered, whatever the cold run made of it.
    pub(crate) patched: Option<String>,
}

/// Fails only if Dafny cannot be run at all, when no other task would fare better.
pub(crate) async fn measure(
    checkers: &Checkers,
    model: Option<&Client>,
    setup: &Setup,
    task: &Task,
    watcher: Watcher<'_>,
) -> Result<Attempt, VerifierError> {
    checkers.warm.warm_up().await?;
    let verifier = &Counted { checker: &checkers.warm, checks: Cell::new(0) };
    let all_files = [&task.files[..], &task.examples].concat();
    let names = all_files.iter().map(|file| file.name.clone()).collect();
    let layout = OneProgram { names, program_files: task.files.len() };
    let clock = &Stopwatch::start();
    let mut workspace = Workspace::new(Snapshot::new(all_files), &layout);
    let mut tracker = Tracker {
        verifier,
        clock,
        watcher,
        result: Measurement::default(),
        origins: Vec::new(),
        repairs: Vec::new(),
    };
    let limit = setup.time_limit.map_or(UNTIMED, Duration::from_secs);
    let mut job = Job {
        verifier,
        clock,
        limit: Some(limit),
        options: Options::default(),
        selection: &task
            .member
            .clone()
            .map_or(Selection::everything(), |member| Selection::of([member])),
        has_more_files: false,
        observer: &mut tracker,
    };
    let proposer: &dyn Proposer = if setup.synthesiser { &Synthesiser } else { &Silent };
    let checks_left = || setup.max_checks.map(|most| most.saturating_sub(verifier.checks.get()));
    let search = Search { proposer, model, settings: &|| settings(setup, checks_left()) };
    let mut outcome = FileOutcome::default();
    let repairing = async {
        job.repair_file(&mut workspace, 0, &search, &mut outcome).await?;
        Ok::<_, FileError>(job.final_check(&workspace).await?)
    };
    // A bug that one task sets off must not end a run of hours.
    let changes = AssertUnwindSafe(repairing).catch_unwind().await;
    let elapsed = clock.now();
    let patched = match changes {
        Err(_) => Err(Failure::Task(Status::Error, Some("Laurel panicked".to_owned()))),
        Ok(Err(FileError::Verifier(error))) => Err(Failure::Verifier(error)),
        Ok(Err(FileError::Input(why))) => Err(Failure::Task(Status::Error, Some(why))),
        Ok(Ok(changes)) => failure(&outcome, checks_left()).map_or_else(|| new_text(&changes), Err),
    };
    let result = tracker.into_measurement(&outcome);
    let (confirmed, patched) = match patched {
        Err(failure) => (Err(failure), None),
        Ok(text) if elapsed > limit => (Err(Failure::Task(Status::OutOfTime, None)), text),
        Ok(Some(text)) => (confirm_repair(&checkers.cold, task, &text).await, Some(text)),
        Ok(None) => (confirm_unaided(&checkers.cold, task).await, None),
    };
    let (status, error) = match confirmed {
        Ok(()) => (Status::Solved, result.error),
        Err(Failure::Verifier(error @ VerifierError::Unavailable(_))) => return Err(error),
        Err(Failure::Verifier(error)) => (Status::Error, Some(error.to_string())),
        Err(Failure::Task(_, None)) if result.error.is_some() => (Status::Error, result.error),
        Err(Failure::Task(status, error)) => (status, error),
    };
    let result = Measurement {
        status,
        error,
        seconds: elapsed.as_millis() as f64 / 1000.0,
        checks: verifier.checks.get(),
        unaided: status == Status::Solved && patched.is_none(),
        rank: result.rank.filter(|_| status == Status::Solved),
        ..result
    };
    Ok(Attempt { result, patched })
}

/// The task's file as it passed the final check, or `None` if the job left it alone.
fn new_text(changes: &[Change]) -> Result<Option<String>, Failure> {
    match changes.first().map(|change| &change.verdict) {
        None => Ok(None),
        Some(Ok(checked)) => Ok(Some(checked.new_text().to_owned())),
        Some(Err(Withheld::OutOfTime)) => Err(Failure::Task(Status::OutOfTime, None)),
        Some(Err(why)) => Err(Failure::Task(Status::Unconfirmed, Some(why.to_string()))),
    }
}

enum Failure {
    Task(Status, Option<String>),
    Verifier(VerifierError),
}

impl From<VerifierError> for Failure {
    fn from(error: VerifierError) -> Self {
        Self::Verifier(error)
    }
}

/// Why the file is not repaired, if it is not. The first member that is left decides.
fn failure(outcome: &FileOutcome, checks_left: Option<usize>) -> Option<Failure> {
    if let Some(error) = outcome.problems.iter().chain(&outcome.errors).next() {
        return Some(Failure::Task(Status::Error, Some(error.message.clone())));
    }
    let is_left =
        |member: &&fix::MemberOutcome| !member.holds() && member.status != fix::Status::Skipped;
    let Some(member) = outcome.members.iter().find(is_left) else {
        return (!outcome.checked).then_some(Failure::Task(Status::OutOfTime, None));
    };
    let cause =
        member.cause.as_ref().map(|cause| format!("{} {}", cause.kind.headline(), cause.message));
    Some(match member.status {
        fix::Status::OutOfTime => Failure::Task(Status::OutOfTime, None),
        fix::Status::Unstable => Failure::Task(
            Status::Unconfirmed,
            Some(format!("{}: it fails once all the hints are in", member.name)),
        ),
        _ if checks_left == Some(0) => Failure::Task(Status::OutOfChecks, None),
        _ => Failure::Task(Status::NoHint, cause.or(member.reason.clone())),
    })
}

fn settings(setup: &Setup, checks_left: Option<usize>) -> Settings {
    let (usual, model) = (Settings::default(), setup.model.as_ref());
    Settings {
        variant: model.map_or(usual.variant, |model| model.variant),
        samples: model.map_or(usual.samples, |model| model.samples),
        seed: model.map_or(usual.seed, |model| model.seed),
        follow_ups: model.map_or(0, |model| model.follow_ups),
        max_checks: checks_left.unwrap_or(usual.max_checks),
        own_file_examples: setup.own_file_examples,
        ..usual
    }
}

async fn confirm_repair(cold: &Checker, task: &Task, patched: &str) -> Result<(), Failure> {
    match confirm::shortfall(cold, task, patched).await? {
        Some(reason) => Err(Failure::Task(Status::Unconfirmed, Some(reason))),
        None => Ok(()),
    }
}

/// That the job found nothing to repair is no more proof than a repair is.
async fn confirm_unaided(cold: &Checker, task: &Task) -> Result<(), Failure> {
    match confirm::shortfall(cold, task, &task.files[0].text).await? {
        Some(reason) => {
            let why = format!("no repair was sought, but a cold run disagrees: {reason}");
            Err(Failure::Task(Status::Error, Some(why)))
        }
        None if task.count_unaided => Ok(()),
        None => Err(Failure::Task(Status::PassesWithout, None)),
    }
}

/// Takes down what the searches of one task propose and find.
struct Tracker<'a, 'w> {
    verifier: &'a Counted<'a>,
    clock: &'a Stopwatch,
    watcher: Watcher<'w>,
    result: Measurement,
    /// One for each proposal of the search in hand.
    origins: Vec<Origin>,
    /// Each with the rank of each of its hints.
    repairs: Vec<(Repair, Vec<usize>)>,
}

impl Observer for Tracker<'_, '_> {
    fn step(&mut self, step: Step<'_>) {
        if let Step::Searching(_) = step {
            self.origins.clear();
        }
    }

    fn event(&mut self, event: &Event) {
        (self.watcher)(event, self.clock.now().as_secs_f64(), self.verifier.checks.get());
        match event {
            Event::Placed(_) => self.result.placeholder = true,
            Event::ModelFailed(error) => self.result.error = Some(error.clone()),
            Event::Proposed(proposals) => {
                self.result.candidates += proposals.len();
                self.origins.extend(proposals.iter().map(|proposal| proposal.origin.clone()));
            }
            Event::Repaired(repair) => {
                let ranks = repair.hints.iter().map(|hint| self.rank(hint.index)).collect();
                self.repairs.push((repair.clone(), ranks));
            }
            _ => {}
        }
    }
}

impl Tracker<'_, '_> {
    /// The number of a model's reply, or a proposal's place among the synthesiser's. A hint that
    /// was never one candidate among others comes after them all.
    fn rank(&self, proposal: usize) -> usize {
        let is_synthesised = |origin: &&Origin| matches!(origin, Origin::Synthesiser(_));
        match self.origins.get(proposal) {
            Some(Origin::Model(sample)) => *sample,
            _ => self.origins.iter().take(proposal).filter(is_synthesised).count() + 1,
        }
    }

    fn into_measurement(self, outcome: &FileOutcome) -> Measurement {
        let mut result = self.result;
        for member in &outcome.members {
            if let Some(error) = member.errors.first() {
                result.dafny_error.get_or_insert(format!("{}: {}", member.name, error.message));
            }
            let found = self.repairs.iter().find(|(repair, _)| repair.member == member.name);
            let Some((repair, ranks)) = found else { continue };
            *result.rank.get_or_insert(0) += ranks.iter().max().unwrap_or(&0);
            for ((hint, shown), &rank) in repair.hints.iter().zip(&member.hints).zip(ranks) {
                result.hints.push(FoundHint {
                    text: shown.text.clone(),
                    member: member.name.clone(),
                    line: shown.place.line,
                    origin: hint.proposal.origin.clone(),
                    rank,
                });
            }
        }
        result
    }
}

struct Counted<'a> {
    checker: &'a Checker,
    checks: Cell<usize>,
}

impl Verifier for Counted<'_> {
    async fn check(
        &self,
        query: &Query,
        on_verdict: &mut dyn FnMut(&MemberVerdict),
    ) -> Result<Report, VerifierError> {
        self.checks.set(self.checks.get() + 1);
        self.checker.check(query, on_verdict).await
    }
}
