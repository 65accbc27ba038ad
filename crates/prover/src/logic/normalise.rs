//! Unfolds calls as far as the facts decide their conditions, and brings what is left to normal form.

use laurel_syntax::DeclId;

use super::{Facts, Head, Polynomial, Term, Theory, joined, parts, sequences};

/// How many calls are unfolded inside one another.
const MAX_DEPTH: usize = 24;
/// How many are unfolded in all, by one normaliser.
const MAX_UNFOLDINGS: usize = 400;

/// A step of the normaliser's that Dafny may not take by itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Note {
    /// Two sequences are equal. Dafny compares their elements only where it is asked to.
    SameSequence(Term, Term),
    /// A call has this value. Dafny unfolds a recursive function only once or twice.
    Unfolded(Term, Term),
}

pub(crate) struct Normaliser<'n, 'p> {
    theory: &'n Theory<'p>,
    facts: &'n Facts,
    pub(crate) notes: Vec<Note>,
    depth: usize,
    unfoldings: usize,
}

impl<'n, 'p> Normaliser<'n, 'p> {
    pub(crate) fn new(theory: &'n Theory<'p>, facts: &'n Facts) -> Self {
        Self { theory, facts, notes: Vec::new(), depth: 0, unfoldings: 0 }
    }

    /// The branches of an `if` whose condition stays open are left as they are.
    pub(crate) fn normal(&mut self, term: &Term) -> Term {
        self.within(term, &[])
    }

    /// What keeps a call in normal form from being unfolded: a condition, or a slice or an element
    /// that cannot be found.
    pub(crate) fn obstacle(&mut self, call: &Term) -> Option<Term> {
        let Head::Call(function) = call.head() else { return None };
        self.unfold(function, call.arguments()).err()?
    }

    /// `arguments` are the values of the parameters, in normal form.
    fn within(&mut self, term: &Term, arguments: &[Term]) -> Term {
        self.theory.charge(4);
        let reduced = match term.head() {
            Head::Parameter(index) => return arguments[index].clone(),
            Head::If => {
                let condition = self.within(&term[0], arguments);
                return match (condition.as_bool(), term[1].as_bool(), term[2].as_bool()) {
                    (Some(holds), ..) => self.within(&term[if holds { 1 } else { 2 }], arguments),
                    (None, Some(true), Some(false)) => condition,
                    _ => Term::new(
                        Head::If,
                        [condition, term[1].instantiate(arguments), term[2].instantiate(arguments)],
                    ),
                };
            }
            Head::Concatenate | Head::Take | Head::Drop => {
                let written = self.sequence_as_written(term, arguments);
                let flat = self.flattened(&written);
                if flat != written {
                    self.notes.push(Note::SameSequence(written, flat.clone()));
                }
                flat
            }
            _ => {
                let applied = term.map(|inner| self.within(inner, arguments));
                self.reduce(applied)
            }
        };
        self.facts.value_of(&reduced).unwrap_or(reduced)
    }

    /// Keeps the concatenations and slices, and brings what they are made of to normal form.
    fn sequence_as_written(&mut self, term: &Term, arguments: &[Term]) -> Term {
        match term.head() {
            Head::Concatenate | Head::Take | Head::Drop => {
                term.map(|inner| self.sequence_as_written(inner, arguments))
            }
            _ => self.within(term, arguments),
        }
    }

    /// The arguments of `term` are in normal form.
    fn reduce(&mut self, term: Term) -> Term {
        match (term.head(), term.arguments().first().map(Term::head)) {
            (Head::Call(function), _) => self.unfold(function, term.arguments()).unwrap_or(term),
            (Head::Is(_, asked), Some(Head::Constructor(_, found))) => Term::bool(asked == found),
            (Head::Field(datatype, index, field), Some(Head::Constructor(_, found))) => {
                // Several constructors may have a field of this name.
                let constructors = self.theory.program[datatype].constructors();
                let name = &constructors[index].fields[field].name;
                let position =
                    constructors[found].fields.iter().position(|other| other.name == *name);
                position.map_or(term.clone(), |position| term[0][position].clone())
            }
            (Head::Component(index), Some(Head::Tuple)) => {
                term[0].arguments().get(index).unwrap_or(&term).clone()
            }
            (Head::Apply, _) if self.depth < MAX_DEPTH => {
                let Some(result) = self.theory.applied(&term[0], &term.arguments()[1..]) else {
                    return term;
                };
                self.deeper(&result, &[])
            }
            (Head::Not, _) => term[0].denied(),
            (Head::Equal, _) => self.equation(&term[0], &term[1]),
            (Head::AtMost, _) => self.inequality(&Polynomial::difference(&term[1], &term[0])),
            (Head::Add | Head::Multiply, _) => Polynomial::of(&term).term(),
            (Head::Length, _) => sequences::length(&term[0]).term(),
            (Head::Index, _) => self.element(&term[0], &term[1]),
            (Head::Other(index), Some(Head::Concatenate)) if self.theory.is_multiset_of(index) => {
                let each = term[0].arguments().iter().map(|part| Term::unary(term.head(), part));
                each.reduce(|sum, next| self.theory.union(sum, next)).unwrap_or(term.clone())
            }
            (Head::Other(_), _) if !term.has(|part| part.is_variable() || part.is_call()) => {
                self.theory.literal(&term).unwrap_or(term)
            }
            _ => term,
        }
    }

    fn deeper(&mut self, term: &Term, arguments: &[Term]) -> Term {
        self.depth += 1;
        let normal = self.within(term, arguments);
        self.depth -= 1;
        normal
    }

    /// A recursive function is unfolded only if that settles which way its recursion goes.
    fn unfold(&mut self, function: DeclId, arguments: &[Term]) -> Result<Term, Option<Term>> {
        let definition = self.theory.definition(function).ok_or(None)?;
        if self.depth >= MAX_DEPTH || self.unfoldings >= MAX_UNFOLDINGS {
            return Err(None);
        }
        if definition.cycle.is_empty() {
            self.unfoldings += 1;
            return Ok(self.deeper(&definition.body, arguments));
        }
        let recurses = |term: &Term| {
            term.has(|part| matches!(part.head(), Head::Call(id) if definition.cycle.contains(&id)))
        };
        let (mut body, mut has_decided, noted) = (&definition.body, false, self.notes.len());
        while body.head() == Head::If {
            let condition = self.deeper(&body[0], arguments);
            match condition.as_bool() {
                Some(holds) => (body, has_decided) = (&body[if holds { 1 } else { 2 }], true),
                None if has_decided && !(is_about_shape(&condition) && recurses(body)) => break,
                None => {
                    self.notes.truncate(noted);
                    return Err(Some(condition));
                }
            }
        }
        // One function of a cycle may only pass its work on to the others.
        if !has_decided && body.has(|part| part.head() == Head::Call(function)) {
            return Err(None);
        }
        self.unfoldings += 1;
        let result = self.deeper(body, arguments);
        let is_lost = |part: &&Term| {
            matches!(part.head(), Head::Take | Head::Drop | Head::Index)
                && part[0].head() == Head::Concatenate
                && !arguments.iter().any(|argument| argument.contains(part))
        };
        if let Some(lost) = result.unconditional_subterms().into_iter().find(is_lost) {
            self.notes.truncate(noted);
            return Err(Some(lost.clone()));
        }
        self.notes.push(Note::Unfolded(Term::new(Head::Call(function), arguments), result.clone()));
        Ok(result)
    }

    fn equation(&mut self, left: &Term, right: &Term) -> Term {
        let is_row = |term: &Term| matches!(term.head(), Head::Concatenate | Head::Display);
        let equations = match (left.as_bool(), right.as_bool()) {
            _ if left == right => return Term::bool(true),
            (Some(truth), _) => return if truth { right.clone() } else { right.denied() },
            (_, Some(truth)) => return if truth { left.clone() } else { left.denied() },
            _ if left.is_constructed() && right.is_constructed() => {
                if left.head() != right.head() {
                    return Term::bool(false);
                }
                left.arguments().iter().cloned().zip(right.arguments().iter().cloned()).collect()
            }
            _ if is_row(left) || is_row(right) => sequences::equation(left, right),
            _ => Vec::new(),
        };
        if let [(a, b)] = equations.as_slice()
            && (a, b) == (&joined(&parts(left)), &joined(&parts(right)))
        {
            return Term::binary(Head::Equal, a, b);
        } else if equations.is_empty() {
            return self.atomic_equation(left, right);
        }
        let mut open = Vec::new();
        for (a, b) in &equations {
            let equation = self.equation(a, b);
            match self.facts.value_of(&equation).unwrap_or(equation.clone()).as_bool() {
                Some(true) => {}
                Some(false) => return Term::bool(false),
                None => open.push(equation),
            }
        }
        Term::all(open)
    }

    fn atomic_equation(&self, left: &Term, right: &Term) -> Term {
        let is_integer = |term: &Term| term.is_arithmetic() || term.head() == Head::Length;
        let are_integer_variables = || {
            left.is_variable()
                && right.is_variable()
                && self.theory.is_integer(&self.theory.type_of(left))
        };
        if !is_integer(left) && !is_integer(right) && !are_integer_variables() {
            return Term::binary(Head::Equal, left, right);
        }
        let difference = Polynomial::difference(left, right);
        let is_positive = |value: Polynomial| self.theory.is_natural(&value.shifted(-1));
        if difference.as_constant() == Some(0) {
            return Term::bool(true);
        } else if is_positive(difference.clone()) || is_positive(difference.negated()) {
            return Term::bool(false);
        }
        let (left, right) = difference.sides();
        let equation = match left.head() {
            Head::Int(_) => Term::new(Head::Equal, [right, left]),
            _ => Term::new(Head::Equal, [left, right]),
        };
        self.decided(equation)
    }

    pub(super) fn is_natural(&self, value: &Polynomial) -> bool {
        self.inequality(value).as_bool() == Some(true)
    }

    /// `0 <= surplus`
    fn inequality(&self, surplus: &Polynomial) -> Term {
        if self.theory.is_natural(surplus) {
            return Term::bool(true);
        } else if self.theory.is_natural(&surplus.negated().shifted(-1)) {
            return Term::bool(false);
        }
        let (high, low) = surplus.sides();
        self.decided(Term::new(Head::AtMost, [low, high]))
    }

    fn decided(&self, comparison: Term) -> Term {
        let known = self.facts.value_of(&comparison);
        known
            .or_else(|| self.facts.decide(self.theory, &comparison).map(Term::bool))
            .unwrap_or(comparison)
    }
}

/// Whether a condition asks how large a value is or how it is built, as the base case of a
/// recursion does. Splitting on it would only bring up the next one like it.
fn is_about_shape(condition: &Term) -> bool {
    let condition = condition.first_condition().unwrap_or(condition);
    let atom = if condition.head() == Head::Not { &condition[0] } else { condition };
    let is_bound = |side: &Term| {
        side.is_constructed()
            || matches!(side.head(), Head::Int(_) | Head::Display)
            || side.has(|part| part.head() == Head::Length)
    };
    match atom.head() {
        Head::Is(..) => true,
        Head::Equal | Head::AtMost => atom.arguments().iter().any(is_bound),
        _ => false,
    }
}
