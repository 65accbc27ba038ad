//! The contract gate: from anyone's text to clauses, mending what is nearly right.

use laurel_core::gate::Candidate;
use laurel_core::mend;
use laurel_core::mend::missing_brackets;
use laurel_eval::RESULT;
use laurel_syntax::{Expr, ExprKind, Token, TokenKind, lex, parse_expression};
use serde::{Deserialize, Serialize};

use crate::contract::Contract;
use crate::sketch::with_result;
use crate::subject::{Subject, one_line};

/// What was wrong with a clause.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Flaw {
    pub kind: FlawKind,
    pub clause: String,
    /// A sentence, with code in backticks.
    pub explanation: String,
    /// `None` if the clause had to be dropped.
    pub mended: Option<String>,
}

/// The first four are the classes of the contracts paper.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FlawKind {
    OmittedSymbol,
    InventedName,
    MismatchedTypes,
    MisusedResult,
    /// It is no expression, or holds something that a clause may not, such as an `assume`.
    NotAClause,
}

impl Flaw {
    /// A few sentences, with code in backticks. `author` begins the first.
    pub fn describe(&self, author: &str) -> String {
        let Self { clause, explanation, mended, .. } = self;
        match mended {
            Some(mended) => format!("{author} had `{clause}`. {explanation} It became `{mended}`."),
            None => format!("{author} had `{clause}`. {explanation} It was dropped."),
        }
    }
}

impl Contract {
    /// The `requires` and `ensures` clauses of `text`, which may be a reply with prose and code
    /// around them. A clause runs on over the lines that are indented further or carry it on.
    pub fn read(subject: &Subject, text: &str) -> (Self, Vec<Flaw>) {
        let (mut contract, mut flaws) = (Self::default(), Vec::new());
        let mut seen = std::collections::BTreeSet::new();
        for WrittenClause { is_postcondition, text, .. } in written_clauses(text) {
            if !seen.insert((is_postcondition, text.clone())) {
                continue;
            }
            let list =
                if is_postcondition { &mut contract.ensures } else { &mut contract.requires };
            if let Some(clause) = admit(subject, is_postcondition, &text, &mut flaws)
                && !list.contains(&clause)
            {
                list.push(clause);
            }
        }
        (contract, flaws)
    }
}

/// A clause as someone wrote it, without its keyword.
struct WrittenClause {
    is_postcondition: bool,
    text: String,
    /// That of the keyword's line.
    indent: usize,
}

impl WrittenClause {
    /// Whether the next line, which is trimmed and had this `indent`, is more of this clause.
    fn continues_with(&self, line: &str, indent: usize) -> bool {
        if line.is_empty()
            || line.starts_with('{')
            || matches!(split_first_word(line).0, "modifies" | "reads" | "decreases")
        {
            return false;
        }
        let is_operator = |c: char| "&=><:+".contains(c);
        indent > self.indent
            || line.starts_with("||")
            || line.starts_with(is_operator)
            || self.text.trim_end().ends_with(is_operator)
    }
}

fn written_clauses(text: &str) -> Vec<WrittenClause> {
    let mut clauses: Vec<WrittenClause> = Vec::new();
    let mut is_in_clause = false;
    for line in text.lines() {
        let indent = line.len() - line.trim_start().len();
        let line = line.trim().trim_matches('`');
        let (word, rest) = split_first_word(line);
        if matches!(word, "requires" | "ensures") {
            let is_postcondition = word == "ensures";
            clauses.push(WrittenClause { is_postcondition, text: rest.to_owned(), indent });
            is_in_clause = true;
        } else if is_in_clause
            && let Some(clause) = clauses.last_mut()
            && clause.continues_with(line, indent)
        {
            clause.text.push('\n');
            clause.text.push_str(line);
        } else {
            is_in_clause = false;
        }
    }
    clauses
}

fn split_first_word(line: &str) -> (&str, &str) {
    line.split_at(line.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(line.len()))
}

/// Takes a clause and whether it is a postcondition. If it finds a flaw, it gives an explanation,
/// with the mended clause where there is one.
type Check = fn(&Subject, bool, &str) -> Option<(String, Option<String>)>;

/// The clause, mended if it has to be, unless it is beyond that.
pub(crate) fn admit(
    subject: &Subject,
    is_postcondition: bool,
    text: &str,
    flaws: &mut Vec<Flaw>,
) -> Option<String> {
    const CHECKS: [(FlawKind, Check); 5] = [
        (FlawKind::OmittedSymbol, omitted_symbols),
        (FlawKind::MisusedResult, misused_result),
        (FlawKind::NotAClause, not_a_clause),
        (FlawKind::InventedName, invented_names),
        (FlawKind::MismatchedTypes, mismatched_sizes),
    ];
    let mut clause = one_line(text, &lex(text)).trim_end_matches([';', ' ']).to_owned();
    for (kind, check) in CHECKS {
        if let Some((explanation, mended)) = check(subject, is_postcondition, &clause) {
            flaws.push(Flaw { kind, clause, explanation, mended: mended.clone() });
            clause = mended?;
        }
    }
    Some(clause)
}

fn omitted_symbols(_: &Subject, _: bool, clause: &str) -> Option<(String, Option<String>)> {
    let words = lex(clause)
        .into_iter()
        .map(|token| (&clause[token.span], token.kind == TokenKind::Invalid));
    let (before, after) = missing_brackets(words);
    let mut mended = format!("{before}{clause}{after}");
    let mut missing = before + &after;
    if parse_expression(&mended).is_err() && parse_expression(&format!("{mended}|")).is_ok() {
        mended.push('|');
        missing.push('|');
    }
    (!missing.is_empty()).then(|| (format!("It lacks `{missing}`."), Some(mended)))
}

fn misused_result(
    subject: &Subject,
    is_postcondition: bool,
    clause: &str,
) -> Option<(String, Option<String>)> {
    let context = subject.context();
    let results: Vec<&str> = subject
        .callable()
        .results
        .iter()
        .map(|result| if result.name.is_empty() { RESULT } else { &result.name })
        .collect();
    let tokens = lex(clause);
    let is_alias = |token: &&Token| {
        let word = &clause[token.span];
        word.eq_ignore_ascii_case("result")
            && !clause[..token.span.start].ends_with('.')
            && (clause[..token.span.start].ends_with('\\')
                || (context.variable(word).is_none()
                    && context.reference(&Expr::name(word)).is_none()))
    };
    let aliases: Vec<&Token> = tokens.iter().filter(is_alias).collect();
    if !is_postcondition {
        let has_result = !aliases.is_empty()
            || subject
                .inward(clause)
                .is_some_and(|expr| results.iter().any(|name| expr.mentions(name)));
        let is_two_state =
            tokens.iter().any(|token| matches!(&clause[token.span], "old" | "fresh" | "unchanged"));
        return (has_result || is_two_state)
            .then(|| ("A precondition cannot speak of the outcome.".to_owned(), None));
    }
    match results[..] {
        _ if aliases.is_empty() => None,
        [] => Some((format!("`{}` has no result.", subject.name()), None)),
        [only] => {
            let (name, mut mended) = (subject.outward(&Expr::name(only)), clause.to_owned());
            for token in aliases.into_iter().rev() {
                mended.replace_range(
                    clause[..token.span.start].trim_end_matches('\\').len()..token.span.end,
                    &name,
                );
            }
            Some((format!("Here the result is written `{name}`."), Some(mended)))
        }
        _ => Some((format!("There are several results: `{}`.", results.join("`, `")), None)),
    }
}

/// A clause can hold just what an invariant can.
fn not_a_clause(_: &Subject, _: bool, clause: &str) -> Option<(String, Option<String>)> {
    let refusal = Candidate::admit_invariant(&format!("invariant {clause}")).err()?;
    let explanation = match parse_expression(clause) {
        Err(error) => format!("It is not one expression: {}.", error.message),
        Ok(_) => refusal.to_string().replace("A hint", "A clause"),
    };
    Some((explanation, None))
}

fn invented_names(subject: &Subject, _: bool, clause: &str) -> Option<(String, Option<String>)> {
    let context = with_result(&subject.context());
    let unknown = |text: &str| -> Vec<String> {
        let Ok(expr) = parse_expression(text) else { return Vec::new() };
        let is_known = |name: &&str| {
            *name == "this"
                || context.variable(name).is_some()
                || context.reference(&Expr::name(*name)).is_some()
        };
        expr.free_names().into_iter().filter(|name| !is_known(name)).map(str::to_owned).collect()
    };
    let assertion = mend::names(&context, &format!("assert {clause};"));
    let mended = assertion.strip_prefix("assert ")?.strip_suffix(';')?;
    // The standard library's names are not in the program, so Dafny has to judge those.
    if !subject.options.standard_libraries
        && let Some(name) = unknown(mended).first()
    {
        return Some((format!("There is no `{name}`, and nothing like it."), None));
    }
    if mended == clause {
        return None;
    }
    Some(("It has a name that is nearly one in scope.".to_owned(), Some(mended.to_owned())))
}

/// `|a|` for an array, or `s.Length` for a sequence. Dafny finds the other clashes.
fn mismatched_sizes(subject: &Subject, _: bool, clause: &str) -> Option<(String, Option<String>)> {
    fn mended(context: &laurel_syntax::Context<'_>, expr: &Expr) -> Expr {
        let expr = expr.map(|child| mended(context, child));
        match expr.kind() {
            ExprKind::Size(list) if context.type_of(list).is("array") => {
                ExprKind::Field(list.clone(), "Length".to_owned()).into()
            }
            ExprKind::Field(list, name)
                if name.eq_ignore_ascii_case("length")
                    && context.type_of(list).collection().is_some() =>
            {
                ExprKind::Size(list.clone()).into()
            }
            _ => expr,
        }
    }
    let expr = parse_expression(clause).ok()?;
    let better = mended(&subject.context(), &expr);
    (better != expr).then(|| {
        (
            "An array has `.Length`, and other collections have `|…|`.".to_owned(),
            Some(better.to_string()),
        )
    })
}
