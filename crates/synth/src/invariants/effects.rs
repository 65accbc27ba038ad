//! What a loop changes, from which values, and by what steps.

use std::collections::{HashMap, HashSet};

use laurel_symbolic::assignments::assignments;
use laurel_symbolic::make::{int, old};
use laurel_symbolic::size::is_within;
use laurel_symbolic::sum::minus;
use laurel_symbolic::unfold::Call;
use laurel_syntax::ast::{ClauseKind, LoopHead, Stmt, StmtKind, clauses_of};
use laurel_syntax::{Expr, ExprKind, Step, Type};

use super::callees::{is_field, updates};
use super::ideas::{Ideas, MAX_CLAIM_NODES};
use crate::terms::Terms;

const MAX_CHANGED: usize = 96;
const MAX_WRITTEN: usize = 24;
const MAX_FIXED_STEPS: usize = 48;
/// How far back from the loop the first value of a variable is looked for.
const MAX_STEPS_BACK: usize = 200;

pub(super) struct Loop<'a, 'p> {
    pub(super) terms: &'a Terms<'p>,
    /// The way to the loop.
    pub(super) before: &'a [Step<'p>],
    pub(super) statement: &'p Stmt,
    /// The variables and fields that it assigns, with their types.
    pub(super) changed: Vec<(Expr, Type)>,
    /// The arrays whose elements it assigns.
    pub(super) written: Vec<Expr>,
    pub(super) writes_heap: bool,
    /// Every part of its guard and its clauses.
    head: HashSet<&'p Expr>,
    /// The value with which each of `changed` enters the loop, where that is known.
    starts: HashMap<Expr, Expr>,
    pub(super) ideas: Ideas,
}

impl<'a, 'p> Loop<'a, 'p> {
    pub(super) fn innermost(terms: &'a Terms<'p>, path: &'a [Step<'p>]) -> Option<Self> {
        path.iter().enumerate().rev().find_map(|(index, step)| match step {
            Step::Looping(statement) => Some(Self::new(terms, &path[..index], statement)),
            _ => None,
        })
    }

    fn new(terms: &'a Terms<'p>, before: &'a [Step<'p>], statement: &'p Stmt) -> Self {
        let mut found = Self {
            terms,
            before,
            statement,
            changed: Vec::new(),
            written: Vec::new(),
            writes_heap: false,
            head: statement.expressions().into_iter().flat_map(Expr::descendants).collect(),
            starts: HashMap::new(),
            ideas: Ideas::default(),
        };
        for inner in statement.descendants() {
            found.note_changes(inner);
        }
        // The variables of the guard count the passes, and are the likeliest to mark progress.
        let mut changed = std::mem::take(&mut found.changed);
        changed.sort_by_cached_key(|(variable, _)| u32::from(!found.in_head(variable)));
        found.changed = changed;
        for (variable, _) in &found.changed {
            if let Some(start) = found.find_start(variable) {
                found.starts.insert(variable.clone(), start);
            }
        }
        found
    }

    fn note_changes(&mut self, statement: &Stmt) {
        match &statement.kind {
            StmtKind::Assign { targets, .. } => {
                for target in targets {
                    self.assigns(target);
                }
            }
            StmtKind::Loop { head: LoopHead::For { variable, .. }, .. } => {
                self.assigns(&Expr::name(&variable.name))
            }
            _ => {}
        }
        let context = &self.terms.context;
        for (field, value) in updates(context, statement) {
            if field != value && !matches!(statement.kind, StmtKind::Var { .. }) {
                self.assigns(&field);
            }
        }
        for call in statement.expressions().into_iter().filter_map(|expr| Call::of(context, expr)) {
            for frame in clauses_of(&call.callable.clauses, ClauseKind::Modifies) {
                self.writes(&call.instantiate(context, frame));
            }
        }
    }

    fn assigns(&mut self, target: &Expr) {
        let context = &self.terms.context;
        match target.kind() {
            ExprKind::Index(array, _) => self.writes(array),
            _ if self.changed.len() < MAX_CHANGED
                && self.terms.is_closed(target)
                && self.changed.iter().all(|(known, _)| known != target) =>
            {
                self.writes_heap |=
                    target.as_name().is_none_or(|name| context.variable(name).is_none());
                self.changed.push((target.clone(), context.type_of(target)));
            }
            _ => {}
        }
    }

    fn writes(&mut self, object: &Expr) {
        self.writes_heap = true;
        let ty = self.terms.context.type_of(object);
        let is_array = matches!(&ty, Type::Named(name, _) if name.starts_with("array"));
        if is_array && self.written.len() < MAX_WRITTEN && !self.written.contains(object) {
            self.written.push(object.clone());
        }
    }

    /// Whether `expr` is the counter of a `for`, or part of the guard or the clauses.
    pub(super) fn in_head(&self, expr: &Expr) -> bool {
        let is_counter = matches!(
            &self.statement.kind,
            StmtKind::Loop { head: LoopHead::For { variable, .. }, .. } if expr.as_name() == Some(&variable.name)
        );
        is_counter || self.head.contains(expr)
    }

    /// Whether the loop may change the value of `expr`.
    pub(super) fn varies(&self, expr: &Expr) -> bool {
        if matches!(expr.kind(), ExprKind::Builtin(name, inside) if name == "old" && inside.iter().all(|part| self.is_field(part)))
        {
            return false;
        }
        let names = expr.free_names();
        let is_assigned = |(target, _): &(Expr, Type)| match target.as_name() {
            Some(name) => names.contains(name),
            None => expr.descendants().any(|part| part == target),
        };
        let reads_heap = |part: &Expr| match part.kind() {
            ExprKind::Builtin(name, _) => name == "fresh" || name == "unchanged",
            _ => Call::of(&self.terms.context, part).is_some_and(|call| {
                call.bindings.contains_key("this")
                    && clauses_of(&call.callable.clauses, ClauseKind::Reads).next().is_some()
            }),
        };
        self.changed.iter().any(is_assigned)
            || self.written.iter().any(|array| reads_elements(expr, array))
            || (self.writes_heap && expr.descendants().any(reads_heap))
    }

    /// Whether Dafny may forget `claim` at the loop's head. If the loop writes to any object, that
    /// goes for the fields that it leaves alone too.
    pub(super) fn may_forget(&self, claim: &Expr) -> bool {
        self.varies(claim)
            || (self.writes_heap && claim.descendants().any(|part| self.is_field(part)))
    }

    pub(super) fn is_field(&self, expr: &Expr) -> bool {
        is_field(&self.terms.context, expr)
    }

    /// Whether the member has made this array or object, so that `old` cannot look into it.
    pub(super) fn is_made_here(&self, object: &Expr) -> bool {
        let context = &self.terms.context;
        let mut declared = self.before.iter().flat_map(|step| match step {
            Step::Passed(statement) => assignments(statement),
            _ => Vec::new(),
        });
        let callable = context.program[context.owner].callable();
        let mut results = callable.into_iter().flat_map(|callable| &callable.results);
        declared
            .any(|(target, value)| target == *object && matches!(value.kind(), ExprKind::As(..)))
            || results.any(|result| object.as_name() == Some(&result.name))
    }

    /// The value with which a variable enters the loop, in terms that the loop leaves alone.
    pub(super) fn start(&self, variable: &Expr) -> Option<Expr> {
        self.starts.get(variable).cloned()
    }

    fn find_start(&self, variable: &Expr) -> Option<Expr> {
        if let StmtKind::Loop { head: LoopHead::For { variable: counter, from, .. }, .. } =
            &self.statement.kind
            && variable.as_name() == Some(&counter.name)
        {
            return Some(from.clone());
        }
        let mut value = variable.clone();
        for step in self.before.iter().rev().take(MAX_STEPS_BACK) {
            let statement = match step {
                Step::Passed(statement) => statement,
                Step::Looping(_) => return None,
                _ => continue,
            };
            let assigned = self.changes(statement);
            let copy =
                assigned.iter().find(|(target, from)| *from == value && !self.varies(target));
            if let Some((target, _)) = copy {
                value = target.clone();
            } else {
                for (target, new) in &assigned {
                    value = value.replace(target, new);
                    if !is_within(&value, MAX_CLAIM_NODES) {
                        return None;
                    }
                }
            }
            if !self.varies(&value) {
                return self.terms.is_closed(&value).then_some(value);
            }
        }
        self.is_field(&value).then(|| old(&value))
    }

    /// What a statement assigns itself, and what its callee promises to assign.
    fn changes(&self, statement: &Stmt) -> Vec<(Expr, Expr)> {
        let own = assignments(statement).into_iter().map(|(target, value)| (target, value.clone()));
        updates(&self.terms.context, statement).into_iter().chain(own).collect()
    }

    /// The integers that a pass may move by a fixed amount, each with that amount.
    pub(super) fn steps(&self) -> Vec<(Expr, Expr)> {
        let mut steps = Vec::new();
        if let StmtKind::Loop { head: LoopHead::For { variable, upwards, .. }, .. } =
            &self.statement.kind
        {
            steps.push((Expr::name(&variable.name), int(if *upwards { 1 } else { -1 })));
        }
        for (target, value) in self.statement.descendants().flat_map(|inner| self.changes(inner)) {
            if steps.len() == MAX_FIXED_STEPS {
                break;
            }
            let step = minus(&value, &target);
            if self.changed.iter().any(|(variable, ty)| *variable == target && ty.is("int"))
                && !self.varies(&step)
                && self.terms.is_closed(&step)
            {
                steps.push((target, step));
            }
        }
        steps
    }
}

/// Whether `expr` uses `array` for more than its length.
fn reads_elements(expr: &Expr, array: &Expr) -> bool {
    match expr.kind() {
        _ if expr == array => true,
        ExprKind::Field(base, name)
            if base == array && ["Length", "Length0", "Length1"].contains(&name.as_str()) =>
        {
            false
        }
        _ => expr.children().into_iter().any(|child| reads_elements(child, array)),
    }
}
