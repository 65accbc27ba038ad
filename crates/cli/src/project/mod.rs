//! From paths on the command line to Dafny programs.
//!
//! Files are grouped into projects by the nearest `dfyconfig.toml` above them. Within a project,
//! each file asked for makes a program with just the files that it needs. That keeps checks small,
//! and lets a folder hold unrelated programs that declare the same names.

mod config;
mod needs;
mod paths;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use laurel_core::source::SourceFile;
use laurel_syntax::{LineIndex, lex};

use needs::Needs;
pub(crate) use paths::{absolute, files_under, has_extension, shown};

pub(crate) struct Project {
    /// The `dfyconfig.toml` whose options apply.
    pub(crate) config: Option<PathBuf>,
    /// The files that were asked for, in order.
    pub(crate) targets: Vec<PathBuf>,
    /// The whole codebase: the targets, the files that `config` lists, and all that they include.
    pub(crate) files: Vec<SourceFile>,
    /// One for each of `files`.
    origins: Vec<Origin>,
    /// Where each path is in `files`, or why it could not be read.
    read: HashMap<PathBuf, Result<usize, String>>,
    /// Whether all the files make one program, whatever they include.
    is_one_program: bool,
}

struct Origin {
    path: PathBuf,
    /// Whether `config` lists it or a file that includes it. Then any file may use its names.
    listed: bool,
    needs: Needs,
}

/// Reads files, folders and project files. A file that cannot be read is an error only of the
/// programs that need it.
pub(crate) fn load(arguments: &[PathBuf]) -> Result<Vec<Project>> {
    let mut groups = BTreeMap::<Option<PathBuf>, Vec<PathBuf>>::new();
    let mut seen = HashSet::new();
    for argument in arguments {
        for (config, target) in targets(argument)? {
            if seen.insert(target.canonicalize().unwrap_or_else(|_| target.clone())) {
                groups.entry(config).or_default().push(target);
            }
        }
    }
    groups.into_iter().map(|(config, targets)| Project::read(config, targets)).collect()
}

/// The Dafny files that one argument stands for, each with its project file.
fn targets(argument: &Path) -> Result<Vec<(Option<PathBuf>, PathBuf)>> {
    let name = argument.display();
    let kind = argument.metadata().with_context(|| format!("cannot read {name}"))?;
    let path = paths::absolute(argument)?;
    let mut found: Vec<_> = if kind.is_dir() {
        in_folder(&path)?
    } else if paths::has_extension(&path, "toml") {
        config::files(&path)?.into_iter().map(|file| (Some(path.clone()), file)).collect()
    } else if paths::has_extension(&path, "dfy") {
        return Ok(vec![(config::nearest(&path), path)]);
    } else {
        bail!("{name} is not a .dfy file, a folder or a dfyconfig.toml");
    };
    found.retain(|(_, file)| !fs::read_to_string(file).is_ok_and(|text| lex(&text).is_empty()));
    ensure!(!found.is_empty(), "{name} has no Dafny programs (.dfy files) in it");
    Ok(found)
}

/// The Dafny files under a folder, less those that their project leaves out.
fn in_folder(folder: &Path) -> Result<Vec<(Option<PathBuf>, PathBuf)>> {
    let mut listed = HashMap::new();
    let mut found = Vec::new();
    for file in paths::files_under(folder, "dfy")? {
        let config = config::nearest(&file);
        if let Some(config) = &config {
            if !listed.contains_key(config) {
                listed.insert(config.clone(), config::files(config)?);
            }
            if !listed[config].contains(&file) {
                continue;
            }
        }
        found.push((config, file));
    }
    Ok(found)
}

impl Project {
    fn read(config: Option<PathBuf>, targets: Vec<PathBuf>) -> Result<Self> {
        let listed = config.as_deref().map(config::files).transpose()?.unwrap_or_default();
        let (mut texts, mut origins, mut read) = (Vec::new(), Vec::new(), HashMap::new());
        // Taken from the end, so whatever the listed files include is reached from them first.
        let unlisted = targets.iter().rev().map(|path| (path.clone(), false));
        let mut unread: Vec<_> = unlisted.chain(listed.into_iter().map(|p| (p, true))).collect();
        while let Some((path, listed)) = unread.pop() {
            if read.contains_key(&path) {
                continue;
            }
            let outcome = read_text(&path).map_err(|error| format!("{error:#}")).map(|text| {
                let needs = Needs::of(&path, &text);
                unread.extend(needs.includes.iter().map(|(_, path)| (path.clone(), listed)));
                origins.push(Origin { listed, path: path.clone(), needs });
                texts.push(text);
                texts.len() - 1
            });
            read.insert(path, outcome);
        }
        let names = paths::relative_names(origins.iter().map(|origin| &*origin.path));
        let files = names.into_iter().zip(texts).map(|(name, text)| SourceFile { name, text });
        Ok(Self { config, targets, files: files.collect(), origins, read, is_one_program: false })
    }

    /// One file and what it includes, whatever project it is in.
    pub(crate) fn of_file(path: &Path) -> Result<Self> {
        Self::read(None, vec![absolute(path)?])
    }

    /// Files that are one program, as if they stood in `folder`. Nothing is read from disk.
    pub(crate) fn in_memory(folder: &Path, files: Vec<SourceFile>) -> Self {
        let targets: Vec<PathBuf> = files.iter().map(|file| folder.join(&file.name)).collect();
        let origin = |(path, file): (&PathBuf, &SourceFile)| Origin {
            path: path.clone(),
            listed: true,
            needs: Needs::of(path, &file.text),
        };
        let origins = targets.iter().zip(&files).map(origin).collect();
        let read = targets.iter().cloned().zip((0..).map(Ok)).collect();
        Self { config: None, targets, files, origins, read, is_one_program: true }
    }

    /// The `[options]` of `config` and its bases.
    pub(crate) fn options(&self) -> Result<toml::Table> {
        self.config.as_deref().map_or(Ok(toml::Table::new()), config::options)
    }

    /// Where one of `files` is on disk.
    pub(crate) fn path(&self, file: usize) -> &Path {
        &self.origins[file].path
    }

    /// The program of one of the targets, as indices into `files`, with the target first.
    pub(crate) fn program(&self, target: &Path) -> Result<Vec<usize>> {
        let first = self.index(target)?;
        if self.is_one_program {
            let others = (0..self.files.len()).filter(|&file| file != first);
            return Ok([first].into_iter().chain(others).collect());
        }
        let is_empty = lex(&self.files[first].text).is_empty();
        ensure!(!is_empty, "{} is empty: it has no Dafny declarations", shown(target));
        let (mut program, mut chosen) = (Vec::new(), HashSet::new());
        let mut wanted = vec![first];
        while !wanted.is_empty() {
            while let Some(file) = wanted.pop() {
                if chosen.insert(file) {
                    program.push(file);
                    wanted.extend(self.includes(file)?);
                }
            }
            let names = needs::Names::of(program.iter().map(|&file| &self.origins[file].needs));
            let others = self.origins.iter().enumerate().filter(|(file, _)| !chosen.contains(file));
            let used = others.filter(|(_, other)| other.listed && names.lack(&other.needs));
            wanted = used.map(|(file, _)| file).collect();
        }
        Ok(program)
    }

    fn includes(&self, file: usize) -> Result<Vec<usize>> {
        let origin = &self.origins[file];
        let found = origin.needs.includes.iter().map(|(line, path)| {
            let place = || format!("{}:{}: bad include", shown(&origin.path), line + 1);
            self.index(path).with_context(place)
        });
        found.collect()
    }

    /// Where one of the targets is in `files`, or why it could not be read.
    pub(crate) fn index(&self, path: &Path) -> Result<usize> {
        self.read[path].clone().map_err(|reason| anyhow!(reason))
    }
}

pub(crate) fn read_text(path: &Path) -> Result<String> {
    let bytes = fs::read(path).with_context(|| format!("cannot read {}", shown(path)))?;
    String::from_utf8(bytes).map_err(|error| {
        let valid = String::from_utf8_lossy(&error.as_bytes()[..error.utf8_error().valid_up_to()]);
        let line = LineIndex::new(&*valid).line(valid.len()) + 1;
        anyhow!("{}:{line}: this is not UTF-8 text; save the file as UTF-8", shown(path))
    })
}

#[cfg(test)]
mod tests;
