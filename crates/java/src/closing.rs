//! Where a clause's missing brackets or quotation mark may go.
//!
//! The end of the clause is not always the place: `\old(n + 1 == n` closed there is always false.

use laurel_core::mend::missing_brackets;
use laurel_syntax::Span;

use crate::expr::{Expr, Kind};
use crate::lexer::{self, Token};
use crate::parser::parse_clause;

/// How many missing symbols are looked for.
const MOST_SYMBOLS: usize = 4;
/// With more ways than this to close a clause, none is tried.
const MOST_WAYS: usize = 500;
/// Nor is any in a clause of more bytes than this.
const LONGEST_CLAUSE: usize = 2_000;

/// Whether some more brackets or a quotation mark would make the clause parse.
pub(crate) fn lacks_only_symbols(clause: &str) -> bool {
    let text = without_end(clause);
    let (tokens, (before, after)) = (tokens_of(text), missing(text));
    let Some(first) = tokens.get(1) else { return false };
    let (keyword, rest) = text.split_at(first.span.start);
    parse_clause(&format!("{keyword}{before}{rest}{after};")).is_ok()
        || !completions(clause).is_empty()
}

/// Each clause that parses once the fewest missing symbols are put in. The nearer those are to the
/// ends of the clause, the earlier it comes.
pub(crate) fn completions(clause: &str) -> Vec<String> {
    if clause.len() > LONGEST_CLAUSE {
        return Vec::new();
    }
    let mut texts = vec![without_end(clause).to_owned()];
    for _ in 0..=MOST_SYMBOLS {
        let ended = texts.iter().map(|text| format!("{text};"));
        let complete: Vec<String> = ended.filter(|text| parse_clause(text).is_ok()).collect();
        if !complete.is_empty() {
            return complete;
        }
        let mut next: Vec<String> = Vec::new();
        for text in texts.iter().flat_map(|text| with_one_more_symbol(text)) {
            if next.len() > MOST_WAYS {
                return Vec::new();
            }
            if !next.contains(&text) {
                next.push(text);
            }
        }
        texts = next;
    }
    Vec::new()
}

/// A form that is the same for two clauses that differ only in how much of what cannot change is
/// under `\old`. `None` if all of it is, since that says nothing of the call.
pub(crate) fn meaning(clause: &str) -> Option<Expr> {
    let expr = parse_clause(clause).ok()?.expr;
    let is_comparison = |inner: &Expr| matches!(inner.kind, Kind::Binary(_));
    let says_nothing = is_old(&expr) && expr.operands.iter().all(is_comparison);
    (!says_nothing).then(|| with_old_inside(&expr, false))
}

fn is_old(expr: &Expr) -> bool {
    matches!(&expr.kind, Kind::Call(name) if name == "\\old") && expr.operands.len() == 1
}

/// Moves each `\old` through operators, down to the names and calls.
fn with_old_inside(expr: &Expr, is_under_old: bool) -> Expr {
    let is_operation = matches!(expr.kind, Kind::Binary(_) | Kind::Unary(_) | Kind::Literal(..));
    if is_old(expr) {
        with_old_inside(&expr.operands[0], true)
    } else if is_under_old && !is_operation {
        Expr::new(Kind::Call("\\old".to_owned()), [expr.clone()])
    } else {
        let operands = expr.operands.iter().map(|operand| with_old_inside(operand, is_under_old));
        Expr::new(expr.kind.clone(), operands.collect::<Vec<_>>())
    }
}

/// Each place for one symbol that leaves fewer missing.
fn with_one_more_symbol(text: &str) -> Vec<String> {
    let (tokens, (before, after)) = (tokens_of(text), missing(text));
    let inserted = |at: usize, symbol: char| format!("{}{symbol}{}", &text[..at], &text[at..]);
    let open_quote = tokens.last().filter(|token| text[token.span].starts_with('"'));
    if let Some(token) = open_quote.filter(|token| token.kind == lexer::Kind::Invalid) {
        let places = (token.span.start + 1..=text.len()).filter(|at| text.is_char_boundary(*at));
        return places.rev().map(|at| inserted(at, '"')).collect();
    }
    let inner = tokens.iter().skip(1);
    let ways: Vec<String> = match (before.chars().next(), after.chars().next()) {
        (_, Some(symbol)) => inner.rev().map(|token| inserted(token.span.end, symbol)).collect(),
        (Some(symbol), _) => inner.map(|token| inserted(token.span.start, symbol)).collect(),
        (None, None) => Vec::new(),
    };
    let is_nearer = |way: &String| {
        let (still_before, still_after) = missing(way);
        still_before.len() + still_after.len() < before.len() + after.len()
    };
    ways.into_iter().filter(is_nearer).collect()
}

fn without_end(clause: &str) -> &str {
    clause.trim_end_matches([';', ' ', '\t'])
}

fn tokens_of(text: &str) -> Vec<Token> {
    lexer::jml(text, Span::new(0, text.len()))
}

/// The symbols that are missing at the start and at the end.
fn missing(text: &str) -> (String, String) {
    let tokens = tokens_of(text);
    missing_brackets(
        tokens.iter().map(|token| (&text[token.span], token.kind == lexer::Kind::Invalid)),
    )
}
