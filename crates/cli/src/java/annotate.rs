//! `laurel contracts` on Java: writes JML above the methods that have none.

use std::collections::HashMap;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use laurel_contract::Comparison;
use laurel_java::{Annotation, Annotator, Cases, MethodId, Project, Verdict};
use laurel_project::java::{Sources, methods};
use laurel_proxy::dafny::{Checker, Config};
use laurel_terminal::plain;
use laurel_terminal::{installation, signal};
use serde::Serialize;
use tokio::time::{Instant, timeout_at};

use crate::contracts::output::{File, Run};
use crate::contracts::{MEMBER_TIME, Request};

#[derive(Serialize)]
struct Finding {
    name: String,
    line: usize,
    status: Status,
    #[serde(flatten)]
    added: Annotation,
    comparison: Option<Comparison>,
    /// Why there is no comparison with a reference that has the method.
    reason: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    /// It got clauses. They are not proved.
    WellFormed,
    /// It has a specification of its own, which is left as it is.
    Specified,
    NoContract,
    OutOfTime,
}

pub(crate) async fn run(request: Request) -> Result<ExitCode> {
    ensure!(request.flags.is_empty(), "Dafny's flags have no bearing on Java");
    let sources = Sources::load(&request.paths)?;
    let project = &sources.project;
    let reference = request.reference.clone().map(|path| Sources::load(&[path])).transpose()?;
    let reference = reference.map(|sources| contracts_by_title(&sources.project));
    let is_named = |name: &str, id| {
        let title = project.title(id);
        let short = title.split('(').next().unwrap_or_default();
        [title.as_str(), short].iter().any(|own| *own == name || own.ends_with(&format!(".{name}")))
    };
    for name in &request.member {
        ensure!(methods(project).any(|(_, id)| is_named(name, id)), "there is no method {name}");
    }
    let checker = match reference {
        Some(_) => {
            Some(Checker::new(installation::find(request.dafny.clone()).await?, Config::trusted())?)
        }
        None => None,
    };
    let (model, deadline) =
        (request.model.client()?, request.time_limit.map(|limit| Instant::now() + limit));
    let mut run = Run::new(checker.as_ref().map(|checker| checker.version().to_string()));
    run.files.extend(
        (project.files().iter().enumerate())
            .map(|(index, file)| File::new(&file.name, sources.problem(index))),
    );
    let mut annotator = Annotator::new(project, true);
    let work = async {
        let is_asked =
            |id| request.member.is_empty() || request.member.iter().any(|name| is_named(name, id));
        for (file, id) in methods(project)
            .filter(|(file, id)| project.syntax_error(*file).is_none() && is_asked(*id))
        {
            // Without a model nothing here waits, and Ctrl-C would not be heard.
            tokio::task::yield_now().await;
            let (outline, end) =
                (project.outline(id), deadline.unwrap_or(Instant::now() + MEMBER_TIME));
            let (status, added) = match outline.is_specified {
                true => (Status::Specified, Annotation::default()),
                false if Instant::now() >= end => (Status::OutOfTime, Annotation::default()),
                false => match timeout_at(end, annotator.annotate(id, model.as_ref())).await {
                    Ok(added) if added.clauses.is_empty() => (Status::NoContract, added),
                    Ok(added) => (Status::WellFormed, added),
                    Err(_) => (Status::OutOfTime, Annotation::default()),
                },
            };
            let mut finding = Finding {
                name: outline.title,
                line: outline.line,
                status,
                added,
                comparison: None,
                reason: None,
            };
            if let Some((reference, checker)) = reference.as_ref().zip(checker.as_ref())
                && let Some(theirs) = reference.get(&finding.name)
            {
                let own = if outline.is_specified {
                    project.cases(id)
                } else {
                    project.proposed_cases(id, &finding.added)
                };
                match compare(checker, project, id, [&own, theirs], end).await {
                    Ok(comparison) => finding.comparison = Some(comparison),
                    Err(why) => finding.reason = Some(why.to_string()),
                }
            }
            finding.print();
            run.files[file].members.push(finding);
        }
    };
    let stopped = tokio::select! {
        () = work => None,
        code = signal::stop()? => Some(code),
    };
    for (index, new) in annotator.edits.apply(project).into_iter().enumerate() {
        run.files[index].propose(&sources.paths[index], &project.files()[index].text, new.text);
    }
    run.files.extend(sources.unread.iter().map(|(name, why)| File::new(name, Some(why.clone()))));
    let count = |status| run.members().filter(|finding| finding.status == status).count();
    let summary = format!(
        "Contracts proposed for {} of {} methods; {} had their own. They are well formed, and are not proved.",
        count(Status::WellFormed),
        run.members().count(),
        count(Status::Specified)
    );
    let is_settled = |finding: &Finding| match finding.status {
        Status::OutOfTime => false,
        // Of many a method there is nothing to say.
        Status::NoContract => request.member.is_empty(),
        Status::WellFormed | Status::Specified => true,
    };
    run.conclude(&request, stopped, &summary, is_settled)
}

fn contracts_by_title(reference: &Project) -> HashMap<String, Cases> {
    let mut contracts = HashMap::new();
    for (_, id) in methods(reference) {
        let cases = reference.cases(id);
        if !cases.is_empty() {
            contracts.entry(reference.title(id)).or_insert(cases);
        }
    }
    contracts
}

/// `Err` says why it could not be decided.
async fn compare(
    checker: &Checker,
    project: &Project,
    id: MethodId,
    [own, reference]: [&Cases; 2],
    end: Instant,
) -> Result<Comparison> {
    let translation = project.translate(id, own, reference).map_err(anyhow::Error::msg)?;
    Ok(timeout_at(end, translation.compare(checker)).await.context("The time ran out.")??)
}

impl Finding {
    /// Only where there is more to say than the diff does.
    fn print(&self) {
        let mut lines = Vec::new();
        if let Some(why) = &self.added.model_failure {
            lines.push(format!("The model failed: {why}"));
        }
        for offer in self.added.offered.iter().filter(|offer| offer.verdict != Verdict::Ok) {
            lines.push(offer.describe_offer());
        }
        if let Some(why) = &self.reason {
            lines.push(format!("Could not decide how it compares. {why}"));
        }
        if let Some(comparison) = &self.comparison {
            lines.extend(comparison.describe("the reference"));
        }
        if !lines.is_empty() {
            eprintln!("{}\n  {}", plain(&self.name), plain(&lines.join("\n  ")));
        }
    }
}
