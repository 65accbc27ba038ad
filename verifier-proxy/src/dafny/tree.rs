//! A process and its descendants, as Linux shows them under `/proc`. Elsewhere a tree is empty.

use std::fs;

pub(super) struct Tree(Vec<Node>);

struct Node {
    id: u32,
    parent: u32,
    is_solver: bool,
    resident_pages: usize,
}

impl Tree {
    pub(super) fn of(root: u32) -> Self {
        let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
        let ids = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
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

    pub(super) fn kill_solvers(&self) {
        self.solvers().for_each(|(id, _)| kill(id));
    }
}

impl Node {
    /// `None` for a process that has ended.
    fn read(id: u32) -> Option<Self> {
        let stat = fs::read_to_string(format!("/proc/{id}/stat")).ok()?;
        let (name, rest) = stat.split_once('(')?.1.rsplit_once(") ")?;
        let mut fields = rest.split(' ');
        fields.next().filter(|&state| state != "Z")?;
        Some(Self {
            id,
            parent: fields.next()?.parse().ok()?,
            is_solver: name.starts_with("z3"),
            resident_pages: fields.nth(19)?.parse().ok()?,
        })
    }
}

#[cfg(unix)]
use rustix::param::page_size;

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
fn kill(_: u32) {}
