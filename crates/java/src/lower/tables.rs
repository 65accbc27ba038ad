//! The values of a recursive function of one small number.
//!
//! That such a function does not overflow is seldom inductive: it just happens to be so up to the
//! bound in its precondition. So its values are worked out here and become a postcondition, which
//! Dafny checks, and which lets the solver go through the cases with no nonlinear arithmetic.

use std::collections::{BTreeMap, HashMap};

use laurel_symbolic::make::{as_int, equal, implies, int, within};
use laurel_syntax::{Expr, ExprKind, Literal, Op};

use super::names;
use super::routine::Routine;
use super::steps::{Action, Source, Step};
use super::types::any;

const LARGEST_BOUND: i128 = 100;

pub(super) struct Table {
    pub(super) claim: Expr,
    /// Whether it seems to cover all that the precondition admits, so that callers need no more.
    pub(super) is_whole: bool,
}

/// Works out integers, and truth values as 0 and 1.
struct Calculator<'a> {
    function: &'a str,
    known: BTreeMap<i128, i128>,
    variables: HashMap<String, i128>,
}

/// `name` is the function's in Dafny.
pub(super) fn table(name: &str, routine: &Routine) -> Option<Table> {
    let [(parameter, _)] = &routine.signature.parameters[..] else { return None };
    let steps = routine.as_expression().filter(|_| routine.is_recursive)?;
    routine.signature.result.ty.width()?;
    let required = Expr::all(routine.contract.requires.iter().map(|clause| clause.claim.clone()))?;
    let bound = required.descendants().filter_map(as_int).max()?;
    if !(2..=LARGEST_BOUND).contains(&bound) {
        return None;
    }
    let mut calculator =
        Calculator { function: name, known: BTreeMap::new(), variables: HashMap::new() };
    let mut is_whole = true;
    for argument in -1..=bound + 1 {
        calculator.variables = HashMap::from([(parameter.clone(), argument)]);
        if calculator.value(&required)? == 0 {
            continue;
        }
        if (0..=bound).contains(&argument) {
            let result = calculator.run(steps)??;
            calculator.known.insert(argument, result);
        } else {
            is_whole = false;
        }
    }
    let (own, result) = (Expr::name(parameter), Expr::name(names::RESULT));
    let rows = any(calculator.known.iter().map(|(argument, value)| {
        Expr::binary(Op::And, &equal(&own, &int(*argument)), &equal(&result, &int(*value)))
    }));
    let claim =
        if is_whole { rows } else { implies(&within(&int(0), &own, &int(bound + 1)), &rows) };
    Some(Table { claim, is_whole })
}

impl Calculator<'_> {
    /// What the steps return, if they do. `None` if that cannot be worked out.
    fn run(&mut self, steps: &[Step]) -> Option<Option<i128>> {
        for step in steps {
            let inner = match &step.action {
                Action::Declare(variable, Some(Source::Value(value))) => {
                    self.variables.insert(variable.name.clone(), self.value(value)?);
                    continue;
                }
                Action::Assign(targets, Source::Value(value)) => {
                    self.variables.insert(targets[0].as_name()?.to_owned(), self.value(value)?);
                    continue;
                }
                Action::Return(Some(value), None) => return self.value(value).map(Some),
                Action::If(test, then, _) if self.value(test)? != 0 => then,
                Action::If(_, _, inner) | Action::Block(_, inner) => inner,
                _ => continue,
            };
            if let Some(result) = self.run(inner)? {
                return Some(Some(result));
            }
        }
        Some(None)
    }

    fn value(&self, expr: &Expr) -> Option<i128> {
        match expr.kind() {
            ExprKind::Name(name) => self.variables.get(name).copied(),
            ExprKind::Literal(Literal::Bool(value)) => Some(i128::from(*value)),
            ExprKind::Not(inner) => Some(1 - self.value(inner)?),
            ExprKind::If(test, then, otherwise) => {
                self.value(if self.value(test)? == 0 { otherwise } else { then })
            }
            ExprKind::Binary(op, left, right) => match (op, self.value(left)?) {
                (Op::And, 0) => Some(0),
                (Op::Or, 1) | (Op::Implies, 0) => Some(1),
                (Op::And | Op::Or | Op::Implies, _) => self.value(right),
                (op, left) => operation(*op, left, self.value(right)?),
            },
            ExprKind::Call(callee, arguments) => {
                let values: Option<Vec<i128>> =
                    arguments.iter().map(|argument| self.value(argument)).collect();
                match (callee.as_name()?, &values?[..]) {
                    (name, [argument]) if name == self.function => {
                        self.known.get(argument).copied()
                    }
                    ("Div'" | "Quotient'", [left, right]) => left.checked_div(*right),
                    ("Rem'", [left, right]) => left.checked_rem(*right),
                    _ => None,
                }
            }
            _ => as_int(expr),
        }
    }
}

fn operation(op: Op, left: i128, right: i128) -> Option<i128> {
    let truth = |holds: bool| Some(i128::from(holds));
    match op {
        Op::Add => left.checked_add(right),
        Op::Sub => left.checked_sub(right),
        Op::Mul => left.checked_mul(right),
        Op::Div => left.checked_div_euclid(right),
        Op::Mod => left.checked_rem_euclid(right),
        Op::Eq => truth(left == right),
        Op::Ne => truth(left != right),
        Op::Lt => truth(left < right),
        Op::Le => truth(left <= right),
        Op::Gt => truth(left > right),
        Op::Ge => truth(left >= right),
        _ => None,
    }
}
