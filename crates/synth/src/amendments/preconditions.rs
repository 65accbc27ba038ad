//! Preconditions that rule out the inputs on which a member fails, and as few others as can be.

use laurel_core::propose::{Amendment, Trouble};
use laurel_core::suspicion::Breach;
use laurel_eval::Trials;
use laurel_symbolic::make;
use laurel_symbolic::tidy::unused;
use laurel_symbolic::well_formed::{guards, is_well_typed};
use laurel_syntax::ast::{Callable, ClauseKind, clauses_of};
use laurel_syntax::{
    BindingKind, Context, Expr, ExprKind, Literal, Op, Scope, Span, Step, Substitution, Type,
    Variable,
};

use super::vocabulary::{
    is_footprint, is_predicate, is_reference, numbers, object_predicates, terms,
};

const MAX_CANDIDATES: usize = 600;
const MAX_CLAUSES: usize = 3;

/// A condition, with how it sorts the runs.
struct Tried {
    condition: Expr,
    /// For each run that fails, whether the condition rules it out.
    excludes: Vec<bool>,
    /// For each run that passes, whether it is still allowed.
    keeps: Vec<bool>,
}

pub(super) fn suggest(trouble: &Trouble<'_>) -> Vec<Amendment> {
    let Trouble { program, member, .. } = *trouble;
    let (Some(callable), Some(suspicion)) = (program[member].callable(), trouble.suspicion) else {
        return Vec::new();
    };
    let (context, breach) = (Context::new(program, member), &suspicion.breach);
    if let Some(amendment) = for_lambda(trouble, callable, breach) {
        return vec![amendment];
    }
    let mut trials = Trials::new(program, member, &trouble.inquiry);
    let mut candidates = needed(&context, callable, breach);
    candidates.extend(usual(&context, callable));
    let mut tried: Vec<Tried> = Vec::new();
    for condition in
        candidates.into_iter().filter(|it| is_well_typed(&context, it)).take(MAX_CANDIDATES)
    {
        let [failing, passing] = trials.on_inputs(&condition);
        let excludes: Vec<bool> = failing.iter().map(|truth| *truth == Some(false)).collect();
        let keeps: Vec<bool> = passing.iter().map(|truth| *truth == Some(true)).collect();
        // One that leaves few inputs hides a fault. What code or a parameter needs may leave fewer.
        let is_needed = breach.needs.is_some() || suspicion.inputs.aliases.is_some();
        let least = (keeps.len() * if is_needed { 3 } else { 9 } / 10).max(1);
        if excludes.contains(&true)
            && count(&keeps) >= least
            && tried.iter().all(|it| it.condition != condition)
        {
            tried.push(Tried { condition, excludes, keeps });
        }
    }
    tried.sort_by_cached_key(|it| it.keeps.len() - count(&it.keeps));
    let singles = tried.iter().filter(|it| !it.excludes.contains(&false)).map(|it| vec![it]);
    let mut choices: Vec<Vec<&Tried>> = singles.take(MAX_CLAUSES).chain(cover(&tried)).collect();
    choices.sort_by_cached_key(|choice| {
        (0..choice[0].keeps.len()).filter(|run| choice.iter().any(|it| !it.keeps[*run])).count()
    });
    let clauses = |choice: Vec<&Tried>| {
        choice.iter().map(|it| format!("requires {}", it.condition)).collect()
    };
    choices.into_iter().map(|choice| Amendment::Clauses(member, clauses(choice))).collect()
}

fn count(truths: &[bool]) -> usize {
    truths.iter().filter(|truth| **truth).count()
}

/// Two or three conditions that together rule out every failure. `tried` has the weakest first.
fn cover(tried: &[Tried]) -> Option<Vec<&Tried>> {
    let mut left = vec![true; tried.first()?.excludes.len()];
    let mut chosen = Vec::new();
    while left.contains(&true) && chosen.len() < MAX_CLAUSES {
        let gain = |it: &Tried| {
            it.excludes.iter().zip(&left).filter(|(excludes, left)| **excludes && **left).count()
        };
        let useful = tried.iter().filter(|it| gain(it) > 0);
        let best =
            useful.min_by_key(|it| (it.keeps.len() - count(&it.keeps), left.len() - gain(it)))?;
        left.iter_mut().zip(&best.excludes).for_each(|(left, excludes)| *left &= !excludes);
        chosen.push(best);
    }
    (chosen.len() > 1 && !left.contains(&true)).then_some(chosen)
}

/// If the breach is in the body of a lambda, a `requires` for that.
fn for_lambda(trouble: &Trouble<'_>, callable: &Callable, breach: &Breach) -> Option<Amendment> {
    let written =
        callable.expressions().chain(callable.statements().flat_map(|it| it.expressions()));
    let (within, body) =
        written.flat_map(Expr::descendants).find_map(|expr| match expr.kind() {
            ExprKind::Binding(it)
                if it.kind == BindingKind::Lambda && it.terms[0].span.covers(breach.part) =>
            {
                Some((expr.span, &it.terms[0]))
            }
            _ => None,
        })?;
    let (program, target) = (trouble.program, trouble.member);
    let inside = Scope::at(program, target, body.span.start).context;
    let condition = Expr::all(guards(&inside, body)).or(breach.needs.clone())?;
    let arrow =
        program.tokens(program[target].file, Span::new(within.start, body.span.start)).last()?;
    let (span, text) = (Span::empty(arrow.span.start), format!("requires {condition} "));
    Some(Amendment::Rewrite { target, within, span, text })
}

/// What the ill-formed text needs: as it is, where it is reached, and for every index.
fn needed(context: &Context<'_>, callable: &Callable, breach: &Breach) -> Vec<Expr> {
    let Some(needs) = &breach.needs else { return Vec::new() };
    let mut found = vec![needs.clone()];
    let written =
        callable.expressions().chain(callable.statements().flat_map(|it| it.expressions()));
    for whole in written.filter(|whole| whole.span == breach.span) {
        found.extend(guards(context, whole));
    }
    let required: Vec<&Expr> = clauses_of(&callable.clauses, ClauseKind::Requires).collect();
    let branches = Scope::at(context.program, context.owner, breach.part.start).path.into_iter();
    let branches = branches.filter_map(|step| match step {
        Step::Assumed(condition) if !required.contains(&&condition) => Some(condition),
        _ => None,
    });
    found.extend(Expr::all(branches).map(|reached| make::implies(&reached, needs)));
    for part in needs.descendants() {
        if let ExprKind::Index(base, at) = part.kind()
            && let Some(index) = at[0].as_name()
        {
            let body =
                |k: &Expr| needs.substitute(&Substitution::from([(index.to_owned(), k.clone())]));
            found.extend(for_each_index(context, base, &body));
        }
    }
    found
}

fn for_each_index(
    context: &Context<'_>,
    list: &Expr,
    body: &dyn Fn(&Expr) -> Expr,
) -> Option<Expr> {
    let name = unused(context, |_| false)?;
    let (index, length) = (Expr::name(name), numbers(context, std::slice::from_ref(list)).pop()?);
    let claim = make::implies(&make::within(&make::int(0), &index, &length), &body(&index));
    let variable = Variable { name: name.to_owned(), ty: Type::Unknown };
    Some(make::quantified(BindingKind::Forall, vec![variable], claim))
}

/// What preconditions commonly say.
fn usual(context: &Context<'_>, callable: &Callable) -> Vec<Expr> {
    let program = context.program;
    let terms = terms(context, &callable.parameters);
    let mut found = Vec::new();
    if let Some(ty) = program.receiver_of(context.owner) {
        found.extend(object_predicates(context, ty, None));
    }
    let neighbours =
        program.members(program[context.owner].parent).filter_map(|decl| decl.callable());
    let theirs = neighbours.flat_map(|it| clauses_of(&it.clauses, ClauseKind::Requires));
    found.extend(theirs.filter(|it| it.conjuncts().len() <= 2).take(60).cloned());
    for term in &terms {
        found.extend(about_one(context, term));
        for other in terms.iter().filter(|other| *other != term) {
            found.extend(about_two(context, term, other));
        }
    }
    let numbers = numbers(context, &terms);
    for (index, number) in numbers.iter().enumerate() {
        let bounds = [(Op::Ge, 0), (Op::Gt, 0), (Op::Ne, 0), (Op::Gt, 1), (Op::Gt, 2)];
        found.extend(bounds.map(|(op, bound)| Expr::binary(op, number, &make::int(bound))));
        for other in &numbers[index + 1..] {
            found.extend([Op::Lt, Op::Le, Op::Ne].map(|op| Expr::binary(op, number, other)));
            // That two numbers be equal would mostly leave the member nothing to do.
            if !terms.contains(number) || !terms.contains(other) {
                found.push(make::equal(number, other));
            }
            found.extend([Op::Lt, Op::Le].map(|op| Expr::binary(op, other, number)));
        }
    }
    found
}

fn about_one(context: &Context<'_>, term: &Expr) -> Vec<Expr> {
    let (program, ty) = (context.program, context.type_of(term));
    let mut found = Vec::new();
    if is_reference(context, term) {
        found.push(Expr::binary(Op::Ne, term, &ExprKind::Literal(Literal::Null).into()));
        found.push(Expr::binary(Op::Ne, term, &Expr::name("this")));
    }
    if let Some(id) = context.declaration(&ty) {
        found.extend(object_predicates(context, id, Some(term)));
        let tests =
            program[id].constructors().iter().map(|it| make::field(term, format!("{}?", it.name)));
        found.extend(tests.flat_map(|test| [test.clone(), make::not(&test)]));
    }
    let arguments = [Some(term.clone()), ty.is("array").then(|| make::slice(term, None, None))];
    for predicate in
        program.members(program.module_of(context.owner)).filter(|it| is_predicate(it)).take(30)
    {
        let call = |argument: &Expr| {
            ExprKind::Call(Expr::name(&predicate.item.name), vec![argument.clone()]).into()
        };
        found.extend(
            arguments.iter().flatten().map(call).filter(|call| is_well_typed(context, call)),
        );
    }
    if (ty.is("seq") || ty.is("array")) && ty.argument(0).is("int") {
        for op in [Op::Ge, Op::Gt] {
            found.extend(for_each_index(context, term, &|k| {
                Expr::binary(op, &make::index(term, k), &make::int(0))
            }));
        }
    }
    found
}

fn about_two(context: &Context<'_>, one: &Expr, other: &Expr) -> Vec<Expr> {
    let (ty, others) = (context.type_of(one), context.type_of(other));
    let ops: &[Op] = if is_reference(context, one) && is_footprint(context, other) {
        &[Op::NotIn]
    } else if others.collection().is_some() && others.argument(0) == ty {
        &[Op::In, Op::NotIn]
    } else if ty == others && ty.is("set") {
        &[Op::Disjoint, Op::Le]
    } else if ty == others && is_reference(context, one) {
        &[Op::Ne]
    } else {
        &[]
    };
    ops.iter().map(|op| Expr::binary(*op, one, other)).collect()
}
