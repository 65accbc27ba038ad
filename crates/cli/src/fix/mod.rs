//! `laurel fix`: repairs proofs from the terminal.

mod link;
mod report;
mod terminal;

use std::cell::RefCell;
use std::path::PathBuf;
use std::process::ExitCode;
use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;
use laurel_core::model::{Model, ModelError, Prompt, Variant};
use laurel_core::repair::Settings;
use laurel_core::verify::DafnyVersion;
use laurel_proxy::dafny::Checker;
use laurel_proxy::model::{Client, Meter};
use laurel_syntax::FileId;
use laurel_synth::Synthesiser;
use laurel_terminal::clock::Stopwatch;
use laurel_terminal::model::{ModelArguments, variants};
use laurel_terminal::{installation, units};
use laurel_workspace::fix::{FileOutcome, Search};
use laurel_workspace::{FileError, Job, Workspace};

use self::link::Link;
use self::report::{Conclusion, Run};
use crate::batch::selection::select;
use crate::batch::{Batch, Ending, Work};
use crate::{BAD_INPUT, diff};

/// Find the hints that failing proofs need, and print them as a diff
///
/// Exits with 0 if everything asked for verifies, already or with the hints; with 1 if something is
/// left unproved; and with 2 on bad input or set-up.
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Dafny files, folders or dfyconfig.toml files; or one playground link
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Put the hints into the files; a link's files are first saved in a new folder
    #[arg(long)]
    write: bool,
    /// Check a link's program even if there is no sandbox for it
    #[arg(long)]
    no_sandbox: bool,
    /// Print the result as JSON instead of a diff
    #[arg(long)]
    json: bool,
    /// Only this lemma, method or function; may be repeated
    #[arg(long, value_name = "NAME")]
    member: Vec<String>,
    /// The time for the whole run [default: 120 seconds for each failing member]
    #[arg(long, value_name = "SECONDS", value_parser = units::seconds)]
    time_limit: Option<Duration>,
    /// Check up to three repairs under this many solver seeds, and keep the most stable and cheapest
    #[arg(long, value_name = "COUNT", default_value_t = 0)]
    seeds: u32,
    /// The Dafny to run, if not LAUREL_DAFNY or the one that is installed
    #[arg(long, value_name = "PATH")]
    dafny: Option<PathBuf>,
    /// Flags for Dafny, as they would follow `dafny verify`
    #[arg(last = true, value_name = "DAFNY FLAGS")]
    flags: Vec<String>,
    #[command(flatten)]
    model: ModelArguments,
    /// What the prompt holds besides the failing member; several are sent in turn until one works
    #[arg(long, value_name = "NAME,…", value_delimiter = ',', value_parser = variants())]
    #[arg(default_value = Variant::default().name())]
    variant: Vec<&'static [Variant]>,
    /// How many times to ask the model again, with the reasons for its failures
    #[arg(long, value_name = "COUNT", default_value_t = Settings::default().follow_ups)]
    follow_ups: usize,
    /// How many replies to draw for each prompt
    #[arg(long, value_name = "COUNT", default_value_t = 10)]
    #[arg(value_parser = clap::value_parser!(u8).range(1..))]
    samples: u8,
}

impl Arguments {
    fn settings(&self) -> Settings {
        // `all` starts with the variant that did best in the paper.
        let mut variants = self.variant.iter().flat_map(|named| named.iter().rev().copied());
        Settings {
            variant: variants.next().unwrap_or_default(),
            more_variants: variants.collect(),
            follow_ups: self.follow_ups,
            seeds: self.seeds,
            alternatives: if self.seeds > 0 { 2 } else { 0 },
            samples: self.samples.into(),
            ..Settings::default()
        }
    }
}

pub(crate) async fn run(arguments: Arguments) -> Result<ExitCode> {
    let mut dafny = None;
    let ending = repair(&arguments, &mut dafny).await;
    // Whatever went wrong is part of the JSON.
    let ending = ending.unwrap_or_else(|error| Ending {
        files: Vec::new(),
        stopped: None,
        error: Some(error),
    });
    let stopped = ending.stopped;
    let run = Run::new(dafny, ending);
    terminal::print_problems(&run);
    diff::print_result(&run, arguments.json, run.files.iter().map(|file| &file.change.diff))?;
    terminal::print_summary(&run, arguments.write);
    Ok(ExitCode::from(stopped.unwrap_or(match run.outcome {
        Conclusion::Verified => 0,
        Conclusion::Unproved => 1,
        Conclusion::Error | Conclusion::Interrupted => BAD_INPUT,
    })))
}

/// Sets `dafny` as soon as the version is known.
async fn repair(
    arguments: &Arguments,
    dafny: &mut Option<DafnyVersion>,
) -> Result<Ending<FileOutcome>> {
    let link = Link::among(arguments)?;
    let (projects, members) = match &link {
        Some(link) => (vec![link.project(arguments.write)?], link.members(&arguments.member)),
        None => {
            (laurel_project::load(&arguments.paths, &arguments.flags)?, arguments.member.clone())
        }
    };
    let selection = select(&projects, &members)?;
    let model =
        arguments.model.client()?.map(|client| Metered { client, meter: RefCell::default() });
    let installation = installation::find(arguments.dafny.clone()).await?;
    *dafny = Some(installation.version);
    let batch = Batch {
        projects: &projects,
        selection: &selection,
        installation: &installation,
        limit: arguments.time_limit,
        write: arguments.write,
        link: link.map(|link| (link.options_for(installation.version), link.config())),
    };
    let settings = &|| arguments.settings();
    batch.run(&Search { proposer: &Synthesiser, model: model.as_ref(), settings }).await
}

impl Work for Search<'_, Metered> {
    type Outcome = FileOutcome;

    fn new_outcome(&self, path: &str) -> FileOutcome {
        FileOutcome { path: path.to_owned(), ..FileOutcome::default() }
    }

    async fn run(
        &self,
        job: &mut Job<'_, Checker, Stopwatch>,
        workspace: &mut Workspace<'_>,
        target: FileId,
        outcome: &mut FileOutcome,
    ) -> Result<(), FileError> {
        job.repair_file(workspace, target, self, outcome).await?;
        job.establish_repairs(workspace, target, outcome).await
    }

    fn print(&self, outcome: &FileOutcome, dafny: DafnyVersion) {
        terminal::print_file(outcome, dafny);
    }
}

/// A model whose meter says why it has been silent.
struct Metered {
    client: Client,
    meter: RefCell<Rc<Meter>>,
}

impl Model for Metered {
    async fn sample(&self, prompt: &Prompt, count: usize) -> Result<Vec<String>, ModelError> {
        let meter = Rc::clone(&self.meter.borrow());
        self.client.sample_metered(prompt, count, &meter).await
    }

    fn take_fault(&self) -> Option<ModelError> {
        self.meter.take().fault()
    }
}
