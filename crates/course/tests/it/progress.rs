use laurel_course::progress::{Answer, Progress, Unreadable};

#[test]
fn format_1_opens_whole() {
    let answers = vec![
        Answer {
            exercise: "week1/café.dfy".into(),
            text: "\u{feff}lemma L() {}\r\n".into(),
            hints: 3,
            points: Some(1.5),
        },
        Answer { exercise: "b.dfy".into(), text: String::new(), hints: 0, points: None },
    ];
    let frozen = include_str!("../../samples/progress-1.json");
    assert_eq!(Progress::from_json(frozen), Ok(Progress::new("Logic", answers)));
}

#[test]
fn a_later_format_is_told_from_damage() {
    assert_eq!(Progress::from_json(r#"{"format":2,"other":[]}"#), Err(Unreadable::Newer(2)));
    assert!(matches!(Progress::from_json(r#"{"format":1,"cour"#), Err(Unreadable::Damaged(_))));
}
