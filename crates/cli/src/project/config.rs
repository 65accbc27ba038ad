//! The files that a `dfyconfig.toml` lists, and its options as they are written.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use glob::{MatchOptions, Pattern};
use serde::Deserialize;

use super::{paths, read_text, shown};

const NAME: &str = "dfyconfig.toml";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Config {
    base: Option<PathBuf>,
    includes: Vec<String>,
    excludes: Vec<String>,
    options: toml::Table,
}

pub(super) fn nearest(file: &Path) -> Option<PathBuf> {
    file.ancestors().skip(1).map(|folder| folder.join(NAME)).find(|config| config.is_file())
}

/// What the project and its bases include, less what any of them excludes. With no `includes`,
/// that is everything under the project's folder.
pub(super) fn files(path: &Path) -> Result<BTreeSet<PathBuf>> {
    let (mut includes, mut excludes) = (Vec::new(), Vec::new());
    for (place, config) in with_bases(path)? {
        for (texts, patterns) in
            [(config.includes, &mut includes), (config.excludes, &mut excludes)]
        {
            patterns.extend(
                texts.iter().map(|text| pattern(&place, text)).collect::<Result<Vec<_>>>()?,
            );
        }
    }
    if includes.is_empty() {
        includes.push(pattern(path, "**/*.dfy")?);
    }
    let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
    let excluded = |file: &Path| {
        file.ancestors().any(|path| excludes.iter().any(|p| p.matches_path_with(path, options)))
    };
    let mut files = BTreeSet::new();
    for include in includes {
        let found = glob::glob(include.as_str())?.flatten();
        files.extend(
            found.filter(|f| paths::has_extension(f, "dfy") && f.is_file() && !excluded(f)),
        );
    }
    Ok(files)
}

/// A project's own options win over those of its bases.
pub(super) fn options(path: &Path) -> Result<toml::Table> {
    Ok(with_bases(path)?.into_iter().rev().flat_map(|(_, config)| config.options).collect())
}

fn with_bases(path: &Path) -> Result<Vec<(PathBuf, Config)>> {
    let mut chain = Vec::<(PathBuf, Config)>::new();
    let mut next = Some(path.to_owned());
    while let Some(path) = next {
        ensure!(chain.iter().all(|(seen, _)| *seen != path), "{} is its own base", shown(&path));
        let config: Config = toml::from_str(&read_text(&path)?)
            .with_context(|| format!("{} is not a valid project file", shown(&path)))?;
        next = config.base.as_ref().map(|base| paths::tidy(&path.with_file_name(base)));
        chain.push((path, config));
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
    let whole = paths::tidy(&config_pattern.with_file_name(relative));
    Pattern::new(&whole.to_string_lossy())
        .with_context(|| format!("{}: bad pattern {text:?}", shown(config)))
}
