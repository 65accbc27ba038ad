//! Names for new lemmas and their variables, as a person would choose them.

use heck::ToUpperCamelCase;
use laurel_syntax::ast::Constructor;
use laurel_syntax::{DeclId, Expr, Type, Variable};

use super::statement::Statement;
use crate::declare;
use crate::logic::{Head, Term, Theory};

/// A name that says what the lemma does, such as `PlusIsCommutative` or `ReverseOfAppend`.
pub(super) fn lemma(
    theory: &Theory<'_>,
    statement: &Statement,
    is_taken: impl Fn(&str) -> bool,
) -> String {
    let conclusion = &statement.conclusion;
    // Of two calls of one function, the larger says what the lemma is about.
    let is_lesser =
        |side: &Term, other: &Term| side.head() == other.head() && side.size() < other.size();
    let (subject, other) = match conclusion.head() {
        Head::Equal if conclusion[0].is_call() && !is_lesser(&conclusion[0], &conclusion[1]) => {
            (&conclusion[0], Some(&conclusion[1]))
        }
        Head::Equal => (&conclusion[1], Some(&conclusion[0])),
        _ => (conclusion, None),
    };
    let subject = subject.subterms().find(|part| part.is_call()).unwrap_or(subject);
    let own = word(theory, subject);
    let mut inner = subject.arguments().iter().filter(|argument| !argument.is_variable());
    let is_same = |term: &Term| term.head() == subject.head();
    let has_only_own =
        !conclusion.has(|part| !part.is_variable() && !is_same(part) && part != conclusion);
    let order = |term: &Term| Term::distinct([term], Term::is_variable);
    let words = match (inner.next(), other) {
        (None, Some(other)) if has_only_own && is_same(other) => format!("{own}IsCommutative"),
        (_, Some(other)) if has_only_own && is_same(other) && order(subject) == order(other) => {
            format!("{own}IsAssociative")
        }
        (_, Some(other)) if has_only_own && is_same(other) => format!("{own}InAnyOrder"),
        (Some(first), _) if statement.premises.iter().any(is_same) && first.is_call() => {
            format!("{}Keeps{own}", word(theory, first))
        }
        (Some(first), _) if is_same(first) && subject.arguments().len() == 1 => {
            format!("{own}Twice")
        }
        (Some(first), _) => format!("{own}Of{}", word(theory, first)),
        (None, None) if matches!(subject.arguments(), [a, b] if a == b) => {
            format!("{own}IsReflexive")
        }
        (None, Some(other)) if !other.is_variable() => format!("{own}As{}", word(theory, other)),
        (None, _) => match statement.premises.first() {
            Some(premise) if premise.head() == Head::Not && is_same(&premise[0]) => {
                format!("{own}IsTotal")
            }
            Some(premise) => format!("{own}From{}", word(theory, premise)),
            None => format!("{own}Bound"),
        },
    };
    declare::lemma_name(theory.program, theory.member, &words, is_taken)
}

fn word(theory: &Theory<'_>, term: &Term) -> String {
    let is_element = |part: Option<&Term>| part.is_some_and(|part| part.head() == Head::Display);
    let word = match term.head() {
        Head::Call(function) => &theory.program[function].item.name,
        Head::Constructor(datatype, index) => &theory.program[datatype].constructors()[index].name,
        Head::Not => return format!("Not{}", word(theory, &term[0])),
        Head::Concatenate if is_element(term.arguments().last()) => "OneMore",
        Head::Concatenate if is_element(term.arguments().first()) => "OneInFront",
        Head::Concatenate => "Concatenation",
        Head::Display if term.arguments().is_empty() => "Empty",
        Head::Display => "Singleton",
        Head::Take => "Prefix",
        Head::Drop => "Suffix",
        Head::Index => "Element",
        Head::Length => "Length",
        Head::Add => "Sum",
        Head::Multiply => "Product",
        Head::Int(0) => "Zero",
        Head::Int(1) => "One",
        Head::Equal => "Equal",
        Head::AtMost => "Bound",
        _ => "Value",
    };
    word.to_upper_camel_case()
}

/// A new variable for each type.
pub(super) fn parameters(theory: &Theory<'_>, types: &[Type]) -> Vec<Term> {
    let mut taken = Vec::new();
    types
        .iter()
        .map(|ty| theory.fresh(&unused(theory, letters(theory, ty), &mut taken), ty.clone()))
        .collect()
}

/// Names for the fields of `subject` in one case of a `match`. They are added to `taken`.
pub(super) fn fields(
    theory: &Theory<'_>,
    subject: &Expr,
    constructor: &Constructor,
    types: &[Type],
    datatype: DeclId,
    taken: &mut Vec<String>,
) -> Vec<String> {
    let is_recursive = |ty: &Type| theory.datatype(ty) == Some(datatype);
    let is_linear = types.iter().filter(|ty| is_recursive(ty)).count() == 1;
    let name = |(field, ty): (&Variable, &Type)| match subject.as_name() {
        Some(whole) if is_linear && is_recursive(ty) && whole != "this" => {
            unused(theory, &[&format!("{whole}'")], taken)
        }
        _ if field.name.chars().all(char::is_alphabetic) => unused(theory, &[&field.name], taken),
        _ => unused(theory, letters(theory, ty), taken),
    };
    constructor.fields.iter().zip(types).map(name).collect()
}

fn letters(theory: &Theory<'_>, ty: &Type) -> &'static [&'static str] {
    let is_branching = |datatype: DeclId| {
        let constructors = 0..theory.program[datatype].constructors().len();
        let mut fields =
            constructors.map(|index| theory.field_types(Head::Constructor(datatype, index), ty));
        fields.any(|all| {
            all.iter().filter(|field| theory.datatype(field) == Some(datatype)).count() > 1
        })
    };
    if theory.datatype(ty).is_some_and(is_branching) {
        return &["t", "u", "v"];
    }
    let most_fields = |datatype: DeclId| {
        theory.program[datatype]
            .constructors()
            .iter()
            .map(|constructor| constructor.fields.len())
            .max()
    };
    match (theory.base_type(ty), theory.datatype(ty).and_then(most_fields)) {
        (Type::Arrow(..), _) => &["f", "g"],
        (base, _) if base.is("seq") => &["s", "t", "u"],
        (_, Some(1)) => &["n", "m", "k"],
        (_, Some(2..)) => &["xs", "ys", "zs"],

        (base, _) if base.is("nat") => &["n", "m", "k"],
        _ => &["x", "y", "z"],
    }
}

/// The first of `choices` that is free, or else the first with a number. It is added to `taken`.
fn unused(theory: &Theory<'_>, choices: &[&str], taken: &mut Vec<String>) -> String {
    let numbered = (2..).map(|number| format!("{}{number}", choices[0]));
    let mut names = choices.iter().map(|name| (*name).to_owned()).chain(numbered);
    let is_free = |name: &String| {
        !taken.contains(name) && theory.program.lookup(theory.member, name).is_none()
    };
    let name = names.find(is_free).unwrap_or_default();
    taken.push(name.clone());
    name
}
