//! Calls of the project's own methods, which are known by their contracts.

use laurel_symbolic::make::{equal, field, int, not};
use laurel_syntax::{Expr, ExprKind, Substitution};

use super::body::{Body, Mode, This};
use super::frames::Target;
use super::routine::{Effects, Signature};
use super::steps::{Action, Source};
use super::types::{Slot, Term, Ty, Width, boolean, null};
use super::{Lower, names};
use crate::expr::{Expr as Java, Kind};
use crate::members::Member;
use crate::project::{ClassId, MethodId};
use crate::types::Type as JavaType;

impl<'p> Body<'_, 'p> {
    pub(super) fn call(
        &mut self,
        object: Option<&Java>,
        name: &str,
        arguments: &[Java],
    ) -> Lower<Term> {
        let Some(object) = object.filter(|object| object.as_name() != Some("this")) else {
            return self.own_call(name, arguments);
        };
        if object.as_name() == Some("super") {
            return self.call_of_parent(name, arguments);
        }
        if name == "printStackTrace" && arguments.is_empty() && self.is_silent_exception(object) {
            return self.print(&[]);
        }
        if let Some(class) = self.library_class(object) {
            if class.starts_with("System.") && matches!(name, "print" | "println") {
                return self.print(arguments);
            }
            if class.starts_with("System.") && matches!(name, "printf" | "format") {
                return self.print_formatted(arguments);
            }
            let arguments = self.operands(Vec::new(), arguments)?;
            return self.library_call(&class, name, &arguments);
        }
        if let Some(class) = self.class_named(object).or_else(|| self.stand_in(object)) {
            let arguments = self.operands(Vec::new(), arguments)?;
            let id = self.method_of(class, name, &arguments)?;
            return self.invoke(id, None, &arguments);
        }
        let receiver = self.value(object)?;
        let terms = self.operands(vec![receiver], arguments)?;
        let (receiver, arguments) = (&terms[0], &terms[1..]);
        let Ty::Object(class) = receiver.ty else {
            return self.built_in(receiver, name, arguments);
        };
        let id = self.method_of(class, name, arguments)?;
        self.dispatch(id, receiver, arguments)
    }

    /// The class, if `object` is JML's way to its methods: a new object that has no state.
    pub(super) fn stand_in(&self, object: &Java) -> Option<ClassId> {
        match &object.kind {
            _ if self.mode == Mode::Code => None,
            Kind::Name(name) if self.local_named(name)?.term.ty == Ty::Void => {
                self.stand_ins.get(name).copied()
            }
            Kind::New { ty, has_body: false, .. } if object.operands.is_empty() => {
                let Ty::Object(class) = self.ty(ty).ok()? else { return None };
                let is_empty = self.program.is_plain(class)
                    && !self.program.has_state(class)
                    && !self.project[class].has_initialiser_block
                    && self.project.constructors(class).is_empty();
                is_empty.then_some(class)
            }
            _ => None,
        }
    }

    fn call_of_parent(&mut self, name: &str, arguments: &[Java]) -> Lower<Term> {
        let Some(parent) = self.program.parent(self.scope.class) else {
            return self.outside(format_args!("This call of `super.{name}`"));
        };
        let (this, arguments) = (self.this()?, self.operands(Vec::new(), arguments)?);
        let id = self.method_of(parent, name, &arguments)?;
        if self.project[id.class].is_interface {
            return self.outside(format_args!("This call of `super.{name}`"));
        }
        self.invoke_exactly(id, Some(&this), &arguments)
    }

    /// A call with no object, or on `this`.
    fn own_call(&mut self, name: &str, arguments: &[Java]) -> Lower<Term> {
        let project = self.project;
        let may_have = |class: &ClassId| {
            let ty = project.own_type(*class);
            !project.methods(&ty, Some(name)).is_empty() || !project.ancestry(&ty).is_complete
        };
        let class = project.enclosing(self.scope.class).find(may_have).unwrap_or(self.scope.class);
        let arguments = self.operands(Vec::new(), arguments)?;
        let id = self.method_of(class, name, &arguments)?;
        if project.method(id).modifiers.has("static") {
            return self.invoke(id, None, &arguments);
        }
        if class != self.scope.class {
            return self.outside(format_args!("A call of `{name}`, which is of an outer class,"));
        }
        let id = self.program.implementation(self.scope.object_class, id);
        if !self.program.has_state(id.class) && self.scope.this == This::Absent {
            return self.invoke(id, None, &arguments);
        }
        let this = self.this()?;
        self.dispatch(id, &this, &arguments)
    }

    fn method_of(&self, class: ClassId, name: &str, arguments: &[Term]) -> Lower<MethodId> {
        let ty = self.project.own_type(class);
        let are_all_known = self.project.ancestry(&ty).is_complete;
        self.overload(name, &self.project.methods(&ty, Some(name)), arguments, are_all_known)
    }

    /// The method that Java chooses. Short of an exact match, every rival must be in the subset.
    pub(super) fn overload(
        &self,
        name: &str,
        all: &[Member<'p>],
        arguments: &[Term],
        are_all_known: bool,
    ) -> Lower<MethodId> {
        let given: Vec<Ty> = arguments.iter().map(|term| term.ty.clone()).collect();
        let fits = |own: &[Ty], wanted: &[Ty]| {
            own.iter().zip(wanted).all(|(own, wanted)| self.program.widens(own, wanted))
        };
        let (mut fitting, mut is_sure) = (Vec::new(), are_all_known);
        let mut seen: Vec<&[JavaType]> = Vec::new();
        for member in all.iter().filter(|member| member.parameters().len() == given.len()) {
            let types: Option<Vec<Ty>> =
                member.parameters().iter().map(|ty| self.program.translated(ty)).collect();
            let is_visible = !self.is_private(member.modifiers)
                || self.project.enclosing(member.owner).last()
                    == self.project.enclosing(self.scope.class).last();
            let is_near = member.modifiers.has("public")
                || self.project[member.owner].package == self.project[self.scope.class].package;
            // One that a nearer method overrides is no rival.
            if !is_visible || seen.contains(&member.parameters()) {
                continue;
            }
            seen.push(member.parameters());
            match (member.id(), types) {
                (Some(id), Some(types)) if is_near && !id.class.is_library() => {
                    if types == given {
                        return Ok(id);
                    }
                    fitting.extend(fits(&given, &types).then_some((id, types)));
                }
                // One that is of the library, or may not be visible, could still be the exact match.
                (_, Some(types)) if types == given => {
                    return self.outside(format_args!("This call of `{name}`"));
                }
                _ => is_sure = false,
            }
        }
        let narrowest =
            fitting.iter().find(|(_, own)| fitting.iter().all(|(_, other)| fits(own, other)));
        match narrowest {
            Some((id, _)) if is_sure => Ok(*id),
            _ => self.outside(format_args!("This call of `{name}`")),
        }
    }

    /// Calls a method that is the only one that can run.
    pub(super) fn invoke(
        &mut self,
        id: MethodId,
        receiver: Option<&Term>,
        arguments: &[Term],
    ) -> Lower<Term> {
        if self.project.is_overridden(id) {
            return self.outside(format_args!(
                "A call of `{}`, which a class outside the subset overrides,",
                self.project.title(id)
            ));
        }
        self.invoke_exactly(id, receiver, arguments)
    }

    pub(super) fn invoke_exactly(
        &mut self,
        id: MethodId,
        receiver: Option<&Term>,
        arguments: &[Term],
    ) -> Lower<Term> {
        let title = self.project.title(id);
        let (signature, effects, is_function) = self.callee(id).map_err(|why| {
            let name = &self.project.files[why.file].name;
            let cause = why.message.rsplit_once(": ").map_or(&*why.message, |(_, last)| last);
            self.refusal(format!(
                "It calls `{title}`, which is not translated, at {name}:{}: {cause}",
                why.line
            ))
        })?;
        let mut values = Vec::new();
        for (argument, (_, slot)) in arguments.iter().zip(&signature.parameters) {
            values.push(self.converted(argument, &slot.ty)?);
        }
        if signature.parameters.last().is_some_and(|(name, _)| name == names::STATICS) {
            values.push(self.statics().expr);
        }
        self.note_static_classes(&effects.static_classes);
        self.effects.dispatches |= effects.dispatches;
        let name = self.program.name_of(id, is_function);
        let callee = match receiver {
            Some(object) if signature.has_receiver => field(&object.expr, name),
            None if signature.has_receiver => return self.outside("A call that has no object"),
            Some(object) => {
                self.use_for_nothing(object)?;
                Expr::name(name)
            }
            None => Expr::name(name),
        };
        let call: Expr = ExprKind::Call(callee, values.clone()).into();
        if is_function {
            return Ok(signature.result.term(call));
        }
        if self.mode != Mode::Code {
            return self
                .outside(format_args!("A call in JML of `{title}`, which is no pure function,"));
        }
        let mut actual: Substitution =
            signature.parameters.iter().map(|(name, _)| name.clone()).zip(values).collect();
        actual.extend(receiver.map(|object| ("this".to_owned(), object.expr.clone())));
        for target in &effects.frame {
            self.writes.note_call(Target {
                objects: target.objects.substitute(&actual),
                ..target.clone()
            });
        }
        if effects.gives_new {
            self.writes.allocations.push(call.clone());
        }
        Ok(self.method_call(call, &signature.result, &effects))
    }

    /// The object of a method that has no `this` in Dafny must still be there.
    fn use_for_nothing(&mut self, object: &Term) -> Lower<()> {
        if object.expr.as_name().is_some() && !object.may_be_null {
            return Ok(());
        }
        self.only_in_code("A call on anything but a variable, in a class with no fields,")?;
        let claim = not(&equal(&object.expr, &null()));
        self.check(claim, "The object of the call may be null.".to_owned());
        Ok(())
    }

    /// What a call needs to know, and whether it is one of a function.
    fn callee(&mut self, id: MethodId) -> Lower<(Signature, Effects, bool)> {
        let signature = self.program.signature(id)?;
        // A call in code and one in JML are known to agree only if both are of the function.
        let is_named = self.mode != Mode::Code || self.program.is_called_in_jml(id);
        let is_needed = is_named && self.project.is_pure(id) && signature.gives_a_value();
        if let Some(position) = self.program.open.iter().position(|open| open.id == id) {
            for open in &mut self.program.open[position..] {
                open.is_recursive |= self.mode == Mode::Code;
            }
            return Ok((signature, self.program.open[position].effects.clone(), is_needed));
        }
        let routine = self.program.routine(id)?;
        let is_function = (is_needed && self.program.can_be_a_function(id, &routine))
            || routine.is_best_as_a_function;
        Ok((routine.signature.clone(), routine.effects.clone(), is_function))
    }

    fn method_call(&mut self, call: Expr, result: &Slot, effects: &Effects) -> Term {
        let (source, nothing) = (Source::Method(call), Term::new(boolean(true), Ty::Void));
        let has_result = result.ty != Ty::Void;
        if effects.throws.is_empty() && has_result {
            return self.temporary(result, Some(source));
        }
        let slot = Slot { is_nullable: result.ty.can_be_null(), ..result.clone() };
        let value = has_result.then(|| self.temporary(&slot, None));
        let number = Slot::plain(Ty::Integer(Width::Unbounded));
        let thrown = (!effects.throws.is_empty()).then(|| self.temporary(&number, None).expr);
        if let Some(value) = &value {
            self.writes.note_source(&value.expr.to_string(), &value.ty, &source);
        }
        let targets = value.iter().map(|term| term.expr.clone()).chain(thrown.clone());
        self.emit(Action::Assign(targets.collect(), source));
        if let Some(thrown) = thrown {
            self.pass_on(&equal(&thrown, &int(0)), thrown, &effects.throws);
        }
        value.map_or(nothing, |term| result.term(term.expr))
    }
}
