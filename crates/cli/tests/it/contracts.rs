use axum::{Json, Router};
use serde_json::{Value, json};

use crate::folder::{Folder, Ran};
use crate::support::{from_xtask, mock};

const SHARE: &str =
    "method Share(total: int, heads: int) returns (each: int)\n{\n  each := total / heads;\n}\n";
const COLDEST: &str = include_str!("../../../../static/contracts/example.dfy");

fn member(ran: &Ran, index: usize) -> Value {
    ran.json()["files"][0]["members"][index].clone()
}

fn gap(clauses: &str) -> String {
    format!(
        "method Gap(a: int, b: int) returns (d: int)\n  {clauses}\n{{\n  d := if a < b then b - a else a - b;\n}}\n"
    )
}

#[test]
fn a_contract_is_written_only_when_asked_and_in_the_files_own_style() {
    let saved = format!("\u{feff}// café\n{SHARE}").replace('\n', "\r\n").replace("  ", "\t");
    let folder = Folder::with(&[("a.dfy", &saved)]);
    folder.run("contracts a.dfy", 0).says("No file was changed.");
    assert_eq!(folder.read("a.dfy"), saved);

    folder.run("contracts a.dfy --write", 0).says("(100%)");
    let clauses = "\trequires heads != 0\r\n\tensures each == total / heads\r\n{";
    assert_eq!(folder.read("a.dfy"), saved.replace('{', clauses));
    assert_eq!(folder.run("contracts a.dfy", 0).says("its own contract is proved").stdout, "");
}

#[test]
fn needs_dafny_4_a_loop_gets_its_invariants_and_a_weak_contract_its_score() {
    let folder = Folder::with(&[("a.dfy", COLDEST)]);
    let ran = folder.run("contracts a.dfy --write --json", 0);
    let (coldest, distance) = (member(&ran, 0), member(&ran, 1));
    assert_eq!(coldest["added"]["requires"].as_array().unwrap().len(), 1);
    assert_eq!(coldest["strength"]["rejected"], coldest["strength"]["mutants"]);
    assert_eq!(distance["status"], "verified");
    assert!(distance["strength"]["survivor"].is_object());
    assert!(folder.read("a.dfy").contains("invariant"));
    assert_eq!(folder.fix("a.dfy", 0).stdout, "");
}

#[test]
fn needs_dafny_4_functions_and_members_of_classes_get_contracts_and_frames() {
    let text = "function Head(s: seq<int>): int { s[0] }
class Till {
  var cash: int
  method Take(n: int) { cash := cash + n; }
}
class Diary {
  var pages: nat
  ghost var Days: seq<int>
  ghost predicate Valid() reads this { pages == |Days| }
  method Write(day: int) requires Valid() modifies this { pages, Days := pages + 1, Days + [day]; }
}
";
    let ran = Folder::with(&[("a.dfy", text)]).run("contracts a.dfy --json", 0);
    assert_eq!(member(&ran, 0)["added"]["requires"], json!(["0 < |s|"]));
    let take = json!({ "requires": [], "frame": ["this"], "ensures": ["cash == old(cash) + n"] });
    assert_eq!(member(&ran, 1)["added"], take);
    let members = ran.json()["files"][0]["members"].as_array().unwrap().clone();
    let write = members.iter().find(|member| member["name"] == "Diary.Write").unwrap();
    let ensures = write["added"]["ensures"].as_array().unwrap();
    for clause in ["Valid()", "Days == old(Days) + [day]"] {
        assert!(ensures.contains(&json!(clause)), "{ensures:?}");
    }
}

#[test]
fn a_precondition_that_breaks_a_caller_is_shown_and_not_written() {
    let text = format!("{SHARE}method Main() {{ var x := Share(1, 0); }}\n");
    let folder = Folder::with(&[("a.dfy", &text)]);
    let ran = folder.run("contracts a.dfy --write", 1);
    ran.says("its caller Main no longer verifies").says("cannot be written: Main would not verify");
    assert!(ran.stdout.contains("+  requires"));
    assert_eq!(folder.read("a.dfy"), text);
}

#[test]
fn needs_dafny_4_a_caller_gets_its_contract_after_its_callee_so_that_all_of_it_verifies() {
    let text = "method Outer(n: int) returns (r: int) { r := Inner(n); r := 3; }\n\
                method Inner(n: int) returns (r: int) { r := 12 / n; }\n";
    let folder = Folder::with(&[("a.dfy", text)]);
    let ran = folder.run("contracts a.dfy --write --json", 0);
    assert_eq!(member(&ran, 0)["name"], "Outer");
    assert_eq!(member(&ran, 0)["added"]["requires"], member(&ran, 1)["added"]["requires"]);
    assert_eq!(folder.fix("a.dfy --json", 0).members(), ["Outer verified", "Inner verified"]);
}

#[test]
fn a_contract_that_rests_on_a_failing_callee_is_conditional() {
    let text = "method One() returns (r: int) ensures r == 1 { r := 2; }\n\
                method User() returns (r: int) ensures r == 1 { r := One(); }\n";
    let ran =
        Folder::with(&[("a.dfy", text)]).run("contracts a.dfy --member User --reference a.dfy", 0);
    ran.says("User: its own contract is conditionally proved")
        .says("It leans on `One`, which is not proved.");
}

#[test]
fn needs_dafny_4_each_class_of_contract_is_told_apart() {
    let exact = "ensures d >= 0 && (d == a - b || d == b - a)";
    let cases = [
        ("ensures d == if a >= b then a - b else b - a", exact, "equivalent", 0),
        ("ensures d >= 0", exact, "weaker", 0),
        (exact, "ensures d >= 0", "stronger_valid", 0),
        ("ensures d > 0", "ensures d >= 0", "stronger_invalid", 1),
        ("ensures d >= a - b", "ensures d >= b - a", "unrelated", 0),
    ];
    let named = |text: String, index: usize| text.replace("Gap", &format!("Gap{index}"));
    let own: String = cases.iter().enumerate().map(|(n, it)| named(gap(it.0), n)).collect();
    let other: String = cases.iter().enumerate().map(|(n, it)| named(gap(it.1), n)).collect();
    let folder = Folder::with(&[("a.dfy", &own), ("b.dfy", &other)]);
    let ran = folder.run("contracts a.dfy --reference b.dfy --json", 1);
    for (index, (_, _, relation, unproved)) in cases.into_iter().enumerate() {
        let found = member(&ran, index);
        assert_eq!(found["comparison"]["postcondition"]["relation"], relation);
        assert_eq!(found["status"], ["verified", "unproved"][unproved]);
    }
    ran.says("It allows the outcome `d == ");
}

#[test]
fn needs_dafny_4_what_is_neither_proved_nor_refuted_is_undecided() {
    let (own, other) = (gap("requires a != 987654321 * b + 55555"), gap(""));
    let own = own.replace("55555", "55555 || b * b * b < 1000000 ensures true");
    let folder = Folder::with(&[("a.dfy", &own), ("b.dfy", &other)]);
    let ran = folder.run("contracts a.dfy --reference b.dfy --json", 0);
    assert_eq!(member(&ran, 0)["comparison"]["precondition"]["relation"], "undecided");
}

#[test]
fn bad_input_is_named() {
    let folder = Folder::with(&[
        ("a.dfy", &gap("ensures true")),
        ("b.dfy", &gap("").replace("a: int", "a: nat")),
        ("c.dfy", "lemma L() {}\nmethod M(x: int) { y := 1; }"),
    ]);
    folder.run("contracts a.dfy --reference b.dfy", 2).says("Gap has other parameters");
    folder.run("contracts a.dfy --reference c.dfy", 2).says("There is no `Gap`");
    folder.run("contracts c.dfy", 2).says("c.dfy:2: unresolved identifier: y");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_models_faulty_clauses_are_mended_or_dropped_and_never_trusted() {
    let content = "requires false\nrequires heads > 100\nensures (\\result == total / heads\n\
        ensures each > total\nensures Fair(each)\nensures each == true\nensures each == each";
    let reply = json!({ "choices": [{ "message": { "role": "assistant", "content": content } }] });
    let url = mock(Router::new().fallback(Json(reply))).await;
    let folder = Folder::with(&[("a.dfy", SHARE)]);
    let ran = folder.run(&format!("contracts a.dfy --json --model openai:m --model-url {url}"), 0);
    let found = member(&ran, 0);
    assert_eq!(found["added"]["requires"], json!(["heads != 0"]));
    assert_eq!(found["added"]["ensures"], json!(["each == total / heads"]));
    let kinds: Vec<&Value> =
        found["flaws"].as_array().unwrap().iter().map(|it| &it["kind"]).collect();
    assert_eq!(kinds, ["omitted_symbol", "misused_result", "invented_name", "mismatched_types"]);
}

#[test]
fn needs_ollama_a_real_model_is_asked() {
    let url = from_xtask("LAUREL_TEST_OLLAMA");
    let folder = Folder::with(&[("a.dfy", SHARE)]);
    let ran = folder.run(&format!("contracts a.dfy --json --model ollama:smollm2 --max-reply-tokens 16 --time-limit 1800 --model-timeout 900 --model-url {url}"), 0);
    assert_eq!(member(&ran, 0)["model_failure"], Value::Null);
    assert_eq!(member(&ran, 0)["status"], "proposed");
}

#[test]
fn the_benchmark_prints_the_table_of_classes() {
    let text = SHARE.replace("\n{", "\n  requires heads > 0\n  ensures each == total / heads\n{");
    let ran = Folder::with(&[("a.dfy", &text)]).run("bench contracts a.dfy", 0);
    let row = |name| ran.stdout.lines().find(|it| it.starts_with(name)).unwrap().split_whitespace();
    assert!(ran.stdout.contains("Those of 1 (100%) are proved at least as good"));
    assert!(row("Precondition").skip(1).take(2).eq(["0.0%", "100.0%"]));
    assert!(row("Postcondition").skip(1).take(2).eq(["100.0%", "0.0%"]));
}
