//! Finding the fields and methods of a type.

use crate::ast::{Field, Method, Modifiers, Visibility};
use crate::project::{ClassId, MethodId, Project};
use crate::types::Type;

/// The library's methods of these names change nothing.
#[rustfmt::skip]
const PURE_NAMES: [&str; 26] = [
    "length", "size", "isEmpty", "charAt", "get", "contains", "containsAll", "containsKey",
    "containsValue", "equals", "deepEquals", "hashCode", "compareTo", "indexOf", "lastIndexOf",
    "peek", "isPresent", "getKey", "getValue", "getClass", "name", "ordinal", "hasNext", "isNull",
    "nonNull", "getOrDefault",
];
/// Nor does any method of these.
#[rustfmt::skip]
const PURE_CLASSES: [&str; 12] = [
    "String", "Math", "Boolean", "Character", "Byte", "Short", "Integer", "Long", "Float", "Double",
    "BigInteger", "BigDecimal",
];

/// A field or a method, with its type or its result as the object at hand has it.
#[derive(Clone)]
pub(crate) struct Member<'p> {
    pub(crate) owner: ClassId,
    pub(crate) name: &'p str,
    pub(crate) modifiers: &'p Modifiers,
    /// Where its declaration begins.
    pub(crate) start: usize,
    pub(crate) ty: Type,
    /// A method, with the types of its parameters.
    pub(crate) method: Option<(MethodId, Vec<Type>)>,
}

impl Member<'_> {
    pub(crate) fn is_static(&self) -> bool {
        self.modifiers.has("static")
    }

    /// `None` for a field.
    pub(crate) fn id(&self) -> Option<MethodId> {
        self.method.as_ref().map(|(id, _)| *id)
    }

    pub(crate) fn parameters(&self) -> &[Type] {
        self.method.as_ref().map_or(&[], |(_, parameters)| parameters)
    }
}

impl Project {
    /// The nearest declarations first. With no `name`, all of them.
    pub(crate) fn fields(&self, ty: &Type, name: Option<&str>) -> Vec<Member<'_>> {
        let mut found = Vec::new();
        for (owner, arguments) in self.ancestry(ty).classes {
            for Field { variable, modifiers, start, .. } in &self[owner].fields {
                if name.is_none_or(|name| name == variable.name) {
                    let ty = self
                        .resolve(owner, &[], &variable.ty)
                        .substituted(&self.bind(owner, &arguments));
                    found.push(Member {
                        owner,
                        name: &variable.name,
                        modifiers,
                        start: *start,
                        ty,
                        method: None,
                    });
                }
            }
        }
        found
    }

    pub(crate) fn methods(&self, ty: &Type, name: Option<&str>) -> Vec<Member<'_>> {
        let mut found = Vec::new();
        for (owner, arguments) in self.ancestry(ty).classes {
            let is_wanted = |method: &Method| {
                method.result.is_some() && name.is_none_or(|name| name == method.name)
            };
            let own =
                self[owner].methods.iter().enumerate().filter(|(_, method)| is_wanted(method));
            found.extend(
                own.map(|(index, _)| self.seen_as(MethodId { class: owner, index }, &arguments)),
            );
        }
        found
    }

    pub(crate) fn constructors(&self, class: ClassId) -> Vec<Member<'_>> {
        let own =
            self[class].methods.iter().enumerate().filter(|(_, method)| method.result.is_none());
        own.map(|(index, _)| self.seen_as(MethodId { class, index }, &[])).collect()
    }

    /// As they are declared, with the type variables in them.
    pub(crate) fn parameter_types(&self, id: MethodId) -> Vec<Type> {
        let Method { parameters, type_parameters, .. } = self.method(id);
        parameters
            .iter()
            .map(|parameter| self.resolve(id.class, type_parameters, &parameter.ty))
            .collect()
    }

    /// `void` for a constructor.
    pub(crate) fn result_type(&self, id: MethodId) -> Type {
        let Method { result, type_parameters, .. } = self.method(id);
        result
            .as_ref()
            .map_or(Type::Primitive("void"), |ty| self.resolve(id.class, type_parameters, ty))
    }

    /// Whether it has no code anywhere. A native method has, as the library's may and a record's accessors do.
    pub(crate) fn is_abstract(&self, id: MethodId) -> bool {
        let method = self.method(id);
        method.body.is_none()
            && !method.modifiers.has("native")
            && !method.span.is_empty()
            && !id.class.is_library()
    }

    fn seen_as(&self, id: MethodId, arguments: &[Type]) -> Member<'_> {
        let Method { name, modifiers, type_parameters, parameters, result, span, .. } =
            self.method(id);
        // What a call makes of the method's own type parameters is not worked out.
        let own = type_parameters.iter().map(|parameter| (parameter.name.as_str(), Type::Unknown));
        let bound: Vec<_> = own.chain(self.bind(id.class, arguments)).collect();
        let resolve = |ty| self.resolve(id.class, type_parameters, ty).substituted(&bound);
        let method =
            Some((id, parameters.iter().map(|parameter| resolve(&parameter.ty)).collect()));
        let ty = result.as_ref().map_or(Type::Primitive("void"), resolve);
        Member { owner: id.class, name, modifiers, start: span.start, ty, method }
    }

    /// The most specific of the methods that may take these arguments.
    pub(crate) fn choose<'p>(&self, all: &[Member<'p>], arguments: &[Type]) -> Option<Member<'p>> {
        let cost = |member: &Member<'_>| {
            let (id, parameters) = member.method.as_ref()?;
            let sum = |wanted: &mut dyn Iterator<Item = &Type>| -> Option<usize> {
                let each = arguments.iter().zip(wanted).map(|(own, wanted)| {
                    match self.fits(own, wanted) {
                        _ if own == wanted => Some(0),
                        Some(false) => None,
                        _ if own.is_primitive() != wanted.is_primitive() => Some(100),
                        _ => Some(1 + usize::from(*wanted == self.known("Object"))),
                    }
                });
                each.sum()
            };
            let fixed = (parameters.len() == arguments.len()).then(|| sum(&mut parameters.iter()));
            fixed.flatten().or_else(|| {
                let (Type::Array(element), first) = parameters.split_last()? else { return None };
                let fits = self.method(*id).is_variadic && first.len() <= arguments.len();
                let spread = sum(&mut first.iter().chain(std::iter::repeat(&**element)))?;
                fits.then_some(10_000 + spread)
            })
        };
        all.iter()
            .filter_map(|member| Some((cost(member)?, member)))
            .min_by_key(|(cost, _)| *cost)
            .map(|(_, member)| member.clone())
    }

    pub(crate) fn overridden(&self, id: MethodId) -> Vec<Member<'_>> {
        let method = self.method(id);
        if method.modifiers.has("static") {
            return Vec::new();
        }
        let mut all = self.methods(&self.own_type(id.class), Some(&method.name));
        let own = self.parameter_types(id);
        let is_same = |(a, b): (&Type, &Type)| match (a.erased(), b.erased()) {
            (Type::Class(a, _), Type::Class(b, _)) => a == b,
            (a, b) => a == b || (*b == Type::Unknown && !a.is_primitive()),
        };
        all.retain(|member| {
            let has_signature =
                |other: &Vec<Type>| other.len() == own.len() && own.iter().zip(other).all(is_same);
            member.owner != id.class
                && member.modifiers.visibility() != Visibility::Private
                && member.method.as_ref().is_some_and(|(_, other)| has_signature(other))
        });
        all
    }

    /// Whether a class of the project may have a body of its own for it. Any namesake counts.
    pub(crate) fn is_overridden(&self, id: MethodId) -> bool {
        let method = self.method(id);
        let is_fixed = method.result.is_none()
            || ["static", "private", "final"].iter().any(|word| method.modifiers.has(word));
        let is_namesake = |other: &Method| {
            other.name == method.name && other.parameters.len() == method.parameters.len()
        };
        let may_override = |class: &ClassId| {
            self[*class].is_partial || self[*class].methods.iter().any(is_namesake)
        };
        !is_fixed && self.subclasses(id.class).iter().any(may_override)
    }

    /// `None` if it has a supertype that is not known.
    pub(crate) fn overrides(&self, id: MethodId) -> Option<bool> {
        let Method { modifiers, result, .. } = self.method(id);
        let cannot = result.is_none() || modifiers.has("static") || modifiers.has("private");
        let does = modifiers.has("@Override") || !self.overridden(id).is_empty();
        (does || cannot || self.ancestry(&self.own_type(id.class)).is_complete).then_some(does)
    }

    pub(crate) fn is_pure(&self, id: MethodId) -> bool {
        let is_declared = |id: MethodId| {
            let (class, method) = (&self[id.class], self.method(id));
            match id.class.is_library() {
                true if method.name == "random" || method.name == "getChars" => false,
                true => PURE_CLASSES.contains(&&*class.name) || PURE_NAMES.contains(&&*method.name),
                false => method.modifiers.is_pure() || class.modifiers.is_pure(),
            }
        };
        is_declared(id)
            || self
                .overridden(id)
                .iter()
                .flat_map(|member| &member.method)
                .any(|(id, _)| is_declared(*id))
    }
}
