//! How `laurel contracts` ends, in either language: files are written, and the result is printed.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use laurel_project::save;
use serde::Serialize;

use super::Request;
use crate::fix::terminal::plain;
use crate::stdout::print;
use crate::{BAD_INPUT, diff};

#[derive(Serialize)]
pub(crate) struct Run<Finding> {
    /// Raised when a field changes its meaning or goes away.
    format: u32,
    dafny: Option<String>,
    pub(crate) files: Vec<File<Finding>>,
}

#[derive(Serialize)]
pub(crate) struct File<Finding> {
    pub(crate) path: String,
    /// Why the file could not be read, resolved, compared or written.
    pub(crate) problem: Option<String>,
    pub(crate) members: Vec<Finding>,
    diff: diff::Diff,
    written: bool,
    /// The file, with its text before and after.
    #[serde(skip)]
    change: Option<(PathBuf, String, String)>,
}

impl<Finding> File<Finding> {
    pub(crate) fn new(path: &str, problem: Option<String>) -> Self {
        Self {
            path: path.to_owned(),
            problem,
            members: Vec::new(),
            diff: diff::Diff::default(),
            written: false,
            change: None,
        }
    }

    pub(crate) fn propose(&mut self, path: &Path, old: &str, new: String) {
        self.change = (old != new).then(|| (path.to_owned(), old.to_owned(), new));
    }
}

impl<Finding: Serialize> Run<Finding> {
    pub(crate) fn new(dafny: Option<String>) -> Self {
        Self { format: 1, dafny, files: Vec::new() }
    }

    pub(crate) fn members(&self) -> impl Iterator<Item = &Finding> {
        self.files.iter().flat_map(|file| &file.members)
    }

    /// A run that was `stopped` writes nothing, and ends with that code.
    pub(crate) fn conclude(
        mut self,
        request: &Request,
        stopped: Option<u8>,
        summary: &str,
        is_settled: impl Fn(&Finding) -> bool,
    ) -> Result<ExitCode> {
        for file in &mut self.files {
            let Some((path, old, new)) = &file.change else { continue };
            file.diff = diff::unified(path, old, new);
            if !request.write || stopped.is_some() || file.problem.is_some() {
                continue;
            }
            let saved = save::replace(path, old, new)
                .with_context(|| format!("{} was not written", file.path));
            (file.written, file.problem) = (saved.is_ok(), saved.err().map(|it| format!("{it:#}")));
        }
        print(match request.json {
            true => (serde_json::to_string_pretty(&self)? + "\n").into_bytes(),
            false => self.files.iter().flat_map(|file| diff::printable(&file.diff)).collect(),
        })?;
        let problems: Vec<&String> = self.files.iter().flat_map(|it| &it.problem).collect();
        problems.iter().for_each(|it| eprintln!("error: {}", plain(it)));
        eprintln!("{summary}");
        self.files
            .iter()
            .filter(|it| it.written)
            .for_each(|it| eprintln!("Wrote {}.", plain(&it.path)));
        if self.files.iter().any(|it| it.change.is_some())
            && self.files.iter().all(|it| !it.written)
        {
            eprintln!("No file was changed.");
        }
        let code =
            if problems.is_empty() { u8::from(!self.members().all(is_settled)) } else { BAD_INPUT };
        Ok(ExitCode::from(stopped.unwrap_or(code)))
    }
}
