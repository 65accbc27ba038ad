//! From paths on the command line to projects. Files are grouped by the nearest `dfyconfig.toml`
//! above them.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use laurel_syntax::lex;

use crate::config::{self, Config};
use crate::libraries::{Flags, Libraries};
use crate::paths::{self, has_extension};
use crate::project::{Project, Unsaved};
use crate::source;
use crate::stamps::Stamps;

/// Reads files, folders and project files, for a Dafny that will be given `dafny_flags`. A file
/// that cannot be read is an error only of the programs that need it.
pub fn load(arguments: &[PathBuf], dafny_flags: &[String]) -> Result<Vec<Project>> {
    load_projects(arguments, &Flags::parse(dafny_flags)?, LibrarySources::LeftOnDisk)
}

/// As [`load`], but the source files of libraries are read like any others. This is for programs
/// that will be checked elsewhere, such as that of a link.
pub fn load_self_contained(arguments: &[PathBuf]) -> Result<Vec<Project>> {
    load_projects(arguments, &Flags::default(), LibrarySources::Read)
}

/// The project of one file that is open in an editor, and that need not be on disk yet.
pub fn load_unsaved(file: &Path, dafny_flags: &[String], unsaved: &Unsaved) -> Result<Project> {
    let (flags, library_sources) = (&Flags::parse(dafny_flags)?, LibrarySources::LeftOnDisk);
    let mut searched = Stamps::default();
    let config = config::nearest(file, &mut searched);
    let reading = Reading { flags, built: &[], library_sources, unsaved, searched };
    reading.project(config, vec![file.to_owned()])
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum LibrarySources {
    LeftOnDisk,
    Read,
}

/// A Dafny file to work on.
struct Target {
    path: PathBuf,
    config: Option<PathBuf>,
}

fn load_projects(
    arguments: &[PathBuf],
    flags: &Flags,
    library_sources: LibrarySources,
) -> Result<Vec<Project>> {
    let flagged = Libraries::read(&flags.libraries)?;
    let mut groups = BTreeMap::<Option<PathBuf>, Vec<PathBuf>>::new();
    let mut built = Vec::new();
    let mut seen = HashSet::new();
    let mut searched = Stamps::default();
    for argument in arguments {
        if has_extension(argument, "doo") {
            built.push(paths::absolute(argument)?);
            continue;
        }
        for Target { path, config } in targets(argument, &flagged, &mut searched)? {
            if seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())) {
                groups.entry(config).or_default().push(path);
            }
        }
    }
    ensure!(!groups.is_empty(), "a .doo file is a library; name a .dfy file that uses it too");

    let unsaved = &Unsaved::new();
    let reading = Reading { flags, built: &built, library_sources, unsaved, searched };
    groups.into_iter().map(|(config, targets)| reading.project(config, targets)).collect()
}

/// What bears on every project that is read at one time.
struct Reading<'a> {
    flags: &'a Flags,
    /// The `.doo` files among the arguments.
    built: &'a [PathBuf],
    library_sources: LibrarySources,
    unsaved: &'a Unsaved,
    /// The places where a project file was looked for.
    searched: Stamps,
}

impl Reading<'_> {
    fn project(&self, config_path: Option<PathBuf>, targets: Vec<PathBuf>) -> Result<Project> {
        let Self { flags, built, library_sources, unsaved, .. } = *self;
        let config = config_path.as_deref().map(Config::read).transpose()?.unwrap_or_default();
        let mut listed = config.files("dfy")?;
        let mut named = built.to_vec();
        named.extend(config.files("doo")?);
        named.extend_from_slice(match flags.libraries.is_empty() {
            true => &config.libraries,
            false => &flags.libraries,
        });
        let mut libraries = Libraries::read(&named)?;
        let given_up = libraries.give_up(|path| {
            library_sources == LibrarySources::Read
                || listed.contains(path)
                || targets.iter().any(|target| target == path)
        });
        listed.extend(given_up);

        let mut project = Project::read(targets, listed, &libraries, unsaved)?;
        project.config = config_path;
        project.options = config.options;
        project.flags.clone_from(&flags.others);
        if !named.is_empty() {
            project.flags.extend(libraries.flags());
        }
        project.setup_stamps = config.stamps;
        for library in libraries.files() {
            project.setup_stamps.note(library);
        }
        project.stamps.absorb(&project.setup_stamps);
        project.stamps.absorb(&self.searched);
        Ok(project)
    }
}

/// The Dafny files that one argument stands for.
fn targets(argument: &Path, libraries: &Libraries, searched: &mut Stamps) -> Result<Vec<Target>> {
    let name = argument.display();
    let kind = argument.metadata().with_context(|| format!("cannot read {name}"))?;
    let path = paths::absolute(argument)?;
    let mut found = if kind.is_dir() {
        in_folder(&path, libraries, searched)?
    } else if has_extension(&path, "toml") {
        let files = Config::read(&path)?.files("dfy")?;
        files.into_iter().map(|file| Target { path: file, config: Some(path.clone()) }).collect()
    } else if has_extension(&path, "dfy") {
        return Ok(vec![Target { config: config::nearest(&path, searched), path }]);
    } else {
        bail!("{name} is not a .dfy file, a folder or a dfyconfig.toml");
    };
    source::check_total_size(found.iter().map(|target| &target.path))?;
    let is_blank = |path: &Path| source::read(path).is_ok_and(|text| lex(&text).is_empty());
    found.retain(|target| !is_blank(&target.path));
    ensure!(!found.is_empty(), "{name} has no Dafny programs (.dfy files) in it");
    Ok(found)
}

/// The Dafny files under a folder that their project lists or, with no project, that are in none
/// of the `libraries`.
fn in_folder(folder: &Path, libraries: &Libraries, searched: &mut Stamps) -> Result<Vec<Target>> {
    let mut listed = HashMap::<PathBuf, BTreeSet<PathBuf>>::new();
    let mut found = Vec::new();
    for path in paths::files_under(folder, "dfy")? {
        let config = config::nearest(&path, searched);
        let is_wanted = match &config {
            Some(config) => {
                if !listed.contains_key(config) {
                    listed.insert(config.clone(), Config::read(config)?.files("dfy")?);
                }
                listed[config].contains(&path)
            }
            None => !libraries.contains(&path),
        };
        if is_wanted {
            found.push(Target { path, config });
        }
    }
    Ok(found)
}
