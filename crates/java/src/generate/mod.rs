//! Contracts without a model.
//!
//! A body is run on symbols, so that each value is an expression over the state on entry. What a
//! path needs so as not to throw becomes a precondition, and what it returns and assigns becomes a
//! postcondition. The checker then has the last word on each clause, and nothing proves one.

mod calls;
mod state;
mod statements;
mod values;

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use self::state::{State, Value};
use crate::check::Checker;
use crate::expr::{Expr, Kind, RESULT};
use crate::project::{MethodId, Project};
use crate::types::BOOLEAN;

/// How many calls deep a body is followed.
const DEPTH: usize = 4;
/// A clause under more conditions than this is too much to read.
const MOST_CONDITIONS: usize = 3;

/// Remembers what it has learnt of each method, for its callers.
pub(crate) struct Generator<'p> {
    project: &'p Project,
    summaries: RefCell<HashMap<(MethodId, usize), Rc<Summary>>>,
}

#[derive(Default)]
struct Summary {
    /// Each claim after the conditions under which it must hold.
    needs: Vec<(Vec<Expr>, Expr)>,
    /// Each way of returning.
    exits: Vec<(State, Value)>,
    /// How many writes were met, to anything but a local variable.
    writes: usize,
    /// The values that a write may change.
    changeable: Vec<Expr>,
}

/// One run of one body.
struct Walk<'g, 'p> {
    generator: &'g Generator<'p>,
    checker: Checker<'p>,
    depth: usize,
    found: Summary,
}

impl<'p> Generator<'p> {
    pub(crate) fn new(project: &'p Project) -> Self {
        Self { project, summaries: RefCell::default() }
    }

    /// Whole clauses, which may not be well formed.
    pub(crate) fn clauses(&self, id: MethodId) -> Vec<String> {
        let Some(summary) = self.summary(id, DEPTH) else { return Vec::new() };
        let method = self.project.method(id);
        let is_boolean = method
            .result
            .as_ref()
            .is_some_and(|it| Checker::new(self.project, id).resolve(it) == BOOLEAN);
        // `this.` is written only where a parameter hides the field.
        let plain = |expr: &Expr| match &expr.kind {
            Kind::Field(name) if expr.operands[0].as_name() == Some("this") => {
                method.parameters.iter().all(|it| it.name != *name).then(|| Expr::name(name))
            }
            _ => None,
        };
        let requires = summary.preconditions().into_iter().map(|it| ("requires", it));
        let ensures = summary.postconditions(is_boolean).into_iter().map(|it| ("ensures", it));
        let mut clauses = Vec::new();
        for (keyword, claim) in requires.chain(ensures) {
            let clause = format!("{keyword} {};", claim.rewritten(&plain));
            if !clauses.contains(&clause) {
                clauses.push(clause);
            }
        }
        clauses
    }

    /// Whether a call may leave anything but its result changed.
    pub(crate) fn may_write(&self, id: MethodId) -> bool {
        !self.project.is_pure(id) && self.summary(id, DEPTH).is_none_or(|it| it.writes > 0)
    }

    fn summary(&self, id: MethodId, depth: usize) -> Option<Rc<Summary>> {
        let method = self.project.method(id);
        let body = method.body.as_ref().filter(|_| depth > 0)?;
        if let Some(known) = self.summaries.borrow().get(&(id, depth)) {
            return Some(known.clone());
        }
        let checker = Checker::new(self.project, id);
        let mut walk = Walk { generator: self, checker, depth, found: Summary::default() };
        let end = walk.block(State::on_entry(method), body);
        walk.found.exits.extend(end.map(|state| (state, Value::UNKNOWN)));
        let summary = Rc::new(walk.found);
        self.summaries.borrow_mut().insert((id, depth), summary.clone());
        Some(summary)
    }
}

impl Summary {
    fn preconditions(&self) -> Vec<Expr> {
        let is_always =
            |claim: &Expr| self.needs.iter().any(|it| it.0.is_empty() && it.1 == *claim);
        let needs = self
            .needs
            .iter()
            .filter(|(conditions, claim)| conditions.is_empty() || !is_always(claim));
        needs.filter_map(|(conditions, claim)| guarded(conditions, claim)).collect()
    }

    fn postconditions(&self, is_boolean: bool) -> Vec<Expr> {
        let each: Vec<Vec<Expr>> =
            self.exits.iter().map(|(state, value)| self.facts(state, value, is_boolean)).collect();
        let is_common = |fact: &Expr| each.iter().all(|facts| facts.contains(fact));
        let mut all = Vec::new();
        for ((state, _), facts) in self.exits.iter().zip(&each) {
            let conditions: Vec<Expr> =
                state.conditions.iter().map(|it| self.on_exit(state, it)).collect();
            for fact in facts {
                all.extend(match is_common(fact) {
                    true => Some(fact.clone()),
                    false => guarded(&conditions, fact).filter(|_| state.is_exact),
                });
            }
        }
        let is_object = Expr::name(RESULT).join("!=", &Expr::null());
        if !self.exits.is_empty() && self.exits.iter().all(|it| it.1.is_object) {
            let is_named = all.iter().any(|it| {
                it.kind == Kind::Binary("==") && it.operands[0].as_name() == Some(RESULT)
            });
            all.retain(|it| it.operands.last() != Some(&is_object) && *it != is_object);
            all.extend((!is_named).then_some(is_object));
        }
        all
    }

    fn facts(&self, state: &State, result: &Value, is_boolean: bool) -> Vec<Expr> {
        let fact = |place: Expr, value: &Value, is_boolean: bool| match &value.expr {
            Some(Expr { kind: Kind::Literal("boolean", word), .. }) if is_boolean => {
                Some(if word == "true" { place } else { place.negated() })
            }
            Some(expr) => Some(place.join("==", &self.on_exit(state, expr))),
            None => value.is_object.then(|| place.join("!=", &Expr::null())),
        };
        let fields =
            state.fields.iter().filter_map(|(name, value)| fact(state::field(name), value, false));
        fact(Expr::name(RESULT), result, is_boolean).into_iter().chain(fields).collect()
    }

    /// A value as a postcondition has to write it.
    fn on_exit(&self, state: &State, expr: &Expr) -> Expr {
        let old = |part: &Expr| {
            let has_changed = part
                .descendants()
                .into_iter()
                .any(|it| self.changeable.contains(it) && !state.still_has(it));
            let is_read =
                !matches!(part.kind, Kind::Binary(_) | Kind::Unary(_) | Kind::Conditional);
            (has_changed && is_read)
                .then(|| Expr::new(Kind::Call("\\old".to_owned()), [part.clone()]))
        };
        expr.rewritten(&old)
    }
}

fn guarded(conditions: &[Expr], claim: &Expr) -> Option<Expr> {
    let premise = Expr::chain("&&", conditions);
    (conditions.len() <= MOST_CONDITIONS)
        .then(|| premise.map_or(claim.clone(), |it| it.join("==>", claim)))
}
