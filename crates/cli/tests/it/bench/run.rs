use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::http::StatusCode;
use axum::routing::post;
use axum::{Json, Router};
use serde_json::{Value, json};
use tempfile::tempdir;

use super::{bench, results, write};
use crate::support::mock;

const NEEDED: &str = "assert xs[..|xs|] == xs;";
const SPARE: &str = "assert |xs| >= 0;";

/// Saved as some editors do, which moves every offset.
fn basket() -> String {
    let text = format!(
        "\u{feff}// Café prices.
function Total(xs: seq<int>): int {{ if xs == [] then 0 else xs[0] + Total(xs[1..]) }}
lemma Whole(xs: seq<int>)
\tensures Total(xs[..|xs|]) == Total(xs)
{{
\t{SPARE}
\t{NEEDED}
}}
"
    );
    text.replace('\n', "\r\n")
}

/// Writes a list that cuts each of `cuts` from the basket.
fn list(folder: &Path, codebase: &str, cuts: &[&str]) {
    let text = basket();
    let rows = cuts.iter().map(|cut| {
        let start = text.find(cut).unwrap();
        format!("basket.dfy\t{start}\t{}\n", start + cut.len())
    });
    write(folder, "shop/basket.dfy", &text);
    write(folder, "shop.tsv", &format!("file\tstart\tend\n{}", rows.collect::<String>()));
    write(folder, "shop.toml", &format!("format = 1\n[codebases.shop]\n{codebase}"));
}

fn field(records: &[Value], name: &str) -> Value {
    records.iter().map(|record| record[name].clone()).collect()
}

#[test]
fn needs_dafny_4_a_mined_list_runs_and_resumes() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    write(folder, "shop/basket.dfy", &basket());
    write(folder, "shop/wrong.dfy", "lemma Wrong(x: int) { assert x > 0; }");
    let mined = bench(folder, "mine shop --out shop.tsv", 0);
    assert!(mined.contains("T0   basket.dfy:7  Whole"), "{mined}");
    assert!(mined.contains("skipped Wrong: it does not verify"), "{mined}");
    assert!(mined.contains("1 of 2 assertions are tasks"), "{mined}");
    assert!(bench(folder, "mine shop --out shop.tsv", 2).contains("exists already"));

    let run = "run shop.tsv --max-checks 60 --out results.jsonl";
    assert!(bench(folder, run, 0).contains("1 of 1 solved"));
    let resumed = bench(folder, run, 0);
    assert!(resumed.contains("1 done, 0 left") && resumed.contains("1 of 1 solved"), "{resumed}");
    let [record] = &results(&folder.join("results.jsonl"))[..] else { panic!("not one result") };
    assert_eq!((&record["member"], &record["placeholder"]), (&json!("Whole"), &json!(true)));
    assert_eq!(record["rank"], record["hints"][0]["rank"]);
    assert!(record["hints"][0]["origin"]["synthesiser"].is_string(), "{record}");
    assert_eq!(fs::read_to_string(folder.join("shop/basket.dfy")).unwrap(), basket());

    write(folder, "shop/basket.dfy", &basket().replace("prices", "prizes"));
    assert!(bench(folder, run, 2).contains("basket.dfy has changed since the list was made"));
}

#[test]
fn needs_dafny_4_only_a_repair_within_the_budget_counts() {
    let folder = tempdir().unwrap();
    list(folder.path(), "", &[SPARE, NEEDED]);
    bench(folder.path(), "run shop.tsv --max-checks 1 --out results.jsonl", 0);
    let records = results(&folder.path().join("results.jsonl"));
    assert_eq!(field(&records, "status"), json!(["passes_without", "out_of_checks"]));
    // The search for a cause asks once more, for the solver's model.
    assert_eq!(field(&records, "checks"), json!([1, 2]));
}

#[test]
fn needs_dafny_4_a_whole_file_is_not_solved_while_a_member_fails() {
    let folder = tempdir().unwrap();
    list(folder.path(), "whole_file = true", &[NEEDED]);
    write(folder.path(), "shop/basket.dfy", &(basket() + "lemma No(x: int) ensures x > 0 {}"));
    bench(folder.path(), "run shop.tsv --max-checks 25 --out results.jsonl", 0);
    let record = &results(&folder.path().join("results.jsonl"))[0];
    assert!(record["status"] != "solved" && record["rank"].is_null(), "{record}");
    assert_eq!(record["hints"][0]["member"], "Whole");
}

#[test]
fn needs_dafny_4_a_cut_body_and_a_tip_problem_are_tasks_whose_patches_can_be_read() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    list(folder, "whole_file = true", &[&format!("\r\n\t{SPARE}\r\n\t{NEEDED}\r\n")]);
    write(folder, "shop/sum.smt2", "\u{feff}(prove (forall ((x Int)) (= (+ x 0) x)))\r\n");
    write(folder, "sums.tsv", "id\tfile\tunaided\nsum\tsum.smt2\t1\n");
    let codebase = "folder = 'shop'\nwhole_file = true\ncount_unaided = true";
    write(folder, "sums.toml", &format!("format = 1\n[codebases.sums]\n{codebase}"));
    assert!(bench(folder, "run sums.tsv --skip-unaided", 2).contains("no task meets"));

    let printed = bench(folder, "run shop.tsv sums.tsv --max-checks 60 --patches out", 0);
    assert!(printed.contains("shop (synthesiser, 60 checks): 1 of 1 solved"), "{printed}");
    assert!(printed.contains("1 of 1 solved, 1 by Dafny alone"), "{printed}");
    let read = |name: &str| fs::read_to_string(folder.join("out").join(name)).unwrap();
    assert!(read("shop/0.dfy").contains("assert") && !read("shop/0.dfy").contains(SPARE));
    assert!(read("shop/0.diff").starts_with("--- 0.dfy\n+++ 0.dfy\n@@"));
    assert_eq!(read("sums/sum.dfy"), "lemma Goal(x: int)\n  ensures (x + 0) == x\n{\n}\n");
    assert_eq!(read("sums/sum.diff"), "");
}

#[test]
fn needs_dafny_4_a_member_that_dafny_skips_does_not_pass() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    list(folder, "", &[]);
    write(folder, "shop/a.dfy", "lemma {:verify false} No() ensures false { assert true; }");
    write(folder, "shop.tsv", "file\tstart\tend\na.dfy\t43\t55\n");
    assert!(bench(folder, "run shop.tsv", 1).contains("Dafny gave no verdict on No"));
}

#[tokio::test(flavor = "multi_thread")]
async fn needs_dafny_4_a_task_that_the_model_failed_is_tried_again() {
    let requests = Arc::new(AtomicUsize::new(0));
    let reply = async move || match requests.fetch_add(1, Ordering::SeqCst) {
        0 => Err(StatusCode::UNAUTHORIZED),
        _ => Ok(Json(json!({ "choices": [{ "message": { "content": NEEDED } }] }))),
    };
    let url = mock(Router::new().fallback(post(reply))).await;
    let folder = tempdir().unwrap();
    list(folder.path(), "", &[NEEDED]);
    let run = format!(
        "run shop.tsv --model openai:mock --model-url {url} --attempts 1 --synthesiser off \
         --variant placeholder,similar-examples --max-checks 9 --out results.jsonl"
    );
    bench(folder.path(), &run, 1);
    bench(folder.path(), &run, 0);
    let records = results(&folder.path().join("results.jsonl"));
    assert_eq!(field(&records, "status"), json!(["error", "solved", "solved"]));
    assert_eq!(records[2]["setup"]["model"]["variant"], "placeholder");
    assert_eq!(records[2]["hints"][0]["origin"], json!({ "model": 1 }));
}

#[test]
fn bad_input_is_named_before_anything_runs() {
    let folder = tempdir().unwrap();
    let refuses = |arguments: &str, cause: &str| {
        let printed = bench(folder.path(), &format!("run shop.tsv{arguments}"), 2);
        assert!(printed.contains(cause), "{printed}");
    };
    refuses("", "cannot read shop.tsv");
    list(folder.path(), "dafny = \"4.0.99\"", &[NEEDED]);
    refuses("", "needs Dafny 4.0.99");
    refuses(" --id X", "no task has the id X");
    refuses(" --variant all", "needs a --model");
    refuses(" --any-version --checkouts elsewhere", "must hold the files");
    refuses(" --any-version --out shop.toml", "shop.toml:1 is not a result");
    list(folder.path(), "", &["Total(xs)"]);
    refuses("", "basket.dfy has no assertion at bytes");
}

#[test]
fn needs_dafny_4_scale_compares_one_copy_with_several_and_changes_nothing() {
    let (folder, broken) = (tempdir().unwrap(), basket().replace(NEEDED, ""));
    let folder = folder.path();
    write(folder, "shop/basket.dfy", &broken);
    let printed = bench(folder, "scale shop --copies 2 -- --write", 0);
    assert!(printed.contains("copy-1/basket.dfy") && printed.contains("2 copies"), "{printed}");
    let memory = printed.lines().find_map(|line| line.strip_prefix("Peak memory (MiB)")).unwrap();
    assert!(memory.split_whitespace().all(|it| it.parse::<f64>().unwrap() > 0.0), "{printed}");
    assert_eq!(fs::read_to_string(folder.join("shop/basket.dfy")).unwrap(), broken);

    assert!(bench(folder, "scale shop -- --member Absent", 2).contains("no member named Absent"));
    assert!(bench(folder, "scale shop/basket.dfy", 2).contains("not a folder"));
}
