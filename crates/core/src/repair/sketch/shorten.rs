//! Takes out of a proof whatever Dafny can do without. The parts are judged apart, so one probe
//! tries a cut in each of them.

use std::collections::VecDeque;

use laurel_syntax::ast::StmtKind;
use laurel_syntax::{Pattern, parse_statement};

use super::{LARGER_BUDGET, Part, Workbench, body_of, remove_step};
use crate::proof::{Body, Path, Step, StepKind, block_at, mentions, retain_steps, walk};
use crate::repair::session::Stop;
use crate::verify::Verifier;

/// What is still untried after so many probes stays in the proof.
const MAX_PROBES: usize = 20;
/// The same after so many on which the solver gives up, which take far longer than the others.
const MAX_TIME_OUTS: usize = 6;

enum Cut {
    Everything,
    /// All assertions, which are mostly there in case the solver needs them.
    Assertions,
    /// All recursive calls, which Dafny's automatic induction may stand in for.
    RecursiveCalls,
    /// Stands for a cut at each step that is left after those.
    EachStep,
    Step(Path),
    /// An `if` that has one branch with steps gives way to those.
    Guard(Path),
    Measure,
}

impl<V: Verifier> Workbench<'_, '_, V> {
    pub(super) async fn shorten(&mut self) -> Result<(), Stop> {
        let all = || [Cut::Everything, Cut::Assertions, Cut::RecursiveCalls, Cut::EachStep].into();
        let mut untried: Vec<VecDeque<Cut>> = self.parts().iter().map(|_| all()).collect();
        // The member is known to fail with no steps.
        untried[0].pop_front();
        let mut time_outs = 0;
        for _ in 0..MAX_PROBES {
            let mut needed = self.sketch.clone();
            needed.drop_unused_lemmas();
            let (mut shorter, mut changed) = (self.sketch.clone(), Vec::new());
            for part in self.parts() {
                let is_needed = part == 0
                    || needed
                        .lemmas
                        .iter()
                        .any(|lemma| lemma.name == shorter.lemmas[part - 1].name);
                let name = self.own_name(part);
                if is_needed && next_cut(body_of(&mut shorter, part), &name, &mut untried[part]) {
                    changed.push(part);
                }
            }
            // One check is kept for the confirmation.
            if changed.is_empty()
                || time_outs >= MAX_TIME_OUTS
                || self.search.session.checks_left() <= 1
            {
                break;
            }
            let findings = self.probe(&shorter, &changed).await?;
            if findings.iter().any(|finding| finding.gave_up) {
                time_outs += if self.budget == LARGER_BUDGET { MAX_TIME_OUTS / 2 } else { 1 };
            }
            for (&part, finding) in changed.iter().zip(findings) {
                if finding.holds() && (self.findings[part].leaves_errors || !finding.leaves_errors)
                {
                    self.adopt(&shorter, part);
                }
            }
        }
        self.sketch.drop_unused_lemmas();
        self.findings.truncate(self.sketch.lemmas.len() + 1);
        Ok(())
    }

    fn own_name(&self, part: Part) -> String {
        self.name_of(&self.sketch, part).rsplit('.').next().unwrap_or_default().to_owned()
    }
}

/// Makes the next cut that changes anything. Returns whether there was one.
fn next_cut(body: &mut Body, name: &str, untried: &mut VecDeque<Cut>) -> bool {
    while let Some(cut) = untried.pop_front() {
        let before = body.clone();

        match cut {
            Cut::Everything => *body = Body::default(),
            Cut::Assertions => remove_statements(body, "assert "),
            Cut::RecursiveCalls => remove_statements(body, &format!("{name}(")),
            Cut::EachStep => {
                // From the end, so that each cut leaves the paths of those to come as they are.
                for (path, _) in walk(&body.steps).into_iter().rev() {
                    untried.extend([Cut::Step(path.clone()), Cut::Guard(path)]);
                }
                untried.push_back(Cut::Measure);
            }
            Cut::Step(path) => remove_unless_needed(body, &path),
            Cut::Guard(path) => remove_guard(body, &path),
            Cut::Measure => body.measure = None,
        }
        if *body != before {
            return true;
        }
    }
    false
}

fn remove_statements(body: &mut Body, start: &str) {
    retain_steps(&mut body.steps, &|step| {
        step.as_statement().is_none_or(|text| !text.starts_with(start))
    });
}

/// A step whose branches have steps is needed for those, and a variable for the steps that name it.
/// Without it the program would not resolve, which would spoil the probe for every other part.
fn remove_unless_needed(body: &mut Body, path: &Path) {
    let steps = walk(&body.steps);
    let Some((_, step)) = steps.iter().find(|(at, _)| at == path) else { return };
    if step.branches.iter().any(|branch| !branch.is_empty()) {
        return;
    }
    let mut shorter = body.clone();
    remove_step(&mut shorter, path);
    if declared_by(step).iter().all(|name| !mentions(&shorter.steps, name)) {
        *body = shorter;
    }
}

fn declared_by(step: &Step) -> Vec<String> {
    match step.as_statement().and_then(|text| parse_statement(text).ok()).map(|parsed| parsed.kind)
    {
        Some(StmtKind::Var { patterns, .. }) => patterns
            .iter()
            .flat_map(Pattern::variables)
            .map(|variable| variable.name.clone())
            .collect(),
        _ => Vec::new(),
    }
}

fn remove_guard(body: &mut Body, path: &Path) {
    let Some((&index, within)) = path.split_last() else { return };
    let Some(block) = block_at(&mut body.steps, within) else { return };
    let Some(Step { kind: StepKind::If { guard, .. }, branches, .. }) = block.get(index) else {
        return;
    };
    let has_one_branch = branches.iter().filter(|branch| !branch.is_empty()).count() == 1;
    let declares =
        guard.contains(":|") || branches.iter().flatten().any(|step| !declared_by(step).is_empty());
    if has_one_branch && !declares {
        let inner = branches.concat();
        block.splice(index..=index, inner);
    }
}
