//! The usual facts of multiplication, division and remainder. The solver proves each of them when it
//! stands alone as a small lemma, and is apt to lose its way on it among other facts.

use laurel_core::proof::{Lemma, Sketch, Step, read_lemmas};
use laurel_symbolic::make::{self, as_int};
use laurel_syntax::{Context, Expr, ExprKind, Op, Substitution, parse_expression};

use super::claims::unfolded;
use crate::declare::lemma_name;
use crate::obligation::{Obligation, is_in_scope};

const FACTS: &str = include_str!("arithmetic.dfy");
/// How many instances go into one sketch.
const MAX_INSTANCES: usize = 8;

/// A lemma of [`FACTS`], and its arguments.
type Instance = (&'static str, Vec<Expr>);

pub(super) fn sketches(obligation: &Obligation<'_>) -> Vec<Sketch> {
    let context = &obligation.context;
    let claims = unfolded(context, &obligation.claims);
    let facts = unfolded(context, &obligation.facts);
    let mut terms: Vec<&Expr> = Vec::new();
    for term in claims.iter().chain(&facts).flat_map(Expr::descendants) {
        if operands(term).is_some()
            && !terms.contains(&term)
            && context.type_of(term).is("int")
            && is_in_scope(context, term)
        {
            terms.push(term);
        }
    }
    let is_about_them = terms
        .iter()
        .any(|term| claims.iter().any(|claim| claim.descendants().any(|part| part == *term)));
    let mut instances: Vec<Instance> = terms.iter().flat_map(|term| of_division(term)).collect();
    for (index, one) in terms.iter().enumerate() {
        instances.extend(terms[..index].iter().flat_map(|other| of_two(one, other)));
    }
    instances.extend(terms.iter().flat_map(|term| of_product(term)));
    instances.dedup();
    instances.truncate(MAX_INSTANCES);
    Vec::from_iter(sketch(context, instances).filter(|_| is_about_them))
}

/// Of a product, quotient or remainder that is not linear.
fn operands(term: &Expr) -> Option<(Op, &Expr, &Expr)> {
    match term.kind() {
        ExprKind::Binary(Op::Mul, left, _) if as_int(left).is_some() => None,
        ExprKind::Binary(op @ (Op::Mul | Op::Div | Op::Mod), left, right)
            if as_int(right).is_none() =>
        {
            Some((*op, left, right))
        }
        _ => None,
    }
}

fn of_product(term: &Expr) -> Vec<Instance> {
    let Some((Op::Mul, left, right)) = operands(term) else { return Vec::new() };
    vec![
        ("ProductIsAtLeastItsFactor", vec![left.clone(), right.clone()]),
        ("ProductIsAtLeastItsFactor", vec![right.clone(), left.clone()]),
    ]
}

fn of_division(term: &Expr) -> Vec<Instance> {
    let Some((Op::Div | Op::Mod, dividend, divisor)) = operands(term) else { return Vec::new() };
    // How many times the divisor plainly goes into a term.
    let multiple = |term: &Expr| match term.kind() {
        _ if term == divisor => Some(make::int(1)),
        ExprKind::Binary(Op::Mul, left, right) if right == divisor => Some(left.clone()),
        ExprKind::Binary(Op::Mul, left, right) if left == divisor => Some(right.clone()),
        _ => None,
    };
    let added =
        |times: Expr, rest: &Expr| ("AddingAMultiple", vec![rest.clone(), times, divisor.clone()]);
    let unique = |quotient: Expr, rest: Expr| {
        ("DivisionIsUnique", vec![dividend.clone(), divisor.clone(), quotient, rest])
    };
    match dividend.kind() {
        _ if multiple(dividend).is_some() => {
            Vec::from_iter(multiple(dividend).map(|times| unique(times, make::int(0))))
        }
        ExprKind::Binary(Op::Add, left, right) => match (multiple(left), multiple(right)) {
            (Some(times), _) => vec![unique(times.clone(), right.clone()), added(times, right)],
            (_, Some(times)) => vec![unique(times.clone(), left.clone()), added(times, left)],
            (None, None) => {
                vec![("RemainderOfSum", vec![left.clone(), right.clone(), divisor.clone()])]
            }
        },
        ExprKind::Binary(Op::Sub, left, right) => Vec::from_iter(multiple(right).map(|times| {
            added(
                make::as_int(&times)
                    .map_or_else(|| ExprKind::Negate(times).into(), |known| make::int(-known)),
                left,
            )
        })),
        ExprKind::Binary(Op::Mul, left, right) => {
            vec![("RemainderOfProduct", vec![left.clone(), right.clone(), divisor.clone()])]
        }
        _ => vec![unique(make::int(0), dividend.clone())],
    }
}

/// Two products with a factor in common, or two quotients by one divisor, are ordered as the rest are.
fn of_two(one: &Expr, other: &Expr) -> Vec<Instance> {
    let both_ways = |name, a: &Expr, b: &Expr, common: &Expr| {
        vec![
            (name, vec![a.clone(), b.clone(), common.clone()]),
            (name, vec![b.clone(), a.clone(), common.clone()]),
        ]
    };
    match (operands(one), operands(other)) {
        (Some((Op::Div, a, by)), Some((Op::Div, b, common))) if by == common => {
            both_ways("DivisionKeepsOrder", a, b, common)
        }
        (Some((Op::Mul, a, b)), Some((Op::Mul, c, d))) => {
            let choices = [(a, b, c, d), (a, b, d, c), (b, a, c, d), (b, a, d, c)];
            match choices.into_iter().find(|(_, common, _, same)| common == same) {
                Some((a, common, b, _)) => both_ways("MultiplicationKeepsOrder", a, b, common),
                None => [
                    both_ways("MultiplicationKeepsOrder", a, c, b),
                    both_ways("MultiplicationKeepsOrder", b, d, c),
                    both_ways("MultiplicationKeepsOrder", b, d, a),
                    both_ways("MultiplicationKeepsOrder", a, c, d),
                ]
                .concat(),
            }
        }
        _ => Vec::new(),
    }
}

fn sketch(context: &Context<'_>, instances: Vec<Instance>) -> Option<Sketch> {
    let (program, member) = (context.program, context.owner);
    // The lemmas call one another, so they are renamed in the text.
    let names: Vec<(String, String)> = read_lemmas(FACTS)?
        .into_iter()
        .map(|lemma| (lemma_name(program, member, &lemma.name, |_| false), lemma.name))
        .collect();
    let text = names.iter().fold(FACTS.to_owned(), |text, (new, old)| {
        text.replace(&format!("{old}("), &format!("{new}("))
    });
    let mut lemmas = read_lemmas(&text)?;
    let mut steps = Vec::new();
    for (name, arguments) in instances {
        steps.push(guarded_call(
            &lemmas[names.iter().position(|(_, old)| old == name)?],
            arguments,
        )?);
    }
    for lemma in &mut lemmas {
        lemma.is_static = program[program[member].parent].is_type();
        lemma.explanation =
            "The solver proves this fact of arithmetic when nothing else distracts it.".to_owned();
    }
    let approach = "Products and quotients of variables are hard for the solver, so give it the facts about them one by one.";
    let mut sketch = Sketch { lemmas, ..Sketch::new("arithmetic", approach, steps) };
    sketch.drop_unused_lemmas();
    (!sketch.body.steps.is_empty()).then_some(sketch)
}

/// The call, under the lemma's precondition, so that an instance that does not apply does no harm.
fn guarded_call(lemma: &Lemma, arguments: Vec<Expr>) -> Option<Step> {
    let parameters = lemma
        .signature
        .trim_matches(['(', ')'])
        .split(", ")
        .filter_map(|parameter| parameter.split(':').next());
    let values: Substitution =
        parameters.map(str::to_owned).zip(arguments.iter().cloned()).collect();
    let clauses = |keyword: &str| {
        let own = lemma
            .clauses
            .iter()
            .filter_map(|clause| parse_expression(clause.strip_prefix(keyword)?).ok());
        Expr::all(own.map(|clause| clause.substitute(&values)))
    };
    let why = format!("This gives `{}`.", clauses("ensures ")?);
    let call = Step::call(&Expr::name(&lemma.name), arguments, &why);
    Some(Step::split(clauses("requires ")?, None, [vec![call], Vec::new()], why))
}
