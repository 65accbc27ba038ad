//! Runs statements on symbols, and notes what has to hold for them to run without a fault.

use std::collections::BTreeMap;

use super::Style;
use super::decide::interval;
use super::make::{eq, fits, not, or, truth};
use super::mirror::Model;
use super::simplify::simplified;
use super::state::State;
use super::term::Term;
use crate::code::{Arm, Form, Labels, Statement};
use crate::expr::Expr;
use crate::plain::Ty;
use crate::project::{MethodId, Project};

/// For one method, with its callees and each pass of its loops. A statement takes one unit, and so
/// does each part of a claim that goes to the prover.
const MOST_WORK: usize = 6000;
/// The prover is not told the range of a larger value.
const LARGEST_FACT: usize = 80;

/// Throughout, `None` means that the code does something that is not followed.
pub(super) struct Run<'p> {
    pub(super) project: &'p Project,
    pub(super) style: Style,
    /// The method whose contract is sought, and then each callee that is being run.
    pub(super) calls: Vec<MethodId>,
    pub(super) needs: Vec<Need>,
    /// What is known of the results of model methods.
    pub(super) lemmas: Vec<Term>,
    pub(super) writes: Vec<Write>,
    /// The jumps that have not landed yet.
    pub(super) jumps: Vec<(Jump, State)>,
    /// By where each loop begins.
    pub(super) loops: BTreeMap<usize, LoopClauses>,
    pub(super) models: BTreeMap<String, Model>,
    work_left: usize,
}

/// What has to hold wherever the conditions do.
#[derive(Clone)]
pub(super) struct Need {
    pub(super) conditions: Vec<Term>,
    pub(super) claim: Term,
    pub(super) fault: Fault,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fault {
    /// Such as a bad index. A clause that does the same has no value either.
    Undefined,
    Overflow,
}

/// The elements whose indices meet `target` get `value`, on this path.
#[derive(Clone, PartialEq)]
pub(super) struct Write {
    pub(super) path: Vec<Term>,
    pub(super) array: Term,
    pub(super) target: Term,
    pub(super) value: Term,
}

#[derive(Clone, PartialEq)]
pub(super) enum Jump {
    Break(Option<String>),
    Continue(Option<String>),
    Return,
}

pub(super) struct LoopClauses {
    pub(super) invariants: Vec<Term>,
    pub(super) measure: Term,
}

/// The state in which a statement ends, unless it always jumps.
pub(super) type Onward = Option<State>;

impl<'p> Run<'p> {
    pub(super) fn new(project: &'p Project, style: Style) -> Self {
        let (calls, needs, lemmas, writes, jumps, loops, models) = Default::default();

        Self {
            project,
            style,
            calls,
            needs,
            lemmas,
            writes,
            jumps,
            loops,
            models,
            work_left: MOST_WORK,
        }
    }

    /// The method whose code is being run.
    pub(super) fn id(&self) -> MethodId {
        *self.calls.last().expect("statements are run only inside a call")
    }

    /// What holds in a state, if nothing has gone wrong on the way to it.
    pub(super) fn facts(&self, state: &State) -> Vec<Term> {
        let mut facts = self.lemmas.clone();
        for variable in &state.variables {
            if let (Some(value), Some(range)) = (&variable.value, variable.ty.range())
                && value.size() <= LARGEST_FACT
                && interval(value).is_none_or(|own| own.0 < range.0 || own.1 > range.1)
            {
                facts.push(fits(value, range));
            }
        }
        let applies = |need: &&Need| need.conditions.iter().all(|own| state.path.contains(own));
        facts.extend(self.needs.iter().filter(applies).map(|need| need.claim.clone()));
        facts.extend(state.path.iter().cloned());
        facts
    }

    pub(super) fn need(&mut self, state: &State, claim: &Term, fault: Fault) {
        self.work_left = self.work_left.saturating_sub(claim.size());
        let claim = simplified(claim, &self.facts(state));
        if !claim.is(true) {
            self.needs.push(Need { conditions: state.path.clone(), claim, fault });
        }
    }

    /// Takes the states of the jumps since `first` that `lands` picks.
    pub(super) fn landing(&mut self, first: usize, lands: impl Fn(&Jump) -> bool) -> Vec<State> {
        self.jumps.extract_if(first.., |(jump, _)| lands(jump)).map(|(_, state)| state).collect()
    }

    pub(super) fn statements(&mut self, all: &[Statement], mut state: State) -> Option<Onward> {
        for statement in all {
            match self.statement(statement, state)? {
                Some(next) => state = next,
                None => return Some(None),
            }
        }
        Some(Some(state))
    }

    pub(super) fn statement(&mut self, statement: &Statement, state: State) -> Option<Onward> {
        self.labelled(statement, &[], statement.span.start, state)
    }

    /// `start` is where the first of the labels is.
    fn labelled(
        &mut self,
        statement: &Statement,
        labels: &[String],
        start: usize,
        mut state: State,
    ) -> Option<Onward> {
        self.work_left = self.work_left.checked_sub(1)?;
        let (in_scope, first_jump) = (state.variables.len(), self.jumps.len());
        let ways = match &statement.form {
            Form::Local(variable, value) => {
                let (ty, value) = match value {
                    Some(value) => self
                        .initial(&variable.ty, value, &mut state)
                        .map(|(term, ty)| (ty, Some(term)))?,
                    None => (Ty::of(&variable.ty)?, None),
                };
                state.declare(&variable.name, ty, value);
                return Some(Some(state));
            }
            Form::Empty => vec![state],
            Form::Expr(expr) => self.value(expr, &mut state).map(|_| vec![state])?,
            Form::Block(all) => Vec::from_iter(self.statements(all, state)?),
            Form::If(test, then, otherwise) => {
                let test = self.condition(test, &mut state)?;
                let mut ways = Vec::new();
                for (holds, branch) in
                    [(test.clone(), Some(then)), (not(&test), otherwise.as_ref())]
                {
                    match branch {
                        _ if holds.is(false) => {}
                        Some(branch) => {
                            ways.extend(self.statement(branch, state.supposing(&holds))?)
                        }
                        None => ways.push(state.supposing(&holds)),
                    }
                }
                ways
            }
            Form::While(..) | Form::Do(..) | Form::For { .. } | Form::Each(..) => {
                self.any_loop(statement, labels, start, state)?
            }
            Form::Switch(subject, arms) => self.switch(subject, arms, state)?,
            Form::Labelled(label, inner) => {
                let labels = [labels, std::slice::from_ref(label)].concat();
                let mut ways = Vec::from_iter(self.labelled(inner, &labels, start, state)?);
                ways.extend(
                    self.landing(first_jump, |jump| *jump == Jump::Break(Some(label.clone()))),
                );
                ways
            }
            Form::Return(value) => {
                if let Some(value) = value {
                    let ty = self.project.method(self.id()).result.as_ref()?;
                    state.result = Some(self.initial(ty, value, &mut state)?.0);
                }
                self.jump(Jump::Return, state)
            }
            Form::Break(label) => self.jump(Jump::Break(label.clone()), state),
            Form::Continue(label) => self.jump(Jump::Continue(label.clone()), state),
            Form::Throw(_) => {
                self.need(&state, &truth(false), Fault::Undefined);
                Vec::new()
            }
            Form::Assert(test, _) => {
                let claim = self.condition(test, &mut state)?;
                self.need(&state, &claim, Fault::Undefined);
                vec![state]
            }
            _ => return None,
        };
        let leave_scope = |mut way: State| {
            way.variables.truncate(in_scope);
            way
        };
        Some(State::joined(ways.into_iter().map(leave_scope).collect()))
    }

    fn jump(&mut self, jump: Jump, state: State) -> Vec<State> {
        self.jumps.push((jump, state));
        Vec::new()
    }

    /// The ways out of it.
    fn switch(&mut self, subject: &Expr, arms: &[Arm], mut state: State) -> Option<Vec<State>> {
        let (subject, first_jump) = (self.value(subject, &mut state)?.0, self.jumps.len());
        let mut entries = Vec::new();
        for arm in arms {
            entries.push(match &arm.labels {
                Labels::Values(values) => {
                    let mut cases = Vec::new();
                    for value in values {
                        cases.push(eq(&subject, &self.value(value, &mut state)?.0));
                    }
                    let entry = state.supposing(&or(cases.clone()));
                    state.path.push(not(&or(cases)));
                    Some(entry)
                }
                Labels::Default => None,
                Labels::Pattern | Labels::Unread => return None,
            });
        }
        let (mut unmatched, mut falling, mut ways) = (Some(state), None, Vec::new());
        for (arm, entry) in arms.iter().zip(entries) {
            let entry = entry.or_else(|| unmatched.take());
            let entered = State::joined(falling.take().into_iter().chain(entry).collect())?;
            falling = self.statements(&arm.body, entered)?;
            ways.extend(falling.take_if(|_| arm.has_arrow));
        }
        ways.extend(self.landing(first_jump, |jump| *jump == Jump::Break(None)));
        ways.extend(falling.into_iter().chain(unmatched));
        Some(ways)
    }
}
