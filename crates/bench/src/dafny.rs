//! The Dafny that each codebase asks for, warm for searching and cold for the last word.

use std::path::PathBuf;

use anyhow::{Context, Result};
use laurel_core::source::SourceFile;
use laurel_core::verify::{Budget, Options, Priority, Query, Scope};
use laurel_proxy::dafny::{Backend, Checker, Config, Trust};
use laurel_proxy::install::{self, Installation};

#[derive(clap::Args)]
#[command(next_help_heading = "Dafny")]
pub(crate) struct DafnyArguments {
    /// A Dafny to use; give one for each version that `laurel setup` has not installed
    #[arg(long, value_name = "PATH")]
    dafny: Vec<PathBuf>,

    /// Use the first Dafny there is, whatever version a list asks for
    #[arg(long)]
    any_version: bool,
}

pub(crate) struct Installations {
    /// In order of preference.
    found: Vec<Installation>,
    any_version: bool,
}

impl DafnyArguments {
    pub(crate) fn find(&self) -> Result<Installations> {
        let named = self.dafny.iter().map(|path| install::locate(Some(path)));
        let mut found = named.collect::<Result<Vec<_>, _>>()?;
        if found.is_empty() {
            found.push(install::locate(None)?);
        }
        found.extend(install::installed().into_iter().map(|installed| installed.installation));
        Ok(Installations { found, any_version: self.any_version })
    }
}

impl Installations {
    pub(crate) fn of_version(&self, version: Option<&str>) -> Result<&Installation> {
        let Some(version) = version.filter(|_| !self.any_version) else {
            return Ok(&self.found[0]);
        };
        self.found.iter().find(|dafny| dafny.version.to_string() == version).with_context(|| {
            format!(
                "the list needs Dafny {version}: run `laurel setup --dafny-version {version}`, \
                 name one with --dafny, or pass --any-version"
            )
        })
    }
}

pub(crate) struct Checkers {
    pub(crate) warm: Checker,
    pub(crate) cold: Checker,
}

impl Checkers {
    pub(crate) fn new(
        installation: &Installation,
        flags: &[String],
        project: Option<PathBuf>,
    ) -> Result<Self> {
        let trust = Trust::Trusted { flags: flags.to_vec(), project };
        // With a cache, a task would be timed on the answers that an earlier one had paid for.
        let warm = Config { trust, cache_bytes: 0, ..Config::trusted() };
        let cold = Config { backend: Backend::Cold, ..warm.clone() };
        Ok(Self {
            warm: Checker::new(installation.clone(), warm)?,
            cold: Checker::new(installation.clone(), cold)?,
        })
    }
}

/// Asks about one member, or with `None` about everything.
pub(crate) fn query(files: &[SourceFile], member: Option<&str>) -> Query {
    Query {
        files: files.to_vec(),
        scope: member.map_or(Scope::Everything, |name| Scope::Members(vec![name.to_owned()])),
        options: Options::default(),
        budget: Budget::default(),
        priority: Priority::default(),
    }
}
