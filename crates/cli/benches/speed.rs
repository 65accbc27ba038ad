//! Times the ways of checking side by side, each against a plain cold `dafny verify`.
//!
//! `cargo bench -p laurel --bench speed [-- PART…]`, where the parts are `warm`, `candidates`,
//! `gallery` and `fix`. `docs/speed.md` describes the method.

#![allow(clippy::print_stdout, reason = "the figures are the output")]

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use laurel_core::propose::{Proposer, Site, Suggestion};
use laurel_core::repair::{NoModel, Outcome, Settings, Tools};
use laurel_core::source::SourceFile;
use laurel_core::verify::{Budget, Options, Priority, Query, Report, Scope, Verdict};
use laurel_gallery::GALLERY;
use laurel_proxy::dafny::{Checker, Config};
use laurel_proxy::install::{Installation, locate};
use laurel_synth::Synthesiser;
use laurel_workspace::check::{Request, repair_member};
use tempfile::TempDir;

const COLD_RUNS: usize = 5;
const WARM_RUNS: usize = 60;
const CANDIDATES: usize = 200;

/// Where the right answer stands among the candidates, in each round.
const RANKS: [usize; 5] = [20, 60, 100, 140, 180];

/// A lemma called `Goal` that needs one hint.
struct Puzzle {
    title: &'static str,
    /// The lemma up to its body.
    head: &'static str,
    hint: &'static str,
    /// Whether the hint works when its terms are only mentioned.
    mentionable: bool,
    /// Claims that do not help, some true and some false. `#` stands for a number.
    decoys: [&'static str; 4],
    target: &'static str,
}

const PUZZLES: [Puzzle; 2] = [
    Puzzle {
        title: "200 candidates, mentioning is enough",
        head: "lemma Goal(xs: seq<int>, k: nat)\n  requires k <= |xs|\n  \
            ensures multiset(xs[..k]) + multiset(xs[k..]) == multiset(xs)\n",
        hint: "xs == xs[..k] + xs[k..]",
        mentionable: true,
        decoys: ["# in xs", "|xs[..k]| <= |xs| + #", "|xs[k..]| != #", "k + # > 0"],
        target: "at least 500",
    },
    Puzzle {
        title: "200 candidates, must be proved",
        head: "function Power(n: nat): nat { if n == 0 then 1 else 2 * Power(n - 1) }\n\n\
            lemma Goal(n: nat)\n  ensures Power(n + 4) == 16 * Power(n)\n",
        hint: "Power(n + 2) == 4 * Power(n)",
        mentionable: false,
        decoys: ["Power(n) != #", "Power(n) + # > 0", "n < #", "n + # > n"],
        target: "at least 30",
    },
];

impl Puzzle {
    fn with(&self, statement: &str) -> String {
        format!("{}{{\n  {statement}\n}}\n", self.head)
    }

    fn candidates(&self, rank: usize) -> Candidates {
        let decoy = |n: usize| self.decoys[n % self.decoys.len()].replace('#', &n.to_string());
        let claim = |n| if n == rank { self.hint.to_owned() } else { decoy(n) };
        Candidates((1..=CANDIDATES).map(|n| format!("assert {};", claim(n))).collect())
    }
}

struct Candidates(Vec<String>);

impl Proposer for Candidates {
    fn suggest<'a>(&'a self, _: Site<'a>) -> Box<dyn Iterator<Item = Suggestion> + 'a> {
        Box::new(self.0.iter().map(|hint| Suggestion::new(hint, "benchmark", "")))
    }
}

struct Bench {
    installation: Installation,
    /// Warm, and with no cache.
    checker: Checker,
    folder: TempDir,
}

#[tokio::main]
async fn main() -> Result<()> {
    let parts: Vec<String> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let wanted = |part: &str| parts.is_empty() || parts.iter().any(|named| named == part);
    let installation = locate(None)?;
    ensure!(installation.version.major >= 4, "the benchmark needs Dafny 4");
    let checker =
        Checker::new(installation.clone(), Config { cache_bytes: 0, ..Config::trusted() })?;
    checker.warm_up().await?;
    let cores = std::thread::available_parallelism()?;
    println!("Dafny {}, {cores} cores. Each time is a median.\n", installation.version);
    let bench = Bench { installation, checker, folder: tempfile::tempdir()? };

    println!("{:<40}{:>10}{:>10}{:>9}  target", "", "cold", "Laurel", "ratio");
    if wanted("warm") {
        bench.warm_check().await?;
    }
    for puzzle in PUZZLES.iter().filter(|_| wanted("candidates")) {
        bench.candidates(puzzle).await?;
    }
    if wanted("gallery") || wanted("fix") {
        bench.gallery(wanted("gallery"), wanted("fix")).await?;
    }
    println!("\nRatio: cold time / Laurel's time.");
    println!("Cold times for {CANDIDATES} candidates are extrapolated from {COLD_RUNS} runs.");
    Ok(())
}

impl Bench {
    async fn warm_check(&self) -> Result<()> {
        let text = PUZZLES[0].with(&format!("assert {};", PUZZLES[0].hint));
        let (mut cold, mut warm) = (Vec::new(), Vec::new());
        for _ in 0..COLD_RUNS {
            for _ in 0..WARM_RUNS / COLD_RUNS {
                let start = Instant::now();
                ensure!(self.proves(&text).await?, "the lemma was not proved");
                warm.push(start.elapsed().as_secs_f64());
            }
            cold.push(self.cold(&text)?);
        }
        row("one check", &[(median(cold), median(warm))], "at least 15");
        Ok(())
    }

    async fn candidates(&self, puzzle: &Puzzle) -> Result<()> {
        let mention = puzzle.with(&format!("ghost var mention := {};", puzzle.hint));
        ensure!(self.proves(&mention).await? == puzzle.mentionable, "not so: {}", puzzle.title);
        let (mut cold, mut warm) = (Vec::new(), Vec::new());
        for (round, rank) in RANKS.into_iter().enumerate() {
            let candidates = puzzle.candidates(rank);
            let (seconds, repaired) = self.repair(&puzzle.with(""), "Goal", &candidates).await?;
            ensure!(repaired.contains(puzzle.hint), "another hint was found:\n{repaired}");
            warm.push(seconds);
            cold.push(self.cold(&puzzle.with(&candidates.0[round]))? * CANDIDATES as f64);
        }
        row(puzzle.title, &[(median(cold), median(warm))], puzzle.target);
        Ok(())
    }

    async fn gallery(&self, by_loop: bool, by_command: bool) -> Result<()> {
        let (mut clicks, mut commands) = (Vec::new(), Vec::new());
        for entry in GALLERY {
            let cold = self.cold(entry.source)?;
            if by_loop {
                let members = self.check(entry.source, Scope::Everything).await?.members;
                let failing = members.iter().find(|member| member.verdict != Verdict::Proved);
                let name = &failing.with_context(|| format!("{} does not fail", entry.id))?.name;
                let repaired = self.repair(entry.source, name, &Synthesiser).await;
                clicks.push((cold, repaired.context(entry.id)?.0));
            }
            if by_command {
                commands.push((cold, self.fix(entry.source).context(entry.id)?));
            }
        }
        row("gallery, the repair loop", &clicks, "");
        row("gallery, laurel fix with start-up", &commands, "above 0.71");
        Ok(())
    }

    /// The seconds that `dafny verify` takes, with none of the checker's flags or tuning.
    fn cold(&self, text: &str) -> Result<f64> {
        // 4 is a proof that failed.
        time(self.installation.verify_command(&self.save(text)?), &[0, 4])
    }

    fn fix(&self, text: &str) -> Result<f64> {
        let mut command = Command::new(env!("CARGO_BIN_EXE_laurel"));
        command.args(["fix", "--model", "none"]).arg(self.save(text)?);
        time(command, &[0])
    }

    /// The seconds from asking, with no error known yet, to a confirmed repair; and its text.
    async fn repair(
        &self,
        text: &str,
        member: &str,
        proposer: &dyn Proposer,
    ) -> Result<(f64, String)> {
        let files = &[SourceFile::new("main.dfy", text)];
        let request =
            Request { files, member, report: None, examples: &[], settings: Settings::default() };
        let tools = Tools { verifier: &self.checker, model: None::<&NoModel>, proposer };
        let start = Instant::now();
        match repair_member(request, tools, &mut drop).await? {
            Outcome::Repaired(patch) => {
                Ok((start.elapsed().as_secs_f64(), patch.files()[0].text.clone()))
            }
            other => bail!("{member} was not repaired: {other:?}"),
        }
    }

    async fn proves(&self, text: &str) -> Result<bool> {
        let report = self.check(text, Scope::Members(vec!["Goal".to_owned()])).await?;
        Ok(report.member("Goal").context("no verdict")?.verdict == Verdict::Proved)
    }

    async fn check(&self, text: &str, scope: Scope) -> Result<Report> {
        let query = Query {
            files: vec![SourceFile::new("main.dfy", text)],
            scope,
            options: Options::default(),
            budget: Budget::default(),
            priority: Priority::default(),
        };
        Ok(self.checker.run(&query, |_| {}).await?)
    }

    fn save(&self, text: &str) -> Result<PathBuf> {
        let path = self.folder.path().join("main.dfy");
        fs::write(&path, text)?;
        Ok(path)
    }
}

fn time(mut command: Command, expected: &[i32]) -> Result<f64> {
    let start = Instant::now();
    let status = command.stdout(Stdio::null()).stderr(Stdio::null()).status()?;
    ensure!(status.code().is_some_and(|code| expected.contains(&code)), "{command:?}: {status}");
    Ok(start.elapsed().as_secs_f64())
}

/// Prints the pair of a cold time and Laurel's that has the median ratio.
fn row(title: &str, pairs: &[(f64, f64)], target: &str) {
    let mut pairs = pairs.to_vec();
    pairs.sort_by(|a, b| (a.0 / a.1).total_cmp(&(b.0 / b.1)));
    if let Some((cold, own)) = pairs.get(pairs.len() / 2) {
        println!("{title:<40}{cold:>8.2} s{own:>8.3} s{:>9.2}  {target}", cold / own);
    }
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}
