//! Has Dafny go through a suspected run.

use laurel_syntax::ast::ClauseKind;
use laurel_syntax::{Edit, Location, Replacement, Span};

use super::Inquest;
use super::harness::{CALLER, Harness, RUN, TWIN, harness, reveals};
use super::script::{Callees, Line, script};
use super::violation::not;
use crate::cause::{Cause, CauseKind};
use crate::diagnostic::Diagnostic;
use crate::repair::session::Stop;
use crate::suspicion::Suspicion;
use crate::verify::{Verdict, Verifier};

/// How often lines of help that are at fault are taken out, before all of them are.
const ROUNDS: usize = 2;

enum Hearing {
    Confirmed,
    /// Nothing is wrong but these lines of help.
    Faulty(Vec<String>),
    /// The solver gave up.
    Inconclusive,
    Refuted,
}

impl<V: Verifier> Inquest<'_, '_, V> {
    /// The suspicion as a cause, if Dafny proves that the run is as suspected.
    pub(super) async fn confirm(&self, suspicion: &Suspicion) -> Result<Option<Cause>, Stop> {
        let (program, member) = (self.session.program, self.session.member);
        let is_at_call = suspicion.detour.as_ref().is_some_and(|detour| detour.callee.is_some());
        if !is_at_call && let Some(confirmed) = self.reenact(suspicion, Callees::ByContract).await?
        {
            return Ok(Some(confirmed.cause(program, member)));
        }
        if suspicion.path.iter().all(|step| step.after.is_empty()) {
            return Ok(None);
        }
        let Some(confirmed) = self.reenact(suspicion, Callees::AsSuspected).await? else {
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
                    lines.retain(|line| !matches!(line, Line::Help(help) if faulty.contains(help)));
                }
                Hearing::Faulty(_) | Hearing::Inconclusive if has_facts => {
                    lines.retain(|line| !is_fact(line))
                }
                _ => break,
            }
        }
        Ok(None)
    }

    async fn hear(&self, harness: &Harness) -> Result<Hearing, Stop> {
        let decl = &self.session.program[self.session.member];
        let insertion = Replacement::insert(decl.file, decl.item.span.end, harness.text.as_str());
        let edit = Edit::from_iter(self.unproved_promises().into_iter().chain([insertion]));
        let prefix = decl.name.strip_suffix(&decl.item.name).unwrap_or_default();
        let names = [RUN, CALLER, TWIN].map(|name| format!("{prefix}{name}"));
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
        let faulty: Option<Vec<String>> =
            errors.iter().filter(|it| it.is_error()).map(help_at).collect();
        Ok(faulty.filter(|faulty| !faulty.is_empty()).map_or(Hearing::Refuted, Hearing::Faulty))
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
