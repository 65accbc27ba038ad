//! `laurel bench grade`: how the time of `laurel grade` grows with the class.

use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use tokio::process::Command;

const TASKS: u32 = 10;

/// Compare the time that it takes to grade a class and one ten times as large
///
/// Every submission differs from every other in each of its ten proofs, and one in four leaves a
/// task undone. The run fails if any of them gets other points than that.
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// How many students the smaller class has
    #[arg(long, value_name = "COUNT", default_value_t = 20)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=10_000))]
    students: u32,
    /// Arguments for `laurel grade`, such as `--no-sandbox`
    #[arg(last = true, value_name = "GRADE ARGUMENTS")]
    grade: Vec<String>,
}

pub(crate) async fn run(Arguments { students, grade }: Arguments) -> Result<ExitCode> {
    let mut out = io::stdout();
    let mut times = Vec::new();
    for count in [students, 10 * students] {
        let seconds = measure(count, &grade).await?;
        writeln!(out, "{count:>6} submissions {seconds:>8.1} s")?;
        times.push(seconds);
    }
    writeln!(out, "{:>18} {:>8.1}", "ratio", times[1] / times[0])?;
    Ok(ExitCode::SUCCESS)
}

/// The seconds that the whole command takes.
async fn measure(students: u32, arguments: &[String]) -> Result<f64> {
    let folder = tempfile::tempdir()?;
    let path = |name: &str| folder.path().join(name);
    fs::write(path("sheet.dfy"), sheet(|_| None))?;
    fs::write(path("sheet_solution.dfy"), sheet(|_| Some(0)))?;
    fs::create_dir(path("class"))?;
    for student in 1..=students {
        let text =
            sheet(|task| if undone_task(student) == Some(task) { None } else { Some(student) });
        fs::write(path(&format!("class/{student}.dfy")), text)?;
    }
    let started = Instant::now();
    let output = Command::new(std::env::current_exe()?)
        .args(["grade", "class", "--starter", "sheet.dfy", "--out", "marks.csv"])
        .args(["--totals", "totals.csv", "--report", "report.html"])
        .args(arguments)
        .current_dir(&folder)
        .kill_on_drop(true)
        .output()
        .await?;
    let seconds = started.elapsed().as_secs_f64();
    let said = String::from_utf8_lossy(&output.stderr);
    ensure!(matches!(output.status.code(), Some(0 | 1)), "`laurel grade` failed: {said}");
    check_points(&path("totals.csv"), students)?;
    Ok(seconds)
}

fn undone_task(student: u32) -> Option<u32> {
    if student.is_multiple_of(4) { Some(student / 4 % TASKS) } else { None }
}

/// Inductions and loops in turn. `variant` gives a number that sets a task's proof apart from other
/// students', or `None` to leave it undone.
fn sheet(variant: impl Fn(u32) -> Option<u32>) -> String {
    let mut text = String::new();
    for task in 0..TASKS {
        let step = task + 2;
        let own = |proof: &str| variant(task).map(|number| proof.replace('#', &number.to_string()));
        text += &if task.is_multiple_of(2) {
            let proof = own(&format!("if n > 0 {{ Times{task}(n - 1); assert n + # > #; }}"));
            format!(
                "function Add{task}(n: nat): nat {{ if n == 0 then 0 else Add{task}(n - 1) + {step} }}\n\
                 lemma {{:induction false}} Times{task}(n: nat)\n  ensures Add{task}(n) == {step} * n\n\
                 {{ {} }}\n",
                proof.unwrap_or_default()
            )
        } else {
            let invariant = own(&format!("invariant i <= n && sum + # == {step} * i + #"));
            format!(
                "method Count{task}(n: nat) returns (sum: nat)\n  ensures sum == {step} * n\n{{\n  \
                 sum := 0;\n  var i := 0;\n  while i < n {}\n  {{ sum, i := sum + {step}, i + 1; }}\n}}\n",
                invariant.unwrap_or_default()
            )
        };
    }
    text
}

fn check_points(totals: &Path, students: u32) -> Result<()> {
    #[derive(serde::Deserialize)]
    struct Total {
        student: u32,
        points: f64,
    }
    let totals: Result<Vec<Total>, _> = csv::Reader::from_path(totals)?.deserialize().collect();
    let totals = totals.context("cannot read the totals")?;
    ensure!(totals.len() == students as usize, "{} of {students} were graded", totals.len());
    for Total { student, points } in totals {
        let due = f64::from(TASKS - u32::from(undone_task(student).is_some()));
        ensure!(points == due, "student {student} got {points} points where {due} are due");
    }
    Ok(())
}
