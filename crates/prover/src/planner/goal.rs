//! One case of a proof: what is known in it, what is claimed, and how its terms are written.

use std::collections::VecDeque;
use std::rc::Rc;

use laurel_core::proof::Step;
use laurel_symbolic::make;
use laurel_syntax::Expr;

use super::statement::Statement;
use crate::logic::{Facts, Head, Normaliser, Note, Polynomial, Term, Theory, replace_row};

/// Simplifying the facts of one goal stops after so many steps.
const MAX_FACT_STEPS: usize = 200;
/// No more of the normaliser's steps are asserted in one place.
const MAX_ASSERTIONS: usize = 10;
const LARGEST_ASSERTION: usize = 36;

pub(super) const UNFOLDING: &str =
    "Dafny unfolds a recursive function only once or twice by itself.";

#[derive(Clone)]
pub(super) struct Goal {
    pub(super) facts: Rc<Facts>,
    pub(super) claim: Term,
    /// What the parameters of the lemma are in this case.
    pub(super) arguments: Vec<Term>,
    /// Whether the lemma may be called on smaller arguments.
    pub(super) has_hypothesis: bool,
    pub(super) has_assumed_hypothesis: bool,
    /// How many blocked terms and how many conditions have been split on.
    pub(super) splits: usize,
    pub(super) conditions: usize,
    /// The terms that have been taken apart on the way here, the latest last.
    pub(super) shapes: Vec<Shape>,
    /// The names in scope.
    pub(super) names: Vec<String>,
    /// The normaliser's steps that have been asserted on the way here, and those that have not yet.
    pub(super) written: Vec<Note>,
    pub(super) unwritten: Vec<Note>,
}

/// In this case `whole` is `pattern`, which is made of new variables.
#[derive(Clone)]
pub(super) struct Shape {
    pub(super) whole: Term,
    pub(super) pattern: Term,
    /// Those variables that have no name in the proof, each with what is written for it.
    pub(super) unnamed: Vec<(Term, Term)>,
}

impl Goal {
    /// The statement's conclusion, with no facts yet.
    pub(super) fn new(theory: &Theory<'_>, statement: &Statement) -> Self {
        Self {
            facts: Rc::default(),
            claim: statement.conclusion.clone(),
            arguments: statement.variables.clone(),
            has_hypothesis: false,
            has_assumed_hypothesis: false,
            splits: 0,
            conditions: 0,
            shapes: Vec::new(),
            names: statement
                .variables
                .iter()
                .map(|variable| theory.write(variable).to_string())
                .collect(),
            written: Vec::new(),
            unwritten: Vec::new(),
        }
    }

    /// Takes in more facts, and brings everything to normal form. If the facts contradict one
    /// another, the claim becomes `true`.
    pub(super) fn assume(&mut self, theory: &Theory<'_>, more: Vec<Term>) -> Vec<Note> {
        let mut notes = Vec::new();
        if !more.is_empty() {
            // Each fact is simplified by those before it, so they are taken once in each order.
            let mut pending: VecDeque<Term> =
                more.into_iter().chain(self.facts.all().iter().cloned()).collect();
            for _ in 0..2 {
                let Some(facts) = self.simplified(theory, pending, &mut notes) else {
                    self.claim = Term::bool(true);
                    return notes;
                };
                pending = facts.all().iter().rev().cloned().collect();
                self.facts = Rc::new(facts);
            }
            let mut normaliser = Normaliser::new(theory, &self.facts);
            self.arguments =
                self.arguments.iter().map(|argument| normaliser.normal(argument)).collect();
        }
        let mut normaliser = Normaliser::new(theory, &self.facts);
        self.claim = Term::all(normal_conjuncts(&mut normaliser, &self.claim));
        notes.extend(normaliser.notes);
        notes
    }

    fn simplified(
        &mut self,
        theory: &Theory<'_>,
        mut pending: VecDeque<Term>,
        notes: &mut Vec<Note>,
    ) -> Option<Facts> {
        let mut facts = Facts::default();
        for _ in 0..MAX_FACT_STEPS {
            let Some(fact) = pending.pop_front() else { break };
            let mut normaliser = Normaliser::new(theory, &facts);
            let normal = normaliser.normal(&fact);
            notes.extend(normaliser.notes);
            let conjuncts = normal.conjuncts();
            if normal.as_bool() == Some(false) {
                return None;
            } else if conjuncts != [normal.clone()] {
                conjuncts.into_iter().rev().for_each(|conjunct| pending.push_front(conjunct));
            } else if let Some((variable, value)) = definition(&normal) {
                let put_in = |term: &Term| term.replace(&variable, &value);
                pending =
                    std::mem::take(&mut facts).all().iter().chain(&pending).map(put_in).collect();
                if theory.type_of(&variable).is("nat") {
                    pending.push_back(Term::binary(Head::AtMost, &Term::int(0), &value));
                }
                self.claim = put_in(&self.claim);
                self.arguments = self.arguments.iter().map(put_in).collect();
            } else if let Some(equation) = facts
                .equation_from(theory, &normal)
                .filter(|equation| definition(equation).is_some())
            {
                pending.push_front(equation);
            } else {
                facts.add(theory, normal);
            }
        }
        Some(facts)
    }

    pub(super) fn is_evident(&self, theory: &Theory<'_>) -> bool {
        self.claim.as_bool() == Some(true) || theory.follows(self.facts.all(), &self.claim)
    }

    /// The calls in the claim, and then those in the facts.
    pub(super) fn calls(&self) -> Vec<Term> {
        Term::distinct([&self.claim].into_iter().chain(self.facts.all()), Term::is_call)
    }

    pub(super) fn take_new_notes(&mut self) -> Vec<Note> {
        let known = self.written.len();
        for note in std::mem::take(&mut self.unwritten) {
            if !self.written.contains(&note) {
                self.written.push(note);
            }
        }
        self.written[known..].to_vec()
    }

    pub(super) fn assertions(&self, theory: &Theory<'_>, notes: &[Note]) -> Vec<Step> {
        let mut steps = Vec::new();
        for note in notes {
            let (left, right, why) = match note {
                Note::SameSequence(left, right) => (
                    left,
                    right,
                    "Dafny sees that two sequences are equal only when it is asked to compare them.",
                ),
                Note::Unfolded(call, value) => (call, value, UNFOLDING),
            };
            if right.first_condition().is_some()
                || left.size() + right.size() > LARGEST_ASSERTION
                || !left.has(Term::is_variable)
                || !theory.has_evident_types(left)
            {
                continue;
            }
            // Putting the parts of the left side together would assume what is to be asserted.
            let each = left.arguments().iter().map(|part| self.write(theory, part));
            let apart = each
                .reduce(|sum, next| make::add(&sum, &next))
                .filter(|_| left.head() == Head::Concatenate);
            let (left, written) =
                (apart.unwrap_or_else(|| self.write(theory, left)), self.write(theory, right));
            let claim = match right.as_bool() {
                _ if left == written => continue,
                Some(true) => left,
                Some(false) => make::not(&left),
                None => make::equal(&left, &written),
            };
            let step = Step::assertion(&claim, why);
            if !steps.contains(&step) && steps.len() < MAX_ASSERTIONS {
                steps.push(step);
            }
        }
        steps
    }

    /// A term in the names that the proof has, with what was taken apart put together again.
    pub(super) fn write(&self, theory: &Theory<'_>, term: &Term) -> Expr {
        let mut term = term.clone();
        for Shape { whole, pattern, unnamed } in self.shapes.iter().rev() {
            if whole.is_variable() && !pattern.arguments().is_empty() {
                term = replace_row(&term, pattern, whole);
            }
            let (variables, written): (Vec<Term>, Vec<Term>) = unnamed.iter().cloned().unzip();
            term = term.substitute(&variables, &written);
        }
        theory.write(&term)
    }
}

/// The conjuncts of a claim, each in normal form. Those that are plainly true are left out.
pub(super) fn normal_conjuncts(normaliser: &mut Normaliser<'_, '_>, claim: &Term) -> Vec<Term> {
    /// A recursive predicate may unfold to a conjunction again and again.
    const MAX_CONJUNCTS: usize = 40;
    let (mut pending, mut found) = (vec![claim.clone()], Vec::new());
    for _ in 0..MAX_CONJUNCTS {
        let Some(next) = pending.pop() else { break };
        match normaliser.normal(&next).conjuncts().as_slice() {
            [only] => found.push(only.clone()),
            several => pending.extend(several.iter().rev().cloned()),
        }
    }
    found.extend(pending);
    found
}

/// The variable that a fact gives a value, and that value.
fn definition(fact: &Term) -> Option<(Term, Term)> {
    if fact.head() != Head::Equal {
        return None;
    }
    for (variable, value) in [(&fact[0], &fact[1]), (&fact[1], &fact[0])] {
        if variable.is_variable() && !value.contains(variable) {
            return Some((variable.clone(), value.clone()));
        }
    }
    let [variable] = Term::distinct([fact], Term::is_variable).try_into().ok()?;
    let value = Polynomial::difference(&fact[0], &fact[1]).solve(&variable)?;
    Some((variable, value))
}
