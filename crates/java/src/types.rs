//! Java's types, and which may stand for which. Type arguments are carried but never compared.

use crate::project::{ClassId, Project};

/// The numeric ones from the narrowest, each with the class that boxes it.
#[rustfmt::skip]
const PRIMITIVES: [(&str, &str); 11] = [
    ("byte", "Byte"), ("short", "Short"), ("char", "Character"), ("int", "Integer"),
    ("long", "Long"), ("\\bigint", ""), ("float", "Float"), ("double", "Double"), ("\\real", ""),
    ("boolean", "Boolean"), ("void", ""),
];

pub(crate) const BOOLEAN: Type = Type::Primitive("boolean");
pub(crate) const INT: Type = Type::Primitive("int");

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Type {
    Primitive(&'static str),
    Null,
    Array(Box<Type>),
    Class(ClassId, Vec<Type>),
    /// With its bound.
    Variable(String, Box<Type>),
    /// A class that is in neither the project nor the library.
    Foreign(String),
    /// That of something which has been reported already, or could be anything.
    Unknown,
}

pub(crate) fn primitive(name: &str) -> Option<Type> {
    PRIMITIVES.iter().find(|(own, _)| *own == name).map(|(name, _)| Type::Primitive(name))
}

pub(crate) fn is_primitive(name: &str) -> bool {
    primitive(name).is_some()
}

fn rank(name: &str) -> Option<usize> {
    PRIMITIVES[..9].iter().position(|(own, _)| *own == name)
}

impl Type {
    pub(crate) fn erased(&self) -> &Self {
        if let Self::Variable(_, bound) = self { bound } else { self }
    }

    pub(crate) fn is_primitive(&self) -> bool {
        matches!(self, Self::Primitive(_))
    }

    pub(crate) fn substituted(&self, arguments: &[(&str, Self)]) -> Self {
        match self {
            Self::Array(element) => Self::Array(element.substituted(arguments).into()),
            Self::Class(id, own) => Self::Class(
                *id,
                own.iter().map(|argument| argument.substituted(arguments)).collect(),
            ),
            Self::Variable(name, _) => arguments
                .iter()
                .find(|(variable, _)| variable == name)
                .map_or(self, |(_, ty)| ty)
                .clone(),
            _ => self.clone(),
        }
    }
}

impl Project {
    /// The primitive type that it is, or that it boxes.
    pub(crate) fn unboxed(&self, ty: &Type) -> Option<&'static str> {
        match ty.erased() {
            Type::Primitive(name) => Some(name),
            Type::Class(id, _) if id.is_library() => {
                PRIMITIVES.iter().find(|(_, class)| *class == self[*id].name).map(|(name, _)| *name)
            }
            _ => None,
        }
    }

    pub(crate) fn boxed(&self, ty: &Type) -> Type {
        let boxes = PRIMITIVES
            .iter()
            .find(|(name, class)| Type::Primitive(name) == *ty && !class.is_empty());
        boxes.map_or(ty.clone(), |(_, class)| self.known(class))
    }

    pub(crate) fn is_numeric(&self, ty: &Type) -> bool {
        self.unboxed(ty).and_then(rank).is_some()
    }

    pub(crate) fn is_integral(&self, ty: &Type) -> bool {
        self.unboxed(ty).and_then(rank).is_some_and(|own| Some(own) <= rank("\\bigint"))
    }

    /// The type of arithmetic on these two.
    pub(crate) fn promoted(&self, left: &Type, right: &Type) -> Option<Type> {
        let [left, right] = [left, right].map(|ty| self.unboxed(ty).and_then(rank));
        Some(Type::Primitive(PRIMITIVES[left?.max(right?).max(rank("int")?)].0))
    }

    /// Whether a value of one type can be passed for the other. `None` if there is no telling.
    pub(crate) fn fits(&self, value: &Type, wanted: &Type) -> Option<bool> {
        match (value.erased(), wanted.erased()) {
            (Type::Unknown, _) | (_, Type::Unknown) => None,
            (value, Type::Primitive(wanted)) => Some(self.unboxed(value).is_some_and(|own| {
                own == *wanted
                    || (*wanted != "char" && rank(own).is_some() && rank(own) < rank(wanted))
            })),
            (Type::Null, _) => Some(true),
            (Type::Primitive(_), wanted) => match self.boxed(value) {
                Type::Primitive(_) => Some(false),
                boxed => self.fits(&boxed, wanted),
            },
            (value, wanted) if value == wanted || *wanted == self.known("Object") => Some(true),
            (Type::Array(own), Type::Array(other)) => {
                match own.is_primitive() || other.is_primitive() {
                    true => Some(false),
                    false => self.fits(own, other),
                }
            }
            (Type::Array(_), wanted) => {
                Some(["Cloneable", "Serializable"].iter().any(|name| self.known(name) == *wanted))
            }
            (_, Type::Array(_)) => Some(false),
            (Type::Class(..), Type::Class(id, _)) => {
                let ancestry = self.ancestry(value);
                let is_there = ancestry.classes.iter().any(|(ancestor, _)| *ancestor == *id);
                (is_there || ancestry.is_complete).then_some(is_there)
            }
            (Type::Class(..), _) => self.ancestry(value).is_complete.then_some(false),
            _ => None,
        }
    }

    /// Whether `==` may stand between them.
    pub(crate) fn are_comparable(&self, left: &Type, right: &Type) -> Option<bool> {
        let is_void = |ty: &Type| *ty == Type::Primitive("void");
        match (left.erased(), right.erased()) {
            _ if is_void(left) || is_void(right) => Some(false),
            (Type::Unknown, _) | (_, Type::Unknown) => None,
            (own @ Type::Primitive(_), other) | (other, own @ Type::Primitive(_)) => {
                let are_both = |is: &dyn Fn(&Type) -> bool| is(own) && is(other);
                Some(
                    are_both(&|ty| self.is_numeric(ty))
                        || are_both(&|ty| self.unboxed(ty) == Some("boolean"))
                        || (*other != Type::Null && self.fits(own, other) == Some(true)),
                )
            }
            (Type::Class(a, _), Type::Class(b, _))
                if [(a, b), (b, a)]
                    .iter()
                    .any(|(a, b)| self[**a].is_interface && !self[**b].modifiers.has("final")) =>
            {
                Some(true)
            }
            _ => match (self.fits(left, right), self.fits(right, left)) {
                (Some(true), _) | (_, Some(true)) => Some(true),
                (Some(false), Some(false)) => Some(false),
                _ => None,
            },
        }
    }

    pub(crate) fn show(&self, ty: &Type) -> String {
        match ty {
            Type::Primitive(name) => (*name).to_owned(),
            Type::Null => "null".to_owned(),
            Type::Array(element) => format!("{}[]", self.show(element)),
            Type::Class(id, _) => self[*id].name.replace('$', "."),
            Type::Variable(name, _) | Type::Foreign(name) => name.clone(),
            Type::Unknown => "?".to_owned(),
        }
    }
}
