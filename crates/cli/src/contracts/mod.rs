//! `laurel contracts`: proposes contracts, scores them, and compares them with a reference.

mod dafny;
pub(crate) mod output;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

pub(crate) use laurel_workspace::MEMBER_TIME;

use laurel_terminal::model::ModelArguments;

use self::output::Output;
use crate::java;

/// Propose contracts as a diff: proved ones for Dafny, and JML for Java, proved where it can be
///
/// Exits with 0 if every member asked for has such a contract, already or with the diff; with 1 if
/// one does not, or a caller would break; and with 2 on bad input or set-up.
#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    request: Request,
}

#[derive(clap::Subcommand)]
enum Command {
    Check(java::check::Arguments),
    Prove(java::prove::Arguments),
    Dataset(java::dataset::Arguments),
}

#[derive(clap::Args)]
pub(crate) struct Request {
    /// Dafny files, folders or dfyconfig.toml files; or Java files or folders
    #[arg(required = true, value_name = "PATH")]
    pub(crate) paths: Vec<PathBuf>,
    /// Put each contract, with its invariants, into the files
    #[arg(long)]
    pub(crate) write: bool,
    /// Print the result as JSON instead of a diff
    #[arg(long)]
    pub(crate) json: bool,
    /// Only this method or function, even if it has a postcondition; may be repeated
    #[arg(long, value_name = "NAME")]
    pub(crate) member: Vec<String>,
    /// Compare each contract with that of the member of the same name in this file
    #[arg(long, value_name = "FILE")]
    pub(crate) reference: Option<PathBuf>,
    /// The time for the whole run [default: 120 for each member]
    #[arg(long, value_name = "SECONDS", value_parser = laurel_terminal::units::seconds)]
    pub(crate) time_limit: Option<Duration>,
    /// The Dafny to run, if not LAUREL_DAFNY or the one that is installed
    #[arg(long, value_name = "PATH")]
    pub(crate) dafny: Option<PathBuf>,
    /// For Java: start no Dafny, and give only clauses that are well formed
    #[arg(long)]
    pub(crate) no_proof: bool,
    /// Flags for Dafny, as they would follow `dafny verify`
    #[arg(last = true, value_name = "DAFNY FLAGS")]
    pub(crate) flags: Vec<String>,
    #[command(flatten)]
    pub(crate) model: ModelArguments,
}

impl Request {
    pub(crate) fn output(&self) -> Output {
        Output { write: self.write, json: self.json }
    }
}

pub(crate) async fn run(Arguments { command, request }: Arguments) -> anyhow::Result<ExitCode> {
    match command {
        Some(Command::Check(arguments)) => java::check::run(arguments).await,
        Some(Command::Prove(arguments)) => java::prove::run(arguments).await,
        Some(Command::Dataset(arguments)) => java::dataset::run(arguments),
        None if laurel_project::java::is_meant(&request.paths) => {
            java::annotate::run(request).await
        }
        None => dafny::run(request).await,
    }
}
