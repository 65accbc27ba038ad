//! The assertions of similar lemmas, and the member's other ones, with their variables and functions
//! renamed to fit.

use laurel_core::examples::Example;
use laurel_symbolic::size::is_within;
use laurel_symbolic::unfold::import;
use laurel_syntax::ast::{Callable, StmtKind};
use laurel_syntax::{Context, Expr, ExprKind, Scope, Substitution, Type};

use super::idea::{Idea, Material, Role};
use crate::combinations::combinations;
use crate::terms::{Term, Terms};

/// A larger assertion is too particular to be of use elsewhere, and dear to rename in every way.
const MAX_CLAIM_NODES: usize = 200;

pub(super) fn generate(material: &mut Material<'_, '_>, ideas: &mut Vec<Idea>) {
    for (rank, (example, score)) in (0..).zip(material.examples) {
        // The library's lemmas are alike only in shape, but the author's own share a subject too.
        let distance =
            ((1.0 - score) * 6.0) as u32 + rank / 10 + if example.file.is_some() { 0 } else { 4 };
        for (claim, cost) in adapt(material.terms, example) {
            let explanation =
                "A similar lemma needed this assertion; the names are changed to fit.";
            let role = if example.file.is_some() && cost <= 1 { Role::Mention } else { Role::Fact };
            let cost = distance + cost + 1 + strangeness(material.terms, &claim);
            ideas.push(Idea::new(role, claim, cost, explanation));
        }
    }
}

/// A proof that treats two things alike needs the same step for each.
pub(super) fn siblings(material: &mut Material<'_, '_>, ideas: &mut Vec<Idea>) {
    let terms = material.terms;
    let Context { program, owner, .. } = terms.context;
    let statements = program[owner].callable().into_iter().flat_map(Callable::statements);
    let mut own: Vec<Example<'_>> = statements
        .filter_map(|statement| match &statement.kind {
            StmtKind::Assert(claim) => {
                Some(Example { program, member: owner, span: statement.span, claim, file: None })
            }
            _ => None,
        })
        .collect();
    own.sort_by_cached_key(|example| example.span.start.abs_diff(material.offset));
    for (rank, example) in (0..).zip(own.iter().take(12)) {
        for (claim, cost) in
            adapt(terms, example).into_iter().filter(|(claim, _)| claim != example.claim).take(3)
        {
            let explanation = "The proof takes this step nearby, for other variables.";
            let cost = 3 + rank / 2 + cost.min(2) + novelty(terms, &claim);
            ideas.push(Idea::new(Role::Fact, claim, cost, explanation));
        }
    }
}

/// How many of a claim's applications and slices the proof does not have.
fn novelty(terms: &Terms<'_>, claim: &Expr) -> u32 {
    let is_applied = |part: &&Expr| {
        matches!(part.kind(), ExprKind::Call(..) | ExprKind::Index(..) | ExprKind::Slice(..))
    };
    claim
        .descendants()
        .filter(is_applied)
        .filter(|part| terms.is_closed(part) && !terms.holds(part))
        .count() as u32
}

/// A claim is the less likely to help, the more functions it applies that the proof does not.
fn strangeness(terms: &Terms<'_>, claim: &Expr) -> u32 {
    fn callee(expr: &Expr) -> Option<&Expr> {
        if let ExprKind::Call(callee, _) = expr.kind() { Some(callee) } else { None }
    }
    let is_applied =
        |function: &Expr| terms.iter().any(|term| callee(&term.expr) == Some(function));
    let strange = claim.descendants().filter_map(callee).filter(|function| !is_applied(function));
    2 * strange.take(2).count() as u32
}

fn adapt(terms: &Terms<'_>, example: &Example<'_>) -> Vec<(Expr, u32)> {
    if !is_within(example.claim, MAX_CLAIM_NODES) {
        return Vec::new();
    }
    let (here, there) =
        (&terms.context, Scope::at(example.program, example.member, example.span.start).context);
    let same_program = std::ptr::eq(here.program, there.program);
    let names = example.claim.free_names();
    let (mut renamed, mut lists) = (Vec::new(), Vec::new());
    for name in names.into_iter().filter(|name| *name != "this") {
        let ty = generalise(&there, &there.type_of(&Expr::name(name)));
        let options = match there.variable(name) {
            Some(_) => variables(terms, name, &ty),
            None if matches!(ty, Type::Arrow(..)) => {
                functions(terms, &there, name, &ty, same_program)
            }
            None if same_program => {
                vec![(import(here, example.member, &Expr::name(name), &Substitution::new()), 0)]
            }
            None => vec![(Expr::name(name), 0)],
        };
        renamed.push(name.to_owned());
        lists.push(options);
    }
    let distinct = |values: &[Expr]| {
        values.iter().enumerate().all(|(index, value)| !values[..index].contains(value))
    };
    let fitting = combinations(&lists, 160).into_iter().filter(|(values, _)| distinct(values));
    let renamings = fitting.map(|(values, cost)| {
        (example.claim.substitute(&renamed.iter().cloned().zip(values).collect()), cost)
    });
    let mut claims: Vec<(Expr, u32)> = renamings.collect();
    claims.sort_by_cached_key(|(claim, cost)| cost + 2 * novelty(terms, claim));
    claims.truncate(8);
    claims
}

fn variables(terms: &Terms<'_>, name: &str, ty: &Type) -> Vec<(Expr, u32)> {
    let fitting = terms.iter().filter(|term| {
        term.ty.fits(ty)
            && terms.context.variable(term.expr.as_name().unwrap_or_default()).is_some()
    });
    let others = terms
        .of_type(ty, 4)
        .filter(|term| term.expr.as_name().is_none() && *ty != Type::Unknown)
        .map(|term| (term.expr.clone(), 4));
    let cost = |term: &Term| {
        if term.expr.as_name() == Some(name) { 0 } else { 1 + term.cost / 3 }
    };
    fitting.take(12).map(|term| (term.expr.clone(), cost(term))).chain(others).collect()
}

/// The function itself, or one that plays a part in this proof and has its shape.
fn functions(
    terms: &Terms<'_>,
    there: &Context<'_>,
    name: &str,
    ty: &Type,
    same_program: bool,
) -> Vec<(Expr, u32)> {
    let itself = if same_program {
        import(&terms.context, there.owner, &Expr::name(name), &Substitution::new())
    } else {
        Expr::name(name)
    };
    let mut found: Vec<(Expr, u32)> = Vec::new();
    if terms.is_closed(&itself) {
        found.push((itself, 0));
    }
    for term in terms.iter() {
        if let ExprKind::Call(callee, _) = term.expr.kind()
            && found.len() < 5
            && found.iter().all(|(known, _)| known != callee)
            && matches!(terms.context.type_of(callee), own @ Type::Arrow(..) if own.fits(ty))
        {
            found.push((callee.clone(), 2));
        }
    }
    found
}

/// Forgets what need not be the same: type parameters, and the types of elements.
fn generalise(context: &Context<'_>, ty: &Type) -> Type {
    match ty {
        Type::Named(name, _) if ty.collection().is_some() || ty.is("array") => {
            Type::Named(name.clone(), Vec::new())
        }
        Type::Named(name, _)
            if context.program[context.owner].item.type_parameters.contains(name) =>
        {
            Type::Unknown
        }
        Type::Arrow(parameters, result) => Type::Arrow(
            parameters.iter().map(|parameter| generalise(context, parameter)).collect(),
            Box::new(generalise(context, result)),
        ),
        _ => ty.clone(),
    }
}
