//! The types of plain computations: integers, booleans, strings and arrays of those.

use crate::ast::{Method, TypeName};
use crate::expr::Expr;
use crate::literals;
use crate::project::{ClassId, MethodId, Project};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ty {
    Boolean,
    Byte,
    Short,
    Char,
    Int,
    Long,
    Text,
    Array(Box<Ty>),
    /// Of a class, by its name. Only its methods are used, and none of its fields.
    Object(String),
    Void,
}

impl Ty {
    pub(crate) fn of(name: &TypeName) -> Option<Self> {
        let element = match name.name.as_str() {
            "boolean" => Self::Boolean,
            "byte" => Self::Byte,
            "short" => Self::Short,
            "char" => Self::Char,
            "int" => Self::Int,
            "long" => Self::Long,
            "String" => Self::Text,
            "void" => Self::Void,
            "float" | "double" => return None,
            other => Self::Object(other.to_owned()),
        };
        Some((0..name.dimensions).fold(element, |ty, _| Self::Array(ty.into())))
    }

    pub(crate) fn name(&self) -> String {
        match self {
            Self::Array(element) => format!("{}[]", element.name()),
            Self::Text => "String".to_owned(),
            Self::Object(name) => name.clone(),
            primitive => format!("{primitive:?}").to_lowercase(),
        }
    }

    /// The least and the greatest value of an integral type.
    pub fn range(&self) -> Option<(i128, i128)> {
        match self {
            Self::Byte => Some((i8::MIN.into(), i8::MAX.into())),
            Self::Short => Some((i16::MIN.into(), i16::MAX.into())),
            Self::Char => Some((0, u16::MAX.into())),
            Self::Int => Some((i32::MIN.into(), i32::MAX.into())),
            Self::Long => Some((i64::MIN.into(), i64::MAX.into())),
            _ => None,
        }
    }

    pub(crate) fn is_primitive(&self) -> bool {
        *self == Self::Boolean || self.range().is_some()
    }

    /// The type in which Java computes with two integers.
    pub(crate) fn promoted(&self, other: &Self) -> Self {
        if *self == Self::Long || *other == Self::Long { Self::Long } else { Self::Int }
    }

    pub(crate) fn widens_to(&self, wanted: &Self) -> bool {
        match (self.range(), wanted.range()) {
            (Some(own), Some(wanted)) => wanted.0 <= own.0 && own.1 <= wanted.1,
            _ => self == wanted,
        }
    }

    /// What a cast to this type leaves of a number.
    pub fn wrapped(&self, value: i128) -> i128 {
        self.range().map_or(value, |(low, high)| (value - low).rem_euclid(high - low + 1) + low)
    }
}

/// The value and the type of an integral literal.
pub(crate) fn number(ty: &str, text: &str) -> Option<(i128, Ty)> {
    let ty = match ty {
        "char" => return Some((literals::character(text)?.into(), Ty::Char)),
        "int" => Ty::Int,
        "long" => Ty::Long,
        _ => return None,
    };
    let bits = literals::bits(text)?.into();
    // A decimal one is never negative: 2147483648 stands only after a minus sign.
    Some((if text.starts_with('0') { ty.wrapped(bits) } else { bits }, ty))
}

/// The value and the type of a constant such as `Integer.MAX_VALUE`.
pub(crate) fn limit(path: &str) -> Option<(i128, Ty)> {
    let (class, name) = path.split_once('.')?;
    let ty = match class {
        "Byte" => Ty::Byte,
        "Short" => Ty::Short,
        "Character" => Ty::Char,
        "Integer" => Ty::Int,
        "Long" => Ty::Long,
        _ => return None,
    };
    match name {
        "MIN_VALUE" => Some((ty.range()?.0, ty)),
        "MAX_VALUE" => Some((ty.range()?.1, ty)),
        _ => None,
    }
}

impl Project {
    /// `None` if one of them is not plain.
    pub fn plain_parameters(&self, id: MethodId) -> Option<Vec<Ty>> {
        self.method(id).parameters.iter().map(|parameter| Ty::of(&parameter.ty)).collect()
    }

    /// The narrowest of the class's own methods that takes these arguments.
    pub(crate) fn plain_callee(
        &self,
        class: ClassId,
        name: &str,
        given: &[Ty],
    ) -> Option<MethodId> {
        let fits = |own: &[Ty], wanted: &[Ty]| {
            own.len() == wanted.len() && own.iter().zip(wanted).all(|(own, to)| own.widens_to(to))
        };
        let is_named = |method: &Method| method.name == name && method.result.is_some();
        let fitting: Vec<(MethodId, Vec<Ty>)> = (0..self[class].methods.len())
            .map(|index| MethodId { class, index })
            .filter(|id| is_named(self.method(*id)))
            .filter_map(|id| Some((id, self.plain_parameters(id)?)))
            .filter(|(_, wanted)| fits(given, wanted))
            .collect();
        let is_narrowest = |own: &[Ty]| fitting.iter().all(|(_, other)| fits(own, other));
        fitting.iter().find(|(_, own)| is_narrowest(own)).map(|(id, _)| *id)
    }

    /// The type and the value of a class's final field that is made of literals.
    pub(crate) fn plain_constant(&self, class: ClassId, name: &str) -> Option<(Ty, &Expr)> {
        let field = self[class].fields.iter().find(|field| field.variable.name == name)?;
        Some((Ty::of(&field.variable.ty)?, field.value.as_ref().filter(|_| field.is_constant)?))
    }
}
