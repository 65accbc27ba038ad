//! Dafny names for Java's. A name that is made up has a prime in it, which none of Java's can.

use laurel_syntax::{Expr, Substitution};

#[rustfmt::skip]
const DAFNY_WORDS: [&str; 91] = [
    "abstract", "allocated", "as", "assert", "assume", "bool", "break", "by", "calc", "case", "char",
    "class", "codatatype", "colemma", "const", "constructor", "continue", "copredicate", "datatype",
    "decreases", "downto", "else", "ensures", "exists", "expect", "export", "extends", "for",
    "forall", "fp64", "free", "fresh", "function", "ghost", "greatest", "hide", "if", "imap",
    "import", "in", "include", "inductive", "int", "invariant", "is", "iset", "iterator", "label",
    "least", "lemma", "map", "match", "method", "modifies", "modify", "module", "multiset",
    "nameonly", "nat", "new", "newtype", "object", "old", "older", "opaque", "opened", "ORDINAL",
    "predicate", "print", "provides", "reads", "real", "refines", "replaceable", "replaces",
    "requires", "returns", "reveal", "reveals", "seq", "set", "string", "then", "trait", "twostate",
    "type", "unchanged", "var", "witness", "yield", "yields",
];

pub(super) const RESULT: &str = "the'result";
/// 0 when a method returns, and else the number of the exception's class.
pub(super) const THROWN: &str = "the'exception";
/// What a constructor makes.
pub(super) const OBJECT: &str = "the'object";
/// The object that holds the static fields.
pub(super) const STATICS: &str = "the'statics";
pub(super) const STATICS_CLASS: &str = "Statics'";
/// The characters of a string that has an identity.
pub(super) const UNITS: &str = "units";

/// Different names stay different.
pub(super) fn variable(name: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let is_numbered = |stem: &str| {
        name.strip_prefix(stem).is_some_and(|rest| rest.chars().all(|c| c.is_ascii_digit()))
    };
    let is_reserved =
        DAFNY_WORDS.contains(&name) || ["array", "bv", "int", "char"].into_iter().any(is_numbered);
    if name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(is_plain)
        && !is_reserved
    {
        return name.to_owned();
    }
    let spelt = |c: char| if is_plain(c) { c.to_string() } else { format!("'{:x}'", u32::from(c)) };
    format!("java''{}", name.chars().map(spelt).collect::<String>())
}

/// No variable has it, so a field is never hidden.
pub(super) fn field(name: &str) -> String {
    format!("{}'field", variable(name))
}

/// The copy of a parameter that the body assigns.
pub(super) fn copy(name: &str) -> String {
    format!("{}'now", variable(name))
}

/// A declaration's name, where `kind` and `number` make it the only one.
pub(super) fn declaration(name: &str, kind: &str, number: usize) -> String {
    format!("{}'{kind}{number}", variable(name))
}

/// A ghost variable, which Java's own code cannot name.
pub(super) fn ghost(name: &str) -> String {
    format!("{}'ghost", variable(name))
}

pub(super) fn is_ghost(variable: &Expr) -> bool {
    variable.as_name().is_some_and(|name| name.ends_with("'ghost"))
}

/// Makes what is said of `this` be said of `object`.
pub(super) fn this_as(object: &Expr) -> Substitution {
    Substitution::from([("this".to_owned(), object.clone())])
}
