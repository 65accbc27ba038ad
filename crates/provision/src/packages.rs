//! Package managers, each used as the machine has it configured.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::{find_program, output};

/// Creates a conda-forge environment at `prefix`.
pub fn conda(prefix: &Path, packages: &[&str]) -> Result<()> {
    let client = ["micromamba", "mamba", "conda"].into_iter().find_map(find_program);
    let mut command =
        Command::new(client.context("micromamba, mamba and conda are not on the path")?);
    command.args([
        "create",
        "--yes",
        "--quiet",
        "--override-channels",
        "--channel",
        "conda-forge",
        "--prefix",
    ]);
    output(command.arg(prefix).args(packages)).map(drop)
}

/// Unpacks one Python wheel into `folder`, with its programs under `bin`.
pub fn pip(folder: &Path, requirement: &str) -> Result<()> {
    let mut command = Command::new(find_program("python3").context("python3 is not on the path")?);
    // Python would otherwise import a `pip.py` that lies in the user's current folder.
    command.current_dir("/");
    command.args([
        "-m",
        "pip",
        "install",
        "--quiet",
        "--no-deps",
        "--no-compile",
        "--only-binary=:all:",
        "--target",
    ]);
    output(command.arg(folder).arg(requirement)).map(drop)
}

/// Installs packages of the distribution, if that needs no password.
pub fn apt(packages: &[&str]) -> Result<()> {
    ensure!(find_program("apt-get").is_some(), "apt-get is not on the path");
    let is_root = output(Command::new("id").arg("-u"))? == "0";
    let may_sudo = || output(Command::new("sudo").args(["-n", "true"])).is_ok();
    ensure!(
        is_root || may_sudo(),
        "it needs root: run `sudo apt-get install {}`",
        packages.join(" ")
    );
    let apt_get = || {
        let mut command = Command::new(if is_root { "env" } else { "sudo" });
        command.args([
            "DEBIAN_FRONTEND=noninteractive",
            "apt-get",
            "-q",
            "-o",
            "DPkg::Lock::Timeout=300",
        ]);
        command
    };
    // One broken source fails the update, and the packages may well come from another.
    let _ = output(apt_get().arg("update"));
    output(apt_get().args(["install", "--yes", "--no-install-recommends"]).args(packages)).map(drop)
}
