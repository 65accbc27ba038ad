//! Proving the contracts of a Java file, and putting what comes of it into words.

use std::time::Duration;

use gloo_timers::future::sleep;
use js_sys::Date;
use laurel_core::verify::VerifierError;
use laurel_java::{Edits, Project};
use laurel_java_proof::{Note, Proof, Prover, Request, Status};
use laurel_workspace::Clock;

use super::protocol::{Endpoint, JavaProof, Update};

pub(super) async fn prove(project: &Project, endpoint: &Endpoint) -> Result<Update, VerifierError> {
    let refuse = |why: &str| Err(VerifierError::Refused(why.to_owned()));
    if endpoint.dafny.major < 4 {
        return refuse("Proving Java needs Dafny 4.");
    }
    let mut methods = project.methods_in(0);
    methods.retain(|id| project.has_contract(*id));
    if methods.is_empty() {
        return refuse("No method has a contract. Write one, or press Annotate.");
    }
    let prover = Prover { verifier: endpoint, clock: &Stopwatch(Date::now()), on_search: &|_| {} };
    let request = Request { project, methods: &methods, searched: &methods, end: None };
    let mut edits = Edits::default();
    let proofs = prover.prove(&request, &mut edits).await?;
    Ok(Update::Proved(
        proofs.iter().map(in_words).collect(),
        edits.apply(project).swap_remove(0).text,
    ))
}

fn in_words(proof: &Proof) -> JavaProof {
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
    let at = |note: &Note| format!("Line {}: {}", note.line, note.message);
    let mut notes: Vec<String> = match &proof.counterexample {
        Some(found) => vec![at(&found.breach), found.circumstances()],
        None => proof.errors.iter().map(at).collect(),
    };
    notes.extend(
        proof
            .leans_on
            .iter()
            .map(|note| format!("Line {}: it leans on {}.", note.line, note.message)),
    );
    notes.extend(
        proof.added.iter().map(|note| format!("Line {} needs `{}`", note.line, note.message)),
    );
    let is_proved = proof.status == Status::Proved;
    JavaProof { name: proof.name.clone(), verdict: verdict.to_owned(), is_proved, notes }
}

/// Holds the moment of its start, in milliseconds since 1970.
struct Stopwatch(f64);

impl Clock for Stopwatch {
    fn now(&self) -> Duration {
        Duration::from_millis((Date::now() - self.0) as u64)
    }

    fn sleep_until(&self, moment: Duration) -> impl Future<Output = ()> {
        sleep(moment.saturating_sub(self.now()))
    }
}
