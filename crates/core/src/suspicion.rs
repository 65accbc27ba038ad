//! A run of a member, on concrete values, that seems to break it. It is a guess, and nothing of it
//! is shown until Dafny has confirmed it.

use laurel_syntax::{Expr, Span};

/// Variables with their values. An array `a` is given as `a[..]`.
pub type Values = Vec<(Expr, Expr)>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Suspicion {
    /// One for each parameter, in order.
    pub inputs: Values,
    pub detour: Option<Detour>,
    pub breach: Breach,
    /// The most passes that any loop begins.
    pub passes: usize,
}

/// A point at which the run takes values that Dafny must allow for, though the code never makes them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Detour {
    /// Where the loop, or the statement that calls a method, starts.
    pub statement: usize,
    /// The method's name, if it is no loop.
    pub callee: Option<String>,
    pub values: Values,
    /// All that is known there: the invariants, or the method's postconditions.
    pub known: Vec<Expr>,
}

/// The first claim that the run breaks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Breach {
    pub kind: Claim,
    /// Where the statement that makes the claim starts. `None` for a claim of the member itself.
    pub statement: Option<usize>,
    /// The text that makes the claim.
    pub span: Span,
    /// What is false.
    pub condition: Expr,
    /// The values that the condition speaks of, other than the inputs.
    pub state: Values,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Claim {
    Postcondition,
    Assertion,
    InvariantOnEntry,
    InvariantAfterPass,
    /// That an index is in range, a precondition holds, and so on.
    WellFormed,
}
