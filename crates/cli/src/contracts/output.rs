//! How `laurel contracts` ends, in either language: files are written, and the result is printed.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use laurel_project::java::Sources;
use laurel_syntax::SourceFile;
use laurel_terminal::plain;
use serde::Serialize;

use crate::batch::{FileChange, WorkedFile};
use crate::diff;
use crate::exit::BAD_INPUT;

#[derive(Serialize)]
pub(crate) struct Run<Finding> {
    /// Raised when a field changes its meaning or goes away.
    format: u32,
    pub(crate) dafny: Option<String>,
    pub(crate) files: Vec<File<Finding>>,
}

#[derive(Serialize)]
pub(crate) struct File<Finding> {
    pub(crate) path: String,
    /// Why the file could not be read, resolved, compared or written.
    pub(crate) problem: Option<String>,
    pub(crate) members: Vec<Finding>,
    #[serde(flatten)]
    change: FileChange,
    /// A Java file with its text before and after. Its clauses are comments, which break nothing.
    #[serde(skip)]
    annotated: Option<(PathBuf, String, String)>,
}

/// What the user wants done with the result.
#[derive(Clone, Copy)]
pub(crate) struct Output {
    pub(crate) write: bool,
    pub(crate) json: bool,
}

impl<Finding> File<Finding> {
    fn new(path: &str, problem: Option<String>) -> Self {
        let (path, change) = (path.to_owned(), FileChange::default());
        Self { path, problem, members: Vec::new(), change, annotated: None }
    }

    fn propose(&mut self, path: &Path, old: &str, new: String) {
        self.annotated = (old != new).then(|| (path.to_owned(), old.to_owned(), new));
    }
}

impl<Finding> From<WorkedFile<Vec<Finding>>> for File<Finding> {
    fn from(WorkedFile { path, outcome, problem, change }: WorkedFile<Vec<Finding>>) -> Self {
        Self { path, problem, members: outcome, change, annotated: None }
    }
}

impl<Finding: Serialize> Run<Finding> {
    pub(crate) fn new(dafny: Option<String>) -> Self {
        Self { format: 1, dafny, files: Vec::new() }
    }

    /// With a file for each of the project's, in their order, and then those that were not read.
    pub(crate) fn of_java(sources: &Sources) -> Self {
        let read = sources.project.files().iter().enumerate();
        let read = read.map(|(index, file)| File::new(&file.name, sources.problem(index)));
        let unread = sources.unread.iter().map(|(name, why)| File::new(name, Some(why.clone())));
        Self { files: read.chain(unread).collect(), ..Self::new(None) }
    }

    pub(crate) fn propose_java(&mut self, sources: &Sources, annotated: Vec<SourceFile>) {
        for (index, new) in annotated.into_iter().enumerate() {
            self.files[index].propose(
                &sources.paths[index],
                &sources.project.files()[index].text,
                new.text,
            );
        }
    }

    pub(crate) fn members(&self) -> impl Iterator<Item = &Finding> {
        self.files.iter().flat_map(|file| &file.members)
    }

    /// A run that was `stopped` writes nothing, and ends with that code.
    pub(crate) fn conclude(
        mut self,
        output: Output,
        stopped: Option<u8>,
        summary: &str,
        is_settled: impl Fn(&Finding) -> bool,
    ) -> Result<ExitCode> {
        for file in &mut self.files {
            let Some((path, old, new)) = &file.annotated else { continue };
            file.change = FileChange::showing(path, old, new);
            if output.write && stopped.is_none() && file.problem.is_none() {
                file.problem = file.change.write(path, old, new).err();
            }
        }
        diff::print_result(&self, output.json, self.files.iter().map(|file| &file.change.diff))?;
        let problems: Vec<&String> = self.files.iter().flat_map(|file| &file.problem).collect();
        for problem in &problems {
            eprintln!("error: {}", plain(problem));
        }
        eprintln!("{summary}");
        for file in &self.files {
            file.change.print(&file.path);
        }
        let changes = || self.files.iter().map(|file| &file.change);
        if changes().any(|change| !change.diff.is_empty())
            && changes().all(|change| !change.written)
        {
            eprintln!("No file was changed.");
        }
        let is_done =
            self.members().all(is_settled) && changes().all(|change| change.withheld.is_none());
        let code = if problems.is_empty() { u8::from(!is_done) } else { BAD_INPUT };
        Ok(ExitCode::from(stopped.unwrap_or(code)))
    }
}
