//! `laurel completions`: a completion script for a shell.

use std::io::{self, Write};
use std::process::ExitCode;

use clap_complete::Shell;

/// Print the completion script for a shell
#[derive(clap::Args)]
pub(crate) struct Arguments {
    shell: Shell,
}

pub(crate) fn run(arguments: Arguments, mut laurel: clap::Command) -> anyhow::Result<ExitCode> {
    // The generator panics if it cannot write, as it would into a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut laurel, "laurel", &mut script);
    io::stdout().write_all(&script)?;
    Ok(ExitCode::SUCCESS)
}
