//! A project's files in memory, and the programs that they make.
//!
//! Each file asked for makes a program with just the files that it needs. That keeps checks small,
//! and lets a folder hold unrelated programs that declare the same names.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use laurel_core::source::SourceFile;
use laurel_syntax::lex;

use crate::libraries::Libraries;
use crate::needs::{self, Needs};
use crate::paths::{self, absolute, shown};
use crate::source::{self, TotalSize};
use crate::stamps::Stamps;

/// The text of the files that are open in an editor. It counts in place of what is on disk.
pub type Unsaved = HashMap<PathBuf, String>;

#[derive(Default)]
pub struct Project {
    /// The `dfyconfig.toml` whose options apply.
    pub config: Option<PathBuf>,
    /// The flags to give the checker: the user's, with the libraries worked out.
    pub flags: Vec<String>,
    /// The files that were asked for, in order.
    pub targets: Vec<PathBuf>,
    /// The whole codebase: the targets, the files that `config` lists, and all that they include.
    /// A library's files are not among them.
    pub files: Vec<SourceFile>,
    /// Of the project files and the libraries, which Dafny reads from disk.
    pub setup_stamps: Stamps,
    /// Of every file on disk that the project depends on.
    pub stamps: Stamps,
    pub(crate) options: toml::Table,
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
    /// Whether it starts with the byte order mark of UTF-8.
    has_mark: bool,
}

impl Project {
    pub(crate) fn read(
        targets: Vec<PathBuf>,
        listed: BTreeSet<PathBuf>,
        libraries: &Libraries,
        unsaved: &Unsaved,
    ) -> Result<Self> {
        let mut size = TotalSize::default();
        size.add(targets.iter().chain(&listed))?;
        // Taken from the end, so whatever the listed files include is reached from them first.
        let mut unread: Vec<_> = targets.iter().rev().map(|path| (path.clone(), false)).collect();
        unread.extend(listed.into_iter().map(|path| (path, true)));

        let mut project = Self { targets, ..Self::default() };
        let mut texts = Vec::new();
        while let Some((path, listed)) = unread.pop() {
            if project.read.contains_key(&path) {
                continue;
            }
            let bytes = if let Some(text) = unsaved.get(&path) {
                source::check_size(&path, text.len() as u64).map(|()| text.clone().into_bytes())
            } else {
                project.stamps.note(&path);
                source::read_bytes(&path)
            };
            let bytes = match bytes {
                Ok(bytes) => bytes,
                Err(error) => {
                    project.read.insert(path, Err(format!("{error:#}")));
                    continue;
                }
            };
            let text = source::decode(&bytes);
            let mut needs = Needs::of(&path, &text);
            needs.includes.retain(|(_, included)| !libraries.contains(included));
            size.add(needs.includes.iter().map(|(_, included)| included))?;
            unread.extend(needs.includes.iter().map(|(_, included)| (included.clone(), listed)));

            let has_mark = bytes.starts_with("\u{feff}".as_bytes());
            project.read.insert(path.clone(), Ok(texts.len()));
            project.origins.push(Origin { path, listed, needs, has_mark });
            texts.push(text);
        }

        // Names start high enough that every include still resolves among them.
        let root = paths::common_folder(project.origins.iter().map(|origin| &*origin.needs.root));
        for (origin, text) in project.origins.iter().zip(texts) {
            project.files.push(SourceFile::new(paths::name_under(&root, &origin.path), text));
        }
        Ok(project)
    }

    /// One file and what it includes, whatever project it is in.
    pub fn of_file(path: &Path) -> Result<Self> {
        Self::read(vec![absolute(path)?], BTreeSet::new(), &Libraries::default(), &Unsaved::new())
    }

    /// Files that are one program, as if they stood in `folder`. Nothing is read from disk.
    pub fn in_memory(folder: &Path, files: Vec<SourceFile>) -> Self {
        let mut project = Self { is_one_program: true, ..Self::default() };
        for (index, file) in files.iter().enumerate() {
            let path = folder.join(&file.name);
            let needs = Needs::of(&path, &file.text);
            project.targets.push(path.clone());
            project.read.insert(path.clone(), Ok(index));
            project.origins.push(Origin { path, listed: true, needs, has_mark: false });
        }
        Self { files, ..project }
    }

    /// The `[options]` of `config` and its bases.
    pub fn options(&self) -> &toml::Table {
        &self.options
    }

    /// Where one of `files` is on disk.
    pub fn path(&self, file: usize) -> &Path {
        &self.origins[file].path
    }

    /// One of `files` with its UTF-8 byte order mark, if it was saved with one. The offsets and
    /// digests of a benchmark's list count that mark.
    pub fn with_mark(&self, file: usize) -> SourceFile {
        let SourceFile { name, text } = &self.files[file];
        let mark = if self.origins[file].has_mark { "\u{feff}" } else { "" };
        SourceFile::new(name, format!("{mark}{text}"))
    }

    /// The program of one of the targets, as indices into `files`, with the target first.
    pub fn program(&self, target: &Path) -> Result<Vec<usize>> {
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

    /// The files that one of `files` includes itself.
    pub fn includes(&self, file: usize) -> Result<Vec<usize>> {
        let origin = &self.origins[file];
        let found = origin.needs.includes.iter().map(|(line, path)| {
            let place = || format!("{}:{}: bad include", shown(&origin.path), line + 1);
            self.index(path).with_context(place)
        });
        found.collect()
    }

    /// Where one of the targets is in `files`, or why it could not be read.
    pub fn index(&self, path: &Path) -> Result<usize> {
        self.read[path].clone().map_err(|reason| anyhow!(reason))
    }
}
