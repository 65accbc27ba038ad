//! `laurel lsp` as an editor meets it: the time for a repair once Dafny is warm, against a cold
//! `dafny verify`, and its memory over a day's edits. `docs/editors-and-ci.md` describes the method.
//!
//! `cargo bench -p laurel --bench editor [-- PART…]`, where the parts are `repairs` and `memory`.

#![allow(clippy::print_stdout, reason = "the figures are the output")]

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use laurel_project::files_under;
use laurel_proxy::install::{Installation, locate};
use laurel_testing::Editor;

const FILE: &str = "proof.dfy";
const HINT: &str = "// HINT";
const CURSOR: &str = "// the cursor is here";
/// A key each second, for eight hours.
const EDITS: usize = 28_800;
const EDITS_FOR_EACH_REPAIR: usize = 2400;

fn main() -> Result<()> {
    let (installation, folder) = (locate(None)?, tempfile::tempdir()?);
    let mut laurel = Command::new(env!("CARGO_BIN_EXE_laurel"));
    let mut editor = Editor::start(laurel.arg("lsp"), folder.path());
    let first = repair(&mut editor, &small_lemma(0), "ensures")?;
    println!(
        "Dafny {}. The first repair, with its start, took {first:.2} s.",
        installation.version
    );
    let parts: Vec<String> = env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let wanted = |part: &str| parts.is_empty() || parts.iter().any(|named| named == part);
    if wanted("repairs") {
        compare_with_cold(&mut editor, &installation, &folder.path().join("cold.dfy"))?;
    }
    if wanted("memory") {
        edit_all_day(&mut editor)?;
    }
    ensure!(editor.quit() == Some(0), "the server failed");
    Ok(())
}

fn compare_with_cold(editor: &mut Editor, installation: &Installation, saved: &Path) -> Result<()> {
    println!("\n{:<24}   editor     cold   ratio", "");
    let (cases, mut ratios) =
        (Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/cases"), Vec::new());
    for case in files_under(&cases, "dfy")? {
        let whole = fs::read_to_string(&case)?;
        let mut lines: Vec<&str> = whole.lines().collect();
        // The last hint is in the failing member, where the first may be a lemma of its own.
        let Some(last) = lines.iter().rposition(|line| line.contains(HINT)) else { continue };
        lines[last] = CURSOR;
        lines.retain(|line| !line.contains(HINT));
        let broken = lines.join("\n");
        let warm = repair(editor, &broken, CURSOR)?;
        fs::write(saved, &broken)?;
        let start = Instant::now();
        let status = installation.verify_command(saved).stdout(Stdio::null()).status()?;
        ensure!(status.code() == Some(4), "the proof must fail, but Dafny ended with {status}");
        let cold = start.elapsed().as_secs_f64();
        let name = case.file_stem().unwrap_or_default().to_string_lossy();
        println!("{name:<24}{warm:>7.2} s{cold:>7.2} s{:>8.2}", warm / cold);
        ratios.push(warm / cold);
    }
    ratios.sort_by(f64::total_cmp);
    println!("{:<42}{:>8.2}  target: below 0.5", "median", ratios[ratios.len() / 2]);
    Ok(())
}

fn edit_all_day(editor: &mut Editor) -> Result<()> {
    println!("\n edits  laurel lsp   Dafny");
    for edit in 1..=EDITS {
        if edit % EDITS_FOR_EACH_REPAIR > 0 {
            editor.write(FILE, &small_lemma(edit));
            continue;
        }
        repair(editor, &small_lemma(edit), "ensures")?;
        let (own, of_children) = megabytes(editor.server.id())?;
        println!("{edit:>6}{own:>9} MB{of_children:>5} MB");
    }
    Ok(())
}

/// No two have the same text, so that no answer comes from the cache.
fn small_lemma(number: usize) -> String {
    format!(
        "function F(s: seq<int>): int\nlemma L{number}(s: seq<int>)\n  ensures F(s + []) == F(s)\n{{\n}}\n"
    )
}

/// The seconds from an edit, with no error known yet, to the repair of the member that has `words`.
fn repair(editor: &mut Editor, text: &str, words: &str) -> Result<f64> {
    let start = Instant::now();
    editor.write(FILE, text);
    let actions = editor.actions(FILE, words);
    ensure!(actions.iter().any(|action| action["isPreferred"].is_boolean()), "no repair of {text}");
    Ok(start.elapsed().as_secs_f64())
}

/// The resident memory of a process, and that of its children together.
fn megabytes(process: u32) -> Result<(u64, u64)> {
    let table = Command::new("ps").args(["-A", "-o", "pid=,ppid=,rss="]).output()?.stdout;
    let (mut own, mut of_children) = (0, 0);
    for row in String::from_utf8(table)?.lines() {
        let numbers: Vec<u64> = row.split_whitespace().flat_map(str::parse).collect();
        let [id, parent, kilobytes] = numbers.try_into().ok().context("ps printed an odd row")?;
        if id == u64::from(process) {
            own = kilobytes;
        } else if parent == u64::from(process) {
            of_children += kilobytes;
        }
    }
    Ok((own / 1024, of_children / 1024))
}
