//! The four kinds of loop, each as a `while` whose invariants hold where JML's do.

use laurel_symbolic::make::{add, field, index, int, not};
use laurel_syntax::{Expr, ExprKind, Op};

use super::body::{Body, Exit, ExitKind, Mode, This};
use super::frames::Target;
use super::places::{Place, PlaceKind};
use super::statements::Heading;
use super::steps::{Action, Clause, Loop, Source, Step, assigned, end_abruptly, only_check};
use super::types::{INT, Slot, Term, Ty, boolean};
use super::{Lower, Role};
use crate::ast::Variable;
use crate::code::{Form, Statement};
use crate::expr::Expr as Java;
use crate::jml::{Location, Note};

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
    pub(super) fn any_loop(&mut self, mut heading: Heading, form: &Form) -> Lower<()> {
        heading.outer_locals = self.scope.locals.len();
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
        self.exits.push(Exit { labels: heading.labels.clone(), kind, dafny_label: label.clone() });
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
        self.ensure_listed(&heading, &body, first_write, frame.as_deref())?;
        let action = Action::Loop(Loop { label, guard, invariants, measures, frame, body, start });
        self.steps.push(Step { action, origin });
        Ok(())
    }

    /// Refuses a loop with a `loop_writes` that does not plainly list all that it assigns. The
    /// variables that a `for` declares go without saying.
    fn ensure_listed(
        &mut self,
        heading: &Heading,
        body: &[Step],
        first_write: usize,
        frame: Option<&[Target]>,
    ) -> Lower<()> {
        let (mut locations, mut start) = (Vec::new(), None);
        for (note, span) in &heading.notes {
            if let Note::Writes(own) = note {
                locations.extend(own);
                start.get_or_insert(span.start);
            }
        }
        let Some(start) = start else { return Ok(()) };
        self.at = start;
        let (mut variables, mut targets) = (Vec::new(), Vec::new());
        for location in locations {
            match location {
                Location::Everything => return Ok(()),
                Location::One(expr) => match self.in_mode(Mode::Claim, |body| body.place(expr))? {
                    Place { kind: PlaceKind::Variable(term), .. } => variables.push(term.expr),
                    Place { kind: PlaceKind::Field(name, _), operands, .. } => {
                        targets.push(Target::of(&operands[0], Some(&name)));
                    }
                    _ => {}
                },
                Location::Elements(array, ends) if ends.iter().all(Option::is_none) => {
                    let array = self.in_mode(Mode::Claim, |body| body.value(array))?;
                    targets.push(Target::of(&array, None));
                }
                _ => {}
            }
        }
        let changed = assigned(body);
        let mut outer = self.scope.locals[..heading.outer_locals].iter().map(|own| &own.term.expr);
        let is_listed = |variable: &Expr| {
            variables.contains(variable)
                || variable.as_name().is_none_or(|name| !changed.contains(&name))
        };
        let are_targets_listed = match frame {
            Some(frame) => frame.iter().all(|target| targets.contains(target)),
            None => self.writes.targets.len() == first_write,
        };
        if are_targets_listed && self.scope.this != This::Unborn && outer.all(is_listed) {
            return Ok(());
        }
        self.outside("A `loop_writes` that does not list each variable, field and whole array that is assigned")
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
                Note::Writes(_) => {}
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
