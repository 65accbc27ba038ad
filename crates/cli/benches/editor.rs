//! `laurel lsp` as an editor meets it: the time for a repair once Dafny is warm, against a cold
//! `dafny verify`, and its memory over a day's edits. `docs/editors-and-ci.md` describes the method.
//!
//! `cargo bench -p laurel --bench editor`

#![allow(clippy::print_stdout, reason = "the figures are the output")]

use std::fs;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use laurel_proxy::install::locate;
use laurel_testing::Editor;

const FILE: &str = "proof.dfy";
const REPAIRS: usize = 6;
/// A key each second, for eight hours.
const EDITS: usize = 28_800;
const EDITS_FOR_EACH_REPAIR: usize = 960;

/// No two rounds have the same text, so that no answer comes from the cache.
fn broken_lemma(round: usize) -> String {
    format!(
        "lemma Cut{round}(deck: seq<int>, at: nat)\n  requires at <= |deck|\n  \
         ensures multiset(deck[at..] + deck[..at]) == multiset(deck)\n{{\n}}\n"
    )
}

fn main() -> Result<()> {
    let (installation, folder) = (locate(None)?, tempfile::tempdir()?);
    let mut editor =
        Editor::start(Command::new(env!("CARGO_BIN_EXE_laurel")).arg("lsp"), folder.path());
    println!("Dafny {}\n\nrepair   editor     cold   ratio", installation.version);
    for round in 1..=REPAIRS {
        let warm = repair(&mut editor, round)?;
        let saved = folder.path().join("cold.dfy");
        fs::write(&saved, broken_lemma(round))?;
        let start = Instant::now();
        let status = installation.verify_command(&saved).stdout(Stdio::null()).status()?;
        ensure!(status.code() == Some(4), "the lemma must fail, but Dafny ended with {status}");
        let cold = start.elapsed().as_secs_f64();
        println!("{round:>6}{warm:>7.2} s{cold:>7.2} s{:>8.2}", warm / cold);
    }

    println!("\n edits  laurel lsp   Dafny");
    for edit in 1..=EDITS {
        if edit % EDITS_FOR_EACH_REPAIR == 0 {
            repair(&mut editor, REPAIRS + edit)?;
        } else {
            editor.write(FILE, &broken_lemma(REPAIRS + edit));
        }
        if edit % (EDITS / 6) == 0 {
            let (own, of_children) = megabytes(editor.server.id())?;
            println!("{edit:>6}{own:>9} MB{of_children:>5} MB");
        }
    }
    ensure!(editor.quit() == Some(0), "the server failed");
    Ok(())
}

/// The seconds from an edit, with no error known yet, to the verified repair of its text.
fn repair(editor: &mut Editor, round: usize) -> Result<f64> {
    let start = Instant::now();
    editor.write(FILE, &broken_lemma(round));
    let actions = editor.actions(FILE, "ensures");
    ensure!(actions.iter().any(|action| action["isPreferred"] == true), "no repair: {actions:?}");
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
