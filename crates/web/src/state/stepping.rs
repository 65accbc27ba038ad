//! A failing run that the user is stepping through.

use std::rc::Rc;

use laurel_core::cause::{FailingRun, RunStep};

use super::run::Run;
use super::workspace::Program;

#[derive(Clone)]
pub(crate) struct Stepping {
    /// The exact program that was run.
    pub(crate) program: Rc<Program>,
    /// The index of the file that the steps' lines are in.
    pub(crate) file: usize,
    pub(crate) run: Rc<FailingRun>,
    /// Whether Dafny, in this page's own search, confirmed the cause that the run shows.
    pub(crate) is_confirmed: bool,
    pub(crate) position: usize,
}

impl Stepping {
    /// At the start of the run that a search's cause speaks of, if it speaks of one.
    pub(crate) fn of_cause(search: &Run) -> Option<Self> {
        let trace = search.trace();
        let run = trace.cause()?.run.as_ref().filter(|run| !run.steps.is_empty())?;
        Some(Self {
            program: search.program().clone(),
            file: trace.diagnosis.as_ref()?.member.location.file,
            run: Rc::new(run.clone()),
            is_confirmed: !search.is_recorded(),
            position: 0,
        })
    }

    pub(crate) fn step(&self) -> Option<&RunStep> {
        self.run.steps.get(self.position)
    }

    /// Whether a variable has this value only since the step before.
    pub(crate) fn is_new(&self, variable: &(String, String)) -> bool {
        let before = self.position.checked_sub(1).and_then(|index| self.run.steps.get(index));
        before.is_some_and(|step| !step.variables.contains(variable))
    }
}
