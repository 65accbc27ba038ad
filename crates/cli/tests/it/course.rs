//! A course as its teacher keeps it: pairing, secrecy, and making an exercise.

use std::io::Write;
use std::process::Stdio;

use crate::folder::Folder;
use crate::support::{Server, json_of};

/// A method that needs the invariants which stand in place of `HERE`, on line 6.
const STACK: &str = "method Stack(boxes: nat) returns (height: nat)
  ensures height == 3 * boxes
{
  height := 0; var done := 0;
  while done < boxes
HERE
  { height, done := height + 3, done + 1; }
}
";
const INVARIANTS: &str = "invariant done <= boxes\ninvariant height == 3 * done";

fn stack(name: &str, here: &str) -> String {
    STACK.replace("Stack", name).replace("HERE", &here.replace("ANSWER", INVARIANTS))
}

#[test]
fn starters_and_solutions_are_paired_whatever_they_are_named() {
    let wrong = INVARIANTS.replace("3 * done", "3 * done + 1");
    let folder = Folder::with(&[
        ("c/tasks_7.dfy", &stack("A", "")),
        ("c/solutions_7.dfy", &stack("A", "ANSWER")),
        ("c/mine.dfy", &stack("B", "ANSWER")),
        ("c/theirs.dfy", &stack("B", &wrong)),
        ("c/variant1.dfy", &stack("C", "")),
        ("c/variant2.dfy", &stack("C", &wrong)),
    ]);
    folder
        .run("course init c --no-sandbox", 0)
        .says("mine.dfy is taken for the solution of theirs.dfy");
    let manifest = folder.read("c/course.toml");
    let named: Vec<&str> = manifest.lines().filter(|line| line.ends_with(".dfy\"")).collect();
    assert_eq!(
        named.join(" ").replace(['"', '='], "").split_whitespace().collect::<Vec<_>>().join(" "),
        "file tasks_7.dfy solution solutions_7.dfy file theirs.dfy solution mine.dfy \
         file variant1.dfy file variant2.dfy"
    );
    let ran = folder.run("grade --starter c/tasks_7.dfy c/solutions_7.dfy --no-sandbox", 0);
    ran.says("solutions_7.dfy shows what the starter leaves open");
}

#[test]
fn an_assessed_course_that_would_show_an_answer_does_not_start() {
    let marked = stack("Shown", "// FIXME\nANSWER\n// END");
    let folder = Folder::with(&[
        ("typos/a.dfy", &stack("A", "// FIXME\nANSWER\n// end")),
        ("typos/b.dfy", &stack("B", "// FIXME\nANSWER\n// End")),
        ("typos/c.dfy", &stack("C", "// FIXME\nANSWER\n// FIXME: tidy\n// END")),
        ("typos/d.dfy", &marked),
        ("typos/d_solution.dfy", &stack("Shown", "ANSWER")),
        ("typos/e.dfy", &format!("include \"d.dfy\"\n{}", stack("E", ""))),
        ("typos/old_answers.dfy", &stack("F", "invariant done <= boxes")),
        ("done/a.dfy", &format!("// No marker here.\n{}", stack("A", "ANSWER"))),
    ]);
    let ran = folder.run("serve --port 0 --course typos --assessed", 2);
    ran.says("typos/a.dfy:9: `// end` is no marker").says("typos/b.dfy:9: ");
    ran.says("typos/c.dfy:9: this // FIXME comes before the // END of that on line 6");
    ran.says("e.dfy includes the solution of d.dfy").says("typos/old_answers.dfy:1: ");
    folder
        .run("serve --port 0 --course done --assessed", 2)
        .says("done/a.dfy:2: `A` already passes");
}

#[tokio::test]
async fn an_assessed_course_serves_no_answer_from_a_solution_or_a_marked_file_beside_it() {
    let marked = stack("A", "// FIXME\nANSWER\n// END");
    let folder = Folder::with(&[
        ("a.dfy", &marked),
        ("a_solution.dfy", &marked),
        ("Boxes.dfy", &stack("B", "")),
        ("Boxes_Solution.dfy", &stack("B", "ANSWER")),
        ("exam.dfy", &stack("C", "")),
        ("private/master.dfy", &stack("C", "ANSWER")),
    ]);
    let server = Server::start(&["--course", folder.0.path().to_str().unwrap(), "--assessed"]);
    let course = json_of(server.get("api/course")).await;
    assert_eq!(course["exercises"].as_array().unwrap().len(), 3);
    assert!(!course.to_string().contains("invariant"), "{course}");
}

#[test]
fn a_verified_program_becomes_an_exercise_under_the_name_that_is_asked_for() {
    let spare = "lemma Spare() ensures 1 < 2 {\n  assert 0 < 1;\n}\n";
    let solved = stack("Stack", "ANSWER") + spare;
    let folder = Folder::with(&[("draft.dfy", &solved), ("failing.dfy", &stack("Stack", ""))]);
    let mut make = folder.command("course make draft.dfy --keep 6 --leave-out 11 --no-sandbox");
    let mut child = make.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(b"Tall towers\n").unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(String::from_utf8(output.stdout).unwrap().ends_with("Students are left with Stack.\n"));

    let starter = folder.read("Tall-towers/Tall-towers.dfy");
    assert!(
        starter.contains("done <= boxes")
            && !starter.contains("3 * done")
            && !starter.contains("assert")
    );
    assert_eq!(folder.read("Tall-towers/Tall-towers_solution.dfy"), solved);
    assert!(folder.read("Tall-towers/course.toml").contains("title = \"Tall towers\""));
    let ran = folder.run("course check Tall-towers --no-sandbox", 0);
    assert_eq!(ran.says("[1/1] Checking").stdout, "ok     Tall-towers.dfy: Stack\n");

    folder.run("course make draft.dfy --no-sandbox", 2).says("--name");
    folder.run("course make draft.dfy --name Tall/towers --no-sandbox", 2).says("is there already");
    folder.run("course make failing.dfy --name other --no-sandbox", 2).says("must verify first");
}

#[test]
fn needs_dafny_4_check_names_the_setting_that_would_help() {
    let marked = stack("A", "// FIXME\nANSWER\n// END");
    let manifest = "format = 1\ntitle = \"c\"\n[[exercise]]\nfile = \"a.dfy\"\nresources = 1000\n\
                    [[exercise]]\nfile = \"b.dfy\"\n[[exercise]]\nfile = \"c.dfy\"";
    let folder = Folder::with(&[
        ("c/course.toml", manifest),
        ("c/a.dfy", &marked),
        ("c/b.dfy", &format!("function method One(): int {{ 1 }}\n{marked}")),
        ("c/c.dfy", &marked.replace("END", "end")),
    ]);
    let report = folder.run("course check c --no-sandbox", 1).stdout;
    for advice in
        ["`resources = 5000`", "`options.function_syntax_3 = true`", "c/c.dfy:9: `// end`"]
    {
        assert!(report.contains(advice), "{report}");
    }
}
