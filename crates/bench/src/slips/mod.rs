//! `laurel bench slips`: makes one small slip in each of some verified programs, and counts those in
//! which every member that then fails gets a repair or a cause.

mod making;
mod results;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, anyhow};
use laurel_core::propose::Proposer;
use laurel_core::repair::{NoModel, Settings};
use laurel_core::source::SourceFile;
use laurel_core::suspicion::Inquiry;
use laurel_core::verify::Options;
use laurel_proxy::dafny::Checker;
use laurel_syntax::{Context, LineIndex, Program, Snapshot};
use laurel_synth::Synthesiser;
use laurel_terminal::clock::Stopwatch;
use laurel_terminal::plain;
use laurel_workspace::fix::{FileOutcome, MemberOutcome, Search, Status};
use laurel_workspace::{Clock, Job, Observer, OneProgram, Selection, Step, Workspace};

use self::making::draw;
use self::results::{Answer, Measured, print_totals};
use crate::dafny::{Checkers, DafnyArguments};
use crate::list::{self, Entry, digest};
use crate::record::Log;
use crate::select;

/// Many slips leave a program verified, or make it unreadable. Then another is drawn.
const DRAWS: usize = 3;

/// Make a small slip in each verified program, and count those that are explained or repaired
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A task list (.tsv) that names the programs
    #[arg(value_name = "LIST")]
    list: PathBuf,
    /// The folder that holds those programs as they verify
    #[arg(long, value_name = "FOLDER")]
    programs: PathBuf,
    /// Decides the slips
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// The time for all the members of one program
    #[arg(long, value_name = "SECONDS", default_value = "20", value_parser = laurel_terminal::units::seconds)]
    time_limit: Duration,
    /// Add the results to this file (JSON lines), and skip the programs that it already has
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Write each program whose slip makes it fail into this folder
    #[arg(long, value_name = "FOLDER")]
    keep: Option<PathBuf>,
    /// Make no slips and start no Dafny: count the members that the interpreter can test, and those that it doubts
    #[arg(long)]
    originals: bool,
    /// Print what is said of each member
    #[arg(long, short)]
    verbose: bool,
    #[command(flatten)]
    selection: select::Selection,
    #[command(flatten)]
    dafny: DafnyArguments,
}

struct Unobserved;

impl Observer for Unobserved {
    fn step(&mut self, _: Step<'_>) {}
}

pub(crate) async fn run(arguments: Arguments) -> Result<ExitCode> {
    let entries = arguments.selection.choose(list::read(&arguments.list)?)?;
    let read = |entry: &Entry| laurel_project::read(&arguments.programs.join(&entry.row.file));
    let texts: Vec<String> = entries.iter().map(read).collect::<Result<_, _>>()?;
    if arguments.originals {
        test_originals(&entries, &texts, arguments.verbose);
        return Ok(ExitCode::SUCCESS);
    }
    let (installations, codebase) = (arguments.dafny.find()?, &entries[0].codebase);
    let checkers =
        Checkers::new(installations.of_version(codebase.dafny.as_deref())?, &codebase.flags, None)?;
    let opened = arguments.out.as_ref().map(|path| Log::open_with(path, Measured::parse));
    let (mut log, earlier) = opened.transpose()?.unzip();
    let (seed, time_limit) = (arguments.seed, arguments.time_limit.as_secs_f64());
    let mut results = earlier.unwrap_or_default();
    results.retain(|it| (it.seed, it.time_limit) == (seed, time_limit));
    for (entry, text) in entries.iter().zip(&texts) {
        if results.iter().all(|it| it.id != entry.id) {
            let answer = measure(&checkers.warm, entry, text, &arguments).await?;
            let result = Measured { id: entry.id.clone(), seed, time_limit, answer };
            log.as_mut().map(|log| log.add(&result)).transpose()?;
            results.push(result);
        }
    }
    print_totals(&results);
    Ok(ExitCode::SUCCESS)
}

/// What came of the slip that made the program fail, if one did.
async fn measure(
    checker: &Checker,
    entry: &Entry,
    text: &str,
    arguments: &Arguments,
) -> Result<Option<Answer>> {
    let own_seed = u64::from_str_radix(&digest(&format!("{} {}", arguments.seed, entry.id)), 16)?;
    let mut random = fastrand::Rng::with_seed(own_seed);
    for slip in (0..DRAWS).map_while(|_| draw(text, &mut random)) {
        let changed = slip.apply(text);
        let (outcome, time) = fix(checker, &changed, arguments.time_limit).await?;
        let has_failed =
            |it: &&MemberOutcome| !matches!(it.status, Status::Verified | Status::Skipped);
        let failed: Vec<&MemberOutcome> = outcome.members.iter().filter(has_failed).collect();
        if !outcome.problems.is_empty() || (failed.is_empty() && outcome.checked) {
            continue;
        }
        let is_answered = outcome.checked
            && failed.iter().all(|it| matches!(it.status, Status::Repaired | Status::Explained));
        println!(
            "{:<6}{:<12}{:>5.1} s  {:?} at line {}",
            entry.id,
            if is_answered { "answered" } else { "-" },
            time.as_secs_f64(),
            slip.kind,
            LineIndex::new(text).line(slip.span.start) + 1,
        );
        failed.iter().filter(|_| arguments.verbose).for_each(|member| print_member(member));
        if let Some(folder) = &arguments.keep {
            std::fs::create_dir_all(folder)?;
            std::fs::write(folder.join(format!("{}.dfy", entry.id)), changed)?;
        }
        return Ok(Some(Answer { kind: slip.kind, is_answered, seconds: time.as_secs_f64() }));
    }
    Ok(None)
}

/// What `laurel fix` makes of a program, and the time that it takes.
async fn fix(checker: &Checker, text: &str, limit: Duration) -> Result<(FileOutcome, Duration)> {
    checker.warm_up().await?;
    let name = "slip.dfy";
    let layout = OneProgram { names: vec![name.to_owned()], program_files: 1 };
    let mut workspace = Workspace::new(Snapshot::new([SourceFile::new(name, text)]), &layout);
    let clock = &Stopwatch::start();
    let mut job = Job {
        verifier: checker,
        clock,
        limit: Some(limit),
        options: Options::default(),
        selection: &Selection::everything(),
        has_more_files: false,
        observer: &mut Unobserved,
    };
    let search =
        Search { proposer: &Synthesiser, model: None::<&NoModel>, settings: &Settings::default };
    let mut outcome = FileOutcome::default();
    job.repair_file(&mut workspace, 0, &search, &mut outcome).await.map_err(|why| anyhow!(why))?;
    Ok((outcome, clock.now()))
}

fn print_member(member: &MemberOutcome) {
    let cause =
        member.cause.iter().map(|cause| format!("{} {}", cause.kind.headline(), cause.message));
    let errors =
        member.errors.iter().filter(|_| member.cause.is_none()).map(|error| error.message.clone());
    let titles = member.suggestions.iter().map(|suggestion| suggestion.title.clone());
    println!("      {}: {:?}", plain(&member.name), member.status);
    for line in cause.chain(errors).chain(titles).chain(member.learnt.iter().cloned()) {
        println!("        {}", plain(&line));
    }
}

/// Every member here is proved, so one that the interpreter doubts shows a fault in the interpreter.
fn test_originals(entries: &[Entry], texts: &[String], is_verbose: bool) {
    let (mut members, mut tested, mut doubted) = (0, 0, 0);
    for (entry, text) in entries.iter().zip(texts) {
        let program = Program::new([text.as_str()]);
        for (id, decl) in program.decls().filter(|(id, _)| program.body(*id).is_some()) {
            let survey = Synthesiser.suspect(&Context::new(&program, id), &Inquiry::default());
            let doubt = survey.suspicions.first().map(|it| it.cause(&program, id).message);
            members += 1;
            tested += usize::from(survey.passed > 0 || doubt.is_some());
            doubted += usize::from(doubt.is_some());
            if let Some(remark) = doubt.or(survey.obstacle.filter(|_| is_verbose)) {
                println!("{:<6}{}: {}", entry.id, plain(&decl.name), plain(&remark));
            }
        }
    }
    println!("\nOf {members} members, the interpreter tested {tested} and doubted {doubted}.");
}
