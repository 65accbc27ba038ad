//! One type for what every version of Dafny reports.

use serde::{Deserialize, Serialize};

use crate::source::Location;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diagnostic {
    pub severity: Severity,
    /// Where Dafny points. Only the start is reliable, and the span may be empty. `None` when the
    /// place is in none of the checked files.
    pub location: Option<Location>,
    /// Dafny's own words, without a prefix such as `Error: ` or `Error BP5003: `.
    pub message: String,
    pub related: Vec<Related>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Error,
    Warning,
}

/// A second place that explains a diagnostic, such as the postcondition that was not proved.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Related {
    pub location: Option<Location>,
    /// Empty where Dafny gives only a place.
    pub message: String,
}

/// What Dafny could not prove. It only decides where hints are tried first: a program can reword
/// its own errors, and later versions of Dafny will too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Postcondition,
    Assertion,
    Precondition,
    InvariantOnEntry,
    InvariantMaintained,
    CalcStep,
    ForallPostcondition,
    SuchThat,
    Termination,
    /// An index, a divisor, a destructor, a subset type, a frame and so on.
    WellFormedness,
    OutOfResources,
    Unknown,
}

/// Fragments of the wording of Dafny 2.3 to 4.11. The first row with a match wins.
#[rustfmt::skip]
const WORDING: &[(Kind, &[&str])] = &[
    (Kind::OutOfResources, &["timed out", "out of resource", "out of memory", "verification inconclusive", "solver exception"]),
    (Kind::ForallPostcondition, &["postcondition of forall"]),
    (Kind::Postcondition, &["a postcondition", "ensures might not hold", "yield-ensures"]),
    (Kind::InvariantMaintained, &["maintained by the loop"]),
    (Kind::InvariantOnEntry, &["on entry"]),
    (Kind::CalcStep, &["calculation step"]),
    (Kind::Precondition, &["precondition for this call", "function precondition"]),
    (Kind::SuchThat, &["such-that"]),
    (Kind::Termination, &["decreases", "termination"]),
    (Kind::Assertion, &["assertion"]),
    (Kind::WellFormedness, &[
        "out of range", "domain", "division by zero", "null", "destructor", "constraint", "missing case",
        "cover all", "modifies clause", "reads clause", "definite-assignment", "upper bound", "negative",
        "overflow", "underflow", "to be converted", "instance of type", "allocated", "shift amount",
        "witness", "look like the pattern", "datatype update", "same location", "must be an integer",
    ]),
];

impl Diagnostic {
    pub fn kind(&self) -> Kind {
        let message = self.message.lines().next().unwrap_or_default().to_ascii_lowercase();
        let row =
            WORDING.iter().find(|(_, fragments)| fragments.iter().any(|it| message.contains(it)));
        row.map_or(Kind::Unknown, |(kind, _)| *kind)
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}
