//! `laurel setup`: installs Dafny.

use std::env;
use std::path::PathBuf;
use std::process::ExitCode;

use laurel_proxy::dafny::record_jit_profiles;
use laurel_proxy::install::{self, InstallError, Installed, Release};

/// Install Dafny and Z3 for this user
///
/// Installs Dafny 4.11.0 or, where that cannot be had, the distribution's older one. Prints the
/// path of an executable that starts it. Does nothing if it is installed already.
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Take Dafny from a folder of archives instead of downloading it
    #[arg(long, value_name = "FOLDER")]
    archives: Option<PathBuf>,
    /// Install exactly this version, 4.11.0 or 4.3.0, beside any others
    #[arg(long, value_name = "VERSION")]
    dafny_version: Option<Release>,
    /// Install the distribution's older Dafny, beside any others
    #[arg(long, conflicts_with_all = ["archives", "dafny_version"])]
    last_resort: bool,
    /// Install nothing if LAUREL_DAFNY is set or a Dafny 4 is found, on the path or elsewhere
    #[arg(long, conflicts_with_all = ["dafny_version", "last_resort"])]
    if_needed: bool,
}

pub(crate) async fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    if arguments.if_needed && is_provided() {
        return Ok(ExitCode::SUCCESS);
    }
    let Installed { installation, launcher } =
        tokio::task::spawn_blocking(move || install(&arguments)).await??;
    record_jit_profiles(&installation).await;
    eprintln!("Dafny {} is ready.", installation.version);
    if let Some(notice) = installation.notice() {
        eprintln!("note: {notice}");
    }
    println!("{}", launcher.display());
    Ok(ExitCode::SUCCESS)
}

fn is_provided() -> bool {
    env::var_os("LAUREL_DAFNY").is_some_and(|program| !program.is_empty())
        || install::locate(None).is_ok_and(|found| found.notice().is_none())
}

fn install(arguments: &Arguments) -> Result<Installed, InstallError> {
    let progress = &|step: &str| eprintln!("{step}");
    let archives = arguments.archives.as_deref();
    match arguments.dafny_version {
        Some(release) => install::install(release, archives, progress),
        None if arguments.last_resort => install::install_last_resort(progress),
        None => install::install_best(archives, progress),
    }
}
