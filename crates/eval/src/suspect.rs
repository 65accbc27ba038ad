//! Looks for inputs on which a member breaks one of its claims.

use laurel_core::cause::FailingRun;
use laurel_core::source::one_line;
use laurel_core::suspicion::{Claim, Detours, Inquiry, Survey, Suspicion};
use laurel_syntax::ast::{CallableKind, Stmt, StmtKind};
use laurel_syntax::{Context, DeclId, ExprKind, Program};

use crate::audit::Ending;
use crate::methods::is_new;
use crate::origins::aliases;
use crate::record::Record;
use crate::state::Cell;
use crate::trials::{Failure, Obstacle, Trials};
use crate::value::Value;

const MAX_SUSPICIONS: usize = 3;
const MAX_DETOURS: usize = 8;
/// A longer run is too much for Dafny to go through.
const MAX_VISITS: usize = 700;

/// Runs the member on many inputs. With detours, a breach counts only where Dafny has an error.
pub fn suspect(context: &Context<'_>, inquiry: &Inquiry) -> Survey {
    let (program, member) = (context.program, context.owner);
    if has_results_to_choose(program, member) {
        return Survey::default();
    }
    let mut trials =
        Trials::with_plans(program, member, inquiry, &plans(program, member, inquiry.detours));
    let is_reported = |Failure { found, statement, .. }: &Failure| {
        // Dafny may point at the start of a statement, and not into its expression.
        let is_of_statement = matches!(found.kind, Claim::Assertion | Claim::Code);
        inquiry
            .errors
            .iter()
            .any(|at| found.span.contains(*at) || (is_of_statement && at == statement))
    };
    let mut failures = std::mem::take(&mut trials.failing);
    failures.retain(|it| {
        it.visits <= MAX_VISITS && (inquiry.detours == Detours::None || is_reported(it))
    });
    failures.sort_by_cached_key(|failure| {
        let state = &failure.trial.state;
        let has_objects = state.old_heap.iter().any(|cell| matches!(cell, Cell::Object(..)));
        let drawbacks = [
            has_objects && failure.trial.history.is_empty(),
            aliases(program, state).is_some(),
            !is_reported(failure),
        ];
        (10..).zip(drawbacks).map(|(bit, applies)| usize::from(applies) << (2 * bit)).sum::<usize>()
            + size(failure)
    });
    // If Dafny does not confirm one breach, another stands a better chance than the same again.
    let (mut chosen, mut others): (Vec<Failure>, Vec<Failure>) = Default::default();
    for failure in failures {
        let is_new = chosen.iter().all(|known| known.found.part != failure.found.part);
        if is_new { &mut chosen } else { &mut others }.push(failure);
    }
    let mut suspicions: Vec<Suspicion> = Vec::new();
    for failure in chosen.into_iter().chain(others).take(MAX_SUSPICIONS) {
        let smallest = trials.shrink(failure);
        suspicions.extend(written(&mut trials, &smallest).filter(|it| !suspicions.contains(it)));
    }
    // A precondition is no obstacle once some inputs have met it, and nor are a few long runs.
    let (passed, mut obstacles) = (trials.passed.len(), trials.obstacles);
    if passed > 0 {
        obstacles.retain(|it| matches!(it, Obstacle::Unknown(_) | Obstacle::Stopped));
        if obstacles.len() < passed && !obstacles.contains(&Obstacle::Stopped) {
            obstacles.clear();
        }
    }
    let went_wrong_elsewhere = obstacles.contains(&Obstacle::Stopped);
    let obstacle = obstacle(program, member, &mut obstacles);
    Survey { suspicions, passed, obstacle, went_wrong_elsewhere }
}

/// The simplest run that is seen to break the member. Dafny has not confirmed it.
pub fn failing_run(program: &Program, member: DeclId) -> Option<FailingRun> {
    let survey = suspect(&Context::new(program, member), &Inquiry::default());
    survey.suspicions.first()?.cause(program, member).run
}

/// A lemma with results claims only that there are such values. Until its proof names some, no run
/// can speak against it.
fn has_results_to_choose(program: &Program, member: DeclId) -> bool {
    program[member].callable().is_some_and(|callable| {
        callable.kind == CallableKind::Lemma
            && !callable.results.is_empty()
            && callable.statements().next().is_none()
    })
}

fn size(failure: &Failure) -> usize {
    fn weight(value: &Value) -> usize {
        let own = match value {
            Value::Int(number) => {
                number.unsigned_abs().min(20) as usize + 4 * usize::from(*number < 0)
            }
            _ => 0,
        };
        2 + own + value.inner().into_iter().map(weight).sum::<usize>()
    }
    let mut total = failure.visits + 4 * failure.trial.history.len();
    for state in [&failure.trial.state, &failure.found.state] {
        total += state.variables.iter().flat_map(|(_, value)| value).map(weight).sum::<usize>();
    }
    for cell in failure.trial.state.heap.iter() {
        total += match cell {
            Cell::Array(all) | Cell::Grid(_, all) => {
                all.iter().flatten().map(weight).sum::<usize>()
            }
            Cell::Object(_, fields) => fields.values().map(weight).sum(),
        };
    }
    total
}

/// Makes the run once more, with a record.
fn written(trials: &mut Trials<'_>, failure: &Failure) -> Option<Suspicion> {
    let audit = trials.replay(&failure.trial, Some(Record::default()));
    let Some(Ending::Breach(found)) = audit.ending else { return None };
    crate::witness::suspicion(&mut trials.machine, &failure.trial, &audit.record?, &found)
}

/// Where the statements start at which runs are to take a detour.
fn plans(program: &Program, member: DeclId, detours: Detours) -> Vec<Option<usize>> {
    let is_method = |name: &str| {
        let mut callables = program.named(name).iter().filter_map(|id| program[*id].callable());
        callables.any(|it| {
            it.kind == CallableKind::Method
                || (it.kind == CallableKind::Lemma && !it.results.is_empty())
        })
    };
    let calls_method = |statement: &Stmt| {
        statement.expressions().last().is_some_and(|last| match last.kind() {
            ExprKind::Call(callee, _) => matches!(callee.kind(), ExprKind::Name(name) | ExprKind::Field(_, name) if is_method(name)),
            _ => is_new(last, "new"),
        })
    };
    let is_wanted = |statement: &&Stmt| match statement.kind {
        StmtKind::Loop { .. } => detours == Detours::AtLoops,
        _ => detours == Detours::AtCalls && calls_method(statement),
    };
    match detours {
        Detours::None => return vec![None],
        Detours::ToResults => return vec![Some(program[member].item.span.start)],
        Detours::AtCalls | Detours::AtLoops => {}
    }
    let statements = program[member].callable().into_iter().flat_map(|it| it.statements());
    statements.filter(is_wanted).map(|it| Some(it.span.start)).take(MAX_DETOURS).collect()
}

/// What most often kept a run from telling anything.
fn obstacle(program: &Program, member: DeclId, obstacles: &mut [Obstacle]) -> Option<String> {
    obstacles.sort_unstable();
    let weight = |same: &&[Obstacle]| {
        (matches!(same[0], Obstacle::Unknown(_) | Obstacle::Stopped), same.len())
    };
    let quote = |span| {
        let tokens = program.tokens(program[member].file, span).iter().take(24);
        one_line(program.text(member), tokens.map(|token| token.span))
    };
    Some(match &obstacles.chunk_by(|a, b| a == b).max_by_key(weight)?[0] {
        Obstacle::Stopped => {
            "a run went wrong in a callee, or in a way that has no name here.".to_owned()
        }
        Obstacle::NoValue(input) => {
            format!("no value could be made for `{input}`.")
        }
        Obstacle::Unmet(span) => {
            format!("no input was found that meets `{}`.", quote(*span))
        }
        Obstacle::Unknown(span) => format!("the interpreter cannot work out `{}`.", quote(*span)),
    })
}
