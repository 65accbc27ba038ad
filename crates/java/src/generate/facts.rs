//! What is true of every run that reaches a point, and what plainly follows from that.

use super::term::{Op, Term};
use crate::types::{INT, Type};

/// The least and the greatest value that an integer may have.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Range {
    pub(super) least: i128,
    pub(super) most: i128,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Facts(Vec<Term>);

impl Range {
    const LENGTHS: Self = Self { least: 0, most: i32::MAX as i128 };

    /// `None` unless it is an integer type.
    pub(super) fn of_type(ty: &Type) -> Option<Self> {
        let (least, most) = match ty {
            Type::Primitive("byte") => (i8::MIN.into(), i8::MAX.into()),
            Type::Primitive("short") => (i16::MIN.into(), i16::MAX.into()),
            Type::Primitive("char") => (0, u16::MAX.into()),
            Type::Primitive("int") => (i32::MIN.into(), i32::MAX.into()),
            Type::Primitive("long") => (i64::MIN.into(), i64::MAX.into()),
            _ => return None,
        };
        Some(Self { least, most })
    }

    fn covers(self, other: Self) -> bool {
        self.least <= other.least && other.most <= self.most
    }

    fn around(values: &[i128]) -> Option<Self> {
        Some(Self { least: *values.iter().min()?, most: *values.iter().max()? })
    }

    fn magnitude(self) -> i128 {
        self.least.abs().max(self.most.abs())
    }

    /// What is left of it where `value operator other` holds.
    fn narrowed(self, operator: &str, other: Self) -> Self {
        let Self { least, most } = self;
        let is_single = other.least == other.most;
        match operator {
            "<" => Self { least, most: most.min(other.most - 1) },
            "<=" => Self { least, most: most.min(other.most) },
            ">" => Self { least: least.max(other.least + 1), most },
            ">=" => Self { least: least.max(other.least), most },
            "==" => Self { least: least.max(other.least), most: most.min(other.most) },
            "!=" if is_single && least == other.least => Self { least: least + 1, most },
            "!=" if is_single && most == other.most => Self { least, most: most - 1 },
            _ => self,
        }
    }
}

impl Facts {
    pub(super) fn add(&mut self, fact: &Term) {
        for conjunct in fact.conjuncts() {
            if let Op::InstanceOf(_) = conjunct.op {
                self.add(&conjunct.operands[0].not_null());
            }
            if let (Op::Unary("!"), [inner]) = (&conjunct.op, &conjunct.operands[..])
                && let Some(size) = size_tested_by(inner)
            {
                self.add(&size.test(">", &Term::int(0)));
            }
            if !self.0.contains(&conjunct) {
                self.0.push(conjunct);
            }
        }
    }

    pub(super) fn add_all(&mut self, other: &Self) {
        for fact in &other.0 {
            self.add(fact);
        }
    }

    pub(super) fn shared_with(&self, other: &Self) -> Self {
        Self(self.0.iter().filter(|fact| other.0.contains(fact)).cloned().collect())
    }

    /// `false` means only that it does not plainly follow.
    pub(super) fn prove(&self, claim: &Term) -> bool {
        if self.0.iter().any(|fact| implies(fact, claim)) {
            return true;
        }
        match (&claim.op, &claim.operands[..]) {
            (Op::Boolean(value), _) => *value,
            (Op::Binary("&&"), [left, right]) => self.prove(left) && self.prove(right),
            (Op::Binary("||"), [left, right]) => self.prove(left) || self.prove(right),
            (Op::Binary("=="), [left, right]) if right.op == Op::Null => left.op == Op::Null,
            (Op::Binary("!="), [left, right]) if right.op == Op::Null => {
                matches!(left.op, Op::This | Op::Fresh(_) | Op::Literal("String", _))
            }
            (Op::Binary(operator), [left, right]) => {
                let (Some(left), Some(right)) = (self.range(left), self.range(right)) else {
                    return false;
                };
                match *operator {
                    "<" => left.most < right.least,
                    "<=" => left.most <= right.least,
                    ">" => left.least > right.most,
                    ">=" => left.least >= right.most,
                    "==" => left.least == left.most && left == right,
                    "!=" => left.most < right.least || left.least > right.most,
                    _ => false,
                }
            }
            _ => false,
        }
    }

    pub(super) fn is_object(&self, term: &Term) -> bool {
        self.prove(&term.not_null())
    }

    /// The values that Java may give for an integer term. `None` for any other term.
    pub(super) fn range(&self, term: &Term) -> Option<Range> {
        let whole = Range::of_type(&term.ty)?;
        // What may overflow may wrap round to any value.
        let mut range =
            self.unwrapped_range(term).filter(|own| whole.covers(*own)).unwrap_or(whole);
        for fact in &self.0 {
            let (Op::Binary(operator), [left, right]) = (&fact.op, &fact.operands[..]) else {
                continue;
            };
            let (operator, other) = match mirrored(operator) {
                Some(_) if left == term => (*operator, right),
                Some(mirror) if right == term => (mirror, left),
                _ => continue,
            };
            // The other side is bounded with hardly any facts, since those could lead back here.
            if let Some(mut bounds) = Self::default().range(other) {
                if self.0.contains(&Term::int(0).test("<=", other)) {
                    bounds.least = bounds.least.max(0);
                }
                range = range.narrowed(operator, bounds);
            }
        }
        Some(range)
    }

    /// The values of the term's last operation, if that were done with unbounded integers.
    pub(super) fn unwrapped_range(&self, term: &Term) -> Option<Range> {
        let operand = |index: usize| self.range(&term.operands[index]);
        match term.op {
            Op::Integer(value) => Range::around(&[value.into()]),
            Op::Length | Op::Method("length") | Op::Observer("length" | "size") => {
                Some(Range::LENGTHS)
            }
            Op::Cast => operand(0),
            Op::Unary("-") => operand(0).map(|own| Range { least: -own.most, most: -own.least }),
            Op::Function("Math", "abs") => {
                operand(0).map(|own| Range { least: 0, most: own.magnitude() })
            }
            Op::Function("Math", name @ ("min" | "max")) => {
                let (left, right) = (operand(0)?, operand(1)?);
                let pick = if name == "min" { i128::min } else { i128::max };
                Range::around(&[pick(left.least, right.least), pick(left.most, right.most)])
            }
            Op::Conditional => {
                let (then, otherwise) = (operand(1)?, operand(2)?);
                Range::around(&[then.least, then.most, otherwise.least, otherwise.most])
            }
            Op::Binary(operator) => arithmetic(operator, operand(0)?, operand(1)?),
            _ => None,
        }
    }
}

/// The length or the size that a call of `isEmpty` is about.
fn size_tested_by(test: &Term) -> Option<Term> {
    let op = match test.op {
        Op::Method("isEmpty") => Op::Method("length"),
        Op::Observer("isEmpty") => Op::Observer("size"),
        _ => return None,
    };
    Some(Term::new(op, test.operands.clone(), INT))
}

fn arithmetic(operator: &str, left: Range, right: Range) -> Option<Range> {
    let at_corners = |apply: fn(i128, i128) -> i128| {
        let corners =
            [left.least, left.most].map(|a| [right.least, right.most].map(|b| apply(a, b)));
        Range::around(corners.as_flattened())
    };
    match operator {
        "+" => at_corners(|a, b| a + b),
        "-" => at_corners(|a, b| a - b),
        "*" => at_corners(|a, b| a * b),
        "/" if right.least > 0 && right.most > 0 => at_corners(|a, b| a / b),
        "/" => Range::around(&[-left.magnitude(), left.magnitude()]),
        "%" => {
            let limit = (right.magnitude() - 1).max(0);
            Range::around(&[if left.least < 0 { -limit } else { 0 }, limit])
        }
        "&" if right.least >= 0 => Range::around(&[0, right.most]),
        _ => None,
    }
}

/// The comparison that says the same with its sides swapped. `None` for any other operator.
fn mirrored(operator: &str) -> Option<&'static str> {
    Some(match operator {
        "<" => ">",
        ">" => "<",
        "<=" => ">=",
        ">=" => "<=",
        "==" => "==",
        "!=" => "!=",
        _ => return None,
    })
}

/// As `a < b` does `b >= a`.
fn implies(fact: &Term, claim: &Term) -> bool {
    let (Op::Binary(known), Op::Binary(wanted)) = (&fact.op, &claim.op) else {
        return fact == claim;
    };
    let Some(mirror) = mirrored(wanted) else { return fact == claim };
    let follows = |wanted: &str| {
        *known == wanted || matches!((*known, wanted), ("<", "<=" | "!=") | (">", ">=" | "!="))
    };
    (follows(wanted) && fact.operands == claim.operands)
        || (follows(mirror) && fact.operands.iter().eq(claim.operands.iter().rev()))
}
