//! Making arrays and objects, and the bodies of constructors.

use laurel_syntax::Expr;

use super::back::Meaning;
use super::body::{Body, Mode, This};
use super::steps::{Action, Source};
use super::types::{INT, Slot, Term, Ty, call, null};
use super::{Lower, names};
use crate::ast::Field;
use crate::code::{Form, Statement};
use crate::expr::{Expr as Java, Kind};
use crate::project::{ClassId, MethodId};

impl Body<'_, '_> {
    pub(super) fn new_array(&mut self, element: &Ty, lengths: &[Java]) -> Lower<Term> {
        let mut sizes = Vec::new();
        for length in self.operands(Vec::new(), lengths)? {
            sizes.push(self.converted(&length, &INT)?);
        }
        let slot = Slot::plain(Ty::Array(element.clone().into()));
        match (element, &sizes[..]) {
            (_, [length]) if element.is_primitive() => {
                let ty = self.program.element_type(element);
                Ok(self.temporary(&slot, Some(Source::Filled(ty, length.clone(), element.zero()))))
            }
            (Ty::Array(inner), [rows, columns]) if inner.is_primitive() => {
                let name = format!("Grid'<{}>", self.program.element_type(inner));
                Ok(self
                    .allocation(&slot, call(&name, [rows.clone(), columns.clone(), inner.zero()])))
            }
            _ => self.outside("A new array that has null elements, or more than two dimensions,"),
        }
    }

    /// Calls a method that is known to give something new.
    pub(super) fn allocation(&mut self, slot: &Slot, method: Expr) -> Term {
        self.writes.allocations.push(method.clone());
        self.temporary(slot, Some(Source::Method(method)))
    }

    pub(super) fn listed_array(&mut self, element: &Ty, written: &[Java]) -> Lower<Term> {
        let mut values = Vec::new();
        for term in self.operands(Vec::new(), written)? {
            values.push(self.converted(&term, element)?);
        }
        let source = Source::Listed(self.program.element_type(element), values);
        Ok(self.temporary(&Slot::plain(Ty::Array(element.clone().into())), Some(source)))
    }

    pub(super) fn new_object(&mut self, class: ClassId, arguments: &[Java]) -> Lower<Term> {
        Ok(self.construct(class, arguments)?.0)
    }

    /// The object, and the constructor unless Java supplies it.
    fn construct(&mut self, class: ClassId, arguments: &[Java]) -> Lower<(Term, Option<MethodId>)> {
        let constructors = self.project.constructors(class);
        if constructors.is_empty() {
            let supplied =
                |body: &mut Self| body.in_class(class, This::Absent, Self::default_object);
            return Ok((self.deeper(supplied)?, None));
        }
        let arguments = self.operands(Vec::new(), arguments)?;
        let id = self.overload(&self.project[class].name, &constructors, &arguments, true)?;
        Ok((self.invoke(id, None, &arguments)?, Some(id)))
    }

    /// Of the class that is in scope.
    fn default_object(&mut self) -> Lower<Term> {
        let class = self.scope.class;
        self.ensure_all_fields(class)?;
        let mut values = self.inherited_values(class, &[])?;
        for (declared, slot) in self.program.fields(class).split_off(values.len()) {
            let term = match &declared.value {
                Some(value) => {
                    self.in_mode(mode_of(declared), |body| body.after(&mut values, value))?
                }
                None if slot.ty.is_primitive() => Term::new(slot.ty.zero(), slot.ty.clone()),
                None => Term::new(null(), Ty::Null),
            };
            values.push(Term { expr: self.converted(&term, &slot.ty)?, ..slot.term(null()) });
        }
        let source = Source::Object(
            self.program.exact_name(class),
            values.into_iter().map(|term| term.expr).collect(),
        );
        Ok(self.temporary(&Slot::plain(Ty::Object(class)), Some(source)))
    }

    /// The fields as the superclass's constructor leaves them. It is run on an object of its own,
    /// which comes to the same as long as it does nothing with that object but set its fields.
    fn inherited_values(&mut self, class: ClassId, arguments: &[Java]) -> Lower<Vec<Term>> {
        let Some(parent) = self.program.parent(class) else { return Ok(Vec::new()) };
        let (object, constructor) = self.construct(parent, arguments)?;
        let keeps_to_fields = |id| matches!(self.program.finished(id), Some(Ok(own)) if own.steps.is_ok() && !own.effects.uses_object);
        if !constructor.is_none_or(keeps_to_fields) {
            return self.outside(
                "A superclass's constructor that calls a method of `this`, or hands it on,",
            );
        }
        let fields = self.program.fields_of(&object.expr, parent).into_iter();
        Ok(fields.map(|(field, slot)| slot.term(field)).collect())
    }

    /// An object is made only if all that its making does is translated.
    fn ensure_all_fields(&self, class: ClassId) -> Lower<()> {
        if self.project[class].has_initialiser_block {
            return self.outside("An initialiser block");
        }
        let own = self.project[class].fields.iter();
        let own =
            own.filter(|field| !field.modifiers.has("static") && !field.modifiers.has("model"));
        own.map(|field| self.program.field_slot(class, field)).try_for_each(|slot| match slot {
            Ok(_) => Ok(()),
            Err(what) => {
                self.outside(format_args!("{what}, in a field of `{}`,", self.project[class].name))
            }
        })
    }

    pub(super) fn constructor(&mut self, mut code: &[Statement]) -> Lower<()> {
        let class = self.id.class;
        self.ensure_all_fields(class)?;
        let meaning = Meaning {
            java: Some(Java::name("this")),
            slot: Slot::plain(Ty::Object(class)),
            is_changed: false,
        };
        self.variables.insert(names::OBJECT.to_owned(), meaning);
        self.scope.this = This::Unborn;
        let first = code.first().and_then(|first| match &first.form {
            Form::Expr(Java { kind: Kind::Call(name), operands, .. }) => {
                Some((name.as_str(), operands))
            }
            _ => None,
        });
        match first {
            Some(("this", arguments)) => {
                self.at = code[0].span.start;
                let (object, other) = self.construct(class, arguments)?;
                let finished = other.and_then(|other| self.program.finished(other));
                // Whatever follows works on the object itself.
                self.effects.uses_object |= code.len() > 1
                    || !matches!(finished, Some(Ok(own)) if own.steps.is_ok() && !own.effects.uses_object);
                self.become_object(Source::Value(object.expr));
                code = &code[1..];
            }
            Some(("super", arguments)) => {
                self.at = code[0].span.start;
                code = &code[1..];
                self.initialise_fields(arguments)?;
            }
            _ => self.initialise_fields(&[])?,
        }
        for statement in code {
            self.with_object_if_needed(|body| body.statement(statement))?;
        }
        // It is proved only of an object of this very class.
        if self.effects.uses_object && self.effects.dispatches && self.program.is_trait(class) {
            return self.outside("A constructor that comes to a method which a subclass overrides");
        }
        Ok(())
    }

    /// The arguments are for the superclass's constructor.
    fn initialise_fields(&mut self, arguments: &[Java]) -> Lower<()> {
        let values = self.inherited_values(self.id.class, arguments)?;
        let mut inherited = self.program.fields(self.id.class);
        let fields = inherited.split_off(values.len());
        let own = |name: &str| Java::new(Kind::Field(name.to_owned()), [Java::name("this")]);
        for ((declared, slot), value) in inherited.iter().zip(values) {
            let (name, source) = (&declared.variable.name, Source::Value(value.expr));
            self.declare(&names::field(name), slot, Some(own(name)), Some(source));
        }
        for (declared, slot) in &fields {
            let name = &declared.variable.name;
            // Dafny sees to it that a field which may not be null is assigned before it is used.
            let zero =
                (slot.ty.is_primitive() || slot.is_nullable).then(|| Source::Value(slot.ty.zero()));
            self.declare(&names::field(name), slot, Some(own(name)), zero);
            if let (true, Some(value)) = (declared.is_constant, &declared.value) {
                // The compiler puts its value wherever it is named, even ahead of its declaration.
                self.initialise_field(declared, own(name), value)?;
            }
        }
        for (declared, _) in fields.iter().filter(|(declared, _)| !declared.is_constant) {
            if let Some(value) = &declared.value {
                self.initialise_field(declared, own(&declared.variable.name), value)?;
            }
        }
        Ok(())
    }

    fn initialise_field(&mut self, declared: &Field, target: Java, value: &Java) -> Lower<()> {
        let assignment =
            Java { at: value.at, ..Java::new(Kind::Assign(None), [target, value.clone()]) };
        // The constructor's parameters are not in scope there.
        let parameters = std::mem::take(&mut self.scope.locals);
        let outcome = self.with_object_if_needed(|body| match mode_of(declared) {
            Mode::Code => body.for_effect(&assignment),
            _ => body.set(&assignment),
        });
        self.scope.locals = parameters;
        outcome
    }

    /// Lowers a statement of a constructor. If it needs the object itself, that is made first.
    fn with_object_if_needed(&mut self, lower: impl Fn(&mut Self) -> Lower<()>) -> Lower<()> {
        let (steps, locals, writes) =
            (self.steps.len(), self.scope.locals.len(), self.writes.clone());
        let outcome = lower(self);
        if outcome.is_ok() || !std::mem::take(&mut self.wants_object) {
            return outcome;
        }
        self.steps.truncate(steps);
        self.scope.locals.truncate(locals);
        (self.exits, self.passes, self.writes) = (Vec::new(), None, writes);
        self.handlers.clear();
        self.effects.uses_object = true;
        let source = self.object_so_far();
        self.become_object(source);
        lower(self)
    }

    fn object_so_far(&mut self) -> Source {
        let fields = self.program.fields(self.id.class);
        let values =
            fields.iter().map(|(declared, _)| Expr::name(names::field(&declared.variable.name)));
        Source::Object(self.program.exact_name(self.id.class), values.collect())
    }

    fn become_object(&mut self, source: Source) {
        let object = Expr::name(names::OBJECT);
        self.writes.note_source(names::OBJECT, &Ty::Object(self.id.class), &source);
        self.emit(Action::Assign(vec![object.clone()], source));
        self.scope.this = This::Object(object);
    }

    /// Makes the object, for a constructor that returns before it has needed it.
    pub(super) fn give_birth(&mut self) -> Expr {
        let source = self.object_so_far();
        self.become_object(source);
        self.scope.this = This::Unborn;
        Expr::name(names::OBJECT)
    }
}

/// A ghost field's initialiser is JML.
fn mode_of(field: &Field) -> Mode {
    if field.modifiers.has("ghost") { Mode::Claim } else { Mode::Code }
}
