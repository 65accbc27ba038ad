//! `laurel bench java`: the contracts paper's Tables 4, 5 and 6 for one generator.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use laurel_java::{Annotator, Finding, Project, Verdict};
use laurel_project::java::{Sources, methods};
use laurel_proxy::dafny::{Checker, Config};
use laurel_terminal::installation;
use laurel_terminal::model::ModelArguments;
use laurel_terminal::plain;
use tokio::time::timeout;

use crate::classes::{percent, print_table};

/// Generate JML for a Java project, count its errors, and compare it with the contracts that were there
///
/// With --model the model alone generates, and without it the built-in generator does.
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Java files or folders, which are taken as one project
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The time for each comparison
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = laurel_terminal::units::seconds)]
    time_limit: Duration,
    /// Print how each contract differs from its reference
    #[arg(long, short)]
    verbose: bool,
    /// The Dafny to run, if not LAUREL_DAFNY or the one that is installed
    #[arg(long, value_name = "PATH")]
    dafny: Option<PathBuf>,
    #[command(flatten)]
    model: ModelArguments,
}

pub(crate) async fn run(arguments: Arguments) -> Result<ExitCode> {
    let (sources, model) = (Sources::load(&arguments.paths)?, arguments.model.client()?);
    sources.problems().iter().for_each(|problem| eprintln!("warning: {}", plain(problem)));
    let bare = sources.project.without_contracts();
    let (mut annotator, mut offered) = (Annotator::new(&bare, model.is_none()), Vec::new());
    for (_, id) in methods(&bare) {
        let annotation = annotator.annotate(id, model.as_ref()).await;
        if let Some(why) = annotation.model_failure {
            bail!("the model failed on {}: {why}", bare.title(id));
        }
        offered.extend(annotation.offered);
    }
    // What was written is read again, as anyone's clauses would be.
    let annotated = Project::new(annotator.edits.apply(&bare));
    let (written, _) = annotated.review();
    let public = methods(&annotated)
        .map(|(_, id)| annotated.outline(id))
        .filter(|method| method.is_public && !method.is_constructor);
    let public: Vec<bool> = public.map(|method| !method.clauses.is_empty()).collect();
    let covered = public.iter().filter(|has_clause| **has_clause).count();
    println!(
        "{covered} of {} public methods ({}) got a clause other than `true`.\n",
        public.len(),
        percent(covered, public.len())
    );
    println!(
        "{:<20}{:>8}{:>10}{:>8}{:>10}{:>14}",
        "", "methods", "clauses", "errors", "unknown", "well formed"
    );
    let rows = model.as_ref().map(|_| ("As the model wrote", &offered));
    for (title, findings) in rows.into_iter().chain([("As written back", &written)]) {
        let count = |verdict| findings.iter().filter(|finding| finding.verdict == verdict).count();
        let (errors, unknown, share) = (
            count(Verdict::Error),
            count(Verdict::Unknown),
            percent(count(Verdict::Ok), findings.len()),
        );
        println!(
            "{title:<20}{:>8}{:>10}{errors:>8}{unknown:>10}{share:>14}",
            methods(&bare).count(),
            findings.len()
        );
    }
    print_errors(if model.is_some() { &offered } else { &written });
    classify(&arguments, &sources.project, &annotated).await?;
    Ok(ExitCode::SUCCESS)
}

pub(crate) fn print_errors(findings: &[Finding]) {
    let mut counts = BTreeMap::new();
    for class in findings
        .iter()
        .filter(|finding| finding.verdict == Verdict::Error)
        .filter_map(|finding| finding.class)
    {
        *counts.entry(class).or_insert(0) += 1;
    }
    let total = counts.values().sum();
    let mut rows = Vec::from_iter(counts);
    rows.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    println!("\n{:<20}{total:>8}", "Errors by class");
    for (class, count) in rows {
        println!("{:<20}{count:>8}{:>10}", class.name(), percent(count, total));
    }
}

async fn classify(arguments: &Arguments, original: &Project, annotated: &Project) -> Result<()> {
    let pairs = methods(original)
        .zip(methods(annotated))
        .map(|((_, old), (_, new))| (old, original.cases(old), annotated.cases(new)));
    let pairs: Vec<_> = pairs.filter(|(_, reference, _)| !reference.is_empty()).collect();
    if pairs.is_empty() {
        return Ok(());
    }
    let checker =
        Checker::new(installation::find(arguments.dafny.clone()).await?, Config::trusted())?;
    let mut comparisons = Vec::new();
    for (id, reference, own) in &pairs {
        let compare = async || -> Result<_> {
            let translation =
                original.translate(*id, own, reference).map_err(anyhow::Error::msg)?;
            let compared = timeout(arguments.time_limit, translation.compare(&checker)).await;
            Ok(compared.context("The time ran out.")??)
        };
        let outcome = compare().await;
        if arguments.verbose {
            let said = outcome.as_ref().map_or_else(ToString::to_string, |comparison| {
                comparison.describe("the reference").join("\n  ")
            });
            eprintln!("{}\n  {}", plain(&original.title(*id)), plain(&said));
        }
        comparisons.extend(outcome);
    }
    println!(
        "\nWith Dafny {}, {} of the {} methods that had a contract were compared.",
        checker.version(),
        comparisons.len(),
        pairs.len()
    );
    print_table(&comparisons);
    Ok(())
}
