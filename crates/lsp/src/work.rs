//! A job on one file, up to the final check of its change.

use std::time::Duration;

use anyhow::Result;
use laurel_core::repair::Settings;
use laurel_project::{Hunk, hunks};
use laurel_proxy::dafny::Checker;
use laurel_proxy::model;
use laurel_syntax::FileId;
use laurel_synth::Synthesiser;
use laurel_terminal::clock::Stopwatch;
use laurel_workspace::fix::{FileOutcome, Search};
use laurel_workspace::{Job, Workspace};

use crate::document::Finding;

/// How long a repair waits for the check of what its proof uses. After that it is offered as
/// conditional on whatever is left.
const ESTABLISHING: Duration = Duration::from_secs(10);

/// A job, with the file that it is to work on.
pub(crate) struct Work<'a> {
    pub(crate) job: Job<'a, Checker, Stopwatch>,
    pub(crate) workspace: Workspace<'a>,
    pub(crate) target: FileId,
}

impl Work<'_> {
    pub(crate) async fn repair(
        mut self,
        member: &str,
        model: Option<&model::Client>,
    ) -> Result<Finding> {
        let search = Search { proposer: &Synthesiser, model, settings: &Settings::default };
        let mut file = FileOutcome { path: "the file".to_owned(), ..FileOutcome::default() };
        self.job.repair_file(&mut self.workspace, self.target, &search, &mut file).await?;
        if let Some(problem) = file.problems.last() {
            anyhow::bail!("{}", problem.message);
        }
        let (repair, withheld) = match self.checked_change().await? {
            Ok(repair) => (repair, None),
            Err(why) => (Vec::new(), Some(why)),
        };
        if !repair.is_empty() {
            let Job { verifier, options, selection, has_more_files, observer, .. } = self.job;
            let (clock, limit) = (&Stopwatch::start(), Some(ESTABLISHING));
            let mut job =
                Job { verifier, clock, limit, options, selection, has_more_files, observer };
            job.establish_repairs(&mut self.workspace, self.target, &mut file).await?;
        }
        let outcome = file.members.into_iter().find(|outcome| outcome.name == member);
        Ok(Finding { outcome, repair, withheld, asked_model: model.is_some() })
    }

    /// Ends the job. Gives the change to the target, or else why it failed the final check.
    pub(crate) async fn checked_change(&mut self) -> Result<Result<Vec<Hunk>, String>> {
        let changes = self.job.final_check(&self.workspace).await?;
        let own = changes.into_iter().find(|change| change.file == self.target);
        Ok(match own.map(|change| change.verdict) {
            None => Ok(Vec::new()),
            Some(Ok(checked)) => Ok(hunks(checked.old_text(), checked.new_text())),
            Some(Err(why)) => Err(why.to_string()),
        })
    }
}
