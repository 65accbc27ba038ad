//! The JML ahead of a declaration, cut into clauses so that one that is ill formed spoils no other.

use laurel_syntax::Span;

use super::Parser;
use crate::ast::{ClassClause, Clause, Modifiers, Specification, Visibility};
use crate::lexer::{self, Token};

#[rustfmt::skip]
const METHOD_CLAUSES: [&str; 17] = [
    "assignable", "assigns", "modifies", "modifiable", "writes", "reads", "accessible", "signals",
    "signals_only", "exsures", "diverges", "measured_by", "callable", "when", "recommends", "old",
    "forall",
];
#[rustfmt::skip]
pub(super) const CLASS_CLAUSES: [&str; 7] = ["invariant", "constraint", "initially", "axiom", "represents", "in", "maps"];
#[rustfmt::skip]
pub(super) const MODIFIERS: [&str; 21] = [
    "public", "protected", "private", "static", "final", "instance", "pure", "spec_pure",
    "strictly_pure", "no_state", "helper", "spec_public", "spec_protected", "nullable", "non_null",
    "nullable_by_default", "non_null_by_default", "also", "ghost", "model", "function",
];

#[derive(Default)]
pub(super) struct Annotations {
    pub(super) modifiers: Modifiers,
    pub(super) specification: Specification,
    pub(super) declarations: Vec<Declaration>,
    pub(super) class_clauses: Vec<ClassClause>,
}

/// A ghost or model member.
pub(super) struct Declaration {
    pub(super) modifiers: Modifiers,
    pub(super) contract: Option<Span>,
    pub(super) tokens: Vec<Token>,
}

/// `None` unless `word` begins a precondition or a postcondition.
pub(super) fn is_postcondition(word: &str) -> Option<bool> {
    match word.trim_end_matches("_redundantly") {
        "requires" | "pre" => Some(false),
        "ensures" | "post" => Some(true),
        _ => None,
    }
}

pub(super) fn is_behaviour(word: &str) -> bool {
    word.ends_with("behavior") || word.ends_with("behaviour")
}

pub(super) fn is_keyword(word: &str) -> bool {
    is_postcondition(word).is_some()
        || is_behaviour(word)
        || [&METHOD_CLAUSES[..], &CLASS_CLAUSES, &MODIFIERS].iter().any(|all| all.contains(&word))
}

pub(super) fn read(text: &str, comments: &[Span]) -> Annotations {
    let tokens = comments.iter().flat_map(|span| lexer::jml(text, *span)).collect();
    let (mut parser, mut found) = (Parser::new(text, tokens, true), Annotations::default());
    let mut cases = Cases::default();
    let mut visibility = None;
    while !parser.is_done() {
        let (first, span, word) = (parser.at, parser.span(), parser.advance());
        let specification = &mut found.specification;
        let is_condition = is_postcondition(word).is_some();
        let is_part = is_condition
            || is_behaviour(word)
            || METHOD_CLAUSES.contains(&word)
            || matches!(word, "also" | "{|" | "|}");
        let has_visibility =
            is_behaviour(word) && found.modifiers.visibility() != Visibility::Package;
        let start = parser.tokens[first - usize::from(has_visibility)].span.start;
        match word {
            _ if is_condition => {
                parser.pass_clause();
                cases.current.push(specification.clauses.len());
                let span = Span::new(span.start, parser.last_end());
                specification.clauses.push(Clause { span, visibility });
            }
            _ if is_behaviour(word) => {
                visibility = Some(take_visibility(&mut found.modifiers));
                cases.is_exceptional = word.starts_with("exceptional");
            }
            "also" | "{|" | "|}" => {
                if word == "also" && cases.shared.is_empty() {
                    visibility = None;
                }
                cases.turn(word);
            }
            "ghost" | "model" => {
                while parser.ahead(1) != "(" && MODIFIERS.contains(&parser.peek()) {
                    found.modifiers.add(parser.advance());
                }
                let start = parser.at;
                parser.pass_declaration();
                found.modifiers.add("pure");
                found.modifiers.add(word);
                let contract =
                    specification.parts.first().map(|first| Span::new(first.start, span.start));
                *specification = Specification::default();
                cases = Cases::default();
                let modifiers = std::mem::take(&mut found.modifiers);
                let tokens = parser.tokens[start..parser.at].to_vec();
                found.declarations.push(Declaration { modifiers, contract, tokens });
            }
            _ if METHOD_CLAUSES.contains(&word) || CLASS_CLAUSES.contains(&word) => {
                if matches!(word, "old" | "forall")
                    && let Ok(ty) = parser.ty()
                {
                    specification.variables.extend(parser.declarator(&ty));
                }
                parser.at = first + 1;
                parser.pass_clause();
                if CLASS_CLAUSES.contains(&word) {
                    let span = Span::new(span.start, parser.last_end());
                    let is_static = found.modifiers.has("static");
                    found.class_clauses.push(ClassClause { span, is_static });
                }
                take_visibility(&mut found.modifiers);
            }
            _ if MODIFIERS.contains(&word) => found.modifiers.add(word),
            // Such as `//@author`, which is no JML at all.
            _ => {
                while !parser.is_done() && !parser.is_first_on_line() {
                    parser.advance();
                }
            }
        }
        if is_part {
            found.specification.parts.push(Span::new(start, parser.last_end()));
        }
    }
    cases.turn("also");
    found.specification.cases = cases.done;
    found
}

/// What stood ahead of a `behavior` or an `invariant` is not the declaration's own.
fn take_visibility(modifiers: &mut Modifiers) -> Visibility {
    let visibility = modifiers.visibility();
    modifiers.0.retain(|word| {
        !["public", "protected", "private", "static", "instance"].contains(&&**word)
    });
    visibility
}

/// Multiplies out `also` and `{| … |}`.
#[derive(Default)]
struct Cases {
    done: Vec<Vec<usize>>,
    current: Vec<usize>,
    /// For each `{|` that is open, the clauses ahead of it.
    shared: Vec<Vec<usize>>,
    is_exceptional: bool,
}

impl Cases {
    fn turn(&mut self, word: &str) {
        let own = std::mem::take(&mut self.current);
        if word == "{|" {
            return self.shared.push(own);
        }
        if !own.is_empty() && !self.is_exceptional {
            self.done.push([self.shared.concat(), own].concat());
        }
        if word == "|}" {
            self.shared.pop();
        } else if self.shared.is_empty() {
            self.is_exceptional = false;
        }
    }
}

impl Parser<'_> {
    fn is_first_on_line(&self) -> bool {
        let gap = &self.text[self.last_end()..self.span().start];
        gap.contains(['\n', '\r']) || gap.contains("*/")
    }

    /// Goes to the end of a clause, or to the next one if its `;` or a bracket is missing.
    pub(super) fn pass_clause(&mut self) {
        let (mut open, mut is_quantified, mut last) = (0, false, "");
        while !self.is_done() && !matches!(self.peek(), "{|" | "|}") {
            let is_operand =
                matches!(self.ahead(1), "." | "[" | ";" | ")" | "==" | "!=" | "<" | "<=" | ">");
            let begins = is_keyword(self.peek()) && !is_operand;
            let is_open_ended =
                last.ends_with(['&', '=', '>', '<', ',', '(', '+', '?', ':']) || last == "||";
            let is_open_ended = is_open_ended && !matches!(self.peek(), "requires" | "ensures");
            let is_break = self.is_first_on_line();
            if (begins && (last == ";" || (is_break && !is_open_ended)))
                || (last == ";" && is_break && open <= 0 && !is_quantified)
            {
                return;
            }
            last = self.advance();
            open += i32::from(last == "(") - i32::from(last == ")");
            is_quantified |= open <= 0 && matches!(last, "\\forall" | "\\exists" | "\\let");
        }
    }

    pub(super) fn pass_declaration(&mut self) {
        loop {
            let (word, follows_value) =
                (self.peek(), self.text[..self.last_end()].ends_with(['=', ']']));
            self.skip();
            if matches!(word, ";" | "") || (word == "{" && !follows_value) {
                return;
            }
        }
    }
}
