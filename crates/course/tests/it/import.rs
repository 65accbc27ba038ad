use laurel_core::source::SourceFile;
use laurel_course::{Course, Exercise, Rung};

use crate::{admits, edited, exercise, refuses, said};

const MARKED: &str = "function Twice(n: int): int { /*{*/ n + secret /*}*/ }\r
method M(n: int) returns (r: int)\r
\tensures /*{*/ r > secret /*}*/\r
{\r
\tr := /*{*/ secret /*}*/;\r
\t// FIXME: café\r
\tr := r + secret;\r
\t// END\r
\tassert r > 0; // FIXME one day\r
\tprint \"/*{*/\";\r
}\r
";

fn marked(text: &str) -> Result<Exercise, String> {
    Exercise::from_kept(SourceFile::new("a.dfy", text), None, Vec::new())
        .map_err(|it| it.to_string())
}

fn tasks(exercise: &Exercise) -> Vec<&str> {
    exercise.tasks.iter().map(|task| task.name.as_str()).collect()
}

#[test]
fn marked_regions_are_emptied_and_only_they_are_open() {
    let exercise = marked(MARKED).unwrap();
    assert_eq!(tasks(&exercise), ["Twice", "M"]);
    assert!(exercise.starter.text.contains("\t// FIXME: café\r\n\t\r\n\t// END\r\n"));
    admits(&exercise, MARKED);
    assert_eq!(said(&exercise, MARKED, false), "");

    let other = MARKED.replace("/*{*/ ", "").replace("/*}*/", "").replace("secret", "(1 + 2)");
    admits(&exercise, &other);
    refuses(&exercise, &edited(MARKED, "assert r > 0;", ""), "assertion");
    refuses(&exercise, &edited(MARKED, "r := r + secret;", "return;"), "could get around");
    refuses(&exercise, &edited(MARKED, "n + secret", "assume false; n"), "`assume`");
    refuses(&exercise, &edited(MARKED, "ensures", "requires n > 0 ensures"), "specification");
}

#[test]
fn what_students_are_served_has_no_answer_unless_the_ladder_ends_in_one() {
    let served = |assessed, ladder| {
        let mut exercise = marked(MARKED).unwrap();
        exercise.settings.ladder = ladder;
        exercise.tasks[0].hints.push("a clue".into());
        let course =
            Course { id: "c".into(), title: "C".into(), assessed, exercises: vec![exercise] };
        let json = serde_json::to_string(&course.for_students()).unwrap();
        (json.contains("secret"), json.contains("a clue"))
    };
    assert_eq!(served(false, Rung::Answer), (true, true));
    assert_eq!(served(false, Rung::Example), (false, true));
    assert_eq!(served(true, Rung::Answer), (false, false));
}

#[test]
fn a_bad_starter_is_refused_with_its_line() {
    for (text, reason) in [
        ("lemma L() {\n/*{*/ }", "line 2: this /*{*/ is never closed"),
        ("\n\n/*}*/ lemma L() {}", "line 3: this /*}*/ closes no region"),
        ("lemma L()\n ensures ) {}", "line 2: "),
        ("// nothing", "line 1: there is no declaration"),
    ] {
        assert!(marked(text).unwrap_err().starts_with(reason), "{text}");
    }
}

#[test]
fn a_pair_opens_just_what_its_solution_changes() {
    let starter = "trait Shape { function Area(): nat } class Square extends Shape
        function Guess(): int { 0 } function First(a: array<int>): int requires a.Length > 0 { a[0] }
        lemma Untouched() ensures true {}";
    let mut solution = edited(
        starter,
        "extends Shape",
        "extends Shape { const side: nat function Area(): nat { side } }",
    );
    solution = edited(&edited(&solution, "{ 0 }", "{ 1 }"), "{ a[0] }", "reads a { a[0] }");
    let exercise = exercise(starter, Some(&solution));
    assert_eq!(tasks(&exercise), ["Square", "Guess", "First"]);
    admits(&exercise, &edited(&solution, "{ 1 }", "{ 2 }"));
    refuses(
        &exercise,
        &edited(&solution, "ensures true", "requires 1 > 2 ensures true"),
        "specification",
    );
}
