//! What is known while one method is lowered: the names in scope, and the steps so far.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Display;

use laurel_syntax::{Expr, ExprKind, Span, SyntaxError};

use super::back::Meaning;
use super::exceptions::Handler;
use super::frames::Writes;
use super::program::Program;
use super::routine::Effects;
use super::steps::{Action, Source, Step, assigned, only_check};
use super::types::{Slot, Term, Ty};
use super::{Lower, Origin, Refusal, Role};
use crate::ast::TypeName;
use crate::expr::Expr as Java;
use crate::lexer;
use crate::methods::one_line;
use crate::project::{ClassId, MethodId, Project};

pub(super) struct Body<'a, 'p> {
    pub(super) program: &'a mut Program<'p>,
    pub(super) project: &'p Project,
    pub(super) id: MethodId,
    pub(super) scope: Scope,
    pub(super) mode: Mode,
    /// The offset of the statement or the clause in hand.
    pub(super) at: usize,
    pub(super) steps: Vec<Step>,
    /// The statements around the one in hand that a `break` may leave, from the outermost.
    pub(super) exits: Vec<Exit>,
    /// How many passes the loop in hand has made, if it is over an array.
    pub(super) passes: Option<Expr>,
    pub(super) writes: Writes,
    /// So far. The frame is worked out at the end, from `writes`.
    pub(super) effects: Effects,
    /// The `try` statements around the one in hand, from the outermost.
    pub(super) handlers: Vec<Handler>,
    /// Whether any case of the contract lets an exception leave the method.
    pub(super) may_throw: bool,
    /// What each Dafny variable holds, and stands for.
    pub(super) variables: HashMap<String, Meaning>,
    /// The expressions that have been indexed as strings, and so are no arrays.
    pub(super) strings: Vec<Expr>,
    /// The `old` variables that hold a new object with no state, which only serves to call methods.
    pub(super) stand_ins: HashMap<String, ClassId>,
    /// Whether a loop may have begun on the way to the statement in hand.
    pub(super) has_looped: bool,
    /// Where the annotation comments start that have been translated.
    pub(super) comments_read: BTreeSet<usize>,
    /// Whether a constructor's statement was refused only because its object does not exist yet.
    pub(super) wants_object: bool,
    pub(super) statements_left: usize,
    /// How many constants, initialisers and model fields are being worked out, one for another.
    depth: usize,
    made_up: usize,
}

#[derive(Clone)]
pub(super) struct Scope {
    pub(super) class: ClassId,
    pub(super) this: This,
    /// What `this` is known to be: `class` or, in an inherited clause, a subclass.
    pub(super) object_class: ClassId,
    pub(super) locals: Vec<Local>,
}

#[derive(Clone, PartialEq)]
pub(super) enum This {
    /// There is none, or it has no state that is translated.
    Absent,
    /// A constructor keeps its fields in variables until the object itself is needed, since Dafny
    /// has no object whose fields are not all set.
    Unborn,
    Object(Expr),
}

#[derive(Clone)]
pub(super) struct Local {
    pub(super) name: String,
    /// Of the type `void` if it has no value that is translated, as a caught exception has not.
    pub(super) term: Term,
    /// What it means in a precondition or under `\old`.
    pub(super) on_entry: Option<Expr>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    /// Arithmetic must not overflow, and expressions may have effects.
    Code,
    /// JML about the present state.
    Claim,
    /// JML about the state on entry.
    Entry,
}

pub(super) struct Exit {
    pub(super) labels: Vec<String>,
    pub(super) kind: ExitKind,
    pub(super) dafny_label: String,
}

pub(super) enum ExitKind {
    /// With the steps that end each pass.
    Loop(Vec<Step>),
    Switch,
    Labelled,
}

/// `switch` copies the statements that are fallen into.
const MOST_STATEMENTS: usize = 5_000;
const DEEPEST_DEFINITIONS: usize = 8;

impl<'a, 'p> Body<'a, 'p> {
    pub(super) fn new(program: &'a mut Program<'p>, id: MethodId) -> Self {
        let project = program.project;
        Self {
            program,
            project,
            id,
            scope: Scope {
                class: id.class,
                this: This::Absent,
                object_class: id.class,
                locals: Vec::new(),
            },
            mode: Mode::Code,
            at: project.method(id).header_end,
            steps: Vec::new(),
            exits: Vec::new(),
            passes: None,
            writes: Writes::default(),
            effects: Effects::default(),
            handlers: Vec::new(),
            may_throw: false,
            variables: HashMap::new(),
            strings: Vec::new(),
            stand_ins: HashMap::new(),
            has_looped: false,
            comments_read: BTreeSet::new(),
            wants_object: false,
            statements_left: MOST_STATEMENTS,
            depth: 0,
            made_up: 0,
        }
    }

    pub(super) fn text(&self) -> &'p str {
        &self.project.files[self.scope.class.file].text
    }

    /// `what` is a noun phrase, with a capital.
    pub(super) fn outside<T>(&self, what: impl Display) -> Lower<T> {
        Err(self.refusal(format!("{what} is not translated.")))
    }

    pub(super) fn refusal(&self, message: String) -> Refusal {
        self.program.refusal(self.scope.class.file, self.at, message)
    }

    pub(super) fn unreadable(&self, SyntaxError { span, message }: SyntaxError) -> Refusal {
        self.program.refusal(self.scope.class.file, span.start, message)
    }

    pub(super) fn origin(&self, role: Role) -> Origin {
        let file = self.scope.class.file;
        Origin { place: Some((file, self.project.line(file, self.at))), role }
    }

    /// Goes to a clause of JML, and gives its origin.
    pub(super) fn visit_clause(&mut self, span: Span) -> Origin {
        self.at = span.start;
        let written = one_line(self.text(), &lexer::jml(self.text(), span));
        self.origin(Role::Clause(written.trim_end_matches([';', ' ']).to_owned()))
    }

    pub(super) fn ty(&self, name: &TypeName) -> Lower<Ty> {
        match self.program.ty(self.scope.class, name) {
            Some(ty) => Ok(ty),
            None => self.outside(format_args!("The type `{name}`")),
        }
    }

    pub(super) fn emit(&mut self, action: Action) {
        self.steps.push(Step { action, origin: self.origin(Role::Code) });
    }

    /// `fault` says what may happen if the claim is false.
    pub(super) fn check(&mut self, claim: Expr, fault: String) {
        self.steps
            .push(Step { action: Action::Assert(claim), origin: self.origin(Role::Check(fault)) });
    }

    pub(super) fn made_up_name(&mut self, stem: &str) -> String {
        self.made_up += 1;
        format!("{stem}'{}", self.made_up)
    }

    /// Declares a Dafny variable, which in Java is written `java`, if it can be at all.
    pub(super) fn declare(
        &mut self,
        name: &str,
        slot: &Slot,
        java: Option<Java>,
        source: Option<Source>,
    ) -> Term {
        self.variables
            .insert(name.to_owned(), Meaning { java, slot: slot.clone(), is_changed: false });
        if let Some(source) = &source {
            self.writes.note_source(name, &slot.ty, source);
        }
        let variable = self.program.variable(name, slot);
        self.emit(Action::Declare(variable, source));
        slot.term(Expr::name(name))
    }

    pub(super) fn temporary(&mut self, slot: &Slot, source: Option<Source>) -> Term {
        let name = self.made_up_name("t");
        self.declare(&name, slot, None, source)
    }

    /// The term's present value, which later steps do not change. Dafny checks it here.
    pub(super) fn saved(&mut self, term: &Term) -> Term {
        let source = Some(Source::Value(term.expr.clone()));
        Term { range: term.range, ..self.temporary(&term.slot(), source) }
    }

    /// Has Dafny check a term whose value is not needed.
    pub(super) fn discard(&mut self, term: &Term) {
        if !is_atom(term) {
            self.saved(term);
        }
    }

    /// The steps that `lower` makes, kept out of those so far.
    pub(super) fn apart<T>(
        &mut self,
        lower: impl FnOnce(&mut Self) -> Lower<T>,
    ) -> Lower<(Vec<Step>, T)> {
        let (before, locals) = (std::mem::take(&mut self.steps), self.scope.locals.len());
        let outcome = lower(self);
        self.scope.locals.truncate(locals);
        let own = std::mem::replace(&mut self.steps, before);
        Ok((own, outcome?))
    }

    /// Evaluates `next` after the `earlier` operands, which are saved if it could change them.
    pub(super) fn after(&mut self, earlier: &mut [Term], next: &Java) -> Lower<Term> {
        let (steps, term) = self.apart(|body| body.value(next))?;
        if !only_check(&steps) {
            let changed = assigned(&steps);
            for operand in earlier {
                if !is_atom(operand) || changed.iter().any(|name| operand.expr.mentions(name)) {
                    *operand = self.saved(operand);
                }
            }
        }
        self.steps.extend(steps);
        Ok(term)
    }

    /// Evaluates from left to right, after the `terms` that have been evaluated already.
    pub(super) fn operands(&mut self, mut terms: Vec<Term>, all: &[Java]) -> Lower<Vec<Term>> {
        for operand in all {
            let term = self.after(&mut terms, operand)?;
            terms.push(term);
        }
        Ok(terms)
    }

    pub(super) fn in_mode<T>(
        &mut self,
        mode: Mode,
        lower: impl FnOnce(&mut Self) -> Lower<T>,
    ) -> Lower<T> {
        let before = std::mem::replace(&mut self.mode, mode);
        let outcome = lower(self);
        self.mode = before;
        outcome
    }

    /// Lowers something that is written in `class`, outside its methods.
    pub(super) fn in_class<T>(
        &mut self,
        class: ClassId,
        this: This,
        lower: impl FnOnce(&mut Self) -> Lower<T>,
    ) -> Lower<T> {
        let inner = Scope { class, this, object_class: class, locals: Vec::new() };
        let (scope, at) = (std::mem::replace(&mut self.scope, inner), std::mem::take(&mut self.at));
        let outcome = match self.program.fault_of(class.file) {
            Some(fault) => self.outside(fault),
            None => lower(self),
        };
        (self.scope, self.at) = (scope, at);
        outcome
    }

    /// Lowers a clause that is written in `home`, of a `this` that is known to be of `class`.
    pub(super) fn in_object<T>(
        &mut self,
        home: ClassId,
        class: ClassId,
        lower: impl FnOnce(&mut Self) -> Lower<T>,
    ) -> Lower<T> {
        // Its bound variables are no variables of the method.
        let variables = self.variables.clone();
        let outcome = self.in_class(home, This::Object(Expr::name("this")), |body| {
            body.scope.object_class = class;
            lower(body)
        });
        self.variables = variables;
        outcome
    }

    /// Lowers a definition in place of its name. It may be circular.
    pub(super) fn deeper<T>(&mut self, lower: impl FnOnce(&mut Self) -> Lower<T>) -> Lower<T> {
        if self.depth >= DEEPEST_DEFINITIONS || self.statements_left == 0 {
            return self.outside("A definition that goes through this many others");
        }
        (self.depth, self.statements_left) = (self.depth + 1, self.statements_left - 1);
        let outcome = lower(self);
        self.depth -= 1;
        outcome
    }

    /// Refuses what JML may not do.
    pub(super) fn only_in_code(&self, what: &str) -> Lower<()> {
        if self.mode == Mode::Code { Ok(()) } else { self.outside(format_args!("{what} in JML")) }
    }
}

/// Whether it is a literal or a variable, and so cannot be ill formed.
pub(super) fn is_atom(term: &Term) -> bool {
    term.constant().is_some()
        || matches!(term.expr.kind(), ExprKind::Name(_) | ExprKind::Literal(_))
}
