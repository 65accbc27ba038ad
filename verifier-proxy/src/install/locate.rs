//! Choosing among the Dafnys that are already there.

use std::env;
use std::path::{self, Path, PathBuf};

use laurel_provision::{find_program, find_programs};

use super::installation::Installation;
use super::report::InstallError;
use super::{probe, runtime, store};

/// The Dafny to use, without installing any. In order:
///
/// 1. `explicit`, or else `LAUREL_DAFNY`;
/// 2. the newest Dafny 4 that `laurel setup` installed;
/// 3. a Dafny 4 on the path;
/// 4. an older one, from `laurel setup` or on the path.
pub fn locate(explicit: Option<&Path>) -> Result<Installation, InstallError> {
    if let Some(program) = chosen(explicit) {
        return open(&program);
    }
    let ours: Vec<_> = store::installed().into_iter().map(|ours| ours.installation).collect();
    if let Some(newest) = ours.first().filter(|newest| !newest.is_last_resort()) {
        return Ok(newest.clone());
    }
    let mut older = ours.first().cloned();
    for program in programs_on_path() {
        if ours.iter().any(|known| same_file(&known.program, &program)) {
            continue;
        }
        match open(&program) {
            Ok(found) if !found.is_last_resort() => return Ok(found),
            Ok(found) => older = older.or(Some(found)),
            Err(error) => tracing::warn!("{error}"),
        }
    }
    older.ok_or(InstallError::NotFound)
}

/// The program that the user named, if any.
pub(super) fn chosen(explicit: Option<&Path>) -> Option<PathBuf> {
    let program =
        explicit.map(Path::to_owned).or_else(|| env::var_os("LAUREL_DAFNY").map(PathBuf::from));
    program.filter(|program| !program.as_os_str().is_empty())
}

/// Each distinct `dafny` on the path.
pub(super) fn programs_on_path() -> Vec<PathBuf> {
    let mut distinct = Vec::<PathBuf>::new();
    for program in find_programs("dafny") {
        if !distinct.iter().any(|seen| same_file(seen, &program)) {
            distinct.push(program);
        }
    }
    distinct
}

/// The Dafny that `name` starts: a path, or a bare name to look for on the path.
pub(super) fn open(name: &Path) -> Result<Installation, InstallError> {
    let unusable = |reason: String| InstallError::Unusable { path: name.to_owned(), reason };
    let on_path = name.to_str().filter(|name| !name.contains('/')).and_then(find_program);
    let program = path::absolute(on_path.as_deref().unwrap_or(name))
        .map_err(|error| unusable(error.to_string()))?;
    if !program.is_file() {
        let reason = if program.is_dir() {
            "it is a folder; name the executable in it"
        } else {
            "there is no such file"
        };
        return Err(unusable(reason.to_owned()));
    }
    if let Some(ours) = store::behind_launcher(&program) {
        return Ok(ours);
    }
    let version = probe::version_of(&program).map_err(|error| unusable(format!("{error:#}")))?;
    let mut found = Installation {
        version,
        program,
        arguments: Vec::new(),
        environment: Vec::new(),
        z3: None,
        folders: Vec::new(),
    };
    if found.is_last_resort() {
        found.z3 = runtime::installed_z3(version);
    }
    Ok(found)
}

fn same_file(left: &Path, right: &Path) -> bool {
    matches!((left.canonicalize(), right.canonicalize()), (Ok(left), Ok(right)) if left == right)
}
