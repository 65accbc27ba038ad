//! Invariants of a loop that changes objects: they stay valid, the member may still change them,
//! and the fields that it leaves alone keep their values.

use laurel_symbolic::assignments::assignments;
use laurel_symbolic::make::{equal, int, old, sub};
use laurel_symbolic::unfold::Call;
use laurel_syntax::ast::{ClauseKind, Stmt, clauses_of};
use laurel_syntax::{BindingKind, Expr, ExprKind, Literal, Op, Step, Type};

use super::callees::{is_field, promises};
use super::effects::Loop;
use super::ideas::Idea;

const STILL_TRUE: &str = "The loop changes objects, so Dafny forgets what it knew of them unless an invariant repeats it.";
const FRESH: &str =
    "A method may change the objects that it has made, so Dafny must remember that these are new.";
const SAME_FIELD: &str =
    "Dafny forgets every field that the loop is allowed to change, even one that it leaves alone.";
const EACH_OBJECT: &str =
    "What was promised of each new object still holds of all those made so far.";
const APART: &str = "The array is no part of these objects, so writing to it cannot spoil them.";

/// How many statements are looked at, in the loop and before it.
const MAX_STATEMENTS: usize = 60;
const MAX_FIELDS: usize = 8;

impl Idea {
    /// Runs cannot show that such an idea is needed: what Dafny forgets here never changes in a run.
    pub(super) fn is_about_objects(&self) -> bool {
        [STILL_TRUE, FRESH, SAME_FIELD, EACH_OBJECT, APART].contains(&self.explanation)
    }
}

impl Loop<'_, '_> {
    pub(super) fn objects(&mut self) {
        if !self.writes_heap {
            return;
        }
        let context = &self.terms.context;
        let mut known = Vec::new();
        for step in self.before.iter().rev().take(MAX_STATEMENTS).rev() {
            match step {
                Step::Assumed(fact) => known.extend(fact.conjuncts()),
                Step::Passed(statement) => known.extend(promises(context, statement)),
                _ => {}
            }
        }
        let mut frames = Vec::new();
        for inner in self.statement.descendants().take(MAX_STATEMENTS) {
            for call in inner.expressions().into_iter().filter_map(|expr| Call::of(context, expr)) {
                let clauses = |kind| {
                    clauses_of(&call.callable.clauses, kind)
                        .map(|clause| call.instantiate(context, clause))
                };
                known.extend(clauses(ClauseKind::Requires).flat_map(|needed| needed.conjuncts()));
                frames.extend(clauses(ClauseKind::Modifies));
            }
            self.stored_objects(inner);
        }
        for fact in &known {
            if self.is_of_objects(fact) && !mentions_old(fact) {
                let why = if is_fresh(fact) { FRESH } else { STILL_TRUE };
                self.ideas.offer(0, fact.clone(), why);
            }
        }
        let own = context.program[context.owner].callable().map(|callable| &callable.clauses[..]);
        let promised = clauses_of(own.unwrap_or_default(), ClauseKind::Ensures);
        let promised: Vec<Expr> = promised.flat_map(Expr::conjuncts).collect();
        for fact in promised.iter().filter(|fact| is_fresh(fact)) {
            self.ideas.offer(0, fact.clone(), FRESH);
        }
        for frame in frames.iter().filter(|frame| is_field(context, frame)) {
            if self.has_past(frame) && context.type_of(frame).is("set") {
                self.ideas.offer(1, fresh(&sub(frame, &old(frame))), FRESH);
            } else {
                self.ideas.offer(1, fresh(frame), FRESH);
            }
        }
        self.same_fields(&promised);
    }

    /// The fields that the loop or the postconditions read, and that the loop does not assign.
    fn same_fields(&mut self, promised: &[Expr]) {
        let in_loop = self.statement.descendants().take(MAX_STATEMENTS).flat_map(Stmt::expressions);
        let mut fields: Vec<&Expr> = Vec::new();
        for part in in_loop.chain(promised).flat_map(Expr::descendants) {
            let is_assigned = self.changed.iter().any(|(variable, _)| variable == part);
            if !is_assigned && !fields.contains(&part) && self.is_field(part) && self.has_past(part)
            {
                fields.push(part);
            }
        }
        for field in fields.into_iter().take(MAX_FIELDS) {
            self.ideas.offer(1, equal(field, &old(field)), SAME_FIELD);
        }
    }

    /// Where each pass puts a new object into an array, what is known of it holds of the earlier ones.
    fn stored_objects(&mut self, statement: &Stmt) {
        let context = &self.terms.context;
        let Some((target, _)) = assignments(statement).into_iter().next() else { return };
        let ExprKind::Index(array, at) = target.kind() else { return };
        let promised = promises(context, statement);
        if promised.is_empty() || context.declaration(&context.type_of(&target)).is_none() {
            return;
        }
        let null = Expr::from(ExprKind::Literal(Literal::Null));
        let mut facts = vec![(Expr::binary(Op::Ne, &target, &null), EACH_OBJECT)];
        let as_object = Expr::from(ExprKind::As(array.clone(), Type::simple("object")));
        for fact in promised.iter().filter(|fact| is_fresh(fact)) {
            let parts = fact.children().into_iter().filter(|part| context.type_of(part).is("set"));
            facts.extend(parts.map(|part| (Expr::binary(Op::NotIn, &as_object, part), APART)));
        }
        facts.extend(promised.into_iter().map(|fact| (fact, EACH_OBJECT)));
        let start = self.start(&at[0]).unwrap_or_else(|| int(0));
        for (fact, why) in facts {
            if let Some(all) = self.over(BindingKind::Forall, &at[0], (&start, &at[0]), &fact) {
                self.ideas.offer(1, all, why);
            }
        }
    }

    /// Whether a fact says that something is new, or asks an object's own predicate.
    fn is_of_objects(&self, fact: &Expr) -> bool {
        let asks_object = Call::of(&self.terms.context, fact).is_some_and(|call| {
            call.bindings.contains_key("this")
                && clauses_of(&call.callable.clauses, ClauseKind::Reads).next().is_some()
        });
        let is_of_fields = fact.descendants().any(|part| self.is_field(part)) && !self.varies(fact);
        asks_object || is_fresh(fact) || is_of_fields
    }

    /// Whether the object that holds this field was there when the member was called.
    fn has_past(&self, field: &Expr) -> bool {
        !field.descendants().any(|part| self.is_made_here(part))
    }
}

fn fresh(objects: &Expr) -> Expr {
    ExprKind::Builtin("fresh".to_owned(), vec![objects.clone()]).into()
}

fn is_fresh(fact: &Expr) -> bool {
    matches!(fact.kind(), ExprKind::Builtin(name, _) if name == "fresh")
}

fn mentions_old(fact: &Expr) -> bool {
    fact.descendants()
        .any(|part| matches!(part.kind(), ExprKind::Builtin(name, _) if name == "old"))
}
