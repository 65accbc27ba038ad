//! How much of the program a probe leaves out, and what it may spend. Both start as cheap as the
//! member allows, and are relaxed when a probe shows that they have to be.

use std::cell::Cell;

use laurel_syntax::{DeclId, Program};

use crate::verify::Budget;

/// What a probe may spend. They are tried in turn, until the member itself fits. The last one
/// leaves the limits to the user's options.
const BUDGETS: [Budget; 3] = [
    Budget::of_probe(1_500_000, 10),
    Budget::of_probe(8_000_000, 20),
    Budget { resources: None, seconds: None, every_error: true, seed: None, counterexample: false },
];
/// With more tokens than this in the definitions that a member uses, most of a check goes on
/// reading them.
const LARGE: usize = 8000;

/// What a probe leaves out of the program. Each level includes those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Omitted {
    Nothing,
    /// The declarations that the member does not use.
    UnusedDeclarations,
    /// The member's statements that have no bearing on the error.
    IrrelevantStatements,
    /// The definitions that lie too deep for Dafny to unfold.
    DeepDefinitions,
}

pub(super) struct ProbeSettings {
    /// Whether the definitions that the member uses have more than [`LARGE`] tokens.
    pub(super) is_large: bool,
    omitted: Cell<Omitted>,
    /// An index into [`BUDGETS`].
    budget: Cell<usize>,
}

impl ProbeSettings {
    pub(super) fn new(program: &Program, member: DeclId) -> Self {
        let is_definition =
            |id: &DeclId| program[*id].callable().is_none_or(|callable| callable.body.is_none());
        let definitions = program.uses().all(member).into_iter().filter(is_definition);
        let tokens: usize = definitions.map(|id| program.own_tokens(id).len()).sum();
        let is_large = tokens > LARGE;
        let (omitted, budget) = if is_large {
            (Omitted::DeepDefinitions, 1)
        } else {
            (Omitted::IrrelevantStatements, 0)
        };
        Self { is_large, omitted: Cell::new(omitted), budget: Cell::new(budget) }
    }

    pub(super) fn budget(&self) -> Budget {
        BUDGETS[self.budget.get()]
    }

    /// Moves to the next budget. Returns whether there was one.
    pub(super) fn raise_budget(&self) -> bool {
        let next = self.budget.get() + 1;
        if next == BUDGETS.len() {
            return false;
        }
        self.budget.set(next);
        true
    }

    /// Returns whether the budget changed.
    pub(super) fn raise_budget_if_lowest(&self) -> bool {
        self.budget.get() == 0 && self.raise_budget()
    }

    pub(super) fn omitted(&self) -> Omitted {
        self.omitted.get()
    }

    /// Returns whether they had been left out until now.
    pub(super) fn restore_deep_definitions(&self) -> bool {
        self.omitted() == Omitted::DeepDefinitions && self.omit_less()
    }

    /// Goes back one level. Returns whether there was anything to put back.
    pub(super) fn omit_less(&self) -> bool {
        let less = match self.omitted() {
            Omitted::Nothing => return false,
            Omitted::UnusedDeclarations => Omitted::Nothing,
            Omitted::IrrelevantStatements => Omitted::UnusedDeclarations,
            Omitted::DeepDefinitions => Omitted::IrrelevantStatements,
        };
        self.omitted.set(less);
        true
    }
}
