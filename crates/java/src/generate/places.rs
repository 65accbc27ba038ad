//! Variables, fields and array elements: which one an expression names, and reading and writing it.

use super::facts::Range;
use super::heap;
use super::term::{FieldId, Op, Term};
use super::walk::{Value, Walk};
use crate::ast::Visibility;
use crate::expr::{Expr, Kind};
use crate::members::Member;
use crate::project::{ClassId, Project};
use crate::types::{INT, Type};

pub(super) enum Place {
    /// By its position among the locals.
    Local(usize),
    /// A field or an element, with the type that the code sees it as.
    Heap(Term, Type),
    /// What can only be read, such as an array's length.
    Constant(Value),
    /// Something that may be any field, or a variable of the code around a local class.
    Unknown(Type),
}

/// What a simple name means, if it is no local variable.
enum Meaning<'p> {
    /// A field, with the enclosing or imported class that has it.
    Field(ClassId, Member<'p>),
    /// It may be a variable that is not known.
    Uncertain,
    NoVariable,
}

/// The field that a name means in a type, if that is sure.
pub(super) fn field_named(project: &Project, ty: &Type, name: &str) -> Option<FieldId> {
    field_id(project, project.fields(ty, Some(name)).first()?)
}

fn field_id(project: &Project, member: &Member<'_>) -> Option<FieldId> {
    let fields = &project[member.owner].fields;
    let index = fields.iter().position(|field| field.variable.name == member.name)?;
    Some(FieldId { class: member.owner, index })
}

impl<'p> Walk<'p> {
    /// Evaluates the parts of a name, a field access or an indexing.
    pub(super) fn place(&mut self, expr: &Expr) -> Place {
        match (&expr.kind, &expr.operands[..]) {
            (Kind::Name(name), _) => self.variable(name),
            (Kind::Field(name), _) if name == "this" || name == "super" => {
                Place::Constant(self.object(&Type::Unknown))
            }
            (Kind::Field(name), [object]) => self.selection(object, name),
            (Kind::Index, [array, index]) => {
                let (array, index) = (self.value(array), self.value_as(index, &INT));
                let Type::Array(element) = array.ty else { return Place::Unknown(Type::Unknown) };
                let location = Term::new(Op::Element, [array.term, index], (*element).clone());
                Place::Heap(location, *element)
            }
            _ => Place::Constant(self.value(expr)),
        }
    }

    pub(super) fn read(&mut self, place: &Place) -> Value {
        match place {
            Place::Local(index) => {
                let local = &self.state.locals[*index];
                Value { term: local.value.clone(), ty: local.ty.clone() }
            }
            Place::Heap(location, ty) => {
                self.reach(location);
                let term = self.state.heap.read(self.project, location).unwrap_or_else(|| {
                    let unknown = self.symbols.unknown(&location.ty);
                    // It is remembered, so that what a test finds out holds for the next read too.
                    if !heap::is_final(self.project, location) {
                        self.state.heap.cells.push((location.clone(), unknown.clone()));
                    }
                    unknown
                });
                Value { term: self.symbols.bounded(term), ty: ty.clone() }
            }
            Place::Constant(value) => value.clone(),
            Place::Unknown(ty) => self.unknown(ty),
        }
    }

    /// Gives the value as it was stored.
    pub(super) fn write(&mut self, place: &Place, value: &Value) -> Value {
        match place {
            Place::Local(index) => {
                let ty = self.state.locals[*index].ty.clone();
                let term = self.convert(value, &ty);
                self.state.locals[*index].value = term.clone();
                Value { term, ty }
            }
            Place::Heap(location, ty) => {
                self.reach(location);
                let term = self.convert(value, &location.ty);
                self.changes += 1;
                self.has_changed_outside |= self.is_outside(location);
                self.state.heap.write(location, &term, |other| self.symbols.unknown(&other.ty));
                Value { term, ty: ty.clone() }
            }
            Place::Constant(_) | Place::Unknown(_) => {
                self.forget_heap();
                self.unknown(&Type::Unknown)
            }
        }
    }

    /// The class that an expression names, where it is no variable. It is `Foreign` if not known.
    pub(super) fn class_named(&self, expr: &Expr) -> Option<Type> {
        let path = expr.as_path()?;
        let first = path.split('.').next()?;
        if matches!(first, "this" | "super") || self.local(first).is_some() {
            return None;
        }
        // A supertype that is not known could have a field of this name, but hardly of a class's.
        let is_variable = match self.meaning(first) {
            Meaning::Field(..) => true,
            Meaning::Uncertain => !first.starts_with(char::is_uppercase),
            Meaning::NoVariable => false,
        };
        if is_variable {
            return None;
        }
        match self.project.find_class(self.frame.class, &path) {
            Some(class) => Some(Type::Class(class, Vec::new())),
            None if path == first => Some(Type::Foreign(path)),
            None => None,
        }
    }

    /// The classes from which static imports may bring this name. `None` for one that is not known.
    pub(super) fn imported_from(&self, name: &str) -> Vec<Option<ClassId>> {
        let imports = self.project.unit(self.frame.class.file).imports.iter();
        let paths: Vec<(&str, &str)> = imports
            .filter(|import| import.is_static)
            .filter_map(|import| import.path.rsplit_once('.'))
            .collect();
        // An import by name hides those of whole classes.
        let wanted = if paths.iter().any(|(_, member)| *member == name) { name } else { "*" };
        let classes = paths.iter().filter(|(_, member)| *member == wanted);
        classes.map(|(class, _)| self.project.find_qualified(class)).collect()
    }

    /// Whether a member of a supertype of `class` is one of `class` itself.
    pub(super) fn is_inherited(&self, member: &Member<'_>, class: ClassId) -> bool {
        match member.modifiers.visibility() {
            Visibility::Private => member.owner == class,
            Visibility::Package => {
                self.project[member.owner].package == self.project[class].package
            }
            Visibility::Protected | Visibility::Public => true,
        }
    }

    fn local(&self, name: &str) -> Option<usize> {
        self.state.locals.iter().rposition(|local| local.name == name)
    }

    fn variable(&mut self, name: &str) -> Place {
        if let Some(index) = self.local(name) {
            return Place::Local(index);
        }
        let Meaning::Field(class, member) = self.meaning(name) else {
            return Place::Unknown(Type::Unknown);
        };
        let object = match &self.frame.this {
            Some(this) if class == self.frame.class => this.clone(),
            // The object of an enclosing class.
            _ => self.object(&self.project.own_type(class)).term,
        };
        self.field(&member, object)
    }

    fn meaning(&self, name: &str) -> Meaning<'p> {
        let project = self.project;
        if project[self.frame.class].pattern_variables.contains(name) {
            return Meaning::Uncertain;
        }
        for class in project.enclosing(self.frame.class) {
            let ty = project.own_type(class);
            match project.fields(&ty, Some(name)).into_iter().next() {
                Some(member) if self.is_inherited(&member, class) => {
                    return Meaning::Field(class, member);
                }
                Some(_) => return Meaning::Uncertain,
                None if project[class].is_local || !project.ancestry(&ty).is_complete => {
                    return Meaning::Uncertain;
                }
                None => {}
            }
        }
        let mut meaning = Meaning::NoVariable;
        for class in self.imported_from(name) {
            let Some(class) = class else {
                meaning = Meaning::Uncertain;
                continue;
            };
            let fields = project.fields(&project.own_type(class), Some(name));
            if let Some(member) = fields
                .into_iter()
                .find(|member| self.dispatch.is_accessible(member, self.frame.class))
            {
                return Meaning::Field(class, member);
            }
        }
        meaning
    }

    fn selection(&mut self, object: &Expr, name: &str) -> Place {
        let object = match self.class_named(object) {
            Some(class) => self.unknown(&class),
            None => self.value(object),
        };
        if matches!(object.ty, Type::Array(_)) && name == "length" {
            self.need(&object.term.not_null());
            return Place::Constant(self.symbols.bounded(object.term.length()).into());
        }
        match self.project.fields(&object.ty, Some(name)).first() {
            Some(member) if self.dispatch.is_accessible(member, self.frame.class) => {
                self.field(member, object.term)
            }
            _ => Place::Unknown(Type::Unknown),
        }
    }

    fn field(&mut self, member: &Member<'_>, object: Term) -> Place {
        let project = self.project;
        if member.owner.is_library() {
            return match library_limit(project, member) {
                Some(limit) => Place::Constant(limit.into()),
                None => Place::Unknown(member.ty.clone()),
            };
        }
        let field = match field_id(project, member) {
            // Another thread may change a volatile field at any time.
            Some(field) if !member.modifiers.has("volatile") => field,
            _ => return Place::Unknown(member.ty.clone()),
        };
        let declared = project.resolve(field.class, &[], &field.declaration(project).variable.ty);
        let operands = if member.is_static() { Vec::new() } else { vec![object] };
        Place::Heap(Term::new(Op::Field(field), operands, declared), member.ty.clone())
    }

    /// What Java does ahead of each read and write.
    fn reach(&mut self, location: &Term) {
        if let (Op::Field(field), []) = (&location.op, &location.operands[..])
            && !field.declaration(self.project).is_constant
        {
            self.use_class(field.class);
        }
        if let Some(object) = location.operands.first() {
            self.need(&object.not_null());
        }
        if let [array, index] = &location.operands[..] {
            self.need_index(index, &array.length());
        }
    }
}

/// `Integer.MAX_VALUE` and the like.
fn library_limit(project: &Project, member: &Member<'_>) -> Option<Term> {
    project.unboxed(&Type::Class(member.owner, Vec::new()))?;
    let range = Range::of_type(&member.ty)?;
    let value = match member.name {
        "MIN_VALUE" => range.least,
        "MAX_VALUE" => range.most,
        _ => return None,
    };
    Some(Term::new(Op::Integer(value.try_into().ok()?), [], member.ty.clone()))
}
