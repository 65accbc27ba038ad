//! The variables and declarations that can be named at a place.

use crate::{Assign, Binding, DeclId, Expr, ExprKind, Pattern, Program, Symbol, Type, Variable};

/// A place in a program: the declaration that it is in, and the variables that it sees.
#[derive(Clone, Debug)]
pub struct Context<'p> {
    pub program: &'p Program,
    pub owner: DeclId,
    /// Outermost first, with resolved types.
    pub variables: Vec<Variable>,
    /// How many synonyms or constants were looked through to get here.
    pub(crate) definitions: usize,
}

/// A declaration that an expression names, with the object that it is taken from, if any.
#[derive(Clone, Debug)]
pub struct Reference {
    pub symbol: Symbol,
    pub receiver: Option<Expr>,
}

impl<'p> Context<'p> {
    /// Inside a declaration, with its parameters and results in scope.
    pub fn new(program: &'p Program, owner: DeclId) -> Self {
        let mut context = Self { program, owner, variables: Vec::new(), definitions: 0 };
        if let Some(callable) = program[owner].callable() {
            for variable in callable.parameters.iter().chain(&callable.results) {
                context.declare(variable, Type::Unknown);
            }
        }
        context
    }

    /// Brings a variable into scope, with its declared type or else the `inferred` one.
    pub fn declare(&mut self, variable: &Variable, inferred: Type) {
        let ty = if variable.ty == Type::Unknown { inferred } else { self.resolve(&variable.ty) };
        if !matches!(variable.name.as_str(), "" | "_") {
            self.variables.retain(|known| known.name != variable.name);
            self.variables.push(Variable { name: variable.name.clone(), ty });
        }
    }

    /// Brings into scope the variables of a pattern that is matched against a value of type `ty`.
    pub(crate) fn declare_pattern(&mut self, pattern: &Pattern, ty: &Type) {
        match pattern {
            Pattern::Name(variable) if self.constructor(ty, &variable.name).is_none() => {
                self.declare(variable, ty.clone())
            }
            Pattern::Constructor(name, parts) => {
                for (index, part) in parts.iter().enumerate() {
                    let field = match self.constructor(ty, name) {
                        Some((id, which)) => {
                            let field = self.program[id].constructors()[which].fields.get(index);
                            field
                                .map(|field| self.member_type(id, ty, &field.ty))
                                .unwrap_or_default()
                        }
                        None => ty.argument(index),
                    };
                    self.declare_pattern(part, &field);
                }
            }
            _ => {}
        }
    }

    /// Brings into scope variables whose types may have to be read off the conditions on them.
    pub(crate) fn declare_bound<'e>(
        &mut self,
        variables: &[Variable],
        uses: impl Iterator<Item = &'e Expr> + Clone,
    ) {
        for variable in variables {
            self.declare(variable, Type::Unknown);
        }
        for variable in variables.iter().filter(|variable| variable.ty == Type::Unknown) {
            let mut uses = uses.clone().flat_map(Expr::descendants);
            let ty = uses.find_map(|expr| self.implied_type(expr, &variable.name));
            self.declare(variable, ty.unwrap_or_default());
        }
    }

    /// The context of the range and the terms of a quantifier, comprehension or lambda.
    #[must_use]
    pub fn inside(&self, binding: &Binding) -> Self {
        let mut inner = self.clone();
        inner.declare_bound(&binding.variables, binding.range.iter().chain(&binding.terms));
        inner
    }

    pub(crate) fn declare_assigned(
        &mut self,
        patterns: &[Pattern],
        assign: Assign,
        values: &[Expr],
    ) {
        if assign == Assign::SuchThat {
            let variables: Vec<Variable> =
                patterns.iter().flat_map(Pattern::variables).cloned().collect();
            return self.declare_bound(&variables, values.iter());
        }
        let mut types: Vec<Type> = values.iter().map(|value| self.type_of(value)).collect();
        if let ([Type::Tuple(results)], [_, _, ..]) = (types.as_slice(), patterns) {
            types = results.clone();
        }
        for (index, pattern) in patterns.iter().enumerate() {
            let ty = types.get(index).cloned().unwrap_or_default();
            let ty = if assign == Assign::OrReturn {
                self.result_of(&self.field_type(&ty, "Extract"), &[])
            } else {
                ty
            };
            self.declare_pattern(pattern, &ty);
        }
    }

    pub fn variable(&self, name: &str) -> Option<&Variable> {
        self.variables.iter().find(|variable| variable.name == name)
    }

    /// The declaration of a resolved type.
    pub fn declaration(&self, ty: &Type) -> Option<DeclId> {
        let Type::Named(name, _) = ty else { return None };
        self.program.find(name).filter(|&id| self.program[id].is_type())
    }

    /// A constructor of the datatype `ty`, or failing that of any datatype in scope.
    pub fn constructor(&self, ty: &Type, name: &str) -> Option<(DeclId, usize)> {
        let symbol = match self.declaration(ty) {
            Some(id) => self.program.member(id, name)?,
            None => self.program.lookup(self.owner, name)?,
        };
        if let Symbol::Constructor(id, index) = symbol { Some((id, index)) } else { None }
    }

    /// What a name or a dotted expression refers to, unless it is a local variable.
    pub fn reference(&self, expr: &Expr) -> Option<Reference> {
        let (symbol, receiver) = match expr.kind() {
            ExprKind::Name(name) if self.variable(name).is_none() => {
                let symbol = self.program.lookup(self.owner, name)?;
                let is_instance =
                    symbol.decl().and_then(|id| self.program.receiver_of(id)).is_some();
                (symbol, is_instance.then(|| Expr::name("this")))
            }
            ExprKind::Field(base, name) => match self.namespace(base) {
                Some(owner) => (self.program.member(owner, name)?, None),
                None => (
                    self.program.member(self.declaration(&self.type_of(base))?, name)?,
                    Some(base.clone()),
                ),
            },
            _ => return None,
        };
        Some(Reference { symbol, receiver })
    }

    /// The module or type that a path names.
    pub(crate) fn namespace(&self, expr: &Expr) -> Option<DeclId> {
        let symbol = match expr.kind() {
            ExprKind::Name(name) if self.variable(name).is_none() => {
                self.program.lookup(self.owner, name)?
            }
            ExprKind::Field(base, name) => self.program.member(self.namespace(base)?, name)?,
            _ => return None,
        };
        match symbol {
            Symbol::Constructor(id, index) => (self.program[id].constructors()[index].name
                == self.program[id].item.name)
                .then_some(id),
            Symbol::Decl(id) => {
                (self.program[id].is_module() || self.program[id].is_type()).then_some(id)
            }
        }
    }
}
