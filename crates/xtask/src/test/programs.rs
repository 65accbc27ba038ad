//! The real programs that tests run against, and which of them cannot be had.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fmt, fs};

use anyhow::{Context, Result, bail, ensure};
use laurel_provision::{find_program, first_route, output, run};

use super::ollama::Ollama;
use crate::laurel::Laurel;
use crate::tools;
use crate::workspace::{archives, command, step, target};

/// Something that a test may say it needs, in its name or a tag.
#[derive(Clone, Copy)]
pub(super) enum Need {
    Dafny4,
    Dafny2,
    Ollama,
    Sandbox,
    Valkey,
    Nginx,
}

impl Need {
    pub(super) fn rust_name(self) -> &'static str {
        match self {
            Self::Dafny4 => "needs_dafny_4",
            Self::Dafny2 => "needs_dafny_2",
            Self::Ollama => "needs_ollama",
            Self::Sandbox => "needs_sandbox",
            Self::Valkey => "needs_valkey",
            Self::Nginx => "needs_nginx",
        }
    }

    pub(super) fn browser_tag(self) -> String {
        format!("@{}", self.rust_name().replace('_', "-"))
    }
}

impl fmt::Display for Need {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Dafny4 => "Dafny 4",
            Self::Dafny2 => "Dafny 2",
            Self::Ollama => "Ollama",
            Self::Sandbox => "a sandbox",
            Self::Valkey => "Valkey",
            Self::Nginx => "nginx",
        })
    }
}

pub(super) struct Programs {
    /// The best Dafny there is.
    pub(super) dafny: PathBuf,
    pub(super) last_resort: Option<PathBuf>,
    pub(super) missing: Vec<Need>,
    variables: Vec<(&'static str, Option<OsString>)>,
    /// Serves until this is dropped.
    _ollama: Option<Ollama>,
}

impl Programs {
    /// Installs and starts all that can be had. A machine with the folder of archives is meant to
    /// run every test, so there anything missing is an error.
    pub(super) fn provide(laurel: &Laurel) -> Result<Self> {
        let mut missing = Vec::new();
        step("Setting up Dafny 4.11, 4.3 and the last resort");
        let dafny_4 = optional(Need::Dafny4, Dafny4::provide(laurel), &mut missing)?;
        let last_resort = optional(Need::Dafny2, laurel.set_up(&["--last-resort"]), &mut missing)?;
        let dafny = dafny_4.as_ref().map(|found| found.default.clone()).or(last_resort.clone());
        let dafny =
            dafny.context("the tests need a Dafny; the messages above say how to get one")?;
        optional(Need::Sandbox, check_sandbox(), &mut missing)?;
        let ollama = optional(Need::Ollama, Ollama::start(), &mut missing)?;
        let valkey = optional(Need::Valkey, tools::valkey(), &mut missing)?;
        let nginx = optional(Need::Nginx, tools::nginx(), &mut missing)?;
        let variables = vec![
            ("LAUREL_DAFNY", None),
            ("LAUREL_TEST_DAFNY", Some(dafny.clone().into())),
            ("LAUREL_TEST_DAFNY_4_3", dafny_4.as_ref().map(|found| found.paper.clone().into())),
            ("LAUREL_TEST_STDLIB", dafny_4.map(|found| found.library.into())),
            ("LAUREL_TEST_DAFNY_2_3", last_resort.clone().map(Into::into)),
            ("LAUREL_TEST_OLLAMA", ollama.as_ref().map(|ollama| ollama.url().into())),
            ("LAUREL_TEST_VALKEY", valkey.map(Into::into)),
            ("LAUREL_TEST_NGINX", nginx.map(Into::into)),
        ];
        Ok(Self { dafny, last_resort, missing, variables, _ollama: ollama })
    }

    /// Tells a test runner where the programs are.
    pub(super) fn offer_to<'a>(&self, runner: &'a mut Command) -> &'a mut Command {
        for (name, value) in &self.variables {
            match value {
                Some(value) => runner.env(name, value),
                None => runner.env_remove(name),
            };
        }
        runner
    }
}

pub(super) fn chromium() -> Result<PathBuf> {
    let names = ["chromium", "chromium-browser", "google-chrome"];
    if let Some(found) = env::var_os("LAUREL_CHROMIUM")
        .map(PathBuf::from)
        .or(names.into_iter().find_map(find_program))
    {
        return Ok(found);
    }
    let from_playwright = || {
        run(command("npx").args(["playwright", "install", "chromium"]))?;
        Ok(output(
            command("node").args(["-p", "require('@playwright/test').chromium.executablePath()"]),
        )?
        .into())
    };
    first_route(
        "Chromium",
        &[
            ("apt", &|| tools::system("chromium", "chromium")),
            ("Playwright's download", &from_playwright),
        ],
        "Install Chromium or Chrome, and set LAUREL_CHROMIUM to it if it is not on the path.",
    )
}

struct Dafny4 {
    default: PathBuf,
    paper: PathBuf,
    /// The text of the standard library.
    library: PathBuf,
}

impl Dafny4 {
    fn provide(laurel: &Laurel) -> Result<Self> {
        let default = laurel.set_up_from_archives(&["--dafny-version=4.11.0"])?;
        let paper = laurel.set_up_from_archives(&["--dafny-version=4.3.0"])?;
        Ok(Self { library: unpack_standard_library(&default)?, default, paper })
    }
}

fn unpack_standard_library(launcher: &Path) -> Result<PathBuf> {
    let installation = launcher.ancestors().nth(2).context("`laurel setup` printed no path")?;
    let folder = target()?.join("standard-library");
    fs::create_dir_all(&folder)?;
    let archive = installation.join("dafny/DafnyStandardLibraries.doo");
    output(
        Command::new(tools::system("unzip", "unzip")?)
            .arg("-o")
            .arg(archive)
            .arg("program")
            .current_dir(&folder),
    )?;
    Ok(folder.join("program"))
}

fn check_sandbox() -> Result<()> {
    ensure!(cfg!(target_os = "linux"), "bubblewrap runs only on Linux");
    let mut bwrap = Command::new(tools::system("bwrap", "bubblewrap")?);
    output(bwrap.args(["--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "true"]))
        .map(drop)
}

fn optional<T>(need: Need, provided: Result<T>, missing: &mut Vec<Need>) -> Result<Option<T>> {
    match provided {
        Ok(found) => Ok(Some(found)),
        Err(error) if archives().is_some() => {
            bail!(
                "no test may be skipped on a machine with Dafny's archives, and {need} is missing: {error:#}"
            )
        }
        Err(error) => {
            eprintln!("warning: tests that need {need} will be skipped: {error:#}");
            missing.push(need);
            Ok(None)
        }
    }
}
