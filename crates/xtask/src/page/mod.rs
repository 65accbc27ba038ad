//! Building the page: the editor with npm, then the WebAssembly with Trunk.

pub(crate) mod npm;
pub(crate) mod wasm;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use laurel_provision::{find_program, output, run};

use self::npm::Packages;
use self::wasm::Toolchain;
use crate::tools;
use crate::workspace::{Stamp, cargo, root, step, target};

/// Crates that no part of the page is made from.
const NATIVE_CRATES: [&str; 8] =
    ["bench", "cli", "project", "provision", "submissions", "terminal", "testing", "xtask"];

#[derive(Clone, Copy)]
pub(crate) enum Finish {
    /// As small as it can be made, for visitors to download.
    Final,
    /// The same page at several times the size, in less than half the time.
    Draft,
}

/// Builds the page unless it is up to date, and returns its folder.
pub(crate) fn build(finish: Finish) -> Result<PathBuf> {
    let dist = target()?.join(match finish {
        Finish::Final => "page/dist",
        Finish::Draft => "page/draft",
    });
    let stamp = Stamp::new(dist.with_extension("stamp"), &sources()?)?;
    if stamp.is_current() && dist.join("index.html").is_file() {
        step("The page is up to date");
    } else {
        stamp.renew(|| make(finish, &dist))?;
    }
    Ok(dist)
}

fn make(finish: Finish, dist: &Path) -> Result<()> {
    npm::install(Packages::ToBuild)?;
    let (toolchain, trunk) = (Toolchain::provide()?, tools::trunk()?);
    let mut helpers = vec![wasm_bindgen()?];
    if let Finish::Final = finish {
        helpers.push(tools::wasm_opt()?);
    }

    step("Building the page (a few minutes the first time)");
    run(&mut npm::script("build"))?;
    // Offline, Trunk downloads no tools of its own, and no crates either.
    run(toolchain.command("cargo", &[])?.args(["fetch", "--locked"]))?;
    fs::create_dir_all(dist)?;
    let mut trunk = toolchain.command(trunk, &helpers)?;
    trunk.args(["build", "--offline", "--locked", "--log=error", "--dist"]).arg(dist);
    if let Finish::Draft = finish {
        // Trunk runs wasm-opt only for a release.
        trunk.args(["--release=false", "--cargo-profile=page-draft"]);
    }
    // Trunk takes NO_COLOR for its own flag, and refuses the usual value 1.
    trunk.env_remove("NO_COLOR");
    run(&mut trunk)
}

/// A `wasm-bindgen` of exactly the version that the page is compiled with.
fn wasm_bindgen() -> Result<PathBuf> {
    let lock = fs::read_to_string(root().join("Cargo.lock"))?.replace('\r', "");
    let is_locked = |program: &PathBuf| {
        let reply = output(Command::new(program).arg("--version")).unwrap_or_default();
        let version = reply.split_whitespace().nth(1).unwrap_or_default();
        lock.contains(&format!("name = \"wasm-bindgen\"\nversion = \"{version}\""))
    };
    if let Some(program) = find_program("wasm-bindgen").filter(is_locked) {
        return Ok(program);
    }
    step("Building wasm-bindgen");
    // Cargo locks a target folder, and the binary may be building in the usual one.
    let built = target()?.join("page/bindgen");
    run(cargo()
        .args(["build", "--locked", "--package=laurel-bindgen", "--target-dir"])
        .arg(&built))?;
    // rustc refuses to compile anything named wasm-bindgen that has our version number.
    let bin = target()?.join("page/bin");
    fs::create_dir_all(&bin)?;
    fs::copy(built.join("debug/laurel-bindgen"), bin.join("wasm-bindgen"))?;
    Ok(bin.join("wasm-bindgen"))
}

fn sources() -> Result<Vec<PathBuf>> {
    let files =
        ["Cargo.toml", "Cargo.lock", "Trunk.toml", "package.json", "package-lock.json", "static"];
    let mut sources = files.map(PathBuf::from).to_vec();
    for entry in fs::read_dir(root().join("crates"))? {
        let folder = entry?.path();
        if !NATIVE_CRATES.iter().any(|name| folder.ends_with(name)) {
            sources.push(folder);
        }
    }
    sources.sort();
    Ok(sources)
}
