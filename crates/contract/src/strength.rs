//! How much a contract says: the share of the body's mutants that it rejects.
//!
//! Mutants are run, not verified. Dafny would fail a mutant for breaking an invariant, whatever
//! the contract says.

use laurel_syntax::ast::StmtKind;
use laurel_syntax::{LineIndex, Span, TokenKind, parse_expression, parse_statement};
use serde::{Deserialize, Serialize};

use crate::counterexample::describe;
use crate::sketch::{Fate, Mutant, fates};
use crate::subject::Subject;

const MOST_MUTANTS: usize = 48;

#[rustfmt::skip]
const SWAPS: [(&str, &[&str]); 16] = [
    ("+", &["-"]), ("-", &["+"]), ("*", &["+"]), ("/", &["*"]), ("%", &["/"]),
    ("<", &["<=", ">"]), ("<=", &["<", ">="]), (">", &[">=", "<"]), (">=", &[">", "<="]),
    ("==", &["!="]), ("!=", &["=="]), ("&&", &["||"]), ("||", &["&&"]), ("!", &[""]),
    ("true", &["false"]), ("false", &["true"]),
];

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Strength {
    /// Those that were seen to give another outcome than the body.
    pub mutants: usize,
    pub rejected: usize,
    pub survivor: Option<Survivor>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Survivor {
    /// From 1.
    pub line: usize,
    pub original: String,
    pub mutated: String,
    /// A wrong outcome of the mutant's that the contract allows.
    pub case: String,
}

impl Strength {
    pub fn percent(&self) -> usize {
        100 * self.rejected / self.mutants.max(1)
    }

    /// A sentence or two, with code in backticks.
    pub fn describe(&self) -> String {
        let Self { mutants, rejected, survivor } = self;
        let score = format!(
            "It rejects {rejected} of {mutants} mutants of the body ({}%).",
            self.percent()
        );
        let Some(Survivor { line, original, mutated, case }) = survivor else { return score };
        let change = if mutated.is_empty() {
            format!("without `{original}`")
        } else {
            format!("with `{mutated}` for `{original}`")
        };
        format!("{score} It would still hold {change} at line {line}, which gives {case}.")
    }
}

/// The strength of the subject's own contract. `None` if no mutant was seen to differ, as when the
/// body is beyond the evaluator.
pub fn strength(subject: &Subject) -> Option<Strength> {
    let (text, callable) = (subject.text(), subject.callable());
    let body = callable.value.as_ref().map_or(subject.body(), |value| value.span);
    let all = changes(subject, body);
    let (mut changes, mut mutants) = (Vec::new(), Vec::new());
    for (span, new) in all.iter().step_by(all.len() / MOST_MUTANTS + 1) {
        let mutated =
            format!("{}{new}{}", &text[body.start..span.start], &text[span.end..body.end]);
        let mutant = match callable.value {
            Some(_) => parse_expression(&mutated).map(Mutant::Value),
            None => parse_statement(&mutated).map(|statement| Mutant::Statements(statement.into())),
        };
        changes.extend(mutant.is_ok().then_some((*span, new)));
        mutants.extend(mutant);
    }
    let contract = subject.contract();
    let fates = fates(
        &subject.context(),
        &subject.all_inward(&contract.requires),
        &subject.all_inward(&contract.ensures),
        &mutants,
    );
    let survivor = fates.iter().zip(changes).find_map(|(fate, (span, new))| {
        let Fate::Survives(case) = fate else { return None };
        let start = text[..span.start].rfind('\n').map_or(0, |ending| ending + 1).max(body.start);
        let end = text[span.end..]
            .find('\n')
            .map_or(text.len(), |length| span.end + length)
            .min(body.end);
        Some(Survivor {
            line: LineIndex::new(text).line(span.start) + 1,
            original: text[start..end].trim().to_owned(),
            mutated: format!("{}{new}{}", &text[start..span.start], &text[span.end..end])
                .trim()
                .to_owned(),
            case: describe(subject, case),
        })
    });
    let mutants = fates.iter().filter(|fate| **fate != Fate::Alike).count();
    (mutants > 0).then(|| Strength {
        mutants,
        rejected: fates.iter().filter(|fate| **fate == Fate::Rejected).count(),
        survivor,
    })
}

/// Each small change to the code of a body, and none to its proof.
fn changes(subject: &Subject, body: Span) -> Vec<(Span, String)> {
    let (text, callable) = (subject.text(), subject.callable());
    let (mut proof, mut found) = (Vec::new(), Vec::new());
    for statement in callable.statements().filter(|statement| body.covers(statement.span)) {
        match &statement.kind {
            StmtKind::Assert(_) | StmtKind::Assume(_) | StmtKind::Calc(_) => {
                proof.push(statement.span)
            }
            StmtKind::Loop { clauses, .. } => {
                proof.extend(clauses.iter().map(|clause| clause.span))
            }
            StmtKind::Assign { values, .. } | StmtKind::Return(values) => {
                let numbers =
                    values.iter().filter(|value| subject.context().type_of(value).is("int"));
                found.extend(
                    numbers.map(|number| (number.span, format!("{} + 1", &text[number.span]))),
                );
                found.extend(
                    matches!(statement.kind, StmtKind::Assign { .. })
                        .then(|| (statement.span, String::new())),
                );
            }
            _ => {}
        }
    }
    for token in subject
        .tokens(body)
        .iter()
        .filter(|token| !proof.iter().any(|span| span.covers(token.span)))
    {
        let word = &text[token.span];
        let swaps = SWAPS.iter().filter(|(old, _)| *old == word).flat_map(|(_, new)| *new);
        found.extend(swaps.map(|new| (token.span, (*new).to_owned())));
        let number = word.parse::<i64>().ok().filter(|_| token.kind == TokenKind::Int);
        found.extend(number.map(|number| (token.span, (number.saturating_add(1)).to_string())));
    }
    found.sort_by_cached_key(|(span, _)| span.start);
    found
}
