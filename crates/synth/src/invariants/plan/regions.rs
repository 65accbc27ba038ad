//! Finds where each facet holds: between which positions, or for which pairs of them.
//!
//! A facet is evaluated once at each position of each state. A region is a set of bits too, so
//! trying one more costs next to nothing.

use laurel_eval::Stepper;
use laurel_symbolic::make::{implies, quantified};
use laurel_syntax::{BindingKind, Expr, ExprKind, Op, Substitution};

use super::facets::Facets;
use super::screen::{Screen, States, conditional, set_of};
use super::shapes::{Position, Region, Shapes, only, positions, union};
use super::tables::Tables;
use super::vocabulary::Vocabulary;
use crate::invariants::effects::Loop;
use crate::invariants::ideas::Idea;

const AT_ONE_PLACE: &str =
    "Dafny must remember what the loop knows of the element at this position.";
const WITNESS: &str =
    "The loop has seen such an element, and Dafny must remember that there is one.";

/// How many regions of one shape are kept for one facet.
const MAX_KEPT: usize = 6;

/// The claims about regions that hold in every state of the screen.
pub(super) fn claims(
    stepper: &mut Stepper<'_>,
    screen: &mut Screen,
    found: &Loop<'_, '_>,
    vocabulary: &Vocabulary,
    facets: &Facets,
) -> Vec<Idea> {
    let positions = positions(stepper, screen, found, vocabulary);
    let shapes = Shapes::new(&positions, facets);
    let mut claims = Vec::new();
    let intervals = [shapes.intervals()];
    let mut tables = Tables::new(stepper, &screen.points, facets, union(&intervals), false);
    for facet in &facets.single {
        let truths = tables.truths(&facet.claim);
        if truths.iter().any(|cells| *cells != 0) {
            let finder = Finder { screen, facets, facet, truths };
            claims.extend(finder.everywhere(&intervals[0], false));
            let is_equation = matches!(facet.claim.kind(), ExprKind::Binary(Op::Eq, ..));
            if facet.cost <= 1 || is_equation {
                claims.extend(finder.somewhere(&intervals[0]));
                claims.extend(finder.at_one_place(&positions));
            }
        }
    }
    if !facets.pairs.is_empty() {
        let pairs = shapes.pairs();
        let mut tables = Tables::new(stepper, &screen.points, facets, union(&pairs), true);
        for facet in &facets.pairs {
            let truths = tables.truths(&facet.claim);
            let finder = Finder { screen, facets, facet, truths };
            claims.extend(pairs.iter().flat_map(|shape| finder.everywhere(shape, true)));
        }
    }
    claims.retain(|idea| found.varies(&idea.claim));
    claims
}

/// Makes claims of one facet.
struct Finder<'a> {
    screen: &'a Screen,
    facets: &'a Facets,
    facet: &'a Idea,
    truths: Vec<u64>,
}

impl Finder<'_> {
    /// No case at all, and then each case, with its states.
    fn cases(&self) -> impl Iterator<Item = (Option<&Expr>, States)> {
        let cases = self.screen.cases.iter().map(|(case, states)| (Some(case), *states));
        [(None, set_of(self.truths.iter().map(|_| true)))].into_iter().chain(cases)
    }

    /// The largest regions in all of which the facet holds. The very largest may be so by accident,
    /// or be ill formed, so one just inside it is kept too.
    fn everywhere(&self, regions: &[Region], is_pair: bool) -> Vec<Idea> {
        let falsehoods: Vec<u64> = self.truths.iter().map(|cells| !cells).collect();
        let failures: Vec<States> =
            regions.iter().map(|region| region.meets(&falsehoods)).collect();
        let mut variables = vec![self.facets.first.clone()];
        variables.extend(is_pair.then(|| self.facets.second.clone()));
        let mut ideas = Vec::new();
        for (case, states) in self.cases() {
            let mut kept: Vec<&Region> = Vec::new();
            for (region, failed) in regions.iter().zip(&failures) {
                if failed & states != 0 || (region.occupied() & states).count_ones() < 2 {
                    continue;
                }
                let larger = kept.iter().filter(|other| other.holds(region, states)).count() as u32;
                let allowed = u32::from(case.is_none()) + 2 * u32::from(region.cost == 0);
                if larger > allowed || (kept.len() >= MAX_KEPT && region.cost > 0) {
                    continue;
                }
                kept.push(region);
                if case.is_none() || *failed != 0 {
                    let body = implies(&region.range, &self.facet.claim);
                    let claim = quantified(BindingKind::Forall, variables.clone(), body);
                    // A claim about pairs makes much more work for the solver.
                    let cost = self.facet.cost + region.cost + larger.min(1) + u32::from(is_pair);
                    ideas.push(under(case, Idea { cost, claim, ..*self.facet }));
                }
            }
        }
        ideas
    }

    /// The smallest plain region somewhere in which the facet holds.
    fn somewhere(&self, regions: &[Region]) -> Vec<Idea> {
        let mut ideas = Vec::new();
        for (case, states) in self.cases() {
            let has_witness =
                |region: &&Region| region.cost <= 1 && states & !region.meets(&self.truths) == 0;
            let Some(region) = regions.iter().rfind(has_witness) else { continue };
            let body = Expr::binary(Op::And, &region.range, &self.facet.claim);
            let claim = quantified(BindingKind::Exists, vec![self.facets.first.clone()], body);
            let cost = self.facet.cost + region.cost + 3;
            ideas.push(under(case, Idea { cost, claim, explanation: WITNESS }));
            if case.is_none() {
                break;
            }
        }
        ideas
    }

    fn at_one_place(&self, positions: &[Position]) -> Vec<Idea> {
        let mut ideas = Vec::new();
        for position in positions {
            let truths =
                position.values.iter().zip(&self.truths).map(|(at, cells)| only(*at) & cells != 0);
            let held = set_of(truths);
            for (case, _) in self.cases().filter(|(_, states)| states & !held == 0) {
                let at =
                    Substitution::from([(self.facets.first.name.clone(), position.term.clone())]);
                let claim = self.facet.claim.substitute(&at);
                if !matches!(claim.kind(), ExprKind::Binary(_, left, right) if left == right) {
                    let is_order = matches!(
                        claim.kind(),
                        ExprKind::Binary(Op::Lt | Op::Le | Op::Gt | Op::Ge, ..)
                    );
                    let cost = self.facet.cost + position.cost.min(1) + u32::from(is_order);
                    ideas.push(under(case, Idea { cost, claim, explanation: AT_ONE_PLACE }));
                }
                if case.is_none() {
                    break;
                }
            }
        }
        ideas
    }
}

fn under(case: Option<&Expr>, idea: Idea) -> Idea {
    match case {
        Some(case) => conditional(case, &idea),
        None => idea,
    }
}
