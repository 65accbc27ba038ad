//! What each [`JavaTask`] does. Only the module for Java holds this code.

mod proofs;
mod proposal;
mod review;

use gloo_timers::future::TimeoutFuture;
use laurel_core::verify::VerifierError;
use laurel_java::{Cases, MethodId, Project};

use super::protocol::{JavaTask, NO_CLAUSE, Update};

/// Long enough to hear that a keystroke which is already queued has cancelled the review.
const REVIEW_PAUSE_MS: u32 = 20;

pub(crate) async fn perform(task: JavaTask, send: &dyn Fn(Update)) -> Result<(), VerifierError> {
    let tell = &|words| send(Update::Progress(words));
    send(match task {
        JavaTask::Review(program) => {
            TimeoutFuture::new(REVIEW_PAUSE_MS).await;
            Update::Reviewed(review::review(&Project::new(program.files.clone())))
        }
        JavaTask::Annotate(program, tools) => {
            let project = Project::new(program.files.clone());
            Update::Reported(proposal::propose(&project, &tools, tell).await?)
        }
        JavaTask::Prove(program, endpoint) => {
            let project = Project::new(program.files.clone());
            Update::Reported(proofs::prove_contracts(&project, &endpoint, tell).await?)
        }
        JavaTask::Translate(program, method, reference) => {
            let (project, reference) =
                (Project::new(program.files.clone()), Cases::read(&reference));
            let translation = match methods(&project).get(method) {
                _ if reference.is_empty() => Err(NO_CLAUSE.to_owned()),
                Some(&id) => project.translate(id, &project.cases(id), &reference),
                None => Err("There is no such method.".to_owned()),
            };
            Update::Translated(translation.map_err(VerifierError::Refused)?.into())
        }
    });
    Ok(())
}

/// Those of every file that can be read, in order.
fn methods(project: &Project) -> Vec<MethodId> {
    let files = (0..project.files().len()).filter(|&file| project.syntax_error(file).is_none());
    files.flat_map(|file| project.methods_in(file)).collect()
}
