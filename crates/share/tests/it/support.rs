//! A snapshot that uses every shape of the format.

use laurel_core::diagnostic::{Diagnostic, Related, Severity};
use laurel_core::event::{
    Ending, Event, Hint, Judgement, Origin, Placeholder, Proposal, Reliance, Repair,
    SelectedExample,
};
use laurel_core::model::{Message, Prompt, Role, Variant};
use laurel_core::similarity::align;
use laurel_core::source::{Insertion, Location, SourceFile};
use laurel_core::verify::{DafnyVersion, MemberVerdict, Options, Verdict};
use laurel_share::{Examples, Moment, Recording, Snapshot};
use laurel_syntax::Span;
use proptest::test_runner::{Config, RngSeed};

pub(crate) const DAFNY: DafnyVersion = DafnyVersion { major: 4, minor: 11, patch: 0 };
pub(crate) const TEXT: &str =
    "\u{feff}// café\r\nlemma L(x: int)\r\n\tensures x == x\r\n{\r\n}\r\n";

pub(crate) fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() }
}

pub(crate) fn program(text: &str) -> Snapshot {
    Snapshot::new(vec![SourceFile::new("a.dfy", text)])
}

pub(crate) fn at(start: usize, end: usize) -> Location {
    Location { file: 0, span: Span::new(start, end) }
}

pub(crate) fn proposal(text: &str, origin: Origin) -> Proposal {
    Proposal { text: text.into(), placeholder: 0, origin, explanation: "Because.".into() }
}

pub(crate) fn placed() -> Event {
    let (reason, preview) = ("The end of the body.".into(), "lemma L()\n{\n  HERE\n}".into());
    Event::Placed(vec![Placeholder {
        location: at(50, 50),
        reason,
        preview,
        marker: Span::new(14, 18),
    }])
}

pub(crate) fn repaired(index: usize, proposal: Proposal) -> Event {
    Event::Repaired(Repair {
        member: "L".into(),
        dafny: DAFNY,
        insertions: vec![Insertion { file: 0, offset: 50, text: format!("{}\r\n", proposal.text) }],
        hints: vec![Hint { index, proposal, location: at(50, 50) }],
        leans_on: vec![Reliance { location: at(19, 20), what: "an `assume` in `L`".into() }],
    })
}

pub(crate) fn moments(events: Vec<Event>) -> Vec<Moment> {
    events.into_iter().zip((0..).step_by(40)).map(|(event, at)| Moment { at, event }).collect()
}

pub(crate) fn recorded(events: Vec<Event>) -> Snapshot {
    let program = program(TEXT);
    let recording = Recording::of(moments(events), &program.files, Examples::Shared).ok();
    Snapshot { recording, ..program }
}

pub(crate) fn diagnosed(verdict: Verdict, severity: Severity) -> Event {
    let related = vec![Related { location: Some(at(39, 45)), message: "this one".into() }];
    let message = "a postcondition could not be proved".into();
    let errors = vec![Diagnostic { severity, location: Some(at(47, 48)), message, related }];
    let member =
        MemberVerdict { name: "L".into(), location: at(19, 20), verdict, errors, resources: None };
    Event::Diagnosed { dafny: DAFNY, member }
}

/// No repair gives these events in this order, but between them they have every variant.
pub(crate) fn everything() -> Snapshot {
    let example = SelectedExample {
        name: "Other".into(),
        file: Some("lib/b.dfy".into()),
        context: "lemma".into(),
        marker: Span::new(5, 5),
        hint: "assert true;".into(),
        alignment: align("lemma", "lemma"),
    };
    let message = |role| Message { role, content: "Which?".into() };
    let messages = vec![message(Role::User), message(Role::Assistant)];
    let prompt = Prompt { system: "Help.".into(), messages };
    let good = proposal("assert x == x;", Origin::Synthesiser("equality".into()));
    let mut events = vec![
        diagnosed(Verdict::NotProved, Severity::Error),
        diagnosed(Verdict::OutOfResources, Severity::Error),
        diagnosed(Verdict::Proved, Severity::Warning),
        placed(),
        Event::Selected { target: "lemma".into(), examples: vec![example] },
    ];
    let prompted = |variant| Event::Prompted { variant, prompt: prompt.clone(), sent: false };
    events.extend(Variant::ALL.map(prompted));
    events.extend([
        Event::ModelFailed("It timed out.".into()),
        Event::Proposed(vec![proposal("assume false;", Origin::Model(1)), good.clone()]),
        Event::Judged(vec![
            (0, Judgement::Refused("It assumes.".into())),
            (1, Judgement::Screened("Not alone.".into())),
            (1, Judgement::Failed("Not proved.".into())),
            (1, Judgement::Progress),
            (1, Judgement::Verified),
        ]),
        repaired(1, good),
        Event::Finished(Ending::NoHint),
        Event::Finished(Ending::CannotStart("No body.".into())),
        Event::Finished(Ending::AlreadyProved { leans_on: Vec::new() }),
        Event::Finished(Ending::Repaired),
    ]);
    let mut snapshot = recorded(events);
    snapshot.files.push(SourceFile::new("lib/b.dfy", "// 😀\n"));
    let options =
        Options { function_syntax_3: true, unicode_char: Some(false), ..Options::default() };
    Snapshot { target: Some("L".into()), dafny: Some(DAFNY), options, ..snapshot }
}
