//! That some clauses of a member imply others, and the functions that they speak of.

use std::collections::BTreeSet;

use laurel_syntax::ast::CallableKind;
use laurel_syntax::{DeclId, Expr, Program, lex, parse_expression};
use serde::{Deserialize, Serialize};

use crate::scratch::Claim;
use crate::signature::{Signature, name_of};
use crate::subject::Subject;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Proved,
    /// With values that Dafny confirmed.
    Refuted(String),
    Unknown,
}

/// In its clauses, a variable stands for the result of a function.
pub(crate) struct Implication<'a> {
    pub(crate) subject: &'a Subject,
    pub(crate) requires: Vec<String>,
    /// What is promised of the outcome. `None` where the goal is about the inputs.
    pub(crate) given: Option<Vec<String>>,
    pub(crate) goal: Vec<String>,
}

impl<'a> Implication<'a> {
    pub(crate) fn of_inputs(subject: &'a Subject, premises: &[String], goal: &[String]) -> Self {
        Self { subject, requires: premises.to_vec(), given: None, goal: goal.to_vec() }
    }

    pub(crate) fn of_outcomes(
        subject: &'a Subject,
        requires: &[String],
        premises: &[String],
        goal: &[String],
    ) -> Self {
        let given = Some(subject.with_result_variable(premises));
        Self {
            subject,
            requires: requires.to_vec(),
            given,
            goal: subject.with_result_variable(goal),
        }
    }

    /// That the subject, a function, has the same value as the `other` beside it.
    pub(crate) fn of_values(subject: &'a Subject, requires: &[String], other: &str) -> Self {
        let (signature, result) = (Signature::of(subject, false), &subject.callable().results[0]);
        let is_value_of = |name| vec![format!("{} == {}", name_of(result), signature.call(name))];
        let given = Some(is_value_of(&subject.decl().item.name));
        Self { subject, requires: requires.to_vec(), given, goal: is_value_of(other) }
    }

    pub(crate) fn claim(&self) -> Claim<'_> {
        Claim { requires: &self.requires, given: self.given.as_deref(), goal: &self.goal }
    }

    /// Whether each clause of the goal is one of the premises, word for word.
    pub(crate) fn is_restatement(&self) -> bool {
        let premises = self.given.as_ref().unwrap_or(&self.requires);
        let is_premise = |goal: &String| premises.iter().any(|known| words(known) == words(goal));
        self.goal.iter().all(is_premise)
    }

    pub(crate) fn clauses(&self) -> impl Iterator<Item = &String> {
        self.requires.iter().chain(self.given.iter().flatten()).chain(&self.goal)
    }

    /// The functions that its clauses may come to call.
    pub(crate) fn functions(&self) -> BTreeSet<DeclId> {
        functions_behind(&self.subject.program, self.clauses().flat_map(|clause| words(clause)))
    }
}

pub(crate) fn words(text: &str) -> Vec<&str> {
    lex(text).iter().map(|token| &text[token.span]).collect()
}

pub(crate) fn parsed(clauses: &[String]) -> Vec<Expr> {
    clauses.iter().filter_map(|clause| parse_expression(clause).ok()).collect()
}

/// Every function with one of these names, and those that they name in turn.
pub(crate) fn functions_behind<'a>(
    program: &'a Program,
    names: impl IntoIterator<Item = &'a str>,
) -> BTreeSet<DeclId> {
    let mut pending: Vec<&str> = names.into_iter().collect();
    let (mut seen, mut found) = (BTreeSet::new(), BTreeSet::new());
    while let Some(name) = pending.pop() {
        if !seen.insert(name) {
            continue;
        }
        for (id, decl) in program.decls().filter(|(_, decl)| decl.item.name == name) {
            if decl.callable().is_some_and(|callable| callable.kind == CallableKind::Function) {
                found.insert(id);
                pending.extend(words(&program.text(id)[decl.item.span]));
            }
        }
    }
    found
}

/// The functions that a function's body may come to call. It is among them if it is recursive.
pub(crate) fn callees(program: &Program, function: DeclId) -> BTreeSet<DeclId> {
    let body = program.body(function).map_or("", |body| &program.text(function)[body]);
    functions_behind(program, words(body))
}
