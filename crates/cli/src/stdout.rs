//! A command's result, on standard output or in the file that `--out` names.

use std::io::{self, Write};
use std::path::Path;

use anyhow::Result;

/// A reader that has seen enough, such as `head`, is no failure.
pub(crate) fn print(output: impl AsRef<[u8]>) -> io::Result<()> {
    match io::stdout().write_all(output.as_ref()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}

/// Prints a run as JSON, or else its diffs.
pub(crate) fn print_result<'a>(
    run: &impl serde::Serialize,
    as_json: bool,
    diffs: impl Iterator<Item = &'a crate::diff::Diff>,
) -> Result<()> {
    let output = match as_json {
        true => (serde_json::to_string_pretty(run)? + "\n").into_bytes(),
        false => diffs.flat_map(crate::diff::printable).collect(),
    };
    Ok(print(output)?)
}

pub(crate) fn print_or_save(output: impl AsRef<[u8]>, out: Option<&Path>) -> Result<()> {
    match out {
        Some(path) => laurel_project::write(path, output),
        None => Ok(print(output)?),
    }
}
