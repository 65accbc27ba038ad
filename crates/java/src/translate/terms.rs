//! JML expressions as Dafny's. `Err` names what is outside the subset.

use serde::{Deserialize, Serialize};

use super::nullability::Origin;
use crate::ast::Variable;
use crate::check::Checker;
use crate::expr::{Expr, Kind, RESULT};
use crate::types::Type;

#[rustfmt::skip]
const RANGES: [(&str, &str, i64, i64); 5] = [
    ("byte", "Byte", i8::MIN as i64, i8::MAX as i64),
    ("short", "Short", i16::MIN as i64, i16::MAX as i64),
    ("char", "Character", 0, u16::MAX as i64),
    ("int", "Integer", i32::MIN as i64, i32::MAX as i64),
    ("long", "Long", i64::MIN, i64::MAX),
];

type Term = Result<String, String>;

/// Something that the clauses name, and whose value they leave open.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Symbol {
    pub(super) text: String,
    pub(super) sort: Sort,
    /// Whether it is the value after the call, as opposed to that on entry.
    pub(super) is_outcome: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Sort {
    Boolean,
    /// With its least and greatest values.
    Integer(i64, i64),
    /// Which object a reference is: a number, and 0 for null.
    Identity,
    /// What an array or a string holds.
    List(Box<Sort>),
}

pub(super) struct Terms<'p> {
    checker: Checker<'p>,
    may_write: bool,
    /// The variable `v0` stands for the first, and so on.
    pub(super) symbols: Vec<Symbol>,
    /// The symbols that hold references, by position, each with its declaration.
    references: Vec<(usize, Origin)>,
    bound: Vec<String>,
}

impl Sort {
    pub(super) fn in_dafny(&self) -> String {
        match self {
            Self::Boolean => "bool".to_owned(),
            Self::Integer(..) => "int".to_owned(),
            Self::Identity => "nat".to_owned(),
            Self::List(element) => format!("seq<{}>", element.in_dafny()),
        }
    }

    fn of(ty: &Type) -> Result<Self, String> {
        match ty {
            Type::Primitive("boolean") => Ok(Self::Boolean),
            Type::Primitive(name) => {
                let range = RANGES.iter().find(|(own, ..)| *own == *name);
                range
                    .map(|&(_, _, least, most)| Self::Integer(least, most))
                    .ok_or_else(|| format!("a `{name}`"))
            }
            _ => Ok(Self::Identity),
        }
    }

    /// What holds of any value of this sort.
    fn bounds(&self, term: &str) -> Option<String> {
        match self {
            Self::Integer(least, most) => Some(format!("{least} <= {term} <= {most}")),
            Self::List(element) => {
                let each = element.bounds(&format!("{term}[k]"));
                let each =
                    each.map(|bounds| format!(" && forall k :: 0 <= k < |{term}| ==> {bounds}"));
                Some(format!("|{term}| <= {}{}", i32::MAX, each.unwrap_or_default()))
            }
            Self::Boolean | Self::Identity => None,
        }
    }
}

impl<'p> Terms<'p> {
    pub(super) fn new(checker: Checker<'p>, may_write: bool) -> Self {
        Self { checker, may_write, symbols: Vec::new(), references: Vec::new(), bound: Vec::new() }
    }

    /// What Java itself promises of the symbols on entry, or of those after the call.
    pub(super) fn background(&self, is_outcome: bool) -> Vec<String> {
        let all =
            || self.symbols.iter().enumerate().map(|(index, symbol)| (format!("v{index}"), symbol));
        let identity = |of: &Symbol| {
            all()
                .find(|(_, other)| other.sort == Sort::Identity && other.text == of.text)
                .map(|(name, _)| name)
        };
        let mut facts = Vec::new();
        for (name, symbol) in all().filter(|(_, symbol)| symbol.is_outcome == is_outcome) {
            facts.extend(symbol.sort.bounds(&name));
            if symbol.text == "this" {
                facts.push(format!("{name} != 0"));
            }
            let lists = all().filter(|(other_name, other)| {
                matches!(other.sort, Sort::List(_))
                    && other.sort == symbol.sort
                    && *other_name != name
            });
            for (other_name, other) in lists.filter(|(_, other)| is_outcome || !other.is_outcome) {
                let is_parameter = self.is_parameter(&symbol.text);
                if is_parameter && other.text == format!("\\old({})", symbol.text) {
                    facts.push(format!("|{name}| == |{other_name}|"));
                } else if (!self.may_write || other.is_outcome == is_outcome)
                    && let Some((a, b)) = identity(symbol).zip(identity(other))
                {
                    facts.push(format!("{a} == {b} ==> {name} == {other_name}"));
                }
            }
        }
        facts
    }

    /// For each reference that the clauses name, its declaration, whether it is an outcome, and the
    /// claim that it is not null. Of an array the claim covers the elements too.
    pub(super) fn non_null_claims(&self) -> Vec<(&Origin, bool, String)> {
        let mut claims = Vec::new();
        for (index, origin) in &self.references {
            let Symbol { sort, is_outcome, .. } = &self.symbols[*index];
            let claim = match sort {
                Sort::Identity => format!("v{index} != 0"),
                _ => format!("forall k :: 0 <= k < |v{index}| ==> v{index}[k] != 0"),
            };
            if !(*is_outcome && matches!(origin, Origin::Parameter(_))) {
                claims.push((origin, *is_outcome, claim));
            }
        }
        claims
    }

    /// `None` where it is declared nullable for both contracts, or has no declaration.
    fn origin(&mut self, expr: &Expr) -> Option<Origin> {
        let (project, parameters) = (self.checker.project, &self.checker.method().parameters);
        if expr.as_name() == Some(RESULT) {
            return Some(Origin::Result);
        }
        if let Some(index) = parameters.iter().position(|own| expr.as_name() == Some(&own.name)) {
            return Some(Origin::Parameter(index));
        }
        let member = self.checker.member(expr).ok()?;
        let is_nullable = project.is_nullable(member.owner, member.modifiers);
        (!is_nullable).then(|| Origin::Member(project.member_title(member.owner, member.name)))
    }

    /// That a reference is not null, and whether that is a claim about the outcome.
    pub(super) fn is_object(&mut self, expr: &Expr) -> Option<(bool, String)> {
        let is_result = expr.as_name() == Some(RESULT);
        expr.as_name().filter(|name| is_result || self.is_parameter(name))?;
        if self.checker.type_of(expr).is_primitive() {
            return None;
        }
        Some((is_result, format!("{} != 0", self.term(expr, is_result).ok()?)))
    }

    fn is_parameter(&self, name: &str) -> bool {
        self.checker.method().parameters.iter().any(|parameter| parameter.name == name)
    }

    /// `is_after` in a postcondition, outside `\old`.
    pub(super) fn term(&mut self, expr: &Expr, is_after: bool) -> Term {
        /// Some operators repeat an operand, so nesting them multiplies the size.
        const MOST_BYTES: usize = 100_000;
        let term = self.spell_out(expr, is_after)?;
        if term.len() > MOST_BYTES {
            Err("an expression of this size".to_owned())
        } else {
            Ok(term)
        }
    }

    fn spell_out(&mut self, expr: &Expr, is_after: bool) -> Term {
        let (operands, text) = (&expr.operands[..], self.checker.project.known("String"));
        let types: Vec<Type> = match expr.kind {
            Kind::Quantified(..) => Vec::new(),
            _ => operands.iter().map(|operand| self.checker.type_of(operand)).collect(),
        };
        let is_list = types.first().is_some_and(|ty| matches!(ty, Type::Array(_)) || *ty == text);
        let mut operand = |index: usize| self.term(&operands[index], is_after);
        Ok(match (&expr.kind, operands.len()) {
            (Kind::Literal(ty, word), _) => literal(ty, word).ok_or_else(|| format!("`{word}`"))?,
            (Kind::Unary(operator @ ("!" | "-")), _) => format!("({operator}{})", operand(0)?),
            (Kind::Unary("+"), _) => operand(0)?,
            (Kind::Binary(operator), _) => {
                // A boxed number has both an identity and a value, and only the first is kept.
                if types[0].is_primitive() != types[1].is_primitive()
                    || (!types[0].is_primitive() && !operator.ends_with('='))
                {
                    return Err("a boxed number or a sum of strings".to_owned());
                }
                binary(
                    operator,
                    &operand(0)?,
                    &operand(1)?,
                    types[0] == Type::Primitive("boolean"),
                )?
            }
            (Kind::Conditional, _) => {
                format!("(if {} then {} else {})", operand(0)?, operand(1)?, operand(2)?)
            }
            (Kind::Cast(ty), _) => {
                let (project, inner) = (self.checker.project, self.term(&operands[0], is_after)?);
                let wanted = self.checker.resolve(ty);
                let is_wider = project.is_integral(&wanted)
                    && types[0].is_primitive()
                    && project.fits(&types[0], &wanted) == Some(true);
                is_wider.then_some(inner).ok_or("a cast that may change a value")?
            }
            (Kind::Quantified(word, variables), _) => {
                self.quantified(word, variables, operands, is_after)?
            }
            (Kind::Call(name), 1) if name == "\\old" => self.term(&operands[0], false)?,
            (Kind::Field(name) | Kind::Send(name), 1) if is_list && name == "length" => {
                format!("|{}|", self.list(&operands[0], is_after)?)
            }
            (Kind::Send(name), 1) if is_list && name == "isEmpty" => {
                format!("(|{}| == 0)", self.list(&operands[0], is_after)?)
            }
            (Kind::Index, _) => self.element(operands, is_after)?,
            (Kind::Send(name), 2) if is_list && name == "charAt" => {
                self.element(operands, is_after)?
            }
            (Kind::Send(name), 2) if name == "equals" && types.iter().all(|ty| *ty == text) => {
                format!(
                    "({} == {})",
                    self.list(&operands[0], is_after)?,
                    self.list(&operands[1], is_after)?
                )
            }
            (Kind::Send(name), 2 | 3) if operands[0].as_name() == Some("Math") => match &**name {
                "abs" => format!("(if {0} < 0 then -{0} else {0})", operand(1)?),
                "min" => format!("(if {0} < {1} then {0} else {1})", operand(1)?, operand(2)?),
                "max" => format!("(if {0} < {1} then {1} else {0})", operand(1)?, operand(2)?),
                _ => return Err(format!("`Math.{name}`")),
            },
            (Kind::Name(name), _) if self.bound.contains(name) => {
                format!("q{}", self.bound.iter().rposition(|bound| bound == name).unwrap_or(0))
            }
            _ => match limit(expr) {
                Some(limit) => format!("({limit})"),
                None => {
                    let sort = Sort::of(&self.checker.type_of(expr))?;
                    self.symbol(expr, sort, is_after)?
                }
            },
        })
    }

    fn quantified(
        &mut self,
        word: &str,
        variables: &[Variable],
        operands: &[Expr],
        is_after: bool,
    ) -> Term {
        let connective = match word {
            "\\forall" => "==>",
            "\\exists" => "&&",
            _ => return Err(format!("`{word}`")),
        };
        let (outer, scope, mut names, mut premises) =
            (self.bound.len(), self.checker.variables.len(), Vec::new(), Vec::new());
        for variable in variables {
            let (sort, name) =
                (Sort::of(&self.checker.resolve(&variable.ty))?, format!("q{}", self.bound.len()));
            let Sort::Integer(least, most) = sort else {
                return Err("a quantifier over objects or booleans".to_owned());
            };
            // Put this way, the search for an example does not take it for the range to go through.
            premises.push(format!("!({name} < {least} || {most} < {name})"));
            names.push(format!("{name}: int"));
            self.bound.push(variable.name.clone());
            self.checker.declare(variable);
        }
        premises.insert(0, self.term(&operands[0], is_after)?);
        let body = self.term(&operands[1], is_after)?;
        self.bound.truncate(outer);
        self.checker.variables.truncate(scope);
        Ok(format!(
            "({} {} :: {} {connective} {body})",
            &word[1..],
            names.join(", "),
            premises.join(" && ")
        ))
    }

    fn element(&mut self, operands: &[Expr], is_after: bool) -> Term {
        Ok(format!(
            "{}[{}]",
            self.list(&operands[0], is_after)?,
            self.term(&operands[1], is_after)?
        ))
    }

    fn list(&mut self, expr: &Expr, is_after: bool) -> Term {
        if let Kind::Literal("String", word) = &expr.kind
            && !word.contains('\\')
        {
            let units: Vec<String> =
                word[1..word.len() - 1].encode_utf16().map(|unit| unit.to_string()).collect();
            return Ok(format!("[{}]", units.join(", ")));
        }
        let (element, can_change) = match self.checker.type_of(expr) {
            Type::Array(element) => (Sort::of(&element)?, true),
            _ => (Sort::of(&Type::Primitive("char"))?, false),
        };
        let is_fixed = !can_change && expr.as_name().is_some_and(|name| self.is_parameter(name));
        self.symbol(expr, Sort::List(element.into()), is_after && !is_fixed)
    }

    /// A variable for a parameter, the result, a field, or a call with no arguments.
    fn symbol(&mut self, expr: &Expr, sort: Sort, is_after: bool) -> Term {
        let is_simple = |part: &&Expr| match &part.kind {
            Kind::Name(name) => {
                !self.bound.contains(name)
                    && self
                        .checker
                        .method()
                        .specification
                        .variables
                        .iter()
                        .all(|own| own.name != *name)
            }
            Kind::Field(_) => true,
            Kind::Call(_) => part.operands.is_empty(),
            Kind::Send(_) => part.operands.len() == 1,
            _ => false,
        };
        if !expr.descendants().iter().all(is_simple) {
            return Err(format!("`{expr}`"));
        }
        let written = expr.to_string();
        let name = written
            .strip_prefix("this.")
            .filter(|rest| !self.is_parameter(rest.split('.').next().unwrap_or(rest)))
            .unwrap_or(&written);
        let is_fixed =
            name == "this" || (self.is_parameter(name) && !matches!(sort, Sort::List(_)));
        let can_change = self.may_write && !is_fixed && !name.starts_with(RESULT);
        let text = if can_change && !is_after { format!("\\old({name})") } else { name.to_owned() };
        let symbol =
            Symbol { text, sort, is_outcome: name.starts_with(RESULT) || (can_change && is_after) };
        if let Some(index) = self.symbols.iter().position(|known| *known == symbol) {
            return Ok(format!("v{index}"));
        }
        let index = self.symbols.len();
        if (symbol.sort == Sort::Identity || symbol.sort == Sort::List(Sort::Identity.into()))
            && let Some(origin) = self.origin(expr)
        {
            self.references.push((index, origin));
        }
        self.symbols.push(symbol);
        Ok(format!("v{index}"))
    }
}

fn binary(operator: &str, left: &str, right: &str, is_boolean: bool) -> Term {
    let operator = match operator {
        "/" => return Ok(format!("Quotient({left}, {right})")),
        "%" => return Ok(format!("Remainder({left}, {right})")),
        "&" if is_boolean => "&&",
        "|" if is_boolean => "||",
        "^" | "<=!=>" if is_boolean => "!=",
        "&" | "|" | "^" | "<<" | ">>" | ">>>" | "<:" => return Err(format!("`{operator}`")),
        other => other,
    };
    Ok(format!("({left} {operator} {right})"))
}

fn literal(ty: &str, word: &str) -> Option<String> {
    let digits = word.trim_end_matches(['l', 'L']).replace('_', "");
    match (ty, word.chars().nth(1)) {
        ("boolean", _) => Some(word.to_owned()),
        ("null", _) => Some("0".to_owned()),
        ("char", Some(character)) if character != '\\' => Some(u32::from(character).to_string()),
        ("int" | "long", _) if digits == "0" || !digits.starts_with('0') => Some(digits),
        _ => None,
    }
}

/// `Integer.MAX_VALUE` and the like.
fn limit(expr: &Expr) -> Option<i64> {
    let path = expr.as_path()?;
    let (class, name) = path.split_once('.')?;
    let &(_, _, least, most) = RANGES.iter().find(|(_, own, ..)| *own == class)?;
    [("MIN_VALUE", least), ("MAX_VALUE", most)]
        .iter()
        .find(|(own, _)| *own == name)
        .map(|(_, value)| *value)
}
