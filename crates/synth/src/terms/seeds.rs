//! Where terms come from: the goal, and the code on the way to it.

use super::Terms;
use crate::make::{equal, quantified, shifted};
use crate::unfold::Call;
use laurel_core::propose::Site;
use laurel_syntax::ast::{Callable, ClauseKind, LoopHead, Stmt, StmtKind, clauses_of};
use laurel_syntax::{
    Assign, BindingKind, Context, Expr, ExprKind, Op, Pattern, Step, Substitution,
};

impl<'p> Terms<'p> {
    pub(super) fn seed_goals(&mut self, site: &Site<'p>, callable: &'p Callable) {
        let file = self.context.program[self.context.owner].file;
        let mut goals: Vec<(Expr, u32)> = site.goal.iter().map(|it| (it.clone(), 0)).collect();
        for &(_, offset) in site.failure.iter().filter(|(other, _)| *other == file) {
            let statement = callable.statements().filter(|it| it.span.contains(offset)).last();
            let exprs =
                statement.map_or_else(|| callable.expressions().collect(), Stmt::expressions);
            let pointed = exprs.iter().position(|expr| expr.span.contains(offset));
            match (statement.map(|it| &it.kind), pointed) {
                (Some(StmtKind::Calc(_)), Some(line @ 1..)) => {
                    goals.push((equal(exprs[line - 1], exprs[line]), 0))
                }
                (Some(StmtKind::Var { patterns, assign: Assign::SuchThat, values }), _) => {
                    let variables = patterns.iter().flat_map(Pattern::variables).cloned().collect();
                    goals.extend(
                        values
                            .first()
                            .map(|it| (quantified(BindingKind::Exists, variables, it.clone()), 0)),
                    );
                }
                (Some(StmtKind::Assign { targets, assign: Assign::SuchThat, values }), _) => {
                    let variables = targets
                        .iter()
                        .filter_map(|it| self.context.variable(it.as_name()?))
                        .cloned()
                        .collect();
                    goals.extend(
                        values
                            .first()
                            .map(|it| (quantified(BindingKind::Exists, variables, it.clone()), 0)),
                    );
                }
                (_, Some(index)) => {
                    goals.extend(
                        exprs[index]
                            .conjuncts()
                            .into_iter()
                            .filter(|it| it.span.contains(offset))
                            .map(|it| (it, 0)),
                    );
                    goals.push((exprs[index].clone(), 1));
                }
                (
                    Some(
                        StmtKind::Assert(_)
                        | StmtKind::Call(_)
                        | StmtKind::Return(_)
                        | StmtKind::Loop { .. },
                    ),
                    None,
                ) => {
                    goals.extend(exprs.into_iter().map(|expr| (expr.clone(), 0)));
                }
                _ => {}
            }
        }
        if goals.is_empty() {
            goals.extend(
                clauses_of(&callable.clauses, ClauseKind::Ensures).map(|expr| (expr.clone(), 0)),
            );
        }
        goals.extend(site.added.iter().map(|claim| (claim.clone(), 1)));
        let ahead = self.values_ahead(site, callable);
        for (goal, cost) in goals {
            self.seed(&goal.substitute(&ahead), cost, true);
            self.seed(&goal, cost + 1, true);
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
            .filter(|it| it.span.start >= site.offset);
        let mut values = Substitution::new();
        for statement in following.take_while(|it| goal < site.offset || it.span.start <= goal) {
            let (names, assigned): (Vec<Option<&str>>, _) = match &statement.kind {
                StmtKind::Return(assigned) => {
                    (callable.results.iter().map(|it| Some(it.name.as_str())).collect(), assigned)
                }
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
                        .map(|it| it.variables().first().map(|it| it.name.as_str()))
                        .collect(),
                    values,
                ),
                _ => continue,
            };
            let new =
                names.into_iter().zip(assigned).filter(|(_, value)| !self.is_method_call(value));
            let new: Vec<_> = new
                .filter_map(|(name, value)| Some((name?.to_owned(), value.substitute(&values))))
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
            .find(|it| it.span.start == site.offset);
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
    pub(super) fn seed_path(&mut self, site: &Site<'p>, callable: &'p Callable) {
        let assignments = callable.statements().flat_map(|it| match &it.kind {
            StmtKind::Assign { targets, .. } => targets.as_slice(),
            _ => &[],
        });
        let reassigned: Vec<&str> = assignments.filter_map(Expr::as_name).collect();
        // Undoes the steps such as `i := i + 1` that came after what is being looked at.
        let mut earlier = Substitution::new();
        for (age, step) in (0..).zip(site.scope.path.iter().rev()) {
            let cost = 1 + u32::min(age / 3, 2);
            match step {
                Step::Assumed(fact) => self.seed(&fact.substitute(&earlier), cost, false),
                Step::Matched(subject, pattern) => self.define(subject, pattern, cost),
                Step::Looping(_) => site
                    .added
                    .iter()
                    .for_each(|it| self.seed(&it.substitute(&earlier), cost, false)),
                Step::Passed(statement) => {
                    statement
                        .expressions()
                        .into_iter()
                        .for_each(|expr| self.seed(&expr.substitute(&earlier), cost, false));
                    match &statement.kind {
                        StmtKind::Var { patterns, assign: Assign::Value, values } => {
                            let names = patterns
                                .iter()
                                .flat_map(Pattern::variables)
                                .map(|it| Expr::name(&it.name));
                            self.seed_results(&names.collect::<Vec<_>>(), values, cost);
                            let is_fixed = |pattern: &Pattern| {
                                pattern
                                    .variables()
                                    .iter()
                                    .all(|it| !reassigned.contains(&it.name.as_str()))
                            };
                            let fixed = patterns
                                .iter()
                                .zip(values)
                                .filter(|(pattern, _)| is_fixed(pattern));
                            fixed.for_each(|(pattern, value)| self.define(value, pattern, cost));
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
            call.callable.results.iter().map(|it| it.name.clone()).zip(targets.iter().cloned()),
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
                let rebuilt = rebuild(&self.context, subject, pattern);
                self.definitions.extend(
                    rebuilt.filter(|it| self.is_closed(it)).map(|it| (subject.clone(), it)),
                );
            }
        }
    }
}

/// The results and local variables that nothing on the way to the place assigns.
pub(super) fn unassigned(site: &Site<'_>, callable: &Callable) -> Vec<String> {
    let passed = site.scope.path.iter().filter_map(|step| match step {
        Step::Passed(statement) => Some(*statement),
        _ => None,
    });
    let results = callable.results.iter().filter(|_| callable.body.is_some());
    let mut names: Vec<String> = results.map(|it| it.name.clone()).collect();
    for statement in passed.flat_map(Stmt::descendants) {
        match &statement.kind {
            StmtKind::Var { patterns, values, .. } if values.is_empty() => {
                names
                    .extend(patterns.iter().flat_map(Pattern::variables).map(|it| it.name.clone()));
            }
            StmtKind::Assign { targets, .. } => {
                names.retain(|name| targets.iter().all(|it| it.as_name() != Some(name)));
            }
            _ => {}
        }
    }
    // Where a loop or a clause speaks of a variable, Dafny has allowed its use.
    let assumed = |name: &str| {
        site.scope.path.iter().any(|step| match step {
            Step::Assumed(fact) => fact.mentions(name),
            Step::Looping(statement) => {
                statement.descendants().flat_map(Stmt::expressions).any(|it| it.mentions(name))
            }
            _ => false,
        })
    };
    names.retain(|name| !assumed(name));
    names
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
    let after = statements.filter(|it| it.span.start == site.offset).filter_map(claim);
    before.chain(after).chain(site.goal.clone()).collect()
}

/// For `i := i + 1`, the value that `i` had before.
fn undone(target: &Expr, value: &Expr) -> Option<(String, Expr)> {
    let ExprKind::Binary(op @ (Op::Add | Op::Sub), left, step) = value.kind() else { return None };
    let step = crate::make::as_int(step).filter(|_| left == target)?;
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
    let constructor =
        context.program.path_to(context.owner, laurel_syntax::Symbol::Constructor(id, index))?;
    let fields = context.program[id].constructors()[index].fields.iter().zip(parts);
    let arguments: Option<Vec<Expr>> = fields
        .map(|(it, part)| rebuild(context, &crate::make::field(subject, &it.name), part))
        .collect();
    Some(if parts.is_empty() {
        constructor
    } else {
        ExprKind::Call(constructor, arguments?).into()
    })
}
