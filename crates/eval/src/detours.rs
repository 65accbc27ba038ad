//! Where no true run breaks a claim, a run may take a *detour*: at a loop's head or after a call,
//! the variables and the heap get other values that the invariants or the postconditions allow.

use laurel_core::suspicion::Claim;
use laurel_symbolic::make;
use laurel_syntax::ast::{Callable, ClauseKind, Stmt, StmtKind, clauses_of};
use laurel_syntax::{Collection, Expr, ExprKind};

use crate::audit::Ending;
use crate::machine::Machine;
use crate::notation::{Layout, elements};
use crate::objects::fields_of;
use crate::record::MethodCall;
use crate::state::{Cell, State};
use crate::value::{Outcome, Stuck, Value};

const TRIES: usize = 3;

/// What a loop or a call may change.
#[derive(Default)]
struct Changeable {
    /// Variables, fields and whole arrays.
    wholes: Vec<Expr>,
    /// Variables, fields and elements that hold no reference.
    parts: Vec<Expr>,
}

impl Changeable {
    fn add_plain(&mut self, target: Expr, value: Option<&Value>) {
        if value.is_some_and(|value| !value.has_reference()) && !self.wholes.contains(&target) {
            self.wholes.push(target.clone());
            self.parts.push(target);
        }
    }

    fn add_array(&mut self, array: &Expr, cell: &Cell) {
        if !self.wholes.contains(array) {
            self.wholes.push(array.clone());
            let plain =
                elements(array, cell).into_iter().filter(|(_, value)| !value.has_reference());
            self.parts.extend(plain.map(|(element, _)| element));
        }
    }
}

impl Machine<'_> {
    /// Comes to a loop's head, and tells whether the run takes its detour here.
    pub(crate) fn visit_loop_head(
        &mut self,
        state: &mut State,
        statement: &Stmt,
        done: usize,
        invariants: &[&Expr],
    ) -> bool {
        let start = statement.span.start;
        let is_planned = self.auditing().is_some_and(|audit| audit.plan == Some(start));
        let mut given = None;
        if is_planned && self.random.below(2) == 0 {
            given = self.aside(|machine| {
                let changeable = machine.changed_by_loop(state, statement);
                machine.stray(state, &changeable, invariants)
            });
        }
        self.visit(state, start, Some(done));
        let Some(given) = given else { return false };
        for (target, value) in given {
            self.note_given(target, &value);
        }
        self.note_detour();
        true
    }

    fn changed_by_loop(&mut self, state: &mut State, statement: &Stmt) -> Changeable {
        let mut changeable = Changeable::default();
        for inner in statement.descendants() {
            let StmtKind::Assign { targets, .. } = &inner.kind else { continue };
            for target in targets {
                if let ExprKind::Index(array, _) = target.kind() {
                    let value = self.evaluate(state, array).unwrap_or(Value::Null);
                    state.cell(&value).inspect(|cell| changeable.add_array(array, cell));
                } else {
                    changeable
                        .add_plain(target.clone(), self.evaluate(state, target).ok().as_ref());
                }
            }
        }
        changeable
    }

    /// A method that the member calls has come to its end, in the state `inner`.
    pub(crate) fn after_call(&mut self, inner: &mut State, written: &Expr) -> Outcome<()> {
        let callable = self.program[inner.owner].callable().ok_or(Stuck::Unknown)?;
        if self.auditing().is_some_and(|audit| audit.plan == Some(audit.statement)) {
            let promises: Vec<&Expr> = clauses_of(&callable.clauses, ClauseKind::Ensures).collect();
            let strayed = self.aside(|machine| {
                let changeable = machine.changed_by_call(inner);
                machine.stray(inner, &changeable, &promises)
            });
            if strayed.is_none() {
                self.end(Ending::Excused);
                return Err(Stuck::IllFormed);
            }
            self.note_detour();
        }
        if let Some(visit) = self.latest_visit() {
            let results =
                callable.results.iter().map(|it| inner.value(&it.name).cloned()).collect();
            visit.call = Some(MethodCall {
                callee: inner.owner,
                written: written.clone(),
                results,
                after: None,
            });
        }
        Ok(())
    }

    /// The results, and what is in the objects that the method makes or may modify.
    fn changed_by_call(&mut self, inner: &mut State) -> Changeable {
        let mut changeable = Changeable::default();
        let Some(callable) = self.program[inner.owner].callable() else { return changeable };
        for result in &callable.results {
            changeable.add_plain(Expr::name(&result.name), inner.value(&result.name));
        }
        let mut frame = Vec::new();
        for written in clauses_of(&callable.clauses, ClauseKind::Modifies) {
            if let Ok(value) = self.evaluate(&mut inner.on_entry(), written) {
                frame.extend(value.members().unwrap_or_else(|_| vec![value]));
            }
        }
        self.charge(8 * inner.copy_work());
        for (address, path) in Layout::of(self.program, inner).names {
            let is_new = address >= inner.old_heap.len();
            match &inner.heap[address] {
                _ if !is_new && !frame.contains(&Value::Reference(address)) => {}
                Cell::Object(class, values) => {
                    for field in fields_of(self.program, *class) {
                        if is_new || !field.is_constant {
                            let is_own =
                                path.as_name() == Some("this") && inner.value(field.name).is_none();
                            let target = if is_own {
                                Expr::name(field.name)
                            } else {
                                make::field(&path, field.name)
                            };
                            changeable.add_plain(target, values.get(field.name));
                        }
                    }
                }
                array => changeable.add_array(&path, array),
            }
        }
        changeable
    }

    /// Gives the results of a method that has no body values that its postconditions allow.
    pub(crate) fn establish_outputs(&mut self, state: &mut State, promises: &[&Expr]) -> bool {
        let results = self.program[state.owner].callable().into_iter().flat_map(|it| &it.results);
        let names: Vec<Expr> = results.map(|result| Expr::name(&result.name)).collect();
        self.establish(state, promises, Some(&names))
    }

    /// Gives the member's results any values, and looks for a postcondition that is then ill formed.
    pub(crate) fn skip_to_results(
        &mut self,
        state: &mut State,
        callable: &Callable,
    ) -> Outcome<()> {
        for result in &callable.results {
            let value = self.aside(|machine| machine.arbitrary(state, &result.ty))?;
            state.set(&result.name, value);
        }
        let names: Vec<Expr> = callable.results.iter().map(|it| Expr::name(&it.name)).collect();
        let promises: Vec<&Expr> = clauses_of(&callable.clauses, ClauseKind::Ensures).collect();
        let met = self.random.below(promises.len().max(1));
        self.establish(state, &promises[..met], Some(&names));
        self.visit(state, self.program[state.owner].item.span.end.saturating_sub(1), None);
        for name in names {
            let value = self.evaluate(state, &name)?;
            self.note_given(name, &value);
        }
        self.auditing().ok_or(Stuck::Unknown)?.plan = None;
        for (index, promise) in promises.into_iter().enumerate() {
            match self.holds(state, promise) {
                Ok(true) => continue,
                Err(Stuck::IllFormed) => self.blame(Claim::Contract(index), &[promise]),
                _ => {}
            }
            break;
        }
        Err(Stuck::Unknown)
    }

    fn note_detour(&mut self) {
        let Some(audit) = self.auditing() else { return };
        audit.plan = None;
        if let Some(record) = &mut audit.record {
            record.detour = record.visits.len().checked_sub(1);
        }
    }

    /// Moves to another state in which `claims` hold, and gives the values of what may have changed.
    fn stray(
        &mut self,
        state: &mut State,
        changeable: &Changeable,
        claims: &[&Expr],
    ) -> Option<Vec<(Expr, Value)>> {
        let Changeable { wholes, parts } = changeable;
        let before = self.all(state, parts).ok().filter(|values| !values.is_empty())?;
        for _ in 0..TRIES {
            self.charge(2 * state.copy_work());
            let (mut other, mut free) = (state.clone(), wholes.clone());
            // Claims often fix what a list holds, and not its order.
            let is_reordered =
                self.random.below(4) == 0 && self.reorder(&mut other, parts, &before).is_some();
            let changes = if is_reordered { 0 } else { 1 + self.random.below(2) };
            for _ in 0..changes {
                let chosen = self.random.below(parts.len());
                if let Some(value) = self.other_value(&mut other, &parts[chosen], &before[chosen]) {
                    let _ = self.store(&mut other, &parts[chosen], value, None);
                    free.retain(|whole| *whole != parts[chosen]);
                }
            }
            if !self.establish(&mut other, claims, Some(&free)) {
                continue;
            }
            let Some(after) = self.all(&mut other, parts).ok().filter(|after| *after != before)
            else {
                continue;
            };
            // Establishing may have changed more than that, such as the length of an array.
            let mut moved = state.clone();
            let values: Vec<(Expr, Value)> = parts.iter().cloned().zip(after).collect();
            if values
                .iter()
                .all(|(part, value)| self.store(&mut moved, part, value.clone(), None).is_ok())
                && claims.iter().all(|claim| self.holds(&mut moved, claim) == Ok(true))
            {
                *state = moved;
                return Some(values);
            }
        }
        None
    }

    /// Swaps two elements of a sequence or an array among `parts`, whose values are given.
    fn reorder(&mut self, state: &mut State, parts: &[Expr], values: &[Value]) -> Option<()> {
        let [one, other] = [(); 2].map(|()| self.random.below(parts.len()));
        match (parts[one].kind(), parts[other].kind(), &values[one]) {
            (_, _, Value::Seq(elements)) if elements.len() > 1 => {
                let [here, there] = [(); 2].map(|()| self.random.below(elements.len()));
                let mut swapped = elements.to_vec();
                swapped.swap(here, there);
                self.store(state, &parts[one], Value::Seq(swapped.into()), None).ok()
            }
            (ExprKind::Index(array, _), ExprKind::Index(same, _), _) if array == same => {
                self.store(state, &parts[one], values[other].clone(), None).ok()?;
                self.store(state, &parts[other], values[one].clone(), None).ok()
            }
            _ => None,
        }
    }

    fn other_value(&mut self, state: &mut State, target: &Expr, value: &Value) -> Option<Value> {
        let place = self.place(state, target).ok()?;
        let near = match value {
            Value::Set(_) | Value::Map(_) => {
                let first = value.members().ok()?.into_iter().take(1).collect();
                Value::apply(laurel_syntax::Op::Sub, value, &Value::collect(Collection::Set, first))
                    .ok()
            }
            _ => self.near(value),
        };
        if near.as_ref().is_some_and(|near| near != value) && self.random.below(3) > 0 {
            return near;
        }
        let made = self
            .declared_type(state, &place, target)
            .and_then(|(ty, owner)| self.arbitrary(&mut state.inside(owner), &ty).ok());
        made.filter(|made| !made.has_reference()).or(near)
    }
}
