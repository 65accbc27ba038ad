//! Paths as Dafny treats them: absolute, with `..` taken out by spelling and links left alone.

use std::env;
use std::path::{self, Component, Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::{DirEntry, WalkDir};

/// A path as the user would type it: from the working folder if it lies under that.
pub fn shown(path: &Path) -> String {
    let here = env::current_dir().unwrap_or_default();
    path.strip_prefix(here).unwrap_or(path).display().to_string()
}

pub fn absolute(path: &Path) -> Result<PathBuf> {
    Ok(tidy(&path::absolute(path).context("cannot tell the working folder")?))
}

/// What a path means when it is written in `file`.
pub(crate) fn beside(file: &Path, written: impl AsRef<Path>) -> PathBuf {
    tidy(&file.with_file_name(written.as_ref()))
}

fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            tidy.pop();
        } else {
            tidy.push(part);
        }
    }
    tidy
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// The files under `folder` with this extension, in order, without those that are hidden.
pub fn files_under(folder: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let visible = |entry: &DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
    let walk = WalkDir::new(folder).min_depth(1).sort_by_file_name();
    let mut files = Vec::new();
    for entry in walk.into_iter().filter_entry(visible) {
        let path = entry?.into_path();
        if has_extension(&path, extension) && path.is_file() {
            files.push(path);
        }
    }
    Ok(files)
}

/// The deepest folder that is, or holds, each of `folders`.
pub(crate) fn common_folder<'a>(mut folders: impl Iterator<Item = &'a Path>) -> PathBuf {
    let mut common = folders.next().map(Path::to_owned).unwrap_or_default();
    for folder in folders {
        let shared = common.iter().zip(folder).take_while(|(ours, theirs)| ours == theirs);
        common = shared.map(|(part, _)| part).collect();
    }
    common
}

/// The path from `folder` to a file under it, with `/` between its parts.
pub(crate) fn name_under(folder: &Path, file: &Path) -> String {
    let parts = file.iter().skip(folder.iter().count()).map(|part| part.to_string_lossy());
    parts.collect::<Vec<_>>().join("/")
}
