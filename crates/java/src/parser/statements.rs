//! Statements. What a contract cannot follow exactly becomes a [`Stmt::Region`].

use super::{Parsed, Parser};
use crate::ast::{Stmt, TypeName, Variable};
use crate::expr::{Expr, Kind};

/// The generator copies its state at each branch, so it is told nothing of a longer body.
const MOST_TOKENS: usize = 10_000;

impl Parser<'_> {
    /// A method's body, or an initialiser's.
    pub(super) fn body(&mut self) -> Parsed<Vec<Stmt>> {
        let start = self.at;
        let body = self.block();
        if body.is_ok() {
            let text = &self.text[self.tokens[start].span.start..self.last_end()];
            if self.at - start <= MOST_TOKENS && !hides_code(text) {
                return body;
            }
            self.unit.has_unread_code = true;
            return Ok(vec![Stmt::Unknown]);
        }
        body.or_else(|error| {
            self.unit.has_unread_code = true;
            self.at = start;
            self.skip();
            // With no end to the body, there is no telling where the next member starts.
            if self.is_done() && !self.is_jml { Err(error) } else { Ok(vec![Stmt::Unknown]) }
        })
    }

    pub(super) fn block(&mut self) -> Parsed<Vec<Stmt>> {
        self.expect("{")?;
        let (mut statements, locals) = (Vec::new(), self.locals.len());
        while !self.eat("}") {
            self.block_statement(&mut statements)?;
        }
        self.locals.truncate(locals);
        Ok(statements)
    }

    fn block_statement(&mut self, into: &mut Vec<Stmt>) -> Parsed<()> {
        let up_to_class = |this: &mut Self| {
            this.modifiers();
            this.is_class().then_some(())
        };
        if self.attempt(up_to_class).is_some() {
            let index = self.unit.classes.len();
            self.nested(|this| this.class_declaration(Default::default()))?;
            self.unit.classes[index].is_local = true;
            return Ok(());
        }
        let Some(ty) = self.attempt(Self::local_type) else {
            into.push(self.statement()?);
            return Ok(());
        };
        self.local_variables(&ty, into)?;
        self.expect(";")
    }

    fn local_type(&mut self) -> Option<TypeName> {
        self.modifiers();
        let is_declaration = |this: &Self, ty: &TypeName| {
            ty.name != "yield"
                && this.is_name(0)
                && matches!(this.ahead(1), "=" | ";" | "," | ":" | "[")
        };
        self.ty().ok().filter(|ty| is_declaration(self, ty))
    }

    fn local(&mut self, ty: &TypeName) -> Parsed<Variable> {
        self.declarator(ty).inspect(|variable| self.locals.push(variable.clone()))
    }

    fn local_variables(&mut self, ty: &TypeName, into: &mut Vec<Stmt>) -> Parsed<()> {
        loop {
            let variable = self.local(ty)?;
            let value = self.eat("=").then(|| self.initialiser(&variable.ty)).transpose()?;
            into.push(Stmt::Local(variable, value));
            if !self.eat(",") {
                return Ok(());
            }
        }
    }

    fn statement(&mut self) -> Parsed<Stmt> {
        self.nested(|this| match this.peek() {
            "{" => this.block().map(Stmt::Block),
            "if" => {
                let (test, then) = (this.head()?, this.statement()?);
                let otherwise =
                    if this.eat("else") { this.statement()? } else { Stmt::Block(Vec::new()) };
                Ok(Stmt::If(test, then.into(), otherwise.into()))
            }
            "while" => {
                let test = this.head()?;
                Ok(Stmt::Region(Some(test.clone()), vec![this.statement()?, Stmt::Expr(test)]))
            }
            "do" => {
                this.advance();
                Ok(Stmt::Region(None, vec![this.statement()?, Stmt::Expr(this.head()?)]))
            }
            "for" => this.for_loop(),
            "switch" => this.switch(),
            "try" => this.try_statement(),
            "synchronized" => Ok(Stmt::Block(vec![Stmt::Expr(this.head()?), this.statement()?])),
            _ if this.is_name(0) && this.ahead(1) == ":" => {
                this.at += 2;
                Ok(Stmt::Region(None, vec![this.statement()?]))
            }
            _ => this.simple_statement().and_then(|statement| this.expect(";").map(|()| statement)),
        })
    }

    fn simple_statement(&mut self) -> Parsed<Stmt> {
        let word = self.peek();
        let is_yield = word == "yield" && !matches!(self.ahead(1), "=" | "." | "[");
        if !is_yield && !matches!(word, ";" | "return" | "throw" | "break" | "continue" | "assert")
        {
            return self.expression().map(Stmt::Expr);
        }
        self.at += usize::from(word != ";");
        let value = (self.peek() != ";").then(|| self.expression()).transpose()?;
        let message = if self.eat(":") { Some(self.expression()?) } else { None };
        Ok(match (word, value) {
            ("return", value) => Stmt::Return(value),
            ("throw", Some(thrown)) => Stmt::Throw(thrown),
            ("assert", Some(test)) => {
                // Assertions may be switched off, so their effects may or may not happen.
                let evaluated = [test.clone()].into_iter().chain(message).map(Stmt::Expr);
                Stmt::Block(vec![Stmt::Assert(test), Stmt::Region(None, evaluated.collect())])
            }
            (";", _) => Stmt::Block(Vec::new()),
            _ => Stmt::Jump,
        })
    }

    /// A keyword, and the expression in brackets after it.
    fn head(&mut self) -> Parsed<Expr> {
        self.advance();
        self.expect("(")?;
        self.expression().and_then(|inner| self.expect(")").map(|()| inner))
    }

    fn for_loop(&mut self) -> Parsed<Stmt> {
        self.advance();
        self.expect("(")?;
        let mut all = Vec::new();
        match self.attempt(Self::local_type) {
            Some(ty) if self.ahead(1) == ":" => {
                let variable = self.local(&ty)?;
                self.advance();
                let collection = self.expression()?;
                self.expect(")")?;
                return Ok(Stmt::Each(variable, collection, self.statement()?.into()));
            }
            Some(ty) => self.local_variables(&ty, &mut all).and_then(|()| self.expect(";"))?,
            None => all.extend(self.list(";", Self::expression)?.into_iter().map(Stmt::Expr)),
        }
        let test = self.list(";", Self::expression)?.pop();
        let steps = self.list(")", Self::expression)?.into_iter().chain(test.clone());
        let parts = [self.statement()?].into_iter().chain(steps.map(Stmt::Expr));
        all.push(Stmt::Region(test, parts.collect()));
        Ok(Stmt::Block(all))
    }

    pub(super) fn switch(&mut self) -> Parsed<Stmt> {
        let (subject, mut parts) = (self.head()?, Vec::new());
        self.expect("{")?;
        while !self.eat("}") {
            if !matches!(self.peek(), "case" | "default") {
                self.block_statement(&mut parts)?;
                continue;
            }
            let (start, mut is_pattern) = (self.at, false);
            while !(self.eat(":") || self.eat("->") || self.is_done()) {
                let ends_type = self.is_name(0) || matches!(self.peek(), ">" | "[");
                is_pattern |= ends_type && (self.is_name(1) || matches!(self.ahead(1), "(" | "["));
                self.skip();
            }
            if is_pattern {
                self.note_pattern_variables(start);
                self.unit.has_unread_code = true;
                parts.push(Stmt::Expr(Expr::new(Kind::Opaque("a pattern and its guard"), [])));
            }
        }
        Ok(Stmt::Region(Some(subject), parts))
    }

    fn try_statement(&mut self) -> Parsed<Stmt> {
        self.advance();
        let mut attempt = Vec::new();
        let has_resources = self.eat("(");
        while has_resources && !self.eat(")") {
            match self.attempt(Self::local_type) {
                Some(ty) => self.local_variables(&ty, &mut attempt)?,
                None => attempt.push(Stmt::Expr(self.expression()?)),
            }
            self.eat(";");
        }
        attempt.push(Stmt::Block(self.block()?));
        let mut parts = vec![Stmt::Block(attempt)];
        if has_resources {
            parts.push(Stmt::Expr(Expr::new(Kind::Opaque("a call of `close`"), [])));
        }
        while self.eat("catch") {
            self.skip();
            let name = self.text[self.tokens[self.at.saturating_sub(2)].span].to_owned();
            // It may be of several types, so it is given as one that is to be inferred.
            let caught = Stmt::Local(Variable { name, ty: TypeName::new("var") }, None);
            parts.push(Stmt::Block(vec![caught, Stmt::Block(self.block()?)]));
        }
        if self.eat("finally") {
            parts.push(Stmt::Block(self.block()?));
        }
        Ok(Stmt::Region(None, parts))
    }
}

/// Whether a Unicode escape may end a comment or a literal, which Java sees and our lexer does not.
fn hides_code(text: &str) -> bool {
    const DELIMITERS: [&str; 7] = ["000a", "000d", "0022", "0027", "002a", "002f", "005c"];
    text.split("\\u").skip(1).any(|rest| {
        let digits = rest.trim_start_matches('u').get(..4).unwrap_or_default();
        DELIMITERS.contains(&digits.to_ascii_lowercase().as_str())
    })
}
