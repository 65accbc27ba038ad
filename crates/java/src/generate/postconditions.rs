//! What holds whenever a method returns normally, whether or not its preconditions were met.

use super::facts::{Facts, Range};
use super::heap;
use super::premises::Premises;
use super::run::Run;
use super::state::Outcome;
use super::term::{Op, Term};
use crate::project::Project;
use crate::types::{BOOLEAN, INT, Type};

/// A body with more ways out than this gets only the clauses that hold for all of them.
const MOST_EXITS: usize = 12;

/// Something that a postcondition can name, and what it holds at one exit.
#[derive(PartialEq)]
struct Output {
    /// `\result`, a location, or the length of either.
    place: Term,
    value: Term,
}

struct Writer<'r> {
    project: &'r Project,
    run: &'r Run,
    /// What holds at every exit.
    shared: Facts,
    claims: Vec<Term>,
}

/// `result` is the method's type of result. Some claims may follow from others.
pub(super) fn of(project: &Project, run: &Run, result: &Type) -> Vec<Term> {
    let facts = run.exits.iter().map(|exit| exit.state.facts.clone());
    let shared = facts.reduce(|all, own| all.shared_with(&own)).unwrap_or_default();
    let mut writer = Writer { project, run, shared, claims: Vec::new() };
    let outputs: Vec<Vec<Output>> =
        run.exits.iter().map(|exit| writer.outputs(exit, result)).collect();
    for (exit, own) in run.exits.iter().zip(&outputs) {
        for output in own {
            let place = &output.place;
            let is_always = |holds: &dyn Fn(&Facts, &Term) -> bool| {
                run.exits.iter().zip(&outputs).all(|(exit, all)| {
                    all.iter().any(|other| {
                        other.place == *place && holds(&exit.state.facts, &other.value)
                    })
                })
            };
            let is_always_object = is_always(&Facts::is_object);
            if is_always(&|_, value| *value == output.value) {
                let premises = Premises::of_postcondition(writer.shared.clone());
                writer.describe(premises, place, &output.value, is_always_object);
            } else if let Some(premises) = writer.premises_of(exit) {
                writer.describe(premises, place, &output.value, is_always_object);
            }
            if is_always_object {
                writer.claim(&[], &writer.place_on_exit(place).not_null());
            }
            let is_natural = |facts: &Facts, value: &Term| {
                facts.range(value).is_some_and(|range| range.least >= 0)
            };
            if place.op == Op::Result
                && *result != Type::Primitive("char")
                && is_always(&is_natural)
            {
                writer.claim(&[], &place.test(">=", &Term::int(0)));
            }
        }
    }
    writer.claims
}

impl Writer<'_> {
    fn outputs(&self, exit: &Outcome, result: &Type) -> Vec<Output> {
        let mut outputs = Vec::new();
        if *result != Type::Primitive("void") {
            let place = Term::new(Op::Result, [], result.clone());
            outputs.push(Output { place, value: exit.value.clone() });
        }
        // A field that another exit has written is worth a word here too.
        let written_anywhere =
            self.run.exits.iter().take(MOST_EXITS).flat_map(|other| &other.state.heap.cells);
        let elsewhere = written_anywhere.filter(|(location, _)| heap::always_exists(location));
        for (location, _) in exit.state.heap.cells.iter().chain(elsewhere) {
            let place = location.map_operands(|operand| match &self.run.constructed {
                Some(object) if object == operand => Term::new(Op::This, [], object.ty.clone()),
                _ => operand.clone(),
            });
            if place.is_known()
                && outputs.iter().all(|output| output.place != place)
                && let Some(value) = exit.state.heap.read(self.project, location)
            {
                outputs.push(Output { place, value });
            }
        }
        let mut lengths = Vec::new();
        for Output { place, value } in &outputs {
            if let Some((_, length)) = self.run.lengths.iter().find(|(array, _)| array == value) {
                lengths.push(Output { place: place.length(), value: length.clone() });
            }
        }
        outputs.extend(lengths);
        outputs
    }

    /// `None` if a clause cannot say which runs leave by this exit.
    fn premises_of(&self, exit: &Outcome) -> Option<Premises> {
        let conditions = &exit.state.conditions;
        if self.run.exits.len() > MOST_EXITS || !conditions.iter().all(Term::is_known) {
            return None;
        }
        let mut premises = Premises::of_postcondition(self.shared.clone());
        for condition in conditions {
            premises.assume(condition);
        }
        premises.facts.add_all(&exit.state.facts);
        Some(premises)
    }

    /// Claims what a place holds, with a clause for each branch of a conditional value.
    fn describe(
        &mut self,
        mut premises: Premises,
        place: &Term,
        value: &Term,
        is_always_object: bool,
    ) {
        if let (Op::Conditional, [test, then, otherwise]) = (&value.op, &value.operands[..])
            && test.is_known()
        {
            for (condition, branch) in [(test.clone(), then), (test.negated(), otherwise)] {
                let mut inner = premises.clone();
                inner.assume(&condition);
                self.describe(inner, place, branch, is_always_object);
            }
            return;
        }
        premises.protect(place);
        let place = self.place_on_exit(place);
        if value.is_known() {
            premises.protect(value);
            self.claim(&premises.terms, &equation(&place, &self.on_exit(value)));
        } else if !is_always_object && premises.facts.is_object(value) {
            self.claim(&premises.terms, &place.not_null());
        }
    }

    fn claim(&mut self, premises: &[Term], conclusion: &Term) {
        let premises: Vec<Term> = premises.iter().map(|premise| self.on_exit(premise)).collect();
        if let Some(claim) = Term::implication(&premises, conclusion)
            && !self.claims.contains(&claim)
        {
            self.claims.push(claim);
        }
    }

    /// The place itself is read after the call, but which place it is was settled on entry.
    fn place_on_exit(&self, place: &Term) -> Term {
        match place.op {
            Op::Length => self.place_on_exit(&place.operands[0]).length(),
            _ => place.map_operands(|operand| self.on_exit(operand)),
        }
    }

    /// A term as a postcondition has to write it: under `\old` where any run may have changed it.
    fn on_exit(&self, term: &Term) -> Term {
        let may_differ = |part: &Term| {
            self.run.exits.iter().any(|exit| !exit.state.heap.is_as_on_entry(self.project, part))
        };
        let is_read = matches!(
            term.op,
            Op::Field(_) | Op::Length | Op::Element | Op::Method(_) | Op::Observer(_)
        );
        if is_read && term.has_part(&may_differ) {
            Term::new(Op::Old, [term.clone()], term.ty.clone())
        } else {
            term.map_operands(|operand| self.on_exit(operand))
        }
    }
}

fn equation(place: &Term, value: &Term) -> Term {
    let compared_by = |class| {
        let operands = [place.clone(), value.clone()];
        Term::new(Op::Function(class, "compare"), operands, INT).test("==", &Term::int(0))
    };
    match (&value.op, &place.ty) {
        (Op::Boolean(true), &BOOLEAN) => place.clone(),
        (Op::Boolean(false), &BOOLEAN) => place.negated(),
        // The premises say that the cast changes nothing.
        (Op::Cast, ty) if Range::of_type(ty).is_some() => equation(place, &value.operands[0]),
        (Op::Literal(..), _) => place.test("==", value),
        // NaN is not `==` to itself.
        (_, Type::Primitive("double")) => compared_by("Double"),
        (_, Type::Primitive("float")) => compared_by("Float"),
        _ => place.test("==", value),
    }
}
