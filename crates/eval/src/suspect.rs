//! Looks for inputs on which a member breaks one of its claims.
//!
//! Where no true run does, a run may take a *detour*: at a loop or a call, the variables get any
//! values that the invariants or the callee's postconditions allow.

use laurel_core::suspicion::{Detour, Suspicion, Values};
use laurel_symbolic::assignments::assigned;
use laurel_symbolic::unfold::Call;
use laurel_syntax::ast::{Callable, CallableKind, ClauseKind, Stmt, StmtKind, clauses_of};
use laurel_syntax::{Assign, Context, DeclId, Expr, ExprKind, Pattern, Variable};

use crate::machine::{Audit, Machine, Plan, RUN_FUEL, SAMPLING_FUEL};
use crate::random::Random;

const RUNS: u64 = 600;
const MAX_PASSES: usize = 6;
const MAX_DETOURS: usize = 4;
/// For the true runs and those with detours together.
const WORK: usize = 5_000_000;

/// Runs of the member that seem to break it, simplest first. Those with a detour come only if they
/// are asked for and there are none without.
pub fn suspect(context: &Context<'_>, with_detours: bool) -> Vec<Suspicion> {
    let Some(callable) = context.program[context.owner].callable() else { return Vec::new() };
    if context.program.receiver_of(context.owner).is_some() {
        return Vec::new();
    }
    let mut machine = Machine::new(context.program);
    machine.work = WORK;
    machine.favour_literals(context.owner, 1 << 64);
    let mut found = runs(&mut machine, context, callable, None);
    if found.is_empty() && with_detours {
        let statements = outside_loops(callable).into_iter();
        let plans = statements.filter_map(|statement| plan(&mut machine, context.owner, statement));
        for plan in plans.take(MAX_DETOURS).collect::<Vec<_>>() {
            found.extend(runs(&mut machine, context, callable, Some(&plan)));
        }
    }
    found.sort_by_cached_key(|run| {
        let detour = run.detour.as_ref().map_or(0, |detour| length(&detour.values));
        4 * run.passes + length(&run.inputs) + detour
    });
    found
}

fn length(values: &Values) -> usize {
    values.iter().map(|(_, value)| value.to_string().len()).sum()
}

fn runs(
    machine: &mut Machine<'_>,
    context: &Context<'_>,
    callable: &Callable,
    plan: Option<&Plan>,
) -> Vec<Suspicion> {
    machine.random = Random(0);
    let (mut found, mut spent) = (Vec::new(), 0);
    for world in 0..RUNS {
        if spent > SAMPLING_FUEL || machine.is_exhausted() {
            break;
        }
        (machine.world, machine.fuel) = (world, RUN_FUEL);
        machine.functions.clear();
        machine.audit = Some(Audit { plan: plan.cloned(), ..Audit::default() });
        if let Some(run) = machine.audited_run(context, callable)
            && run.passes <= MAX_PASSES
            && run.detour.is_some() == plan.is_some()
            && !found.contains(&run)
        {
            found.push(run);
        }
        spent += RUN_FUEL - machine.fuel;
    }
    found
}

/// The statements of a body that are in no loop, in source order.
fn outside_loops(callable: &Callable) -> Vec<&Stmt> {
    let mut pending: Vec<&Stmt> =
        callable.body.iter().flat_map(|body| body.statements.iter().rev()).collect();
    let mut found = Vec::new();
    while let Some(statement) = pending.pop() {
        found.push(statement);
        if !matches!(statement.kind, StmtKind::Loop { .. }) {
            pending.extend(statement.children().into_iter().rev());
        }
    }
    found
}

/// The detour that a run could take at a statement, if that is a loop or a call of a method.
fn plan(machine: &mut Machine<'_>, member: DeclId, statement: &Stmt) -> Option<Plan> {
    if machine.is_exhausted() {
        return None;
    }
    let start = statement.span.start;
    let (names, value): (Vec<&str>, _) = match &statement.kind {
        StmtKind::Loop { clauses, .. } => {
            let context = machine.context_at(member, statement);
            let names = assigned(statement);
            let variables = names.iter().filter_map(|name| context.variable(name).cloned());
            let known = clauses_of(clauses, ClauseKind::Invariant).cloned().collect();
            let detour = Detour { statement: start, callee: None, values: Vec::new(), known };
            return Some(Plan { detour, variables: variables.collect() });
        }
        StmtKind::Var { patterns, assign: Assign::Value, values } => {
            let variables = patterns.iter().flat_map(Pattern::variables);
            (variables.map(|variable| variable.name.as_str()).collect(), values.first()?)
        }
        StmtKind::Assign { targets, assign: Assign::Value, values } => {
            (targets.iter().map(Expr::as_name).collect::<Option<_>>()?, values.first()?)
        }
        _ => return None,
    };
    if !matches!(value.kind(), ExprKind::Call(..)) {
        return None;
    }
    let context = machine.context_at(member, statement);
    let mut call = Call::of(&context, value)?;
    let callee = call.callable;
    let only_gives_results = callee.kind == CallableKind::Method
        && callee.clauses.iter().all(|clause| clause.kind != ClauseKind::Modifies)
        && callee.results.len() == names.len();
    if !only_gives_results || value.free_names().iter().any(|used| names.contains(used)) {
        return None;
    }
    let mut variables = Vec::new();
    for (result, name) in callee.results.iter().zip(names) {
        call.bindings.insert(result.name.clone(), Expr::name(name));
        variables.push(Variable { name: name.to_owned(), ty: result.ty.clone() });
    }
    let promises = clauses_of(&callee.clauses, ClauseKind::Ensures);
    let known = promises.map(|promise| call.instantiate(&context, promise)).collect();
    let callee = Some(call.decl.item.name.clone());
    Some(Plan { detour: Detour { statement: start, callee, values: Vec::new(), known }, variables })
}
