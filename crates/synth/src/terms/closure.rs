//! From the first terms to all the others: their parts, and what their definitions unfold to.

use std::collections::HashMap;

use laurel_symbolic::make::unwritable;
use laurel_symbolic::simplify::simplify;
use laurel_symbolic::size::{MAX_NODES, nodes_within};
use laurel_symbolic::unfold::{Call, construction, destructure, inline_let};
use laurel_syntax::ast::{ClauseKind, clauses_of};
use laurel_syntax::{Binding, Expr, ExprKind, Op, Type};

use super::table::{Presence, Term, Terms};

const MAX_TERMS: usize = 500;
const MAX_SIZE: usize = 60;
/// Ends the walk where unfolding gives ever more expressions that are too big to keep.
const MAX_VISITS: usize = 20_000;
/// The same, by the nodes of all those expressions together.
const MAX_VISITED_NODES: usize = 300_000;
const MAX_UNFOLDINGS: usize = 6;
/// What each unfolding adds to the cost.
const UNFOLDING: u32 = 2;

impl Terms<'_> {
    /// The terms inside a quantifier, as well as those outside it.
    pub(crate) fn under(&self, binding: &Binding) -> Self {
        let mut inner = Self {
            context: self.context.inside(binding),
            all: Vec::new(),
            known: HashMap::new(),
            ..self.clone()
        };
        for expr in binding.range.iter().chain(&binding.terms) {
            inner.seed(expr, 0, true);
        }
        for term in self.all.iter().take(MAX_TERMS / 5) {
            inner.pending.entry(term.cost + 1).or_default().push(term.clone());
        }
        inner.close();
        inner
    }

    /// Takes the queued expressions apart, cheapest first, until none is left or a limit is reached.
    pub(super) fn close(&mut self) {
        let (mut visits, mut nodes) = (0, 0);
        while let Some((_, batch)) = self.pending.pop_first() {
            for term in batch {
                if self.all.len() >= MAX_TERMS || visits >= MAX_VISITS || nodes >= MAX_VISITED_NODES
                {
                    return self.pending.clear();
                }
                let size = nodes_within(&term.expr, MAX_NODES);
                visits += 1;
                nodes += size.unwrap_or(MAX_NODES);
                if let Some(size) = size {
                    self.visit(term, size);
                }
            }
        }
    }

    fn visit(&mut self, mut term: Term, size: usize) {
        if self.is_method_call(&term.expr) {
            self.unfold_contract(&term);
        } else if size <= MAX_SIZE && self.is_closed(&term.expr) {
            term.expr = simplify(&self.context, &term.expr);
            if let Some(&index) = self.known.get(&term.expr) {
                let known = &mut self.all[index];
                (known.depth, known.presence) =
                    (known.depth.min(term.depth), known.presence.min(term.presence));
                return;
            }
            term.ty = self.context.type_of(&term.expr);
            let is_namespace =
                term.ty == Type::Unknown && self.context.reference(&term.expr).is_some();
            if !is_namespace {
                self.known.insert(term.expr.clone(), self.all.len());
                self.all.push(term.clone());
            }
            self.unfold(&term);
        }
        self.take_apart(&term);
    }

    /// The contract of a lemma or a method is as near as the call itself.
    fn unfold_contract(&mut self, term: &Term) {
        let Some(mut call) = Call::of(&self.context, &term.expr) else { return };
        call.bindings.retain(|_, value| *value != term.expr);
        for kind in [ClauseKind::Requires, ClauseKind::Ensures] {
            for clause in clauses_of(&call.callable.clauses, kind) {
                self.queue(term, &call.instantiate(&self.context, clause), 0);
            }
        }
    }

    fn unfold(&mut self, term: &Term) {
        let expanded = self.with_definitions(&term.expr);
        if expanded != term.expr {
            self.queue(term, &expanded, 1);
        }
        if term.depth >= MAX_UNFOLDINGS {
            return;
        }
        let inner = Term {
            depth: term.depth + 1,
            presence: Presence::Hidden,
            value_of: None,
            ..term.clone()
        };
        let value = Term { value_of: Some(term.expr.clone()), ..inner.clone() };
        if let Some(call) = Call::of(&self.context, &term.expr) {
            if let Some(body) = &call.callable.value {
                // A second turn of a recursion seldom shows anything that the first did not.
                let again = term.unfolded == Some(call.id);
                // A constructor picks one arm of the definition, which keeps the unfolding small.
                let is_guided = call
                    .arguments
                    .iter()
                    .any(|argument| construction(&self.context, argument).is_some());
                let cost = if is_guided { 1 } else { UNFOLDING * (1 + 2 * u32::from(again)) };
                let value = Term { unfolded: Some(call.id), ..value.clone() };
                self.queue(&value, &call.instantiate(&self.context, body), cost);
            }
            for kind in [ClauseKind::Requires, ClauseKind::Ensures] {
                for clause in clauses_of(&call.callable.clauses, kind) {
                    self.queue(&inner, &call.instantiate(&self.context, clause), UNFOLDING + 1);
                }
            }
        } else if let ExprKind::Call(callee, arguments) = term.expr.kind()
            && let ExprKind::Binding(lambda) = self.definition(callee).kind()
        {
            let bindings = lambda
                .variables
                .iter()
                .map(|variable| variable.name.clone())
                .zip(arguments.iter().cloned())
                .collect();
            for body in &lambda.terms {
                self.queue(&value, &body.substitute(&bindings), UNFOLDING);
            }
        }
    }

    /// `expr`, or its direct parts, with the values that local definitions give them.
    fn with_definitions(&self, expr: &Expr) -> Expr {
        let mut expr = expr.clone();
        for (defined, value) in &self.definitions {
            if expr == *defined && defined.as_name().is_some() {
                expr = value.clone();
            } else if expr.children().contains(&defined)
                && !matches!(value.kind(), ExprKind::Binding(_))
                && defined.as_name().is_none_or(|name| !value.mentions(name))
            {
                expr = expr.map(|child| if child == defined { value } else { child }.clone());
            }
        }
        expr
    }

    fn definition(&self, expr: &Expr) -> Expr {
        self.definitions
            .iter()
            .find(|(name, _)| name == expr)
            .map_or(expr, |(_, value)| value)
            .clone()
    }

    /// For a test of a constructor, whether the member's own text makes it or compares with it.
    fn expects(&self, test: &Expr) -> bool {
        let ExprKind::Field(subject, name) = test.kind() else { return false };
        let is_named = |value: &Expr| {
            construction(&self.context, value)
                .is_some_and(|(constructor, _)| name.strip_suffix('?') == Some(&constructor.name))
        };
        self.iter().filter(|term| term.presence == Presence::Seen).any(|term| {
            match term.expr.kind() {
                ExprKind::Binary(Op::Eq, left, right) => left == subject && is_named(right),
                _ => term.expr == *test,
            }
        })
    }

    fn take_apart(&mut self, term: &Term) {
        let part = Term { value_of: None, ..term.clone() };
        match term.expr.kind() {
            ExprKind::Let(patterns, assign, values, body) => {
                for value in values {
                    self.queue(&part, value, 0);
                }
                self.queue(term, &inline_let(&self.context, patterns, *assign, values, body), 0);
            }
            ExprKind::Match(subject, arms) => {
                self.queue(&part, subject, 0);
                let (subject, mut is_first) = (self.definition(subject), true);
                for (pattern, value) in arms {
                    let Some((conditions, bindings)) =
                        destructure(&self.context, &subject, pattern)
                    else {
                        continue;
                    };
                    // An arm that may not be the one taken is further away.
                    let doubt = match conditions.iter().all(|condition| self.expects(condition)) {
                        true => 0,
                        false => 1 + arms.len() as u32 / 3,
                    };
                    for condition in &conditions {
                        self.queue(&part, condition, doubt);
                    }
                    self.queue(
                        if conditions.is_empty() && is_first { term } else { &part },
                        &value.substitute(&bindings),
                        doubt,
                    );
                    is_first = false;
                    if conditions.is_empty() {
                        break;
                    }
                }
            }
            ExprKind::If(condition, then, otherwise) => {
                for child in [condition, then, otherwise] {
                    self.queue(&part, child, 0);
                }
            }
            ExprKind::Proof(_, value) => self.queue(term, value, 0),
            ExprKind::Call(callee, arguments) => {
                let receiver = self
                    .context
                    .reference(callee)
                    .map_or(Some(callee.clone()), |found| found.receiver);
                for child in receiver.iter().chain(arguments) {
                    self.queue(&part, child, 0);
                }
            }
            ExprKind::Builtin(name, arguments) if name.starts_with("old") => {
                for inner in
                    arguments.iter().flat_map(Expr::children).filter(|inner| inner.height() > 1)
                {
                    self.queue(
                        &part,
                        &ExprKind::Builtin(name.clone(), vec![inner.clone()]).into(),
                        0,
                    );
                }
                for child in arguments {
                    self.queue(&part, child, 1);
                }
            }
            _ => {
                for (index, child) in term.expr.children().into_iter().enumerate() {
                    let hidden = term
                        .expr
                        .binds(index)
                        .into_iter()
                        .map(|name| (name.to_owned(), unwritable()));
                    self.queue(&part, &child.substitute(&hidden.collect()), 0);
                }
            }
        }
    }
}
