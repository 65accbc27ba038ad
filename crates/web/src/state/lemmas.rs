//! The lemmas, methods and functions of a text, to choose from or to show alone.

use laurel_syntax::{LineIndex, Program, Span};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Lemma {
    /// Qualified.
    pub(crate) name: String,
    /// From the start of its first line, so that it keeps its shape.
    pub(crate) span: Span,
    /// Whether it has statements, as a function has not.
    pub(crate) has_statements: bool,
}

/// In source order.
pub(crate) fn lemmas(text: &str) -> Vec<Lemma> {
    let (program, lines) = (Program::new([text]), LineIndex::new(text));
    let found = program.decls().filter_map(|(_, decl)| {
        let Span { start, end } = decl.item.span;
        let line_start = lines.line_span(lines.line(start)).start.min(start);
        let start = if text[line_start..start].trim().is_empty() { line_start } else { start };
        let has_statements = decl.callable()?.body.is_some();
        Some(Lemma { name: decl.name.clone(), span: Span::new(start, end), has_statements })
    });
    found.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lemma_keeps_its_indentation_but_not_what_shares_its_line() {
        let text = "module M {\r\n  lemma A() {}\r\n  const c := 1 function F(): int { 1 }\r\n}";
        let found: Vec<_> = lemmas(text)
            .into_iter()
            .map(|lemma| (lemma.name, &text[lemma.span], lemma.has_statements))
            .collect();
        assert_eq!(
            found,
            [
                ("M.A".into(), "  lemma A() {}", true),
                ("M.F".into(), "function F(): int { 1 }", false)
            ]
        );
    }
}
