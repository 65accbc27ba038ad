//! Dafny text outside the editor.

use laurel_syntax::Span;
use yew::prelude::*;

use crate::state::code::{Line, Piece, lines};

/// Several lines, with the placeholder at `marker` standing out.
pub(crate) fn code_block(text: &str, marker: Option<Span>) -> Html {
    let lines = lines(text, marker);
    html! { <div class="code">{ for lines.iter().map(|line| code_line(text, line, &[])) }</div> }
}

/// One line of `text`, with the tokens in `matched` marked. Its indentation is a box of its own,
/// so that a line that wraps hangs under its first word.
pub(crate) fn code_line(text: &str, line: &Line, matched: &[Span]) -> Html {
    let is_blank = |piece: &Piece| text[piece.span].trim().is_empty();
    let (indent, rest) =
        line.pieces.split_at(line.pieces.iter().take_while(|p| is_blank(p)).count());
    let indent: String = indent.iter().map(|piece| &text[piece.span]).collect();
    let piece = |&Piece { span, kind }: &Piece| {
        if matched.iter().any(|token| token.start < span.end && span.start < token.end) {
            html! { <mark class={kind}>{&text[span]}</mark> }
        } else if kind.is_some() {
            html! { <span class={kind}>{&text[span]}</span> }
        } else {
            text[span].into()
        }
    };
    html! {
        <div class="line"><span class="indent">{indent}</span><span>{ for rest.iter().map(piece) }</span></div>
    }
}
