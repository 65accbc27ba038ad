//! The Dafnys that the server offers, and whether it is safe to offer them.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use laurel_core::verify::DafnyVersion;
use laurel_proxy::dafny::{self, Checker, Config, Limits, Trust};
use laurel_terminal::installation;

#[derive(clap::Args)]
#[command(next_help_heading = "Dafny")]
pub(super) struct DafnyArguments {
    /// The Dafny to run; repeat it to offer several versions, the default first
    #[arg(long, value_name = "PATH")]
    dafny: Vec<PathBuf>,
    /// How many checks run at once [default: one a core, from 2 to 8]
    #[arg(long, value_name = "COUNT")]
    workers: Option<NonZeroUsize>,
    /// Memory for remembered verdicts, for each version; 0 remembers none
    #[arg(long, value_name = "BYTES", default_value_t = Config::untrusted().cache_bytes)]
    cache_bytes: usize,
    /// Run Dafny without a sandbox, even if other machines can connect
    #[arg(long)]
    no_sandbox: bool,
    /// Offer Dafny 4.0 to 4.4 even if other machines can connect
    #[arg(long)]
    allow_unsafe_dafny: bool,
}

impl DafnyArguments {
    pub(super) async fn checkers(&self, public: bool, limits: Limits) -> Result<Vec<Checker>> {
        let usual = Config::untrusted();
        let config = Config {
            trust: Trust::Untrusted { sandbox: self.sandbox(public)? },
            workers: self.workers.map_or(usual.workers, NonZeroUsize::get),
            cache_bytes: self.cache_bytes,
            limits,
            ..usual
        };
        let mut named: Vec<_> = self.dafny.iter().cloned().map(Some).collect();
        if named.is_empty() {
            named.push(None);
        }
        let mut checkers = Vec::<Checker>::new();
        for path in named {
            let installation = installation::find(path).await?;
            let version = installation.version;
            let is_new = checkers.iter().all(|checker| checker.version() != version);
            ensure!(is_new, "--dafny names Dafny {version} twice");
            ensure!(
                !public || self.allow_unsafe_dafny || !forwards_attributes(version),
                "Dafny {version} lets a program's attributes reach the solver, so it is not offered \
                 to other machines; use 4.5 or later, or insist with --allow-unsafe-dafny"
            );
            let checker = Checker::new(installation, config.clone())?;
            let place = if checker.sandboxed() { "in" } else { "without" };
            eprintln!("Running Dafny {version} {place} a sandbox.");
            checkers.push(checker);
        }
        Ok(checkers)
    }

    fn sandbox(&self, public: bool) -> Result<bool> {
        if self.no_sandbox {
            return Ok(false);
        }
        match dafny::sandbox_available() {
            Ok(()) => Ok(true),
            Err(reason) if public => bail!(
                "other machines could connect, and there is no sandbox for their programs: \
                 {reason}\nWithout one, serve on 127.0.0.1 only, or insist with --no-sandbox"
            ),
            Err(reason) => {
                eprintln!("note: there is no sandbox: {reason}");
                Ok(false)
            }
        }
    }
}

/// Starts the default Dafny before the first visitor needs it. The others start when asked for.
pub(super) async fn warm_up(checkers: Vec<Checker>) {
    let Some(default) = checkers.first() else { return };
    if let Err(error) = default.warm_up().await {
        tracing::error!(%error, "Dafny did not start");
    }
}

fn forwards_attributes(version: DafnyVersion) -> bool {
    version.major == 4 && version.minor < 5
}
