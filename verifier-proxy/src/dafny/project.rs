//! Dafny's project files: reading the user's, and laying a query out on disk as one.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::output::name_on_disk;
use laurel_core::source::SourceFile;
use laurel_core::verify::DafnyVersion;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;
use toml::{Table, Value};

/// Options whose values are paths, relative to the project file.
const PATHS: [&str; 4] = ["library", "prelude", "solver-path", "solver-plugin"];

/// More levels of `base` than this can only be a cycle.
const DEEPEST: usize = 16;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct ProjectFile {
    #[serde(skip_serializing)]
    base: Option<PathBuf>,
    #[serde(skip_deserializing)]
    includes: Vec<String>,
    options: Table,
}

/// The options of a project file and of those it is based on, with their paths made absolute.
pub(super) fn project_options(path: &Path) -> Result<Table, String> {
    let mut options = Table::new();
    let mut path = std::path::absolute(path).map_err(|error| unreadable(path, &error))?;
    for _ in 0..DEEPEST {
        let text = fs::read_to_string(&path).map_err(|error| unreadable(&path, &error))?;
        let file: ProjectFile = toml::from_str(&text).map_err(|error| unreadable(&path, &error))?;
        path.pop();
        for (name, mut value) in file.options {
            if PATHS.contains(&&*name) {
                anchor(&path, &mut value);
            }
            options.entry(name).or_insert(value);
        }
        match file.base {
            Some(base) => path.push(base),
            None => return Ok(options),
        }
    }
    Err(format!("The project file {} is based on itself.", path.display()))
}

fn unreadable(path: &Path, error: &dyn std::error::Error) -> String {
    format!("The project file {} cannot be read: {error}", path.display())
}

fn anchor(folder: &Path, value: &mut Value) {
    match value {
        Value::String(path) => *path = folder.join(&*path).to_string_lossy().into_owned(),
        Value::Array(values) => values.iter_mut().for_each(|value| anchor(folder, value)),
        _ => {}
    }
}

/// The files of one query in a folder of their own, which is removed when this is dropped.
///
/// No two queries share a path. That is what keeps a language server's word about one text from
/// being taken for its word about another.
pub(super) struct Scratch {
    folder: TempDir,
    dafny: DafnyVersion,
    pub(super) name: String,
}

impl Scratch {
    pub(super) fn new(
        parent: &Path,
        serial: usize,
        files: &[SourceFile],
        dafny: DafnyVersion,
    ) -> io::Result<Self> {
        let name = format!("laurel-program-{serial:08}");
        let folder = tempfile::Builder::new().prefix(&name).rand_bytes(0).tempdir_in(parent)?;
        let scratch = Self { folder, dafny, name };
        for file in files {
            let path = scratch.path(file);
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            fs::write(path, without_mark(&file.text))?;
        }
        Ok(scratch)
    }

    pub(super) fn path(&self, file: &SourceFile) -> PathBuf {
        self.folder.path().join(name_on_disk(file, self.dafny))
    }

    /// Writes the project file that makes `files` one program with these options.
    pub(super) fn write_project(
        &self,
        files: &[SourceFile],
        options: Table,
    ) -> io::Result<PathBuf> {
        let includes = files.iter().map(|file| file.name.clone()).collect();
        let project = ProjectFile { base: None, includes, options };
        let path = self.folder.path().join("dfyconfig.toml");
        fs::write(&path, toml::to_string(&project).map_err(io::Error::other)?)?;
        Ok(path)
    }
}

/// Not every version of Dafny steps over a byte order mark.
pub(super) fn without_mark(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}
