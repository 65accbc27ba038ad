use laurel_core::event::{Ending, Event, Judgement, Origin, Proposal};
use laurel_core::source::{SourceFile, insert};
use laurel_share::{Error, Recording, Snapshot, link, markdown};
use proptest::prelude::*;

use crate::support::{everything, placed, proposal, recorded, repaired, seeded};

fn proposals(recording: &Recording) -> Vec<&Proposal> {
    let lists = recording.events().filter_map(|event| match event {
        Event::Proposed(proposals) => Some(proposals),
        _ => None,
    });
    lists.flatten().collect()
}

#[test]
fn a_link_keeps_the_repair_and_a_count_of_the_bulk() {
    let candidate = |n: usize| proposal(&format!("assert {n} > 0;"), Origin::Model(n));
    let screened = (0..500).map(|n| (n, Judgement::Screened("No.".into())));
    let snapshot = recorded(vec![
        placed(),
        Event::Proposed((0..250).map(candidate).collect()),
        Event::Proposed((250..500).map(candidate).collect()),
        Event::Judged(screened.collect()),
        Event::Judged(vec![(300, Judgement::Failed("Why.".into()))]),
        repaired(400, candidate(400)),
        Event::Finished(Ending::Repaired),
    ]);
    let opened = link::decode(&link::encode(&snapshot).unwrap()).unwrap();
    let recording = opened.recording.as_ref().unwrap();
    let kept = proposals(recording);
    assert_eq!((kept.len(), recording.omitted), (10, 490));
    assert_eq!(*kept[recording.repairs().next().unwrap().hints[0].index], candidate(400));
    assert_eq!(*kept[8], candidate(300));
    let failed = Event::Judged(vec![(8, Judgement::Failed("Why.".into()))]);
    assert!(recording.events().any(|event| *event == failed));

    assert_eq!(link::decode(&link::encode(&opened).unwrap()), Ok(opened));
    assert_eq!(Snapshot::from_json(&snapshot.to_json().unwrap()), Ok(snapshot));
}

#[test]
fn a_run_that_did_not_finish_is_no_recording() {
    assert_eq!(recorded(vec![placed()]).recording, None);
}

#[test]
fn a_file_opens_as_an_editor_may_have_saved_it() {
    let json = everything().to_json().unwrap();
    let resaved = format!("\u{feff}{}\r\n", json.replace(r#"{"at""#, "\r\n\t{\"at\""));
    assert_eq!(Snapshot::from_json(&resaved), Ok(everything()));
    assert_eq!(Snapshot::from_json(&json[..40]), Err(Error::Invalid("the end is missing".into())));
    for other in ["", "lemma L() {}", r#"{"name":"package"}"#] {
        assert_eq!(Snapshot::from_json(other), Err(Error::NotARecording));
    }
}

#[test]
fn every_index_and_span_is_checked() {
    let json = everything().to_json().unwrap();
    for field in [
        r#""file":"#,
        r#""start":"#,
        r#""end":"#,
        r#""offset":"#,
        r#""index":"#,
        r#""placeholder":"#,
        r#""judged":[["#,
    ] {
        let numbers = json.match_indices(field).map(|(at, _)| at + field.len());
        let numbers: Vec<_> = numbers.filter(|&at| json.as_bytes()[at].is_ascii_digit()).collect();
        assert!(!numbers.is_empty(), "{field}");
        for at in numbers {
            let error = Snapshot::from_json(&format!("{}99{}", &json[..at], &json[at..]));
            assert!(error.unwrap_err().to_string().contains("do not exist"), "{field} at {at}");
        }
    }
    let inside_a_character = json.replace(r#""offset":50"#, r#""offset":10"#);
    assert!(Snapshot::from_json(&inside_a_character).is_err());
}

#[test]
fn a_recording_opens_at_each_limit_and_not_past_it() {
    let with_files = |count: usize| {
        Snapshot::new((0..count).map(|n| SourceFile::new(format!("{n}.dfy"), "")).collect())
    };
    let padded = |count: usize, is_padding: fn(&Event) -> bool| {
        let mut snapshot = everything();
        let moments = &mut snapshot.recording.as_mut().unwrap().moments;
        let at = moments.iter().position(|moment| is_padding(&moment.event)).unwrap();
        let more = count - moments.iter().filter(|moment| is_padding(&moment.event)).count();
        moments.splice(at..at, vec![moments[at].clone(); more]);
        snapshot
    };
    let with_repairs = |count| padded(count, |event| matches!(event, Event::Repaired(_)));
    let with_events = |count| padded(count, |_| true);
    let limits: [(&dyn Fn(usize) -> Snapshot, usize); 3] =
        [(&with_files, 500), (&with_repairs, 20), (&with_events, 5000)];
    for (snapshot, limit) in limits {
        assert_eq!(Snapshot::from_json(&snapshot(limit).to_json().unwrap()), Ok(snapshot(limit)));
        assert!(matches!(snapshot(limit + 1).to_json(), Err(Error::Invalid(_))), "{limit}");
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn whatever_opens_can_be_shared_and_applied(
        changes in prop::collection::vec((any::<prop::sample::Index>(), "[0-9]"), 1..4),
    ) {
        let mut json = everything().to_json().unwrap();
        let digits: Vec<usize> = json.match_indices(|c: char| c.is_ascii_digit()).map(|(at, _)| at).collect();
        for (which, digit) in changes {
            let at = *which.get(&digits);
            json.replace_range(at..=at, &digit);
        }
        if let Ok(snapshot) = Snapshot::from_json(&json) {
            let report = markdown::report(&snapshot, &[], &"http://a".parse().unwrap());
            prop_assert_eq!(&link::decode(&report).unwrap().files, &snapshot.files);
            for repair in snapshot.recording.iter().flat_map(Recording::repairs) {
                prop_assert!(insert(&snapshot.files, &repair.insertions).is_ok());
            }
        }
    }
}
