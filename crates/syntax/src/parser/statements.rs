//! Statements and specification clauses.

use super::Parser;
use super::expressions::Allow;
use crate::ast::{Block, CalcLine, Clause, ClauseKind, Guard, LoopHead, Stmt, StmtKind};
use crate::lexer::TokenKind;
use crate::{Assign, BindingKind, Expr, ExprKind, Type};

impl Parser<'_> {
    pub(super) fn block(&mut self) -> Block {
        let start = self.here();
        self.expect("{");
        let statements = self.statements();
        self.expect("}");
        Block { statements, span: self.since(start), braced: true }
    }

    fn optional_block(&mut self) -> Option<Block> {
        self.at("{").then(|| self.block())
    }

    fn statements(&mut self) -> Vec<Stmt> {
        let mut statements = Vec::new();
        // Stopping at a declaration keeps a missing `}` from swallowing the rest of the file.
        while !(self.at_end() || self.at("}") || self.at("case") || self.at_declaration_only()) {
            let before = self.next;
            let statement = self.statement();
            if self.next == before {
                self.skip();
            } else {
                statements.push(statement);
            }
        }
        statements
    }

    pub(super) fn statement(&mut self) -> Stmt {
        let start = self.here();
        self.leading_attributes();
        while self.eat("label") {
            self.bump();
            self.expect(":");
        }
        let parsed = self.nested(|parser| match parser.compound_statement() {
            Some(kind) => (kind, None),
            None => (parser.simple_statement(), parser.ending()),
        });
        let (kind, proof) = parsed.unwrap_or((StmtKind::Other(Vec::new()), None));
        Stmt { kind, span: self.since(start), proof }
    }

    fn ending(&mut self) -> Option<Block> {
        self.attributes();
        if self.eat("by") {
            return Some(self.block());
        }
        self.expect(";");
        None
    }

    /// A statement that needs no `;`.
    fn compound_statement(&mut self) -> Option<StmtKind> {
        Some(match (self.peek(0), self.peek(1)) {
            ("{", _) => StmtKind::Block(self.block()),
            ("if", _) => self.if_statement(),
            ("match", _) => self.match_statement(),
            ("while" | "for", _) => self.loop_statement(),
            ("forall", _) => self.forall_statement(),
            ("calc", _) => self.calc(),
            ("opaque", "{" | "ensures" | "modifies") => {
                self.bump();
                self.clauses();
                StmtKind::Block(self.block())
            }
            ("modify", _) => {
                self.bump();
                self.attributes();
                let frames = self.separated(|parser| parser.frame(Allow::CLAUSE));
                if self.optional_block().is_none() {
                    self.expect(";");
                }
                StmtKind::Other(frames)
            }
            _ => return None,
        })
    }

    pub(super) fn at_reveal(&self) -> bool {
        matches!(self.peek(0), "reveal" | "hide")
            && (matches!(self.peek_kind(1), Some(TokenKind::Ident | TokenKind::Int))
                || matches!((self.peek(1), self.peek(2)), ("this", _) | ("*", ";")))
    }

    fn simple_statement(&mut self) -> StmtKind {
        if self.at_reveal() {
            let build = if self.bump() == "reveal" { StmtKind::Reveal } else { StmtKind::Other };
            return build(self.values());
        }
        match self.peek(0) {
            "assert" | "assume" | "expect" => self.predicate_statement(),
            "var" | "ghost" => self.declaration(),
            word @ ("return" | "yield" | "print" | "new" | "...") => {
                self.bump();
                self.attributes();
                let values = if self.at(";") { Vec::new() } else { self.values() };
                if word == "return" { StmtKind::Return(values) } else { StmtKind::Other(values) }
            }
            "break" | "continue" => {
                let word = self.bump();
                self.attributes();
                let labelled = !self.at(";");
                while self.at_name() || self.at("break") || self.at("continue") {
                    self.bump();
                }
                if word == "break" {
                    StmtKind::Break { labelled }
                } else {
                    StmtKind::Continue { labelled }
                }
            }
            _ => self.call_or_assignment(),
        }
    }

    fn predicate_statement(&mut self) -> StmtKind {
        let build = if self.bump() == "assert" { StmtKind::Assert } else { StmtKind::Assume };
        self.attributes();
        self.label();
        let condition = if self.eat("...") { self.nothing() } else { self.expression() };
        if self.eat(",") {
            let _message = self.expression();
        }
        build(condition)
    }

    /// Skips the `Name:` of an assertion or a precondition.
    fn label(&mut self) {
        if self.peek(1) == ":"
            && matches!(self.peek_kind(0), Some(TokenKind::Ident | TokenKind::Int))
        {
            self.next += 2;
        }
    }

    fn declaration(&mut self) -> StmtKind {
        self.eat("ghost");
        self.expect("var");
        let patterns = self.separated(|parser| {
            parser.attributes();
            parser.pattern()
        });
        self.attributes();
        match self.assignment_operator() {
            Some(assign) => StmtKind::Var { patterns, assign, values: self.values() },
            None => StmtKind::Var { patterns, assign: Assign::Value, values: Vec::new() },
        }
    }

    fn call_or_assignment(&mut self) -> StmtKind {
        let mut targets = if self.at(":-") { Vec::new() } else { self.separated(Self::expression) };
        self.attributes();
        if let Some(assign) = self.assignment_operator() {
            return StmtKind::Assign { targets, assign, values: self.values() };
        }
        let call = targets.remove(0);
        if !matches!(call.kind(), ExprKind::Call(..)) {
            self.expected("`:=`");
        }
        StmtKind::Call(call)
    }

    pub(super) fn assignment_operator(&mut self) -> Option<Assign> {
        let operators = [(":=", Assign::Value), (":|", Assign::SuchThat), (":-", Assign::OrReturn)];
        let (_, assign) = operators.into_iter().find(|(text, _)| self.eat(text))?;
        if assign != Assign::Value && matches!(self.peek(0), "assume" | "expect" | "assert") {
            self.bump();
            self.attributes();
        }
        Some(assign)
    }

    fn values(&mut self) -> Vec<Expr> {
        self.separated(|parser| {
            let value =
                if parser.at("new") { parser.allocation() } else { parser.frame(Allow::STATEMENT) };
            parser.attributes();
            value
        })
    }

    /// An allocation is a `Builtin` cast to its type: `new` holds a constructor's arguments, and
    /// `new[]` holds the sizes as a tuple and then any initialiser.
    fn allocation(&mut self) -> Expr {
        let start = self.here();
        self.bump();
        let ty = if self.at("[") { Type::Unknown } else { self.ty() };
        if self.at("[") {
            let sizes = self.delimited("[", "]", Self::enclosed);
            let rank = sizes.len().max(1);
            let mut parts = vec![ExprKind::Tuple(sizes).into()];
            if self.at("[") || self.at("(") {
                parts.push(self.atom(Allow::CLAUSE));
            }
            let array = if rank == 1 { "array".to_owned() } else { format!("array{rank}") };
            let allocation = self.node(start, ExprKind::Builtin("new[]".to_owned(), parts));
            return self.node(start, ExprKind::As(allocation, Type::Named(array, vec![ty])));
        }
        if self.eat(".") {
            self.name();
        }
        let arguments = if self.at("(") { self.arguments() } else { Vec::new() };
        let allocation = self.node(start, ExprKind::Builtin("new".to_owned(), arguments));
        self.node(start, ExprKind::As(allocation, ty))
    }

    pub(super) fn guard(&mut self, allow: Allow) -> Guard {
        if self.at("(") && self.peek(1) == "*" || self.at("*") || self.at("...") {
            self.skip();
            return Guard { variables: Vec::new(), condition: None };
        }
        let binds = self.at_name() && matches!(self.peek(1), ":" | ":|" | "," | "{:");
        let variables = if binds { self.separated(Self::variable) } else { Vec::new() };
        if binds {
            self.attributes();
            self.expect(":|");
        }
        Guard { variables, condition: Some(self.expression_with(allow)) }
    }

    fn at_cases(&self) -> bool {
        self.at("case") || (self.at("{") && self.peek(1) == "case")
    }

    fn cases<T>(&mut self, mut head: impl FnMut(&mut Self) -> T) -> Vec<(T, Block)> {
        let braced = self.eat("{");
        let mut arms = Vec::new();
        while self.eat("case") {
            self.attributes();
            let head = head(self);
            let arrow = self.here();
            self.expect("=>");
            let statements = self.statements();
            arms.push((head, Block { statements, span: self.since(arrow), braced: false }));
        }
        if braced {
            self.expect("}");
        }
        arms
    }

    fn alternatives(&mut self) -> StmtKind {
        StmtKind::Alternatives(self.cases(|parser| parser.guard(Allow::CLAUSE)))
    }

    fn if_statement(&mut self) -> StmtKind {
        self.bump();
        self.attributes();
        if self.at_cases() {
            return self.alternatives();
        }
        let guard = self.guard(Allow::STATEMENT);
        let then = self.block();
        let otherwise = self.eat("else").then(|| {
            self.attributes();
            Box::new(self.statement())
        });
        StmtKind::If { guard, then, otherwise }
    }

    fn match_statement(&mut self) -> StmtKind {
        self.bump();
        self.attributes();
        let subject = self.expression();
        StmtKind::Match { subject, arms: self.cases(Self::case_pattern) }
    }

    fn loop_statement(&mut self) -> StmtKind {
        let counted = self.bump() == "for";
        self.attributes();
        let head = if counted {
            let variable = self.variable();
            self.expect(":=");
            let from = self.expression_with(Allow::CLAUSE);
            let upwards = !self.eat("downto");
            if upwards {
                self.expect("to");
            }
            LoopHead::For { variable, from, to: self.frame(Allow::CLAUSE), upwards }
        } else if self.at_cases() || self.clause_kind().is_some() {
            LoopHead::While(None)
        } else {
            LoopHead::While(self.guard(Allow::CLAUSE).condition)
        };
        let clauses = self.clauses();
        let start = self.here();
        let body = if matches!(head, LoopHead::While(None)) && self.at_cases() {
            let cases = Stmt { kind: self.alternatives(), span: self.since(start), proof: None };
            Some(Block { span: cases.span, statements: vec![cases], braced: false })
        } else {
            self.optional_block()
        };
        StmtKind::Loop { head, clauses, body }
    }

    fn forall_statement(&mut self) -> StmtKind {
        self.bump();
        let parenthesised = self.eat("(");
        let domain = self.at_name().then(|| self.domain(BindingKind::Forall, Allow::CLAUSE));
        if parenthesised {
            self.expect(")");
        }
        let (variables, condition) =
            domain.map(|domain| (domain.variables, domain.range)).unwrap_or_default();
        let clauses = self.clauses();
        StmtKind::Forall {
            guard: Guard { variables, condition },
            clauses,
            body: self.optional_block(),
        }
    }

    fn calc(&mut self) -> StmtKind {
        let step_operator = |parser: &mut Self| parser.operator(Allow::ALL, |op| op.level() <= 4);
        self.bump();
        self.attributes();
        step_operator(self);
        self.expect("{");
        let (mut lines, mut hints) = (Vec::new(), Vec::new());
        while !(self.at_end() || self.at("}") || self.at_declaration_only()) {
            let before = self.next;
            lines.push(CalcLine { hints: std::mem::take(&mut hints), expr: self.expression() });
            self.expect(";");
            if !self.at("&&") && !self.at("||") {
                step_operator(self);
            }
            while self.at("calc") || (self.at("{") && self.peek_past_brackets() != ";") {
                hints.push(self.statement());
            }
            if self.next == before {
                self.skip();
            }
        }
        self.expect("}");
        StmtKind::Calc(lines)
    }

    fn clause_kind(&self) -> Option<ClauseKind> {
        let prefixed = matches!(self.peek(0), "yield" | "free");
        Some(match self.peek(usize::from(prefixed)) {
            "requires" => ClauseKind::Requires,
            "ensures" => ClauseKind::Ensures,
            "invariant" => ClauseKind::Invariant,
            "decreases" => ClauseKind::Decreases,
            "reads" => ClauseKind::Reads,
            "modifies" => ClauseKind::Modifies,
            _ => return None,
        })
    }

    pub(super) fn clauses(&mut self) -> Vec<Clause> {
        let mut clauses = Vec::new();
        while let Some(kind) = self.clause_kind() {
            let start = self.here();
            let _prefix = self.eat("yield") || self.eat("free");
            self.bump();
            self.attributes();
            self.label();
            let exprs = self.separated(|parser| parser.frame(Allow::CLAUSE));
            self.eat(";");
            clauses.push(Clause { kind, exprs, span: self.since(start) });
        }
        clauses
    }
}
