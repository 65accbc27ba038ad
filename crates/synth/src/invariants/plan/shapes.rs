//! The regions that a loop's positions mark out in a sequence: intervals, and sets of pairs.

use std::cmp::Reverse;

use laurel_eval::Stepper;
use laurel_symbolic::make::{int, within};
use laurel_symbolic::sum::shifted;
use laurel_syntax::{Expr, ExprKind, Op};

use super::facets::Facets;
use super::screen::{Screen, States, set_of};
use super::vocabulary::Vocabulary;
use crate::invariants::effects::Loop;

/// Positions from -1 to 6 are looked at. One is a bit of a byte, and a pair is a bit of a word.
pub(super) const SIDE: usize = 8;
/// The pairs whose first position is before the second, and those where it is not after it.
const BEFORE: u64 = 0x0080_c0e0_f0f8_fcfe;
const NOT_AFTER: u64 = 0x80c0_e0f0_f8fc_feff;

const MAX_POSITIONS: usize = 24;
const MAX_REGION_COST: u32 = 4;

pub(super) struct Position {
    pub(super) term: Expr,
    pub(super) cost: u32,
    varies: bool,
    /// In each state.
    pub(super) values: Vec<i128>,
}

pub(super) struct Region {
    /// The condition on the bound variables.
    pub(super) range: Expr,
    pub(super) cost: u32,
    /// Its positions, or pairs of them, in each state.
    cells: Vec<u64>,
}

impl Region {
    pub(super) fn meets(&self, cells: &[u64]) -> States {
        set_of(self.cells.iter().zip(cells).map(|(own, other)| own & other != 0))
    }

    pub(super) fn occupied(&self) -> States {
        self.meets(&self.cells)
    }

    /// Whether neither of a pair's positions is always the same one. If one is, a claim about the
    /// other alone says it better.
    fn is_wide(&self) -> bool {
        let rows = |cells: &u64| cells.to_le_bytes().into_iter().filter(|row| *row != 0);
        self.cells.iter().any(|cells| rows(cells).count() > 1)
            && self.cells.iter().any(|cells| rows(cells).any(|row| row.count_ones() > 1))
    }

    pub(super) fn holds(&self, other: &Self, states: States) -> bool {
        let outside = self.cells.iter().zip(&other.cells).map(|(own, other)| other & !own != 0);
        set_of(outside) & states == 0
    }
}

pub(super) fn positions(
    stepper: &mut Stepper<'_>,
    screen: &mut Screen,
    found: &Loop<'_, '_>,
    vocabulary: &Vocabulary,
) -> Vec<Position> {
    let mut positions: Vec<Position> = Vec::new();
    for (term, cost) in vocabulary.positions() {
        let values = screen.points.iter_mut().map(|point| stepper.integer(point, &term));
        let Ok(values) = values.collect::<Result<Vec<_>, _>>() else { continue };
        if positions.iter().all(|known| known.values != values) && term != int(-1) {
            positions.push(Position { varies: found.varies(&term), term, cost, values });
        }
    }
    positions.truncate(MAX_POSITIONS);
    positions
}

/// The cells of all the regions, in each state.
pub(super) fn union(shapes: &[Vec<Region>]) -> Vec<u64> {
    let mut all = Vec::new();
    for region in shapes.iter().flatten() {
        all.resize(region.cells.len(), 0);
        for (cells, more) in all.iter_mut().zip(&region.cells) {
            *cells |= more;
        }
    }
    all
}

/// The positions below `end`.
fn below(end: i128) -> u64 {
    (1 << end.saturating_add(1).clamp(0, SIDE as i128)) - 1
}

fn between(low: i128, high: i128) -> u64 {
    below(high) & !below(low)
}

pub(super) fn only(position: i128) -> u64 {
    between(position, position.saturating_add(1))
}

/// The pairs of one position from each set.
fn product(firsts: u64, seconds: u64) -> u64 {
    (0..SIDE).filter(|row| firsts >> row & 1 == 1).fold(0, |all, row| all | seconds << (SIDE * row))
}

fn chain(first: &Expr, links: &[(Op, &Expr)]) -> Expr {
    let links = links.iter().map(|(op, term)| (*op, (*term).clone())).collect();
    ExprKind::Chain(first.clone(), links).into()
}

/// Makes the regions that the positions mark out.
pub(super) struct Shapes<'a> {
    positions: &'a [Position],
    k: Expr,
    l: Expr,
}

impl<'a> Shapes<'a> {
    pub(super) fn new(positions: &'a [Position], facets: &Facets) -> Self {
        Self { positions, k: Expr::name(&facets.first.name), l: Expr::name(&facets.second.name) }
    }

    /// The ends that have at least two positions between them in some state.
    fn ends(&self) -> impl Iterator<Item = (&'a Position, &'a Position)> {
        let positions = self.positions;
        let all =
            positions.iter().flat_map(move |low| positions.iter().map(move |high| (low, high)));
        all.filter(|(low, high)| {
            let mut spans =
                low.values.iter().zip(&high.values).map(|(low, high)| between(*low, *high));
            low.cost + high.cost <= MAX_REGION_COST && spans.any(|span| span.count_ones() > 1)
        })
    }

    pub(super) fn intervals(&self) -> Vec<Region> {
        let interval = |(low, high): (&Position, &Position)| Region {
            range: within(&low.term, &self.k, &high.term),
            cost: low.cost + high.cost,
            cells: low
                .values
                .iter()
                .zip(&high.values)
                .map(|(low, high)| between(*low, *high))
                .collect(),
        };
        largest_first(self.ends().map(interval).collect())
    }

    /// One list for each shape.
    pub(super) fn pairs(&self) -> Vec<Vec<Region>> {
        let (k, l) = (&self.k, &self.l);
        let mut shapes: [Vec<Region>; 7] = Default::default();
        for (low, high) in self.ends() {
            let spans: Vec<u64> = low
                .values
                .iter()
                .zip(&high.values)
                .map(|(low, high)| between(*low, *high))
                .collect();
            let (from, to, cost) = (&low.term, &high.term, low.cost + high.cost);
            let ordered = |op| chain(from, &[(Op::Le, k), (op, l), (Op::Lt, to)]);
            let square =
                |order: u64| spans.iter().map(|span| product(*span, *span) & order).collect();
            shapes[0].push(Region { range: ordered(Op::Lt), cost, cells: square(BEFORE) });
            shapes[1].push(Region {
                range: ordered(Op::Le),
                cost: cost + 1,
                cells: square(NOT_AFTER),
            });

            for middle in self.positions {
                let (at, cost) = (&middle.term, cost + middle.cost);
                if cost >= MAX_REGION_COST || [from, to].contains(&at) {
                    continue;
                }
                let region = |range, extra: u32, sides: &dyn Fn(i128) -> (u64, u64)| {
                    let cells = spans.iter().zip(&middle.values).map(|(span, at)| {
                        let (firsts, seconds) = sides(*at);
                        product(span & firsts, span & seconds) & BEFORE
                    });
                    Region { range, cost: cost + extra, cells: cells.collect() }
                };
                // The front against the back, and the front against all that follows each of it.
                let split = match at.kind() {
                    ExprKind::Binary(Op::Add, ..) => chain(
                        from,
                        &[(Op::Le, k), (Op::Le, &shifted(at, -1)), (Op::Lt, l), (Op::Lt, to)],
                    ),
                    _ => chain(from, &[(Op::Le, k), (Op::Lt, at), (Op::Le, l), (Op::Lt, to)]),
                };
                shapes[2].push(region(split, 0, &|at| (below(at), !below(at))));
                let and = |other| Expr::binary(Op::And, &ordered(Op::Lt), &other);
                shapes[3].push(region(and(Expr::binary(Op::Lt, k, at)), 1, &|at| (below(at), !0)));
                shapes[4].push(region(and(Expr::binary(Op::Le, at, l)), 1, &|at| (!0, !below(at))));
                if middle.varies {
                    // All but one element, which is on its way to its place.
                    let but_second = and(Expr::binary(Op::Ne, l, at));
                    let but_both = Expr::binary(
                        Op::And,
                        &and(Expr::binary(Op::Ne, k, at)),
                        &Expr::binary(Op::Ne, l, at),
                    );
                    shapes[5].push(region(but_second, 1, &|at| (!0, !only(at))));
                    shapes[6].push(region(but_both, 2, &|at| (!only(at), !only(at))));
                }
            }
        }
        for shape in &mut shapes {
            shape.retain(Region::is_wide);
        }
        shapes.into_iter().map(largest_first).collect()
    }
}

fn largest_first(mut regions: Vec<Region>) -> Vec<Region> {
    regions.sort_by_cached_key(|region| {
        let size: u32 = region.cells.iter().map(|cells| cells.count_ones()).sum();
        (Reverse(size), region.cost)
    });
    regions
}
