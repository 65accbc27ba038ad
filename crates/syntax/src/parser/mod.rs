//! A recursive-descent parser for Dafny 2 to 4 that always returns a tree.
//!
//! It accepts a little more than Dafny does, since Dafny has the last word. Every loop consumes a
//! token or ends, and nothing in the tree lies deeper than [`MAX_DEPTH`] levels of each of
//! declarations, statements and operators, so code that walks it may recurse.

mod atoms;
mod expressions;
mod items;
mod statements;
mod types;

use crate::ast::{File, Stmt, SyntaxError};
use crate::lexer::{Token, TokenKind, lex};
use crate::preprocess::doubtful_directive;
use crate::{Expr, Span};

const MAX_DEPTH: usize = 150;

/// How many tokens the parser may read in vain and go back over, for a text of so many. Real programs
/// come nowhere near. Past it nothing more is attempted, which keeps parsing linear.
const fn backtracking_allowance(tokens: usize) -> usize {
    10_000 + 8 * tokens
}

pub fn parse(text: &str) -> File {
    parse_tokens(text, lex(text))
}

pub(crate) fn parse_tokens(text: &str, tokens: Vec<Token>) -> File {
    let mut parser = Parser::of_tokens(text, tokens);
    let mut file = File::default();
    while !parser.at_end() {
        if parser.at("include") {
            file.includes.extend(parser.include());
        } else {
            file.items.extend(parser.item_or_skip());
        }
    }
    if let Some(span) = doubtful_directive(text) {
        let message = "this directive has an invisible character in it".to_owned();
        parser.errors.push(SyntaxError { span, message });
    }
    File { errors: parser.errors, binders: parser.binders, ..file }
}

/// Parses a text that is exactly one statement.
pub fn parse_statement(text: &str) -> Result<Stmt, SyntaxError> {
    Parser::new(text).whole(Parser::statement)
}

/// Parses a text that is exactly one expression.
pub fn parse_expression(text: &str) -> Result<Expr, SyntaxError> {
    Parser::new(text).whole(Parser::expression)
}

/// The length of the expression that `text` starts with, if it starts with one.
pub fn leading_expression(text: &str) -> Option<usize> {
    let mut parser = Parser::new(text);
    let end = parser.expression().span.end;
    parser.errors.iter().all(|error| error.span.start > end).then_some(end)
}

struct Parser<'a> {
    text: &'a str,
    tokens: Vec<Token>,
    /// For each opening bracket, the index of the token that closes it.
    closers: Vec<Option<usize>>,
    next: usize,
    depth: usize,
    backtracking_left: usize,
    errors: Vec<SyntaxError>,
    binders: Vec<Span>,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str) -> Self {
        Self::of_tokens(text, lex(text))
    }

    fn of_tokens(text: &'a str, tokens: Vec<Token>) -> Self {
        let mut closers = vec![None; tokens.len()];
        let mut open = Vec::new();
        for (index, token) in tokens.iter().enumerate() {
            match &text[token.span] {
                "(" | "[" | "{" | "{:" => open.push(index),
                ")" | "]" | "}" => {
                    if let Some(opener) = open.pop() {
                        closers[opener] = Some(index);
                    }
                }
                _ => {}
            }
        }
        let backtracking_left = backtracking_allowance(tokens.len());
        Self {
            text,
            tokens,
            closers,
            next: 0,
            depth: 0,
            backtracking_left,
            errors: Vec::new(),
            binders: Vec::new(),
        }
    }

    fn whole<T>(mut self, rule: fn(&mut Self) -> T) -> Result<T, SyntaxError> {
        let parsed = rule(&mut self);
        if !self.at_end() {
            self.expected("the end");
        }
        self.errors.into_iter().next().map_or(Ok(parsed), Err)
    }

    fn at_end(&self) -> bool {
        self.next >= self.tokens.len()
    }

    /// The text of the token `ahead` places on, or nothing past the end.
    fn peek(&self, ahead: usize) -> &'a str {
        self.tokens.get(self.next + ahead).map_or("", |token| &self.text[token.span])
    }

    fn peek_kind(&self, ahead: usize) -> Option<TokenKind> {
        self.tokens.get(self.next + ahead).map(|token| token.kind)
    }

    /// The token after the brackets that open here.
    fn peek_past_brackets(&self) -> &'a str {
        let closer = self.closers.get(self.next).copied().flatten();
        closer.map_or("", |closer| self.peek(closer + 1 - self.next))
    }

    fn at(&self, text: &str) -> bool {
        self.peek(0) == text
    }

    fn at_name(&self) -> bool {
        self.peek_kind(0) == Some(TokenKind::Ident)
    }

    /// Whether two tokens stand here with nothing between them, as in `<<` and `<-`.
    fn at_pair(&self, first: &str, second: &str) -> bool {
        self.at(first)
            && self.peek(1) == second
            && self.tokens[self.next].span.end == self.tokens[self.next + 1].span.start
    }

    fn bump(&mut self) -> &'a str {
        let text = self.peek(0);
        self.next = self.tokens.len().min(self.next + 1);
        text
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.at(text);
        self.next += usize::from(found);
        found
    }

    fn expect(&mut self, text: &str) {
        if !self.eat(text) {
            self.expected(&format!("`{text}`"));
        }
    }

    fn name(&mut self) -> String {
        if self.at_name() {
            return self.bump().to_owned();
        }
        self.expected("a name");
        String::new()
    }

    fn path(&mut self) -> String {
        let mut path = self.name();
        while self.at(".") && matches!(self.peek_kind(1), Some(TokenKind::Ident | TokenKind::Int)) {
            path.push_str(self.bump());
            path.push_str(self.bump());
        }
        path
    }

    /// The span of the next token, or an empty one after the last.
    fn here(&self) -> Span {
        self.tokens.get(self.next).map_or(Span::empty(self.previous_end()), |token| token.span)
    }

    fn previous_end(&self) -> usize {
        self.next.checked_sub(1).map_or(0, |previous| self.tokens[previous].span.end)
    }

    fn since(&self, start: Span) -> Span {
        Span::new(start.start, self.previous_end().max(start.start))
    }

    fn expected(&mut self, what: &str) {
        let found = match (self.peek_kind(0), self.peek(0)) {
            (None, _) => "the end of the text".to_owned(),
            (Some(TokenKind::Str), _) => "a string".to_owned(),
            (Some(TokenKind::Invalid), text) if text.starts_with("/*") => {
                "an unclosed comment".to_owned()
            }
            (Some(TokenKind::Invalid), text) if text.contains('"') => {
                "an unclosed string".to_owned()
            }
            (Some(_), text) => format!("`{text}`"),
        };
        self.error(format!("expected {what}, found {found}"));
    }

    /// Keeps only the first complaint about a token.
    fn error(&mut self, message: String) {
        let span = self.here();
        if self.errors.last().is_none_or(|last| last.span.start < span.start) {
            self.errors.push(SyntaxError { span, message });
        }
    }

    /// Runs a rule that can reach itself again. Too deep down, it skips the text instead.
    fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth >= MAX_DEPTH {
            self.too_deep();
            self.skip();
            return None;
        }
        self.depth += 1;
        let parsed = rule(self);
        self.depth -= 1;
        Some(parsed)
    }

    fn too_deep(&mut self) {
        self.error(format!("this is nested more than {MAX_DEPTH} levels deep"));
    }

    /// Skips a token, or a whole pair of brackets.
    fn skip(&mut self) {
        self.next = self.closers.get(self.next).copied().flatten().unwrap_or(self.next);
        self.bump();
    }

    fn separated<T>(&mut self, mut rule: impl FnMut(&mut Self) -> T) -> Vec<T> {
        let mut parts = vec![rule(self)];
        while self.eat(",") {
            parts.push(rule(self));
        }
        parts
    }

    fn delimited<T>(
        &mut self,
        open: &str,
        close: &str,
        rule: impl FnMut(&mut Self) -> T,
    ) -> Vec<T> {
        self.expect(open);
        let parts = if self.at(close) { Vec::new() } else { self.separated(rule) };
        self.expect(close);
        parts
    }

    /// Tries a rule, and undoes it unless it succeeds without an error.
    fn attempt<T>(&mut self, rule: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        if self.backtracking_left == 0 {
            return None;
        }
        let (next, errors) = (self.next, std::mem::take(&mut self.errors));
        let mut parsed = rule(self);
        if !self.errors.is_empty() {
            parsed = None;
        }
        self.errors = errors;
        if parsed.is_none() {
            self.backtracking_left = self.backtracking_left.saturating_sub(self.next - next);
            self.next = next;
        }
        parsed
    }
}
