//! Statements as they are written, each with its place and the JML ahead of it.

use laurel_syntax::Span;

use crate::ast::{Stmt, TypeName, Variable};
use crate::expr::{Expr, Kind};

#[derive(Debug)]
pub(crate) struct Statement {
    pub(crate) form: Form,
    pub(crate) span: Span,
    /// The annotation comments between it and the token before it.
    pub(crate) annotations: Vec<Span>,
}

#[derive(Debug)]
pub(crate) enum Form {
    /// A lone `;`, or the end of a block that has annotations there.
    Empty,
    /// A declaration of several variables is one of these for each.
    Local(Variable, Option<Expr>),
    Expr(Expr),
    Block(Vec<Statement>),
    If(Expr, Box<Statement>, Option<Box<Statement>>),
    While(Expr, Box<Statement>),
    Do(Box<Statement>, Expr),
    For {
        start: Vec<Statement>,
        test: Option<Expr>,
        steps: Vec<Expr>,
        body: Box<Statement>,
    },
    Each(Variable, Expr, Box<Statement>),
    Switch(Expr, Vec<Arm>),
    Try(Box<Try>),
    Synchronized(Expr, Box<Statement>),
    Labelled(String, Box<Statement>),
    Return(Option<Expr>),
    Throw(Expr),
    /// The test and the message.
    Assert(Expr, Option<Expr>),
    Break(Option<String>),
    Continue(Option<String>),
    Yield,
    /// Code that could not be read, and may do anything.
    Unread,
}

/// One `case` or `default`, with the statements up to the next.
#[derive(Debug)]
pub(crate) struct Arm {
    pub(crate) labels: Labels,
    /// Whether it is written with `->`, and so does not fall through.
    pub(crate) has_arrow: bool,
    pub(crate) body: Vec<Statement>,
}

#[derive(Debug)]
pub(crate) enum Labels {
    Default,
    Values(Vec<Expr>),
    Pattern,
    Unread,
}

#[derive(Debug)]
pub(crate) struct Try {
    pub(crate) resources: Option<Vec<Statement>>,
    pub(crate) body: Vec<Statement>,
    pub(crate) catches: Vec<Catch>,
    pub(crate) last: Option<Vec<Statement>>,
}

#[derive(Debug)]
pub(crate) struct Catch {
    pub(crate) types: Vec<TypeName>,
    pub(crate) name: String,
    pub(crate) body: Vec<Statement>,
}

/// The statements as the generator follows them, which is without the order of loops.
pub(crate) fn flow(statements: &[Statement]) -> Vec<Stmt> {
    statements.iter().map(Statement::flow).collect()
}

impl Statement {
    fn flow(&self) -> Stmt {
        let evaluated = |expr: &Expr| Stmt::Expr(expr.clone());
        match &self.form {
            Form::Empty => Stmt::Block(Vec::new()),
            Form::Local(variable, value) => Stmt::Local(variable.clone(), value.clone()),
            Form::Expr(expr) => evaluated(expr),
            Form::Block(all) => Stmt::Block(flow(all)),
            Form::If(test, then, otherwise) => {
                let otherwise = otherwise.as_deref().map_or(Stmt::Block(Vec::new()), Self::flow);
                Stmt::If(test.clone(), then.flow().into(), otherwise.into())
            }
            Form::While(test, body) => {
                Stmt::Region(Some(test.clone()), vec![body.flow(), evaluated(test)])
            }
            Form::Do(body, test) => Stmt::Region(None, vec![body.flow(), evaluated(test)]),
            Form::For { start, test, steps, body } => {
                let parts =
                    [body.flow()].into_iter().chain(steps.iter().chain(test).map(evaluated));
                let mut all = flow(start);
                all.push(Stmt::Region(test.clone(), parts.collect()));
                Stmt::Block(all)
            }
            Form::Each(variable, collection, body) => {
                Stmt::Each(variable.clone(), collection.clone(), body.flow().into())
            }
            Form::Switch(subject, arms) => {
                Stmt::Region(Some(subject.clone()), arms.iter().flat_map(Arm::flow).collect())
            }
            Form::Try(parts) => parts.flow(),
            Form::Synchronized(lock, body) => Stmt::Block(vec![evaluated(lock), body.flow()]),
            Form::Labelled(_, body) => Stmt::Region(None, vec![body.flow()]),
            Form::Return(value) => Stmt::Return(value.clone()),
            Form::Throw(thrown) => Stmt::Throw(thrown.clone()),
            Form::Assert(test, message) => {
                // Assertions may be switched off, so their effects may or may not happen.
                let effects = [test].into_iter().chain(message).map(evaluated).collect();
                Stmt::Block(vec![Stmt::Assert(test.clone()), Stmt::Region(None, effects)])
            }
            Form::Break(_) | Form::Continue(_) | Form::Yield => Stmt::Jump,
            Form::Unread => Stmt::Unknown,
        }
    }
}

impl Arm {
    fn flow(&self) -> Vec<Stmt> {
        let guard =
            matches!(self.labels, Labels::Pattern).then(|| opaque("a pattern and its guard"));
        guard.into_iter().chain(flow(&self.body)).collect()
    }
}

impl Try {
    fn flow(&self) -> Stmt {
        let mut attempt = flow(self.resources.as_deref().unwrap_or_default());
        attempt.push(Stmt::Block(flow(&self.body)));
        let mut parts = vec![Stmt::Block(attempt)];
        if self.resources.is_some() {
            parts.push(opaque("a call of `close`"));
        }
        for Catch { name, body, .. } in &self.catches {
            // It may be of several types, so it is given as one that is to be inferred.
            let caught = Variable { name: name.clone(), ty: TypeName::new("var") };
            parts.push(Stmt::Block(vec![Stmt::Local(caught, None), Stmt::Block(flow(body))]));
        }
        parts.extend(self.last.as_deref().map(|last| Stmt::Block(flow(last))));
        Stmt::Region(None, parts)
    }
}

fn opaque(what: &'static str) -> Stmt {
    Stmt::Expr(Expr::new(Kind::Opaque(what), []))
}
