//! Statements other than loops.

use laurel_symbolic::make::equal;
use laurel_syntax::{Expr, Span};

use super::body::{Body, Exit, ExitKind, Local, Mode, This, is_atom};
use super::steps::{Action, Source, Step, drop_last_breaks, end_abruptly, every_step, only_check};
use super::types::{Slot, Term, Ty, any};
use super::{Lower, Role, names};
use crate::ast::{Stmt, Variable};
use crate::code::{Arm, Form, Labels, Statement};
use crate::expr::{Expr as Java, Kind};
use crate::jml::Note;
use crate::parser::parse_notes;

/// What stands ahead of a statement and belongs to it.
#[derive(Default)]
pub(super) struct Heading {
    pub(super) labels: Vec<String>,
    /// A loop's invariants and measures.
    pub(super) notes: Vec<(Note, Span)>,
    pub(super) start: Option<usize>,
    /// How many local variables are in scope ahead of a loop.
    pub(super) outer_locals: usize,
}

impl Body<'_, '_> {
    pub(super) fn statement(&mut self, statement: &Statement) -> Lower<()> {
        self.headed(Heading::default(), statement)
    }

    fn headed(&mut self, mut heading: Heading, statement: &Statement) -> Lower<()> {
        self.annotations(&mut heading, &statement.annotations)?;
        self.at = statement.span.start;
        heading.start.get_or_insert(statement.span.start);
        if self.statements_left == 0 {
            return self.outside("A method that is this long");
        }
        self.statements_left -= 1;
        match &statement.form {
            Form::Labelled(label, inner) => {
                heading.labels.push(label.clone());
                self.headed(heading, inner)
            }
            Form::While(..) | Form::Do(..) | Form::For { .. } | Form::Each(..) => {
                self.any_loop(heading, &statement.form)
            }
            _ if !heading.notes.is_empty() => {
                self.at = heading.notes[0].1.start;
                Err(self.refusal("No loop follows this clause.".to_owned()))
            }
            form if heading.labels.is_empty() => self.plain(form),
            form => self.breakable(heading.labels, ExitKind::Labelled, |body| body.plain(form)),
        }
    }

    /// Lowers the assertions and assumptions, and leaves a loop's clauses in `heading`.
    fn annotations(&mut self, heading: &mut Heading, comments: &[Span]) -> Lower<()> {
        self.comments_read.extend(comments.iter().map(|comment| comment.start));
        for (note, span) in
            parse_notes(self.text(), comments).map_err(|error| self.unreadable(error))?
        {
            let origin = self.visit_clause(span);
            let action = match &note {
                Note::Assert(claim) => Action::Assert(self.claim(Mode::Claim, claim)?),
                Note::Assume(claim) if self.program.options.doubts_assumptions => {
                    Action::Assert(self.claim(Mode::Claim, claim)?)
                }
                Note::Assume(claim) => Action::Assume(self.claim(Mode::Claim, claim)?),
                Note::Ghost(variable, value) => {
                    self.ghost_local(variable, value.as_ref())?;
                    continue;
                }
                Note::Set(assignment) => {
                    self.set(assignment)?;
                    continue;
                }
                Note::Nullable => continue,
                Note::Invariant(_) | Note::Decreases(_) | Note::Writes(_) => {
                    heading.notes.push((note, span));
                    continue;
                }
            };
            self.steps.push(Step { action, origin });
        }
        Ok(())
    }

    fn plain(&mut self, form: &Form) -> Lower<()> {
        match form {
            Form::Empty => {}
            Form::Local(variable, value) => self.local(variable, value.as_ref())?,
            Form::Expr(expr) => self.for_effect(expr)?,
            Form::Block(all) => {
                let steps = self.block(all)?;
                self.scoped(steps);
            }
            Form::If(test, then, otherwise) => {
                let (test, origin) = (self.condition(test)?, self.origin(Role::Code));
                let (before, then) = (self.has_looped, self.branch(then)?);
                let has_first_looped = std::mem::replace(&mut self.has_looped, before);
                let otherwise = otherwise.as_deref().map(|other| self.branch(other)).transpose()?;
                self.has_looped |= has_first_looped;
                let action = Action::If(test, then, otherwise.unwrap_or_default());
                self.steps.push(Step { action, origin });
            }
            Form::Switch(subject, arms) => self.switch(subject, arms)?,
            Form::Return(value) => self.leave(value.as_ref())?,
            Form::Throw(thrown) => self.throw(thrown)?,
            Form::Assert(test, _) => {
                let (checks, claim) = self.apart(|body| body.condition(test))?;
                if !only_check(&checks) {
                    return self.outside("An `assert` that may have effects");
                }
                self.steps.extend(checks);
                let origin = self.origin(Role::Clause(format!("assert {test}")));
                self.steps.push(Step { action: Action::Assert(claim), origin });
            }
            Form::Break(label) => self.jump(label.as_ref(), false)?,
            Form::Continue(label) => self.jump(label.as_ref(), true)?,
            Form::Try(parts) => self.attempt(parts)?,
            Form::Synchronized(..) => return self.outside("`synchronized`"),
            Form::Unread => {
                return self.outside("A body that is too long, or that could not be read,");
            }
            _ => return self.outside("This statement"),
        }
        Ok(())
    }

    pub(super) fn for_effect(&mut self, expr: &Java) -> Lower<()> {
        if matches!(expr.kind, Kind::Assign(_) | Kind::Postfix(_)) {
            if !expr.at.is_empty() {
                self.at = expr.at.start;
            }
            return self.assignment(expr, false).map(drop);
        }
        let term = self.value(expr)?;
        self.discard(&term);
        Ok(())
    }

    pub(super) fn block(&mut self, all: &[Statement]) -> Lower<Vec<Step>> {
        Ok(self.apart(|body| all.iter().try_for_each(|statement| body.statement(statement)))?.0)
    }

    /// The steps of a statement that will have braces of its own.
    pub(super) fn branch(&mut self, statement: &Statement) -> Lower<Vec<Step>> {
        let (mut steps, ()) = self.apart(|body| body.statement(statement))?;
        if let [Step { action: Action::Block(None, inner), .. }] = &mut steps[..] {
            return Ok(std::mem::take(inner));
        }
        Ok(steps)
    }

    /// Adds the steps, in braces if they declare anything.
    pub(super) fn scoped(&mut self, steps: Vec<Step>) {
        if steps.iter().any(|step| matches!(step.action, Action::Declare(..))) {
            self.emit(Action::Block(None, steps));
        } else {
            self.steps.extend(steps);
        }
    }

    fn local(&mut self, variable: &Variable, value: Option<&Java>) -> Lower<()> {
        let declared = (variable.ty.name != "var").then(|| self.ty(&variable.ty)).transpose()?;
        // In its own initialiser the name means the new variable, and no field.
        if value.is_some_and(|value| {
            value.descendants().iter().any(|part| part.as_name() == Some(&variable.name))
        }) {
            return self.outside("A variable in its own initialiser");
        }
        let term = value.map(|value| self.value(value)).transpose()?;
        let Some(ty) = declared.or(term.as_ref().map(|term| term.ty.clone())) else {
            return self.outside("`var` with no value");
        };
        self.bind(&variable.name, ty, term.as_ref())
    }

    /// Declares a local variable.
    pub(super) fn bind(&mut self, name: &str, ty: Ty, value: Option<&Term>) -> Lower<()> {
        self.bind_as(name, &names::variable(name), ty, value)
    }

    /// `own` is its name in Dafny.
    pub(super) fn bind_as(
        &mut self,
        name: &str,
        own: &str,
        ty: Ty,
        value: Option<&Term>,
    ) -> Lower<()> {
        let source = match value {
            Some(term) => {
                let value = self.converted(term, &ty)?;
                Some(self.source_of(value))
            }
            // Java sees to it that this value is never read.
            None => ty.is_primitive().then(|| Source::Value(ty.zero())),
        };
        let may_be_null = value.is_some_and(|term| term.may_be_null) || self.may_become_null(name);
        let slot = Slot { is_nullable: ty.can_be_null() && may_be_null, ty };
        let term = self.declare(own, &slot, Some(Java::name(name)), source);
        self.scope.locals.push(Local { name: name.to_owned(), term, on_entry: None });
        Ok(())
    }

    /// A guess, which spares most variables an invariant that they are not null. Dafny checks it.
    pub(super) fn may_become_null(&self, name: &str) -> bool {
        self.is_assigned(name) && self.own_expressions().any(|expr| *expr == Java::null())
    }

    /// Whether the method assigns a variable of this name, besides where it declares one.
    pub(super) fn is_assigned(&self, name: &str) -> bool {
        self.own_expressions().any(|expr| {
            matches!(expr.kind, Kind::Assign(_) | Kind::Postfix(_))
                && expr.operands[0].as_name() == Some(name)
        })
    }

    fn own_expressions(&self) -> impl Iterator<Item = &Java> {
        let statements =
            self.project.method(self.id).body.iter().flatten().flat_map(Stmt::descendants);
        statements.filter_map(Stmt::expression).flat_map(Java::descendants)
    }

    /// Returns from the method.
    pub(super) fn leave(&mut self, value: Option<&Java>) -> Lower<()> {
        let result = match (&self.project.method(self.id).result, value) {
            (None, _) if self.scope.this == This::Unborn => Some(self.give_birth()),
            (None, _) => Some(Expr::name(names::OBJECT)),
            (Some(_), None) => None,
            (Some(ty), Some(value)) => {
                let (ty, term) = (self.ty(ty)?, self.value(value)?);
                Some(self.converted(&term, &ty)?)
            }
        };
        self.writes.results.extend(result.clone());
        self.emit(Action::Return(result, None));
        Ok(())
    }

    fn jump(&mut self, label: Option<&String>, is_continue: bool) -> Lower<()> {
        let exit = self.exits.iter().rfind(|exit| match (label, &exit.kind) {
            (Some(label), _) => exit.labels.contains(label),
            (None, ExitKind::Loop(_)) => true,
            (None, ExitKind::Switch) => !is_continue,
            (None, ExitKind::Labelled) => false,
        });
        match exit.map(|exit| (&exit.kind, exit.dafny_label.clone())) {
            Some((ExitKind::Loop(end_of_pass), label)) if is_continue => {
                self.scoped(end_of_pass.clone());
                self.emit(Action::Continue(label));
            }
            Some((_, label)) if !is_continue => self.emit(Action::Break(label)),
            _ => return self.outside("A jump to nowhere"),
        }
        Ok(())
    }

    /// Lowers a statement that is no loop and that a `break` may leave.
    fn breakable(
        &mut self,
        labels: Vec<String>,
        kind: ExitKind,
        lower: impl FnOnce(&mut Self) -> Lower<()>,
    ) -> Lower<()> {
        let label = self.made_up_name("block");
        self.exits.push(Exit { labels, kind, dafny_label: label.clone() });
        let (mut steps, ()) = self.apart(lower)?;
        self.exits.pop();
        drop_last_breaks(&mut steps, &label);
        if every_step(&steps).iter().any(|step| step.jumps_to(&label)) {
            self.emit(Action::Block(Some(label), steps));
        } else {
            self.scoped(steps);
        }
        Ok(())
    }

    /// Becomes a chain of `if`s, in which each branch has all the statements that it falls into.
    fn switch(&mut self, subject: &Java, arms: &[Arm]) -> Lower<()> {
        let mut subject = self.value(subject)?;
        if subject.ty.is_text() {
            subject = Term::new(subject.units(), Ty::Text);
        }
        if !is_atom(&subject) {
            subject = self.saved(&subject);
        }
        let origin = self.origin(Role::Code);
        self.breakable(Vec::new(), ExitKind::Switch, |body| {
            let (mut branches, mut last) = (Vec::new(), Vec::new());
            let (mut tests, mut is_default) = (Vec::new(), false);
            for (index, arm) in arms.iter().enumerate() {
                match &arm.labels {
                    Labels::Default => is_default = true,
                    Labels::Values(values) => {
                        for value in values {
                            tests.push(body.is_case(&subject, value)?);
                        }
                    }
                    Labels::Pattern | Labels::Unread => return body.outside("This `case`"),
                }
                if arm.body.is_empty() && index + 1 < arms.len() {
                    continue;
                }
                let (steps, ()) = body.apart(|body| body.fall_from(arms, index))?;
                let test = any(std::mem::take(&mut tests));
                if std::mem::take(&mut is_default) {
                    last = steps
                } else {
                    branches.push((test, steps))
                }
            }
            let chain = branches.into_iter().rev().fold(last, |otherwise, (test, then)| {
                vec![Step { action: Action::If(test, then, otherwise), origin: origin.clone() }]
            });
            body.steps.extend(chain);
            Ok(())
        })
    }

    fn is_case(&mut self, subject: &Term, label: &Java) -> Lower<Expr> {
        if let (Ty::Enum(class), Some(name)) = (&subject.ty, label.as_name()) {
            return Ok(equal(&subject.expr, &self.field_of_class(*class, name)?.term().expr));
        }
        let (steps, term) = self.apart(|body| body.value(label))?;
        match (&subject.ty, &term.ty) {
            (Ty::Integer(_), Ty::Integer(_)) if steps.is_empty() => {
                Ok(equal(&subject.expr, &term.expr))
            }
            (Ty::Text, Ty::Text | Ty::TextObject) if steps.is_empty() => {
                Ok(equal(&subject.expr, &term.units()))
            }
            _ => self.outside("This `case`"),
        }
    }

    fn fall_from(&mut self, arms: &[Arm], first: usize) -> Lower<()> {
        // A variable is in scope in the arms after its own.
        for passed in arms[..first].iter().flat_map(|arm| &arm.body) {
            if let Form::Local(variable, _) = &passed.form {
                self.local(variable, None)?;
            }
        }
        for arm in &arms[first..] {
            for statement in &arm.body {
                self.statement(statement)?;
            }
            if arm.has_arrow || end_abruptly(&self.steps) {
                break;
            }
        }
        Ok(())
    }
}
