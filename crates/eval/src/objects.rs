//! Makes up objects: by calling a constructor and then some methods, or else field by field.

use std::collections::BTreeMap;

use laurel_syntax::ast::{CallableKind, ClauseKind, ItemKind, clauses_of};
use laurel_syntax::{DeclId, Expr, ExprKind, Program, Type};

use crate::arbitrary::Arguments;
use crate::machine::Machine;
use crate::state::{Cell, State};
use crate::value::{Outcome, Stuck, Value};

const MAX_CALLS: usize = 5;
/// Objects inside others are built by calls only down to here.
const MAX_BUILT_DEPTH: usize = 2;

/// A call of a constructor or a method that went into an object.
#[derive(Clone, Debug)]
pub(crate) struct Invocation {
    pub(crate) object: Value,
    pub(crate) callee: DeclId,
    pub(crate) arguments: Vec<Value>,
}

/// A field that an object stores.
pub(crate) struct Field<'p> {
    pub(crate) name: &'p str,
    pub(crate) ty: &'p Type,
    pub(crate) is_constant: bool,
}

/// The fields of a class, with those of its traits, in source order.
pub(crate) fn fields_of(program: &Program, class: DeclId) -> Vec<Field<'_>> {
    let mut fields = Vec::new();
    for id in members_of(program, class) {
        if let ItemKind::Field { ty, value: None } = &program[id].item.kind {
            let is_constant = program.is_declared_with(id, &["const"]);
            fields.push(Field { name: &program[id].item.name, ty, is_constant });
        }
    }
    fields
}

/// Whether Dafny gives a class a `Repr`, and has its methods require and keep `Valid()`.
pub(crate) fn has_autocontracts(program: &Program, class: DeclId) -> bool {
    program[class].item.attribute("autocontracts").is_some()
}

/// The `Valid()` that a method of such a class requires, with the span of that predicate's name.
pub(crate) fn implicit_precondition(program: &Program, member: DeclId) -> Option<Expr> {
    let class = program.receiver_of(member).filter(|id| has_autocontracts(program, *id))?;
    // On a member, the attribute can only switch this off.
    if program[member].callable()?.kind != CallableKind::Method
        || program.is_declared_with(member, &["constructor"])
        || program[member].item.attribute("autocontracts").is_some()
    {
        return None;
    }
    let valid = &program[program.member(class, "Valid")?.decl()?];
    let mut call = Expr::from(ExprKind::Call(Expr::name("Valid"), Vec::new()));
    call.span = valid.item.name_span;
    (valid.file == program[member].file).then_some(call)
}

/// What each instance of a class has, in source order.
fn members_of(program: &Program, class: DeclId) -> Vec<DeclId> {
    let declared = program.ancestry(class).into_iter().flat_map(|owner| program.members(owner));
    let mut members: Vec<DeclId> = declared
        .filter_map(|decl| program.member(class, &decl.item.name)?.decl())
        .filter(|id| program.receiver_of(*id).is_some())
        .collect();
    members.sort_unstable();
    members.dedup();
    members
}

impl Machine<'_> {
    pub(crate) fn arbitrary_object(
        &mut self,
        state: &mut State,
        id: DeclId,
        frame: Arguments<'_>,
        depth: usize,
    ) -> Outcome<Value> {
        let class = self.implementation(id);
        // Calls reach only some of the states that a precondition allows.
        if depth <= MAX_BUILT_DEPTH && self.world % 5 < 3 {
            let (heap, calls) = (state.heap.clone(), self.history.len());
            match self.aside(|machine| machine.build(state, class, frame, depth)) {
                Ok(object) => return Ok(object),
                Err(_) => state.heap = heap,
            }
            self.history.truncate(calls);
        }
        let mut fields = BTreeMap::new();
        for field in fields_of(self.program, class) {
            self.charge(4);
            if let Ok(value) = self.of_type(state, field.ty, class, frame, depth) {
                fields.insert(field.name.to_owned(), value);
            }
        }
        Ok(state.allocate(Cell::Object(class, fields)))
    }

    /// A class that extends `id`, if that is a trait which has any.
    fn implementation(&mut self, id: DeclId) -> DeclId {
        let program = self.program;
        if !program[id].is_trait() || self.is_strict {
            return id;
        }
        let is_class = |kind: &ItemKind| matches!(kind, ItemKind::Class { is_trait: false });
        let classes = program.decls().filter(|(_, decl)| is_class(&decl.item.kind));
        let heirs: Vec<DeclId> = classes
            .map(|(class, _)| class)
            .filter(|it| program.ancestry(*it).contains(&id))
            .collect();
        self.charge(program.decls().count() / 8);
        heirs.get(self.random.below(heirs.len().max(1))).copied().unwrap_or(id)
    }

    fn build(
        &mut self,
        state: &mut State,
        class: DeclId,
        frame: Arguments<'_>,
        depth: usize,
    ) -> Outcome<Value> {
        let program = self.program;
        let mut members = members_of(program, class);
        self.charge(4 * members.len());
        members.retain(|id| {
            program[*id]
                .callable()
                .is_some_and(|it| it.kind == CallableKind::Method && it.body.is_some())
        });
        let (constructors, mut methods): (Vec<DeclId>, Vec<DeclId>) =
            members.into_iter().partition(|id| program.is_declared_with(*id, &["constructor"]));
        methods.retain(|id| {
            let clauses = program[*id].callable().into_iter().flat_map(|it| &it.clauses);
            clauses.into_iter().any(|clause| clause.kind == ClauseKind::Modifies)
        });
        let first = constructors.get(self.random.below(constructors.len().max(1)));
        let first = *first.ok_or(Stuck::Unknown)?;
        let object = self.invoke(state, first, Receiver::New(class), frame, depth)?;
        for _ in 0..self.random.below(MAX_CALLS + 1 - depth) {
            let Some(&method) = methods.get(self.random.below(methods.len().max(1))) else { break };
            // A call that is not allowed, or that goes wrong, is left out.
            let _ = self.invoke(state, method, Receiver::Existing(&object), frame, depth);
        }
        Ok(object)
    }

    /// Calls a member with made-up arguments, and gives the receiver. If that fails, nothing has changed.
    fn invoke(
        &mut self,
        state: &mut State,
        callee: DeclId,
        receiver: Receiver<'_>,
        frame: Arguments<'_>,
        depth: usize,
    ) -> Outcome<Value> {
        let callable = self.program[callee].callable().ok_or(Stuck::Unknown)?;
        let (mut inner, known) = (state.inside(callee), self.history.len());
        let mut attempt = || {
            for parameter in &callable.parameters {
                let value = self.of_type(&mut inner, &parameter.ty, callee, frame, depth + 1)?;
                inner.set(&parameter.name, value);
            }
            let object = match receiver {
                Receiver::New(class) => inner.allocate(Cell::Object(class, BTreeMap::new())),
                Receiver::Existing(object) => object.clone(),
            };
            inner.set("this", object.clone());
            let names: Vec<Expr> =
                callable.parameters.iter().map(|it| Expr::name(&it.name)).collect();
            let required: Vec<&Expr> =
                clauses_of(&callable.clauses, ClauseKind::Requires).collect();
            if !self.establish(&mut inner, &required, Some(&names)) {
                return Err(Stuck::IllFormed);
            }
            let arguments = self.all(&mut inner, &names)?;
            inner.old_heap = inner.heap.clone();
            self.perform(&mut inner)?;
            Ok(Invocation { object, callee, arguments })
        };
        let invocation = attempt().inspect_err(|_| self.history.truncate(known))?;
        state.heap = inner.heap;
        self.history.push(invocation.clone());
        Ok(invocation.object)
    }
}

#[derive(Clone, Copy)]
enum Receiver<'a> {
    New(DeclId),
    Existing(&'a Value),
}
