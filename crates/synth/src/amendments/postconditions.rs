//! What a member or its callees might promise besides what they do.

use laurel_core::propose::{Amendment, Trouble};
use laurel_core::suspicion::Inquiry;
use laurel_eval::Trials;
use laurel_symbolic::assignments::assigned;
use laurel_symbolic::make;
use laurel_symbolic::well_formed::is_well_typed;
use laurel_syntax::ast::{Callable, CallableKind, ClauseKind, LoopHead, StmtKind, clauses_of};
use laurel_syntax::{Assign, Context, DeclId, Expr, ExprKind, Op, Program};

use super::vocabulary::{
    class_of, is_footprint, is_reference, numbers, object_predicates, own_fields, terms,
};

const MAX_CALLEES: usize = 4;
const MAX_CLAUSES: usize = 10;

pub(super) fn suggest(trouble: &Trouble<'_>) -> Vec<Amendment> {
    let program = trouble.program;
    if let Some(needs) = trouble.suspicion.and_then(|it| it.breach.needs.as_ref()) {
        return to_make_well_formed(program, trouble.member, needs);
    }
    let is_method = |id: &DeclId| {
        let has_code = program[*id]
            .callable()
            .is_some_and(|it| it.kind == CallableKind::Method && it.body.is_some());
        has_code
            && is_called(program, trouble.member, *id)
            && program[*id].file == program[trouble.member].file
    };
    let callees =
        program.uses().direct(trouble.member).into_iter().filter(is_method).take(MAX_CALLEES);
    callees
        .filter_map(|callee| Some(Amendment::Clauses(callee, clauses(program, callee)?)))
        .collect()
}

/// Postconditions of the member's own that may give another what it `needs`.
fn to_make_well_formed(program: &Program, member: DeclId, needs: &Expr) -> Vec<Amendment> {
    let Some(callable) = program[member].callable() else { return Vec::new() };
    let mut trials = Trials::new(program, member, &Inquiry::default());
    let mut candidates = vec![needs.clone()];
    candidates.extend(about_results(&Context::new(program, member), callable));
    candidates.retain(|it| trials.always_ends_with(it));
    candidates.iter().map(|it| Amendment::Clauses(member, vec![format!("ensures {it}")])).collect()
}

/// The graph of uses has the constructor without a name wherever its class is named.
fn is_called(program: &Program, caller: DeclId, callee: DeclId) -> bool {
    if program[callee].item.name != "_ctor" {
        return true;
    }
    let statements = program[caller].callable().into_iter().flat_map(Callable::statements);
    statements.flat_map(|it| it.expressions()).any(|expr| {
        laurel_eval::constructor_of(program, caller, expr).is_some_and(|(_, it)| it == Some(callee))
    })
}

fn clauses(program: &Program, callee: DeclId) -> Option<Vec<String>> {
    let (context, callable) = (Context::new(program, callee), program[callee].callable()?);
    let mut known: Vec<Expr> =
        clauses_of(&callable.clauses, ClauseKind::Ensures).flat_map(Expr::conjuncts).collect();
    let mut trials = Trials::new(program, callee, &Inquiry::default());
    let mut clauses = Vec::new();
    for promise in
        [object_promises(&context), from_loops(callable), about_results(&context, callable)]
            .concat()
    {
        if !known.contains(&promise)
            && is_well_typed(&context, &promise)
            && trials.always_ends_with(&promise)
        {
            clauses.push(format!("ensures {promise}"));
            known.push(promise);
        }
    }
    clauses.truncate(MAX_CLAUSES);
    Some(clauses)
}

/// What a method or a constructor may well promise of objects: that they are valid, which of them
/// are fresh, and what becomes of each field. None of it has been tested.
pub fn object_promises(context: &Context<'_>) -> Vec<Expr> {
    let (program, member) = (context.program, context.owner);
    let Some(callable) = program[member].callable() else { return Vec::new() };
    let is_constructor = program.is_declared_with(member, &["constructor"]);
    let modifies = callable.clauses.iter().any(|clause| clause.kind == ClauseKind::Modifies);
    let fields = if is_constructor || modifies { own_fields(context) } else { Vec::new() };
    let fresh = |term: &Expr| Expr::from(ExprKind::Builtin("fresh".to_owned(), vec![term.clone()]));
    let mut found = Vec::new();

    let required: Vec<Expr> =
        clauses_of(&callable.clauses, ClauseKind::Requires).flat_map(Expr::conjuncts).collect();
    if let Some(class) = program.receiver_of(member).filter(|_| !fields.is_empty()) {
        let is_kept = |it: &Expr| is_constructor || required.contains(it);
        found.extend(object_predicates(context, class, None).into_iter().filter(is_kept));
    }
    for field in &fields {
        if is_footprint(context, field) {
            found.push(fresh(&if is_constructor {
                field.clone()
            } else {
                make::sub(field, &make::old(field))
            }));
        } else if is_constructor && is_reference(context, field) {
            found.push(fresh(field));
        }
    }
    for result in callable.results.iter().filter(|it| is_reference(context, &Expr::name(&it.name)))
    {
        let name = Expr::name(&result.name);
        found.push(fresh(&name));
        found.extend(
            class_of(context, &name)
                .into_iter()
                .flat_map(|it| object_predicates(context, it, Some(&name))),
        );
        found.extend(
            terms(context, [result])
                .iter()
                .filter(|it| is_footprint(context, it) && it.mentions(&result.name))
                .map(fresh),
        );
    }
    let before =
        |value: &Expr| if is_constructor { value.clone() } else { on_entry(value, &fields) };
    found.extend(
        assignments(context, callable)
            .into_iter()
            .map(|(target, value)| make::equal(&target, &before(&value))),
    );
    if !is_constructor {
        let is_variable = |field: &&Expr| {
            let declared = context.reference(field).and_then(|it| it.symbol.decl());
            declared.is_some_and(|id| program.is_declared_with(id, &["var"]))
        };
        found.extend(
            fields.iter().filter(is_variable).map(|field| make::equal(field, &make::old(field))),
        );
    }
    found
}

/// `value` with each of `fields` as it was on entry.
fn on_entry(value: &Expr, fields: &[Expr]) -> Expr {
    let is_field = |expr: &Expr| fields.contains(expr);
    match value.kind() {
        _ if is_field(value) => make::old(value),
        ExprKind::Field(base, _) | ExprKind::Index(base, _)
            if base.descendants().any(is_field)
                && value.free_names().iter().all(|it| is_field(&Expr::name(*it))) =>
        {
            make::old(value)
        }
        _ => value.map(|child| on_entry(child, fields)),
    }
}

/// Each variable or field that the body sets, with a value that it gives it.
fn assignments(context: &Context<'_>, callable: &Callable) -> Vec<(Expr, Expr)> {
    let mut found = Vec::new();
    for statement in callable.statements() {
        let (targets, values) = match &statement.kind {
            StmtKind::Assign { targets, assign: Assign::Value, values } => {
                (targets.clone(), values)
            }
            StmtKind::Return(values) => {
                (callable.results.iter().map(|it| Expr::name(&it.name)).collect(), values)
            }
            _ => continue,
        };
        for (target, value) in targets.into_iter().zip(values) {
            let allocation = value.children().first().map(|inner| inner.kind());
            match (value.kind(), allocation) {
                _ if is_footprint(context, &target) => {}
                (ExprKind::As(..), Some(ExprKind::Builtin(name, parts)))
                    if name.starts_with("new") =>
                {
                    let length = parts
                        .first()
                        .filter(|_| name == "new[]")
                        .and_then(|it| it.children().first().copied());
                    found.extend(
                        length.map(|length| (make::field(&target, "Length"), length.clone())),
                    );
                }
                _ => found.push((target, value.clone())),
            }
        }
    }
    found
}

/// The invariants of the outermost loops, with the counter at its bound.
fn from_loops(callable: &Callable) -> Vec<Expr> {
    let mut found = Vec::new();
    for statement in callable.body.iter().flat_map(|body| &body.statements) {
        let StmtKind::Loop { head, clauses, .. } = &statement.kind else { continue };
        let end = match head {
            LoopHead::For { variable, to, .. } => Some((Expr::name(&variable.name), to.clone())),
            LoopHead::While(guard) => {
                guard.iter().flat_map(Expr::conjuncts).find_map(|it| match it.kind() {
                    ExprKind::Binary(_, counter, bound)
                        if assigned(statement).contains(&counter.to_string()) =>
                    {
                        Some((counter.clone(), bound.clone()))
                    }
                    _ => None,
                })
            }
        };
        let is_result = |name: &str| callable.results.iter().any(|it| it.name == name);
        for invariant in clauses_of(clauses, ClauseKind::Invariant) {
            let at_end = end.as_ref().map(|(counter, bound)| invariant.replace(counter, bound));
            let is_telling = |it: &Expr| {
                it.free_names().into_iter().any(is_result) || it.to_string().contains('[')
            };
            found.extend([invariant.clone()].into_iter().chain(at_end).filter(is_telling));
        }
    }
    found
}

fn about_results(context: &Context<'_>, callable: &Callable) -> Vec<Expr> {
    let results: Vec<Expr> = callable.results.iter().map(|it| Expr::name(&it.name)).collect();
    let mut others = numbers(context, &terms(context, &callable.parameters));
    others.push(make::int(0));
    let mut found = Vec::new();
    for op in [Op::Eq, Op::Lt, Op::Gt, Op::Le, Op::Ge] {
        for result in numbers(context, &results) {
            found.extend(others.iter().map(|other| Expr::binary(op, &result, other)));
        }
    }
    found
}
