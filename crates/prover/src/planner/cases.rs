//! Case splits, on whatever keeps a function from being unfolded.

use std::rc::Rc;

use laurel_core::proof::{Step, StepKind};
use laurel_symbolic::make;
use laurel_syntax::Type;

use super::goal::{Goal, Shape};
use super::{MAX_SPLITS, Planner, naming};
use crate::logic::{End, Head, Normaliser, Polynomial, Term, Theory, joined, parts};
use crate::steps;

#[derive(Clone, PartialEq, Eq)]
enum Obstacle {
    /// It is not known which constructor made this value.
    Datatype(Term),
    /// It is not known whether this variable is empty.
    Sequence(Term, End),
    Condition(Term),
}

impl Planner<'_> {
    pub(super) fn split_on_condition(
        &mut self,
        goal: &Goal,
        condition: &Term,
        lemmas: usize,
    ) -> Option<Vec<Step>> {
        let obstacle = match obstacles_in(&self.theory, condition, End::Front).as_slice() {
            [only] => only.clone(),
            _ => Obstacle::Condition(condition.clone()),
        };
        let takes_apart = matches!(&obstacle, Obstacle::Datatype(term) | Obstacle::Sequence(term, _) if term.is_variable());
        let goal = Goal {
            conditions: goal.conditions + 1,
            splits: goal.splits.max(takes_apart.into()),
            ..goal.clone()
        };
        self.split(&goal, &obstacle, lemmas).map(|step| vec![step])
    }

    pub(super) fn split_on_obstacle(&mut self, goal: &Goal, lemmas: usize) -> Option<Vec<Step>> {
        let choices = match goal.splits {
            0 if goal.has_hypothesis => 4,
            0 => 2,
            splits if goal.has_hypothesis && splits < MAX_SPLITS => 2,
            _ => 0,
        };
        let next = Goal { splits: goal.splits + 1, ..goal.clone() };
        let mut obstacles = obstacles(&self.theory, goal).into_iter().take(choices);
        obstacles
            .find_map(|obstacle| self.attempt(|planner| planner.split(&next, &obstacle, lemmas)))
            .map(|step| vec![step])
    }

    fn split(&mut self, goal: &Goal, obstacle: &Obstacle, lemmas: usize) -> Option<Step> {
        let theory = Rc::clone(&self.theory);
        Some(match obstacle {
            Obstacle::Datatype(term) => self.split_datatype(goal, term, lemmas)?,
            Obstacle::Sequence(variable, end) => {
                self.split_sequence(goal, variable, *end, lemmas)?
            }
            Obstacle::Condition(condition) => {
                let then = self.prove(goal.clone(), vec![condition.clone()], lemmas)?;
                let otherwise = self.prove(goal.clone(), vec![condition.denied()], lemmas)?;
                let is_zero_test = condition.head() == Head::Equal
                    && condition[1] == Term::int(0)
                    && theory.type_of(&condition[0]).is("nat");
                let denial = if is_zero_test {
                    Term::binary(Head::AtMost, &Term::int(1), &condition[0])
                } else {
                    condition.denied()
                };
                let guard = goal.write(&theory, condition);
                let why = format!(
                    "Which way a definition goes depends on `{guard}`, so each outcome is proved apart."
                );
                Step::split(&guard, Some(&goal.write(&theory, &denial)), [then, otherwise], why)
            }
        })
    }

    fn split_datatype(&mut self, goal: &Goal, term: &Term, lemmas: usize) -> Option<Step> {
        let theory = Rc::clone(&self.theory);
        let ty = theory.type_of(term);
        let datatype = theory.datatype(&ty)?;
        let subject = goal.write(&theory, term);
        let mut cases = Vec::new();
        for (index, constructor) in theory.program[datatype].constructors().iter().enumerate() {
            let head = Head::Constructor(datatype, index);
            let (mut case, types) = (goal.clone(), theory.field_types(head, &ty));
            let names =
                naming::fields(&theory, &subject, constructor, &types, datatype, &mut case.names);
            let fields: Vec<Term> =
                names.iter().zip(types).map(|(name, ty)| theory.fresh(name, ty)).collect();
            let pattern = Term::new(head, fields);
            case.shapes.push(Shape {
                whole: term.clone(),
                pattern: pattern.clone(),
                unnamed: Vec::new(),
            });
            let steps =
                self.prove(case, vec![Term::binary(Head::Equal, term, &pattern)], lemmas)?;
            let name = &constructor.name;
            cases.push((
                if names.is_empty() {
                    name.clone()
                } else {
                    format!("{name}({})", names.join(", "))
                },
                steps,
            ));
        }
        let why =
            format!("A definition cannot be unfolded until it is known how `{subject}` is built.");
        Some(Step::matching(&subject, cases, why))
    }

    fn split_sequence(
        &mut self,
        goal: &Goal,
        variable: &Term,
        end: End,
        lemmas: usize,
    ) -> Option<Step> {
        let theory = Rc::clone(&self.theory);
        let is_empty = Term::binary(Head::Equal, variable, &joined(&[]));
        let if_empty = self.prove(goal.clone(), vec![is_empty.clone()], lemmas)?;

        let ty: Type = theory.base_type(&theory.type_of(variable));
        let (element, rest) = (theory.fresh("", ty.argument(0)), theory.fresh("", ty));
        let single = Term::unary(Head::Display, &element);
        let last = Polynomial::of(&Term::unary(Head::Length, variable)).shifted(-1).term();
        let (row, index, slice) = match end {
            End::Front => (
                [single, rest.clone()],
                Term::int(0),
                Term::binary(Head::Drop, variable, &Term::int(1)),
            ),
            End::Back => {
                ([rest.clone(), single], last.clone(), Term::binary(Head::Take, variable, &last))
            }
        };
        let unnamed = vec![(element, Term::binary(Head::Index, variable, &index)), (rest, slice)];
        let (variables, written): (Vec<Term>, Vec<Term>) = unnamed.iter().cloned().unzip();
        let pattern = joined(&row);
        let in_parts = make::equal(
            &goal.write(&theory, variable),
            &goal.write(&theory, &pattern.substitute(&variables, &written)),
        );
        let mut case = goal.clone();
        case.shapes.push(Shape { whole: variable.clone(), pattern: pattern.clone(), unnamed });
        let mut otherwise =
            self.prove(case, vec![Term::binary(Head::Equal, variable, &pattern)], lemmas)?;
        otherwise.insert(0, steps::in_parts(&in_parts));

        let why = format!(
            "A definition cannot be unfolded until it is known whether `{}` is empty.",
            goal.write(&theory, variable)
        );
        let denial = goal.write(&theory, &is_empty.denied());
        Some(Step::split(goal.write(&theory, &is_empty), Some(&denial), [if_empty, otherwise], why))
    }
}

/// The sentence for a whole proof: that of its outermost split, or else of its last step.
pub(super) fn approach(steps: &[Step]) -> String {
    let split = steps.iter().find(|step| !matches!(step.kind, StepKind::Statement(_)));
    let call = steps
        .iter()
        .find(|step| step.as_statement().is_some_and(|text| !text.starts_with("assert ")));
    split.or(call).or(steps.last()).map(|step| step.explanation.clone()).unwrap_or_default()
}

/// For an index into a concatenation in the claim, whether it lies beyond the first part.
pub(super) fn which_part(theory: &Theory<'_>, goal: &Goal) -> Option<Term> {
    let is_into_row = |part: &&Term| {
        matches!(part.head(), Head::Index | Head::Take | Head::Drop)
            && part[0].head() == Head::Concatenate
    };
    let access = goal.claim.unconditional_subterms().into_iter().find(is_into_row)?;
    let is_beyond =
        Term::binary(Head::AtMost, &Term::unary(Head::Length, &access[0][0]), &access[1]);
    Some(Normaliser::new(theory, &goal.facts).normal(&is_beyond))
        .filter(|condition| condition.as_bool().is_none())
}

/// Variables come first, and of those the one that blocks the most calls.
fn obstacles(theory: &Theory<'_>, goal: &Goal) -> Vec<Obstacle> {
    let mut all = Vec::new();
    for call in goal.calls() {
        let Head::Call(function) = call.head() else { continue };
        if let Some(obstacle) = Normaliser::new(theory, &goal.facts).obstacle(&call) {
            let end = theory.definition(function).map_or(End::Front, |definition| definition.end);
            all.extend(obstacles_in(theory, &obstacle, end));
        }
    }
    let inspects = |part: &Term| {
        matches!(part.head(), Head::Is(..) | Head::Field(..)) && part[0].is_variable()
    };
    for part in Term::distinct([&goal.claim].into_iter().chain(goal.facts.all()), inspects) {
        all.push(Obstacle::Datatype(part[0].clone()));
    }
    let mut distinct: Vec<Obstacle> = Vec::new();
    for obstacle in &all {
        if !distinct.contains(obstacle) {
            distinct.push(obstacle.clone());
        }
    }
    distinct.sort_by_cached_key(|obstacle| {
        let variables = match obstacle {
            Obstacle::Datatype(term) | Obstacle::Condition(term) if term.has(Term::is_call) => {
                usize::MAX
            }
            Obstacle::Condition(term) => Term::distinct([term], Term::is_variable).len(),
            Obstacle::Datatype(_) | Obstacle::Sequence(..) => 1,
        };
        (variables, usize::MAX - all.iter().filter(|other| *other == obstacle).count())
    });
    distinct
}

/// What to split on so that `blocked`, a condition or a slice, comes nearer to a value.
fn obstacles_in(theory: &Theory<'_>, blocked: &Term, end: End) -> Vec<Obstacle> {
    let mut atom = blocked.first_condition().unwrap_or(blocked);
    if atom.head() == Head::Not {
        atom = &atom[0];
    }
    let variables_of = |mut row: Vec<Term>| {
        row.retain(Term::is_variable);
        if end == End::Back {
            row.reverse();
        }
        row.into_iter().map(|variable| Obstacle::Sequence(variable, end)).collect()
    };
    let is_empty = |side: &Term| *side == joined(&[]);
    let is_inductive = |side: &Term| theory.datatype(&theory.type_of(side)).is_some();
    match atom.head() {
        Head::Is(..) if is_inductive(&atom[0]) => vec![Obstacle::Datatype(atom[0].clone())],
        Head::Take | Head::Drop | Head::Index if atom[0].head() == Head::Concatenate => {
            variables_of(parts(&atom[0]))
        }
        Head::Equal
            if matches!(atom[1].head(), Head::Constructor(..))
                && atom[0].is_variable()
                && is_inductive(&atom[0]) =>
        {
            vec![Obstacle::Datatype(atom[0].clone())]
        }
        Head::Equal if is_empty(&atom[1]) && parts(&atom[0]).iter().any(Term::is_variable) => {
            variables_of(parts(&atom[0]))
        }
        Head::Equal | Head::AtMost => {
            let difference = Polynomial::difference(&atom[0], &atom[1]);
            let factors: Vec<&Term> =
                difference.monomials().flat_map(|(factors, _)| factors).collect();
            let is_length =
                |factor: &&Term| factor.head() == Head::Length && factor[0].is_variable();
            let is_emptiness = difference.constant_part().abs() <= 2
                && (atom[0].is_arithmetic() || atom[1].is_arithmetic());
            if is_emptiness && factors.iter().all(is_length) {
                variables_of(factors.into_iter().map(|length| length[0].clone()).collect())
            } else {
                vec![Obstacle::Condition(atom.clone())]
            }
        }
        _ => vec![Obstacle::Condition(atom.clone())],
    }
}
