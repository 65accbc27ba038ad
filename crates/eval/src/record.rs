//! The trace of an audited run: where it went, what it chose, and what it calculated on the way.
//! Only a run that is going to be shown is recorded.

use laurel_syntax::ast::Stmt;
use laurel_syntax::{DeclId, Expr};

use crate::machine::Machine;
use crate::state::State;
use crate::value::Value;

#[derive(Clone, Default)]
pub(crate) struct Record {
    pub(crate) visits: Vec<Visit>,
    /// The calculations that do not depend on the heap.
    pub(crate) facts: Vec<Fact>,
    /// The index of the visit at which a detour was taken.
    pub(crate) detour: Option<usize>,
    is_on_entry: bool,
}

/// The start of the member or of a statement, a loop's head, or the member's end.
#[derive(Clone)]
pub(crate) struct Visit {
    pub(crate) offset: usize,
    pub(crate) state: State,
    pub(crate) pass: Option<usize>,
    /// The member's own claims that are checked here.
    pub(crate) claims: Vec<Expr>,
    pub(crate) choice: usize,
    pub(crate) given: Vec<(Expr, Value)>,
    /// What a breach further on takes for granted of this point.
    pub(crate) premises: Vec<Expr>,
    pub(crate) call: Option<MethodCall>,
    /// The calculations that depend on the heap as it is here.
    pub(crate) facts: Vec<Fact>,
}

#[derive(Clone)]
pub(crate) struct MethodCall {
    pub(crate) callee: DeclId,
    pub(crate) written: Expr,
    pub(crate) results: Vec<Option<Value>>,
    /// The caller's state once the statement is done.
    pub(crate) after: Option<State>,
}

#[derive(Clone)]
pub(crate) enum Fact {
    /// An expression, the values of its children, and its own.
    Operation(Expr, Vec<Value>, Value),
    Call {
        callee: DeclId,
        this: Option<Value>,
        arguments: Vec<Value>,
        result: Value,
    },
}

impl Machine<'_> {
    fn record(&mut self) -> Option<&mut Record> {
        self.audit.as_mut()?.record.as_mut()
    }

    pub(crate) fn is_recording(&self) -> bool {
        self.audit.as_ref().is_some_and(|audit| audit.record.is_some())
    }

    pub(crate) fn latest_visit(&mut self) -> Option<&mut Visit> {
        self.auditing()?.record.as_mut()?.visits.last_mut()
    }

    pub(crate) fn visit(&mut self, state: &State, offset: usize, pass: Option<usize>) {
        let Some(audit) = self.auditing() else { return };
        (audit.statement, audit.visits) = (offset, audit.visits + 1);
        audit.reached.insert(offset);
        let Some(record) = &mut audit.record else { return };
        record.visits.push(Visit {
            offset,
            state: state.clone(),
            pass,
            claims: Vec::new(),
            choice: 0,
            given: Vec::new(),
            premises: Vec::new(),
            call: None,
            facts: Vec::new(),
        });
    }

    pub(crate) fn leave(&mut self, state: &State, statement: &Stmt) {
        if let Some(Visit { offset, call: Some(call), .. }) = self.latest_visit()
            && *offset == statement.span.start
        {
            call.after = Some(state.clone());
        }
    }

    pub(crate) fn note_choice(&mut self, choice: usize) {
        if let Some(visit) = self.latest_visit() {
            visit.choice = choice;
        }
    }

    pub(crate) fn note_given(&mut self, target: Expr, value: &Value) {
        if let Some(visit) = self.latest_visit() {
            visit.given.push((target, value.clone()));
        }
    }

    pub(crate) fn note_claims(&mut self, claims: &[&Expr]) {
        if let Some(visit) = self.latest_visit() {
            visit.claims.extend(claims.iter().copied().cloned());
        }
    }

    /// Runs a rule that reads the heap as it was on entry.
    pub(crate) fn on_entry<T>(&mut self, rule: impl FnOnce(&mut Self) -> T) -> T {
        let was = self.record().map(|record| std::mem::replace(&mut record.is_on_entry, true));
        let outcome = rule(self);
        if let (Some(record), Some(was)) = (self.record(), was) {
            record.is_on_entry = was;
        }
        outcome
    }

    /// The solver needs no help with numbers and truth values.
    pub(crate) fn note_operation(&mut self, expr: &Expr, operands: &[Value], result: &Value) {
        let is_scalar = |value: &Value| {
            use Value::{Bits, Bool, Char, Null, Real, Token};
            value.is_integer()
                || matches!(value, Bool(_) | Real(_) | Bits(..) | Char(_) | Null | Token(..))
        };
        if self.is_recording() && !operands.iter().all(is_scalar) {
            let uses_heap = operands.iter().any(Value::has_reference);
            self.note(Fact::Operation(expr.clone(), operands.to_vec(), result.clone()), uses_heap);
        }
    }

    pub(crate) fn note_call(
        &mut self,
        callee: DeclId,
        this: Option<Value>,
        arguments: Vec<Value>,
        result: &Value,
    ) {
        if self.is_recording() {
            let uses_heap = this.iter().chain(&arguments).any(Value::has_reference);
            self.note(Fact::Call { callee, this, arguments, result: result.clone() }, uses_heap);
        }
    }

    fn note(&mut self, fact: Fact, uses_heap: bool) {
        let Some(record) = self.record() else { return };
        let visit =
            if record.is_on_entry { record.visits.first_mut() } else { record.visits.last_mut() };
        match visit {
            Some(visit) if uses_heap => visit.facts.push(fact),
            _ => record.facts.push(fact),
        }
    }
}
