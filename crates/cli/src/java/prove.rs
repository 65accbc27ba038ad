//! `laurel contracts prove`: proves the JML contracts that Java methods have.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, ensure};
use laurel_core::verify::{DafnyVersion, VerifierError};
use laurel_java::{Edits, MethodId, Project};
use laurel_java_proof::{Note, Proof, Prover, Request, Status};
use laurel_project::java::Sources;
use laurel_proxy::dafny::{Checker, Config};
use laurel_terminal::clock::Stopwatch;
use laurel_terminal::{installation, plain, signal, units};
use laurel_workspace::Clock;

use super::chosen;
use super::progress::forewarn;
use crate::contracts::output::{File, Output, Run};

/// Prove the JML contracts of Java methods, and print the loop invariants that they lack as a diff
///
/// Exits with 0 if every method with a contract is proved, already or with the diff; with 1 if one is
/// not; and with 2 on bad input or set-up.
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Java files or folders, which are taken as one project
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Put the loop invariants that are found into the files
    #[arg(long)]
    write: bool,
    /// Print the result as JSON instead of a diff
    #[arg(long)]
    json: bool,
    /// Only this method; may be repeated
    #[arg(long, value_name = "NAME")]
    member: Vec<String>,
    /// Only check: look for no invariant and no counterexample
    #[arg(long, conflicts_with = "write")]
    no_search: bool,
    /// Print the Dafny that each file is translated to, and prove nothing
    #[arg(long, conflicts_with_all = ["write", "json"])]
    show_dafny: bool,
    /// The time for the whole run [default: 120 seconds for each failing method]
    #[arg(long, value_name = "SECONDS", value_parser = units::seconds)]
    time_limit: Option<Duration>,
    /// The Dafny to run, if not LAUREL_DAFNY or the one that is installed
    #[arg(long, value_name = "PATH")]
    dafny: Option<PathBuf>,
}

pub(crate) async fn run(arguments: Arguments) -> Result<ExitCode> {
    let sources = Sources::load(&arguments.paths)?;
    let project = &sources.project;
    let mut methods = chosen(project, &arguments.member)?;
    methods.retain(|id| {
        project.has_contract(*id) || (!arguments.member.is_empty() && project.outline(*id).has_body)
    });
    let by_file: Vec<&[MethodId]> =
        methods.chunk_by(|one, other| one.file() == other.file()).collect();
    if arguments.show_dafny {
        return show_dafny(project, &by_file);
    }
    let mut run = Run::of_java(&sources);
    let (mut edits, mut stopped) = (Edits::default(), None);
    if !methods.is_empty() {
        let installation = installation::find(arguments.dafny.clone()).await?;
        let version = installation.version;
        ensure!(
            can_prove(version),
            "proving Java needs Dafny 4, and this is Dafny {version}; try `laurel setup`"
        );
        run.dafny = Some(version.to_string());
        if !arguments.no_search {
            forewarn(&methods, arguments.time_limit, "--no-search");
        }
        let checker = Checker::new(installation, Config::trusted())?;
        tokio::select! {
            biased;
            code = signal::stop()? => stopped = Some(code),
            outcome = prove_files(&arguments, &checker, project, &by_file, &mut run, &mut edits) => outcome?,
        }
    }
    run.propose_java(&sources, edits.apply(project));
    for (file, line) in project.stray_clauses() {
        let name = &project.files()[file].name;
        run.files[file]
            .problem
            .get_or_insert(format!("{name}:{line}: this clause stands ahead of no method"));
    }
    let summary = summary(&run, methods.len());
    run.conclude(
        Output { write: arguments.write, json: arguments.json },
        stopped,
        &summary,
        Proof::holds,
    )
}

/// The translation uses statements and types that older versions lack.
pub(super) fn can_prove(version: DafnyVersion) -> bool {
    version.major >= 4
}

/// When the work on a file has to end. While others wait, it gets half of what is left.
pub(super) fn end_of_file(
    clock: &Stopwatch,
    limit: Option<Duration>,
    is_last: bool,
) -> Option<Duration> {
    let halfway = |limit: Duration| limit - limit.saturating_sub(clock.now()) / 2;
    limit.map(|limit| if is_last { limit } else { halfway(limit) })
}

async fn prove_files(
    arguments: &Arguments,
    checker: &Checker,
    project: &Project,
    by_file: &[&[MethodId]],
    run: &mut Run<Proof>,
    edits: &mut Edits,
) -> Result<()> {
    let clock = &Stopwatch::start();
    let on_search = &|title: &str| {
        eprintln!("Looking for invariants, or a counterexample, for {}", plain(title))
    };
    let prover = Prover { verifier: checker, clock, on_search };
    for (position, methods) in by_file.iter().enumerate() {
        let file: &mut File<Proof> = &mut run.files[methods[0].file()];
        eprintln!("Checking {} ({} of {})", plain(&file.path), position + 1, by_file.len());
        let end = end_of_file(clock, arguments.time_limit, position + 1 == by_file.len());
        let searched = if arguments.no_search { &[][..] } else { methods };
        match prover.prove(&Request { project, methods, searched, end }, edits).await {
            Ok(proofs) => file.members = proofs,
            Err(error @ VerifierError::Unavailable(_)) => return Err(error.into()),
            Err(error) => file.problem = Some(format!("{}: {error}", file.path)),
        }
        file.members.iter().for_each(|proof| print_proof(&file.path, proof));
    }
    Ok(())
}

fn show_dafny(project: &Project, by_file: &[&[MethodId]]) -> Result<ExitCode> {
    for methods in by_file {
        let (name, lowered) =
            (&project.files()[methods[0].file()].name, project.lower(methods, &Default::default()));
        laurel_terminal::stdout::print(format!("// {name:?}\n{}", lowered.file.text))?;
        for (id, refusal) in &lowered.refused {
            let place = format!("{}:{}", project.files()[refusal.file].name, refusal.line);
            eprintln!(
                "{}",
                plain(&format!("{place}: {}: {}", project.title(*id), refusal.message))
            );
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn print_proof(path: &str, proof: &Proof) {
    let headline = match proof.status {
        Status::Proved => "proved",
        Status::Conditional => "conditionally proved",
        Status::Vacuous => "not proved: nothing meets its precondition, or it never ends",
        Status::Refuted => "not proved: it is wrong",
        Status::NotProved => "not proved",
        Status::NotTranslated => "not proved: it is outside the subset",
        Status::OutOfTime => "not proved in the time allowed",
    };
    let with = if proof.added.is_empty() { "" } else { ", with the clauses in the diff" };
    let mut lines = vec![format!("{path}:{}: {}: {headline}{with}", proof.line, proof.name)];
    let at = |Note { path, line, .. }: &Note, words: &str| format!("  {path}:{line}: {words}");
    match &proof.counterexample {
        Some(found) => {
            lines.push(at(&found.breach, &found.breach.message));
            lines.extend(
                Some(found.circumstances())
                    .filter(|words| !words.is_empty())
                    .map(|words| format!("  {words}")),
            );
        }
        None => lines.extend(proof.errors.iter().map(|error| at(error, &error.message))),
    }
    lines.extend(
        proof.leans_on.iter().map(|what| at(what, &format!("It leans on {}.", what.message))),
    );
    eprintln!("{}", plain(&lines.join("\n")));
}

fn summary(run: &Run<Proof>, asked: usize) -> String {
    if asked == 0 {
        return "No method has a contract, so nothing was proved. `laurel contracts` proposes some.".to_owned();
    }
    let count = |status| run.members().filter(|proof| proof.status == status).count();
    let conditional = match count(Status::Conditional) {
        0 => String::new(),
        count => format!(", and {count} more conditionally"),
    };
    format!("{} of {asked} methods with a contract proved{conditional}.", count(Status::Proved))
}
