//! Enough type inference to fill a template.
//!
//! Types that come out of here are *resolved*: declared types go by their qualified names, and
//! synonyms and subset types (`nat` and `string` among them) are replaced by their bases.

use std::collections::HashMap;

use crate::ast::ItemKind;
use crate::{
    Binding, BindingKind, Collection, DeclId, Expr, ExprKind, Literal, Op, Pattern, Symbol, Type,
    Variable,
};
use crate::{Context, Reference};

/// How many synonyms or untyped constants are looked through. It also ends cycles.
const MAX_DEFINITIONS: usize = 8;

type Instantiation = HashMap<String, Type>;

impl Context<'_> {
    /// Resolves a type as written here.
    pub fn resolve(&self, ty: &Type) -> Type {
        let all = |types: &[Type]| types.iter().map(|ty| self.resolve(ty)).collect::<Vec<_>>();
        match ty {
            Type::Unknown => Type::Unknown,
            Type::Tuple(parts) => Type::Tuple(all(parts)),
            Type::Arrow(parameters, result) => {
                Type::Arrow(all(parameters), Box::new(self.resolve(result)))
            }
            Type::Named(name, _) if name == "nat" => Type::simple("int"),
            Type::Named(name, _) if name == "string" => {
                Type::Named("seq".to_owned(), vec![Type::simple("char")])
            }
            Type::Named(name, arguments) => {
                let Some(id) = self.program.lookup_type(self.owner, name) else {
                    return Type::Named(name.trim_end_matches('?').to_owned(), all(arguments));
                };
                let declared = Type::Named(self.program[id].name.clone(), all(arguments));
                match &self.program[id].item.kind {
                    ItemKind::Type { is_new: false, base, .. } if *base != Type::Unknown => {
                        self.member_type(id, &declared, &self.with_implied_arguments(id, base))
                    }
                    _ => declared,
                }
            }
        }
    }

    /// A generic `base` that is written bare takes the type parameters of the type `id` that is
    /// defined by it, as in `type Tidy<T> = pile: Pile | …`.
    fn with_implied_arguments(&self, id: DeclId, base: &Type) -> Type {
        let Type::Named(name, arguments) = base else { return base.clone() };
        let (Some(named), []) = (self.program.lookup_type(id, name), &arguments[..]) else {
            return base.clone();
        };
        let count = self.program[named].item.type_parameters.len();
        let own = self.program[id].item.type_parameters.iter().take(count);
        Type::Named(name.clone(), own.map(|parameter| Type::simple(parameter)).collect())
    }

    /// Resolves a type as written inside `id`, which is or belongs to the type `instance`.
    pub(crate) fn member_type(&self, id: DeclId, instance: &Type, written: &Type) -> Type {
        let owner = if self.program[id].is_type() { id } else { self.program[id].parent };
        let parameters = self.program[owner].item.type_parameters.iter().cloned().enumerate();
        let instantiation =
            parameters.map(|(index, name)| (name, instance.argument(index))).collect();
        self.within(id)
            .map(|inner| instantiate(&inner.resolve(written), &instantiation))
            .unwrap_or_default()
    }

    fn within(&self, owner: DeclId) -> Option<Self> {
        let definitions = self.definitions + 1;
        (definitions < MAX_DEFINITIONS).then(|| Self {
            owner,
            variables: Vec::new(),
            definitions,
            ..*self
        })
    }

    pub fn type_of(&self, expr: &Expr) -> Type {
        let of = |name: &str, arguments| Type::Named(name.to_owned(), arguments);
        match expr.kind() {
            ExprKind::Literal(Literal::Int(_)) | ExprKind::Size(_) => Type::simple("int"),
            ExprKind::Literal(Literal::Real(_)) => Type::simple("real"),
            ExprKind::Literal(Literal::Char(_)) => Type::simple("char"),
            ExprKind::Literal(Literal::Str(_)) => of("seq", vec![Type::simple("char")]),
            ExprKind::Literal(Literal::Bool(_)) | ExprKind::Chain(..) | ExprKind::Is(..) => {
                Type::simple("bool")
            }
            ExprKind::Literal(Literal::Null) | ExprKind::Other(_) => Type::Unknown,
            ExprKind::Name(name) => self.name_type(name, expr),
            ExprKind::Field(base, name) => match self.namespace(base) {
                Some(owner) => self.symbol_type(self.program.member(owner, name), &Type::Unknown),
                None => self.field_type(&self.type_of(base), name),
            },
            ExprKind::Call(callee, arguments) => self.result_of(&self.type_of(callee), arguments),
            ExprKind::Index(base, _) => match self.type_of(base) {
                ty if ty.is("multiset") => Type::simple("int"),
                ty => ty.argument(usize::from(ty.is("map") || ty.is("imap"))),
            },
            ExprKind::Slice(base, ..) => of("seq", vec![self.type_of(base).argument(0)]),
            ExprKind::Update(inner, ..) | ExprKind::With(inner, _) | ExprKind::Named(_, inner) => {
                self.type_of(inner)
            }
            ExprKind::Not(inner) | ExprKind::Negate(inner) | ExprKind::Proof(_, inner) => {
                self.type_of(inner)
            }
            ExprKind::Binary(op, ..) if op.is_comparison() || op.is_connective() => {
                Type::simple("bool")
            }
            ExprKind::Binary(_, a, b) | ExprKind::If(_, a, b) => {
                merge(self.type_of(a), self.type_of(b))
            }
            ExprKind::As(_, ty) => self.resolve(ty),
            ExprKind::Display(collection, elements) => {
                let arity =
                    if matches!(collection, Collection::Map | Collection::IMap) { 2 } else { 1 };
                let element = |index| {
                    elements.get(index).map(|element| self.type_of(element)).unwrap_or_default()
                };
                of(collection.keyword(), (0..arity).map(element).collect())
            }
            ExprKind::Tuple(parts) => {
                Type::Tuple(parts.iter().map(|part| self.type_of(part)).collect())
            }
            ExprKind::Builtin(name, arguments) => {
                let last =
                    arguments.last().map(|argument| self.type_of(argument)).unwrap_or_default();
                match name.split('@').next().unwrap_or_default() {
                    "old" => last,
                    "multiset" => of("multiset", vec![last.argument(0)]),
                    "seq" => of("seq", vec![self.result_of(&last, &[])]),
                    "int" | "real" => Type::simple(name),
                    _ => Type::simple("bool"),
                }
            }
            ExprKind::Match(subject, arms) => {
                let subject = self.type_of(subject);
                let arm_type = |(pattern, value): &(Pattern, Expr)| {
                    let mut inner = self.clone();
                    inner.declare_pattern(pattern, &subject);
                    inner.type_of(value)
                };
                arms.iter().map(arm_type).find(|ty| *ty != Type::Unknown).unwrap_or_default()
            }
            ExprKind::Let(patterns, assign, values, body) => {
                let mut inner = self.clone();
                inner.declare_assigned(patterns, *assign, values);
                inner.type_of(body)
            }
            ExprKind::Binding(binding) => self.binding_type(binding),
        }
    }

    fn binding_type(&self, binding: &Binding) -> Type {
        if matches!(binding.kind, BindingKind::Forall | BindingKind::Exists) {
            return Type::simple("bool");
        }
        let inner = self.inside(binding);
        let variables =
            binding.variables.iter().map(|variable| inner.type_of(&Expr::name(&variable.name)));
        let mut terms: Vec<Type> = binding.terms.iter().map(|term| inner.type_of(term)).collect();
        let BindingKind::Comprehension(collection) = binding.kind else {
            return Type::Arrow(variables.collect(), Box::new(terms.pop().unwrap_or_default()));
        };
        let arity = if matches!(collection, Collection::Map | Collection::IMap) { 2 } else { 1 };
        let implied = variables.take(usize::from(terms.len() < arity));
        Type::Named(collection.keyword().to_owned(), implied.chain(terms).collect())
    }

    fn name_type(&self, name: &str, expr: &Expr) -> Type {
        let this = self.program.receiver_of(self.owner).map_or(Type::Unknown, |id| {
            let parameters = self.program[id].item.type_parameters.iter();
            Type::Named(
                self.program[id].name.clone(),
                parameters.map(|name| Type::simple(name)).collect(),
            )
        });
        match (self.variable(name), self.reference(expr)) {
            (Some(variable), _) => variable.ty.clone(),
            _ if name == "this" => this,
            (_, Some(Reference { symbol, receiver: Some(_) })) => {
                self.symbol_type(Some(symbol), &this)
            }
            (_, Some(Reference { symbol, .. })) => self.symbol_type(Some(symbol), &Type::Unknown),
            _ => self.field_type(&this, name),
        }
    }

    pub(crate) fn field_type(&self, base: &Type, name: &str) -> Type {
        let set = |element| {
            Type::Named(if base.is("imap") { "iset" } else { "set" }.to_owned(), vec![element])
        };
        if name.ends_with('?') {
            return Type::simple("bool");
        }
        let Some(id) = self.declaration(base) else {
            return match name {
                "Keys" => set(base.argument(0)),
                "Values" => set(base.argument(1)),
                "Items" => set(Type::Tuple(vec![base.argument(0), base.argument(1)])),
                _ if name.starts_with("Length") || name == "Floor" => Type::simple("int"),
                _ => name.parse().map(|index| base.argument(index)).unwrap_or_default(),
            };
        };
        match self.program[id]
            .constructors()
            .iter()
            .flat_map(|constructor| &constructor.fields)
            .find(|field| field.name == name)
        {
            Some(field) => self.member_type(id, base, &field.ty),
            None => self.symbol_type(self.program.member(id, name), base),
        }
    }

    /// Type parameters that a call has still to fix are marked with a leading `?`.
    fn symbol_type(&self, symbol: Option<Symbol>, instance: &Type) -> Type {
        let open = |id: DeclId| {
            let parameters = self.program[id].item.type_parameters.iter();
            parameters
                .map(|name| (name.clone(), Type::simple(&format!("?{name}"))))
                .collect::<Vec<_>>()
        };
        let types = |id, instance: &Type, variables: &[Variable]| -> Vec<Type> {
            variables.iter().map(|variable| self.member_type(id, instance, &variable.ty)).collect()
        };
        match symbol {
            None => Type::Unknown,
            Some(Symbol::Constructor(id, index)) => {
                let datatype = Type::Named(
                    self.program[id].name.clone(),
                    open(id).into_iter().map(|(_, argument)| argument).collect(),
                );
                match types(id, &datatype, &self.program[id].constructors()[index].fields) {
                    fields if fields.is_empty() => instantiate(&datatype, &Instantiation::new()),
                    fields => Type::Arrow(fields, Box::new(datatype)),
                }
            }
            Some(Symbol::Decl(id)) => match &self.program[id].item.kind {
                ItemKind::Field { ty: Type::Unknown, value: Some(value) } => {
                    self.within(id).map(|inner| inner.type_of(value)).unwrap_or_default()
                }
                ItemKind::Field { ty, .. } => self.member_type(id, instance, ty),
                ItemKind::Callable(callable) => {
                    let mut results = types(id, instance, &callable.results);
                    let result =
                        if results.len() == 1 { results.remove(0) } else { Type::Tuple(results) };
                    let arrow =
                        Type::Arrow(types(id, instance, &callable.parameters), Box::new(result));
                    instantiate(&arrow, &open(id).into_iter().collect())
                }
                _ => Type::Unknown,
            },
        }
    }

    pub(crate) fn result_of(&self, callee: &Type, arguments: &[Expr]) -> Type {
        let Type::Arrow(parameters, result) = callee else { return Type::Unknown };
        let mut instantiation = Instantiation::new();
        for (parameter, argument) in parameters.iter().zip(arguments) {
            unify(parameter, &self.type_of(argument), &mut instantiation);
        }
        instantiate(result, &instantiation)
    }

    /// The type that `expr` forces on the variable `name` directly inside it.
    pub(crate) fn implied_type(&self, expr: &Expr, name: &str) -> Option<Type> {
        let position = expr.children().iter().position(|child| child.as_name() == Some(name))?;
        let ty = match expr.kind() {
            ExprKind::Binary(Op::In | Op::NotIn, _, collection) if position == 0 => {
                self.type_of(collection).argument(0)
            }
            ExprKind::Binary(Op::In | Op::NotIn, ..) => Type::Unknown,
            ExprKind::Binary(..) | ExprKind::Chain(..) => {
                self.type_of(expr.children()[usize::from(position == 0)])
            }
            ExprKind::Index(base, _) if position > 0 => match self.type_of(base) {
                ty if ty.is("map") || ty.is("imap") || ty.is("multiset") => ty.argument(0),
                _ => Type::simple("int"),
            },
            ExprKind::Call(callee, _) if position > 0 => match self.type_of(callee) {
                Type::Arrow(parameters, _) => {
                    instantiate(parameters.get(position - 1)?, &Instantiation::new())
                }
                _ => Type::Unknown,
            },
            _ => Type::Unknown,
        };
        (ty != Type::Unknown).then_some(ty)
    }
}

impl Type {
    /// Whether two resolved types may be the same. What is unknown or still open fits anything.
    pub fn fits(&self, other: &Self) -> bool {
        let all = |a: &[Self], b: &[Self]| a.iter().zip(b).all(|(a, b)| a.fits(b));
        match (self, other) {
            _ if self.is_open() || other.is_open() => true,
            (Self::Named(a, left), Self::Named(b, right)) => a == b && all(left, right),
            (Self::Tuple(left), Self::Tuple(right)) => {
                left.len() == right.len() && all(left, right)
            }
            (Self::Arrow(left, a), Self::Arrow(right, b)) => {
                left.len() == right.len() && all(left, right) && a.fits(b)
            }
            _ => false,
        }
    }

    fn is_open(&self) -> bool {
        matches!(self, Self::Named(name, _) if name.starts_with('?')) || *self == Self::Unknown
    }
}

/// The more telling of two types that are meant to be the same.
fn merge(left: Type, right: Type) -> Type {
    let vague =
        left == Type::Unknown || (left.collection().is_some() && left.argument(0) == Type::Unknown);
    if vague && right != Type::Unknown { right } else { left }
}

fn unify(parameter: &Type, argument: &Type, found: &mut Instantiation) {
    match (parameter, argument) {
        (_, Type::Unknown) => {}
        (Type::Named(name, _), _) if parameter.is_open() => {
            found.entry(name.clone()).or_insert_with(|| argument.clone());
        }
        (Type::Named(_, left), Type::Named(_, right)) | (Type::Tuple(left), Type::Tuple(right)) => {
            for (a, b) in left.iter().zip(right) {
                unify(a, b, found);
            }
        }
        (Type::Arrow(left, a), Type::Arrow(right, b)) => {
            for (a, b) in left.iter().zip(right) {
                unify(a, b, found);
            }
            unify(a, b, found);
        }
        _ => {}
    }
}

/// Replaces type parameters. Open ones that `with` does not fix become unknown.
fn instantiate(ty: &Type, with: &Instantiation) -> Type {
    let all = |types: &[Type]| types.iter().map(|ty| instantiate(ty, with)).collect();
    match ty {
        Type::Named(name, _) if with.contains_key(name) => with[name].clone(),
        _ if ty.is_open() => Type::Unknown,
        Type::Named(name, arguments) => Type::Named(name.clone(), all(arguments)),
        Type::Tuple(parts) => Type::Tuple(all(parts)),
        Type::Arrow(parameters, result) => {
            Type::Arrow(all(parameters), Box::new(instantiate(result, with)))
        }
        Type::Unknown => Type::Unknown,
    }
}
