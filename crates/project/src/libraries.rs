//! Libraries: code that a program may use, and that is neither verified nor repaired.
//!
//! Dafny reads a library where it lies on disk, so its files are no part of a query.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::needs::Needs;
use crate::paths::{self, has_extension, shown};
use crate::source;

const FLAG: &str = "--library";

/// The user's flags for Dafny.
#[derive(Default)]
pub(crate) struct Flags {
    /// The values of `--library`. If there are any, they replace the project file's.
    pub(crate) libraries: Vec<PathBuf>,
    pub(crate) others: Vec<String>,
}

impl Flags {
    pub(crate) fn parse(words: &[String]) -> Result<Self> {
        let mut flags = Self::default();
        let mut words = words.iter();
        while let Some(word) = words.next() {
            let list = match word.split_once(['=', ':']) {
                Some((FLAG, list)) => list,
                _ if word == FLAG => {
                    words.next().context("the Dafny flag --library needs a value")?
                }
                _ => {
                    flags.others.push(word.clone());
                    continue;
                }
            };
            for name in list.split(',') {
                flags.libraries.push(paths::absolute(Path::new(name.trim()))?);
            }
        }
        Ok(flags)
    }
}

#[derive(Default)]
pub(crate) struct Libraries {
    /// Each source file of a library, and each file that those include, with what it includes.
    sources: BTreeMap<PathBuf, Vec<PathBuf>>,
    /// The libraries that only Dafny can open, such as `.doo` files.
    built: BTreeSet<PathBuf>,
}

impl Libraries {
    /// Each of `named` is a file or a folder.
    pub(crate) fn read(named: &[PathBuf]) -> Result<Self> {
        let mut libraries = Self::default();
        let mut unread = Vec::new();
        for path in named {
            ensure!(path.exists(), "there is no library {}", shown(path));
            if path.is_dir() {
                unread.extend(paths::files_under(path, "dfy")?);
            } else if has_extension(path, "dfy") {
                unread.push(path.clone());
            } else {
                libraries.built.insert(path.clone());
            }
        }
        source::check_total_size(&unread)?;
        while let Some(path) = unread.pop() {
            if !libraries.contains(&path) {
                let text = source::read(&path).context("bad library")?;
                let includes = Needs::of(&path, &text).includes;
                let includes: Vec<PathBuf> = includes.into_iter().map(|(_, path)| path).collect();
                unread.extend(includes.iter().cloned());
                libraries.sources.insert(path, includes);
            }
        }
        Ok(libraries)
    }

    pub(crate) fn contains(&self, path: &Path) -> bool {
        self.sources.contains_key(path)
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.sources.keys().chain(&self.built)
    }

    /// Takes out and returns the files that are the program's own after all. Dafny verifies a file
    /// that is given both ways. A file that includes such a one goes with it, or else Dafny would
    /// read the copy on disk as well as the one being repaired.
    pub(crate) fn give_up(&mut self, is_own: impl Fn(&Path) -> bool) -> BTreeSet<PathBuf> {
        let mut given_up = BTreeSet::new();
        loop {
            let before = given_up.len();
            for (path, includes) in &self.sources {
                if is_own(path) || includes.iter().any(|included| given_up.contains(included)) {
                    given_up.insert(path.clone());
                }
            }
            if given_up.len() == before {
                break;
            }
        }
        self.sources.retain(|path, _| !given_up.contains(path));
        given_up
    }

    /// The flags that name these libraries, and no others, to the checker.
    pub(crate) fn flags(&self) -> Vec<String> {
        let sources = self.sources.keys().filter(|path| has_extension(path, "dfy"));
        let paths = sources.chain(&self.built);
        let flags: Vec<String> = paths.map(|path| format!("{FLAG}={}", path.display())).collect();
        if flags.is_empty() { vec![format!("{FLAG}=")] } else { flags }
    }
}
