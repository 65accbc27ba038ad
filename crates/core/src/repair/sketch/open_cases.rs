//! An error inside added text is a goal like any other: the search runs again, on the program with
//! the sketch in it, and the hints that it finds become steps of the sketch.

use std::collections::HashMap;

use laurel_syntax::ast::{ClauseKind, clauses_of};

use super::{Part, Workbench, body_of};
use crate::examples::{Pool, Shelf};
use crate::proof::{Step, read_lemmas, rows, walk};
use crate::repair::confirm::{Confirmer, FirstRepair, VerifiedPatch};
use crate::repair::job::{Job, Settings};
use crate::repair::scheduler::{Reach, Search};
use crate::repair::session::{Session, Stop};
use crate::repair::state::SearchState;
use crate::verify::Verifier;

/// The checks that the open cases of one part may take.
const MAX_CHECKS: usize = 24;

impl<V: Verifier> Workbench<'_, '_, V> {
    /// Returns whether the part is now proved.
    pub(super) async fn search_part(&mut self, part: Part) -> Result<bool, Stop> {
        let name = self.name_of(&self.sketch, part);
        let Some(patch) = self.repair_in_sketch(&name).await? else { return Ok(false) };
        let patched = patch.evidence().snapshot();
        let Some(id) = patched.find(&name) else { return Ok(false) };
        let lemmas = read_lemmas(&patched.text(id)[patched[id].item.span]);
        let Some(mut body) = lemmas.and_then(|mut all| all.pop()).map(|lemma| lemma.body) else {
            return Ok(false);
        };
        let session = self.search.session;
        let own_clauses =
            session.program[session.member].callable().map_or(&[][..], |own| &own.clauses);
        if part == 0 && clauses_of(own_clauses, ClauseKind::Decreases).next().is_some() {
            body.measure = None;
        }

        let old = body_of(&mut self.sketch, part);
        let mut sentences: HashMap<String, String> = HashMap::new();
        for (_, step) in walk(&old.steps) {
            sentences.insert(first_row(step), step.explanation.clone());
        }
        for hint in &patch.repair().hints {
            sentences.insert(hint.proposal.text.clone(), hint.proposal.explanation.clone());
        }
        explain(&mut body.steps, &sentences);
        *old = body;
        Ok(true)
    }

    async fn repair_in_sketch(&self, name: &str) -> Result<Option<VerifiedPatch>, Stop> {
        let outer = self.search.session;
        let snapshot = self.patched();
        let Some(member) = snapshot.find(name) else { return Ok(None) };
        let max_checks = MAX_CHECKS.min(outer.checks_left());
        let settings = Settings {
            max_checks,
            alternatives: 0,
            establish: false,
            ..outer.job.settings.clone()
        };
        let job =
            Job { snapshot: &snapshot, member: name, report: None, settings, ..outer.job.clone() };
        let shelf = Shelf::new(&snapshot, |id| id != member && job.settings.own_file_examples);
        let pool = Pool::new(&snapshot, &shelf, job.examples);
        // Its places and candidates are in a text that the user has not seen.
        let mut keep_quiet = |_| {};
        let session = Session::new(&job, member, pool, outer.verifier, &mut keep_quiet);

        let report = session.diagnose().await?;
        let first = FirstRepair::default();
        let confirmer = Confirmer::new(&session, &report, &first);
        let start =
            SearchState::new(&session, Vec::new(), &session.draft(&[]).finding(&report, name));
        let search =
            Search { reach: Reach::OpenCase, ..Search::new(&confirmer, self.search.proposer) };
        let searched = search.run(&start).await;
        outer.spend(max_checks - session.checks_left());
        match searched {
            Ok(()) | Err(Stop::OutOfChecks) => Ok(confirmer.into_best_patch()),
            Err(failed) => Err(failed),
        }
    }
}

fn first_row(step: &Step) -> String {
    rows(std::slice::from_ref(step)).swap_remove(0).text
}

fn explain(steps: &mut [Step], sentences: &HashMap<String, String>) {
    for step in steps {
        step.explanation = sentences.get(&first_row(step)).cloned().unwrap_or_default();
        for branch in &mut step.branches {
            explain(branch, sentences);
        }
    }
}
