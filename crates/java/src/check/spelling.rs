//! What a misspelt name, or a misspelt word of JML, was meant to be.

use laurel_syntax::Span;

use crate::lexer;

/// How alike two names must be, from 0 to 1, for one to be offered for the other.
const LIKENESS: f64 = 0.7;
/// The words that are offered. No other word of JML is near one of them.
const WORDS: [&str; 6] =
    ["\\result", "\\old", "\\forall", "\\exists", "\\fresh", "\\nonnullelements"];

/// The nearest of the `known` names. A method may have been meant for its getter.
pub(super) fn likest(
    name: &str,
    known: impl Iterator<Item = String>,
    is_method: bool,
) -> Option<String> {
    let stem = |name: &str| match name.strip_prefix("get").or(name.strip_prefix("is")) {
        Some(rest) if is_method && rest.starts_with(char::is_uppercase) => rest.to_lowercase(),
        _ => name.to_lowercase(),
    };
    let scored =
        known.map(|other| (strsim::normalized_levenshtein(&stem(name), &stem(&other)), other));
    let near = scored.filter(|(likeness, _)| *likeness >= LIKENESS);
    near.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|(_, other)| other)
}

/// The word of JML that `word` misspells, by its case or by a letter or two.
pub(super) fn jml_word(word: &str) -> Option<&'static str> {
    if !word.starts_with('\\') || WORDS.contains(&word) {
        return None;
    }
    let lower = word.to_lowercase();
    if lower.starts_with("\\result") || matches!(&*lower, "\\return" | "\\res") {
        return Some("\\result");
    }
    WORDS
        .into_iter()
        .find(|known| strsim::normalized_damerau_levenshtein(&lower, known) >= LIKENESS)
}

/// The first misspelt word of JML in a clause, and what it was meant to be.
pub(super) fn first_misspelt(clause: &str) -> Option<(Span, &'static str)> {
    let tokens = lexer::jml(clause, Span::new(0, clause.len()));
    tokens.iter().find_map(|token| Some((token.span, jml_word(&clause[token.span])?)))
}
