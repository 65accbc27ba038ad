//! The repair loop, written once for the page, the terminal and the benchmark.
//!
//! Dafny's errors are taken one at a time. For each, candidates are screened in batches on a cut
//! of the program (`screen`), and whatever comes out is confirmed on the exact text (`confirm`).
//! Loops that lack invariants get them first (`invariants`). A model, if there is one, is asked at
//! the same time (`consult`). Where no hint can help, `explain` finds out why.

mod confirm;
mod consult;
mod draft;
mod explain;
mod invariants;
mod measures;
mod probe;
mod recheck;
mod reenact;
mod screen;
mod search;
mod session;
mod supply;

use std::pin::pin;

use futures_util::future::{Either, select};
use laurel_syntax::{LineIndex, Snapshot};

pub use self::confirm::VerifiedPatch;
use self::explain::Causes;
use self::session::{Session, Stop};
use crate::event::{Cause, Ending, Event};
use crate::examples::{Pool, Selection, Shelf};
use crate::model::{Model, ModelError, Prompt, Variant};
use crate::propose::Proposer;
use crate::trust::Standing;
use crate::verify::{Options, Report, Verdict, Verifier, VerifierError};

/// One member to repair.
#[derive(Clone, Debug)]
pub struct Job<'a> {
    pub snapshot: &'a Snapshot,
    /// The qualified name.
    pub member: &'a str,
    /// What Dafny has said of exactly these files, if anything. It saves asking again.
    pub report: Option<&'a Report>,
    /// Files that are no part of the program, to take examples from.
    pub examples: Selection<'a>,
    pub settings: Settings,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Settings {
    pub options: Options,
    pub variant: Variant,
    /// The prompts to send in turn while those before them have not led to a repair.
    pub more_variants: Vec<Variant>,
    /// How many times the model is then asked again, with the reasons for its failures. With 0,
    /// as in the paper, a reply is also tried at its own place only.
    pub follow_ups: usize,
    /// How many replies to draw from the model: the paper's k.
    pub samples: usize,
    /// With 0, the search ends at the first repair. Otherwise it looks a little further for this
    /// many more, and judges every reply of the model.
    pub alternatives: usize,
    /// Under how many other seeds of the solver each repair is checked again.
    pub seeds: u32,
    /// The most times that Dafny is asked, besides for the model's candidates, causes and seeds.
    pub max_checks: usize,
    /// Decides the examples of [`Variant::RandomExamples`].
    pub seed: u64,
    /// Whether to go on and establish the proof's standing: to test it for vacuity, and to verify
    /// what it uses. Without this, it is conditional on those checks until the caller makes them.
    pub establish: bool,
    /// Whether examples may come from the member's own file.
    pub own_file_examples: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            options: Options::default(),
            variant: Variant::default(),
            more_variants: Vec::new(),
            follow_ups: 1,
            samples: 10,
            alternatives: 0,
            seeds: 0,
            max_checks: 200,
            seed: 0,
            establish: true,
            own_file_examples: true,
        }
    }
}

pub struct Tools<'a, V, M> {
    pub verifier: &'a V,
    pub model: Option<&'a M>,
    pub proposer: &'a dyn Proposer,
}

/// The type to name when [`Tools::model`] is `None`.
#[derive(Debug)]
pub enum NoModel {}

impl Model for NoModel {
    async fn sample(&self, _: &Prompt, _: usize) -> Result<Vec<String>, ModelError> {
        match *self {}
    }
}

#[derive(Debug)]
pub enum Outcome {
    /// The first repair that was found or, with [`Settings::seeds`], the most stable and cheapest.
    Repaired(VerifiedPatch),
    /// The member needed no hint.
    AlreadyProved(Standing),
    /// The claim may be false.
    NoHint,
    /// No hint can help.
    Explained(Cause),
    CannotStart(String),
}

/// Searches for the hints that make a member verify. Dropping the future cancels the search.
pub async fn repair<V: Verifier, M: Model>(
    job: Job<'_>,
    tools: Tools<'_, V, M>,
    on_event: &mut dyn FnMut(Event),
) -> Result<Outcome, VerifierError> {
    let outcome = run(&job, &tools, on_event).await?;
    on_event(Event::Finished(match &outcome {
        Outcome::Repaired(_) => Ending::Repaired,
        Outcome::AlreadyProved(standing) => {
            Ending::AlreadyProved { leans_on: standing.leans_on().to_vec() }
        }
        Outcome::NoHint => Ending::NoHint,
        Outcome::Explained(cause) => Ending::Explained(cause.clone()),
        Outcome::CannotStart(reason) => Ending::CannotStart(reason.clone()),
    }));
    Ok(outcome)
}

async fn run<V: Verifier, M: Model>(
    job: &Job<'_>,
    tools: &Tools<'_, V, M>,
    on_event: &mut dyn FnMut(Event),
) -> Result<Outcome, VerifierError> {
    let program = job.snapshot;
    let Some(member) = program.find(job.member) else {
        return Ok(Outcome::CannotStart(format!("There is no member named `{}`.", job.member)));
    };
    let own_file = program[member].file;
    let shelf = Shelf::new(program, |id| {
        id != member && (job.settings.own_file_examples || program[id].file != own_file)
    });
    let pool = Pool::new(program, &shelf, job.examples);

    let session = Session::new(job, member, pool, tools.verifier, on_event);
    match attempt(&session, tools).await {
        Ok(Some(outcome)) => Ok(outcome),
        Ok(None) | Err(Stop::OutOfChecks) => {
            Ok(session.into_patch().map_or(Outcome::NoHint, Outcome::Repaired))
        }
        // A repair that was confirmed stands, whatever happened while looking for others.
        Err(Stop::Failed(error)) => session.into_patch().map(Outcome::Repaired).ok_or(error),
    }
}

/// Gives an outcome only if there is no repair to be had.
async fn attempt<V: Verifier, M: Model>(
    session: &Session<'_, V>,
    tools: &Tools<'_, V, M>,
) -> Result<Option<Outcome>, Stop> {
    let job = session.job;
    let report = session.diagnose().await?;
    let Some(verdict) = report.member(job.member) else {
        return Ok(Some(Outcome::CannotStart(why_no_verdict(job, &report))));
    };
    session.emit(Event::Diagnosed { dafny: report.dafny, member: verdict.clone() });
    if verdict.verdict == Verdict::Proved {
        let mut evidence = session.evidence.borrow().clone();
        if job.settings.establish {
            let member = [job.member.to_owned()];
            evidence.complete(tools.verifier, &member).await.map_err(Stop::Failed)?;
        }
        return Ok(Some(Outcome::AlreadyProved(evidence.standing(job.member))));
    }
    let start = search::Start::new(session, &report, verdict);
    let explain = |causes| session.explain(tools.proposer, &verdict.errors, causes);
    // Whoever has asked for a model gets its replies, right or wrong.
    let cause = if tools.model.is_none() { explain(Causes::Certain).await? } else { None };
    let Some(prompt) = consult::present(session, &start, tools.model.is_some()) else {
        let reason = format!("`{}` has no body in which a hint could stand.", job.member);
        return Ok(Some(Outcome::CannotStart(reason)));
    };
    if let Some(cause) = cause {
        return Ok(Some(Outcome::Explained(cause)));
    }
    match look_for_hints(session, tools, &start, prompt).await {
        Ok(()) | Err(Stop::OutOfChecks) if !session.is_repaired() => {
            let certain =
                if tools.model.is_some() { explain(Causes::Certain).await? } else { None };
            let cause =
                if certain.is_some() { certain } else { explain(Causes::Remaining).await? };
            Ok(cause.map(Outcome::Explained))
        }
        Ok(()) | Err(Stop::OutOfChecks) => session.recheck().await.map(|()| None),
        Err(failed) => Err(failed),
    }
}

async fn look_for_hints<V: Verifier, M: Model>(
    session: &Session<'_, V>,
    tools: &Tools<'_, V, M>,
    start: &search::Start<'_>,
    prompt: Prompt,
) -> Result<(), Stop> {
    let synthesis = pin!(search::run(session, tools.proposer, start));
    let Some(model) = tools.model else { return synthesis.await };
    let consultation = pin!(consult::run(session, model, prompt, tools.proposer, start));
    let (first, rest) = match select(synthesis, consultation).await {
        Either::Left((first, rest)) => (first, Either::Left(rest)),
        Either::Right((first, rest)) => (first, Either::Right(rest)),
    };
    if let Err(Stop::Failed(error)) = first {
        return Err(Stop::Failed(error));
    }
    if !session.is_repaired() || session.job.settings.alternatives > 0 {
        rest.await?;
    }
    Ok(())
}

fn why_no_verdict(job: &Job<'_>, report: &Report) -> String {
    let Some(error) =
        report.diagnostics.iter().find(|it| it.is_error()).filter(|_| !report.resolved)
    else {
        return format!(
            "Dafny did not verify `{}`: it has no body, or its verification is switched off.",
            job.member
        );
    };
    let place = error.location.and_then(|at| {
        let file = job.snapshot.sources().get(at.file)?;
        Some(format!(
            "{}, line {}: ",
            file.name,
            LineIndex::new(&file.text).line(at.span.start) + 1
        ))
    });
    format!("Dafny cannot read the program. {}{}", place.unwrap_or_default(), error.message)
}
