//! Running the browser tests.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use laurel_provision::{output, run};

use super::needs::Need;
use super::programs::{DAFNY, Programs};
use crate::laurel::Laurel;
use crate::page::npm;
use crate::workspace::step;

/// What the browser tests drive.
pub(super) struct Site {
    pub(super) laurel: Laurel,
    /// The page's folder, where `laurel` has no page in it.
    pub(super) page: Option<PathBuf>,
    pub(super) chromium: PathBuf,
}

/// Runs the tests that have `filter` in their file's name or their title, and whose needs are met.
pub(super) fn test(site: &Site, programs: &Programs, filter: &str) -> Result<()> {
    step("Running the browser tests");
    run(&mut runner(site, programs, filter)).context("browser tests failed")?;
    if let Some(last_resort) = programs.spare_last_resort() {
        step("Running the browser tests on the last-resort Dafny");
        let tagged = format!("(?=.*@last-resort).*({filter})");
        run(runner(site, programs, &tagged).env(DAFNY, last_resort))
            .context("browser tests failed on the last resort")?;
    }
    step("The browser tests passed");
    Ok(())
}

/// The places and titles of the tests that have any of these needs.
pub(super) fn list(needs: &[Need]) -> Result<Vec<String>> {
    let mut playwright = npm::script("test");
    playwright.args(["--list", "--reporter=list", "--pass-with-no-tests", "--grep", &tags(needs)]);
    let list = output(&mut playwright)?;
    Ok(list.lines().filter_map(|line| Some(line.split_once(" › ")?.1.to_owned())).collect())
}

fn runner(site: &Site, programs: &Programs, pattern: &str) -> Command {
    let mut playwright = npm::script("test");
    if !pattern.is_empty() {
        playwright.args(["--pass-with-no-tests", "--grep", pattern]);
    }
    let unmet = programs.unmet();
    if !unmet.is_empty() {
        playwright.args(["--grep-invert", &tags(&unmet)]);
    }
    programs.offer_to(&mut playwright);
    playwright.env("LAUREL_BIN", &site.laurel.path).env("LAUREL_CHROMIUM", &site.chromium);
    match &site.page {
        Some(folder) => playwright.env("LAUREL_TEST_PAGE", folder),
        None => playwright.env_remove("LAUREL_TEST_PAGE"),
    };
    // The Rust tests write to the same terminal, so Playwright must not redraw lines.
    playwright.env("PLAYWRIGHT_FORCE_TTY", "0");
    playwright
}

/// A pattern for the tag of any of these needs.
fn tags(needs: &[Need]) -> String {
    needs.iter().map(|need| need.browser_tag()).collect::<Vec<_>>().join("|")
}
