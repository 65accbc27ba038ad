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

/// Fragments of the wording of Dafny 2.3 to 4.11, and of its development since, which says "could
/// not be proved" where those say "might not". The first row with a match wins.
#[rustfmt::skip]
const WORDING: &[(Kind, &[&str])] = &[
    (Kind::OutOfResources, &["timed out", "out of resource", "out of memory", "verification inconclusive", "solver exception", "internal error occurred"]),
    (Kind::ForallPostcondition, &["postcondition of forall"]),
    (Kind::Postcondition, &["a postcondition", "this postcondition", "ensures might not hold", "ensures could not be proved", "yield-ensures"]),
    (Kind::InvariantMaintained, &["maintained by the loop", "loop invariant violation"]),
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
        "different locations", "different values", "same value", "remain above", "remain below",
        "must not exceed", "natural number", "not nan", "exactly representable",
    ]),
];

impl Diagnostic {
    pub fn kind(&self) -> Kind {
        let message = self.message.lines().next().unwrap_or_default().to_ascii_lowercase();
        for (kind, fragments) in WORDING {
            if fragments.iter().any(|fragment| message.contains(fragment)) {
                return *kind;
            }
        }
        Kind::Unknown
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reworded_error_keeps_its_kind() {
        #[rustfmt::skip]
        let wordings = [
            (Kind::Assertion, "assertion might not hold", "assertion could not be proved"),
            (Kind::Postcondition, "ensures might not hold", "ensures could not be proved"),
            (Kind::Postcondition, "A postcondition might not hold on this return path.", "this postcondition could not be proved on a return path"),
            (Kind::Termination, "decreases clause might not decrease", "decreases clause could not be proved to decrease"),
            (Kind::WellFormedness, "char addition might overflow", "char addition could not be proved to remain below maximum"),
            (Kind::WellFormedness, "char subtraction might underflow", "char subtraction could not be proved to remain above minimum"),
            (Kind::WellFormedness, "target object might be null", "target object could not be proved to be non-null"),
            (Kind::WellFormedness, "element might not be in domain", "element could not be proved to be in domain"),
            (Kind::WellFormedness, "key expressions might be referring to the same value", "key expressions could not be proved to refer to different values"),
            (Kind::WellFormedness, "left-hand sides a[i] and a[j] might refer to the same location", "left-hand sides a[i] and a[j] could not be proved to refer to different locations"),
            (Kind::WellFormedness, "assignment might update an object not in the enclosing context's modifies clause", "modified field could not be proved to be in the current modifies clause"),
        ];
        for (kind, older, newer) in wordings {
            for message in [older.to_owned(), newer.to_owned()] {
                let error = Diagnostic {
                    severity: Severity::Error,
                    location: None,
                    message,
                    related: Vec::new(),
                };
                assert_eq!(error.kind(), kind, "{}", error.message);
            }
        }
    }
}
