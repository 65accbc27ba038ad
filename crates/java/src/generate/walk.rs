//! One symbolic run of one method, with the calls that it makes.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use super::dispatch::Dispatch;
use super::state::{Outcome, State, Symbols};
use super::term::Term;
use crate::ast::{TypeName, Variable};
use crate::project::{ClassId, Project};
use crate::types::{BOOLEAN, Type};

pub(super) const VOID: Type = Type::Primitive("void");

/// For each class that was asked about, whether initialising it changes nothing outside it.
pub(super) type QuietClasses = Rc<RefCell<HashMap<ClassId, bool>>>;

pub(super) struct Walk<'p> {
    pub(super) project: &'p Project,
    pub(super) dispatch: Dispatch<'p>,
    pub(super) quiet_classes: QuietClasses,
    /// The class whose code the walk starts in.
    pub(super) home: ClassId,
    pub(super) symbols: Symbols,
    pub(super) state: State,
    pub(super) frame: Frame<'p>,
    /// The object that is being made, if the method is a constructor.
    pub(super) constructed: Option<Term>,
    /// How many statements and expressions are open.
    pub(super) nesting: usize,
    /// How many expressions have been evaluated.
    pub(super) steps: usize,
    /// How often the heap was changed, on any path.
    pub(super) changes: usize,
    /// Whether that may have changed more than new objects and the static fields of `home`.
    pub(super) has_changed_outside: bool,
    pub(super) needs: Vec<Need>,
    /// Each new array, with its length.
    pub(super) lengths: Vec<(Term, Term)>,
    /// The references that the code compares with null, or tests with `instanceof`.
    pub(super) tested_for_null: Vec<Term>,
}

/// The method or the initialisers that are being run.
pub(super) struct Frame<'p> {
    pub(super) class: ClassId,
    pub(super) type_parameters: &'p [Variable],
    pub(super) this: Option<Term>,
    pub(super) result: Type,
    /// How many calls lead here.
    pub(super) depth: usize,
    /// Each way of returning that has been met.
    pub(super) exits: Vec<Outcome>,
}

/// A call that meets the conditions and not the claim cannot return normally.
pub(super) struct Need {
    pub(super) conditions: Vec<Term>,
    pub(super) claim: Term,
}

/// A term, with the type that Java gives the expression. That decides what its members are.
#[derive(Clone, Debug)]
pub(super) struct Value {
    pub(super) term: Term,
    pub(super) ty: Type,
}

/// One side of a test, run to its end.
struct Branch {
    end: Outcome,
    /// How many conditions it started with.
    assumed: usize,
    /// Whether some path through it returns.
    has_returned: bool,
}

impl From<Term> for Value {
    fn from(term: Term) -> Self {
        Self { ty: term.ty.clone(), term }
    }
}

impl Need {
    /// Whether it asks for the same as `other`, in at least as many calls.
    pub(super) fn covers(&self, other: &Self) -> bool {
        self.claim == other.claim
            && (self.conditions.is_empty() || self.conditions == other.conditions)
    }
}

impl Frame<'_> {
    /// The frame of code that this one calls, and that has no result.
    pub(super) fn inner(&self, class: ClassId, this: Option<Term>) -> Self {
        Self {
            class,
            type_parameters: &[],
            this,
            result: VOID,
            depth: self.depth + 1,
            exits: Vec::new(),
        }
    }
}

impl<'p> Walk<'p> {
    pub(super) fn new(project: &'p Project, home: ClassId, quiet_classes: QuietClasses) -> Self {
        let frame = Frame {
            class: home,
            type_parameters: &[],
            this: None,
            result: VOID,
            depth: 0,
            exits: Vec::new(),
        };
        Self {
            project,
            dispatch: Dispatch { project },
            quiet_classes,
            home,
            symbols: Symbols::default(),
            state: State::on_entry(),
            frame,
            constructed: None,
            nesting: 0,
            steps: 0,
            changes: 0,
            has_changed_outside: false,
            needs: Vec::new(),
            lengths: Vec::new(),
            tested_for_null: Vec::new(),
        }
    }

    pub(super) fn resolve(&self, ty: &TypeName) -> Type {
        self.project.resolve(self.frame.class, self.frame.type_parameters, ty)
    }

    pub(super) fn unknown(&self, ty: &Type) -> Value {
        self.symbols.unknown(ty).into()
    }

    /// An unknown reference that is not null.
    pub(super) fn object(&mut self, ty: &Type) -> Value {
        let value = self.unknown(ty);
        self.state.facts.add(&value.term.not_null());
        value
    }

    /// Notes what must hold here for the code not to throw.
    pub(super) fn need(&mut self, claim: &Term) {
        for conjunct in claim.conjuncts() {
            if self.state.facts.prove(&conjunct) {
                continue;
            }
            if self.state.facts.prove(&conjunct.negated()) {
                self.need_not_to_come_here();
                self.state.is_reachable = false;
            }
            self.state.facts.add(&conjunct);
            self.note_need(self.state.conditions.clone(), conjunct);
        }
    }

    /// Where the code is sure to throw, the last test on the way there is a guard.
    pub(super) fn need_not_to_come_here(&mut self) {
        if let Some((guard, earlier)) = self.state.conditions.clone().split_last() {
            for claim in guard.negated().conjuncts() {
                self.note_need(earlier.to_vec(), claim);
            }
        }
    }

    fn note_need(&mut self, conditions: Vec<Term>, claim: Term) {
        if self.state.is_reachable && claim.is_known() && conditions.iter().all(Term::is_known) {
            self.needs.push(Need { conditions, claim });
        }
    }

    pub(super) fn need_index(&mut self, index: &Term, length: &Term) {
        for claim in index.within(length) {
            self.need(&claim);
        }
    }

    /// Stands for code that is not modelled, and may change anything on the heap.
    pub(super) fn forget_heap(&mut self) {
        self.changes += 1;
        self.has_changed_outside = true;
        self.state.heap.forget(self.project);
    }

    /// From here on, there is no telling which runs come this way.
    pub(super) fn forget_conditions(&mut self) {
        self.state.conditions.push(self.symbols.unknown(&BOOLEAN));
    }

    /// Runs `branch(true)` where the test holds and `branch(false)` where it does not, and joins them.
    pub(super) fn fork(
        &mut self,
        test: &Term,
        mut branch: impl FnMut(&mut Self, bool) -> Term,
    ) -> Term {
        let before = self.state.clone();
        let mut run = |holds: bool| {
            self.state = before.assuming(&if holds { test.clone() } else { test.negated() });
            let (assumed, exits) = (self.state.conditions.len(), self.frame.exits.len());
            let value = branch(self, holds);
            let end = Outcome { state: self.state.clone(), value };
            Branch { end, assumed, has_returned: self.frame.exits.len() > exits }
        };
        let (then, otherwise) = (run(true), run(false));
        if then.end.state.is_reachable && otherwise.end.state.is_reachable {
            let joined =
                Outcome::join(self.project, &self.symbols, test, &then.end, &otherwise.end);
            self.state = State { conditions: before.conditions, ..joined.state };
            if then.has_returned || otherwise.has_returned {
                self.forget_conditions();
            }
            return joined.value;
        }
        let (going_on, ended) =
            if then.end.state.is_reachable { (then, otherwise) } else { (otherwise, then) };
        self.state = going_on.end.state;
        if !ended.has_returned {
            // The other branch throws, so every run that ends normally passes the test this way.
            self.state.conditions.drain(before.conditions.len()..going_on.assumed);
        }
        going_on.end.value
    }
}
