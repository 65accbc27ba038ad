//! Files whose answers are marked: `/*{*/ … /*}*/`, or from a line `// FIXME` to a line `// END`.

use laurel_syntax::{Span, lex, parse, parse_expression};

use crate::bad_starter::BadStarter;

/// In a template, a name that stands for any tokens.
pub(crate) const HOLE: &str = "ANSWER'?";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Marker {
    Open,
    Close,
    Fixme,
    End,
}

impl Marker {
    pub(crate) fn of(comment: &str) -> Option<Self> {
        let word = comment
            .strip_prefix("//")
            .and_then(|rest| rest.trim_start().split(|c: char| !c.is_alphanumeric()).next());
        match (comment, word) {
            ("/*{*/", _) => Some(Self::Open),
            ("/*}*/", _) => Some(Self::Close),
            (_, Some("FIXME")) => Some(Self::Fixme),
            (_, Some("END")) => Some(Self::End),
            _ => None,
        }
    }
}

pub fn has_regions(text: &str) -> bool {
    !find(text).is_ok_and(|regions| regions.is_empty())
}

/// Whether any marked region holds more than comments.
pub fn marks_answers(text: &str) -> bool {
    find(text).is_ok_and(|regions| regions.iter().any(|region| !lex(&text[*region]).is_empty()))
}

/// Where whole lines that would go at `offset` go instead: above an `// END` that only comments
/// part from it, so that they are inside the answer. To Dafny the two places are the same.
pub fn into_region(text: &str, offset: usize) -> usize {
    let line_start = |at: usize| text[..at].rfind(['\n', '\r']).map_or(0, |end| end + 1);
    let regions = find(text).unwrap_or_default();
    let Some(region) = regions.iter().rfind(|region| region.end < offset) else { return offset };
    let end_line = line_start(region.end);
    let is_reopened = regions.iter().any(|other| other.start <= offset && offset <= other.end);
    let fits = line_start(offset) == offset && region.start < end_line && !is_reopened;
    if fits && lex(&text[end_line..offset]).is_empty() { end_line } else { offset }
}

/// What stands between each pair of markers.
pub(crate) fn find(text: &str) -> Result<Vec<Span>, BadStarter> {
    let mut regions = Vec::new();
    let (mut bracket, mut fixme) = (None, None);
    for comment in comments(text) {
        match Marker::of(&text[comment]) {
            Some(Marker::Open) if bracket.is_none() => (bracket, fixme) = (Some(comment.end), None),
            Some(Marker::Open) => return Err(BadStarter::at(text, comment, "regions cannot nest")),
            Some(Marker::Close) => {
                let unopened = || BadStarter::at(text, comment, "this /*}*/ closes no region");
                regions.push(Span::new(bracket.take().ok_or_else(unopened)?, comment.start));
            }
            // A FIXME with no END is an ordinary comment.
            Some(Marker::Fixme) if bracket.is_none() => fixme = Some(comment.end),
            Some(Marker::End) => {
                if let Some(start) = fixme.take() {
                    regions.push(Span::new(start, comment.start));
                }
            }
            _ => {}
        }
    }
    match bracket {
        Some(at) => Err(BadStarter::at(text, Span::empty(at), "this /*{*/ is never closed")),
        None => Ok(regions),
    }
}

/// The comments, where one that holds others ends with the first of them.
pub(crate) fn comments(text: &str) -> Vec<Span> {
    let tokens = lex(text);
    let starts = [0].into_iter().chain(tokens.iter().map(|token| token.span.end));
    let ends = tokens.iter().map(|token| token.span.start).chain([text.len()]);
    let mut found = Vec::new();
    for (mut at, end) in starts.zip(ends) {
        while let Some(slash) = text[at..end].find('/') {
            let rest = &text[at + slash..end];
            let length = match rest.strip_prefix("/*") {
                Some(inside) => inside.find("*/").map(|close| close + 4),
                None => rest.find(['\r', '\n']),
            };
            found.push(Span::new(at + slash, length.map_or(end, |length| at + slash + length)));
            at = found[found.len() - 1].end;
        }
    }
    found
}

/// What the student is given: the markers, with nothing but room between them.
pub(crate) fn emptied(text: &str, regions: &[Span]) -> String {
    let mut starter = text.to_owned();
    for region in regions.iter().rev() {
        let room = match text[*region].rfind('\n') {
            Some(last) => {
                let ending = if text[*region].contains("\r\n") { "\r\n" } else { "\n" };
                let line = &text[region.start + last + 1..region.end];
                let indent = &line[..line.len() - line.trim_start().len()];
                format!("{ending}{indent}").repeat(2)
            }
            None => "  ".to_owned(),
        };
        starter.replace_range(region.range(), &room);
    }
    starter
}

/// The text with a [`HOLE`] for each region that stands for an expression, and the other regions
/// empty. Unlike what the student is given, this parses.
pub(crate) fn with_holes(text: &str, regions: &[Span]) -> String {
    const BEFORE_AN_EXPRESSION: [&str; 7] =
        ["requires", "ensures", "invariant", "decreases", "reads", "modifies", "while"];
    let mut template = text.to_owned();
    for region in regions.iter().rev() {
        let before = lex(&text[..region.start]).last().map_or("", |token| &text[token.span]);
        let is_expression =
            parse_expression(&text[*region]).is_ok() || BEFORE_AN_EXPRESSION.contains(&before);
        // The line breaks stay, for the sake of line numbers and of a marker that is a line comment.
        let breaks: String = text[*region].matches(['\r', '\n']).collect();
        let fillers = if is_expression { [HOLE, ""] } else { ["", HOLE] };
        let filled = fillers.map(|filler| {
            format!("{}{breaks} {filler} {}", &template[..region.start], &template[region.end..])
        });
        let best = filled.into_iter().min_by_key(|text| parse(text).errors.len());
        template = best.expect("there are two");
    }
    template
}
