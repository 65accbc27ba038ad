//! Making arrays and objects, and the bodies of constructors.

use laurel_syntax::Expr;

use super::back::Meaning;
use super::body::{Body, This};
use super::steps::{Action, Source};
use super::types::{INT, Slot, Term, Ty, call};
use super::{Lower, names};
use crate::code::{Form, Statement};
use crate::expr::{Expr as Java, Kind};
use crate::project::ClassId;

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
        let constructors = self.project.constructors(class);
        if !constructors.is_empty() {
            let arguments = self.operands(Vec::new(), arguments)?;
            let id = self.overload(&self.project[class].name, &constructors, &arguments, true)?;
            return self.invoke(id, None, &arguments);
        }
        self.ensure_all_fields(class)?;
        let mut values: Vec<Term> = Vec::new();
        for (declared, slot) in self.program.fields(class) {
            let term = match &declared.value {
                Some(value) => self.in_class(class, This::Absent, |body| {
                    let term = body.after(&mut values, value)?;
                    Ok(Term { expr: body.converted(&term, &slot.ty)?, ..term })
                })?,
                None if slot.ty == Ty::Text => return self.outside("A null `String`"),
                None => Term::new(slot.ty.zero(), slot.ty.clone()),
            };
            values.push(term);
        }
        let source = Source::Object(
            self.program.class_name(class),
            values.into_iter().map(|term| term.expr).collect(),
        );
        Ok(self.temporary(&Slot::plain(Ty::Object(class)), Some(source)))
    }

    /// An object is made only if all that its making does is translated.
    fn ensure_all_fields(&self, class: ClassId) -> Lower<()> {
        if self.project[class].has_initialiser_block {
            return self.outside("An initialiser block");
        }
        let own = self.project[class].fields.iter().filter(|field| !field.modifiers.has("static"));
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
                let object = self.new_object(class, arguments)?;
                self.become_object(Source::Value(object.expr));
                code = &code[1..];
            }
            Some(("super", _)) => {
                code = &code[1..];
                self.initialise_fields()?;
            }
            _ => self.initialise_fields()?,
        }
        code.iter()
            .try_for_each(|statement| self.with_object_if_needed(|body| body.statement(statement)))
    }

    fn initialise_fields(&mut self) -> Lower<()> {
        let fields = self.program.fields(self.id.class);
        let own = |name: &str| Java::new(Kind::Field(name.to_owned()), [Java::name("this")]);
        for (declared, slot) in &fields {
            let name = &declared.variable.name;
            // Dafny sees to it that a field which may not be null is assigned before it is used.
            let zero =
                (slot.ty.is_primitive() || slot.is_nullable).then(|| Source::Value(slot.ty.zero()));
            self.declare(&names::field(name), slot, Some(own(name)), zero);
            if let (true, Some(value)) = (declared.is_constant, &declared.value) {
                // The compiler puts its value wherever it is named, even ahead of its declaration.
                self.initialise_field(own(name), value)?;
            }
        }
        for (declared, _) in fields.iter().filter(|(declared, _)| !declared.is_constant) {
            if let Some(value) = &declared.value {
                self.initialise_field(own(&declared.variable.name), value)?;
            }
        }
        Ok(())
    }

    fn initialise_field(&mut self, target: Java, value: &Java) -> Lower<()> {
        let assignment =
            Java { at: value.at, ..Java::new(Kind::Assign(None), [target, value.clone()]) };
        // The constructor's parameters are not in scope there.
        let parameters = std::mem::take(&mut self.scope.locals);
        let outcome = self.with_object_if_needed(|body| body.for_effect(&assignment));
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
        let source = self.object_so_far();
        self.become_object(source);
        lower(self)
    }

    fn object_so_far(&mut self) -> Source {
        let fields = self.program.fields(self.id.class);
        let values =
            fields.iter().map(|(declared, _)| Expr::name(names::field(&declared.variable.name)));
        Source::Object(self.program.class_name(self.id.class), values.collect())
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
