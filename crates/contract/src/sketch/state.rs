//! What is known at a point of a symbolic run.

use laurel_symbolic::make::{as_int, equal, implies, quantified, within};
use laurel_symbolic::sum::{minus, shifted};
use laurel_syntax::{BindingKind, Context, Expr, ExprKind, Op, Substitution, Type, Variable};

/// A name for a value that cannot be written. Nothing that mentions it is proposed.
pub(super) const UNKNOWN: &str = "?";

#[derive(Clone, Default)]
pub(super) struct Path {
    pub(super) values: Substitution,
    pub(super) conditions: Vec<Expr>,
    pub(super) writes: Vec<Write>,
    /// Each new array, by the name that it was first given, with its lengths.
    pub(super) arrays: Vec<(String, Vec<Expr>)>,
    /// The counters of the loops that the path is inside.
    pub(super) ranges: Vec<Range>,
    /// It has gone past a loop or a call.
    pub(super) is_guess: bool,
    pub(super) end: Option<End>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum End {
    Return,
    Break,
    Continue,
}

#[derive(Clone)]
pub(super) struct Write {
    pub(super) array: Expr,
    pub(super) at: Vec<Expr>,
    pub(super) value: Expr,
}

/// What is noticed on the way, on any path.
#[derive(Clone, Default)]
pub(super) struct Notes {
    /// Conditions on the inputs without which the body is unsafe.
    pub(super) needs: Vec<Expr>,
    /// Conditions that it may need.
    pub(super) may_need: Vec<Expr>,
    /// What may hold at the end.
    pub(super) claims: Vec<Expr>,
    /// What loops test, in terms of their counters.
    pub(super) tests: Vec<(Vec<Range>, Expr)>,
}

pub(super) struct Explorer<'a, 'p> {
    pub(super) context: &'a Context<'p>,
    /// The parameters and fields that the body assigns to or into.
    pub(super) written: &'a [String],
    pub(super) notes: Notes,
    /// How many more statements may be run. Each loop is gone through several times, so without a
    /// limit the work would be exponential in the depth of a nest.
    pub(super) statements_left: usize,
}

/// The values of a counter: `low <= name < high`.
#[derive(Clone)]
pub(super) struct Range {
    pub(super) name: &'static str,
    pub(super) low: Expr,
    pub(super) high: Expr,
}

impl Range {
    pub(super) fn counter(&self) -> Expr {
        Expr::name(self.name)
    }

    pub(super) fn ends(&self) -> [Expr; 2] {
        [self.low.clone(), shifted(&self.high, -1)]
    }

    pub(super) fn is_inhabited(&self) -> Expr {
        Expr::binary(Op::Lt, &self.low, &self.high)
    }

    pub(super) fn all(&self, claim: &Expr) -> Expr {
        let bounds = within(&self.low, &self.counter(), &self.high);
        let body = match claim.kind() {
            ExprKind::Binary(Op::Implies, premise, rest) => {
                implies(&Expr::binary(Op::And, &bounds, premise), rest)
            }
            _ => implies(&bounds, claim),
        };
        quantified(BindingKind::Forall, vec![variable(self.name)], body)
    }

    pub(super) fn some(&self, claim: &Expr) -> Expr {
        let body = Expr::binary(Op::And, &within(&self.low, &self.counter(), &self.high), claim);
        quantified(BindingKind::Exists, vec![variable(self.name)], body)
    }
}

pub(super) fn variable(name: &str) -> Variable {
    Variable { name: name.to_owned(), ty: Type::Unknown }
}

/// Whether two lists of indices are the same or, if that is not plain, when they are.
pub(super) fn same_cell(a: &[Expr], b: &[Expr]) -> Result<bool, Expr> {
    let gaps: Vec<_> = a.iter().zip(b).map(|(a, b)| as_int(&minus(a, b))).collect();
    if gaps.iter().flatten().any(|gap| *gap != 0) {
        return Ok(false);
    }
    let open = a.iter().zip(b).zip(gaps).filter(|(_, gap)| gap.is_none());
    Expr::all(open.map(|((a, b), _)| equal(a, b))).map_or(Ok(true), Err)
}
