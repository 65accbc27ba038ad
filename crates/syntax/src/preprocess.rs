//! Dafny's `#if`, `#elsif`, `#else` and `#endif`.
//!
//! Dafny blanks lines by these before it looks for comments and strings. A lexer that did not would
//! take for a comment what Dafny verifies.

use std::borrow::Cow;

use crate::Span;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Directive {
    If(bool),
    /// `#elsif` with the value of its condition, or `#else`.
    Else(bool),
    End,
}

/// Where the text is within one `#if`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Branch {
    Taken,
    /// Left out, and a later branch may be taken.
    Waiting,
    /// Left out, and so is every later branch.
    Over,
}

/// The text with spaces for the lines that Dafny leaves out, so that every offset stays as it is.
pub(crate) fn blank_unread_lines(text: &str) -> Cow<'_, str> {
    if !text.contains("#if") {
        return Cow::Borrowed(text);
    }
    let (mut read, mut open) = (String::with_capacity(text.len()), Vec::new());
    for (line, _) in lines(text) {
        let is_read = open.last().is_none_or(|branch| *branch == Branch::Taken);
        let branch_if = |condition| if condition { Branch::Taken } else { Branch::Waiting };
        match (directive(line), open.last_mut()) {
            (Some(Directive::If(condition)), _) => {
                open.push(if is_read { branch_if(condition) } else { Branch::Over });
            }
            (Some(Directive::Else(condition)), Some(branch @ Branch::Waiting)) => {
                *branch = branch_if(condition);
            }
            (Some(Directive::Else(_)), Some(branch)) => *branch = Branch::Over,
            (Some(Directive::End), Some(_)) => drop(open.pop()),
            _ if is_read => {
                read += line;
                continue;
            }
            _ => {}
        }
        let content = line.trim_end_matches(['\r', '\n']);
        read += &" ".repeat(content.len());
        read += &line[content.len()..];
    }
    Cow::Owned(read)
}

/// The first line that is a directive but for invisible characters. Whether Dafny takes it for one
/// depends on the language settings of the machine.
pub(crate) fn doubtful_directive(text: &str) -> Option<Span> {
    let is_doubtful = |line: &str| {
        let visible: String = line.chars().filter(|&c| c.is_ascii_graphic() || c == ' ').collect();
        directive(&visible) != directive(line)
    };
    let (line, start) = lines(text).find(|(line, _)| line.contains('#') && is_doubtful(line))?;
    Some(Span::new(start, start + line.trim_end().len()))
}

/// Each line with its ending, and its offset.
fn lines(text: &str) -> impl Iterator<Item = (&str, usize)> {
    let mark = if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
    let lines = [&text[..mark]].into_iter().chain(text[mark..].split_inclusive(['\r', '\n']));
    lines.scan(0, |end, line| {
        *end += line.len();
        Some((line, *end - line.len()))
    })
}

fn directive(line: &str) -> Option<Directive> {
    // No symbol is ever defined, so a condition holds only if it is negated an odd number of times.
    let holds = |condition: &str| {
        let opening = condition.chars().take_while(|&c| c == '!' || c.is_whitespace());
        opening.filter(|&c| c == '!').count() % 2 == 1
    };
    match line.trim() {
        "#else" => Some(Directive::Else(true)),
        "#endif" => Some(Directive::End),
        other => match other.strip_prefix("#if") {
            Some(condition) => Some(Directive::If(holds(condition))),
            None => Some(Directive::Else(holds(other.strip_prefix("#elsif")?))),
        },
    }
}
