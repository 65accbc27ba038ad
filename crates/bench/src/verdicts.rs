//! `laurel bench verdicts`: how often the JML checker agrees with OpenJML.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use laurel_core::source::SourceFile;
use laurel_java::{Project, Verdict};
use laurel_project::files_under;
use laurel_terminal::plain;
use serde::Deserialize;

use crate::classes::percent;
use crate::java::print_errors;

/// Compare the JML checker's verdicts with a list of OpenJML's
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Tab-separated, with the columns subject, file, line and verdict
    list: PathBuf,
    /// Holds each subject X, and its annotated files in X-t5p
    folder: PathBuf,
}

#[derive(Deserialize)]
struct Row {
    subject: String,
    file: String,
    line: usize,
    verdict: Verdict,
}

pub(crate) fn run(Arguments { list, folder }: &Arguments) -> Result<ExitCode> {
    let text = laurel_project::read(list)?;
    let mut reader =
        csv::ReaderBuilder::new().delimiter(b'\t').quoting(false).from_reader(text.as_bytes());
    let rows: Vec<Row> = reader
        .deserialize()
        .collect::<Result<_, _>>()
        .with_context(|| format!("cannot read {}", list.display()))?;
    let (mut agreed, mut listed) = (0, Vec::new());
    for subject in rows.iter().map(|row| &row.subject).collect::<BTreeSet<_>>() {
        let (findings, _) =
            laid_over([&folder.join(subject), &folder.join(format!("{subject}-t5p"))])?.review();
        for Row { file, line, verdict, .. } in rows.iter().filter(|row| row.subject == *subject) {
            let found =
                findings.iter().find(|finding| finding.file == *file && finding.line == *line);
            if found.is_some_and(|finding| finding.verdict == *verdict) {
                agreed += 1;
            } else {
                let own = found.map_or("We see no clause.".to_owned(), |finding| {
                    format!("{} {}", finding.clause, finding.reason)
                });
                println!(
                    "{}",
                    plain(&format!("{subject}/{file}:{line}: OpenJML: {verdict:?}. {own}"))
                );
            }
            listed.extend(found.cloned());
        }
    }
    println!(
        "\nThe verdicts are the same on {agreed} of {} clauses ({}).",
        rows.len(),
        percent(agreed, rows.len())
    );
    print_errors(&listed);
    Ok(ExitCode::SUCCESS)
}

/// The files of both folders. Where both have one, it is the second's.
fn laid_over(folders: [&Path; 2]) -> Result<Project> {
    let mut files = BTreeMap::new();
    for folder in folders {
        for path in files_under(folder, "java")? {
            files.insert(
                path.strip_prefix(folder)?.to_string_lossy().replace('\\', "/"),
                laurel_project::read(&path)?,
            );
        }
    }
    Ok(Project::new(files.into_iter().map(|(name, text)| SourceFile::new(name, text)).collect()))
}
