//! Works out proofs about recursive functions without asking Dafny.
//!
//! A goal is simplified (`goal`), split on what blocks an unfolding (`cases`), and rewritten with the
//! induction hypothesis (`induction`) and known lemmas (`rewriting`). Where it is still stuck, a new
//! lemma is conjectured, by making the goal more general (`generalise`) or by looking for a term with
//! the same values (`explore`). A conjecture is tested, and then proved in the same way (`lemmas`).

mod bank;
mod cases;
mod explore;
mod generalise;
mod goal;
mod induction;
mod lemmas;
mod naming;
mod rewriting;
mod search;
mod statement;
mod tops;

use std::rc::Rc;

use laurel_core::proof::{Body, Sketch, retain_steps};
use laurel_syntax::ast::{ClauseKind, clauses_of};

use self::explore::Explorer;
use self::goal::Goal;
use self::induction::Induction;
use self::lemmas::Library;
use self::statement::{Callee, Statement};
use crate::logic::{Reader, Term, Tested, Theory};
use crate::obligation::Obligation;

/// The work that each round may take. Round n may go through n lemmas, each needed by the last.
const WORK: [usize; 5] = [300_000, 1_500_000, 4_000_000, 6_000_000, 6_000_000];
/// Inside a body other strategies are waiting, and one of them is the likelier cure.
const ROUNDS_INSIDE_A_BODY: usize = 3;
/// How many blocked terms are split on, one inside the other.
const MAX_SPLITS: usize = 4;

pub(crate) struct Planner<'p> {
    theory: Rc<Theory<'p>>,
    /// What is to be proved.
    root: Rc<Statement>,
    /// The measure that the user gave the member, if it may be called in its own proof.
    own_measure: Option<Vec<Term>>,
    before: Option<usize>,
    library: Library,
    explorer: Explorer,
    /// The lemma that is being proved, and those that wait for it. The member is not among them
    /// unless its whole proof is being planned.
    inductions: Vec<Induction>,
    /// The count of work at which the present attempt is given up.
    deadline: usize,
    round: usize,
    rounds: usize,
}

impl<'p> Planner<'p> {
    /// `None` if the claim is beyond terms, has nothing to do with recursion, or fails a test.
    pub(crate) fn new(obligation: &Obligation<'p>) -> Option<Self> {
        let (program, member) = (obligation.context.program, obligation.context.owner);
        let theory = Rc::new(Theory::new(program, member));
        let mut reader = Reader::new(&theory, member);
        let mut variables = reader.declare_parameters();
        let callable = program[member].callable()?;
        for variable in &obligation.context.variables {
            if callable.parameters.iter().all(|parameter| parameter.name != variable.name) {
                let result = callable.results.iter().find(|result| result.name == variable.name);
                let ty = theory.written_type(member, &result.unwrap_or(variable).ty);
                variables.push(reader.declare(&variable.name, ty));
            }
        }
        let premises: Vec<Term> =
            obligation.facts.iter().filter_map(|fact| reader.read(fact)).collect();
        let claims = obligation.claims.iter().map(|claim| reader.read(claim));
        let conclusion = Term::all(claims.collect::<Option<Vec<_>>>()?);
        let is_inductive = obligation.is_whole
            && callable.results.is_empty()
            && premises.len() == obligation.facts.len();
        let measures = clauses_of(&callable.clauses, ClauseKind::Decreases)
            .map(|measure| reader.read(measure));
        let own_measure = measures.collect::<Option<Vec<_>>>().filter(|_| is_inductive);

        let root = Statement { variables, premises, conclusion };
        let functions = theory.functions(root.terms());
        if !functions.iter().any(|&function| theory.is_recursive(function))
            || theory.test(&root.premises, &root.conclusion) == Tested::Fails
        {
            return None;
        }
        Some(Self {
            library: Library::of_program(&theory, &functions),
            explorer: Explorer::new(&theory, &root),
            theory: Rc::clone(&theory),
            root: Rc::new(root),
            own_measure,
            before: obligation.before,
            inductions: Vec::new(),
            deadline: 0,
            round: 0,
            rounds: if obligation.is_whole { WORK.len() } else { ROUNDS_INSIDE_A_BODY },
        })
    }

    fn plan(&mut self, lemmas: usize) -> Option<Sketch> {
        let root = Rc::clone(&self.root);
        self.deadline = self.theory.work() + WORK[lemmas];
        let body = match self.own_measure.clone() {
            Some(measure) => self.prove_by_induction(
                &root,
                Callee::Declared(self.theory.member),
                measure,
                lemmas,
            )?,
            None => {
                let goal = Goal::new(&self.theory, &root);
                Body { measure: None, steps: self.prove(goal, root.premises.clone(), lemmas)? }
            }
        };
        let approach = cases::approach(&body.steps);
        let mut sketch =
            Sketch { before: self.before, ..Sketch::new("induction", approach, Vec::new()) };
        (sketch.body, sketch.lemmas) = (body, self.library.new_lemmas());
        sketch.drop_unused_lemmas();
        Some(sketch)
    }

    fn is_out_of_work(&self) -> bool {
        self.theory.work() >= self.deadline
    }
}

/// The rounds, each with the plan that it has found, if any.
impl Iterator for Planner<'_> {
    type Item = Vec<Sketch>;

    fn next(&mut self) -> Option<Self::Item> {
        let round = Some(self.round).filter(|&round| round < self.rounds)?;
        self.round += 1;
        let Some(sketch) = self.plan(round) else { return Some(Vec::new()) };
        // The user's own lemmas may be unproved, and then a plan without them is wanted next.
        self.round =
            if self.library.forget_if_called(&self.theory, &sketch) { 0 } else { WORK.len() };
        // Most unfoldings need no assertion, and each one is more for the solver to get lost in.
        let mut lean = sketch.clone();
        for body in lean.lemmas.iter_mut().map(|lemma| &mut lemma.body).chain([&mut lean.body]) {
            retain_steps(&mut body.steps, &|step| step.explanation != goal::UNFOLDING);
        }
        let mut both = vec![lean, sketch];
        both.dedup();
        both.retain(|sketch| !sketch.body.steps.is_empty());
        Some(both)
    }
}
