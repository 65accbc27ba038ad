//! A search for hints inside another search, on a text that the user has not seen.

use laurel_syntax::Snapshot;

use super::confirm::{Confirmer, FirstRepair, VerifiedPatch};
use super::job::{Job, Settings};
use super::scheduler::{Reach, Search};
use super::session::{Session, Stop};
use super::state::SearchState;
use crate::examples::{Pool, Shelf};
use crate::propose::Proposer;
use crate::verify::Verifier;

/// Tries the likeliest hints on the member `name` of `snapshot`. Gives the repair, if it finds
/// one, and how many checks it made.
pub(super) async fn repair_within<V: Verifier>(
    outer: &Session<'_, V>,
    proposer: &dyn Proposer,
    snapshot: &Snapshot,
    name: &str,
    max_checks: usize,
) -> Result<(Option<VerifiedPatch>, usize), Stop> {
    let Some(member) = snapshot.find(name) else { return Ok((None, 0)) };
    let settings =
        Settings { max_checks, alternatives: 0, establish: false, ..outer.job.settings.clone() };
    let job = Job { snapshot, member: name, report: None, settings, ..outer.job.clone() };
    let shelf = Shelf::new(snapshot, |id| id != member && job.settings.own_file_examples);
    let pool = Pool::new(snapshot, &shelf, job.examples);
    // Its places and candidates would mean nothing to the user.
    let mut keep_quiet = |_| {};
    let session = Session::new(&job, member, pool, outer.verifier, &mut keep_quiet);

    let report = session.diagnose().await?;
    let first = FirstRepair::default();
    let confirmer = Confirmer::new(&session, &report, &first);
    let start = SearchState::new(&session, Vec::new(), &session.draft(&[]).finding(&report, name));
    let search = Search { reach: Reach::OpenCase, ..Search::new(&confirmer, proposer) };
    match search.run(&start).await {
        Ok(()) | Err(Stop::OutOfChecks) => Ok((confirmer.into_best_patch(), session.checks_made())),
        Err(failed) => Err(failed),
    }
}
