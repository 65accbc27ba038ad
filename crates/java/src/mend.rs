//! The quick fixes: closing symbols, names that are nearly right, and `spec_public`.

use crate::ast::Visibility;
use crate::check::{Checker, Fix, Problem, Verdict, verdict};

/// One fix may bring the next problem to light.
const ROUNDS: usize = 6;

/// A clause that is well formed once some declarations are `spec_public`.
pub(crate) struct Mended {
    pub(crate) text: String,
    /// Each by its file and its start.
    pub(crate) exposed: Vec<(usize, usize)>,
    pub(crate) warnings: Vec<Problem>,
}

impl Mended {
    /// What was done to the `original`, a sentence for each kind of fix.
    pub(crate) fn describe(&self, original: &str) -> Vec<String> {
        let mut sentences = Vec::new();
        if self.text != original {
            sentences.push(format!("Write `{}`", self.text));
        }
        if !self.exposed.is_empty() {
            sentences.push("Declare what it names `spec_public`.".to_owned());
        }
        sentences
    }
}

/// `None` if the fixes do not leave it well formed.
pub(crate) fn mend(
    checker: &Checker<'_>,
    text: &str,
    visibility: Option<Visibility>,
) -> Option<Mended> {
    let mut text = text.to_owned();
    for _ in 0..ROUNDS {
        let mut problems = checker.clone().check(&text, visibility);
        let replacement = problems.iter().find_map(|problem| match &problem.fix {
            Some(Fix::Replace(span, new)) => Some((*span, new)),
            _ => None,
        });
        if let Some((span, new)) = replacement {
            text.replace_range(span.range(), new);
            continue;
        }
        let mut exposed = Vec::new();
        problems.retain(|problem| match problem.fix {
            Some(Fix::Expose(file, start)) => {
                exposed.push((file, start));
                false
            }
            _ => true,
        });
        return (verdict(&problems) == Verdict::Ok).then_some(Mended {
            text,
            exposed,
            warnings: problems,
        });
    }
    None
}
