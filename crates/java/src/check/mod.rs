//! Whether a clause is well formed: its syntax, names, types and visibility.
//!
//! An error is something that OpenJML refuses. What it only warns of is a warning here too.

mod expressions;
mod names;
mod spelling;

use laurel_syntax::Span;
use serde::{Deserialize, Serialize};

use crate::ast::{Method, TypeName, Variable, Visibility};
use crate::closing;
use crate::parser::parse_clause;
use crate::project::{MethodId, Project};
use crate::types::{BOOLEAN, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// Well formed. That says nothing of whether it is true.
    Ok,
    /// It could not be checked, as when it uses a type from outside the project.
    Unknown,
    Error,
}

/// All but the last three are classes of the contracts paper. Its class for `also` is a warning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FlawClass {
    OmittedSymbol,
    Visibility,
    InventedName,
    MismatchedTypes,
    MisusedResult,
    Syntax,
    Impurity,
    /// Something that has no place here, such as `\old` in a precondition.
    Misplaced,
}

impl FlawClass {
    pub fn name(self) -> &'static str {
        match self {
            Self::OmittedSymbol => "Omitted symbol",
            Self::Visibility => "Visibility",
            Self::InventedName => "Invented name",
            Self::MismatchedTypes => "Mismatched types",
            Self::MisusedResult => "Misused result",
            Self::Syntax => "Other syntax",
            Self::Impurity => "Impurity",
            Self::Misplaced => "Misplaced",
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Problem {
    /// `Ok` for a warning.
    pub(crate) verdict: Verdict,
    pub(crate) class: Option<FlawClass>,
    /// A sentence, with code in backticks.
    pub(crate) message: String,
    pub(crate) fix: Option<Fix>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Fix {
    /// In the clause's own text.
    Replace(Span, String),
    /// Makes the declaration that starts at this offset of this file `spec_public`.
    Expose(usize, usize),
}

pub(crate) fn verdict(problems: &[Problem]) -> Verdict {
    problems.iter().map(|problem| problem.verdict).max().unwrap_or(Verdict::Ok)
}

/// Gives types to the expressions of one method, and notes what is wrong with them.
#[derive(Clone)]
pub(crate) struct Checker<'p> {
    pub(crate) project: &'p Project,
    pub(crate) id: MethodId,
    is_postcondition: bool,
    is_under_old: bool,
    visibility: Visibility,
    /// The innermost last.
    pub(crate) variables: Vec<(String, Type)>,
    problems: Vec<Problem>,
}

impl<'p> Checker<'p> {
    /// For a postcondition of the method.
    pub(crate) fn new(project: &'p Project, id: MethodId) -> Self {
        let method = project.method(id);
        let visibility = method.modifiers.visibility_in_specifications();
        let (variables, problems) = Default::default();
        let mut checker = Self {
            project,
            id,
            is_postcondition: true,
            is_under_old: false,
            visibility,
            variables,
            problems,
        };
        for variable in method.parameters.iter().chain(&method.specification.variables) {
            checker.declare(variable);
        }
        checker
    }

    /// `text` runs from the keyword to the `;`.
    pub(crate) fn check(mut self, text: &str, visibility: Option<Visibility>) -> Vec<Problem> {
        let condition = match parse_clause(text) {
            Ok(condition) => condition,
            Err(error) => {
                let (class, fix) = if closing::lacks_only_symbols(text) {
                    let closed = self.closed(text);
                    (
                        FlawClass::OmittedSymbol,
                        closed.map(|closed| Fix::Replace(Span::new(0, text.len()), closed)),
                    )
                } else {
                    (
                        FlawClass::Syntax,
                        spelling::first_misspelt(text)
                            .map(|(span, word)| Fix::Replace(span, word.to_owned())),
                    )
                };
                self.error(class, error.message);
                self.offer(fix);
                return self.problems;
            }
        };
        self.is_postcondition = condition.is_postcondition;
        self.visibility = visibility.unwrap_or(self.visibility);
        self.expect(&condition.expr, &BOOLEAN);
        if !condition.has_semicolon {
            self.note(Verdict::Ok, Some(FlawClass::OmittedSymbol), "It lacks its `;`.".to_owned());
            self.offer(Some(Fix::Replace(Span::empty(text.len()), ";".to_owned())));
        }
        self.problems
    }

    /// The clause with the symbols that it lacks, if all the likeliest places for them mean the same.
    fn closed(&self, text: &str) -> Option<String> {
        let mut ways = Vec::new();
        for way in closing::completions(text) {
            let problems = self.clone().check(&way, Some(Visibility::Private));
            let errors =
                problems.iter().filter(|problem| problem.verdict == Verdict::Error).count();
            if let Some(meaning) = closing::meaning(&way) {
                ways.push((errors, meaning, way));
            }
        }
        let (fewest, meaning, way) = ways.iter().min_by_key(|(errors, ..)| errors)?;
        let is_sure = ways.iter().all(|(errors, other, _)| errors > fewest || other == meaning);
        is_sure.then(|| way.clone())
    }

    pub(crate) fn method(&self) -> &'p Method {
        self.project.method(self.id)
    }

    pub(crate) fn resolve(&self, ty: &TypeName) -> Type {
        self.project.resolve(self.id.class, &self.method().type_parameters, ty)
    }

    pub(crate) fn declare(&mut self, variable: &Variable) {
        self.variables.push((variable.name.clone(), self.resolve(&variable.ty)));
    }

    fn note(&mut self, verdict: Verdict, class: Option<FlawClass>, message: String) {
        self.problems.push(Problem { verdict, class, message, fix: None });
    }

    fn error(&mut self, class: FlawClass, message: String) -> Type {
        self.note(Verdict::Error, Some(class), message);
        Type::Unknown
    }

    /// `why` completes a sentence.
    fn cannot_check(&mut self, why: String) -> Type {
        self.note(Verdict::Unknown, None, format!("It could not be checked, since {why}."));
        Type::Unknown
    }

    /// Whether a problem has been noted that accounts for an unknown type.
    fn has_lost_a_type(&self) -> bool {
        self.problems.iter().any(|problem| {
            problem.verdict != Verdict::Ok && problem.class != Some(FlawClass::Visibility)
        })
    }

    /// A fix for the last problem.
    fn offer(&mut self, fix: Option<Fix>) {
        self.problems.last_mut().expect("a problem was noted").fix = fix;
    }
}
