//! A command's result, on standard output or in the file that `--out` names.

use std::io::{self, Write};
use std::path::Path;

use anyhow::Result;

/// A reader that has seen enough, such as `head`, is no failure.
pub fn print(output: impl AsRef<[u8]>) -> io::Result<()> {
    match io::stdout().write_all(output.as_ref()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}

pub fn print_or_save(output: impl AsRef<[u8]>, out: Option<&Path>) -> Result<()> {
    match out {
        Some(path) => laurel_project::write(path, output),
        None => Ok(print(output)?),
    }
}
