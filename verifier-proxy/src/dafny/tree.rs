//! A process and its descendants, as Linux shows them under `/proc`. Elsewhere a tree is empty.

use std::fs;
use std::time::Duration;

pub(super) struct Tree(Vec<Node>);

struct Node {
    id: u32,
    parent: u32,
    is_solver: bool,
    is_asleep: bool,
    /// Its own processor time, in clock ticks.
    ticks: u64,
    /// That of its children which have ended.
    ended_children_ticks: u64,
    resident_pages: usize,
}

/// What one solver has done since it started.
#[derive(Clone, Copy)]
pub(super) struct SolverWork {
    pub(super) bytes_read: u64,
    /// Processor time.
    pub(super) time: Duration,
}

impl Tree {
    pub(super) fn of(root: u32) -> Self {
        let ids = numbered_entries("/proc").into_iter();
        let (mut found, mut rest): (Vec<_>, Vec<_>) =
            ids.filter_map(Node::read).partition(|node| node.id == root);
        let mut visited = 0;
        while let Some(parent) = found.get(visited).map(|node| node.id) {
            found.extend(rest.extract_if(.., |node| node.parent == parent));
            visited += 1;
        }
        Self(found)
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = u32> {
        self.0.iter().map(|node| node.id)
    }

    /// Each Z3, with the Dafny that started it, directly or through a script called `z3`.
    pub(super) fn solvers(&self) -> impl Iterator<Item = (u32, u32)> {
        let solvers = || self.0.iter().filter(|node| node.is_solver);
        solvers().map(move |z3| {
            let script = solvers().find(|script| script.id == z3.parent);
            (z3.id, script.unwrap_or(z3).parent)
        })
    }

    pub(super) fn resident_bytes(&self) -> usize {
        self.0.iter().map(|node| node.resident_pages).sum::<usize>() * page_size()
    }

    /// The processor time of all solvers so far, those that have ended included.
    pub(super) fn solver_ticks(&self) -> u64 {
        let running = self.0.iter().filter(|node| node.is_solver).map(|node| node.ticks);
        running.chain(self.0.iter().map(|node| node.ended_children_ticks)).sum()
    }

    /// By process, for the solvers whose reading can be seen.
    pub(super) fn solver_work(&self) -> impl Iterator<Item = (u32, SolverWork)> {
        self.0.iter().filter(|node| node.is_solver).filter_map(|node| {
            let counters = fs::read_to_string(format!("/proc/{}/io", node.id)).ok()?;
            let bytes_read = counters.lines().next()?.strip_prefix("rchar: ")?.parse().ok()?;
            let time = Duration::from_millis(node.ticks * 1000 / clock_ticks_per_second());
            Some((node.id, SolverWork { bytes_read, time }))
        })
    }

    pub(super) fn has_solver_awake(&self) -> bool {
        self.0.iter().any(|node| node.is_solver && !node.is_asleep)
    }

    /// Whether no thread of any process is running, ready to run, or waiting for a disk.
    pub(super) fn is_asleep(&self) -> bool {
        let mut threads = self.ids().flat_map(|id| numbered_entries(&format!("/proc/{id}/task")));
        threads.all(|thread| Node::read_thread(thread).is_none_or(|thread| thread.is_asleep))
    }

    /// Whether all the work is done where it can be seen: Dafny is in this tree, and has started
    /// nothing but solvers. A script might instead pass either's work on to a container.
    pub(super) fn shows_all_work(&self) -> bool {
        let has_boogie_loaded = |&id: &u32| {
            fs::read_to_string(format!("/proc/{id}/maps")).is_ok_and(|maps| maps.contains("Boogie"))
        };
        let Some(dafny) = self.ids().find(has_boogie_loaded) else { return false };
        Self::of(dafny).0.iter().all(|node| node.id == dafny || node.is_solver)
    }

    pub(super) fn kill_solvers(&self) {
        self.solvers().for_each(|(id, _)| kill(id));
    }
}

impl Node {
    /// `None` for a process that has ended.
    fn read(id: u32) -> Option<Self> {
        Self::parse(id, &fs::read_to_string(format!("/proc/{id}/stat")).ok()?)
    }

    fn read_thread(id: u32) -> Option<Self> {
        Self::parse(id, &fs::read_to_string(format!("/proc/{id}/task/{id}/stat")).ok()?)
    }

    fn parse(id: u32, stat: &str) -> Option<Self> {
        let (name, rest) = stat.split_once('(')?.1.rsplit_once(") ")?;
        let fields: Vec<&str> = rest.split(' ').collect();
        // By its number in proc(5), where the first two are the id and the name.
        let field = |number: usize| fields.get(number - 3).copied();
        let ticks = |number| field(number)?.parse::<u64>().ok();
        let state = field(3)?;
        if state == "Z" {
            return None;
        }
        Some(Self {
            id,
            parent: field(4)?.parse().ok()?,
            is_solver: name.starts_with("z3"),
            is_asleep: state == "S",
            ticks: ticks(14)? + ticks(15)?,
            ended_children_ticks: ticks(16)? + ticks(17)?,
            resident_pages: field(24)?.parse().ok()?,
        })
    }
}

fn numbered_entries(folder: &str) -> Vec<u32> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect()
}

#[cfg(unix)]
use rustix::param::{clock_ticks_per_second, page_size};

#[cfg(unix)]
fn kill(id: u32) {
    use rustix::process::{Pid, Signal, kill_process};
    if let Some(process) = i32::try_from(id).ok().and_then(Pid::from_raw) {
        // This fails only when the process has ended.
        kill_process(process, Signal::KILL).ok();
    }
}

#[cfg(not(unix))]
fn page_size() -> usize {
    0
}

#[cfg(not(unix))]
fn clock_ticks_per_second() -> u64 {
    1
}

#[cfg(not(unix))]
fn kill(_: u32) {}
