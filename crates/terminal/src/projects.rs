//! What a job needs in order to work on a project: its layout, and a Dafny with its options.

use std::path::PathBuf;

use laurel_core::verify::VerifierError;
use laurel_project::{Project, Stamps, shown};
use laurel_proxy::dafny::{Checker, Config, Trust};
use laurel_proxy::install::Installation;
use laurel_syntax::FileId;
use laurel_workspace::Layout;

/// How many projects' Dafnys a command that runs all day keeps warm. Each takes hundreds of megabytes.
const KEPT_WARM: usize = 3;
/// Such a command seldom meets a text twice, so its cache need only serve the job in hand.
const SMALL_CACHE: usize = 8 << 20;

pub struct OnDisk<'a>(pub &'a Project);

impl Layout for OnDisk<'_> {
    fn program(&self, file: FileId) -> Result<Vec<FileId>, String> {
        self.0.program(self.0.path(file)).map_err(|error| format!("{error:#}"))
    }

    fn path(&self, file: FileId) -> String {
        shown(self.0.path(file))
    }
}

/// The Dafnys of the projects that were worked on last. Dropping it ends their processes.
pub struct Checkers {
    installation: Installation,
    config: Config,
    most: usize,
    /// The most recently used is last.
    warm: Vec<(Setup, Checker)>,
}

/// All that decides Dafny's answer to a query. A checker remembers answers, so it must go once a
/// library or a project file has changed.
#[derive(PartialEq)]
struct Setup {
    config: Option<PathBuf>,
    flags: Vec<String>,
    stamps: Stamps,
}

impl Checkers {
    /// For a command that takes each project once.
    pub fn for_one_run(installation: Installation) -> Self {
        Self { installation, config: Config::trusted(), most: 1, warm: Vec::new() }
    }

    pub fn kept_warm(installation: Installation) -> Self {
        let config = Config { cache_bytes: SMALL_CACHE, ..Config::trusted() };
        Self { installation, config, most: KEPT_WARM, warm: Vec::new() }
    }

    pub fn of(&mut self, project: &Project) -> Result<Checker, VerifierError> {
        let setup = Setup {
            config: project.config.clone(),
            flags: project.flags.clone(),
            stamps: project.setup_stamps.clone(),
        };
        let checker = match self.warm.iter().position(|(known, _)| *known == setup) {
            Some(index) => self.warm.remove(index).1,
            None => {
                let (flags, project) = (setup.flags.clone(), setup.config.clone());
                let trust = Trust::Trusted { flags, project };
                Checker::new(self.installation.clone(), Config { trust, ..self.config.clone() })?
            }
        };
        self.warm.retain(|(known, _)| !known.stamps.are_outdated());
        if self.warm.len() == self.most {
            self.warm.remove(0);
        }
        self.warm.push((setup, checker.clone()));
        Ok(checker)
    }
}
