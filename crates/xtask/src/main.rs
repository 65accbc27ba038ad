//! `cargo xtask`: sets up what a task needs, and does it.

#![allow(clippy::print_stdout, clippy::print_stderr, reason = "this crate owns the terminal")]

mod background;
mod extension;
mod laurel;
mod package;
mod page;
mod test;
mod tools;
mod workspace;

use std::env;
use std::process::ExitCode;

use anyhow::{Result, bail};

use crate::laurel::Laurel;
use crate::page::Finish;

const USAGE: &str = "\
Usage: cargo xtask TASK

  serve [ARGS]               Set everything up, build a quick draft, and run `laurel serve ARGS`
  test [lint|rust|browser]   Set everything up, and run the checks or only those named
       [--all]               Add the slow checks, and those that need more to be installed
       [--only NAME]         Run only the tests that have NAME in their name
  record                     Record Dafny's answers anew for the tests that replay them
  build                      Set everything up, and leave target/release/laurel with the page embedded
  package [--check]          Make a release archive and the .vsix; with --check, also try the archive
  extension                  Make only the .vsix for VS Code
  page                       Build only the page, and print its folder";

fn main() -> ExitCode {
    let arguments: Vec<_> = env::args().skip(1).collect();
    match run(&arguments.iter().map(String::as_str).collect::<Vec<_>>()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("\nerror: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: &[&str]) -> Result<()> {
    workspace::start_clock();
    match arguments {
        ["serve", arguments @ ..] => laurel::serve(arguments)?,
        ["test", arguments @ ..] => test::run(arguments)?,
        ["record"] => test::record()?,
        ["build"] => {
            let laurel = Laurel::build_release()?;
            laurel.set_up_dafny()?;
            println!("{}", laurel.path.display());
        }
        ["package"] => println!("{}", package::build()?.display()),
        ["package", "--check"] => package::check(&package::build()?)?,
        ["extension"] => println!("{}", extension::build()?.display()),
        ["page"] => println!("{}", page::build(Finish::Final)?.display()),
        [] | ["help" | "--help" | "-h"] => println!("{USAGE}"),
        _ => bail!("there is no task `{}`\n\n{USAGE}", arguments.join(" ")),
    }
    Ok(())
}
