//! Paths as Dafny treats them: absolute, with `..` taken out by spelling and links left alone.

use std::env;
use std::path::{self, Component, Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::{DirEntry, WalkDir};

/// A path as the user would type it: from the working folder if it lies under that.
pub(crate) fn shown(path: &Path) -> String {
    let here = env::current_dir().unwrap_or_default();
    path.strip_prefix(here).unwrap_or(path).display().to_string()
}

pub(crate) fn absolute(path: &Path) -> Result<PathBuf> {
    Ok(tidy(&path::absolute(path).context("cannot tell the working folder")?))
}

pub(super) fn tidy(path: &Path) -> PathBuf {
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

pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// The files under `folder` with this extension, in order, without those that are hidden.
pub(crate) fn files_under(folder: &Path, extension: &str) -> Result<Vec<PathBuf>> {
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

/// Names for files, from the deepest folder that holds them all, so that includes still resolve.
pub(super) fn relative_names<'a>(files: impl Iterator<Item = &'a Path> + Clone) -> Vec<String> {
    let mut folders = files.clone().take(1).flat_map(|first| first.ancestors().skip(1));
    let root = folders.find(|folder| files.clone().all(|file| file.starts_with(folder)));
    let depth = root.map_or(0, |root| root.components().count());
    let name = |file: &Path| {
        let parts = file.iter().skip(depth).map(|part| part.to_string_lossy());
        parts.collect::<Vec<_>>().join("/")
    };
    files.map(name).collect()
}
