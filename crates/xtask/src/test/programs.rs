//! The real programs that tests run against, and which of them this run goes without.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use laurel_provision::{find_program, first_route, output, packages, run};

use super::needs::Need;
use super::ollama::Ollama;
use crate::laurel::Laurel;
use crate::tools;
use crate::workspace::{archives, command, step, target};

/// The best Dafny there is.
pub(super) const DAFNY: &str = "LAUREL_TEST_DAFNY";
const STANDARD_LIBRARY: &str = "LAUREL_TEST_STDLIB";
const DAFNY_4_3: &str = "LAUREL_TEST_DAFNY_4_3";
const LAST_RESORT: &str = "LAUREL_TEST_DAFNY_2_3";
const OLLAMA: &str = "LAUREL_TEST_OLLAMA";
const VALKEY: &str = "LAUREL_TEST_VALKEY";
const NGINX: &str = "LAUREL_TEST_NGINX";
const NEOVIM: &str = "LAUREL_TEST_NEOVIM";
const PRE_COMMIT: &str = "LAUREL_TEST_PRE_COMMIT";
const FIREFOX: &str = "LAUREL_TEST_FIREFOX";

#[derive(Default)]
pub(super) struct Programs {
    /// What could not be had.
    pub(super) missing: Vec<Need>,
    /// What only `--all` sets up.
    pub(super) deferred: Vec<Need>,
    variables: BTreeMap<&'static str, OsString>,
    /// Serves until this is dropped.
    ollama: Option<Ollama>,
}

impl Programs {
    /// Installs and starts all that the run needs and can have.
    pub(super) fn provide(laurel: &Laurel, all: bool) -> Result<Self> {
        let mut programs = Self::default();
        programs.provide_dafny(laurel, all)?;
        programs.optional(Need::Sandbox, check_sandbox())?;
        programs.optional(Need::Java, provide_jdk())?;
        if all {
            programs.provide_servers()?;
            programs.name(NEOVIM, Need::Neovim, tools::neovim())?;
            programs.name(PRE_COMMIT, Need::PreCommit, tools::linter("pre-commit"))?;
            programs.name(FIREFOX, Need::Firefox, tools::system("firefox-esr", "firefox-esr"))?;
        } else {
            programs.deferred.extend([Need::Ollama, Need::Valkey, Need::Nginx, Need::Soak]);
            programs.deferred.extend([Need::Neovim, Need::PreCommit, Need::Firefox, Need::Release]);
        }
        Ok(programs)
    }

    /// The needs whose tests must not run.
    pub(super) fn unmet(&self) -> Vec<Need> {
        [&self.missing[..], &self.deferred].concat()
    }

    /// The last-resort Dafny, if it is there beside a better one.
    pub(super) fn spare_last_resort(&self) -> Option<&OsString> {
        self.variables.get(LAST_RESORT).filter(|&found| *found != self.variables[DAFNY])
    }

    /// Tells a test runner where the programs are, and hides any others that the user has named.
    pub(super) fn offer_to<'a>(&self, runner: &'a mut Command) -> &'a mut Command {
        for name in
            ["LAUREL_DAFNY", STANDARD_LIBRARY, DAFNY_4_3, LAST_RESORT, OLLAMA, VALKEY, NGINX]
        {
            runner.env_remove(name);
        }
        runner.env_remove(NEOVIM).env_remove(PRE_COMMIT).env_remove(FIREFOX);
        runner.envs(&self.variables)
    }

    fn provide_dafny(&mut self, laurel: &Laurel, all: bool) -> Result<()> {
        step("Setting up Dafny");
        let newest = laurel.set_up_from_archives(&["--dafny-version=4.11.0"]);
        let mut best = self.optional(Need::Dafny4, newest)?;
        if let Some(newest) = &best {
            self.variables.insert(STANDARD_LIBRARY, unpack_standard_library(newest)?.into());
        }
        if all {
            let paper = laurel.set_up_from_archives(&["--dafny-version=4.3.0"]);
            self.name(DAFNY_4_3, Need::Dafny4_3, paper)?;
        } else {
            self.deferred.push(Need::Dafny4_3);
        }
        if all || best.is_none() {
            self.name(LAST_RESORT, Need::Dafny2, laurel.set_up(&["--last-resort"]))?;
            best = best.or(self.variables.get(LAST_RESORT).map(PathBuf::from));
        } else {
            self.deferred.push(Need::Dafny2);
        }
        let best = best.context("the tests need a Dafny; the messages above say how to get one")?;
        self.variables.insert(DAFNY, best.into());
        Ok(())
    }

    fn provide_servers(&mut self) -> Result<()> {
        self.ollama = self.optional(Need::Ollama, Ollama::start())?;
        if let Some(ollama) = &self.ollama {
            self.variables.insert(OLLAMA, ollama.url().into());
        }
        self.name(VALKEY, Need::Valkey, tools::valkey())?;
        self.name(NGINX, Need::Nginx, tools::nginx())
    }

    /// Sets `variable` to the program, if it could be had.
    fn name(&mut self, variable: &'static str, need: Need, program: Result<PathBuf>) -> Result<()> {
        if let Some(program) = self.optional(need, program)? {
            self.variables.insert(variable, program.into());
        }
        Ok(())
    }

    /// A machine with the folder of archives is meant to run every test, so there anything missing
    /// is an error.
    fn optional<T>(&mut self, need: Need, provided: Result<T>) -> Result<Option<T>> {
        match provided {
            Ok(found) => Ok(Some(found)),
            Err(error) if archives().is_some() => bail!(
                "no test may be skipped on a machine with Dafny's archives, and {need} is missing: \
                 {error:#}"
            ),
            Err(error) => {
                eprintln!("warning: tests that need {need} will be skipped: {error:#}");
                self.missing.push(need);
                Ok(None)
            }
        }
    }
}

/// Chromium's headless shell is the browser without its windows, and opens a page in half the time.
pub(super) fn chromium() -> Result<PathBuf> {
    const SHELL: &str = "chromium-headless-shell";
    if let Some(chosen) = env::var_os("LAUREL_CHROMIUM") {
        return Ok(chosen.into());
    }
    let from_path = || {
        let names = ["chromium", "chromium-browser", "google-chrome"];
        names.into_iter().find_map(find_program).context("there is none")
    };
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
            ("apt's headless shell", &|| tools::system(SHELL, SHELL)),
            ("the path", &from_path),
            ("apt", &|| tools::system("chromium", "chromium")),
            ("Playwright's download", &from_playwright),
        ],
        "Install Chromium or Chrome, and set LAUREL_CHROMIUM to it if it is not on the path.",
    )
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

/// Runs `javac` to find out, since macOS has one that only asks for a JDK.
fn provide_jdk() -> Result<()> {
    let check = || output(Command::new("javac").arg("-version")).map(drop);
    if check().is_err() {
        step("Installing a JDK");
        packages::apt(&["default-jdk-headless"]).context("put `javac` and `java` on the path")?;
    }
    check()
}
