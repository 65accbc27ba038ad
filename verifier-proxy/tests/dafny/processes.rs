//! Telling one test's Dafny processes from another's, by a variable that they inherit.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use laurel_proxy::dafny::{Checker, Config};
use laurel_proxy::install::Installation;
use rustix::process::{Pid, Signal, kill_process};

/// Named as a setting of .NET, so that it passes into the sandbox.
const VARIABLE: &str = "DOTNET_LaurelTest";

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(180);

pub(crate) struct Mark(pub(crate) String);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Process(pub(crate) i32);

impl Mark {
    pub(crate) fn new(test: &str) -> Self {
        Self(format!("{test}-{}", std::process::id()))
    }

    pub(crate) fn checker(&self, mut installation: Installation, config: Config) -> Checker {
        installation.environment.push((VARIABLE.into(), self.0.clone().into()));
        Checker::new(installation, config).unwrap()
    }

    pub(crate) fn processes(&self) -> Vec<Process> {
        let entries = fs::read_dir("/proc").unwrap().flatten();
        let all = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok().map(Process));
        let variable = format!("{VARIABLE}={}\0", self.0);
        all.filter(|process| process.read("environ").contains(&variable)).collect()
    }

    pub(crate) fn solvers(&self) -> Vec<Process> {
        self.processes()
            .into_iter()
            .filter(|process| process.read("comm").starts_with("z3"))
            .collect()
    }

    /// A Z3 that has worked for so long that it can only be on an endless proof.
    pub(crate) async fn busy_solver(&self) -> Process {
        until("Z3 is busy", || self.solvers().into_iter().find(|z3| z3.stat(11) > 50)).await
    }

    pub(crate) async fn no_solver(&self) {
        until("no Z3 is left", || self.solvers().is_empty().then_some(())).await;
    }

    pub(crate) async fn no_process(&self) {
        until("no process is left", || self.processes().is_empty().then_some(())).await;
    }
}

impl Process {
    pub(crate) fn path(self, file: &str) -> PathBuf {
        format!("/proc/{}/{file}", self.0).into()
    }

    pub(crate) fn read(self, file: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.path(file)).unwrap_or_default()).into_owned()
    }

    pub(crate) fn parent(self) -> Self {
        Self(self.stat(1).try_into().unwrap())
    }

    pub(crate) fn resident_bytes(self) -> usize {
        self.stat(21) * rustix::param::page_size()
    }

    pub(crate) fn kill(self) {
        kill_process(Pid::from_raw(self.0).unwrap(), Signal::KILL).unwrap();
    }

    /// A figure of `/proc/ID/stat`, counted from the state.
    fn stat(self, index: usize) -> usize {
        let stat = self.read("stat");
        let field = stat.rsplit_once(") ").and_then(|(_, rest)| rest.split(' ').nth(index));
        field.map_or(0, |field| field.parse().unwrap())
    }
}

pub(crate) async fn until<T>(what: &str, look: impl Fn() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(start.elapsed() < PATIENCE, "gave up waiting until {what}");
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
}
