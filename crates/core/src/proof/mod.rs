//! Proofs as trees: the statements to add to a member, and the new lemmas that they call.
//!
//! A tree is only ever a candidate. It is printed, and then the gate reads the text and Dafny
//! checks it, so nothing here has to be trusted.

mod print;
mod read;

use laurel_syntax::{Expr, ExprKind, lex};

pub use self::print::{Row, rows, text_of};
pub use self::read::{read_lemmas, read_steps};
use crate::event::Origin;

/// A proof that may still have open cases.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sketch {
    pub origin: Origin,
    /// One sentence on the idea of the whole, such as which variable the induction is on.
    pub approach: String,
    /// The offset of the statement that the steps go before, if not at the site that was asked about.
    pub before: Option<usize>,
    pub body: Body,
    pub lemmas: Vec<Lemma>,
}

/// The proof of one lemma.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Body {
    /// What the recursive calls decrease, where Dafny's own guess may not do.
    pub measure: Option<String>,
    pub steps: Vec<Step>,
}

/// A lemma that the program does not have yet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lemma {
    pub name: String,
    pub is_static: bool,
    /// The type parameters and the parameters, with their brackets.
    pub signature: String,
    /// The `requires` and `ensures` clauses, with their keywords.
    pub clauses: Vec<String>,
    /// Dafny's own induction hypothesis shortens most proofs, but can send the solver in circles.
    pub has_automatic_induction: bool,
    pub body: Body,
    pub explanation: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    pub kind: StepKind,
    /// The blocks inside it: two for an `if`, one for each case of a `match`, and so on.
    pub branches: Vec<Vec<Step>>,
    /// One sentence for a student.
    pub explanation: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StepKind {
    /// A statement on one line, such as an assertion, a call or a `var`.
    Statement(String),
    /// `denial` is the opposite of the guard, for when only the `else` has steps.
    If {
        guard: String,
        denial: Option<String>,
    },
    Match {
        subject: String,
        patterns: Vec<String>,
    },
    /// `domain` is the variables with their range.
    Forall {
        domain: String,
        ensures: Vec<String>,
    },
    AssertBy(String),
}

/// Where a step stands: the index of a step and of one of its branches, and so on, and last the
/// index of the step itself. A path of even length names a branch.
pub type Path = Vec<usize>;

impl Sketch {
    pub fn new(strategy: &str, approach: impl Into<String>, steps: Vec<Step>) -> Self {
        Self {
            origin: Origin::Synthesiser(strategy.to_owned()),
            approach: approach.into(),
            before: None,
            body: Body { measure: None, steps },
            lemmas: Vec::new(),
        }
    }

    /// Drops the lemmas that the member's steps do not lead to.
    pub fn drop_unused_lemmas(&mut self) {
        let mut is_used = vec![false; self.lemmas.len()];
        let mut pending = vec![&self.body];
        while let Some(body) = pending.pop() {
            for (index, lemma) in self.lemmas.iter().enumerate() {
                if !is_used[index] && mentions(&body.steps, &lemma.name) {
                    is_used[index] = true;
                    pending.push(&lemma.body);
                }
            }
        }
        let mut is_used = is_used.into_iter();
        self.lemmas.retain(|_| is_used.next().unwrap_or_default());
    }
}

impl Step {
    fn new(kind: StepKind, branches: Vec<Vec<Self>>, explanation: impl Into<String>) -> Self {
        Self { kind, branches, explanation: explanation.into() }
    }

    pub fn statement(text: impl Into<String>, explanation: impl Into<String>) -> Self {
        Self::new(StepKind::Statement(text.into()), Vec::new(), explanation)
    }

    pub fn assertion(claim: &Expr, explanation: impl Into<String>) -> Self {
        Self::statement(format!("assert {claim};"), explanation)
    }

    pub fn call(lemma: &Expr, arguments: Vec<Expr>, explanation: impl Into<String>) -> Self {
        let call = Expr::from(ExprKind::Call(lemma.clone(), arguments));
        Self::statement(format!("{call};"), explanation)
    }

    pub fn split(
        guard: impl ToString,
        denial: Option<&Expr>,
        [then, otherwise]: [Vec<Self>; 2],
        explanation: impl Into<String>,
    ) -> Self {
        let kind = StepKind::If { guard: guard.to_string(), denial: denial.map(Expr::to_string) };
        Self::new(kind, vec![then, otherwise], explanation)
    }

    pub fn matching(
        subject: &Expr,
        cases: Vec<(String, Vec<Self>)>,
        explanation: impl Into<String>,
    ) -> Self {
        let (patterns, branches) = cases.into_iter().unzip();
        Self::new(StepKind::Match { subject: subject.to_string(), patterns }, branches, explanation)
    }

    pub fn forall(
        domain: String,
        ensures: &Expr,
        steps: Vec<Self>,
        explanation: impl Into<String>,
    ) -> Self {
        let kind = StepKind::Forall { domain, ensures: vec![ensures.to_string()] };
        Self::new(kind, vec![steps], explanation)
    }

    /// The text of a step that has no branches.
    pub fn as_statement(&self) -> Option<&str> {
        match &self.kind {
            StepKind::Statement(text) => Some(text),
            _ => None,
        }
    }
}

/// Every step with its path, in the order of the text.
pub fn walk(steps: &[Step]) -> Vec<(Path, &Step)> {
    let mut found = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        found.push((vec![index], step));
        for (which, branch) in step.branches.iter().enumerate() {
            for (path, inner) in walk(branch) {
                found.push(([&[index, which], &path[..]].concat(), inner));
            }
        }
    }
    found
}

/// The block that a path of even length leads to.
pub(crate) fn block_at<'s>(steps: &'s mut Vec<Step>, path: &[usize]) -> Option<&'s mut Vec<Step>> {
    match path {
        [] => Some(steps),
        [index, which, rest @ ..] => {
            block_at(steps.get_mut(*index)?.branches.get_mut(*which)?, rest)
        }
        [_] => None,
    }
}

/// Keeps only the steps, at any depth, that `is_kept` accepts.
pub fn retain_steps(steps: &mut Vec<Step>, is_kept: &dyn Fn(&Step) -> bool) {
    steps.retain(is_kept);
    for branch in steps.iter_mut().flat_map(|step| &mut step.branches) {
        retain_steps(branch, is_kept);
    }
}

pub(crate) fn mentions(steps: &[Step], name: &str) -> bool {
    let text = text_of(&rows(steps));
    lex(&text).iter().any(|token| &text[token.span] == name)
}
