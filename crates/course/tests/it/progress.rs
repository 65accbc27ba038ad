use laurel_core::source::SourceFile;
use laurel_course::progress::{Answer, Progress, Unreadable};

const FORMAT_1: &str = include_str!("../../samples/progress-1.json");

fn stored(answer: Answer) -> Answer {
    Progress::from_json(&Progress::new("c", vec![answer]).to_json()).unwrap().answers.remove(0)
}

fn begun(starter: &str, text: &str) -> Answer {
    let blank = Answer::new(&SourceFile::new("a.dfy", starter));
    stored(Answer { text: text.into(), hints: 2, points: Some(1.0), ..blank })
}

#[test]
fn format_1_opens_whole() {
    let answer = |name: &str, text: &str, hints, points| Answer {
        hints,
        points,
        starter: None,
        ..Answer::new(&SourceFile::new(name, text))
    };
    let answers = vec![
        answer("week1/café.dfy", "\u{feff}lemma L() {}\r\n", 3, Some(1.5)),
        answer("b.dfy", "", 0, None),
    ];
    assert_eq!(Progress::from_json(FORMAT_1), Ok(Progress::new("Logic", answers)));
}

#[test]
fn an_answer_of_the_first_release_keeps_its_text_and_points_under_any_starter() {
    let old = Progress::from_json(FORMAT_1).unwrap().answers.remove(0);
    let now = old.clone().following("lemma Other() {}");
    assert_eq!((&now.text, now.points, now.hints), (&old.text, old.points, old.hints));
    assert!(now.has_edits() && !now.is_outdated("lemma Other() {}"));
}

#[test]
fn a_later_format_is_told_from_damage() {
    assert_eq!(Progress::from_json(r#"{"format":2,"other":[]}"#), Err(Unreadable::Newer(2)));
    assert!(matches!(Progress::from_json(r#"{"format":1,"cour"#), Err(Unreadable::Damaged(_))));
}

#[test]
fn an_answer_without_edits_follows_the_starter() {
    let answer = begun("old\r\n", "old\n").following("new\n");
    assert_eq!((&*answer.text, answer.points, answer.hints), ("new\n", None, 2));
    assert!(!answer.is_outdated("new\n") && !answer.is_unchecked());
}

#[test]
fn edits_outlive_a_changed_starter_whichever_text_the_student_chooses() {
    let answer = stored(begun("old", "mine").following("new"));
    assert!(answer.text == "mine" && answer.is_outdated("new"));

    let mut kept = answer.clone();
    kept.keep_text("new");
    assert!(kept.text == "mine" && !kept.is_outdated("new"));

    let mut restarted = answer;
    restarted.start_from("new");
    let restarted = stored(restarted).following("newer");
    assert_eq!((&*restarted.text, restarted.set_aside), ("newer", vec!["mine".to_owned()]));
}
