//! Static fields. Dafny has no global variables, so they are the fields of one object, which is
//! handed to each method that comes to any of them.

use laurel_symbolic::make::{equal, field};
use laurel_syntax::{Expr, ExprKind};

use super::back::Meaning;
use super::body::{Body, Mode, This};
use super::places::{Place, PlaceKind};
use super::steps::Clause;
use super::types::{Slot, Term, Ty, Width};
use super::{Lower, Role, names};
use crate::ast::Field;
use crate::expr::{Expr as Java, Kind};
use crate::project::ClassId;

/// A static field that is no constant.
pub(super) struct Static {
    pub(super) class: ClassId,
    pub(super) java_name: String,
    pub(super) name: String,
    pub(super) slot: Slot,
}

impl<'p> Body<'_, 'p> {
    /// The object that holds them. Naming it makes it a parameter of the method.
    pub(super) fn statics(&mut self) -> Term {
        self.program.with_statics.insert(self.id);
        let meaning = Meaning { java: None, slot: Slot::plain(Ty::Statics), is_changed: false };
        self.variables.insert(names::STATICS.to_owned(), meaning);
        Term::new(Expr::name(names::STATICS), Ty::Statics)
    }

    /// The method comes to these classes' static fields, and so is bound by their invariants.
    pub(super) fn note_static_classes(&mut self, classes: &[ClassId]) {
        for class in classes {
            if !self.effects.static_classes.contains(class) {
                self.effects.static_classes.push(*class);
            }
        }
    }

    /// `Class.name`, where the class may inherit it.
    pub(super) fn field_of_class(&mut self, class: ClassId, name: &str) -> Lower<Place> {
        if class.is_library() {
            let title = self.project.member_title(class, name);
            let found = limit(&title).map(PlaceKind::Fixed).map(Place::of);
            return found.map_or_else(|| self.outside(format_args!("`{title}`")), Ok);
        }
        let (owner, declared) = self.declared_field(class, name)?;
        if !declared.modifiers.has("static") {
            return self.outside(format_args!("The field `{name}`, with no object,"));
        }
        self.static_field(owner, declared)
    }

    pub(super) fn static_field(&mut self, class: ClassId, declared: &'p Field) -> Lower<Place> {
        let java_name = &declared.variable.name;
        let constants = self.program.enum_constants(class);
        if let Some(ordinal) = constants.iter().position(|own| own.variable.name == *java_name) {
            let term = Term::new(laurel_symbolic::make::int(ordinal as i128), Ty::Enum(class));
            return Ok(Place::of(PlaceKind::Fixed(term)));
        }
        let slot = self.stored_slot(class, declared)?;
        if let Some(value) = declared.value.as_ref().filter(|_| declared.modifiers.has("final"))
            && let Some(term) = self.constant(class, value).filter(|_| !slot.ty.is_reference())
        {
            let term = Term { expr: self.converted(&term, &slot.ty)?, ty: slot.ty, ..term };
            return Ok(Place::of(PlaceKind::Fixed(term)));
        }
        let starts_as_null = declared.value.as_ref().is_none_or(|value| *value == Java::null());
        if starts_as_null && !slot.ty.is_primitive() && !slot.is_nullable {
            let title = self.project.member_title(class, java_name);
            return self.outside(format_args!(
                "The static field `{title}`, which starts as null and is not `nullable`,"
            ));
        }
        let all = &mut self.program.statics;
        let number =
            all.iter().take_while(|own| own.class != class || own.java_name != *java_name).count();
        let name = names::declaration(java_name, "static", number);
        if number == all.len() {
            let (java_name, name, slot) = (java_name.clone(), name.clone(), slot.clone());
            all.push(Static { class, java_name, name, slot });
        }
        self.note_static_classes(&[class]);
        Ok(Place {
            kind: PlaceKind::Field(name, slot),
            operands: vec![self.statics()],
            is_ghost: declared.modifiers.has("ghost"),
        })
    }

    /// The value of an expression that stands in `class`, if it comes to a literal.
    fn constant(&mut self, class: ClassId, value: &Java) -> Option<Term> {
        let is_plain =
            |part: &&Java| !matches!(part.kind, Kind::New { .. } | Kind::Call(_) | Kind::Send(_));
        if !value.descendants().iter().all(is_plain) {
            return None;
        }
        let evaluate = |body: &mut Self| body.apart(|body| body.value(value));
        let (steps, term) = self
            .deeper(|body| {
                body.in_class(class, This::Absent, |body| body.in_mode(Mode::Code, evaluate))
            })
            .ok()?;
        let is_literal = term.constant().is_some()
            || matches!(term.expr.kind(), ExprKind::Literal(_))
            || (term.ty.is_text() && matches!(term.units().kind(), ExprKind::Display(..)));
        (steps.is_empty() && is_literal).then_some(term)
    }

    /// That each `static final` array of the class has the length that it was made with.
    pub(super) fn lengths_of_final_arrays(&mut self, class: ClassId) -> Vec<Clause> {
        let mut clauses = Vec::new();
        for declared in &self.project[class].fields {
            let is_fixed = declared.modifiers.has("static") && declared.modifiers.has("final");
            let length = match declared.value.as_ref().filter(|_| is_fixed) {
                Some(Java { kind: Kind::New { listed: true, .. }, operands, .. }) => {
                    Some(Term::number(operands.len() as i128, Width::Int))
                }
                Some(Java { kind: Kind::New { ty, .. }, operands, .. }) if ty.dimensions > 0 => {
                    operands.first().and_then(|length| self.constant(class, length))
                }
                _ => None,
            };
            let Some(length) = length else { continue };
            let Ok(place) = self.static_field(class, declared) else { continue };
            if matches!(place.term().ty, Ty::Array(_)) {
                let claim = equal(&field(&place.term().expr, "Length"), &length.expr);
                let fault = "A `static final` array may have another length.".to_owned();
                clauses.push(Clause { claim, origin: self.origin(Role::Check(fault)) });
            }
        }
        clauses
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
