//! Warm language servers for the `laurel` processes that tests start.
//!
//! Nine tenths of a small `laurel fix` is .NET compiling Dafny. So tests give `laurel` a launcher
//! of their own. Asked for a language server, it starts none, and has the test binary connect its
//! standard input and output to a real one that an earlier `laurel` has left warm.

mod loan;
mod server;

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::sync::OnceLock;
use std::thread;

use laurel_core::verify::DafnyVersion;

use crate::{from_xtask, installation};

/// Earlier servers cannot change their budget, so each would suit few borrowers.
const OLDEST: DafnyVersion = DafnyVersion { major: 4, minor: 11, patch: 0 };

/// The user's own flags come after `--cores`. They may name relative paths, so such a server is
/// started afresh. The subshell leaves the script's own output in place for the lender to open.
const LAUNCHER: &str = r#"#!/bin/sh
for last; do :; done
case "$1 $last" in
  "--version --version") echo '{version}' ;;
  "server --cores="*) (echo $$ > '{requests}') && sleep 100000 ;;
  *) exec '{dafny}' "$@" ;;
esac
"#;

/// A `dafny` whose language servers outlast `laurel`. Where they cannot, it is the best Dafny itself.
///
/// `laurel` cannot see the processes of such a server, so this is not for tests of its limits on
/// them, or of ending them. `scratch` is a folder to write the launcher in.
pub fn warm_launcher(scratch: &Path) -> &'static Path {
    static PROGRAM: OnceLock<PathBuf> = OnceLock::new();
    PROGRAM.get_or_init(|| {
        let dafny = PathBuf::from(from_xtask("LAUREL_TEST_DAFNY"));
        let version = installation("LAUREL_TEST_DAFNY").version;
        let has_pkill = Command::new("pkill").arg("--version").output().is_ok();
        if cfg!(target_os = "linux") && has_pkill && version >= OLDEST {
            let folder = scratch.join(format!("lender-{}", process::id()));
            start_lending(dafny, version, &folder).unwrap()
        } else {
            dafny
        }
    })
}

fn start_lending(dafny: PathBuf, version: DafnyVersion, folder: &Path) -> io::Result<PathBuf> {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    fs::create_dir_all(folder)?;
    let quoted = |path: &Path| path.display().to_string().replace('\'', r"'\''");
    let script = LAUNCHER
        .replace("{version}", &version.to_string())
        .replace("{requests}", &quoted(&folder.join("requests")))
        .replace("{dafny}", &quoted(&dafny));
    // Written by another process: a file open here could leak into another test's fork, and a file
    // that is open for writing cannot be run.
    let install = r#"printf %s "$0" > dafny && chmod +x dafny && mkfifo requests"#;
    let installed =
        Command::new("sh").args(["-c", install, &script]).current_dir(folder).status()?;
    assert!(installed.success(), "cannot write a launcher in {}", folder.display());

    // Being open for writing too, the pipe does not end between two requests.
    let requests = File::options().read(true).write(true).open(folder.join("requests"))?;
    thread::spawn(move || {
        for launcher in BufReader::new(requests).lines().map_while(Result::ok) {
            let dafny = dafny.clone();
            thread::spawn(move || loan::lend(&dafny, &launcher));
        }
    });
    Ok(folder.join("dafny"))
}
