//! The lemmas that a plan may call: the user's, and those that the planner has proved on its way.

use std::rc::Rc;

use laurel_core::proof::{Body, Lemma, Sketch, Step, walk};
use laurel_syntax::DeclId;
use laurel_syntax::ast::{CallableKind, ClauseKind, clauses_of};
use rustc_hash::FxHashMap;

use super::goal::Goal;
use super::statement::{Callee, Key, Statement};
use super::{Planner, WORK, cases, naming};
use crate::declare;
use crate::logic::{Facts, Head, Reader, Term, Tested, Theory, is_known};

/// How many of the user's lemmas are taken in.
const MAX_DECLARED: usize = 24;
/// A conjecture gets this share of the work that a round with as many lemmas has.
const SHARE_OF_WORK: usize = 3;

#[derive(Default)]
pub(super) struct Library {
    entries: Vec<Entry>,
    conjectures: FxHashMap<Key, Standing>,
}

struct Entry {
    statement: Rc<Statement>,
    callee: Callee,
    triggers: Vec<Term>,
    type_parameters: Vec<String>,
    /// `None` for one of the user's.
    declaration: Option<Lemma>,
}

#[derive(Clone, Copy)]
enum Standing {
    /// An index into the entries.
    Proved(usize),
    /// With so many lemmas, and with fewer.
    Failed(usize),
}

impl Library {
    /// The user's lemmas about `functions`, as far as the member can call them.
    pub(super) fn of_program(theory: &Theory<'_>, functions: &[DeclId]) -> Self {
        let (program, member) = (theory.program, theory.member);
        let mut library = Self::default();
        for (id, decl) in program.decls() {
            let is_lemma = decl.callable().is_some_and(|callable| {
                callable.kind == CallableKind::Lemma && callable.results.is_empty()
            });
            if library.entries.len() == MAX_DECLARED
                || !is_lemma
                || id == member
                || !program.uses().direct(id).iter().any(|used| functions.contains(used))
                || !declare::can_be_called(program, member, id)
            {
                continue;
            }
            if let Some(statement) = read(theory, id)
                && theory.test(&statement.premises, &statement.conclusion) != Tested::Fails
            {
                library.add(theory, Rc::new(statement), Callee::Declared(id), id, None);
            }
        }
        library
    }

    fn add(
        &mut self,
        theory: &Theory<'_>,
        statement: Rc<Statement>,
        callee: Callee,
        owner: DeclId,
        declaration: Option<Lemma>,
    ) {
        self.entries.push(Entry {
            triggers: statement.triggers(theory, &Facts::default(), &statement.variables),
            type_parameters: theory.program[owner].item.type_parameters.clone(),
            statement,
            callee,
            declaration,
        });
    }

    /// Each with the index of its lemma.
    pub(super) fn instances(
        &self,
        theory: &Theory<'_>,
        goal: &Goal,
    ) -> Vec<(usize, Rc<Statement>, Vec<Term>)> {
        let mut found = Vec::new();
        for (index, Entry { statement, triggers, type_parameters, .. }) in
            self.entries.iter().enumerate()
        {
            let unbound = vec![None; statement.variables.len()];
            for arguments in statement.instances(theory, triggers, goal, unbound, None) {
                if statement.accepts(theory, &arguments, type_parameters) {
                    found.push((index, Rc::clone(statement), arguments));
                }
            }
        }
        found
    }

    pub(super) fn step(
        &self,
        theory: &Theory<'_>,
        index: usize,
        goal: &Goal,
        arguments: &[Term],
    ) -> Step {
        let Entry { statement, callee, .. } = &self.entries[index];
        let conclusion =
            goal.write(theory, &statement.conclusion.substitute(&statement.variables, arguments));
        let why = match callee {
            Callee::Declared(id) => {
                format!("`{}` gives `{conclusion}`.", theory.program[*id].item.name)
            }
            Callee::New(_) => format!(
                "Unfolding alone does not show `{conclusion}`, so that takes a lemma of its own."
            ),
        };
        callee.step(theory, goal, arguments, why)
    }

    /// Each before those that it needs.
    pub(super) fn new_lemmas(&self) -> Vec<Lemma> {
        self.entries.iter().rev().filter_map(|entry| entry.declaration.clone()).collect()
    }

    /// Starts afresh, if `sketch` calls one of the user's lemmas. Returns whether it does.
    pub(super) fn forget_if_called(&mut self, theory: &Theory<'_>, sketch: &Sketch) -> bool {
        let bodies = sketch.lemmas.iter().map(|lemma| &lemma.body).chain([&sketch.body]);
        let statements: Vec<&str> = bodies
            .flat_map(|body| walk(&body.steps))
            .filter_map(|(_, step)| step.as_statement())
            .collect();
        let is_called = self.entries.iter().any(|entry| match entry.callee {
            Callee::Declared(id) => statements
                .iter()
                .any(|text| text.contains(&format!("{}(", theory.program[id].item.name))),
            Callee::New(_) => false,
        });
        if is_called {
            *self = Self::default();
        }
        is_called
    }
}

fn read(theory: &Theory<'_>, lemma: DeclId) -> Option<Statement> {
    let clauses = &theory.program[lemma].callable()?.clauses;
    let mut reader = Reader::new(theory, lemma);
    let variables = reader.declare_parameters();
    let premises = clauses_of(clauses, ClauseKind::Requires)
        .map(|premise| reader.read(premise))
        .collect::<Option<_>>()?;
    let conclusion =
        Term::all(clauses_of(clauses, ClauseKind::Ensures).filter_map(|claim| reader.read(claim)));
    Some(Statement { variables, premises, conclusion })
}

impl Planner<'_> {
    /// Whether a conjecture is neither known, nor known to be too hard, nor what is being proved.
    pub(super) fn is_worth_proving(&self, statement: &Statement, lemmas: usize) -> bool {
        let is_covered = || {
            let proved = self.library.entries.iter().map(|entry| &*entry.statement);
            let mut all = proved.chain(self.inductions.iter().map(|induction| &induction.normal));
            all.any(|other| other.covers(statement))
        };
        match self.library.conjectures.get(&statement.key(&self.theory)) {
            Some(Standing::Failed(most)) => *most < lemmas && !is_covered(),
            Some(Standing::Proved(_)) => false,
            None => !is_covered(),
        }
    }

    /// Proves a conjecture with as few further lemmas as it takes, and gives its index in the library.
    pub(super) fn establish(&mut self, statement: &Statement, lemmas: usize) -> Option<usize> {
        let theory = Rc::clone(&self.theory);
        let key = statement.key(&theory);
        let fewest = match self.library.conjectures.get(&key) {
            Some(Standing::Proved(index)) => return Some(*index),
            Some(Standing::Failed(most)) => most + 1,
            None => 0,
        };
        if !self.is_worth_proving(statement, lemmas) || !key.0.iter().all(is_known) {
            return None;
        }
        let statement = Rc::new(statement.with_variables(naming::parameters(&theory, &key.0)));
        let is_taken = |name: &str| {
            let entries = self.library.entries.iter().map(|entry| &entry.callee);
            let mut callees =
                entries.chain(self.inductions.iter().map(|induction| &induction.callee));
            callees.any(|callee| *callee == Callee::New(name.to_owned()))
        };
        let name = naming::lemma(&theory, &statement, is_taken);
        let outer_deadline = self.deadline;
        for (lemmas, work) in WORK.iter().enumerate().take(lemmas + 1).skip(fewest) {
            self.deadline = outer_deadline.min(theory.work() + work / SHARE_OF_WORK);
            let body =
                self.prove_by_induction(&statement, Callee::New(name.clone()), Vec::new(), lemmas);
            self.deadline = outer_deadline;
            if let Some(body) = body {
                let declaration = declaration(&theory, &statement, &name, body);
                self.library.conjectures.insert(key, Standing::Proved(self.library.entries.len()));
                self.library.add(
                    &theory,
                    statement,
                    Callee::New(name),
                    theory.member,
                    Some(declaration),
                );
                return Some(self.library.entries.len() - 1);
            } else if self.is_out_of_work() {
                break;
            }
            self.library.conjectures.insert(key.clone(), Standing::Failed(lemmas));
        }
        None
    }
}

fn declaration(theory: &Theory<'_>, statement: &Statement, name: &str, body: Body) -> Lemma {
    let program = theory.program;
    let variables = statement.variables.iter().filter_map(|variable| match variable.head() {
        Head::Variable(index) => Some(theory.variable(index)),
        _ => None,
    });
    let mut clauses: Vec<String> = statement
        .premises
        .iter()
        .map(|premise| format!("requires {}", theory.write(premise)))
        .collect();
    clauses.push(format!("ensures {}", theory.write(&statement.conclusion)));
    let explanation =
        format!("The proof gets stuck without this fact. {}", cases::approach(&body.steps));
    Lemma {
        name: name.to_owned(),
        is_static: program[program[theory.member].parent].is_type(),
        signature: declare::signature(program, theory.member, &variables.collect::<Vec<_>>()),
        clauses,
        has_automatic_induction: true,
        body,
        explanation: explanation.trim_end().to_owned(),
    }
}
