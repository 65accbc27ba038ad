//! Which classes are translated, and how they extend each other.
//!
//! A class that others extend becomes a Dafny trait, and its own objects get a class beneath that.
//! The files are the whole program, so a call of a method that is overridden becomes a choice, by the
//! object's class, among calls of the bodies that may run.

use laurel_syntax::{Expr, ExprKind, Type};

use super::Lower;
use super::body::Body;
use super::program::Program;
use super::types::{Term, Ty, any};
use crate::ast::{Field, TypeName};
use crate::project::{ClassId, MethodId};
use crate::types::Type as JavaType;

/// Code that does not compile may have a class extend itself.
const LONGEST_LINEAGE: usize = 16;

impl<'p> Program<'p> {
    /// The class of the project that it extends.
    pub(super) fn parent(&self, id: ClassId) -> Option<ClassId> {
        match self.project.superclass(id) {
            JavaType::Class(parent, _) if !parent.is_library() => Some(parent),
            _ => None,
        }
    }

    /// The class, and then those of the project that it extends.
    pub(super) fn lineage(&self, id: ClassId) -> Vec<ClassId> {
        std::iter::successors(Some(id), |id| self.parent(*id)).take(LONGEST_LINEAGE).collect()
    }

    /// The class and all of its supertypes in the project, interfaces too, from the most general.
    pub(super) fn supertypes(&self, id: ClassId) -> Vec<ClassId> {
        let all = self.project.ancestry(&self.project.own_type(id)).classes.into_iter();
        all.map(|(class, _)| class).filter(|class| !class.is_library()).rev().collect()
    }

    /// Whether objects of the class are translated: all of their state is known, each field by a
    /// name of its own.
    pub(super) fn is_plain(&self, id: ClassId) -> bool {
        let (project, lineage) = (self.project, self.lineage(id));
        let is_simple = |id: &ClassId| {
            let class = &project[*id];
            let is_inner = class.outer.is_some() && !class.modifiers.has("static");
            !(id.is_library()
                || class.is_interface
                || class.is_local
                || class.is_partial
                || is_inner)
                && class.type_parameters.is_empty()
        };
        let hides_a_field = || {
            let fields = lineage.iter().flat_map(|class| &project[*class].fields);
            let own = fields.filter(|field| !field.modifiers.has("static"));
            let mut names: Vec<&str> = own.map(|field| field.variable.name.as_str()).collect();
            names.sort_unstable();
            names.windows(2).any(|pair| pair[0] == pair[1])
        };
        lineage.iter().all(is_simple)
            && lineage.last().is_some_and(|root| project.extends_library(*root, "Object"))
            && (lineage.len() == 1 || !hides_a_field())
    }

    /// The translated classes that extend it, however indirectly.
    pub(super) fn heirs(&self, id: ClassId) -> Vec<ClassId> {
        if !self.is_plain(id) {
            return Vec::new();
        }
        self.project.subclasses(id).iter().copied().filter(|heir| self.is_plain(*heir)).collect()
    }

    pub(super) fn is_trait(&self, id: ClassId) -> bool {
        !self.heirs(id).is_empty()
    }

    /// Whether its methods need `this`. Those of a class with no state become static ones.
    pub(super) fn has_state(&self, id: ClassId) -> bool {
        self.is_plain(id)
            && (self.project[id].has_instance_fields()
                || self.parent(id).is_some()
                || self.is_trait(id)
                || self.has_instance_clauses(id))
    }

    /// Whether it has an invariant or the like that binds its objects, if only by inheritance.
    pub(super) fn has_instance_clauses(&self, id: ClassId) -> bool {
        let clauses = |class| &self.project[class].clauses;
        self.supertypes(id).into_iter().flat_map(clauses).any(|clause| !clause.is_static)
    }

    /// An enum's constants, in order. Any other class has none.
    pub(super) fn enum_constants(&self, id: ClassId) -> Vec<&'p Field> {
        let class = &self.project[id];
        if id.is_library() || class.is_partial || !self.project.extends_library(id, "Enum") {
            return Vec::new();
        }
        class
            .fields
            .iter()
            .filter(|field| field.starts_as_object && field.value.is_none())
            .collect()
    }

    /// Whether Java passes a value of one type where the other is declared.
    pub(super) fn widens(&self, own: &Ty, wanted: &Ty) -> bool {
        match (own, wanted) {
            // The one class of the library that is translated is `Object`.
            (Ty::Object(_) | Ty::Array(_), Ty::Object(wanted)) if wanted.is_library() => true,
            (Ty::Object(own), Ty::Object(wanted)) => self.lineage(*own).contains(wanted),
            _ => own.widens_to(wanted),
        }
    }

    /// The Dafny class of the objects that `new` makes.
    pub(super) fn exact_name(&mut self, id: ClassId) -> String {
        let name = self.class_name(id);
        if self.is_trait(id) { format!("{name}'exact") } else { name }
    }

    pub(super) fn is_exactly(&mut self, object: &Expr, class: ClassId) -> Expr {
        ExprKind::Is(object.clone(), Type::simple(&self.exact_name(class))).into()
    }

    /// Dafny does not know which classes are not beneath a trait, so this names each that is. An
    /// object of a subclass that is not translated counts as one of the nearest class that is.
    pub(super) fn is_instance(&mut self, object: &Expr, class: ClassId) -> Expr {
        let mut all = [vec![class], self.heirs(class)].concat();
        all.retain(|own| {
            let heirs = self.heirs(*own).len();
            !self.project[*own].modifiers.has("abstract")
                || heirs == 0
                || heirs < self.project.subclasses(*own).len()
        });
        any(all.into_iter().map(|own| self.is_exactly(object, own)))
    }

    pub(super) fn narrowed(&mut self, object: &Expr, class: ClassId) -> Expr {
        ExprKind::As(object.clone(), Type::simple(&self.class_name(class))).into()
    }

    /// The method that `class` declares in place of `id`.
    fn override_in(&self, class: ClassId, id: MethodId) -> Option<MethodId> {
        let (project, name) = (self.project, &self.project.method(id).name);
        let namesakes = project[class].methods.iter().enumerate();
        namesakes
            .filter(|(_, method)| method.name == *name && method.result.is_some())
            .map(|(index, _)| MethodId { class, index })
            .find(|own| project.overridden(*own).iter().any(|above| above.id() == Some(id)))
    }

    /// The nearest declaration of the method for an object of this class.
    pub(super) fn implementation(&self, class: ClassId, id: MethodId) -> MethodId {
        let below = self.lineage(class).into_iter().take_while(|own| *own != id.class);
        below.filter_map(|own| self.override_in(own, id)).next().unwrap_or(id)
    }
}

impl Body<'_, '_> {
    /// Calls whichever body the class of the object has for the method.
    pub(super) fn dispatch(
        &mut self,
        id: MethodId,
        object: &Term,
        arguments: &[Term],
    ) -> Lower<Term> {
        let Some(bodies) = self.bodies_for(id, object) else {
            return self.invoke(id, Some(object), arguments);
        };
        self.effects.dispatches |= bodies != [id];
        let result = self.program.signature(id)?.result.ty;
        let call = |this: &mut Self, body: MethodId| {
            let mut object = object.clone();
            if body != id {
                object = Term::new(this.program.narrowed(&object.expr, body.class), object.ty);
            }
            let term = this.invoke_exactly(body, Some(&object), arguments)?;
            Ok(Term { ty: result.clone(), ..term })
        };
        let (mut steps, mut term) = self.apart(|this| call(this, bodies[0]))?;
        for &body in &bodies[1..] {
            let test = self.program.is_instance(&object.expr, body.class);
            let own = self.apart(|this| call(this, body))?;
            (steps, term) = self.apart(|this| this.choice(test, own, (steps, term)))?;
        }
        self.steps.extend(steps);
        Ok(term)
    }

    /// The bodies that may run, each after those that it overrides. `None` if they are not all known.
    fn bodies_for(&self, id: MethodId, object: &Term) -> Option<Vec<MethodId>> {
        let (project, program) = (self.project, &self.program);
        let Ty::Object(class) = object.ty else { return None };
        if !project.is_overridden(id) || !program.lineage(class).contains(&id.class) {
            return None;
        }
        let modifiers = &project.method(id).modifiers;
        let is_seen_everywhere = modifiers.has("public") || modifiers.has("protected");
        let mut bodies = vec![id];
        for &heir in project.subclasses(class) {
            let own = program.override_in(heir, id);
            let is_near = is_seen_everywhere || project[heir].package == project[id.class].package;
            if project[heir].is_partial || (own.is_some() && !(is_near && program.is_plain(heir))) {
                return None;
            }
            bodies.extend(own);
        }
        bodies.retain(|body| !project.is_abstract(*body));
        bodies.sort_by_key(|body| program.lineage(body.class).len());
        (!bodies.is_empty()).then_some(bodies)
    }

    pub(super) fn instance_of(&mut self, object: &Term, name: &TypeName) -> Lower<Term> {
        if !self.project[self.scope.class].pattern_variables.is_empty() {
            return self.outside("`instanceof`, in a class that has patterns,");
        }
        match (&object.ty, self.ty(name)?) {
            (Ty::Object(own), Ty::Object(class))
                if self.program.lineage(class).contains(own) || own.is_library() =>
            {
                if class.is_library() {
                    return self.outside("`instanceof Object`");
                }
                Ok(Term::truth(self.program.is_instance(&object.expr, class)))
            }
            _ => self.outside("This `instanceof`"),
        }
    }
}
