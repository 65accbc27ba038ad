//! Tries measures on the steps of runs: the passes of a loop, or the calls within a cycle.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use laurel_eval::{Outcome, Point, Samples, Value};
use laurel_symbolic::unfold::Call;
use laurel_syntax::ast::{ClauseKind, Stmt, clauses_of};
use laurel_syntax::{Context, DeclId, Expr, ExprKind, Scope};

use crate::runs::Runs;

const MAX_PASSES: usize = 200;
const MAX_CALLS: usize = 16;
const TRIAL_WORK: usize = 2_000_000;

/// What a value weighs in Dafny's order, as far as that is known. Only weights of one kind compare.
#[derive(Clone, Copy)]
pub(super) enum Weight {
    Number(i128),
    /// Of a value that can only be smaller by being a part of another.
    Size(usize),
    Unknown,
}

impl Weight {
    fn of(value: Outcome<Value>) -> Self {
        fn nodes(value: &Value) -> usize {
            match value {
                Value::Data(_, _, parts) | Value::Seq(parts) | Value::Multiset(parts) => {
                    1 + parts.iter().map(nodes).sum::<usize>()
                }
                Value::Set(members) => 1 + members.iter().map(nodes).sum::<usize>(),
                _ => 1,
            }
        }
        match value {
            Ok(Value::Int(number)) => Self::Number(number),
            Ok(Value::Bool(truth)) => Self::Number(truth.into()),
            Ok(value @ (Value::Data(..) | Value::Seq(_) | Value::Set(_) | Value::Multiset(_))) => {
                Self::Size(nodes(&value))
            }
            _ => Self::Unknown,
        }
    }

    /// How `after` stands to this. A fall from below zero does not count, so it is `Greater`.
    pub(super) fn step_to(self, after: Self) -> Option<Ordering> {
        match (self, after) {
            (Self::Number(before), Self::Number(after)) if before < 0 && after < before => {
                Some(Ordering::Greater)
            }
            (Self::Number(before), Self::Number(after)) => Some(after.cmp(&before)),
            (Self::Size(before), Self::Size(after)) => Some(after.cmp(&before)),
            _ => None,
        }
    }
}

/// False if the step is seen not to descend. Dafny fills up the shorter list with a top value.
fn may_descend(before: &[Weight], after: &[Weight]) -> bool {
    let mut steps = before.iter().zip(after).map(|(before, after)| before.step_to(*after));
    match steps.find(|step| *step != Some(Ordering::Equal)) {
        Some(step) => step != Some(Ordering::Greater),
        None => before.len() < after.len(),
    }
}

/// The states before and after passes of one loop.
pub(super) struct Passes<'p> {
    runs: Option<Runs<'p>>,
    steps: Vec<[Point; 2]>,
}

impl<'p> Passes<'p> {
    pub(super) fn of(context: &Context<'p>, statement: &'p Stmt) -> Self {
        let (mut runs, mut steps) = (Runs::new(context, vec![statement]), Vec::new());
        if let Some(runs) = &mut runs {
            for run in runs.real() {
                let passes = run.visits.windows(2).filter(|pair| !pair[1].is_entry);
                steps.extend(passes.map(|pair| [pair[0].point.clone(), pair[1].point.clone()]));
            }
            runs.stepper.allow(TRIAL_WORK);
        }
        steps.truncate(MAX_PASSES);
        Self { runs, steps }
    }

    pub(super) fn allow(&mut self, measure: &[Expr]) -> bool {
        let Some(runs) = &mut self.runs else { return true };
        self.steps.iter_mut().all(|points| {
            let [before, after] = points.each_mut().map(|point| {
                measure
                    .iter()
                    .map(|part| Weight::of(runs.stepper.value(point, part)))
                    .collect::<Vec<_>>()
            });
            may_descend(&before, &after)
        })
    }
}

/// A call of one member of a cycle by another, or by itself, with states in which it is made.
pub(super) struct Edge<'p> {
    context: Context<'p>,
    call: Call<'p>,
    samples: Samples<'p>,
}

impl Edge<'_> {
    pub(super) fn ends(&self) -> (DeclId, DeclId) {
        (self.context.owner, self.call.id)
    }

    /// In each state, the weight of an expression of the caller's.
    pub(super) fn before(&mut self, part: &Expr) -> Vec<Weight> {
        let is_certain = self.samples.is_certain();
        let weigh = |value| if is_certain { Weight::of(value) } else { Weight::Unknown };
        self.samples.values(part).map(weigh).collect()
    }

    /// The same for an expression of the callee's.
    pub(super) fn after(&mut self, part: &Expr) -> Vec<Weight> {
        self.before(&self.call.instantiate(&self.context, part))
    }
}

/// The calls within the cycle of one member.
pub(super) struct Calls<'p> {
    pub(super) edges: Vec<Edge<'p>>,
}

impl<'p> Calls<'p> {
    pub(super) fn around(member: &Context<'p>) -> Self {
        let program = member.program;
        let mut cycle = program.uses().cycle(member.owner);
        cycle.insert(member.owner);
        let mut edges = Vec::new();
        for &caller in cycle.iter().take(MAX_CALLS) {
            let Some(callable) = program[caller].callable() else { continue };
            let exprs =
                callable.value.iter().chain(callable.statements().flat_map(Stmt::expressions));
            for expr in
                exprs.flat_map(Expr::descendants).filter(|expr| names_one_of(member, expr, &cycle))
            {
                if edges.len() == MAX_CALLS {
                    return Self { edges };
                }
                let scope = Scope::at(program, caller, expr.span.start);
                if let Some(call) =
                    Call::of(&scope.context, expr).filter(|call| cycle.contains(&call.id))
                {
                    edges.push(Edge { samples: Samples::at(&scope), context: scope.context, call });
                }
            }
        }
        Self { edges }
    }

    /// Whether `measure` may do for `member`, with the others' clauses as they are.
    pub(super) fn allow(&mut self, member: DeclId, measure: &[Expr]) -> bool {
        self.edges.iter_mut().all(|edge| {
            let (caller, callee) = edge.ends();
            if caller != member && callee != member {
                return true;
            }
            let [from, to] = [caller, callee]
                .map(|id| if id == member { measure.to_vec() } else { present(&edge.context, id) });
            let before: Vec<_> = from.iter().map(|part| edge.before(part)).collect();
            let after: Vec<_> = to.iter().map(|part| edge.after(part)).collect();
            let in_state = |parts: &[Vec<Weight>], state: usize| -> Vec<Weight> {
                parts.iter().map(|weights| weights[state]).collect()
            };
            let states = before.first().map_or(0, Vec::len);
            (0..states)
                .all(|state| may_descend(&in_state(&before, state), &in_state(&after, state)))
        })
    }
}

/// Whether `expr` is a call of something with the name of a member of the cycle.
fn names_one_of(member: &Context<'_>, expr: &Expr, cycle: &BTreeSet<DeclId>) -> bool {
    let ExprKind::Call(callee, _) = expr.kind() else { return false };
    let (ExprKind::Name(name) | ExprKind::Field(_, name)) = callee.kind() else { return false };
    cycle.iter().any(|id| member.program[*id].item.name == *name)
}

/// The measure that a member has: its `decreases` clause, or else its parameters.
fn present(context: &Context<'_>, member: DeclId) -> Vec<Expr> {
    let Some(callable) = context.program[member].callable() else { return Vec::new() };
    let written: Vec<Expr> =
        clauses_of(&callable.clauses, ClauseKind::Decreases).cloned().collect();
    if written.is_empty() {
        callable.parameters.iter().map(|parameter| Expr::name(&parameter.name)).collect()
    } else {
        written
    }
}
