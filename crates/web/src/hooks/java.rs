//! The Java workspace and the searches on it. Like the `Bench`, it lives above the views.

use std::rc::Rc;

use yew::prelude::*;

use super::question::{Inquiry, use_question};
use crate::state::workspace::{Program, Workspace};
use crate::worker::protocol::{Endpoint, JavaTask, JavaTools};

#[derive(Clone)]
pub(crate) struct JavaBench {
    pub(crate) workspace: UseReducerHandle<Workspace>,
    /// Changes whenever another workspace is opened.
    pub(crate) generation: u32,
    pub(crate) proofs: Inquiry<Rc<Program>, Endpoint>,
    pub(crate) proposal: Inquiry<Rc<Program>, JavaTools>,
}

/// As with the `Bench`, comparing would save nothing.
impl PartialEq for JavaBench {
    fn eq(&self, _: &Self) -> bool {
        false
    }
}

#[hook]
pub(crate) fn use_java_bench(
    workspace: &UseReducerHandle<Workspace>,
    generation: u32,
) -> JavaBench {
    let program = &workspace.program;
    let proofs = use_question(program.clone(), |(program, dafny)| JavaTask::Prove(program, dafny));
    let proposal =
        use_question(program.clone(), |(program, tools)| JavaTask::Annotate(program, tools));
    JavaBench { workspace: workspace.clone(), generation, proofs, proposal }
}
