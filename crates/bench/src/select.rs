//! Which tasks of the lists to run.

use anyhow::{Result, ensure};

use crate::list::Entry;

#[derive(clap::Args)]
#[command(next_help_heading = "Choosing tasks")]
pub(crate) struct Selection {
    /// Only the tasks that the list marks as its sample
    #[arg(long)]
    sample: bool,

    /// Leave out the tasks that the list marks as proved by Dafny alone
    #[arg(long)]
    skip_unaided: bool,

    /// Only the tasks with these ids
    #[arg(long, value_name = "ID,…", value_delimiter = ',')]
    id: Vec<String>,

    /// Only the tasks of these codebases
    #[arg(long, value_name = "NAME,…", value_delimiter = ',')]
    codebase: Vec<String>,

    /// Of the chosen tasks, only every Nth, starting with the Ith
    #[arg(long, value_name = "I/N", default_value = "1/1", value_parser = shard)]
    shard: (usize, usize),
}

impl Selection {
    pub(crate) fn choose(&self, mut entries: Vec<Entry>) -> Result<Vec<Entry>> {
        for id in &self.id {
            ensure!(entries.iter().any(|entry| entry.id == *id), "no task has the id {id}");
        }
        for name in &self.codebase {
            let is_known = entries.iter().any(|entry| entry.codebase_name == *name);
            ensure!(is_known, "no task is from a codebase named {name}");
        }
        let allows = |names: &[String], name| names.is_empty() || names.contains(name);
        entries.retain(|entry| !self.sample || entry.row.sample == Some(1));
        entries.retain(|entry| !self.skip_unaided || entry.row.unaided != Some(1));
        let (index, count) = self.shard;
        let chosen = entries.iter().filter(|entry| {
            allows(&self.id, &entry.id) && allows(&self.codebase, &entry.codebase_name)
        });
        let chosen: Vec<Entry> = chosen.skip(index - 1).step_by(count).cloned().collect();
        ensure!(!chosen.is_empty(), "no task meets all the conditions");
        Ok(chosen)
    }
}

pub(crate) fn shard(text: &str) -> Result<(usize, usize), &'static str> {
    let numbers = text.split_once('/').and_then(|(i, n)| i.parse().ok().zip(n.parse().ok()));
    let valid = numbers.filter(|(index, count)| (1..=*count).contains(index));
    valid.ok_or("expected two numbers such as 2/8, the first from 1 to the second")
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::list;

    #[test]
    fn shards_share_out_the_chosen_tasks() {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../benchmarks/dafnygym.tsv");
        let ids = |text| {
            let (id, codebase) = (Vec::new(), vec!["vmc".to_owned()]);
            let shard = shard(text).unwrap();
            let selection = Selection { sample: true, skip_unaided: false, id, codebase, shard };
            let chosen = selection.choose(list::read(&path).unwrap()).unwrap();
            chosen.into_iter().map(|entry| entry.id).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(ids("1/1"), "V4 V8 V13 V18 V23 V28");
        assert_eq!([ids("1/2"), ids("2/2")], ["V4 V13 V23", "V8 V18 V28"]);
        assert!(["0/2", "3/2", "1/0", "2"].into_iter().all(|text| shard(text).is_err()));
    }
}
