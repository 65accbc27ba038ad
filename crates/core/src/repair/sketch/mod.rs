//! Takes a sketch to a proof that someone would commit: has Dafny probe it, mends what is cheap to
//! mend, searches its open cases as goals of their own, shortens it, and puts it to the gate.

mod admit;
mod layout;
mod open_cases;
mod outline;
mod shorten;

use std::rc::Rc;

use laurel_syntax::ast::CallableKind;

use self::layout::PartFinding;
use super::scheduler::{Progress, Search};
use super::session::{Session, Stop};
use super::state::SearchState;
use crate::event::{Judgement, Proposal};
use crate::place::{Place, Slot};
use crate::proof::{Body, Path, Sketch, block_at, rows, text_of};
use crate::propose::ProofKind;
use crate::verify::{Budget, Verifier};

/// How many times a sketch is probed before its failures are taken as they are.
const MAX_MENDINGS: usize = 3;

/// What a probe may spend on a sketch that has been worked out, once the usual budget was too little.
const LARGER_BUDGET: Budget = Budget::of_probe(12_000_000, 20);

/// A sketch in its place, and what Dafny last said of it.
pub(super) struct Workbench<'a, 's, V> {
    search: Search<'a, 's, V>,
    state: Rc<SearchState>,
    place: Place,
    sketch: Sketch,
    /// One for each [`Part`].
    findings: Vec<PartFinding>,
    /// What each probe may spend.
    budget: Budget,
}

/// The member's own steps are part 0, and the new lemmas follow. Dafny judges each part alone.
type Part = usize;

pub(super) enum Tried {
    /// The probes found nothing wrong, and this came of the confirmation.
    Confirmed(Progress),
    HasOpenCases,
    /// It is not well formed, or fails in a way that no hint in a case is looked for to mend.
    Useless,
}

/// Whether the member is a lemma with nothing in its body, not even a hint from this search.
pub(super) fn has_no_proof<V>(session: &Session<'_, V>, state: &SearchState) -> bool {
    let Some(callable) = session.program[session.member].callable() else { return false };
    callable.kind == CallableKind::Lemma
        && callable.body.as_ref().is_some_and(|body| body.statements.is_empty())
        && state.hints.is_empty()
}

impl<'a, 's, V: Verifier> Workbench<'a, 's, V> {
    pub(super) fn new(
        search: Search<'a, 's, V>,
        state: Rc<SearchState>,
        place: &Place,
        sketch: Sketch,
    ) -> Self {
        let text = search.session.program.text(search.session.member);
        let place = match sketch.before {
            Some(offset) => Place {
                slot: Slot::before(text, offset),
                reason: "Here the variables still have the values that the proof speaks of.".into(),
            },
            None => place.clone(),
        };
        let budget = search.session.probe_settings.budget();
        Self { search, state, place, sketch, findings: Vec::new(), budget }
    }

    pub(super) async fn try_as_it_is(&mut self, kind: ProofKind) -> Result<Tried, Stop> {
        if let Err(refusal) = self.admit() {
            self.report_failure(Judgement::Refused(refusal.to_string()));
            return Ok(Tried::Useless);
        }
        self.findings = self.probe(&self.sketch, &self.parts()).await?;
        for _ in 0..MAX_MENDINGS {
            if self.holds() || !self.mend().await? {
                break;
            }
        }
        let mut too_hard = self.parts();
        too_hard.retain(|&part| self.findings[part].gave_up);
        let can_spend_more =
            self.budget.resources.is_some() && self.budget.resources < LARGER_BUDGET.resources;
        if kind == ProofKind::Plan && can_spend_more && !too_hard.is_empty() {
            self.budget = LARGER_BUDGET;
            for (&part, finding) in too_hard.iter().zip(self.probe(&self.sketch, &too_hard).await?)
            {
                self.findings[part] = finding;
            }
        }
        if self.holds() {
            return Ok(Tried::Confirmed(self.finish().await?));
        }
        let why = self.findings.iter().find_map(|finding| finding.failure.clone());
        self.report_failure(Judgement::Failed(why.unwrap_or_default()));
        let can_be_searched = self.findings.iter().all(|finding| finding.resolves)
            && (self.findings[0].holds() || has_no_proof(self.search.session, &self.state));
        if !can_be_searched {
            return Ok(Tried::Useless);
        }
        // The first sketch is the likeliest, so that is the one to leave the user with.
        if !self.search.session.has_outline() {
            self.announce();
        }
        Ok(Tried::HasOpenCases)
    }

    /// Looks for hints in each part that fails.
    pub(super) async fn close_open_cases(&mut self) -> Result<Progress, Stop> {
        for part in self.parts().into_iter().rev() {
            if self.findings[part].holds() {
                continue;
            }
            if !self.search_part(part).await? {
                return Ok(Progress::Unfinished);
            }
            self.findings[part] = PartFinding::HOLDS;
        }
        self.finish().await
    }

    async fn finish(&mut self) -> Result<Progress, Stop> {
        self.announce();
        self.shorten().await?;
        let attempts = match self.admit() {
            Ok(admitted) => self.propose(admitted),
            Err(refusal) => {
                self.report_failure(Judgement::Refused(refusal.to_string()));
                return Ok(Progress::Unfinished);
            }
        };
        self.announce();
        self.search.try_hints(&self.state, &attempts).await
    }

    /// Takes out the statements that Dafny objects to, and switches off the automatic induction of a
    /// lemma on which the solver gives up. Returns whether that changed a part for the better.
    async fn mend(&mut self) -> Result<bool, Stop> {
        let resolves = self.findings.iter().all(|finding| finding.resolves);
        let (mut mended, mut changed) = (self.sketch.clone(), Vec::new());
        for (part, finding) in self.findings.iter().enumerate() {
            // Later ones go first, so that the paths of the others stay as they are.
            for path in finding.faulty.iter().rev() {
                remove_step(body_of(&mut mended, part), path);
            }
            let lemma = part.checked_sub(1).map(|index| &mut mended.lemmas[index]);
            let switches_off = finding.gave_up
                && lemma.is_some_and(|lemma| std::mem::take(&mut lemma.has_automatic_induction));
            if switches_off || !finding.faulty.is_empty() {
                changed.push(part);
            }
        }
        if changed.is_empty() || mended.body.steps.is_empty() {
            return Ok(false);
        }
        if !resolves {
            self.findings = self.probe(&mended, &self.parts()).await?;
            self.sketch = mended;
            return Ok(true);
        }
        let mut is_better = false;
        for (&part, finding) in changed.iter().zip(self.probe(&mended, &changed).await?) {
            // A step that fails may be needed all the same, and then wants a hint of its own.
            if finding.holds() || (self.findings[part].gave_up && finding.resolves) {
                self.adopt(&mended, part);
                self.findings[part] = finding;
                is_better = true;
            }
        }
        Ok(is_better)
    }

    fn adopt(&mut self, other: &Sketch, part: Part) {
        match part.checked_sub(1) {
            Some(index) => self.sketch.lemmas[index] = other.lemmas[index].clone(),
            None => self.sketch.body = other.body.clone(),
        }
    }

    fn parts(&self) -> Vec<Part> {
        (0..=self.sketch.lemmas.len()).collect()
    }

    fn holds(&self) -> bool {
        self.findings.iter().all(PartFinding::holds)
    }

    /// Shows the whole sketch as one candidate that came to nothing.
    fn report_failure(&self, judgement: Judgement) {
        let session = self.search.session;
        let mut texts = vec![text_of(&rows(&self.sketch.body.steps))];
        texts.extend(self.sketch.lemmas.iter().map(|lemma| text_of(&lemma.rows())));
        let index = session.propose(vec![Proposal {
            text: texts.join("\n\n"),
            placeholder: session.announce_one(&self.place),
            origin: self.sketch.origin.clone(),
            explanation: self.sketch.approach.clone(),
        }]);
        session.judge([(index, judgement)]);
    }
}

fn body_of(sketch: &mut Sketch, part: Part) -> &mut Body {
    match part.checked_sub(1) {
        Some(index) => &mut sketch.lemmas[index].body,
        None => &mut sketch.body,
    }
}

fn remove_step(body: &mut Body, path: &Path) {
    if let Some((&index, within)) = path.split_last()
        && let Some(block) = block_at(&mut body.steps, within)
        && index < block.len()
    {
        block.remove(index);
    }
}
