//! Finding out which files a Dafny needs, so that the sandbox can show it those and no others.
//!
//! The executable may be a script that starts a runtime somewhere else, which finds Z3 somewhere
//! else again. Nothing but running it can tell. So it is run once, outside the sandbox and on a
//! fixed program, until Z3 appears; what the two processes have loaded is the footprint.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use laurel_core::source::SourceFile;
use laurel_core::verify::{Budget, Options, Priority, Query, Scope};
use tokio::io::AsyncReadExt;
use tokio::time::{sleep, timeout};

use super::cold;
use super::config::Limits;
use super::launch::Launcher;
use super::process::{Process, workspace};
use super::scratch::Scratch;
use super::settings::Settings;
use crate::install::Installation;

/// Keeps Z3 busy for long enough to be seen, however loaded the machine is.
const ENDLESS: &str = "
lemma Prime(x: bv64, y: bv64)
  requires x < 0x1_0000_0000 && y < 0x1_0000_0000
  ensures x * y != 0x1FFF_FFFF_FFFF_FFFF
{}";

const LOOK_EVERY: Duration = Duration::from_millis(20);
const PATIENCE: Duration = Duration::from_secs(120);

/// The variables that pass into the sandbox, by how their names begin.
const RUNTIME_VARIABLES: [&str; 5] = ["DOTNET_", "COMPlus_", "CLR_ICU", "MONO_", "LD_LIBRARY_PATH"];

pub(super) struct Footprint {
    /// The same Dafny, started without any script around it.
    pub(super) installation: Installation,
    pub(super) paths: BTreeSet<PathBuf>,
}

pub(super) async fn observe(
    installation: &Installation,
    settings: &Settings,
) -> io::Result<Footprint> {
    let query = Query {
        files: vec![SourceFile::new("prime.dfy", ENDLESS)],
        scope: Scope::Everything,
        options: Options::default(),
        budget: Budget::default(),
        priority: Priority::default(),
    };
    let workspace = workspace()?;
    let scratch = Scratch::new(workspace.path(), 0, &query.files, settings)?;
    let launcher = Launcher::new(installation.clone(), None, &Limits::trusted());
    let settings = settings.clone().with_solver(launcher.z3());
    let arguments = cold::arguments(&settings, &query, &scratch)?;
    let (mut process, _, mut stdout) = launcher.start(workspace, &arguments)?;
    let mut printed = String::new();
    tokio::select! {
        found = timeout(PATIENCE, watch(&process, installation, &arguments[0])) => return Ok(found?),
        _ = stdout.read_to_string(&mut printed) => {}
    }
    let words = printed + &process.exit().await.stderr;
    let about_z3 = words.lines().find(|line| line.to_lowercase().contains("z3"));
    let reason = about_z3.or(words.lines().next()).unwrap_or_default();
    Err(io::Error::other(format!("it did not start its solver, Z3. {reason}")))
}

async fn watch(process: &Process, installation: &Installation, first: &OsString) -> Footprint {
    loop {
        sleep(LOOK_EVERY).await;
        let tree = process.tree();
        // Dafny first asks Z3 for its version. Only one that works on a query has finished loading.
        let is_solving = |&(z3, _): &(u32, u32)| {
            words(z3, "cmdline").is_ok_and(|words| words.iter().any(|word| word.ends_with("-in")))
                && is_busy(z3)
        };
        let mut solvers = tree.solvers().filter(is_solving);
        let seen = solvers.find_map(|(z3, dafny)| footprint(installation, first, dafny, z3).ok());
        if let Some(footprint) = seen {
            return footprint;
        }
    }
}

/// Whether a process has had a tick of processor time.
fn is_busy(id: u32) -> bool {
    let stat = fs::read_to_string(format!("/proc/{id}/stat")).unwrap_or_default();
    let user_ticks = stat.rsplit_once(") ").and_then(|(_, fields)| fields.split(' ').nth(11));
    user_ticks.is_some_and(|ticks| ticks != "0")
}

fn footprint(
    installation: &Installation,
    first: &OsString,
    dafny: u32,
    z3: u32,
) -> io::Result<Footprint> {
    let solver = fs::read_link(format!("/proc/{z3}/exe"))?;
    if !solver.file_name().is_some_and(|name| name.to_string_lossy().starts_with("z3")) {
        return Err(io::Error::other("this is a script that has yet to start Z3"));
    }
    let libraries = loaded(z3)?.into_iter().filter(|file| *file != solver);
    let files = loaded(dafny)?.into_iter().chain(libraries);
    let mut paths: BTreeSet<PathBuf> = files.map(with_its_neighbours).collect();
    paths.insert(solver.clone());

    let command = words(dafny, "cmdline")?;
    let leading = command.iter().skip(1).take_while(|word| *first != ***word);
    let variables = words(dafny, "environ")?;
    let variables = variables.iter().filter_map(|variable| variable.split_once('='));
    let needed = variables
        .filter(|(name, _)| RUNTIME_VARIABLES.iter().any(|opening| name.starts_with(opening)));
    let installation = Installation {
        program: fs::read_link(format!("/proc/{dafny}/exe"))?,
        arguments: leading.map(|word| without_links(word)).collect(),
        environment: needed.map(|(name, value)| (name.into(), without_links(value))).collect(),
        z3: Some(solver),
        ..installation.clone()
    };
    Ok(Footprint { installation, paths })
}

/// The words of `/proc/ID/cmdline` or `/proc/ID/environ`.
fn words(id: u32, file: &str) -> io::Result<Vec<String>> {
    let bytes = fs::read(format!("/proc/{id}/{file}"))?;
    Ok(String::from_utf8_lossy(&bytes).split_terminator('\0').map(str::to_owned).collect())
}

/// The program, libraries and assemblies that a process has mapped.
fn loaded(id: u32) -> io::Result<BTreeSet<PathBuf>> {
    let maps = fs::read_to_string(format!("/proc/{id}/maps"))?;
    let paths = maps.lines().filter_map(|line| Some(PathBuf::from(&line[line.find('/')?..])));
    Ok(paths.filter(|path| !path.starts_with("/dev") && path.is_file()).collect())
}

/// The folder of `file`, since a runtime loads more from there later; but never a folder that
/// holds the user's other things.
fn with_its_neighbours(file: PathBuf) -> PathBuf {
    let private = [std::env::home_dir(), Some(std::env::temp_dir())];
    let private = private.into_iter().flatten().filter_map(|folder| folder.canonicalize().ok());
    let private: Vec<PathBuf> = private.collect();
    let holds_private = |folder: &Path| private.iter().any(|path| path.starts_with(folder));
    file.parent().filter(|folder| !holds_private(folder)).unwrap_or(&file).to_owned()
}

/// The sandbox has the files under their real paths only.
fn without_links(word: &str) -> OsString {
    if word.contains(['/', '.'])
        && let Ok(real) = fs::canonicalize(word)
    {
        return real.into();
    }
    word.into()
}
