//! Runs of a method that note the state at each loop's head, and that can start at one.

use std::collections::HashMap;

use laurel_eval::{Outcome, Point, Stepper, Stuck};
use laurel_symbolic::make::{add, int, sub};
use laurel_syntax::ast::{Block, Callable, ClauseKind, LoopHead, Stmt, StmtKind, clauses_of};
use laurel_syntax::{Assign, Context, Expr, Pattern, Span};

/// Finding the way to a loop's head is not counted as work, so a larger member is not run.
const MAX_STATEMENTS: usize = 400;
const MAX_TRIES: u64 = 8000;
/// How many runs are made, and how many of those are kept.
const MAX_RUNS: usize = 800;
const KEPT_RUNS: usize = 140;
/// Enough for a loop that counts to a hundred.
const MAX_PASSES: usize = 130;
/// A run that starts at a loop's head may be one that never ends.
const MAX_PASSES_RESUMED: usize = 24;
const MAX_VISITS_RESUMED: usize = 3;
const MAX_PASSES_ASTRAY: usize = 6;
const RUNS_WORK: usize = 2_000_000;

/// An arrival at the head of a loop.
pub(crate) struct Visit {
    /// An index into [`Runs::loops`].
    pub(crate) head: usize,
    /// Whether control comes from before the loop, and not from a pass of it.
    pub(crate) is_entry: bool,
    pub(crate) point: Point,
}

pub(crate) struct Run {
    pub(crate) visits: Vec<Visit>,
    /// Whether it breaks an assertion or a postcondition, or does something ill formed.
    pub(crate) fails: bool,
    /// The way that each condition went.
    path: Vec<bool>,
}

pub(crate) struct Runs<'p> {
    pub(crate) stepper: Stepper<'p>,
    callable: &'p Callable,
    body: &'p Block,
    /// The loops whose heads are noted.
    loops: Vec<&'p Stmt>,
}

impl<'p> Runs<'p> {
    pub(crate) fn new(context: &Context<'p>, loops: Vec<&'p Stmt>) -> Option<Self> {
        let callable = context.program[context.owner].callable()?;
        let body = callable.body.as_ref()?;
        let is_small = callable.statements().nth(MAX_STATEMENTS).is_none();
        is_small.then(|| Self { stepper: Stepper::new(context), callable, body, loops })
    }

    /// Runs from the start, on inputs that meet the preconditions. One that fails is left out: no
    /// invariant could make up for it.
    pub(crate) fn real(&mut self) -> Vec<Run> {
        self.stepper.allow(RUNS_WORK);
        let (mut sure, mut unsure) = (Vec::new(), Vec::new());
        for world in 0..MAX_TRIES {
            if sure.len() + unsure.len() == MAX_RUNS || self.stepper.is_exhausted() {
                break;
            }
            let mut point = self.stepper.input(world);
            let is_allowed = self.is_allowed(&mut point);
            if is_allowed == Some(false) {
                continue;
            }
            let run = self.walk(point, Way::FromStart);
            if !run.fails && !run.visits.is_empty() {
                if is_allowed.is_some() { &mut sure } else { &mut unsure }.push(run);
            }
        }
        // Where the preconditions can be judged only for trivial inputs, those alone would mislead.
        if sure.len() * 8 < unsure.len() {
            sure.append(&mut unsure);
        }
        varied(sure)
    }

    /// The run on from the head of a loop, with only its first few visits.
    pub(crate) fn resumed(&mut self, head: usize, point: Point) -> Run {
        self.walk(point, Way::Resumed(head))
    }

    /// The state after a pass that takes a wrong branch. It keeps most of the loop's invariants, as
    /// a change of one variable seldom does.
    pub(crate) fn astray(&mut self, head: usize, point: Point) -> Option<Point> {
        let visits = self.walk(point, Way::Astray(head)).visits.into_iter();
        let next =
            visits.take_while(|visit| visit.head >= head).find(|visit| visit.head == head)?;
        (!next.is_entry).then_some(next.point)
    }

    /// `None` if the evaluator cannot tell.
    fn is_allowed(&mut self, input: &mut Point) -> Option<bool> {
        let mut is_allowed = Some(true);
        for required in clauses_of(&self.callable.clauses, ClauseKind::Requires) {
            match self.stepper.truth(input, required) {
                Ok(true) => {}
                Ok(false) | Err(Stuck::IllFormed) => return Some(false),
                Err(Stuck::Unknown) => is_allowed = None,
            }
        }
        is_allowed
    }

    fn walk(&mut self, point: Point, way: Way) -> Run {
        let (resume, passes_left, max_visits) = match way {
            Way::FromStart => (None, MAX_PASSES, MAX_PASSES),
            Way::Resumed(head) => (Some(head), MAX_PASSES_RESUMED, MAX_VISITS_RESUMED),
            Way::Astray(head) => (Some(head), MAX_PASSES_ASTRAY, MAX_PASSES_ASTRAY),
        };
        let mut walk = Walk {
            stepper: &mut self.stepper,
            loops: &self.loops,
            point,
            resume: resume.map(|head| self.loops[head].span),
            may_stray: matches!(way, Way::Astray(_)),
            passes_left,
            max_visits,
            visits: Vec::new(),
            path: Vec::new(),
        };
        let fails = match walk.block(self.body) {
            _ if matches!(way, Way::Astray(_)) => false,
            Ok(()) | Err(Exit::Return) => clauses_of(&self.callable.clauses, ClauseKind::Ensures)
                .any(|promise| walk.assert(promise) == Err(Exit::Failure)),
            Err(exit) => exit == Exit::Failure,
        };
        Run { visits: walk.visits, fails, path: walk.path }
    }
}

/// Takes runs in turn from each path. Chance alone would give mostly short and common ones.
fn varied(mut runs: Vec<Run>) -> Vec<Run> {
    let mut counts: HashMap<Vec<bool>, usize> = HashMap::new();
    runs.sort_by_cached_key(|run| {
        let count = counts.entry(run.path.clone()).or_default();
        *count += 1;
        *count
    });
    runs.truncate(KEPT_RUNS);
    runs
}

/// Where a run starts. An index is that of a loop.
#[derive(Clone, Copy)]
enum Way {
    FromStart,
    Resumed(usize),
    Astray(usize),
}

/// `target := value;`
pub(crate) fn assignment(targets: Vec<Expr>, values: Vec<Expr>) -> Stmt {
    let kind = StmtKind::Assign { targets, assign: Assign::Value, values };
    Stmt { kind, span: Span::default(), proof: None }
}

/// Why control does not reach the next statement.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Exit {
    Break,
    Continue,
    Return,
    Failure,
    /// The run cannot be followed any further, or has met an assumption that is false.
    Lost,
}

struct Walk<'a, 'p> {
    stepper: &'a mut Stepper<'p>,
    loops: &'a [&'p Stmt],
    point: Point,
    /// The loop at which the run starts, until that is reached. Nothing is run on the way there.
    resume: Option<Span>,
    /// Whether one condition may still go the wrong way.
    may_stray: bool,
    passes_left: usize,
    max_visits: usize,
    visits: Vec<Visit>,
    path: Vec<bool>,
}

fn followed<T>(outcome: Outcome<T>) -> Result<T, Exit> {
    outcome.map_err(|stuck| if stuck == Stuck::IllFormed { Exit::Failure } else { Exit::Lost })
}

impl Walk<'_, '_> {
    fn block(&mut self, block: &Block) -> Result<(), Exit> {
        let (mut flow, mut declared) = (Ok(()), Vec::new());
        for statement in &block.statements {
            if self.resume.is_none_or(|start| statement.span.covers(start)) {
                flow = self.statement(statement);
            }
            if flow.is_err() {
                break;
            } else if let StmtKind::Var { patterns, .. } = &statement.kind {
                declared.extend(patterns.iter().flat_map(Pattern::variables));
            }
        }
        for variable in declared.into_iter().rev() {
            self.point.forget(&variable.name);
        }
        flow
    }

    fn statement(&mut self, statement: &Stmt) -> Result<(), Exit> {
        match &statement.kind {
            StmtKind::Block(block) => self.block(block),
            StmtKind::If { guard, then, otherwise } if guard.variables.is_empty() => {
                let holds = match (self.resume, &guard.condition) {
                    (Some(start), _) => then.span.covers(start),
                    (None, Some(condition)) => self.branch(condition)?,
                    (None, None) => self.stepper.below(2) == 0,
                };
                match otherwise {
                    _ if holds => self.block(then),
                    Some(otherwise) => self.statement(otherwise),
                    None => Ok(()),
                }
            }
            StmtKind::Loop { head, body: Some(body), .. } => {
                let flow = self.repeat(statement, head, body);
                if let LoopHead::For { variable, .. } = head {
                    self.point.forget(&variable.name);
                }
                if flow == Err(Exit::Break) { Ok(()) } else { flow }
            }
            StmtKind::Assert(claim) => self.assert(claim),
            StmtKind::Assume(claim) => match self.truth(claim) {
                Ok(true) | Err(Exit::Lost) => Ok(()),
                _ => Err(Exit::Lost),
            },
            StmtKind::Break { labelled: false } => Err(Exit::Break),
            StmtKind::Continue { labelled: false } => Err(Exit::Continue),
            _ if followed(self.stepper.execute(&mut self.point, statement))? => Ok(()),
            StmtKind::Return(_) => Err(Exit::Return),
            _ => Err(Exit::Lost),
        }
    }

    fn branch(&mut self, condition: &Expr) -> Result<bool, Exit> {
        let strays = self.may_stray && self.stepper.below(3) > 0;
        self.may_stray &= !strays;
        let holds = self.truth(condition)? != strays;
        self.path.push(holds);
        Ok(holds)
    }

    /// A claim that is beyond the evaluator is taken to hold.
    fn assert(&mut self, claim: &Expr) -> Result<(), Exit> {
        match self.truth(claim) {
            Ok(true) | Err(Exit::Lost) => Ok(()),
            _ => Err(Exit::Failure),
        }
    }

    fn truth(&mut self, claim: &Expr) -> Result<bool, Exit> {
        followed(self.stepper.truth(&mut self.point, claim))
    }

    fn repeat(&mut self, statement: &Stmt, head: &LoopHead, body: &Block) -> Result<(), Exit> {
        match self.resume {
            Some(start) if start == statement.span => self.resume = None,
            Some(_) => self.finish_pass(statement, head, body)?,
            None => {
                if let LoopHead::For { variable, from, .. } = head {
                    let first = followed(self.stepper.value(&mut self.point, from))?;
                    self.point.declare(&variable.name, first);
                }
                self.visit(statement, true)?;
            }
        }
        while self.start_pass(head)? {
            self.finish_pass(statement, head, body)?;
        }
        Ok(())
    }

    /// Tells whether there is another pass.
    fn start_pass(&mut self, head: &LoopHead) -> Result<bool, Exit> {
        match head {
            LoopHead::While(Some(guard)) => {
                let holds = self.truth(guard)?;
                let strays = self.may_stray && !holds;
                self.may_stray &= !strays;
                Ok(holds || strays)
            }
            LoopHead::While(None) => Ok(self.stepper.below(4) > 0),
            LoopHead::For { variable, to, upwards, .. } => {
                let counter = Expr::name(&variable.name);
                let left = followed(self.stepper.integer(&mut self.point, &sub(to, &counter)))?;
                if left != 0 && !upwards {
                    self.count(&counter, -1)?;
                }
                Ok(left != 0)
            }
        }
    }

    fn finish_pass(&mut self, statement: &Stmt, head: &LoopHead, body: &Block) -> Result<(), Exit> {
        match self.block(body) {
            Ok(()) | Err(Exit::Continue) => {}
            exit => return exit,
        }
        if let LoopHead::For { variable, upwards: true, .. } = head {
            self.count(&Expr::name(&variable.name), 1)?;
        }
        self.visit(statement, false)
    }

    fn count(&mut self, counter: &Expr, step: i128) -> Result<(), Exit> {
        let statement = assignment(vec![counter.clone()], vec![add(counter, &int(step))]);
        followed(self.stepper.execute(&mut self.point, &statement)).map(drop)
    }

    fn visit(&mut self, statement: &Stmt, is_entry: bool) -> Result<(), Exit> {
        self.passes_left = self.passes_left.checked_sub(1).ok_or(Exit::Lost)?;
        self.path.push(is_entry);
        let head = self.loops.iter().position(|known| known.span == statement.span);
        if let Some(head) = head.filter(|_| self.visits.len() < self.max_visits) {
            self.visits.push(Visit { head, is_entry, point: self.point.clone() });
        }
        Ok(())
    }
}
