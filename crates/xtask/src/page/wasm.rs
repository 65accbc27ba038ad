//! A Rust toolchain that compiles to WebAssembly.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use laurel_provision::{first_route, install_once, is_installed, output, packages};

use crate::tools;
use crate::workspace::{command, step, target};

pub(crate) const TARGET: &str = "wasm32-unknown-unknown";

/// A standard library fits only the compiler that built it, so conda-forge supplies both.
const CONDA_RUST: &str = "1.96.0";

pub(crate) enum Toolchain {
    Usual,
    /// A second toolchain, at this prefix.
    Conda(PathBuf),
}

impl Toolchain {
    pub(crate) fn provide() -> Result<Self> {
        let prefix = tools::folder(&format!("rust-{CONDA_RUST}"))?;
        if usual_has_target() {
            return Ok(Self::Usual);
        }
        let from_rustup = || {
            ensure!(!is_installed(&prefix), "it failed before");
            step("Installing Rust's WebAssembly target: trying rustup");
            output(command("rustup").args(["target", "add", TARGET]))?;
            ensure!(usual_has_target(), "the Rust in use is not rustup's");
            Ok(Self::Usual)
        };
        let from_conda = || {
            let fill = || {
                step("Installing Rust's WebAssembly target: trying conda-forge");
                packages::conda(
                    &prefix,
                    &[&format!("rust={CONDA_RUST}"), &format!("rust-std-{TARGET}={CONDA_RUST}")],
                )
            };
            install_once(&prefix, || prefix.join("bin/rustc").is_file(), fill)?;
            Ok(Self::Conda(prefix.clone()))
        };
        first_route(
            "Rust's WebAssembly target",
            &[("rustup", &from_rustup), ("conda-forge", &from_conda)],
            &format!("Run `rustup target add {TARGET}`, or put micromamba on the path."),
        )
    }

    /// A command that finds this toolchain and `tools` first on its path. It has a target folder
    /// of its own, so that two compilers never undo each other's work.
    pub(crate) fn command(&self, program: impl AsRef<OsStr>, tools: &[PathBuf]) -> Result<Command> {
        let mut command = command(program);
        let mut folders = Vec::new();
        if let Self::Conda(prefix) = self {
            folders.push(prefix.join("bin"));
            for usual in
                ["RUSTC", "CARGO", "RUSTUP_TOOLCHAIN", "CARGO_ENCODED_RUSTFLAGS", "LD_LIBRARY_PATH"]
            {
                command.env_remove(usual);
            }
        }
        let path: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
        // A folder that is on the path already keeps its place, or it might hide one of ours.
        let homes = tools.iter().filter_map(|tool| tool.parent()).map(Path::to_owned);
        folders.extend(homes.filter(|home| !path.contains(home)));
        command.env("PATH", env::join_paths(folders.into_iter().chain(path))?);
        command.env("CARGO_TARGET_DIR", target()?.join("page"));
        Ok(command)
    }
}

fn usual_has_target() -> bool {
    let mut rustc = command(env::var_os("RUSTC").unwrap_or("rustc".into()));
    let libraries = output(rustc.args(["--print", "target-libdir", "--target", TARGET]));
    libraries.is_ok_and(|folder| Path::new(&folder).is_dir())
}
