//! An error inside added text is a goal like any other: the search runs again, on the program with
//! the sketch in it, and the hints that it finds become steps of the sketch.

use std::collections::HashMap;

use laurel_syntax::ast::{ClauseKind, clauses_of};

use super::{Part, Workbench, body_of};
use crate::proof::{Step, read_lemmas, rows, walk};
use crate::repair::confirm::VerifiedPatch;
use crate::repair::scheduler::Search;
use crate::repair::session::Stop;
use crate::repair::subsearch::repair_within;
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
        let Search { session, proposer, .. } = self.search;
        let max_checks = MAX_CHECKS.min(session.checks_left());
        let (patch, checks) =
            repair_within(session, proposer, &self.patched(), name, max_checks).await?;
        session.spend(checks);
        Ok(patch)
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
