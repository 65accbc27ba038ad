//! The quick fixes: closing symbols, names that are nearly right, and `spec_public`.

use laurel_core::mend::missing_brackets;
use laurel_syntax::Span;

use crate::ast::Visibility;
use crate::check::{Checker, Fix, Problem, Verdict, verdict};
use crate::lexer::{self, Kind};
use crate::parser::parse_clause;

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
        let rewritten = (self.text != original).then(|| format!("Write `{}`", self.text));
        let exposed =
            (!self.exposed.is_empty()).then(|| "Declare what it names `spec_public`.".to_owned());
        rewritten.into_iter().chain(exposed).collect()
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
        let replacement = problems.iter().find_map(|it| match &it.fix {
            Some(Fix::Replace(span, new)) => Some((*span, new)),
            _ => None,
        });
        if let Some((span, new)) = replacement {
            text.replace_range(span.range(), new);
            continue;
        }
        let mut exposed = Vec::new();
        problems.retain(|it| match it.fix {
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

/// The clause with the quotes and brackets that it lacks, if it then parses.
pub(crate) fn closed(clause: &str) -> Option<String> {
    let text = clause.trim_end_matches([';', ' ', '\t']);
    let tokens = lexer::jml(text, Span::new(0, text.len()));
    let (before, after) =
        missing_brackets(tokens.iter().map(|it| (&text[it.span], it.kind == Kind::Invalid)));
    let (keyword, rest) = text.split_at(tokens.get(1)?.span.start);
    let closed = format!("{keyword}{before}{rest}{after};");
    parse_clause(&closed).is_ok().then_some(closed)
}
