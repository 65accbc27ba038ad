//! A second opinion from OpenJML, where it is installed.

use std::io::ErrorKind;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use laurel_java::{Finding, Verdict};
use laurel_syntax::LineIndex;
use tokio::process::Command;

use laurel_project::java::Sources;

const PATIENCE: Duration = Duration::from_secs(600);

/// Brings OpenJML's errors into the findings, and tells whether there is an OpenJML. It stops at
/// the first kind of error that it meets, so only a clean run says that a clause is well formed.
pub(super) async fn consult(sources: &Sources, findings: &mut [Finding]) -> Result<bool> {
    let mut command = Command::new("openjml");
    command.arg("--check").args(&sources.paths).stdin(Stdio::null()).kill_on_drop(true);
    let output =
        match tokio::time::timeout(PATIENCE, command.output()).await.context("it took too long")? {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(false),
            other => other?,
        };
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    if output.status.success() {
        for finding in findings.iter_mut().filter(|finding| finding.verdict != Verdict::Ok) {
            (finding.verdict, finding.class) = (Verdict::Ok, None);
            finding.reason = "OpenJML finds it well formed.".to_owned();
            finding.fixes.clear();
        }
        return Ok(true);
    }
    let mut is_about_a_clause = false;
    for (path, line, message) in said.lines().filter_map(error) {
        let Some(index) = sources.paths.iter().position(|own| own.as_os_str() == path) else {
            continue;
        };
        let file = &sources.project.files()[index];
        let lines = LineIndex::new(&file.text);
        let is_there = |finding: &&mut Finding| {
            finding.file == file.name
                && (finding.line..=lines.line(finding.span.end) + 1).contains(&line)
        };
        if let Some(finding) = findings.iter_mut().find(is_there) {
            is_about_a_clause = true;
            if finding.verdict != Verdict::Error {
                (finding.verdict, finding.reason) =
                    (Verdict::Error, format!("OpenJML says: {message}"));
            }
        }
    }
    if !is_about_a_clause {
        bail!("{}", said.lines().next().unwrap_or("it failed, and said nothing"));
    }
    Ok(true)
}

/// The parts of `FILE:LINE: error: MESSAGE`.
fn error(line: &str) -> Option<(&str, usize, &str)> {
    let (place, message) = line.split_once(": error: ")?;
    let (path, number) = place.rsplit_once(':')?;
    Some((path, number.parse().ok()?, message))
}
