//! Removing the needless hints of one file.

use laurel_core::trim::{Outcome, Reach, trim};
use laurel_core::verify::{Scope, Verifier};
use laurel_syntax::{FileId, Location};
use serde::Serialize;

use crate::clock::Clock;
use crate::files::{Part, TARGET, Workspace};
use crate::job::{FileError, Job, Step, ensure_resolved};

/// What became of a file. It is also the format of `laurel trim --json`.
#[derive(Debug, Default, Serialize)]
pub struct FileOutcome {
    /// The members that do not verify.
    pub unproved: Vec<String>,
    pub members: Vec<TrimmedMember>,
}

#[derive(Debug, Serialize)]
pub struct TrimmedMember {
    pub name: String,
    /// The lines of the hints that went, in the file as it was read.
    pub removed: Vec<usize>,
    pub resources_before: Option<u64>,
    pub resources_after: Option<u64>,
}

impl<V: Verifier, C: Clock> Job<'_, V, C> {
    pub async fn trim_file(
        &mut self,
        workspace: &mut Workspace<'_>,
        target: FileId,
        reach: Reach,
        outcome: &mut FileOutcome,
    ) -> Result<(), FileError> {
        let refined = workspace.refined_members(target);
        let mut view = self.open(workspace, target)?;
        self.observer.step(Step::Checking(&view.path()));
        let scope = Scope::Members(self.selection.names_in(view.snapshot(), TARGET));
        let report = self.check(&mut view.evidence, scope, &mut |_| {}).await?;
        ensure_resolved(&view, &report)?;
        let (proved, failing): (Vec<String>, Vec<String>) = report
            .members
            .into_iter()
            .map(|member| member.name)
            .partition(|name| view.evidence.is_proved(name));
        outcome.unproved = failing;
        view.claim(proved.clone());

        for name in proved {
            let has_body =
                view.snapshot().find(&name).is_some_and(|id| view.snapshot().body(id).is_some());
            // A refinement may name the assertions of what it refines, with `assert ...;`.
            if !has_body || refined.contains(&name) {
                continue;
            }
            self.observer.step(Step::Working(&name));
            match trim(self.verifier, view.snapshot(), &name, &self.options, reach).await? {
                Outcome::Trimmed(trimmed) => {
                    let line = |&span| view.place(Location { file: TARGET, span }).line;
                    let removed = trimmed.removed().iter().map(line).collect();
                    let snapshot =
                        view.snapshot().edited(trimmed.edit()).expect("it was made on this text");
                    view.apply(&name, Part::Proof, trimmed.edit(), self.no_evidence(&snapshot));
                    let (resources_before, resources_after) = trimmed.effort().unzip();
                    outcome.members.push(TrimmedMember {
                        name,
                        removed,
                        resources_before,
                        resources_after,
                    });
                }
                Outcome::NotProved => outcome.unproved.push(name),
                Outcome::Unchanged => {}
            }
        }
        Ok(())
    }
}

impl Workspace<'_> {
    /// The members of a file that another declaration, in any file, refines.
    fn refined_members(&self, file: FileId) -> Vec<String> {
        let all = &self.current;
        let bases = all.decls().flat_map(|(id, _)| all.refined(id));
        bases.filter(|&base| all[base].file == file).map(|base| all[base].name.clone()).collect()
    }
}
