//! Every word of a private file has `secret` in it, and is planted wherever a search writes text.

use laurel_core::diagnostic::Severity;
use laurel_core::event::{Ending, Event, Judgement, Origin, Proposal, SelectedExample, Stability};
use laurel_core::model::{Message, Prompt, Role, Variant};
use laurel_core::similarity::align;
use laurel_core::source::SourceFile;
use laurel_core::verify::Verdict;
use laurel_share::{Examples, NotRecorded, Recording, Snapshot, link, markdown};
use laurel_syntax::Span;

use crate::support::{TEXT, diagnosed, moments, placed, proposal, repaired};

const NEIGHBOUR: &str = "module M {\r\n  lemma Near() {\r\n    assert 1 < 2;\r\n  }\r\n}";

fn files() -> Vec<SourceFile> {
    vec![SourceFile::new("a.dfy", TEXT), SourceFile::new("b.dfy", NEIGHBOUR)]
}

fn example(file: Option<&str>, name: &str, hint: &str) -> SelectedExample {
    let before = format!("lemma {name}() {{\n  ");
    let context = format!("{before}HERE\n}}");
    SelectedExample {
        name: name.into(),
        file: file.map(String::from),
        marker: Span::new(before.len(), before.len() + "HERE".len()),
        hint: hint.into(),
        alignment: align("lemma", &context),
        context,
    }
}

fn synthesised(text: &str) -> Proposal {
    proposal(text, Origin::Synthesiser("examples".into()))
}

/// A run whose last repair is `hint`, after three that each bring a private word along.
fn run(hint: Proposal) -> Vec<Event> {
    let examples = vec![
        example(Some("secret.dfy"), "secret", "assert secret;"),
        example(Some("b.dfy"), "secretTwin", "assert 1 < 2;"),
        example(Some("b.dfy"), "Near", "assert secret;"),
        example(Some("b.dfy"), "Near", "assert 1 < 2;"),
        example(None, "FromTheLibrary", "assert true;"),
    ];
    let message = Message { role: Role::User, content: "lemma secret() {}".into() };
    let prompt = Prompt { system: String::new(), messages: vec![message] };
    let candidates = vec![
        synthesised("assert secret(x);"),
        proposal("I recall a secret.", Origin::Model(1)),
        synthesised("assert forall secretIndex :: secretIndex == x ==> x == secretIndex;"),
        synthesised("assert \"secret\" != [];"),
        proposal("assert x /* secret */ == x;", Origin::Model(2)),
        hint,
    ];
    let mut events = vec![
        diagnosed(Verdict::NotProved, Severity::Error),
        placed(),
        Event::Selected { target: "lemma".into(), examples },
        Event::Prompted { variant: Variant::RandomExamples, prompt, sent: true },
        Event::ModelFailed("It choked on `secret`.".into()),
        Event::Proposed(candidates.clone()),
        Event::Judged(vec![
            (0, Judgement::Failed("unresolved identifier: secret".into())),
            (1, Judgement::Refused("`secret` is no statement.".into())),
            (5, Judgement::Screened("It was tried beside `secret`.".into())),
        ]),
    ];
    events.extend((2..6).map(|index| repaired(index, candidates[index].clone())));
    let stability = |proved| Stability { seeds: 4, proved, resources: None };
    events.extend([
        Event::Rechecked(0, stability(1)),
        Event::Rechecked(3, stability(4)),
        Event::Finished(Ending::Repaired),
    ]);
    events
}

fn mended_reply() -> Proposal {
    let explanation = "The model wrote `assert secret == x;`.".into();
    Proposal { explanation, ..proposal("assert x == x;", Origin::Model(3)) }
}

/// The recording file, what the link holds, and the report up to its link.
fn every_form(recording: &Recording) -> [String; 3] {
    let snapshot = Snapshot { recording: Some(recording.clone()), ..Snapshot::new(files()) };
    let report = markdown::report(&snapshot, &[], &"https://example.org".parse().unwrap());
    [snapshot.to_json().unwrap(), link::decode(&report).unwrap().to_json().unwrap(), report]
}

#[test]
fn no_form_holds_a_word_of_the_private_files_and_each_has_the_repair() {
    let recording = Recording::of(moments(run(mended_reply())), &files(), Examples::Private);
    for form in every_form(&recording.unwrap()) {
        assert!(!form.contains("secret") && form.contains("assert x == x;"), "{form}");
    }
}

#[test]
fn what_is_kept_is_counted_and_numbered_afresh() {
    let recording = Recording::of(moments(run(mended_reply())), &files(), Examples::Private);
    let recording = recording.unwrap();
    assert_eq!((recording.omitted, recording.withheld), (5, true));
    let hints: Vec<_> = recording.repairs().map(|repair| repair.hints[0].index).collect();
    assert_eq!(hints, [0]);
    let (mut names, mut rechecks) = (Vec::new(), Vec::new());
    for event in recording.events() {
        match event {
            Event::Selected { examples, .. } => names.extend(examples.iter().map(|e| &e.name)),
            Event::Rechecked(repair, stability) => rechecks.push((*repair, stability.proved)),
            _ => {}
        }
    }
    assert_eq!(names, ["Near", "FromTheLibrary"]);
    assert_eq!(rechecks, [(0, 4)]);
}

#[test]
fn a_run_whose_every_repair_brings_a_private_word_is_not_recorded() {
    let moments = moments(run(synthesised("assert x + 90210 > x;")));
    let recording = Recording::of(moments, &files(), Examples::Private);
    assert_eq!(recording, Err(NotRecorded::PrivateRepair));
}

#[test]
fn a_repair_that_is_announced_again_is_shared_with_all_that_it_leans_on() {
    let mut events = run(mended_reply());
    let Event::Repaired(mut repair) = repaired(5, mended_reply()) else { unreachable!() };
    repair.leans_on[0].what = "the lemma `Later`".into();
    events.insert(events.len() - 1, Event::Repaired(repair));
    for (examples, count) in [(Examples::Shared, 4), (Examples::Private, 1)] {
        let recording = Recording::of(moments(events.clone()), &files(), examples).unwrap();
        let leanings: Vec<_> = recording.repairs().map(|repair| &repair.leans_on[0].what).collect();
        assert_eq!((leanings.len(), leanings[count - 1].as_str()), (count, "the lemma `Later`"));
        assert!(every_form(&recording)[1].contains("Later"));
    }
}

#[test]
fn an_old_recording_that_names_another_file_is_not_passed_on_whole() {
    let old = Recording::of(moments(run(mended_reply())), &files(), Examples::Shared).unwrap();
    assert!(every_form(&old).iter().all(|form| form.contains("secret")));
    let passed_on = old.passed_on(&files()).unwrap();
    assert!(every_form(&passed_on).iter().all(|form| !form.contains("secret")));
    assert_eq!(passed_on.passed_on(&files()), Ok(passed_on));

    let with_that_file = [files(), vec![SourceFile::new("secret.dfy", "")]].concat();
    assert_eq!(old.passed_on(&with_that_file), Ok(old));
}
