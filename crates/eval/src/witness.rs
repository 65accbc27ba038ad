//! Writes a recorded run down as a suspicion.

use std::collections::{BTreeMap, HashSet};

use laurel_core::cause::{ClaimTruth, RunStep};
use laurel_core::source::one_line;
use laurel_core::suspicion::{Breach, Detour, Move, Suspicion, Values};
use laurel_symbolic::make;
use laurel_symbolic::unfold::import;
use laurel_syntax::ast::{ClauseKind, clauses_of};
use laurel_syntax::{Collection, Context, Expr, ExprKind, LineIndex, Type, Variable};

use crate::audit::Found;
use crate::machine::{CLAIM_FUEL, Machine};
use crate::methods::is_new;
use crate::needs::bindings;
use crate::notation::{Layout, Notation, Tokens, elements, token_name};
use crate::origins::{inputs, object_name, object_types};
use crate::record::{MethodCall, Record, Visit};
use crate::state::{Cell, State};
use crate::trials::Trial;
use crate::value::Value;

/// How many facts that hold anywhere are passed on, and how many for each point of the run.
const FACTS: usize = 200;
const FACTS_AT_A_POINT: usize = 40;
/// In a longer run, only the points near its two ends have facts, and only so many steps are shown.
const POINTS: usize = 120;

/// `None` if a value that the run depends on cannot be written.
pub(crate) fn suspicion(
    machine: &mut Machine<'_>,
    trial: &Trial,
    record: &Record,
    found: &Found,
) -> Option<Suspicion> {
    machine.fuel = CLAIM_FUEL;
    let is_plain = !found.is_ill_formed;
    let detail =
        machine.false_conjunct(&mut found.state.clone(), &found.condition).filter(|_| is_plain);
    let steps = steps(machine, record);
    let compared = compared_collections(machine, &record.visits.last()?.state, &found.condition);
    let (machine, tokens) = (&*machine, &Tokens::default());
    let addresses = object_types(machine.program, &trial.state).into_keys();
    let writer =
        Writer { machine, tokens, objects: addresses.map(|it| (it, object_name(it))).collect() };

    let mut inputs = inputs(machine, &trial.state, &trial.history, tokens)?;
    let mut path = Vec::new();
    for (index, visit) in record.visits.iter().enumerate() {
        let from_end = record.visits.len() - 1 - index;
        let is_landmark = index == 0 || from_end == 0 || visit.pass.is_some();
        path.push(writer.step(visit, is_landmark, index.min(from_end) < POINTS / 2)?);
    }
    let compared = writer.for_dafny(&record.visits.last()?.state).write_all(&compared);
    path.last_mut()?.facts.extend(compared.iter().map(|(part, value)| make::equal(part, value)));
    let notation = writer.for_dafny(&trial.state);
    let mut given = Layout::of(machine.program, &trial.state).entries;
    given.retain(|(path, _)| path.as_name().is_some_and(|it| trial.state.value(it).is_some()));
    let facts = latest(record.facts.iter().flat_map(|fact| notation.claims(fact, &given)), FACTS);
    let breach = writer.breach(found, detail, &record.visits.last()?.state, &trial.state);
    let detour =
        record.detour.and_then(|index| record.visits.get(index)).map(|it| writer.detour(it));
    let token = |(ty, number): &(std::rc::Rc<str>, usize)| Variable {
        name: token_name(ty, *number),
        ty: Type::simple(ty),
    };
    inputs.tokens = tokens.borrow().iter().map(token).collect();
    Some(Suspicion { inputs, path, detour, breach, facts, steps })
}

/// The collections that a comparison builds, innermost first, each with its value. Told what they
/// are, the solver can use what it knows of those values.
fn compared_collections(
    machine: &mut Machine<'_>,
    state: &State,
    claim: &Expr,
) -> Vec<(Expr, Value)> {
    let mut pending = match claim.kind() {
        ExprKind::Binary(op, left, right) if op.is_comparison() => vec![left, right],
        _ => Vec::new(),
    };
    let mut found = Vec::new();
    while let Some(part) = pending.pop() {
        let is_built = match part.kind() {
            ExprKind::Builtin(name, _) => name == "multiset",
            other => matches!(other, ExprKind::Binary(..)),
        };
        machine.fuel = CLAIM_FUEL;
        if is_built
            && let Ok(value) = machine.evaluate(&mut state.clone(), part)
            && value.members().is_ok()
        {
            found.push((part.clone(), value));
            pending.extend(part.children());
        }
    }
    found.reverse();
    found
}

/// The last `count` of these, each where it first comes.
fn latest(claims: impl Iterator<Item = Expr>, count: usize) -> Vec<Expr> {
    let mut seen = HashSet::new();
    let mut all: Vec<Expr> = claims.filter(|claim| seen.insert(claim.to_string())).collect();
    all.split_off(all.len().saturating_sub(count))
}

struct Writer<'a> {
    machine: &'a Machine<'a>,
    tokens: &'a Tokens,
    /// The variables that stand for the objects among the inputs.
    objects: BTreeMap<usize, Expr>,
}

impl Writer<'_> {
    fn for_user(&self, state: &State) -> Notation<'_> {
        let names = Layout::of(self.machine.program, state).names;
        Notation { machine: self.machine, member: state.owner, names, tokens: None }
    }

    fn for_dafny(&self, state: &State) -> Notation<'_> {
        let mut notation = Notation { tokens: Some(self.tokens), ..self.for_user(state) };
        notation.names.extend(self.objects.clone());
        notation
    }

    fn step(&self, visit: &Visit, is_landmark: bool, has_facts: bool) -> Option<Move> {
        let notation = self.for_dafny(&visit.state);
        let written = |(target, value): &(Expr, Value)| {
            let text = match value {
                Value::Reference(at) if !self.objects.contains_key(at) => {
                    allocation(&notation, &visit.state, target, value)
                }
                _ => notation.write(value),
            };
            Some((target.clone(), text?))
        };
        let given = visit.given.iter().map(written).collect::<Option<_>>()?;
        let mut step =
            Move { choice: visit.choice, given, claims: visit.premises.clone(), ..Move::default() };
        if has_facts {
            let values = if is_landmark { self.values_in(&visit.state) } else { Vec::new() };
            step.facts = values.iter().map(|(path, value)| make::equal(path, value)).collect();
            let calculated = visit.facts.iter().flat_map(|fact| notation.claims(fact, &[]));
            step.facts.extend(latest(calculated, FACTS_AT_A_POINT));
        }
        if let Some(call @ MethodCall { after: Some(after), .. }) = &visit.call {
            let changed = self.left_by(call, &visit.state, after);
            step.after = self.for_dafny(after).write_all(&changed);
            step.claims.extend(self.promises(call, &visit.state).unwrap_or_default());
        }
        Some(step)
    }

    /// All that a state holds. Each element of an array is named, so that a quantifier can find it.
    fn values_in(&self, state: &State) -> Values {
        let Layout { names, entries } = Layout::of(self.machine.program, state);
        let mut all: Vec<(Expr, Value)> = names
            .iter()
            .flat_map(|(address, path)| elements(path, &state.heap[*address]))
            .collect();
        all.extend(entries.into_iter().filter(|(_, value)| !matches!(value, Value::Function(_))));
        self.for_dafny(state).write_all(&all)
    }

    /// What a call has changed, or might have.
    fn left_by(&self, call: &MethodCall, before: &State, after: &State) -> Vec<(Expr, Value)> {
        let program = self.machine.program;
        let known = Layout::of(program, before).entries;
        let mut entries = Layout::of(program, after).entries;
        let statement = program[after.owner].callable().into_iter().flat_map(|it| it.statements());
        let statement = statement.filter(|it| it.span.covers(call.written.span)).last();
        let targets = statement.map(|it| it.expressions()).unwrap_or_default();
        entries.retain(|entry @ (path, _)| {
            let is_variable = path.as_name().is_some_and(|name| after.value(name).is_some());
            !known.contains(entry)
                || targets.contains(&path)
                || (!is_variable && !self.is_pure(call))
        });
        entries
    }

    fn is_pure(&self, call: &MethodCall) -> bool {
        let clauses =
            self.machine.program[call.callee].callable().into_iter().flat_map(|it| &it.clauses);
        !is_new(&call.written, "new")
            && clauses.into_iter().all(|it| it.kind != ClauseKind::Modifies)
    }

    /// For a call that only gives plain results, that its postconditions hold of them.
    fn promises(&self, call: &MethodCall, state: &State) -> Option<Vec<Expr>> {
        let program = self.machine.program;
        let callable = program[call.callee].callable().filter(|_| self.is_pure(call))?;
        let context = Context::new(program, state.owner);
        let mut bindings = bindings(&context, call.callee, &call.written);
        for (result, value) in callable.results.iter().zip(&call.results) {
            let value = value.as_ref().filter(|value| !value.has_reference())?;
            bindings.insert(result.name.clone(), self.for_dafny(state).write(value)?);
        }
        let promises = clauses_of(&callable.clauses, ClauseKind::Ensures);
        // With nothing modified, the state before the call is the state after it.
        let promises =
            promises.map(|it| without_old(&import(&context, call.callee, it, &bindings)));
        Some(promises.collect())
    }

    fn detour(&self, visit: &Visit) -> Detour {
        let program = self.machine.program;
        let (callee, values) = match &visit.call {
            Some(call @ MethodCall { after: Some(after), .. }) => {
                let mut left = self.left_by(call, &visit.state, after);
                left.retain(|(_, value)| !value.has_reference());
                (Some(program[call.callee].name.clone()), self.for_user(after).write_all(&left))
            }
            _ => {
                let is_given = |path: &Expr| {
                    let whole = |it: &Expr| match it.kind() {
                        ExprKind::Index(array, _) | ExprKind::Slice(array, ..) => array.clone(),
                        _ => it.clone(),
                    };
                    visit.given.iter().any(|(target, _)| whole(target) == whole(path))
                };
                let is_counter = |path: &Expr| {
                    let text = &program.text(visit.state.owner)[visit.offset..];
                    text.starts_with("for")
                        && path.as_name() == visit.state.variables.last().map(|(name, _)| &**name)
                };
                let mut entries = Layout::of(program, &visit.state).entries;
                entries.retain(|(path, _)| is_given(path) || is_counter(path));
                entries.sort_by_cached_key(|(path, _)| !is_counter(path));
                (None, self.for_user(&visit.state).write_all(&entries))
            }
        };
        Detour { statement: visit.offset, callee, values }
    }

    /// `outer` is the state of the statement, and `entry` that in which the run began.
    fn breach(&self, found: &Found, detail: Option<Expr>, outer: &State, entry: &State) -> Breach {
        let inputs = Layout::of(self.machine.program, entry).entries;
        let Found { kind, span, part, condition, is_ill_formed, state } = found;
        let bound = state.variables.get(outer.variables.len()..).unwrap_or_default().iter();
        let bound: Vec<(Expr, Value)> =
            bound.filter_map(|(name, value)| Some((Expr::name(&**name), value.clone()?))).collect();
        let spoken_of = detail.as_ref().unwrap_or(condition);
        let mut entries = Layout::of(self.machine.program, state).entries;
        let names = spoken_of.free_names();
        entries.retain(|(path, value)| {
            let is_named = path.free_names().iter().any(|name| names.contains(name));
            is_named
                && !inputs.contains(&(path.clone(), value.clone()))
                && !matches!(value, Value::Function(_))
        });
        let now = self.for_user(state).write_all(&entries);
        Breach {
            kind: kind.clone(),
            span: *span,
            part: *part,
            needs: is_ill_formed.then(|| condition.clone()),
            witnesses: self.for_dafny(outer).write_all(&bound),
            detail,
            state: now,
        }
    }
}

/// The right-hand side that makes a result's new array. It is no expression, so it is given as a name.
fn allocation(
    notation: &Notation<'_>,
    state: &State,
    result: &Expr,
    array: &Value,
) -> Option<Expr> {
    let Cell::Array(elements) = state.cell(array)? else { return None };
    let results = &notation.machine.program[state.owner].callable()?.results;
    let ty = results.iter().find(|it| result.as_name() == Some(&it.name))?.ty.argument(0);
    let elements: Vec<Expr> =
        elements.iter().map(|it| notation.write(it.as_ref()?)).collect::<Option<_>>()?;
    Some(Expr::name(format!(
        "new {ty}[{}]{}",
        elements.len(),
        make::display(Collection::Seq, &elements)
    )))
}

fn without_old(expr: &Expr) -> Expr {
    match expr.kind() {
        ExprKind::Builtin(name, inner) if name == "old" && inner.len() == 1 => {
            without_old(&inner[0])
        }
        _ => expr.map(without_old),
    }
}

/// The run as the user steps through it.
fn steps(machine: &mut Machine<'_>, record: &Record) -> Vec<RunStep> {
    let (program, count) = (machine.program, record.visits.len());
    let Some(member) = record.visits.first().map(|visit| visit.state.owner) else {
        return Vec::new();
    };
    let (text, file) = (program.text(member), program[member].file);
    let lines = LineIndex::new(text);
    let mut steps = Vec::new();
    for (index, visit) in record.visits.iter().enumerate() {
        if index.min(count - 1 - index) >= POINTS / 2 {
            continue;
        }
        let truth = |claim: &Expr| {
            machine.fuel = CLAIM_FUEL;
            ClaimTruth {
                line: lines.line(claim.span.start) + 1,
                text: one_line(text, program.tokens(file, claim.span).iter().map(|it| it.span)),
                holds: machine.holds(&mut visit.state.clone(), claim).ok(),
            }
        };
        let claims = visit.claims.iter().map(truth).collect();
        let Layout { names, entries } = Layout::of(program, &visit.state);
        let values = Notation { machine, member, names, tokens: None }.write_all(&entries);
        let variables =
            values.iter().map(|(path, value)| (path.to_string(), value.to_string())).collect();
        steps.push(RunStep {
            line: lines.line(visit.offset) + 1,
            variables,
            pass: visit.pass,
            claims,
        });
    }
    steps
}
