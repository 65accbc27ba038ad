//! Operators and suffixes.

use std::sync::Arc;

use super::{MAX_DEPTH, Parser};
use crate::ast::{Attribute, Stmt, StmtKind};
use crate::lexer::TokenKind;
use crate::{Aside, Expr, ExprKind, Op, Span};

/// What the next token may mean, which depends on what encloses the expression.
#[derive(Clone, Copy)]
pub(super) struct Allow {
    /// `|` is an operator, and does not close a `|size|`.
    pub(super) bar: bool,
    /// A name followed by `=>`, `requires` or `reads` starts a lambda.
    pub(super) lambda: bool,
    /// `;` after a call joins it to the expression that follows.
    pub(super) lemma: bool,
}

impl Allow {
    pub(super) const ALL: Self = Self { bar: true, lambda: true, lemma: true };
    pub(super) const STATEMENT: Self = Self { lemma: false, ..Self::ALL };
    pub(super) const CLAUSE: Self = Self { lambda: false, ..Self::STATEMENT };
}

impl Parser<'_> {
    /// An expression that a `;` ends.
    pub(super) fn expression(&mut self) -> Expr {
        self.expression_with(Allow::STATEMENT)
    }

    /// An expression between brackets or keywords.
    pub(super) fn enclosed(&mut self) -> Expr {
        self.expression_with(Allow::ALL)
    }

    pub(super) fn expression_with(&mut self, allow: Allow) -> Expr {
        let start = self.here();
        let first = self.operators(0, allow);
        let kind = if allow.lemma && matches!(first.kind(), ExprKind::Call(..)) && self.eat(";") {
            let call = Stmt { kind: StmtKind::Call(first), span: self.since(start), proof: None };
            let rest = self.nested(|parser| parser.expression_with(allow));
            ExprKind::Proof(Aside(Arc::new(call)), rest.unwrap_or_else(|| self.nothing()))
        } else if matches!(self.peek(0), "decreases" | "nonincreases") && self.peek(1) == "to" {
            self.next += 2;
            ExprKind::Other(vec![first, self.operators(0, allow)])
        } else {
            return first;
        };
        self.node(start, kind)
    }

    pub(super) fn node(&mut self, start: Span, kind: ExprKind) -> Expr {
        let mut expr = Expr::from(kind);
        if expr.height() > MAX_DEPTH {
            self.too_deep();
            expr = self.nothing();
        }
        expr.span = self.since(start);
        expr
    }

    /// Stands in for an expression that is not there.
    pub(super) fn nothing(&self) -> Expr {
        let mut expr = Expr::from(ExprKind::Other(Vec::new()));
        expr.span = Span::empty(self.previous_end());
        expr
    }

    /// Operands joined by operators that bind tighter than `floor`.
    fn operators(&mut self, floor: u8, allow: Allow) -> Expr {
        let climbed = self.nested(|parser| {
            let start = parser.here();
            let _bullet = floor < Op::And.level() && (parser.eat("&&") || parser.eat("||"));
            let mut left = parser.conversion(allow);
            while let Some(op) = parser.operator(allow, |op| op.level() > floor) {
                let right = parser.operators(op.level() - u8::from(op == Op::Implies), allow);
                let kind = parser.continue_chain(left, op, right, allow);
                left = parser.node(start, kind);
            }
            left
        });
        climbed.unwrap_or_else(|| self.nothing())
    }

    fn continue_chain(&mut self, left: Expr, op: Op, right: Expr, allow: Allow) -> ExprKind {
        let mut links = Vec::new();
        while let Some(next) =
            self.operator(allow, |next| op.is_comparison() && next.is_comparison())
        {
            links.push((next, self.operators(next.level(), allow)));
        }
        if links.is_empty() {
            return ExprKind::Binary(op, left, right);
        }
        links.insert(0, (op, right));
        ExprKind::Chain(left, links)
    }

    /// Consumes a binary operator, if one stands here and is `wanted`.
    pub(super) fn operator(&mut self, allow: Allow, wanted: impl Fn(Op) -> bool) -> Option<Op> {
        let doubled = [("<", Op::ShiftLeft), (">", Op::ShiftRight), ("!", Op::Disjoint)];
        let (op, width) = match doubled.into_iter().find(|(half, _)| self.at_pair(half, half)) {
            Some((_, op)) => (op, 2),
            None => (Op::from_text(self.peek(0))?, 1),
        };
        if !wanted(op) || (op == Op::BitOr && !allow.bar) {
            return None;
        }
        self.next += width;
        self.prefix_depth();
        Some(op)
    }

    /// Skips the `#[k]` of a prefix equality or predicate.
    fn prefix_depth(&mut self) {
        if self.at("#") && self.peek(1) == "[" {
            self.bump();
            self.skip();
        }
    }

    fn conversion(&mut self, allow: Allow) -> Expr {
        let start = self.here();
        let mut expr = self.unary(allow);
        while self.at("as") || self.at("is") {
            let build = if self.bump() == "as" { ExprKind::As } else { ExprKind::Is };
            let ty = self.ty();
            expr = self.node(start, build(expr, ty));
        }
        expr
    }

    fn unary(&mut self, allow: Allow) -> Expr {
        let start = self.here();
        if !self.at("!") && !self.at("-") {
            let atom = self.atom(allow);
            return self.suffixes(start, atom);
        }
        let build = if self.bump() == "!" { ExprKind::Not } else { ExprKind::Negate };
        let operand = self.nested(|parser| parser.unary(allow)).unwrap_or_else(|| self.nothing());
        self.node(start, build(operand))
    }

    fn suffixes(&mut self, start: Span, mut expr: Expr) -> Expr {
        loop {
            if matches!(expr.kind(), ExprKind::Name(_) | ExprKind::Field(..)) {
                self.instantiation();
                expr.span = self.since(start);
            }
            let kind = match (self.peek(0), self.peek(1)) {
                (".", "(") => {
                    self.bump();
                    ExprKind::With(expr, self.arguments())
                }
                (".", _) => ExprKind::Field(expr, self.field_name()),
                ("(", _) => ExprKind::Call(expr, self.arguments()),
                ("[", _) => self.selection(expr),
                _ => return expr,
            };
            expr = self.node(start, kind);
        }
    }

    /// Skips what may follow a name: type arguments, `#[k]` and `@Label`.
    fn instantiation(&mut self) {
        self.attempt(|parser| {
            parser.type_arguments()?;
            let follows = [
                "(", ".", ")", "]", "}", ",", ";", ":", "::", "==", "!=", "&&", "||", "==>", "@",
                "#", "then", "else", "requires", "ensures",
            ];
            follows.contains(&parser.peek(0)).then_some(())
        });
        self.prefix_depth();
        if self.at("@") && self.previous_end() == self.here().start && self.peek(2) == "(" {
            self.next += 2;
        }
    }

    fn field_name(&mut self) -> String {
        self.bump();
        let unusual =
            self.peek_kind(0) == Some(TokenKind::Int) || self.at("requires") || self.at("reads");
        if unusual { self.bump().to_owned() } else { self.name() }
    }

    pub(super) fn arguments(&mut self) -> Vec<Expr> {
        self.delimited("(", ")", |parser| {
            let start = parser.here();
            parser.eat("ghost");
            if parser.peek(1) != ":=" {
                return parser.enclosed();
            }
            let name = parser.bump().to_owned();
            parser.bump();
            let value = parser.enclosed();
            parser.node(start, ExprKind::Named(name, value))
        })
    }

    fn selection(&mut self, base: Expr) -> ExprKind {
        self.bump();
        let mut parts = if self.at("..") { Vec::new() } else { self.separated(Self::enclosed) };
        let kind = if self.eat("..") {
            ExprKind::Slice(base, parts.pop(), (!self.at("]")).then(|| self.enclosed()))
        } else if self.eat(":=") {
            ExprKind::Update(base, parts.remove(0), self.enclosed())
        } else if self.at(":") {
            while self.eat(":") && !self.at("]") {
                parts.push(self.enclosed());
            }
            parts.insert(0, base);
            ExprKind::Other(parts)
        } else {
            ExprKind::Index(base, parts)
        };
        self.expect("]");
        kind
    }

    pub(super) fn attributes(&mut self) -> Vec<Attribute> {
        let mut attributes = Vec::new();
        while self.eat("{:") {
            let name = self.bump().to_owned();
            let arguments = if self.at("}") { Vec::new() } else { self.separated(Self::enclosed) };
            self.expect("}");
            attributes.push(Attribute { name, arguments });
        }
        attributes
    }

    /// Attributes in the form `@Name(arguments)`.
    pub(super) fn leading_attributes(&mut self) -> Vec<Attribute> {
        let mut attributes = Vec::new();
        while self.eat("@") {
            let name = self.name();
            let arguments = if self.at("(") { self.arguments() } else { Vec::new() };
            attributes.push(Attribute { name, arguments });
        }
        attributes
    }
}
