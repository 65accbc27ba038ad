//! A run of a member, on concrete values, that seems to break it. It is a guess, and nothing of it
//! is told as a fact until Dafny has confirmed it.

mod assignment;
mod wording;

use laurel_syntax::{Expr, Span, Variable};

pub use self::assignment::assigns;
pub(crate) use self::wording::spoken_name;
use crate::cause::RunStep;

/// Variables, fields or other expressions, with their values. An array `a` is given as `a[..]`.
pub type Values = Vec<(Expr, Expr)>;

/// Which runs to look at.
#[derive(Clone, Debug, Default)]
pub struct Inquiry {
    pub detours: Detours,
    /// Where Dafny's errors and their related places point, in the member's file.
    pub errors: Vec<usize>,
    /// Whether to look for loops and recursions that do not end.
    pub doubts_termination: bool,
    /// The results that Dafny does not find assigned on every path.
    pub unassigned: Vec<String>,
    /// What each of the solver's models says of the inputs. Some runs start from such inputs.
    pub models: Vec<Vec<Expr>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Detours {
    /// Only runs that the code can make.
    #[default]
    None,
    AtCalls,
    AtLoops,
    /// Past the body, to any results at all. Dafny wants each postcondition to be well formed for
    /// all that those before it allow.
    ToResults,
}

/// What came of running a member on many inputs.
#[derive(Clone, Debug, Default)]
pub struct Survey {
    /// Simplest first.
    pub suspicions: Vec<Suspicion>,
    /// On how many different inputs it ran to its end and kept every claim.
    pub passed: usize,
    /// If none did, or many others told nothing, why: the end of a sentence.
    pub obstacle: Option<String>,
    /// Whether any run went wrong outside the member's own text, as in a function that it calls.
    pub went_wrong_elsewhere: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Suspicion {
    pub inputs: Inputs,
    /// The first is for the member's start. Then there is one for each statement that is begun, one
    /// for each visit to a loop's head, and one for the member's end. The breach is at the last.
    pub path: Vec<Move>,
    pub detour: Option<Detour>,
    pub breach: Breach,
    /// Steps of calculation that hold anywhere, each after those that it needs.
    pub facts: Vec<Expr>,
    pub steps: Vec<RunStep>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Inputs {
    /// `this` if there is one, and then each parameter.
    pub values: Values,
    /// Names for different values of a type about which nothing is known.
    pub tokens: Vec<Variable>,
    /// Every object and array that the values lead to. No two are the same.
    pub objects: Vec<Object>,
    /// All of that as the user would write it.
    pub shown: Values,
    /// Two parameters that are the same object.
    pub aliases: Option<(String, String)>,
    /// The statements that built the objects, if any did.
    pub calls: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Object {
    pub variable: Variable,
    /// Its lengths or `const` fields.
    pub constants: Values,
    /// Its elements or other fields.
    pub contents: Values,
}

/// What a run does at one point.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Move {
    /// The index of the branch taken. At a loop's head, 0 begins a pass and 1 leaves the loop.
    pub choice: usize,
    /// The values that are chosen where Dafny allows any: for what is not initialised, for `*` and
    /// `:|`, and on a detour at a loop's head.
    pub given: Values,
    /// What a method that is called here leaves behind.
    pub after: Values,
    /// What has to be proved here for the suspicion to stand.
    pub claims: Vec<Expr>,
    /// What holds here, and may help the solver.
    pub facts: Vec<Expr>,
}

/// A point at which the run takes values that Dafny must allow for, though the code never makes them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Detour {
    /// Where the loop, or the statement that calls a method, starts.
    pub statement: usize,
    /// The method's qualified name, if it is no loop.
    pub callee: Option<String>,
    pub values: Values,
}

/// The first claim that the run breaks.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Breach {
    pub kind: Claim,
    /// A whole expression of the member's text.
    pub span: Span,
    /// The part of it that is false or ill formed.
    pub part: Span,
    /// If that is ill formed, the condition that it needs, which is false.
    pub needs: Option<Expr>,
    /// The values of the bound variables around the part.
    pub witnesses: Values,
    /// If the part calls a predicate, the conjunct of its body that is false.
    pub detail: Option<Expr>,
    /// The values that the part speaks of, other than the inputs.
    pub state: Values,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Claim {
    #[default]
    Postcondition,
    Assertion,
    InvariantOnEntry,
    InvariantAfterPass,
    /// That the precondition with this index, among the member's, is well formed.
    Precondition(usize),
    /// The same for a postcondition, whatever the body does.
    Contract(usize),
    /// That a statement or a function's body is well formed.
    Code,
    /// That a recursive call has other arguments than the member.
    Recursion,
    /// That a pass or a recursive call makes the `decreases` clause smaller.
    Measure,
    /// That the result with this name has been assigned by the end.
    Assigned(String),
    /// That a loop ends. These conditions hold at its head from here on, and so does its guard.
    Ending(Vec<Expr>),
}
