//! The induction hypothesis: the lemma itself, on any arguments that are smaller.
//!
//! No scheme is chosen beforehand. The proof splits as the functions recurse, uses the hypothesis
//! wherever it helps, and has only to keep all those uses descending in one lexicographic order.

use std::rc::Rc;

use laurel_core::proof::{Body, Step};
use laurel_syntax::{Expr, Symbol, Type};

use super::Planner;
use super::goal::{Goal, normal_conjuncts};
use super::statement::{Callee, Statement};
use crate::logic::{Facts, Head, Normaliser, Polynomial, Term, Theory, is_known, joined, parts};
use crate::steps::reveal;

pub(super) struct Induction {
    pub(super) statement: Rc<Statement>,
    /// The same with its conclusion in normal form, as conjectures are.
    pub(super) normal: Statement,
    pub(super) callee: Callee,
    /// What might get smaller, in the statement's variables.
    measures: Vec<Term>,
    /// Whether those are the user's own `decreases` clause, to be taken in their order.
    is_order_given: bool,
    /// One for each use of the hypothesis so far.
    pub(super) descents: Vec<Descent>,
    triggers: Vec<Term>,
}

/// What a recursive call does to each measure.
pub(super) type Descent = Vec<Change>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Change {
    Smaller,
    Same,
    Other,
}

impl Planner<'_> {
    /// `given` is the lemma's `decreases` clause, and empty if it has none.
    pub(super) fn prove_by_induction(
        &mut self,
        statement: &Rc<Statement>,
        callee: Callee,
        given: Vec<Term>,
        lemmas: usize,
    ) -> Option<Body> {
        let theory = Rc::clone(&self.theory);
        let copy = |variable: &Term| {
            theory.fresh(&theory.write(variable).to_string(), theory.type_of(variable))
        };
        let own = statement.with_variables(statement.variables.iter().map(copy).collect());
        self.inductions.push(Induction {
            statement: Rc::clone(statement),
            normal: Statement {
                conclusion: Normaliser::new(&theory, &Facts::default())
                    .normal(&statement.conclusion),
                ..(**statement).clone()
            },
            callee,
            is_order_given: !given.is_empty(),
            measures: if given.is_empty() { measures(&theory, statement) } else { given },
            descents: Vec::new(),
            triggers: statement.triggers(&theory, &Facts::default(), &statement.variables),
        });
        let mut goal = Goal::new(&theory, &own);
        goal.has_hypothesis = true;
        let steps = self.prove(goal, own.premises, lemmas);
        let induction = self.inductions.pop()?;
        let mut steps = [reveals(&theory, statement), steps?].concat();
        let split = steps.iter_mut().find(|step| !step.branches.is_empty());
        if let (Some(split), Some(measure)) = (split, induction.used_measures().first()) {
            let subject =
                theory.write(if measure.head() == Head::Length { &measure[0] } else { measure });
            split.explanation = format!(
                "Use induction on `{subject}`: the definitions recurse on it, so the proof does too."
            );
        }
        Some(Body { measure: induction.clause(&theory), steps })
    }

    /// Takes the hypothesis for the parts of the arguments as a fact, with any conditions that it has.
    pub(super) fn assume_hypothesis(&mut self, goal: &Goal, lemmas: usize) -> Option<Vec<Step>> {
        if goal.has_assumed_hypothesis || goal.splits == 0 || !goal.has_hypothesis {
            return None;
        }
        let theory = Rc::clone(&self.theory);
        self.attempt(|planner| {
            let (mut steps, mut facts) = (Vec::new(), Vec::new());
            for arguments in planner.inductions.last()?.on_parts(&theory, goal) {
                let induction = planner.inductions.last_mut()?;
                let Some(descent) = induction.descent(&theory, goal, &arguments) else { continue };
                let statement = Rc::clone(&induction.statement);
                let mut normaliser = Normaliser::new(&theory, &goal.facts);
                let conditions = Term::all(statement.conditions(&theory, &arguments));
                let open = Term::all(normal_conjuncts(&mut normaliser, &conditions));
                let conclusion = statement.conclusion.substitute(&statement.variables, &arguments);
                let has_cases = normal_conjuncts(&mut normaliser, &conclusion)
                    .iter()
                    .any(|part| part.first_condition().is_some());
                if open.as_bool() == Some(false) || (open.as_bool() == Some(true) && !has_cases) {
                    continue;
                }
                induction.descents.push(descent);
                let call = induction.step(&theory, goal, &arguments);
                let why = "The induction hypothesis can be used only where its precondition holds.";
                steps.push(match open.as_bool() {
                    Some(_) => call,
                    None => {
                        Step::split(goal.write(&theory, &open), None, [vec![call], Vec::new()], why)
                    }
                });
                facts.push(open.implies(conclusion));
            }
            if facts.is_empty() {
                return None;
            }
            let mut next = goal.clone();
            next.has_assumed_hypothesis = true;
            steps.extend(planner.prove(next, facts, lemmas)?);
            Some(steps)
        })
    }
}

impl Induction {
    /// The arguments on which the hypothesis may help with `goal`. Not all of them are smaller.
    pub(super) fn instances(&self, theory: &Theory<'_>, goal: &Goal) -> Vec<Vec<Term>> {
        let statement = &self.statement;
        let unbound = vec![None; statement.variables.len()];
        let defaults = Some(goal.arguments.as_slice());
        let mut found = self.on_parts(theory, goal);
        found.extend(statement.instances(theory, &self.triggers, goal, unbound.clone(), defaults));
        // With a part put in, the calls of the hypothesis may unfold, as those of the goal have.
        for (index, argument) in goal.arguments.iter().enumerate() {
            for part in
                smaller(theory, argument, goal).into_iter().filter(|part| !part.is_variable())
            {
                let (mut arguments, mut known) = (statement.variables.clone(), unbound.clone());
                (arguments[index], known[index]) = (part.clone(), Some(part));
                let triggers = statement.triggers(theory, &goal.facts, &arguments);
                found.extend(statement.instances(theory, &triggers, goal, known, defaults));
            }
        }
        let mut distinct = Vec::new();
        for arguments in found {
            if !distinct.contains(&arguments) && statement.accepts(theory, &arguments, &[]) {
                distinct.push(arguments);
            }
        }
        distinct
    }

    /// The present arguments with a part in place of one of them, and with a part in place of each.
    fn on_parts(&self, theory: &Theory<'_>, goal: &Goal) -> Vec<Vec<Term>> {
        let (mut found, mut all_at_once) = (Vec::new(), goal.arguments.clone());
        for (index, argument) in goal.arguments.iter().enumerate() {
            for part in smaller(theory, argument, goal).into_iter().rev() {
                let mut arguments = goal.arguments.clone();
                (arguments[index], all_at_once[index]) = (part.clone(), part);
                found.push(arguments);
            }
        }
        if !found.is_empty() && !found.contains(&all_at_once) {
            found.push(all_at_once);
        }
        found
    }

    /// How a call with `arguments` descends, if it can be made beside those made so far.
    pub(super) fn descent(
        &self,
        theory: &Theory<'_>,
        goal: &Goal,
        arguments: &[Term],
    ) -> Option<Descent> {
        let variables = &self.statement.variables;
        let mut normaliser = Normaliser::new(theory, &goal.facts);
        let mut change = |measure: &Term| {
            let is_sequence = theory.base_type(&theory.type_of(measure)).is("seq");
            let measure =
                if is_sequence { Term::unary(Head::Length, measure) } else { measure.clone() };
            let old = normaliser.normal(&measure.substitute(variables, &goal.arguments));
            let new = normaliser.normal(&measure.substitute(variables, arguments));
            let is_smaller = || {
                if !theory.is_integer(&theory.type_of(&measure)) {
                    return is_part_of(&new, &old);
                }
                let falls =
                    Term::binary(Head::AtMost, &Polynomial::of(&new).shifted(1).term(), &old);
                let is_bounded = Term::binary(Head::AtMost, &Term::int(0), &old);
                [falls, is_bounded].iter().all(|claim| {
                    Normaliser::new(theory, &goal.facts).normal(claim).as_bool() == Some(true)
                })
            };
            if old == new {
                Change::Same
            } else if is_smaller() {
                Change::Smaller
            } else {
                Change::Other
            }
        };
        let descent: Descent = self.measures.iter().map(&mut change).collect();
        self.order(self.descents.iter().chain([&descent]).collect()).map(|_| descent)
    }

    /// Notes a use of the hypothesis, unless it does not go with those so far.
    pub(super) fn record(&mut self, descent: &Descent) -> Option<()> {
        self.descents.push(descent.clone());
        self.order(self.descents.iter().collect()).map(drop)
    }

    /// The indices of the measures in whose lexicographic order all of `descents` go down.
    fn order(&self, mut descents: Vec<&Descent>) -> Option<Vec<usize>> {
        let mut order = Vec::new();
        while !descents.is_empty() {
            let never_rises =
                |index: &usize| descents.iter().all(|descent| descent[*index] != Change::Other);
            let falls =
                |index: &usize| descents.iter().any(|descent| descent[*index] == Change::Smaller);
            let next = match self.is_order_given {
                true => Some(order.len())
                    .filter(|index| *index < self.measures.len())
                    .filter(never_rises)?,
                false => (0..self.measures.len()).filter(never_rises).find(falls)?,
            };
            descents.retain(|descent| descent[next] == Change::Same);
            order.push(next);
        }
        Some(order)
    }

    fn used_measures(&self) -> Vec<&Term> {
        let order = self.order(self.descents.iter().collect()).unwrap_or_default();
        order.iter().map(|&index| &self.measures[index]).collect()
    }

    /// `None` where Dafny's own guess, the parameters in their order, is the same.
    fn clause(&self, theory: &Theory<'_>) -> Option<String> {
        let measures = self.used_measures();
        let is_default =
            measures.iter().copied().eq(self.statement.variables.iter().take(measures.len()));
        let written: Vec<String> =
            measures.iter().map(|measure| theory.write(measure).to_string()).collect();
        (!self.is_order_given && !is_default).then(|| written.join(", "))
    }

    pub(super) fn step(&self, theory: &Theory<'_>, goal: &Goal, arguments: &[Term]) -> Step {
        let conclusion = self.statement.conclusion.substitute(&self.statement.variables, arguments);
        let why = format!("The induction hypothesis gives `{}`.", goal.write(theory, &conclusion));
        self.callee.step(theory, goal, arguments, why)
    }
}

impl Callee {
    pub(super) fn step(
        &self,
        theory: &Theory<'_>,
        goal: &Goal,
        arguments: &[Term],
        why: String,
    ) -> Step {
        // An empty list says nothing of its type, but the variable that is empty in this case does.
        let typed = |argument: &Term| {
            let shape = goal.shapes.iter().find(|shape| shape.pattern == *argument);
            let is_vague = arguments.iter().all(|other| !is_generic(&theory.type_of(other)));
            goal.write(theory, shape.filter(|_| is_vague).map_or(argument, |shape| &shape.whole))
        };
        let arguments = arguments.iter().map(typed).collect();
        match self {
            Self::Declared(lemma) => {
                Step::statement(format!("{};", theory.write_call(*lemma, arguments)), why)
            }
            Self::New(name) => Step::call(&Expr::name(name), arguments, why),
        }
    }
}

/// The parameters, and what the functions of the statement themselves decrease.
fn measures(theory: &Theory<'_>, statement: &Statement) -> Vec<Term> {
    // Dafny orders sequences only by being slices of one another, so lengths are safer.
    let measure = |variable: &Term| match theory.base_type(&theory.type_of(variable)).is("seq") {
        true => Term::unary(Head::Length, variable),
        false => variable.clone(),
    };
    let mut found: Vec<Term> = statement.variables.iter().map(measure).collect();
    let facts = Facts::default();
    for call in Term::distinct(statement.terms(), Term::is_call) {
        let Head::Call(function) = call.head() else { continue };
        for measure in
            theory.definition(function).iter().flat_map(|definition| &definition.measures)
        {
            let measure =
                Normaliser::new(theory, &facts).normal(&measure.instantiate(call.arguments()));
            if measure.head() == Head::Add && !found.contains(&measure) {
                found.push(measure);
            }
        }
    }
    found
}

/// Whether a value of this type tells Dafny some type argument.
fn is_generic(ty: &Type) -> bool {
    matches!(ty, Type::Named(_, arguments) if !arguments.is_empty()) && is_known(ty)
}

fn is_part_of(part: &Term, whole: &Term) -> bool {
    whole.is_constructed()
        && whole.arguments().iter().any(|field| field == part || is_part_of(part, field))
}

/// The values of the same type that a recursion on `value` would come to, nearest first.
fn smaller(theory: &Theory<'_>, value: &Term, goal: &Goal) -> Vec<Term> {
    match value.head() {
        Head::Constructor(datatype, _) => {
            let is_own = |part: &Term| {
                is_part_of(part, value) && theory.datatype(&theory.type_of(part)) == Some(datatype)
            };
            Term::distinct([value], is_own)
        }
        Head::Concatenate | Head::Display => {
            let row = parts(value);
            let mut found = Vec::new();
            let is_element = |part: &&Term| part.head() == Head::Display;
            for count in 1..=row.iter().take_while(is_element).count() {
                found.push(joined(&row[count..]));
            }
            for count in 1..=row.iter().rev().take_while(is_element).count() {
                found.push(joined(&row[..row.len() - count]));
            }
            found
        }
        // Only a number that a split has said something of.
        Head::Variable(_)
            if theory.is_integer(&theory.type_of(value))
                && goal
                    .facts
                    .all()
                    .iter()
                    .any(|fact| fact.contains(value) && !fact.has(Term::is_call)) =>
        {
            vec![Polynomial::of(value).shifted(-1).term()]
        }
        _ => Vec::new(),
    }
}

/// The planner looks into every function, and so must Dafny.
fn reveals(theory: &Theory<'_>, statement: &Statement) -> Vec<Step> {
    let mut steps = Vec::new();
    for function in theory.functions(statement.terms()) {
        let item = &theory.program[function].item;
        if item.is_opaque() {
            let path = theory.path(Symbol::Decl(function));
            steps.push(reveal(&path, &item.name));
        }
    }
    steps
}
