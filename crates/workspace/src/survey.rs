//! Finding out which members of a file fail, for a front end that repairs them one at a time.

use laurel_core::verify::{Scope, Verifier};
use laurel_syntax::FileId;

use crate::clock::Clock;
use crate::files::{TARGET, Workspace};
use crate::job::{FileError, Job, Step, ensure_resolved};

impl<V: Verifier, C: Clock> Job<'_, V, C> {
    /// The chosen members that Dafny does not prove, in source order.
    pub async fn failing_members(
        &mut self,
        workspace: &mut Workspace<'_>,
        target: FileId,
    ) -> Result<Vec<String>, FileError> {
        let mut view = self.open(workspace, target)?;
        self.observer.step(Step::Checking(&view.path()));
        let scope = Scope::Members(self.selection.names_in(view.snapshot(), TARGET));
        let report = self.check(&mut view.evidence, scope, &mut |_| {}).await?;
        ensure_resolved(&view, &report)?;
        let names = report.members.into_iter().map(|member| member.name);
        Ok(names.filter(|name| !view.evidence.is_proved(name)).collect())
    }
}
