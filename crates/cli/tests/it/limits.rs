//! Input at each stated limit and just past it, with `laurel` under a cap on memory and processor
//! time. The caps are far above what the work needs: they turn a runaway into a failure.

use std::fs;
use std::process::{Command, Output};

use laurel_core::source::SourceFile;
use laurel_share::{Snapshot, link};
use serde_json::{Value, json};

use crate::support::{COURSE, Server, assert_refused, laurel, lines_of, slow_program};

const MIB: usize = 1 << 20;

/// Dafny inherits the caps, and .NET's own limit on its heap is 2 GiB.
fn capped() -> Command {
    let (plain, mut shell) = (laurel(), Command::new("sh"));
    shell.args(["-c", r#"ulimit -d 3000000 && ulimit -t 150 && exec "$@""#, "sh"]);
    for (name, value) in plain.get_envs() {
        match value {
            Some(value) => shell.env(name, value),
            None => shell.env_remove(name),
        };
    }
    shell.arg(plain.get_program());
    shell
}

/// Exactly `size` bytes: as many `unit`s as fit, each with its number for `#`.
fn filled(before: &str, unit: &str, after: &str, size: usize) -> String {
    let mut text = before.to_owned();
    for next in (0..).map(|number| unit.replace('#', &number.to_string())) {
        if text.len() + next.len() + after.len() > size {
            break;
        }
        text += &next;
    }
    text += &" ".repeat(size - text.len() - after.len());
    text + after
}

fn repeated(unit: &str, count: usize) -> String {
    (0..count).map(|number| unit.replace('#', &number.to_string())).collect()
}

fn run_on(arguments: &[&str], name: &str, text: &str) -> (Option<i32>, String) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), text).unwrap();
    words(capped().args(arguments).arg(name).current_dir(&folder).output().unwrap())
}

fn words(Output { status, stdout, stderr }: Output) -> (Option<i32>, String) {
    (status.code(), String::from_utf8([stdout, stderr].concat()).unwrap())
}

#[track_caller]
fn assert_says((code, said): (Option<i32>, String), expected: i32, cause: &str) {
    assert!(code == Some(expected) && said.contains(cause), "{code:?} {said:.2000}");
}

async fn last_line(request: reqwest::RequestBuilder) -> Value {
    lines_of(request.send().await.unwrap()).await.pop().unwrap()
}

#[tokio::test]
async fn needs_soak_a_program_at_each_limit_is_checked_and_one_past_it_is_refused() {
    let server = Server::start_from(capped(), &["--workers=1"]);
    let ask = |files: Vec<SourceFile>, scope: Value| {
        server.post("api/check").json(&json!({ "query": { "files": files, "scope": scope } }))
    };
    let lemma = "lemma L() {}\n";
    let sized = |size| server.check(&filled(lemma, "// é\n", "", size));
    let nested = |depth| {
        server.check(&format!(
            "lemma L() ensures {}true{} {{}}",
            "(".repeat(depth),
            ")".repeat(depth)
        ))
    };
    let split = |count| {
        let file = |n| SourceFile::new(format!("{n}.dfy"), if n == 0 { lemma } else { "" });
        ask((0..count).map(file).collect(), json!("everything"))
    };
    let named = |count| {
        let names: Vec<_> = (1..count).map(|n| format!("L{n}")).chain(["L".into()]).collect();
        ask(vec![SourceFile::new("a.dfy", lemma)], json!({ "members": names }))
    };
    let padded = |size| {
        let query = json!({ "files": [{ "name": "a.dfy", "text": lemma }], "scope": "everything" });
        let body = filled(&json!({ "query": query }).to_string(), " ", "", size);
        server.post("api/check").header("content-type", "application/json").body(body)
    };
    let limits: [(&dyn Fn(usize) -> _, usize, u16); 5] = [
        (&sized, 2 * MIB, 422),
        (&nested, 128, 422),
        (&split, 200, 422),
        (&named, 512, 422),
        (&padded, 8 * MIB, 413),
    ];
    for (request, limit, status) in limits {
        let line = last_line(request(limit)).await;
        assert_eq!(line["report"]["members"][0]["verdict"], "proved", "at {limit}: {line}");
        assert_refused(request(limit + 1), status, &limit.to_string()).await;
    }
}

#[tokio::test]
async fn needs_soak_the_server_outlasts_the_dearest_programs_that_it_admits() {
    let server = Server::start_from(capped(), &["--workers=1", "--max-check-seconds=1"]);
    for (before, unit, after) in [
        ("", "lemma {:only} L#() {}\n", ""),
        ("const c := ", "a < ", "a"),
        ("lemma L() {", "assert é#; ", "}"),
    ] {
        let line = last_line(server.check(&filled(before, unit, after, 2 * MIB))).await;
        assert!(
            line["failure"]["kind"] == "crashed" || line["report"]["resolved"] == false,
            "{unit}"
        );
    }
    assert_eq!(server.get("healthz").send().await.unwrap().status(), 200);
}

#[tokio::test]
async fn needs_dafny_4_needs_soak_a_run_past_a_limit_proves_nothing_and_says_which() {
    let hard = slow_program().lines().nth(1).unwrap().to_owned();
    for (flags, cause) in [
        (&["--max-resources=1000"][..], "out of resource"),
        (&["--max-resources=0", "--max-batch-seconds=1"], "timed out"),
        (&["--max-resources=0", "--max-check-seconds=2"], "more than 2 seconds"),
        (&["--max-processes=1"], "processes"),
        (&["--max-output-bytes=100"], "100 bytes"),
    ] {
        let server = Server::start_from(capped(), &[flags, &["--workers=1"]].concat());
        let line = last_line(server.check(&hard)).await.to_string();
        assert!(line.contains(cause) && !line.contains(r#""proved""#), "{flags:?}: {line}");
    }
}

#[test]
fn a_project_past_the_limits_on_ones_own_files_is_refused() {
    let fix = |text: &str| run_on(&["fix"], "a.dfy", text);
    let large = filled("lemma L() {}\n", "// é\n", "", 32 * MIB + 1);
    assert_says(fix(&large), 2, "the limit is 33554432");
    let deep = format!("const c := {}1{}", "(".repeat(257), ")".repeat(257));
    assert_says(fix(&deep), 2, "256");

    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.dfy"), repeated("include \"#.dfy\"\n", 5000)).unwrap();
    for number in 0..5000 {
        fs::write(folder.path().join(format!("{number}.dfy")), "").unwrap();
    }
    let many = capped().args(["fix", "a.dfy"]).current_dir(&folder).output().unwrap();
    assert_says(words(many), 2, "the limit is 5000");
}

#[test]
fn a_link_of_the_largest_size_opens_and_meets_the_limits_on_programs() {
    let fix = |files: Vec<SourceFile>| {
        let link = format!("http://localhost/#{}", link::encode(&Snapshot::new(files)).unwrap());
        words(capped().args(["fix", "--no-sandbox", &link]).output().unwrap())
    };
    let large = filled("", "const c := 1 ", "", 4 * MIB - 1000);
    assert_says(fix(vec![SourceFile::new("a.dfy", large)]), 2, "the limit is 2097152");
    let many = (0..500).map(|n| SourceFile::new(format!("{n}.dfy"), "lemma L() {}"));
    assert_says(fix(many.collect()), 2, "the limit is 200");
}

#[test]
fn needs_soak_a_submission_past_a_limit_is_refused_and_the_grader_goes_on() {
    let starter = format!("{COURSE}/08-stairs.dfy");
    let grade = |size| {
        let text = filled("", "lemma L#() {}\n", "", size);
        run_on(&["grade", "--no-sandbox", "--starter", &starter], "a.dfy", &text)
    };
    assert_says(grade(4 * MIB + 1), 1, "larger than 4 MiB");
    assert_says(grade(4 * MIB), 1, "the limit is 2097152");
    assert_says(grade(2 * MIB), 1, "the limit is 10000");
}

#[test]
fn needs_soak_java_at_each_limit_gets_contracts_and_past_it_an_error() {
    let annotate = |text: &str| run_on(&["contracts", "--no-proof"], "A.java", text);
    let in_class = |members: String| format!("class A {{ {members} }}");
    let members = |count: usize| in_class(repeated("public int m#(int x) { return x; }\n", count));
    let overloads = |count| in_class(repeated("public int m(C# x) { return m(x) + 1; }\n", count));
    let classes = |count| repeated("class C# extends B { public int m() { return 1; } }\n", count);
    let limits: [(&dyn Fn(usize) -> String, usize); 3] =
        [(&members, 2000), (&overloads, 200), (&classes, 1000)];
    for (file, limit) in limits {
        assert_says(annotate(&file(limit)), 0, "Contracts proposed");
        assert_says(annotate(&file(limit + 1)), 2, &format!("more than {limit}"));
    }
    let body = |count| {
        in_class(format!(
            "int m(int x) {{ {} return 1; }}",
            repeated("int y# = x; if (y# > 0) x = y#;", count)
        ))
    };
    assert_says(annotate(&body(660)), 0, "Contracts proposed");
    assert_says(annotate(&body(30_000)), 0, "proposed for 0 of 1");
}

#[test]
fn java_clauses_that_double_at_each_level_are_refused() {
    let class =
        |clause: String| format!("class A {{\n//@ requires {clause};\nvoid m(int x) {{}} }}");
    let chain = format!("{}x{} > 0", "(0 < ".repeat(18), " < 2 ? 1 : 0)".repeat(18));
    let check = ["contracts", "check", "--no-openjml"];
    assert_says(run_on(&check, "A.java", &class(chain)), 1, "chain is too large");
    let absolute = class(format!("{}x{} > 0", "Math.abs(".repeat(25), ")".repeat(25)));
    assert_says(
        run_on(&["contracts", "--no-proof", "--reference", "A.java"], "A.java", &absolute),
        0,
        "of this size",
    );
}
