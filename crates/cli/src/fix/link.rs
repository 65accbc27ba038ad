//! A playground link in place of paths. Nothing is fetched, and since anyone may have made the link,
//! its program gets the sandbox and the typed options only.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use laurel_core::source::SourceFile;
use laurel_core::verify::{DafnyVersion, Options};
use laurel_project::Project;
use laurel_proxy::dafny::{Config, Trust, sandbox_available};
use laurel_share::{Language, Snapshot, link};
use laurel_syntax::{lex, outline, parse};

use super::Arguments;

/// What `--write` calls its folder, with a number if that is taken.
const FOLDER: &str = "link";

pub(super) struct Link {
    snapshot: Snapshot,
    sandbox: bool,
}

impl Link {
    /// `None` if the arguments are all paths.
    pub(super) fn among(arguments: &Arguments) -> Result<Option<Self>> {
        let texts = arguments.paths.iter().filter(|path| !path.exists());
        let is_link = |text: &&str| link::is_in(text) || text.contains("://");
        let Some(text) = texts.filter_map(|path| path.to_str()).find(is_link) else {
            return Ok(None);
        };
        ensure!(arguments.paths.len() == 1, "give one link, with no other link or path beside it");
        ensure!(arguments.flags.is_empty(), "a link has its own options, and takes no Dafny flags");
        let snapshot = link::decode(text)?;
        ensure!(
            snapshot.language() == Language::Dafny,
            "the link holds Java; open it in a playground, and prove it there"
        );
        let is_empty = snapshot.files.iter().all(|file| lex(&file.text).is_empty());
        ensure!(!is_empty, "the link's program is empty: it has no Dafny declarations");
        let sandbox = !arguments.no_sandbox;
        if sandbox {
            sandbox_available().map_err(|reason| {
                anyhow!(
                    "a link's program is checked in a sandbox, and there is none: {reason}. If you \
                     trust the link's author, add --no-sandbox"
                )
            })?;
        }
        Ok(Some(Self { snapshot, sandbox }))
    }

    /// The link's files: in memory or, to be written to, in a new folder.
    pub(super) fn project(&self, save: bool) -> Result<Project> {
        let files = &self.snapshot.files;
        let folder = if save { saved(files)? } else { PathBuf::new() };
        Ok(Project::in_memory(&folder, files.clone()))
    }

    /// The members that the user has named or, failing those, the link's target.
    pub(super) fn members(&self, named: &[String]) -> Vec<String> {
        let declared = self.snapshot.files.iter().flat_map(|file| outline(&parse(&file.text)));
        let mut names = declared.map(|declaration| declaration.name);
        match named {
            [] => {
                names.find(|name| Some(name) == self.snapshot.target.as_ref()).into_iter().collect()
            }
            _ => named.to_vec(),
        }
    }

    /// Tells the user if `dafny` is not the version that the link was made with.
    pub(super) fn options_for(&self, dafny: DafnyVersion) -> Options {
        if let Some(wanted) = self.snapshot.dafny.filter(|&wanted| wanted != dafny) {
            eprintln!(
                "note: the link was made with Dafny {wanted}; this is {dafny}, which may not agree"
            );
        }
        self.snapshot.options.clone()
    }

    pub(super) fn config(&self) -> Config {
        Config { trust: Trust::Untrusted { sandbox: self.sandbox }, ..Config::untrusted() }
    }
}

/// The folder is new, so a link cannot choose to replace any file of the user's.
fn saved(files: &[SourceFile]) -> Result<PathBuf> {
    let folder = new_folder().context("cannot make a folder here for the link's files")?;
    for SourceFile { name, text } in files {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(Path::new(".")))
            .and_then(|()| fs::write(&path, text))
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    eprintln!("Saved the link's files in {}.", folder.display());
    Ok(folder)
}

fn new_folder() -> std::io::Result<PathBuf> {
    let (mut folder, mut number) = (PathBuf::from(FOLDER), 1);
    loop {
        match fs::create_dir(&folder) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
            made => return made.map(|()| folder),
        }
        folder = format!("{FOLDER}-{number}").into();
    }
}
