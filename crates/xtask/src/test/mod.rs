//! `cargo xtask test`: every check, against real programs.

mod lint;
mod ollama;
mod programs;

use std::path::Path;
use std::process::Command;

use anyhow::{Result, bail};
use laurel_provision::output;

use self::programs::{Need, Programs};
use crate::laurel::Laurel;
use crate::page;
use crate::page::npm::{self, Packages};
use crate::workspace::{cargo, step, target};

const PARTS: [&str; 3] = ["lint", "rust", "browser"];

/// Runs the named parts, or all of them.
pub(crate) fn run(parts: &[&str]) -> Result<()> {
    if let Some(unknown) = parts.iter().find(|part| !PARTS.contains(part)) {
        bail!("there is no part `{unknown}`; choose among {}", PARTS.join(", "));
    }
    let [lint, rust, browser] = PARTS.map(|part| parts.is_empty() || parts.contains(&part));
    npm::install(Packages::ToTest)?;
    let page = page::build()?;
    if lint {
        lint::run(&page)?;
    }
    let mut skipped = Vec::new();
    if rust || browser {
        step("Building the tests");
        laurel_provision::run(cargo_test(&page).arg("--no-run"))?;
        let laurel = Laurel { path: target()?.join("debug/laurel") };
        let programs = Programs::provide(&laurel)?;
        if rust {
            skipped.extend(rust_tests(&page, &programs)?);
        }
        if browser {
            skipped.extend(browser_tests(&laurel, &programs)?);
        }
    }
    report(&skipped);
    Ok(())
}

/// The tests that did not run for want of one program.
struct Skipped {
    need: Need,
    tests: Vec<String>,
}

fn cargo_test(page: &Path) -> Command {
    let mut cargo = cargo();
    cargo.args(["test", "--locked", "--workspace", "--no-fail-fast"]);
    cargo.args(["--exclude", "laurel-bindgen", "--exclude", "laurel-fuzz"]);
    cargo.env("LAUREL_PAGE", page);
    cargo
}

fn rust_tests(page: &Path, programs: &Programs) -> Result<Vec<Skipped>> {
    step("Running the Rust tests");
    let skips = programs.missing.iter().flat_map(|need| ["--skip", need.rust_name()]);
    laurel_provision::run(programs.offer_to(&mut cargo_test(page)).arg("--").args(skips))?;

    let list = |&need: &Need| {
        let list = output(cargo_test(page).args(["--", "--list", need.rust_name()]))?;
        let tests = list
            .lines()
            .filter_map(|line| line.strip_suffix(": test"))
            .map(str::to_owned)
            .collect();
        Ok(Skipped { need, tests })
    };
    programs.missing.iter().map(list).collect()
}

fn browser_tests(laurel: &Laurel, programs: &Programs) -> Result<Vec<Skipped>> {
    let chromium = programs::chromium()?;
    let playwright = |dafny: &Path| {
        let mut npm = npm::script("test");
        programs.offer_to(&mut npm).env("LAUREL_TEST_DAFNY", dafny);
        npm.env("LAUREL_BIN", &laurel.path).env("LAUREL_CHROMIUM", &chromium);
        npm
    };
    let tags: Vec<_> = programs.missing.iter().map(|need| need.browser_tag()).collect();
    let skips = (!tags.is_empty()).then(|| format!("--grep-invert={}", tags.join("|")));

    step("Running the browser tests");
    laurel_provision::run(playwright(&programs.dafny).args(&skips))?;
    if let Some(last_resort) =
        programs.last_resort.as_ref().filter(|last_resort| **last_resort != programs.dafny)
    {
        step("Running the browser tests on the last-resort Dafny");
        laurel_provision::run(playwright(last_resort).arg("--grep=@last-resort").args(&skips))?;
    }

    let list = |&need: &Need| {
        let arguments =
            ["--list", "--reporter=list", "--pass-with-no-tests", "--grep", &need.browser_tag()];
        let list = output(playwright(&programs.dafny).args(arguments))?;
        let tests =
            list.lines().filter_map(|line| Some(line.split_once(" › ")?.1.to_owned())).collect();
        Ok(Skipped { need, tests })
    };
    programs.missing.iter().map(list).collect()
}

fn report(skipped: &[Skipped]) {
    for Skipped { need, tests } in skipped.iter().filter(|skipped| !skipped.tests.is_empty()) {
        println!("\nSkipped for want of {need}:\n  {}", tests.join("\n  "));
    }
    match skipped.iter().map(|skipped| skipped.tests.len()).sum::<usize>() {
        0 => step("Every check passed"),
        _ => step("Every check that could run passed; the skipped tests are named above"),
    }
}
