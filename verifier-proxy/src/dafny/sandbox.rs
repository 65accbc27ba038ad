//! Running Dafny under bubblewrap; see `docs/sandbox.md`.

use std::collections::BTreeSet;
use std::fs;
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

/// The one folder of a workspace that Dafny may write to. Only a translation has it.
pub(super) const OUTPUT: &str = "output";

/// Holds 1 where AppArmor keeps programs without a profile from using namespaces, as on Ubuntu 24.04.
const APPARMOR_RESTRICTION: &str = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns";

const APPARMOR_REMEDY: &str = "\
AppArmor restricts user namespaces on this machine. To let bubblewrap use them:
  sudo apt-get install apparmor-profiles
  sudo install -m 644 /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/
  sudo apparmor_parser --replace /etc/apparmor.d/bwrap-userns-restrict";

/// Whether Dafny can be sandboxed on this machine, and if not, why. The reason may end in commands to
/// copy, so nothing should follow it on its line. Blocks for a moment.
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
            let restriction = fs::read_to_string(APPARMOR_RESTRICTION).unwrap_or_default();
            Err(refusal(words.trim(), restriction.trim() == "1"))
        }
        Err(error) => Err(format!("bubblewrap does not start ({error})")),
    }
}

fn refusal(bubblewrap_said: &str, apparmor_restricts: bool) -> String {
    let reason = format!("bubblewrap cannot make a sandbox here ({bubblewrap_said})");
    if apparmor_restricts { format!("{reason}.\n{APPARMOR_REMEDY}") } else { reason }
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
    /// If the workspace has a folder for [`OUTPUT`], it can write there.
    pub(super) fn command(&self, program: &Path, workspace: &Path) -> Command {
        // Bubblewrap dies with the thread that started it, and the runtime's threads come and go.
        // So its parent is a shell, which ends with the rest of the process group.
        let mut command = Command::new("/bin/sh");
        command.args(["-c", r#""$@"; exit $?"#, "laurel-sandbox"]).arg(&self.bubblewrap);
        command.args(isolation());
        for path in self.visible.iter().map(PathBuf::as_path).chain([workspace]) {
            command.arg("--ro-bind").args([path, path]);
        }
        let output = workspace.join(OUTPUT);
        command.arg("--bind-try").args([&output, &output]);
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
    let missing = "bubblewrap is not installed (its package is called bubblewrap)";
    laurel_provision::find_program("bwrap").ok_or_else(|| missing.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_apparmor_profile_is_offered_only_where_it_can_help_and_as_the_manual_has_it() {
        let words = "bwrap: setting up uid map: Permission denied";
        assert!(!refusal(words, false).contains("AppArmor"));
        let offer = refusal(words, true);
        assert!(offer.contains(words) && offer.contains("bwrap-userns-restrict"), "{offer}");
        let manual = include_str!("../../../docs/sandbox.md");
        for command in APPARMOR_REMEDY.lines().skip(1) {
            assert!(manual.contains(command.trim()), "{command}");
        }
    }
}
