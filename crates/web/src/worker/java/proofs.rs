//! Proving the contracts of a Java program, and putting what comes of it into words.

use std::time::Duration;

use gloo_timers::future::sleep;
use js_sys::Date;
use laurel_core::source::Location;
use laurel_core::verify::VerifierError;
use laurel_java::{Edits, MethodId, Project};
use laurel_java_proof::{Note, Proof, Prover, Request, Status};
use laurel_syntax::{LineIndex, Position, Span};
use laurel_workspace::Clock;

use crate::worker::protocol::{Endpoint, JavaMethod, JavaReport};

pub(super) async fn prove_contracts(
    project: &Project,
    endpoint: &Endpoint,
    tell: &dyn Fn(String),
) -> Result<JavaReport, VerifierError> {
    let mut methods = super::methods(project);
    methods.retain(|id| project.has_contract(*id));
    if methods.is_empty() {
        let why = "No method has a contract. Write one, or press Annotate.";
        return Err(VerifierError::Refused(why.to_owned()));
    }
    let (proofs, report) = prove(project, &methods, &methods, endpoint, tell).await?;
    Ok(JavaReport {
        methods: proofs.iter().map(|proof| in_words(project, proof)).collect(),
        ..report
    })
}

/// Proves `methods` a file at a time. Those of `searched` get a search if they fail. The report
/// lacks only its methods.
pub(super) async fn prove(
    project: &Project,
    methods: &[MethodId],
    searched: &[MethodId],
    endpoint: &Endpoint,
    tell: &dyn Fn(String),
) -> Result<(Vec<Proof>, JavaReport), VerifierError> {
    let (mut proofs, mut troubles, mut edits) = (Vec::new(), Vec::new(), Edits::default());
    let by_file: Vec<&[MethodId]> = methods.chunk_by(|a, b| a.file() == b.file()).collect();
    for (position, &methods) in by_file.iter().enumerate() {
        let name = &project.files()[methods[0].file()].name;
        let checking = format!("Checking {name} ({} of {}).", position + 1, by_file.len());
        tell(checking.clone());
        let on_search = &|title: &str| {
            tell(format!("{checking} Looking for invariants, or a counterexample, for `{title}`."))
        };
        let prover = Prover { verifier: endpoint, clock: &Stopwatch::start(), on_search };
        let searched: Vec<MethodId> =
            methods.iter().copied().filter(|id| searched.contains(id)).collect();
        let request = Request { project, methods, searched: &searched, end: None };
        match prover.prove(&request, &mut edits).await {
            Ok(found) => proofs.extend(found),
            Err(error @ VerifierError::Unavailable(_)) => return Err(error),
            Err(error) => troubles.push(format!("{name} was not checked. {error}")),
        }
    }
    Ok((proofs, JavaReport { methods: Vec::new(), troubles, files: edits.apply(project) }))
}

pub(super) fn in_words(project: &Project, proof: &Proof) -> JavaMethod {
    let verdict = match (proof.status, proof.added.is_empty()) {
        (Status::Proved, true) => "Proved",
        (Status::Proved, false) => "Proved with new clauses",
        (Status::Conditional, _) => "Conditional",
        (Status::Vacuous, _) => "Vacuous",
        (Status::Refuted, _) => "Wrong",
        (Status::NotProved, _) => "Not proved",
        (Status::NotTranslated, _) => "Outside the subset",
        (Status::OutOfTime, _) => "Out of time",
    };
    let at = |note: &Note, words: String| (place(project, note), words);
    let mut notes: Vec<_> = match &proof.counterexample {
        Some(found) => {
            vec![at(&found.breach, format!("{} {}", found.breach.message, found.circumstances()))]
        }
        None => proof.errors.iter().map(|error| at(error, error.message.clone())).collect(),
    };
    notes.extend(proof.leans_on.iter().map(|it| at(it, format!("It leans on {}.", it.message))));
    notes.extend(proof.added.iter().map(|it| at(it, format!("It needs `{}`", it.message))));
    JavaMethod {
        name: proof.name.clone(),
        verdict: verdict.to_owned(),
        is_proved: proof.status == Status::Proved,
        clauses: Vec::new(),
        notes,
    }
}

fn place(project: &Project, note: &Note) -> Option<Location> {
    let file = project.files().iter().position(|file| file.name == note.path)?;
    let start = Position { line: note.line.checked_sub(1)?, column: 0 };
    let offset = LineIndex::new(&project.files()[file].text).offset(start);
    Some(Location { file, span: Span::empty(offset) })
}

/// Holds the moment of its start, in milliseconds since 1970.
pub(super) struct Stopwatch(f64);

impl Stopwatch {
    pub(super) fn start() -> Self {
        Self(Date::now())
    }
}

impl Clock for Stopwatch {
    fn now(&self) -> Duration {
        Duration::from_millis((Date::now() - self.0) as u64)
    }

    fn sleep_until(&self, moment: Duration) -> impl Future<Output = ()> {
        sleep(moment.saturating_sub(self.now()))
    }
}
