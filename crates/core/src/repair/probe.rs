//! Quick checks on a cut of the program. What they find guides the search, and is no verdict.

use std::cell::Cell;

use laurel_syntax::ast::ClauseKind;
use laurel_syntax::{Cut, DeclId, Program, Span};

use super::draft::{Finding, Line};
use super::session::{Session, Stop};
use crate::diagnostic::{Diagnostic, Kind};
use crate::source::SourceFile;
use crate::verify::{Budget, Verifier, VerifierError};

/// What a probe may spend. They are tried in turn, until the member itself fits.
const BUDGETS: [Budget; 3] = [
    Budget { resources: Some(1_500_000), seconds: Some(10), every_error: true, seed: None },
    Budget { resources: Some(8_000_000), seconds: Some(20), every_error: true, seed: None },
    Budget { resources: None, seconds: None, every_error: true, seed: None },
];
/// With more tokens than this in the definitions that a member uses, most of a check goes on
/// reading them.
const LARGE: usize = 8000;

/// How much of the program a probe leaves out. Each includes those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Cutting {
    Nothing,
    /// The declarations that the member does not use.
    Unused,
    /// The member's statements that have no bearing on the error.
    Skipped,
    /// The definitions that lie too deep to be unfolded.
    Deep,
}

/// What the probes of one session have learnt about the member.
pub(super) struct Probing {
    pub(super) is_large: bool,
    cutting: Cell<Cutting>,
    /// An index into [`BUDGETS`].
    budget: Cell<usize>,
}

impl Probing {
    pub(super) fn new(program: &Program, member: DeclId) -> Self {
        let is_definition =
            |id: &DeclId| program[*id].callable().is_none_or(|it| it.body.is_none());
        let size = |id: DeclId| program.own_tokens(id).len();
        let is_large =
            program.uses().all(member).into_iter().filter(is_definition).map(size).sum::<usize>()
                > LARGE;
        Self {
            is_large,
            cutting: Cell::new(if is_large { Cutting::Deep } else { Cutting::Skipped }),
            budget: Cell::new(usize::from(is_large)),
        }
    }

    pub(super) fn budget(&self) -> Budget {
        BUDGETS[self.budget.get()]
    }

    /// False if the budget is the user's own already.
    pub(super) fn raise_budget(&self) -> bool {
        let next = self.budget.get() + 1;
        (next < BUDGETS.len()).then(|| self.budget.set(next)).is_some()
    }

    /// False if it had been left already.
    pub(super) fn leave_least_budget(&self) -> bool {
        self.budget.get() == 0 && self.raise_budget()
    }

    /// Puts the deep definitions back. False if they were there already.
    pub(super) fn deepen(&self) -> bool {
        self.cutting.get() == Cutting::Deep && self.cut_less()
    }

    fn cut_less(&self) -> bool {
        let less = match self.cutting.get() {
            Cutting::Nothing => return false,
            Cutting::Unused => Cutting::Nothing,
            Cutting::Skipped => Cutting::Unused,
            Cutting::Deep => Cutting::Skipped,
        };
        self.cutting.set(less);
        true
    }
}

impl<V: Verifier> Session<'_, V> {
    /// Tries lines in the member, less the parts of it that may be `skipped`.
    pub(super) async fn probe(
        &self,
        lines: &[Line],
        skipped: &[Span],
        budget: Budget,
    ) -> Result<Finding, Stop> {
        let draft = self.draft(lines);
        loop {
            let files = draft.apply(&self.cut(lines, skipped));
            let finding = match self.ask(files, vec![self.job.member.to_owned()], budget).await {
                // A batch that is too much for Dafny says nothing about the next.
                Err(Stop::Failed(VerifierError::Crashed(_) | VerifierError::Refused(_))) => {
                    Finding::gave_up()
                }
                report => draft.finding(&report?, self.job.member),
            };
            let cut_too_much = finding.verdict.is_none() && finding.faults.is_empty();
            if !(cut_too_much && self.probing.cut_less()) {
                return Ok(finding);
            }
        }
    }

    /// The postconditions, if `error` has no need of them and they are dear: Dafny checks that they
    /// are well formed in a query of its own.
    pub(super) fn spare_clauses(&self, error: &Diagnostic) -> Vec<Span> {
        let (decl, at) = (&self.program[self.member], error.location.map(|at| at.span.start));
        let Some((callable, body)) = decl.callable().and_then(|it| Some((it, it.body.as_ref()?)))
        else {
            return Vec::new();
        };
        let is_spare = self.probing.cutting.get() == Cutting::Deep
            && !matches!(error.kind(), Kind::Postcondition | Kind::OutOfResources)
            && at.is_some_and(|at| body.span.contains(at))
            && !self.program.uses().direct(self.member).contains(&self.member);
        let spare = callable.clauses.iter().filter(|it| is_spare && it.kind == ClauseKind::Ensures);
        spare.map(|clause| clause.span).collect()
    }

    /// Blanks what is left out, so that every offset stays as it was.
    fn cut(&self, lines: &[Line], skipped: &[Span]) -> Vec<SourceFile> {
        let (mut files, cutting) = (self.program.sources().to_vec(), self.probing.cutting.get());
        if cutting == Cutting::Nothing {
            return files;
        }
        let cut = Cut {
            added: &lines.iter().map(|line| line.text.as_str()).collect::<Vec<_>>().join(" "),
            skipped: if cutting >= Cutting::Skipped { skipped } else { &[] },
            shallow: cutting == Cutting::Deep,
        };
        for (file, spans) in files.iter_mut().zip(self.program.uses().unused(self.member, cut)) {
            for span in spans {
                file.text.replace_range(span.range(), &" ".repeat(span.len()));
            }
        }
        files
    }
}
