//! The four kinds of loop, each as a `while` whose invariants hold where JML's do.

use laurel_symbolic::make::{add, field, index, int, not};
use laurel_syntax::{Expr, ExprKind, Op};

use super::body::{Body, Exit, ExitKind, Mode, This};
use super::statements::Heading;
use super::steps::{Action, Clause, Loop, Source, Step, end_abruptly, only_check};
use super::types::{INT, Slot, Term, Ty, boolean};
use super::{Lower, Role};
use crate::ast::Variable;
use crate::code::{Form, Statement};
use crate::expr::Expr as Java;
use crate::jml::Note;

/// A loop, but for its body and its JML.
struct Shape<'j> {
    label: String,
    guard: Expr,
    /// What a guard with effects does, ahead of each pass.
    start_of_pass: Vec<Step>,
    end_of_pass: Vec<Step>,
    walk: Option<Walk<'j>>,
    /// How many writes had been noted when the loop began.
    first_write: usize,
}

/// A pass over an array.
struct Walk<'j> {
    variable: &'j Variable,
    element: Term,
    counter: Expr,
    bounds: Clause,
}

impl Body<'_, '_> {
    pub(super) fn any_loop(&mut self, heading: Heading, form: &Form) -> Lower<()> {
        let at = self.at;
        let (steps, ()) = self.apart(|this| {
            let (shape, body) = match form {
                Form::While(test, body) => (this.tested_first(Some(test), &[])?, body),
                Form::For { start, test, steps, body } => {
                    start.iter().try_for_each(|statement| this.statement(statement))?;
                    (this.tested_first(test.as_ref(), steps)?, body)
                }
                Form::Do(body, test) => (this.tested_last(test)?, body),
                Form::Each(variable, array, body) => (this.walking(variable, array)?, body),
                _ => return this.outside("This loop"),
            };
            this.at = at;
            this.finish_loop(heading, shape, body)
        })?;
        self.scoped(steps);
        Ok(())
    }

    fn endless<'j>(&mut self) -> Shape<'j> {
        Shape {
            label: self.made_up_name("loop"),
            guard: boolean(true),
            start_of_pass: Vec::new(),
            end_of_pass: Vec::new(),
            walk: None,
            first_write: self.writes.targets.len(),
        }
    }

    fn tested_first<'j>(&mut self, test: Option<&Java>, updates: &[Java]) -> Lower<Shape<'j>> {
        let mut shape = self.endless();
        let had_looped = std::mem::replace(&mut self.has_looped, true);
        let update =
            |body: &mut Self| updates.iter().try_for_each(|update| body.for_effect(update));
        (shape.end_of_pass, ()) = self.apart(update)?;
        self.has_looped = had_looped;
        let Some(test) = test else { return Ok(shape) };
        let (mut steps, guard) = self.apart(|body| body.condition(test))?;
        if only_check(&steps) {
            // A guard cannot hold an assertion, so its checks go on each way to it.
            self.steps.extend(steps.iter().cloned());
            shape.end_of_pass.extend(steps);
            shape.guard = guard;
        } else {
            steps.push(self.leaving_unless(&guard, &shape.label));
            shape.start_of_pass = steps;
        }
        Ok(shape)
    }

    fn tested_last<'j>(&mut self, test: &Java) -> Lower<Shape<'j>> {
        let mut shape = self.endless();
        let (mut steps, guard) = self.apart(|body| body.condition(test))?;
        steps.push(self.leaving_unless(&guard, &shape.label));
        shape.end_of_pass = steps;
        Ok(shape)
    }

    fn leaving_unless(&self, guard: &Expr, label: &str) -> Step {
        let step = |action| Step { action, origin: self.origin(Role::Code) };
        step(Action::If(not(guard), vec![step(Action::Break(label.to_owned()))], Vec::new()))
    }

    fn walking<'j>(&mut self, variable: &'j Variable, over: &Java) -> Lower<Shape<'j>> {
        let mut array = self.value(over)?;
        let Ty::Array(element) = array.ty.clone() else {
            return self.outside("A `for` over anything but an array");
        };
        let is_steady = array.expr.as_name().is_some()
            && over.as_name().is_some_and(|name| !self.is_assigned(name));
        if !is_steady || self.scope.this == This::Unborn {
            array = self.saved(&array);
        }
        let (name, zero) = (self.made_up_name("passes"), Some(Source::Value(int(0))));
        let counter =
            self.declare(&name, &Slot::plain(INT), Some(Java::name("\\count")), zero).expr;
        let length = field(&array.expr, "Length");
        let claim =
            ExprKind::Chain(int(0), vec![(Op::Le, counter.clone()), (Op::Le, length.clone())])
                .into();
        let bounds = Clause { claim, origin: self.origin(Role::Code) };
        let advance = Action::Assign(vec![counter.clone()], Source::Value(add(&counter, &int(1))));
        let element = Term::new(index(&array.expr, &counter), *element);
        Ok(Shape {
            guard: Expr::binary(Op::Lt, &counter, &length),
            end_of_pass: vec![Step { action: advance, origin: self.origin(Role::Code) }],
            walk: Some(Walk { variable, element, counter, bounds }),
            ..self.endless()
        })
    }

    fn finish_loop(
        &mut self,
        heading: Heading,
        shape: Shape<'_>,
        statement: &Statement,
    ) -> Lower<()> {
        let Shape { label, guard, start_of_pass, end_of_pass, walk, first_write } = shape;
        let (origin, start) = (self.origin(Role::Code), heading.start.unwrap_or(self.at));
        self.has_looped = true;
        let own_passes = walk.as_ref().map(|walk| walk.counter.clone());
        let outer_passes = std::mem::replace(&mut self.passes, own_passes);
        let (mut invariants, measures) = self.loop_clauses(&heading)?;
        invariants.splice(0..0, walk.iter().map(|walk| walk.bounds.clone()));

        let kind = ExitKind::Loop(end_of_pass.clone());
        self.exits.push(Exit { labels: heading.labels, kind, dafny_label: label.clone() });
        let (body, ()) = self.apart(|body| {
            body.steps = start_of_pass;
            // Dafny asks this only of a pass that is followed by another.
            for Clause { claim, origin } in &measures {
                let action = Action::Assert(Expr::binary(Op::Le, &int(0), claim));
                body.steps.push(Step { action, origin: origin.clone() });
            }
            if let Some(Walk { variable, element, .. }) = &walk {
                let ty = if variable.ty.name == "var" {
                    element.ty.clone()
                } else {
                    body.ty(&variable.ty)?
                };
                body.bind(&variable.name, ty, Some(element))?;
            }
            let own = body.branch(statement)?;
            body.steps.extend(own);
            if !end_abruptly(&body.steps) {
                body.steps.extend(end_of_pass);
            }
            Ok(())
        })?;
        self.exits.pop();
        self.passes = outer_passes;
        let frame = self.writes.of_loop(first_write, &body);
        let action = Action::Loop(Loop { label, guard, invariants, measures, frame, body, start });
        self.steps.push(Step { action, origin });
        Ok(())
    }

    /// The invariants, and the measure.
    fn loop_clauses(&mut self, heading: &Heading) -> Lower<(Vec<Clause>, Vec<Clause>)> {
        let (mut invariants, mut measures) = (Vec::new(), Vec::new());
        for (note, span) in &heading.notes {
            let origin = self.visit_clause(*span);
            match note {
                Note::Invariant(claim) => {
                    invariants.push(Clause { claim: self.promise(claim)?, origin })
                }
                Note::Decreases(measure) if measures.is_empty() => {
                    measures.push(Clause { claim: self.measure(Mode::Claim, measure)?, origin });
                }
                _ => return self.outside("A second `decreases`"),
            }
        }
        // Dafny reads them in order, and an index needs the bounds ahead of it.
        invariants.sort_by_key(|clause| {
            clause
                .claim
                .descendants()
                .any(|part| matches!(part.kind(), ExprKind::Index(..) | ExprKind::Call(..)))
        });
        Ok((invariants, measures))
    }

    pub(super) fn measure(&mut self, mode: Mode, measure: &Java) -> Lower<Expr> {
        let term = self.in_mode(mode, |body| body.value(measure))?;
        if term.ty.width().is_some() {
            Ok(term.expr)
        } else {
            self.outside("A measure that is no integer")
        }
    }
}
