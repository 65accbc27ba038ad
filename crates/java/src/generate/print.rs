//! Terms as JML, in the names that they have ahead of one method.

use super::places::field_named;
use super::term::{FieldId, Op, Term};
use crate::ast::TypeName;
use crate::expr::{Expr, Kind, RESULT};
use crate::project::{ClassId, MethodId, Project};
use crate::types::Type;

pub(super) struct Printer<'p> {
    pub(super) project: &'p Project,
    pub(super) id: MethodId,
}

impl Printer<'_> {
    /// `None` if some part of it cannot be named there.
    pub(super) fn expr(&self, term: &Term) -> Option<Expr> {
        let mut operands =
            term.operands.iter().map(|operand| self.expr(operand)).collect::<Option<Vec<_>>>()?;
        let kind = match &term.op {
            Op::Unknown(_) | Op::Fresh(_) => return None,
            // Between two boxed numbers, `?:` would unbox and convert them.
            Op::Conditional if !term.ty.is_primitive() => return None,
            Op::Integer(value) => return self.integer(*value, &term.ty),
            Op::Field(field) => {
                return self.field(*field, term.operands.first().zip(operands.pop()));
            }
            Op::This => Kind::Name("this".to_owned()),
            Op::Result => Kind::Name(RESULT.to_owned()),
            Op::Parameter(index) => {
                Kind::Name(self.project.method(self.id).parameters.get(*index)?.name.clone())
            }
            Op::Null => return Some(Expr::null()),
            Op::Boolean(value) => Kind::Literal("boolean", value.to_string()),
            Op::Literal(ty, text) => Kind::Literal(ty, text.clone()),
            Op::Length => Kind::Field("length".to_owned()),
            Op::Element => Kind::Index,
            Op::Method(name) | Op::Observer(name) => Kind::Send((*name).to_owned()),
            Op::Function(class, name) => {
                operands.insert(0, self.library_class(class)?);
                Kind::Send((*name).to_owned())
            }
            Op::Unary(operator) => Kind::Unary(operator),
            Op::Binary(operator) => Kind::Binary(operator),
            Op::Conditional => Kind::Conditional,
            Op::Cast => Kind::Cast(TypeName::new(&self.project.show(&term.ty))),
            Op::InstanceOf(class) => Kind::InstanceOf(TypeName::new(&self.class_name(*class)?)),
            Op::Old => Kind::Call("\\old".to_owned()),
        };
        Some(Expr::new(kind, operands))
    }

    fn integer(&self, value: i64, ty: &Type) -> Option<Expr> {
        let limit = |class, name: &str| {
            Some(Expr::new(Kind::Field(name.to_owned()), [self.library_class(class)?]))
        };
        match (ty, value) {
            (Type::Primitive("long"), i64::MIN) => limit("Long", "MIN_VALUE"),
            (Type::Primitive("long"), i64::MAX) => limit("Long", "MAX_VALUE"),
            (Type::Primitive("long"), _) => Some(Expr::literal("long", &format!("{value}L"))),
            (Type::Primitive("char"), _) => Some(character(value)),
            _ if value == i64::from(i32::MIN) => limit("Integer", "MIN_VALUE"),
            _ if value == i64::from(i32::MAX) => limit("Integer", "MAX_VALUE"),
            _ => Some(Expr::literal("int", &value.to_string())),
        }
    }

    fn field(&self, field: FieldId, object: Option<(&Term, Expr)>) -> Option<Expr> {
        let project = self.project;
        let name = &field.declaration(project).variable.name;
        let is_found_in = |ty: &Type| field_named(project, ty, name) == Some(field);
        let is_bare = object.as_ref().is_none_or(|(term, _)| term.op == Op::This)
            && is_found_in(&project.own_type(self.id.class))
            && !self.is_parameter(name);
        let holder = match object {
            _ if is_bare => return Some(Expr::name(name)),
            // A field of a subclass may hide it.
            Some((term, _))
                if term.op == Op::This && !is_found_in(&project.own_type(self.id.class)) =>
            {
                return None;
            }
            Some((term, expr)) => is_found_in(&term.ty).then_some(expr)?,
            None => Expr::name(&self.class_name(field.class)?),
        };
        Some(Expr::new(Kind::Field(name.clone()), [holder]))
    }

    fn library_class(&self, name: &str) -> Option<Expr> {
        let Type::Class(class, _) = self.project.known(name) else { return None };
        Some(Expr::name(&self.class_name(class)?))
    }

    /// The shortest name that means the class here.
    fn class_name(&self, class: ClassId) -> Option<String> {
        let project = self.project;
        let mut parts: Vec<String> =
            project.enclosing(class).map(|id| project[id].name.replace('$', ".")).collect();
        parts.push(project[class].package.clone());
        parts.reverse();
        let mut names = (0..parts.len()).rev().map(|first| parts[first..].join("."));
        names.find(|name| {
            let first = name.split('.').next().unwrap_or_default();
            project.find_class(self.id.class, name) == Some(class) && !self.is_parameter(first)
        })
    }

    fn is_parameter(&self, name: &str) -> bool {
        self.project.method(self.id).parameters.iter().any(|parameter| parameter.name == name)
    }
}

/// Never with a Unicode escape, which Java would read even in a comment.
fn character(unit: i64) -> Expr {
    match u8::try_from(unit) {
        Ok(byte @ (b' '..=b'~' | b'\t' | b'\n' | b'\r')) => {
            Expr::literal("char", &format!("'{}'", byte.escape_ascii()))
        }
        _ => {
            Expr::new(Kind::Cast(TypeName::new("char")), [Expr::literal("int", &unit.to_string())])
        }
    }
}
