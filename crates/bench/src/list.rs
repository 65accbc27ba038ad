//! Task lists: a `.tsv` of positions, and beside it a `.toml` that describes the codebases.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use laurel_syntax::Span;
use serde::{Deserialize, Serialize};

pub(crate) const FORMAT: u32 = 1;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Manifest {
    pub(crate) format: u32,
    /// A row without an id is known by this and its number, from 0.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub(crate) id_prefix: String,
    /// The tasks known to verify with no repair. They count as not repaired.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) passes_without: Vec<String>,
    pub(crate) codebases: BTreeMap<String, Codebase>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Codebase {
    /// The folder that it is checked out in, if that has another name than the codebase.
    pub(crate) folder: Option<String>,
    pub(crate) repository: Option<String>,
    pub(crate) commit: Option<String>,
    pub(crate) licence: Option<String>,
    /// The version to run on. Without it, any will do.
    pub(crate) dafny: Option<String>,
    pub(crate) flags: Vec<String>,
    /// Where a row's file is, with `{}` for its name less `.dfy`.
    pub(crate) path: Option<String>,
    /// A task takes examples from the deepest of these folders that holds its file, less the
    /// others within that one.
    pub(crate) examples: Vec<String>,
    /// Whether every member of the file must verify, and not only the one that lost an assertion.
    pub(crate) whole_file: bool,
    /// Whether a task that Dafny proves with no repair is solved, as published scores for TIP have it.
    #[serde(skip_serializing)]
    pub(crate) count_unaided: bool,
}

/// A line of the `.tsv`. Columns of other names are for people.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Row {
    pub(crate) id: Option<String>,
    #[serde(skip_serializing)]
    pub(crate) codebase: Option<String>,
    #[serde(alias = "program")]
    pub(crate) file: String,
    pub(crate) member: Option<String>,
    pub(crate) line: Option<usize>,
    pub(crate) start: Option<usize>,
    pub(crate) end: Option<usize>,
    pub(crate) digest: Option<String>,
    #[serde(skip_serializing)]
    pub(crate) sample: Option<u8>,
    #[serde(skip_serializing)]
    pub(crate) shape: Option<String>,
    #[serde(skip_serializing)]
    pub(crate) laurel_solved: Option<u8>,
    /// 1 if Dafny is known to prove the task with no repair.
    #[serde(skip_serializing)]
    pub(crate) unaided: Option<u8>,
}

/// A row, with what the manifest adds to it.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub(crate) list: String,
    pub(crate) list_size: usize,
    pub(crate) id: String,
    pub(crate) codebase_name: String,
    pub(crate) codebase: Codebase,
    /// From the root of the codebase.
    pub(crate) file: String,
    /// The text to remove. Without it, the file is the task as it stands.
    pub(crate) cut: Option<Span>,
    pub(crate) passes_without: bool,
    pub(crate) row: Row,
}

pub(crate) fn read(path: &Path) -> Result<Vec<Entry>> {
    let text = |path: &Path| {
        fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
    };
    let (rows, beside) = (text(path)?, path.with_extension("toml"));
    let manifest = toml::from_str(&text(&beside)?)
        .with_context(|| format!("{} does not describe a task list", beside.display()))?;
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    parse(&name, &rows, &manifest).with_context(|| format!("bad task list {}", path.display()))
}

/// What a list keeps of a file's text, to notice when its offsets no longer apply.
pub(crate) fn digest(text: &str) -> String {
    let digest = ring::digest::digest(&ring::digest::SHA256, text.as_bytes());
    digest.as_ref()[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}

fn parse(name: &str, text: &str, manifest: &Manifest) -> Result<Vec<Entry>> {
    let format = manifest.format;
    ensure!(format == FORMAT, "it has format {format}, and this Laurel reads format {FORMAT}");
    let mut reader = csv::ReaderBuilder::new().delimiter(b'\t').from_reader(text.as_bytes());
    let rows: Vec<Row> = reader.deserialize().collect::<Result<_, _>>()?;
    ensure!(!rows.is_empty(), "it has no tasks");
    let (list_size, mut ids) = (rows.len(), HashSet::new());
    let entry = |(number, row): (usize, Row)| {
        let id = row.id.clone().unwrap_or_else(|| format!("{}{number}", manifest.id_prefix));
        ensure!(ids.insert(id.clone()), "two tasks have the id {id}");
        let (codebase_name, codebase) = manifest.codebase(&row).context(format!("task {id}"))?;
        let cut = match (row.start, row.end) {
            (Some(start), Some(end)) if start < end => Some(Span::new(start, end)),
            (None, None) if codebase.whole_file => None,
            _ => bail!("task {id} needs a `start`, and an `end` after it"),
        };
        let stem = row.file.strip_suffix(".dfy").unwrap_or(&row.file);
        Ok(Entry {
            list: name.to_owned(),
            list_size,
            passes_without: manifest.passes_without.contains(&id),
            id,
            codebase_name: codebase_name.clone(),
            codebase: codebase.clone(),
            file: codebase.path.as_ref().map_or(row.file.clone(), |path| path.replace("{}", stem)),
            cut,
            row,
        })
    };
    rows.into_iter().enumerate().map(entry).collect()
}

impl Manifest {
    fn codebase(&self, row: &Row) -> Result<(&String, &Codebase)> {
        match &row.codebase {
            Some(name) => self
                .codebases
                .get_key_value(name)
                .with_context(|| format!("the .toml file has no [codebases.{name}]")),
            None => self
                .codebases
                .first_key_value()
                .filter(|_| self.codebases.len() == 1)
                .context("it names no codebase, and the .toml file does not have just one"),
        }
    }
}

impl Codebase {
    /// What to tell someone whose checkout does not fit the list.
    pub(crate) fn advice(&self, folder: &Path) -> String {
        let what = match (&self.repository, &self.commit) {
            (Some(repository), Some(commit)) => format!("{repository} at commit {commit}"),
            _ => "the files that the list was made from".to_owned(),
        };
        format!("{} must hold {what}, with line endings unchanged", folder.display())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shipped(name: &str) -> Vec<Entry> {
        read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../benchmarks").join(name)).unwrap()
    }

    fn parsed(rows: &str) -> Result<Vec<Entry>> {
        parse("list", rows, &toml::from_str("format = 1\n[codebases.shop]").unwrap())
    }

    #[test]
    fn the_shipped_lists_are_whole() {
        let gym = shipped("dafnygym.tsv");
        assert_eq!(gym.len(), 145);
        assert_eq!(gym.iter().filter(|task| task.row.laurel_solved == Some(1)).count(), 82);
        assert_eq!(gym.iter().filter(|task| task.passes_without).count(), 2);
        assert_eq!(shipped("dafnybench-assertions.tsv").len(), 73);
        let programs = shipped("dafnybench-programs.tsv");
        assert_eq!(programs.last().unwrap().id, "P228");
        assert!(
            programs
                .iter()
                .all(|entry| entry.cut.is_none() && entry.file.ends_with("_no_hints.dfy"))
        );
    }

    #[test]
    fn the_lists_of_whole_proofs_are_whole() {
        let tip = shipped("tip.tsv");
        for (suite, problems, unaided) in [("isaplanner", 86, 56), ("clam", 50, 7)] {
            let own = tip.iter().filter(|entry| entry.codebase_name == suite);
            assert_eq!(own.clone().count(), problems);
            assert_eq!(own.filter(|entry| entry.row.unaided == Some(1)).count(), unaided);
        }
        assert_eq!(tip.last().unwrap().file, "benchmarks/prod/prop_50.smt2");
        assert_eq!(shipped("dafnybench-lemmas.tsv").len(), 39);
    }

    #[test]
    fn a_list_saved_by_a_spreadsheet_reads_the_same() {
        let tasks = parsed("\u{feff}file\tstart\tend\r\ncafé.dfy\t3\t9\r\n\r\n").unwrap();
        assert_eq!((&*tasks[0].file, tasks[0].cut), ("café.dfy", Some(Span::new(3, 9))));
    }

    #[test]
    fn a_bad_list_is_refused_with_its_cause() {
        for (rows, cause) in [
            ("", "no tasks"),
            ("file\na.dfy\n", "needs a `start`"),
            ("file\tstart\tend\na.dfy\t9\t3\n", "an `end` after it"),
            ("file\tstart\tend\na.dfy\tx\t3\n", "line: 2"),
            ("id\tfile\tstart\tend\nT\ta.dfy\t1\t3\nT\ta.dfy\t4\t5\n", "two tasks have the id T"),
            ("codebase\tfile\tstart\tend\nbank\ta.dfy\t1\t3\n", "no [codebases.bank]"),
        ] {
            let error = format!("{:#}", parsed(rows).unwrap_err());
            assert!(error.contains(cause), "{error}");
        }
    }
}
