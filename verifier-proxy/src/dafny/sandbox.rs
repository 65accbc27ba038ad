//! Running Dafny under bubblewrap; see `docs/sandbox.md`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use tokio::process::Command;

/// What programs need of the system. Of `/etc`, only what holds no secret.
const SYSTEM: [&str; 10] = [
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib64",
    "/etc/alternatives",
    "/etc/dotnet",
    "/etc/ld.so.cache",
    "/etc/mono",
    "/nix/store",
];

/// Whether Dafny can be sandboxed on this machine, and if not, why. Blocks for a moment.
pub fn sandbox_available() -> Result<(), String> {
    if !cfg!(target_os = "linux") {
        return Err("the sandbox needs Linux".to_owned());
    }
    let mut trial = std::process::Command::new(bubblewrap()?);
    trial.args(isolation()).args(["/bin/sh", "-c", ":"]);
    match trial.output() {
        Ok(output) if output.status.success() => Ok(()),
        Ok(output) => {
            let words = String::from_utf8_lossy(&output.stderr);
            Err(format!("bubblewrap cannot make a sandbox here ({})", words.trim()))
        }
        Err(error) => Err(format!("bubblewrap does not start ({error})")),
    }
}

pub(super) struct Sandbox {
    bubblewrap: PathBuf,
    /// The files and folders of Dafny, its runtime and Z3.
    visible: BTreeSet<PathBuf>,
}

impl Sandbox {
    pub(super) fn new(mut visible: BTreeSet<PathBuf>) -> Result<Self, String> {
        visible.retain(|path| !SYSTEM.iter().any(|system| path.starts_with(system)));
        Ok(Self { bubblewrap: bubblewrap()?, visible })
    }

    /// A command for `program` that can read `workspace`, and has none of this process's variables.
    pub(super) fn command(&self, program: &Path, workspace: &Path) -> Command {
        // Bubblewrap dies with the thread that started it, and the runtime's threads come and go.
        // So its parent is a shell, which ends with the rest of the process group.
        let mut command = Command::new("/bin/sh");
        command.args(["-c", r#""$@"; exit $?"#, "laurel-sandbox"]).arg(&self.bubblewrap);
        command.args(isolation());
        for path in self.visible.iter().map(PathBuf::as_path).chain([workspace]) {
            command.arg("--ro-bind").args([path, path]);
        }
        command.args(["--remount-ro", "/", "--chdir", "/tmp", "--"]).arg(program);
        command.env_clear().current_dir("/");
        command.envs([("PATH", "/usr/bin:/bin"), ("HOME", "/tmp"), ("LANG", "C.UTF-8")]);
        command
    }
}

fn isolation() -> Vec<&'static str> {
    let mut arguments = vec!["--unshare-all", "--die-with-parent", "--new-session"];
    arguments.extend(["--cap-drop", "ALL", "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]);
    arguments.extend(SYSTEM.iter().flat_map(|path| ["--ro-bind-try", path, path]));
    arguments
}

fn bubblewrap() -> Result<PathBuf, String> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let mut candidates = std::env::split_paths(&path).map(|folder| folder.join("bwrap"));
    let missing = "bubblewrap is not installed (its package is called bubblewrap)";
    candidates.find(|candidate| candidate.is_file()).ok_or_else(|| missing.to_owned())
}
