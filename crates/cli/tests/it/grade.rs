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

pub(crate) fn rows(ran: &Ran) -> Vec<HashMap<String, String>> {
    csv::Reader::from_reader(ran.stdout.as_bytes()).deserialize().map(Result::unwrap).collect()
}

/// One student's cells in one column.
pub(crate) fn column(ran: &Ran, student: &str, name: &str) -> String {
    let own = rows(ran).into_iter().filter(|row| row["submission"].ends_with(student));
    own.map(|row| row[name].clone()).collect::<Vec<_>>().join("|")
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
    #[cfg(unix)]
    let path = |name: &str| folder.0.path().join(name);
    #[cfg(unix)]
    std::os::unix::fs::symlink(path("c/answers/sums.dfy"), path("s/link.dfy")).unwrap();
    let ran = folder.run("grade --course c s =1+1.dfy --no-sandbox", 1);
    for (student, name, words) in [
        ("empty.dfy", "reason", "The file is empty."),
        ("starter.dfy", "reason", "still the starter"),
        ("misnamed", "status", "pass|pass|pass"),
        ("misnamed", "file", "Homework (1).dfy.txt"),
        ("nothing", "reason", "Nothing was handed in."),
        ("page.json", "points", "1.0|2.5|4.0"),
        ("page.json", "hints_shown", "2"),
        ("cut.json", "reason", "not work that the playground saved"),
        ("spy.dfy", "reason", "names none of the files"),
        #[cfg(unix)]
        ("link.dfy", "reason", "It is a link"),
        ("'=1+1.dfy", "status", "refused"),
    ] {
        assert!(column(&ran, student, name).contains(words), "{student}: {ran:#?}");
    }
    assert_eq!(column(&ran, "misnamed", "review"), "||");
    let ran = folder.run("grade --course c s gone.dfy --no-sandbox", 2);
    assert_eq!(ran.says("cannot read gone.dfy").stdout, "");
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
        column(
            &folder.run("grade --starter starter.dfy done.dfy --no-sandbox", 0),
            "done.dfy",
            "task"
        ),
        "A"
    );
    folder.run("grade --starter starter.dfy done.dfy starter.dfy --no-sandbox", 1);
    folder.run("grade --starter easy.dfy easy.dfy --no-sandbox", 1).says("still the starter");
    folder
        .run("grade --starter broken.dfy done.dfy --no-sandbox", 2)
        .says("broken.dfy cannot be a starter: line 2");
    folder.run("grade --starter gone.dfy done.dfy --no-sandbox", 2).says("cannot read gone.dfy");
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
    folder.run("course init c --no-sandbox", 0);
    folder.run("course init c --no-sandbox", 2).says("is there already");
    let report = folder.run("course check c --no-sandbox", 1).stdout;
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
        folder.run("course check c --no-sandbox", 2).says(cause);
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
    let with_model =
        format!("serve --course c --assessed --model openai:any --model-url {}", server.url);
    folder.run(&with_model, 2).says("no --model");
}
