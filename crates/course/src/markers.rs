//! Markers that were probably meant to hide an answer, and do not.
//!
//! An ordinary course takes them for comments. An assessed one must not serve what they surround.

use laurel_syntax::{LineIndex, Span};

use crate::bad_starter::BadStarter;
use crate::regions::{Marker, comments};

/// The first marker that is mistyped, or has no partner.
pub fn check_markers(text: &str) -> Result<(), BadStarter> {
    let fault = |at: Span, reason: &str| Err(BadStarter::at(text, at, reason));
    let unclosed = "this // FIXME has no // END; close its region, or reword the comment";
    let mut fixme = None;
    let mut is_in_brackets = false;
    for comment in comments(text) {
        let words = &text[comment];
        let before = code_before(text, comment);
        match (Marker::of(words), fixme) {
            (Some(Marker::Open), Some(open)) => return fault(open, unclosed),
            (Some(Marker::Open), None) => is_in_brackets = true,
            (Some(Marker::Close), _) => is_in_brackets = false,
            _ if is_in_brackets => {}
            (Some(Marker::Fixme), Some(open)) => {
                let line = LineIndex::new(text).line(open.start) + 1;
                let reason =
                    format!("this // FIXME comes before the // END of that on line {line}");
                return fault(comment, &reason);
            }
            (Some(Marker::Fixme), None) if is_proof_text(before) => {
                return fault(
                    comment,
                    "students see what stands before this // FIXME; give it a line of its own",
                );
            }
            (Some(Marker::Fixme), None) => fixme = Some(comment),
            (Some(Marker::End), Some(_)) => fixme = None,
            (Some(Marker::End), None) => {
                return fault(
                    comment,
                    "this // END has no // FIXME; open its region, or reword the comment",
                );
            }
            (None, Some(open)) if is_closed_later(text, open) => {}
            (None, _) => {
                if let Some(meant) = meant_as(words, before.is_empty(), fixme.is_some()) {
                    let written = words.lines().next().unwrap_or_default().trim_end();
                    return fault(
                        comment,
                        &format!("`{written}` is no marker; write {meant}, or reword the comment"),
                    );
                }
            }
        }
    }
    fixme.map_or(Ok(()), |open| fault(open, unclosed))
}

/// Whether the next marker after this `// FIXME` is its `// END`. Then all between them is hidden.
fn is_closed_later(text: &str, fixme: Span) -> bool {
    let later = comments(text).into_iter().filter(|comment| comment.start > fixme.start);
    later.filter_map(|comment| Marker::of(&text[comment])).next() == Some(Marker::End)
}

fn code_before(text: &str, comment: Span) -> &str {
    text[..comment.start].rsplit(['\n', '\r']).next().unwrap_or_default().trim()
}

fn is_proof_text(code: &str) -> bool {
    let first = code.split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
    ["invariant", "decreases", "assert", "reveal"].contains(&first)
}

/// The marker that a comment, which is none, looks like.
fn meant_as(comment: &str, is_alone: bool, is_in_region: bool) -> Option<&'static str> {
    let lower = comment.to_lowercase();
    let words: Vec<&str> =
        lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let is_about_answer = words.iter().take(3).any(|word| ["solution", "answer"].contains(word));
    match words[..] {
        ["fix", "me", ..] => return Some("// FIXME"),
        [first, ..] if is_near(first, "fixme") && first != "fixed" => return Some("// FIXME"),
        ["begin" | "start", ..] if is_about_answer => return Some("// FIXME"),
        ["end", ..] if is_about_answer => return Some("// END"),
        ["end"] if is_alone => return Some("// END"),
        [first, ..] if is_in_region && is_near(first, "end") => return Some("// END"),
        _ => {}
    }
    // Commented-out code such as `// }` is common, so a line comment needs a star to count.
    if comment.starts_with("//") && (!words.is_empty() || !comment.contains('*')) {
        return None;
    }
    let inside = comment.trim_matches(|c: char| matches!(c, '/' | '*') || c.is_whitespace());
    let has_only_brackets = !inside.is_empty() && inside.chars().all(|c| "{}[]()<>".contains(c));
    let is_half_a_marker = (comment.starts_with("/*{") && !comment.starts_with("/*{:"))
        || comment.starts_with("/*}")
        || comment.ends_with("{*/")
        || comment.ends_with("/*}*/");
    if has_only_brackets || is_half_a_marker { Some("/*{*/ and /*}*/") } else { None }
}

/// Whether one slip of the fingers makes `word` of `meant`.
fn is_near(word: &str, meant: &str) -> bool {
    strsim::osa_distance(word, meant) <= 1
}
