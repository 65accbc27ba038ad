//! Statements.

use laurel_syntax::Span;

use super::{Parsed, Parser};
use crate::ast::{TypeName, Variable};
use crate::code::{Arm, Catch, Form, Labels, Statement, Try};
use crate::expr::Expr;
use crate::lexer::hides_code;

/// The generator copies its state at each branch, so it is told nothing of a longer body.
const MOST_TOKENS: usize = 10_000;

impl Parser<'_> {
    /// A method's body, or an initialiser's.
    pub(super) fn body(&mut self) -> Parsed<Vec<Statement>> {
        let (start, opening) = (self.at, self.span());
        match self.block() {
            Ok(body) => {
                let text = &self.text[opening.start..self.last_end()];
                if self.at - start <= MOST_TOKENS && !hides_code(text) {
                    return Ok(body);
                }
                self.unit.has_unread_code = true;
            }
            Err(error) => {
                self.unit.has_unread_code = true;
                self.at = start;
                self.skip();
                // With no end to the body, there is no telling where the next member starts.
                if self.is_done() && !self.is_jml {
                    return Err(error);
                }
            }
        }
        Ok(vec![Statement { form: Form::Unread, span: opening, annotations: Vec::new() }])
    }

    pub(super) fn block(&mut self) -> Parsed<Vec<Statement>> {
        self.expect("{")?;
        let (mut statements, locals) = (Vec::new(), self.locals.len());
        while self.peek() != "}" {
            self.block_statement(&mut statements)?;
        }
        statements.extend(self.last_annotations());
        self.advance();
        self.locals.truncate(locals);
        Ok(statements)
    }

    /// The annotations that no statement follows.
    fn last_annotations(&self) -> Option<Statement> {
        let annotations = self.comments_since(self.last_end()).to_vec();
        Some(Statement { form: Form::Empty, span: *annotations.first()?, annotations })
    }

    fn placed(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<Form>) -> Parsed<Statement> {
        let (annotations, start) =
            (self.comments_since(self.last_end()).to_vec(), self.span().start);
        let form = parse(self)?;
        Ok(Statement { form, span: Span::new(start, self.last_end().max(start)), annotations })
    }

    fn block_statement(&mut self, into: &mut Vec<Statement>) -> Parsed<()> {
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
        let annotations = self.comments_since(self.last_end()).to_vec();
        let Some(ty) = self.attempt(Self::local_type) else {
            into.push(self.statement()?);
            return Ok(());
        };
        let first = into.len();
        self.local_variables(&ty, into)?;
        into[first].annotations = annotations;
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

    fn local_variables(&mut self, ty: &TypeName, into: &mut Vec<Statement>) -> Parsed<()> {
        loop {
            into.push(self.placed(|this| {
                let variable = this.local(ty)?;
                let value = this.eat("=").then(|| this.initialiser(&variable.ty)).transpose()?;
                Ok(Form::Local(variable, value))
            })?);
            if !self.eat(",") {
                return Ok(());
            }
        }
    }

    fn statement(&mut self) -> Parsed<Statement> {
        self.nested(|this| this.placed(Self::form))
    }

    fn inner_statement(&mut self) -> Parsed<Box<Statement>> {
        self.statement().map(Box::new)
    }

    fn expression_statement(&mut self) -> Parsed<Statement> {
        self.placed(|this| this.expression().map(Form::Expr))
    }

    fn form(&mut self) -> Parsed<Form> {
        match self.peek() {
            "{" => self.block().map(Form::Block),
            "if" => {
                let (test, then) = (self.head()?, self.inner_statement()?);
                let otherwise = self.eat("else").then(|| self.inner_statement()).transpose()?;
                Ok(Form::If(test, then, otherwise))
            }
            "while" => Ok(Form::While(self.head()?, self.inner_statement()?)),
            "do" => {
                self.advance();
                let (body, test) = (self.inner_statement()?, self.head()?);
                self.expect(";").map(|()| Form::Do(body, test))
            }
            "for" => self.for_loop(),
            "switch" => self.switch(),
            "try" => self.try_statement(),
            "synchronized" => Ok(Form::Synchronized(self.head()?, self.inner_statement()?)),
            _ if self.is_name(0) && self.ahead(1) == ":" => {
                let label = self.name()?;
                self.advance();
                Ok(Form::Labelled(label, self.inner_statement()?))
            }
            _ => self.simple_statement().and_then(|form| self.expect(";").map(|()| form)),
        }
    }

    fn simple_statement(&mut self) -> Parsed<Form> {
        let word = self.peek();
        let is_yield = word == "yield" && !matches!(self.ahead(1), "=" | "." | "[");
        if !is_yield && !matches!(word, ";" | "return" | "throw" | "break" | "continue" | "assert")
        {
            return self.expression().map(Form::Expr);
        }
        self.at += usize::from(word != ";");
        let value = (self.peek() != ";").then(|| self.expression()).transpose()?;
        let message = if self.eat(":") { Some(self.expression()?) } else { None };
        let label = value.as_ref().and_then(Expr::as_name).map(str::to_owned);
        Ok(match (word, value) {
            ("return", value) => Form::Return(value),
            ("throw", Some(thrown)) => Form::Throw(thrown),
            ("assert", Some(test)) => Form::Assert(test, message),
            ("break", _) => Form::Break(label),
            ("continue", _) => Form::Continue(label),
            (";", _) => Form::Empty,
            _ => Form::Yield,
        })
    }

    /// A keyword, and the expression in brackets after it.
    fn head(&mut self) -> Parsed<Expr> {
        self.advance();
        self.expect("(")?;
        self.expression().and_then(|inner| self.expect(")").map(|()| inner))
    }

    fn for_loop(&mut self) -> Parsed<Form> {
        self.advance();
        self.expect("(")?;
        let mut start = Vec::new();
        match self.attempt(Self::local_type) {
            Some(ty) if self.ahead(1) == ":" => {
                let variable = self.local(&ty)?;
                self.advance();
                let collection = self.expression()?;
                self.expect(")")?;
                return Ok(Form::Each(variable, collection, self.inner_statement()?));
            }
            Some(ty) => self.local_variables(&ty, &mut start).and_then(|()| self.expect(";"))?,
            None => start = self.list(";", Self::expression_statement)?,
        }
        let test = self.list(";", Self::expression)?.pop();
        let steps = self.list(")", Self::expression)?;
        Ok(Form::For { start, test, steps, body: self.inner_statement()? })
    }

    pub(super) fn switch(&mut self) -> Parsed<Form> {
        let (subject, mut arms) = (self.head()?, Vec::new());
        self.expect("{")?;
        while !self.eat("}") {
            let (labels, has_arrow) = self.labels()?;
            let mut body = Vec::new();
            while !matches!(self.peek(), "case" | "default" | "}") {
                self.block_statement(&mut body)?;
            }
            body.extend(self.last_annotations());
            arms.push(Arm { labels, has_arrow, body });
        }
        Ok(Form::Switch(subject, arms))
    }

    /// From `case` or `default` to the end of its `:` or `->`, and whether it is the latter.
    fn labels(&mut self) -> Parsed<(Labels, bool)> {
        if !matches!(self.peek(), "case" | "default") {
            return Err(self.expected("`case`"));
        }
        let (start, is_default, mut is_pattern) = (self.at, self.peek() == "default", false);
        while !matches!(self.peek(), ":" | "->" | "") {
            let ends_type = self.is_name(0) || matches!(self.peek(), ">" | "[");
            is_pattern |= ends_type && (self.is_name(1) || matches!(self.ahead(1), "(" | "["));
            self.skip();
        }
        let has_arrow = self.peek() == "->";
        let labels = if is_pattern {
            self.note_pattern_variables(start);
            self.unit.has_unread_code = true;
            Labels::Pattern
        } else if is_default {
            Labels::Default
        } else {
            // Read in place, `A -> b` would be a lambda.
            let mut values =
                Parser::new(self.text, self.tokens[start + 1..self.at].to_vec(), false);
            values.depth = self.depth;
            values.values_to_the_end().map_or(Labels::Unread, Labels::Values)
        };
        self.advance();
        Ok((labels, has_arrow))
    }

    fn values_to_the_end(&mut self) -> Option<Vec<Expr>> {
        if self.tokens.iter().any(|token| &self.text[token.span] == "{") {
            return None;
        }
        let mut values = vec![self.expression().ok()?];
        while self.eat(",") {
            values.push(self.expression().ok()?);
        }
        self.is_done().then_some(values)
    }

    fn try_statement(&mut self) -> Parsed<Form> {
        self.advance();
        let mut resources = self.eat("(").then(Vec::new);
        while let Some(resources) = &mut resources
            && !self.eat(")")
        {
            match self.attempt(Self::local_type) {
                Some(ty) => self.local_variables(&ty, resources)?,
                None => resources.push(self.expression_statement()?),
            }
            self.eat(";");
        }
        let (body, mut catches) = (self.block()?, Vec::new());
        while self.eat("catch") {
            self.expect("(")?;
            self.modifiers();
            let mut types = vec![self.ty()?];
            while self.eat("|") {
                types.push(self.ty()?);
            }
            let name = self.declarator(&types[0])?.name;
            self.expect(")")?;
            catches.push(Catch { types, name, body: self.block()? });
        }
        let last = self.eat("finally").then(|| self.block()).transpose()?;
        Ok(Form::Try(Try { resources, body, catches, last }.into()))
    }
}
