//! `throw` and `try`. An exception is the number of its class, which a method gives as a second result.

use std::collections::BTreeSet;

use laurel_symbolic::make::{equal, int, not};
use laurel_syntax::Expr;

use super::body::{Body, Local};
use super::steps::{Action, Clause, Source, Step, add_to_loops};
use super::types::{Slot, Term, Ty, Width, any, boolean, null};
use super::{Lower, Role};
use crate::ast::TypeName;
use crate::code::{Form, Try};
use crate::expr::{Expr as Java, Kind};
use crate::project::ClassId;
use crate::types::Type;

/// The JDK's commonest exceptions, each with the class that it extends.
const PARENTS: [(&str, &str); 16] = [
    ("Throwable", ""),
    ("Exception", "Throwable"),
    ("Error", "Throwable"),
    ("AssertionError", "Error"),
    ("IOException", "Exception"),
    ("RuntimeException", "Exception"),
    ("ArithmeticException", "RuntimeException"),
    ("IllegalArgumentException", "RuntimeException"),
    ("IllegalStateException", "RuntimeException"),
    ("IndexOutOfBoundsException", "RuntimeException"),
    ("NegativeArraySizeException", "RuntimeException"),
    ("NoSuchElementException", "RuntimeException"),
    ("NullPointerException", "RuntimeException"),
    ("UnsupportedOperationException", "RuntimeException"),
    ("ArrayIndexOutOfBoundsException", "IndexOutOfBoundsException"),
    ("NumberFormatException", "IllegalArgumentException"),
];

/// A class and then its superclasses.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Exception(Vec<Ancestor>);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Ancestor {
    Own(ClassId),
    Library(&'static str),
}

/// A `try` that is being lowered.
pub(super) struct Handler {
    /// Of the block that an exception leaves.
    label: String,
    /// The variable for its number.
    thrown: Expr,
    possible: BTreeSet<usize>,
}

impl Body<'_, '_> {
    /// Only what `throw` throws is caught. A fault, such as a bad index, stays a fault.
    pub(super) fn attempt(&mut self, parts: &Try) -> Lower<()> {
        if parts.resources.is_some() || parts.last.is_some() {
            return self.outside("A `try` with resources or `finally`");
        }
        let number = Slot::plain(Ty::Integer(Width::Unbounded));
        let thrown = self.temporary(&number, Some(Source::Value(int(0)))).expr;
        let (label, origin) = (self.made_up_name("try"), self.origin(Role::Code));
        let possible = BTreeSet::new();
        self.handlers.push(Handler { label: label.clone(), thrown: thrown.clone(), possible });
        let mut steps = self.block(&parts.body)?;
        let mut possible = self.handlers.pop().expect("it was just pushed").possible;
        let has_returned = equal(&thrown, &int(0));
        add_to_loops(&mut steps, &[Clause { claim: has_returned.clone(), origin: origin.clone() }]);
        self.emit(Action::Block(Some(label), steps));

        let mut branches = Vec::new();
        for catch in &parts.catches {
            let caught = self.among(&possible, &catch.types)?;
            possible.retain(|number| !caught.contains(number));
            let (steps, ()) = self.apart(|body| {
                let term = Term::new(boolean(true), Ty::Void);
                body.scope.locals.push(Local { name: catch.name.clone(), term, on_entry: None });
                catch.body.iter().try_for_each(|statement| body.statement(statement))
            })?;
            branches.push((is_any(&thrown, &caught), steps));
        }
        let (rest, ()) = self.apart(|body| {
            if !possible.is_empty() {
                body.pass_on(&has_returned, thrown, &possible);
            }
            Ok(())
        })?;
        let chain = branches.into_iter().rev().fold(rest, |otherwise, (test, then)| {
            vec![Step { action: Action::If(test, then, otherwise), origin: origin.clone() }]
        });
        self.steps.extend(chain);
        Ok(())
    }

    /// Whether it names a caught exception, and printing one runs no code of the project.
    pub(super) fn is_silent_exception(&self, expr: &Java) -> bool {
        let is_silent = |ancestor: &Ancestor| match ancestor {
            Ancestor::Own(class) => {
                self.project[*class].methods.iter().all(|own| own.result.is_none())
            }
            Ancestor::Library(_) => true,
        };
        expr.as_name()
            .and_then(|name| self.local_named(name))
            .is_some_and(|own| own.term.ty == Ty::Void)
            && self.program.exceptions.iter().flat_map(|exception| &exception.0).all(is_silent)
    }

    fn can_throw(&self) -> bool {
        self.may_throw || !self.handlers.is_empty()
    }

    pub(super) fn throw(&mut self, thrown: &Java) -> Lower<()> {
        let Kind::New { ty, has_body: false, .. } = &thrown.kind else {
            return self.outside("Throwing anything but a new exception");
        };
        let exception = self.exception(ty)?;
        // JML lets no contract allow an `Error`.
        if !self.can_throw() || exception.0.contains(&Ancestor::Library("Error")) {
            self.check(boolean(false), format!("It may throw `{ty}`."));
            return Ok(());
        }
        for ancestor in &exception.0 {
            if let Ancestor::Own(class) = ancestor
                && !self.is_made_without_effects(*class)
            {
                return self
                    .outside(format_args!("The making of a `{ty}`, which has code of its own,"));
            }
        }
        thrown.operands.iter().try_for_each(|argument| self.message(argument))?;
        let known = &mut self.program.exceptions;
        if !known.contains(&exception) {
            known.push(exception.clone());
        }
        let number = 1 + known.iter().take_while(|other| **other != exception).count();
        let steps = self.throwing(int(number as i128), &BTreeSet::from([number]));
        self.steps.extend(steps);
        Ok(())
    }

    /// After a call: unless it has `returned`, leaves with what it has thrown.
    pub(super) fn pass_on(&mut self, returned: &Expr, thrown: Expr, possible: &BTreeSet<usize>) {
        if !self.can_throw() {
            return self.check(returned.clone(), "The call may throw an exception.".to_owned());
        }
        let steps = self.throwing(thrown, possible);
        self.emit(Action::If(not(returned), steps, Vec::new()));
    }

    /// Leaves the nearest `try`, or else the method.
    fn throwing(&mut self, number: Expr, possible: &BTreeSet<usize>) -> Vec<Step> {
        let origin = self.origin(Role::Code);
        let step = |action| Step { action, origin: origin.clone() };
        if let Some(handler) = self.handlers.last_mut() {
            handler.possible.extend(possible);
            let note = Action::Assign(vec![handler.thrown.clone()], Source::Value(number));
            return vec![step(note), step(Action::Break(handler.label.clone()))];
        }
        self.effects.throws.extend(possible);
        let result = match &self.project.method(self.id).result {
            None => Some(null()),
            Some(name) => self.ty(name).ok().filter(|ty| *ty != Ty::Void).map(|ty| ty.zero()),
        };
        vec![step(Action::Return(result, Some(number)))]
    }

    /// Evaluates the parts of a message that is thrown or printed. The text itself is of no account.
    pub(super) fn message(&mut self, expr: &Java) -> Lower<()> {
        match (&expr.kind, &expr.operands[..]) {
            (Kind::Literal(ty, _), _) if *ty != "null" => Ok(()),
            (Kind::Name(_), _) if self.is_silent_exception(expr) => Ok(()),
            (Kind::Send(name), [object])
                if name == "getMessage" && self.is_silent_exception(object) =>
            {
                Ok(())
            }
            (Kind::Binary("+"), [left, right]) if is_plainly_text(expr) => {
                self.message(left).and_then(|()| self.message(right))
            }
            _ => {
                let term = self.value(expr)?;
                // Its `toString` may be code of the project.
                let has_code = matches!(term.ty, Ty::Enum(class) if self.project[class].methods.iter().any(|own| own.name == "toString"));
                if term.ty.is_reference() || has_code {
                    return self.outside("An object in a message");
                }
                self.discard(&term);
                Ok(())
            }
        }
    }

    /// Whether each constructor does nothing but hand its parameters on.
    fn is_made_without_effects(&self, class: ClassId) -> bool {
        let hands_on = |form: &Form| match form {
            Form::Expr(Java { kind: Kind::Call(name), operands, .. }) => {
                name == "super"
                    && operands.iter().all(|operand| {
                        operand.operands.is_empty()
                            && matches!(operand.kind, Kind::Name(_) | Kind::Literal(..))
                    })
            }
            _ => false,
        };
        let class = &self.project[class];
        let mut code = class
            .methods
            .iter()
            .filter(|method| method.result.is_none())
            .flat_map(|method| method.code.iter().flatten());
        // `Throwable`'s constructor calls a method that a subclass can override.
        let has_hook = class.methods.iter().any(|method| method.name == "fillInStackTrace");
        !class.is_partial
            && !has_hook
            && class.initialisers.is_empty()
            && code.all(|statement| hands_on(&statement.form))
    }

    fn exception(&self, name: &TypeName) -> Lower<Exception> {
        let mut lineage = Vec::new();
        let mut ty = self.project.resolve(self.scope.class, &[], name);
        let simple = loop {
            match ty {
                Type::Class(id, _) if id.is_library() => break self.project[id].name.clone(),
                Type::Class(id, _) if !lineage.contains(&Ancestor::Own(id)) => {
                    lineage.push(Ancestor::Own(id));
                    ty = self.project.superclass(id);
                }
                Type::Foreign(path)
                    if path.starts_with("java.") || !self.is_imported_from_elsewhere(&path) =>
                {
                    break path
                        .trim_start_matches("java.lang.")
                        .trim_start_matches("java.util.")
                        .to_owned();
                }
                _ => break String::new(),
            }
        };
        let row = |name: &str| PARENTS.iter().find(|(own, _)| *own == name);
        let Some(first) = row(&simple) else {
            return self.outside(format_args!("The exception `{name}`"));
        };
        let rows = std::iter::successors(Some(first), |(_, parent)| row(parent));
        lineage.extend(rows.map(|(own, _)| Ancestor::Library(own)));
        Ok(Exception(lineage))
    }

    /// The claim that what the method has `thrown` is of one of these classes.
    pub(super) fn is_one_of(&self, thrown: &Expr, classes: &[TypeName]) -> Lower<Expr> {
        Ok(is_any(thrown, &self.among(&self.effects.throws, classes)?))
    }

    /// Those of the `numbers` whose exceptions are of one of these classes.
    fn among(&self, numbers: &BTreeSet<usize>, classes: &[TypeName]) -> Lower<Vec<usize>> {
        let mut wanted = Vec::new();
        for name in classes {
            wanted.push(self.exception(name)?.0[0]);
        }
        let fits = |number: &usize| {
            self.program.exceptions[*number - 1].0.iter().any(|own| wanted.contains(own))
        };
        Ok(numbers.iter().copied().filter(fits).collect())
    }
}

fn is_any(thrown: &Expr, numbers: &[usize]) -> Expr {
    any(numbers.iter().map(|number| equal(thrown, &int(*number as i128))))
}

fn is_plainly_text(expr: &Java) -> bool {
    match expr.kind {
        Kind::Literal(ty, _) => ty == "String",
        Kind::Binary("+") => expr.operands.iter().any(is_plainly_text),
        _ => false,
    }
}
