//! `laurel bench scale`: how the cost of `laurel fix` grows with the project, leaving Dafny aside.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{ExitCode, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tokio::process::Command;
use walkdir::WalkDir;

const POLL: Duration = Duration::from_millis(5);
/// The unit of times in `/proc`.
const TICK: Duration = Duration::from_millis(10);

/// Compare Laurel's own time and memory on a project and on many copies of it (Linux only)
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A project that `laurel fix` can repair
    folder: PathBuf,
    /// How many copies the larger project holds
    #[arg(long, value_name = "COUNT", default_value_t = 10)]
    #[arg(value_parser = clap::value_parser!(u16).range(2..))]
    copies: u16,
    /// Arguments for `laurel fix`, such as `--member NAME`
    #[arg(last = true, value_name = "FIX ARGUMENTS")]
    fix: Vec<String>,
}

/// What one process has used, without its children.
#[derive(Clone, Copy, Default)]
struct Cost {
    processor: Duration,
    peak_kibibytes: u32,
}

pub(crate) async fn run(Arguments { folder, copies, fix }: Arguments) -> Result<ExitCode> {
    let (one, many) = (measure(&folder, 1, &fix).await?, measure(&folder, copies, &fix).await?);
    let seconds = [one, many].map(|cost| cost.processor.as_secs_f64());
    let memory = [one, many].map(|cost| f64::from(cost.peak_kibibytes) / 1024.0);
    let mut out = io::stdout();
    writeln!(out, "{:<24}{:>10}{:>12}{:>8}", "", "1 copy", format!("{copies} copies"), "ratio")?;
    for (title, [one, many]) in [("Processor time (s)", seconds), ("Peak memory (MiB)", memory)] {
        writeln!(out, "{title:<24}{one:>10.2}{many:>12.2}{:>8.1}", many / one)?;
    }
    Ok(ExitCode::SUCCESS)
}

async fn measure(folder: &Path, copies: u16, fix: &[String]) -> Result<Cost> {
    let project = tempfile::tempdir()?;
    for number in 0..copies {
        copy(folder, &project.path().join(format!("copy-{number}")))
            .with_context(|| format!("cannot copy {}", folder.display()))?;
    }
    let mut child = Command::new(std::env::current_exe()?)
        .args(["fix", ".", "--model", "none"])
        .args(fix)
        .current_dir(&project)
        .stdout(Stdio::null())
        .spawn()?;
    let process = PathBuf::from(format!("/proc/{}", child.id().unwrap_or_default()));
    let mut cost = Cost::default();
    // A process that has ended keeps its times in `/proc` until it is waited for.
    while cost.update(&process).context("cannot read what `laurel fix` uses from /proc")? {
        tokio::time::sleep(POLL).await;
    }
    let status = child.wait().await?;
    ensure!(status.success(), "`laurel fix` did not repair {} ({status})", folder.display());
    Ok(cost)
}

fn copy(from: &Path, to: &Path) -> Result<()> {
    ensure!(from.is_dir(), "it is not a folder");
    for entry in WalkDir::new(from).into_iter().filter_entry(|entry| entry.file_name() != ".git") {
        let entry = entry?;
        let target = to.join(entry.path().strip_prefix(from)?);
        if entry.file_type().is_dir() {
            fs::create_dir_all(target)?;
        } else {
            fs::copy(entry.path(), target)?;
        }
    }
    Ok(())
}

impl Cost {
    /// Tells whether the process is still running.
    fn update(&mut self, process: &Path) -> Result<bool> {
        let status = fs::read_to_string(process.join("status"))?;
        if let Some(peak) = status.lines().find_map(|line| line.strip_prefix("VmHWM:")) {
            self.peak_kibibytes = peak.trim_end_matches("kB").trim().parse()?;
        }
        let stat = fs::read_to_string(process.join("stat"))?;
        let fields: Vec<&str> = stat.rsplit(") ").next().unwrap_or_default().split(' ').collect();
        let (state, user, system) = (fields[0], fields[11], fields[12]);
        self.processor = TICK * (user.parse::<u32>()? + system.parse::<u32>()?);
        Ok(state != "Z")
    }
}
