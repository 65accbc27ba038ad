//! `laurel contracts` on Dafny.

use std::process::ExitCode;

use anyhow::Result;
use laurel_core::verify::DafnyVersion;
use laurel_proxy::dafny::Checker;
use laurel_proxy::model::Client;
use laurel_syntax::FileId;
use laurel_terminal::clock::Stopwatch;
use laurel_terminal::installation;
use laurel_terminal::plain;
use laurel_workspace::contracts::{self, Finding, Status};
use laurel_workspace::{FileError, Job, Workspace};

use super::Request;
use super::output::{File, Run};
use crate::batch::selection::select;
use crate::batch::{Batch, Ending, Work};

pub(super) async fn run(arguments: Request) -> Result<ExitCode> {
    let projects = laurel_project::load(&arguments.paths, &arguments.flags)?;
    let selection = select(&projects, &arguments.member)?;
    let reference = arguments.reference.as_deref().map(laurel_project::read).transpose()?;
    let model = arguments.model.client()?;
    let installation = installation::find(arguments.dafny.clone()).await?;
    let batch = Batch {
        projects: &projects,
        selection: &selection,
        installation: &installation,
        limit: arguments.time_limit,
        write: arguments.write,
        link: None,
    };
    let request = contracts::Request { model: model.as_ref(), reference: reference.as_deref() };
    let Ending { files, stopped, error } = batch.run(&request).await?;
    if let Some(error) = error {
        return Err(error);
    }
    let mut run = Run::new(Some(installation.version.to_string()));
    run.files.extend(files.into_iter().map(File::from));
    let summary = format!(
        "Dafny {}: contracts proposed for {} of {} methods and functions.",
        installation.version,
        run.members().filter(|finding| finding.status == Status::Proposed).count(),
        run.members().count()
    );
    run.conclude(arguments.output(), stopped, &summary, Finding::is_settled)
}

impl Work for contracts::Request<'_, Client> {
    type Outcome = Vec<Finding>;

    fn new_outcome(&self, _: &str) -> Vec<Finding> {
        Vec::new()
    }

    async fn run(
        &self,
        job: &mut Job<'_, Checker, Stopwatch>,
        workspace: &mut Workspace<'_>,
        target: FileId,
        findings: &mut Vec<Finding>,
    ) -> Result<(), FileError> {
        job.find_contracts(workspace, target, self, findings).await
    }

    fn print(&self, findings: &Vec<Finding>, _: DafnyVersion) {
        findings.iter().for_each(print_finding);
    }
}

fn print_finding(finding: &Finding) {
    let how = if finding.leans_on.is_empty() { "proved" } else { "conditionally proved" };
    let headline = match finding.status {
        Status::Proposed => format!("a contract was found and {how}"),
        Status::Verified => format!("its own contract is {how}"),
        Status::Unproved => "its own contract is not proved; try `laurel fix`".to_owned(),
        Status::NoContract => "no contract found".to_owned(),
        Status::OutOfTime => "no contract found in the time allowed".to_owned(),
    };
    let name = plain(&finding.name);
    eprintln!("{name}: {headline}");
    let mut lines = Vec::new();
    lines.extend(finding.model_failure.iter().map(|why| format!("The model failed: {why}")));
    lines.extend(finding.flaws.iter().map(|flaw| flaw.describe("The model")));
    lines.extend(finding.reason.clone());
    lines.extend(finding.leans_on.iter().map(|what| format!("It leans on {what}.")));
    lines.extend(finding.strength.iter().map(|strength| strength.describe()));
    lines.extend(
        finding.comparison.iter().flat_map(|comparison| comparison.describe("the reference")),
    );
    for line in lines {
        eprintln!("  {}", plain(&line));
    }
    for caller in &finding.broken_callers {
        eprintln!(
            "warning: with the contract of {name}, its caller {} no longer verifies",
            plain(caller)
        );
    }
}
