//! A sketch as the tree of goals that the page shows, and as a skeleton for the user to finish.

use super::layout::PartFinding;
use super::{Workbench, body_of};
use crate::event::{GoalKind, Outline, OutlineGoal};
use crate::proof::{Path, Step, StepKind, block_at, text_of};
use crate::verify::Verifier;

const OPEN_CASE: &str = "// This case is still open.";
const OPEN_STEP: &str = "// Dafny cannot prove the next line yet.";

impl<V: Verifier> Workbench<'_, '_, V> {
    pub(super) fn announce(&self) {
        let (session, sketch) = (self.search.session, &self.sketch);
        let mut goals = Vec::new();
        for (part, finding) in self.findings.iter().enumerate() {
            let (kind, text, explanation, body) = match part
                .checked_sub(1)
                .map(|index| &sketch.lemmas[index])
            {
                Some(lemma) => {
                    (GoalKind::Lemma, text_of(&lemma.statement()), &lemma.explanation, &lemma.body)
                }
                None => (
                    GoalKind::Member,
                    session.job.member.to_owned(),
                    &sketch.approach,
                    &sketch.body,
                ),
            };
            let (explanation, is_open) = (explanation.clone(), !finding.holds());
            goals.push(OutlineGoal { depth: 0, kind, text, explanation, is_open });
            add_steps(&body.steps, &[], finding, &mut goals);
        }

        let mut marked = sketch.clone();
        for (part, finding) in self.findings.iter().enumerate() {
            mark(&mut body_of(&mut marked, part).steps, finding);
        }
        // On a line that it shared with the user's text, a comment would swallow that.
        let has_skeleton = !self.holds() && self.place.slot.has_own_rows();
        let skeleton =
            if has_skeleton { self.lay_out(&marked).draft.insertions } else { Vec::new() };
        session.announce_outline(Outline { approach: sketch.approach.clone(), goals, skeleton });
    }
}

fn add_steps(
    steps: &[Step],
    within: &[usize],
    finding: &PartFinding,
    goals: &mut Vec<OutlineGoal>,
) {
    let is_open = |path: &Path| {
        !finding.holds()
            && finding.open.iter().chain(&finding.faulty).any(|open| open.starts_with(path))
    };
    let depth = within.len() / 2 + 1;
    for (index, step) in steps.iter().enumerate() {
        let path = [within, &[index]].concat();
        let mut explanation = step.explanation.clone();
        if let Some(text) = step.as_statement() {
            let (text, is_open) = (text.to_owned(), is_open(&path));
            goals.push(OutlineGoal { depth, kind: GoalKind::Step, text, explanation, is_open });
            continue;
        }
        for (which, branch) in step.branches.iter().enumerate() {
            let path = [&path[..], &[which]].concat();
            // The sentence is on the split as a whole, so it stands with the first case.
            let explanation = std::mem::take(&mut explanation);
            let (text, is_open) = (case_of(step, which), is_open(&path));
            goals.push(OutlineGoal { depth, kind: GoalKind::Case, text, explanation, is_open });
            add_steps(branch, &path, finding, goals);
        }
    }
}

fn case_of(step: &Step, which: usize) -> String {
    match &step.kind {
        StepKind::If { guard, .. } if which == 0 => guard.clone(),
        StepKind::If { denial, .. } => denial.clone().unwrap_or_else(|| "else".to_owned()),
        StepKind::Match { subject, patterns } => format!("{subject} == {}", patterns[which]),
        StepKind::Forall { domain, .. } => format!("forall {domain}"),
        StepKind::AssertBy(claim) | StepKind::Statement(claim) => claim.clone(),
    }
}

/// Puts a comment at the end of each open case, and before each step that fails.
fn mark(steps: &mut Vec<Step>, finding: &PartFinding) {
    if finding.holds() {
        return;
    }
    let whole = [Path::new()];
    let is_unplaced = finding.open.is_empty() && finding.faulty.is_empty();
    for path in if is_unplaced { &whole[..] } else { &finding.open } {
        if let Some(block) = block_at(steps, path)
            && block.last().and_then(Step::as_statement) != Some(OPEN_CASE)
        {
            block.push(Step::statement(OPEN_CASE, ""));
        }
    }
    for (index, within) in finding.faulty.iter().rev().filter_map(|path| path.split_last()) {
        if let Some(block) = block_at(steps, within) {
            block.insert(*index, Step::statement(OPEN_STEP, ""));
        }
    }
}
