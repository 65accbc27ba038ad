//! The checkout, and commands that run in it.

use std::ffi::OsStr;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::Instant;
use std::{env, fs, thread};

use anyhow::{Context, Result, anyhow};

static STARTED: LazyLock<Instant> = LazyLock::new(Instant::now);

pub(crate) fn start_clock() {
    LazyLock::force(&STARTED);
}

/// Announces a step, with the time since the task began.
pub(crate) fn step(what: &str) {
    let seconds = STARTED.elapsed().as_secs();
    eprintln!("[{}:{:02}] {what}", seconds / 60, seconds % 60);
}

pub(crate) fn root() -> PathBuf {
    // Cargo's word at run time stays right when a checkout is moved after it was built.
    let xtask =
        env::var_os("CARGO_MANIFEST_DIR").map_or(env!("CARGO_MANIFEST_DIR").into(), PathBuf::from);
    xtask.ancestors().nth(2).unwrap_or(&xtask).to_owned()
}

/// Cargo's target folder, wherever it is configured to be: this program is `debug/xtask` in it.
pub(crate) fn target() -> Result<PathBuf> {
    Ok(env::current_exe()?
        .ancestors()
        .nth(2)
        .context("xtask is not in a target folder")?
        .to_owned())
}

/// The folder of Dafny archives that lies beside the checkout on machines that cannot download them.
pub(crate) fn archives() -> Option<PathBuf> {
    root().join("../shared/dafny").canonicalize().ok()
}

/// A command in the root of the checkout.
pub(crate) fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.current_dir(root());
    // These describe xtask. Build scripts that watch them would run again after each plain `cargo`.
    for (name, _) in env::vars_os() {
        if ["CARGO_PKG_", "CARGO_MANIFEST_"]
            .iter()
            .any(|start| name.to_string_lossy().starts_with(start))
        {
            command.env_remove(name);
        }
    }
    command
}

/// The cargo that started xtask.
pub(crate) fn cargo() -> Command {
    command(env::var_os("CARGO").unwrap_or("cargo".into()))
}

/// Lets both jobs finish, and fails with the error of each that failed.
pub(crate) fn side_by_side<A, B: Send>(
    first: impl FnOnce() -> Result<A>,
    second: impl FnOnce() -> Result<B> + Send,
) -> Result<(A, B)> {
    let results = thread::scope(|scope| {
        let second = scope.spawn(second);
        (first(), second.join().unwrap_or_else(|_| Err(anyhow!("a job panicked"))))
    });
    match results {
        (Err(first), Err(second)) => Err(anyhow!("{first:#}\nerror: {second:#}")),
        (first, second) => Ok((first?, second?)),
    }
}

/// Remembers what an output was made from, so that the work is not done twice.
pub(crate) struct Stamp {
    file: PathBuf,
    digest: String,
}

impl Stamp {
    /// `inputs` are files and folders, relative to the root.
    pub(crate) fn new(file: PathBuf, inputs: &[impl AsRef<Path>]) -> Result<Self> {
        let mut hasher = DefaultHasher::new();
        for input in inputs {
            let path = root().join(input);
            hash(&path, &mut hasher).with_context(|| format!("cannot read {}", path.display()))?;
        }
        Ok(Self { file, digest: hasher.finish().to_string() })
    }

    pub(crate) fn is_current(&self) -> bool {
        fs::read_to_string(&self.file).is_ok_and(|digest| digest == self.digest)
    }

    /// Runs `work`. An interrupted or failed run leaves no stamp.
    pub(crate) fn renew(&self, work: impl FnOnce() -> Result<()>) -> Result<()> {
        if self.file.exists() {
            fs::remove_file(&self.file)?;
        }
        work()?;
        Ok(fs::write(&self.file, &self.digest)?)
    }
}

fn hash(path: &Path, hasher: &mut DefaultHasher) -> Result<()> {
    path.file_name().hash(hasher);
    if path.is_dir() {
        let mut entries =
            fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        entries.sort();
        entries.iter().try_for_each(|entry| hash(entry, hasher))?;
    } else if path.is_file() {
        fs::read(path)?.hash(hasher);
    }
    Ok(())
}
