//! What a loop changes, from which values, and by what steps.

use laurel_syntax::ast::{ClauseKind, LoopHead, Stmt, StmtKind, clauses_of};
use laurel_syntax::{Assign, Expr, ExprKind, Pattern, Step, Type};

use super::Loop;
use crate::make::{field, int, minus};
use crate::terms::Terms;
use crate::unfold::Call;

/// Each target of a statement that assigns or declares, with its value.
pub(super) fn assignments(statement: &Stmt) -> Vec<(Expr, &Expr)> {
    let name = |pattern: &Pattern| match pattern {
        Pattern::Name(variable) => Expr::name(&variable.name),
        _ => ExprKind::Other(Vec::new()).into(),
    };
    match &statement.kind {
        StmtKind::Assign { targets, assign: Assign::Value, values } => {
            targets.iter().cloned().zip(values).collect()
        }
        StmtKind::Var { patterns, assign: Assign::Value, values } => {
            patterns.iter().map(name).zip(values).collect()
        }
        _ => Vec::new(),
    }
}

impl<'a, 'p> Loop<'a, 'p> {
    /// `before` is the way to the loop.
    pub(super) fn new(terms: &'a Terms<'p>, before: &'a [Step<'p>], statement: &'p Stmt) -> Self {
        let (changed, written, ideas) = Default::default();
        let mut found =
            Self { terms, before, statement, changed, written, writes_heap: false, ideas };
        for inner in statement.descendants() {
            match &inner.kind {
                StmtKind::Assign { targets, .. } => targets.iter().for_each(|it| found.assigns(it)),
                StmtKind::Loop { head: LoopHead::For { variable, .. }, .. } => {
                    found.assigns(&Expr::name(&variable.name))
                }
                _ => {}
            }
            let calls =
                inner.expressions().into_iter().filter_map(|it| Call::of(&terms.context, it));
            for call in calls {
                for frame in clauses_of(&call.callable.clauses, ClauseKind::Modifies) {
                    found.writes(&call.instantiate(&terms.context, frame));
                }
            }
        }
        // The variables of the guard count the passes, and are the likeliest to mark progress.
        let mut changed = std::mem::take(&mut found.changed);
        changed.sort_by_cached_key(|(variable, _)| u32::from(!found.in_head(variable)));
        Self { changed, ..found }
    }

    fn assigns(&mut self, target: &Expr) {
        let context = &self.terms.context;
        match target.kind() {
            ExprKind::Index(array, _) => self.writes(array),
            _ if self.terms.is_closed(target)
                && self.changed.iter().all(|(it, _)| it != target) =>
            {
                self.writes_heap |=
                    target.as_name().is_none_or(|it| context.variable(it).is_none());
                self.changed.push((target.clone(), context.type_of(target)));
            }
            _ => {}
        }
    }

    fn writes(&mut self, object: &Expr) {
        self.writes_heap = true;
        let ty = self.terms.context.type_of(object);
        let is_array = matches!(&ty, Type::Named(name, _) if name.starts_with("array"));
        if is_array && !self.written.contains(object) {
            self.written.push(object.clone());
        }
    }

    /// Whether `expr` is the counter of a `for`, or part of the guard or the clauses.
    pub(super) fn in_head(&self, expr: &Expr) -> bool {
        let is_counter = matches!(
            &self.statement.kind,
            StmtKind::Loop { head: LoopHead::For { variable, .. }, .. } if expr.as_name() == Some(&variable.name)
        );
        is_counter
            || self
                .statement
                .expressions()
                .into_iter()
                .flat_map(Expr::descendants)
                .any(|it| it == expr)
    }

    /// Whether the loop may change the value of `expr`.
    pub(super) fn varies(&self, expr: &Expr) -> bool {
        let is_assigned = |(target, _): &(Expr, Type)| match target.as_name() {
            Some(name) => expr.mentions(name),
            None => expr.descendants().any(|part| part == target),
        };
        let is_read = |array: &Expr| {
            let lengths = ["Length", "Length0", "Length1"].map(|name| field(array, name));
            let rest = lengths.iter().fold(expr.clone(), |rest, it| rest.replace(it, &int(0)));
            rest.descendants().any(|part| part == array)
        };
        let reads_heap = |part: &Expr| match part.kind() {
            ExprKind::Builtin(name, _) => name == "fresh" || name == "unchanged",
            _ => Call::of(&self.terms.context, part).is_some_and(|call| {
                call.bindings.contains_key("this")
                    && clauses_of(&call.callable.clauses, ClauseKind::Reads).next().is_some()
            }),
        };
        self.changed.iter().any(is_assigned)
            || self.written.iter().any(is_read)
            || (self.writes_heap && expr.descendants().any(reads_heap))
    }

    /// The value with which a variable enters the loop, in terms that the loop leaves alone.
    pub(super) fn start(&self, variable: &Expr) -> Option<Expr> {
        if let StmtKind::Loop { head: LoopHead::For { variable: counter, from, .. }, .. } =
            &self.statement.kind
            && variable.as_name() == Some(&counter.name)
        {
            return Some(from.clone());
        }
        let mut value = variable.clone();
        for step in self.before.iter().rev() {
            let statement = match step {
                Step::Passed(statement) => statement,
                Step::Looping(_) => break,
                _ => continue,
            };
            let assigned = assignments(statement);
            let copy =
                assigned.iter().find(|(target, from)| **from == value && !self.varies(target));
            value = match copy {
                Some((target, _)) => target.clone(),
                None => {
                    assigned.iter().fold(value, |value, (target, new)| value.replace(target, new))
                }
            };
            if !self.varies(&value) {
                return self.terms.is_closed(&value).then_some(value);
            }
        }
        None
    }

    /// The integers that a pass may move by a fixed amount, each with that amount.
    pub(super) fn steps(&self) -> Vec<(Expr, Expr)> {
        let mut steps = Vec::new();
        if let StmtKind::Loop { head: LoopHead::For { variable, upwards, .. }, .. } =
            &self.statement.kind
        {
            steps.push((Expr::name(&variable.name), int(if *upwards { 1 } else { -1 })));
        }
        for (target, value) in self.statement.descendants().flat_map(assignments) {
            let step = minus(value, &target);
            if self.changed.iter().any(|(it, ty)| *it == target && ty.is("int"))
                && !self.varies(&step)
                && self.terms.is_closed(&step)
            {
                steps.push((target, step));
            }
        }
        steps
    }
}
