//! Guesses at what a loop achieves, from one pass through its body.

use laurel_syntax::ast::{Block, LoopHead, Stmt, StmtKind};
use laurel_syntax::{Context, Expr, ExprKind, Op, Substitution};

use super::claims::{Range, old, tidy};
use super::paths::{End, Explorer, Path, Write};
use super::values::place;
use crate::invariants::tidy::{denied, unused};
use crate::make::{as_int, equal, field, implies, index, int, minus, plus, shifted};
use crate::measures::assigned;

/// A variable that changes by the same amount in every pass.
struct Pace {
    name: String,
    start: Expr,
    step: Expr,
}

impl Explorer<'_, '_> {
    /// A range with a counter that is not yet in use.
    pub(super) fn range(&self, path: &Path, low: Expr, high: Expr) -> Range {
        let name = unused(self.context, |name| {
            path.ranges.iter().any(|it| it.name == name) || path.values.contains_key(name)
        });
        Range { name: name.unwrap_or("k''"), low, high }
    }

    /// The path past a loop, and those that return from inside it.
    pub(super) fn summarise(
        &mut self,
        entry: Path,
        context: &Context<'_>,
        statement: &Stmt,
    ) -> Vec<Path> {
        let StmtKind::Loop { head, body: Some(body), .. } = &statement.kind else {
            return vec![entry];
        };
        let changed = assigned(statement);
        let mut after = Path { is_guess: true, ..entry.clone() };
        after.values.extend(changed.iter().map(|name| (name.clone(), Expr::name(name))));
        let mut paces = self.paces(&entry, &after, &changed, body);

        let guard = match head {
            LoopHead::While(guard) => guard.iter().flat_map(Expr::conjuncts).collect(),
            LoopHead::For { variable, from, to, upwards } => {
                [from, to].into_iter().for_each(|it| self.need_safe(&entry, context, it));
                let (low, high) = if *upwards { (from, to) } else { (to, from) };
                self.need(&entry, &self.value(&entry, &Expr::binary(Op::Le, low, high)));
                let start = shifted(&self.value(&entry, from), -i128::from(!upwards));
                paces.insert(
                    0,
                    Pace {
                        name: variable.name.clone(),
                        start,
                        step: int(if *upwards { 1 } else { -1 }),
                    },
                );
                after.values.insert(variable.name.clone(), Expr::name(&variable.name));
                vec![Expr::binary(
                    if *upwards { Op::Lt } else { Op::Ge },
                    &Expr::name(&variable.name),
                    to,
                )]
            }
        };
        let tests: Vec<Expr> = guard.iter().map(|it| self.value(&after, it)).collect();
        let counted = paces
            .iter()
            .find_map(|pace| Some((pace, tests.iter().find_map(|it| span(pace, it, &changed))?)));
        let counter = counted
            .as_ref()
            .map(|(pace, _)| *pace)
            .or(paces.iter().find(|it| as_int(&it.step) == Some(1)));
        self.note_relations(context, &paces, &tests);

        let mut inside = Path { conditions: Vec::new(), writes: Vec::new(), ..after.clone() };
        if let Some(counter) = counter {
            let (low, high) = counted
                .as_ref()
                .map_or((counter.start.clone(), Expr::name(super::paths::UNKNOWN)), |(_, span)| {
                    span.clone()
                });
            let range = self.range(&after, low, high);
            let passes = times(&minus(&range.counter(), &counter.start), &counter.step);
            inside.values.extend(
                paces
                    .iter()
                    .map(|it| (it.name.clone(), plus(&it.start, &times(&passes, &it.step)))),
            );
            self.notes
                .may_need
                .push(tidy(self.context, &Expr::binary(Op::Le, &range.low, &range.high)));
            self.note_totals(&paces, &range);
            inside.ranges.push(range);
            self.note_sums(&entry, &inside, &changed, body);
        }
        for part in &guard {
            self.need_safe(&inside, context, part);
            let test = self.value(&inside, part);
            self.notes.tests.push((inside.ranges.clone(), test));
        }
        let passes = self.block(inside.clone(), body);
        self.note_writes(&inside.ranges, &passes);

        let is_left_early = guard.len() > 1 || passes.iter().any(|it| it.end == Some(End::Break));
        if let Some((pace, (low, high))) = counted.filter(|_| !is_left_early) {
            let last = if as_int(&pace.step) == Some(1) { high } else { shifted(&low, -1) };
            // A result keeps its name, which is what the guesses speak of.
            if self.context.variable(&pace.name).is_none() {
                after.values.insert(pace.name.clone(), last);
            }
        }
        let returns = passes.into_iter().filter(|it| it.end == Some(End::Return));
        returns.map(|it| Path { writes: Vec::new(), ..it }).chain([after]).collect()
    }

    /// One pass with nothing noted, as the paths that go on to the next.
    fn rehearse(&mut self, from: &Path, body: &Block) -> Vec<Path> {
        let notes = std::mem::take(&mut self.notes);
        let mut passes = self.block(from.clone(), body);
        self.notes = notes;
        passes.retain(|it| matches!(it.end, None | Some(End::Continue)));
        passes
    }

    fn paces(&mut self, entry: &Path, open: &Path, changed: &[String], body: &Block) -> Vec<Pace> {
        let passes = self.rehearse(open, body);
        let pace = |name: &String| {
            let mut steps = passes.iter().map(|pass| minus(&pass.values[name], &Expr::name(name)));
            let step = steps.next().filter(|first| {
                changed.iter().all(|it| !first.mentions(it)) && as_int(first) != Some(0)
            })?;
            let is_number = !step
                .descendants()
                .any(|it| matches!(it.kind(), ExprKind::Display(..) | ExprKind::Index(..)));
            (is_number && steps.all(|it| it == step)).then(|| Pace {
                name: name.clone(),
                start: self.value(entry, &Expr::name(name)),
                step,
            })
        };
        changed.iter().filter_map(pace).collect()
    }

    /// The guard has just become false, and variables that keep pace stay in proportion.
    fn note_relations(&mut self, context: &Context<'_>, paces: &[Pace], tests: &[Expr]) {
        let back = |it: &Pace| (it.name.clone(), minus(&Expr::name(&it.name), &it.step));
        let earlier: Substitution = paces.iter().map(back).collect();
        for test in tests {
            self.notes
                .claims
                .extend([denied(context, test), tidy(context, &test.substitute(&earlier))]);
        }
        let gain = |it: &Pace| minus(&Expr::name(&it.name), &it.start);
        for counter in
            paces.iter().filter(|it| as_int(&it.step).is_some_and(|step| step.abs() == 1))
        {
            for other in paces.iter().filter(|it| it.name != counter.name) {
                let passes = times(&gain(counter), &counter.step);
                self.notes.claims.push(equal(
                    &Expr::name(&other.name),
                    &plus(&other.start, &times(&passes, &other.step)),
                ));
            }
        }
    }

    fn note_totals(&mut self, paces: &[Pace], range: &Range) {
        let passes = minus(&range.high, &range.low);
        let totals = paces
            .iter()
            .map(|it| equal(&Expr::name(&it.name), &plus(&it.start, &times(&passes, &it.step))));
        self.notes.claims.extend(totals);
    }

    /// A variable to which the counter is added ends as a triangular number.
    fn note_sums(&mut self, entry: &Path, inside: &Path, changed: &[String], body: &Block) {
        let (Some(range), passes) = (inside.ranges.last(), self.rehearse(inside, body)) else {
            return;
        };
        let [pass] = &passes[..] else { return };
        for name in changed {
            let Some(offset) =
                as_int(&minus(&minus(&pass.values[name], &Expr::name(name)), &range.counter()))
            else {
                continue;
            };
            let last = shifted(&range.high, offset - 1);
            let triangle =
                Expr::binary(Op::Div, &Expr::binary(Op::Mul, &last, &shifted(&last, 1)), &int(2));
            self.notes.claims.push(equal(
                &Expr::name(name),
                &plus(&self.value(entry, &Expr::name(name)), &triangle),
            ));
        }
    }

    /// What one pass does to a cell, all passes do to a stretch of the array.
    fn note_writes(&mut self, ranges: &[Range], passes: &[Path]) {
        let Some(range) = ranges.last() else { return };
        for (pass, Write { array, at, value }) in
            passes.iter().flat_map(|it| it.writes.iter().map(move |write| (it, write)))
        {
            let [at] = &at[..] else { continue };
            let (k, whole) = (
                range.counter(),
                Range { low: int(0), high: field(array, "Length"), ..range.clone() },
            );
            // With the cell's own index as the variable, Dafny has a trigger.
            let offset = minus(at, &k);
            let is_shift = !offset.mentions(range.name);
            let shift = if is_shift { offset } else { int(0) };
            let moved = |expr: &Expr| {
                tidy(
                    self.context,
                    &expr.substitute(&Substitution::from([(
                        range.name.to_owned(),
                        minus(&k, &shift),
                    )])),
                )
            };
            let stretch = Range {
                low: plus(&range.low, &shift),
                high: plus(&range.high, &shift),
                ..range.clone()
            };
            let (cell, premise) =
                (index(array, &moved(at)), Expr::all(pass.conditions.iter().map(moved)));
            let under = |premise: Option<Expr>, claim: Expr| {
                premise.map_or(claim.clone(), |it| implies(&it, &claim))
            };
            let mut claims = vec![under(premise.clone(), equal(&cell, &moved(value)))];
            if place(array).is_some_and(|name| self.written.iter().any(|it| it == name)) {
                let same = equal(&cell, &old(&cell));
                claims.extend(premise.map(|it| implies(&denied(self.context, &it), &same)));
                let outside = [
                    Range { high: stretch.low.clone(), ..whole.clone() },
                    Range { low: stretch.high.clone(), ..whole.clone() },
                ];
                self.notes.claims.extend(outside.iter().map(|it| it.all(&same)));
            }
            self.notes
                .claims
                .extend(claims.iter().flat_map(|claim| [whole.all(claim), stretch.all(claim)]));
        }
    }
}

/// The values that a counter has in the passes of a loop with this `test`: from the first of the
/// pair up to, and not including, the second.
fn span(pace: &Pace, test: &Expr, changed: &[String]) -> Option<(Expr, Expr)> {
    let ExprKind::Binary(op, left, right) = test.kind() else { return None };
    let is_left = left.as_name() == Some(&pace.name);
    let bound =
        if is_left { right } else { Some(left).filter(|_| right.as_name() == Some(&pace.name))? };
    if changed.iter().any(|name| bound.mentions(name))
        || !matches!(op, Op::Lt | Op::Le | Op::Gt | Op::Ge | Op::Ne)
    {
        return None;
    }
    let reaches = i128::from(matches!(op, Op::Le | Op::Ge));
    match as_int(&pace.step)? {
        1 => Some((pace.start.clone(), shifted(bound, reaches))),
        -1 => Some((shifted(bound, 1 - reaches), shifted(&pace.start, 1))),
        _ => None,
    }
}

fn times(amount: &Expr, factor: &Expr) -> Expr {
    match (as_int(amount), as_int(factor), factor.kind()) {
        (Some(a), Some(b), _) => int(a.saturating_mul(b)),
        (_, Some(1), _) => amount.clone(),
        (_, Some(-1), _) => minus(&int(0), amount),
        (_, _, ExprKind::Negate(inner)) => minus(&int(0), &times(amount, inner)),
        _ => Expr::binary(Op::Mul, amount, factor),
    }
}
