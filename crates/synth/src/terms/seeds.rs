//! Where terms come from: the goal, and the code on the way to it.

use std::collections::{BTreeMap, HashMap, HashSet};

use laurel_core::propose::Site;
use laurel_symbolic::make::{as_int, equal, field, quantified};
use laurel_symbolic::size::{MAX_NODES, bounded, is_within};
use laurel_symbolic::sum::shifted;
use laurel_symbolic::unfold::Call;
use laurel_syntax::ast::{Callable, ClauseKind, LoopHead, Stmt, StmtKind, clauses_of};
use laurel_syntax::{
    Assign, BindingKind, Context, Expr, ExprKind, Op, Pattern, Step, Substitution, Symbol,
};

use super::table::{Presence, Term, Terms};

/// How many steps before the place, and how many statements after it, are looked at.
const MAX_STEPS: usize = 300;

impl<'p> Terms<'p> {
    pub(crate) fn at(site: &Site<'p>) -> Self {
        let context = site.scope.context.clone();
        let callable = context.program[context.owner].callable();
        let mut terms = Self {
            context,
            all: Vec::new(),
            known: HashMap::new(),
            definitions: Vec::new(),
            unassigned: callable.map(|callable| unassigned(site, callable)).unwrap_or_default(),
            pending: BTreeMap::new(),
        };
        if let Some(callable) = callable {
            terms.seed_goals(site, callable);
            terms.seed_path(site, callable);
            for expr in callable.expressions() {
                terms.seed(expr, 3, false);
            }
            for expr in callable.statements().flat_map(Stmt::expressions) {
                terms.queue(&Term { presence: Presence::Elsewhere, ..Term::new(expr, 5) }, expr, 0);
            }
        }
        for variable in terms.context.variables.clone().iter().rev() {
            terms.seed(&Expr::name(&variable.name), 3, false);
        }
        terms.close();
        terms
    }

    fn seed_goals(&mut self, site: &Site<'p>, callable: &'p Callable) {
        let file = self.context.program[self.context.owner].file;
        let mut goals: Vec<(Expr, u32)> = site.goal.iter().map(|goal| (goal.clone(), 0)).collect();
        for &(_, offset) in site.failure.iter().filter(|(other, _)| *other == file) {
            goals.extend(self.goals_at(callable, offset));
        }
        if goals.is_empty() {
            goals.extend(
                clauses_of(&callable.clauses, ClauseKind::Ensures).map(|expr| (expr.clone(), 0)),
            );
        }
        goals.extend(site.added.iter().map(|claim| (claim.clone(), 1)));
        let ahead = self.values_ahead(site, callable);
        for (goal, cost) in goals {
            if is_within(&goal, MAX_NODES) {
                self.seed(&goal.substitute(&ahead), cost, true);
                self.seed(&goal, cost + 1, true);
            }
        }
    }

    /// What Dafny was trying to prove where an error points, each with its cost.
    fn goals_at(&self, callable: &Callable, offset: usize) -> Vec<(Expr, u32)> {
        let statement =
            callable.statements().filter(|statement| statement.span.contains(offset)).last();
        let exprs = statement.map_or_else(|| callable.expressions().collect(), Stmt::expressions);
        let pointed = exprs.iter().position(|expr| expr.span.contains(offset));
        let exists = |variables, conditions: &[Expr]| match conditions.first() {
            Some(condition) => {
                vec![(quantified(BindingKind::Exists, variables, condition.clone()), 0)]
            }
            None => Vec::new(),
        };
        let is_call_elsewhere =
            |value: &Expr| self.is_method_call(value) && !value.span.contains(offset);
        match (statement.map(|statement| &statement.kind), pointed) {
            (Some(StmtKind::Calc(_)), Some(line @ 1..)) => {
                vec![(equal(exprs[line - 1], exprs[line]), 0)]
            }
            (Some(StmtKind::Var { patterns, assign: Assign::SuchThat, values }), _) => {
                exists(patterns.iter().flat_map(Pattern::variables).cloned().collect(), values)
            }
            (Some(StmtKind::Assign { targets, assign: Assign::SuchThat, values }), _) => {
                let variables =
                    targets.iter().filter_map(|target| self.context.variable(target.as_name()?));
                exists(variables.cloned().collect(), values)
            }
            // Dafny may point at the variable that takes a call's result, for the call's precondition.
            (Some(StmtKind::Var { values, .. } | StmtKind::Assign { values, .. }), _)
                if values.iter().any(is_call_elsewhere) =>
            {
                values.iter().map(|call| (call.clone(), 0)).collect()
            }
            (_, Some(index)) => {
                let conjuncts = exprs[index].conjuncts().into_iter();
                let failing = conjuncts.filter(|conjunct| conjunct.span.contains(offset));
                failing.map(|conjunct| (conjunct, 0)).chain([(exprs[index].clone(), 1)]).collect()
            }
            (
                Some(
                    StmtKind::Assert(_)
                    | StmtKind::Call(_)
                    | StmtKind::Return(_)
                    | StmtKind::Loop { .. },
                ),
                None,
            ) => exprs.into_iter().map(|expr| (expr.clone(), 0)).collect(),
            _ => Vec::new(),
        }
    }

    /// What the assignments between the place and the goal, and a returned value, make of each name.
    fn values_ahead(&self, site: &Site<'p>, callable: &'p Callable) -> Substitution {
        let goal = site.failure.first().map_or(0, |(_, offset)| *offset);
        let blocks = callable.body.iter().chain(callable.statements().flat_map(Stmt::blocks));
        let block = blocks.filter(|block| block.span.contains(site.offset)).last();
        let following = block
            .into_iter()
            .flat_map(|block| &block.statements)
            .filter(|statement| statement.span.start >= site.offset);
        let mut values = Substitution::new();
        for statement in following
            .take_while(|statement| goal < site.offset || statement.span.start <= goal)
            .take(MAX_STEPS)
        {
            let (names, assigned): (Vec<Option<&str>>, _) = match &statement.kind {
                StmtKind::Return(assigned) => (
                    callable.results.iter().map(|result| Some(result.name.as_str())).collect(),
                    assigned,
                ),
                StmtKind::Loop { head: LoopHead::For { variable, from, .. }, .. }
                    if statement.span.contains(goal) =>
                {
                    values.insert(variable.name.clone(), from.substitute(&values));
                    break;
                }
                _ if statement.span.contains(goal) => break,
                StmtKind::Assign { targets, assign: Assign::Value, values } => {
                    (targets.iter().map(Expr::as_name).collect(), values)
                }
                StmtKind::Var { patterns, assign: Assign::Value, values } => (
                    patterns
                        .iter()
                        .map(|pattern| {
                            pattern.variables().first().map(|variable| variable.name.as_str())
                        })
                        .collect(),
                    values,
                ),
                _ => continue,
            };
            let new =
                names.into_iter().zip(assigned).filter(|(_, value)| !self.is_method_call(value));
            let new: Vec<_> = new
                .filter_map(|(name, value)| {
                    Some((name?.to_owned(), bounded(value.substitute(&values))))
                })
                .collect();
            values.extend(new);
        }
        if let Some(Step::Looping(Stmt {
            kind: StmtKind::Loop { head: LoopHead::For { variable, upwards: true, .. }, .. },
            span,
            ..
        })) = site.scope.path.iter().rfind(|step| matches!(step, Step::Looping(_)))
            && span.start <= goal
            && goal < site.offset
        {
            values.insert(variable.name.clone(), shifted(&Expr::name(&variable.name), 1));
        }
        let result = callable
            .value
            .iter()
            .flat_map(Expr::descendants)
            .find(|part| part.span.start == site.offset);
        values.extend(
            callable
                .results
                .iter()
                .zip(result)
                .map(|(name, value)| (name.name.clone(), value.clone())),
        );
        values
    }

    /// What is known on the way to the place. The most recent comes cheapest.
    fn seed_path(&mut self, site: &Site<'p>, callable: &'p Callable) {
        let assignments = callable.statements().flat_map(|statement| match &statement.kind {
            StmtKind::Assign { targets, .. } => targets.as_slice(),
            _ => &[],
        });
        let reassigned: HashSet<&str> = assignments.filter_map(Expr::as_name).collect();
        // Undoes the steps such as `i := i + 1` that came after what is being looked at.
        let mut earlier = Substitution::new();
        for (age, step) in (0..).zip(site.scope.path.iter().rev().take(MAX_STEPS)) {
            let cost = 1 + u32::min(age / 3, 2);
            match step {
                Step::Assumed(fact) => self.seed(&fact.substitute(&earlier), cost, false),
                Step::Matched(subject, pattern) => self.define(subject, pattern, cost),
                Step::Looping(_) => {
                    for claim in &site.added {
                        self.seed(&claim.substitute(&earlier), cost, false);
                    }
                }
                Step::Passed(statement) => {
                    for expr in statement.expressions() {
                        self.seed(&expr.substitute(&earlier), cost, false);
                    }
                    match &statement.kind {
                        StmtKind::Var { patterns, assign: Assign::Value, values } => {
                            let names = patterns
                                .iter()
                                .flat_map(Pattern::variables)
                                .map(|variable| Expr::name(&variable.name));
                            self.seed_results(&names.collect::<Vec<_>>(), values, cost);
                            let is_fixed = |pattern: &Pattern| {
                                pattern
                                    .variables()
                                    .iter()
                                    .all(|variable| !reassigned.contains(variable.name.as_str()))
                            };
                            let fixed = patterns
                                .iter()
                                .zip(values)
                                .filter(|(pattern, _)| is_fixed(pattern));
                            for (pattern, value) in fixed {
                                self.define(value, pattern, cost);
                            }
                        }
                        StmtKind::Assign { targets, assign: Assign::Value, values } => {
                            self.seed_results(targets, values, cost);
                            earlier.extend(
                                targets
                                    .iter()
                                    .zip(values)
                                    .filter_map(|(target, value)| undone(target, value)),
                            );
                        }
                        StmtKind::Loop { head: LoopHead::For { variable, to, .. }, .. } => {
                            let at_end = Substitution::from([(variable.name.clone(), to.clone())]);
                            for fact in statement.expressions().into_iter().chain(&site.added) {
                                self.seed(&fact.substitute(&at_end), cost, false);
                            }
                        }
                        _ => {}
                    }
                }
            }
        }
    }

    /// What a method promises of the variables that take its results.
    fn seed_results(&mut self, targets: &[Expr], values: &[Expr], cost: u32) {
        let Some(mut call) = values.first().and_then(|value| Call::of(&self.context, value)) else {
            return;
        };
        call.bindings.extend(
            call.callable
                .results
                .iter()
                .map(|result| result.name.clone())
                .zip(targets.iter().cloned()),
        );
        for promise in clauses_of(&call.callable.clauses, ClauseKind::Ensures) {
            self.seed(&call.instantiate(&self.context, promise), cost, false);
        }
    }

    fn define(&mut self, subject: &Expr, pattern: &Pattern, cost: u32) {
        self.seed(subject, cost, false);
        match pattern {
            _ if self.is_method_call(subject) || !self.is_closed(subject) => {}
            Pattern::Name(variable) if self.context.variable(&variable.name).is_some() => {
                self.definitions.push((Expr::name(&variable.name), subject.clone()));
            }
            _ => {
                if let Some(rebuilt) = rebuild(&self.context, subject, pattern)
                    && self.is_closed(&rebuilt)
                {
                    self.definitions.push((subject.clone(), rebuilt));
                }
            }
        }
    }
}

/// The results and local variables that nothing on the way to the place assigns.
fn unassigned(site: &Site<'_>, callable: &Callable) -> HashSet<String> {
    let mut names = HashSet::new();
    if callable.body.is_some() {
        names.extend(callable.results.iter().map(|result| result.name.as_str()));
    }
    let (mut passed, mut spoken, mut outermost_loop) = (Vec::new(), Vec::new(), None);
    for step in &site.scope.path {
        match step {
            Step::Passed(statement) => passed.extend(statement.descendants()),
            Step::Assumed(fact) => spoken.push(fact),
            Step::Looping(statement) => outermost_loop = outermost_loop.or(Some(*statement)),
            Step::Matched(..) => {}
        }
    }
    for statement in passed {
        match &statement.kind {
            StmtKind::Var { patterns, values, .. } if values.is_empty() => {
                let declared = patterns.iter().flat_map(Pattern::variables);
                names.extend(declared.map(|variable| variable.name.as_str()));
            }
            StmtKind::Assign { targets, .. } => {
                for name in targets.iter().filter_map(Expr::as_name) {
                    names.remove(name);
                }
            }
            _ => {}
        }
    }
    // Where a loop or a clause speaks of a variable, Dafny has allowed its use.
    spoken
        .extend(outermost_loop.into_iter().flat_map(Stmt::descendants).flat_map(Stmt::expressions));
    for name in spoken.into_iter().flat_map(Expr::free_names) {
        names.remove(name);
    }
    names.into_iter().map(str::to_owned).collect()
}

/// The claims of the assertions on either side of the place. To repeat one would add nothing.
pub(crate) fn stated(site: &Site<'_>) -> Vec<Expr> {
    fn claim(statement: &Stmt) -> Option<Expr> {
        if let StmtKind::Assert(claim) = &statement.kind { Some(claim.clone()) } else { None }
    }
    let context = &site.scope.context;
    let before = site.scope.path.iter().rev().map_while(|step| match step {
        Step::Passed(statement) => claim(statement),
        _ => None,
    });
    let statements =
        context.program[context.owner].callable().into_iter().flat_map(Callable::statements);
    let after =
        statements.filter(|statement| statement.span.start == site.offset).filter_map(claim);
    before.chain(after).chain(site.goal.clone()).collect()
}

/// For `i := i + 1`, the value that `i` had before.
fn undone(target: &Expr, value: &Expr) -> Option<(String, Expr)> {
    let ExprKind::Binary(op @ (Op::Add | Op::Sub), left, step) = value.kind() else { return None };
    if left != target {
        return None;
    }
    let step = as_int(step)?;
    Some((target.as_name()?.to_owned(), shifted(target, if *op == Op::Add { -step } else { step })))
}

/// The value that a pattern describes, with the subject's own fields for its wildcards.
fn rebuild(context: &Context<'_>, subject: &Expr, pattern: &Pattern) -> Option<Expr> {
    let (name, parts) = match pattern {
        Pattern::Name(variable) if variable.name == "_" => return Some(subject.clone()),
        Pattern::Name(variable) if context.variable(&variable.name).is_some() => {
            return Some(Expr::name(&variable.name));
        }
        Pattern::Name(variable) => (&variable.name, [].as_slice()),
        Pattern::Constructor(name, parts) => (name, parts.as_slice()),
        Pattern::Literal(literal) => return Some(literal.clone()),
        Pattern::Either(_) => return None,
    };
    let (id, index) = context.constructor(&context.type_of(subject), name)?;
    let constructor = context.program.path_to(context.owner, Symbol::Constructor(id, index))?;
    let fields = context.program[id].constructors()[index].fields.iter().zip(parts);
    let arguments: Option<Vec<Expr>> = fields
        .map(|(parameter, part)| rebuild(context, &field(subject, &parameter.name), part))
        .collect();
    Some(if parts.is_empty() {
        constructor
    } else {
        ExprKind::Call(constructor, arguments?).into()
    })
}
