//! `laurel bench java-contracts`: how many bare Java programs get a proved contract that means something.

mod meaning;

use std::fs::OpenOptions;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use laurel_core::repair::NoModel;
use laurel_java::{Annotator, Edits, MethodId, Project};
use laurel_java_proof::{Draft, Prover, Request, Status};
use laurel_project::java::{Sources, methods};
use laurel_proxy::dafny::{Checker, Config};
use laurel_terminal::clock::Stopwatch;
use laurel_terminal::{installation, plain};
use laurel_workspace::Clock;
use serde::{Deserialize, Serialize};

use self::meaning::Meaning;
use crate::select::shard;

/// Propose and prove contracts for bare Java programs, and judge by runs whether they mean anything
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A table with the columns `program` and `half`
    list: PathBuf,
    /// The folder that has each program in `common/PROGRAM`, and its reference in `oracle/PROGRAM`
    folder: PathBuf,
    /// Gets a line for each program. Those that it has already are not run again
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Run only these programs, or those of this half
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    only: Vec<String>,
    /// Run only every Nth program, from the Ith
    #[arg(long, value_name = "I/N", default_value = "1/1", value_parser = shard)]
    shard: (usize, usize),
    /// The time for each program
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = laurel_terminal::units::seconds)]
    time_limit: Duration,
    /// Print each program with its contracts
    #[arg(long, short)]
    verbose: bool,
    /// The Dafny to run, if not LAUREL_DAFNY or the one that is installed
    #[arg(long, value_name = "PATH")]
    dafny: Option<PathBuf>,
}

#[derive(Deserialize)]
struct Row {
    program: String,
    half: String,
}

#[derive(Serialize, Deserialize)]
struct Record {
    format: u32,
    program: String,
    half: String,
    /// That of its worst method.
    outcome: Outcome,
    /// Whether a contract calls a model method that mirrors a loop.
    has_models: bool,
    /// For proposing and proving.
    seconds: f64,
    dafny: String,
    /// Empty unless every method is proved.
    methods: Vec<Meaning>,
}

/// From the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Outcome {
    Meaningful,
    /// It is meaningful, and its proof takes a library's contract on trust.
    Conditional,
    /// Too few runs could be made to tell.
    NotJudged,
    AsksTooMuch,
    SaysTooLittle,
    NotProved,
    NotTranslated,
    /// A run broke a contract that was proved, which is a fault in Laurel.
    Broken,
}

pub(crate) async fn run(arguments: Arguments) -> Result<ExitCode> {
    let list = laurel_project::read(&arguments.list)?;
    let mut reader = csv::ReaderBuilder::new().delimiter(b'\t').from_reader(list.as_bytes());
    let rows: Vec<Row> = reader.deserialize().collect::<Result<_, _>>()?;
    let is_named = |row: &Row, name: &String| *name == row.program || *name == row.half;
    for name in &arguments.only {
        ensure!(rows.iter().any(|row| is_named(row, name)), "the list has no `{name}`");
    }
    let out = OpenOptions::new().append(true).create(true).open(&arguments.out);
    let mut out = out.with_context(|| format!("cannot write {}", arguments.out.display()))?;
    let done = records(&arguments.out)?;
    let checker =
        Checker::new(installation::find(arguments.dafny.clone()).await?, Config::trusted())?;
    for row in rows.iter().skip(arguments.shard.0 - 1).step_by(arguments.shard.1) {
        let is_chosen =
            arguments.only.is_empty() || arguments.only.iter().any(|name| is_named(row, name));
        if is_chosen && done.iter().all(|record| record.program != row.program) {
            let record = measure(&checker, row, &arguments).await?;
            println!("{:<28}{:>5.1} s  {:?}", plain(&row.program), record.seconds, record.outcome);
            out.write_all(format!("{}\n", serde_json::to_string(&record)?).as_bytes())?;
        }
    }
    summarise(&records(&arguments.out)?);
    Ok(ExitCode::SUCCESS)
}

fn records(path: &Path) -> Result<Vec<Record>> {
    let text = laurel_project::read(path)?;
    let records = text.lines().map(serde_json::from_str).collect::<Result<_, _>>();
    records.with_context(|| format!("{} does not hold this benchmark's results", path.display()))
}

async fn measure(checker: &Checker, row: &Row, arguments: &Arguments) -> Result<Record> {
    let load = |kind: &str| Sources::load(&[arguments.folder.join(kind).join(&row.program)]);
    let (bare, reference) = (load("common")?.project, load("oracle")?.project);
    let ids: Vec<MethodId> = methods(&bare).map(|(_, id)| id).collect();
    let clock = Stopwatch::start();
    let prover = Prover { verifier: checker, clock: &clock, on_search: &|_| {} };
    let (project, statuses) = annotate(&prover, &bare, &ids, arguments.time_limit).await?;
    let seconds = (clock.now().as_secs_f64() * 10.0).round() / 10.0;
    let of_status = |status: &Status| match status {
        Status::Proved => Outcome::Meaningful,
        Status::Conditional => Outcome::Conditional,
        Status::NotTranslated => Outcome::NotTranslated,
        _ => Outcome::NotProved,
    };
    let standing = statuses.iter().map(of_status).max().unwrap_or(Outcome::NotProved);
    let judged = ids.iter().filter(|_| standing <= Outcome::Conditional);
    let methods: Vec<Meaning> = judged.map(|id| Meaning::of(&project, *id, &reference)).collect();
    if arguments.verbose {
        project.files().iter().for_each(|file| println!("{}", plain(&file.text)));
    }
    Ok(Record {
        format: 1,
        program: row.program.clone(),
        half: row.half.clone(),
        outcome: methods.iter().map(Meaning::outcome).fold(standing, Outcome::max),
        has_models: project.files().iter().any(|file| file.text.contains("pure model ")),
        seconds,
        dafny: checker.version().to_string(),
        methods,
    })
}

/// The steps of `laurel contracts`: proposals, the generator for the rest, and a proof of the whole.
async fn annotate(
    prover: &Prover<'_, Checker, Stopwatch>,
    bare: &Project,
    ids: &[MethodId],
    limit: Duration,
) -> Result<(Project, Vec<Status>)> {
    let mut draft = Draft::new(bare);
    prover.propose(&mut draft, ids, Some(limit / 5 * 4)).await?;
    let mut annotator = Annotator::new(&draft.project, true);
    for id in ids.iter().filter(|id| !draft.contracts.contains_key(id)) {
        annotator.annotate(*id, None::<&NoModel>).await;
    }
    let (project, mut statuses) = (draft.project.edited(&annotator.edits), Vec::new());
    for methods in ids.chunk_by(|first, second| first.file() == second.file()) {
        let searched: Vec<MethodId> =
            methods.iter().copied().filter(|id| draft.contracts.contains_key(id)).collect();
        let request = Request { project: &project, methods, searched: &searched, end: Some(limit) };
        let proofs = prover.prove(&request, &mut Edits::default()).await?;
        statuses.extend(proofs.iter().map(|proof| proof.status));
    }
    Ok((project, statuses))
}

fn summarise(records: &[Record]) {
    let mut halves: Vec<&str> = records.iter().map(|record| record.half.as_str()).collect();
    halves.sort_unstable();
    halves.dedup();
    for half in halves {
        let own: Vec<&Record> = records.iter().filter(|record| record.half == half).collect();
        let mut outcomes: Vec<Outcome> = own.iter().map(|record| record.outcome).collect();
        outcomes.sort();
        println!("\n{}: {} programs", plain(half), own.len());
        for alike in outcomes.chunk_by(PartialEq::eq) {
            let mirrored =
                own.iter().filter(|record| record.outcome == alike[0] && record.has_models);
            println!(
                "{:>5}  {:?}, {} of them with model methods",
                alike.len(),
                alike[0],
                mirrored.count()
            );
        }
    }
}
