//! Has Dafny go through a suspected run.

use laurel_syntax::ast::ClauseKind;
use laurel_syntax::{Edit, Location, Replacement, Snapshot, SourceFile, Span};

use super::harness::{CALLER, END_OF_RUN, Harness, RUN, TWIN, harness, reveals};
use super::script::{Callees, Line, script};
use super::violation::not;
use super::{BUDGET, Inquest};
use crate::cause::{Cause, CauseKind};
use crate::diagnostic::Diagnostic;
use crate::repair::session::Stop;
use crate::repair::subsearch::repair_within;
use crate::suspicion::Suspicion;
use crate::verify::{Verdict, Verifier, VerifierError};

/// How often lines of help that are at fault are taken out, before all of them are.
const ROUNDS: usize = 2;
/// How many checks the search for hints may take, in a run that Dafny does not prove without.
const MAX_CHECKS: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effort {
    AsWritten,
    /// The run's assertions get hints, as any other proof would.
    WithHints,
}

enum Hearing {
    Confirmed,
    /// Nothing is wrong but these lines of help.
    Faulty(Vec<String>),
    /// The inputs exist, but a step of the run is not proved, and nor are these lines of help.
    Unproved(Vec<String>),
    /// The solver gave up.
    Inconclusive,
    Refuted,
}

impl<V: Verifier> Inquest<'_, '_, V> {
    /// The suspicion as a cause, if Dafny proves that the run is as suspected.
    pub(super) async fn confirm(
        &self,
        suspicion: &Suspicion,
        effort: Effort,
    ) -> Result<Option<Cause>, Stop> {
        let (program, member) = (self.session.program, self.session.member);
        let is_at_call = suspicion.detour.as_ref().is_some_and(|detour| detour.callee.is_some());
        let has_calls = suspicion.path.iter().any(|step| !step.after.is_empty());
        // No hint makes up for a weak contract, so a search is not spent on that.
        let needs_results = is_at_call || (has_calls && effort == Effort::WithHints);
        if !needs_results
            && let Some(confirmed) = self.reenact(suspicion, Callees::ByContract, effort).await?
        {
            return Ok(Some(confirmed.cause(program, member)));
        }
        if !has_calls {
            return Ok(None);
        }
        let Some(confirmed) = self.reenact(suspicion, Callees::AsSuspected, effort).await? else {
            return Ok(None);
        };
        let mut cause = confirmed.cause(program, member);
        if !is_at_call {
            cause.message +=
                " Each call on the way gives what it gave in a test, which its contract allows.";
            if cause.kind.is_refutation() {
                cause.kind = CauseKind::FalseAfterCall;
            }
        }
        Ok(Some(cause))
    }

    /// The suspicion, less any values that Dafny did not confirm along with it.
    async fn reenact(
        &self,
        suspicion: &Suspicion,
        callees: Callees,
        effort: Effort,
    ) -> Result<Option<Suspicion>, Stop> {
        let (program, member) = (self.session.program, self.session.member);
        let Some(script) = script(program, member, suspicion, callees) else { return Ok(None) };
        let reveals = reveals(program, member);
        let mut lines: Vec<&Line> = reveals.iter().chain(&script).collect();
        for round in 0.. {
            let Some(harness) = harness(program, member, suspicion, &lines) else { break };
            let has_facts = lines.iter().any(|line| is_fact(line));
            match self.hear(&harness).await? {
                Hearing::Confirmed => return Ok(Some(confirmed_part(suspicion, &lines))),
                Hearing::Faulty(faulty) if round < ROUNDS => {
                    lines.retain(|it| !is_among(it, &faulty))
                }
                Hearing::Unproved(faulty) if effort == Effort::WithHints => {
                    lines.retain(|line| !is_among(line, &faulty));
                    let is_proved = self.is_proved_with_hints(suspicion, &lines).await?;
                    return Ok(is_proved.then(|| confirmed_part(suspicion, &lines)));
                }
                Hearing::Faulty(_) | Hearing::Inconclusive if has_facts => {
                    lines.retain(|line| !is_fact(line))
                }
                _ => break,
            }
        }
        Ok(None)
    }

    /// The edit that puts a harness beside the member, and the qualified names of its parts.
    fn install(&self, harness: &Harness) -> (Edit, [String; 3]) {
        let decl = &self.session.program[self.session.member];
        let insertion = Replacement::insert(decl.file, decl.item.span.end, harness.text.as_str());
        let edit = Edit::from_iter(self.unproved_promises().into_iter().chain([insertion]));
        let prefix = decl.name.strip_suffix(&decl.item.name).unwrap_or_default();
        (edit, [RUN, CALLER, TWIN].map(|name| format!("{prefix}{name}")))
    }

    /// Has the repair search prove the run. A hint might bring in a contradiction, so the twin is
    /// then made anew, with the hints in it.
    async fn is_proved_with_hints(
        &self,
        suspicion: &Suspicion,
        lines: &[&Line],
    ) -> Result<bool, Stop> {
        let (session, program) = (self.session, self.session.program);
        let max_checks = MAX_CHECKS.min(session.job.settings.max_checks);
        let Some(harness) = harness(program, session.member, suspicion, lines) else {
            return Ok(false);
        };
        let (edit, [run, _, twin]) = self.install(&harness);
        let (Ok(staged), 1..) = (program.edited(&edit), max_checks) else { return Ok(false) };
        let patch = match repair_within(session, self.proposer, &staged, &run, max_checks).await {
            Err(Stop::Failed(VerifierError::Crashed(_) | VerifierError::Refused(_))) => None,
            searched => searched?.0,
        };
        let Some(files) = patch.and_then(|it| with_new_twin(it.evidence().snapshot(), &run, &twin))
        else {
            return Ok(false);
        };
        let report = self.ask_about(files, std::slice::from_ref(&twin), BUDGET).await?;
        Ok(report
            .is_some_and(|it| it.member(&twin).is_some_and(|it| it.verdict != Verdict::Proved)))
    }

    async fn hear(&self, harness: &Harness) -> Result<Hearing, Stop> {
        let decl = &self.session.program[self.session.member];
        let (edit, names) = self.install(harness);
        let Some(report) = self.ask(&edit, &names).await? else { return Ok(Hearing::Inconclusive) };
        let [run, caller, twin] =
            names.each_ref().map(|name| report.member(name).map(|it| it.verdict));
        if (run, caller) == (Some(Verdict::Proved), Some(Verdict::Proved)) {
            let is_consistent = twin.is_some_and(|verdict| verdict != Verdict::Proved);
            return Ok(if is_consistent { Hearing::Confirmed } else { Hearing::Refuted });
        }
        if run == Some(Verdict::OutOfResources) {
            return Ok(Hearing::Inconclusive);
        }
        let start =
            edit.forward(Location { file: decl.file, span: Span::empty(decl.item.span.end - 1) });
        let help_at = |error: &Diagnostic| {
            let offset = error.location?.span.start.checked_sub(start.span.start + 1)?;
            harness
                .help
                .iter()
                .find(|(span, _)| span.contains(offset))
                .map(|(_, help)| help.clone())
        };
        let errors = report.member(&names[0]).map_or(&report.diagnostics, |run| &run.errors);
        let blamed: Vec<Option<String>> =
            errors.iter().filter(|it| it.is_error()).map(help_at).collect();
        let faulty: Vec<String> = blamed.iter().flatten().cloned().collect();
        // Code that is only there for its types may keep the rest from resolving.
        let is_help_alone = faulty.len() == blamed.len() || !report.resolved;
        Ok(match (run, caller) {
            _ if is_help_alone && !faulty.is_empty() => Hearing::Faulty(faulty),
            (Some(Verdict::NotProved), Some(Verdict::Proved)) => Hearing::Unproved(faulty),
            _ => Hearing::Refuted,
        })
    }

    /// Takes out the postconditions of the functions that are not known to be proved, since from
    /// a false one Dafny would prove anything.
    fn unproved_promises(&self) -> Vec<Replacement> {
        let (program, member) = (self.session.program, self.session.member);
        let mut functions = program.uses().all(member);
        functions.insert(member);
        let mut deletions = Vec::new();
        for decl in functions.into_iter().map(|id| &program[id]) {
            if let Some(callable) = decl.callable().filter(|callable| callable.value.is_some())
                && !self.session.evidence.borrow().is_proved(&decl.name)
            {
                let promises =
                    callable.clauses.iter().filter(|clause| clause.kind == ClauseKind::Ensures);
                deletions
                    .extend(promises.map(|clause| Replacement::delete(decl.file, clause.span)));
            }
        }
        deletions
    }
}

/// The files with a copy of the run, which claims `false` at its end, in place of the twin.
fn with_new_twin(program: &Snapshot, run: &str, twin: &str) -> Option<Vec<SourceFile>> {
    let (run, twin) = (program.find(run)?, &program[program.find(twin)?]);
    let mut text = program.text(run)[program[run].item.span].replacen(RUN, TWIN, 1);
    text.insert_str(text.rfind(END_OF_RUN)?, "assert false;\n");
    let replacement = Replacement { file: twin.file, span: twin.item.span, text };
    Edit::from_iter([replacement]).apply(program.sources()).ok()
}

fn is_among(line: &Line, faulty: &[String]) -> bool {
    matches!(line, Line::Help(help) if faulty.contains(help))
}

fn is_fact(line: &Line) -> bool {
    matches!(line, Line::Help(help) if help.starts_with("assert"))
}

fn confirmed_part(suspicion: &Suspicion, lines: &[&Line]) -> Suspicion {
    let is_proved = |fact: &laurel_syntax::Expr| {
        let wanted = format!("assert {fact};");
        lines.iter().any(|line| matches!(line, Line::Help(help) if *help == wanted))
    };
    let at_breach = suspicion.path.last().map_or(&[][..], |step| &step.facts);
    let mut confirmed = suspicion.clone();
    let breach = &mut confirmed.breach;
    breach.detail.take_if(|detail| !is_proved(&not(detail)));
    breach.state.retain(|(path, _)| {
        let is_bound = breach.witnesses.iter().any(|(name, _)| name == path);
        is_bound
            || at_breach
                .iter()
                .any(|fact| fact.children().first() == Some(&path) && is_proved(fact))
    });
    confirmed
}
