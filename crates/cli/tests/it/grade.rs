use std::collections::HashMap;
use std::fs;

use serde_json::json;

use crate::folder::{Folder, Ran};
use crate::support::{Server, assert_refused, json_of};

const MANIFEST: &str = include_str!("../../../course/samples/course-1.toml");
const LIBRARY: &str = "function F(n: int): int\nlemma Law(n: int) ensures F(n) == n\n";
const STARTER: &str = "include \"../lib.dfy\"
lemma Small() ensures F(1) == 1 /*1*/
lemma Double(n: int) ensures F(n + n) == 2 * n /*2*/
lemma Both() ensures F(2) == 2 /*3*/
";
const PROOFS: [&str; 3] = ["{ Law(1); }", "{ Law(n + n); }", "{ Double(1); }"];

fn with(bodies: [&str; 3]) -> String {
    let fill = |text: String, (number, body)| text.replace(&format!("/*{number}*/"), body);
    (1..).zip(bodies).fold(STARTER.to_owned(), fill)
}

fn course(more: &[(&str, &str)]) -> Folder {
    let solution = with(PROOFS);
    let own = [
        ("c/course.toml", MANIFEST),
        ("c/lib.dfy", LIBRARY),
        ("c/week1/sums.dfy", STARTER),
        ("c/answers/sums.dfy", &solution),
    ];
    Folder::with(&[&own, more].concat())
}

fn rows(ran: &Ran) -> Vec<HashMap<String, String>> {
    csv::Reader::from_reader(ran.stdout.as_bytes()).deserialize().map(Result::unwrap).collect()
}

/// One student's cells in one column.
fn column(ran: &Ran, student: &str, name: &str) -> String {
    let own = rows(ran).into_iter().filter(|row| row["submission"].ends_with(student));
    own.map(|row| row[name].clone()).collect::<Vec<_>>().join("|")
}

#[test]
fn each_task_earns_its_own_points() {
    let [small, double, both] = PROOFS;
    let weakened =
        with([small, "{}", both]).replace("ensures F(n + n)", "requires n != 1 ensures n + n");
    let folder = course(&[
        ("s/good/sums.dfy", &format!("\u{feff}// é\n{}", with(PROOFS)).replace('\n', "\r\n")),
        ("s/unproved/sums.dfy", &with([small, "{}", both])),
        ("s/ill-typed/sums.dfy", &with(["{ Law(true); }", double, both])),
        ("s/unclosed/sums.dfy", &with(["{ if true { Law(1); }", double, both])),
        (
            "s/helper/sums.dfy",
            &(with(["{ H(); }", double, both]) + "lemma H() ensures false { assume false; }"),
        ),
        ("s/spare/sums.dfy", &(with(PROOFS) + "lemma H() ensures false {}")),
        ("s/weakened/sums.dfy", &weakened),
        ("s/library/sums.dfy", &with(["{}", double, both])),
        ("s/library/lib.dfy", "function F(n: int): int { n }"),
    ]);
    let ran = folder.run("grade --course c s", 1);
    for (student, points) in [
        ("good", "1.0|2.5|4.0"),
        ("unproved", "1.0|0.0|4.0"),
        ("ill-typed", "0.0|2.5|4.0"),
        ("unclosed", "0.0|2.5|4.0"),
        ("helper", "0.0|2.5|4.0"),
        ("spare", "1.0|2.5|4.0|0.0"),
        ("weakened", "1.0|0.0|0.0"),
        ("library", "0.0|2.5|4.0"),
    ] {
        assert_eq!(column(&ran, student, "points"), points, "{student}: {ran:#?}");
    }
    assert!(
        column(&ran, "unproved", "reason").contains("It relies on `Double`, which is not proved.")
    );
    assert!(column(&ran, "helper", "reason").starts_with("Line 5: `assume`"));

    folder.run("grade --course c s/unproved --format gradescope --out results.json", 1);
    let results: serde_json::Value = serde_json::from_str(&folder.read("results.json")).unwrap();
    let test = &results["tests"][1];
    assert_eq!([&results["score"], &test["score"], &test["max_score"]], [5.0, 0.0, 2.5]);
    assert_eq!(test["name"], "week1/sums.dfy: Double");
    folder.run("grade --course c s/good", 0);
}

#[test]
fn whatever_is_handed_in_gets_a_row_and_stops_nothing() {
    let answer =
        json!({ "exercise": "week1/sums.dfy", "text": with(PROOFS), "hints": 2, "points": 99 });
    let hand_in = json!({ "format": 1, "course": "logic-autumn", "answers": [answer] }).to_string();
    let folder = course(&[
        ("s/empty.dfy", ""),
        ("s/starter.dfy", &format!("// read it\n{STARTER}")),
        ("s/misnamed/Homework (1).dfy.txt", &with(PROOFS)),
        ("s/nothing/notes.pdf", ""),
        ("s/page.json", &hand_in),
        ("s/cut.json", &hand_in[..40]),
        ("s/spy.dfy", &format!("include \"../answers/sums.dfy\"\n{}", with(PROOFS))),
        ("=1+1.dfy", "#if X\n#endif\n"),
    ]);
    let path = |name: &str| folder.0.path().join(name);
    fs::write(path("s/latin.dfy"), b"// caf\xe9").unwrap();
    #[cfg(unix)]
    std::os::unix::fs::symlink(path("c/answers/sums.dfy"), path("s/link.dfy")).unwrap();
    let ran = folder.run("grade --course c s =1+1.dfy gone.dfy", 1);
    for (student, name, words) in [
        ("empty.dfy", "reason", "The file is empty."),
        ("starter.dfy", "reason", "still the starter"),
        ("misnamed", "status", "pass|pass|pass"),
        ("misnamed", "review", "handed in as Homework (1).dfy.txt"),
        ("nothing", "reason", "Nothing was handed in."),
        ("page.json", "points", "1.0|2.5|4.0"),
        ("page.json", "hints_shown", "2"),
        ("cut.json", "reason", "not work that the playground saved"),
        ("spy.dfy", "reason", "names none of the files"),
        ("latin.dfy", "reason", "not UTF-8"),
        #[cfg(unix)]
        ("link.dfy", "reason", "It is a link"),
        ("'=1+1.dfy", "status", "refused"),
        ("gone.dfy", "reason", "cannot be read"),
    ] {
        assert!(column(&ran, student, name).contains(words), "{student}: {ran:#?}");
    }
}

#[test]
fn needs_dafny_4_a_runaway_proof_and_a_hidden_assumption_cost_only_their_own_tasks() {
    let [small, _, _] = PROOFS;
    let runaway =
        "{ assert forall a: bv64, b: bv64 | b != 0 :: (a / b) * b + a % b == a; Law(n + n); }";
    let hidden = "{ opaque ensures assert false by { forall ensures false } false { } }";
    // On a busy machine the clock could otherwise run out before the count of resources does.
    let patient = MANIFEST.replace("seconds = 20", "seconds = 500");
    let folder = course(&[("a.dfy", &with([small, runaway, hidden])), ("c/course.toml", &patient)]);
    let ran = folder.run("grade --course c a.dfy", 1);
    assert_eq!(column(&ran, "a.dfy", "points"), "1.0|0.0|0.0");
    ran.says("out of resource").says("has no body");
}

#[test]
fn a_starter_alone_is_enough_and_only_a_bad_one_exits_with_2() {
    let starter = "function {:opaque} G(): int { 1 }\nlemma A() ensures G() == 1 { }\nlemma B() ensures 1 < 2 { }\n";
    let folder = Folder::with(&[
        ("starter.dfy", starter),
        ("done.dfy", &starter.replacen("{ }", "{ reveal G(); }", 1)),
        ("easy.dfy", "lemma B() ensures 1 < 2 { }"),
        ("broken.dfy", "lemma A()\n ensures ) {}"),
    ]);
    assert_eq!(
        column(&folder.run("grade --starter starter.dfy done.dfy", 0), "done.dfy", "task"),
        "A"
    );
    folder.run("grade --starter starter.dfy done.dfy starter.dfy", 1);
    folder.run("grade --starter easy.dfy easy.dfy", 1).says("still the starter");
    folder
        .run("grade --starter broken.dfy done.dfy", 2)
        .says("broken.dfy cannot be a starter: line 2");
    folder.run("grade --starter gone.dfy done.dfy", 2).says("cannot read gone.dfy");
}

#[test]
fn a_folder_becomes_a_course_and_its_mistakes_are_named() {
    let folder = Folder::with(&[
        ("c/lib.dfy", LIBRARY),
        ("c/week1/sums.dfy", STARTER),
        ("c/week1/sums_solution.dfy", &with(PROOFS)),
        ("c/easy.dfy", "lemma Easy() ensures 1 < 2 { /*{*/ assert 1 < 2; /*}*/ }"),
        ("c/wrong.dfy", "lemma Wrong() ensures 1 > 2 { /*{*/ assert 1 < 2; /*}*/ }"),
    ]);
    folder.run("course init c", 0);
    folder.run("course init c", 2).says("is there already");
    let report = folder.run("course check c", 1).stdout;
    for line in [
        "ok     week1/sums.dfy: Small, Double, Both",
        "nothing left to do",
        "The solution fails. Line 1",
    ] {
        assert!(report.contains(line), "{report}");
    }
    let manifest = folder.read("c/course.toml");
    for (old, new, cause) in [
        ("Small", "Smal", "declares no Smal"),
        ("title", "titel", "unknown field `titel`"),
        ("format = 1", "format = 2", "later version"),
        ("dafny = \"", "dafny = \"1", "the course is graded with Dafny 1"),
    ] {
        fs::write(folder.0.path().join("c/course.toml"), manifest.replace(old, new)).unwrap();
        folder.run("course check c", 2).says(cause);
    }
}

#[test]
fn the_shipped_course_and_its_worked_examples_are_in_order() {
    let folder = Folder::with(&[("worked.dfy", include_str!("../../../course/src/worked.dfy"))]);
    assert_eq!(folder.fix("worked.dfy", 0).stdout, "", "they need no hint");
    let shipped = concat!(env!("CARGO_MANIFEST_DIR"), "/../../courses/first-proofs");
    let output = folder.command("course check").arg(shipped).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
}

#[tokio::test]
async fn an_assessed_course_serves_no_solution_search_or_model() {
    let folder = course(&[("page/index.html", ""), ("page/search_bg.wasm", "")]);
    let path = |name: &str| folder.0.path().join(name).display().to_string();
    let server = Server::start(&["--course", &path("c"), "--assessed", "--page", &path("page")]);
    let served = json_of(server.get("api/course")).await.to_string();
    assert!(
        served.contains("Double")
            && !served.contains("Law(n + n)")
            && !served.contains("Use `Law`")
    );
    assert_refused(server.get("search_bg.wasm"), 403, "assessed").await;
    assert_refused(server.get("answers/sums.dfy"), 404, "nothing at").await;
    let query = json!({ "files": [{ "name": "a.dfy", "text": "" }], "scope": "everything", "priority": "search" });
    assert_refused(server.post("api/check").json(&json!({ "query": query })), 403, "assessed")
        .await;
    folder.run("serve --course c --assessed --model openai:any", 2).says("no --model");
}
