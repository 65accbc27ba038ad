//! States in which a member might be called.

use std::collections::BTreeMap;

use laurel_syntax::ast::{Callable, ClauseKind, StmtKind, clauses_of};
use laurel_syntax::{DeclId, Expr, ExprKind, Op};

use crate::assignments::{Place, put};
use crate::machine::Machine;
use crate::objects::{fields_of, implicit_precondition};
use crate::state::{Cell, State};
use crate::value::Value;

impl Machine<'_> {
    /// The preconditions are likely to hold in it, but may not.
    pub(crate) fn arbitrary_inputs(&mut self, member: DeclId) -> State {
        self.inputs_like(member, &[])
    }

    /// The same, with as much of what `model` says made true as can be.
    pub(crate) fn inputs_like(&mut self, member: DeclId, model: &[Expr]) -> State {
        let program = self.program;
        let mut state = State::empty(member);
        self.history.clear();
        let is_constructor = program.is_declared_with(member, &["constructor"]);
        if let Some(id) = program.receiver_of(member).filter(|_| !is_constructor) {
            let this = self.of_declaration(&mut state, id, None, 0).ok();
            state.declare("this", this);
        }
        let Some(callable) = program[member].callable() else { return state };
        let results = callable.results.iter().filter(|_| !self.is_strict);
        for variable in callable.parameters.iter().chain(results).collect::<Vec<_>>() {
            let mut value = self.arbitrary(&mut state, &variable.ty).ok();
            if self.favours_search_trees()
                && let Some(value) = &mut value
            {
                self.put_in_order(value, &mut 0);
            }
            state.declare(&variable.name, value);
        }
        if self.is_strict && self.world % 7 == 6 {
            self.alias_parameters(&mut state, callable);
        }
        if !model.is_empty() {
            self.impose(&mut state, model);
            // Those calls no longer lead to these objects.
            self.history.clear();
        }
        self.define_parameters(&mut state, callable);
        let has_objects = state.heap.iter().any(|cell| matches!(cell, Cell::Object(..)));
        if self.is_strict || has_objects {
            self.meet_preconditions(&mut state, callable);
        }
        state.old_heap = state.heap.clone();
        if is_constructor {
            let this = state.allocate(Cell::Object(program[member].parent, BTreeMap::new()));
            state.set("this", this);
        }
        state
    }

    /// Makes one parameter the same object as an earlier one of its type, or as `this`.
    fn alias_parameters(&mut self, state: &mut State, callable: &Callable) {
        let class = &self.program[self.program[state.owner].parent].item.name;
        let mut pairs = Vec::new();
        for (index, later) in callable.parameters.iter().enumerate() {
            let twins =
                callable.parameters[..index].iter().filter(|earlier| earlier.ty == later.ty);
            let this = later.ty.is(class).then_some("this");
            for name in twins.map(|earlier| earlier.name.as_str()).chain(this) {
                if let Some(object @ Value::Reference(_)) = state.value(name) {
                    pairs.push((&later.name, object.clone()));
                }
            }
        }
        if !pairs.is_empty() {
            let (name, object) = pairs.swap_remove(self.random.below(pairs.len()));
            let _ = put(state, &Place::Variable(name), Some(object));
        }
    }

    /// Chance would hardly ever meet a precondition that defines a parameter.
    fn define_parameters(&mut self, state: &mut State, callable: &Callable) {
        for required in
            clauses_of(&callable.clauses, ClauseKind::Requires).flat_map(Expr::conjuncts)
        {
            self.charge(required.descendants().count());
            let ExprKind::Binary(Op::Eq, left, right) = required.kind() else { continue };
            for (defined, definition) in [(left, right), (right, left)] {
                if let Some(name) = defined.as_name()
                    && !definition.mentions(name)
                    && state.variable(name).is_some()
                    && let Ok(value) = self.evaluate(state, definition)
                {
                    let _ = put(state, &Place::Variable(name), Some(value));
                    break;
                }
            }
        }
    }

    /// Objects that calls have built are left as they are, so that those calls still lead to them.
    fn meet_preconditions(&mut self, state: &mut State, callable: &Callable) {
        let implicit = implicit_precondition(self.program, state.owner).filter(|_| self.is_strict);
        let required: Vec<&Expr> =
            implicit.iter().chain(clauses_of(&callable.clauses, ClauseKind::Requires)).collect();
        let names: Vec<Expr> = callable.parameters.iter().map(|it| Expr::name(&it.name)).collect();
        let free = (!self.history.is_empty()).then_some(names.as_slice());
        self.establish(state, &required, free);
    }

    /// Declares the results of the member that starts in `state`. In a strict run they get any
    /// values, and so do the fields that a constructor never assigns.
    pub(crate) fn begin(&mut self, state: &mut State) {
        let (program, member) = (self.program, state.owner);
        let Some(callable) = program[member].callable() else { return };
        for result in callable.results.iter().filter(|_| callable.value.is_none()) {
            let value = self.any_value(state, &Expr::name(&result.name), &result.ty);
            state.declare(&result.name, value);
        }
        let Some(&Value::Reference(this)) = state.value("this") else { return };
        if !self.is_strict || this < state.old_heap.len() {
            return;
        }
        let mut assigned = Vec::new();
        for statement in callable.statements() {
            self.charge(1);
            let StmtKind::Assign { targets, .. } = &statement.kind else { continue };
            assigned.extend(targets.iter().filter_map(|target| match target.kind() {
                ExprKind::Name(name) => Some(name.as_str()),
                ExprKind::Field(base, name) if base.as_name() == Some("this") => {
                    Some(name.as_str())
                }
                _ => None,
            }));
        }
        for field in fields_of(program, program[member].parent) {
            if !assigned.contains(&field.name) {
                let target = laurel_symbolic::make::field(&Expr::name("this"), field.name);
                let value = self.any_value(state, &target, field.ty);
                let _ = put(state, &Place::Field(this, field.name), value);
            }
        }
    }
}
