//! Where the solver gives up on a member, Dafny does not say on which claim. This finds out, by
//! closing off more or less of the body, so that the other strategies have a place and a goal.

use std::rc::Rc;

use laurel_syntax::Span;

use crate::diagnostic::Kind;
use crate::place::{Step, locate_step, steps};
use crate::repair::draft::{Finding, Line};
use crate::repair::scheduler::{Move, Moved, Rank, Reach, Search};
use crate::repair::session::{Attempt, Session, Stop};
use crate::repair::state::SearchState;
use crate::source::Location;
use crate::verify::{Verdict, Verifier};

pub(super) fn moves<'a, V: Verifier>(
    search: Search<'a, '_, V>,
    state: &Rc<SearchState>,
) -> Vec<Move<'a>> {
    let is_unplaced = state.error.kind() == Kind::OutOfResources && state.hard_step.is_none();
    if !is_unplaced || search.reach == Reach::OpenCase {
        return Vec::new();
    }
    vec![Move::new(Rank::Lacking, find_hard_step(search.session, Rc::clone(state)))]
}

async fn find_hard_step<'a, V: Verifier>(
    session: &Session<'_, V>,
    state: Rc<SearchState>,
) -> Result<Moved<'a>, Stop> {
    let steps = steps(session.program, session.member);
    if steps.len() < 2 {
        return Ok(Moved::NOTHING);
    }
    // Under the lowest budget, a step that is merely heavy would be taken for the hard one.
    session.probe_settings.raise_budget_if_lowest();
    // The first `easy` steps are proved, and the first `too_many` are not.
    let (mut easy, mut too_many) = (0, steps.len());
    while too_many - easy > 1 {
        let count = (easy + too_many) / 2;
        let finding = probe_without(session, &state, &steps[count..]).await?;
        match finding.verdict {
            Some(Verdict::Proved) => easy = count,
            Some(Verdict::OutOfResources) => too_many = count,
            // With less to prove, the solver has come to an ordinary error.
            Some(Verdict::NotProved) if !finding.errors.is_empty() => {
                let next = SearchState::new(session, state.hints.clone(), &finding);
                return Ok(Moved::Advanced(SearchState { invariants: state.invariants, ..next }));
            }
            Some(Verdict::NotProved) | None => return Ok(Moved::NOTHING),
        }
    }
    let (hard, later) = (&steps[easy], &steps[easy + 1..]);
    let mut next = (*state).clone();
    if let Some(start) = hard.statement {
        let file = session.program[session.member].file;
        next.error.location = Some(Location { file, span: Span::empty(start) });
    }
    next.hard_step = Some(locate_step(session.program, session.member, &next.error, hard, later));
    Ok(Moved::Advanced(next))
}

async fn probe_without<V: Verifier>(
    session: &Session<'_, V>,
    state: &SearchState,
    closed: &[Step],
) -> Result<Finding, Stop> {
    let mut lines: Vec<Line> = closed.iter().map(|step| Line::closing(&step.slot)).collect();
    lines.extend(state.hints.iter().map(Attempt::line));
    session.probe(&lines, &[], session.probe_settings.budget()).await
}
