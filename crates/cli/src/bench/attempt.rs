//! One task under one set-up: the search, within its budget, and then the cold run.

use std::cell::Cell;
use std::panic::AssertUnwindSafe;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use laurel_core::event::{Event, Origin, Repair};
use laurel_core::examples::Codebase;
use laurel_core::propose::{Proposer, Site, Suggestion};
use laurel_core::repair::{Job, Outcome, Settings, Tools, repair};
use laurel_core::source::SourceFile;
use laurel_core::verify::{MemberVerdict, Query, Report, Verdict, Verifier, VerifierError};
use laurel_proxy::dafny::Checker;
use laurel_proxy::model::Client;
use laurel_syntax::LineIndex;
use laurel_synth::Synthesiser;

use super::dafny::{Checkers, query, shortfall};
use super::record::{FoundHint, Measurement, Setup, Status};
use super::task::Task;

/// Told of each event, with the seconds and the checks spent so far.
pub(super) type Watcher<'a> = &'a mut dyn FnMut(&Event, f64, usize);

/// Fails only if Dafny cannot be run at all, when no other task would fare better.
pub(super) async fn measure(
    checkers: &Checkers,
    model: Option<&Client>,
    setup: &Setup,
    task: &Task,
    watcher: Watcher<'_>,
) -> Result<Measurement, VerifierError> {
    checkers.warm.warm_up().await?;
    let verifier = Counted { checker: &checkers.warm, checks: Cell::new(0) };
    let (started, mut result) = (Instant::now(), Measurement::default());
    let mut search =
        Search { verifier: &verifier, model, setup, task, started, result: &mut result, watcher };
    let limit = setup.time_limit.map_or(Duration::MAX, Duration::from_secs);
    // A bug that one task sets off must not end a run of hours.
    let ended = tokio::time::timeout(limit, AssertUnwindSafe(search.run()).catch_unwind()).await;
    let elapsed = started.elapsed();
    let ended = match ended {
        Ok(Err(_)) => Err(Failure::Task(Status::Error, Some("Laurel panicked".to_owned()))),
        Ok(Ok(ended)) if elapsed <= limit => ended,
        _ => Err(Failure::Task(Status::OutOfTime, None)),
    };
    let confirmed = match ended {
        Ok(files) => confirm(&checkers.cold, &files, task.member.as_deref()).await,
        Err(failure) => Err(failure),
    };
    let (status, error) = match confirmed {
        Ok(()) => (Status::Solved, result.error),
        Err(Failure::Verifier(error @ VerifierError::Unavailable(_))) => return Err(error),
        Err(Failure::Verifier(error)) => (Status::Error, Some(error.to_string())),
        Err(Failure::Task(_, None)) if result.error.is_some() => (Status::Error, result.error),
        Err(Failure::Task(status, error)) => (status, error),
    };
    Ok(Measurement {
        status,
        error,
        seconds: elapsed.as_millis() as f64 / 1000.0,
        checks: verifier.checks.get(),
        rank: result.rank.filter(|_| status == Status::Solved),
        ..result
    })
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

async fn confirm(
    cold: &Checker,
    files: &[SourceFile],
    member: Option<&str>,
) -> Result<(), Failure> {
    match shortfall(&cold.run(&query(files, member), |_| {}).await?) {
        Some(reason) => Err(Failure::Task(Status::Unconfirmed, Some(reason))),
        None => Ok(()),
    }
}

struct Search<'a, 'w> {
    verifier: &'a Counted<'a>,
    model: Option<&'a Client>,
    setup: &'a Setup,
    task: &'a Task,
    started: Instant,
    result: &'a mut Measurement,
    watcher: Watcher<'w>,
}

impl Search<'_, '_> {
    /// Gives the repaired files. It stops at the first member that it cannot repair.
    async fn run(&mut self) -> Result<Vec<SourceFile>, Failure> {
        let mut files = self.task.files.clone();
        let asked = query(&files, self.task.member.as_deref());
        let report = self.verifier.check(&asked, &mut |_| {}).await?;
        let failing = report.members.iter().filter(|member| member.verdict != Verdict::Proved);
        let failing: Vec<&MemberVerdict> = failing.collect();
        self.result.dafny_error = shortfall(&report);
        if failing.is_empty() {
            let error = self.result.dafny_error.clone();
            let status = if error.is_some() { Status::Error } else { Status::PassesWithout };
            return Err(Failure::Task(status, error));
        }
        for member in failing {
            let report = (files == self.task.files).then_some(&report);
            match self.search(&files, &member.name, report).await? {
                Outcome::Repaired(patch) => files = patch.files().to_vec(),
                Outcome::AlreadyProved { .. } => {}
                Outcome::NoHint | Outcome::Explained(_) if self.checks_left() == Some(0) => {
                    return Err(Failure::Task(Status::OutOfChecks, None));
                }
                Outcome::NoHint => return Err(Failure::Task(Status::NoHint, None)),
                Outcome::Explained(cause) => {
                    let why = format!("{} {}", cause.kind.headline(), cause.message);
                    return Err(Failure::Task(Status::NoHint, Some(why)));
                }
                Outcome::CannotStart(why) => return Err(Failure::Task(Status::NoHint, Some(why))),
            }
        }
        Ok(files)
    }

    async fn search(
        &mut self,
        files: &[SourceFile],
        member: &str,
        report: Option<&Report>,
    ) -> Result<Outcome, VerifierError> {
        let settings = self.settings();
        let examples = Codebase::new(&self.task.examples);
        let job = Job { files, member, report, examples: examples.except(&[]), settings };
        let proposer: &dyn Proposer = if self.setup.synthesiser { &Synthesiser } else { &Silent };
        let tools = Tools { verifier: self.verifier, model: self.model, proposer };
        let mut origins = Vec::new();
        let mut on_event = |event: Event| {
            let (seconds, checks) = (self.started.elapsed(), self.verifier.checks.get());
            (self.watcher)(&event, seconds.as_secs_f64(), checks);
            match event {
                Event::Placed(_) => self.result.placeholder = true,
                Event::ModelFailed(error) => self.result.error = Some(error),
                Event::Proposed(proposals) => {
                    self.result.candidates += proposals.len();
                    origins.extend(proposals.into_iter().map(|proposal| proposal.origin));
                }
                _ => {}
            }
        };
        let outcome = repair(job, tools, &mut on_event).await?;
        if let Outcome::Repaired(patch) = &outcome {
            let hints = found_hints(files, &origins, patch.repair());
            let rank = hints.iter().map(|hint| hint.rank).max().unwrap_or_default();
            *self.result.rank.get_or_insert(0) += rank;
            self.result.hints.extend(hints);
        }
        Ok(outcome)
    }

    fn settings(&self) -> Settings {
        let usual = Settings::default();
        let model = self.setup.model.as_ref();
        Settings {
            variant: model.map_or(usual.variant, |model| model.variant),
            samples: model.map_or(usual.samples, |model| model.samples),
            seed: model.map_or(usual.seed, |model| model.seed),
            follow_ups: model.map_or(0, |model| model.follow_ups),
            max_checks: self.checks_left().unwrap_or(usual.max_checks),
            own_file_examples: self.setup.own_file_examples,
            // The cold run covers all that the task asks for.
            check_dependencies: false,
            ..usual
        }
    }

    fn checks_left(&self) -> Option<usize> {
        self.setup.max_checks.map(|most| most.saturating_sub(self.verifier.checks.get()))
    }
}

/// `origins` has an entry for each proposal of the search.
fn found_hints(files: &[SourceFile], origins: &[Origin], repair: &Repair) -> Vec<FoundHint> {
    let hints = repair.hints.iter().map(|hint| {
        let synthesised = |origin: &&Origin| matches!(origin, Origin::Synthesiser(_));
        let lines = LineIndex::new(&files[hint.location.file].text);
        FoundHint {
            text: hint.proposal.text.clone(),
            member: repair.member.clone(),
            line: lines.line(hint.location.span.start) + 1,
            origin: hint.proposal.origin.clone(),
            rank: match hint.proposal.origin {
                Origin::Model(sample) => sample,
                Origin::Synthesiser(_) => origins[..=hint.index].iter().filter(synthesised).count(),
            },
        }
    });
    hints.collect()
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

/// Stands in for the synthesiser when the model is measured alone.
struct Silent;

impl Proposer for Silent {
    fn suggest<'a>(&'a self, _: Site<'a>) -> Box<dyn Iterator<Item = Suggestion> + 'a> {
        Box::new(std::iter::empty())
    }
}
