//! What Dafny could not prove at a site, and what is known there.

use laurel_core::propose::Site;
use laurel_symbolic::assignments::{assigned, assignments};
use laurel_symbolic::make;
use laurel_symbolic::size::is_within;
use laurel_symbolic::unfold::Call;
use laurel_symbolic::well_formed::guards;
use laurel_syntax::ast::{
    Callable, CallableKind, ClauseKind, LoopHead, Stmt, StmtKind, clauses_of,
};
use laurel_syntax::{Context, Expr, ExprKind, Op, Pattern, Scope, Span, Step, Substitution};

/// A larger claim or fact is left to other strategies.
const LARGEST_EXPRESSION: usize = 300;
/// The facts nearest to the site are the ones kept.
const MAX_FACTS: usize = 24;

pub(crate) struct Obligation<'p> {
    /// At the place where the proof goes.
    pub(crate) context: Context<'p>,
    pub(crate) facts: Vec<Expr>,
    pub(crate) claims: Vec<Expr>,
    /// Whether it is all that a lemma with an empty body promises, so that induction is possible.
    pub(crate) is_whole: bool,
    /// The statement before which the proof goes, if that is not at the site itself.
    pub(crate) before: Option<usize>,
}

impl<'p> Obligation<'p> {
    pub(crate) fn at(site: &Site<'p>) -> Option<Self> {
        let context = site.scope.context.clone();
        let callable = context.program[context.owner].callable()?;
        let is_empty = callable
            .body
            .as_ref()
            .is_some_and(|body| body.statements.is_empty() && body.span.contains(site.offset));
        let obligation =
            if callable.kind == CallableKind::Lemma && is_empty && site.added.is_empty() {
                let clauses = |kind| clauses_of(&callable.clauses, kind).cloned().collect();
                Self {
                    context,
                    facts: clauses(ClauseKind::Requires),
                    claims: clauses(ClauseKind::Ensures),
                    is_whole: true,
                    before: None,
                }
            } else {
                Self::inside_body(site, failing_claim(site, callable)?)
            };
        let is_small = obligation
            .facts
            .iter()
            .chain(&obligation.claims)
            .all(|expr| is_within(expr, LARGEST_EXPRESSION));
        is_small.then_some(obligation)
    }

    pub(crate) fn callable(&self) -> &'p Callable {
        let program = self.context.program;
        program[self.context.owner].callable().expect("an obligation is of a callable")
    }

    /// The claim is taken back through the assignments just before the site, to where the values
    /// that it was computed from still have names.
    fn inside_body(site: &Site<'p>, mut claim: Expr) -> Self {
        let Context { program, owner, .. } = site.scope.context;
        let (mut path, mut before) = (site.scope.path.as_slice(), None);
        let mut rest = path;
        while let [earlier @ .., Step::Passed(statement)] = rest
            && let Some(values) = plain_assignments(&site.scope.context, statement)
        {
            rest = earlier;
            if values.keys().any(|name| claim.mentions(name)) {
                claim = claim.substitute(&values);
                (path, before) = (earlier, Some(statement.span.start));
            }
            if !is_within(&claim, LARGEST_EXPRESSION) {
                break;
            }
        }
        let context = before.map_or_else(
            || site.scope.context.clone(),
            |offset| Scope::at(program, owner, offset).context,
        );
        let mut facts = facts_on(&context, path);
        // Invariants that the search has added are in no text yet. They hold again at a loop's start.
        facts.extend(
            site.added
                .iter()
                .filter(|fact| is_in_scope(&context, fact))
                .filter(|fact| **fact != claim)
                .cloned(),
        );
        // Dafny has found these well formed, often by bounds that it infers and no invariant states.
        let mut bounds: Vec<Expr> = facts.iter().flat_map(|fact| guards(&context, fact)).collect();
        bounds.dedup();
        Self {
            context,
            facts: [bounds, facts].concat(),
            claims: vec![claim],
            is_whole: false,
            before,
        }
    }
}

/// Whether every name in `expr` means something at the place.
pub(crate) fn is_in_scope(context: &Context<'_>, expr: &Expr) -> bool {
    expr.free_names().iter().all(|name| {
        context.variable(name).is_some() || context.program.lookup(context.owner, name).is_some()
    })
}

/// The assertion, postcondition, invariant or step of a `calc` that Dafny's error points at.
fn failing_claim(site: &Site<'_>, callable: &Callable) -> Option<Expr> {
    let context = &site.scope.context;
    let file = context.program[context.owner].file;
    let fails =
        |span: Span| site.failure.iter().any(|&(own, offset)| own == file && span.contains(offset));
    let statements: Vec<&Stmt> = callable.statements().collect();
    if let Some(clause) = callable
        .clauses
        .iter()
        .find(|clause| clause.kind == ClauseKind::Ensures && fails(clause.span))
    {
        let returned = statements.iter().find_map(|statement| match &statement.kind {
            StmtKind::Return(values) if statement.span.start == site.offset => {
                Some(values.as_slice())
            }
            _ => None,
        });
        let names = callable.results.iter().map(|result| result.name.clone());
        let results: Substitution =
            names.zip(returned.unwrap_or_default().iter().cloned()).collect();
        return callable
            .body
            .as_ref()
            .and(clause.exprs.first())
            .map(|claim| claim.substitute(&results));
    }
    let innermost = statements.into_iter().rfind(|statement| fails(statement.span))?;
    match &innermost.kind {
        StmtKind::Assert(claim) => Some(claim.clone()),
        StmtKind::Calc(lines) => {
            let step = lines.windows(2).find(|step| fails(step[1].expr.span))?;
            Some(make::equal(&step[0].expr, &step[1].expr))
        }
        StmtKind::Forall { clauses, .. } => {
            clauses.iter().find(|clause| fails(clause.span))?.exprs.first().cloned()
        }
        StmtKind::Loop { head, clauses, body } => {
            let claim = clauses
                .iter()
                .find(|clause| clause.kind == ClauseKind::Invariant && fails(clause.span))?
                .exprs
                .first()?;
            let LoopHead::For { variable, from, upwards, .. } = head else {
                return Some(claim.clone());
            };
            let index = Expr::name(&variable.name);
            let value = match body.as_ref().is_some_and(|body| body.span.contains(site.offset)) {
                true if *upwards => make::add(&index, &make::int(1)),
                true => index,
                false => from.clone(),
            };
            Some(claim.substitute(&Substitution::from([(variable.name.clone(), value)])))
        }
        _ => None,
    }
}

/// What a statement assigns, if it does no more than give variables the values of expressions.
fn plain_assignments(context: &Context<'_>, statement: &Stmt) -> Option<Substitution> {
    let is_statement = |value: &Expr| {
        Call::of(context, value).is_some_and(|call| call.callable.kind != CallableKind::Function)
    };
    let all = assignments(statement);
    match &statement.kind {
        StmtKind::Assert(_) => Some(Substitution::new()),
        _ if all.is_empty() || all.iter().any(|(_, value)| is_statement(value)) => None,
        _ => all
            .into_iter()
            .map(|(target, value)| Some((target.as_name()?.to_owned(), value.clone())))
            .collect(),
    }
}

/// What the steps of `path` say of the variables as they are at its end.
fn facts_on(context: &Context<'_>, path: &[Step<'_>]) -> Vec<Expr> {
    let (mut facts, mut changed): (Vec<Expr>, Vec<String>) = (Vec::new(), Vec::new());
    for step in path.iter().rev() {
        let mut own = match step {
            Step::Assumed(fact) => vec![fact.clone()],
            Step::Matched(subject, pattern) => {
                Vec::from_iter(pattern_value(pattern).map(|value| make::equal(subject, &value)))
            }
            Step::Passed(statement) => facts_after(context, statement),
            Step::Looping(Stmt {
                kind:
                    StmtKind::Loop { head: LoopHead::For { variable, from, to, upwards: true }, .. },
                ..
            }) => {
                vec![make::within(from, &Expr::name(&variable.name), to)]
            }
            Step::Looping(_) => Vec::new(),
        };
        own = own.iter().flat_map(Expr::conjuncts).collect();
        own.retain(|fact| !changed.iter().any(|name| fact.mentions(name)));
        facts.extend(own);
        if let Step::Passed(statement) | Step::Looping(statement) = step {
            changed.extend(assigned(statement));
        }
    }
    facts.retain(|fact| is_within(fact, LARGEST_EXPRESSION));
    facts.truncate(MAX_FACTS);
    facts.reverse();
    facts
}

fn facts_after(context: &Context<'_>, statement: &Stmt) -> Vec<Expr> {
    match &statement.kind {
        StmtKind::Assert(fact) | StmtKind::Assume(fact) => vec![fact.clone()],
        StmtKind::Call(call) => {
            let Some(call) =
                Call::of(context, call).filter(|call| call.callable.kind == CallableKind::Lemma)
            else {
                return Vec::new();
            };
            clauses_of(&call.callable.clauses, ClauseKind::Ensures)
                .map(|fact| call.instantiate(context, fact))
                .collect()
        }
        StmtKind::Loop { head: LoopHead::While(guard), clauses, .. } => {
            clauses_of(clauses, ClauseKind::Invariant)
                .cloned()
                .chain(guard.iter().map(make::not))
                .collect()
        }
        StmtKind::Loop { head: LoopHead::For { variable, to, .. }, clauses, .. } => {
            let at_end = Substitution::from([(variable.name.clone(), to.clone())]);
            clauses_of(clauses, ClauseKind::Invariant)
                .map(|fact| fact.substitute(&at_end))
                .collect()
        }
        _ => {
            let targets = assigned(statement);
            let mut all = assignments(statement);
            all.retain(|(_, value)| {
                plain_assignments(context, statement).is_some()
                    && !targets.iter().any(|name| value.mentions(name))
            });
            all.into_iter().map(|(target, value)| Expr::binary(Op::Eq, &target, value)).collect()
        }
    }
}

/// The value that a pattern matches, if it names every part.
fn pattern_value(pattern: &Pattern) -> Option<Expr> {
    match pattern {
        Pattern::Name(variable) => (variable.name != "_").then(|| Expr::name(&variable.name)),
        Pattern::Literal(literal) => Some(literal.clone()),
        Pattern::Constructor(name, parts) => {
            let parts = parts.iter().map(pattern_value).collect::<Option<_>>()?;
            Some(
                if name.is_empty() {
                    ExprKind::Tuple(parts)
                } else {
                    ExprKind::Call(Expr::name(name), parts)
                }
                .into(),
            )
        }
        Pattern::Either(_) => None,
    }
}
