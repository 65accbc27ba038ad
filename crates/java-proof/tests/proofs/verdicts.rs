//! What is not proved, and what is said of it.

use crate::{project, prove};

const CASES: &str = include_str!("../programs/Cases.java");

#[tokio::test]
async fn needs_dafny_4_each_method_gets_the_status_and_the_reason_in_its_comment() {
    let (proofs, _) = prove(&project("Cases.java", CASES), false).await;
    assert_eq!(proofs.len(), CASES.matches(" // ").count());
    let mut wrong = Vec::new();
    for proof in &proofs {
        let (_, comment) = CASES.lines().nth(proof.line - 1).unwrap().split_once(" // ").unwrap();
        let (status, words) = comment.split_once(": ").unwrap_or((comment, ""));
        let mut notes = proof.errors.iter().chain(&proof.leans_on);
        let is_explained = words.is_empty() || notes.any(|note| note.message.contains(words));
        if format!("{:?}", proof.status) != status || !is_explained {
            wrong.push(format!(
                "{}: {:?} {:?} {:?}",
                proof.name, proof.status, proof.errors, proof.leans_on
            ));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_refusal_has_the_line_of_its_construct() {
    let text = "class A {\r\n  //@ ensures true;\r\n  int f(int x) {\r\n    x = 1;\r\n    return (int) 1.5;\r\n  }\r\n}";
    let project = project("A.java", text);
    let (_, refusal) = &project.lower(&project.methods_in(0), &Default::default()).refused[0];
    assert_eq!(
        (refusal.line, refusal.message.as_str()),
        (5, "The type `double` is not translated.")
    );
}
