//! The part of a contract that is not written: in JML a reference is not null unless it is `nullable`.

use std::collections::BTreeSet;

use crate::annotate::Annotation;
use crate::expr::RESULT;
use crate::project::{MethodId, Project};

/// What a contract lets be null.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Nullability {
    parameters: Vec<bool>,
    result: bool,
    /// As `Class.field`, of the classes in the method's file.
    fields: BTreeSet<String>,
}

/// The declaration that a reference in a clause comes from.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Origin {
    Parameter(usize),
    Result,
    /// A field or a method, as `Class.name`, that is not nullable where the clause is read.
    Member(String),
}

impl Nullability {
    pub(super) fn declared(project: &Project, id: MethodId) -> Self {
        let method = project.method(id);
        let prefixes = method.parameter_prefixes.iter();
        let mut fields = BTreeSet::new();
        for class in project.classes_of(id.class.file) {
            for field in &project[class].fields {
                if project.is_nullable(class, &field.modifiers) {
                    fields.insert(project.member_title(class, &field.variable.name));
                }
            }
        }
        Self {
            parameters: prefixes
                .map(|prefix| project.is_nullable(id.class, &prefix.modifiers))
                .collect(),
            result: project.is_nullable(id.class, &method.modifiers),
            fields,
        }
    }

    /// As it will be once the annotation is written.
    pub(super) fn annotated(project: &Project, id: MethodId, annotation: &Annotation) -> Self {
        let mut marks = Self::declared(project, id);
        for name in &annotation.nullable {
            match project.method(id).parameters.iter().position(|parameter| parameter.name == *name)
            {
                Some(index) => marks.parameters[index] = true,
                None if name == RESULT => marks.result = true,
                None => drop(marks.fields.insert(name.clone())),
            }
        }
        marks
    }

    pub(super) fn allows_null(&self, origin: &Origin) -> bool {
        match origin {
            Origin::Parameter(index) => self.parameters.get(*index) == Some(&true),
            Origin::Result => self.result,
            Origin::Member(title) => self.fields.contains(title),
        }
    }
}
