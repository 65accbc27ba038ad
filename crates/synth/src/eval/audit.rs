//! Runs a member with its claims checked, to find inputs that break one.
//!
//! Where no true run does, a run may take a *detour*: at a loop or a call, the variables get any
//! values that the invariants or the callee's postconditions allow.

use laurel_core::suspicion::{Breach, Claim, Detour, Suspicion, Values};
use laurel_syntax::ast::{
    Callable, CallableKind, ClauseKind, LoopHead, Stmt, StmtKind, clauses_of,
};
use laurel_syntax::{Assign, Context, Expr, Pattern, Scope, Span, Symbol, Type, Variable};

use super::{Machine, Outcome, RUN_FUEL, SAMPLING_FUEL, State, Stuck, Value};
use crate::make::slice;
use crate::measures::assigned;
use crate::unfold::Call;
use crate::well_formed::guards;

const RUNS: u64 = 600;
const MAX_PASSES: usize = 6;
const MAX_DETOURS: usize = 4;

/// What is noted during one run. Only the member's own statements are audited, not its callees'.
#[derive(Clone, Default)]
pub(super) struct Audit {
    /// The detour to take, without its values, and the variables that get them.
    plan: Option<(Detour, Vec<Variable>)>,
    detour: Option<Detour>,
    /// Set when the run stops. `Some(None)` if that was through no fault of the member's.
    breach: Option<Option<Breach>>,
    passes: usize,
}

pub(crate) fn suspect(context: &Context<'_>, with_detours: bool) -> Vec<Suspicion> {
    let Some(callable) = context.program[context.owner].callable() else { return Vec::new() };
    if context.program.receiver_of(context.owner).is_some() {
        return Vec::new();
    }
    let mut found = runs(context, callable, None);
    if found.is_empty() && with_detours {
        let plans = callable.body.iter().flat_map(|body| outside_loops(&body.statements));
        let plans = plans.filter_map(|statement| plan(context, statement)).take(MAX_DETOURS);
        found = plans.flat_map(|plan| runs(context, callable, Some(&plan))).collect();
    }
    let length =
        |values: &Values| values.iter().map(|(_, value)| value.to_string().len()).sum::<usize>();
    found.sort_by_cached_key(|it| {
        4 * it.passes
            + length(&it.inputs)
            + it.detour.iter().map(|it| length(&it.values)).sum::<usize>()
    });
    found
}

fn runs(
    context: &Context<'_>,
    callable: &Callable,
    plan: Option<&(Detour, Vec<Variable>)>,
) -> Vec<Suspicion> {
    let mut machine = Machine::new(context.program);
    machine.favour_literals(context.owner, 1 << 64);
    let (mut found, mut spent) = (Vec::new(), 0);
    for world in 0..RUNS {
        (machine.world, machine.fuel) = (world, RUN_FUEL);
        machine.audit = Some(Audit { plan: plan.cloned(), ..Audit::default() });
        let run = machine.audited_run(context, callable);
        found.extend(run.filter(|it| {
            it.passes <= MAX_PASSES && it.detour.is_some() == plan.is_some() && !found.contains(it)
        }));
        spent += RUN_FUEL - machine.fuel;
        if spent > SAMPLING_FUEL {
            break;
        }
    }
    found
}

fn outside_loops(statements: &[Stmt]) -> Vec<&Stmt> {
    let all = || statements.iter().flat_map(Stmt::descendants);
    let is_around = |outer: &Stmt, inner: &Stmt| {
        matches!(outer.kind, StmtKind::Loop { .. })
            && outer.span != inner.span
            && outer.span.covers(inner.span)
    };
    all().filter(|inner| !all().any(|outer| is_around(outer, inner))).collect()
}

fn plan(member: &Context<'_>, statement: &Stmt) -> Option<(Detour, Vec<Variable>)> {
    let context = Scope::at(member.program, member.owner, statement.span.start).context;
    let detour = |callee, known| Detour {
        statement: statement.span.start,
        callee,
        values: Vec::new(),
        known,
    };
    let (names, value): (Vec<&str>, _) = match &statement.kind {
        StmtKind::Loop { clauses, .. } => {
            let variables =
                assigned(statement).into_iter().filter_map(|it| context.variable(&it).cloned());
            return Some((
                detour(None, clauses_of(clauses, ClauseKind::Invariant).cloned().collect()),
                variables.collect(),
            ));
        }
        StmtKind::Var { patterns, assign: Assign::Value, values } => (
            patterns.iter().flat_map(Pattern::variables).map(|it| it.name.as_str()).collect(),
            values.first()?,
        ),
        StmtKind::Assign { targets, assign: Assign::Value, values } => {
            (targets.iter().map(Expr::as_name).collect::<Option<_>>()?, values.first()?)
        }
        _ => return None,
    };
    let mut call = Call::of(&context, value).filter(|it| {
        it.callable.kind == CallableKind::Method
            && it.callable.clauses.iter().all(|clause| clause.kind != ClauseKind::Modifies)
            && it.callable.results.len() == names.len()
            && names.iter().all(|name| !value.mentions(name))
    })?;
    let results = call.callable.results.iter().zip(&names);
    call.bindings
        .extend(results.clone().map(|(result, name)| (result.name.clone(), Expr::name(*name))));
    let known = clauses_of(&call.callable.clauses, ClauseKind::Ensures)
        .map(|it| call.instantiate(&context, it));
    let variables =
        results.map(|(result, name)| Variable { name: (*name).to_owned(), ty: result.ty.clone() });
    Some((detour(Some(call.decl.item.name.clone()), known.collect()), variables.collect()))
}

impl Machine<'_> {
    fn audited_run(&mut self, context: &Context<'_>, callable: &Callable) -> Option<Suspicion> {
        let mut state =
            self.arbitrary_inputs(&Scope { context: context.clone(), path: Vec::new() });
        state.variables.extend(callable.results.iter().map(|it| (it.name.clone(), None)));
        if !clauses_of(&callable.clauses, ClauseKind::Requires)
            .all(|it| self.holds(&mut state, it) == Ok(true))
        {
            return None;
        }
        let inputs = callable
            .parameters
            .iter()
            .map(|it| self.written(&mut state, &it.name))
            .collect::<Option<_>>()?;
        let _ = self.run_member(&mut state, context, callable);
        let Audit { detour, breach, passes, .. } = self.audit.take()?;
        Some(Suspicion { inputs, detour, breach: breach??, passes })
    }

    fn run_member(
        &mut self,
        state: &mut State,
        context: &Context<'_>,
        callable: &Callable,
    ) -> Outcome<()> {
        match (&callable.value, &callable.body) {
            (Some(value), _) => match self.evaluate(state, value) {
                Err(Stuck::IllFormed) => {
                    let condition = Expr::all(guards(context, value)).ok_or(Stuck::Unknown)?;
                    return self.check(state, Claim::WellFormed, None, value.span, &condition);
                }
                result => state.set(&callable.results[0].name, result?),
            },
            (_, Some(body)) => match self.run_body(state, body) {
                // What a lemma with no results claims does not depend on its proof.
                Err(Stuck::Unknown)
                    if callable.kind == CallableKind::Lemma && callable.results.is_empty() =>
                {
                    self.fuel = RUN_FUEL / 2
                }
                ended => ended?,
            },
            _ => return Ok(()),
        }
        clauses_of(&callable.clauses, ClauseKind::Ensures)
            .try_for_each(|it| self.check(state, Claim::Postcondition, None, it.span, it))
    }

    /// Stops an audited run if `condition` is false.
    pub(super) fn check(
        &mut self,
        state: &mut State,
        kind: Claim,
        statement: Option<&Stmt>,
        span: Span,
        condition: &Expr,
    ) -> Outcome<()> {
        if self.audit.is_none() || self.holds(state, condition) != Ok(false) {
            return Ok(());
        }
        let parameters =
            self.program[state.owner].callable().into_iter().flat_map(|it| &it.parameters);
        let mut before = State { heap: state.old_heap.clone(), ..state.clone() };
        let inputs: Values =
            parameters.filter_map(|it| self.written(&mut before, &it.name)).collect();
        let now = condition.free_names().into_iter().filter_map(|name| self.written(state, name));
        let state = now.filter(|it| !inputs.contains(it)).collect();
        self.stop(Some(Breach {
            kind,
            statement: statement.map(|it| it.span.start),
            span,
            condition: condition.clone(),
            state,
        }))
    }

    fn stop(&mut self, breach: Option<Breach>) -> Outcome<()> {
        if let Some(audit) = &mut self.audit {
            audit.breach.get_or_insert(breach);
        }
        Err(Stuck::IllFormed)
    }

    /// Notes why a statement could not be run, unless one inside it is to blame.
    pub(super) fn blame(&mut self, state: &mut State, statement: &Stmt) {
        if self.audit.as_ref().is_none_or(|audit| audit.breach.is_some()) {
            return;
        }
        let context = Scope::at(self.program, state.owner, statement.span.start).context;
        let parts = match &statement.kind {
            StmtKind::Assume(_) => Vec::new(),
            StmtKind::Loop { head: LoopHead::While(guard), .. } => guard.iter().collect(),
            _ => statement.expressions(),
        };
        for part in parts {
            for condition in guards(&context, part) {
                let _ =
                    self.check(state, Claim::WellFormed, Some(statement), part.span, &condition);
            }
        }
        let _ = self.stop(None);
    }

    /// Checks a loop's invariants when it has made `done` passes.
    pub(super) fn at_loop_head(
        &mut self,
        state: &mut State,
        statement: &Stmt,
        done: usize,
    ) -> Outcome<()> {
        let StmtKind::Loop { clauses, .. } = &statement.kind else { return Ok(()) };
        let kind = if done == 0 { Claim::InvariantOnEntry } else { Claim::InvariantAfterPass };
        clauses_of(clauses, ClauseKind::Invariant)
            .try_for_each(|it| self.check(state, kind, Some(statement), it.span, it))
    }

    pub(super) fn begin_pass(&mut self, done: usize) {
        self.audit.iter_mut().for_each(|audit| audit.passes = audit.passes.max(done + 1));
    }

    pub(super) fn detours_at(&self, statement: &Stmt) -> bool {
        let plan = self.audit.as_ref().and_then(|audit| audit.plan.as_ref());
        plan.is_some_and(|(detour, _)| detour.statement == statement.span.start)
    }

    /// Takes the planned detour. `counter` is the variable of a `for` loop, which is set already.
    pub(super) fn take_detour(
        &mut self,
        state: &mut State,
        counter: Option<&Variable>,
    ) -> Outcome<()> {
        let (mut detour, variables) =
            self.audit.as_mut().and_then(|it| it.plan.take()).ok_or(Stuck::Unknown)?;
        for Variable { name, ty } in &variables {
            let ty = if ty.is("int") && !self.world.is_multiple_of(4) {
                &Type::simple("nat")
            } else {
                ty
            };
            let value = self.arbitrary(state, ty)?;
            *state.variable(name).ok_or(Stuck::Unknown)? = Some(value);
        }
        let values = counter.into_iter().chain(&variables).map(|it| self.written(state, &it.name));
        detour.values = values.collect::<Option<_>>().ok_or(Stuck::Unknown)?;
        let is_plain = !detour.values.is_empty()
            && detour.values.iter().all(|(name, _)| name.as_name().is_some());
        if !is_plain || !detour.known.iter().all(|it| self.holds(state, it) == Ok(true)) {
            return self.stop(None);
        }
        self.audit.iter_mut().for_each(|audit| audit.detour = Some(detour.clone()));
        Ok(())
    }

    /// A variable and its value, as Dafny text.
    pub(super) fn written(&mut self, state: &mut State, name: &str) -> Option<(Expr, Expr)> {
        let is_array = matches!(state.variable(name)?.as_ref()?, Value::Reference(_));
        let variable =
            if is_array { slice(&Expr::name(name), None, None) } else { Expr::name(name) };
        let (program, owner) = (self.program, state.owner);
        let constructor = |id, index| program.path_to(owner, Symbol::Constructor(id, index));
        let value = self.evaluate(state, &variable).ok()?.to_expr(&constructor)?;
        Some((variable, value))
    }
}
