//! What an expression comes to on a path, and what it needs in order to be safe there.

use laurel_symbolic::make::{field, implies, int, old, under, within};
use laurel_symbolic::tidy::folded;
use laurel_symbolic::well_formed::guards;
use laurel_syntax::{Context, Expr, ExprKind, Substitution};

use super::claims::tidy;
use super::member::{is_array, place};
use super::state::{Explorer, Path, UNKNOWN, same_cell};

impl Explorer<'_, '_> {
    /// What an expression of the body comes to at this point of a path.
    pub(super) fn value(&self, path: &Path, expr: &Expr) -> Expr {
        let is_written = |array: &Expr| {
            place(array).is_some_and(|name| self.written.iter().any(|written| written == name))
        };
        if let Some(name) = place(expr) {
            let is_field = self.context.variable(name).is_none()
                && is_written(expr)
                && !is_array(self.context, expr);
            return path
                .values
                .get(name)
                .cloned()
                .unwrap_or_else(|| if is_field { old(expr) } else { expr.clone() });
        }
        match expr.kind() {
            ExprKind::Index(base, at) => {
                let (array, at): (_, Vec<_>) = (
                    self.value(path, base),
                    at.iter().map(|index| self.value(path, index)).collect(),
                );
                let cell = Expr::from(ExprKind::Index(
                    array.clone(),
                    at.iter().map(without_old).collect(),
                ));
                let first = if is_written(&array) && is_array(self.context, &array) {
                    old(&cell)
                } else {
                    ExprKind::Index(array.clone(), at.clone()).into()
                };
                let writes = path.writes.iter().filter(|write| write.array == array);
                writes.fold(first, |earlier, write| match same_cell(&write.at, &at) {
                    Ok(true) => write.value.clone(),
                    Ok(false) => earlier,
                    Err(condition) => ExprKind::If(condition, write.value.clone(), earlier).into(),
                })
            }
            ExprKind::Slice(base, ..) if is_written(base) && is_array(self.context, base) => {
                if path.writes.is_empty() {
                    old(&expr.map(|child| self.value(path, child)))
                } else {
                    Expr::name(UNKNOWN)
                }
            }
            ExprKind::Field(base, name) if name == "Length" => {
                let array = self.value(path, base);
                let known = path.arrays.iter().rfind(|(name, _)| array.as_name() == Some(name));
                known
                    .and_then(|(_, lengths)| lengths.first().cloned())
                    .unwrap_or_else(|| field(&array, name))
            }
            _ => {
                let mut children = 0..;
                expr.map(|child| {
                    let bound = expr.binds(children.next().unwrap_or_default());
                    if bound.is_empty() {
                        return self.value(path, child);
                    }
                    let mut inside = path.clone();
                    inside.values.retain(|name, _| !bound.contains(&name.as_str()));
                    self.value(&inside, child)
                })
            }
        }
    }

    pub(super) fn need_safe(&mut self, path: &Path, context: &Context<'_>, expr: &Expr) {
        for guard in guards(context, expr) {
            self.need(path, &self.value(path, &guard));
        }
        // A matrix has no guards of its own.
        for part in expr.descendants() {
            let ExprKind::Index(base, at) = part.kind() else { continue };
            if at.len() == 1 {
                continue;
            }
            for (dimension, at) in at.iter().enumerate() {
                let bound = within(&int(0), at, &field(base, format!("Length{dimension}")));
                self.need(path, &self.value(path, &bound));
            }
        }
    }

    /// Notes what has to hold here, as a condition on the inputs.
    pub(super) fn need(&mut self, path: &Path, condition: &Expr) {
        let condition = folded(&without_old(condition));
        let premise = Expr::all(path.conditions.iter().map(without_old));
        let whole = under(premise, condition.clone());
        if path.ranges.is_empty() && !path.is_guess {
            return self.notes.needs.push(whole);
        }
        for range in &path.ranges {
            for end in range.ends() {
                let there =
                    condition.substitute(&Substitution::from([(range.name.to_owned(), end)]));
                let there = tidy(self.context, &there);
                self.notes.may_need.extend([there.clone(), implies(&range.is_inhabited(), &there)]);
            }
        }
        self.notes.may_need.push(condition);
        self.notes
            .may_need
            .push(path.ranges.iter().rev().fold(whole, |claim, range| range.all(&claim)));
    }
}

/// On entry, everything is as it was.
fn without_old(expr: &Expr) -> Expr {
    match expr.kind() {
        ExprKind::Builtin(word, inner) if word == "old" && inner.len() == 1 => {
            without_old(&inner[0])
        }
        _ => expr.map(without_old),
    }
}
