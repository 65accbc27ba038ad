//! Single small edits, such as another operator, bound or variable, after which every run passes.

use laurel_core::propose::{Amendment, Trouble};
use laurel_core::suspicion::{Breach, Claim, Inquiry};
use laurel_eval::Trials;
use laurel_symbolic::make;
use laurel_syntax::ast::{Callable, CallableKind, LoopHead, Stmt, StmtKind};
use laurel_syntax::{DeclId, Edit, Expr, ExprKind, Literal, Op, Program, Replacement, Scope, Span};

use super::vocabulary::is_predicate;

/// Each candidate has its file parsed again. This many bytes may be, in all.
const PARSING: usize = 1_500_000;
const MAX_REWRITES: usize = 1000;
const MAX_SURVIVORS: usize = 3;

/// Corrections to the invariant or the measure that a run breaks.
pub(super) fn to_clause(trouble: &Trouble<'_>) -> Vec<Amendment> {
    let (program, member) = (trouble.program, trouble.member);
    let (Some(callable), Some(suspicion)) = (program[member].callable(), trouble.suspicion) else {
        return Vec::new();
    };
    let of_loops = callable.statements().flat_map(|statement| match &statement.kind {
        StmtKind::Loop { clauses, .. } => clauses.as_slice(),
        _ => &[],
    });
    let own_measure =
        callable.clauses.iter().filter(|it| it.kind == laurel_syntax::ast::ClauseKind::Decreases);
    let broken = of_loops.filter(|clause| clause.span.covers(suspicion.breach.span));
    let Some(clause) = broken.chain(own_measure).next() else { return Vec::new() };
    let exprs: Vec<&Expr> = clause.exprs.iter().collect();
    let mut found = survivors(trouble, rewrites(program, member, &exprs));
    found.truncate(MAX_SURVIVORS - 1);
    found.push(Amendment::Removal(clause.span));
    found
}

pub(super) fn to_code(trouble: &Trouble<'_>) -> Vec<Amendment> {
    let (program, member) = (trouble.program, trouble.member);
    let Some(callable) = program[member].callable() else { return Vec::new() };
    let mut candidates =
        trouble.suspicion.map(|it| statements(callable, &it.breach)).unwrap_or_default();
    if trouble.suspicion.is_none() && !trouble.inquiry.doubts_termination {
        return to_used_functions(trouble);
    }
    let is_lemma = callable.kind == CallableKind::Lemma;
    if !is_lemma || trouble.suspicion.is_none_or(|it| it.breach.kind != Claim::Postcondition) {
        candidates.extend(rewrites(program, member, &code(callable)));
    }
    // A lemma has no code of its own. It is about that of the functions that it names, less the
    // predicates, which say what is wanted.
    for used in program.uses().direct(member).into_iter().filter(|_| is_lemma) {
        if let Some(value) = program[used].callable().and_then(|it| it.value.as_ref())
            && !is_predicate(&program[used])
            && program[used].file == program[member].file
        {
            candidates.extend(rewrites(program, used, &[value]));
        }
    }
    survivors(trouble, candidates)
}

/// Edits that mend a function which the member uses, and which is itself seen to fail.
fn to_used_functions(trouble: &Trouble<'_>) -> Vec<Amendment> {
    const MAX_FUNCTIONS: usize = 6;
    let program = trouble.program;
    let bodies = program.uses().all(trouble.member).into_iter().filter_map(|id| {
        let is_near = id != trouble.member && program[id].file == program[trouble.member].file;
        Some((id, program[id].callable()?.value.as_ref().filter(|_| is_near)?))
    });
    for (member, body) in bodies.take(MAX_FUNCTIONS) {
        let inquiry = Inquiry { doubts_termination: true, ..Inquiry::default() };
        let own = Trouble { program, member, inquiry, suspicion: None };
        let found = survivors(&own, rewrites(program, member, &[body]));
        if !found.is_empty() {
            return found;
        }
    }
    Vec::new()
}

/// The expressions of a body that are no claims.
fn code(callable: &Callable) -> Vec<&Expr> {
    fn of_statement(statement: &Stmt) -> Vec<&Expr> {
        match &statement.kind {
            StmtKind::Assert(_) | StmtKind::Assume(_) | StmtKind::Calc(_) | StmtKind::Reveal(_) => {
                Vec::new()
            }
            StmtKind::Loop { head: LoopHead::While(guard), .. } => guard.iter().collect(),
            StmtKind::Loop { head: LoopHead::For { from, to, .. }, .. } => vec![from, to],
            StmtKind::Forall { guard, .. } => guard.condition.iter().collect(),
            _ => statement.expressions(),
        }
    }
    callable.value.iter().chain(callable.statements().flat_map(of_statement)).collect()
}

fn survivors(trouble: &Trouble<'_>, candidates: Vec<Amendment>) -> Vec<Amendment> {
    let program = trouble.program;
    let mut trials = Trials::new(program, trouble.member, &trouble.inquiry);
    if !trials.has_failures() {
        return Vec::new();
    }
    let (file, mut found) = (program[trouble.member].file, Vec::new());
    for candidate in candidates.into_iter().take(PARSING / program.text(trouble.member).len()) {
        let replacement = match &candidate {
            Amendment::Rewrite { span, text, .. } => {
                Replacement { file, span: *span, text: text.clone() }
            }
            Amendment::Statement { block, text } => {
                Replacement::insert(file, block.end - 1, format!("\n{text}"))
            }
            _ => continue,
        };
        let Ok(edited) = program.edited(&Edit::from_iter([replacement])) else { continue };
        if edited.files()[file].errors.is_empty() && trials.all_pass_in(&edited) {
            found.push(candidate);
        }
        if found.len() == MAX_SURVIVORS || !trials.can_go_on() {
            break;
        }
    }
    found
}

/// A statement that may have been forgotten: the step of a loop's counter, or an update that a
/// false conjunct spells out.
fn statements(callable: &Callable, breach: &Breach) -> Vec<Amendment> {
    let (Some(body), CallableKind::Method) = (&callable.body, callable.kind) else {
        return Vec::new();
    };
    let written = callable.expressions().chain(callable.statements().flat_map(Stmt::expressions));
    let part = written.flat_map(Expr::descendants).find(|it| it.span == breach.part);
    let mut texts = Vec::new();
    for claim in breach.detail.iter().chain(part).flat_map(Expr::descendants) {
        match claim.kind() {
            ExprKind::Binary(Op::In, member, set) => {
                texts.push(format!("{set} := {set} + {{{member}}};"))
            }
            ExprKind::Binary(Op::Eq, left, right) => {
                texts.extend([format!("{left} := {right};"), format!("{right} := {left};")]);
            }
            ExprKind::Binary(Op::Le, part, whole) => {
                texts.push(format!("{whole} := {whole} + {part};"))
            }
            ExprKind::Name(name) => {
                texts.extend(['+', '-'].map(|sign| format!("{name} := {name} {sign} 1;")))
            }
            _ => {}
        }
    }
    // Outside `old`, a field that has not been updated still has its old value.
    let plain = texts.iter().filter(|text| text.contains("old(")).filter_map(|text| {
        let (target, value) = text.split_once(" := ")?;
        Some(format!("{target} := {}", value.replace(&format!("old({target})"), target)))
    });
    let texts: Vec<String> = plain.chain(texts.iter().cloned()).collect();
    let inner = callable.statements().flat_map(Stmt::blocks).filter(|block| block.braced);
    let blocks = [body].into_iter().chain(inner).take(6);
    let at_end = |block: &laurel_syntax::ast::Block| {
        texts
            .iter()
            .map(|text| Amendment::Statement { block: block.span, text: text.clone() })
            .collect::<Vec<_>>()
    };
    blocks.flat_map(at_end).collect()
}

/// Every small edit to `exprs`, the likelier kinds first.
fn rewrites(program: &Program, target: DeclId, exprs: &[&Expr]) -> Vec<Amendment> {
    let kinds: [Rewriter; 4] = [operators, constants, offsets, variables];
    let mut found = Vec::new();
    for kind in kinds {
        for whole in exprs {
            for part in whole.descendants() {
                if found.len() >= MAX_REWRITES {
                    return found;
                }
                let within = context_of(program, target, whole, part);
                let rewrite = |(span, text)| Amendment::Rewrite { target, within, span, text };
                found.extend(kind(program, target, part).into_iter().map(rewrite));
            }
        }
    }
    found
}

/// The new texts for spans of one expression.
type Rewriter = fn(&Program, DeclId, &Expr) -> Vec<(Span, String)>;

/// The largest statement or expression around `part` that is short enough to quote.
fn context_of(program: &Program, member: DeclId, whole: &Expr, part: &Expr) -> Span {
    const LONGEST: usize = 50;
    let statements = program[member].callable().into_iter().flat_map(Callable::statements);
    let simple = statements.filter(|it| it.blocks().is_empty()).map(|it| it.span);
    let mut around = simple.chain(whole.descendants().map(|it| it.span));
    around.find(|span| span.covers(part.span) && span.len() <= LONGEST).unwrap_or(part.span)
}

fn operators(program: &Program, member: DeclId, expr: &Expr) -> Vec<(Span, String)> {
    let text = program.text(member);
    let ops: Vec<Op> = match expr.kind() {
        ExprKind::Binary(op, ..) => vec![*op],
        ExprKind::Chain(_, links) => links.iter().map(|(op, _)| *op).collect(),
        ExprKind::Not(inner) | ExprKind::Negate(inner) => {
            return vec![(expr.span, text[inner.span].to_owned())];
        }
        _ => return Vec::new(),
    };
    let mut found = Vec::new();
    for (op, pair) in ops.into_iter().zip(expr.children().windows(2)) {
        let others: &[Op] = match op {
            Op::Lt => &[Op::Le, Op::Gt, Op::Ge],
            Op::Le => &[Op::Lt, Op::Ge, Op::Gt],
            Op::Gt => &[Op::Ge, Op::Lt, Op::Le],
            Op::Ge => &[Op::Gt, Op::Le, Op::Lt],
            Op::Eq => &[Op::Ne, Op::Le, Op::Ge],
            Op::Ne => &[Op::Eq, Op::Lt, Op::Gt],
            Op::Add => &[Op::Sub, Op::Mul],
            Op::Sub => &[Op::Add],
            Op::Mul => &[Op::Add, Op::Div],
            Op::Div => &[Op::Mod, Op::Mul],
            Op::Mod => &[Op::Div],
            Op::And => &[Op::Or],
            Op::Or => &[Op::And],
            Op::In => &[Op::NotIn],
            Op::NotIn => &[Op::In],
            _ => &[],
        };
        let (left, right) = (pair[0].span, pair[1].span);
        let [token] =
            program.tokens(program[member].file, Span::new(left.end.min(right.start), right.start))
        else {
            continue;
        };
        found.extend(others.iter().map(|other| (token.span, other.text().to_owned())));
        if matches!(op, Op::Add | Op::Sub | Op::Div) && pair.iter().all(|it| it.height() <= 3) {
            found.push((left.to(right), format!("{} {} {}", &text[right], op.text(), &text[left])));
        }
    }
    found
}

fn constants(_: &Program, _: DeclId, expr: &Expr) -> Vec<(Span, String)> {
    let others = match (expr.kind(), make::as_int(expr)) {
        (ExprKind::Literal(Literal::Bool(truth)), _) => vec![(!truth).to_string()],
        (ExprKind::Literal(_), Some(number)) => {
            [number.saturating_add(1), number - 1].map(|other| other.to_string()).to_vec()
        }
        _ => Vec::new(),
    };
    others.into_iter().map(|text| (expr.span, text)).collect()
}

/// An index or a bound that is off by one.
fn offsets(program: &Program, member: DeclId, expr: &Expr) -> Vec<(Span, String)> {
    let text = program.text(member);
    let numbers = match expr.kind() {
        ExprKind::Binary(Op::Add | Op::Sub, base, offset) if make::as_int(offset).is_some() => {
            return vec![(Span::new(base.span.end, offset.span.end), String::new())];
        }
        ExprKind::Index(..) | ExprKind::Slice(..) | ExprKind::Call(..) => {
            expr.children().split_off(1)
        }
        ExprKind::Size(_) => vec![expr],
        ExprKind::Field(_, name) if name.starts_with("Length") => vec![expr],
        _ => Vec::new(),
    };
    let shifted =
        |it: &Expr| ['-', '+'].map(|sign| (it.span, format!("{} {sign} 1", &text[it.span])));
    numbers.into_iter().filter(|it| make::as_int(it).is_none()).flat_map(shifted).collect()
}

/// Another variable of the same type.
fn variables(program: &Program, member: DeclId, expr: &Expr) -> Vec<(Span, String)> {
    let Some(name) = expr.as_name() else { return Vec::new() };
    let context = Scope::at(program, member, expr.span.start).context;
    let Some(own) = context.variable(name) else { return Vec::new() };
    let others = context.variables.iter().filter(|other| other.ty == own.ty && other.name != name);
    others.take(4).map(|other| (expr.span, other.name.clone())).collect()
}
