//! Running statements. What cannot be run leaves whatever it might have changed unknown.

use std::rc::Rc;

use laurel_core::suspicion::Claim;
use laurel_symbolic::make;
use laurel_syntax::ast::{Block, CalcLine, Guard, LoopHead, Stmt, StmtKind};
use laurel_syntax::{Assign, BindingKind, Expr, ExprKind, Pattern, Variable};

use crate::audit::Ending;
use crate::machine::Machine;
use crate::state::{Cell, State};
use crate::value::{Outcome, Stuck, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Flow {
    Next,
    Break,
    Continue,
    Return,
}

impl Machine<'_> {
    /// Runs a statement, and tells whether control reaches the next one.
    pub(crate) fn pass(&mut self, state: &mut State, statement: &Stmt) -> Outcome<bool> {
        let outcome = self.run(state, statement);
        if outcome == Err(Stuck::Unknown) {
            self.forget(state, statement);
        }
        Ok(outcome? == Flow::Next)
    }

    pub(crate) fn block(&mut self, state: &mut State, block: &Block) -> Outcome<Flow> {
        state.scoped(|state| {
            for statement in &block.statements {
                let flow = self.run(state, statement)?;
                if flow != Flow::Next {
                    return Ok(flow);
                }
            }
            Ok(Flow::Next)
        })
    }

    pub(crate) fn run_body(&mut self, state: &mut State, body: &Block) -> Outcome<()> {
        self.block(state, body).map(drop)
    }

    fn run(&mut self, state: &mut State, statement: &Stmt) -> Outcome<Flow> {
        self.visit(state, statement.span.start, None);
        let flow = self.dispatch(state, statement);
        match flow {
            Ok(_) => self.leave(state, statement),
            Err(Stuck::IllFormed) => self.blame(Claim::Code, &statement.expressions()),
            Err(Stuck::Unknown) => self.give_up(statement.span),
        }
        flow
    }

    fn dispatch(&mut self, state: &mut State, statement: &Stmt) -> Outcome<Flow> {
        self.step(|machine| match &statement.kind {
            StmtKind::Block(block) => machine.block(state, block),
            StmtKind::If { guard, then, otherwise }
                if machine.is_strict && !guard.variables.is_empty() =>
            {
                let taken = state.scoped(|state| {
                    let is_taken = machine.bind_guard(state, guard)?;
                    machine.note_choice(usize::from(!is_taken));
                    is_taken.then(|| machine.block(state, then)).transpose()
                })?;
                match (taken, otherwise) {
                    (None, Some(otherwise)) => machine.run(state, otherwise),
                    _ => Ok(taken.unwrap_or(Flow::Next)),
                }
            }
            StmtKind::If { guard, then, otherwise } => {
                let is_taken = match &guard.condition {
                    None => machine.random.below(2) == 0,
                    Some(_) => machine.is_open(state, guard)?,
                };
                machine.note_choice(usize::from(!is_taken));
                match (is_taken, otherwise) {
                    (true, _) => machine.block(state, then),
                    (false, Some(otherwise)) => machine.run(state, otherwise),
                    (false, None) => Ok(Flow::Next),
                }
            }
            StmtKind::Alternatives(arms) => {
                let choice = machine.open_arm(state, arms)?.ok_or(Stuck::IllFormed)?;
                machine.note_choice(choice);
                machine.block(state, &arms[choice].1)
            }
            StmtKind::Match { subject, arms } => machine.run_match(state, subject, arms),
            StmtKind::Loop { .. } => {
                let ending = state.scoped(|state| machine.repeat(state, statement, usize::MAX))?;
                Ok(if ending == Some(Flow::Return) { Flow::Return } else { Flow::Next })
            }
            StmtKind::Break { labelled: false } => Ok(Flow::Break),
            StmtKind::Continue { labelled: false } => Ok(Flow::Continue),
            StmtKind::Return(values) => {
                let results = machine.program[state.owner]
                    .callable()
                    .into_iter()
                    .flat_map(|callable| &callable.results);
                let targets: Vec<Expr> = results.map(|result| Expr::name(&result.name)).collect();
                machine.assign(state, &targets, values).map(|()| Flow::Return)
            }
            _ => machine.effect(state, statement).map(|()| Flow::Next),
        })
    }

    fn is_open(&mut self, state: &mut State, guard: &Guard) -> Outcome<bool> {
        match (&guard.condition, &guard.variables[..]) {
            (Some(condition), []) => self.holds(state, condition),
            _ => Err(Stuck::Unknown),
        }
    }

    /// Declares the variables of `x :| P(x)` with values that meet it. Tells whether there are any.
    fn bind_guard(&mut self, state: &mut State, guard: &Guard) -> Outcome<bool> {
        let condition = guard.condition.as_ref().ok_or(Stuck::Unknown)?;
        let exists =
            make::quantified(BindingKind::Exists, guard.variables.clone(), condition.clone());
        if !self.holds(state, &exists)? {
            return Ok(false);
        }
        self.declare_such_that(state, &guard.variables, condition).map(|()| true)
    }

    fn declare_such_that(
        &mut self,
        state: &mut State,
        variables: &[Variable],
        condition: &Expr,
    ) -> Outcome<()> {
        for (variable, value) in variables.iter().zip(self.choose(state, variables, condition)?) {
            self.note_given(Expr::name(&variable.name), &value);
            state.set(&variable.name, value);
        }
        Ok(())
    }

    /// One of the arms whose guards hold, if there is any.
    pub(crate) fn open_arm(
        &mut self,
        state: &mut State,
        arms: &[(Guard, Block)],
    ) -> Outcome<Option<usize>> {
        let mut open = Vec::new();
        for (index, (guard, _)) in arms.iter().enumerate() {
            if self.is_open(state, guard)? {
                open.push(index);
            }
        }
        Ok(open.get(self.random.below(open.len().max(1))).copied())
    }

    fn run_match(
        &mut self,
        state: &mut State,
        subject: &Expr,
        arms: &[(Pattern, Block)],
    ) -> Outcome<Flow> {
        let value = self.evaluate(state, subject)?;
        for (choice, (pattern, body)) in arms.iter().enumerate() {
            let flow = state.scoped(|state| {
                if !self.bind(state, pattern, &value)? {
                    return Ok(None);
                }
                self.note_choice(choice);
                self.block(state, body).map(Some)
            })?;
            if let Some(flow) = flow {
                return Ok(flow);
            }
        }
        let cases = crate::needs::cases(subject, arms.iter().map(|(pattern, _)| pattern));
        self.fault(state, subject.span, cases)
    }

    /// A statement after which control always goes on.
    fn effect(&mut self, state: &mut State, statement: &Stmt) -> Outcome<()> {
        match &statement.kind {
            StmtKind::Var { patterns, assign: Assign::SuchThat, values } => {
                let variables: Vec<_> =
                    patterns.iter().flat_map(Pattern::variables).cloned().collect();
                self.declare_such_that(state, &variables, &values[0])?;
            }
            StmtKind::Var { patterns, assign: Assign::Value, values } => {
                self.declare(state, patterns, values)?;
            }
            StmtKind::Assign { targets, assign: Assign::Value, values } => {
                self.assign(state, targets, values)?;
            }
            StmtKind::Assign { targets, assign: Assign::SuchThat, values } => {
                self.assign_such_that(state, targets, &values[0])?;
            }
            StmtKind::Call(call) => drop(self.right_sides(state, std::slice::from_ref(call))?),
            StmtKind::Assume(condition) if !self.holds(state, condition)? => {
                self.end(Ending::Excluded(condition.span));
                return Err(Stuck::IllFormed);
            }
            StmtKind::Forall { clauses, .. } if !clauses.is_empty() => {}
            StmtKind::Forall { guard, body: Some(body), .. } => {
                self.assign_all(state, guard, body)?
            }
            StmtKind::Assert(claim) => self.check(state, Claim::Assertion, claim)?,
            StmtKind::Other(parts) => match (self.all(state, parts), &mut self.output) {
                (Err(Stuck::IllFormed), _) => return Err(Stuck::IllFormed),
                (values, Some(output)) => output.extend(values?),
                (_, None) => {}
            },
            StmtKind::Calc(lines) => self.check_calculation(state, lines)?,
            StmtKind::Assume(_) | StmtKind::Reveal(_) => {}
            _ => return Err(Stuck::Unknown),
        }
        Ok(())
    }

    /// Stops an audited run at a line that Dafny doubts, if it is ill formed. In a calculation with
    /// truth values, a line may rely on the one before it, so those are left alone.
    fn check_calculation(&mut self, state: &mut State, lines: &[CalcLine]) -> Outcome<()> {
        let Some(audit) = self.auditing() else { return Ok(()) };
        let errors = &audit.inquiry.errors;
        let doubted =
            lines.iter().find(|line| errors.iter().any(|at| line.expr.span.contains(*at)));
        let Some(doubted) = doubted else { return Ok(()) };
        let is_logical = matches!(
            self.evaluate(state, &lines[0].expr),
            Ok(Value::Bool(_)) | Err(Stuck::Unknown)
        );
        if !is_logical && self.evaluate(state, &doubted.expr) == Err(Stuck::IllFormed) {
            return Err(Stuck::IllFormed);
        }
        Ok(())
    }

    /// Makes unknown whatever a statement declares or might change.
    pub(crate) fn forget(&mut self, state: &mut State, statement: &Stmt) {
        let declared = match &statement.kind {
            StmtKind::Var { patterns, .. } => {
                patterns.iter().flat_map(Pattern::variables).collect()
            }
            StmtKind::Loop { head: LoopHead::For { variable, .. }, .. } => vec![variable],
            _ => Vec::new(),
        };
        state.declare_unknown(declared);
        let mut touches_heap = false;
        for inner in statement.descendants() {
            self.charge(2 + inner.expressions().iter().flat_map(|expr| expr.descendants()).count());
            let (targets, values) = match &inner.kind {
                StmtKind::Assign { targets, values, .. } => (targets.as_slice(), values.as_slice()),
                StmtKind::Var { values, .. } => (&[][..], values.as_slice()),
                StmtKind::Call(call) => (&[][..], std::slice::from_ref(call)),
                _ => continue,
            };
            touches_heap |= values.iter().any(|value| matches!(value.kind(), ExprKind::Call(..)));
            for target in targets {
                self.charge(state.lookup_work());
                match target.as_name().and_then(|name| state.variable(name)) {
                    Some(variable) => *variable = None,
                    None => touches_heap = true,
                }
            }
        }
        if !touches_heap {
            return;
        }
        self.charge(state.copy_work());
        for cell in Rc::make_mut(&mut state.heap) {
            match cell {
                Cell::Array(elements) | Cell::Grid(_, elements) => elements.fill(None),
                Cell::Object(_, fields) => fields.clear(),
            }
        }
    }
}
