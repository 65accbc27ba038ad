//! `laurel export`: the playground as a static site, with a recorded run of each example.

mod site;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Context, Result, bail};
use clap::builder::PossibleValuesParser;
use laurel_core::repair::{NoModel, Outcome, Settings, Tools};
use laurel_core::source::SourceFile;
use laurel_core::verify::Options;
use laurel_gallery::{Entry, GALLERY};
use laurel_proxy::dafny::{Checker, Config};
use laurel_share::{Examples, Moment, Recording, Snapshot};
use laurel_synth::Synthesiser;
use laurel_terminal::installation;
use laurel_workspace::check::{Request, check, repair_member};

use site::Site;

/// As many as the page looks for.
const ALTERNATIVES: usize = 2;

/// Write the playground as a static site, with a recorded run of each example
///
/// The site needs no proxy, works under any path and, after one visit, works with no network.
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A new or empty folder, or one that holds an earlier export
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Record only this example; may be repeated
    #[arg(long, value_name = "ID")]
    #[arg(value_parser = PossibleValuesParser::new(GALLERY.iter().map(|entry| entry.id)))]
    only: Vec<String>,
    /// The Dafny to record with, if not LAUREL_DAFNY or the one that is installed
    #[arg(long, value_name = "PATH")]
    dafny: Option<PathBuf>,
    /// Take a built page from this folder, instead of the one in this program
    #[arg(long, value_name = "FOLDER")]
    page: Option<PathBuf>,
}

pub(crate) async fn run(Arguments { folder, only, dafny, page }: Arguments) -> Result<ExitCode> {
    site::ensure_free(&folder)?;
    let mut site = Site::of_page(page.as_deref())?;
    let checker = Checker::new(installation::find(dafny).await?, Config::trusted())?;
    let version = checker.version();
    let is_wanted = |entry: &&Entry| only.is_empty() || only.iter().any(|id| id == entry.id);
    for entry in GALLERY.iter().filter(is_wanted) {
        if entry.needs_dafny_4 && version.major < 4 {
            eprintln!("{}: not recorded, as it needs Dafny 4", entry.id);
            continue;
        }
        let json = record(&checker, entry).await.and_then(|snapshot| Ok(snapshot.to_json()?));
        let json = json.with_context(|| format!("cannot record {}", entry.id))?;
        site.add(format!("recordings/{}.json", entry.id), json);
    }
    site.write(&folder)?;
    eprintln!(
        "Wrote {}, recorded with Dafny {version}. Put it on any static host.",
        folder.display()
    );
    Ok(ExitCode::SUCCESS)
}

/// Repairs the example's first failing member, with no model.
async fn record(checker: &Checker, entry: &Entry) -> Result<Snapshot> {
    let files = vec![SourceFile::new(format!("{}.dfy", entry.id), entry.source)];
    let program = laurel_syntax::Snapshot::new(files.clone());
    let findings = check(checker, &program, &Options::default(), &mut |_| {}).await?;
    let report = &findings.report;
    let Some(member) = findings.failing().next() else {
        bail!("Dafny {} finds no failing proof in it; leave it out with --only", report.dafny);
    };
    let settings = Settings { alternatives: ALTERNATIVES, ..Settings::default() };
    let request = Request {
        files: &files,
        member: &member.name,
        report: Some(report),
        examples: &[],
        settings,
    };
    let tools = Tools { verifier: checker, model: None::<&NoModel>, proposer: &Synthesiser };
    let (began, mut moments) = (Instant::now(), Vec::new());
    let mut note = |event| moments.push(Moment { at: began.elapsed().as_millis() as u32, event });
    let outcome = repair_member(request, tools, &mut note).await?;

    let ending = if matches!(outcome, Outcome::Repaired(_)) { "a repair" } else { "no repair" };
    eprintln!("{}: recorded, with {ending}", entry.id);
    Ok(Snapshot {
        target: Some(member.name.clone()),
        dafny: Some(report.dafny),
        recording: Some(Recording::of(moments, &files, Examples::Shared)?),
        ..Snapshot::new(files.clone())
    })
}
