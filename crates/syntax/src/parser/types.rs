//! Types, variables and patterns.

use super::Parser;
use crate::lexer::TokenKind;
use crate::{Pattern, Substitution, Type, Variable};

impl Parser<'_> {
    pub(super) fn ty(&mut self) -> Type {
        self.nested(Self::arrow_type).unwrap_or_default()
    }

    fn arrow_type(&mut self) -> Type {
        let mut parts = if self.at("(") {
            self.delimited("(", ")", |parser| {
                parser.eat("ghost");
                parser.ty()
            })
        } else {
            vec![self.named_type()]
        };
        if self.eat("->") || self.eat("-->") || self.eat("~>") {
            Type::Arrow(parts, Box::new(self.ty()))
        } else if parts.len() == 1 {
            parts.remove(0)
        } else {
            Type::Tuple(parts)
        }
    }

    pub(super) fn named_type(&mut self) -> Type {
        const BUILT_IN: [&str; 16] = [
            "bool", "char", "int", "nat", "real", "string", "ORDINAL", "object", "seq", "set",
            "iset", "multiset", "map", "imap", "array", "bv",
        ];
        let family = self.peek(0).trim_end_matches(|c: char| c == '?' || c.is_ascii_digit());
        let name = if self.at_name() {
            self.path()
        } else if BUILT_IN.contains(&family) {
            self.bump().to_owned()
        } else {
            self.expected("a type");
            return Type::Unknown;
        };
        // In `x as int < y` and `x: int <- s`, the `<` opens no list.
        let arguments = self.attempt(Self::type_arguments).unwrap_or_default();
        Type::Named(name, arguments)
    }

    pub(super) fn type_arguments(&mut self) -> Option<Vec<Type>> {
        self.at("<").then(|| self.delimited("<", ">", Self::ty))
    }

    pub(super) fn type_parameters(&mut self) -> Vec<String> {
        if !self.at("<") {
            return Vec::new();
        }
        self.delimited("<", ">", |parser| {
            let _variance = ["+", "-", "*", "!"].iter().any(|sign| parser.eat(sign));
            let name = parser.name();
            parser.characteristics();
            while parser.eat("extends") {
                parser.ty();
            }
            name
        })
    }

    /// Skips `(==, !new)` after the name of a type.
    pub(super) fn characteristics(&mut self) {
        while self.at("(") {
            self.skip();
        }
    }

    /// `name`, or `name: Type`.
    pub(super) fn variable(&mut self) -> Variable {
        if self.at_name() {
            self.binders.push(self.here());
        }
        let name = self.name();
        Variable { name, ty: if self.eat(":") { self.ty() } else { Type::Unknown } }
    }

    /// A parenthesised list of parameters, results or datatype fields.
    pub(super) fn parameters(&mut self) -> Vec<Variable> {
        self.parameters_with_defaults().0
    }

    pub(super) fn parameters_with_defaults(&mut self) -> (Vec<Variable>, Substitution) {
        let (mut index, mut defaults) = (0, Substitution::new());
        let parameters = self.delimited("(", ")", |parser| {
            parser.attributes();
            while ["ghost", "new", "nameonly", "older"].contains(&parser.peek(0))
                && parser.peek(1) != ":"
            {
                parser.bump();
            }
            let named = parser.peek(1) == ":";
            if named {
                parser.binders.push(parser.here());
            }
            let name = if named { parser.bump().to_owned() } else { index.to_string() };
            parser.eat(":");
            let ty = parser.ty();
            if parser.eat(":=") {
                defaults.insert(name.clone(), parser.expression());
            }
            index += 1;
            Variable { name, ty }
        });
        (parameters, defaults)
    }

    /// The pattern of a `case`, up to its `=>`.
    pub(super) fn case_pattern(&mut self) -> Pattern {
        self.eat("|");
        let mut choices = vec![self.pattern()];
        while self.eat("|") {
            choices.push(self.pattern());
        }
        if choices.len() == 1 { choices.remove(0) } else { Pattern::Either(choices) }
    }

    pub(super) fn pattern(&mut self) -> Pattern {
        let pattern = self.nested(|parser| {
            if parser.at("(") || (parser.at_name() && parser.peek(1) == "(") {
                let name = if parser.at("(") { String::new() } else { parser.name() };
                Pattern::Constructor(name, parser.delimited("(", ")", Self::case_pattern))
            } else if parser.at_name()
                || parser.peek_kind(0) == Some(TokenKind::Symbol) && !parser.at("-")
            {
                Pattern::Name(parser.variable())
            } else {
                Pattern::Literal(parser.literal_pattern())
            }
        });
        pattern.unwrap_or(Pattern::Either(Vec::new()))
    }
}
