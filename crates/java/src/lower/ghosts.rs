//! State that only JML has: ghost variables, which `set` assigns, and model fields, which stand for
//! the expression in their `represents` clause.

use super::body::{Body, Mode};
use super::places::{Place, PlaceKind};
use super::types::{Term, Ty};
use super::{Lower, names};
use crate::ast::{Field, Variable};
use crate::expr::{Expr as Java, Kind};
use crate::jml::ClassPart;
use crate::parser::parse_class_clause;
use crate::project::ClassId;

impl<'p> Body<'_, 'p> {
    pub(super) fn ghost_local(&mut self, variable: &Variable, value: Option<&Java>) -> Lower<()> {
        let ty = self.ty(&variable.ty)?;
        let term = value.map(|value| self.in_mode(Mode::Claim, |body| body.value(value)));
        let (own, term) = (names::ghost(&variable.name), term.transpose()?);
        self.bind_as(&variable.name, &own, ty, term.as_ref())
    }

    /// Its arithmetic is JML's, and Dafny checks that the value fits.
    pub(super) fn set(&mut self, assignment: &Java) -> Lower<()> {
        self.in_mode(Mode::Claim, |body| {
            if !matches!(assignment.kind, Kind::Assign(_) | Kind::Postfix(_))
                || !body.place(&assignment.operands[0])?.is_ghost
            {
                return body.outside("A `set` of anything but a ghost variable");
            }
            body.assign(assignment, false).map(drop)
        })
    }

    /// The clauses of a class that can be read, each with where it starts.
    fn class_parts(&self, class: ClassId) -> impl Iterator<Item = (ClassPart, usize)> + use<'p> {
        let (project, text) = (self.project, &self.project.files[class.file].text);
        project[class].clauses.iter().filter_map(move |clause| {
            Some((parse_class_clause(text, clause.span).ok()?, clause.span.start))
        })
    }

    fn representation(&self, class: ClassId, name: &str) -> Option<Java> {
        self.class_parts(class).find_map(|(part, _)| match part {
            ClassPart::Represents(own, value) if own == name => Some(value),
            _ => None,
        })
    }

    pub(super) fn model_field(
        &mut self,
        object: &Term,
        owner: ClassId,
        declared: &Field,
    ) -> Lower<Place> {
        let (name, Ty::Object(class)) = (&declared.variable.name, object.ty.clone()) else {
            return self.outside("This model field");
        };
        let lineage = self.program.lineage(class);
        let found = lineage.iter().find_map(|own| Some((*own, self.representation(*own, name)?)));
        let mut heirs = self.project.subclasses(class).iter();
        let is_overridden = heirs.any(|heir| self.representation(*heir, name).is_some());
        let Some((home, value)) = found.filter(|_| !is_overridden && self.mode != Mode::Code)
        else {
            return self.outside(format_args!(
                "The model field `{name}`, which has no one `represents` clause here,"
            ));
        };
        let slot = self.program.slot(owner, &declared.variable.ty, &declared.modifiers);
        let ty = slot.or_else(|what| self.outside(what))?.ty;
        let term = self.deeper(|body| body.in_object(home, class, |body| body.value(&value)))?;
        let expr = self.converted(&term, &ty)?.substitute(&names::this_as(&object.expr));
        Ok(Place::of(PlaceKind::Fixed(Term { expr, ty, ..term })))
    }

    /// If `location` is a model field of `this`, the fields that are declared to be `in` it.
    pub(super) fn data_group(&self, location: &Java) -> Option<Vec<Java>> {
        let path = location.as_path()?;
        let name = path.strip_prefix("this.").unwrap_or(&path);
        let (_, declared) = self.declared_field(self.scope.class, name).ok()?;
        let is_hidden = self.scope.locals.iter().any(|local| local.name == path);
        if is_hidden || !declared.modifiers.has("model") {
            return None;
        }
        let mut members = Vec::new();
        for class in self.program.lineage(self.scope.object_class) {
            let fields = &self.project[class].fields;
            for (part, start) in self.class_parts(class) {
                if !matches!(part, ClassPart::In(groups) if groups.iter().any(|own| own == name)) {
                    continue;
                }
                let nearest = fields.iter().map(|field| field.start).filter(|at| *at < start).max();
                let own = fields.iter().filter(|field| Some(field.start) == nearest);
                members.extend(own.map(|field| Java::name(&field.variable.name)));
            }
        }
        Some(members)
    }
}
