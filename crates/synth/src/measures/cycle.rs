//! Clauses for all the members of a cycle at once.
//!
//! Each member gets a measure that no call in the cycle makes larger. The calls that may leave it
//! as it is must not form a cycle themselves, and a number after the measure puts those in order.

use std::cmp::Ordering;

use laurel_core::propose::{Site, Suggestion};
use laurel_syntax::{Context, DeclId, Scope};

use super::candidates::{self, Measure};
use super::descent::{Calls, Edge, Weight};
use super::suggestion;
use crate::combinations::combinations;
use crate::focus::focused;
use crate::terms::Terms;

const MAX_MEMBERS: usize = 6;
const MAX_COMBINATIONS: usize = 2000;
const MAX_PLANS: usize = 6;

/// A call, by the indices of its two members.
struct Link {
    caller: usize,
    callee: usize,
    /// For each measure of the caller's and each of the callee's, the worst that the call does.
    steps: Vec<Vec<Ordering>>,
}

/// Ways to give every member of this one's cycle a clause, the simplest first.
pub(crate) fn plans(member: &Context<'_>) -> Vec<Vec<(DeclId, Suggestion)>> {
    let program = member.program;
    let cycle = program.uses().cycle(member.owner).into_iter();
    let members: Vec<DeclId> = cycle.filter(|id| program[*id].callable().is_some()).collect();
    if !(2..=MAX_MEMBERS).contains(&members.len()) {
        return Vec::new();
    }
    let measures: Vec<Vec<Measure>> = members.iter().map(|id| measures_of(member, *id)).collect();
    let mut calls = Calls::around(member);
    let links: Vec<Link> =
        calls.edges.iter_mut().filter_map(|edge| link(edge, &members, &measures)).collect();
    let options: Vec<Vec<(usize, u32)>> =
        measures.iter().map(|own| (0..own.len()).zip(0..).collect()).collect();
    let plan = |(chosen, _): (Vec<usize>, u32)| {
        let ranks = ranks(&links, &chosen)?;
        let is_ranked = ranks.iter().any(|rank| *rank > 0);
        let clause = |index: usize| {
            let measure = &measures[index][chosen[index]];
            let measure = if is_ranked { &measure.ranked(ranks[index]) } else { measure };
            (members[index], suggestion(measure))
        };
        Some((0..members.len()).map(clause).collect())
    };
    combinations(&options, MAX_COMBINATIONS).into_iter().filter_map(plan).take(MAX_PLANS).collect()
}

fn measures_of(member: &Context<'_>, id: DeclId) -> Vec<Measure> {
    let Some(body) = member.program.body(id) else { return Vec::new() };
    let (scope, offset) = (Scope::at(member.program, id, body.start), body.start);
    let (failure, added, examples) = Default::default();
    let site = Site { scope, offset, failure, goal: None, added, examples };
    candidates::single(&Terms::at(&focused(&site)), None)
}

fn link(edge: &mut Edge<'_>, members: &[DeclId], measures: &[Vec<Measure>]) -> Option<Link> {
    let index = |id| members.iter().position(|member| *member == id);
    let (caller, callee) = (index(edge.ends().0)?, index(edge.ends().1)?);
    let before: Vec<_> =
        measures[caller].iter().map(|measure| edge.before(&measure.parts[0])).collect();
    let after: Vec<_> =
        measures[callee].iter().map(|measure| edge.after(&measure.parts[0])).collect();
    let worst = |before: &[Weight], after: &[Weight]| {
        let steps = before.iter().zip(after).map(|(before, after)| before.step_to(*after));
        // A call that no run makes says nothing, but weights that never compare are no use.
        steps.flatten().max().unwrap_or(if before.is_empty() {
            Ordering::Less
        } else {
            Ordering::Greater
        })
    };
    let steps =
        before.iter().map(|before| after.iter().map(|after| worst(before, after)).collect());
    Some(Link { caller, callee, steps: steps.collect() })
}

/// For each member, the length of the longest chain of calls from it that keep the measure.
fn ranks(links: &[Link], chosen: &[usize]) -> Option<Vec<usize>> {
    let step = |link: &Link| link.steps[chosen[link.caller]][chosen[link.callee]];
    if links.iter().any(|link| step(link) == Ordering::Greater) {
        return None;
    }
    let mut ranks = vec![0; chosen.len()];
    for _ in 0..chosen.len() {
        for link in links.iter().filter(|link| step(link) == Ordering::Equal) {
            ranks[link.caller] = ranks[link.caller].max(ranks[link.callee] + 1);
        }
    }
    // A chain as long as the cycle has come round to where it began.
    ranks.iter().all(|rank| *rank < chosen.len()).then_some(ranks)
}
