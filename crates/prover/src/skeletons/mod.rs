//! The shapes of proofs. Each strategy is one file, with one function in [`STRATEGIES`].

mod arithmetic;
mod cases;
mod contradiction;
mod every;
mod induction;
mod labels;
mod results;
mod witnesses;

use laurel_core::proof::Sketch;
use laurel_symbolic::unfold::Call;
use laurel_syntax::ast::CallableKind;
use laurel_syntax::{Binding, BindingKind, Context, Expr, ExprKind, Op};

use crate::obligation::Obligation;

/// Each sketch costs a check, so only so many of one strategy are tried.
const MAX_PER_STRATEGY: usize = 5;
/// How many predicates are looked into, one inside the other.
const MAX_UNFOLDINGS: usize = 3;

type Strategy = fn(&Obligation<'_>) -> Vec<Sketch>;

/// The more telling its sign in the goal, the earlier a strategy stands.
const STRATEGIES: [Strategy; 8] = [
    labels::sketches,
    results::sketches,
    arithmetic::sketches,
    witnesses::sketches,
    every::sketches,
    induction::sketches,
    cases::sketches,
    contradiction::sketches,
];

pub(crate) fn sketches(obligation: &Obligation<'_>) -> Vec<Sketch> {
    let mut found: Vec<Sketch> = Vec::new();
    // A statement cannot stand in the body of a function.
    for strategy in STRATEGIES.iter().filter(|_| obligation.callable().body.is_some()) {
        for sketch in strategy(obligation).into_iter().take(MAX_PER_STRATEGY) {
            if found.iter().all(|known| known.body != sketch.body) {
                found.push(Sketch { before: obligation.before, ..sketch });
            }
        }
    }
    found
}

/// The conjuncts of `claims`, with the body of each plain predicate in place of its call.
fn unfolded(context: &Context<'_>, claims: &[Expr]) -> Vec<Expr> {
    let mut conjuncts: Vec<Expr> = claims.iter().flat_map(Expr::conjuncts).collect();
    for _ in 0..MAX_UNFOLDINGS {
        conjuncts = conjuncts
            .iter()
            .flat_map(|claim| body_of(context, claim).unwrap_or(claim.clone()).conjuncts())
            .collect();
    }
    conjuncts
}

/// What a call of a function that is not recursive stands for.
fn body_of(context: &Context<'_>, expr: &Expr) -> Option<Expr> {
    let call = Call::of(context, expr)
        .filter(|call| call.callable.kind == CallableKind::Function && !call.is_opaque())?;
    let body = call.instantiate(context, call.callable.value.as_ref()?);
    let is_recursive = context.program.uses().direct(call.id).contains(&call.id);
    (!is_recursive && !body.descendants().any(|part| matches!(part.kind(), ExprKind::Other(_))))
        .then_some(body)
}

fn quantifier(expr: &Expr, kind: BindingKind) -> Option<&Binding> {
    match expr.kind() {
        ExprKind::Binding(binding) if binding.kind == kind && binding.terms.len() == 1 => {
            Some(binding)
        }
        _ => None,
    }
}

/// The premises of a claim `a ==> b ==> c`, and its conclusion.
fn under_premises(claim: &Expr) -> (Vec<Expr>, Expr) {
    match claim.kind() {
        ExprKind::Binary(Op::Implies, premise, rest)
        | ExprKind::Binary(Op::Explies, rest, premise) => {
            let (more, conclusion) = under_premises(rest);
            ([vec![premise.clone()], more].concat(), conclusion)
        }
        _ => (Vec::new(), claim.clone()),
    }
}

/// What an `exists` says of its variables.
fn property(binding: &Binding) -> Option<Expr> {
    Expr::all(binding.range.iter().chain(&binding.terms).flat_map(Expr::conjuncts))
}

/// `stem`, or that with primes, so that it hides nothing at the place and nothing in the member's body.
fn unused_name(context: &Context<'_>, stem: &str) -> String {
    let (program, member) = (context.program, context.owner);
    let body = program.body(member).unwrap_or_default();
    let is_in_body = |name: &str| {
        program
            .tokens(program[member].file, body)
            .iter()
            .any(|token| &program.text(member)[token.span] == name)
    };
    let mut name = stem.to_owned();
    while context.variable(&name).is_some()
        || program.lookup(member, &name).is_some()
        || is_in_body(&name)
    {
        name.push('\'');
    }
    name
}

/// The word that declares a variable of the proof's own.
fn declarer(obligation: &Obligation<'_>) -> &'static str {
    if obligation.callable().kind == CallableKind::Lemma { "var" } else { "ghost var" }
}
