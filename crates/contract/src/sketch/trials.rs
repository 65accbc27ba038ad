//! Tries a contract on concrete values: against mutants of its body, and against another contract.

use laurel_core::suspicion::Values;
use laurel_eval::{Code, Moment, Runner};
use laurel_syntax::ast::{Stmt, StmtKind};
use laurel_syntax::{Context, Expr};

use super::member::{Written, with_result};

/// Inputs, and results where they matter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Case {
    pub(crate) before: Values,
    pub(crate) after: Values,
}

/// A member's body with one change.
pub(crate) enum Mutant {
    Statements(Box<Stmt>),
    Value(Expr),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Fate {
    /// It gives another outcome than the body does, and the contract rejects that.
    Rejected,
    /// It gives other outcomes, such as this one, and the contract allows them all.
    Survives(Case),
    /// Wherever it ends, it does as the body does. No postcondition could reject it.
    Alike,
}

pub(crate) fn fates(
    context: &Context<'_>,
    requires: &[Expr],
    ensures: &[Expr],
    mutants: &[Mutant],
) -> Vec<Fate> {
    let (mut runner, written) = (Runner::new(&with_result(context)), Written::by(context).names());
    let Some(code) = runner.own_code() else { return Vec::new() };
    let inputs = runner.inputs(requires);
    let ends = runner.run(&inputs, code);
    let right: Vec<_> = ends.into_iter().map(|end| runner.after(&end.ok()?, &written)).collect();
    let fate = |mutant: &Mutant| {
        let code = match mutant {
            Mutant::Statements(statement) => match &statement.kind {
                StmtKind::Block(body) => Code::Statements(body),
                _ => return Fate::Alike,
            },
            Mutant::Value(value) => Code::Value(value),
        };
        let mut cases = Vec::new();
        for (end, right) in runner.run(&inputs, code).into_iter().zip(&right) {
            let Ok(mut end) = end else { continue };
            let Some(after) = runner
                .after(&end, &written)
                .filter(|after| right.as_ref().is_some_and(|right| right != after))
            else {
                continue;
            };
            if ensures.iter().any(|claim| runner.holds(&mut end, claim) == Some(false)) {
                return Fate::Rejected;
            }
            if let Some(before) = runner.before(&end) {
                cases.push(Case { before, after });
            }
        }
        cases.into_iter().min_by_key(Case::length).map_or(Fate::Alike, Fate::Survives)
    };
    mutants.iter().map(fate).collect()
}

/// Inputs that seem to meet all of `holds` and not all of `fails`, the simplest first.
pub(crate) fn inputs_between(context: &Context<'_>, holds: &[Expr], fails: &[Expr]) -> Vec<Case> {
    let mut runner = Runner::new(context);
    let inputs = runner.inputs(holds);
    simplest(&mut runner, inputs, fails, None)
}

/// The same for outcomes, on inputs that meet `given`. They need not be the body's.
pub(crate) fn outcomes_between(
    context: &Context<'_>,
    given: &[Expr],
    holds: &[Expr],
    fails: &[Expr],
) -> Vec<Case> {
    let (mut runner, written) = (Runner::new(&with_result(context)), Written::by(context).names());
    let inputs = runner.inputs(given);
    let mut ends: Vec<Moment> = runner
        .own_code()
        .into_iter()
        .flat_map(|code| runner.run(&inputs, code))
        .flatten()
        .collect();
    // On entry the results have made-up values, which are outcomes too.
    ends.extend(inputs);
    let others = ends.iter().cycle().skip(1);
    let mut all: Vec<Moment> = ends
        .iter()
        .zip(others)
        .flat_map(|(end, other)| runner.disturbed(end, other, &written))
        .collect();
    all.append(&mut ends);
    all.retain_mut(|moment| holds.iter().all(|claim| runner.holds(moment, claim) != Some(false)));
    simplest(&mut runner, all, fails, Some(&written))
}

fn simplest(
    runner: &mut Runner<'_>,
    mut moments: Vec<Moment>,
    fails: &[Expr],
    written: Option<&[String]>,
) -> Vec<Case> {
    moments
        .retain_mut(|moment| fails.iter().any(|claim| runner.holds(moment, claim) == Some(false)));
    let case = |moment: &Moment| {
        let after = written.map_or(Some(Vec::new()), |written| runner.after(moment, written))?;
        Some(Case { before: runner.before(moment)?, after })
    };
    let mut cases: Vec<Case> = moments.iter().filter_map(case).collect();
    cases.sort_by_cached_key(|case| (case.length(), format!("{case:?}")));
    cases.dedup();
    cases
}

impl Case {
    fn length(&self) -> usize {
        self.before.iter().chain(&self.after).map(|(_, value)| value.to_string().len()).sum()
    }
}
