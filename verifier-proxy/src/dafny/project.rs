//! The options of the user's project file.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::{Table, Value};

/// Options whose values are paths, relative to the project file.
const PATHS: [&str; 4] = ["library", "prelude", "solver-path", "solver-plugin"];

/// More levels of `base` than this can only be a cycle.
const DEEPEST: usize = 16;

#[derive(Default, Deserialize)]
#[serde(default)]
struct ProjectFile {
    base: Option<PathBuf>,
    options: Table,
}

/// The options of a project file and of those it is based on, with their paths made absolute.
pub(super) fn project_options(path: &Path) -> Result<Table, String> {
    let mut options = Table::new();
    let mut path = std::path::absolute(path).map_err(|error| unreadable(path, &error))?;
    for _ in 0..DEEPEST {
        let text =
            laurel_project::read(&path).map_err(|error| unreadable(&path, error.root_cause()))?;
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
