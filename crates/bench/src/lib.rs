//! `laurel bench`: measures repairs, contracts, grading and load, by the code that users run.

#![allow(
    clippy::print_stdout,
    clippy::print_stderr,
    reason = "a benchmark reports to the terminal"
)]

mod attempt;
mod classes;
mod confirm;
mod contracts;
mod dafny;
mod grade;
mod java;
mod list;
mod load;
mod mine;
mod patches;
mod record;
mod report;
mod run;
mod scale;
mod select;
mod slips;
mod specgen;
mod task;
mod terminal;
mod tip;
mod verdicts;

use std::process::ExitCode;

/// Measure how many proofs Laurel repairs, how good its contracts are, and what load it holds
#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Run(Box<run::Arguments>),
    Report(report::Arguments),
    Mine(mine::Arguments),
    Scale(scale::Arguments),
    Grade(grade::Arguments),
    Load(Box<load::Arguments>),
    Contracts(contracts::Arguments),
    Slips(slips::Arguments),
    Java(java::Arguments),
    JavaContracts(specgen::Arguments),
    Verdicts(verdicts::Arguments),
}

/// `page_files` are the paths of the page's files, which a simulated student's browser fetches.
pub async fn run(arguments: Arguments, page_files: Vec<&'static str>) -> anyhow::Result<ExitCode> {
    let stop = laurel_terminal::signal::stop()?;
    let work = async {
        match arguments.command {
            Command::Run(arguments) => run::run(*arguments).await,
            Command::Report(arguments) => report::run(&arguments),
            Command::Mine(arguments) => mine::run(arguments).await,
            Command::Contracts(arguments) => contracts::run(arguments).await,
            Command::Slips(arguments) => slips::run(arguments).await,
            Command::Java(arguments) => java::run(arguments).await,
            Command::JavaContracts(arguments) => specgen::run(arguments).await,
            Command::Verdicts(arguments) => verdicts::run(&arguments),
            Command::Load(arguments) => load::run(*arguments, page_files).await,
            Command::Grade(arguments) => grade::run(arguments).await,
            Command::Scale(arguments) => scale::run(arguments).await,
        }
    };
    // Results are written as they come, so stopping loses only the task in hand.
    tokio::select! {
        code = work => code,
        code = stop => Ok(ExitCode::from(code)),
    }
}
