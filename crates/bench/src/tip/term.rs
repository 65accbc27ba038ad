//! TIP's terms as Dafny expressions, with parentheses around every operator.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result, bail};

use super::names::{listed, name, name_of, sort, variable};
use super::tree::Tree;

const INDENT: &str = "  ";

/// What has been declared so far. SMT-LIB writes all of these alike, and Dafny does not.
#[derive(Default)]
pub(super) struct Declared<'a> {
    pub(super) functions: HashSet<&'a str>,
    pub(super) selectors: HashSet<&'a str>,
    /// Each with its datatype.
    pub(super) constructors: HashMap<&'a str, &'a str>,
}

impl Declared<'_> {
    /// A function's body or a clause, which needs no parentheses around it.
    pub(super) fn whole_term(&self, tree: &Tree<'_>) -> Result<String> {
        let text = self.term(tree, INDENT)?;
        // These start with their first argument, so a parenthesis there is that argument's.
        let is_postfix =
            tree.form().is_some_and(|(head, _)| head == "@" || self.selectors.contains(head));
        let inner = text.strip_prefix('(').and_then(|text| text.strip_suffix(')'));
        Ok(inner.filter(|_| !is_postfix).unwrap_or(&text).to_owned())
    }

    fn term(&self, tree: &Tree<'_>, indent: &str) -> Result<String> {
        let term = |tree: &Tree<'_>| self.term(tree, indent);
        let (head, rest) = match tree {
            Tree::Symbol(truth @ ("true" | "false")) => return Ok((*truth).to_owned()),
            Tree::Symbol(symbol) if self.functions.contains(symbol) => {
                return Ok(format!("{}()", name(symbol)));
            }
            Tree::Symbol(symbol) => return Ok(name(symbol)),
            Tree::List(items) => items.split_first().context("`()` is not a term")?,
        };
        let Tree::Symbol(head) = head else {
            let callee = term(head)?;
            return Ok(format!("{}({})", callee.trim_end_matches("()"), listed(rest, term)?));
        };
        Ok(match (*head, rest) {
            ("_", [symbol, sorts @ ..]) => {
                let (symbol, sorts) = (symbol.symbol()?, listed(sorts, sort)?);
                match self.constructors.get(symbol) {
                    Some(datatype) => format!("{}<{sorts}>.{}", name(datatype), name(symbol)),
                    None => format!("{}<{sorts}>()", name(symbol)),
                }
            }
            ("match", [subject, arms]) => {
                let (subject, arms) = (self.term(subject, INDENT)?, self.arms(arms, indent)?);
                format!("(match {subject} {{{arms}\n{indent}}})")
            }
            ("let", [bindings, body]) => {
                let names = listed(bindings.list()?, |pair| name_of(&pair.tuple::<2>()?[0]))?;
                let values = listed(bindings.list()?, |pair| term(&pair.tuple::<2>()?[1]))?;
                format!("(var {names} := {values}; {})", term(body)?)
            }
            ("lambda", [variables, body]) => {
                format!("(({}) => {})", listed(variables.list()?, variable)?, term(body)?)
            }
            ("forall" | "exists", [variables, body]) => {
                format!("({head} {} :: {})", listed(variables.list()?, variable)?, term(body)?)
            }
            ("_" | "match" | "let" | "lambda" | "forall" | "exists", _) => {
                bail!("`{tree}` is not a term")
            }
            _ => self.application(head, &rest.iter().map(term).collect::<Result<Vec<_>>>()?),
        })
    }

    fn arms(&self, arms: &Tree<'_>, indent: &str) -> Result<String> {
        let mut arms = arms.list()?.iter().map(Tree::tuple::<2>).collect::<Result<Vec<_>>>()?;
        // TIP writes the default first, where in Dafny it would hide the other cases.
        arms.sort_by_key(|[pattern, _]| matches!(pattern, Tree::Symbol("_")));
        let deeper = format!("{indent}{INDENT}");
        let lines = arms.into_iter().map(|[pattern, body]| {
            let pattern = match (pattern, pattern.form()) {
                (Tree::Symbol("_"), _) => "_".to_owned(),
                (_, Some((head, fields))) => {
                    format!("{}({})", name(head), listed(fields, name_of)?)
                }
                (_, None) => name_of(pattern)?,
            };
            Ok(format!("\n{deeper}case {pattern} => {}", self.term(body, &deeper)?))
        });
        lines.collect()
    }

    fn application(&self, head: &str, arguments: &[String]) -> String {
        let infix = |operator: &str| format!("({})", arguments.join(&format!(" {operator} ")));
        match (head, arguments) {
            ("ite", [test, yes, no]) => format!("(if {test} then {yes} else {no})"),
            ("@", [function, rest @ ..]) => format!("{function}({})", rest.join(", ")),
            ("not", [operand]) => format!("(!{operand})"),
            ("-", [operand]) => format!("(-{operand})"),
            ("distinct", _) => {
                let mut pairs = Vec::new();
                for (index, one) in arguments.iter().enumerate() {
                    let others = arguments[index + 1..].iter();
                    pairs.extend(others.map(|other| format!("{one} != {other}")));
                }
                format!("({})", pairs.join(" && "))
            }
            ("=", _) => infix("=="),
            ("and", _) => infix("&&"),
            ("or", _) => infix("||"),
            ("=>", _) => infix("==>"),
            ("div", _) => infix("/"),
            ("mod", _) => infix("%"),
            ("+" | "-" | "*" | "<" | "<=" | ">" | ">=", _) => infix(head),
            (_, [value]) if self.selectors.contains(head) => format!("{value}.{}", name(head)),
            _ => format!("{}({})", name(head), arguments.join(", ")),
        }
    }
}
