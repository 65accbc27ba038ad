//! Building and running the Rust tests.

use std::process::Command;

use anyhow::{Context, Result};
use laurel_provision::output;

use super::lint;
use super::needs::Need;
use super::programs::Programs;
use crate::laurel::Laurel;
use crate::workspace::{step, target};

/// Builds and lints the tests, the benchmarks and `laurel`, all at once so that each
/// dependency is compiled with one set of features. The `laurel` that it gives holds no page.
pub(super) fn build() -> Result<Laurel> {
    step("Building the tests, with Clippy");
    // The other binaries are the page's, which run only as WebAssembly, and this program.
    laurel_provision::run(cargo("build").args(["--bin", "laurel", "--tests", "--bench", "*"]))?;
    Ok(Laurel { path: target()?.join("debug/laurel") })
}

/// Runs the tests that have `filter` in their path, and whose needs are met.
pub(super) fn run(programs: &Programs, filter: &str) -> Result<()> {
    step("Running the Rust tests");
    let mut tests = runner(programs, filter);
    laurel_provision::run(tests.env_remove("LAUREL_RECORD")).context("Rust tests failed")?;
    step("The Rust tests passed");
    Ok(())
}

/// Runs the tests that replay Dafny's answers against the real Dafny, to record them anew.
pub(super) fn record(programs: &Programs) -> Result<()> {
    step("Recording Dafny's answers");
    laurel_provision::run(runner(programs, "replayed").env("LAUREL_RECORD", "1"))
}

/// The paths of the tests that have any of these needs.
pub(super) fn list(needs: &[Need]) -> Result<Vec<String>> {
    let mut cargo = cargo("test");
    cargo.args(["--tests", "--", "--list"]).args(needs.iter().map(|need| need.rust_name()));
    let list = output(&mut cargo)?;
    Ok(list.lines().filter_map(|line| line.strip_suffix(": test")).map(str::to_owned).collect())
}

fn runner(programs: &Programs, filter: &str) -> Command {
    let mut cargo = cargo("test");
    programs.offer_to(&mut cargo).args(["--tests", "--no-fail-fast", "--", filter]);
    for need in programs.unmet() {
        cargo.args(["--skip", need.rust_name()]);
    }
    cargo
}

fn cargo(subcommand: &str) -> Command {
    let mut cargo = lint::cargo_with_clippy();
    cargo.args([subcommand, "--locked", "--workspace", "--profile=test"]);
    cargo.args(["--exclude", "laurel-bindgen", "--exclude", "laurel-fuzz"]);
    cargo.env("LAUREL_PAGE", "none");
    cargo
}
