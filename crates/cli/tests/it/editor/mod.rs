//! `laurel lsp`, with a plain client and with Neovim.

use std::fs;

use laurel_testing::Editor;
use serde_json::{Value, json};

use crate::folder::{Folder, case};
use crate::support::{NEEDS_A_HINT, caller_of_laurel, from_xtask, laurel, warm_laurel};

const CONTENT_MODIFIED: i32 = -32801;
const REQUEST_CANCELLED: i32 = -32800;

fn editor_in(folder: &Folder) -> Editor {
    Editor::start(warm_laurel().arg("lsp").current_dir(&folder.0), folder.0.path())
}

fn titles(actions: &[Value]) -> Vec<&str> {
    actions.iter().map(|action| action["title"].as_str().unwrap()).collect()
}

/// The next diagnostics that are not empty.
fn diagnostics(editor: &mut Editor) -> Value {
    editor.wait_for(|message| message["params"]["diagnostics"][0].is_object())["params"].take()
}

/// Chooses the action whose title starts with `words`, and makes the edit that the server asks for.
fn run_command(editor: &mut Editor, name: &str, member: &str, words: &str) {
    let actions = editor.actions(name, member);
    let chosen = actions.iter().find(|action| action["title"].as_str().unwrap().starts_with(words));
    let id = editor.ask("workspace/executeCommand", chosen.unwrap()["command"].clone());
    assert_eq!(editor.answer(id).get("error"), None);
    let request = editor.unread.iter().position(|it| it["method"] == "workspace/applyEdit");
    let request = editor.unread.remove(request.unwrap_or_else(|| panic!("{:#?}", editor.unread)));
    editor.apply(name, &request["params"]["edit"]);
}

#[test]
fn needs_dafny_4_a_repair_fits_the_unsaved_text_and_its_project() {
    // The lemma resolves only with the project's option, and with the unsaved text of the other file.
    let folder = Folder::with(&[
        ("dfyconfig.toml", "[options]\nfunction-syntax = \"3\"\n"),
        ("é base.dfy", "const saved := 1"),
    ]);
    let mut editor = editor_in(&folder);
    editor.write("é base.dfy", "function method F(s: seq<int>): int\n");
    let text = "/* 😀 */ lemma Padded(s: seq<int>)\r\n\tensures F(s + []) == F(s)\r\n{\r\n} // 😀";
    editor.write("new [1].dfy", text);
    let actions = editor.actions("new [1].dfy", "ensures");
    assert_eq!(titles(&actions), ["Add `assert s + [] == s;` (verified)"]);
    let published = diagnostics(&mut editor);
    assert_eq!(published["version"], 1);
    assert_eq!(
        published["diagnostics"][0]["range"]["start"],
        json!({ "line": 0, "character": 15 })
    );
    for kind in ["begin", "end"] {
        editor.wait_for(|message| message["params"]["value"]["kind"] == kind);
    }

    // An edit of a file that the proof uses takes the repair back.
    editor.write("é base.dfy", "function method F(s: seq<int>): int { 0 }\n");
    assert!(editor.actions("new [1].dfy", "ensures").is_empty());
    editor.write("é base.dfy", "function method F(s: seq<int>): int\n");
    let actions = editor.actions("new [1].dfy", "ensures");
    editor.apply("new [1].dfy", &actions[0]["edit"]);
    assert_eq!(editor.text("new [1].dfy"), text.replace("{\r\n", "{\r\n\tassert s + [] == s;\r\n"));
    assert_eq!(editor.quit(), Some(0));
    assert!(!folder.0.path().join("new [1].dfy").exists());
}

#[test]
fn needs_dafny_4_a_change_on_disk_takes_a_repair_back() {
    let (function, lemma) = NEEDS_A_HINT.split_once('\n').unwrap();
    let folder = Folder::with(&[("base.dfy", function)]);
    let mut editor = editor_in(&folder);
    editor.write("a.dfy", &format!("include \"base.dfy\"\n{lemma}"));
    assert_eq!(titles(&editor.actions("a.dfy", "ensures")).len(), 1);
    fs::write(folder.0.path().join("base.dfy"), format!("{function} {{ 0 }}")).unwrap();
    assert!(editor.actions("a.dfy", "ensures").is_empty());

    fs::write(folder.0.path().join("dfyconfig.toml"), "includes = ").unwrap();
    assert!(editor.actions("a.dfy", "ensures").is_empty());
    let shown = editor.wait_for(|message| message["method"] == "window/showMessage");
    assert!(shown["params"]["message"].as_str().unwrap().contains("not a valid project file"));
}

#[test]
fn needs_dafny_4_a_cause_is_a_diagnostic_and_dafnys_errors_are_not() {
    let folder = Folder::with(&[]);
    let mut editor = editor_in(&folder);
    editor.write("a.dfy", "lemma Above(n: int)\n  ensures n + n >= n\n{\n}\n");
    let published = diagnostics(&mut editor);
    let [cause] = &published["diagnostics"].as_array().unwrap()[..] else { panic!("{published}") };
    assert!(cause["message"].as_str().unwrap().contains("n == -"), "{cause}");
    assert_eq!((&cause["severity"], &cause["source"]), (&json!(2), &json!("Laurel")));

    editor.write("a.dfy", "lemma Above(n: int");
    let cleared = editor.wait_for(|message| message["params"]["version"] == 2);
    assert_eq!(cleared["params"]["diagnostics"], json!([]));
}

#[test]
fn needs_dafny_4_a_request_waits_unless_it_is_automatic_and_ends_with_an_edit() {
    let folder = Folder::with(&[]);
    let mut editor = editor_in(&folder);
    editor.write("a.dfy", NEEDS_A_HINT);
    let edited = editor.ask_for_actions("a.dfy", "ensures", 1);
    editor.write("a.dfy", &format!("\n{NEEDS_A_HINT}"));
    let cancelled = editor.ask_for_actions("a.dfy", "ensures", 1);
    editor.notify("$/cancelRequest", json!({ "id": cancelled }));
    let automatic = editor.ask_for_actions("a.dfy", "ensures", 2);
    let unknown = editor.ask("textDocument/hover", json!({}));
    let malformed = editor.ask("textDocument/codeAction", json!({ "range": 1 }));
    for (id, code) in [
        (edited, CONTENT_MODIFIED),
        (cancelled, REQUEST_CANCELLED),
        (unknown, -32601),
        (malformed, -32602),
    ] {
        assert_eq!(editor.answer(id)["error"]["code"], code);
    }
    assert_eq!(editor.answer(automatic)["result"], json!([]));

    // The search goes on at the cursor, and its diagnostic has the editor ask again.
    assert_eq!(diagnostics(&mut editor)["version"], 2);
    let again = editor.ask_for_actions("a.dfy", "ensures", 2);
    let edit = editor.answer(again)["result"][0]["edit"].take();
    editor.apply("a.dfy", &edit);
    assert!(editor.text("a.dfy").ends_with("{\n  assert s + [] == s;\n}\n"));
}

#[test]
fn needs_dafny_4_trimming_and_contracts_are_commands() {
    let folder = Folder::with(&[]);
    let mut editor = editor_in(&folder);
    let plain = "lemma Plain(n: nat)\n  ensures n + 1 > 0\n{\n}\n";
    editor.write("a.dfy", &plain.replace("{\n", "{\n  assert n >= 0;\n"));
    run_command(&mut editor, "a.dfy", "Plain", "Remove the assertions that Plain");
    assert_eq!(editor.text("a.dfy"), plain);

    editor.write("a.dfy", "method Next(x: int) returns (y: int)\n{\n  y := x + 1;\n}\n");
    run_command(&mut editor, "a.dfy", "Next", "Propose a contract for Next");
    assert!(editor.text("a.dfy").contains("ensures y == x + 1"), "{}", editor.text("a.dfy"));
}

#[test]
fn a_dafny_that_cannot_be_found_is_told_in_the_editor() {
    let folder = Folder::with(&[]);
    let mut editor =
        Editor::start(laurel().args(["lsp", "--dafny", "/no/such/dafny"]), folder.0.path());
    let shown = editor.wait_for(|message| message["method"] == "window/showMessage");
    assert!(shown["params"]["message"].as_str().unwrap().contains("/no/such/dafny"), "{shown}");
    assert_eq!(editor.quit(), Some(2));
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn needs_dafny_4_no_process_outlives_an_editor_that_goes_in_the_middle_of_a_check() {
    let folder = Folder::with(&[]);
    let scratch = folder.0.path();
    // Whatever the server starts inherits this.
    let variable = format!("TMPDIR={}", scratch.display());
    let processes = || {
        let all = fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path());
        let ours = all.filter(|it| {
            fs::read_to_string(it.join("environ")).is_ok_and(|all| all.contains(&variable))
        });
        ours.flat_map(|process| fs::read_to_string(process.join("comm"))).collect::<String>()
    };
    let mut editor = Editor::start(laurel().arg("lsp").env("TMPDIR", scratch), scratch);
    editor.write("a.dfy", &crate::support::slow_program());
    crate::support::eventually("Z3 runs", async || processes().contains("z3")).await;
    drop(editor);
    let has_folder = || {
        let mut names = fs::read_dir(scratch).unwrap().flatten().map(|entry| entry.file_name());
        names.any(|name| name.as_encoded_bytes().starts_with(b"laurel-"))
    };
    let is_clean = async || processes().is_empty() && !has_folder();
    crate::support::eventually("nothing is left", is_clean).await;
}

#[test]
fn needs_neovim_a_broken_lemma_becomes_a_verified_one() {
    let folder = Folder::with(&[("a.dfy", "")]);
    let root = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
    let mut neovim = caller_of_laurel(from_xtask("LAUREL_TEST_NEOVIM"));
    neovim.args([
        "--headless",
        "--clean",
        "-n",
        "-u",
        &format!("{root}/editors/neovim/laurel.lua"),
    ]);
    neovim.args([
        "-l",
        &format!("{root}/crates/cli/tests/it/editor/neovim.lua"),
        "a.dfy",
        &case("two-players"),
    ]);
    let output =
        neovim.current_dir(&folder.0).env("XDG_STATE_HOME", folder.0.path()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert!(
        folder.read("a.dfy").contains("  assert court == {home, away};\n"),
        "{}",
        folder.read("a.dfy")
    );
    folder.fix("a.dfy --check", 0).says("1 already verified");
}
