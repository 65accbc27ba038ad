//! Puts a sketch into the program row by row, so that each of Dafny's errors leads back to a step.

use laurel_syntax::Snapshot;

use super::{Part, Workbench, has_no_proof};
use crate::diagnostic::{Diagnostic, Kind};
use crate::place::{Slot, header};
use crate::proof::{Path, Row, Sketch, rows, walk};
use crate::repair::draft::{Draft, Line};
use crate::repair::session::{Attempt, Stop};
use crate::verify::{Report, Verdict, Verifier, VerifierError};

/// What a probe found of one part of a sketch.
#[derive(Clone, Debug, Default)]
pub(super) struct PartFinding {
    /// Dafny's reason, unless the part does its job.
    pub(super) failure: Option<String>,
    pub(super) resolves: bool,
    pub(super) gave_up: bool,
    /// Whether the member, if this is its part, has errors that are not the sketch's to remove.
    pub(super) leaves_errors: bool,
    /// The statements that Dafny objects to, in the order of the text.
    pub(super) faulty: Vec<Path>,
    /// The branches at whose end the claim is not proved.
    pub(super) open: Vec<Path>,
}

impl PartFinding {
    pub(super) const HOLDS: Self = Self {
        failure: None,
        resolves: true,
        gave_up: false,
        leaves_errors: false,
        faulty: Vec::new(),
        open: Vec::new(),
    };

    pub(super) fn holds(&self) -> bool {
        self.failure.is_none()
    }
}

/// The hints so far, and then the rows of a sketch.
pub(super) struct Layout {
    lines: Vec<Line>,
    /// For each line that is a row of the sketch, where it comes from.
    sources: Vec<Option<(Part, Path)>>,
    pub(super) draft: Draft,
}

impl<V: Verifier> Workbench<'_, '_, V> {
    pub(super) fn lemma_slot(&self) -> Slot {
        let (program, member) = (self.search.session.program, self.search.session.member);
        Slot::after_declaration(program.text(member), program[member].item.span)
    }

    pub(super) fn measure_line(&self, sketch: &Sketch) -> Option<Line> {
        let slot = header(self.search.session.program, self.search.session.member)?;
        Some(Line { slot, text: format!("decreases {}", sketch.body.measure.as_ref()?) })
    }

    pub(super) fn lay_out(&self, sketch: &Sketch) -> Layout {
        let mut lines: Vec<Line> = self.state.hints.iter().map(Attempt::line).collect();
        let mut sources = vec![None; lines.len()];
        let mut add = |part: Part, slot: &Slot, Row { text, path }| {
            lines.push(Line { slot: slot.clone(), text });
            sources.push(Some((part, path)));
        };
        if let Some(Line { slot, text }) = self.measure_line(sketch) {
            add(0, &slot, Row { text, path: Path::new() });
        }
        for row in rows(&sketch.body.steps) {
            add(0, &self.place.slot, row);
        }
        let slot = self.lemma_slot();
        for (part, lemma) in (1..).zip(&sketch.lemmas) {
            add(part, &slot, Row { text: String::new(), path: Path::new() });
            for row in lemma.rows() {
                add(part, &slot, row);
            }
        }
        let draft = self.search.session.draft(&lines);
        Layout { lines, sources, draft }
    }

    pub(super) fn patched(&self) -> Snapshot {
        self.lay_out(&self.sketch).draft.apply_to_snapshot(self.search.session.program)
    }

    /// The qualified name of the member or lemma that a part proves.
    pub(super) fn name_of(&self, sketch: &Sketch, part: Part) -> String {
        let member = self.search.session.job.member;
        match (part.checked_sub(1), member.rsplit_once('.')) {
            (None, _) => member.to_owned(),
            (Some(index), Some((owner, _))) => format!("{owner}.{}", sketch.lemmas[index].name),
            (Some(index), None) => sketch.lemmas[index].name.clone(),
        }
    }

    /// Has Dafny check some parts of `sketch`, all in one probe.
    pub(super) async fn probe(
        &self,
        sketch: &Sketch,
        parts: &[Part],
    ) -> Result<Vec<PartFinding>, Stop> {
        let session = self.search.session;
        let layout = self.lay_out(sketch);
        let names: Vec<String> = parts.iter().map(|&part| self.name_of(sketch, part)).collect();
        loop {
            let files = layout.draft.apply(&session.cut(&layout.lines, &[]));
            let report = match session.ask_condensed(&files, names.clone(), self.budget).await {
                Err(Stop::Failed(VerifierError::Crashed(why) | VerifierError::Refused(why))) => {
                    let failed = PartFinding { failure: Some(why), ..PartFinding::default() };
                    return Ok(vec![failed; parts.len()]);
                }
                report => report?,
            };
            let is_ours = |error: &Diagnostic| error.is_error() && layout.source(error).is_some();
            let omitted_too_much = !report.resolved && !report.diagnostics.iter().any(is_ours);
            if omitted_too_much && session.probe_settings.omit_less() {
                continue;
            }
            return Ok(parts
                .iter()
                .map(|&part| self.read(sketch, part, &layout, &report))
                .collect());
        }
    }

    fn read(&self, sketch: &Sketch, part: Part, layout: &Layout, report: &Report) -> PartFinding {
        let name = self.name_of(sketch, part);
        let result = report.member(&name);
        let verdict = result.map(|result| result.verdict);
        let errors = result.map_or(&[][..], |result| &result.errors);
        let mut finding = PartFinding {
            resolves: report.resolved,
            gave_up: verdict == Some(Verdict::OutOfResources),
            ..PartFinding::default()
        };
        let body = part.checked_sub(1).map_or(&sketch.body, |index| &sketch.lemmas[index].body);
        let steps = walk(&body.steps);
        let is_statement = |path: &Path| {
            steps.iter().any(|(at, step)| at == path && step.as_statement().is_some())
        };
        let mut objection = None;
        for diagnostic in errors.iter().chain(&report.diagnostics) {
            let Some((line, path)) = layout.source_in(part, diagnostic) else { continue };
            if is_statement(path) && diagnostic.kind() != Kind::Postcondition {
                finding.faulty.push(path.clone());
            } else {
                finding.open.push(layout.branch_of(diagnostic, line, path));
            }
            if part > 0 || diagnostic.kind() != Kind::Postcondition {
                objection.get_or_insert_with(|| diagnostic.message.clone());
            }
        }
        finding.faulty.sort_by_cached_key(Path::clone);
        finding.faulty.dedup();

        let whole = layout.draft.finding(report, &name);
        finding.leaves_errors = verdict != Some(Verdict::Proved);
        let owes_postcondition = has_no_proof(self.search.session, &self.state)
            && whole.errors.iter().any(|error| error.kind() == Kind::Postcondition);
        let does_its_job = !finding.leaves_errors
            || (part == 0 && whole.clears(&self.state.error) && !owes_postcondition);
        finding.failure = objection.or_else(|| (!does_its_job).then(|| whole.why_unproved()));
        finding
    }
}

impl Layout {
    fn source(&self, diagnostic: &Diagnostic) -> Option<(usize, &(Part, Path))> {
        let line = self.draft.line_of(diagnostic)?;
        Some((line, self.sources[line].as_ref()?))
    }

    /// The line that a diagnostic points into and the path of its row, if that is of `part`.
    fn source_in(&self, part: Part, diagnostic: &Diagnostic) -> Option<(usize, &Path)> {
        let (line, (own, path)) = self.source(diagnostic)?;
        (*own == part).then_some((line, path))
    }

    /// Dafny points at the brace of a branch that fails, and at the `if` to mean its missing `else`.
    fn branch_of(&self, error: &Diagnostic, line: usize, path: &Path) -> Path {
        let text = self.lines[line].text.trim_start();
        let is_if = text.starts_with("if ") || text.starts_with("} else if ");
        let at_brace =
            error.location.is_some_and(|at| at.span.start + 1 == self.draft.spans[line].end);
        let mut branch = path.clone();
        if branch.len() % 2 == 1 {
            branch.pop();
        } else if let Some(which) = branch.last_mut().filter(|_| is_if && !at_brace) {
            *which = 1 - *which;
        }
        branch
    }
}
