//! How the counters lie among the landmarks. Nearly every other invariant needs such bounds to be
//! well formed, so they go into every plan.

use laurel_eval::{Point, Stepper};
use laurel_symbolic::make::as_int;
use laurel_symbolic::sum::{minus, shifted};
use laurel_syntax::{Expr, ExprKind, Op};

use super::vocabulary::Vocabulary;
use crate::invariants::effects::Loop;
use crate::invariants::ideas::{BOUND, Idea};

/// `low <= high + slack`, for two landmarks by their indices.
#[derive(Clone, Copy)]
struct Gap {
    low: usize,
    high: usize,
    slack: i128,
}

pub(super) struct Bounds {
    landmarks: usize,
    /// Those that Dafny knows without an invariant.
    known: Vec<Gap>,
    /// Those that hold in every real state, and that no pass has been seen to break.
    open: Vec<(Gap, Expr)>,
}

impl Bounds {
    pub(super) fn new(
        stepper: &mut Stepper<'_>,
        found: &Loop<'_, '_>,
        vocabulary: &Vocabulary,
        states: &mut [Point],
        given: &[Expr],
    ) -> Self {
        // A sum of counters is bounded when they are, and a mere total needs no bound.
        let is_simple = |term: &Expr| {
            !found.varies(term)
                || matches!(term.kind(), ExprKind::Size(_))
                || vocabulary.cursors.contains(term)
        };
        let mut terms: Vec<(&Expr, Vec<i128>)> = Vec::new();
        for (term, _) in vocabulary.landmarks.iter().filter(|(term, _)| is_simple(term)) {
            let values = states.iter_mut().map(|point| stepper.integer(point, term));
            if let Ok(values) = values.collect() {
                terms.push((term, values));
            }
        }
        let mut bounds = Self { landmarks: terms.len(), known: Vec::new(), open: Vec::new() };
        for (low, (low_term, lows)) in terms.iter().enumerate() {
            for (high, (high_term, highs)) in
                terms.iter().enumerate().filter(|(high, _)| *high != low)
            {
                let excess = lows.iter().zip(highs).map(|(a, b)| a.saturating_sub(*b)).max();
                let Some(excess) = excess.filter(|excess| *excess <= 1) else { continue };
                // Small inputs make any large number look like a bound, and trivial ones zero too.
                let is_stuck = lows.iter().all(|value| (0..=1).contains(value));
                if as_int(high_term).is_some() && (excess < -1 || is_stuck) {
                    continue;
                }
                for slack in excess.max(-1)..=1 {
                    let (gap, claim) =
                        (Gap { low, high, slack }, written(low_term, high_term, slack));
                    let is_length = as_int(low_term) == Some(0)
                        && slack >= 0
                        && matches!(high_term.kind(), ExprKind::Size(_));
                    if !found.varies(&claim)
                        || is_length
                        || given.iter().any(|known| says_same(known, &claim))
                    {
                        bounds.known.push(gap);
                    } else {
                        bounds.open.push((gap, claim));
                    }
                }
            }
        }
        bounds
    }

    pub(super) fn retain(&mut self, is_wanted: impl Fn(&Expr) -> bool) {
        self.open.retain(|(_, claim)| is_wanted(claim));
    }

    pub(super) fn hold(&self, stepper: &mut Stepper<'_>, point: &mut Point) -> bool {
        self.open.iter().all(|(_, claim)| stepper.truth(point, claim) == Ok(true))
    }

    /// Takes out those that are false in a state that a pass has led to.
    pub(super) fn take_broken(
        &mut self,
        stepper: &mut Stepper<'_>,
        point: &mut Point,
    ) -> Vec<Idea> {
        let broken =
            self.open.extract_if(.., |(_, claim)| stepper.truth(point, claim) == Ok(false));
        broken.map(|(_, claim)| Idea { cost: 1, claim, explanation: BOUND }).collect()
    }

    /// Those that the others do not imply.
    pub(super) fn essential(&mut self) -> Vec<Idea> {
        for index in (0..self.open.len()).rev() {
            let bound = self.open.remove(index);
            if !self.imply(bound.0) {
                self.open.insert(index, bound);
            }
        }
        let claims = self.open.iter().map(|(_, claim)| claim.clone());
        claims.map(|claim| Idea { cost: 0, claim, explanation: BOUND }).collect()
    }

    /// Bellman and Ford's shortest paths, where a bound is an edge as long as its slack.
    fn imply(&self, wanted: Gap) -> bool {
        let mut slacks: Vec<Option<i128>> = vec![None; self.landmarks];
        slacks[wanted.low] = Some(0);
        for _ in 0..self.landmarks {
            for gap in self.known.iter().chain(self.open.iter().map(|(gap, _)| gap)) {
                if let Some(before) = slacks[gap.low] {
                    let through = before + gap.slack;
                    slacks[gap.high] =
                        Some(slacks[gap.high].map_or(through, |best| best.min(through)));
                }
            }
        }
        slacks[wanted.high].is_some_and(|slack| slack <= wanted.slack)
    }
}

fn written(low: &Expr, high: &Expr, slack: i128) -> Expr {
    match slack {
        _ if as_int(low).is_some() => Expr::binary(Op::Le, &shifted(low, -slack), high),
        -1 => Expr::binary(Op::Lt, low, high),
        _ => Expr::binary(Op::Le, low, &shifted(high, slack)),
    }
}

/// Whether two comparisons of integers differ only in how they are written.
fn says_same(one: &Expr, other: &Expr) -> bool {
    let room = |claim: &Expr| match claim.kind() {
        ExprKind::Binary(Op::Le, low, high) | ExprKind::Binary(Op::Ge, high, low) => {
            Some(minus(high, low))
        }
        ExprKind::Binary(Op::Lt, low, high) | ExprKind::Binary(Op::Gt, high, low) => {
            Some(shifted(&minus(high, low), -1))
        }
        _ => None,
    };
    room(one).zip(room(other)).is_some_and(|(one, other)| as_int(&minus(&one, &other)) == Some(0))
}
