//! Reads proof text into a tree. Comments and layout are lost, and nothing is judged: a statement
//! that has no shape of its own in the tree is kept on one line, for the gate to read.

use laurel_syntax::ast::{Block, CallableKind, ClauseKind, Item, Stmt, StmtKind};
use laurel_syntax::{Span, parse};

use super::{Body, Lemma, Step, StepKind};
use crate::source::on_one_line;

/// `None` unless `text` is a list of statements.
pub fn read_steps(text: &str) -> Option<Vec<Step>> {
    let mut lemmas = read_lemmas(&format!("lemma Holder() {{\n{text}\n}}"))?;
    let holder = lemmas.pop()?;
    lemmas.is_empty().then_some(holder.body.steps)
}

/// The lemmas that `text` declares with a body. `None` if it is not a list of declarations.
pub fn read_lemmas(text: &str) -> Option<Vec<Lemma>> {
    let file = parse(text);
    let reader = Reader { text };
    file.errors
        .is_empty()
        .then(|| file.items.iter().filter_map(|item| reader.lemma(item)).collect())
}

struct Reader<'t> {
    text: &'t str,
}

impl Reader<'_> {
    fn between(&self, start: usize, end: usize) -> String {
        on_one_line(self.text.get(start..end).unwrap_or_default())
    }

    fn at(&self, span: Span) -> String {
        self.between(span.start, span.end)
    }

    fn lemma(&self, item: &Item) -> Option<Lemma> {
        let callable = item.callable().filter(|callable| callable.kind == CallableKind::Lemma)?;
        let block = callable.body.as_ref()?;
        let header_end = callable.clauses.first().map_or(block.span, |first| first.span).start;
        let (mut clauses, mut measure) = (Vec::new(), None);
        for clause in &callable.clauses {
            let text = self.at(clause.span).trim_end_matches(';').to_owned();
            match text.strip_prefix("decreases ") {
                Some(list) if clause.kind == ClauseKind::Decreases => {
                    measure = Some(list.to_owned());
                }
                _ => clauses.push(text),
            }
        }
        let is_switched_off = item.attribute("induction").is_some_and(|attribute| {
            attribute.arguments.iter().any(|argument| argument.to_string() == "false")
        });
        Some(Lemma {
            name: item.name.clone(),
            is_static: item.has_modifier("static"),
            signature: self.between(item.name_span.end, header_end),
            clauses,
            has_automatic_induction: !is_switched_off,
            body: Body { measure, steps: self.block(block) },
            explanation: String::new(),
        })
    }

    fn block(&self, block: &Block) -> Vec<Step> {
        match block.statements.as_slice() {
            // `case … => { … }`
            [Stmt { kind: StmtKind::Block(inner), .. }] => self.block(inner),
            statements => statements.iter().map(|statement| self.step(statement)).collect(),
        }
    }

    fn step(&self, statement: &Stmt) -> Step {
        let (kind, branches) = self
            .compound(statement)
            .unwrap_or_else(|| (StepKind::Statement(self.at(statement.span)), Vec::new()));
        Step { kind, branches, explanation: String::new() }
    }

    fn compound(&self, statement: &Stmt) -> Option<(StepKind, Vec<Vec<Step>>)> {
        // What follows the keyword, up to `end`. A label before the keyword makes it `None`.
        let head = |keyword: &str, end: usize| {
            let text = self.between(statement.span.start, end);
            Some(text.strip_prefix(keyword)?.trim_start().to_owned())
        };
        Some(match &statement.kind {
            StmtKind::If { then, otherwise, .. } => {
                let otherwise = match otherwise.as_deref() {
                    None => Vec::new(),
                    Some(Stmt { kind: StmtKind::Block(block), .. }) => self.block(block),
                    Some(chained) => vec![self.step(chained)],
                };
                let guard = head("if", then.span.start)?;
                (StepKind::If { guard, denial: None }, vec![self.block(then), otherwise])
            }
            StmtKind::Match { subject, arms } => {
                let patterns = arms.iter().map(|(pattern, _)| pattern.to_string()).collect();
                let kind = StepKind::Match { subject: head("match", subject.span.end)?, patterns };
                (kind, arms.iter().map(|(_, block)| self.block(block)).collect())
            }
            StmtKind::Forall { clauses, body: Some(body), .. } => {
                let end = clauses.first().map_or(body.span, |first| first.span).start;
                let mut ensures = Vec::new();
                for clause in clauses {
                    let text = self.at(clause.span);
                    ensures.push(text.strip_prefix("ensures ")?.trim_end_matches(';').to_owned());
                }
                (StepKind::Forall { domain: head("forall", end)?, ensures }, vec![self.block(body)])
            }
            StmtKind::Assert(claim) => {
                let proof = statement.proof.as_ref()?;
                (StepKind::AssertBy(head("assert", claim.span.end)?), vec![self.block(proof)])
            }
            _ => return None,
        })
    }
}
