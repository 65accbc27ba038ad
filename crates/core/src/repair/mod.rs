//! The repair loop, written once for the page, the terminal and the benchmark.
//!
//! Dafny's errors are taken one at a time. For each, the `scheduler` chooses among the `strategies`:
//! single lines (`screen`), `invariants`, `measures` and whole proofs (`sketch`). They probe a cut
//! of the program, and whatever comes out is confirmed on the exact text (`confirm`). A model, if
//! there is one, is asked at the same time (`consult`). Where no hint can help, `explain` finds out
//! why.

mod confirm;
mod consult;
mod draft;
mod explain;
mod invariants;
mod job;
mod measures;
mod minimise;
mod probe;
mod probe_settings;
mod recheck;
mod scheduler;
mod screen;
mod session;
mod side_effects;
mod sketch;
mod state;
mod strategies;
mod subsearch;

use std::future::poll_fn;
use std::pin::pin;
use std::task::Poll;

use futures_util::future::{Either, select};
use laurel_syntax::LineIndex;

use self::confirm::Confirmer;
pub use self::confirm::{FirstRepair, VerifiedPatch};
use self::explain::{Finding, Inquest};
pub use self::job::{Job, NoModel, Settings, Tools};
use self::scheduler::Search;
use self::session::{Session, Stop};
use self::state::SearchState;
use crate::event::{Cause, Ending, Event};
use crate::examples::{Pool, Shelf};
use crate::model::{Model, Prompt};
use crate::trust::Standing;
use crate::verify::{Report, Verdict, Verifier, VerifierError};

/// Most repairs are found with fewer checks than this.
const CHECKS_BEFORE_CAUSES: usize = 10;
/// Causes are checked on the uncut program, and on other members too. In a codebase that can take
/// all of the search's time, so there they wait until it has ended.
const MOST_TOKENS_FOR_EARLY_CAUSES: usize = 8000;

#[derive(Debug)]
pub enum Outcome {
    /// The first repair that was found or, with [`Settings::seeds`], the most stable and cheapest.
    Repaired(VerifiedPatch),
    /// The member needed no hint.
    AlreadyProved(Standing),
    /// There is no repair, and no known cause.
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
    repair_keeping(job, tools, &FirstRepair::default(), on_event).await
}

/// The same, and if it is dropped after Dafny has confirmed a repair, that is left in `first`.
pub async fn repair_keeping<V: Verifier, M: Model>(
    job: Job<'_>,
    tools: Tools<'_, V, M>,
    first: &FirstRepair,
    on_event: &mut dyn FnMut(Event),
) -> Result<Outcome, VerifierError> {
    let outcome = run(&job, &tools, first, on_event).await?;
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
    first: &FirstRepair,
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
    let report = match session.diagnose().await {
        Ok(report) => report,
        Err(Stop::OutOfChecks) => return Ok(Outcome::NoHint),
        Err(Stop::Failed(error)) => return Err(error),
    };
    let confirmer = Confirmer::new(&session, &report, first);
    // The search's state is tens of kilobytes. Unboxed, it would be part of every caller's future,
    // and an unoptimised build copies those on the stack until that overflows.
    match Box::pin(repair_or_explain(&confirmer, tools, &report)).await {
        Ok(Some(outcome)) => Ok(outcome),
        Ok(None) | Err(Stop::OutOfChecks) => {
            Ok(confirmer.into_best_patch().map_or(Outcome::NoHint, Outcome::Repaired))
        }
        // A repair that was confirmed stands, whatever happened while looking for others.
        Err(Stop::Failed(error)) => confirmer.into_best_patch().map(Outcome::Repaired).ok_or(error),
    }
}

/// Leaves its repairs with `confirmer`, and gives an outcome only if it knows why there is none to
/// be had. `report` is on the user's text.
async fn repair_or_explain<V: Verifier, M: Model>(
    confirmer: &Confirmer<'_, '_, V>,
    tools: &Tools<'_, V, M>,
    report: &Report,
) -> Result<Option<Outcome>, Stop> {
    let session = confirmer.session;
    let job = session.job;
    let Some(verdict) = report.member(job.member) else {
        return Ok(Some(Outcome::CannotStart(why_no_verdict(job, report))));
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
    let finding = session.draft(&[]).finding(report, &verdict.name);
    let start = SearchState::new(session, Vec::new(), &finding);
    let inquest = Inquest::new(session, tools.proposer, report.dafny, verdict);
    // A certain cause saves the search. But whoever has asked for a model gets its replies, right
    // or wrong, so then causes are looked for only afterwards.
    let certain = if tools.model.is_none() { inquest.find_certain().await? } else { None };
    let Some(prompt) = consult::present(session, &start, tools.model.is_some()) else {
        let reason = format!("`{}` has no body in which a hint could stand.", job.member);
        return Ok(Some(Outcome::CannotStart(reason)));
    };
    if let Some(found) = certain {
        return Ok(Some(Outcome::Explained(inquest.conclude(found).await?)));
    }
    // The deadline may come before the search ends, so a long one stops once for the other causes.
    let search = pin!(look_for_hints(confirmer, tools, &start, prompt));
    let checks_first = if inquest.has_seen_a_run_fail() {
        1
    } else if session.program_tokens() <= MOST_TOKENS_FOR_EARLY_CAUSES {
        CHECKS_BEFORE_CAUSES
    } else {
        usize::MAX
    };
    let interval = poll_fn(|_| {
        let is_long = session.checks_made() >= checks_first;
        let is_free =
            tools.model.is_none() && session.is_between_checks() && !session.is_repaired();
        if is_long && is_free { Poll::Ready(()) } else { Poll::Pending }
    });
    let (searched, remaining) = match select(search, interval).await {
        Either::Left((searched, _)) => (searched, None),
        Either::Right(((), search)) => {
            let remaining = inquest.find_remaining().await?;
            if let Some(checks) = remaining.as_ref().and_then(Finding::checks_for_a_repair) {
                session.limit_checks(checks);
            }
            (search.await, Some(remaining))
        }
    };
    if let Err(Stop::Failed(error)) = searched {
        return Err(Stop::Failed(error));
    }
    if session.is_repaired() {
        recheck::run(confirmer).await?;
        return Ok(None);
    }
    let certain = if tools.model.is_some() { inquest.find_certain().await? } else { None };
    let found = match (certain, remaining) {
        (None, None) => inquest.find_remaining().await?,
        (certain, remaining) => certain.or(remaining.flatten()),
    };
    let Some(found) = found else { return Ok(None) };
    Ok(Some(Outcome::Explained(inquest.conclude(found).await?)))
}

/// Runs the proposer's search and the model's side by side.
async fn look_for_hints<V: Verifier, M: Model>(
    confirmer: &Confirmer<'_, '_, V>,
    tools: &Tools<'_, V, M>,
    start: &SearchState,
    prompt: Prompt,
) -> Result<(), Stop> {
    let session = confirmer.session;
    let synthesis = pin!(Search::new(confirmer, tools.proposer).run(start));
    let Some(model) = tools.model else { return synthesis.await };
    let consultation = pin!(consult::run(confirmer, model, prompt, tools.proposer, start));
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
    let error = match report.diagnostics.iter().find(|diagnostic| diagnostic.is_error()) {
        Some(error) if !report.resolved => error,
        _ => {
            return format!(
                "Dafny did not verify `{}`: it has no body, or its verification is switched off.",
                job.member
            );
        }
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
