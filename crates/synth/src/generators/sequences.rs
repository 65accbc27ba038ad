//! Another way to write a sequence. Dafny can check each of these element by element, but never
//! tries unless asked.

use laurel_symbolic::make::{add, as_int, display, equal, index, int, single, slice};
use laurel_symbolic::simplify::length;
use laurel_symbolic::sum::{minus, plus, shifted};
use laurel_syntax::{Collection, Context, Expr, ExprKind, Op, Type};

use super::idea::{Idea, Material, Role};

pub(super) fn generate(material: &mut Material<'_, '_>, ideas: &mut Vec<Idea>) {
    let (terms, context) = (material.terms, &material.terms.context);
    let integer = Type::simple("int");
    // Splitting at a needless place sets the solver's axioms off on one another, so only places
    // that the proof already indexes or slices at are tried.
    let selections = terms.iter().filter(|term| {
        matches!(term.expr.kind(), ExprKind::Index(..) | ExprKind::Slice(..) | ExprKind::Update(..))
    });
    let used: Vec<&Expr> =
        selections.flat_map(|term| term.expr.children().into_iter().skip(1)).collect();
    let positions = terms
        .of_type(&integer, 60)
        .filter(|term| as_int(&term.expr).is_none() && used.contains(&&term.expr));
    let positions: Vec<_> = positions.take(6).collect();
    for term in terms.iter().filter(|term| term.ty.is("seq") || term.ty.is("array")).take(40) {
        let whole =
            if term.ty.is("array") { slice(&term.expr, None, None) } else { term.expr.clone() };
        let mut offer = |role, other: Expr, extra: u32, explanation| {
            // An equation between two terms that the proof already has is the likeliest to matter.
            let novelty = if terms.holds(&other) { 0 } else { 2 };
            let extra = extra + if matches!(whole.kind(), ExprKind::Call(..)) { 3 } else { 0 };
            ideas.push(Idea::new(
                role,
                equal(&whole, &other),
                term.cost + extra + novelty,
                explanation,
            ));
        };
        for simpler in rewritings(context, &whole) {
            offer(
                Role::Fact,
                simpler,
                0,
                "These are the same sequence, but Dafny compares sequences only when asked to.",
            );
        }
        let Some(range) = Range::of(&whole) else { continue };
        let (first, last) = (range.start(), shifted(&range.end(context), -1));
        let around = |at: &Expr| {
            [range.until(at), single(&index(range.base, at)), range.from(&shifted(at, 1))]
        };
        let ([_, head, tail], [front, back, _]) = (around(&first), around(&last));
        // A split matters where the proof has its parts.
        let strangeness =
            |parts: [&Expr; 2]| parts.into_iter().filter(|part| !terms.holds(part)).count() as u32;
        offer(
            Role::Fact,
            add(&head, &tail),
            2 * strangeness([&tail, &index(range.base, &first)]),
            "The sequence is its first element followed by the rest.",
        );
        offer(
            Role::Fact,
            add(&front, &back),
            2 * strangeness([&front, &index(range.base, &last)]),
            "The sequence is all but its last element, followed by that one.",
        );
        offer(Role::Guess, head, 3, "The sequence has just this one element.");
        for at in positions.iter().filter(|at| at.expr != first && at.expr != range.end(context)) {
            let [before, element, after] = around(&at.expr);
            offer(
                Role::Fact,
                add(&before, &range.from(&at.expr)),
                at.cost + 2 * strangeness([&before, &range.from(&at.expr)]),
                "The sequence is its two parts joined again.",
            );
            let explanation = "The sequence is one element with what comes before and after it.";
            let cost = at.cost + 2 + 2 * strangeness([&before, &after]);
            offer(Role::Fact, add(&add(&before, &element), &after), cost, explanation);
        }
    }
}

/// A sequence as a stretch of another, or of an array.
struct Range<'a> {
    base: &'a Expr,
    from: Option<&'a Expr>,
    to: Option<&'a Expr>,
}

impl<'a> Range<'a> {
    /// `None` for a sequence that is spelled out or put together.
    fn of(sequence: &'a Expr) -> Option<Self> {
        match sequence.kind() {
            ExprKind::Display(..)
            | ExprKind::Literal(_)
            | ExprKind::If(..)
            | ExprKind::Binary(..) => None,
            ExprKind::Slice(base, from, to) => {
                Some(Self { base, from: from.as_ref(), to: to.as_ref() })
            }
            _ => Some(Self { base: sequence, from: None, to: None }),
        }
    }

    fn start(&self) -> Expr {
        self.from.cloned().unwrap_or_else(|| int(0))
    }

    fn end(&self, context: &Context<'_>) -> Expr {
        self.to.cloned().unwrap_or_else(|| length(context, self.base))
    }

    fn until(&self, at: &Expr) -> Expr {
        slice(self.base, self.from, Some(at))
    }

    fn from(&self, at: &Expr) -> Expr {
        slice(self.base, Some(at), self.to)
    }
}

/// Simpler terms that the sequence equals, always or in some case.
fn rewritings(context: &Context<'_>, sequence: &Expr) -> Vec<Expr> {
    let mut found = Vec::new();
    match sequence.kind() {
        ExprKind::Slice(base, from, to) => {
            found.extend(slices_of(context, base, from.as_ref(), to.as_ref()));
            if from.is_some() || to.is_some() {
                found.push(if context.type_of(base).is("array") {
                    slice(base, None, None)
                } else {
                    base.clone()
                });
                found.push(display(Collection::Seq, []));
            }
            if from.is_some() && to.is_some() {
                found.extend([slice(base, None, to.as_ref()), slice(base, from.as_ref(), None)]);
            }
        }
        ExprKind::Binary(Op::Add, left, right) => {
            if let ExprKind::Binary(Op::Add, first, second) = left.kind() {
                found.push(add(first, &add(second, right)));
            }
            if let ExprKind::Binary(Op::Add, second, third) = right.kind() {
                found.push(add(&add(left, second), third));
            }
            found.extend([right.clone(), left.clone()]);
            if let Some(range) = Range::of(left) {
                let (first, second) = (range.start(), shifted(&range.start(), 1));
                found.push(add(
                    &single(&index(range.base, &first)),
                    &add(&range.from(&second), right),
                ));
            }
            if let (Some(a), Some(b)) = (Range::of(left), Range::of(right))
                && a.base == b.base
            {
                found.push(slice(a.base, a.from, b.to));
            }
        }
        ExprKind::Update(base, at, value) => {
            found.push(add(
                &add(&slice(base, None, Some(at)), &single(value)),
                &slice(base, Some(&shifted(at, 1)), None),
            ));
            found.push(base.clone());
        }
        _ => {}
    }
    found
}

/// `base[from..to]`, with the slicing moved inside `base`.
fn slices_of(
    context: &Context<'_>,
    base: &Expr,
    from: Option<&Expr>,
    to: Option<&Expr>,
) -> Vec<Expr> {
    match base.kind() {
        ExprKind::Slice(inner, start, end) => {
            let moved =
                |at: &Expr| start.as_ref().map_or_else(|| at.clone(), |start| plus(start, at));
            vec![slice(
                inner,
                from.map(moved).or(start.clone()).as_ref(),
                to.map(moved).or(end.clone()).as_ref(),
            )]
        }
        ExprKind::Binary(Op::Add, left, right) => {
            let moved = |at: &Expr| minus(at, &length(context, left));
            let part = |of: &Expr, from: Option<&Expr>, to: Option<&Expr>| match (
                from.and_then(as_int),
                to,
            ) {
                (Some(0), None) => of.clone(),
                _ if from.is_none() && to.is_none() => of.clone(),
                _ => slice(of, from, to),
            };
            let (in_right, end_in_right) = (from.map(moved), to.map(moved));
            let mut found =
                vec![add(&part(left, from, None), &part(right, None, end_in_right.as_ref()))];
            match (from, to) {
                (Some(_), None) => found.insert(0, part(right, in_right.as_ref(), None)),
                (None, Some(_)) if end_in_right.as_ref().and_then(as_int) == Some(0) => {
                    return vec![left.clone()];
                }
                _ => found.push(part(left, from, to)),
            }
            found
        }
        ExprKind::Update(inner, at, value) => {
            let moved = from.map_or_else(|| at.clone(), |from| minus(at, from));
            vec![
                slice(inner, from, to),
                ExprKind::Update(slice(inner, from, to), moved, value.clone()).into(),
            ]
        }
        _ => Vec::new(),
    }
}
