//! Programs that a task needs: the machine's own if it has them, else ours in the data folder.

use std::env::consts::{ARCH, OS};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use laurel_provision::{
    Route, data_folder, find_program, first_route, install_once, output, packages,
};

use crate::workspace::{cargo, step};

const TRUNK: &str = "0.21.14";
const BINARYEN: u32 = 121;

/// The SHA-256 of each release that is downloaded. Those of Trunk are as taiki-e/install-action
/// pins them, and those of Binaryen as cashapp/hermit-packages does.
#[rustfmt::skip]
const DIGESTS: [(&str, &str); 8] = [
    ("trunk-aarch64-apple-darwin.tar.gz", "764e299dd50d89442a4e96a236349f57961984b701e74d3dbdb39cd1c9f5101e"),
    ("trunk-aarch64-unknown-linux-musl.tar.gz", "e8e2a2bb423ce6702ab9f4f02f8c9ae99d790f0301f7634e986b2dd8706019cc"),
    ("trunk-x86_64-apple-darwin.tar.gz", "f1ba0e3bbe24e0ae219c6d22c33e24e2825c1608dd27c2556e323495110f1a95"),
    ("trunk-x86_64-unknown-linux-musl.tar.gz", "a67f4054b249fe9acc5fabc25de1aebf19783aca3ad6ff64bf34d7da44d0ea20"),
    ("binaryen-version_121-aarch64-linux.tar.gz", "ec0224a9430061d8fe6f67a2c3b065d83df8a752fd5225b46eb268338c4f5242"),
    ("binaryen-version_121-arm64-macos.tar.gz", "c6d71c0011aa5bed2ad3f6dc78ebad579b6477b11da73a728ae4bfd8ddd5d60d"),
    ("binaryen-version_121-x86_64-linux.tar.gz", "c90e0e295e8f8484ba5b47da92f26e5d1d18db6cd2fcc0c5cc265a5a73609f17"),
    ("binaryen-version_121-x86_64-macos.tar.gz", "282ce09c99c464e238bc593ad37b2e2e1095240a1f36b4fa0ca17d787289e04c"),
];

/// A way to fill a folder so that the program is in its `bin`.
type Install<'a> = (&'a str, &'a dyn Fn(&Path) -> Result<()>);

pub(crate) fn trunk() -> Result<PathBuf> {
    let from_makers = |folder: &Path| {
        let system = if OS == "macos" { "apple-darwin" } else { "unknown-linux-musl" };
        let release =
            format!("trunk-rs/trunk/releases/download/v{TRUNK}/trunk-{ARCH}-{system}.tar.gz");
        unpack_release(&release, &folder.join("bin"), 0)
    };
    let from_source = |folder: &Path| {
        let arguments = ["install", "trunk", "--locked", "--debug", "--version", TRUNK, "--root"];
        laurel_provision::run(cargo().args(arguments).arg(folder))
    };
    provide(
        "trunk",
        "--version",
        |version| version.starts_with("trunk 0.21."),
        &[
            ("the makers' release", &from_makers),
            ("conda-forge", &|folder| packages::conda(folder, &[&format!("trunk={TRUNK}")])),
            ("cargo install", &from_source),
        ],
        "Put Trunk 0.21 on the path.",
    )
}

pub(crate) fn wasm_opt() -> Result<PathBuf> {
    let from_makers = |folder: &Path| {
        let architecture = if (ARCH, OS) == ("aarch64", "macos") { "arm64" } else { ARCH };
        let file = format!("binaryen-version_{BINARYEN}-{architecture}-{OS}.tar.gz");
        unpack_release(
            &format!("WebAssembly/binaryen/releases/download/version_{BINARYEN}/{file}"),
            folder,
            1,
        )
    };
    provide(
        "wasm-opt",
        "--version",
        |version| version.split_whitespace().find_map(|word| word.parse().ok()) >= Some(BINARYEN),
        &[
            ("the makers' release", &from_makers),
            ("conda-forge", &|folder| packages::conda(folder, &[&format!("binaryen>={BINARYEN}")])),
        ],
        &format!("Put the `wasm-opt` of Binaryen {BINARYEN} or later on the path."),
    )
}

pub(crate) fn ollama() -> Result<PathBuf> {
    provide(
        "ollama",
        "--version",
        |_| true,
        &[("conda-forge", &|folder| packages::conda(folder, &["ollama=0.24.0=cpu*"]))],
        "Install Ollama, so that `ollama` is on the path.",
    )
}

/// The distribution's packages of this and of nginx would start a service, so they are not installed.
pub(crate) fn valkey() -> Result<PathBuf> {
    provide(
        "valkey-server",
        "--version",
        |_| true,
        &[("conda-forge", &|folder| packages::conda(folder, &["valkey-server"]))],
        "Install Valkey, so that `valkey-server` is on the path.",
    )
}

pub(crate) fn nginx() -> Result<PathBuf> {
    provide(
        "nginx",
        "-v",
        |_| true,
        &[("conda-forge", &|folder| packages::conda(folder, &["nginx"]))],
        "Install nginx, so that `nginx` is on the path.",
    )
}

/// The distributions' are mostly too old for the configuration in `editors/neovim`.
pub(crate) fn neovim() -> Result<PathBuf> {
    let numbers = |version: &str| -> Vec<u32> {
        version
            .trim_start_matches("NVIM v")
            .split('.')
            .map_while(|part| part.parse().ok())
            .collect()
    };
    provide(
        "nvim",
        "--version",
        |version| numbers(version)[..] >= [0, 11][..],
        &[("conda-forge", &|folder| packages::conda(folder, &["nvim>=0.11"]))],
        "Put Neovim 0.11 or later on the path.",
    )
}

/// A program whose package on conda-forge has its name, and of which any version will do.
pub(crate) fn linter(name: &str) -> Result<PathBuf> {
    provide(
        name,
        "--version",
        |_| true,
        &[("conda-forge", &|folder| packages::conda(folder, &[name]))],
        &format!("Put `{name}` on the path."),
    )
}

/// A program that the distribution packages.
pub(crate) fn system(program: &str, package: &str) -> Result<PathBuf> {
    if find_program(program).is_none() {
        step(&format!("Installing {package}"));
        packages::apt(&[package])
            .with_context(|| format!("`{program}` is missing; install {package}"))?;
    }
    find_program(program)
        .with_context(|| format!("{package} is installed, but `{program}` is not on the path"))
}

pub(crate) fn folder(name: &str) -> Result<PathBuf> {
    Ok(data_folder()?.join("development").join(name))
}

pub(crate) fn download(url: &str, file: &Path) -> Result<()> {
    let mut curl = Command::new(system("curl", "curl")?);
    curl.args([
        "--fail",
        "--silent",
        "--show-error",
        "--location",
        "--connect-timeout",
        "10",
        "--output",
    ]);
    output(curl.arg(file).arg(url)).map(drop)
}

/// The program on the path if its version suits, else one from the first route that works.
fn provide(
    program: &str,
    version_flag: &str,
    suits: impl Fn(&str) -> bool,
    routes: &[Install],
    advice: &str,
) -> Result<PathBuf> {
    let check = |path: &Path| {
        let version = output(Command::new(path).arg(version_flag))?;
        ensure!(suits(&version), "{version} will not do");
        Ok(())
    };
    if let Some(found) = find_program(program).filter(|found| check(found).is_ok()) {
        return Ok(found);
    }
    let folder = folder(program)?;
    let path = folder.join("bin").join(program);
    let attempt = |(name, install): &Install| {
        let fill = || {
            step(&format!("Installing {program}: trying {name}"));
            install(&folder).and_then(|()| check(&path))
        };
        install_once(&folder, || check(&path).is_ok(), fill)
    };
    let attempts: Vec<_> = routes.iter().map(|route| (route.0, || attempt(route))).collect();
    let attempts: Vec<Route<()>> =
        attempts.iter().map(|(name, attempt)| (*name, attempt as _)).collect();
    first_route(program, &attempts, advice)?;
    Ok(path)
}

/// Unpacks a file from GitHub's releases, or from the mirror of them that `LAUREL_TOOL_RELEASES` names.
fn unpack_release(release: &str, folder: &Path, levels_to_strip: u32) -> Result<()> {
    let pinned = DIGESTS.iter().find(|(name, _)| release.ends_with(name));
    let (_, digest) = pinned.with_context(|| format!("no checksum of {release} is known"))?;
    let host = env::var("LAUREL_TOOL_RELEASES").unwrap_or("https://github.com".to_owned());
    let archive = folder.join("release.tar.gz");
    fs::create_dir_all(folder)?;
    download(&format!("{host}/{release}"), &archive)?;
    check_digest(&archive, digest)?;
    let strip = format!("--strip-components={levels_to_strip}");
    output(Command::new("tar").arg("-xzf").arg(&archive).arg(strip).current_dir(folder))?;
    Ok(fs::remove_file(archive)?)
}

/// Uses the system's program, since a library would have to be compiled before any task can start.
fn check_digest(file: &Path, expected: &str) -> Result<()> {
    let line = match find_program("sha256sum") {
        Some(sha256sum) => output(Command::new(sha256sum).arg(file))?,
        None => output(Command::new("shasum").args(["-a", "256"]).arg(file))?,
    };
    let actual = line.split(' ').next().unwrap_or_default();
    ensure!(actual == expected, "the download has SHA-256 {actual}, and should have {expected}");
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_file_with_the_expected_digest_passes() {
        const OF_NOTHING: &str = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";
        let empty = Path::new("/dev/null");
        check_digest(empty, OF_NOTHING).unwrap();
        let error = check_digest(empty, DIGESTS[0].1).unwrap_err();
        assert!(error.to_string().contains(OF_NOTHING), "{error}");
    }
}
