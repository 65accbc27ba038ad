//! Results on disk: one line of JSON for each task and set-up, so files can be appended and joined.

use std::collections::HashSet;
use std::fmt;
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use laurel_core::event::Origin;
use laurel_core::model::Variant;
use serde::{Deserialize, Serialize};

/// Raised when a field changes its meaning or goes away. New fields may come at any time.
pub(super) const FORMAT: u32 = 1;
/// The paper's k.
pub(super) const PAPER_ATTEMPTS: usize = 10;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Record {
    pub(super) format: u32,
    pub(super) list: String,
    /// How many tasks the whole list has, run or not.
    pub(super) list_size: usize,
    pub(super) id: String,
    pub(super) codebase: String,
    pub(super) file: String,
    pub(super) member: Option<String>,
    pub(super) shape: Option<String>,
    /// Whether the Laurel paper's best variant solved the task.
    pub(super) paper_solved: Option<bool>,
    pub(super) laurel: String,
    pub(super) dafny: String,
    pub(super) setup: Setup,
    #[serde(flatten)]
    pub(super) result: Measurement,
}

/// What is being compared.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Setup {
    pub(super) synthesiser: bool,
    pub(super) model: Option<ModelSetup>,
    pub(super) own_file_examples: bool,
    pub(super) time_limit: Option<u64>,
    pub(super) max_checks: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct ModelSetup {
    pub(super) name: String,
    pub(super) variant: Variant,
    pub(super) samples: usize,
    pub(super) seed: u64,
    #[serde(default)]
    pub(super) follow_ups: usize,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Measurement {
    pub(super) status: Status,
    /// The search alone, without the cold run that confirms it.
    pub(super) seconds: f64,
    pub(super) checks: usize,
    pub(super) candidates: usize,
    /// Whether a place for a hint was found.
    pub(super) placeholder: bool,
    /// How many candidates it took to reach the last hint of the repair. With several members,
    /// the sum.
    pub(super) rank: Option<usize>,
    pub(super) hints: Vec<FoundHint>,
    /// Dafny's first error on the broken program.
    pub(super) dafny_error: Option<String>,
    /// What went wrong, other than that no hint was found.
    pub(super) error: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Status {
    /// Repaired in time, and proved by a cold run. No other status is a success.
    Solved,
    #[default]
    NoHint,
    OutOfTime,
    OutOfChecks,
    PassesWithout,
    /// The cold run did not prove the repair.
    Unconfirmed,
    /// The task was not given a fair try, and a resumed run tries it again.
    Error,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct FoundHint {
    pub(super) text: String,
    pub(super) member: String,
    /// From 1, in the file as it was when the member's search began.
    pub(super) line: usize,
    pub(super) origin: Origin,
    /// The number of the model's sample, or the place among the synthesiser's candidates.
    pub(super) rank: usize,
}

impl Record {
    pub(super) fn is_solved(&self) -> bool {
        self.result.status == Status::Solved
    }

    pub(super) fn key(&self) -> (String, String, Setup) {
        (self.list.clone(), self.id.clone(), self.setup.clone())
    }
}

impl FoundHint {
    /// The generator's name, or "model".
    pub(super) fn source(&self) -> &str {
        match &self.origin {
            Origin::Synthesiser(generator) => generator,
            Origin::Model(_) => "model",
        }
    }
}

impl Status {
    pub(super) const fn name(self) -> &'static str {
        match self {
            Self::Solved => "solved",
            Self::NoHint => "no hint",
            Self::OutOfTime => "out of time",
            Self::OutOfChecks => "out of checks",
            Self::PassesWithout => "passes without",
            Self::Unconfirmed => "unconfirmed",
            Self::Error => "error",
        }
    }
}

impl fmt::Display for Setup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let model = self.model.as_ref();
        let parts = [
            model.map(|it| format!("{} ({}, k={})", it.variant.name(), it.name, it.samples)),
            model.filter(|it| it.seed != 0).map(|it| format!("seed {}", it.seed)),
            model.filter(|it| it.follow_ups != 0).map(|it| format!("{} follow-ups", it.follow_ups)),
            self.synthesiser.then(|| "synthesiser".to_owned()),
            (!self.own_file_examples).then(|| "no examples from own file".to_owned()),
            self.time_limit.map(|seconds| format!("{seconds} s")),
            self.max_checks.map(|checks| format!("{checks} checks")),
        ];
        f.write_str(&parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
    }
}

pub(super) fn read(path: &Path) -> Result<Vec<Record>> {
    let name = path.display();
    let text = fs::read_to_string(path).with_context(|| format!("cannot read {name}"))?;
    let lines = text.trim_start_matches('\u{feff}').lines().zip(1..);
    let records = lines.filter(|(line, _)| !line.trim().is_empty()).map(|(line, number)| {
        parse(line).with_context(|| format!("{name}:{number} is not a result of `laurel bench`"))
    });
    records.collect()
}

fn parse(line: &str) -> Result<Record> {
    #[derive(Deserialize)]
    struct Version {
        format: u32,
    }
    let Version { format } = serde_json::from_str(line)?;
    ensure!(format == FORMAT, "it has format {format}, and this Laurel reads format {FORMAT}");
    Ok(serde_json::from_str(line)?)
}

/// Where a task was run more than once with one set-up, keeps the last.
pub(super) fn latest(mut records: Vec<Record>) -> Vec<Record> {
    let mut seen = HashSet::new();
    records.reverse();
    records.retain(|record| seen.insert(record.key()));
    records.reverse();
    records
}

/// A file of results, open for more.
pub(super) struct Log(File);

impl Log {
    /// Also gives the results that the file already holds.
    pub(super) fn open(path: &Path) -> Result<(Self, Vec<Record>)> {
        let cannot = || format!("cannot write {}", path.display());
        path.parent().map(fs::create_dir_all).transpose().with_context(cannot)?;
        let mut file = File::options().create(true).append(true).open(path).with_context(cannot)?;
        let records = read(path)?;
        if fs::read(path)?.last().is_some_and(|&last| last != b'\n') {
            file.write_all(b"\n").with_context(cannot)?;
        }
        Ok((Self(file), records))
    }

    pub(super) fn add(&mut self, record: &Record) -> Result<()> {
        // One write, so that neither an interruption nor another shard splits the line.
        let line = serde_json::to_string(record)? + "\n";
        self.0.write_all(line.as_bytes()).context("cannot write a result")
    }
}
