//! `laurel contracts` on Dafny.

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, ensure};
use laurel_contract::{Member, Outcome, Subject, compare, members, propose, strength};
use laurel_core::source::SourceFile;
use laurel_core::verify::{Options, Query, Scope, Verdict, VerifierError};
use laurel_project::{Project, shown};
use laurel_proxy::dafny::{Checker, Config, Trust};
use laurel_proxy::model::Client;
use tokio::time::{Instant, timeout_at};

use super::findings::{Finding, Status};
use super::output::{File, Run};
use super::{MEMBER_TIME, Request};
use crate::fix::selection::Selection;
use crate::fix::terminal::plain;
use crate::{installation, signal};

pub(super) async fn run(arguments: Request) -> Result<ExitCode> {
    let projects = laurel_project::load(&arguments.paths, &arguments.flags)?;
    let selection = Selection::new(&projects, &arguments.member)?;
    let reference = arguments.reference.as_deref().map(laurel_project::read).transpose()?;
    let model = arguments.model.client()?;
    let installation = installation::find(arguments.dafny.clone()).await?;
    let deadline = arguments.time_limit.map(|limit| Instant::now() + limit);
    let mut run = Run::new(Some(installation.version.to_string()));
    let work = async {
        for mut project in projects {
            let trust =
                Trust::Trusted { flags: project.flags.clone(), project: project.config.clone() };
            let checker =
                &Checker::new(installation.clone(), Config { trust, ..Config::trusted() })?;
            let is_named = !arguments.member.is_empty();
            let worker = Worker {
                checker,
                model: model.as_ref(),
                reference: reference.as_deref(),
                selection: &selection,
                is_named,
                deadline,
            };
            let mut targets = project.targets.clone();
            // A file comes after those that it needs, so that it sees their new contracts.
            targets.sort_by_cached_key(|target| project.program(target).map_or(0, |it| it.len()));
            for target in targets {
                run.files.push(File::new(&shown(&target), None));
                let file = run.files.last_mut().expect("it was just added");
                file.problem = worker
                    .file(&mut project, &target, file)
                    .await
                    .err()
                    .map(|it| format!("{it:#}"));
            }
        }
        anyhow::Ok(())
    };
    let stopped = tokio::select! {
        done = work => done.map(|()| None)?,
        code = signal::stop()? => Some(code),
    };
    for Finding { name, broken_callers, .. } in run.members() {
        for caller in broken_callers {
            eprintln!(
                "warning: with the contract of {}, its caller {} no longer verifies",
                plain(name),
                plain(caller)
            );
        }
    }
    let summary = format!(
        "Dafny {}: contracts proposed for {} of {} methods and functions.",
        installation.version,
        run.members().filter(|it| it.status == Status::Proposed).count(),
        run.members().count()
    );
    run.conclude(&arguments, stopped, &summary, Finding::is_settled)
}

struct Worker<'a> {
    checker: &'a Checker,
    model: Option<&'a Client>,
    reference: Option<&'a str>,
    selection: &'a Selection,
    is_named: bool,
    deadline: Option<Instant>,
}

impl Worker<'_> {
    async fn file(
        &self,
        project: &mut Project,
        target: &Path,
        file: &mut File<Finding>,
    ) -> Result<()> {
        let program = project.program(target)?;
        let mut files: Vec<SourceFile> =
            program.iter().map(|&it| project.files[it].clone()).collect();
        let original = files[0].text.clone();
        let report = self.checker.run(&query(&files, Scope::Resolve), |_| {}).await?;
        if let Some(error) = report.diagnostics.iter().find(|it| it.is_error()) {
            return Err(crate::trim::unresolved(&file.path, &files, error));
        }
        let asked: Vec<String> =
            self.selection.members_of(&original).into_iter().map(|it| it.name).collect();
        let mut all = members(&original);
        if let Some(other) =
            asked.iter().find(|name| self.is_named && all.iter().all(|it| it.name != **name))
        {
            return Err(anyhow!("{other} is not a method or a function with a body"));
        }
        all.retain(|it| asked.contains(&it.name) && (self.is_named || it.has_interface));
        for (done, member) in all.iter().enumerate() {
            eprintln!("Working on {}", plain(&member.name));
            // While others wait, a member gets half of the time that is left.
            let share = |end: Instant| {
                Instant::now()
                    + end.saturating_duration_since(Instant::now())
                        / if done + 1 < all.len() { 2 } else { 1 }
            };
            let mut finding = Finding::new(&member.name);
            let work = self.member(&mut files, member, &mut finding);
            timeout_at(self.deadline.map_or(Instant::now() + MEMBER_TIME, share), work)
                .await
                .unwrap_or(Ok(()))?;
            finding.print();
            file.members.push(finding);
            project.files[program[0]].text.clone_from(&files[0].text);
            file.propose(target, &original, files[0].text.clone());
        }
        // A caller that got a contract of its own may have been mended by it.
        let proved: Vec<String> = file
            .members
            .iter()
            .filter(|it| it.status == Status::Proposed)
            .map(|it| it.name.clone())
            .collect();
        let broken = file.members.iter().flat_map(|it| it.broken_callers.clone());
        let last = self
            .checker
            .run(&query(&files, Scope::Members(broken.chain(proved.clone()).collect())), |_| {})
            .await?;
        let fails =
            |name: &String| last.member(name).is_none_or(|it| it.verdict != Verdict::Proved);
        for finding in &mut file.members {
            finding.broken_callers.retain(fails);
            if proved.contains(&finding.name) && fails(&finding.name) {
                finding.status = Status::Unproved;
            }
        }
        Ok(())
    }

    async fn member(
        &self,
        files: &mut Vec<SourceFile>,
        member: &Member,
        finding: &mut Finding,
    ) -> Result<()> {
        let subject_in = |files: &[SourceFile]| {
            Subject::new(files, &member.name, &Options::default()).map_err(|why| anyhow!(why))
        };
        let mut subject = subject_in(files)?;
        // A contract that is being compared stays as it is.
        if !member.has_postcondition || (self.is_named && self.reference.is_none()) {
            let outcome = match propose(self.checker, self.model, &subject).await {
                Err(VerifierError::Crashed(why)) => {
                    Outcome { proposal: Err(why), flaws: Vec::new(), model_failure: None }
                }
                other => other?,
            };
            if let Some(new) = finding.take(outcome) {
                *files = new;
                subject = subject_in(files)?;
            }
        }
        if finding.status != Status::Proposed && member.has_postcondition {
            let report = self
                .checker
                .run(&query(files, Scope::Members(vec![member.name.clone()])), |_| {})
                .await?;
            let is_proved =
                report.member(&member.name).is_some_and(|it| it.verdict == Verdict::Proved);
            (finding.status, finding.strength) =
                (if is_proved { Status::Verified } else { Status::Unproved }, strength(&subject));
            finding.leans_on = laurel_core::standing::leans_on(files, &report)
                .into_values()
                .flatten()
                .map(|it| it.what)
                .collect();
        }
        let Some(text) = self.reference else { return Ok(()) };
        let reference = subject_in(&[SourceFile::new("", text)]).context("in the reference")?;
        ensure!(
            subject.has_signature_of(&reference),
            "in the reference, {} has other parameters or results",
            member.name
        );
        finding.comparison = Some(
            compare(self.checker, &subject, &subject.contract(), &reference.contract()).await?,
        );
        Ok(())
    }
}

fn query(files: &[SourceFile], scope: Scope) -> Query {
    let (options, budget, priority) = Default::default();
    Query { files: files.to_vec(), scope, options, budget, priority }
}
