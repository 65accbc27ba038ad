//! `laurel bench run`.

use std::collections::HashSet;
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use laurel_terminal::model::{ModelArguments, variants};

use laurel_core::model::Variant;
use laurel_core::verify::DafnyVersion;
use laurel_proxy::model::Client;

use crate::attempt::{Attempt, measure};
use crate::dafny::{Checkers, DafnyArguments};
use crate::list::{self, Entry};
use crate::patches::Patches;
use crate::record::{self, Log, Measurement, ModelSetup, Record, Setup, Status};
use crate::select::Selection;
use crate::task::Task;
use crate::terminal::{self, Progress, Trace};

const TIME_LIMIT: u64 = 120;

/// Run the tasks of some lists, and confirm each repair with a cold `dafny verify`
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Task lists (.tsv), each with its .toml beside it
    #[arg(required = true, value_name = "LIST")]
    lists: Vec<PathBuf>,

    /// The folder that holds a checkout of each codebase, under the name that the list gives it
    #[arg(long, value_name = "FOLDER", env = "LAUREL_CHECKOUTS")]
    checkouts: PathBuf,

    /// Add the results to this file (JSON lines), and skip the tasks that it already has
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,

    /// Run those tasks again; the later result counts
    #[arg(long, requires = "out")]
    again: bool,

    /// Write each task's file here, with its repair if it has one, and the diff beside it
    #[arg(long, value_name = "FOLDER")]
    patches: Option<PathBuf>,

    /// Print each step of each search
    #[arg(long, short)]
    verbose: bool,

    #[command(flatten)]
    selection: Selection,

    #[command(flatten)]
    comparison: Comparison,

    #[command(flatten)]
    model: ModelArguments,

    #[command(flatten)]
    dafny: DafnyArguments,
}

#[derive(clap::Args)]
#[command(next_help_heading = "What to measure")]
struct Comparison {
    /// The time for one task [default: 120, or none with --max-checks]
    #[arg(long, value_name = "SECONDS")]
    time_limit: Option<NonZeroU64>,

    /// How many times one task may ask Dafny
    #[arg(long, value_name = "CHECKS")]
    max_checks: Option<NonZeroUsize>,

    /// The prompts to try, each in a run of its own [default: similar-examples]
    #[arg(long, value_name = "NAME,…", value_delimiter = ',', value_parser = variants())]
    variant: Vec<&'static [Variant]>,

    /// Whether the synthesiser works beside the model; `on,off` measures both
    #[arg(long, value_name = "on|off", value_delimiter = ',', default_value = "on")]
    synthesiser: Vec<Switch>,

    /// How many replies to draw from the model: the paper's k
    #[arg(long, value_name = "K", default_value = "10")]
    attempts: NonZeroUsize,

    /// How many times to ask the model again, with the reasons for its failures
    #[arg(long, value_name = "COUNT", default_value_t = 0)]
    follow_ups: usize,

    /// Take no examples from the file that a task is in
    #[arg(long)]
    no_own_file_examples: bool,

    /// Decides the examples of the random-examples variant
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Switch {
    On,
    Off,
}

pub(crate) async fn run(arguments: Arguments) -> Result<ExitCode> {
    let model = arguments.model.client()?;
    let setups = arguments.comparison.setups(model.as_ref())?;
    let lists = arguments.lists.iter().map(|path| list::read(path));
    let entries = arguments.selection.choose(lists.collect::<Result<Vec<_>>>()?.concat())?;
    let installations = arguments.dafny.find()?;
    // A missing checkout or Dafny is better heard of now than hours into the run.
    for codebase in entries.chunk_by(|one, next| one.codebase_name == next.codebase_name) {
        installations.of_version(codebase[0].codebase.dafny.as_deref())?;
        Task::load(&arguments.checkouts, &codebase[0])?;
    }

    let patches = arguments.patches.as_deref().map(|folder| Patches::create(folder, &entries));
    let patches = patches.transpose()?;
    let (mut log, earlier) = arguments.out.as_deref().map(Log::open).transpose()?.unzip();
    let key = |entry: &Entry, setup: &Setup| (entry.list.clone(), entry.id.clone(), setup.clone());
    let runs = entries.iter().flat_map(|entry| setups.iter().map(move |setup| (entry, setup)));
    let mut wanted: HashSet<_> = runs.clone().map(|(entry, setup)| key(entry, setup)).collect();
    let mut records = record::latest(earlier.filter(|_| !arguments.again).unwrap_or_default());
    records.retain(|done| done.result.status != Status::Error && wanted.remove(&done.key()));
    let runs: Vec<_> = runs.filter(|(entry, setup)| wanted.remove(&key(entry, setup))).collect();

    let progress = Progress::new(runs.len(), records.len());
    let mut held = None;
    for (entry, setup) in runs {
        progress.begin(&format!("{} {}", entry.id, entry.row.file));
        let task = Task::load(&arguments.checkouts, entry)?;
        let installation = installations.of_version(entry.codebase.dafny.as_deref())?;
        let needs = (installation.version, task.flags.clone(), task.project.clone());
        let checkers = match held.take().filter(|(had, _)| *had == needs) {
            Some((_, checkers)) => checkers,
            None => Checkers::new(installation, &task.flags, task.project.clone())?,
        };
        let Attempt { result, patched } = if entry.passes_without {
            let result = Measurement { status: Status::PassesWithout, ..Measurement::default() };
            Attempt { result, patched: None }
        } else {
            let mut trace = arguments.verbose.then(|| Trace::new(&progress, entry, &task));
            measure(&checkers, model.as_ref(), setup, &task, &mut |event, seconds, checks| {
                trace.iter_mut().for_each(|trace| trace.event(event, seconds, checks));
            })
            .await?
        };
        held = Some((needs, checkers));
        if let Some(patches) = &patches {
            patches.write(entry, &task.files[0].text, patched.as_deref())?;
        }
        let record = describe(entry, task, installation.version, setup, result);
        log.as_mut().map(|log| log.add(&record)).transpose()?;
        progress.finish(&record, setups.len() > 1);
        records.push(record);
    }
    drop(progress);
    terminal::print_summary(&records);
    let had_errors = records.iter().any(|record| record.result.status == Status::Error);
    Ok(if had_errors { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

impl Comparison {
    fn setups(&self, model: Option<&Client>) -> Result<Vec<Setup>> {
        let max_checks = self.max_checks.map(NonZeroUsize::get);
        let usual_limit = max_checks.is_none().then_some(TIME_LIMIT);
        let time_limit = self.time_limit.map(NonZeroU64::get).or(usual_limit);
        let setup = |synthesiser, model| Setup {
            synthesiser,
            model,
            own_file_examples: !self.no_own_file_examples,
            time_limit,
            max_checks,
        };
        let Some(model) = model else {
            ensure!(self.variant.is_empty(), "--variant chooses a prompt, so it needs a --model");
            ensure!(!self.synthesiser.contains(&Switch::Off), "--synthesiser off needs a --model");
            return Ok(vec![setup(true, None)]);
        };
        let variants =
            if self.variant.is_empty() { vec![Variant::default()] } else { self.variant.concat() };
        let setups = variants.into_iter().flat_map(|variant| {
            let (name, samples) = (model.choice().to_string(), self.attempts.get());
            let model =
                ModelSetup { name, variant, samples, seed: self.seed, follow_ups: self.follow_ups };
            self.synthesiser
                .iter()
                .map(move |&switch| setup(switch == Switch::On, Some(model.clone())))
        });
        Ok(setups.collect())
    }
}

fn describe(
    entry: &Entry,
    task: Task,
    dafny: DafnyVersion,
    setup: &Setup,
    result: Measurement,
) -> Record {
    Record {
        format: record::FORMAT,
        list: entry.list.clone(),
        list_size: entry.list_size,
        id: entry.id.clone(),
        codebase: entry.codebase_name.clone(),
        file: entry.row.file.clone(),
        member: task.member,
        shape: entry.row.shape.clone(),
        paper_solved: entry.row.laurel_solved.map(|solved| solved == 1),
        laurel: env!("CARGO_PKG_VERSION").to_owned(),
        dafny: dafny.to_string(),
        setup: setup.clone(),
        result,
    }
}
