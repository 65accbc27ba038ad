//! `laurel contracts check`: a verdict on each JML clause.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use laurel_java::{Finding, Verdict};
use laurel_project::java::Sources;
use laurel_project::save;
use laurel_terminal::plain;
use laurel_terminal::stdout::print;

use super::openjml;
use crate::exit::BAD_INPUT;

/// Check that the JML pre- and postconditions of Java files are well formed
///
/// Exits with 0 if no clause has an error, with 1 if one does, and with 2 on bad input.
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Java files or folders, which are taken as one project
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print one JSON object a line, for each clause
    #[arg(long)]
    json: bool,
    /// Apply the quick fixes first
    #[arg(long)]
    write: bool,
    /// Do not ask OpenJML, even if it is on the path
    #[arg(long)]
    no_openjml: bool,
}

pub(crate) async fn run(arguments: Arguments) -> Result<ExitCode> {
    let mut sources = Sources::load(&arguments.paths)?;
    if arguments.write {
        let project = &sources.project;
        for (index, new) in project.review().1.apply(project).iter().enumerate() {
            let old = &project.files()[index];
            if new != old {
                save::replace(&sources.paths[index], &old.text, &new.text)
                    .with_context(|| format!("{} was not written", old.name))?;
                eprintln!("Wrote {}.", plain(&old.name));
            }
        }
        sources = Sources::load(&arguments.paths)?;
    }
    let (mut findings, _) = sources.project.review();
    if !arguments.no_openjml {
        match openjml::consult(&sources, &mut findings).await {
            Ok(true) => eprintln!("OpenJML was asked too."),
            Ok(false) => {}
            Err(why) => {
                eprintln!("warning: OpenJML gave no verdict: {}", plain(&format!("{why:#}")))
            }
        }
    }
    let mut output = String::new();
    for finding in &findings {
        output += &if arguments.json {
            serde_json::to_string(finding)? + "\n"
        } else {
            plain(&describe(finding))
        };
    }
    print(&output)?;
    let problems = sources.problems();
    for problem in &problems {
        eprintln!("error: {}", plain(problem));
    }
    let count = |verdict| findings.iter().filter(|finding| finding.verdict == verdict).count();
    let errors = count(Verdict::Error);
    eprintln!(
        "{} clauses: {} well formed, {errors} with an error, {} could not be checked.",
        findings.len(),
        count(Verdict::Ok),
        count(Verdict::Unknown)
    );
    let fixable = findings.iter().filter(|finding| !finding.fixes.is_empty()).count();
    if fixable > 0 {
        eprintln!("`--write` applies quick fixes to {fixable}.");
    }
    Ok(ExitCode::from(if problems.is_empty() { u8::from(errors > 0) } else { BAD_INPUT }))
}

/// Nothing for a clause that is flawless.
fn describe(Finding { file, line, verdict, reason, warnings, fixes, .. }: &Finding) -> String {
    let own = match verdict {
        Verdict::Ok => None,
        Verdict::Unknown => Some(("unknown", reason)),
        Verdict::Error => Some(("error", reason)),
    };
    let lines = own.into_iter().chain(warnings.iter().map(|warning| ("warning", warning)));
    let lines = lines.map(|(kind, message)| format!("{file}:{line}: {kind}: {message}\n"));
    lines.chain(fixes.iter().map(|fix| format!("  fix: {fix}\n"))).collect()
}
