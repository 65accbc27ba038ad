//! A Dafny language server that answers one query after another.

use std::ffi::OsString;
use std::io;
use std::time::Duration;

use laurel_core::verify::{Report, VerifierError};
use lsp_types::notification::{Exit, Initialized};
use lsp_types::request::{Initialize, Shutdown};
use lsp_types::{InitializeParams, InitializedParams};
use tokio::io::AsyncReadExt;
use tokio::time::{Instant, sleep};

use super::config::Limits;
use super::document::Document;
use super::job::Job;
use super::launch::Launcher;
use super::lsp::Connection;
use super::process::{Interruption, Overrun, Process, workspace};
use super::scratch::Scratch;
use super::settings::Settings;
use super::version::since;

/// Resolution and translation cannot be interrupted. A query that nobody waits for gets this long
/// to reach the solver, where it can be, before its server is given up.
const GRACE: Duration = Duration::from_secs(5);

pub(super) struct Worker {
    process: Process,
    connection: Connection,
    /// The flags for the options that a query cannot change.
    fixed: Vec<String>,
    renews_engine: bool,
    queries: usize,
    /// Cleared when the server may be dead, or still busy with an earlier query.
    sound: bool,
}

pub(super) enum Answer {
    Finished(Report),
    /// The run went past a limit.
    Stopped(Result<Report, VerifierError>),
    Abandoned,
    /// The server died or misbehaved, which says nothing about the query.
    Failed(io::Error),
}

pub(super) enum StartError {
    /// This Dafny has no such server, or its server does not take the user's flags.
    Unsupported,
    Failed(io::Error),
}

impl Worker {
    pub(super) async fn start(
        launcher: &Launcher,
        settings: &Settings,
        limits: &Limits,
    ) -> Result<Self, StartError> {
        if !takes_flags(launcher, settings).await.map_err(StartError::Failed)? {
            return Err(StartError::Unsupported);
        }
        let workspace = workspace().map_err(StartError::Failed)?;
        let arguments = arguments(settings, launcher.log_folder(workspace.path()).into());
        let (mut process, stdin, stdout) =
            launcher.start(workspace, &arguments).map_err(StartError::Failed)?;
        let mut connection = Connection::new(stdin, stdout, limits.output_bytes);
        let greeted = tokio::select! {
            greeted = greet(&mut connection) => greeted,
            interruption = process.watch(limits, Instant::now() + limits.deadline, None) => {
                return Err(StartError::Failed(io::Error::other(interruption.to_string())));
            }
        };
        match greeted {
            Ok(()) => Ok(Self {
                process,
                connection,
                fixed: fixed_flags(settings),
                renews_engine: settings.renews_engine(),
                queries: 0,
                sound: true,
            }),
            Err(error) => match process.exit().await.code {
                Some(0..128) => Err(StartError::Unsupported),
                _ => Err(StartError::Failed(error)),
            },
        }
    }

    pub(super) async fn check(&mut self, job: &Job<'_>) -> Answer {
        self.queries += 1;
        self.sound = false;
        let scratch =
            Scratch::new(self.process.workspace(), self.queries, &job.query.files, job.settings);
        match scratch {
            Ok(scratch) => self.converse(job, &scratch).await.unwrap_or_else(Answer::Failed),
            Err(error) => Answer::Failed(error),
        }
    }

    /// Has the server exit by itself. One that is dropped is killed.
    pub(super) async fn retire(mut self) {
        self.connection.request::<Shutdown>(());
        self.connection.notify::<Exit>(());
        self.process.exit().await;
    }

    pub(super) fn suits(&self, settings: &Settings) -> bool {
        self.fixed == fixed_flags(settings)
    }

    pub(super) fn is_alive(&mut self) -> bool {
        self.process.is_alive()
    }

    /// Ends any solver that the last query left, and says whether to keep this server.
    pub(super) fn tidy(&mut self, limits: &Limits) -> bool {
        let tree = self.process.tree();
        if self.renews_engine {
            tree.kill_solvers();
        }
        self.sound
            && self.queries < limits.worker_queries
            && tree.resident_bytes() < limits.memory_bytes / 2
    }

    async fn converse(&mut self, job: &Job<'_>, scratch: &Scratch) -> io::Result<Answer> {
        let Self { process, connection, sound, .. } = self;
        let mut document = Document::open(connection, job, scratch)?;
        let overrun = tokio::select! {
            followed = follow(&mut document, connection, Document::is_done) => match followed {
                Ok(()) => None,
                Err(error) if error.kind() == io::ErrorKind::FileTooLarge => {
                    Some(Overrun::Output(job.limits.output_bytes))
                }
                Err(error) => return Err(error),
            },
            interruption = job.watch(process) => match interruption {
                Interruption::Overrun(overrun) => Some(overrun),
                Interruption::SolverLost => return Err(io::Error::other(interruption.to_string())),
            },
            () = job.audience.gone() => {
                *sound = tokio::select! {
                    stopped = stop(&mut document, connection, job.settings) => stopped.is_ok(),
                    _ = job.watch(process) => false,
                    () = sleep(GRACE) => false,
                };
                return Ok(Answer::Abandoned);
            }
        };
        let version = job.settings.version;
        if let Some(overrun) = overrun {
            document.record_everything();
            return Ok(Answer::Stopped(document.ledger.cut_short(version, overrun)));
        }
        document.finish(connection).await?;
        *sound = true;
        if document.has_gaps() {
            return Err(io::Error::other("the server passed over a member"));
        }
        Ok(Answer::Finished(document.ledger.report(version)))
    }
}

async fn follow<'a>(
    document: &mut Document<'a>,
    connection: &mut Connection,
    until: impl Fn(&Document<'a>) -> bool,
) -> io::Result<()> {
    while !until(document) {
        document.advance(connection).await?;
    }
    Ok(())
}

/// Brings a query that nobody waits for to where the server can drop it.
async fn stop(
    document: &mut Document<'_>,
    connection: &mut Connection,
    settings: &Settings,
) -> io::Result<()> {
    let can_kill_solver = cfg!(target_os = "linux") && settings.renews_engine();
    let can_drop =
        |document: &Document| document.is_done() || (can_kill_solver && document.is_solving());
    follow(document, connection, can_drop).await?;
    document.abandon(connection).await
}

/// Whether the server knows the user's flags. That of 4.11 passes over an unknown one in silence.
async fn takes_flags(launcher: &Launcher, settings: &Settings) -> io::Result<bool> {
    if settings.flags.is_empty() {
        return Ok(true);
    }
    let arguments = ["server", "--help-internal"].map(OsString::from);
    let (_process, _, mut stdout) = launcher.start(workspace()?, &arguments)?;
    let mut help = Vec::new();
    stdout.read_to_end(&mut help).await?;
    let help = String::from_utf8_lossy(&help);
    let listed = help.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let listed: Vec<&str> = listed.collect();
    Ok(settings.flag_names().all(|name| listed.contains(&name)))
}

async fn greet(connection: &mut Connection) -> io::Result<()> {
    // Given a process id that it cannot see, as in the sandbox, the server exits.
    let id = connection
        .request::<Initialize>(InitializeParams { process_id: None, ..Default::default() });
    while connection.receive().await?.id != id {}
    connection.notify::<Initialized>(InitializedParams {});
    Ok(())
}

fn arguments(settings: &Settings, log_folder: OsString) -> Vec<OsString> {
    let fixed = [
        "server",
        "--verify-on=Never",
        "--update-throttling=0",
        "--notify-ghostness=false",
        "--notify-line-verification-status=false",
        "--use-caching=false",
    ];
    let mut arguments = Vec::from(fixed.map(OsString::from));
    if since(settings.version, 4, 5) {
        arguments.extend(["--log-location".into(), log_folder]);
    }
    arguments.extend(fixed_flags(settings).iter().chain(&settings.flags).map(OsString::from));
    arguments
}

fn fixed_flags(settings: &Settings) -> Vec<String> {
    settings.fixed_options().iter().filter_map(|name| settings.flag(name)).collect()
}
