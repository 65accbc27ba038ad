//! What a Dafny needs beside its own files: Z3, and a .NET runtime.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use laurel_core::verify::DafnyVersion;
use laurel_provision::{
    data_folder, find_program, find_programs, first_route, install_once, is_installed,
};
use laurel_provision::{output, packages};

use super::probe;
use super::report::Progress;

const DOTNET_MAJOR: u32 = 8;

/// The Z3 that a Dafny was made for. Dafny 2 passes options that later solvers refuse.
pub(super) fn z3_version(dafny: DafnyVersion) -> &'static str {
    if dafny.major < 4 { "4.8.5" } else { "4.12.1" }
}

/// That Z3, if an earlier set-up installed it.
pub(super) fn installed_z3(dafny: DafnyVersion) -> Option<PathBuf> {
    let folder = z3_folder(z3_version(dafny)).ok().filter(|folder| is_installed(folder))?;
    Some(folder.join("bin/z3")).filter(|z3| z3.is_file())
}

/// The Z3 in an unpacked release if it runs on this machine, and otherwise another of its version.
/// The makers build theirs against a recent C library.
pub(super) fn z3_for_release(
    dafny: DafnyVersion,
    unpacked: &Path,
    progress: Progress,
) -> Result<PathBuf> {
    let version = z3_version(dafny);
    let bundled = unpacked.join(format!("z3/bin/z3-{version}"));
    if bundled.is_file() {
        match check_z3(&bundled, version) {
            Ok(()) => return Ok(bundled),
            Err(error) => {
                progress(&format!("The Z3 that comes with Dafny does not run here: {error:#}"))
            }
        }
        // Dafny would prefer it to the one on its path.
        fs::remove_dir_all(unpacked.join("z3"))?;
    }
    z3(dafny, progress)
}

/// The Z3 that a Dafny was made for, installed if need be.
pub(super) fn z3(dafny: DafnyVersion, progress: Progress) -> Result<PathBuf> {
    let version = z3_version(dafny);
    let on_path = || {
        let found = find_programs("z3")
            .into_iter()
            .find(|z3| !is_script(z3) && check_z3(z3, version).is_ok());
        Ok(found.context("no `z3` there has this version")?.canonicalize()?)
    };
    let from_pip = || {
        // 4.12.1 has no wheel for Linux on Arm, and this is the nearest version that has.
        let is_linux_on_arm = cfg!(all(target_os = "linux", target_arch = "aarch64"));
        let version = if is_linux_on_arm && version == "4.12.1" { "4.12.2" } else { version };
        let folder = z3_folder(version)?;
        let z3 = folder.join("bin/z3");
        let fill = || {
            progress(&format!("Installing Z3 {version}"));
            packages::pip(&folder, &format!("z3-solver=={version}.0"))?;
            check_z3(&z3, version)
        };
        install_once(&folder, || z3.is_file(), fill)?;
        Ok(z3)
    };
    first_route(
        &format!("Z3 {version}"),
        &[("the path", &on_path), ("pip", &from_pip)],
        &format!("Install Python 3 with pip, or put Z3 {version} on the path as `z3`."),
    )
}

/// The `dotnet` program of a runtime that can start Dafny 4, installed if need be.
pub(super) fn dotnet(progress: Progress) -> Result<PathBuf> {
    let on_path = || {
        let dotnet = find_program("dotnet").context("there is no `dotnet`")?.canonicalize()?;
        check_dotnet(&dotnet).map(|()| dotnet)
    };
    let from_conda = || {
        let prefix = data_folder()?.join(format!("dotnet/{DOTNET_MAJOR}"));
        let dotnet = prefix.join("lib/dotnet/dotnet");
        let fill = || {
            progress(&format!("Installing the .NET {DOTNET_MAJOR} runtime"));
            packages::conda(&prefix, &[&format!("dotnet-runtime={DOTNET_MAJOR}")])?;
            check_dotnet(&dotnet)
        };
        install_once(&prefix, || dotnet.is_file(), fill)?;
        Ok(dotnet)
    };
    let from_apt =
        || packages::apt(&[&format!("dotnet-runtime-{DOTNET_MAJOR}.0")]).and_then(|()| on_path());
    first_route(
        "a .NET runtime",
        &[("the path", &on_path), ("conda-forge", &from_conda), ("apt", &from_apt)],
        &format!("Install the .NET {DOTNET_MAJOR} runtime, so that `dotnet` is on the path."),
    )
}

/// The folder that holds a runtime or solver together with its libraries.
pub(super) fn home_of(program: &Path) -> Option<PathBuf> {
    program.ancestors().find(|folder| is_installed(folder)).or(program.parent()).map(Path::to_owned)
}

fn z3_folder(version: &str) -> Result<PathBuf> {
    Ok(data_folder()?.join("z3").join(version))
}

/// A script, such as a version manager's shim, depends on files that the sandbox does not show.
fn is_script(program: &Path) -> bool {
    let mut start = [0; 2];
    File::open(program).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == *b"#!"
}

pub(super) fn z3_starts(z3: &Path) -> bool {
    output(Command::new(z3).arg("--version")).is_ok()
}

fn check_z3(z3: &Path, version: &str) -> Result<()> {
    let reply = output(Command::new(z3).arg("--version"))?;
    ensure!(reply.split_whitespace().any(|word| word == version), "{} is {reply}", z3.display());
    Ok(())
}

fn check_dotnet(dotnet: &Path) -> Result<()> {
    let runtimes = output(Command::new(dotnet).arg("--list-runtimes"))?;
    let version = |line: &str| {
        probe::parse_version(line.strip_prefix("Microsoft.NETCore.App ")?.split(' ').next()?)
    };
    let is_recent =
        runtimes.lines().filter_map(version).any(|version| version.major >= DOTNET_MAJOR);
    ensure!(is_recent, "{} has no runtime of version {DOTNET_MAJOR} or later", dotnet.display());
    Ok(())
}
