//! Runs calls. One is followed into its body only where it is sure which body runs.

use super::state::{Local, Outcome};
use super::term::{Op, Term};
use super::walk::{Frame, VOID, Value, Walk};
use crate::ast::{Stmt, TypeName};
use crate::expr::{Expr, Kind};
use crate::members::Member;
use crate::project::{ClassId, MethodId};
use crate::types::{BOOLEAN, Type};

/// How many calls deep a body is followed.
const MOST_DEPTH: usize = 6;
/// Once a walk has evaluated this many expressions, it follows no more calls.
const MOST_STEPS: usize = 2_000;
/// Nor does it under this many open statements and expressions, which bounds the stack.
const MOST_NESTING: usize = 80;

/// The methods that a name may mean.
struct Overloads<'p> {
    all: Vec<Member<'p>>,
    is_complete: bool,
}

impl<'p> Walk<'p> {
    /// Runs a body from the current state, and gives each way in which it returns.
    pub(super) fn run(
        &mut self,
        id: MethodId,
        this: Option<Term>,
        arguments: Vec<Term>,
    ) -> Vec<Outcome> {
        let method = self.project.method(id);
        let body = method.body.as_deref().unwrap_or(&[Stmt::Unknown]);
        let frame = Frame {
            type_parameters: &method.type_parameters,
            result: self.project.result_type(id),
            ..self.frame.inner(id.class, this)
        };
        self.in_frame(frame, |walk| {
            if method.result.is_none() && !body.iter().any(may_delegate) {
                walk.delegate("super", &[]);
            }
            for (parameter, value) in method.parameters.iter().zip(arguments) {
                let local =
                    Local { name: parameter.name.clone(), ty: walk.resolve(&parameter.ty), value };
                walk.state.locals.push(local);
            }
            walk.block(body);
        })
    }

    /// A call with nothing ahead of the method's name.
    pub(super) fn call_by_name(&mut self, name: &str, arguments: &[Expr]) -> Value {
        let project = self.project;
        for class in project.enclosing(self.frame.class) {
            let ty = project.own_type(class);
            let mut overloads = self.overloads(&ty, name);
            overloads.all.retain(|member| self.is_inherited(member, class));
            if !overloads.all.is_empty() || !overloads.is_complete {
                let receiver = match &self.frame.this {
                    Some(this) if class == self.frame.class => Value { term: this.clone(), ty },
                    _ => self.object(&ty),
                };
                return self.call(overloads, Some(receiver), false, arguments);
            }
        }
        let mut overloads = Overloads { all: Vec::new(), is_complete: true };
        for class in self.imported_from(name) {
            let imported =
                self.overloads(&class.map_or(Type::Unknown, |class| project.own_type(class)), name);
            overloads.all.extend(imported.all.into_iter().filter(Member::is_static));
            overloads.is_complete &= imported.is_complete;
        }
        self.call(overloads, None, false, arguments)
    }

    /// A call on an object or a class.
    pub(super) fn call_on(&mut self, object: &Expr, name: &str, arguments: &[Expr]) -> Value {
        if let Some(class) = self.class_named(object) {
            let value = self.call(self.overloads(&class, name), None, false, arguments);
            return if self.is_collections_factory(&class, name) {
                self.object(&value.ty)
            } else {
                value
            };
        }
        let receiver = self.value(object);
        if matches!(receiver.ty, Type::Array(_)) && name == "clone" {
            self.need(&receiver.term.not_null());
            return self.symbols.fresh(&receiver.ty).into();
        }
        let is_super = object.as_name() == Some("super");
        self.call(self.overloads(&receiver.ty, name), Some(receiver), is_super, arguments)
    }

    pub(super) fn new_object(
        &mut self,
        ty: &TypeName,
        has_body: bool,
        arguments: &[Expr],
    ) -> Value {
        let ty = self.resolve(ty);
        if let Type::Class(class, _) = ty {
            self.use_class(class);
        }
        let arguments = self.values(arguments);
        if has_body {
            // Its class is not the one that it names, and has members of its own.
            self.forget_heap();
            return self.object(&Type::Foreign("an anonymous class".to_owned()));
        }
        let object = self.symbols.fresh(&ty);
        self.construct(&ty, &object, &arguments);
        object.into()
    }

    /// `this(…)` or `super(…)`.
    pub(super) fn delegate(&mut self, word: &str, arguments: &[Expr]) -> Value {
        let (class, arguments) = (self.frame.class, self.values(arguments));
        let this = self.frame.this.clone().unwrap_or_else(|| self.symbols.unknown(&Type::Unknown));
        if word == "this" {
            self.construct(&self.project.own_type(class), &this, &arguments);
        } else {
            self.initialise(class, &this, &arguments);
        }
        self.unknown(&VOID)
    }

    fn values(&mut self, exprs: &[Expr]) -> Vec<Value> {
        exprs.iter().map(|expr| self.value(expr)).collect()
    }

    fn overloads(&self, ty: &Type, name: &str) -> Overloads<'p> {
        Overloads {
            all: self.project.methods(ty, Some(name)),
            is_complete: self.project.ancestry(ty).is_complete,
        }
    }

    fn call(
        &mut self,
        overloads: Overloads<'p>,
        receiver: Option<Value>,
        is_super: bool,
        arguments: &[Expr],
    ) -> Value {
        let arguments = self.values(arguments);
        let types = types_of(&arguments);
        let candidates = self.dispatch.candidates(overloads.all, &types, self.frame.class);
        let receiver = if candidates.iter().any(Member::is_static) { None } else { receiver };
        if let Some(receiver) = &receiver {
            self.need(&receiver.term.not_null());
        }
        let chosen = self.dispatch.overload(&candidates, &types, overloads.is_complete);
        let Some((member, id)) = chosen.and_then(|member| Some((member, member.id()?))) else {
            return self.unresolved_call(if overloads.is_complete { &candidates } else { &[] });
        };
        if id.class.is_library() {
            return self.call_library(member, receiver.as_ref(), &arguments);
        }
        let method = self.project.method(id);
        if member.is_static() {
            self.use_class(id.class);
        }
        if method.span.is_empty() && member.is_static() {
            // The `values` or the `valueOf` that Java gives to an enum.
            return self.object(&member.ty);
        }
        let target = match &receiver {
            Some(receiver) if !is_super => self.target(id, receiver),
            Some(_) => (!self.project[id.class].is_interface).then_some(id),
            None => member.is_static().then_some(id),
        };
        match target {
            Some(target) if self.can_follow() && self.project.method(target).body.is_some() => {
                let arguments = self.passed(member, &arguments);
                let term =
                    self.follow(|walk| walk.run(target, receiver.map(|own| own.term), arguments));
                Value { term, ty: member.ty.clone() }
            }
            _ => {
                self.forget_heap();
                self.unknown(&member.ty)
            }
        }
    }

    /// A call of one of these methods or, if there are none, of any.
    fn unresolved_call(&mut self, candidates: &[Member<'_>]) -> Value {
        self.forget_heap();
        match candidates.first() {
            Some(first) if candidates.iter().all(|other| other.ty == first.ty) => {
                if candidates.iter().all(|member| self.never_gives_null(member)) {
                    self.object(&first.ty)
                } else {
                    self.unknown(&first.ty)
                }
            }
            _ => self.unknown(&Type::Unknown),
        }
    }

    fn target(&self, id: MethodId, receiver: &Value) -> Option<MethodId> {
        let is_own = matches!(receiver.term.op, Op::This | Op::Fresh(_));
        let ty = if is_own { &receiver.term.ty } else { &receiver.ty };
        let Type::Class(class, _) = ty.erased() else { return None };
        self.dispatch.target(id, *class, self.has_exact_class(&receiver.term))
    }

    /// Whether an object is of the class that its term has, and not of a subclass.
    pub(super) fn has_exact_class(&self, object: &Term) -> bool {
        matches!(object.op, Op::Fresh(_)) && self.constructed.as_ref() != Some(object)
    }

    pub(super) fn can_follow(&self) -> bool {
        self.state.is_reachable
            && self.frame.depth < MOST_DEPTH
            && self.steps < MOST_STEPS
            && self.nesting < MOST_NESTING
    }

    /// What each parameter holds when a method is called with these arguments.
    fn passed(&mut self, member: &Member<'_>, arguments: &[Value]) -> Vec<Term> {
        let Some(id) = member.id() else { return Vec::new() };
        let parameters = self.project.parameter_types(id);
        let is_variadic = self.project.method(id).is_variadic;
        let is_one_for_one = self.dispatch.takes(member, &types_of(arguments));
        let mut passed = Vec::new();
        for (index, ty) in parameters.iter().enumerate() {
            let may_gather = is_variadic && index + 1 == parameters.len();
            passed.push(match is_one_for_one {
                Some(false) if may_gather => self.symbols.fresh(ty),
                None if may_gather => self.symbols.unknown(ty),
                _ => self.convert(&arguments[index], ty),
            });
        }
        passed
    }

    fn construct(&mut self, ty: &Type, object: &Term, arguments: &[Value]) {
        let project = self.project;
        let &Type::Class(class, _) = ty else { return self.forget_heap() };
        if class.is_library() {
            return self.construct_library(class, object, arguments);
        }
        // A record has a constructor that it need not declare.
        if !self.can_follow()
            || project[class].is_partial
            || project.extends_library(class, "Record")
        {
            return self.forget_heap();
        }
        let constructors = project.constructors(class);
        if constructors.is_empty() {
            return self.initialise(class, object, &[]);
        }
        let types = types_of(arguments);
        let candidates = self.dispatch.candidates(constructors, &types, self.frame.class);
        let chosen = self.dispatch.overload(&candidates, &types, true);
        let Some((member, id)) = chosen.and_then(|member| Some((member, member.id()?))) else {
            return self.forget_heap();
        };
        let arguments = self.passed(member, arguments);
        self.follow(|walk| walk.run(id, Some(object.clone()), arguments));
    }

    /// Runs the superclass's constructor with these arguments, and then the class's initialisers.
    fn initialise(&mut self, class: ClassId, object: &Term, arguments: &[Value]) {
        let (project, frame) = (self.project, self.frame.inner(class, Some(object.clone())));
        self.follow(|walk| {
            walk.in_frame(frame, |walk| {
                walk.construct(&project.superclass(class), object, arguments);
                walk.block(&project[class].initialisers);
            })
        });
    }

    /// Runs code with no variables in scope, and gives its exits.
    fn in_frame(&mut self, frame: Frame<'p>, code: impl FnOnce(&mut Self)) -> Vec<Outcome> {
        let outer = std::mem::replace(&mut self.frame, frame);
        self.state.locals.clear();
        code(self);
        // Java lets no other method run off its end.
        if self.frame.result == VOID {
            self.exit(self.symbols.unknown(&VOID));
        }
        std::mem::replace(&mut self.frame, outer).exits
    }

    /// Goes on from the join of the exits that `callee` gives, and gives the join of their values.
    fn follow(&mut self, callee: impl FnOnce(&mut Self) -> Vec<Outcome>) -> Term {
        let (locals, conditions) = (self.state.locals.clone(), self.state.conditions.clone());
        let mut exits = callee(self);
        for exit in &mut exits {
            exit.state.locals.clear();
        }
        let joined = exits.into_iter().rev().reduce(|later, exit| {
            let test = Term::all(&exit.state.conditions[conditions.len()..]).filter(Term::is_known);
            let test = self.symbols.bounded(test.unwrap_or_else(|| self.symbols.unknown(&BOOLEAN)));
            Outcome::join(self.project, &self.symbols, &test, &exit, &later)
        });
        let value = match joined {
            Some(Outcome { state, value }) => {
                self.state = state;
                value
            }
            None => {
                self.state.is_reachable = false;
                self.symbols.unknown(&Type::Unknown)
            }
        };
        (self.state.locals, self.state.conditions) = (locals, conditions);
        value
    }
}

fn types_of(values: &[Value]) -> Vec<Type> {
    values.iter().map(|value| value.ty.clone()).collect()
}

/// Whether it may be a call of `this(…)` or `super(…)`.
fn may_delegate(statement: &Stmt) -> bool {
    match statement {
        Stmt::Expr(Expr { kind: Kind::Call(name) | Kind::Send(name), .. }) => {
            name == "this" || name == "super"
        }
        other => matches!(other, Stmt::Unknown),
    }
}
