//! A gap in the text that takes proof lines, laid out like the code around it.

use laurel_syntax::ast::{Block, Clause, Stmt};
use laurel_syntax::{Expr, Span};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Slot {
    /// Where the text is inserted.
    pub(crate) offset: usize,
    /// An offset with the same variables in scope and the same past.
    pub(crate) scope: usize,
    /// For a new `else`, the condition that is false inside it.
    pub(crate) unless: Option<Expr>,
    /// Whether the lines stand inside an expression, where only some statements may.
    pub(crate) in_expression: bool,
    open: String,
    separator: String,
    close: String,
    /// One level of the file's indentation.
    step: String,
    /// For an empty block on one line, the line break and the indentation with which it is opened
    /// up when it gets more than one row.
    spread: Option<String>,
}

impl Slot {
    fn new(text: &str, offset: usize, scope: usize, [open, separator, close]: [&str; 3]) -> Self {
        let (open, separator, close) = (open.to_owned(), separator.to_owned(), close.to_owned());
        let step = deeper(text, "");
        Self {
            offset,
            scope,
            unless: None,
            in_expression: false,
            open,
            separator,
            close,
            step,
            spread: None,
        }
    }

    /// Whole lines, above the line that starts at `line`.
    fn above(text: &str, line: usize, indent: &str, scope: usize) -> Self {
        let newline = newline(text);
        Self::new(text, line, scope, [indent, &format!("{newline}{indent}"), newline])
    }

    /// Before the statement that starts at `start`.
    pub(crate) fn before(text: &str, start: usize) -> Self {
        match leading_indent(text, start) {
            Some(indent) => Self::above(text, start - indent.len(), indent, start),
            None => Self::new(text, start, start, ["", " ", " "]),
        }
    }

    /// Before an expression that reaches as far right as it can, such as a branch of an `if`.
    pub(crate) fn before_expression(text: &str, expr: &Expr) -> Self {
        Self { in_expression: true, ..Self::before(text, expr.span.start) }
    }

    pub(crate) fn start_of(text: &str, block: &Block) -> Self {
        block
            .statements
            .first()
            .map_or_else(|| Self::end_of(text, block), |first| Self::before(text, first.span.start))
    }

    pub(crate) fn end_of(text: &str, block: &Block) -> Self {
        let last =
            block.statements.iter().rev().find_map(|last| leading_indent(text, last.span.start));
        let end = block.span.end;
        if !block.braced || !text[..end].ends_with('}') {
            let rest = text[end..].split(['\r', '\n']).next().unwrap_or_default();
            let ends_line = rest.trim().is_empty() || rest.trim_start().starts_with("//");
            return match last {
                Some(indent) if ends_line => {
                    let next_line = format!("{}{indent}", newline(text));
                    Self::new(text, end + rest.len(), end, [&next_line, &next_line, ""])
                }
                _ => Self::new(text, end, end, [" ", " ", ""]),
            };
        }
        let brace = end - 1;
        match leading_indent(text, brace) {
            Some(outer) => {
                let indent = last.map_or_else(|| deeper(text, outer), str::to_owned);
                Self::above(text, brace - outer.len(), &indent, brace)
            }
            None => {
                let open = if text[..brace].ends_with([' ', '\t']) { "" } else { " " };
                let line = text[..brace].rsplit(['\r', '\n']).next().unwrap_or_default();
                let indent = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
                let spread = block.statements.is_empty().then(|| [newline(text), indent].concat());
                Self { spread, ..Self::new(text, brace, brace, [open, " ", " "]) }
            }
        }
    }

    /// After the declaration at `span`, for another one beside it.
    pub(crate) fn after_declaration(text: &str, span: Span) -> Self {
        let rest = text[span.end..].split(['\r', '\n']).next().unwrap_or_default();
        let ends_line = rest.trim().is_empty() || rest.trim_start().starts_with("//");
        let indent = leading_indent(text, span.start).unwrap_or_default();
        let next_line = format!("{}{indent}", newline(text));
        let offset = span.end + if ends_line { rest.len() } else { 0 };
        Self::new(text, offset, span.end, [&next_line, &next_line, ""])
    }

    /// A new `else` for an `if` that has none.
    pub(crate) fn new_else(text: &str, statement: &Stmt, condition: Option<&Expr>) -> Self {
        let (end, scope) = (statement.span.end, statement.span.start + 1);
        let slot = match leading_indent(text, end - 1) {
            Some(outer) => {
                let next_line = format!("{}{}", newline(text), deeper(text, outer));
                Self::new(
                    text,
                    end,
                    scope,
                    [
                        &format!(" else {{{next_line}"),
                        &next_line,
                        &format!("{}{outer}}}", newline(text)),
                    ],
                )
            }
            None => Self::new(text, end, scope, [" else { ", " ", " }"]),
        };
        Self { unless: condition.cloned(), ..slot }
    }

    /// After the last clause of what begins at `start`. A brace that shares a line moves to its own.
    pub(crate) fn last_clause(text: &str, start: usize, clauses: &[Clause], brace: usize) -> Self {
        let is_first = text[..start].trim_start_matches('\u{feff}').is_empty();
        let Some(outer) = leading_indent(text, start).or(is_first.then_some("")) else {
            return Self::before(text, brace);
        };
        let like_others = clauses.iter().find_map(|clause| leading_indent(text, clause.span.start));
        let indent = like_others.map_or_else(|| deeper(text, outer), str::to_owned);
        if let Some(before_brace) = leading_indent(text, brace) {
            return Self::above(text, brace - before_brace.len(), &indent, brace);
        }
        let header_end = text[..brace].trim_end_matches([' ', '\t']).len();
        let (newline, gap) = (newline(text), &text[header_end..brace]);
        let next_line = format!("{newline}{indent}");
        let close = match outer.strip_suffix(gap) {
            // The space before the brace stays, and would stand after the tabs of a new line.
            None if outer.ends_with('\t') => String::new(),
            shorter => format!("{newline}{}", shorter.unwrap_or(outer)),
        };
        Self::new(text, header_end, brace, [&next_line, &next_line, &close])
    }

    /// A new hint block for the step of a `calc` that arrives at `line`.
    pub(crate) fn new_calc_hint(text: &str, calc: &Stmt, line: &Expr) -> Self {
        let plain = Self::before(text, line.span.start);
        Self::new(
            text,
            plain.offset,
            calc.span.start,
            [&format!("{}{{ ", plain.open), " ", &format!(" }}{}", plain.close)],
        )
    }

    /// A new `else` must come before anything else that is inserted after its `if`.
    pub(crate) fn order(&self) -> usize {
        2 * self.offset + usize::from(!self.is_else())
    }

    /// Where Dafny reports a path that ends in this slot while the slot is empty, as near as is known.
    pub(crate) fn path(&self) -> usize {
        self.scope - usize::from(self.is_else())
    }

    /// Whether each of several rows gets a line of its own here.
    pub(crate) fn has_own_rows(&self) -> bool {
        self.spread.is_some() || self.close.contains(['\r', '\n'])
    }

    fn is_else(&self) -> bool {
        self.open.starts_with(" else")
    }

    /// The text to insert, and where each line stands in it. A line may have several rows, each
    /// indented by two spaces for a level.
    pub(crate) fn fill<'a>(&self, lines: impl IntoIterator<Item = &'a str>) -> (String, Vec<Span>) {
        let lines: Vec<&str> = lines.into_iter().collect();
        let has_one_row = matches!(lines.as_slice(), [only] if !only.contains('\n'));
        let inner = self.spread.as_ref().map(|outer| [outer.as_str(), &self.step].concat());
        let (mut before, separator, close) = match (&inner, &self.spread) {
            (Some(inner), Some(outer)) if !has_one_row => (inner, inner, outer),
            _ => (&self.open, &self.separator, &self.close),
        };
        let step = if separator.contains(['\r', '\n']) { self.step.as_str() } else { "" };
        let (mut text, mut spans) = (String::new(), Vec::new());
        for line in lines {
            let mut start = None;
            for row in line.split('\n') {
                let code = row.trim_start_matches(' ');
                if code.is_empty() {
                    text.push_str(before.trim_end_matches([' ', '\t']));
                } else {
                    text.push_str(before);
                    text.push_str(&step.repeat((row.len() - code.len()) / 2));
                    start.get_or_insert(text.len());
                    text.push_str(code);
                }
                before = separator;
            }
            spans.push(Span::new(start.unwrap_or(text.len()), text.len()));
        }
        text.push_str(close);
        (text, spans)
    }
}

fn newline(text: &str) -> &'static str {
    match text.find(['\r', '\n']).map(|at| &text[at..]) {
        Some(rest) if rest.starts_with("\r\n") => "\r\n",
        Some(rest) if rest.starts_with('\r') => "\r",
        _ => "\n",
    }
}

/// The white space before `offset`, if there is nothing else before it on its line.
pub(crate) fn leading_indent(text: &str, offset: usize) -> Option<&str> {
    let before = text.get(..offset)?.trim_end_matches([' ', '\t']);
    before.ends_with(['\r', '\n']).then(|| &text[before.len()..offset])
}

/// `outer`, and one more step of the indentation that the file starts with.
fn deeper(text: &str, outer: &str) -> String {
    if outer.ends_with('\t') {
        return format!("{outer}\t");
    }
    let code =
        text.split(['\r', '\n']).filter(|line| line.trim_start().starts_with(char::is_alphabetic));
    let step = code
        .map(|line| &line[..line.len() - line.trim_start_matches([' ', '\t']).len()])
        .find(|indent| !indent.is_empty());
    format!("{outer}{}", step.unwrap_or("  "))
}
