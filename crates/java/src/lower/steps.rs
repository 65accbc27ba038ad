//! The Dafny statements that Java is lowered to, each with the Java that it stands for.

use laurel_syntax::{Expr, Type, Variable};

use super::Origin;
use super::frames::Target;

#[derive(Clone, Debug)]
pub(super) struct Step {
    pub(super) action: Action,
    pub(super) origin: Origin,
}

#[derive(Clone, Debug)]
pub(super) enum Action {
    Declare(Variable, Option<Source>),
    /// A call with no results has no targets.
    Assign(Vec<Expr>, Source),
    Assert(Expr),
    Assume(Expr),
    If(Expr, Vec<Step>, Vec<Step>),
    Loop(Loop),
    /// With its label, if anything breaks out of it.
    Block(Option<String>, Vec<Step>),
    Break(String),
    Continue(String),
    /// The result, and the number of the exception's class if one is thrown.
    Return(Option<Expr>, Option<Expr>),
}

/// The right side of an assignment.
#[derive(Clone, Debug)]
pub(super) enum Source {
    Value(Expr),
    Method(Expr),
    /// The type of the elements, how many there are, and the value of each.
    Filled(Type, Expr, Expr),
    Listed(Type, Vec<Expr>),
    /// A class, and the values of its fields.
    Object(String, Vec<Expr>),
}

#[derive(Clone, Debug)]
pub(super) struct Loop {
    pub(super) label: String,
    pub(super) guard: Expr,
    pub(super) invariants: Vec<Clause>,
    pub(super) measures: Vec<Clause>,
    /// `None` leaves it free to change whatever the method may.
    pub(super) frame: Option<Vec<Target>>,
    pub(super) body: Vec<Step>,
    /// Where the Java statement begins, with its labels.
    pub(super) start: usize,
}

#[derive(Clone, Debug)]
pub(super) struct Clause {
    pub(super) claim: Expr,
    pub(super) origin: Origin,
}

impl Step {
    pub(super) fn children(&self) -> Vec<&Self> {
        match &self.action {
            Action::If(_, then, otherwise) => then.iter().chain(otherwise).collect(),
            Action::Loop(Loop { body, .. }) | Action::Block(_, body) => body.iter().collect(),
            _ => Vec::new(),
        }
    }

    pub(super) fn source(&self) -> Option<&Source> {
        match &self.action {
            Action::Declare(_, source) => source.as_ref(),
            Action::Assign(_, source) => Some(source),
            _ => None,
        }
    }

    pub(super) fn jumps_to(&self, label: &str) -> bool {
        matches!(&self.action, Action::Break(own) | Action::Continue(own) if own == label)
    }
}

/// The steps and all those inside them, in the order of the text.
pub(super) fn every_step(steps: &[Step]) -> Vec<&Step> {
    let (mut found, mut pending) = (Vec::new(), steps.iter().rev().collect::<Vec<_>>());
    while let Some(step) = pending.pop() {
        found.push(step);
        pending.extend(step.children().into_iter().rev());
    }
    found
}

/// Whether the steps do nothing but check.
pub(super) fn only_check(steps: &[Step]) -> bool {
    steps.iter().all(|step| matches!(step.action, Action::Assert(_) | Action::Assume(_)))
}

/// The variables that the steps declare or assign.
pub(super) fn assigned(steps: &[Step]) -> Vec<&str> {
    let mut names = Vec::new();
    for step in every_step(steps) {
        match &step.action {
            Action::Declare(variable, _) => names.push(variable.name.as_str()),
            Action::Assign(targets, _) => names.extend(targets.iter().filter_map(Expr::as_name)),
            _ => {}
        }
    }
    names
}

/// Whether it is plain that no run gets past the steps.
pub(super) fn end_abruptly(steps: &[Step]) -> bool {
    steps.last().is_some_and(|last| match &last.action {
        Action::Break(_) | Action::Continue(_) | Action::Return(..) => true,
        Action::If(_, then, otherwise) => end_abruptly(then) && end_abruptly(otherwise),
        Action::Block(None, inner) => end_abruptly(inner),
        _ => false,
    })
}

/// Drops each `break` out of `label` after which there is nothing to pass over.
pub(super) fn drop_last_breaks(steps: &mut Vec<Step>, label: &str) {
    match steps.last_mut().map(|last| &mut last.action) {
        Some(Action::Break(own)) if own == label => drop(steps.pop()),
        Some(Action::If(_, then, otherwise)) => {
            drop_last_breaks(then, label);
            drop_last_breaks(otherwise, label);
        }
        Some(Action::Block(_, inner)) => drop_last_breaks(inner, label),
        _ => {}
    }
}

pub(super) fn add_to_loops(steps: &mut [Step], invariants: &[Clause]) {
    for step in steps {
        match &mut step.action {
            Action::If(_, then, otherwise) => {
                add_to_loops(then, invariants);
                add_to_loops(otherwise, invariants);
            }
            Action::Block(_, inner) => add_to_loops(inner, invariants),
            Action::Loop(own) => {
                own.invariants.extend_from_slice(invariants);
                add_to_loops(&mut own.body, invariants);
            }
            _ => {}
        }
    }
}
