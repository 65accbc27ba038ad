mod deriving;
mod jvm;
mod random;
mod searching;
mod verdicts;

use std::time::Duration;

use laurel_java::{Edits, MethodId, Project};
use laurel_java_proof::{Proof, Prover, Request};
use laurel_syntax::SourceFile;
use laurel_testing::SharedDafny;
use laurel_workspace::Clock;

/// Time stands still, so that no outcome depends on how busy the machine is.
struct Stopped;

impl Clock for Stopped {
    fn now(&self) -> Duration {
        Duration::ZERO
    }

    async fn sleep_until(&self, _: Duration) {
        std::future::pending().await
    }
}

fn project(name: &str, text: &str) -> Project {
    let project = Project::new(vec![SourceFile::new(name, text)]);
    assert_eq!(project.syntax_error(0), None);
    project
}

fn prover(verifier: &SharedDafny) -> Prover<'_, SharedDafny, Stopped> {
    Prover { verifier, clock: &Stopped, on_search: &|_| {} }
}

/// The proofs of the methods that have a contract, and the project with what was found for them.
async fn prove(project: &Project, searches: bool) -> (Vec<Proof>, Project) {
    let methods: Vec<MethodId> =
        project.methods_in(0).into_iter().filter(|id| project.has_contract(*id)).collect();
    let searched = if searches { &methods[..] } else { &[] };
    let (request, mut edits) =
        (Request { project, methods: &methods, searched, end: None }, Edits::default());
    let proofs = prover(&SharedDafny::best()).prove(&request, &mut edits).await.unwrap();
    (proofs, project.edited(&edits))
}
