//! What moves in a loop or a recursion, and how far it has left to go.

use std::collections::HashSet;

use laurel_symbolic::assignments::assigned;
use laurel_symbolic::make::{add, as_int, field, int, not, size, sub};
use laurel_symbolic::simplify::length;
use laurel_symbolic::sum::minus;
use laurel_symbolic::tidy::denied;
use laurel_syntax::ast::{ClauseKind, Stmt, clauses_of};
use laurel_syntax::{Context, Expr, ExprKind, Op, Symbol, Type};

use crate::invariants::is_field;
use crate::terms::Terms;

const DISTANCE: &str = "This is how far there is still to go, and it shrinks at every step.";
const ITSELF: &str = "This gets smaller at every step, and cannot do so for ever.";
const EITHER: &str = "At every step one of these gets smaller, and the other does not grow.";
const IN_ORDER: &str = "At every step the first gets smaller, or it stays and the second does.";
const PHASES: &str = "A condition counts as smaller when it is false. So each step ends a phase, or gets on within one.";
const MAGNITUDE: &str = "The number may be negative, and what shrinks is its distance from zero.";
const WHOLE: &str = "The parameters are parts of this whole, which is what gets smaller.";
const FOOTPRINT: &str = "Each call works on a part of the objects that its caller works on.";
const CONTENTS: &str = "Each call works on an object that holds less than its caller's does.";
const LAST: &str = "This shrinks as the others in the cycle are called, and the number puts the calls in order where it stays.";

const MAX_MOVING: usize = 96;
const MAX_SINGLE: usize = 8;
const MAX_PHASES: usize = 6;

#[derive(Clone)]
pub(super) struct Measure {
    pub(super) parts: Vec<Expr>,
    pub(super) explanation: &'static str,
}

impl Measure {
    /// With a number after it, which orders the members of a cycle.
    pub(super) fn ranked(&self, rank: usize) -> Self {
        Self { parts: [&self.parts[..], &[int(rank as i128)]].concat(), explanation: LAST }
    }
}

/// For the loop if there is one, and otherwise for the member. The simplest come first.
pub(super) fn all(terms: &Terms<'_>, innermost: Option<&Stmt>) -> Vec<Measure> {
    let context = &terms.context;
    let moving = moving(terms, innermost);
    let mut found = single(terms, innermost);
    let single: Vec<Expr> = found.iter().map(|measure| measure.parts[0].clone()).collect();
    if innermost.is_none() && context.program.uses().cycle(context.owner).len() > 1 {
        let ranked = (0..3).flat_map(|rank| found.iter().map(move |measure| measure.ranked(rank)));
        found.extend(ranked.collect::<Vec<_>>());
    }
    let mut offer = |parts: &[&Expr], explanation| {
        found.push(Measure { parts: parts.iter().copied().cloned().collect(), explanation });
    };
    let is_int = |expr: &Expr| context.type_of(expr).is("int");
    for (index, b) in single.iter().enumerate() {
        let shares = |a: &Expr| moving.iter().any(|name| a.mentions(name) && b.mentions(name));
        for a in single[..index].iter().filter(|a| !shares(a)) {
            offer(&[a, b], IN_ORDER);
            offer(&[b, a], IN_ORDER);
            if is_int(a) && is_int(b) {
                offer(&[&add(a, b)], EITHER);
            }
        }
    }
    let mut measures = single;
    for number in moving.iter().map(Expr::name).filter(is_int).take(MAX_SINGLE / 2) {
        let is_negative = Expr::binary(Op::Lt, &number, &int(0));
        let magnitude =
            ExprKind::If(is_negative, ExprKind::Negate(number.clone()).into(), number).into();
        offer(&[&magnitude], MAGNITUDE);
        measures.push(magnitude);
    }
    let phases = phases(terms, &moving);
    for measure in &measures {
        for phase in &phases {
            offer(&[phase, measure], PHASES);
            offer(&[measure, phase], PHASES);
        }
    }
    found
}

/// The measures that have one part.
pub(super) fn single(terms: &Terms<'_>, innermost: Option<&Stmt>) -> Vec<Measure> {
    let context = &terms.context;
    let moving = moving(terms, innermost);
    let moves = |expr: &Expr| moving.iter().any(|name| expr.mentions(name));
    let mut found: Vec<(Expr, &str)> = Vec::new();
    for (a, b) in comparisons(terms).iter().filter(|condition| moves(condition)).filter_map(sides) {
        let gaps = [minus(b, a), minus(a, b)].into_iter();
        // Nothing that is only taken away from stays above zero.
        found.extend(gaps.filter(|gap| !is_negative(gap)).map(|gap| (gap, DISTANCE)));
    }
    let fixed = || context.variables.iter().filter(|variable| !moving.contains(&variable.name));
    let limits: Vec<Expr> = fixed()
        .flat_map(|variable| match (Expr::name(&variable.name), &variable.ty) {
            (name, ty) if ty.is("seq") || ty.is("array") => vec![length(context, &name)],
            (name, ty) if ty.is("array2") => vec![field(&name, "Length0"), field(&name, "Length1")],
            (name, ty) => Vec::from_iter(ty.is("int").then_some(name)),
        })
        .collect();
    for name in moving.iter().map(Expr::name) {
        let ty = context.type_of(&name);
        if ty.is("int") {
            found.extend(limits.iter().map(|limit| (minus(limit, &name), DISTANCE)));
        } else if ty.is("set") {
            let wholes = fixed().filter(|variable| variable.ty.is("set") && variable.ty.fits(&ty));
            found.extend(wholes.map(|whole| (sub(&Expr::name(&whole.name), &name), DISTANCE)));
        }
        if ty.is("seq") {
            found.push((size(&name), ITSELF));
        } else if ty != Type::Unknown {
            found.push((name, ITSELF));
        }
    }
    found.retain(|(measure, _)| moves(measure));
    found.truncate(4 * MAX_SINGLE);
    if innermost.is_none() {
        let footprints = footprints(context).into_iter().map(|frame| (frame, FOOTPRINT));
        found.splice(
            ..0,
            footprints.chain(contents(terms).into_iter().map(|size| (size, CONTENTS))),
        );
        found.extend(wholes(context).into_iter().map(|whole| (whole, WHOLE)));
    }
    let mut seen = HashSet::new();
    found.retain(|(measure, _)| terms.is_closed(measure) && seen.insert(measure.clone()));
    found.truncate(MAX_SINGLE);
    found
        .into_iter()
        .map(|(measure, explanation)| Measure { parts: vec![measure], explanation })
        .collect()
}

fn moving(terms: &Terms<'_>, innermost: Option<&Stmt>) -> Vec<String> {
    let mut moving = innermost.map_or_else(|| varied(terms), assigned);
    moving.retain(|name| terms.is_closed(&Expr::name(name)));
    moving.truncate(MAX_MOVING);
    moving
}

/// The comparisons of integers that the member itself makes.
fn comparisons(terms: &Terms<'_>) -> Vec<Expr> {
    let is_int = |expr: &Expr| terms.context.type_of(expr).is("int");
    let written =
        terms.iter().filter(|term| term.depth == 0).flat_map(|term| term.expr.conjuncts());
    written
        .filter(|condition| sides(condition).is_some_and(|(a, b)| is_int(a) && is_int(b)))
        .collect()
}

fn sides(condition: &Expr) -> Option<(&Expr, &Expr)> {
    match condition.kind() {
        ExprKind::Binary(op, a, b) if op.is_comparison() => Some((a, b)),
        _ => None,
    }
}

/// Conditions that may hold for a while and then never again: flags, and the signs of numbers.
fn phases(terms: &Terms<'_>, moving: &[String]) -> Vec<Expr> {
    let context = &terms.context;
    let flags = moving.iter().map(Expr::name).filter(|name| context.type_of(name).is("bool"));
    let mut found: Vec<Expr> = flags.flat_map(|flag| [not(&flag), flag]).collect();
    for condition in comparisons(terms) {
        if let ExprKind::Binary(Op::Lt | Op::Le | Op::Gt | Op::Ge, left, _) = condition.kind()
            && left.as_name().is_some_and(|name| moving.iter().any(|own| own == name))
            && terms.is_closed(&condition)
            && !found.contains(&condition)
        {
            found.extend([denied(context, &condition), condition]);
        }
    }
    found.truncate(MAX_PHASES);
    found
}

/// The sets of objects that the member may read or change.
fn footprints(context: &Context<'_>) -> Vec<Expr> {
    let Some(callable) = context.program[context.owner].callable() else { return Vec::new() };
    let frames =
        [ClauseKind::Modifies, ClauseKind::Reads].map(|kind| clauses_of(&callable.clauses, kind));
    frames.into_iter().flatten().filter(|frame| context.type_of(frame).is("set")).cloned().collect()
}

/// The lengths of the sequences that the member's own object holds, and that its clauses speak of.
fn contents(terms: &Terms<'_>) -> Vec<Expr> {
    let context = &terms.context;
    let callable = context.program[context.owner].callable();
    let parts = callable
        .into_iter()
        .flat_map(|callable| callable.expressions())
        .flat_map(Expr::descendants);
    let fields = parts.filter(|part| {
        part.as_name().is_some() && is_field(context, part) && context.type_of(part).is("seq")
    });
    fields.take(2).map(size).collect()
}

/// The values that some constructor makes of a run of the member's parameters.
fn wholes(context: &Context<'_>) -> Vec<Expr> {
    let program = context.program;
    let parameters =
        program[context.owner].callable().map_or(&[][..], |callable| &callable.parameters);
    let names: Vec<Expr> = parameters.iter().map(|parameter| Expr::name(&parameter.name)).collect();
    let mut found = Vec::new();
    for id in names.iter().filter_map(|name| context.declaration(&context.type_of(name))) {
        for (index, constructor) in program[id].constructors().iter().enumerate() {
            let Some(path) = program.path_to(context.owner, Symbol::Constructor(id, index)) else {
                continue;
            };
            let Type::Arrow(wanted, _) = context.type_of(&path) else { continue };
            let fits = |parts: &&[Expr]| {
                parts.iter().zip(&wanted).all(|(part, ty)| context.type_of(part).fits(ty))
            };
            let runs = names.windows(constructor.fields.len().max(1)).filter(fits);
            found.extend(runs.map(|parts| ExprKind::Call(path.clone(), parts.to_vec()).into()));
        }
    }
    found
}

fn is_negative(sum: &Expr) -> bool {
    match sum.kind() {
        ExprKind::Binary(Op::Sub, left, _) => is_negative(left),
        kind => matches!(kind, ExprKind::Negate(_)) || as_int(sum).is_some_and(|value| value < 0),
    }
}

/// The parameters for which some recursive call passes another value, or all if there is no
/// direct call.
fn varied(terms: &Terms<'_>) -> Vec<String> {
    let (program, owner) = (terms.context.program, terms.context.owner);
    let Some(callable) = program[owner].callable() else { return Vec::new() };
    let exprs = callable.value.iter().chain(callable.statements().flat_map(Stmt::expressions));
    let calls: Vec<&Vec<Expr>> = exprs
        .flat_map(Expr::descendants)
        .filter_map(|expr| match expr.kind() {
            ExprKind::Call(callee, arguments)
                if callee.as_name() == Some(&program[owner].item.name) =>
            {
                Some(arguments)
            }
            _ => None,
        })
        .collect();
    let is_passed_on = |index: usize, name: &str| {
        !calls.is_empty()
            && calls
                .iter()
                .all(|arguments| arguments.get(index).and_then(Expr::as_name) == Some(name))
    };
    let parameters = callable.parameters.iter().enumerate();
    parameters
        .filter(|(index, parameter)| !is_passed_on(*index, &parameter.name))
        .map(|(_, parameter)| parameter.name.clone())
        .collect()
}
