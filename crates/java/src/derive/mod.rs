//! Exact contracts for methods that compute with integers, booleans, strings and arrays.
//!
//! The body is run on symbols. What it needs so as not to fault is the precondition, and the values
//! that it ends with are the postcondition. A loop is replaced by a summary, which is its invariant
//! too. Nothing here is trusted: what comes out is a candidate, for Dafny to prove as JML.
//!
//! | Module | Job |
//! |---|---|
//! | `term`, `make`, `polynomial` | symbolic values |
//! | `decide`, `simplify` | what the facts settle, and so need not be said |
//! | `state`, `run`, `values`, `arrays`, `calls` | running code |
//! | `loops`, `counter`, `recurrences`, `counted` | the summary of a loop that has a counter |
//! | `bounds`, `mirror` | model methods for any other loop |
//! | `clauses`, `picks`, `print`, `write` | the JML |

mod arrays;
mod bounds;
mod calls;
mod clauses;
mod counted;
mod counter;
mod decide;
mod loops;
mod make;
mod mirror;
mod picks;
mod polynomial;
mod print;
mod recurrences;
mod run;
mod simplify;
mod state;
mod term;
mod values;
mod write;

use self::run::Run;
use self::state::{Array, State};
use self::term::{Role, Symbol};
use crate::edits::Edits;
use crate::project::{MethodId, Project};

/// A contract that has not been proved, with all that its proof should need.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Derived {
    /// Its `requires` and `ensures` clauses.
    pub clauses: Vec<String>,
    /// The lines that declare the model methods which those call.
    models: Vec<String>,
    /// By where each loop begins.
    loops: Vec<(usize, Vec<String>)>,
}

/// From the contract that says most and asks least, to those that are easier to prove.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    Exact,
    /// A search must not overflow even in the passes that it does not reach, and a product is
    /// bounded in every pass, not just in the last.
    WholeRange,
    /// Nor may an array that is changed be another parameter too.
    Unshared,
    /// Every loop gets model methods.
    Mirrored,
}

impl Derived {
    pub fn write(&self, project: &Project, id: MethodId, edits: &mut Edits) {
        edits.add_contract(project, id, &[self.models.clone(), self.clauses.clone()].concat());
        for (start, clauses) in &self.loops {
            edits.add_to_loop(id.file(), *start, clauses);
        }
    }
}

impl Project {
    /// Different contracts for a method, the best first. Each is worked out when it is asked for.
    pub fn derive(&self, id: MethodId) -> impl Iterator<Item = Derived> {
        let arrays = self.method(id).parameters.iter().filter(|own| own.ty.dimensions > 0).count();
        let has_a_loop = self.body_tokens(id).iter().any(|word| matches!(*word, "for" | "while"));
        let may_differ = move |style: &Style| match style {
            Style::Exact => true,
            Style::WholeRange | Style::Mirrored => has_a_loop,
            Style::Unshared => arrays > 1,
        };
        let styles = [Style::Exact, Style::WholeRange, Style::Unshared, Style::Mirrored];
        let mut seen = Vec::new();
        let is_new = move |derived: &Derived| {
            let is_new = !seen.contains(derived);
            seen.push(derived.clone());
            is_new
        };
        styles
            .into_iter()
            .filter(may_differ)
            .filter_map(move |style| self.derive_in(id, style))
            .filter(is_new)
    }

    fn derive_in(&self, id: MethodId, style: Style) -> Option<Derived> {
        let (mut state, mut arguments) = (State::default(), Vec::new());
        for (parameter, ty) in self.method(id).parameters.iter().zip(self.plain_parameters(id)?) {
            let symbol = Symbol::new(Role::Entry, &parameter.name, &ty).term();
            state.arrays.extend(Array::given(&symbol).map(|array| (symbol.clone(), array)));
            arguments.push((symbol, ty));
        }
        let mut run = Run::new(self, style);
        let end = run.whole_body(id, &arguments, state.clone())?;
        write::contract(&run, id, &state, &end)
    }
}
