//! What a clause has to assume, so that it is defined and means in JML what the code means in Java.
//!
//! JML's integers are unbounded and Java's wrap round. The two agree where nothing overflows, so a
//! clause with arithmetic in it starts by assuming that nothing does.

use super::facts::{Facts, Range};
use super::term::{Op, Term};
use crate::types::{INT, Type};

/// The left side of a `==>`, in the order in which it is evaluated.
#[derive(Clone)]
pub(super) struct Premises {
    pub(super) terms: Vec<Term>,
    /// What holds wherever the next term is evaluated.
    pub(super) facts: Facts,
    /// Whether the terms are known to be defined, as they are if the code has evaluated them.
    is_evaluated: bool,
}

impl Premises {
    pub(super) fn of_precondition() -> Self {
        Self { terms: Vec::new(), facts: Facts::default(), is_evaluated: false }
    }

    pub(super) fn of_postcondition(facts: Facts) -> Self {
        Self { terms: Vec::new(), facts, is_evaluated: true }
    }

    /// Takes in each earlier precondition, given as its premises and its claim, that applies here.
    pub(super) fn learn(&mut self, granted: &[(Vec<Term>, Term)]) {
        for (premises, claim) in granted {
            if premises.iter().all(|premise| self.terms.contains(premise)) {
                self.facts.add(claim);
            }
        }
    }

    pub(super) fn assume(&mut self, condition: &Term) {
        for conjunct in condition.conjuncts() {
            self.protect(&conjunct);
            self.add(conjunct);
        }
    }

    /// Assumes whatever it takes to evaluate `term` next.
    pub(super) fn protect(&mut self, term: &Term) {
        match (&term.op, &term.operands[..]) {
            (Op::Binary("&&"), [left, right]) => {
                self.protect(left);
                self.protect_where(left, right);
            }
            (Op::Binary("||"), [left, right]) => {
                self.protect(left);
                self.protect_where(&left.negated(), right);
            }
            (Op::Conditional, [test, then, otherwise]) => {
                self.protect(test);
                self.protect_where(test, then);
                self.protect_where(&test.negated(), otherwise);
            }
            (_, operands) => {
                for operand in operands {
                    self.protect(operand);
                }
                if !self.is_evaluated {
                    for claim in definedness(term) {
                        self.add(claim);
                    }
                }
                self.rule_out_overflow(term);
            }
        }
    }

    fn protect_where(&mut self, test: &Term, term: &Term) {
        let mut inner = self.clone();
        inner.facts.add(test);
        inner.protect(term);
        if let Some(needed) = Term::all(&inner.terms[self.terms.len()..]) {
            self.add_unchecked(test.negated().test("||", &needed));
        }
    }

    fn rule_out_overflow(&mut self, term: &Term) {
        let (Some(whole), Some(own)) = (Range::of_type(&term.ty), self.facts.unwrapped_range(term))
        else {
            return;
        };
        if own.least < whole.least {
            self.bound(term, whole.least, false);
        }
        if own.most > whole.most {
            self.bound(term, whole.most, true);
        }
    }

    /// Assumes that an operation stays within one limit of its type.
    fn bound(&mut self, term: &Term, limit: i128, is_upper: bool) {
        let ty = if term.ty == Type::Primitive("long") { term.ty.clone() } else { INT };
        let constant = |value: i128| Term::new(Op::Integer(value as i64), [], ty.clone());
        let (within, short_of) = if is_upper { ("<=", "<") } else { (">=", ">") };
        match (&term.op, &term.operands[..]) {
            (Op::Cast, [operand]) => self.add(operand.test(within, &constant(limit))),
            (Op::Unary("-") | Op::Function(..), [operand]) => {
                self.add(operand.test("!=", &constant(-limit - 1)))
            }
            (Op::Binary("+" | "-"), [left, right]) if right.op == Op::Integer(1) => {
                self.add(left.test(short_of, &constant(limit)));
            }
            // Of Java's own value this is always true, so the facts cannot be asked about it.
            _ => self.add_unchecked(term.test(within, &constant(limit))),
        }
    }

    fn add(&mut self, premise: Term) {
        if !self.facts.prove(&premise) {
            self.facts.add(&premise);
            self.terms.push(premise);
        }
    }

    fn add_unchecked(&mut self, premise: Term) {
        if !self.terms.contains(&premise) {
            self.terms.push(premise);
        }
    }
}

/// What the outermost operation of a term needs so as not to throw.
fn definedness(term: &Term) -> Vec<Term> {
    match (&term.op, &term.operands[..]) {
        (Op::Element, [array, index]) => {
            [vec![array.not_null()], index.within(&array.length())].concat()
        }
        (Op::Method("charAt"), [string, index]) => {
            let length = Term::new(Op::Method("length"), [string.clone()], INT);
            [vec![string.not_null()], index.within(&length)].concat()
        }
        (Op::Method("equals" | "equalsIgnoreCase"), [receiver, _]) => vec![receiver.not_null()],
        (Op::Field(_) | Op::Length | Op::Method(_) | Op::Observer(_), operands) => {
            operands.iter().filter(|operand| operand.is_reference()).map(Term::not_null).collect()
        }
        (Op::Binary("/" | "%"), [_, divisor]) => vec![divisor.test("!=", &Term::int(0))],
        _ => Vec::new(),
    }
}
