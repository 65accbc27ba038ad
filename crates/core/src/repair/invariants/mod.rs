//! Finds loop invariants. The proposer's plan for the whole member is tried first. If that is not
//! enough, many candidates are pruned in Houdini's way: put in all, take out those that Dafny
//! complains of, and repeat until it complains of none. What is left is inductive.

mod candidates;
mod joining;

use laurel_syntax::{Expr, ExprKind, Op};

use self::candidates::{planned, supporting, wide};
pub(super) use self::joining::joined;
use super::draft::{Finding, Line};
use super::session::{Attempt, Session, Stop};
use super::state::{Breadth, SearchState};
use crate::diagnostic::Kind;
use crate::event::Judgement;
use crate::place::{Loop, loops};
use crate::propose::Proposer;
use crate::verify::{Budget, Verdict, Verifier};

/// How many plans are tried. Each does without what Dafny could not prove of the one before.
const PLANS: usize = 2;
const BUDGET: Budget = Budget::of_probe(4_000_000, 10);
/// A plan is likely to be right, so it gets a second check before the solver may give up on it.
const PATIENT_BUDGET: Budget = Budget { resources: Some(40_000_000), seconds: Some(6), ..BUDGET };

/// Invariants that hold together, with any assertions that they need. They may be more than the
/// proof needs, or not enough.
pub(super) async fn infer<V: Verifier>(
    session: &Session<'_, V>,
    proposer: &dyn Proposer,
    state: &SearchState,
    breadth: Breadth,
) -> Result<Vec<Attempt>, Stop> {
    let inference =
        Inference { session, proposer, state, loops: loops(session.program, session.member) };
    let found = if breadth == Breadth::All {
        inference.prune(wide(&inference, &[], breadth).await).await?.hints
    } else {
        inference.plan_and_widen(breadth).await?
    };
    let why = Judgement::Screened("It holds, but may not be enough.".to_owned());
    session.judge_all(&found, &why);
    Ok(found)
}

struct Inference<'a, 's, V> {
    session: &'a Session<'s, V>,
    proposer: &'a dyn Proposer,
    state: &'a SearchState,
    loops: Vec<Loop>,
}

/// Hints that Dafny does not complain of, and what it says of the member with them.
struct Standing {
    hints: Vec<Attempt>,
    finding: Finding,
}

impl Standing {
    /// How many errors are left that more invariants might remove.
    fn shortfall(&self) -> usize {
        match self.finding.verdict {
            Some(Verdict::Proved | Verdict::NotProved) => {
                self.finding.errors.iter().filter(|error| error.kind() != Kind::Termination).count()
            }
            _ => usize::MAX,
        }
    }
}

enum Trial {
    Stands(Standing),
    /// Dafny complains of these invariants or, if there are none, gives up.
    Falls(Vec<Attempt>),
}

impl<V: Verifier> Inference<'_, '_, V> {
    async fn plan_and_widen(&self, breadth: Breadth) -> Result<Vec<Attempt>, Stop> {
        let (mut refused, mut first_plan, mut best) = (Vec::new(), None, None);
        for _ in 0..PLANS {
            let plan = planned(self, &refused).await;
            if plan.is_empty() {
                break;
            }
            match self.try_plan(plan.clone()).await? {
                Trial::Stands(standing) if standing.shortfall() == 0 => return Ok(standing.hints),
                Trial::Stands(standing) => {
                    first_plan.get_or_insert_with(|| standing.hints.clone());
                    best = Some(standing);
                    break;
                }
                Trial::Falls(faulty) if faulty.is_empty() => break,
                Trial::Falls(faulty) => {
                    refused.extend(faulty.iter().filter_map(|hint| self.claim_of(hint)));
                    first_plan.get_or_insert(plan);
                }
            }
        }
        // What fell may only have lacked an invariant that no run showed the need for.
        let widened =
            self.prune(wide(self, &first_plan.unwrap_or_default(), breadth).await).await?;
        // Needless invariants would slow down every check from here on.
        Ok(match best {
            Some(best) if best.shortfall() <= widened.shortfall() => {
                let why = Judgement::Screened("It holds, but does not help.".to_owned());
                self.session.judge_all(&widened.hints, &why);
                best.hints
            }
            _ => widened.hints,
        })
    }

    /// Checks a plan as it is and, where an invariant is not seen to be kept, with assertions that
    /// may help.
    async fn try_plan(&self, plan: Vec<Attempt>) -> Result<Trial, Stop> {
        let mut finding = self.probe(&plan, BUDGET).await?;
        if finding.faults.is_empty() && !finding.is_conclusive() {
            finding = self.probe(&plan, PATIENT_BUDGET).await?;
        }
        let faults = self.faults(&finding);
        if faults.is_empty() && finding.is_conclusive() {
            return Ok(Trial::Stands(Standing { hints: plan, finding }));
        }
        let faulty: Vec<Attempt> =
            faults.iter().map(|(position, _)| plan[*position].clone()).collect();
        let is_upkeep =
            finding.faults.iter().all(|(_, fault)| fault.kind() == Kind::InvariantMaintained);
        if is_upkeep
            && faulty.iter().all(may_need_assertion)
            && let Some(standing) = self.with_assertions(&plan, &faulty).await?
        {
            return Ok(Trial::Stands(standing));
        }
        let why = Judgement::Screened("Dafny did not prove the plan that held it.".to_owned());
        self.session.judge_all(&plan, &why);
        self.drop_faulty(&mut plan.clone(), faults);
        Ok(Trial::Falls(faulty))
    }

    /// The whole plan, if it stands with some of the assertions that may keep its `faulty` invariants.
    async fn with_assertions(
        &self,
        plan: &[Attempt],
        faulty: &[Attempt],
    ) -> Result<Option<Standing>, Stop> {
        let mut hints = [plan, &supporting(self, faulty).await].concat();
        // An assertion that fails is assumed from there on, so the rest is checked again without it.
        while hints.len() > plan.len() {
            let finding = self.probe(&hints, BUDGET).await?;
            let faults = self.faults(&finding);
            if faults.is_empty() && finding.is_conclusive() {
                return Ok(Some(Standing { hints, finding }));
            } else if faults.is_empty() || faults.iter().any(|(position, _)| *position < plan.len())
            {
                let why =
                    Judgement::Screened("The invariants are still not seen to be kept.".to_owned());
                self.session.judge_all(&hints[plan.len()..], &why);
                break;
            }
            self.drop_faulty(&mut hints, faults);
        }
        Ok(None)
    }

    async fn prune(&self, mut hints: Vec<Attempt>) -> Result<Standing, Stop> {
        while !hints.is_empty() {
            let finding = self.probe(&hints, BUDGET).await?;
            let mut faults = self.faults(&finding);
            if faults.is_empty() {
                if finding.is_conclusive() {
                    return Ok(Standing { hints, finding });
                }
                faults = least_likely_third(&hints);
            }
            self.drop_faulty(&mut hints, faults);
        }
        Ok(Standing { hints, finding: Finding::default() })
    }

    async fn probe(&self, hints: &[Attempt], budget: Budget) -> Result<Finding, Stop> {
        let lines: Vec<Line> = self.state.hints.iter().chain(hints).map(Attempt::line).collect();
        self.session.probe(&lines, &[], budget).await
    }

    /// The positions of the new hints that Dafny complains of. The hints so far come first, and stay.
    fn faults(&self, finding: &Finding) -> Vec<(usize, Judgement)> {
        let new = finding.faults.iter().filter_map(|(line, fault)| {
            Some((
                line.checked_sub(self.state.hints.len())?,
                Judgement::Failed(fault.message.clone()),
            ))
        });
        new.collect()
    }

    fn drop_faulty(&self, hints: &mut Vec<Attempt>, faults: Vec<(usize, Judgement)>) {
        let dropped: Vec<_> =
            faults.into_iter().map(|(position, why)| (hints[position].index, why)).collect();
        hints.retain(|hint| dropped.iter().all(|(index, _)| *index != hint.index));
        self.session.judge(dropped);
    }

    /// An invariant's loop, by its index, and its claim.
    fn claim_of(&self, hint: &Attempt) -> Option<(usize, Expr)> {
        let index = self.loops.iter().position(|found| found.head.slot == hint.slot)?;
        Some((index, hint.candidate.claim()?))
    }
}

/// The solver needs no help with sums and comparisons of variables.
fn may_need_assertion(invariant: &Attempt) -> bool {
    let is_linear = |part: &Expr| match part.kind() {
        ExprKind::Binary(op, ..) => !matches!(op, Op::Mul | Op::Div | Op::Mod),
        kind => matches!(
            kind,
            ExprKind::Name(_) | ExprKind::Literal(_) | ExprKind::Negate(_) | ExprKind::Field(..)
        ),
    };
    let is_order = |claim: &Expr| matches!(claim.kind(), ExprKind::Binary(Op::Lt | Op::Le, ..));
    !invariant
        .candidate
        .claim()
        .is_some_and(|claim| is_order(&claim) && claim.descendants().all(is_linear))
}

/// What to drop when the solver gives up. Candidates are numbered from the likeliest on.
fn least_likely_third(hints: &[Attempt]) -> Vec<(usize, Judgement)> {
    let mut positions: Vec<usize> = (0..hints.len()).collect();
    positions.sort_by_cached_key(|position| hints[*position].index);
    let why = Judgement::Screened("The solver gave up on the batch that held it.".to_owned());
    positions[hints.len() * 2 / 3..].iter().map(|&position| (position, why.clone())).collect()
}
