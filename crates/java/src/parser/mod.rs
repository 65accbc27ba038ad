//! A parser for Java and its JML annotations.
//!
//! A body that it cannot read becomes [`Form::Unread`](crate::code::Form), and a member that it
//! cannot read is passed over. Trees are at most [`DEPTH`] deep, so that whatever walks them may
//! recurse.

mod annotations;
mod contracts;
mod declarations;
mod expressions;
mod size;
mod statements;

use std::collections::BTreeSet;

use laurel_syntax::{Span, SyntaxError};

pub(crate) use self::contracts::{is_remark, parse_class_clause, parse_contract, parse_notes};
use crate::ast::{TypeName, Unit, Variable};
use crate::expr::Expr;
use crate::lexer::{self, Kind, Token};

const DEPTH: usize = 120;
/// How often, on average, a token may be read in vain. Real code comes nowhere near. Past it nothing
/// more is attempted, which keeps parsing linear.
const REREADINGS: usize = 32;

#[rustfmt::skip]
const RESERVED: [&str; 45] = [
    "_", "abstract", "assert", "break", "case", "catch", "class", "const", "continue", "default",
    "do", "else", "enum", "extends", "false", "final", "finally", "for", "goto", "if", "implements",
    "import", "instanceof", "interface", "native", "new", "null", "package", "private", "protected",
    "public", "return", "static", "strictfp", "super", "switch", "synchronized", "this", "throw",
    "throws", "transient", "true", "try", "volatile", "while",
];

type Parsed<T> = Result<T, SyntaxError>;

pub(crate) fn parse(text: &str) -> Unit {
    let (tokens, comments) = lexer::java(text);
    let mut parser = Parser { comments, ..Parser::new(text, tokens, false) };
    parser.file();
    let comments =
        parser.comments.iter().filter(|comment| !parser.attached.contains(&comment.start));
    let strays =
        comments.flat_map(|comment| annotations::read(text, &[*comment]).specification.clauses);
    parser.unit.strays = strays.collect();
    parser.unit.comments = parser.comments;
    // Model methods go last, so that a new one leaves the others their places.
    for class in &mut parser.unit.classes {
        class.methods.sort_by_key(|method| method.span.is_empty() && method.header_end != 0);
    }
    size::bounded(parser.unit)
}

/// One `requires` or `ensures` clause.
pub(crate) struct Condition {
    pub(crate) is_postcondition: bool,
    pub(crate) expr: Expr,
    pub(crate) has_semicolon: bool,
}

pub(crate) fn parse_clause(text: &str) -> Parsed<Condition> {
    let mut parser = Parser::new(text, lexer::jml(text, Span::new(0, text.len())), true);
    let is_postcondition = annotations::is_postcondition(parser.peek())
        .ok_or_else(|| parser.expected("`requires` or `ensures`"))?;
    parser.advance();
    let expr = parser.expression()?;
    let has_semicolon = parser.eat(";");
    if !parser.is_done() {
        return Err(parser.expected(if has_semicolon {
            "nothing more"
        } else {
            "an operator or `;`"
        }));
    }
    Ok(Condition { is_postcondition, expr, has_semicolon })
}

struct Parser<'a> {
    text: &'a str,
    tokens: Vec<Token>,
    at: usize,
    depth: usize,
    rereadings_left: usize,
    is_jml: bool,
    comments: Vec<Span>,
    /// Where each comment starts that has been found to be a method's.
    attached: BTreeSet<usize>,
    package: String,
    unit: Unit,
    class: Option<usize>,
    locals: Vec<Variable>,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, tokens: Vec<Token>, is_jml: bool) -> Self {
        let (comments, attached, package, unit, locals) = Default::default();
        let (at, depth, class, rereadings_left) = (0, 0, None, REREADINGS * tokens.len() + 1);
        Self {
            text,
            tokens,
            at,
            depth,
            rereadings_left,
            is_jml,
            comments,
            attached,
            package,
            unit,
            class,
            locals,
        }
    }

    fn is_done(&self) -> bool {
        self.at >= self.tokens.len()
    }

    /// Empty at the end.
    fn peek(&self) -> &'a str {
        self.ahead(0)
    }

    fn ahead(&self, by: usize) -> &'a str {
        self.tokens.get(self.at + by).map_or("", |token| &self.text[token.span])
    }

    fn span(&self) -> Span {
        self.tokens.get(self.at).map_or(Span::empty(self.last_end()), |token| token.span)
    }

    fn last_end(&self) -> usize {
        self.tokens[..self.at].last().map_or(0, |token| token.span.end)
    }

    fn advance(&mut self) -> &'a str {
        let word = self.peek();
        self.at = self.tokens.len().min(self.at + 1);
        word
    }

    fn eat(&mut self, word: &str) -> bool {
        let is_there = self.peek() == word;
        self.at += usize::from(is_there);
        is_there
    }

    fn expect(&mut self, word: &str) -> Parsed<()> {
        if self.eat(word) { Ok(()) } else { Err(self.expected(&format!("`{word}`"))) }
    }

    fn expected(&self, what: &str) -> SyntaxError {
        let message = match self.peek().chars().take(30).collect::<String>() {
            found if found.is_empty() => format!("It ends where {what} was expected."),
            found => format!("There is `{found}` where {what} was expected."),
        };
        SyntaxError { span: self.span(), message }
    }

    fn is_name(&self, by: usize) -> bool {
        self.tokens.get(self.at + by).is_some_and(|token| token.kind == Kind::Word)
            && !RESERVED.contains(&self.ahead(by))
    }

    fn name(&mut self) -> Parsed<String> {
        if self.is_name(0) { Ok(self.advance().to_owned()) } else { Err(self.expected("a name")) }
    }

    /// Counts one more level, until the [`Self::nested`] that it is in ends.
    fn deepen(&mut self) -> Parsed<()> {
        self.depth += 1;
        let message = || "It is nested too deeply.".to_owned();
        if self.depth > DEPTH {
            Err(SyntaxError { span: self.span(), message: message() })
        } else {
            Ok(())
        }
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let depth = self.depth;
        let parsed = self.deepen().and_then(|()| parse(self));
        self.depth = depth;
        parsed
    }

    /// Goes back to where it was if `parse` gives nothing.
    fn attempt<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = self.at;
        let parsed = (self.rereadings_left > 0).then(|| parse(self))?;
        if parsed.is_none() {
            self.rereadings_left = self.rereadings_left.saturating_sub(self.at - start);
            self.at = start;
        }
        parsed
    }

    /// Items with commas between them, and then `close`.
    fn list<T>(&mut self, close: &str, item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() && !self.eat(",") {
                return Err(self.expected(&format!("`{close}`")));
            }
            if !(close == "}" && self.peek() == close) {
                items.push(item(self)?);
            }
        }
        Ok(items)
    }

    /// Passes a token or, if that opens a bracket, all that is in it.
    fn skip(&mut self) {
        let mut open = 0;
        loop {
            match self.advance() {
                "(" | "{" | "[" => open += 1,
                ")" | "}" | "]" => open -= 1,
                _ => {}
            }
            if open <= 0 || self.is_done() {
                return;
            }
        }
    }

    fn path(&mut self) -> Parsed<String> {
        let mut path = self.name()?;
        while self.peek() == "." && (self.is_name(1) || self.ahead(1) == "*") {
            path += self.advance();
            path += self.advance();
        }
        Ok(path)
    }

    /// The simple name of a Java annotation, if one is next.
    fn annotation(&mut self) -> Option<String> {
        let path = self.attempt(|this| this.eat("@").then(|| this.path().ok())?)?;
        if self.peek() == "(" {
            self.skip();
        }
        Some(format!("@{}", path.rsplit('.').next()?))
    }

    fn ty(&mut self) -> Parsed<TypeName> {
        self.nested(|this| {
            while this.annotation().is_some() {}
            if this.eat("?") {
                if this.eat("extends") {
                    return this.ty();
                }
                if this.eat("super") {
                    this.ty()?;
                }
                return Ok(TypeName::new("Object"));
            }
            let mut ty = TypeName::new(&this.path()?);
            while this.eat("<") {
                ty.arguments = this.list(">", Self::ty)?;
                if this.peek() == "." && this.is_name(1) {
                    ty.name += this.advance();
                    ty.name += &this.path()?;
                }
            }
            while this.annotation().is_some() {}
            ty.dimensions = this.dimensions()?;
            Ok(ty)
        })
    }

    fn dimensions(&mut self) -> Parsed<usize> {
        self.nested(|this| {
            let mut count = 0;
            while this.peek() == "[" && this.ahead(1) == "]" {
                this.deepen()?;
                (this.at, count) = (this.at + 2, count + 1);
            }
            Ok(count)
        })
    }

    /// A variable's name, with any brackets after it.
    fn declarator(&mut self, ty: &TypeName) -> Parsed<Variable> {
        let name = if self.eat("_") { "_".to_owned() } else { self.name()? };
        let dimensions = ty.dimensions + self.dimensions()?;
        Ok(Variable { name, ty: TypeName { dimensions, ..ty.clone() } })
    }
}
