//! Formatters, linters and type checks.

use std::fs::{self, File};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use laurel_provision::{output, run};

use crate::page::npm;
use crate::page::wasm::{self, Toolchain};
use crate::tools;
use crate::workspace::{cargo, command, root, step, target};

const STRICT: [&str; 4] = ["--locked", "--", "--deny", "warnings"];

/// Everything that needs no compiler.
pub(super) fn check_sources() -> Result<()> {
    step("Checking the formatting of Rust");
    run(cargo().args(["fmt", "--all", "--check"])).context("run `cargo fmt --all`")?;

    step("Checking TypeScript and styles");
    run(&mut npm::script("check")).context("`npm run format` mends what can be mended")
}

/// A cargo that compiles this workspace's crates with Clippy's driver, and denies warnings.
///
/// `cargo clippy` sets the same two variables, but keeps no machine code, so that it and the tests'
/// build would each go through every dependency.
pub(super) fn cargo_with_clippy() -> Command {
    let mut cargo = cargo();
    cargo.env("RUSTC_WORKSPACE_WRAPPER", "clippy-driver").env("CLIPPY_ARGS", "--deny=warnings");
    cargo
}

/// Runs Clippy on what the tests' build leaves out.
pub(super) fn check_other_targets() -> Result<()> {
    step("Running Clippy on the fuzz targets and crates/bindgen");
    let packages = ["--package", "laurel-fuzz", "--package", "laurel-bindgen"];
    run(cargo().arg("clippy").args(packages).args(STRICT))?;

    step("Running Clippy for WebAssembly");
    let mut clippy = Toolchain::provide()?.command("cargo-clippy", &[])?;
    // With the page's profile, the macros that its build compiled serve again.
    clippy.args(["clippy", "--package", "laurel-web", "--profile", "page"]);
    run(clippy.args(["--target", wasm::TARGET]).args(STRICT))
}

/// Lints the workflows, the action with its scripts, and the example that uses it.
pub(super) fn check_workflows() -> Result<()> {
    step("Checking the workflows and the action");
    let (actionlint, shellcheck) = (tools::linter("actionlint")?, tools::linter("shellcheck")?);
    run(command(&shellcheck).args(["editors/github/install.sh", "editors/github/fix.sh"]))?;
    let lint = || {
        let mut lint = command(&actionlint);
        lint.arg("-shellcheck").arg(&shellcheck);
        lint
    };
    run(&mut lint())?;

    // actionlint reads an action, and holds a workflow to its inputs, only if it is a local one.
    let example = fs::read_to_string(root().join("editors/github/suggestions.yml"))?;
    let release = concat!("OWNER/laurel-playground@v", env!("CARGO_PKG_VERSION"));
    ensure!(example.contains(release), "editors/github/suggestions.yml does not use {release}");
    let local = target()?.join("suggestions.yml");
    fs::write(&local, example.replace(release, "./"))?;
    run(lint()
        .args(["-stdin-filename", "editors/github/suggestions.yml", "-"])
        .stdin(File::open(local)?))
}

/// Installs rustfmt and Clippy, unless they are there.
pub(super) fn provide() -> Result<()> {
    for (subcommand, component) in [("fmt", "rustfmt"), ("clippy", "clippy")] {
        if output(cargo().args([subcommand, "--version"])).is_err() {
            step(&format!("Installing {component}"));
            output(command("rustup").args(["component", "add", component])).with_context(|| {
                format!("`cargo {subcommand}` is missing; install {component} for this Rust")
            })?;
        }
    }
    Ok(())
}
