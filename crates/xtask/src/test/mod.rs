//! `cargo xtask test`: every check, against real programs.
//!
//! A build ends on one core and a test often waits, so two jobs run side by side throughout.

mod browser;
mod lint;
mod needs;
mod ollama;
mod plan;
mod programs;
mod rust;

use std::path::PathBuf;

use anyhow::{Result, ensure};

use self::browser::Site;
use self::needs::Need;
use self::plan::Plan;
use self::programs::Programs;
use crate::laurel::Laurel;
use crate::page::Finish;
use crate::page::npm::{self, Packages};
use crate::workspace::{command, root, side_by_side, step, target};
use crate::{package, page};

/// What a whole run with `--all` does besides more tests.
const CHECKS_OF_ALL: [&str; 6] = [
    "Clippy on the fuzz targets and crates/bindgen, and for WebAssembly",
    "the checks of the training script",
    "the lints of the workflows and the action",
    "the release archive, tried outside the checkout, and the extension for VS Code",
    "the browser tests on the release binary, with the page embedded",
    "the browser tests tagged @last-resort, on Dafny 2",
];

pub(crate) fn run(arguments: &[&str]) -> Result<()> {
    let plan = Plan::parse(arguments)?;
    lint::provide()?;
    let (laurel, chromium) = side_by_side(rust::build, || prepare(&plan))?;
    if !plan.rust && !plan.browser {
        run_checks_of_all(&plan)?;
        step("Every lint passed");
        return Ok(());
    }
    let programs = Programs::provide(&laurel, plan.all)?;
    let rust_tests = || {
        if plan.rust {
            rust::run(&programs, plan.filter)?;
        }
        run_checks_of_all(&plan)
    };
    let browser_tests = || match chromium {
        Some(chromium) => browser::test(&site(&plan, laurel, chromium)?, &programs, plan.filter),
        None => Ok(()),
    };
    side_by_side(rust_tests, browser_tests)?;
    report(&plan, &programs)
}

/// `cargo xtask record`.
pub(crate) fn record() -> Result<()> {
    lint::provide()?;
    let programs = Programs::provide(&rust::build()?, false)?;
    ensure!(!programs.missing.contains(&Need::Dafny4), "answers are recorded from Dafny 4.11");
    rust::record(&programs)
}

/// The work that needs no compiler. It gives Chromium, if the browser tests are to run.
fn prepare(plan: &Plan) -> Result<Option<PathBuf>> {
    if plan.lint || plan.browser {
        npm::install(Packages::ToTest)?;
    }
    if plan.lint {
        lint::check_sources()?;
    }
    plan.browser.then(programs::chromium).transpose()
}

fn run_checks_of_all(plan: &Plan) -> Result<()> {
    if plan.all && plan.is_whole() {
        step("Checking the training script");
        laurel_provision::run(&mut command(root().join("training/check")))?;
    }
    if plan.all && plan.lint {
        lint::check_workflows()?;
        lint::check_other_targets()?;
    }
    Ok(())
}

/// Builds what the browser tests drive. In a whole run of everything, that is the release.
fn site(plan: &Plan, laurel: Laurel, chromium: PathBuf) -> Result<Site> {
    if plan.all && plan.is_whole() {
        package::check(&package::build()?)?;
        let release = Laurel { path: target()?.join("release/laurel") };
        return Ok(Site { laurel: release, page: None, chromium });
    }
    let finish = if plan.all { Finish::Final } else { Finish::Draft };
    Ok(Site { laurel, page: Some(page::build(finish)?), chromium })
}

/// Says what did not run, and why.
fn report(plan: &Plan, programs: &Programs) -> Result<()> {
    let mut left = tests_that_need(plan, &programs.deferred)?;
    if plan.is_whole() && !plan.all {
        left.extend(CHECKS_OF_ALL.map(str::to_owned));
    }
    if !left.is_empty() {
        println!("\nLeft for `cargo xtask test --all`:\n  {}", left.join("\n  "));
    }
    let mut is_complete = left.is_empty();
    for &need in &programs.missing {
        let skipped = tests_that_need(plan, &[need])?;
        if !skipped.is_empty() {
            println!("\nSkipped for want of {need}:\n  {}", skipped.join("\n  "));
            is_complete = false;
        }
    }
    println!();
    if is_complete {
        step("Every check passed");
    } else {
        step("Every check that ran passed; the others are named above");
    }
    Ok(())
}

/// Those of the plan's tests that have any of these needs.
fn tests_that_need(plan: &Plan, needs: &[Need]) -> Result<Vec<String>> {
    let mut tests = Vec::new();
    if plan.rust && !needs.is_empty() {
        tests.extend(rust::list(needs)?);
    }
    if plan.browser && !needs.is_empty() {
        tests.extend(browser::list(needs)?);
    }
    tests.retain(|test| test.contains(plan.filter));
    Ok(tests)
}
