//! What each [`JavaTask`] does. Only the module for Java holds this code.

use laurel_core::source::SourceFile;
use laurel_core::verify::VerifierError;
use laurel_java::{Annotator, Cases, Project};

use super::protocol::{JavaTask, Review, Update};
use super::proxy::ProxyModel;

pub(crate) async fn perform(task: JavaTask, send: &dyn Fn(Update)) -> Result<(), VerifierError> {
    let open = |text: &str| Project::new(vec![SourceFile::new("", text)]);
    send(match task {
        JavaTask::Review(text) => {
            let project = open(&text);
            let (findings, fixes) = project.review();
            Update::Reviewed(Review {
                problem: project.syntax_error(0).map(|(line, why)| format!("Line {line}: {why}")),
                methods: project.methods_in(0).into_iter().map(|id| project.outline(id)).collect(),
                findings,
                fixed: fixes.apply(&project).swap_remove(0).text,
            })
        }
        JavaTask::Annotate(text, model) => {
            let project = open(&text);
            let model = model
                .as_ref()
                .map(|(endpoint, access)| ProxyModel { endpoint, access: access.clone() });
            let (mut annotator, mut all, mut has_failed) =
                (Annotator::new(&project, true), Vec::new(), false);
            for id in
                project.methods_in(0).into_iter().filter(|id| !project.outline(*id).is_specified)
            {
                let annotation =
                    annotator.annotate(id, model.as_ref().filter(|_| !has_failed)).await;
                has_failed |= annotation.model_failure.is_some();
                all.push((project.title(id), annotation));
            }
            Update::Annotated(all, annotator.edits.apply(&project).swap_remove(0).text)
        }
        JavaTask::Prove(text, endpoint) => {
            super::java_proofs::prove(&open(&text), &endpoint).await?
        }
        JavaTask::Translate(text, method, reference) => {
            let (project, reference) = (open(&text), Cases::read(&reference));
            let translation = match project.methods_in(0).get(method) {
                _ if reference.is_empty() => Err(super::protocol::NO_CLAUSE.to_owned()),
                Some(&id) => project.translate(id, &project.cases(id), &reference),
                None => Err("There is no such method.".to_owned()),
            };
            Update::Translated(translation.map_err(VerifierError::Refused)?.into())
        }
    });
    Ok(())
}
