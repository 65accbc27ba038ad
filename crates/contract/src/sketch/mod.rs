//! Contracts without a model.
//!
//! A body is run on symbols (`paths`, `loops`), which gives the exact contract of a path with no
//! loop, and guesses for the rest. Those and the usual claims (`vocabulary`) are thinned out on concrete
//! runs (`select`). Like a hint, a clause from here is only a candidate.

mod claims;
mod loops;
mod member;
mod paths;
mod select;
mod state;
mod trials;
mod values;
mod vocabulary;

use std::collections::HashSet;

use laurel_core::propose::Proposer;
use laurel_eval::{Moment, Runner, result_name};
use laurel_symbolic::make::{equal, implies};
use laurel_symbolic::tidy::{denied, folded};
use laurel_symbolic::well_formed::{guards, is_well_typed};
use laurel_syntax::ast::{Callable, CallableKind, ClauseKind, clauses_of};
use laurel_syntax::{Context, Expr, ExprKind, Literal, Op, Substitution, Variable};
use laurel_synth::{Synthesiser, object_promises};

use self::claims::{facts, tidy};
use self::member::Written;
pub(crate) use self::member::with_result;
use self::state::{Explorer, Notes, Path};
pub(crate) use self::trials::{Case, Fate, Mutant, fates, inputs_between, outcomes_between};
use self::vocabulary::Vocabulary;

const MAX_STATEMENTS: usize = 5000;

/// Clauses that may make a contract, in an order in which each is likely to be well formed.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sketch {
    pub(crate) requires: Vec<Expr>,
    /// What a method modifies or a function reads, if it does not say.
    pub(crate) frame: Vec<Expr>,
    pub(crate) ensures: Vec<Expr>,
}

/// A contract for the member. The clauses that are `offered` by someone else join the candidates.
pub(crate) fn sketch(context: &Context<'_>, offered: &Sketch) -> Sketch {
    let context = &with_result(context);
    let Some(callable) = context.program[context.owner].callable() else {
        return Sketch::default();
    };
    let written = Written::by(context);
    let names = written.names();
    let mut explorer = Explorer {
        context,
        written: &names,
        notes: Notes::default(),
        statements_left: MAX_STATEMENTS,
    };
    let paths = match (&callable.value, &callable.body) {
        (Some(value), _) => {
            explorer.expression(Path::default(), value, result_name(&callable.results[0]))
        }
        (_, Some(body)) => explorer.block(Path::default(), body),
        _ => Vec::new(),
    };
    let notes = explorer.notes;
    let vocabulary = Vocabulary::new(context, callable, &written.arrays);
    let mut runner = Runner::new(context);
    let Some(code) = runner.own_code() else { return Sketch::default() };

    let on_entry = |claims: Vec<Expr>| {
        let mut claims = writable(context, claims);
        claims.retain(|claim| {
            callable.results.iter().all(|result| !claim.mentions(result_name(result)))
        });
        claims
    };
    let mut requires = on_entry(notes.needs.clone());
    let given = |more: &[Expr]| -> Vec<Expr> {
        clauses_of(&callable.clauses, ClauseKind::Requires).chain(more).cloned().collect()
    };
    let inputs = runner.inputs(&given(&requires));
    let (mut good, mut bad) = (Vec::new(), Vec::new());
    for (end, input) in runner.run(&inputs, code).into_iter().zip(inputs) {
        if end.is_ok() { good.push(input) } else { bad.push(input) }
    }
    let candidates =
        [notes.may_need.clone(), vocabulary.usual_needs(&notes.tests), offered.requires.clone()];
    requires.extend(select::preconditions(
        &mut runner,
        on_entry(candidates.concat()),
        &mut good,
        &mut bad,
    ));

    let inputs = runner.inputs(&given(&requires));
    let mut ends: Vec<_> = runner.run(&inputs, code).into_iter().flatten().collect();
    let (mut ensures, mut guesses, cases) = read_paths(context, callable, &paths, &written, &notes);
    if context.program.receiver_of(context.owner).is_some() {
        ensures = [about_object(context, callable, &mut runner, &mut ends), ensures].concat();
    }
    ensures.retain(|claim| ends.iter_mut().all(|end| runner.holds(end, claim) != Some(false)));
    guesses.extend(vocabulary.of_tests(&notes.tests).into_iter().chain(vocabulary.usual_claims()));
    let guesses = [offered.ensures.clone(), renamed(callable, &paths, guesses)].concat();
    let cases = writable(context, vocabulary.cases().into_iter().chain(cases).collect());
    let known: Vec<Expr> =
        clauses_of(&callable.clauses, ClauseKind::Ensures).chain(&ensures).cloned().collect();
    let mut guesses = writable(context, guesses);
    guesses.retain(|guess| is_well_typed(context, guess));
    if ends.is_empty() {
        // Nothing could be run, so Dafny has to do the choosing.
        ensures.extend(writable(context, renamed(callable, &paths, notes.claims)));
    }
    for clause in select::postconditions(&mut runner, &known, guesses, &cases, &mut ends, &names) {
        ensures.extend(with_bounds(context, &vocabulary, clause, &mut |claim| {
            ends.iter_mut().all(|end| runner.holds(end, claim) == Some(true))
        }));
    }
    let unjudged = offered
        .ensures
        .iter()
        .filter(|claim| ends.iter_mut().all(|end| runner.holds(end, claim) != Some(false)));
    ensures.extend(unjudged.cloned());
    Sketch {
        requires: chained(requires),
        frame: frame(context, callable, &written),
        ensures: writable(context, ensures),
    }
}

/// That the object stays valid, and what becomes of its fields, as far as every run bears that out.
fn about_object(
    context: &Context<'_>,
    callable: &Callable,
    runner: &mut Runner<'_>,
    ends: &mut [Moment],
) -> Vec<Expr> {
    let promised: Vec<Expr> =
        clauses_of(&callable.clauses, ClauseKind::Ensures).flat_map(Expr::conjuncts).collect();
    let mut claims = writable(context, object_promises(context));
    claims.retain(|claim| {
        !promised.contains(claim)
            && is_well_typed(context, claim)
            && ends.iter_mut().all(|end| runner.holds(end, claim) == Some(true))
    });
    claims
}

/// What the paths are sure of, what they suggest, and the cases that tell them apart.
fn read_paths(
    context: &Context<'_>,
    callable: &Callable,
    paths: &[Path],
    written: &Written,
    notes: &Notes,
) -> (Vec<Expr>, Vec<Expr>, Vec<Expr>) {
    let results: Vec<Expr> =
        callable.results.iter().map(|result| Expr::name(result_name(result))).collect();
    let places = [&results[..], &written.fields].concat();
    let of = |path: &Path| {
        writable(
            context,
            renamed(
                callable,
                std::slice::from_ref(path),
                facts(context, path, &places, &written.arrays),
            ),
        )
    };
    let all: Vec<Vec<Expr>> = paths.iter().map(of).collect();
    let (mut sure, mut guesses, mut cases) = (Vec::new(), notes.claims.clone(), Vec::new());
    for (path, own) in paths.iter().zip(&all) {
        let premise = Expr::all(path.conditions.iter().cloned());
        for fact in own {
            let is_common = all.iter().all(|other| other.contains(fact));
            // A loop changes neither the length of a new array nor that it is new.
            let is_shape = !path.arrays.is_empty()
                && match fact.kind() {
                    ExprKind::Binary(Op::Eq, left, _) => matches!(left.kind(), ExprKind::Field(..)),
                    other => matches!(other, ExprKind::Builtin(..)),
                };
            match &premise {
                _ if path.is_guess && !is_shape => guesses.push(fact.clone()),
                Some(premise) if !is_common => sure.push(implies(premise, fact)),
                _ => sure.push(fact.clone()),
            }
        }
        if let Some(premise) = &premise {
            cases.extend([premise.clone(), denied(context, premise)]);
        }
        let constants = results.iter().filter_map(|result| {
            Some(equal(
                result,
                path.values
                    .get(&result.to_string())
                    .filter(|value| value.free_names().is_empty())?,
            ))
        });
        cases.extend(
            constants.flat_map(|constant| [folded(&constant), denied(context, &folded(&constant))]),
        );
    }
    // A function's promise about itself would only repeat its body.
    let own_name = &context.program[context.owner].item.name;
    sure.retain(|claim| !claim.mentions(own_name));
    guesses.retain(|claim| !claim.mentions(own_name));
    if paths.iter().all(|path| !path.is_guess) {
        sure.extend(renamed(callable, paths, notes.claims.clone()));
    }
    (writable(context, sure), guesses, cases)
}

/// The claims, and each again with a local variable that ends up as a result called by its name.
fn renamed(callable: &Callable, paths: &[Path], claims: Vec<Expr>) -> Vec<Expr> {
    let mut all = claims.clone();
    for path in paths {
        let local = |result: &Variable| {
            let name = path.values.get(result_name(result))?.as_name()?;
            let is_local = callable
                .parameters
                .iter()
                .chain(&callable.results)
                .all(|variable| variable.name != name);
            is_local.then(|| (name.to_owned(), Expr::name(result_name(result))))
        };
        let renaming: Substitution = callable.results.iter().filter_map(local).collect();
        if !renaming.is_empty() {
            all.extend(claims.iter().map(|claim| claim.substitute(&renaming)));
        }
    }
    all
}

/// The claims that say something and name only what a contract can, each once.
fn writable(context: &Context<'_>, claims: Vec<Expr>) -> Vec<Expr> {
    let is_known = |name: &&str| {
        *name == "this"
            || context.variable(name).is_some()
            || context.program.lookup(context.owner, name).is_some()
    };
    let is_plain = |part: &Expr| {
        !matches!(part.kind(), ExprKind::Other(_) | ExprKind::Proof(..))
            && !matches!(part.kind(), ExprKind::Builtin(word, _) if word.starts_with("new"))
    };
    let says_something = |claim: &Expr| match claim.kind() {
        ExprKind::Binary(Op::Implies, _, last) => {
            *last.kind() != ExprKind::Literal(Literal::Bool(true))
        }
        _ => !claim.free_names().is_empty(),
    };
    let mut seen = HashSet::new();
    let claims = claims.into_iter().map(|claim| folded(&claim));
    claims
        .filter(|claim| {
            says_something(claim)
                && claim.free_names().iter().all(is_known)
                && claim.descendants().all(is_plain)
                && seen.insert(claim.clone())
        })
        .collect()
}

/// A clause, after the bounds that make it well formed.
fn with_bounds(
    context: &Context<'_>,
    vocabulary: &Vocabulary<'_, '_>,
    clause: Expr,
    is_true: &mut dyn FnMut(&Expr) -> bool,
) -> Vec<Expr> {
    let is_quantified =
        clause.descendants().any(|part| matches!(part.kind(), ExprKind::Binding(_)));
    let mut bounds = if is_quantified { vocabulary.bounds(&clause) } else { Vec::new() };
    bounds.extend(guards(context, &clause).iter().map(|guard| tidy(context, guard)));
    bounds.retain(|bound| is_true(bound));
    bounds.into_iter().chain([clause]).collect()
}

/// `0 <= i` and then `i < n` become `0 <= i < n`.
fn chained(mut clauses: Vec<Expr>) -> Vec<Expr> {
    clauses.dedup_by(|second, first| {
        let (
            ExprKind::Binary(Op::Le, low, middle),
            ExprKind::Binary(op @ (Op::Lt | Op::Le), again, high),
        ) = (first.kind(), second.kind())
        else {
            return false;
        };
        let joins = middle == again && middle.as_name().is_some();
        if joins {
            *first =
                ExprKind::Chain(low.clone(), vec![(Op::Le, middle.clone()), (*op, high.clone())])
                    .into();
        }
        joins
    });
    clauses
}

fn frame(context: &Context<'_>, callable: &Callable, written: &Written) -> Vec<Expr> {
    let is_function = callable.kind == CallableKind::Function;
    let kind = if is_function { ClauseKind::Reads } else { ClauseKind::Modifies };
    if clauses_of(&callable.clauses, kind).next().is_some() {
        return Vec::new();
    } else if is_function {
        let mut read = Synthesiser.suggest_frames(context, kind);
        let is_field =
            |part: &Expr| context.reference(part).and_then(|found| found.receiver).is_some();
        read.retain(|frame| {
            frame.as_name() != Some("this")
                || callable.expressions().flat_map(Expr::descendants).any(is_field)
        });
        return writable(context, read);
    }
    let mut modified = written.arrays.clone();
    if !written.fields.is_empty() {
        modified.push(Expr::name("this"));
    }
    modified
}
