//! A course as its teacher keeps it: the markers, and which file solves which.

use laurel_core::source::SourceFile;
use laurel_course::carve::Name;
use laurel_course::pairing::{Role, roles};
use laurel_course::{Exercise, check_markers};

/// A lemma whose body has these lines, of which the first is line 2.
fn lemma(lines: &str) -> String {
    format!("lemma L() {{\n{}\n}}\n", lines.replace('|', "\n"))
}

#[test]
fn a_mistyped_or_unbalanced_marker_is_found_with_its_line() {
    for (body, line) in [
        ("// FIXME|A();|// end", 4),
        ("// FIXME|A();|// End.|// FIXME|B();|// END", 4),
        ("// FIXME|A();|// EDN", 4),
        ("// FIXME|A();|/* END */", 4),
        ("// FIXME|A();|/// END", 4),
        ("// FIXME|A();|// stop", 2),
        ("// FIXME|A();", 2),
        ("// FIXME|A();|// FIXME: shorter?|B();|// END", 4),
        ("// FIXME|A();|/*{*/ B(); /*}*/|// END", 2),
        ("// FIXME|A();|// END of the easy part|B();|// END", 6),
        ("// TODO|A();|// END", 4),
        ("// todo|A();|// end", 4),
        ("// fixme|A();|// done", 2),
        ("// FIX ME|A();", 2),
        ("// FIXEM|A();", 2),
        ("/* FIXME */|A();", 2),
        ("// Begin solution|A();|// End solution", 2),
        ("assert P(); // FIXME|// END", 2),
        ("/* { */ A(); /* } */", 2),
        ("/*[*/ A(); /*]*/", 2),
        ("/**{*/ A(); /**}*/", 2),
        ("/*{ A(); }*/", 2),
        ("//*{*/|A();|//*}*/", 2),
    ] {
        for text in [lemma(body), lemma(body).replace('\n', "\r\n")] {
            assert_eq!(check_markers(&text).map_err(|fault| fault.line), Err(line), "{body}");
        }
    }
}

#[test]
fn ordinary_comments_are_no_markers() {
    for body in [
        "// FIXME: your proof|A();|// end|B();|// END",
        "/*{*/ A(); // FIXME later|/*}*/",
        "// Write between /*{*/ and /*}*/, or between FIXME and END.",
        "if b {|} // end|// End of the first case.",
        "// if b {|// }|/* if b { A(); } */|/*{:induction false}*/",
        "// Fixed points exist.|print \"// END\";",
    ] {
        assert_eq!(check_markers(&lemma(body)), Ok(()), "{body}");
    }
}

#[test]
fn regions_are_emptied_even_with_a_solution_beside_them() {
    let marked = SourceFile::new("a.dfy", lemma("// FIXME|assert 1 < 2;|// END"));
    let solution = lemma("assert 2 < 3;");
    let exercise = Exercise::from_kept(marked, Some(solution.clone()), Vec::new()).unwrap();
    assert!(!exercise.starter.text.contains("assert"));
    assert_eq!(exercise.solution, Some(solution));
}

/// Each file is `name:Lemma,Lemma`. Gives each starter, as `name=solution` if it has one.
fn paired(files: &str) -> String {
    let file = |file: &str| {
        let (name, lemmas) = file.split_once(':').unwrap();
        let text: Vec<_> = lemmas.split(',').map(|name| format!("lemma {name}()\n")).collect();
        SourceFile::new(format!("{name}.dfy"), text.concat())
    };
    let files: Vec<SourceFile> = files.split(' ').map(file).collect();
    let describe = |(file, role): (&SourceFile, Role)| match role {
        Role::Starter(Some(solution)) => Some(format!("{}={}", file.name, files[solution].name)),
        Role::Starter(None) => Some(file.name.clone()),
        Role::Solution => None,
    };
    let starters: Vec<_> = files.iter().zip(roles(&files)).filter_map(describe).collect();
    starters.join(" ").replace(".dfy", "")
}

#[test]
fn starters_find_their_solutions_by_what_they_declare() {
    for (files, expected) in [
        ("solutions_2024:A,B,H tasks_2024:A,B", "tasks_2024=solutions_2024"),
        ("Heap:A Heap_Solution:A LRU:B LRUSolution:B", "Heap=Heap_Solution LRU=LRUSolution"),
        ("a:A b:B key/answers1:B key/answers2:A", "a=key/answers2 b=key/answers1"),
        ("a:A b:B all-solutions:A,B", "a=all-solutions b=all-solutions"),
        ("task1:A task2:B sol1:B sol2:A", "task1=sol2 task2=sol1"),
        ("a:A a_sol:A a_sol_short:A", "a=a_sol"),
        ("a:Main a.solution:Work", "a=a.solution"),
        (
            "w1/a:A w1/solutions/a:A w2/a:A w2/solutions/a:A",
            "w1/a=w1/solutions/a w2/a=w2/solutions/a",
        ),
        // A shared prelude, or a sheet that builds on another, lends no solution.
        ("a:P,Q,A b:P,Q,B b_sol:P,Q,B", "a b=b_sol"),
        ("a:A b:A,B b_sol:A,B", "a b=b_sol"),
        ("re:A resolution:A", "re resolution"),
        ("the_answer:A the_answer_solution:A", "the_answer=the_answer_solution"),
    ] {
        assert_eq!(paired(files), expected);
    }
}

#[test]
fn the_name_of_an_exercise_makes_a_plain_file_name() {
    assert_eq!(Name::new(" ../Week 2: \"café\".dfy").unwrap().stem(), "Week-2-café");
    assert!(["", " / ", "a\nb", &"a".repeat(101)].iter().all(|name| Name::new(name).is_err()));
}
