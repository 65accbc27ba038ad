//! Guesses at what a loop achieves, from one pass through its body.

use laurel_symbolic::assignments::assigned;
use laurel_symbolic::make::{as_int, equal, field, implies, index, int, old, under};
use laurel_symbolic::sum::{minus, plus, shifted};
use laurel_symbolic::tidy::{denied, unused};
use laurel_syntax::ast::{Block, LoopHead, Stmt, StmtKind};
use laurel_syntax::{Context, Expr, ExprKind, Op, Substitution};

use super::claims::tidy;
use super::member::place;
use super::state::{End, Explorer, Path, Range, UNKNOWN, Write};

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
            path.ranges.iter().any(|range| range.name == name) || path.values.contains_key(name)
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
                for bound in [from, to] {
                    self.need_safe(&entry, context, bound);
                }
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
        let tests: Vec<Expr> = guard.iter().map(|part| self.value(&after, part)).collect();
        let counted = paces.iter().find_map(|pace| {
            Some((pace, tests.iter().find_map(|test| span(pace, test, &changed))?))
        });
        let counter = counted
            .as_ref()
            .map(|(pace, _)| *pace)
            .or(paces.iter().find(|pace| as_int(&pace.step) == Some(1)));
        self.note_relations(context, &paces, &tests);

        let mut inside = Path { conditions: Vec::new(), writes: Vec::new(), ..after.clone() };
        if let Some(counter) = counter {
            let (low, high) = counted
                .as_ref()
                .map_or((counter.start.clone(), Expr::name(UNKNOWN)), |(_, span)| span.clone());
            let range = self.range(&after, low, high);
            let passes = times(&minus(&range.counter(), &counter.start), &counter.step);
            inside.values.extend(
                paces.iter().map(|pace| {
                    (pace.name.clone(), plus(&pace.start, &times(&passes, &pace.step)))
                }),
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

        let is_left_early =
            guard.len() > 1 || passes.iter().any(|pass| pass.end == Some(End::Break));
        if !is_left_early && let Some((pace, (low, high))) = counted {
            let last = if as_int(&pace.step) == Some(1) { high } else { shifted(&low, -1) };
            // A result keeps its name, which is what the guesses speak of.
            if self.context.variable(&pace.name).is_none() {
                after.values.insert(pace.name.clone(), last);
            }
        }
        let returns = passes.into_iter().filter(|pass| pass.end == Some(End::Return));
        returns.map(|pass| Path { writes: Vec::new(), ..pass }).chain([after]).collect()
    }

    /// One pass with nothing noted, as the paths that go on to the next.
    fn rehearse(&mut self, from: &Path, body: &Block) -> Vec<Path> {
        let notes = std::mem::take(&mut self.notes);
        let mut passes = self.block(from.clone(), body);
        self.notes = notes;
        passes.retain(|pass| matches!(pass.end, None | Some(End::Continue)));
        passes
    }

    fn paces(&mut self, entry: &Path, open: &Path, changed: &[String], body: &Block) -> Vec<Pace> {
        let passes = self.rehearse(open, body);
        let pace = |name: &String| {
            let mut steps = passes.iter().map(|pass| minus(&pass.values[name], &Expr::name(name)));
            let step = steps.next().filter(|first| {
                changed.iter().all(|variable| !first.mentions(variable)) && as_int(first) != Some(0)
            })?;
            let is_number = !step
                .descendants()
                .any(|part| matches!(part.kind(), ExprKind::Display(..) | ExprKind::Index(..)));
            (is_number && steps.all(|other| other == step)).then(|| Pace {
                name: name.clone(),
                start: self.value(entry, &Expr::name(name)),
                step,
            })
        };
        changed.iter().filter_map(pace).collect()
    }

    /// The guard has just become false, and variables that keep pace stay in proportion.
    fn note_relations(&mut self, context: &Context<'_>, paces: &[Pace], tests: &[Expr]) {
        let back = |pace: &Pace| (pace.name.clone(), minus(&Expr::name(&pace.name), &pace.step));
        let earlier: Substitution = paces.iter().map(back).collect();
        for test in tests {
            self.notes
                .claims
                .extend([denied(context, test), tidy(context, &test.substitute(&earlier))]);
        }
        let gain = |pace: &Pace| minus(&Expr::name(&pace.name), &pace.start);
        for counter in
            paces.iter().filter(|pace| as_int(&pace.step).is_some_and(|step| step.abs() == 1))
        {
            for other in paces.iter().filter(|pace| pace.name != counter.name) {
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
        let totals = paces.iter().map(|pace| {
            equal(&Expr::name(&pace.name), &plus(&pace.start, &times(&passes, &pace.step)))
        });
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
            passes.iter().flat_map(|pass| pass.writes.iter().map(move |write| (pass, write)))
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
            let mut claims = vec![under(premise.clone(), equal(&cell, &moved(value)))];
            if place(array).is_some_and(|name| self.written.iter().any(|written| written == name)) {
                let same = equal(&cell, &old(&cell));
                if let Some(premise) = premise {
                    claims.push(implies(&denied(self.context, &premise), &same));
                }
                let outside = [
                    Range { high: stretch.low.clone(), ..whole.clone() },
                    Range { low: stretch.high.clone(), ..whole.clone() },
                ];
                self.notes.claims.extend(outside.iter().map(|rest| rest.all(&same)));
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
    let bound = if left.as_name() == Some(&pace.name) {
        right
    } else if right.as_name() == Some(&pace.name) {
        left
    } else {
        return None;
    };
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
