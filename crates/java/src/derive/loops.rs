//! What all loops share: one pass on symbols, and clauses in the words of the variables in scope.

use super::Style;
use super::make::{int, not, sub};
use super::polynomial::Polynomial;
use super::run::{Jump, LoopClauses, Need, Run, Write};
use super::state::State;
use super::term::{Binder, Op, Role, Symbol, Term};
use crate::ast::{Stmt, Variable};
use crate::code::{Form, Statement, flow};
use crate::expr::{Expr, Kind};
use crate::plain::Ty;

/// JML's name for the passes that a `for` over an array has made.
const COUNT: &str = "\\count";

pub(super) struct Loop<'j> {
    pub(super) start: usize,
    labels: &'j [String],
    /// The parts of its guard.
    pub(super) tests: Vec<Expr>,
    /// The variable of a `for` over an array, and its value.
    element: Option<(&'j Variable, Expr)>,
    body: &'j Statement,
    steps: Vec<Expr>,
    /// The guard of a `do`.
    last_test: Option<&'j Expr>,
    /// The positions among the variables of those that it assigns.
    pub(super) changed: Vec<usize>,
}

/// One pass, from the test of the guard to the next.
pub(super) struct Pass {
    pub(super) tests: Vec<Term>,
    pub(super) next: State,
    /// Each way to leave once. A guard that fails counts as a `break`.
    pub(super) exits: Vec<(Jump, State)>,
    pub(super) needs: Vec<Need>,
    pub(super) writes: Vec<Write>,
}

/// The names of the variables that these statements assign.
pub(super) fn assigned(statements: &[Statement]) -> Vec<String> {
    let flow = flow(statements);
    let exprs = flow.iter().flat_map(Stmt::descendants).filter_map(Stmt::expression);
    let is_assignment = |expr: &&Expr| matches!(expr.kind, Kind::Assign(_) | Kind::Postfix(_));
    let assignments = exprs.flat_map(Expr::descendants).filter(is_assignment);
    assignments.filter_map(|expr| Some(expr.operands[0].as_name()?.to_owned())).collect()
}

fn conjuncts(test: &Expr) -> Vec<Expr> {
    match test.kind {
        Kind::Binary("&&") => test.operands.iter().flat_map(conjuncts).collect(),
        _ => vec![test.clone()],
    }
}

impl Loop<'_> {
    /// The symbol for the variable at this position, at the start of a pass.
    pub(super) fn head(&self, state: &State, position: usize) -> Symbol {
        let variable = &state.variables[position];
        Symbol::new(Role::Head(self.start), &variable.name, &variable.ty)
    }
}

/// The variable at this position, as a clause names it.
pub(super) fn current(state: &State, position: usize) -> Term {
    let variable = &state.variables[position];
    Symbol::new(Role::Current, &variable.name, &variable.ty).term()
}

impl Run<'_> {
    /// The ways out of a loop that lead to the next statement.
    pub(super) fn any_loop(
        &mut self,
        statement: &Statement,
        labels: &[String],
        start: usize,
        mut state: State,
    ) -> Option<Vec<State>> {
        let mut names = assigned(std::slice::from_ref(statement));
        let (tests, steps, element, body) = match &statement.form {
            Form::While(test, body) => (conjuncts(test), Vec::new(), None, body),
            Form::Do(body, _) => (Vec::new(), Vec::new(), None, body),
            Form::For { start, test, steps, body } => {
                state = self.statements(start, state)??;
                (test.iter().flat_map(conjuncts).collect(), steps.clone(), None, body)
            }
            Form::Each(variable, array, body) => {
                state.declare(COUNT, Ty::Int, Some(int(0)));
                names.push(COUNT.to_owned());
                let length = Expr::new(Kind::Field("length".to_owned()), [array.clone()]);
                let test = Expr::new(Kind::Binary("<"), [Expr::name(COUNT), length]);
                let step = Expr::new(Kind::Postfix("+"), [Expr::name(COUNT)]);
                let element = Expr::new(Kind::Index, [array.clone(), Expr::name(COUNT)]);
                (vec![test], vec![step], Some((variable, element)), body)
            }
            _ => return None,
        };
        let is_changed = |&position: &usize| {
            let (own, later) = (&state.variables[position], &state.variables[position + 1..]);
            names.contains(&own.name)
                && own.value.is_some()
                && later.iter().all(|other| other.name != own.name)
        };
        let changed: Vec<usize> = (0..state.variables.len()).filter(is_changed).collect();
        changed.iter().all(|&position| state.variables[position].ty.is_primitive()).then_some(())?;
        let last_test = if let Form::Do(_, test) = &statement.form { Some(test) } else { None };
        let shape = Loop { start, labels, tests, element, body, steps, last_test, changed };

        let marks = (self.needs.len(), self.writes.len(), self.jumps.len());
        let summarised =
            if self.style == Style::Mirrored { None } else { self.counted(&shape, &state) };
        summarised.or_else(|| {
            self.needs.truncate(marks.0);
            self.writes.truncate(marks.1);
            self.jumps.truncate(marks.2);
            self.mirrored(&shape, &state)
        })
    }

    /// Runs one pass, but for the `skipped` tests, and takes what it noted out of the run.
    pub(super) fn pass(
        &mut self,
        shape: &Loop<'_>,
        mut state: State,
        skipped: &[usize],
    ) -> Option<Pass> {
        let (first_need, first_write, first_jump) =
            (self.needs.len(), self.writes.len(), self.jumps.len());
        let (in_scope, mut tests) = (state.variables.len(), Vec::new());
        for (position, test) in shape.tests.iter().enumerate() {
            if !skipped.contains(&position) {
                tests.push(self.leave_unless(test, &mut state)?);
            }
        }
        if let Some((variable, element)) = &shape.element {
            let (value, ty) = self.initial(&variable.ty, element, &mut state)?;
            state.declare(&variable.name, ty, Some(value));
        }
        let is_own = |label: &Option<String>| label.iter().all(|own| shape.labels.contains(own));
        let mut ways = Vec::from_iter(self.statement(shape.body, state)?);
        ways.extend(
            self.landing(first_jump, |jump| matches!(jump, Jump::Continue(label) if is_own(label))),
        );
        ways.iter_mut().for_each(|way| way.variables.truncate(in_scope));
        let mut next = State::joined(ways)?;
        self.values(&shape.steps, &mut next)?;
        if let Some(test) = shape.last_test {
            self.leave_unless(test, &mut next)?;
        }

        let mut exits = Vec::new();
        for (jump, way) in &mut self.jumps[first_jump..] {
            way.variables.truncate(in_scope);
            if matches!(jump, Jump::Break(label) if is_own(label)) {
                *jump = Jump::Break(None);
            }
        }
        while let Some((jump, _)) = self.jumps.get(first_jump).cloned() {
            let way = State::joined(self.landing(first_jump, |other| *other == jump))?;
            exits.push((jump, way));
        }
        let (needs, writes) =
            (self.needs.split_off(first_need), self.writes.split_off(first_write));
        Some(Pass { tests, next, exits, needs, writes })
    }

    fn leave_unless(&mut self, test: &Expr, state: &mut State) -> Option<Term> {
        let test = self.condition(test, state)?;
        if !test.is(true) {
            self.jumps.push((Jump::Break(None), state.supposing(&not(&test))));
            state.path.push(test.clone());
        }
        Some(test)
    }

    /// Keeps the clauses for a loop that is entered in this state, unless it is a callee's.
    pub(super) fn annotate(&mut self, shape: &Loop<'_>, state: &State, clauses: LoopClauses) {
        if self.calls.len() > 1 {
            return;
        }
        let (mut names, mut needed) = (Vec::new(), Vec::new());
        for (position, variable) in state.variables.iter().enumerate() {
            let Some(value) = variable.value.as_ref() else { continue };
            if shape.changed.contains(&position) || variable.name == COUNT {
                continue;
            }
            if value.constant().is_none() && !matches!(value.op(), Op::Bool(_)) {
                names.push((value.clone(), current(state, position)));
            }
            // What an enclosing loop or a `new` made has no name but a variable's.
            for symbol in value.descendants().into_iter().filter_map(Term::as_symbol) {
                if let Some((1, rest)) = Polynomial::of(value).linear_in(symbol)
                    && symbol.role != Role::Entry
                    && rest.constant().is_some()
                {
                    needed.push((symbol.clone(), sub(&current(state, position), &rest)));
                }
            }
        }
        needed.sort_by_key(|(_, name)| name.size());
        let in_words = |term: &Term| {
            needed
                .iter()
                .fold(with_names(term, &names), |term, (symbol, name)| term.at(symbol, name))
        };
        let invariants = clauses.invariants.iter().map(in_words).collect();
        self.loops
            .insert(shape.start, LoopClauses { invariants, measure: in_words(&clauses.measure) });
    }
}

/// Has a variable stand for its value. Not in what is added up, since Dafny knows two sums to be the
/// same only if they are written alike, nor in an element, which may need `\old` around it.
fn with_names(term: &Term, names: &[(Term, Term)]) -> Term {
    if let Some((_, name)) = names.iter().find(|(value, _)| value == term) {
        return name.clone();
    }
    match term.view() {
        (Op::Element(_), _) => term.clone(),
        (Op::Over(Binder::Count | Binder::Sum | Binder::Product, _), [low, end, body]) => {
            term.with(vec![with_names(low, names), with_names(end, names), body.clone()])
        }
        (Op::Over(_, bound), parts) => {
            let inner: Vec<_> =
                names.iter().filter(|(value, _)| !value.mentions(bound)).cloned().collect();
            let named =
                |(position, part)| with_names(part, if position == 2 { &inner } else { names });
            term.with(parts.iter().enumerate().map(named).collect())
        }
        _ => term.map(|part| with_names(part, names)),
    }
}
