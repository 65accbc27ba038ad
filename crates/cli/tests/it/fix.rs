use std::fs;

use std::process::Command;

use axum::http::StatusCode;
use axum::{Json, Router};
use serde_json::json;

use crate::folder::{Folder, case};
use crate::support::{mock, slow_program};

#[test]
fn the_sample_proofs_are_repaired_by_a_diff_that_applies_and_then_verify() {
    let names = ["two-players", "same-entry", "whole-shelf"];
    let files = names.map(|name| (format!("{name}.dfy"), case(name)));
    let folder = Folder::with(&files.each_ref().map(|(name, text)| (&**name, &**text)));
    let ran = folder.fix(". --model none", 0);
    ran.says("TwoPlayers: repaired and verified (Dafny ").says("3 repaired");
    assert!(files.iter().all(|(name, text)| folder.read(name) == *text), "only --write writes");

    fs::write(folder.0.path().join("hints.diff"), &ran.stdout).unwrap();
    let mut git = Command::new("git");
    assert!(git.args(["apply", "hints.diff"]).current_dir(&folder.0).status().unwrap().success());
    assert_eq!(folder.fix(".", 0).says("already verified").stdout, "");
}

#[test]
fn a_false_claim_is_left_untouched() {
    let folder = Folder::with(&[("a.dfy", &case("false-claim"))]);
    let ran = folder.fix("a.dfy --write", 1);
    ran.says("a.dfy:2:7: Grows: not proved").says("a.dfy:3:11: The claim is false.");
    ran.says("With `table == map[").says("Dafny confirmed this.");
    assert_eq!((ran.stdout, folder.read("a.dfy")), (String::new(), case("false-claim")));
}

#[test]
fn needs_dafny_4_partial_progress_is_told_and_not_written() {
    let text = "function F(s: seq<int>): int\nlemma Half(s: seq<int>) {\n  assert F(s + []) == F(s);\n  assert |s| < 1000;\n}\n".to_owned();
    let folder = Folder::with(&[("a.dfy", &text)]);
    // The whole search must run, which takes minutes where every check starts a new Dafny.
    let ran = folder.fix("a.dfy --write --time-limit 1800", 1);
    ran.says("partial: at line 3, this removes one error: assert s + [] == s;");
    ran.says("No hint found.");
    assert_eq!((ran.stdout, folder.read("a.dfy")), (String::new(), text));
}

#[test]
fn needs_dafny_4_a_repair_is_checked_again_under_other_seeds() {
    let folder = Folder::with(&[("a.dfy", &case("whole-shelf"))]);
    let ran = folder.fix("a.dfy --seeds 2 --json", 0);
    let run = ran.says("Proved under 2 of 2 solver seeds, in at most ").json();
    let members = run["files"][0]["members"].as_array().unwrap();
    assert!(members.last().unwrap()["stability"]["resources"].as_u64().unwrap() > 1000, "{run}");
}

#[test]
fn a_file_as_people_save_it_gets_the_same_repair_and_keeps_its_bytes() {
    let saved = |text: &str| {
        let text = text.replace("  ", "\t").replace("lemma ", "/* é😀 */ lemma ");
        format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"))
    };
    let clean = case("two-players");
    let folder = Folder::with(&[("clean.dfy", &clean), ("my café.dfy", &saved(&clean))]);
    folder.fix(". --write", 0).says("Wrote my café.dfy.");
    assert_ne!(folder.read("clean.dfy"), clean);
    assert_eq!(folder.read("my café.dfy"), saved(&folder.read("clean.dfy")));
}

#[test]
fn several_members_are_repaired_in_turn_and_what_they_lean_on_is_told() {
    let lemma = |name| case("two-players").replace("TwoPlayers", name);
    let text = [
        "lemma User(a: int) { First({a, a + 1}, a, a + 1); }\n",
        &lemma("First"),
        &lemma("Second"),
        "lemma Trusting(x: int) ensures x > 0 { assume x > 0; }\n",
        "lemma Bodiless() ensures false\n",
    ];
    let folder = Folder::with(&[("a.dfy", &text.concat())]);
    let one = folder.fix("a.dfy --member User", 0);
    one.says("User: conditional").says("leans on: `First`, which is not proved");

    let all = folder.fix("a.dfy --json", 0);
    let trusting = "Trusting verified an `assume` in `Trusting`";
    assert_eq!(all.members(), ["User verified", "First repaired", "Second repaired", trusting]);
    let (run, hint) = (all.json(), "/files/0/members/2/hints/0");
    assert_eq!((&run["format"], &run["outcome"]), (&json!(1), &json!("verified")));
    let line = run.pointer(hint).unwrap()["place"]["line"].as_u64().unwrap();
    assert!((12..=13).contains(&line), "lines are those of the file as it was read, not {line}");
}

#[test]
fn needs_dafny_4_a_project_has_its_options_imports_and_includes_honoured() {
    let players = format!("module Players {{\nimport Old\n{}}}\n", case("two-players"));
    let folder = Folder::with(&[
        ("dfyconfig.toml", "excludes = [\"attic\"]\n[options]\nfunction-syntax = 3\n"),
        ("src/players.dfy", &format!("include \"../attic/kept.dfy\"\n{players}")),
        ("lib/old.dfy", "module Old { import Kept function method One(): int { 1 } }"),
        ("attic/kept.dfy", "module Kept { lemma Unrelated() ensures false {} }"),
        ("attic/broken.dfy", "lemma ("),
    ]);
    let ran = folder.fix("src/players.dfy --json --write", 0);
    assert_eq!(ran.members(), ["Players.TwoPlayers repaired"]);
    let ran = folder.fix("dfyconfig.toml --json", 0);
    assert_eq!(ran.members(), ["Old.One verified", "Players.TwoPlayers verified"]);
    folder.fix("lib/old.dfy -- --function-syntax 4", 2).says("lib/old.dfy:1:");
}

#[test]
fn bad_input_is_named_and_stops_no_other_file() {
    let folder = Folder::with(&[
        (
            "good.dfy",
            "lemma Fine(x: int) ensures x == x {}\nlemma {:verify false} Off() ensures false {}",
        ),
        ("syntax.dfy", "lemma A()\n  ensures 1 + == 2\n{}\n"),
        ("empty.dfy", "\u{feff}\r\n"),
        ("notes.txt", "lemma A() {}"),
    ]);
    let ran = folder.fix("syntax.dfy empty.dfy good.dfy --json", 2);
    ran.says("syntax.dfy:2:15: error: ").says("empty.dfy is empty");
    assert_eq!(ran.members(), ["Fine verified", "Off skipped"]);

    for (arguments, cause) in [
        ("absent.dfy", "cannot read absent.dfy"),
        ("notes.txt", "notes.txt is not a .dfy file"),
        ("good.dfy --member Fin", "no member named Fin; the nearest names are Fine"),
        ("good.dfy --dafny no/dafny", "cannot use no/dafny as Dafny"),
        ("good.dfy -- --no-verify", "would leave proofs unchecked"),
    ] {
        let run = folder.fix(&format!("--json {arguments}"), 2).says(cause).json();
        assert!(
            run["outcome"] == "error" && run["error"].as_str().unwrap().contains(cause),
            "{run}"
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_failing_model_is_reported_and_the_synthesiser_goes_on() {
    let error = Json(json!({ "error": { "message": "overloaded" } }));
    let refusal = (StatusCode::SERVICE_UNAVAILABLE, [("retry-after", "50")], error);
    let url = mock(Router::new().fallback(refusal)).await;
    let folder = Folder::with(&[("a.dfy", &case("two-players"))]);
    let ran = folder.fix(&format!("a.dfy --model openai:m --model-url {url}"), 0);
    assert!(ran.says("HTTP 503: overloaded").stdout.contains("\n+  assert "));
}

#[test]
fn needs_dafny_4_the_time_limit_ends_a_run_that_would_not() {
    let folder = Folder::with(&[("a.dfy", &slow_program())]);
    assert_eq!(folder.fix("a.dfy --time-limit 1 --json", 1).json()["files"][0]["checked"], false);
}

#[cfg(unix)]
#[test]
fn needs_dafny_4_a_file_that_changed_meanwhile_is_not_written_and_the_diff_is_kept() {
    let folder = Folder::with(&[("a.dfy", &case("two-players"))]);
    // Dafny starts only after the file has been read, so its wrapper can play the other editor.
    let (file, dafny) =
        (folder.0.path().join("a.dfy"), crate::support::from_xtask("LAUREL_TEST_DAFNY"));
    let wrapper = format!("#!/bin/sh\necho edited > '{}'\nexec '{dafny}' \"$@\"\n", file.display());
    let mut install = Command::new("sh");
    install.args(["-c", "printf %s \"$0\" > dafny && chmod +x dafny", &wrapper]);
    assert!(install.current_dir(&folder.0).status().unwrap().success());

    let ran = folder.fix("a.dfy --write --dafny ./dafny", 2);
    assert!(ran.says("a.dfy was not written: it changed").stdout.contains("\n+  assert "));
    assert_eq!(folder.read("a.dfy"), "edited\n");
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn needs_dafny_4_ctrl_c_keeps_the_repairs_so_far_and_leaves_no_process_or_file() {
    use std::io::{BufRead, BufReader};
    use std::process::Stdio;

    use crate::support::{eventually, signal};

    fn descendants(process: &str) -> Vec<String> {
        let threads = fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
        let lists = threads.flat_map(|thread| fs::read_to_string(thread.path().join("children")));
        let children = lists.collect::<String>();
        children
            .split_whitespace()
            .flat_map(|c| [vec![c.to_owned()], descendants(c)])
            .flatten()
            .collect()
    }
    // A process that has ended has no command line, even before it is reaped.
    let is_alive =
        |id: &String| fs::read(format!("/proc/{id}/cmdline")).is_ok_and(|c| !c.is_empty());

    let folder = Folder::with(&[("a.dfy", &case("two-players")), ("b.dfy", &slow_program())]);
    let scratch = tempfile::tempdir().unwrap();
    let mut command = folder.command("fix a.dfy b.dfy --write");
    command.env("TMPDIR", scratch.path()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut steps = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(steps.any(|step| step.unwrap() == "Checking b.dfy"));
    let started = descendants(&child.id().to_string());
    assert!(started.iter().any(is_alive));

    signal(&child, "INT");
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(130));
    assert!(output.stdout.starts_with(b"--- a/a.dfy"));
    assert_eq!(folder.read("a.dfy"), case("two-players"));
    eventually("Dafny and Z3 have ended", async || !started.iter().any(is_alive)).await;
    let left: Vec<_> = fs::read_dir(&scratch).unwrap().flatten().map(|it| it.file_name()).collect();
    assert!(!left.iter().any(|name| name.to_string_lossy().contains("laurel")), "{left:?}");
}
