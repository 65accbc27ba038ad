//! The summary of a loop that has a counter. It gives the invariants, the state after the loop and
//! the precondition together.

use super::Style;
use super::clauses::{contents, equations};
use super::counter::Counter;
use super::decide::proves;
use super::loops::{Loop, Pass, current};
use super::make::{add, and, binary, eq, implies, lt, mul, not, or, plus, sub};
use super::polynomial::{Polynomial, gathered};
use super::recurrences::{Recurrence, increment};
use super::run::{Fault, Jump, LoopClauses, Need, Run, Write};
use super::simplify::simplified;
use super::state::State;
use super::term::{Binder, Op, Role, Symbol, Term};
use crate::expr::Kind;

struct Summary {
    counter: Counter,
    /// The counter's position among the variables.
    variable: usize,
    /// The tests that the counter's stop stands for.
    bounds: Vec<usize>,
    /// The state at the start of a pass, but for its path.
    head: State,
}

impl Run<'_> {
    /// The ways out of the loop that lead to the next statement.
    pub(super) fn counted(&mut self, shape: &Loop<'_>, state: &State) -> Option<Vec<State>> {
        let Summary { counter, variable, bounds, mut head } = self.summary(shape, state)?;
        let (own, depth) = (&counter.symbol, state.path.len() + 1);
        let mut entered = state.clone();
        for &position in &bounds {
            let test = self.condition(&shape.tests[position], &mut entered)?;
            // A counter that begins beyond the value that it must not have would never meet it.
            if matches!(shape.tests[position].kind, Kind::Binary("!=")) {
                self.need(
                    &entered,
                    &counter.is_in_order(&counter.start, &counter.stop),
                    Fault::Undefined,
                );
            }
            entered.path.push(test);
        }
        head.path.push(counter.has_had(&own.term(), &counter.stop));
        let mut pass = self.pass(shape, head.clone(), &bounds)?;
        pass.writes.retain(|write| state.arrays.contains_key(&write.array));
        let writes: Vec<Write> = pass
            .writes
            .iter()
            .map(|write| so_far(write, &counter, depth))
            .collect::<Option<_>>()?;
        if !writes.is_empty() {
            writes.iter().for_each(|write| head.apply(write));
            let first = std::mem::replace(&mut pass, self.pass(shape, head.clone(), &bounds)?);
            // Otherwise a pass reads what an earlier one wrote.
            first.writes.iter().all(|write| pass.writes.contains(write)).then_some(())?;
        }
        let leaves = or(pass.exits.iter().map(|(_, exit)| exit.condition_since(depth)));
        pass.needs.sort_by_key(|need| need.fault);
        for need in &pass.needs {
            self.need_in_every_pass(state, &counter, &leaves, need);
        }
        head.path.pop();
        let clauses = self.invariants(shape, state, (&counter, variable), &head, &leaves);
        self.annotate(shape, state, clauses);
        Some(self.ways_out(&counter, head, pass, &writes))
    }

    fn summary(&mut self, shape: &Loop<'_>, state: &State) -> Option<Summary> {
        let mut head = state.clone();
        for &position in &shape.changed {
            head.variables[position].value = Some(shape.head(state, position).term());
        }
        let pass = self.pass(shape, head, &[])?;
        // Of several that move in step, the one that the guard tests gives the plainest clauses.
        let mut counters = shape.changed.clone();
        counters.sort_by_key(|&own| {
            !pass.tests.iter().any(|test| test.mentions(&shape.head(state, own)))
        });
        counters.into_iter().find_map(|variable| self.counting_with(shape, state, &pass, variable))
    }

    /// The summary, if this variable is a counter and every other can be told from it.
    fn counting_with(
        &self,
        shape: &Loop<'_>,
        state: &State,
        pass: &Pass,
        variable: usize,
    ) -> Option<Summary> {
        let own = shape.head(state, variable);
        own.ty.range()?;
        let step = increment(pass.next.variables[variable].value.as_ref()?, &own)?.constant();
        let start =
            state.variables[variable].value.clone().filter(|_| matches!(step, Some(1 | -1)))?;
        let symbol = Symbol::new(Role::Position(shape.start), "", &own.ty.promoted(&own.ty));
        let mut counter =
            Counter { symbol, is_rising: step == Some(1), stop: start.clone(), start };
        let is_open = |term: &Term| {
            shape.changed.iter().any(|&position| term.mentions(&shape.head(state, position)))
        };

        let (mut head, facts) = (state.clone(), self.facts(state));
        let mut solved = vec![(own.term(), counter.symbol.term())];
        head.variables[variable].value = Some(counter.symbol.term());
        let mut open: Vec<usize> =
            shape.changed.iter().copied().filter(|own| *own != variable).collect();
        while !open.is_empty() {
            let solution = |position: usize| {
                let (own, first) =
                    (&shape.head(state, position), state.variables[position].value.as_ref()?);
                let next = &pass.next.variables[position].value.as_ref()?.replaced(&solved);
                Recurrence { counter: &counter, own, first, next }
                    .solved()
                    .filter(|value| !is_open(value))
            };
            let (position, value) = open.iter().find_map(|&own| Some((own, solution(own)?)))?;
            open.retain(|own| *own != position);
            head.variables[position].value = Some(value.clone());
            solved.push((shape.head(state, position).term(), value));
        }

        let stop_of = |(position, test): (usize, &Term)| {
            Some((position, counter.stop_of(&test.replaced(&solved))?))
        };
        let (bounds, stops): (Vec<usize>, Vec<Term>) =
            pass.tests.iter().enumerate().filter_map(stop_of).unzip();
        let nearest = if counter.is_rising { Op::Min } else { Op::Max };
        let stop =
            stops.into_iter().reduce(|first, second| binary(nearest.clone(), &first, &second))?;
        counter.stop = if bounds.len() > 1 { simplified(&stop, &facts) } else { stop };
        Some(Summary { counter, variable, bounds, head })
    }

    /// Asks before the loop for what a pass needs. A pass in which `leaves` holds is the last.
    fn need_in_every_pass(&mut self, state: &State, counter: &Counter, leaves: &Term, need: &Need) {
        let (own, Need { claim, fault, .. }) = (&counter.symbol, need);
        let mut conditions = need.conditions[state.path.len() + 1..].to_vec();
        let (low, end) = counter.before(&counter.stop);
        let is_constant = !claim.mentions(own) && !conditions.iter().any(|test| test.mentions(own));
        if self.style == Style::Exact && *fault == Fault::Overflow && !is_constant {
            conditions.insert(0, counter.over(Binder::All, &own.term(), &not(leaves)));
        }
        let condition = and(conditions);
        // Dafny often misses that a product lies between its values at the two ends.
        let is_product =
            |part: &Term| *part.op() == Op::Mul && part.has_a_product() && part.mentions(own);
        let is_hard = self.style != Style::Exact && claim.contains(&is_product);
        if is_hard || condition.mentions(own) || !is_convex(claim, own) {
            let claim = counter.over(Binder::All, &counter.stop, &implies(&condition, claim));
            return self.need(state, &claim, *fault);
        }
        // It holds of every value of the counter if it does of the first and of the last.
        let mut entered = state.supposing(&lt(&low, &end));
        entered.path.extend(condition.conjuncts());
        let at = |value: &Term| claim.at(own, value);
        self.need(&entered, &at(&counter.previous(&counter.stop)), *fault);
        if !proves(&self.facts(&entered), &at(&counter.previous(&counter.start))) {
            self.need(&entered, &at(&counter.start), *fault);
        }
    }

    fn invariants(
        &self,
        shape: &Loop<'_>,
        state: &State,
        (counter, variable): (&Counter, usize),
        head: &State,
        leaves: &Term,
    ) -> LoopClauses {
        let (now, mut facts) = (&current(state, variable), self.facts(state));
        let is_entered = proves(&facts, &counter.is_in_order(&counter.start, &counter.stop));
        let upper = if is_entered {
            counter.is_in_order(now, &counter.stop)
        } else {
            counter.is_not_past(now)
        };
        let bounds = and([counter.is_in_order(&counter.start, now), upper]);
        facts.push(bounds.clone());
        let remainder = |&position: &usize| {
            remainder(
                counter,
                now,
                &current(state, position),
                head.variables[position].value.as_ref()?,
            )
        };
        let remainders: Vec<Term> = shape.changed.iter().filter_map(remainder).collect();
        let (head, mut invariants) =
            (head.clone().map(|term| term.at(&counter.symbol, now)), vec![bounds]);
        for &position in shape.changed.iter().filter(|own| **own != variable) {
            let value = head.variables[position].value.iter();
            invariants.extend(
                value.flat_map(|value| equations(&current(state, position), value, &facts)),
            );
        }
        if self.style == Style::Exact {
            invariants.extend(remainders);
        }
        invariants.push(counter.over(Binder::All, now, &not(leaves)));
        for (symbol, array) in
            head.arrays.iter().filter(|(own, array)| state.arrays.get(*own) != Some(*array))
        {
            invariants.extend(contents(symbol, array, &facts));
        }
        LoopClauses { invariants, measure: counter.distance(now, &counter.stop) }
    }

    /// `head` is the state at the start of a pass, with the path that leads to the loop.
    fn ways_out(
        &mut self,
        counter: &Counter,
        head: State,
        pass: Pass,
        writes: &[Write],
    ) -> Vec<State> {
        let (own, path, depth) = (&counter.symbol, head.path.clone(), head.path.len() + 1);
        let leaves = or(pass.exits.iter().map(|(_, exit)| exit.condition_since(depth)));
        let is_left = counter.over(Binder::Any, &counter.stop, &leaves);
        let (when, has_one_exit) =
            (counter.pick(true, &counter.stop, &leaves), pass.exits.len() == 1);
        let mut ways = Vec::new();
        for (jump, exit) in pass.exits {
            let is_taken = (!has_one_exit).then(|| exit.condition_since(depth).at(own, &when));
            let mut exit = exit.map(|term| term.at(own, &when));
            exit.path = path.iter().cloned().chain([is_left.clone()]).chain(is_taken).collect();
            match jump {
                Jump::Break(None) => ways.push(exit),
                _ => self.jumps.push((jump, exit)),
            }
        }
        // The variables of `head` are those of some pass, so only the path is known here.
        let facts = self.facts(&State { path, ..State::default() });
        let end = simplified(&counter.end(), &facts);
        let mut after = head.map(|term| term.at(own, &end));
        after.path.extend(not(&is_left).conjuncts());
        self.writes.extend(writes.iter().map(|write| Write {
            path: after.path.clone(),
            target: write.target.at(own, &end),
            ..write.clone()
        }));
        ways.push(after);
        ways
    }
}

/// What a total that grows by a varying amount still lacks. It says nothing new, but shows Dafny the
/// product whose sign keeps the next addition within the last total.
fn remainder(counter: &Counter, now: &Term, total: &Term, value: &Term) -> Option<Term> {
    let (own, earlier) = (&counter.symbol, counter.previous(&counter.symbol.term()));
    let step = gathered(&sub(value, &value.at(own, &earlier)));
    if step.mentions(own) || step.constant().is_some() || !step.is_total() || *step.op() == Op::If {
        return None;
    }
    let later = mul(&plus(&counter.distance(now, &counter.stop), -1), &step);
    Some(eq(&add(&add(total, &step), &later), &value.at(own, &counter.stop)))
}

/// The writes of all the passes before the present one, if each pass has an element of its own.
fn so_far(write: &Write, counter: &Counter, depth: usize) -> Option<Write> {
    let (own, mut tests) = (&counter.symbol, write.target.conjuncts());
    let pass_of = |test: &Term| {
        let (Op::Eq, [hole, index]) = test.view() else { return None };
        match Polynomial::of(index).linear_in(own).filter(|_| !hole.mentions(own))? {
            (1, rest) => Some(gathered(&sub(hole, &rest))),
            (-1, rest) => Some(gathered(&sub(&rest, hole))),
            _ => None,
        }
    };
    let (position, when) =
        tests.iter().enumerate().find_map(|(at, test)| Some((at, pass_of(test)?)))?;
    tests.remove(position);
    tests.extend_from_slice(&write.path[depth..]);
    let then = |term: &Term| with_indices_gathered(&term.at(own, &when));
    let target = and([counter.has_had(&when, &own.term()), then(&and(tests))]);
    Some(Write { path: Vec::new(), array: write.array.clone(), target, value: then(&write.value) })
}

fn with_indices_gathered(term: &Term) -> Term {
    match term.view() {
        (Op::Element(_), [array, index]) => {
            term.with(vec![with_indices_gathered(array), gathered(index)])
        }
        _ => term.map(with_indices_gathered),
    }
}

/// Whether the values of the symbol for which a claim holds have no gap between them.
fn is_convex(claim: &Term, symbol: &Symbol) -> bool {
    match claim.view() {
        _ if !claim.mentions(symbol) => true,
        (Op::And, parts) => parts.iter().all(|part| is_convex(part, symbol)),
        (Op::Le | Op::Lt, parts) => parts.iter().all(|part| is_linear(part, symbol)),
        _ => false,
    }
}

fn is_linear(term: &Term, symbol: &Symbol) -> bool {
    let are_parts_linear = || term.parts().iter().all(|part| is_linear(part, symbol));
    match term.view() {
        _ if !term.mentions(symbol) => true,
        (Op::Symbol(_) | Op::Add | Op::Sub | Op::Widen, _) => are_parts_linear(),
        (Op::Mul, parts) => parts.iter().any(|part| !part.mentions(symbol)) && are_parts_linear(),
        (Op::If, [test, ..]) => !test.mentions(symbol) && are_parts_linear(),
        _ => false,
    }
}
