//! `laurel fix`: repairs proofs from the terminal.

mod annotations;
mod github;
mod link;
mod report;
mod sarif;
mod terminal;
mod watch;

use std::cell::RefCell;
use std::path::PathBuf;
use std::process::ExitCode;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Result, ensure};
use laurel_core::model::{Model, ModelError, Prompt, Variant};
use laurel_core::repair::Settings;
use laurel_core::verify::DafnyVersion;
use laurel_project::Project;
use laurel_proxy::dafny::Checker;
use laurel_proxy::install::Installation;
use laurel_proxy::model::{Client, Meter};
use laurel_syntax::FileId;
use laurel_synth::Synthesiser;
use laurel_terminal::clock::Stopwatch;
use laurel_terminal::model::{ModelArguments, variants};
use laurel_terminal::{installation, stdout, units};
use laurel_workspace::fix::{FileOutcome, Search, Trial};
use laurel_workspace::{FileError, Job, Selection, Workspace};

use self::link::Link;
use self::report::{Conclusion, Run};
use crate::batch::selection::select;
use crate::batch::{Batch, Ending, Work};
use crate::diff;
use crate::exit::BAD_INPUT;

/// Under how many seeds `--brittle` tries each proof, unless `--seeds` says otherwise.
const BRITTLE_SEEDS: u32 = 5;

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
    /// Exit with 1 if a file would change
    #[arg(long, conflicts_with = "write")]
    check: bool,
    /// Keep Dafny warm, and answer again whenever a file is saved
    #[arg(long, conflicts_with_all = ["write", "check"])]
    watch: bool,
    /// Also find the proofs that fail under other solver seeds or come near their resource limit,
    /// and the hints that make them stable
    #[arg(long)]
    brittle: bool,
    /// Check a link's program even if there is no sandbox for it
    #[arg(long)]
    no_sandbox: bool,
    /// Print the result as JSON instead of a diff
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// What to print
    #[arg(long, value_enum, default_value_t = Format::Diff)]
    format: Format,
    /// Only this lemma, method or function; may be repeated
    #[arg(long, value_name = "NAME")]
    member: Vec<String>,
    /// The time for the whole run [default: 120 seconds for each failing member]
    #[arg(long, value_name = "SECONDS", value_parser = units::seconds)]
    time_limit: Option<Duration>,
    /// Check up to three repairs under this many solver seeds, and keep the most stable and cheapest
    ///
    /// With --brittle, it is instead the number of seeds under which every proof is tried: 5 by default.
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

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// A unified diff
    Diff,
    /// The same as --json
    Json,
    /// Annotations for GitHub Actions
    Github,
    /// SARIF 2.1.0, for code scanning
    Sarif,
}

impl Arguments {
    fn settings(&self) -> Settings {
        // `all` starts with the variant that did best in the paper.
        let mut variants = self.variant.iter().flat_map(|named| named.iter().rev().copied());
        let seeds = if self.brittle { 0 } else { self.seeds };
        Settings {
            variant: variants.next().unwrap_or_default(),
            more_variants: variants.collect(),
            follow_ups: self.follow_ups,
            seeds,
            alternatives: if seeds > 0 { 2 } else { 0 },
            samples: self.samples.into(),
            ..Settings::default()
        }
    }
}

pub(crate) async fn run(arguments: Arguments) -> Result<ExitCode> {
    if arguments.watch {
        return watch::run(&arguments).await;
    }
    let mut dafny = None;
    let ending = repair(&arguments, &mut dafny).await;
    report(&arguments, dafny, ending).map(ExitCode::from)
}

/// Prints how a run ended, and gives its exit code.
fn report(
    arguments: &Arguments,
    dafny: Option<DafnyVersion>,
    ending: Result<Ending<FileOutcome>>,
) -> Result<u8> {
    // Whatever went wrong is part of the output, in each format.
    let ending = ending.unwrap_or_else(|error| Ending {
        files: Vec::new(),
        stopped: None,
        error: Some(error),
    });
    let stopped = ending.stopped;
    let run = Run::new(dafny, ending);
    terminal::print_problems(&run);
    let diffs = || run.files.iter().map(|file| &file.change.diff);
    match arguments.format {
        Format::Diff => diff::print_result(&run, arguments.json, diffs())?,
        Format::Json => diff::print_result(&run, true, diffs())?,
        Format::Github => stdout::print(github::commands(&run))?,
        Format::Sarif => stdout::print(format!("{:#}\n", sarif::log(&run)))?,
    }
    terminal::print_summary(&run, arguments.write);
    Ok(stopped.unwrap_or(match run.outcome {
        Conclusion::Verified => u8::from(arguments.check && diffs().any(|diff| !diff.is_empty())),
        Conclusion::Unproved => 1,
        Conclusion::Error | Conclusion::Interrupted => BAD_INPUT,
    }))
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
    let fix = Fix::new(arguments).await?;
    let version = fix.installation.version;
    *dafny = Some(version);
    let link = link.map(|link| (link.options_for(version), link.config()));
    Batch { link, ..fix.batch(&projects, &selection) }.run(&fix).await
}

/// The command, with its model and its Dafny found.
struct Fix<'a> {
    arguments: &'a Arguments,
    model: Option<Metered>,
    installation: Installation,
}

impl<'a> Fix<'a> {
    async fn new(arguments: &'a Arguments) -> Result<Self> {
        let model =
            arguments.model.client()?.map(|client| Metered { client, meter: RefCell::default() });
        let installation = installation::find(arguments.dafny.clone()).await?;
        let version = installation.version;
        ensure!(
            !arguments.brittle || version.major >= 4,
            "--brittle needs Dafny 4, and this is {version}"
        );
        Ok(Self { arguments, model, installation })
    }

    fn batch(&'a self, projects: &'a [Project], selection: &'a Selection) -> Batch<'a> {
        Batch {
            projects,
            selection,
            installation: &self.installation,
            limit: self.arguments.time_limit,
            write: self.arguments.write,
            link: None,
        }
    }
}

impl Work for Fix<'_> {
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
        let Self { arguments, model, .. } = self;
        let settings = &|| arguments.settings();
        let search = &Search { proposer: &Synthesiser, model: model.as_ref(), settings };
        job.repair_file(workspace, target, search, outcome).await?;
        if arguments.brittle {
            let seeds = if arguments.seeds == 0 { BRITTLE_SEEDS } else { arguments.seeds };
            let trial = Trial { seeds, resource_limit: job.verifier.resource_limit() };
            job.stabilise_file(workspace, target, (search, trial), outcome).await?;
        }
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
