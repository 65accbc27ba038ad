//! How a text differs from the teacher's, declaration by declaration. Nothing is judged here.

use std::collections::{BTreeMap, BTreeSet};

use laurel_syntax::ast::{Callable, CallableKind, Clause, ClauseKind, ItemKind, StmtKind};
use laurel_syntax::{Decl, DeclId, Expr, ExprKind, Program, Span, Token};
use serde::{Deserialize, Serialize};

use super::statements::Bodies;
use super::text::Text;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Part {
    Declaration,
    /// A new field of one of the teacher's types.
    Field,
    Header,
    Attribute,
    Precondition,
    /// What a method modifies, or a function reads.
    Frame,
    Postcondition,
    /// A function's body.
    Definition,
    /// What goes in a method's or a loop's body that was left open.
    Body,
    Assertion,
    Code,
    /// A new statement that can jump over the teacher's assertion, or change what its names mean.
    Detour,
    Proof,
}

impl Part {
    pub(crate) fn is_of_contract(self) -> bool {
        matches!(self, Self::Precondition | Self::Frame | Self::Postcondition)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum How {
    /// This span of the teacher's text is gone.
    Lost(Span),
    Added,
    /// It is the teacher's, with something in its holes.
    Filled,
}

#[derive(Clone, Debug)]
pub(crate) struct Difference {
    pub(crate) member: String,
    pub(crate) part: Part,
    pub(crate) how: How,
    /// In the other text.
    pub(crate) at: Option<Span>,
}

#[derive(Default)]
pub(crate) struct Comparison {
    pub(crate) differences: Vec<Difference>,
    /// Where each token starts that is the teacher's own, in its own place.
    pub(crate) kept: BTreeSet<usize>,
}

#[derive(Clone, Copy)]
pub(crate) struct Pair<'a> {
    pub(crate) teacher: Text<'a>,
    pub(crate) student: Text<'a>,
    /// The pieces of the teacher's text that are only placeholders.
    pub(crate) loose: &'a [Span],
    /// Whether all code is a placeholder.
    pub(crate) code_is_loose: bool,
}

/// One declaration in both texts.
pub(super) struct Member<'a> {
    pub(super) pair: Pair<'a>,
    pub(super) old: DeclId,
    pub(super) new: DeclId,
}

impl Pair<'_> {
    pub(crate) fn compare(self) -> Comparison {
        let mut found = Comparison::default();
        let mut unmatched: BTreeMap<String, Vec<DeclId>> = BTreeMap::new();
        for (id, decl) in self.student.decls() {
            unmatched.entry(key(self.student, decl)).or_default().push(id);
        }
        for (old, decl) in self.teacher.decls().filter(|(_, decl)| !self.is_loose(decl.item.span)) {
            match unmatched.get_mut(&key(self.teacher, decl)).and_then(Vec::pop) {
                Some(new) => Member { pair: self, old, new }.compare(&mut found),
                None => found.differences.push(Difference {
                    member: decl.name.clone(),
                    part: Part::Declaration,
                    how: How::Lost(decl.item.span),
                    at: None,
                }),
            }
        }
        for id in unmatched.into_values().flatten() {
            let decl = &self.student.0[id];
            let owner = &self.student.0[decl.parent];
            let is_field = matches!(decl.item.kind, ItemKind::Field { .. })
                && owner.is_type()
                && self.teacher.0.find(&owner.name).is_some();
            let (member, part) =
                if is_field { (owner, Part::Field) } else { (decl, Part::Declaration) };
            let (member, at) = (member.name.clone(), Some(decl.item.name_span));
            found.differences.push(Difference { member, part, how: How::Added, at });
        }
        found
    }

    pub(crate) fn is_loose(self, span: Span) -> bool {
        self.loose.contains(&span)
    }
}

/// What makes two declarations the same one. Export sets have no name to go by.
fn key(text: Text<'_>, decl: &Decl) -> String {
    match decl.item.kind {
        ItemKind::Export => text.words(decl.item.span).fold(decl.name.clone(), |a, b| a + " " + b),
        ItemKind::Import { .. } => format!("import {}", decl.name),
        _ => decl.name.clone(),
    }
}

impl Member<'_> {
    fn compare(&self, found: &mut Comparison) {
        let Pair { teacher, student, .. } = self.pair;
        self.header(found);
        let (Some(old), Some(new)) =
            (teacher.0[self.old].callable(), student.0[self.new].callable())
        else {
            return;
        };
        self.clauses(&old.clauses, &new.clauses, found);
        self.definition(old, new, found);
        match (&old.body, &new.body) {
            (Some(body), None) => self.note(found, Part::Body, How::Lost(body.span), None),
            (None, Some(body)) => self.note(found, Part::Body, How::Added, Some(body.span)),
            (Some(before), Some(after)) => {
                Bodies::new(self, old.kind == CallableKind::Lemma).compare(before, after, found);
            }
            (None, None) => {}
        }
    }

    pub(super) fn note(&self, found: &mut Comparison, part: Part, how: How, at: Option<Span>) {
        let decl = &self.pair.student.0[self.new];
        let (member, at) = (decl.name.clone(), at.or(Some(decl.item.name_span)));
        found.differences.push(Difference { member, part, how, at });
    }

    /// Whether `new` is the teacher's `old`. If so, that is recorded.
    pub(super) fn keeps(
        &self,
        old: &[Token],
        new: &[Token],
        part: Part,
        found: &mut Comparison,
    ) -> bool {
        let fits = self.pair.teacher.fits(old, self.pair.student, new);
        if fits && self.pair.teacher.has_hole(old) {
            let at = new.first().zip(new.last()).map(|(first, last)| first.span.to(last.span));
            self.note(found, part, How::Filled, at);
        } else if fits {
            found.kept.extend(new.iter().map(|token| token.span.start));
        }
        fits
    }

    fn header(&self, found: &mut Comparison) {
        let Pair { teacher, student, .. } = self.pair;
        let (old, new) = (teacher.header(self.old), student.header(self.new));
        let (before, mut after) = (teacher.attributes(old), student.attributes(new));
        let plain = |text: Text<'_>, span| {
            let attributes: Vec<Span> =
                text.attributes(span).iter().map(|attribute| attribute.span).collect();
            let mut tokens = text.without(span, &attributes);
            tokens.pop_if(|last| text.of(last.span) == ";");
            tokens
        };
        if !self.keeps(&plain(teacher, old), &plain(student, new), Part::Header, found) {
            let how = if self.pair.is_loose(old) { How::Filled } else { How::Lost(old) };
            self.note(found, Part::Header, how, None);
        }
        for attribute in before.iter().filter(|given| !self.pair.is_loose(given.span)) {
            let own = teacher.tokens(attribute.span);
            let mut same = |span| self.keeps(own, student.tokens(span), Part::Attribute, found);
            match after.iter().position(|other| same(other.span)) {
                Some(index) => drop(after.remove(index)),
                None => self.note(found, Part::Attribute, How::Lost(attribute.span), None),
            }
        }
        // Of two attributes with one name, Dafny heeds the last.
        for attribute in after {
            let is_rival = before.iter().any(|given| {
                given.name.eq_ignore_ascii_case(attribute.name) && !self.pair.is_loose(given.span)
            });
            if is_rival {
                self.note(found, Part::Attribute, How::Added, Some(attribute.span));
            }
        }
    }

    /// Compares two specifications, in any order.
    pub(super) fn clauses(&self, old: &[Clause], new: &[Clause], found: &mut Comparison) {
        let Pair { teacher, student, .. } = self.pair;
        let mut rest: Vec<&Clause> = new.iter().collect();
        for clause in old.iter().filter(|clause| !self.pair.is_loose(clause.span)) {
            let (own, part) = (teacher.essence(clause.span), part_of(clause));
            match rest
                .iter()
                .position(|other| self.keeps(&own, &student.essence(other.span), part, found))
            {
                Some(index) => drop(rest.remove(index)),
                None => self.note(found, part, How::Lost(clause.span), None),
            }
        }
        rest.into_iter()
            .for_each(|added| self.note(found, part_of(added), How::Added, Some(added.span)));
    }

    /// A function's body may gain proof text, and must otherwise be the same expression.
    fn definition(&self, old: &Callable, new: &Callable, found: &mut Comparison) {
        let Pair { teacher, student, .. } = self.pair;
        let (before, after) = match (&old.value, &new.value) {
            (Some(before), Some(after)) if !self.pair.is_loose(before.span) => (before, after),
            (_, Some(after)) => {
                return self.note(found, Part::Definition, How::Added, Some(after.span));
            }
            (Some(before), None) => {
                return self.note(found, Part::Definition, How::Lost(before.span), None);
            }
            (None, None) => return,
        };
        let (own, other) = (bare(teacher, before), bare(student, after));
        // An aside or a bracket can regroup the very same tokens, so the trees must agree as well.
        let is_same = (teacher.has_hole(&own) || unaided(before) == unaided(after))
            && self.keeps(&own, &other, Part::Definition, found);
        if !is_same {
            return self.note(found, Part::Definition, How::Lost(before.span), Some(after.span));
        }
        let mut rest: Vec<Span> = asides(after).map(|(_, span)| span).collect();
        for (kind, span) in asides(before).filter(|(_, span)| !self.pair.is_loose(*span)) {
            let part =
                if matches!(kind, StmtKind::Assert(_)) { Part::Assertion } else { Part::Proof };
            let claim = |text: Text<'_>, span| {
                let tokens = text.essence(span).into_iter();
                tokens.take_while(|token| text.of(token.span) != "by").collect::<Vec<_>>()
            };
            let own = claim(teacher, span);
            match rest
                .iter()
                .position(|other| self.keeps(&own, &claim(student, *other), part, found))
            {
                Some(index) => drop(rest.remove(index)),
                None => self.note(found, part, How::Lost(span), None),
            }
        }
        rest.into_iter().for_each(|span| self.note(found, Part::Proof, How::Added, Some(span)));
    }

    pub(super) fn programs(&self) -> (&Program, &Program) {
        (self.pair.teacher.0, self.pair.student.0)
    }
}

fn part_of(clause: &Clause) -> Part {
    match clause.kind {
        ClauseKind::Decreases => Part::Proof,
        ClauseKind::Requires => Part::Precondition,
        ClauseKind::Reads | ClauseKind::Modifies => Part::Frame,
        ClauseKind::Ensures | ClauseKind::Invariant => Part::Postcondition,
    }
}

/// The statements that stand inside an expression.
fn asides(expr: &Expr) -> impl Iterator<Item = (&StmtKind, Span)> {
    expr.descendants().filter_map(|part| match part.kind() {
        ExprKind::Proof(aside, _) => Some((&aside.0.kind, aside.0.span)),
        _ => None,
    })
}

fn unaided(expr: &Expr) -> Expr {
    match expr.kind() {
        ExprKind::Proof(_, value) => unaided(value),
        _ => expr.map(unaided),
    }
}

/// An expression's tokens, without its asides and round brackets.
fn bare(text: Text<'_>, expr: &Expr) -> Vec<Token> {
    let mut tokens =
        text.without(expr.span, &asides(expr).map(|(_, span)| span).collect::<Vec<_>>());
    tokens.retain(|token| !matches!(text.of(token.span), "(" | ")"));
    tokens
}
