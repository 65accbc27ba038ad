//! Two texts lined up as CodeSim matched them. As in the Laurel paper, matched lines share a
//! colour, the others are grey, and matched tokens stand out.

use std::rc::Rc;

use laurel_core::event::{Alignment, LineMatch};
use laurel_syntax::Span;
use yew::prelude::*;

use super::code::code_line;
use super::widgets::score;
use crate::state::code::{Line, lines};

/// static/styles/code.css has a colour for each.
const BANDS: [&str; 5] = ["band-1", "band-2", "band-3", "band-4", "band-5"];

#[derive(Clone, PartialEq)]
pub(crate) struct Side {
    pub(crate) title: AttrValue,
    pub(crate) text: Rc<str>,
    /// The placeholder in `text`.
    pub(crate) marker: Option<Span>,
}

#[derive(PartialEq, Properties)]
pub(crate) struct Props {
    pub(crate) left: Side,
    pub(crate) right: Side,
    pub(crate) alignment: Alignment,
}

#[component]
pub(crate) fn AlignmentView(Props { left, right, alignment }: &Props) -> Html {
    let (left_lines, right_lines) =
        (lines(&left.text, left.marker), lines(&right.text, right.marker));
    let mut bands = BANDS.into_iter().cycle();
    let row = |row: Row| {
        let tokens = row.matched.map_or(&[][..], |matched| &matched.tokens);
        let (left_tokens, right_tokens): (Vec<Span>, Vec<Span>) = tokens.iter().copied().unzip();
        let band = row.matched.and_then(|_| bands.next()).unwrap_or("unmatched");
        html! {
            <tr class={band}>
                <td class="code">{ row.left.map(|line| code_line(&left.text, line, &left_tokens)) }</td>
                <td class="line-score">{ row.matched.map(|matched| score(matched.score)) }</td>
                <td class="code">{ row.right.map(|line| code_line(&right.text, line, &right_tokens)) }</td>
            </tr>
        }
    };
    html! {
        <table class="alignment">
            <thead>
                <tr><th>{&left.title}</th><th class="line-score">{"LineSim"}</th><th>{&right.title}</th></tr>
            </thead>
            <tbody>{ for rows(&left_lines, &right_lines, &alignment.lines).into_iter().map(row) }</tbody>
        </table>
    }
}

struct Row<'a> {
    left: Option<&'a Line>,
    right: Option<&'a Line>,
    matched: Option<&'a LineMatch>,
}

/// Every line of both sides, in order, with each match on one row.
fn rows<'a>(mut left: &'a [Line], mut right: &'a [Line], matches: &'a [LineMatch]) -> Vec<Row<'a>> {
    let find = |lines: &[Line], span: Span| lines.iter().position(|l| l.span.contains(span.start));
    let unmatched = |left: &'a [Line], right: &'a [Line]| {
        let row = |index| Row { left: left.get(index), right: right.get(index), matched: None };
        (0..left.len().max(right.len())).map(row)
    };
    let mut rows = Vec::new();
    for matched in matches {
        if let (Some(l), Some(r)) = (find(left, matched.left), find(right, matched.right)) {
            rows.extend(unmatched(&left[..l], &right[..r]));
            rows.push(Row { left: left.get(l), right: right.get(r), matched: Some(matched) });
            (left, right) = (&left[l + 1..], &right[r + 1..]);
        }
    }
    rows.extend(unmatched(left, right));
    rows
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matched_lines_share_a_row_and_no_line_is_lost() {
        let (left, right) = ("a\nb\nc", "b\nd\ne");
        let matched = |left, right| LineMatch { left, right, score: 1.0, tokens: Vec::new() };
        let stray = matched(Span::new(90, 91), Span::new(2, 3));
        let matches = [matched(Span::new(2, 3), Span::new(0, 1)), stray];
        let (left_lines, right_lines) = (lines(left, None), lines(right, None));
        let text =
            |text: &'static str, line: Option<&Line>| line.map_or("", |line| &text[line.span]);
        let shown: Vec<_> = rows(&left_lines, &right_lines, &matches)
            .iter()
            .map(|row| (text(left, row.left), text(right, row.right), row.matched.is_some()))
            .collect();
        assert_eq!(
            shown,
            [("a", "", false), ("b", "b", true), ("c", "d", false), ("", "e", false)]
        );
    }
}
