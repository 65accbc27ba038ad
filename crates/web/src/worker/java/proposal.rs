//! Contracts for the methods that have none, by the same steps as `laurel contracts` takes.

use laurel_core::verify::VerifierError;
use laurel_java::{Annotation, Annotator, MethodId, Project, Verdict};
use laurel_java_proof::{Draft, Proof, Prover};

use super::proofs::{Stopwatch, in_words, prove};
use crate::worker::protocol::{JavaMethod, JavaReport, JavaTools};
use crate::worker::proxy::ProxyModel;

pub(super) async fn propose(
    project: &Project,
    JavaTools { dafny, model }: &JavaTools,
    tell: &dyn Fn(String),
) -> Result<JavaReport, VerifierError> {
    let mut bare = super::methods(project);
    bare.retain(|id| !project.outline(*id).is_specified);
    let model =
        model.as_ref().map(|(endpoint, access)| ProxyModel { endpoint, access: access.clone() });

    let mut draft = Draft::new(project);
    // A model is asked about every method, so then the engine takes none of them away.
    if let (Some(verifier), None) = (dafny, &model) {
        let on_search = &|title: &str| tell(format!("Looking for a contract for `{title}`."));
        let prover = Prover { verifier, clock: &Stopwatch::start(), on_search };
        prover.propose(&mut draft, &bare, None).await?;
    }
    let (annotated, annotations) = annotate_the_rest(&draft, &bare, model, tell).await;

    // The labels come from checking the text that has every new contract in it.
    let with_clauses = annotations.iter().filter(|(_, added)| !added.clauses.is_empty());
    let new: Vec<MethodId> = with_clauses.map(|(id, _)| *id).collect();
    let searched: Vec<MethodId> = draft.contracts.keys().copied().collect();
    let (proofs, mut report) = match dafny {
        Some(endpoint) => prove(&annotated, &new, &searched, endpoint, tell).await?,
        None => {
            (Vec::new(), JavaReport { files: annotated.files().to_vec(), ..Default::default() })
        }
    };
    let mut silent = Vec::new();
    for (id, added) in annotations {
        let failure = added.model_failure.iter().map(|why| format!("The model failed. {why}"));
        report.troubles.extend(failure);
        let method = labelled(&annotated, id, added, proofs.iter().find(|proof| proof.id == id));
        if !(method.clauses.is_empty() && method.notes.is_empty()) {
            report.methods.push(method);
        } else if annotated.outline(id).has_body {
            silent.push(method.name);
        }
    }
    if let Some((first, others)) = silent.split_first() {
        let more =
            if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
        report.troubles.push(format!("Nothing was found to say of `{first}`{more}."));
    }
    Ok(report)
}

/// The methods that the engine left get the generator's clauses, and the model's until it fails.
async fn annotate_the_rest(
    draft: &Draft,
    methods: &[MethodId],
    mut model: Option<ProxyModel<'_>>,
    tell: &dyn Fn(String),
) -> (Project, Vec<(MethodId, Annotation)>) {
    let (mut annotator, mut annotations) = (Annotator::new(&draft.project, true), Vec::new());
    for (position, &id) in methods.iter().enumerate() {
        tell(format!("Reading method {} of {}.", position + 1, methods.len()));
        let added = match draft.contracts.get(&id).cloned() {
            Some(clauses) => Annotation { clauses, ..Annotation::default() },
            None => annotator.annotate(id, model.as_ref()).await,
        };
        if added.model_failure.is_some() {
            model = None;
        }
        annotations.push((id, added));
    }
    (draft.project.edited(&annotator.edits), annotations)
}

fn labelled(
    annotated: &Project,
    id: MethodId,
    Annotation { mut clauses, nullable, offered, .. }: Annotation,
    proof: Option<&Proof>,
) -> JavaMethod {
    clauses.extend(nullable.iter().map(|name| format!("// nullable: {name}")));
    let checked = proof.map(|proof| in_words(annotated, proof));
    let is_proved = checked.as_ref().is_some_and(|checked| checked.is_proved);
    let verdict = match proof {
        _ if is_proved => "Proved",
        Some(proof) if proof.holds() => "Conditional",
        _ if clauses.is_empty() => "No contract",
        _ => "Well formed, not proved",
    };
    // The notes' places are in the annotated text, which the editor does not have.
    let reasons = checked.into_iter().flat_map(|checked| checked.notes).map(|(_, words)| words);
    let flawed = offered.iter().filter(|offer| offer.verdict != Verdict::Ok);
    let notes = reasons.chain(flawed.map(|offer| offer.describe_offer()));
    JavaMethod {
        name: annotated.title(id),
        verdict: verdict.to_owned(),
        is_proved,
        clauses,
        notes: notes.map(|words| (None, words)).collect(),
    }
}
