//! Running statements. What cannot be run leaves whatever it might have changed unknown.

use std::rc::Rc;

use laurel_core::suspicion::Claim;
use laurel_syntax::ast::{Block, CallableKind, ClauseKind, LoopHead, Stmt, StmtKind};
use laurel_syntax::{Assign, Expr, ExprKind, Pattern, Type, Variable};

use crate::machine::{Function, Machine};
use crate::state::{Cell, State};
use crate::value::{Outcome, Stuck, Value};

const MAX_ARRAY: i128 = 64;
const MANY_PASSES: usize = 120;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Flow {
    Next,
    Break,
    Continue,
    Return,
}

/// What an assignment changes. An array or an object is given by its place in the heap.
enum Place<'e> {
    Variable(&'e str),
    Element(usize, i128),
    Field(usize, &'e str),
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

    /// Makes a few passes of a loop, and tells whether another one starts or, if that is enough, its guard ends it.
    pub(crate) fn enter_loop(
        &mut self,
        state: &mut State,
        statement: &Stmt,
        may_end: bool,
    ) -> Outcome<bool> {
        let passes = match self.random.below(if may_end { 6 } else { 4 }) {
            // A loop with a fixed count shows its last state only if it is run that far.
            5 => MANY_PASSES,
            few => few,
        };
        let outcome = self.repeat(state, statement, passes);
        if outcome == Err(Stuck::Unknown) {
            self.forget(state, statement);
        }
        Ok(outcome?.is_none_or(|flow| may_end && flow == Flow::Next))
    }

    fn block(&mut self, state: &mut State, block: &Block) -> Outcome<Flow> {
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
        let flow = self.dispatch(state, statement);
        if flow == Err(Stuck::IllFormed) {
            self.blame(state, statement);
        } else if flow.is_ok() && self.detours_at(statement) {
            self.take_detour(state, None)?;
        }
        flow
    }

    fn dispatch(&mut self, state: &mut State, statement: &Stmt) -> Outcome<Flow> {
        self.step(|machine| match &statement.kind {
            StmtKind::Block(block) => machine.block(state, block),
            StmtKind::If { guard, then, otherwise } => {
                let (Some(condition), []) = (&guard.condition, &guard.variables[..]) else {
                    return Err(Stuck::Unknown);
                };
                match (machine.holds(state, condition)?, otherwise) {
                    (true, _) => machine.block(state, then),
                    (false, Some(otherwise)) => machine.run(state, otherwise),
                    (false, None) => Ok(Flow::Next),
                }
            }
            StmtKind::Match { subject, arms } => {
                let subject = machine.evaluate(state, subject)?;
                for (pattern, body) in arms {
                    let flow =
                        state.scoped(|state| match machine.bind(state, pattern, &subject)? {
                            true => machine.block(state, body).map(Some),
                            false => Ok(None),
                        })?;
                    if let Some(flow) = flow {
                        return Ok(flow);
                    }
                }
                Err(Stuck::IllFormed)
            }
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

    /// A statement after which control always goes on.
    fn effect(&mut self, state: &mut State, statement: &Stmt) -> Outcome<()> {
        match &statement.kind {
            StmtKind::Var { patterns, assign: Assign::SuchThat, values } => {
                let variables: Vec<Variable> =
                    patterns.iter().flat_map(Pattern::variables).cloned().collect();
                let chosen = self.choose(state, &variables, &values[0])?;
                for (variable, value) in variables.iter().zip(chosen) {
                    state.set(&variable.name, value);
                }
            }
            StmtKind::Var { patterns, assign: Assign::Value, values } => {
                let mut values = self.right_sides(state, values)?.into_iter();
                for pattern in patterns {
                    state.declare_unknown(pattern.variables());
                    if let Some(value) = values.next().flatten() {
                        self.bind(state, pattern, &value)?;
                    }
                }
            }
            StmtKind::Assign { targets, assign: Assign::Value, values } => {
                self.assign(state, targets, values)?
            }
            StmtKind::Call(call) => drop(self.right_sides(state, std::slice::from_ref(call))?),
            StmtKind::Assume(condition) if !self.holds(state, condition)? => {
                return Err(Stuck::IllFormed);
            }
            StmtKind::Forall { clauses, .. } if !clauses.is_empty() => {}
            StmtKind::Assert(claim) => {
                self.check(state, Claim::Assertion, Some(statement), claim.span, claim)?
            }
            StmtKind::Other(parts) if self.all(state, parts) == Err(Stuck::IllFormed) => {
                return Err(Stuck::IllFormed);
            }
            StmtKind::Assume(_) | StmtKind::Reveal(_) | StmtKind::Calc(_) | StmtKind::Other(_) => {}
            _ => return Err(Stuck::Unknown),
        }
        Ok(())
    }

    /// Makes up to `passes` passes of a loop. Gives `None` if it is then about to start another.
    fn repeat(
        &mut self,
        state: &mut State,
        statement: &Stmt,
        passes: usize,
    ) -> Outcome<Option<Flow>> {
        let StmtKind::Loop { head, body: Some(body), .. } = &statement.kind else {
            return Err(Stuck::Unknown);
        };
        let mut bounds = match head {
            LoopHead::For { from, to, .. } => {
                Some((self.evaluate(state, from)?.as_int()?, self.evaluate(state, to)?.as_int()?))
            }
            LoopHead::While(_) => None,
        };
        if self.detours_at(statement) {
            let mut counter = None;
            if let (LoopHead::For { variable, upwards, .. }, Some((from, to))) = (head, &mut bounds)
            {
                let skipped = self.random.below(to.abs_diff(*from).min(8) as usize + 1) as i128;
                *from += if *upwards { skipped } else { -skipped };
                state.set(&variable.name, Value::Int(*from));
                counter = Some(variable);
            }
            self.take_detour(state, counter)?;
        }
        let outside = state.variables.len();
        for done in 0.. {
            if let (LoopHead::For { variable, upwards, .. }, Some((from, _))) = (head, bounds) {
                state.variables.truncate(outside);
                let step = if *upwards { done as i128 } else { -(done as i128) };
                state.set(&variable.name, Value::Int(from.saturating_add(step)));
            }
            self.at_loop_head(state, statement, done)?;
            let goes_on = match (head, bounds) {
                (LoopHead::For { variable, upwards, .. }, Some((from, to))) => {
                    let index = if *upwards {
                        from.saturating_add(done as i128)
                    } else {
                        from.saturating_sub(done as i128 + 1)
                    };
                    state.set(&variable.name, Value::Int(index));
                    if *upwards { index < to } else { index >= to }
                }
                (LoopHead::While(Some(guard)), _) => self.holds(state, guard)?,
                _ => return Err(Stuck::Unknown),
            };
            if !goes_on {
                break;
            } else if done == passes {
                return Ok(None);
            }
            self.begin_pass(done);
            match self.step(|machine| machine.block(state, body))? {
                flow @ (Flow::Break | Flow::Return) => return Ok(Some(flow)),
                Flow::Next | Flow::Continue => {}
            }
        }
        Ok(Some(Flow::Next))
    }

    fn choose(
        &mut self,
        state: &mut State,
        variables: &[Variable],
        condition: &Expr,
    ) -> Outcome<Vec<Value>> {
        let names: Vec<Expr> =
            variables.iter().map(|variable| Expr::name(&variable.name)).collect();
        let mut choices = Vec::new();
        self.search(state, variables, &condition.conjuncts(), &mut |machine, state| {
            if machine.holds(state, condition)? {
                choices.push(machine.all(state, &names)?);
            }
            Ok(false)
        })?;
        if choices.is_empty() {
            Err(Stuck::Unknown)
        } else {
            Ok(choices.swap_remove(self.random.below(choices.len())))
        }
    }

    fn assign(&mut self, state: &mut State, targets: &[Expr], values: &[Expr]) -> Outcome<()> {
        let values = self.right_sides(state, values)?;
        // In `i, a[i] := …`, the index is the one from before the statement.
        let mut places = Vec::new();
        for target in targets.iter().take(values.len()) {
            places.push(self.place(state, target));
        }
        for (place, value) in places.into_iter().zip(values) {
            match place? {
                Place::Variable(name) => *state.variable(name).ok_or(Stuck::Unknown)? = value,
                Place::Element(address, at) => {
                    let cell = Rc::make_mut(&mut state.heap).get_mut(address);
                    let Some(Cell::Array(elements)) = cell else { return Err(Stuck::Unknown) };
                    let element = usize::try_from(at).ok().and_then(|at| elements.get_mut(at));
                    *element.ok_or(Stuck::IllFormed)? = value;
                }
                Place::Field(address, name) => {
                    let cell = Rc::make_mut(&mut state.heap).get_mut(address);
                    let Some(Cell::Object(_, fields)) = cell else { return Err(Stuck::Unknown) };
                    fields.insert(name.to_owned(), value.ok_or(Stuck::Unknown)?);
                }
            }
        }
        Ok(())
    }

    fn place<'e>(&mut self, state: &mut State, target: &'e Expr) -> Outcome<Place<'e>> {
        self.charge(1 + 2 * state.lookup_work());
        match target.kind() {
            ExprKind::Name(name) if state.variable(name).is_some() => Ok(Place::Variable(name)),
            ExprKind::Name(name) => {
                Ok(Place::Field(self.address(state, &Expr::name("this"))?, name))
            }
            ExprKind::Field(object, name) => Ok(Place::Field(self.address(state, object)?, name)),
            ExprKind::Index(array, at) if at.len() == 1 => {
                let at = self.evaluate(state, &at[0])?.as_int()?;
                Ok(Place::Element(self.address(state, array)?, at))
            }
            _ => Err(Stuck::Unknown),
        }
    }

    fn address(&mut self, state: &mut State, object: &Expr) -> Outcome<usize> {
        match self.evaluate(state, object)? {
            Value::Reference(address) => Ok(address),
            _ => Err(Stuck::Unknown),
        }
    }

    /// The values to assign, which may come from an allocation or a method.
    fn right_sides(&mut self, state: &mut State, exprs: &[Expr]) -> Outcome<Vec<Option<Value>>> {
        if let [only] = exprs
            && let ExprKind::Call(callee, arguments) = only.kind()
            && let Ok(Value::Function(index)) = self.evaluate(state, callee)
            && let Some(Function::Declared(id, this)) = self.functions.get(index).cloned()
            && let Some(callable) = self.program[id]
                .callable()
                .filter(|callable| callable.kind != CallableKind::Function)
        {
            let unknown = vec![None; callable.results.len()];
            let is_pure = callable.clauses.iter().all(|clause| clause.kind != ClauseKind::Modifies);
            let (CallableKind::Method, Some(body)) = (callable.kind, &callable.body) else {
                return if is_pure { Ok(unknown) } else { Err(Stuck::Unknown) };
            };
            let arguments = self.all(state, arguments)?;
            // The callee's first write copies the heap.
            self.charge(state.copy_work());
            let mut inner = self.enter(state, id, this, &arguments)?;
            inner.declare_unknown(&callable.results);
            let audit = self.audit.take();
            let flow = self.block(&mut inner, body);
            self.audit = audit;
            match flow {
                Err(Stuck::Unknown) if is_pure => return Ok(unknown),
                flow => flow?,
            };
            state.heap = inner.heap.clone();
            return Ok(callable
                .results
                .iter()
                .map(|result| inner.variable(&result.name).and_then(|value| value.clone()))
                .collect());
        }
        let value = |expr: &Expr| match self
            .allocation(state, expr)
            .unwrap_or_else(|| self.evaluate(state, expr))
        {
            Err(Stuck::Unknown) => Ok(None),
            other => other.map(Some),
        };
        exprs.iter().map(value).collect()
    }

    /// `None` unless `expr` makes a new array of one dimension.
    fn allocation(&mut self, state: &mut State, expr: &Expr) -> Option<Outcome<Value>> {
        let ExprKind::As(inner, Type::Named(ty, arguments)) = expr.kind() else { return None };
        let ExprKind::Builtin(name, parts) = inner.kind() else { return None };
        (name == "new[]" && ty == "array").then(|| self.allocate(state, parts, arguments))
    }

    /// `parts` are the dimensions and the initialiser of a `new`, and `arguments` its element type.
    fn allocate(
        &mut self,
        state: &mut State,
        parts: &[Expr],
        arguments: &[Type],
    ) -> Outcome<Value> {
        let initialiser = parts.get(1).map(|part| self.evaluate(state, part)).transpose()?;
        let elements = if let Some(Value::Seq(elements)) = &initialiser {
            elements.iter().cloned().map(Some).collect()
        } else {
            let length = self
                .evaluate(state, parts[0].children().first().ok_or(Stuck::Unknown)?)?
                .as_int()?;
            let element = |at| match &initialiser {
                Some(function) => self.apply(state, function, vec![Value::Int(at)]).ok(),
                // Dafny could not confirm a run that depends on what a new array holds.
                None if self.audit.is_some() => None,
                None => self.arbitrary(state, arguments.first()?).ok(),
            };
            if length > MAX_ARRAY {
                return Err(Stuck::Unknown);
            }
            (0..length).map(element).collect()
        };
        Ok(state.allocate(Cell::Array(elements)))
    }

    /// Makes unknown whatever a statement declares or might change.
    fn forget(&mut self, state: &mut State, statement: &Stmt) {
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
                Cell::Array(elements) => elements.fill(None),
                Cell::Object(_, fields) => fields.clear(),
            }
        }
    }
}
