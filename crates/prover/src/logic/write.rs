//! From terms back to Dafny's expressions, as the member would write them.

use laurel_symbolic::make::{self, field, unwritable};
use laurel_syntax::{Collection, DeclId, Expr, ExprKind, Literal, Op, Substitution, Symbol};

use super::{Head, Polynomial, Term, Theory};

impl Theory<'_> {
    pub(crate) fn write(&self, term: &Term) -> Expr {
        let all = |terms: &[Term]| terms.iter().map(|inner| self.write(inner)).collect::<Vec<_>>();
        let at = |index: usize| self.write(&term[index]);
        // An array is indexed and sliced as it is.
        let base =
            || self.write(if term[0].head() == Head::Elements { &term[0][0] } else { &term[0] });
        let constructor =
            |datatype: DeclId, index: usize| &self.program[datatype].constructors()[index];
        match term.head() {
            Head::Variable(index) => Expr::name(self.variable(index).name),
            Head::Parameter(index) => Expr::name(Self::hole(index)),
            Head::Bool(value) => ExprKind::Literal(Literal::Bool(value)).into(),
            Head::Int(value) => make::int(value.into()),
            Head::Constructor(datatype, index) => {
                let name = self.path(Symbol::Constructor(datatype, index));
                if term.arguments().is_empty() {
                    name
                } else {
                    ExprKind::Call(name, all(term.arguments())).into()
                }
            }
            Head::Is(datatype, index) => {
                field(&at(0), format!("{}?", constructor(datatype, index).name))
            }
            Head::Field(datatype, index, which) => {
                field(&at(0), &constructor(datatype, index).fields[which].name)
            }
            Head::Tuple => ExprKind::Tuple(all(term.arguments())).into(),
            Head::Component(index) => field(&at(0), index.to_string()),
            Head::Call(function) => self.write_call(function, all(term.arguments())),
            Head::Apply => ExprKind::Call(at(0), all(&term.arguments()[1..])).into(),
            Head::If => match (term[1].as_bool(), term[2].as_bool()) {
                (_, Some(false)) => Expr::binary(Op::And, &at(0), &at(1)),
                (Some(true), _) => Expr::binary(Op::Or, &at(0), &at(2)),
                (_, Some(true)) => make::implies(&at(0), &at(1)),
                _ => ExprKind::If(at(0), at(1), at(2)).into(),
            },
            Head::Not if term[0].head() == Head::AtMost => {
                self.comparison(&Polynomial::difference(&term[0][0], &term[0][1]).shifted(-1))
            }
            Head::Not => make::not(&at(0)),
            Head::Equal => make::equal(&at(0), &at(1)),
            Head::AtMost => self.comparison(&Polynomial::difference(&term[1], &term[0])),
            Head::Add => self.sum(term.arguments()),
            Head::Multiply => chain(Op::Mul, all(term.arguments())),
            Head::Display => ExprKind::Display(Collection::Seq, all(term.arguments())).into(),
            Head::Concatenate => chain(Op::Add, all(term.arguments())),
            Head::Length if term[0].head() == Head::Elements => field(&base(), "Length"),
            Head::Length => make::size(&at(0)),
            Head::Index => make::index(&base(), &at(1)),
            Head::Take => ExprKind::Slice(base(), None, Some(at(1))).into(),
            Head::Drop => match base().kind() {
                ExprKind::Slice(inner, None, to) => {
                    ExprKind::Slice(inner.clone(), Some(at(1)), to.clone()).into()
                }
                _ => ExprKind::Slice(base(), Some(at(1)), None).into(),
            },
            Head::Elements => ExprKind::Slice(at(0), None, None).into(),
            Head::Other(index) => {
                let holes: Substitution =
                    (0..).map(Self::hole).zip(all(term.arguments())).collect();
                self.template(index).substitute(&holes)
            }
        }
    }

    pub(crate) fn path(&self, symbol: Symbol) -> Expr {
        self.program.path_to(self.member, symbol).unwrap_or_else(unwritable)
    }

    /// A call of a function or a lemma. Any receiver is the first of `arguments`.
    pub(crate) fn write_call(&self, callee: DeclId, mut arguments: Vec<Expr>) -> Expr {
        let name = &self.program[callee].item.name;
        let callee = match self.program.receiver_of(callee).map(|_| arguments.remove(0)) {
            Some(receiver) if receiver.as_name() == Some("this") => Expr::name(name),
            Some(receiver) => field(&receiver, name),
            None => self.path(Symbol::Decl(callee)),
        };
        ExprKind::Call(callee, arguments).into()
    }

    /// `0 <= surplus`, with no minus sign.
    fn comparison(&self, surplus: &Polynomial) -> Expr {
        let is_strict = surplus.constant_part() == -1;
        let (high, low) = surplus.clone().shifted(is_strict.into()).sides();
        match (is_strict, matches!(low.head(), Head::Int(_))) {
            (true, true) => Expr::binary(Op::Gt, &self.write(&high), &self.write(&low)),
            (false, true) => Expr::binary(Op::Ge, &self.write(&high), &self.write(&low)),
            (true, false) => Expr::binary(Op::Lt, &self.write(&low), &self.write(&high)),
            (false, false) => Expr::binary(Op::Le, &self.write(&low), &self.write(&high)),
        }
    }

    fn sum(&self, summands: &[Term]) -> Expr {
        let is_negative = |summand: &&Term| {
            let first = if summand.head() == Head::Multiply { &summand[0] } else { *summand };
            matches!(first.head(), Head::Int(..0))
        };
        let (negative, positive): (Vec<&Term>, Vec<&Term>) = summands.iter().partition(is_negative);
        let mut sum =
            chain(Op::Add, positive.into_iter().map(|summand| self.write(summand)).collect());
        for summand in negative {
            sum = make::sub(&sum, &self.write(&Polynomial::of(summand).negated().term()));
        }
        sum
    }
}

fn chain(op: Op, operands: Vec<Expr>) -> Expr {
    operands
        .into_iter()
        .reduce(|left, right| Expr::binary(op, &left, &right))
        .unwrap_or_else(|| make::int(0))
}
