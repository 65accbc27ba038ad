//! The JavaScript packages of the page, and of the extension for VS Code.

use std::process::Command;

use anyhow::{Context, Result, ensure};
use laurel_provision::{find_program, output, run};

use crate::workspace::{Stamp, command, root, step};

const OLDEST_NODE: u32 = 20;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Packages {
    ToBuild,
    ToTest,
}

/// Installs the page's packages unless they are there already.
pub(crate) fn install(packages: Packages) -> Result<()> {
    install_in("", packages)
}

/// The same for the `package.json` of a folder under the root.
pub(crate) fn install_in(folder: &str, packages: Packages) -> Result<()> {
    check_node().with_context(|| {
        format!("install Node.js {OLDEST_NODE} or later, with npm, and try again")
    })?;
    let folder = root().join(folder);
    let lock = [folder.join("package-lock.json")];
    let stamp = |name| Stamp::new(folder.join("node_modules").join(name), &lock);
    let (to_build, to_test) = (stamp(".laurel-build")?, stamp(".laurel-test")?);
    let (stamp, scope) = match packages {
        Packages::ToBuild if to_test.is_current() => return Ok(()),
        Packages::ToBuild => (to_build, "--omit=dev"),
        Packages::ToTest => (to_test, "--include=dev"),
    };
    if stamp.is_current() {
        return Ok(());
    }
    step("Installing npm packages");
    stamp.renew(|| {
        run(command("npm").current_dir(&folder).args([
            "ci",
            scope,
            "--ignore-scripts",
            "--no-audit",
            "--no-fund",
            "--no-update-notifier",
        ]))
    })
}

/// A script of `package.json`, ready for its arguments.
pub(crate) fn script(name: &str) -> Command {
    let mut npm = command("npm");
    npm.args(["run", "--silent", name, "--"]);
    npm
}

fn check_node() -> Result<()> {
    let version =
        output(Command::new(find_program("node").context("`node` is not on the path")?).arg("-v"))?;
    let major =
        version.trim_start_matches('v').split('.').next().and_then(|major| major.parse().ok());
    ensure!(major >= Some(OLDEST_NODE), "Node.js {version} is too old");
    find_program("npm").map(drop).context("`npm` is not on the path")
}
