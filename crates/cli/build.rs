//! Embeds the built page in the binary.
//!
//! `LAUREL_PAGE` names the folder that holds it, or is `none`. Where that is unset, a release build
//! and `cargo install --git` build the page here, and any other build goes without, so that
//! `cargo check` and `cargo test` need nothing but Rust.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

/// All that `cargo xtask page` reads.
const SOURCES: [&str; 11] = [
    ".cargo",
    "Cargo.toml",
    "Cargo.lock",
    "Trunk.toml",
    "package.json",
    "package-lock.json",
    "tsconfig.json",
    "crates",
    "fuzz",
    "static",
    "verifier-proxy",
];

fn main() {
    if let Err(error) = embed() {
        println!("cargo::error=cannot embed the page: {error}");
        println!(
            "cargo::error=set LAUREL_PAGE=none for a binary that has every command but no page"
        );
        std::process::exit(1);
    }
}

fn embed() -> io::Result<()> {
    println!("cargo::rerun-if-env-changed=LAUREL_PAGE");
    let root = PathBuf::from(variable("CARGO_MANIFEST_DIR")?).join("../..");
    let out = PathBuf::from(variable("OUT_DIR")?);
    let is_cargos_checkout = root.join(".cargo-ok").exists();
    let page = match env::var_os("LAUREL_PAGE") {
        Some(folder) if folder == "none" => None,
        Some(folder) => Some(root.join(folder)),
        None if is_cargos_checkout || variable("PROFILE")? == "release" => {
            Some(build_page(&root, &out)?)
        }
        None => None,
    };
    let entries = page.map(|page| entries(&page, &out)).transpose()?.unwrap_or_default();
    fs::write(out.join("page.rs"), format!("&[{entries}]"))
}

fn entries(page: &Path, out: &Path) -> io::Result<String> {
    if !page.join("index.html").is_file() {
        return Err(io::Error::other(format!("{} holds no index.html", page.display())));
    }
    if !page.starts_with(out) {
        println!("cargo::rerun-if-changed={}", page.display());
    }
    let entry = |file: &PathBuf| {
        format!("({:?}, include_bytes!({file:?})),\n", file.strip_prefix(page).unwrap_or(file))
    };
    Ok(files(page)?.iter().map(entry).collect())
}

/// Runs `cargo xtask page` in a copy of the sources: npm writes beside them, which a build script
/// may not, and the target folder of the build that runs this script is locked.
fn build_page(root: &Path, out: &Path) -> io::Result<PathBuf> {
    let (copy, target) = (out.join("source"), out.join("target"));
    for source in SOURCES {
        println!("cargo::rerun-if-changed={}", root.join(source).display());
        mirror(&root.join(source), &copy.join(source))?;
    }
    let mut cargo = Command::new(variable("CARGO")?);
    cargo
        .args(["run", "--quiet", "--locked", "--package", "xtask", "--", "page"])
        .current_dir(&copy);
    cargo
        .env("CARGO_TARGET_DIR", &target)
        .env("CARGO_BUILD_BUILD_DIR", &target)
        .stdout(io::stderr());
    for outer in [
        "CARGO_BUILD_TARGET",
        "CARGO_ENCODED_RUSTFLAGS",
        "CARGO_MAKEFLAGS",
        "RUSTC_WORKSPACE_WRAPPER",
    ] {
        cargo.env_remove(outer);
    }
    if !cargo.status()?.success() {
        return Err(io::Error::other(
            "`cargo xtask page` failed; the end of its output says what to do",
        ));
    }
    Ok(target.join("page/dist"))
}

/// Makes `to` a copy of `from`, leaving equal files alone so that cargo does not compile them again.
fn mirror(from: &Path, to: &Path) -> io::Result<()> {
    let counterpart = |file: &Path, here: &Path, there: &Path| -> PathBuf {
        there.iter().chain(file.strip_prefix(here).unwrap_or(file)).collect()
    };
    for stale in files(to)?.iter().filter(|file| !counterpart(file, to, from).exists()) {
        fs::remove_file(stale)?;
    }
    for file in files(from)? {
        let (copy, bytes) = (counterpart(&file, from, to), fs::read(&file)?);
        if !fs::read(&copy).is_ok_and(|old| old == bytes) {
            fs::create_dir_all(copy.parent().unwrap_or(to))?;
            fs::write(copy, bytes)?;
        }
    }
    Ok(())
}

/// The files at or under `path`, sorted.
fn files(path: &Path) -> io::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(path.exists().then(|| path.to_owned()).into_iter().collect());
    }
    let mut all = Vec::new();
    for entry in fs::read_dir(path)? {
        all.extend(files(&entry?.path())?);
    }
    all.sort();
    Ok(all)
}

fn variable(name: &str) -> io::Result<String> {
    env::var(name).map_err(|error| io::Error::other(format!("{name}: {error}")))
}
