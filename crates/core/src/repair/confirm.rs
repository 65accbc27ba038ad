//! The only source of a [`VerifiedPatch`]: Dafny's verdict on the exact text, with the user's own
//! limits and nothing cut from a file.

use std::collections::{BTreeSet, HashSet};

use laurel_syntax::{DeclId, Program, Span, Uses};

use super::draft::{Draft, Finding};
use super::session::{Attempt, Session, Stop};
use crate::diagnostic::Diagnostic;
use crate::event::{Event, Hint, Judgement, Reliance, Repair};
use crate::gate::Form;
use crate::source::{Location, SourceFile, parse};
use crate::standing::{has_obligations, reliances};
use crate::verify::{Budget, MemberVerdict, Report, Verdict, Verifier};

/// Hints with which Dafny proved the whole member, in this run. It cannot be built or read from
/// outside; [`Repair`] is the plain data that can.
#[derive(Clone, Debug)]
pub struct VerifiedPatch {
    repair: Repair,
    files: Vec<SourceFile>,
}

impl VerifiedPatch {
    pub fn repair(&self) -> &Repair {
        &self.repair
    }

    /// The job's files with the hints in them.
    pub fn files(&self) -> &[SourceFile] {
        &self.files
    }
}

pub(super) enum Confirmation {
    Proved(Proof),
    /// The hints hold, but these errors are left.
    Incomplete(Finding),
    /// The hints cannot be kept, for this reason.
    Rejected(String),
}

/// The member verifies with these hints; what it uses has still to be looked at.
pub(super) struct Proof {
    hints: Vec<Attempt>,
    draft: Draft,
    files: Vec<SourceFile>,
    report: Report,
}

impl<V: Verifier> Session<'_, V> {
    pub(super) async fn confirm(
        &self,
        before: &Report,
        hints: &[Attempt],
    ) -> Result<Confirmation, Stop> {
        let draft = self.draft(&hints.iter().map(Attempt::line).collect::<Vec<_>>());
        let mut files = self.job.files.to_vec();
        draft.apply(&mut files);
        let patched = parse(&files);
        let Some(member) =
            patched.find(self.job.member).filter(|_| self.only_adds(&patched, &draft))
        else {
            return Ok(Confirmation::Rejected(
                "It changes how the text around it is read.".to_owned(),
            ));
        };
        let affected = self.affected(&patched, member, hints);
        let members =
            std::iter::once(self.job.member.to_owned()).chain(affected.iter().cloned()).collect();
        let report = self.ask(files.clone(), members, Budget::default()).await?;
        let finding = draft.finding(&report, self.job.member);
        let is_proved =
            |name: &String| report.member(name).is_some_and(|it| it.verdict == Verdict::Proved);
        Ok(if let Some((_, fault)) = finding.faults.first() {
            Confirmation::Rejected(fault.message.clone())
        } else if finding.verdict.is_none() {
            Confirmation::Rejected(
                finding
                    .errors
                    .first()
                    .map_or("Dafny gave no verdict.", |it| &it.message)
                    .to_owned(),
            )
        } else if let Some(warning) = self.new_warning(before, &report, &draft) {
            Confirmation::Rejected(format!("It causes a warning: {}", warning.message))
        } else if let Some(name) = affected.iter().find(|name| !is_proved(name)) {
            Confirmation::Rejected(format!("It needs `{name}`, which Dafny does not prove."))
        } else if finding.verdict == Some(Verdict::Proved) && finding.errors.is_empty() {
            Confirmation::Proved(Proof { hints: hints.to_vec(), draft, files, report })
        } else {
            Confirmation::Incomplete(finding)
        })
    }

    /// Whether every token of the user's is still there, and the file parses as well as it did.
    fn only_adds(&self, patched: &Program, draft: &Draft) -> bool {
        let file = self.program[self.member].file;
        let (old, new) = (&self.program.files()[file], &patched.files()[file]);
        let restored =
            new.tokens.iter().map(|token| draft.original(Location { file, span: token.span }).span);
        let kept = restored.filter(|span| !span.is_empty());
        kept.eq(old.tokens.iter().map(|token| token.span)) && new.errors.len() <= old.errors.len()
    }

    /// The other members that must verify too: the lemmas that the hints call with all that those
    /// use, and the members of a cycle that the hints close, whose termination is now in question.
    fn affected(&self, patched: &Program, member: DeclId, hints: &[Attempt]) -> Vec<String> {
        let uses = Uses::new(patched);
        let mut affected = BTreeSet::new();
        for hint in hints {
            if let Form::LemmaCall(lemma) = *hint.candidate.form()
                && lemma != self.member
            {
                let lemma = patched.find(&self.program[lemma].name).into_iter();
                affected.extend(lemma.flat_map(|lemma| uses.all(lemma).into_iter().chain([lemma])));
            }
        }
        let before: HashSet<&str> = self
            .uses
            .direct(self.member)
            .into_iter()
            .map(|id| self.program[id].name.as_str())
            .collect();
        // Every call of the member within its cycle is measured against a new `decreases` clause.
        let remeasured = hints.iter().any(|hint| hint.candidate.is_measure());
        for new in uses
            .direct(member)
            .into_iter()
            .filter(|&id| remeasured || !before.contains(patched[id].name.as_str()))
        {
            let reached = uses.all(new);
            if reached.contains(&member) {
                affected.extend(reached.into_iter().filter(|&id| uses.all(id).contains(&member)));
            }
        }
        let others =
            affected.into_iter().filter(|&id| id != member && has_obligations(patched, id));
        others.map(|id| patched[id].name.clone()).collect()
    }

    fn new_warning<'r>(
        &self,
        before: &Report,
        after: &'r Report,
        draft: &Draft,
    ) -> Option<&'r Diagnostic> {
        let member = &self.program[self.member];
        let start = |it: &Diagnostic| it.location.map(|at| (at.file, at.span.start));
        after.diagnostics.iter().filter(|it| !it.is_error()).find(|warning| {
            let restored = draft.restore(warning);
            let here = start(&restored)
                .is_some_and(|(file, at)| file == member.file && member.item.span.contains(at));
            // Reaching Dafny's limit on errors is a warning too, and those errors speak for themselves.
            let is_proved =
                after.member(self.job.member).is_some_and(|it| it.verdict == Verdict::Proved);
            let known = before.diagnostics.iter().any(|old| start(old) == start(&restored));
            here && is_proved && !known
        })
    }

    /// Drops the hints that the proof does not need, and announces the repair.
    pub(super) async fn accept(&self, before: &Report, mut proof: Proof) -> Result<(), Stop> {
        let needed = self.minimise(&proof.hints).await?;
        if needed.len() < proof.hints.len()
            && let Confirmation::Proved(smaller) = self.confirm(before, &needed).await?
        {
            let why = Judgement::Screened("The proof does not need it.".to_owned());
            self.judge(proof.hints.iter().map(|hint| (hint.index, why.clone())));
            proof = smaller;
        }
        let known = proof.report.members.iter().chain(&before.members).cloned().collect();
        let mut leans_on = self.reliances(&proof.files, known).await?;
        leans_on.iter_mut().for_each(|it| it.location = proof.draft.original(it.location));
        let hint = |attempt: &Attempt| Hint {
            index: attempt.index,
            proposal: self.proposal(attempt.index),
            location: Location {
                file: self.program[self.member].file,
                span: Span::empty(attempt.slot.offset),
            },
        };
        let repair = Repair {
            member: self.job.member.to_owned(),
            dafny: proof.report.dafny,
            hints: proof.hints.iter().map(hint).collect(),
            insertions: proof.draft.insertions,
            leans_on,
        };
        self.judge(repair.hints.iter().map(|hint| (hint.index, Judgement::Verified)));
        if self.patches.borrow().iter().all(|known| known.repair.insertions != repair.insertions) {
            self.emit(Event::Repaired(repair.clone()));
            self.patches.borrow_mut().push(VerifiedPatch { repair, files: proof.files });
        }
        Ok(())
    }

    /// Tries to do without ever smaller runs of hints, the last first. One check is left over.
    async fn minimise(&self, hints: &[Attempt]) -> Result<Vec<Attempt>, Stop> {
        let mut kept = hints.to_vec();
        let mut run = kept.len() / 2;
        while run > 0 {
            let mut end = kept.len();
            while end > 0 && kept.len() > 1 && self.checks_left() > 1 {
                let start = end.saturating_sub(run);
                let fewer = [&kept[..start], &kept[end..]].concat();
                let finding = self
                    .probe(
                        &fewer.iter().map(Attempt::line).collect::<Vec<_>>(),
                        &[],
                        self.probing.budget(),
                    )
                    .await?;
                if finding.verdict == Some(Verdict::Proved) {
                    kept = fewer;
                }
                end = start;
            }
            run = (run / 2).min(kept.len() / 2).max(usize::from(run > 1));
        }
        Ok(kept)
    }

    /// What the member leans on as it stands.
    pub(super) async fn standing(&self, report: &Report) -> Result<Vec<Reliance>, Stop> {
        self.reliances(self.job.files, report.members.clone()).await
    }

    /// Where `known` has two verdicts for a member, the first counts.
    async fn reliances(
        &self,
        files: &[SourceFile],
        mut known: Vec<MemberVerdict>,
    ) -> Result<Vec<Reliance>, Stop> {
        let mut seen = BTreeSet::new();
        known.retain(|verdict| seen.insert(verdict.name.clone()));
        let program = parse(files);
        let uses = Uses::new(&program);
        let Some(member) = program.find(self.job.member) else { return Ok(Vec::new()) };
        let used = uses.all(member).into_iter().filter(|&id| has_obligations(&program, id));
        let unknown: Vec<String> =
            used.map(|id| program[id].name.clone()).filter(|name| !seen.contains(name)).collect();
        if self.job.settings.check_dependencies && !unknown.is_empty() {
            known.extend(
                self.ask_uncounted(files.to_vec(), unknown, Budget::default()).await?.members,
            );
        }
        Ok(reliances(&program, &uses, member, &known))
    }
}
