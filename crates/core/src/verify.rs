//! What can be asked of Dafny, and what it answers.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::diagnostic::Diagnostic;
use crate::source::{Location, SourceFile};

/// A way to run Dafny. Dropping the future cancels the run.
pub trait Verifier {
    /// Checks `query`, passing each member's verdict to `on_verdict` as soon as it is known.
    /// A failed proof is an `Ok`.
    fn check(
        &self,
        query: &Query,
        on_verdict: &mut dyn FnMut(&MemberVerdict),
    ) -> impl Future<Output = Result<Report, VerifierError>>;
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Query {
    /// Together these are one program, whether or not they include each other.
    pub files: Vec<SourceFile>,
    pub scope: Scope,
    #[serde(default)]
    pub options: Options,
    #[serde(default)]
    pub budget: Budget,
    #[serde(default)]
    pub priority: Priority,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    /// Parse and resolve, but prove nothing.
    Resolve,
    /// Every declaration of every file.
    Everything,
    /// These members, by qualified name (`Module.Class.Member`).
    Members(Vec<String>),
}

/// The Dafny options that anyone may choose. `None` and `false` leave Dafny's default.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// `--function-syntax 3`: `function` is ghost and `function method` is compiled.
    pub function_syntax_3: bool,
    pub unicode_char: Option<bool>,
    pub standard_libraries: bool,
    pub disable_nonlinear_arithmetic: bool,
    pub relax_definite_assignment: bool,
    pub isolate_assertions: bool,
}

/// How much Dafny may spend. A verifier may hold each figure to a limit of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Budget {
    /// Z3's resource units for each batch of assertions, counted as Dafny 4.5 and later do.
    /// `None` leaves the verifier's own.
    pub resources: Option<u32>,
    /// Seconds for each batch: the backstop for searches that the resource count misses.
    pub seconds: Option<u32>,
    /// Report every error of a member, where Dafny would stop at five.
    pub every_error: bool,
    /// Run the solver with this seed, and count what it spends. Such a run starts Dafny afresh.
    /// 0 is Dafny's own seed. Dafny 2 ignores this.
    pub seed: Option<u32>,
    /// Have the solver's model of each error added to its message. Dafny before 4.5 ignores this.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub counterexample: bool,
}

impl Budget {
    /// For a check that only guides a search: it is limited, and tells of every error.
    pub const fn of_probe(resources: u32, seconds: u32) -> Self {
        let (resources, seconds) = (Some(resources), Some(seconds));
        Self { resources, seconds, every_error: true, seed: None, counterexample: false }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Priority {
    /// Someone is waiting for this one answer.
    #[default]
    Interactive,
    /// One of the many checks of a search.
    Search,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    pub dafny: DafnyVersion,
    /// Whether the program parsed and resolved. If not, `members` is empty.
    pub resolved: bool,
    /// Parse and resolution errors, every warning, and any error that belongs to no member.
    pub diagnostics: Vec<Diagnostic>,
    /// A verdict for each member in scope, in source order. A name that Dafny did not report on
    /// is absent, never proved.
    pub members: Vec<MemberVerdict>,
}

impl Report {
    pub fn member(&self, name: &str) -> Option<&MemberVerdict> {
        self.members.iter().find(|member| member.name == name)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MemberVerdict {
    /// The qualified name.
    pub name: String,
    /// The name in the member's declaration.
    pub location: Location,
    pub verdict: Verdict,
    /// The verifier's errors for this member.
    pub errors: Vec<Diagnostic>,
    /// Z3's resource units for the whole member, if the budget had a seed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub resources: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// Dafny positively reported the whole member correct.
    Proved,
    NotProved,
    /// The solver ran out of time, resources or memory, or gave no answer.
    OutOfResources,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct DafnyVersion {
    pub major: u32,
    pub minor: u32,
    pub patch: u32,
}

impl fmt::Display for DafnyVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.major, self.minor, self.patch)
    }
}

/// A failure of the outside world. Each message names the cause, in words for the user.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case", tag = "kind", content = "message")]
pub enum VerifierError {
    /// The query is past a limit, or uses something that untrusted programs may not.
    #[error("{0}")]
    Refused(String),
    /// Too much is being asked just now; the same query may succeed later.
    #[error("{0}")]
    Busy(String),
    /// Dafny crashed on this query, or was stopped before it had resolved it.
    #[error("{0}")]
    Crashed(String),
    /// Dafny or the proxy cannot be reached at all.
    #[error("{0}")]
    Unavailable(String),
}
