//! Where results go. An earlier file is replaced only by a whole one, and no finished row is lost.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use laurel_course::Course;
use laurel_project::{absolute, check_writable, write};
use laurel_terminal::stdout;

use super::rows::Graded;
use super::{report, sheets};

#[derive(clap::Args)]
pub(super) struct Outputs {
    /// Write to this file instead of standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Also write a CSV with one row of totals for each student
    #[arg(long, value_name = "FILE")]
    totals: Option<PathBuf>,
    /// Also write a web page with each submission, its verdicts, and the tasks that were hard
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
}

impl Outputs {
    /// Fails now for what would fail after the whole class was graded.
    pub(super) fn check(&self) -> Result<()> {
        let mut seen = HashSet::new();
        for path in self.paths() {
            let whole = absolute(path)?;
            let folder = whole.parent().unwrap_or(&whole);
            ensure!(folder.is_dir(), "there is no folder {} to write in", folder.display());
            check_writable(path)?;
            ensure!(seen.insert(whole), "{} is named for two outputs", path.display());
        }
        Ok(())
    }

    /// `--out`, if it can be written over and over, as a pipe cannot.
    pub(super) fn file(&self) -> Option<&Path> {
        self.out.as_deref().filter(|path| is_plain_file(path))
    }

    pub(super) fn journal(&self) -> Option<PathBuf> {
        let first = self.paths().find(|path| is_plain_file(path))?;
        Some(first.with_file_name(format!(".{}.journal", first.file_name()?.to_string_lossy())))
    }

    /// Writes the rows that are finished beside `--out`, and says where.
    pub(super) fn save_partial(&self, graded: &[&Graded]) -> Result<Option<PathBuf>> {
        let Some(path) = self.partial() else { return Ok(None) };
        write(&path, sheets::tasks(graded)?)?;
        Ok(Some(path))
    }

    /// Hands over the finished rows of a run that ends early, by whatever way is left.
    pub(super) fn keep_unfinished(&self, graded: &[&Graded]) {
        if graded.is_empty() {
            return;
        }
        let count = graded.len();
        if let Ok(Some(path)) = self.save_partial(graded) {
            eprintln!(
                "Stopped after {count}, whose rows are in {}. The same command goes on from there.",
                path.display()
            );
        } else if sheets::tasks(graded).is_ok_and(|rows| stdout::print(rows).is_ok()) {
            eprintln!(
                "Stopped after {count}, whose rows are on standard output. They are not the whole class."
            );
        }
    }

    /// Writes every output, of which `results` is the main one, and clears up after the run.
    pub(super) fn save(&self, course: &Course, graded: &[&Graded], results: Vec<u8>) -> Result<()> {
        if let Err(error) = stdout::print_or_save(&results, self.out.as_deref()) {
            if self.out.is_none() {
                return Err(error);
            }
            stdout::print(&results)?;
            return Err(error).context("the results are on standard output instead");
        }
        if let Some(path) = &self.totals {
            write(path, sheets::totals(course, graded)?)?;
        }
        if let Some(path) = &self.report {
            write(path, report::page(course, graded))?;
        }
        for path in self.partial().into_iter().chain(self.journal()) {
            // Neither need be there.
            fs::remove_file(path).ok();
        }
        Ok(())
    }

    fn paths(&self) -> impl Iterator<Item = &Path> {
        [&self.out, &self.totals, &self.report].into_iter().flatten().map(PathBuf::as_path)
    }

    /// `grades.partial.csv` for `grades.csv`.
    fn partial(&self) -> Option<PathBuf> {
        let out = self.file()?;
        let extension = out.extension().unwrap_or("csv".as_ref()).to_string_lossy();
        Some(out.with_extension(format!("partial.{extension}")))
    }
}

/// Whether the path is a file, or will be. `/dev/stdout` is none, wherever it leads.
fn is_plain_file(path: &Path) -> bool {
    !path.starts_with("/dev") && (path.is_file() || !path.exists())
}
