//! The types of operators, and of JML's own expressions.

use super::{Checker, FlawClass, spelling};
use crate::ast::{TypeName, Variable};
use crate::expr::{Expr, Kind, RESULT};
use crate::types::{BOOLEAN, INT, Type, primitive};

/// Words that JML has, and that are not checked here.
#[rustfmt::skip]
const UNCHECKED: [&str; 17] = [
    "\\nothing", "\\everything", "\\not_specified", "\\same", "\\elemtype", "\\typeof", "\\reach",
    "\\invariant_for", "\\static_invariant_for", "\\is_initialized", "\\lockset", "\\max",
    "\\only_assigned", "\\erasure", "\\exception", "\\java_math", "\\bigint_math",
];

impl Checker<'_> {
    pub(crate) fn type_of(&mut self, expr: &Expr) -> Type {
        let operands = &expr.operands[..];
        match &expr.kind {
            Kind::Literal("null", _) => Type::Null,
            Kind::Literal(ty, _) => primitive(ty).unwrap_or_else(|| self.project.known(ty)),
            Kind::Name(word) | Kind::Call(word) if word.starts_with('\\') => self.jml(word, expr),
            Kind::Name(_) | Kind::Field(_) | Kind::Call(_) | Kind::Send(_) => self.value(expr),
            Kind::Index => {
                let array = self.type_of(&operands[0]);
                self.expect(&operands[1], &Type::Primitive("\\bigint"));
                match array {
                    Type::Array(element) => *element,
                    other => self.mismatch(&other, "an array", Some(false)),
                }
            }
            Kind::Unary("!") => self.expect(&operands[0], &BOOLEAN),
            Kind::Unary(_) => {
                let ty = self.type_of(&operands[0]);
                self.project
                    .promoted(&ty, &INT)
                    .unwrap_or_else(|| self.mismatch(&ty, "a number", Some(false)))
            }
            Kind::Binary(operator) => {
                let (left, right) = (self.type_of(&operands[0]), self.type_of(&operands[1]));
                self.binary(operator, &left, &right)
            }
            Kind::Assign(_) | Kind::Postfix(_) => self.error(
                FlawClass::Impurity,
                "A clause cannot assign. To compare, write `==`.".to_owned(),
            ),
            Kind::Conditional => self.conditional(operands),
            Kind::Cast(ty) | Kind::InstanceOf(ty) => {
                let (own, wanted) = (self.type_of(&operands[0]), self.named_type(ty));
                let is_cast = matches!(expr.kind, Kind::Cast(_));
                let fits = if own.is_primitive() && !is_cast {
                    Some(false)
                } else {
                    self.project.are_comparable(&own, &wanted)
                };
                self.mismatch(&own, &format!("something that can be a `{ty}`"), fits);
                if is_cast { wanted } else { BOOLEAN }
            }
            Kind::New { ty, .. } => {
                for operand in operands {
                    self.type_of(operand);
                }
                self.named_type(ty)
            }
            Kind::ClassLiteral => self.project.known("Class"),
            Kind::Quantified(word, variables) => self.quantified(word, variables, operands),
            Kind::Function => self.cannot_check("it has a lambda or a method reference".to_owned()),
            Kind::Opaque(what) => self.cannot_check(format!("it has {what}")),
        }
    }

    pub(super) fn expect(&mut self, expr: &Expr, wanted: &Type) -> Type {
        let ty = self.type_of(expr);
        let name = if *wanted == BOOLEAN { "a `boolean`" } else { "an integer" };
        self.mismatch(&ty, name, self.project.fits(&ty, wanted));
        wanted.clone()
    }

    fn mismatch(&mut self, found: &Type, wanted: &str, fits: Option<bool>) -> Type {
        let message =
            format!("There is a `{}` where {wanted} is needed.", self.project.show(found));
        self.judge(if *found == Type::Unknown { None } else { fits }, message)
    }

    /// Notes the `message` if the answer is no, and that it is not known if it is not.
    fn judge(&mut self, answer: Option<bool>, message: String) -> Type {
        match answer {
            Some(false) => self.error(FlawClass::MismatchedTypes, message),
            None if !self.has_lost_a_type() => {
                self.cannot_check("the type of one of its parts is not known".to_owned())
            }
            _ => Type::Unknown,
        }
    }

    fn named_type(&mut self, name: &TypeName) -> Type {
        match self.resolve(name) {
            Type::Foreign(name) if !self.is_imported(&name) => {
                self.cannot_check(format!("`{name}` is not in the project"))
            }
            ty => ty,
        }
    }

    fn binary(&mut self, operator: &str, left: &Type, right: &Type) -> Type {
        let project = self.project;
        let are_both = |is: &dyn Fn(&Type) -> bool| is(left) && is(right);
        let are_boolean = are_both(&|ty| project.unboxed(ty) == Some("boolean"));
        let (number, are_integral) =
            (project.promoted(left, right), are_both(&|ty| project.is_integral(ty)));
        let text = project.known("String");
        let is_void = [left, right].contains(&&Type::Primitive("void"));
        let (fits, ty) = match operator {
            "==" | "!=" => (project.are_comparable(left, right), BOOLEAN),
            "<" | "<=" | ">" | ">=" => (Some(number.is_some()), BOOLEAN),
            "<:" => (None, BOOLEAN),
            "+" if [left, right].contains(&&text) => (Some(!is_void), text),
            "+" | "-" | "*" | "/" | "%" => {
                (Some(number.is_some()), number.unwrap_or(Type::Unknown))
            }
            "&" | "|" | "^" if are_boolean => (Some(true), BOOLEAN),
            "&" | "|" | "^" | "<<" | ">>" | ">>>" => {
                (Some(are_integral), number.unwrap_or(Type::Unknown))
            }
            _ => (Some(are_boolean), BOOLEAN),
        };
        let is_known = are_both(&|ty| *ty != Type::Unknown);
        let (left, right) = (project.show(left), project.show(right));
        self.judge(
            fits.filter(|fits| *fits || is_known),
            format!("`{operator}` cannot take a `{left}` and a `{right}`."),
        );
        ty
    }

    fn conditional(&mut self, operands: &[Expr]) -> Type {
        self.expect(&operands[0], &BOOLEAN);
        let (project, left, right) =
            (self.project, self.type_of(&operands[1]), self.type_of(&operands[2]));
        let (boxed_left, boxed_right) = (project.boxed(&left), project.boxed(&right));
        match project.promoted(&left, &right) {
            _ if left == right => left,
            Some(number) => number,
            None if project.fits(&boxed_left, &boxed_right) == Some(true) => boxed_right,
            None if project.fits(&boxed_right, &boxed_left) == Some(true) => boxed_left,
            None if left.is_primitive() || right.is_primitive() => {
                if [&left, &right].contains(&&Type::Unknown) {
                    Type::Unknown
                } else {
                    project.known("Object")
                }
            }
            None => Type::Unknown,
        }
    }

    fn quantified(&mut self, word: &str, variables: &[Variable], operands: &[Expr]) -> Type {
        let outer = self.variables.len();
        for variable in variables {
            if self.variables.iter().any(|(name, _)| *name == variable.name) {
                self.error(
                    FlawClass::Misplaced,
                    format!("There is already a variable `{}`.", variable.name),
                );
            }
            self.named_type(&variable.ty);
            self.declare(variable);
        }
        self.expect(&operands[0], &BOOLEAN);
        let ty = match word {
            "\\forall" | "\\exists" => self.expect(&operands[1], &BOOLEAN),
            "\\num_of" => {
                self.expect(&operands[1], &BOOLEAN);
                Type::Primitive("long")
            }
            _ => self.type_of(&Expr::new(Kind::Unary("+"), [operands[1].clone()])),
        };
        self.variables.truncate(outer);
        ty
    }

    fn jml(&mut self, word: &str, expr: &Expr) -> Type {
        let result = self.method().result.as_ref().filter(|ty| ty.name != "void");
        let arguments = &expr.operands[..];
        match (word, arguments) {
            ("\\result", []) => match result {
                _ if !self.is_postcondition => self.error(
                    FlawClass::MisusedResult,
                    "A precondition cannot speak of `\\result`.".to_owned(),
                ),
                _ if self.is_under_old => self.error(
                    FlawClass::MisusedResult,
                    "There is no `\\result` yet under `\\old`.".to_owned(),
                ),
                Some(ty) => self.resolve(ty),
                None => self.error(
                    FlawClass::MisusedResult,
                    format!("`{}` has no result.", self.method().name),
                ),
            },
            ("\\old" | "\\pre" | "\\fresh", _) if !self.is_postcondition => {
                self.error(FlawClass::Misplaced, format!("A precondition cannot have `{word}`."))
            }
            ("\\old" | "\\pre", [inner]) => {
                let was_under_old = std::mem::replace(&mut self.is_under_old, true);
                let ty = self.type_of(inner);
                self.is_under_old = was_under_old;
                ty
            }
            ("\\fresh" | "\\nonnullelements", [_, ..]) => {
                for argument in arguments {
                    let ty = self.type_of(argument);
                    match word {
                        "\\fresh" => self.mismatch(&ty, "an object", Some(!ty.is_primitive())),
                        _ => self.mismatch(&ty, "an array", Some(matches!(ty, Type::Array(_)))),
                    };
                }
                BOOLEAN
            }
            _ if UNCHECKED.contains(&word) || (word, arguments.len()) == ("\\old", 2) => {
                self.cannot_check(format!("it has `{word}`"))
            }
            ("\\old" | "\\pre" | "\\fresh" | "\\nonnullelements", _) => {
                self.error(FlawClass::Syntax, format!("`{word}` takes an expression in brackets."))
            }
            _ => {
                let meant = spelling::jml_word(word);
                let is_result = meant == Some(RESULT) || word == RESULT;
                let class = if is_result { FlawClass::MisusedResult } else { FlawClass::Syntax };
                self.error(class, format!("JML has no `{word}`."));
                // `\resultSet` may have been meant for a variable `resultSet`.
                let plain = self
                    .variables
                    .iter()
                    .map(|(name, _)| name.as_str())
                    .find(|name| *name == &word[1..]);
                let better = plain.or(meant).map(str::to_owned);
                self.offer(better.map(|better| super::Fix::Replace(expr.at, better)));
                Type::Unknown
            }
        }
    }
}
