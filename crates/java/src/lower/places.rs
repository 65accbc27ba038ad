//! Variables, fields and elements: what a name means, and reading and assigning it.

use laurel_symbolic::make::{field, index};
use laurel_syntax::Expr;

use super::body::{Body, Local, Mode, This, is_atom};
use super::frames::Target;
use super::steps::{Action, Source, Step};
use super::types::{INT, Slot, Term, Ty};
use super::{Lower, names};
use crate::ast::{Field, Modifiers, Visibility};
use crate::expr::{Expr as Java, Kind};
use crate::members::Member;
use crate::project::ClassId;

/// Something with a value, and the operands that say which it is.
pub(super) struct Place {
    pub(super) kind: PlaceKind,
    pub(super) operands: Vec<Term>,
    pub(super) is_ghost: bool,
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
    pub(super) fn of(kind: PlaceKind) -> Self {
        Self { kind, operands: Vec::new(), is_ghost: false }
    }

    pub(super) fn term(&self) -> Term {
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
                Some(class) => self.field_of_class(class, name),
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
                Ok(Place {
                    kind: PlaceKind::Element((**element).clone()),
                    operands,
                    is_ghost: false,
                })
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
            This::Object(object) => {
                Ok(Term::new(object.clone(), Ty::Object(self.scope.object_class)))
            }
        }
    }

    pub(super) fn local_named(&self, name: &str) -> Option<&Local> {
        let is_visible =
            |local: &Local| self.mode != Mode::Code || !names::is_ghost(&local.term.expr);
        self.scope.locals.iter().rfind(|local| local.name == name && is_visible(local))
    }

    fn named(&mut self, name: &str) -> Lower<Place> {
        if let Some(local) = self.local_named(name) {
            return match (self.mode, &local.on_entry) {
                _ if local.term.ty == Ty::Void => {
                    self.outside(format_args!("This use of `{name}`"))
                }
                (Mode::Entry, None) => self.outside(format_args!("`{name}` in the state on entry")),
                (Mode::Entry, Some(expr)) => Ok(Place::of(PlaceKind::Fixed(Term {
                    expr: expr.clone(),
                    ..local.term.clone()
                }))),
                _ => Ok(Place {
                    is_ghost: names::is_ghost(&local.term.expr),
                    ..Place::of(PlaceKind::Variable(local.term.clone()))
                }),
            };
        }
        if let ("\\count" | "\\index", Some(passes), Mode::Claim) = (name, &self.passes, self.mode)
        {
            return Ok(Place::of(PlaceKind::Fixed(Term::new(passes.clone(), INT))));
        }
        match self.field_in_scope(name) {
            Some(member) if member.is_static() => self.field_of_class(member.owner, name),
            Some(_) => self.own_field(name),
            None => Err(self.refusal(format!("`{name}` is no variable or field that is known."))),
        }
    }

    /// `None` also where a supertype that is not known may have one of this name.
    pub(super) fn field_in_scope(&self, name: &str) -> Option<Member<'p>> {
        for class in self.project.enclosing(self.scope.class) {
            let ty = self.project.own_type(class);
            let found = self.project.fields(&ty, Some(name)).into_iter().next();
            let is_own = found.as_ref().is_some_and(|member| member.owner == class);
            // An inherited field may be private to its class, and so hide nothing.
            if found.is_some() || !self.project.ancestry(&ty).is_complete {
                return found.filter(|member| is_own || !self.is_private(member.modifiers));
            }
        }
        None
    }

    /// In JML, `spec_public` counts.
    pub(super) fn is_private(&self, modifiers: &Modifiers) -> bool {
        let visibility = match self.mode {
            Mode::Code => modifiers.visibility(),
            _ => modifiers.visibility_in_specifications(),
        };
        visibility == Visibility::Private
    }

    /// The class that `expr` names, unless a variable hides it.
    pub(super) fn class_named(&self, expr: &Java) -> Option<ClassId> {
        self.project.find_class(self.scope.class, &self.path_of_a_type(expr)?)
    }

    pub(super) fn path_of_a_type(&self, expr: &Java) -> Option<String> {
        let path = expr.as_path()?;
        let first = path.split('.').next()?;
        let is_variable = self.local_named(first).is_some() || self.field_in_scope(first).is_some();
        (!is_variable).then_some(path)
    }

    /// The field that the class declares or inherits, with the class that declares it.
    pub(super) fn declared_field(&self, class: ClassId, name: &str) -> Lower<(ClassId, &'p Field)> {
        let project = self.project;
        let members = project.fields(&project.own_type(class), Some(name));
        let found =
            members.first().filter(|member| !member.owner.is_library()).and_then(|member| {
                let own =
                    project[member.owner].fields.iter().find(|own| own.variable.name == name)?;
                Some((member.owner, own))
            });
        found.map_or_else(
            || self.outside(format_args!("The field `{name}`, which its class does not declare,")),
            Ok,
        )
    }

    pub(super) fn stored_slot(&self, owner: ClassId, declared: &Field) -> Lower<Slot> {
        // Java would not see it, and would mean another field of that name.
        if declared.modifiers.has("ghost") && self.mode == Mode::Code {
            return self.outside("A ghost field in code");
        }
        self.program.field_slot(owner, declared).or_else(|what| self.outside(what))
    }

    fn own_field(&mut self, name: &str) -> Lower<Place> {
        let (owner, declared) = self.declared_field(self.scope.class, name)?;
        match self.scope.this {
            _ if declared.modifiers.has("static") => self.static_field(owner, declared),
            This::Absent => self.outside(format_args!(
                "The field `{name}`, of a class whose objects are outside the subset,"
            )),
            This::Unborn if self.mode != Mode::Entry && !declared.modifiers.has("model") => {
                let term = self.stored_slot(owner, declared)?.term(Expr::name(names::field(name)));
                let is_ghost = declared.modifiers.has("ghost");
                Ok(Place { is_ghost, ..Place::of(PlaceKind::Variable(term)) })
            }
            _ => {
                let this = self.this()?;
                self.instance_field(this, owner, declared)
            }
        }
    }

    pub(super) fn selected(&mut self, object: Term, name: &str) -> Lower<Place> {
        match object.ty {
            Ty::Array(_) if name == "length" => {
                Ok(Place::of(PlaceKind::Fixed(Term::length(field(&object.expr, "Length")))))
            }
            Ty::Object(class) => match self.declared_field(class, name)? {
                (owner, declared) if !declared.modifiers.has("static") => {
                    self.instance_field(object, owner, declared)
                }
                (owner, declared) if is_atom(&object) => self.static_field(owner, declared),
                _ => self.outside("A static field that is named through an expression"),
            },
            _ => self.outside(format_args!("The field `{name}` of a `{}`", self.show(&object.ty))),
        }
    }

    fn instance_field(&mut self, object: Term, owner: ClassId, declared: &Field) -> Lower<Place> {
        if declared.modifiers.has("model") {
            return self.model_field(&object, owner, declared);
        }
        if !self.program.is_plain(owner) {
            return self.outside("An instance field of an interface");
        }
        let name = names::field(&declared.variable.name);
        Ok(Place {
            kind: PlaceKind::Field(name, self.stored_slot(owner, declared)?),
            // Frames tell fields apart by the class that declares them.
            operands: vec![Term { ty: Ty::Object(owner), ..object }],
            is_ghost: declared.modifiers.has("ghost"),
        })
    }

    /// `=`, `+=`, `++` and their kin. Unless `is_used`, the term that it gives means nothing.
    pub(super) fn assignment(&mut self, whole: &Java, is_used: bool) -> Lower<Term> {
        self.only_in_code("An assignment")?;
        self.assign(whole, is_used)
    }

    pub(super) fn assign(&mut self, whole: &Java, is_used: bool) -> Lower<Term> {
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
