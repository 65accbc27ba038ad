//! From Dafny's expressions to terms. A `match` becomes a nest of `if`s, and a `var` is put in.

use laurel_symbolic::make::as_int;
use laurel_symbolic::unfold::{import, in_order};
use laurel_syntax::{
    Assign, BindingKind, Collection, Context, DeclId, Expr, ExprKind, Literal, Op, Pattern,
    Substitution, Symbol, Type,
};

use super::{Head, Term, Theory};

/// Variables that stand for one another can make a term of any size from a short text.
const LARGEST_TERM: usize = 4000;

/// Reads expressions as they stand in one declaration.
#[derive(Clone)]
pub(crate) struct Reader<'t, 'p> {
    theory: &'t Theory<'p>,
    owner: DeclId,
    /// The innermost last.
    locals: Vec<(String, Term)>,
}

impl<'t, 'p> Reader<'t, 'p> {
    pub(crate) fn new(theory: &'t Theory<'p>, owner: DeclId) -> Self {
        Self { theory, owner, locals: Vec::new() }
    }

    pub(crate) fn declare(&mut self, name: &str, ty: Type) -> Term {
        let variable = self.theory.fresh(name, ty);
        self.locals.push((name.to_owned(), variable.clone()));
        variable
    }

    /// Gives a new variable for the receiver, if there is one, and for each parameter.
    pub(crate) fn declare_parameters(&mut self) -> Vec<Term> {
        let (theory, program) = (self.theory, self.theory.program);
        let mut variables = Vec::new();
        if let Some(receiver) = program.receiver_of(self.owner) {
            variables.push(self.declare("this", theory.instance_type(receiver)));
        }
        for parameter in program[self.owner].callable().iter().flat_map(|own| &own.parameters) {
            variables.push(
                self.declare(&parameter.name, theory.written_type(self.owner, &parameter.ty)),
            );
        }
        variables
    }

    fn local(&self, name: &str) -> Option<&Term> {
        self.locals.iter().rfind(|(own, _)| own == name).map(|(_, term)| term)
    }

    fn all<'e>(&self, exprs: impl IntoIterator<Item = &'e Expr>) -> Option<Vec<Term>> {
        exprs.into_iter().map(|expr| self.read(expr)).collect()
    }

    fn base_type(&self, term: &Term) -> Type {
        self.theory.base_type(&self.theory.type_of(term))
    }

    pub(crate) fn read(&self, expr: &Expr) -> Option<Term> {
        let term = match expr.kind() {
            ExprKind::Literal(Literal::Bool(value)) => Term::bool(*value),
            ExprKind::Literal(Literal::Int(_)) => match i32::try_from(as_int(expr)?) {
                Ok(value) => Term::int(value.into()),
                Err(_) => self.other(expr, Vec::new()),
            },
            ExprKind::Literal(Literal::Str(text)) if text == "\"\"" => Term::new(Head::Display, []),
            ExprKind::Name(_) | ExprKind::Field(..) => self.path(expr)?,
            ExprKind::Call(callee, written) => self.call(callee, written)?,
            ExprKind::Not(inner) => self.read(inner)?.denied(),
            ExprKind::Proof(_, value) => self.read(value)?,
            ExprKind::Chain(..) => Term::all(self.all(&expr.conjuncts())?),
            ExprKind::Match(subject, arms) => self.arms(&self.read(subject)?, arms)?,
            ExprKind::Let(patterns, Assign::Value, values, body) => {
                let mut inner = self.clone();
                for (pattern, value) in patterns.iter().zip(self.all(values)?) {
                    inner.bind(pattern, &value)?;
                }
                inner.read(body)?
            }
            ExprKind::Binding(_) => self.closed(expr)?,
            ExprKind::With(base, fields) => self.updated(&self.read(base)?, fields)?,
            ExprKind::Let(..) | ExprKind::Named(..) | ExprKind::Other(_) => return None,
            ExprKind::Builtin(name, _) if name != "multiset" && name != "seq" => return None,
            _ => self.operation(expr, self.all(expr.children())?),
        };
        (term.size() <= LARGEST_TERM).then_some(term)
    }

    /// `operands` are the terms for the children of `expr`.
    fn operation(&self, expr: &Expr, operands: Vec<Term>) -> Term {
        let types: Vec<Type> = operands.iter().map(|operand| self.base_type(operand)).collect();
        let are_integers = types.iter().all(|ty| ty.is("int") || ty.is("nat"));
        let sequence = match types.first() {
            Some(ty) if ty.is("seq") => Some(operands[0].clone()),
            Some(ty) if ty.is("array") => Some(Term::unary(Head::Elements, &operands[0])),
            _ => None,
        };
        match (expr.kind(), sequence) {
            (ExprKind::If(..), _) => Term::new(Head::If, operands),
            (ExprKind::Tuple(_), _) => Term::new(Head::Tuple, operands),
            (ExprKind::Display(Collection::Seq, _), _) => Term::new(Head::Display, operands),
            (ExprKind::Negate(_), _) if are_integers => negated(&operands[0]),
            (ExprKind::Size(_), Some(sequence)) => Term::unary(Head::Length, &sequence),
            (ExprKind::Index(..), Some(sequence)) if operands.len() == 2 => {
                Term::binary(Head::Index, &sequence, &operands[1])
            }
            (ExprKind::Slice(_, from, to), Some(mut sequence)) => {
                if to.is_some() {
                    sequence = Term::binary(Head::Take, &sequence, &operands[operands.len() - 1]);
                }
                if from.is_some() {
                    Term::binary(Head::Drop, &sequence, &operands[1])
                } else {
                    sequence
                }
            }
            (ExprKind::Binary(Op::Add, ..), _) if types.iter().any(|ty| ty.is("seq")) => {
                Term::new(Head::Concatenate, operands)
            }
            (ExprKind::Binary(op, ..), _) => {
                let known = binary(*op, operands[0].clone(), operands[1].clone(), are_integers);
                known.unwrap_or_else(|| self.other(expr, operands))
            }
            _ => self.other(expr, operands),
        }
    }

    fn other(&self, expr: &Expr, operands: Vec<Term>) -> Term {
        let mut holes = (0..).map(Theory::hole);
        self.theory.other(expr.map(|_| Expr::name(holes.next().unwrap_or_default())), operands)
    }

    /// An expression that is kept whole, with a hole for each variable that it takes from outside.
    fn closed(&self, expr: &Expr) -> Option<Term> {
        let (mut holes, mut arguments) = (Substitution::new(), Vec::new());
        let mut names = expr.free_names();
        names.insert("this");
        for name in names {
            if let Some(value) = self.local(name) {
                holes.insert(name.to_owned(), Expr::name(Theory::hole(arguments.len())));
                arguments.push(value.clone());
            }
        }
        let member = Context::new(self.theory.program, self.theory.member);
        let template = import(&member, self.owner, expr, &holes);
        let is_writable =
            !template.descendants().any(|part| matches!(part.kind(), ExprKind::Other(_)));
        is_writable.then(|| self.theory.other(template, arguments))
    }

    /// The declaration that a path names with no value in it, such as `M.f` or `List.Nil`.
    fn symbol(&self, path: &Expr) -> Option<Symbol> {
        match path.kind() {
            ExprKind::Name(name) if self.local(name).is_none() => {
                self.theory.program.lookup(self.owner, name)
            }
            ExprKind::Field(base, name) => {
                let program = self.theory.program;
                let owner = match self.symbol(base)? {
                    Symbol::Decl(id) => id,
                    // A datatype may share its name with one of its constructors.
                    Symbol::Constructor(id, _) => {
                        Some(id).filter(|&id| base.as_name() == Some(&program[id].item.name))?
                    }
                };
                let is_namespace = program[owner].is_type()
                    || program[owner].is_module()
                    || program[owner].is_import();
                program.member(owner, name).filter(|_| is_namespace)
            }
            _ => None,
        }
    }

    fn path(&self, expr: &Expr) -> Option<Term> {
        if let Some(value) = expr.as_name().and_then(|name| self.local(name)) {
            return Some(value.clone());
        }
        match (self.symbol(expr), expr.kind()) {
            (Some(Symbol::Constructor(..)), _) => self.call(expr, &[]),
            (Some(Symbol::Decl(id)), _) if self.theory.program.receiver_of(id).is_none() => {
                self.closed(expr)
            }
            (_, ExprKind::Field(base, name)) => Some(self.field(&self.read(base)?, name)),
            _ => Some(self.field(self.local("this")?, expr.as_name()?)),
        }
    }

    fn field(&self, base: &Term, name: &str) -> Term {
        let ty = self.base_type(base);
        if let Some(datatype) = self.theory.datatype(&ty) {
            let constructors = self.theory.program[datatype].constructors();
            for (index, constructor) in constructors.iter().enumerate() {
                if name.strip_suffix('?') == Some(&constructor.name) {
                    return Term::unary(Head::Is(datatype, index), base);
                } else if let Some(field) =
                    constructor.fields.iter().position(|field| field.name == name)
                {
                    return Term::unary(Head::Field(datatype, index, field), base);
                }
            }
        }
        match (&ty, name.parse()) {
            (Type::Tuple(_), Ok(index)) => Term::unary(Head::Component(index), base),
            _ if ty.is("array") && name == "Length" => {
                Term::unary(Head::Length, &Term::unary(Head::Elements, base))
            }
            _ => {
                let template = ExprKind::Field(Expr::name(Theory::hole(0)), name.to_owned());
                self.theory.other(template.into(), vec![base.clone()])
            }
        }
    }

    fn call(&self, callee: &Expr, written: &[Expr]) -> Option<Term> {
        let (theory, program) = (self.theory, self.theory.program);
        let (called, receiver) = match (self.symbol(callee), callee.kind()) {
            (Some(constructor @ Symbol::Constructor(..)), _) => (Some(constructor), None),
            (Some(function @ Symbol::Decl(id)), _) if theory.is_function(id) => {
                match program.receiver_of(id) {
                    Some(_) => (Some(function), Some(self.local("this")?.clone())),
                    None => (Some(function), None),
                }
            }
            (None, ExprKind::Field(base, name)) => {
                let receiver = self.read(base)?;
                (self.function_of(&receiver, name).map(Symbol::Decl), Some(receiver))
            }
            _ => (None, None),
        };
        let Some(called) = called else {
            let parts = self.all([callee].into_iter().chain(written))?;
            return Some(Term::new(Head::Apply, parts));
        };
        let head = match called {
            Symbol::Constructor(datatype, index) => Head::Constructor(datatype, index),
            Symbol::Decl(id) => Head::Call(id),
        };
        let arguments = in_order(&Context::new(program, self.owner), called, callee, written)?;
        let all: Vec<Term> = receiver.into_iter().chain(self.all(arguments.iter())?).collect();
        // A static function that is called on a value has no parameter for it.
        (theory.signature(head)?.parameters.len() == all.len()).then(|| Term::new(head, all))
    }

    fn function_of(&self, receiver: &Term, name: &str) -> Option<DeclId> {
        let program = self.theory.program;
        let Type::Named(ty, _) = self.base_type(receiver) else { return None };
        let owner = program.lookup_type(self.theory.member, &ty)?;
        program.member(owner, name)?.decl().filter(|&id| self.theory.is_function(id))
    }

    /// `base.(field := value)`, for a datatype with one constructor.
    fn updated(&self, base: &Term, updates: &[Expr]) -> Option<Term> {
        let datatype = self.theory.datatype(&self.theory.type_of(base))?;
        let [constructor] = self.theory.program[datatype].constructors() else { return None };
        let mut fields = Vec::new();
        for field in &constructor.fields {
            let update = updates.iter().find_map(|update| match update.kind() {
                ExprKind::Named(name, value) if *name == field.name => Some(value),
                _ => None,
            });
            fields.push(
                update.map_or_else(
                    || Some(self.field(base, &field.name)),
                    |value| self.read(value),
                )?,
            );
        }
        Some(Term::new(Head::Constructor(datatype, 0), fields))
    }

    fn arms(&self, subject: &Term, arms: &[(Pattern, Expr)]) -> Option<Term> {
        let ((pattern, value), later) = arms.split_first()?;
        let mut inner = self.clone();
        let conditions = inner.bind(pattern, subject)?;
        let value = inner.read(value)?;
        if later.is_empty() {
            return Some(value);
        }
        let otherwise = self.arms(subject, later)?;
        let guarded = |then, condition| Term::new(Head::If, [condition, then, otherwise.clone()]);
        Some(conditions.into_iter().rev().fold(value, guarded))
    }

    /// Declares the pattern's variables, and gives the conditions under which it matches.
    fn bind(&mut self, pattern: &Pattern, subject: &Term) -> Option<Vec<Term>> {
        let theory = self.theory;
        let constructor = |name: &str| {
            let datatype = theory.datatype(&theory.type_of(subject));
            let symbol = match datatype {
                Some(datatype) => theory.program.member(datatype, name),
                None => theory.program.lookup(self.owner, name),
            };
            if let Some(Symbol::Constructor(id, index)) = symbol { Some((id, index)) } else { None }
        };
        match pattern {
            Pattern::Name(variable) => match constructor(&variable.name) {
                Some((datatype, index)) => {
                    Some(vec![Term::unary(Head::Is(datatype, index), subject)])
                }
                None => {
                    self.locals.push((variable.name.clone(), subject.clone()));
                    Some(Vec::new())
                }
            },
            Pattern::Literal(literal) => {
                Some(vec![Term::binary(Head::Equal, subject, &self.read(literal)?)])
            }
            Pattern::Either(choices) => {
                let each =
                    choices.iter().map(|choice| Some(Term::all(self.bind(choice, subject)?)));
                Some(vec![each.collect::<Option<Vec<_>>>()?.into_iter().reduce(Term::or)?])
            }
            Pattern::Constructor(name, parts) => {
                let found = if name.is_empty() { None } else { Some(constructor(name)?) };
                if found.is_some_and(|(id, index)| {
                    theory.program[id].constructors()[index].fields.len() != parts.len()
                }) {
                    return None;
                }
                let mut conditions = Vec::from_iter(
                    found.map(|(id, index)| Term::unary(Head::Is(id, index), subject)),
                );
                for (field, part) in parts.iter().enumerate() {
                    let head = found.map_or(Head::Component(field), |(id, index)| {
                        Head::Field(id, index, field)
                    });
                    conditions.extend(self.bind(part, &Term::unary(head, subject))?);
                }
                Some(conditions)
            }
        }
    }
}

impl Theory<'_> {
    /// What a function value gives for `arguments`, if it is a lambda or the name of a function.
    pub(super) fn applied(&self, function: &Term, arguments: &[Term]) -> Option<Term> {
        let Head::Other(index) = function.head() else { return None };
        let mut reader = Reader::new(self, self.member);
        reader.locals.extend((0..).map(Self::hole).zip(function.arguments().iter().cloned()));
        let template = self.template(index);
        match template.kind() {
            ExprKind::Binding(lambda) if lambda.kind == BindingKind::Lambda => {
                let names = lambda.variables.iter().map(|variable| variable.name.clone());
                reader.locals.extend(names.zip(arguments.iter().cloned()));
                reader.read(lambda.terms.first()?)
            }
            _ => {
                let holes = (function.arguments().len()..).map(Self::hole).take(arguments.len());
                reader.locals.extend(holes.clone().zip(arguments.iter().cloned()));
                let written: Vec<Expr> = holes.map(Expr::name).collect();
                reader.call(&template, &written).filter(Term::is_call)
            }
        }
    }
}

fn negated(term: &Term) -> Term {
    Term::binary(Head::Multiply, &Term::int(-1), term)
}

fn binary(op: Op, left: Term, right: Term, are_integers: bool) -> Option<Term> {
    let successor = |term: &Term| Term::binary(Head::Add, term, &Term::int(1));
    Some(match op {
        Op::And => left.and(right),
        Op::Or => left.or(right),
        Op::Implies => left.implies(right),
        Op::Explies => right.implies(left),
        Op::Eq | Op::Iff => Term::new(Head::Equal, [left, right]),
        Op::Ne => Term::new(Head::Equal, [left, right]).denied(),
        _ if !are_integers => return None,
        Op::Le => Term::new(Head::AtMost, [left, right]),
        Op::Ge => Term::new(Head::AtMost, [right, left]),
        Op::Lt => Term::new(Head::AtMost, [successor(&left), right]),
        Op::Gt => Term::new(Head::AtMost, [successor(&right), left]),
        Op::Add => Term::new(Head::Add, [left, right]),
        Op::Sub => Term::new(Head::Add, [left, negated(&right)]),
        Op::Mul => Term::new(Head::Multiply, [left, right]),
        _ => return None,
    })
}
