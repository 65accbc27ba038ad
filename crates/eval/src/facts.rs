//! A run's calculations as claims for Dafny. The solver unfolds a function only so often, compares
//! collections only when asked to, and tries a quantifier only on terms that it has seen.

use laurel_symbolic::make;
use laurel_syntax::{Expr, ExprKind, Op, Symbol};

use crate::notation::Notation;
use crate::record::Fact;
use crate::value::Value;

impl Notation<'_> {
    /// The claims that lead up to a fact, and then the fact itself. `inputs` are variables that
    /// are in scope, with their values.
    pub(crate) fn claims(&self, fact: &Fact, inputs: &[(Expr, Value)]) -> Vec<Expr> {
        match fact {
            Fact::Operation(expr, operands, result) => {
                let mut claims = Vec::new();
                if let (ExprKind::Binary(op, ..), [left, right]) = (expr.kind(), &operands[..]) {
                    if left.has_reference() || right.has_reference() {
                        return claims;
                    }
                    if op.is_comparison() {
                        self.tell_apart(left, right, &mut claims);
                    }
                }
                let with_input = || self.operation_on_input(expr, operands, result, inputs);
                claims.extend(self.operation(expr, operands, result).or_else(with_input));
                claims
            }
            Fact::Call { callee, this, arguments, result } => {
                let program = self.machine.program;
                let is_generic = !program[*callee].item.type_parameters.is_empty();
                let call = || {
                    let function = match this {
                        Some(this) if shows_type(self, this) => {
                            make::field(&self.write(this)?, &program[*callee].item.name)
                        }
                        Some(_) => return None,
                        None => program.path_to(self.member, Symbol::Decl(*callee))?,
                    };
                    let is_plain = !is_generic || arguments.iter().any(|it| shows_type(self, it));
                    let arguments = self.operands(arguments).filter(|_| is_plain)?;
                    self.equation(ExprKind::Call(function, arguments).into(), result)
                };
                call().into_iter().collect()
            }
        }
    }

    fn operation(&self, expr: &Expr, operands: &[Value], result: &Value) -> Option<Expr> {
        let is_binary = matches!(expr.kind(), ExprKind::Binary(..));
        let telling = if is_binary { operands } else { &operands[..1] };
        if !telling.iter().any(|operand| shows_type(self, operand)) {
            return None;
        }
        let mut written = self.operands(operands)?.into_iter();
        self.equation(expr.map(|child| written.next().unwrap_or_else(|| child.clone())), result)
    }

    /// `[][0..]` has no type, but the same with an input that is empty in its place has.
    fn operation_on_input(
        &self,
        expr: &Expr,
        operands: &[Value],
        result: &Value,
        inputs: &[(Expr, Value)],
    ) -> Option<Expr> {
        let (input, _) = inputs.iter().find(|(_, value)| *value == operands[0])?;
        let mut written = [input.clone()].into_iter().chain(self.operands(&operands[1..])?);
        self.equation(expr.map(|child| written.next().unwrap_or_else(|| child.clone())), result)
    }

    /// A lambda that is written twice is not known to be the same function.
    fn operands(&self, values: &[Value]) -> Option<Vec<Expr>> {
        let write = |value: &Value| {
            self.write(value).filter(|_| !value.has(&|it| matches!(it, Value::Function(_))))
        };
        values.iter().map(write).collect()
    }

    fn equation(&self, expr: Expr, value: &Value) -> Option<Expr> {
        Some(match value {
            Value::Bool(true) => expr,
            Value::Bool(false) => make::not(&expr),
            _ => make::equal(&expr, &self.operands(std::slice::from_ref(value))?[0]),
        })
    }

    /// Adds claims that name a point at which two values differ.
    fn tell_apart(&self, left: &Value, right: &Value, claims: &mut Vec<Expr>) {
        let hole = Expr::name("_");
        let (index, is_in) = (make::index(&hole, &hole), Expr::binary(Op::In, &hole, &hole));
        let mut state = |expr: &Expr, operands: [&Value; 2], result: Value| {
            claims.extend(self.operation(expr, &operands.map(Value::clone), &result));
        };
        let mut differing =
            left.inner().into_iter().zip(right.inner()).enumerate().filter(|(_, (a, b))| a != b);
        let mut members = left.inner().into_iter().chain(right.inner());
        let count = |whole: &Value, member: &Value| {
            whole.members().unwrap_or_default().iter().filter(|it| *it == member).count()
        };
        let inner = match (left, right) {
            (Value::Seq(_), Value::Seq(_)) => differing.next().map(|(at, (a, b))| {
                state(&index, [left, &Value::Int(at as i128)], a.clone());
                state(&index, [right, &Value::Int(at as i128)], b.clone());
                (a, b)
            }),
            (Value::Data(_, a, _), Value::Data(_, b, _)) if a != b => None,
            (Value::Data(..), Value::Data(..)) | (Value::Tuple(_), Value::Tuple(_)) => {
                differing.next().map(|(_, pair)| pair)
            }
            (Value::Multiset(_), Value::Multiset(_)) => {
                if let Some(member) = members.find(|it| count(left, it) != count(right, it)) {
                    for whole in [left, right] {
                        state(&index, [whole, member], Value::Int(count(whole, member) as i128));
                    }
                }
                None
            }
            (Value::Set(_), Value::Set(_)) | (Value::Map(_), Value::Map(_)) => {
                for member in members.filter(|it| count(left, it) != count(right, it)) {
                    for whole in [left, right] {
                        state(&is_in, [member, whole], Value::Bool(count(whole, member) > 0));
                    }
                }
                let (Value::Map(a), Value::Map(b)) = (left, right) else { return };
                let key = a.keys().find(|key| b.get(key).is_some_and(|value| *value != a[key]));
                key.map(|key| {
                    state(&index, [left, key], a[key].clone());
                    state(&index, [right, key], b[key].clone());
                    (&a[key], &b[key])
                })
            }
            _ => None,
        };
        if let Some((a, b)) = inner {
            self.tell_apart(a, b, claims);
        }
    }
}

/// Whether Dafny can tell the type of a value from its text, which it cannot for `[]` or `Nil`.
fn shows_type(notation: &Notation<'_>, value: &Value) -> bool {
    match value {
        Value::Data(id, ..) if notation.machine.program[*id].item.type_parameters.is_empty() => {
            true
        }
        Value::Tuple(parts) => parts.iter().all(|part| shows_type(notation, part)),
        Value::Seq(_) | Value::Set(_) | Value::Multiset(_) | Value::Map(_) | Value::Data(..) => {
            value.inner().into_iter().any(|part| shows_type(notation, part))
        }
        Value::Null | Value::Function(_) => false,
        _ => true,
    }
}
