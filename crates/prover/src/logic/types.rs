//! The types of terms, as the member would write them. Unlike resolved types they keep `nat` and
//! subset types, which the parameters of a new lemma need.

use laurel_syntax::ast::ItemKind;
use laurel_syntax::{Context, DeclId, Symbol, Type, Variable};

use super::theory::Signature;
use super::{Head, Term, Theory};

pub(crate) fn is_known(ty: &Type) -> bool {
    match ty {
        Type::Unknown => false,
        Type::Named(_, parts) | Type::Tuple(parts) => parts.iter().all(is_known),
        Type::Arrow(parameters, result) => parameters.iter().all(is_known) && is_known(result),
    }
}

/// Whether two types are the same, but for `nat` in place of `int` and for what is unknown.
pub(crate) fn same_values(one: &Type, other: &Type) -> bool {
    let widened = |ty: &Type| substitute(ty, &["nat".to_owned()], &[Type::simple("int")]);
    widened(one).fits(&widened(other))
}

/// `ty` with the type parameters in `open` made to fit any type.
pub(crate) fn opened(ty: &Type, open: &[String]) -> Type {
    substitute(ty, open, &[])
}

fn substitute(ty: &Type, names: &[String], with: &[Type]) -> Type {
    let all = |types: &[Type]| types.iter().map(|ty| substitute(ty, names, with)).collect();
    match ty {
        Type::Unknown => Type::Unknown,
        Type::Named(name, arguments) => match names.iter().position(|known| known == name) {
            Some(index) => with.get(index).cloned().unwrap_or_default(),
            None => Type::Named(name.clone(), all(arguments)),
        },
        Type::Tuple(parts) => Type::Tuple(all(parts)),
        Type::Arrow(parameters, result) => {
            Type::Arrow(all(parameters), Box::new(substitute(result, names, with)))
        }
    }
}

/// Notes in `found` what each of `names` stands for where `open` is `given`.
fn unify(open: &Type, given: &Type, names: &[String], found: &mut [Type]) {
    let mut all = |open: &[Type], given: &[Type]| {
        for (open, given) in open.iter().zip(given) {
            unify(open, given, names, found);
        }
    };
    match (open, given) {
        (Type::Named(name, _), _) if names.contains(name) => {
            for (_, known) in names.iter().zip(found).filter(|(other, _)| *other == name) {
                *known = merge(known, given);
            }
        }
        (Type::Named(_, open), Type::Named(_, given)) | (Type::Tuple(open), Type::Tuple(given)) => {
            all(open, given)
        }
        (Type::Arrow(open, a), Type::Arrow(given, b)) => {
            all(open, given);
            unify(a, b, names, found);
        }
        _ => {}
    }
}

/// The type that holds the values of both.
fn merge(one: &Type, other: &Type) -> Type {
    match (one, other) {
        (Type::Named(name, own), Type::Named(_, others))
            if !own.is_empty() && own.len() == others.len() =>
        {
            Type::Named(name.clone(), own.iter().zip(others).map(|(a, b)| merge(a, b)).collect())
        }
        _ if *one == Type::Unknown || (one.is("nat") && other.is("int")) => other.clone(),
        _ => one.clone(),
    }
}

impl Signature {
    fn type_arguments(&self, arguments: &[Type]) -> Vec<Type> {
        let mut found = vec![Type::Unknown; self.type_parameters.len()];
        for (parameter, argument) in self.parameters.iter().zip(arguments) {
            unify(parameter, argument, &self.type_parameters, &mut found);
        }
        found
    }

    pub(crate) fn result_for(&self, arguments: &[Type]) -> Type {
        substitute(&self.result, &self.type_parameters, &self.type_arguments(arguments))
    }

    /// The types of the parameters, where the result is to be of this type.
    pub(crate) fn parameters_for(&self, result: &Type) -> Vec<Type> {
        let mut found = vec![Type::Unknown; self.type_parameters.len()];
        unify(&self.result, result, &self.type_parameters, &mut found);
        self.parameters.iter().map(|ty| substitute(ty, &self.type_parameters, &found)).collect()
    }

    pub(crate) fn accepts(&self, arguments: &[Type]) -> bool {
        let found = self.type_arguments(arguments);
        let wanted = self.parameters.iter().map(|ty| substitute(ty, &self.type_parameters, &found));
        wanted.zip(arguments).all(|(wanted, given)| same_values(&wanted, given))
    }
}

impl Theory<'_> {
    /// A type as `owner` writes it, turned into how the member would.
    pub(crate) fn written_type(&self, owner: DeclId, ty: &Type) -> Type {
        let all = |types: &[Type]| types.iter().map(|ty| self.written_type(owner, ty)).collect();
        match ty {
            Type::Unknown => Type::Unknown,
            Type::Tuple(parts) => Type::Tuple(all(parts)),
            Type::Arrow(parameters, result) => {
                Type::Arrow(all(parameters), Box::new(self.written_type(owner, result)))
            }
            Type::Named(name, _) if name == "string" => sequence_of(Type::simple("char")),
            Type::Named(name, arguments) => match self.program.lookup_type(owner, name) {
                Some(id) => Type::Named(self.type_name(id), all(arguments)),
                None => Type::Named(name.clone(), all(arguments)),
            },
        }
    }

    fn type_name(&self, id: DeclId) -> String {
        let path = self.program.path_to(self.member, Symbol::Decl(id));
        path.map_or_else(|| self.program[id].item.name.clone(), |path| path.to_string())
    }

    /// The type of `this` inside a declared type.
    pub(crate) fn instance_type(&self, id: DeclId) -> Type {
        let parameters = self.program[id].item.type_parameters.iter();
        Type::Named(self.type_name(id), parameters.map(|name| Type::simple(name)).collect())
    }

    /// With synonyms and subset types looked through, at the top only.
    pub(crate) fn base_type(&self, ty: &Type) -> Type {
        /// It ends a cycle of synonyms, which Dafny would refuse.
        const MAX_SYNONYMS: usize = 8;
        let mut ty = ty.clone();
        for _ in 0..MAX_SYNONYMS {
            let Type::Named(name, arguments) = &ty else { break };
            let Some(id) = self.program.lookup_type(self.member, name) else { break };
            let item = &self.program[id].item;
            let ItemKind::Type { is_new: false, base: base @ Type::Named(..), .. } = &item.kind
            else {
                break;
            };
            ty = substitute(&self.written_type(id, base), &item.type_parameters, arguments);
        }
        ty
    }

    pub(crate) fn is_integer(&self, ty: &Type) -> bool {
        let base = self.base_type(ty);
        base.is("int") || base.is("nat")
    }

    pub(crate) fn datatype(&self, ty: &Type) -> Option<DeclId> {
        let Type::Named(name, _) = self.base_type(ty) else { return None };
        let id = self.program.lookup_type(self.member, &name)?;
        let is_inductive = !self.program.is_declared_with(id, &["codatatype"]);
        (is_inductive && !self.program[id].constructors().is_empty()).then_some(id)
    }

    pub(crate) fn type_of(&self, term: &Term) -> Type {
        self.charge(2);
        let types = || term.arguments().iter().map(|inner| self.type_of(inner)).collect::<Vec<_>>();
        let merged = |types: &[Type]| types.iter().fold(Type::Unknown, |all, ty| merge(&all, ty));
        let first = || self.base_type(&self.type_of(&term[0]));
        match term.head() {
            Head::Variable(index) => self.variable(index).ty,
            Head::Parameter(_) => Type::Unknown,
            Head::Bool(_) | Head::Is(..) | Head::Not | Head::Equal | Head::AtMost => {
                Type::simple("bool")
            }
            Head::Int(..0) => Type::simple("int"),
            Head::Int(_) | Head::Length => Type::simple("nat"),
            Head::Add | Head::Multiply => {
                Type::simple(if types().iter().all(|ty| ty.is("nat")) { "nat" } else { "int" })
            }
            head @ (Head::Constructor(..) | Head::Call(_)) => match self.signature(head) {
                Some(signature) if signature.type_parameters.is_empty() => signature.result.clone(),
                Some(signature) => signature.result_for(&types()),
                None => Type::Unknown,
            },
            Head::Field(datatype, index, field) => {
                self.field_types(Head::Constructor(datatype, index), &first()).swap_remove(field)
            }
            Head::Tuple => Type::Tuple(types()),
            Head::Component(index) => first().argument(index),
            Head::Apply => match first() {
                Type::Arrow(_, result) => *result,
                _ => Type::Unknown,
            },
            Head::If => merged(&types()[1..]),
            Head::Display => sequence_of(merged(&types())),
            Head::Concatenate => merged(&types()),
            Head::Index => first().argument(0),
            Head::Take | Head::Drop | Head::Elements => sequence_of(first().argument(0)),
            Head::Other(index) => {
                let mut context = Context::new(self.program, self.member);
                for (hole, ty) in types().into_iter().enumerate() {
                    context.declare(&Variable { name: Self::hole(hole), ty }, Type::Unknown);
                }
                self.written_type(self.member, &context.type_of(&self.template(index)))
            }
        }
    }

    /// The type of a part of `whole`. The call that takes it may know more: what an empty
    /// collection would hold, or that a difference is a `nat`.
    pub(crate) fn type_in(&self, part: &Term, whole: &Term) -> Type {
        let own = self.type_of(part);
        let expected =
            whole.subterms().filter(|_| !is_known(&own) || own.is("int")).find_map(|call| {
                let index = call.arguments().iter().position(|argument| argument == part)?;
                Some(
                    self.signature(call.head())?
                        .parameters_for(&self.type_of(call))
                        .swap_remove(index),
                )
            });
        expected.filter(|ty| !is_known(&own) || ty.is("nat")).unwrap_or(own)
    }

    pub(crate) fn field_types(&self, constructor: Head, instance: &Type) -> Vec<Type> {
        let signature = self.signature(constructor);
        signature.map(|known| known.parameters_for(&self.base_type(instance))).unwrap_or_default()
    }

    /// Whether Dafny could infer every type argument in a statement that holds only this term.
    pub(crate) fn has_evident_types(&self, term: &Term) -> bool {
        let is_vague = |part: &Term| {
            let Some(signature) = self.signature(part.head()).filter(|_| part.is_call()) else {
                return false;
            };
            let arguments: Vec<Type> =
                part.arguments().iter().map(|inner| self.type_of(inner)).collect();
            !signature.type_arguments(&arguments).iter().all(is_known)
        };
        is_known(&self.type_of(term)) && !term.has(is_vague)
    }
}

fn sequence_of(element: Type) -> Type {
    Type::Named("seq".to_owned(), vec![element])
}
