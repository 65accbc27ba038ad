//! `throw`. Nothing is caught, so an exception is a second result: the number of its class.

use std::collections::BTreeSet;

use laurel_symbolic::make::{equal, int, not};
use laurel_syntax::Expr;

use super::body::Body;
use super::steps::{Action, Step};
use super::types::{Ty, any, boolean, null};
use super::{Lower, Role};
use crate::ast::TypeName;
use crate::code::Form;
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

impl Body<'_, '_> {
    pub(super) fn throw(&mut self, thrown: &Java) -> Lower<()> {
        let Kind::New { ty, has_body: false, .. } = &thrown.kind else {
            return self.outside("Throwing anything but a new exception");
        };
        let exception = self.exception(ty)?;
        // JML lets no contract allow an `Error`.
        if !self.may_throw || exception.0.contains(&Ancestor::Library("Error")) {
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
        self.throws.insert(number);
        let step = self.throwing(int(number as i128));
        self.steps.push(step);
        Ok(())
    }

    /// After a call: unless it has `returned`, leaves with what it has thrown.
    pub(super) fn pass_on(&mut self, returned: &Expr, thrown: Expr, possible: &BTreeSet<usize>) {
        if !self.may_throw {
            return self.check(returned.clone(), "The call may throw an exception.".to_owned());
        }
        self.throws.extend(possible);
        let step = self.throwing(thrown);
        self.emit(Action::If(not(returned), vec![step], Vec::new()));
    }

    fn throwing(&self, number: Expr) -> Step {
        let result = match &self.project.method(self.id).result {
            None => Some(null()),
            Some(name) => self.ty(name).ok().filter(|ty| *ty != Ty::Void).map(|ty| ty.zero()),
        };
        Step { action: Action::Return(result, Some(number)), origin: self.origin(Role::Code) }
    }

    /// Evaluates the parts of an exception's message. The text itself is of no account.
    fn message(&mut self, expr: &Java) -> Lower<()> {
        match (&expr.kind, &expr.operands[..]) {
            (Kind::Literal(..), _) => Ok(()),
            (Kind::Binary("+"), [left, right]) if is_plainly_text(expr) => {
                self.message(left).and_then(|()| self.message(right))
            }
            _ => {
                let term = self.value(expr)?;
                if term.ty.is_reference() {
                    return self.outside("An object in an exception's message");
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

    /// The claim that what is `thrown` is of one of these classes.
    pub(super) fn is_one_of(&self, thrown: &Expr, classes: &[TypeName]) -> Lower<Expr> {
        let mut wanted = Vec::new();
        for name in classes {
            wanted.push(self.exception(name)?.0[0]);
        }
        let fits = |number: &&usize| {
            self.program.exceptions[**number - 1].0.iter().any(|own| wanted.contains(own))
        };
        Ok(any(self.throws.iter().filter(fits).map(|number| equal(thrown, &int(*number as i128)))))
    }
}

fn is_plainly_text(expr: &Java) -> bool {
    match expr.kind {
        Kind::Literal(ty, _) => ty == "String",
        Kind::Binary("+") => expr.operands.iter().any(is_plainly_text),
        _ => false,
    }
}
