//! Expressions, by precedence climbing.

use laurel_syntax::{Span, SyntaxError};

use super::{Parsed, Parser};
use crate::ast::{TypeName, Variable};
use crate::expr::{Expr, Kind, level};
use crate::lexer;
use crate::types::is_primitive;

const QUANTIFIERS: [&str; 7] =
    ["\\forall", "\\exists", "\\sum", "\\product", "\\max", "\\min", "\\num_of"];

/// `a < b < c` holds `b` twice, so chains within chains would double at each level.
const MOST_PARTS_OF_A_MIDDLE: usize = 200;

fn node(kind: Kind, operands: impl Into<Vec<Expr>>, at: Span) -> Expr {
    Expr { kind, operands: operands.into(), at }
}

impl<'a> Parser<'a> {
    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        self.nested(|this| {
            let first = this.binary(1)?;
            let (at, (operator, tokens)) = (this.span(), this.operator());
            if this.eat("?") {
                let then = this.expression()?;
                this.expect(":")?;
                return Ok(node(Kind::Conditional, [first, then, this.expression()?], at));
            }
            let compound = operator.strip_suffix('=').and_then(level).map(|(_, operator)| operator);
            if operator != "=" && compound.is_none() {
                return Ok(first);
            }
            this.at += tokens;
            let value = this.expression()?;
            if let Kind::Name(name) | Kind::Field(name) = &first.kind
                && !value.is_object()
            {
                this.unit.maybe_nulled.insert(name.clone());
            }
            Ok(node(Kind::Assign(compound), [first, value], at))
        })
    }

    /// An expression or, in braces, the elements of an array.
    pub(super) fn initialiser(&mut self, ty: &TypeName) -> Parsed<Expr> {
        let at = self.span();
        if !self.eat("{") {
            return self.expression();
        }
        let element = TypeName { dimensions: ty.dimensions.saturating_sub(1), ..ty.clone() };
        let elements = self.nested(|this| this.list("}", |this| this.initialiser(&element)))?;
        Ok(node(Kind::New { ty: ty.clone(), listed: true, has_body: false }, elements, at))
    }

    /// The next operator, and how many tokens it is: `>>=` is three.
    fn operator(&self) -> (&'a str, usize) {
        let rest = &self.text[self.span().start..];
        let joined =
            [">>>=", ">>>", ">>=", ">>", ">="].into_iter().find(|symbol| rest.starts_with(symbol));
        let is_whole = |symbol: &&str| self.ahead(symbol.len() - 1).len() == 1;
        joined.filter(is_whole).map_or((self.peek(), 1), |symbol| (symbol, symbol.len()))
    }

    fn binary(&mut self, least: usize) -> Parsed<Expr> {
        self.nested(|this| {
            let mut left = this.unary()?;
            let mut last_compared: Option<Expr> = None;
            loop {
                let (at, (word, tokens)) = (this.span(), this.operator());
                let is_test = word == "instanceof";
                let found = level(if is_test { "<" } else { word });
                let Some((own, operator)) = found.filter(|(own, _)| *own >= least) else {
                    return Ok(left);
                };
                this.deepen()?;
                this.at += tokens;
                if is_test {
                    left = node(Kind::InstanceOf(this.pattern()?), [left], at);
                    continue;
                }
                let right = this.binary(if operator == "==>" { own } else { own + 1 })?;
                let compares = this.is_jml && matches!(operator, "<" | "<=" | ">" | ">=");
                let middle = std::mem::replace(&mut last_compared, compares.then(|| right.clone()));
                left = match middle {
                    Some(middle)
                        if compares && middle.descendants().len() > MOST_PARTS_OF_A_MIDDLE =>
                    {
                        let message = "The middle of this chain is too large; use `&&`.".to_owned();
                        return Err(SyntaxError { span: at, message });
                    }
                    Some(middle) if compares => {
                        let next = node(Kind::Binary(operator), [middle, right], at);
                        node(Kind::Binary("&&"), [left, next], at)
                    }
                    _ => node(Kind::Binary(operator), [left, right], at),
                };
            }
        })
    }

    fn pattern(&mut self) -> Parsed<TypeName> {
        self.eat("final");
        let ty = self.ty()?;
        let start = self.at;
        if self.is_name(0) || self.peek() == "(" {
            self.skip();
        }
        self.note_pattern_variables(start);
        Ok(ty)
    }

    /// Takes every name from the token `start` to here for one that a pattern may declare.
    pub(super) fn note_pattern_variables(&mut self, start: usize) {
        let Some(class) = self.class else { return };
        let words =
            self.tokens[start..self.at].iter().filter(|token| token.kind == lexer::Kind::Word);
        let names = words.map(|token| self.text[token.span].to_owned());
        self.unit.classes[class].pattern_variables.extend(names);
    }

    fn unary(&mut self) -> Parsed<Expr> {
        let at = self.span();
        if let Some(operator) = ["!", "-", "+", "~"].into_iter().find(|symbol| self.eat(symbol)) {
            return Ok(node(Kind::Unary(operator), [self.nested(Self::unary)?], at));
        }
        if matches!(self.peek(), "++" | "--") {
            let kind = Kind::Assign(Some(step_operator(self.advance())));
            return Ok(node(kind, [self.nested(Self::unary)?, Expr::literal("int", "1")], at));
        }
        if self.attempt(Self::lambda_head).is_some() {
            match self.peek() {
                "{" => drop(self.block()?),
                _ => drop(self.expression()?),
            }
            return Ok(node(Kind::Function, [], at));
        }
        match self.attempt(Self::cast) {
            Some(ty) => Ok(node(Kind::Cast(ty), [self.nested(Self::unary)?], at)),
            None => self.nested(Self::postfix),
        }
    }

    fn lambda_head(&mut self) -> Option<()> {
        (self.peek() == "(" || self.is_name(0) || self.peek() == "_").then(|| self.skip())?;
        self.eat("->").then_some(())
    }

    fn cast(&mut self) -> Option<TypeName> {
        let ty = self.eat("(").then(|| self.ty().ok())??;
        while self.eat("&") {
            self.ty().ok()?;
        }
        self.eat(")").then_some(())?;
        let next = self.tokens.get(self.at)?;
        let begins_operand = match self.peek() {
            "instanceof" => false,
            "(" | "!" | "~" => true,
            "+" | "-" | "++" | "--" => is_primitive(&ty.name),
            _ => next.kind != lexer::Kind::Symbol,
        };
        begins_operand.then_some(ty)
    }

    fn postfix(&mut self) -> Parsed<Expr> {
        let mut expr = self.primary()?;
        loop {
            let at = self.span();
            expr = match self.peek() {
                "++" | "--" => node(Kind::Postfix(step_operator(self.advance())), [expr], at),
                "[" => {
                    self.advance();
                    let index = self.expression()?;
                    self.expect("]")?;
                    node(Kind::Index, [expr, index], at)
                }
                "::" => {
                    self.advance();
                    self.advance();
                    node(Kind::Function, [expr], at)
                }
                "." => self.selection(expr)?,
                _ => return Ok(expr),
            };
            self.deepen()?;
        }
    }

    fn selection(&mut self, object: Expr) -> Parsed<Expr> {
        self.advance();
        if self.eat("<") {
            self.list(">", Self::ty)?;
        }
        let at = self.span();
        let name = match self.peek() {
            "new" => {
                let operands = [object, self.primary()?];
                return Ok(node(Kind::Opaque("a qualified `new`"), operands, at));
            }
            "this" | "super" => self.advance().to_owned(),
            _ => self.name()?,
        };
        if !self.eat("(") {
            return Ok(node(Kind::Field(name), [object], at));
        }
        let mut operands = self.list(")", Self::expression)?;
        operands.insert(0, object);
        Ok(node(Kind::Send(name), operands, at))
    }

    fn primary(&mut self) -> Parsed<Expr> {
        let (at, word) = (self.span(), self.peek());
        if let Some(ty) = self.tokens.get(self.at).and_then(|token| literal_type(token.kind, word))
        {
            return Ok(node(Kind::Literal(ty, self.advance().to_owned()), [], at));
        }
        if self.attempt(Self::type_as_operand).is_some() {
            return Ok(node(Kind::ClassLiteral, [], at));
        }
        match word {
            "(" => {
                self.advance();
                let inner = self.expression()?;
                self.expect(")").map(|()| inner)
            }
            "new" => self.creation(),
            "switch" => self.switch().map(|_| node(Kind::Opaque("a `switch`"), [], at)),
            _ if QUANTIFIERS.contains(&word) && self.ahead(1) != "(" => self.quantified(),
            "\\type" | "\\lbl" | "\\let" | "\\not_modified" | "\\not_assigned" | "\\choose" => {
                self.advance();
                while !matches!(self.peek(), ")" | "") && self.at + 1 < self.tokens.len() {
                    let was_list = self.peek() == "(";
                    self.skip();
                    if was_list && word != "\\let" && word != "\\choose" {
                        break;
                    }
                }
                Ok(node(Kind::Opaque("that part of JML"), [], at))
            }
            _ if self.is_name(0) || matches!(word, "this" | "super") => {
                let name = self.advance().to_owned();
                match self.eat("(") {
                    true => Ok(node(Kind::Call(name), self.list(")", Self::expression)?, at)),
                    false => Ok(node(Kind::Name(name), [], at)),
                }
            }
            _ => Err(self.expected("an expression")),
        }
    }

    /// The type of `int[].class` or of `List<T>::size`.
    fn type_as_operand(&mut self) -> Option<()> {
        self.ty().ok()?;
        (self.peek() == "::" || (self.eat(".") && self.eat("class"))).then_some(())
    }

    fn creation(&mut self) -> Parsed<Expr> {
        let at = self.span();
        self.advance();
        let mut ty = self.ty()?;
        let (mut operands, mut has_body) = (Vec::new(), false);
        if self.eat("(") {
            operands = self.list(")", Self::expression)?;
            has_body = self.peek() == "{";
            if has_body {
                self.anonymous_class(ty.clone())?;
            }
        } else if ty.dimensions > 0 && self.peek() == "{" {
            return self.initialiser(&ty);
        } else if self.peek() != "[" {
            return Err(self.expected("`(` or `[`"));
        }
        let is_array =
            operands.is_empty() && self.text[..self.last_end()].ends_with(|c| c != ')' && c != '}');
        while is_array && self.eat("[") {
            self.deepen()?;
            operands.push(self.expression()?);
            self.expect("]")?;
            ty.dimensions += 1 + self.dimensions()?;
        }
        Ok(node(Kind::New { ty, listed: false, has_body }, operands, at))
    }

    /// With or without its range, and with or without brackets around it.
    fn quantified(&mut self) -> Parsed<Expr> {
        let (at, word) = (self.span(), self.advance());
        let _ = self.eat("nullable") || self.eat("non_null");
        let ty = self.ty()?;
        let variables: Vec<Variable> = self.list(";", |this| this.declarator(&ty))?;
        let always = || Expr::literal("boolean", "true");
        let first = if self.peek() == ";" { always() } else { self.expression()? };
        let has_range = !matches!(self.ahead(1), "" | ")") && self.eat(";");
        let operands = if has_range { [first, self.expression()?] } else { [always(), first] };
        Ok(node(Kind::Quantified(word.to_owned(), variables), operands, at))
    }
}

/// The arithmetic of `++` or `--`.
fn step_operator(step: &str) -> &'static str {
    if step == "++" { "+" } else { "-" }
}

fn literal_type(kind: lexer::Kind, word: &str) -> Option<&'static str> {
    let lower = word.to_ascii_lowercase();
    let is_hex = lower.starts_with("0x");
    Some(match kind {
        lexer::Kind::Text => "String",
        lexer::Kind::Char => "char",
        lexer::Kind::Number if lower.ends_with('l') => "long",
        lexer::Kind::Number if is_hex && lower.contains('p') => {
            if lower.ends_with('f') {
                "float"
            } else {
                "double"
            }
        }
        lexer::Kind::Number if !is_hex && lower.ends_with('f') => "float",
        lexer::Kind::Number if !is_hex && lower.contains(['.', 'e', 'd']) => "double",
        lexer::Kind::Number => "int",
        _ if matches!(word, "true" | "false") => "boolean",
        _ if word == "null" => "null",
        _ => return None,
    })
}
