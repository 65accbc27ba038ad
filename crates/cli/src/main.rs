//! The `laurel` command.
//!
//! Each command has a module with its `Arguments` and a `run` function. An `Err` from one of them
//! means bad input or set-up, and ends the process with code 2.

#![allow(clippy::print_stdout, clippy::print_stderr, reason = "this crate owns the terminal")]

mod batch;
mod completions;
mod contracts;
mod course;
mod diff;
mod doctor;
mod exit;
mod export;
mod fix;
mod grade;
mod java;
mod log;
mod page;
mod serve;
mod setup;
mod share;
mod trim;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::exit::BAD_INPUT;

#[derive(Parser)]
#[command(name = "laurel", version, about)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Serve(Box<serve::Arguments>),
    Fix(Box<fix::Arguments>),
    Trim(trim::Arguments),
    Lsp(Box<laurel_lsp::Arguments>),
    Contracts(Box<contracts::Arguments>),
    Course(course::Arguments),
    Grade(grade::Arguments),
    Share(share::Arguments),
    Export(export::Arguments),
    Setup(setup::Arguments),
    Doctor(doctor::Arguments),
    Bench(laurel_bench::Arguments),
    Completions(completions::Arguments),
}

#[tokio::main]
async fn main() -> ExitCode {
    run(Cli::parse().command).await.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::from(BAD_INPUT)
    })
}

async fn run(command: Command) -> anyhow::Result<ExitCode> {
    if !matches!(command, Command::Serve(_)) {
        log::start_if_asked()?;
    }
    match command {
        Command::Serve(arguments) => serve::run(*arguments).await,
        Command::Fix(arguments) => fix::run(*arguments).await,
        Command::Trim(arguments) => trim::run(arguments).await,
        Command::Lsp(arguments) => laurel_lsp::run(*arguments).await,
        Command::Contracts(arguments) => contracts::run(*arguments).await,
        Command::Course(arguments) => course::run(arguments).await,
        Command::Grade(arguments) => grade::run(arguments).await,
        Command::Share(arguments) => share::run(arguments),
        Command::Export(arguments) => export::run(arguments).await,
        Command::Setup(arguments) => setup::run(arguments).await,
        Command::Doctor(arguments) => doctor::run(arguments).await,
        Command::Bench(arguments) => {
            laurel_bench::run(arguments, page::FILES.iter().map(|(path, _)| *path).collect()).await
        }
        Command::Completions(arguments) => completions::run(arguments, Cli::command()),
    }
}
