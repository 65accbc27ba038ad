//! Variables, fields and elements: what a name means, and reading and assigning it.

use laurel_symbolic::make::{field, index};
use laurel_syntax::{Expr, ExprKind};

use super::body::{Body, Mode, This, is_atom};
use super::frames::Target;
use super::steps::{Action, Source, Step};
use super::types::{INT, Slot, Term, Ty, Width};
use super::{Lower, names};
use crate::ast::Field;
use crate::expr::{Expr as Java, Kind};
use crate::members::Member;
use crate::project::ClassId;

const DEEPEST_CONSTANTS: usize = 8;

/// Something with a value, and the operands that say which it is.
pub(super) struct Place {
    pub(super) kind: PlaceKind,
    pub(super) operands: Vec<Term>,
}

pub(super) enum PlaceKind {
    Variable(Term),
    /// Of the one operand, by its Dafny name.
    Field(String, Slot),
    /// Of the array and the index.
    Element(Ty),
    /// A constant or a length.
    Fixed(Term),
}

impl Place {
    fn of(kind: PlaceKind) -> Self {
        Self { kind, operands: Vec::new() }
    }

    fn term(&self) -> Term {
        match &self.kind {
            PlaceKind::Variable(term) | PlaceKind::Fixed(term) => term.clone(),
            PlaceKind::Field(name, slot) => slot.term(field(&self.operands[0].expr, name)),
            PlaceKind::Element(ty) => {
                Term::new(index(&self.operands[0].expr, &self.operands[1].expr), ty.clone())
            }
        }
    }
}

impl<'p> Body<'_, 'p> {
    pub(super) fn read(&mut self, expr: &Java) -> Lower<Term> {
        Ok(self.place(expr)?.term())
    }

    pub(super) fn place(&mut self, expr: &Java) -> Lower<Place> {
        match (&expr.kind, &expr.operands[..]) {
            (Kind::Name(name), _) if name == "this" => {
                Ok(Place::of(PlaceKind::Fixed(self.this()?)))
            }
            (Kind::Name(name), _) => self.named(name),
            (Kind::Field(name), [object]) if object.as_name() == Some("this") => {
                self.own_field(name)
            }
            (Kind::Field(name), [object]) => match self.class_named(object) {
                Some(class) => self.constant_of(class, name).map(PlaceKind::Fixed).map(Place::of),
                None => {
                    let object = self.value(object)?;
                    self.selected(object, name)
                }
            },
            (Kind::Index, operands) => {
                let operands = self.operands(Vec::new(), operands)?;
                let (Ty::Array(element), Ty::Integer(_)) = (&operands[0].ty, &operands[1].ty)
                else {
                    return self
                        .outside(format_args!("Indexing a `{}`", self.show(&operands[0].ty)));
                };
                Ok(Place { kind: PlaceKind::Element((**element).clone()), operands })
            }
            _ => self.outside("This target of an assignment"),
        }
    }

    pub(super) fn this(&mut self) -> Lower<Term> {
        let is_constructor = self.project.method(self.id).result.is_none();
        match &self.scope.this {
            This::Absent => self.outside("`this`, where it has no state that is translated,"),
            This::Unborn | This::Object(_) if is_constructor && self.mode == Mode::Entry => {
                self.outside("The state of an object before its constructor")
            }
            This::Unborn => {
                self.wants_object = true;
                self.outside("This use of `this` in a constructor")
            }
            This::Object(object) => Ok(Term::new(object.clone(), Ty::Object(self.scope.class))),
        }
    }

    fn named(&mut self, name: &str) -> Lower<Place> {
        if let Some(local) = self.scope.locals.iter().rfind(|local| local.name == name) {
            return match (self.mode, &local.on_entry) {
                (Mode::Entry, None) => self.outside(format_args!("`{name}` in the state on entry")),
                (Mode::Entry, Some(expr)) => Ok(Place::of(PlaceKind::Fixed(Term {
                    expr: expr.clone(),
                    ..local.term.clone()
                }))),
                _ => Ok(Place::of(PlaceKind::Variable(local.term.clone()))),
            };
        }
        if let ("\\count" | "\\index", Some(passes), Mode::Claim) = (name, &self.passes, self.mode)
        {
            return Ok(Place::of(PlaceKind::Fixed(Term::new(passes.clone(), INT))));
        }
        match self.field_in_scope(name) {
            Some(member) if member.is_static() => {
                self.constant_of(member.owner, name).map(PlaceKind::Fixed).map(Place::of)
            }
            Some(_) => self.own_field(name),
            None => Err(self.refusal(format!("`{name}` is no variable or field that is known."))),
        }
    }

    /// `None` also where a supertype that is not known may have one of this name.
    fn field_in_scope(&self, name: &str) -> Option<Member<'p>> {
        for class in self.project.enclosing(self.scope.class) {
            let ty = self.project.own_type(class);
            let found = self.project.fields(&ty, Some(name)).into_iter().next();
            let is_own = found.as_ref().is_some_and(|member| member.owner == class);
            // An inherited field may be private to its class, and so hide nothing.
            if found.is_some() || !self.project.ancestry(&ty).is_complete {
                return found.filter(|member| is_own || !member.modifiers.has("private"));
            }
        }
        None
    }

    /// The class that `expr` names, unless a variable hides it.
    pub(super) fn class_named(&self, expr: &Java) -> Option<ClassId> {
        self.project.find_class(self.scope.class, &self.path_of_a_type(expr)?)
    }

    pub(super) fn path_of_a_type(&self, expr: &Java) -> Option<String> {
        let path = expr.as_path()?;
        let first = path.split('.').next()?;
        let is_variable = self.scope.locals.iter().any(|local| local.name == first)
            || self.field_in_scope(first).is_some();
        (!is_variable).then_some(path)
    }

    fn declared_field(&self, class: ClassId, name: &str) -> Lower<(&'p Field, Slot)> {
        let Some(found) = self.project[class].fields.iter().find(|own| own.variable.name == name)
        else {
            return self
                .outside(format_args!("The field `{name}`, which its class does not declare,"));
        };
        self.program
            .field_slot(class, found)
            .map(|slot| (found, slot))
            .or_else(|what| self.outside(what))
    }

    fn own_field(&mut self, name: &str) -> Lower<Place> {
        let class = self.scope.class;
        let (declared, slot) = self.declared_field(class, name)?;
        match self.scope.this {
            _ if declared.modifiers.has("static") => {
                self.constant_of(class, name).map(PlaceKind::Fixed).map(Place::of)
            }
            This::Absent => self.outside(format_args!(
                "The field `{name}`, of a class that is generic, inner or has a superclass,"
            )),
            This::Unborn if self.mode != Mode::Entry => {
                Ok(Place::of(PlaceKind::Variable(slot.term(Expr::name(names::field(name))))))
            }
            _ => Ok(Place {
                kind: PlaceKind::Field(names::field(name), slot),
                operands: vec![self.this()?],
            }),
        }
    }

    fn selected(&mut self, object: Term, name: &str) -> Lower<Place> {
        match object.ty {
            Ty::Array(_) if name == "length" => {
                Ok(Place::of(PlaceKind::Fixed(Term::length(field(&object.expr, "Length")))))
            }
            Ty::Object(class) => {
                let (declared, slot) = self.declared_field(class, name)?;
                if declared.modifiers.has("static") {
                    return self.outside("A static field that is named through an object");
                }
                Ok(Place {
                    kind: PlaceKind::Field(names::field(name), slot),
                    operands: vec![object],
                })
            }
            _ => self.outside(format_args!("The field `{name}` of a `{}`", self.show(&object.ty))),
        }
    }

    fn constant_of(&mut self, class: ClassId, name: &str) -> Lower<Term> {
        let title = self.project.member_title(class, name);
        if class.is_library() {
            return limit(&title).map_or_else(|| self.outside(format_args!("`{title}`")), Ok);
        }
        let (declared, slot) = self.declared_field(class, name)?;
        let is_fixed = declared.modifiers.has("static") && declared.modifiers.has("final");
        let value =
            declared.value.as_ref().filter(|_| is_fixed && self.constants_open < DEEPEST_CONSTANTS);
        self.constants_open += 1;
        let worked_out = value.map(|value| {
            let evaluate = |body: &mut Self| body.apart(|body| body.value(value));
            self.in_class(class, This::Absent, |body| body.in_mode(Mode::Code, evaluate))
        });
        self.constants_open -= 1;
        let is_literal = |term: &Term| {
            term.constant().is_some()
                || matches!(term.expr.kind(), ExprKind::Literal(_) | ExprKind::Display(..))
        };
        match worked_out.transpose()? {
            Some((steps, term))
                if steps.is_empty() && is_literal(&term) && !slot.ty.is_reference() =>
            {
                Ok(Term { expr: self.converted(&term, &slot.ty)?, ty: slot.ty, ..term })
            }
            _ => self
                .outside(format_args!("The static field `{title}`, which is no plain constant,")),
        }
    }

    /// `=`, `+=`, `++` and their kin. Unless `is_used`, the term that it gives means nothing.
    pub(super) fn assignment(&mut self, whole: &Java, is_used: bool) -> Lower<Term> {
        self.only_in_code("An assignment")?;
        let one = Java::literal("int", "1");
        let (target, source) = (&whole.operands[0], whole.operands.get(1).unwrap_or(&one));
        let mut place = self.place(target)?;
        let mut before = place.term();
        let ty = before.ty.clone();
        let mut value = match whole.kind {
            Kind::Assign(Some(operator)) | Kind::Postfix(operator) => {
                if is_used && matches!(whole.kind, Kind::Postfix(_)) {
                    before = self.saved(&before);
                }
                place.operands.push(before.clone());
                let right = self.after(&mut place.operands, source)?;
                let left = place.operands.pop().expect("it was just pushed");
                let written = Java::new(Kind::Binary(operator), [target.clone(), source.clone()]);
                let result = self.binary(&written, operator, &left, &right)?;
                match ty.width() {
                    Some(width) => self.without_overflow(&written, result, width),
                    None => result,
                }
            }
            _ => self.after(&mut place.operands, source)?,
        };
        value.expr = self.converted(&value, &ty)?;
        // The store may change what the expression reads.
        if is_used && matches!(whole.kind, Kind::Assign(_)) && !is_atom(&value) {
            value = self.saved(&value);
            self.store(&place, Source::Value(value.expr.clone()))?;
        } else {
            let source = if is_used {
                Source::Value(value.expr.clone())
            } else {
                self.taken(&place, value.expr.clone())
            };
            self.store(&place, source)?;
        }
        Ok(if matches!(whole.kind, Kind::Postfix(_)) { before } else { Term { ty, ..value } })
    }

    fn taken(&mut self, place: &Place, value: Expr) -> Source {
        match place.kind {
            PlaceKind::Variable(_) => self.source_of(value),
            _ => Source::Value(value),
        }
    }

    /// Where `value` is a temporary that the last step made, takes that step back for what it did.
    /// The variable that gets it is then the only name for it, which keeps invariants simple.
    pub(super) fn source_of(&mut self, value: Expr) -> Source {
        if let Some(Step { action: Action::Declare(variable, Some(source)), .. }) =
            self.steps.last()
            && value.as_name() == Some(&variable.name)
            && self.variables.get(&variable.name).is_some_and(|meaning| meaning.java.is_none())
            && matches!(
                source,
                Source::Filled(..) | Source::Listed(..) | Source::Object(..) | Source::Method(_)
            )
        {
            let source = source.clone();
            self.steps.pop();
            return source;
        }
        Source::Value(value)
    }

    fn store(&mut self, place: &Place, source: Source) -> Lower<()> {
        let target = place.term();
        match &place.kind {
            PlaceKind::Fixed(_) => return self.outside("An assignment to a constant"),
            PlaceKind::Variable(term) => {
                self.writes.note_source(&term.expr.to_string(), &term.ty, &source)
            }
            PlaceKind::Field(name, slot) => {
                self.writes.note_source(name, &slot.ty, &source);
                self.writes.targets.push(Target::of(&place.operands[0], Some(name)));
            }
            PlaceKind::Element(_) => self.writes.targets.push(Target::of(&place.operands[0], None)),
        }
        self.emit(Action::Assign(vec![target.expr], source));
        Ok(())
    }
}

/// The value of a constant of the library, such as `Integer.MAX_VALUE`.
fn limit(title: &str) -> Option<Term> {
    let (class, name) = title.split_once('.')?;
    let width = match class {
        "Integer" => Width::Int,
        "Character" => Width::Char,
        _ => Width::named(&class.to_ascii_lowercase())?,
    };
    match name {
        "MIN_VALUE" => Some(Term::number(width.range()?.low, width)),
        "MAX_VALUE" => Some(Term::number(width.range()?.high, width)),
        _ => None,
    }
}
