//! Where a contract has to say `nullable`, since JML takes any other reference not to be null.

use std::collections::HashSet;

use super::run::Run;
use super::term::{FieldId, Op, Term};
use crate::ast::{Modifiers, Stmt};
use crate::expr::{Expr, Kind};
use crate::project::{ClassId, MethodId, Project};
use crate::types::Type;

/// A declaration that is to be marked `nullable`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Nullable {
    Result,
    Parameter(usize),
    /// By its class and its position among that class's fields.
    Field(ClassId, usize),
}

/// The places where a call in the project passes a literal `null`: the name of the method or of the
/// class, the number of arguments, and the position.
pub(super) struct NullArguments<'p>(HashSet<(&'p str, usize, usize)>);

impl<'p> NullArguments<'p> {
    pub(super) fn of(project: &'p Project) -> Self {
        let mut found = Self(HashSet::new());
        for class in (0..project.files().len()).flat_map(|file| project.classes_of(file)) {
            let bodies = project[class].methods.iter().filter_map(|method| method.body.as_ref());
            let statements = bodies
                .chain([&project[class].initialisers, &project[class].static_initialisers])
                .flatten()
                .flat_map(Stmt::descendants);
            for expr in statements.filter_map(Stmt::expression).flat_map(Expr::descendants) {
                let (name, arguments) = match &expr.kind {
                    Kind::Call(name) if name == "this" => {
                        (&project[class].name, &expr.operands[..])
                    }
                    Kind::Call(name) if name == "super" => {
                        match project[class].supertypes.first() {
                            Some(superclass) => (&superclass.name, &expr.operands[..]),
                            None => continue,
                        }
                    }
                    Kind::Call(name) => (name, &expr.operands[..]),
                    Kind::Send(name) => (name, &expr.operands[1..]),
                    Kind::New { ty, .. } => (&ty.name, &expr.operands[..]),
                    _ => continue,
                };
                found.add(name.rsplit('.').next().unwrap_or(name), arguments);
            }
        }
        found
    }

    fn add(&mut self, name: &'p str, arguments: &[Expr]) {
        for (position, argument) in arguments.iter().enumerate() {
            if *argument == Expr::null() {
                self.0.insert((name, arguments.len(), position));
            }
        }
    }
}

/// Whether a declaration is of a reference that JML takes not to be null, by default alone.
pub(super) fn is_non_null_by_default(
    project: &Project,
    class: ClassId,
    modifiers: &Modifiers,
    ty: &Type,
) -> bool {
    !ty.is_primitive()
        && modifiers.nullability().is_none()
        && !project.is_nullable(class, modifiers)
}

/// JML's default covers the elements of an array too, and nothing is known of those.
pub(super) fn has_reference_elements(ty: &Type) -> bool {
    matches!(ty, Type::Array(element) if !element.is_primitive())
}

/// The parameters for which the code shows that it expects null. `claims` are the contract's.
pub(super) fn parameters(
    project: &Project,
    id: MethodId,
    runs: &[&Run],
    claims: &[Term],
    null_arguments: &NullArguments<'_>,
) -> Vec<Nullable> {
    let (method, mut found) = (project.method(id), Vec::new());
    for (index, ty) in project.parameter_types(id).into_iter().enumerate() {
        let Some(prefix) = method.parameter_prefixes.get(index) else { continue };
        let parameter = Term::new(Op::Parameter(index), [], ty);
        let is_null_test = |part: &Term| part.operands == [parameter.clone(), Term::null()];
        let expects_null = runs.iter().any(|run| run.tested_for_null.contains(&parameter))
            || claims.iter().any(|claim| claim.has_part(&is_null_test))
            || null_arguments.0.contains(&(&*method.name, method.parameters.len(), index));
        if expects_null
            && !claims.contains(&parameter.not_null())
            && is_non_null_by_default(project, id.class, &prefix.modifiers, &parameter.ty)
        {
            found.push(Nullable::Parameter(index));
        }
    }
    found
}

/// Whether a field holds an object from the end of every constructor on. `constructors` are the
/// runs of its class's.
pub(super) fn is_never_null(project: &Project, field: FieldId, constructors: &[&Run]) -> bool {
    let (declaration, unit) = (field.declaration(project), project.unit(field.class.file));
    let ty = project.resolve(field.class, &[], &declaration.variable.ty);
    let is_only_given_objects = declaration.modifiers.has("private")
        && !unit.has_unread_code
        && !unit.maybe_nulled.contains(&declaration.variable.name);
    let is_set_by = |run: &&Run| {
        let location =
            Term::new(Op::Field(field), Vec::from_iter(run.constructed.clone()), ty.clone());
        run.exits.iter().all(|exit| {
            exit.state.heap.cell(&location).is_some_and(|value| exit.state.facts.is_object(value))
        })
    };
    let is_set = declaration.starts_as_object
        || (!constructors.is_empty() && constructors.iter().all(is_set_by));
    is_set && (field.is_final(project) || is_only_given_objects) && !has_reference_elements(&ty)
}

/// The fields that a term names.
pub(super) fn fields_in(term: &Term) -> Vec<FieldId> {
    let mut fields: Vec<FieldId> = term.operands.iter().flat_map(fields_in).collect();
    if let Op::Field(field) = term.op {
        fields.push(field);
    }
    fields
}
