//! What is shared among the methods of one program: their translations, and the classes and types.

use std::cell::Cell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use laurel_syntax::{Expr, Type, Variable};

use super::exceptions::Exception;
use super::quantifiers::Fold;
use super::routine::{Effects, Routine};
use super::statics::Static;
use super::types::{Slot, Ty, Width};
use super::{Lower, LoweringOptions, Refusal, names};
use crate::ast::{Field, Modifiers, TypeName};
use crate::lexer::{self, hides_code};
use crate::project::{ClassId, MethodId, Project};
use crate::types::Type as JavaType;

/// Each callee is lowered in the middle of its caller.
const DEEPEST_CALLS: usize = 16;

pub(super) struct Program<'p> {
    pub(super) project: &'p Project,
    pub(super) options: &'p LoweringOptions,
    /// In the order in which they were finished.
    pub(super) routines: Vec<(MethodId, Lower<Rc<Routine>>)>,
    finished: HashMap<MethodId, usize>,
    /// The methods that are being lowered, each with what is known of its effects so far.
    pub(super) open: Vec<Open>,
    numbers: HashMap<MethodId, usize>,
    /// The classes and enums that have been named.
    pub(super) classes: Vec<ClassId>,
    pub(super) statics: Vec<Static>,
    /// The methods that come to a static field, if only in a callee.
    pub(super) with_statics: HashSet<MethodId>,
    pub(super) has_string_objects: bool,
    /// Whether something was refused because strings have no identity.
    pub(super) wants_string_objects: Cell<bool>,
    pub(super) folds: Vec<Fold>,
    pub(super) exceptions: Vec<Exception>,
    /// For each file that has been looked at, the names that its JML calls.
    called_in_jml: HashMap<usize, HashSet<&'p str>>,
    faults: HashMap<usize, Option<&'static str>>,
}

pub(super) struct Open {
    pub(super) id: MethodId,
    pub(super) effects: Effects,
    pub(super) is_recursive: bool,
}

impl<'p> Program<'p> {
    pub(super) fn new(
        project: &'p Project,
        options: &'p LoweringOptions,
        has_string_objects: bool,
    ) -> Self {
        let (routines, finished, open, numbers, classes, folds, exceptions) = Default::default();
        let (called_in_jml, faults, statics, with_statics, wants_string_objects) =
            Default::default();
        Self {
            project,
            options,
            routines,
            finished,
            open,
            numbers,
            classes,
            statics,
            with_statics,
            has_string_objects,
            wants_string_objects,
            folds,
            exceptions,
            called_in_jml,
            faults,
        }
    }

    pub(super) fn finished(&self, id: MethodId) -> Option<&Lower<Rc<Routine>>> {
        self.finished.get(&id).map(|index| &self.routines[*index].1)
    }

    /// A method that is not open.
    pub(super) fn routine(&mut self, id: MethodId) -> Lower<Rc<Routine>> {
        if let Some(routine) = self.finished(id) {
            return routine.clone();
        }
        if self.open.len() >= DEEPEST_CALLS {
            let message = format!("Calls more than {DEEPEST_CALLS} deep are not translated.");
            return Err(self.refusal(id.file(), self.project.method(id).header_end, message));
        }
        self.open.push(Open { id, effects: Effects::default(), is_recursive: false });
        let mut routine = self.lower_routine(id);
        // It has turned out to have one more parameter.
        if routine.is_ok() && self.with_statics.contains(&id) {
            routine = self.lower_routine(id);
        }
        // Its calls of itself were lowered before it was known what it does.
        if let (Ok(first), Some(open)) = (&routine, self.open.last_mut())
            && open.is_recursive
            && first.effects != open.effects
        {
            open.effects = first.effects.clone();
            routine = self.lower_routine(id);
        }
        self.open.pop();
        let routine = routine.map(Rc::new);
        self.finished.insert(id, self.routines.len());
        self.routines.push((id, routine.clone()));
        routine
    }

    pub(super) fn refusal(&self, file: usize, offset: usize, message: String) -> Refusal {
        Refusal { file, line: self.project.line(file, offset), message }
    }

    /// Why nothing in a file can be translated, if that is so.
    pub(super) fn fault_of(&mut self, file: usize) -> Option<&'static str> {
        let text = &self.project.files[file].text;
        *self.faults.entry(file).or_insert_with(|| {
            let modes = ["spec_java_math", "spec_safe_math", "SpecJavaMath", "SpecSafeMath"];
            if hides_code(text) {
                Some("A file with a Unicode escape that may end a comment or a literal")
            } else if modes.iter().any(|mode| text.contains(mode)) {
                Some("A file that chooses bounded arithmetic for its specifications")
            } else {
                None
            }
        })
    }

    /// Whether the JML of its own file, or that of a method on the way here, seems to call it.
    pub(super) fn is_called_in_jml(&mut self, id: MethodId) -> bool {
        let project = self.project;
        let files: Vec<usize> = self.open.iter().map(|open| open.id.file()).collect();
        files.into_iter().chain([id.file()]).any(|file| {
            let called = self.called_in_jml.entry(file).or_insert_with(|| {
                let text = &project.files[file].text;
                let comments = project.unit(file).comments.iter();
                let tokens: Vec<_> = comments.flat_map(|span| lexer::jml(text, *span)).collect();
                let calls = tokens.windows(2).filter(|pair| &text[pair[1].span] == "(");
                calls.map(|pair| &text[pair[0].span]).collect()
            });
            called.contains(project.method(id).name.as_str())
        })
    }

    pub(super) fn name_of(&mut self, id: MethodId, is_function: bool) -> String {
        let next = self.numbers.len();
        let number = *self.numbers.entry(id).or_insert(next);
        let kind = if is_function { "function" } else { "method" };
        names::declaration(&self.project.method(id).name, kind, number)
    }

    pub(super) fn class_name(&mut self, id: ClassId) -> String {
        if id.is_library() {
            return "object".to_owned();
        }
        let number = self.classes.iter().position(|class| *class == id).unwrap_or_else(|| {
            self.classes.push(id);
            self.classes.len() - 1
        });
        names::declaration(&self.project[id].name, "class", number)
    }

    /// `None` outside the subset.
    pub(super) fn ty(&self, scope: ClassId, name: &TypeName) -> Option<Ty> {
        self.translated(&self.project.resolve(scope, &[], name))
    }

    pub(super) fn translated(&self, ty: &JavaType) -> Option<Ty> {
        match ty {
            JavaType::Primitive("boolean") => Some(Ty::Boolean),
            JavaType::Primitive("void") => Some(Ty::Void),
            JavaType::Primitive(name) => Width::named(name).map(Ty::Integer),
            JavaType::Array(element) => match self.translated(element)? {
                // It could be an array of a subclass, which refuses other elements.
                Ty::Object(id) if id.is_library() || !self.project.subclasses(id).is_empty() => {
                    None
                }
                element => Some(Ty::Array(element.into())),
            },
            _ if *ty == self.project.known("String") => {
                Some(if self.has_string_objects { Ty::TextObject } else { Ty::Text })
            }
            JavaType::Class(id, _) if self.is_plain(*id) || *ty == self.project.known("Object") => {
                Some(Ty::Object(*id))
            }
            JavaType::Class(id, _) if !self.enum_constants(*id).is_empty() => Some(Ty::Enum(*id)),
            _ => None,
        }
    }

    /// A declaration in `scope`. `Err` names what is outside the subset.
    pub(super) fn slot(
        &self,
        scope: ClassId,
        name: &TypeName,
        modifiers: &Modifiers,
    ) -> Result<Slot, String> {
        let ty = self.ty(scope, name).ok_or_else(|| format!("The type `{name}`"))?;
        let may_be_null = !ty.is_primitive() && ty != Ty::Void;
        let is_nullable = may_be_null && self.project.is_nullable(scope, modifiers);
        // JML would let the elements be null too.
        let holds_references = matches!(&ty, Ty::Array(element) if !element.is_primitive());
        if is_nullable && ty == Ty::Text {
            self.wants_string_objects.set(true);
        }
        if is_nullable && (!ty.can_be_null() || holds_references) {
            return Err(format!("A nullable `{name}`"));
        }
        Ok(Slot { ty, is_nullable })
    }

    pub(super) fn field_slot(&self, class: ClassId, field: &Field) -> Result<Slot, String> {
        if field.modifiers.has("model") {
            return Err(format!("The model field `{}`", field.variable.name));
        }
        self.slot(class, &field.variable.ty, &field.modifiers)
    }

    /// The instance fields that are in the subset, the inherited ones first.
    pub(super) fn fields(&self, class: ClassId) -> Vec<(&'p Field, Slot)> {
        let mut all = Vec::new();
        for owner in self.lineage(class).into_iter().rev().filter(|owner| !owner.is_library()) {
            let own = self.project[owner].fields.iter().filter(|own| !own.modifiers.has("static"));
            all.extend(own.filter_map(|field| Some((field, self.field_slot(owner, field).ok()?))));
        }
        all
    }

    /// Each field of `object` that is in the subset.
    pub(super) fn fields_of(&self, object: &Expr, class: ClassId) -> Vec<(Expr, Slot)> {
        let select =
            |own: &Field| laurel_symbolic::make::field(object, names::field(&own.variable.name));
        self.fields(class).into_iter().map(|(field, slot)| (select(field), slot)).collect()
    }

    pub(super) fn dafny_type(&mut self, Slot { ty, is_nullable }: &Slot) -> Type {
        match ty {
            Ty::Boolean | Ty::Void => Type::simple("bool"),
            Ty::Integer(width) => Type::simple(width.dafny()),
            Ty::Text => Type::simple("String'"),
            Ty::TextObject if *is_nullable => Type::simple("NullableText'"),
            Ty::TextObject => Type::simple("TextObject'"),
            Ty::Statics => Type::simple(names::STATICS_CLASS),
            Ty::Array(element) => {
                let name = if *is_nullable { "NullableArray'" } else { "Array'" };
                Type::Named(name.to_owned(), vec![self.element_type(element)])
            }
            Ty::Object(id) if *is_nullable => Type::simple(&(self.class_name(*id) + "?")),
            Ty::Object(id) | Ty::Enum(id) => Type::simple(&self.class_name(*id)),
            Ty::Null => Type::simple("object?"),
        }
    }

    pub(super) fn element_type(&mut self, element: &Ty) -> Type {
        self.dafny_type(&Slot::plain(element.clone()))
    }

    pub(super) fn variable(&mut self, name: &str, slot: &Slot) -> Variable {
        Variable { name: name.to_owned(), ty: self.dafny_type(slot) }
    }
}
