//! Formatters, linters and type checks.

use std::path::Path;

use anyhow::{Context, Result};
use laurel_provision::output;

use crate::page::npm;
use crate::page::wasm::{self, Toolchain};
use crate::workspace::{cargo, command, step};

const STRICT: [&str; 5] = ["--locked", "--all-targets", "--", "--deny", "warnings"];

pub(super) fn run(page: &Path) -> Result<()> {
    provide("fmt", "rustfmt")?;
    provide("clippy", "clippy")?;

    step("Checking the formatting of Rust");
    laurel_provision::run(cargo().args(["fmt", "--all", "--check"]))
        .context("run `cargo fmt --all`")?;

    step("Checking TypeScript and styles");
    laurel_provision::run(&mut npm::script("check"))
        .context("`npm run format` mends what can be mended")?;

    step("Running Clippy");
    laurel_provision::run(
        cargo().args(["clippy", "--workspace"]).args(STRICT).env("LAUREL_PAGE", page),
    )?;

    step("Running Clippy for WebAssembly");
    let mut clippy = Toolchain::provide()?.command("cargo-clippy", &[])?;
    laurel_provision::run(
        clippy.args(["clippy", "--package", "laurel-web", "--target", wasm::TARGET]).args(STRICT),
    )
}

fn provide(subcommand: &str, component: &str) -> Result<()> {
    if output(cargo().args([subcommand, "--version"])).is_err() {
        step(&format!("Installing {component}"));
        output(command("rustup").args(["component", "add", component])).with_context(|| {
            format!("`cargo {subcommand}` is missing; install {component} for this Rust")
        })?;
    }
    Ok(())
}
