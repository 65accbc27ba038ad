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
pub(crate) const FORMAT: u32 = 1;
/// The paper's k.
pub(crate) const PAPER_ATTEMPTS: usize = 10;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Record {
    pub(crate) format: u32,
    pub(crate) list: String,
    /// How many tasks the whole list has, run or not.
    pub(crate) list_size: usize,
    pub(crate) id: String,
    pub(crate) codebase: String,
    pub(crate) file: String,
    pub(crate) member: Option<String>,
    pub(crate) shape: Option<String>,
    /// Whether the Laurel paper's best variant solved the task.
    pub(crate) paper_solved: Option<bool>,
    pub(crate) laurel: String,
    pub(crate) dafny: String,
    pub(crate) setup: Setup,
    #[serde(flatten)]
    pub(crate) result: Measurement,
}

/// What is being compared.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Setup {
    pub(crate) synthesiser: bool,
    pub(crate) model: Option<ModelSetup>,
    pub(crate) own_file_examples: bool,
    pub(crate) time_limit: Option<u64>,
    pub(crate) max_checks: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct ModelSetup {
    pub(crate) name: String,
    pub(crate) variant: Variant,
    pub(crate) samples: usize,
    pub(crate) seed: u64,
    #[serde(default)]
    pub(crate) follow_ups: usize,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Measurement {
    pub(crate) status: Status,
    /// The search alone, without the cold run that confirms it.
    pub(crate) seconds: f64,
    pub(crate) checks: usize,
    pub(crate) candidates: usize,
    /// Whether it was solved by Dafny alone.
    #[serde(default)]
    pub(crate) unaided: bool,
    /// Whether a place for a hint was found.
    pub(crate) placeholder: bool,
    /// How many candidates it took to reach the last hint of the repair. With several members,
    /// the sum.
    pub(crate) rank: Option<usize>,
    pub(crate) hints: Vec<FoundHint>,
    /// Dafny's first error on the broken program.
    pub(crate) dafny_error: Option<String>,
    /// What went wrong, other than that no hint was found.
    pub(crate) error: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Status {
    /// Repaired in time, or in no need of it where the list counts that, and proved by a cold run.
    /// No other status is a success.
    Solved,
    #[default]
    NoHint,
    OutOfTime,
    OutOfChecks,
    /// A cold run proves the task with no repair.
    PassesWithout,
    /// The cold run did not prove the repair.
    Unconfirmed,
    /// The task was not given a fair try, and a resumed run tries it again.
    Error,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct FoundHint {
    pub(crate) text: String,
    pub(crate) member: String,
    /// From 1, in the file as it was when the member's search began.
    pub(crate) line: usize,
    pub(crate) origin: Origin,
    /// The number of the model's sample, or the place among the synthesiser's candidates.
    pub(crate) rank: usize,
}

impl Record {
    pub(crate) fn is_solved(&self) -> bool {
        self.result.status == Status::Solved
    }

    pub(crate) fn key(&self) -> (String, String, Setup) {
        (self.list.clone(), self.id.clone(), self.setup.clone())
    }
}

impl FoundHint {
    /// The generator's name, or "model".
    pub(crate) fn source(&self) -> &str {
        match &self.origin {
            Origin::Synthesiser(generator) => generator,
            Origin::Model(_) => "model",
        }
    }
}

impl Status {
    pub(crate) const fn name(self) -> &'static str {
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
            model.map(|model| {
                format!("{} ({}, k={})", model.variant.name(), model.name, model.samples)
            }),
            model.filter(|model| model.seed != 0).map(|model| format!("seed {}", model.seed)),
            model
                .filter(|model| model.follow_ups != 0)
                .map(|model| format!("{} follow-ups", model.follow_ups)),
            self.synthesiser.then(|| "synthesiser".to_owned()),
            (!self.own_file_examples).then(|| "no examples from own file".to_owned()),
            self.time_limit.map(|seconds| format!("{seconds} s")),
            self.max_checks.map(|checks| format!("{checks} checks")),
        ];
        f.write_str(&parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
    }
}

pub(crate) fn read(path: &Path) -> Result<Vec<Record>> {
    read_with(path, parse)
}

fn read_with<T>(path: &Path, parse: fn(&str) -> Result<T>) -> Result<Vec<T>> {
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
pub(crate) fn latest(mut records: Vec<Record>) -> Vec<Record> {
    let mut seen = HashSet::new();
    records.reverse();
    records.retain(|record| seen.insert(record.key()));
    records.reverse();
    records
}

/// A file of results, open for more.
pub(crate) struct Log(File);

impl Log {
    /// Also gives the results that the file already holds.
    pub(crate) fn open(path: &Path) -> Result<(Self, Vec<Record>)> {
        Self::open_with(path, parse)
    }

    /// The same for results of another kind, each of which `parse` reads from its line.
    pub(crate) fn open_with<T>(
        path: &Path,
        parse: fn(&str) -> Result<T>,
    ) -> Result<(Self, Vec<T>)> {
        let cannot = || format!("cannot write {}", path.display());
        path.parent().map(fs::create_dir_all).transpose().with_context(cannot)?;
        let mut file = File::options().create(true).append(true).open(path).with_context(cannot)?;
        let records = read_with(path, parse)?;
        if fs::read(path)?.last().is_some_and(|&last| last != b'\n') {
            file.write_all(b"\n").with_context(cannot)?;
        }
        Ok((Self(file), records))
    }

    pub(crate) fn add(&mut self, record: &impl Serialize) -> Result<()> {
        // One write, so that neither an interruption nor another shard splits the line.
        let line = serde_json::to_string(record)? + "\n";
        self.0.write_all(line.as_bytes()).context("cannot write a result")
    }
}
