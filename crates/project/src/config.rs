//! What a `dfyconfig.toml` says, together with the project files that it is based on.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use glob::{MatchOptions, Pattern};
use serde::Deserialize;
use toml::{Table, Value};

use crate::paths::{self, shown};
use crate::source;
use crate::stamps::Stamps;

const NAME: &str = "dfyconfig.toml";

/// Dafny's patterns ignore case on every system.
const MATCHING: MatchOptions = MatchOptions {
    case_sensitive: false,
    require_literal_separator: true,
    require_literal_leading_dot: false,
};

/// One project file, as it is written.
#[derive(Default, Deserialize)]
#[serde(default)]
struct ProjectFile {
    base: Option<PathBuf>,
    includes: Option<Vec<String>>,
    excludes: Vec<String>,
    options: Table,
}

/// A project file merged with its bases.
#[derive(Default)]
pub(crate) struct Config {
    includes: BTreeSet<Pattern>,
    excludes: BTreeSet<Pattern>,
    pub(crate) options: Table,
    /// The files and folders of the option `library`.
    pub(crate) libraries: Vec<PathBuf>,
    pub(crate) stamps: Stamps,
}

/// The project file of `file`. Each place is noted in `searched` before it is looked at, since a
/// project file that appears there at any later time changes the project.
pub(crate) fn nearest(file: &Path, searched: &mut Stamps) -> Option<PathBuf> {
    let places = file.ancestors().skip(1).map(|folder| folder.join(NAME));
    places.inspect(|place| searched.note(place)).find(|place| place.is_file())
}

impl Config {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let mut config = Self::default();
        let chain = with_bases(path, &mut config.stamps)?;
        let names_includes = chain[0].1.includes.is_some();
        for (place, file) in chain.into_iter().rev() {
            config.overlay(&place, file)?;
        }
        if config.includes.is_empty() && !names_includes {
            config.includes.insert(pattern(path, "**/*.dfy")?);
        }
        Ok(config)
    }

    /// Adds a project file that is based on what has been read so far. As in Dafny, it cancels a
    /// pattern of its base only by having the very same pattern in the opposite list.
    fn overlay(&mut self, place: &Path, file: ProjectFile) -> Result<()> {
        let patterns = |texts: &[String]| -> Result<BTreeSet<Pattern>> {
            texts.iter().map(|text| pattern(place, text)).collect()
        };
        let includes = patterns(&file.includes.unwrap_or_default())?;
        let excludes = patterns(&file.excludes)?;
        self.includes.retain(|inherited| !excludes.contains(inherited));
        self.includes.extend(includes);
        self.excludes.retain(|inherited| !self.includes.contains(inherited));
        self.excludes.extend(excludes);

        if let Some(value) = file.options.get("library") {
            let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            let lists = values.iter().filter_map(Value::as_str);
            let names = lists.flat_map(|list| list.split(','));
            self.libraries = names.map(|name| paths::beside(place, name.trim())).collect();
        }
        self.options.extend(file.options);
        Ok(())
    }

    /// The files with this extension that are included and not excluded.
    pub(crate) fn files(&self, extension: &str) -> Result<BTreeSet<PathBuf>> {
        let mut files = BTreeSet::new();
        for include in &self.includes {
            for file in glob::glob_with(include.as_str(), MATCHING)?.flatten() {
                if paths::has_extension(&file, extension) && file.is_file() && !self.excludes(&file)
                {
                    files.insert(file);
                }
            }
        }
        Ok(files)
    }

    fn excludes(&self, file: &Path) -> bool {
        let is_excluded = |path: &Path| {
            self.excludes.iter().any(|exclude| exclude.matches_path_with(path, MATCHING))
        };
        file.ancestors().any(is_excluded)
    }
}

/// The project file at `path`, then its base, then the base of that.
fn with_bases(path: &Path, stamps: &mut Stamps) -> Result<Vec<(PathBuf, ProjectFile)>> {
    let mut chain = Vec::<(PathBuf, ProjectFile)>::new();
    let mut next = Some(path.to_owned());
    while let Some(path) = next {
        ensure!(chain.iter().all(|(seen, _)| *seen != path), "{} is its own base", shown(&path));
        stamps.note(&path);
        let file: ProjectFile = toml::from_str(&source::read(&path)?)
            .with_context(|| format!("{} is not a valid project file", shown(&path)))?;
        next = file.base.as_ref().map(|base| paths::beside(&path, base));
        chain.push((path, file));
    }
    Ok(chain)
}

/// An absolute pattern for one written in the project file `config`.
fn pattern(config: &Path, text: &str) -> Result<Pattern> {
    // In Dafny's patterns only `*` is special, `\` parts folders too, and `**.dfy` is any depth.
    let literal: Vec<String> = text.replace('\\', "/").split('*').map(Pattern::escape).collect();
    let mut relative = literal.join("*").replace("**.", "**/*.");
    if relative.ends_with('/') {
        relative.push_str("**");
    }
    if relative.ends_with("**") {
        relative.push_str("/*");
    }
    let config_pattern = PathBuf::from(Pattern::escape(&config.to_string_lossy()));
    let whole = paths::beside(&config_pattern, relative);
    Pattern::new(&whole.to_string_lossy())
        .with_context(|| format!("{}: bad pattern {text:?}", shown(config)))
}
