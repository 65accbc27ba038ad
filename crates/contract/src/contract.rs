//! A contract as text.

use serde::{Deserialize, Serialize};

/// Each clause is one expression on one line.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Contract {
    pub requires: Vec<String>,
    /// What a method modifies, or a function reads.
    pub frame: Vec<String>,
    pub ensures: Vec<String>,
}

impl Contract {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Each keyword with its clause, in the order in which they are written.
    pub fn lines(&self, is_function: bool) -> Vec<(&'static str, String)> {
        let mut lines = Vec::new();
        lines.extend(self.requires.iter().map(|clause| ("requires", clause.clone())));
        if !self.frame.is_empty() {
            let keyword = if is_function { "reads" } else { "modifies" };
            lines.push((keyword, self.frame.join(", ")));
        }
        lines.extend(self.ensures.iter().map(|clause| ("ensures", clause.clone())));
        lines
    }
}
