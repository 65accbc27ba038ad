//! Expressions that start with a literal, a name, a bracket or a keyword.

use std::sync::Arc;

use super::Parser;
use super::expressions::Allow;
use crate::ast::{ClauseKind, clauses_of};
use crate::lexer::TokenKind;
use crate::{
    Aside, Assign, Binding, BindingKind, Collection, Expr, ExprKind, Literal, Op, Variable,
};

impl Parser<'_> {
    pub(super) fn atom(&mut self, allow: Allow) -> Expr {
        let start = self.here();
        if self.at("(") && !self.at_lambda(allow) {
            let mut parts = self.arguments();
            if parts.len() != 1 {
                return self.node(start, ExprKind::Tuple(parts));
            }
            parts[0].span = self.since(start);
            return parts.remove(0);
        }
        match self.literal().map(ExprKind::Literal).or_else(|| self.compound(allow)) {
            Some(kind) => self.node(start, kind),
            None => {
                self.expected("an expression");
                self.nothing()
            }
        }
    }

    fn literal(&mut self) -> Option<Literal> {
        let literal = match (self.peek_kind(0)?, self.peek(0)) {
            (TokenKind::Int, text) => Literal::Int(text.to_owned()),
            (TokenKind::Real, text) => Literal::Real(text.to_owned()),
            (TokenKind::Char, text) => Literal::Char(text.to_owned()),
            (TokenKind::Str, text) => Literal::Str(text.to_owned()),
            (_, text @ ("true" | "false")) => Literal::Bool(text == "true"),
            (_, "null") => Literal::Null,
            _ => return None,
        };
        self.bump();
        Some(literal)
    }

    pub(super) fn literal_pattern(&mut self) -> Expr {
        let start = self.here();
        let negative = self.eat("-");
        let Some(literal) = self.literal() else {
            self.expected("a pattern");
            return self.nothing();
        };
        let literal = self.node(start, ExprKind::Literal(literal));
        if negative { self.node(start, ExprKind::Negate(literal)) } else { literal }
    }

    fn compound(&mut self, allow: Allow) -> Option<ExprKind> {
        if self.at_lambda(allow) {
            return Some(self.lambda(allow));
        }
        Some(match (self.peek(0), self.peek(1)) {
            ("[", _) => {
                ExprKind::Display(Collection::Seq, self.delimited("[", "]", Self::enclosed))
            }
            ("{", _) => {
                ExprKind::Display(Collection::Set, self.delimited("{", "}", Self::enclosed))
            }
            ("|", _) => self.size(),
            ("if", _) => self.conditional(allow),
            ("match", _) => self.match_expression(allow),
            ("var" | "ghost" | ":-", _) => self.let_expression(allow),
            ("multiset", "(") | ("old" | "fresh" | "unchanged" | "allocated" | "seq", _) => {
                self.builtin()
            }
            ("forall" | "exists" | "set" | "iset" | "multiset" | "map" | "imap", _) => {
                self.binding(allow)
            }
            ("assert" | "assume" | "expect" | "calc", _) => self.proof(allow),
            _ if self.at_reveal() => self.proof(allow),
            _ if self.at_name() || self.at("this") => ExprKind::Name(self.bump().to_owned()),
            // Dafny 2 converts with `int(x)`.
            ("int" | "real", "(") => self.builtin(),
            _ => return None,
        })
    }

    fn size(&mut self) -> ExprKind {
        self.bump();
        let operand = self.expression_with(Allow { bar: false, ..Allow::ALL });
        self.expect("|");
        ExprKind::Size(operand)
    }

    fn builtin(&mut self) -> ExprKind {
        let mut name = self.bump().to_owned();
        self.type_arguments();
        if self.at("@") {
            name.push_str(self.bump());
            name.push_str(self.bump());
        }
        let arguments = self.delimited("(", ")", |parser| parser.frame(Allow::ALL));
        ExprKind::Builtin(name, arguments)
    }

    /// An expression as `reads`, `modifies` and `decreases` take it: it may be `*` or name a field.
    pub(super) fn frame(&mut self, allow: Allow) -> Expr {
        let start = self.here();
        let object = (!self.eat("*") && !self.at("`")).then(|| self.expression_with(allow));
        let narrowed = self.eat("`") && !self.bump().is_empty();
        match object {
            Some(object) if !narrowed => object,
            _ => self.node(start, ExprKind::Other(object.into_iter().collect())),
        }
    }

    fn conditional(&mut self, allow: Allow) -> ExprKind {
        self.bump();
        let guard = self.guard(Allow::ALL);
        self.expect("then");
        let then = self.enclosed();
        self.expect("else");
        let otherwise = self.expression_with(allow);
        match guard.condition {
            Some(condition) if guard.variables.is_empty() => {
                ExprKind::If(condition, then, otherwise)
            }
            condition => ExprKind::Other(condition.into_iter().chain([then, otherwise]).collect()),
        }
    }

    fn match_expression(&mut self, allow: Allow) -> ExprKind {
        self.bump();
        let subject = self.expression_with(allow);
        let braced = self.eat("{");
        let mut arms = Vec::new();
        while self.eat("case") {
            self.attributes();
            let pattern = self.case_pattern();
            self.expect("=>");
            arms.push((pattern, self.expression_with(if braced { Allow::ALL } else { allow })));
        }
        if braced {
            self.expect("}");
        }
        ExprKind::Match(subject, arms)
    }

    fn let_expression(&mut self, allow: Allow) -> ExprKind {
        self.eat("ghost");
        let patterns = if self.eat("var") { self.separated(Self::pattern) } else { Vec::new() };
        self.attributes();
        let assign = self.assignment_operator().unwrap_or_else(|| {
            self.expected("`:=`");
            Assign::Value
        });
        let values = self.separated(Self::expression);
        self.expect(";");
        ExprKind::Let(patterns, assign, values, self.expression_with(allow))
    }

    fn proof(&mut self, allow: Allow) -> ExprKind {
        let statement = self.statement();
        ExprKind::Proof(Aside(Arc::new(statement)), self.expression_with(allow))
    }

    fn at_lambda(&self, allow: Allow) -> bool {
        let after = match self.peek(0) {
            "(" => self.peek_past_brackets(),
            _ if self.at_name() => self.peek(1),
            _ => "",
        };
        allow.lambda && matches!(after, "=>" | "requires" | "reads")
    }

    fn lambda(&mut self, allow: Allow) -> ExprKind {
        let variables = if self.at("(") {
            self.delimited("(", ")", Self::variable)
        } else {
            vec![self.variable()]
        };
        let clauses = self.clauses();
        self.expect("=>");
        let requires = clauses_of(&clauses, ClauseKind::Requires).cloned();
        let range = self.conjunction(requires.collect());
        let terms = vec![self.expression_with(allow)];
        ExprKind::Binding(Binding {
            kind: BindingKind::Lambda,
            variables,
            triggers: Vec::new(),
            range,
            terms,
        })
    }

    fn binding(&mut self, allow: Allow) -> ExprKind {
        let kind = match self.bump() {
            "forall" => BindingKind::Forall,
            word => Collection::from_keyword(word)
                .map_or(BindingKind::Exists, BindingKind::Comprehension),
        };
        match (kind, self.peek(0)) {
            (BindingKind::Comprehension(collection), "{") => {
                return ExprKind::Display(collection, self.delimited("{", "}", Self::enclosed));
            }
            (BindingKind::Comprehension(collection), "[") => {
                return ExprKind::Display(
                    collection,
                    self.delimited("[", "]", Self::map_entry).concat(),
                );
            }
            _ => {}
        }
        let mut binding = self.domain(kind, allow);
        if self.eat("::") {
            binding.terms.push(self.expression_with(allow));
            if matches!(kind, BindingKind::Comprehension(Collection::Map | Collection::IMap))
                && self.eat(":=")
            {
                binding.terms.push(self.expression_with(allow));
            }
        } else if !matches!(kind, BindingKind::Comprehension(Collection::Set | Collection::ISet)) {
            self.expected("`::`");
            binding.terms.push(self.nothing());
        }
        ExprKind::Binding(binding)
    }

    fn map_entry(&mut self) -> [Expr; 2] {
        let key = self.enclosed();
        self.expect(":=");
        [key, self.enclosed()]
    }

    /// Bound variables, each with its own collection, triggers and range.
    pub(super) fn domain(&mut self, kind: BindingKind, allow: Allow) -> Binding {
        let (mut variables, mut triggers, mut ranges) =
            (Vec::<Variable>::new(), Vec::new(), Vec::new());
        loop {
            let start = self.here();
            let variable = self.variable();
            if self.at("<") && self.peek(1) == "-" {
                let name = self.node(start, ExprKind::Name(variable.name.clone()));
                self.next += 2;
                let collection = self.expression_with(Allow { bar: false, ..allow });
                ranges.push(self.node(start, ExprKind::Binary(Op::In, name, collection)));
            }
            variables.push(variable);
            for attribute in self.attributes() {
                if attribute.name == "trigger" {
                    triggers.push(attribute.arguments);
                }
            }
            // In `|set x <- s|` the bar closes the size.
            if (allow.bar || ranges.is_empty() || self.starts_range()) && self.eat("|") {
                ranges.push(self.expression_with(allow));
            }
            let another = self.peek_kind(1) == Some(TokenKind::Ident)
                && ([":", "|", "<", "::", "{:"].contains(&self.peek(2)) || ranges.is_empty());
            if !(another && self.eat(",")) {
                let range = self.conjunction(ranges);
                return Binding { kind, variables, triggers, range, terms: Vec::new() };
            }
        }
    }

    fn starts_range(&self) -> bool {
        self.peek_kind(1) != Some(TokenKind::Symbol) || ["(", "!", "|"].contains(&self.peek(1))
    }

    fn conjunction(&mut self, parts: Vec<Expr>) -> Option<Expr> {
        parts
            .into_iter()
            .reduce(|left, right| self.node(left.span, ExprKind::Binary(Op::And, left, right)))
    }
}
