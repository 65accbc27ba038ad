//! The checks at a loop's head and at a recursive call: invariants, measures, and whether the run
//! seems to go on for ever.

use laurel_core::suspicion::Claim;
use laurel_symbolic::assignments::assigned;
use laurel_symbolic::make;
use laurel_syntax::ast::{ClauseKind, LoopHead, Stmt, StmtKind, clauses_of};
use laurel_syntax::{DeclId, Expr, ExprKind, Literal, Op, Program, Span, Substitution, Type};

use crate::audit::{Ending, Found};
use crate::machine::Machine;
use crate::notation::{Layout, elements};
use crate::state::State;
use crate::value::{Outcome, Stuck, Value};

/// On small inputs, a loop that makes this many passes is unlikely to end.
const ENDLESS: usize = 30;
/// By this pass such a loop has gone past the point at which it should have ended.
const SETTLED: usize = 6;

/// An earlier visit to the head of the loop in hand.
pub(crate) struct Head {
    state: State,
    /// How many visits the run had made, with this one.
    visits: usize,
}

impl Machine<'_> {
    /// Checks a loop when it has made `done` passes.
    pub(crate) fn at_loop_head(
        &mut self,
        state: &mut State,
        statement: &Stmt,
        done: usize,
        heads: &mut Vec<Head>,
    ) -> Outcome<()> {
        let (Some(_), StmtKind::Loop { head, clauses, .. }) = (self.auditing(), &statement.kind)
        else {
            return Ok(());
        };
        let invariants: Vec<&Expr> = clauses_of(clauses, ClauseKind::Invariant).collect();
        if self.visit_loop_head(state, statement, done, &invariants) {
            heads.clear();
        }
        let kind = if done == 0 { Claim::InvariantOnEntry } else { Claim::InvariantAfterPass };
        self.check_all(state, &kind, &invariants)?;
        let Some(audit) = self.auditing().filter(|audit| audit.inquiry.doubts_termination) else {
            return Ok(());
        };
        heads.push(Head { state: state.clone(), visits: audit.visits });
        let measure: Vec<&Expr> = clauses_of(clauses, ClauseKind::Decreases).collect();
        match (head, &mut heads[..]) {
            (_, [.., previous, _]) if !measure.is_empty() => {
                self.check_measure(state, &measure, previous)
            }
            (LoopHead::While(Some(guard)), heads) if heads.len() > ENDLESS => {
                self.end_endless(statement, guard, heads);
                Err(Stuck::IllFormed)
            }
            _ => Ok(()),
        }
    }

    fn check_measure(
        &mut self,
        state: &mut State,
        measure: &[&Expr],
        previous: &mut Head,
    ) -> Outcome<()> {
        let Some(ranks) = self.ranks(&mut previous.state, measure) else { return Ok(()) };
        let (after, before): (Vec<Expr>, Vec<Expr>) =
            ranks.into_iter().map(|(rank, value)| (rank, make::int(value))).unzip();
        let condition = descent(&after, &before);
        if self.nested(|machine| machine.holds(state, &condition)) != Ok(false) {
            return Ok(());
        }
        if let Some(record) = self.auditing().and_then(|audit| audit.record.as_mut()) {
            let premises = after.iter().zip(&before).map(|(rank, value)| make::equal(rank, value));
            record.visits[previous.visits - 1].premises.extend(premises);
        }
        let span = measure[0].span;
        self.end(Ending::Breach(Box::new(Found {
            kind: Claim::Measure,
            span,
            part: span,
            condition,
            is_ill_formed: true,
            state: state.clone(),
        })));
        Err(Stuck::IllFormed)
    }

    /// Each part of a measure as an integer, with its value. A collection counts by its size.
    fn ranks(&mut self, state: &mut State, measure: &[&Expr]) -> Option<Vec<(Expr, i128)>> {
        let rank = |part: &&Expr| match self.aside(|machine| machine.evaluate(state, part)).ok()? {
            Value::Int(number) => Some(((*part).clone(), number)),
            other => Some((make::size(part), other.members().ok()?.len() as i128)),
        };
        measure.iter().map(rank).collect()
    }

    /// Takes the run back to a pass from which each variable stays as it is, or moves one way.
    fn end_endless(&mut self, statement: &Stmt, guard: &Expr, heads: &mut [Head]) {
        let is_stuck = |pair: &[Head]| {
            pair[0].state.variables == pair[1].state.variables
                && pair[0].state.heap == pair[1].state.heap
        };
        let first = heads.windows(2).position(is_stuck).unwrap_or(SETTLED).min(ENDLESS / 2);
        let mut forever = Vec::new();
        for variable in assigned(statement).iter().map(Expr::name) {
            let values = heads[first..]
                .iter_mut()
                .map(|head| self.aside(|it| it.evaluate(&mut head.state, &variable)));
            let Ok(values) = values.collect::<Outcome<Vec<Value>>>() else { continue };
            let op = match (values.is_sorted(), values.iter().rev().is_sorted()) {
                (true, true) => Op::Eq,
                (true, false) if values[0].as_int().is_ok() => Op::Ge,
                (false, true) if values[0].as_int().is_ok() => Op::Le,
                _ => continue,
            };
            let start = values[0].to_expr(&|_, _| None);
            forever.extend(start.map(|start| Expr::binary(op, &variable, &start)));
        }
        forever.extend(steady_elements(self.program, &heads[first..]));
        if let Some(audit) = self.auditing() {
            audit.visits = heads[first].visits;
            audit.record.iter_mut().for_each(|record| record.visits.truncate(heads[first].visits));
        }
        self.end(Ending::Breach(Box::new(Found {
            kind: Claim::Ending(forever),
            span: guard.span,
            part: guard.span,
            condition: guard.clone(),
            is_ill_formed: false,
            state: heads[first].state.clone(),
        })));
    }

    /// Stops an audited run at a call of the member itself that brings it no nearer to its end.
    pub(crate) fn check_recursion(
        &mut self,
        state: &mut State,
        call: Span,
        written: &[Expr],
        callee: DeclId,
        this: Option<Value>,
        arguments: &[Value],
    ) -> Outcome<()> {
        let is_doubted = self.auditing().is_some_and(|audit| audit.inquiry.doubts_termination);
        // A postcondition may name the function's own result by calling it.
        let is_doubted =
            is_doubted && self.program.body(state.owner).is_some_and(|it| it.covers(call));
        let is_alike = this.as_ref() == state.value("this") && state.heap == state.old_heap;
        let Some(callable) = self.program[callee]
            .callable()
            .filter(|_| is_doubted && is_alike && callee == state.owner)
        else {
            return Ok(());
        };
        let measure: Vec<&Expr> = clauses_of(&callable.clauses, ClauseKind::Decreases).collect();
        if measure.iter().any(|part| matches!(part.kind(), ExprKind::Other(_)))
            || self.may_be_corecursive(callee, call)
        {
            return Ok(());
        }
        let names = callable.parameters.iter().map(|parameter| parameter.name.clone());
        if names.clone().zip(arguments).all(|(name, argument)| state.value(&name) == Some(argument))
        {
            let differences =
                names.zip(written).map(|(name, it)| Expr::binary(Op::Ne, it, &Expr::name(name)));
            let differs = differences.reduce(|a, b| Expr::binary(Op::Or, &a, &b));
            let differs = differs.unwrap_or_else(|| ExprKind::Literal(Literal::Bool(false)).into());
            return self.fault_of_kind(state, Claim::Recursion, call, vec![differs]);
        }
        let Some(ranks) = self.ranks(state, &measure).filter(|ranks| !ranks.is_empty()) else {
            return Ok(());
        };
        let at_call: Substitution = names.zip(written.iter().cloned()).collect();
        let (after, before): (Vec<Expr>, Vec<Expr>) =
            ranks.into_iter().map(|(rank, _)| (rank.substitute(&at_call), rank)).unzip();
        let condition = descent(&after, &before);
        if self.aside(|machine| machine.holds(state, &condition)) == Ok(false) {
            return self.fault_of_kind(state, Claim::Measure, call, vec![condition]);
        }
        Ok(())
    }

    /// A call that builds an endless value need make no progress. Dafny's errors tell which do.
    fn may_be_corecursive(&mut self, function: DeclId, call: Span) -> bool {
        let program = self.program;
        let result = program[function].callable().and_then(|it| it.results.first());
        let Some(Type::Named(name, _)) = result.map(|it| &it.ty) else { return false };
        let ty = program.lookup_type(function, name);
        ty.is_some_and(|id| program.is_declared_with(id, &["codatatype"]))
            && self
                .auditing()
                .is_some_and(|it| !it.inquiry.errors.iter().any(|at| call.contains(*at)))
    }
}

/// The values of the input arrays that no pass changes. Dafny forgets them if the loop writes to any other.
fn steady_elements(program: &Program, heads: &[Head]) -> Vec<Expr> {
    let (start, mut found) = (&heads[0].state, Vec::new());
    for (address, path) in Layout::of(program, start).names {
        let cell = &start.heap[address];
        if heads.iter().all(|head| head.state.heap[address] == *cell) {
            let pinned = |(element, value): &(Expr, Value)| {
                Some(make::equal(element, &value.to_expr(&|_, _| None)?))
            };
            found.extend(
                elements(&path, cell)
                    .iter()
                    .filter_map(pinned)
                    .filter(|_| address < start.old_heap.len()),
            );
        }
    }
    found
}

/// That the integers `after` come before `before` in Dafny's order. Neither list is empty.
fn descent(after: &[Expr], before: &[Expr]) -> Expr {
    let mut here = Expr::binary(Op::Lt, &after[0], &before[0]);
    if make::as_int(&before[0]).is_none_or(|number| number < 0) {
        here = Expr::binary(Op::And, &here, &Expr::binary(Op::Le, &make::int(0), &before[0]));
    }
    if after.len() == 1 {
        return here;
    }
    let later = Expr::binary(
        Op::And,
        &make::equal(&after[0], &before[0]),
        &descent(&after[1..], &before[1..]),
    );
    Expr::binary(Op::Or, &here, &later)
}
