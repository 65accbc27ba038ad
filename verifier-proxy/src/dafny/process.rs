//! A Dafny process and its descendants, which all end when it is dropped.

use std::fmt;
use std::io;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use tempfile::TempDir;
use tokio::io::AsyncReadExt;
use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep, timeout, timeout_at};

use super::config::Limits;
use super::overtime::BatchTimer;
use super::stall::StallDetector;
use super::tree::Tree;

const MEASURE_EVERY: Duration = Duration::from_millis(200);
const STDERR_KEPT: u64 = 4096;

/// How long a process that has closed its output may take to exit.
const EXIT_PATIENCE: Duration = Duration::from_secs(10);

/// A new folder for the files of one process.
pub(super) fn workspace() -> io::Result<TempDir> {
    tempfile::Builder::new()
        .prefix("laurel-")
        .tempdir_in(std::path::absolute(std::env::temp_dir())?)
}

pub(super) struct Process {
    child: Child,
    id: u32,
    stderr: JoinHandle<String>,
    _watchdog: Option<Child>,
    workspace: TempDir,
}

pub(super) struct Exit {
    /// `None` if it was killed.
    pub(super) code: Option<i32>,
    /// The beginning of its error output.
    pub(super) stderr: String,
}

/// Why a run must be ended before Dafny has finished.
#[derive(Clone, Copy, Debug)]
pub(super) enum Interruption {
    Overrun(Overrun),
    /// This says nothing about the query, which may be run again.
    SolverLost,
}

impl fmt::Display for Interruption {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Overrun(overrun) => overrun.fmt(f),
            Self::SolverLost => f.write_str("the solver died"),
        }
    }
}

/// The limit for which a run was stopped.
#[derive(Clone, Copy, Debug)]
pub(super) enum Overrun {
    Time(Duration),
    Memory(usize),
    Processes(usize),
    Output(usize),
}

impl fmt::Display for Overrun {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Time(time) => write!(f, "the check took more than {} seconds", time.as_secs()),
            Self::Memory(bytes) => write!(f, "the check needed more than {} MB", bytes >> 20),
            Self::Processes(count) => write!(f, "the check needed more than {count} processes"),
            Self::Output(bytes) => write!(f, "the check printed more than {bytes} bytes"),
        }
    }
}

impl Process {
    pub(super) fn start(
        mut command: Command,
        workspace: TempDir,
    ) -> io::Result<(Self, ChildStdin, ChildStdout)> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        #[cfg(unix)]
        command.process_group(0);
        let mut child = command.kill_on_drop(true).spawn()?;
        let parts = (child.id(), child.stdin.take(), child.stdout.take(), child.stderr.take());
        let (Some(id), Some(stdin), Some(stdout), Some(stderr)) = parts else {
            return Err(io::Error::other("the process has no pipes"));
        };
        let stderr = tokio::spawn(drain(stderr));
        let mut process = Self { child, id, stderr, _watchdog: None, workspace };
        process._watchdog = watchdog(id, process.workspace())?;
        Ok((process, stdin, stdout))
    }

    pub(super) fn workspace(&self) -> &Path {
        self.workspace.path()
    }

    pub(super) fn tree(&self) -> Tree {
        Tree::of(self.id)
    }

    pub(super) fn is_alive(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }

    /// Waits until a process that owes an answer goes past a limit, or stalls.
    pub(super) async fn watch(
        &self,
        limits: &Limits,
        deadline: Instant,
        batch_time: Option<Duration>,
    ) -> Interruption {
        let measure = async {
            let (mut detector, mut timer) = (StallDetector::default(), BatchTimer::default());
            loop {
                sleep(MEASURE_EVERY).await;
                let tree = self.tree();
                if tree.resident_bytes() > limits.memory_bytes {
                    return Interruption::Overrun(Overrun::Memory(limits.memory_bytes));
                }
                if tree.ids().count() > limits.processes {
                    return Interruption::Overrun(Overrun::Processes(limits.processes));
                }
                if let Some(limit) = batch_time
                    && timer.is_past(limit, &tree)
                {
                    return Interruption::Overrun(Overrun::Time(limit));
                }
                if detector.is_stalled(&tree) {
                    return Interruption::SolverLost;
                }
            }
        };
        let too_late = Interruption::Overrun(Overrun::Time(limits.deadline));
        timeout_at(deadline, measure).await.unwrap_or(too_late)
    }

    /// How a process that has closed its output ended.
    pub(super) async fn exit(&mut self) -> Exit {
        let status = timeout(EXIT_PATIENCE, self.child.wait()).await;
        kill_group(self.id);
        let stderr = timeout(EXIT_PATIENCE, &mut self.stderr).await;
        Exit {
            code: status.ok().and_then(Result::ok).and_then(|status| status.code()),
            stderr: stderr.ok().and_then(Result::ok).unwrap_or_default(),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        kill_group(self.id);
    }
}

async fn drain(mut stderr: ChildStderr) -> String {
    let mut kept = Vec::new();
    if (&mut stderr).take(STDERR_KEPT).read_to_end(&mut kept).await.is_ok() {
        tokio::io::copy(&mut stderr, &mut tokio::io::sink()).await.ok();
    }
    String::from_utf8_lossy(&kept).into_owned()
}

/// A shell that waits on a pipe which only this program holds open. However this program ends,
/// even by SIGKILL, the pipe closes, and the shell ends the group and removes its folder.
fn watchdog(group: u32, workspace: &Path) -> io::Result<Option<Child>> {
    if !cfg!(unix) {
        return Ok(None);
    }
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", r#"read _; kill -s KILL -- "-$1"; rm -rf -- "$2""#, "laurel-watchdog"]);
    shell.arg(group.to_string()).arg(workspace);
    shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    #[cfg(unix)]
    shell.process_group(0);
    shell.kill_on_drop(true).spawn().map(Some)
}

#[cfg(unix)]
fn kill_group(id: u32) {
    use rustix::process::{Pid, Signal, kill_process_group};
    if let Some(group) = i32::try_from(id).ok().and_then(Pid::from_raw) {
        // This fails only when nothing of the group is left.
        kill_process_group(group, Signal::KILL).ok();
    }
}

#[cfg(not(unix))]
fn kill_group(id: u32) {
    let arguments = ["/T", "/F", "/PID", &id.to_string()];
    std::process::Command::new("taskkill").args(arguments).output().ok();
}
