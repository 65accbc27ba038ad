//! `laurel bench contracts`: takes each method's contract away, and compares the one that is then
//! proposed with it.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use laurel_contract::{Comparison, Subject, compare, members, propose, without_contracts};
use laurel_core::source::SourceFile;
use laurel_core::verify::{Budget, Options, Priority, Query, Scope, Verdict, VerifierError};
use laurel_proxy::dafny::{Checker, Config};
use laurel_proxy::model::Client;
use laurel_terminal::installation;
use laurel_terminal::model::ModelArguments;
use laurel_terminal::plain;
use tokio::time::error::Elapsed;
use tokio::time::timeout;

use crate::classes::print_table;

/// Remove the contracts and invariants of methods, propose new ones, and compare the two
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Programs of one file each
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The time for proposing each contract, and again for comparing it
    #[arg(long, value_name = "SECONDS", default_value = "120", value_parser = laurel_terminal::units::seconds)]
    time_limit: Duration,
    /// Print each contract, and how it differs
    #[arg(long, short)]
    verbose: bool,
    /// The Dafny to run, if not LAUREL_DAFNY or the one that is installed
    #[arg(long, value_name = "PATH")]
    dafny: Option<PathBuf>,
    #[command(flatten)]
    model: ModelArguments,
}

pub(crate) async fn run(arguments: Arguments) -> Result<ExitCode> {
    let model = arguments.model.client()?;
    let checker =
        Checker::new(installation::find(arguments.dafny.clone()).await?, Config::trusted())?;
    let (mut comparisons, mut proved, mut good) = (Vec::new(), 0, 0);
    for path in &arguments.files {
        let results = program(&checker, model.as_ref(), path, &arguments).await?;
        let is_good =
            results.iter().all(|result| result.as_ref().is_ok_and(Comparison::is_at_least_as_good));
        let say = |result: &Result<Comparison, String>| match result {
            Ok(comparison) => {
                format!(
                    "pre {:?}, post {:?}",
                    comparison.precondition.relation, comparison.postcondition.relation
                )
            }
            Err(why) => why.clone(),
        };
        let details: Vec<String> = results.iter().map(say).collect();
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        println!(
            "{:<5}{:<32}{}",
            if is_good { "good" } else { "-" },
            plain(&name),
            plain(&details.join("; "))
        );
        (proved, good) =
            (proved + usize::from(results.iter().all(Result::is_ok)), good + usize::from(is_good));
        comparisons.extend(results.into_iter().flatten());
    }
    let all = arguments.files.len();
    println!(
        "\nWith Dafny {}, {proved} of {all} programs got proved contracts.",
        checker.version()
    );
    println!(
        "Those of {good} ({}%) are proved at least as good as the reference.\n",
        100 * good / all
    );
    print_table(&comparisons);
    Ok(ExitCode::SUCCESS)
}

/// For each method with a postcondition, how its new contract compares, or why there is none.
async fn program(
    checker: &Checker,
    model: Option<&Client>,
    path: &Path,
    arguments: &Arguments,
) -> Result<Vec<Result<Comparison, String>>> {
    let (original, options) =
        ([SourceFile::new("task.dfy", laurel_project::read(path)?)], Options::default());
    let subject = |files: &[SourceFile], name: &str| {
        Subject::new(files, name, &options).map_err(|why| anyhow!(why))
    };
    let methods = members(&original[0].text)
        .into_iter()
        .filter(|member| member.has_postcondition && !member.is_function);
    let names: Vec<String> = methods.map(|member| member.name).collect();
    ensure!(!names.is_empty(), "{} has no method with a postcondition", path.display());
    let mut files =
        vec![SourceFile::new("task.dfy", without_contracts(&original[0].text, &names, true))];
    let mut results = Vec::new();
    for name in &names {
        let proposed =
            timeout(arguments.time_limit, propose(checker, model, &subject(&files, name)?)).await;
        let proposal = match in_time(proposed).and_then(|outcome| outcome.proposal) {
            Ok(proposal) => proposal,
            Err(why) => {
                results.push(Err(why));
                continue;
            }
        };
        files = proposal.files;
        // A seed starts a new Dafny, and 0 is the seed that it has anyway.
        let (scope, budget) =
            (Scope::Members(vec![name.clone()]), Budget { seed: Some(0), ..Budget::default() });
        let query = Query {
            files: files.clone(),
            scope,
            options: options.clone(),
            budget,
            priority: Priority::Search,
        };
        if checker
            .run(&query, |_| {})
            .await?
            .member(name)
            .is_none_or(|member| member.verdict != Verdict::Proved)
        {
            results.push(Err("A cold run did not confirm it.".to_owned()));
            continue;
        }
        let (own, reference) = (subject(&files, name)?, subject(&original, name)?.contract());
        let compared =
            timeout(arguments.time_limit, compare(checker, &own, &own.contract(), &reference))
                .await;
        let compared = in_time(compared);
        if arguments.verbose {
            let clauses = proposal
                .added
                .lines(false)
                .into_iter()
                .map(|(keyword, clause)| format!("{keyword} {clause}"));
            clauses
                .chain(compared.iter().flat_map(|comparison| comparison.describe("the reference")))
                .for_each(|line| println!("       {}", plain(&line)));
        }
        results.push(compared);
    }
    Ok(results)
}

fn in_time<T>(result: Result<Result<T, VerifierError>, Elapsed>) -> Result<T, String> {
    result.map_err(|_| "Out of time.")?.map_err(|why| why.to_string())
}
