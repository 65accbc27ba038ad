//! Declarations.

use super::Parser;
use super::expressions::Allow;
use crate::ast::{Callable, CallableKind, Constructor, Include, Item, ItemKind};
use crate::lexer::TokenKind;
use crate::{Type, Variable};

const MODIFIERS: [&str; 10] = [
    "abstract",
    "replaceable",
    "ghost",
    "static",
    "opaque",
    "protected",
    "twostate",
    "least",
    "greatest",
    "inductive",
];

/// The words that start a declaration and never a statement.
const INTRODUCERS: [&str; 18] = [
    "module",
    "import",
    "export",
    "class",
    "trait",
    "datatype",
    "codatatype",
    "type",
    "newtype",
    "const",
    "function",
    "predicate",
    "copredicate",
    "method",
    "lemma",
    "colemma",
    "constructor",
    "iterator",
];

impl Parser<'_> {
    pub(super) fn include(&mut self) -> Option<Include> {
        let start = self.here();
        self.bump();
        if self.peek_kind(0) != Some(TokenKind::Str) {
            self.expected("a path in quotes");
            return None;
        }
        let path = self.bump().trim_start_matches('@').trim_matches('"').to_owned();
        Some(Include { path, span: self.since(start) })
    }

    fn word_after_modifiers(&self) -> &str {
        let words = (0..=MODIFIERS.len()).map(|ahead| self.peek(ahead));
        words.into_iter().find(|word| !MODIFIERS.contains(word)).unwrap_or_default()
    }

    pub(super) fn at_declaration_only(&self) -> bool {
        INTRODUCERS.contains(&self.word_after_modifiers())
    }

    fn at_item(&self) -> bool {
        self.at("@") || self.at_declaration_only() || self.word_after_modifiers() == "var"
    }

    /// Parses a declaration, or else skips to the next one.
    pub(super) fn item_or_skip(&mut self) -> Option<Item> {
        if self.at_item() {
            return self.nested(Self::item).flatten();
        }
        self.expected("a declaration");
        self.skip();
        self.skip_to_item();
        None
    }

    fn skip_to_item(&mut self) {
        while !(self.at_end() || self.at("}") || self.at("include") || self.at_item()) {
            self.skip();
        }
    }

    fn item(&mut self) -> Option<Item> {
        let start = self.here();
        let attributes = self.leading_attributes();
        let mut modifiers = Vec::new();
        while MODIFIERS.contains(&self.peek(0)) {
            modifiers.push(self.bump().to_owned());
        }
        if !self.at_declaration_only() && !self.at("var") {
            self.expected("a declaration");
            return None;
        }
        let name_span = self.here();
        let word = self.bump();
        if matches!(word, "function" | "predicate") && self.eat("method") {
            modifiers.push("method".to_owned());
        }
        let mut item = Item { modifiers, attributes, ..Item::new(ItemKind::Export, name_span) };
        item.attributes.extend(self.attributes());
        match word {
            "export" => self.skip_to_item(),
            "import" => self.import(&mut item),
            _ => self.named_item(word, &mut item),
        }
        self.eat(";");
        item.span = self.since(start);
        Some(item)
    }

    fn named_item(&mut self, word: &str, item: &mut Item) {
        if word == "constructor" && !self.at_name() {
            item.name = "_ctor".to_owned();
        } else {
            let start = self.here();
            item.name = if self.peek_kind(0) == Some(TokenKind::Int) {
                self.bump().to_owned()
            } else {
                self.path()
            };
            item.name_span = self.since(start);
        }
        if word == "type" {
            self.characteristics();
        }
        item.type_parameters = self.type_parameters();
        let _refined = self.eat("...");
        if self.eat("extends") {
            item.extends = self.separated(Self::ty);
        }
        item.kind = match word {
            "module" => ItemKind::Module {
                refines: (self.eat("refines") || self.eat("replaces")).then(|| self.path()),
            },
            "class" | "trait" => ItemKind::Class { is_trait: word == "trait" },
            "datatype" | "codatatype" => self.datatype(),
            "type" | "newtype" => self.type_definition(word == "newtype"),
            "const" | "var" => self.field(),
            _ => ItemKind::Callable(self.callable(word)),
        };
        if !matches!(item.kind, ItemKind::Callable(_) | ItemKind::Field { .. }) && self.eat("{") {
            while !self.at_end() && !self.at("}") {
                item.members.extend(self.item_or_skip());
            }
            self.expect("}");
        }
    }

    fn import(&mut self, item: &mut Item) {
        let opened = self.eat("opened");
        let start = self.here();
        let first = self.path();
        item.name_span = self.since(start);
        item.name = first.rsplit('.').next().unwrap_or_default().to_owned();
        let path = if self.eat("=") || self.eat(":") { self.path() } else { first };
        if self.eat("`") {
            self.skip();
        }
        item.kind = ItemKind::Import { opened, path };
    }

    fn datatype(&mut self) -> ItemKind {
        let mut constructors = Vec::new();
        if self.eat("=") && !self.eat("...") {
            self.eat("|");
            while constructors.is_empty() || self.eat("|") {
                self.leading_attributes();
                self.eat("ghost");
                self.attributes();
                self.eat("ghost");
                let name = if self.peek_kind(0) == Some(TokenKind::Int) {
                    self.bump().to_owned()
                } else {
                    self.name()
                };
                let (fields, defaults) =
                    if self.at("(") { self.parameters_with_defaults() } else { Default::default() };
                constructors.push(Constructor { name, fields, defaults });
            }
        }
        ItemKind::Datatype(constructors)
    }

    fn type_definition(&mut self, is_new: bool) -> ItemKind {
        let (mut base, mut constraint) = (Type::Unknown, None);
        if self.eat("=") && !self.eat("...") {
            if self.at_name() && matches!(self.peek(1), ":" | "|") {
                let variable = self.variable();
                base = variable.ty;
                constraint = self.eat("|").then(|| (variable.name, self.expression()));
            } else {
                base = self.ty();
            }
        }
        if self.at("ghost") && self.peek(1) == "witness" {
            self.bump();
        }
        if self.eat("witness") {
            self.frame(Allow::STATEMENT);
        }
        ItemKind::Type { is_new, base, constraint }
    }

    /// Of `var a: int, b: int`, only the first is kept.
    fn field(&mut self) -> ItemKind {
        let ty = if self.eat(":") { self.ty() } else { Type::Unknown };
        while self.eat(",") {
            self.variable();
        }
        ItemKind::Field { ty, value: self.eat(":=").then(|| self.expression()) }
    }

    fn callable(&mut self, word: &str) -> Callable {
        let kind = match word {
            "function" | "predicate" | "copredicate" => CallableKind::Function,
            "lemma" | "colemma" => CallableKind::Lemma,
            _ => CallableKind::Method,
        };
        if self.at("[") {
            self.skip();
        }
        let (parameters, defaults) =
            if self.at("(") { self.parameters_with_defaults() } else { Default::default() };
        let results = if kind == CallableKind::Function {
            vec![self.function_result()]
        } else if self.eat("returns") || self.eat("yields") {
            self.parameters()
        } else {
            Vec::new()
        };
        let clauses = self.clauses();
        let mut value = None;
        if kind == CallableKind::Function && self.eat("{") {
            value = Some(self.enclosed());
            self.expect("}");
            let _by_method = self.eat("by") && self.eat("method");
        }
        let body = self.at("{").then(|| self.block());
        Callable { kind, parameters, defaults, results, clauses, value, body }
    }

    fn function_result(&mut self) -> Variable {
        if !self.eat(":") {
            Variable { name: String::new(), ty: Type::simple("bool") }
        } else if self.at("(") && self.peek(2) == ":" {
            self.parameters().remove(0)
        } else {
            Variable { name: String::new(), ty: self.ty() }
        }
    }
}
