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

impl Diagnostic {
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}
