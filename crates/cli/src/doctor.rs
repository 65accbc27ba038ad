//! `laurel doctor`: what was found, whether it works, and what is missing.

use std::fmt::Display;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use console::style;
use laurel_core::source::SourceFile;
use laurel_core::verify::{Query, Scope, Verdict};
use laurel_proxy::dafny::{self, Checker, Config, Trust};
use laurel_proxy::install::{self, Installation};

use crate::exit::BAD_INPUT;
use crate::page;

const TRIAL: &str = "\
lemma Holds(n: nat) ensures n + 1 > 0 {}
lemma Fails(n: nat) ensures n > 0 {}
";

/// Say what was found and what is missing
///
/// Installs nothing. Exits with 0 if proofs can be checked, and with 2 if not.
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The Dafny to examine, instead of the one that Laurel would choose
    #[arg(long, value_name = "PATH")]
    dafny: Option<PathBuf>,
}

pub(crate) async fn run(arguments: Arguments) -> Result<ExitCode> {
    let sandbox = dafny::sandbox_available();
    let works = match install::locate(arguments.dafny.as_deref()) {
        Ok(installation) => examine(installation, sandbox.is_ok()).await,
        Err(error) => {
            show(State::Problem, "Dafny", error);
            false
        }
    };
    match sandbox {
        Ok(()) => show(State::Ok, "Sandbox", "bubblewrap works"),
        Err(reason) => show(
            State::Note,
            "Sandbox",
            format!("only serving other machines needs one, but {reason}"),
        ),
    }
    match page::FILES {
        [] => show(State::Note, "Page", page::MISSING),
        _ => show(State::Ok, "Page", "embedded in this binary"),
    }
    for installed in install::installed() {
        let version = installed.installation.version;
        show(State::Ok, "Installed", format!("Dafny {version}: {}", installed.launcher.display()));
    }
    Ok(if works { ExitCode::SUCCESS } else { ExitCode::from(BAD_INPUT) })
}

/// Describes a Dafny, and returns whether it checks proofs.
async fn examine(installation: Installation, has_sandbox: bool) -> bool {
    let program =
        installation.arguments.first().map_or(installation.program.clone(), PathBuf::from);
    show(State::Ok, "Dafny", format!("{}: {}", installation.version, program.display()));
    if let Some(notice) = installation.notice() {
        show(State::Note, "Dafny", notice);
    }
    match (&installation.z3, installation.notice()) {
        (Some(z3), _) => show(State::Ok, "Z3", z3.display()),
        (None, None) => show(State::Ok, "Z3", "the one that Dafny finds"),
        (None, Some(_)) => {
            show(State::Note, "Z3", "this Dafny needs 4.8.5; run `laurel setup --last-resort`")
        }
    }
    let Err(error) = prove(installation.clone(), has_sandbox).await else {
        let place = if has_sandbox { ", in the sandbox" } else { "" };
        show(
            State::Ok,
            "Proofs",
            format!("Dafny proves a true lemma and rejects a false one{place}"),
        );
        return true;
    };
    show(State::Problem, "Proofs", format!("{error:#}"));
    if has_sandbox && prove(installation, false).await.is_ok() {
        show(
            State::Note,
            "Proofs",
            "this Dafny works outside the sandbox: use `laurel serve --no-sandbox`",
        );
    }
    false
}

async fn prove(installation: Installation, sandbox: bool) -> Result<()> {
    let config = Config { trust: Trust::Untrusted { sandbox }, workers: 1, ..Config::untrusted() };
    let query = Query {
        files: vec![SourceFile::new("trial.dfy", TRIAL)],
        scope: Scope::Everything,
        options: Default::default(),
        budget: Default::default(),
        priority: Default::default(),
    };
    let report = Checker::new(installation, config)?.run(&query, |_| {}).await?;
    let verdicts = ["Holds", "Fails"].map(|name| report.member(name).map(|member| member.verdict));
    if verdicts != [Some(Verdict::Proved), Some(Verdict::NotProved)] {
        let errors = report
            .diagnostics
            .iter()
            .chain(report.members.iter().flat_map(|member| &member.errors));
        let said: String = errors.map(|error| format!("; {}", error.message)).collect();
        bail!("Dafny does not tell a true lemma from a false one{said}");
    }
    Ok(())
}

enum State {
    Ok,
    Note,
    Problem,
}

fn show(state: State, subject: &str, text: impl Display) {
    let label = match state {
        State::Ok => style("ok").green(),
        State::Note => style("note").yellow(),
        State::Problem => style("problem").red().bold(),
    };
    // Further lines start under the first.
    let text = text.to_string().replace('\n', &format!("\n{:20}", ""));
    println!("{label:<8} {subject:<10} {text}");
}
