//! Repairing one file: ask Dafny, repair each failing member in turn, and check the result whole.

use std::path::Path;
use std::time::Duration;

use laurel_core::diagnostic::Diagnostic;
use laurel_core::event::{Cause, Event};
use laurel_core::model::{Model, ModelError, Prompt};
use laurel_core::repair::{Job, Outcome, Settings, Tools, repair};
use laurel_core::source::{Location, SourceFile};
use laurel_core::standing::{dependencies, leans_on};
use laurel_core::verify::{Query, Report, Scope, Verdict, VerifierError};
use laurel_proxy::dafny::Checker;
use laurel_proxy::model::{self, Meter};
use laurel_syntax::{Declaration, Program};
use laurel_synth::Synthesiser;
use tokio::time::{Instant, timeout, timeout_at};

use super::outcome::{CauseOutcome, FileOutcome, MemberOutcome, Remark, Status};
use super::partial::Partial;
use super::selection::Selection;
use super::workspace::{View, Workspace};

/// The time for one member when the run has no deadline.
const MEMBER_TIME: Duration = Duration::from_secs(120);
/// How far past the deadline the last check of a file may run.
const GRACE: Duration = Duration::from_secs(3);
/// A program's target is its first file.
const TARGET: usize = 0;

pub(crate) trait Observer {
    fn step(&mut self, step: &str);
    fn event(&mut self, event: &Event);
}

pub(crate) struct Driver<'a> {
    pub(crate) checker: &'a Checker,
    pub(crate) model: Option<&'a model::Client>,
    pub(crate) settings: &'a Settings,
    pub(crate) selection: &'a Selection,
    pub(crate) deadline: Option<Instant>,
    pub(crate) observer: &'a mut dyn Observer,
}

impl Driver<'_> {
    /// Repairs `target` in the workspace. Both that and `outcome` are kept up to date, so dropping
    /// the future loses nothing that was found. An `Err` means that Dafny cannot be run at all.
    pub(crate) async fn file(
        &mut self,
        workspace: &mut Workspace,
        target: &Path,
        is_last: bool,
        outcome: &mut FileOutcome,
    ) -> Result<(), VerifierError> {
        let problem = match workspace.project.program(target) {
            Ok(program) => match self.program(workspace.view(program), is_last, outcome).await {
                Ok(()) => return Ok(()),
                Err(error @ VerifierError::Unavailable(_)) => return Err(error),
                Err(error) => format!("{}: {error}", outcome.path),
            },
            Err(error) => format!("{error:#}"),
        };
        outcome.problems.push(Remark::new(None, problem));
        Ok(())
    }

    async fn program(
        &mut self,
        mut view: View<'_>,
        is_last: bool,
        outcome: &mut FileOutcome,
    ) -> Result<(), VerifierError> {
        let files = view.files();
        let wanted = self.selection.members_of(&files[TARGET].text);
        let scope = match files.len() == 1 && self.selection.is_everything() {
            true => Scope::Everything,
            false => Scope::Members(with_dependencies(&files, wanted.iter().map(|m| &m.name))),
        };
        self.observer.step(&format!("Checking {}", outcome.path));
        let Some(report) = self.check(&files, scope, Duration::ZERO).await? else { return Ok(()) };
        self.record(&view, &files, &wanted, &report, outcome);

        let mut failing: Vec<_> =
            outcome.members.iter_mut().filter(|m| m.status == Status::Unproved).collect();
        let (count, mut repairs) = (failing.len(), 0);
        for (number, member) in failing.iter_mut().enumerate() {
            let time = self.time_for_member(is_last && number + 1 == count);
            self.member(&mut view, (repairs == 0).then_some(&report), time, member).await?;
            repairs += usize::from(member.status == Status::Repaired);
        }
        // A lone member's repair was confirmed on this very text.
        if repairs > 0 && outcome.members.iter().filter(|member| member.holds()).count() > 1 {
            self.observer.step(&format!("Checking {} with its hints", outcome.path));
            self.recheck(&view, report, &mut outcome.members).await?;
        }
        Ok(())
    }

    /// Takes down what Dafny says of the file before any repair.
    fn record(
        &self,
        view: &View<'_>,
        files: &[SourceFile],
        wanted: &[Declaration],
        report: &Report,
        outcome: &mut FileOutcome,
    ) {
        let errors = report.diagnostics.iter().filter(|diagnostic| diagnostic.is_error());
        let errors = errors.map(|error| view.diagnostic(error));
        if !report.resolved {
            outcome.problems.extend(errors);
            let message = format!("Dafny cannot parse or resolve {}", outcome.path);
            return outcome.problems.push(Remark::new(None, message));
        }
        outcome.checked = true;
        outcome.errors.extend(errors);
        let in_target = |it: &&Diagnostic| it.location.is_some_and(|at| at.file == TARGET);
        let warnings = report.diagnostics.iter().filter(|it| !it.is_error()).filter(in_target);
        outcome.warnings.extend(warnings.map(|warning| view.diagnostic(warning)));

        let (program, standings) = (Program::new([&*files[TARGET].text]), leans_on(files, report));
        for Declaration { name, name_span, .. } in wanted {
            let verdict = report.member(name);
            let status = match (verdict.map(|verdict| verdict.verdict), has_body(&program, name)) {
                (Some(Verdict::NotProved | Verdict::OutOfResources), _) => Status::Unproved,
                (_, Some(false) | None) if self.selection.is_everything() => continue,
                // Dafny calls a lemma without a body correct, having proved nothing of its claim.
                (None, _) | (_, Some(false)) => Status::Skipped,
                (Some(Verdict::Proved), _) => Status::Verified,
            };
            let errors = verdict.iter().flat_map(|verdict| &verdict.errors);
            outcome.members.push(MemberOutcome {
                name: name.clone(),
                place: view.place(Location { file: TARGET, span: *name_span }),
                status,
                leans_on: standings.get(name).map(|it| view.reliances(it)).unwrap_or_default(),
                hints: Vec::new(),
                stability: None,
                progress: Vec::new(),
                cause: None,
                errors: errors.map(|error| view.diagnostic(error)).collect(),
                reason: None,
                model_failure: None,
            });
        }
    }

    /// While other work waits, a member gets half of the time that is left.
    fn time_for_member(&self, is_last: bool) -> Duration {
        let Some(deadline) = self.deadline else { return MEMBER_TIME };
        deadline.saturating_duration_since(Instant::now()) / if is_last { 1 } else { 2 }
    }

    async fn member(
        &mut self,
        view: &mut View<'_>,
        report: Option<&Report>,
        time: Duration,
        member: &mut MemberOutcome,
    ) -> Result<(), VerifierError> {
        if time.is_zero() {
            member.status = Status::OutOfTime;
            return Ok(());
        }
        self.observer.step(&format!("Looking for a hint for {}", member.name));
        let (files, examples, settings) = (&view.files(), view.examples(), self.settings.clone());
        let job = Job { files, member: &member.name, report, examples, settings };
        let meter = &Meter::default();
        let model = self.model.map(|client| Metered { client, meter });
        let tools = Tools { verifier: self.checker, model: model.as_ref(), proposer: &Synthesiser };
        let mut partial = Partial::default();
        let mut on_event = |event| {
            self.observer.event(&event);
            match event {
                Event::ModelFailed(reason) => member.model_failure = Some(reason),
                Event::Rechecked(_, stability) => {
                    member.stability =
                        member.stability.into_iter().chain([stability]).min_by_key(|it| it.cost());
                }
                other => partial.note(other),
            }
        };
        let result = timeout(time, repair(job, tools, &mut on_event)).await;
        if member.model_failure.is_none() {
            member.model_failure = meter.fault().map(|fault| fault.0);
        }
        if !matches!(result, Ok(Ok(Outcome::Repaired(_)))) {
            member.progress = partial.hints().map(|hint| view.hint(&hint)).collect();
        }
        match result {
            Ok(Ok(Outcome::Repaired(patch))) => {
                member.status = Status::Repaired;
                member.hints = patch.repair().hints.iter().map(|hint| view.hint(hint)).collect();
                member.leans_on = view.reliances(&patch.repair().leans_on);
                view.apply(&patch);
            }
            Ok(Ok(Outcome::AlreadyProved { leans_on })) => {
                (member.status, member.leans_on) = (Status::Verified, view.reliances(&leans_on));
            }
            Ok(Ok(Outcome::NoHint)) => member.status = Status::NoHint,
            Ok(Ok(Outcome::Explained(Cause { kind, location, message }))) => {
                member.status = Status::Explained;
                member.cause = Some(CauseOutcome { kind, place: view.place(location), message });
            }
            Ok(Ok(Outcome::CannotStart(reason))) => member.reason = Some(reason),
            Ok(Err(error @ VerifierError::Unavailable(_))) => return Err(error),
            Ok(Err(error)) => member.reason = Some(error.to_string()),
            Err(_) => member.status = Status::OutOfTime,
        }
        Ok(())
    }

    /// Gives Dafny the final text, since each verdict so far was on an earlier one. A member that
    /// leaned on one which has since been repaired stops being conditional here.
    async fn recheck(
        &self,
        view: &View<'_>,
        first: Report,
        members: &mut [MemberOutcome],
    ) -> Result<(), VerifierError> {
        let files = view.files();
        let holding: Vec<&String> = members.iter().filter(|m| m.holds()).map(|m| &m.name).collect();
        let mut failing = first.members;
        failing.retain(|it| it.verdict != Verdict::Proved && !holding.contains(&&it.name));
        let mut names = with_dependencies(&files, holding.into_iter());
        names.retain(|name| failing.iter().all(|it| it.name != *name));
        let checked = self.check(&files, Scope::Members(names), GRACE).await?;
        let Some(mut report) = checked else { return Ok(()) };
        report.members.extend(failing);
        let standings = leans_on(&files, &report);
        for member in members.iter_mut().filter(|member| member.holds()) {
            member.leans_on =
                standings.get(&member.name).map(|it| view.reliances(it)).unwrap_or_default();
            if !standings.contains_key(&member.name) {
                member.status = Status::Unstable;
            }
        }
        Ok(())
    }

    /// `None` if the deadline, and then `grace`, runs out first.
    async fn check(
        &self,
        files: &[SourceFile],
        scope: Scope,
        grace: Duration,
    ) -> Result<Option<Report>, VerifierError> {
        let (options, (budget, priority)) = (self.settings.options.clone(), Default::default());
        let query = Query { files: files.to_vec(), scope, options, budget, priority };
        let run = self.checker.run(&query, |_| {});
        match self.deadline.map(|deadline| deadline + grace) {
            Some(end) if end <= Instant::now() => Ok(None),
            Some(end) => timeout_at(end, run).await.ok().transpose(),
            None => run.await.map(Some),
        }
    }
}

/// A search can end while a failing model is still being retried. The meter says why it was silent.
struct Metered<'a> {
    client: &'a model::Client,
    meter: &'a Meter,
}

impl Model for Metered<'_> {
    async fn sample(&self, prompt: &Prompt, count: usize) -> Result<Vec<String>, ModelError> {
        self.client.sample_metered(prompt, count, self.meter).await
    }
}

fn with_dependencies<'a>(
    files: &[SourceFile],
    names: impl Iterator<Item = &'a String>,
) -> Vec<String> {
    let mut names: Vec<String> = names.cloned().collect();
    names.extend(dependencies(files, &names));
    names
}

/// `None` for what is no lemma, method or function.
fn has_body(program: &Program, name: &str) -> Option<bool> {
    let callable = program[program.find(name)?].item.callable()?;
    Some(callable.body.is_some() || callable.value.is_some())
}
