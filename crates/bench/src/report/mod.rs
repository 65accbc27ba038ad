//! `laurel bench report`: one HTML page, with no scripts, from any number of result files.

mod plot;
mod results;
mod sections;

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use maud::{DOCTYPE, PreEscaped, html};

use self::results::Results;
use super::record::{self, Record};
use super::terminal;

/// Merge results, print their totals, and draw them as an HTML page
#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Files that `laurel bench run --out` wrote; of two results for one task, the later counts
    #[arg(required = true, value_name = "RESULTS")]
    files: Vec<PathBuf>,

    /// The page to write (.html)
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub(super) fn run(arguments: &Arguments) -> Result<ExitCode> {
    let files = arguments.files.iter().map(|path| record::read(path));
    let records = record::latest(files.collect::<Result<Vec<_>>>()?.concat());
    ensure!(!records.is_empty(), "the files hold no results");
    if let Some(out) = &arguments.out {
        // This also keeps a slip of the hand from replacing results.
        ensure!(
            out.extension().is_some_and(|extension| extension == "html"),
            "the page's name must end in .html"
        );
        fs::write(out, page(&records))
            .with_context(|| format!("cannot write {}", out.display()))?;
    }
    terminal::print_summary(&records);
    Ok(ExitCode::SUCCESS)
}

fn page(records: &[Record]) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="content-security-policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { "Laurel benchmark" }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                h1 { "Laurel benchmark" }
                p { "A task is solved when a cold " code { "dafny verify" } " proves its repair." }
                @for results in Results::by_list(records) { (sections::list(&results)) }
            }
        }
    };
    page.into_string()
}
