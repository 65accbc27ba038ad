//! Finds the exercises and solutions that no `course.toml` names.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use laurel_core::source::SourceFile;
use laurel_course::has_regions;
use laurel_course::pairing::{self, Role};
use laurel_project::{Project, absolute, files_under, has_extension, read, shown};

use super::manifest::{self, Entry, Manifest};

/// The manifest of a folder that has none. Each file is an exercise, unless it is the solution of
/// another or is only included.
pub(super) fn manifest_of(folder: &Path) -> Result<Manifest> {
    let folder = absolute(folder)?;
    let paths = files_under(&folder, "dfy")?;
    let mut included = HashSet::new();
    let mut files = Vec::new();
    for path in &paths {
        let project = Project::of_file(path)?;
        included.extend((1..project.files.len()).map(|index| project.path(index).to_owned()));
        files.push(SourceFile::new(name_in(&folder, path), read(path)?));
    }
    let mut exercises = Vec::new();
    for ((file, path), role) in files.iter().zip(&paths).zip(pairing::roles(&files)) {
        let Role::Starter(solution) = role else { continue };
        if solution.is_some() || !included.contains(path) || has_regions(&file.text) {
            let solution = solution.map(|index| files[index].name.clone());
            exercises.push(Entry { file: file.name.clone(), solution, ..Entry::default() });
        }
    }
    ensure!(!exercises.is_empty(), "{} has no Dafny programs (.dfy files) in it", shown(&folder));
    let title = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
    Ok(Manifest { format: manifest::FORMAT, title, exercises, ..Manifest::default() })
}

/// The file beside a starter, or in a folder of solutions there, that is named as its solution.
/// Students' files may lie there too, so it is not enough that one declares the same things.
pub(super) fn solution_beside(starter: &Path, text: &str) -> Result<Option<PathBuf>> {
    let starter = absolute(starter)?;
    let Some(folder) = starter.parent() else { return Ok(None) };
    let mut paths = listing(folder);
    let holds_solutions = |path: &&PathBuf| pairing::is_named_as_solution(&name_in(folder, path));
    let inside: Vec<_> =
        paths.iter().filter(holds_solutions).flat_map(|path| listing(path)).collect();
    paths.extend(inside);

    let mut files = vec![SourceFile::new(name_in(folder, &starter), text)];
    for path in paths.iter().filter(|path| has_extension(path, "dfy") && path.is_file()) {
        let name = name_in(folder, path);
        if pairing::is_named_for(&files[0].name, &name) {
            files.push(SourceFile::new(name, read(path)?));
        }
    }
    Ok(match pairing::roles(&files)[0] {
        Role::Starter(Some(solution)) => Some(folder.join(&files[solution].name)),
        _ => None,
    })
}

/// What a folder shows, in order. Anything else shows nothing.
fn listing(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let visible = entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let mut paths: Vec<PathBuf> = visible.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

pub(super) fn name_in(folder: &Path, path: &Path) -> String {
    path.strip_prefix(folder).unwrap_or(path).to_string_lossy().replace('\\', "/")
}
