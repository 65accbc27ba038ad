//! The right-hand sides that are no expressions: calls of methods, and `new`.

use std::collections::BTreeMap;
use std::rc::Rc;

use laurel_symbolic::make;
use laurel_syntax::ast::{CallableKind, ClauseKind, clauses_of};
use laurel_syntax::{DeclId, Expr, ExprKind, Op, Program, Symbol, Type};

use crate::machine::Machine;
use crate::state::{Cell, State, indices};
use crate::value::{Outcome, Stuck, Value};

const MAX_ELEMENTS: usize = 128;

/// The class and the constructor that `allocation`, a `new` in the text of `owner`, names.
pub fn constructor_of(
    program: &Program,
    owner: DeclId,
    allocation: &Expr,
) -> Option<(DeclId, Option<DeclId>)> {
    let ExprKind::As(_, Type::Named(path, _)) = allocation.kind() else { return None };
    let class = program
        .lookup_type(owner, path)
        .or_else(|| program.lookup_type(owner, path.rsplit_once('.')?.0))?;
    // The tree does not keep a constructor's name that follows type arguments.
    let written = program.text(owner).get(allocation.span.range())?.split('(').next()?;
    let named = written.rsplit_once('.').map(|(_, name)| name.trim());
    let found = |name: &str| program.member(class, name)?.decl();
    Some((class, named.and_then(found).or_else(|| found("_ctor"))))
}

impl Machine<'_> {
    /// The values to assign, which may come from an allocation or a method.
    pub(crate) fn right_sides(
        &mut self,
        state: &mut State,
        exprs: &[Expr],
    ) -> Outcome<Vec<Option<Value>>> {
        if let [call] = exprs
            && let ExprKind::Call(callee, arguments) = call.kind()
        {
            match self.callee(state, callee) {
                Ok(Some((id, this))) if self.is_statement(id) => {
                    return self.call_method(state, call, arguments, id, this);
                }
                Err(Stuck::IllFormed) => return Err(Stuck::IllFormed),
                _ => {}
            }
        }
        let value = |expr: &Expr| match self.right_side(state, expr) {
            Err(Stuck::Unknown) if !is_new(expr, "new") => Ok(None),
            other => other.map(Some),
        };
        exprs.iter().map(value).collect()
    }

    fn is_statement(&self, callee: DeclId) -> bool {
        self.program[callee].callable().is_some_and(|it| it.kind != CallableKind::Function)
    }

    fn right_side(&mut self, state: &mut State, expr: &Expr) -> Outcome<Value> {
        let ExprKind::As(inner, ty) = expr.kind() else { return self.evaluate(state, expr) };
        match inner.kind() {
            ExprKind::Builtin(name, parts) if name == "new[]" => self.new_array(state, parts, ty),
            ExprKind::Builtin(name, arguments) if name == "new" => {
                let (class, constructor) =
                    constructor_of(self.program, state.owner, expr).ok_or(Stuck::Unknown)?;
                let object = state.allocate(Cell::Object(class, BTreeMap::new()));
                if let Some(id) = constructor {
                    self.call_method(state, expr, arguments, id, Some(object.clone()))?;
                }
                Ok(object)
            }
            _ => self.evaluate(state, expr),
        }
    }

    fn call_method(
        &mut self,
        state: &mut State,
        call: &Expr,
        written: &[Expr],
        id: DeclId,
        this: Option<Value>,
    ) -> Outcome<Vec<Option<Value>>> {
        let callable = self.program[id].callable().ok_or(Stuck::Unknown)?;
        let unknown = vec![None; callable.results.len()];
        let is_pure = !is_new(call, "new")
            && callable.clauses.iter().all(|clause| clause.kind != ClauseKind::Modifies);
        if !self.is_strict && (callable.kind == CallableKind::Lemma || callable.body.is_none()) {
            return if is_pure { Ok(unknown) } else { Err(Stuck::Unknown) };
        }
        let written = self.in_order(state, Symbol::Decl(id), call.children()[0], written)?;
        let arguments = self.all(state, &written)?;
        self.check_recursion(state, call.span, &written, id, this.clone(), &arguments)?;
        let entered = self.enter(state, id, this, &arguments);
        self.observe(state, call, entered.as_ref().err().copied());
        let mut inner = entered?;
        let is_followed = self.follows_recursion && id == state.owner;
        let is_mere_claim = callable.kind == CallableKind::Lemma && unknown.is_empty();
        if is_mere_claim && !is_followed {
            return Ok(unknown);
        }
        // At the limit itself, a call would pass for a value that is unknown.
        let is_endless = is_followed && self.is_too_deep();
        match if is_endless { Err(Stuck::Unknown) } else { self.perform(&mut inner) } {
            Err(Stuck::Unknown) if is_followed => {
                if let Some(audit) = self.auditing() {
                    audit.has_unfinished_call = true;
                }
                return Err(Stuck::Unknown);
            }
            _ if is_mere_claim => return Ok(unknown),
            Err(Stuck::Unknown) if is_pure => return Ok(unknown),
            ended => ended?,
        }
        self.after_call(&mut inner, call)?;
        state.heap = inner.heap.clone();
        Ok(callable.results.iter().map(|result| inner.value(&result.name).cloned()).collect())
    }

    /// Runs the method that has been entered in `state`. In a strict run, it has to keep its promises.
    pub(crate) fn perform(&mut self, state: &mut State) -> Outcome<()> {
        let (program, id) = (self.program, state.owner);
        let callable = program[id].callable().ok_or(Stuck::Unknown)?;
        // The first write copies the heap.
        self.charge(state.copy_work());
        if program.is_declared_with(id, &["constructor"])
            && let Some(Value::Reference(this)) = state.value("this").cloned()
        {
            Rc::make_mut(&mut state.old_heap).truncate(this);
        }
        let promises: Vec<&Expr> = clauses_of(&callable.clauses, ClauseKind::Ensures).collect();
        self.aside(|machine| {
            machine.begin(state);
            match &callable.body {
                Some(body) => machine.run_body(state, body)?,
                None if machine.establish_outputs(state, &promises) => {}
                None => return Err(Stuck::Unknown),
            }
            let is_broken = machine.is_strict
                && promises.iter().any(|promise| machine.holds(state, promise) == Ok(false));
            if is_broken { Err(Stuck::IllFormed) } else { Ok(()) }
        })
    }

    /// `parts` are the lengths and the initialiser of a `new`.
    fn new_array(&mut self, state: &mut State, parts: &[Expr], ty: &Type) -> Outcome<Value> {
        let initialiser = parts.get(1).map(|part| self.evaluate(state, part)).transpose()?;
        if let Some(Value::Seq(elements)) = &initialiser {
            let count = elements.len() as i128;
            if let [written] = parts[0].children()[..]
                && self.is_strict
                && self.evaluate(state, written).is_ok_and(|length| length != Value::Int(count))
            {
                let needs = make::equal(written, &make::int(count));
                return self.fault(state, written.span, vec![needs]);
            }
            return Ok(state.allocate(Cell::Array(elements.iter().cloned().map(Some).collect())));
        }
        let mut lengths = Vec::new();
        for written in parts[0].children() {
            let Ok(length) = usize::try_from(self.evaluate(state, written)?.as_int()?) else {
                let needs = Expr::binary(Op::Le, &make::int(0), written);
                return self.fault(state, written.span, vec![needs]);
            };
            lengths.push(length);
        }
        let size = lengths.iter().try_fold(1_usize, |size, length| size.checked_mul(*length));
        let size = size.filter(|size| *size <= MAX_ELEMENTS).ok_or(Stuck::Unknown)?;
        let element = |at| match &initialiser {
            Some(function) => {
                let at = indices(&lengths, at).into_iter().map(Value::Int).collect();
                self.apply(state, function, at).ok()
            }
            None => {
                let made = self.aside(|machine| machine.arbitrary(state, &ty.argument(0))).ok();
                made.filter(|value| !(self.is_strict && value.has_reference()))
            }
        };
        let elements = (0..size).map(element).collect();
        let is_row = lengths.len() == 1;
        Ok(state.allocate(if is_row {
            Cell::Array(elements)
        } else {
            Cell::Grid(lengths, elements)
        }))
    }

    /// Notes what was made up for the arrays that `exprs` allocate with no initialiser. `target`
    /// tells what the one with an index was assigned to.
    pub(crate) fn fill_new_arrays(
        &mut self,
        state: &mut State,
        exprs: &[Expr],
        target: impl Fn(usize) -> Option<Expr>,
    ) {
        if !self.is_recording() {
            return;
        }
        for (index, expr) in exprs.iter().enumerate() {
            if is_new(expr, "new[]")
                && expr.children()[0].children().len() == 1
                && let Some(array) = target(index)
                && let Ok(value) = self.aside(|machine| machine.evaluate(state, &array))
                && let Some(cell) = state.cell(&value)
            {
                for (element, value) in crate::notation::elements(&array, cell) {
                    self.note_given(element, &value);
                }
            }
        }
    }
}

/// `kind` is `new` for an object and `new[]` for an array.
pub(crate) fn is_new(expr: &Expr, kind: &str) -> bool {
    let ExprKind::As(inner, _) = expr.kind() else { return false };
    matches!(inner.kind(), ExprKind::Builtin(name, _) if name == kind)
}
