//! A member's audited runs on many inputs, sorted into those that keep its claims and those that
//! do not.

use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use laurel_core::suspicion::Inquiry;
use laurel_syntax::{DeclId, Expr, Program, Span};

use crate::audit::{Audit, Ending, Found};
use crate::machine::{Function, Machine, RUN_FUEL, SAMPLING_FUEL};
use crate::objects::Invocation;
use crate::origins::roots;
use crate::random::Random;
use crate::record::Record;
use crate::state::State;
use crate::value::Value;

const RUNS: u64 = 1000;
/// With this many failures, and this many runs made, more would tell little.
const ENOUGH: (usize, u64) = (24, 140);
/// How many of the runs that pass are kept.
const KEPT: usize = 80;
/// For all the runs of one survey.
const WORK: usize = 5_000_000;
/// For all that is asked about those runs afterwards.
const LATER_WORK: usize = 12_000_000;

/// Inputs, and all else that it takes to make a run again.
#[derive(Clone)]
pub(crate) struct Trial {
    pub(crate) state: State,
    pub(crate) history: Vec<Invocation>,
    functions: Vec<Function>,
    world: u64,
    /// Where the statement starts at which the run takes a detour.
    plan: Option<usize>,
}

impl Trial {
    pub(crate) fn with_state(&self, state: State) -> Self {
        Self { state, ..self.clone() }
    }

    /// On other inputs, a run may be too long even though it ends.
    fn has_small_numbers(&self) -> bool {
        let is_large =
            |value: &Value| matches!(value, Value::Int(number) if number.unsigned_abs() > 12);
        !self.state.variables.iter().flat_map(|(_, value)| value).any(is_large)
    }
}

pub(crate) struct Failure {
    pub(crate) trial: Trial,
    pub(crate) found: Box<Found>,
    pub(crate) visits: usize,
    /// Where the statement starts in which it is.
    pub(crate) statement: usize,
}

/// Why an attempt at a run told nothing.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Obstacle {
    NoValue(String),
    Unmet(Span),
    Unknown(Span),
    Stopped,
}

/// The runs of one member. What they show orders and thins out candidates, and proves nothing.
pub struct Trials<'p> {
    pub(crate) machine: Machine<'p>,
    member: DeclId,
    inquiry: Rc<Inquiry>,
    /// Each with the state at its end.
    passing: Vec<(Trial, State)>,
    pub(crate) failing: Vec<Failure>,
    /// Where termination is in doubt, the runs that took too long.
    unfinished: Vec<Trial>,
    /// A digest of the inputs of each run that passed.
    pub(crate) passed: BTreeSet<u64>,
    pub(crate) obstacles: Vec<Obstacle>,
    /// Where the statements start that the runs which are kept have come to.
    reached: BTreeSet<usize>,
}

impl<'p> Trials<'p> {
    /// Makes runs that take no detour.
    pub fn new(program: &'p Program, member: DeclId, inquiry: &Inquiry) -> Self {
        Self::with_plans(program, member, inquiry, &[None])
    }

    /// Each plan is where the statement starts at which some of the runs take a detour.
    pub(crate) fn with_plans(
        program: &'p Program,
        member: DeclId,
        inquiry: &Inquiry,
        plans: &[Option<usize>],
    ) -> Self {
        let mut machine = Machine::new(program);
        (machine.is_strict, machine.work) = (true, WORK);
        machine.favour_literals(member, 1 << 64);
        for used in program.uses().direct(member).into_iter().take(16) {
            machine.favour_literals(used, 1000);
        }
        let mut trials = Self {
            machine,
            member,
            inquiry: Rc::new(inquiry.clone()),
            passing: Vec::new(),
            failing: Vec::new(),
            unfinished: Vec::new(),
            passed: BTreeSet::new(),
            obstacles: Vec::new(),
            reached: BTreeSet::new(),
        };
        let mut spent = 0;
        for (world, plan) in (0..RUNS).zip(plans.iter().cycle()) {
            let has_enough = trials.failing.len() >= ENOUGH.0 && world >= ENOUGH.1;
            if has_enough || spent > 2 * SAMPLING_FUEL || trials.machine.is_exhausted() {
                break;
            }
            spent += trials.try_world(world, *plan);
        }
        trials.machine.work = LATER_WORK;
        trials
    }

    /// Makes one run on new inputs, and tells how many steps that took.
    fn try_world(&mut self, world: u64, plan: Option<usize>) -> usize {
        let machine = &mut self.machine;
        (machine.world, machine.fuel, machine.random) = (world, RUN_FUEL, Random(world << 32));
        machine.functions.clear();
        // A model leaves much open, so each is tried in many worlds. Every other world has none.
        let models = &self.inquiry.models;
        let model = models.get(world as usize % (2 * models.len()).max(1));
        let state = machine.inputs_like(self.member, model.map_or(&[], Vec::as_slice));
        let making = RUN_FUEL - machine.fuel;
        let mut roots = roots(machine.program, self.member).into_iter();
        if let Some(root) = roots.find(|root| state.value(&root.name).is_none()) {
            self.obstacles.push(Obstacle::NoValue(root.to_string()));
            return making;
        }
        let is_used = |(_, value): &(_, Option<Value>)| {
            value.iter().any(|it| it.has(&|it| matches!(it, Value::Function(_))))
        };
        let has_functions = state.variables.iter().any(is_used) || !state.heap.is_empty();
        let functions =
            if has_functions { std::mem::take(&mut machine.functions) } else { Vec::new() };
        let trial =
            Trial { state, history: std::mem::take(&mut machine.history), functions, world, plan };
        let (audit, end) = replay(machine, &self.inquiry, &trial, None);
        match (audit.ending, audit.unknown, end) {
            (Some(Ending::Breach(found)), ..) if audit.plan.is_none() => {
                self.reached.extend(audit.reached);
                self.failing.push(Failure {
                    trial,
                    found,
                    visits: audit.visits,
                    statement: audit.statement,
                });
            }
            (Some(Ending::Excluded(span)), ..) => self.obstacles.push(Obstacle::Unmet(span)),
            (Some(Ending::Excused), ..) => self.obstacles.push(Obstacle::Stopped),
            (_, Some(span), end) => {
                self.obstacles.push(Obstacle::Unknown(span));
                if self.inquiry.doubts_termination
                    && end.is_none()
                    && trial.has_small_numbers()
                    && self.unfinished.len() < ENOUGH.0
                {
                    self.reached.extend(audit.reached);
                    self.unfinished.push(trial);
                }
            }
            (_, None, Some(end)) => {
                let mut digest = Random(0);
                (&trial.state.variables, &trial.state.heap).hash(&mut digest);
                if self.passed.insert(digest.finish()) && self.passing.len() < KEPT {
                    self.reached.extend(audit.reached);
                    self.passing.push((trial, end));
                }
            }
            _ => {}
        }
        making + RUN_FUEL - self.machine.fuel
    }

    pub(crate) fn replay(&mut self, trial: &Trial, record: Option<Record>) -> Audit {
        replay(&mut self.machine, &self.inquiry, trial, record).0
    }

    pub fn has_failures(&self) -> bool {
        !(self.failing.is_empty() && self.unfinished.is_empty())
    }

    /// For each run that fails, and then for each that passes, whether `condition` holds of its inputs.
    pub fn on_inputs(&mut self, condition: &Expr) -> [Vec<Option<bool>>; 2] {
        let Self { machine, failing, passing, .. } = self;
        let mut truth = |trial: &Trial| judge(machine, trial, &trial.state, condition);
        [
            failing.iter().map(|it| truth(&it.trial)).collect(),
            passing.iter().map(|it| truth(&it.0)).collect(),
        ]
    }

    /// Whether there are runs that pass, and `claim` is seen to hold at the end of each.
    pub fn always_ends_with(&mut self, claim: &Expr) -> bool {
        let Self { machine, passing, .. } = self;
        !passing.is_empty()
            && passing.iter().all(|(trial, end)| judge(machine, trial, end, claim) == Some(true))
    }

    /// Whether every run comes to its end with no breach in `edited`, which differs from the
    /// program only inside declarations. It does not count if the runs pass by leaving code out.
    pub fn all_pass_in(&mut self, edited: &Program) -> bool {
        let mut machine = Machine::new(edited);
        (machine.is_strict, machine.work) = (true, self.machine.work);
        let failing = self.failing.iter().map(|failure| &failure.trial).chain(&self.unfinished);
        let mut trials = failing.chain(self.passing.iter().map(|(trial, _)| trial));
        let mut reached = BTreeSet::new();
        let all_pass = trials.all(|trial| {
            let (audit, end) = replay(&mut machine, &self.inquiry, trial, None);
            reached.extend(audit.reached);
            end.is_some() || matches!(audit.ending, Some(Ending::Excluded(_)))
        });
        self.machine.work = machine.work;
        all_pass && reached.len() >= self.reached.len()
    }

    /// Whether there is work left with which to answer questions.
    pub fn can_go_on(&self) -> bool {
        !self.machine.is_exhausted()
    }
}

/// Runs the member, and gives the audit and, if the run came to its end, the last state.
fn replay(
    machine: &mut Machine<'_>,
    inquiry: &Rc<Inquiry>,
    trial: &Trial,
    record: Option<Record>,
) -> (Audit, Option<State>) {
    (machine.world, machine.fuel, machine.random) = (trial.world, RUN_FUEL, Random(trial.world));
    machine.follows_recursion = inquiry.doubts_termination;
    machine.functions.clone_from(&trial.functions);
    machine.charge(trial.functions.len() + trial.state.copy_work());
    machine.audit = Some(Box::new(Audit::new(inquiry.clone(), trial.plan, record)));
    let mut state = trial.state.clone();
    let ended = machine.run_audited(&mut state);
    (*machine.audit.take().unwrap_or_default(), ended.ok().map(|()| state))
}

fn judge(machine: &mut Machine<'_>, trial: &Trial, state: &State, claim: &Expr) -> Option<bool> {
    machine.functions.clone_from(&trial.functions);
    machine.charge(state.copy_work());
    machine.try_claim(trial.world, |machine| machine.holds(&mut state.clone(), claim).ok())
}
