//! One run of a member with its claims checked.

use laurel_core::suspicion::{Breach, Claim, Suspicion, Values};
use laurel_symbolic::make::slice;
use laurel_symbolic::well_formed::guards;
use laurel_syntax::ast::{
    Callable, CallableKind, ClauseKind, LoopHead, Stmt, StmtKind, clauses_of,
};
use laurel_syntax::{Context, DeclId, Expr, Scope, Span, Symbol, Type, Variable};

use crate::machine::{Audit, Machine, Plan, RUN_FUEL};
use crate::state::State;
use crate::value::{Outcome, Stuck, Value};

/// The work of finding the guards of an expression, for each of its nodes.
const GUARD_WORK: usize = 20;

impl<'p> Machine<'p> {
    pub(crate) fn audited_run(
        &mut self,
        context: &Context<'_>,
        callable: &Callable,
    ) -> Option<Suspicion> {
        let mut state = self.arbitrary_inputs(context.owner);
        state.declare_unknown(&callable.results);
        if !clauses_of(&callable.clauses, ClauseKind::Requires)
            .all(|required| self.holds(&mut state, required) == Ok(true))
        {
            return None;
        }
        let inputs = callable
            .parameters
            .iter()
            .map(|parameter| self.written(&mut state, &parameter.name))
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
                    self.charge(GUARD_WORK * value.descendants().count());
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
        clauses_of(&callable.clauses, ClauseKind::Ensures).try_for_each(|promise| {
            self.check(state, Claim::Postcondition, None, promise.span, promise)
        })
    }

    /// Stops an audited run if `condition` is false.
    pub(crate) fn check(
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
        let parameters = self.program[state.owner]
            .callable()
            .into_iter()
            .flat_map(|callable| &callable.parameters);
        let mut before = state.on_entry();
        let inputs: Values =
            parameters.filter_map(|parameter| self.written(&mut before, &parameter.name)).collect();
        let now = condition.free_names().into_iter().filter_map(|name| self.written(state, name));
        let state = now.filter(|variable| !inputs.contains(variable)).collect();
        self.stop(Some(Breach {
            kind,
            statement: statement.map(|statement| statement.span.start),
            span,
            condition: condition.clone(),
            state,
        }))
    }

    /// What is in scope at a statement. Finding out goes through all the text before it.
    pub(crate) fn context_at(&mut self, member: DeclId, statement: &Stmt) -> Context<'p> {
        let context = Scope::at(self.program, member, statement.span.start).context;
        let text = statement.span.start.saturating_sub(self.program[member].item.span.start);
        self.charge(text / 4 + context.variables.len().saturating_pow(2) / 16);
        context
    }

    fn stop(&mut self, breach: Option<Breach>) -> Outcome<()> {
        if let Some(audit) = &mut self.audit {
            audit.breach.get_or_insert(breach);
        }
        Err(Stuck::IllFormed)
    }

    /// Notes why a statement could not be run, unless one inside it is to blame.
    pub(crate) fn blame(&mut self, state: &mut State, statement: &Stmt) {
        if self.audit.as_ref().is_none_or(|audit| audit.breach.is_some()) {
            return;
        }
        let context = self.context_at(state.owner, statement);
        let parts = match &statement.kind {
            StmtKind::Assume(_) => Vec::new(),
            StmtKind::Loop { head: LoopHead::While(guard), .. } => guard.iter().collect(),
            _ => statement.expressions(),
        };
        for part in parts {
            self.charge(GUARD_WORK * part.descendants().count());
            for condition in guards(&context, part) {
                let _ =
                    self.check(state, Claim::WellFormed, Some(statement), part.span, &condition);
            }
        }
        let _ = self.stop(None);
    }

    /// Checks a loop's invariants when it has made `done` passes.
    pub(crate) fn at_loop_head(
        &mut self,
        state: &mut State,
        statement: &Stmt,
        done: usize,
    ) -> Outcome<()> {
        let (Some(_), StmtKind::Loop { clauses, .. }) = (&self.audit, &statement.kind) else {
            return Ok(());
        };
        let kind = if done == 0 { Claim::InvariantOnEntry } else { Claim::InvariantAfterPass };
        clauses_of(clauses, ClauseKind::Invariant).try_for_each(|invariant| {
            self.check(state, kind, Some(statement), invariant.span, invariant)
        })
    }

    pub(crate) fn begin_pass(&mut self, done: usize) {
        if let Some(audit) = &mut self.audit {
            audit.passes = audit.passes.max(done + 1);
        }
    }

    pub(crate) fn detours_at(&self, statement: &Stmt) -> bool {
        let plan = self.audit.as_ref().and_then(|audit| audit.plan.as_ref());
        plan.is_some_and(|plan| plan.detour.statement == statement.span.start)
    }

    /// Takes the planned detour. `counter` is the variable of a `for` loop, which is set already.
    pub(crate) fn take_detour(
        &mut self,
        state: &mut State,
        counter: Option<&Variable>,
    ) -> Outcome<()> {
        let Plan { mut detour, variables } =
            self.audit.as_mut().and_then(|audit| audit.plan.take()).ok_or(Stuck::Unknown)?;
        for Variable { name, ty } in &variables {
            let ty = if ty.is("int") && !self.world.is_multiple_of(4) {
                &Type::simple("nat")
            } else {
                ty
            };
            let value = self.arbitrary(state, ty)?;
            *state.variable(name).ok_or(Stuck::Unknown)? = Some(value);
        }
        let values = counter
            .into_iter()
            .chain(&variables)
            .map(|variable| self.written(state, &variable.name));
        detour.values = values.collect::<Option<_>>().ok_or(Stuck::Unknown)?;
        let is_plain = !detour.values.is_empty()
            && detour.values.iter().all(|(name, _)| name.as_name().is_some());
        if !is_plain || !detour.known.iter().all(|claim| self.holds(state, claim) == Ok(true)) {
            return self.stop(None);
        }
        if let Some(audit) = &mut self.audit {
            audit.detour = Some(detour);
        }
        Ok(())
    }

    /// A variable and its value, as Dafny text.
    pub(crate) fn written(&mut self, state: &mut State, name: &str) -> Option<(Expr, Expr)> {
        let is_array = matches!(state.variable(name)?.as_ref()?, Value::Reference(_));
        let variable =
            if is_array { slice(&Expr::name(name), None, None) } else { Expr::name(name) };
        let (program, owner) = (self.program, state.owner);
        let constructor = |id, index| program.path_to(owner, Symbol::Constructor(id, index));
        let value = self.evaluate(state, &variable).ok()?.to_expr(&constructor)?;
        Some((variable, value))
    }
}
