//! Finds out why no hint can help. A proposer guesses, and only what Dafny confirms is told.

use laurel_syntax::ast::ClauseKind;
use laurel_syntax::{Context, Edit, Replacement, Span};

use super::draft::Line;
use super::reenact::{CALLER, COPY, declarations};
use super::session::{Session, Stop};
use crate::diagnostic::Diagnostic;
use crate::event::{Cause, CauseKind};
use crate::place::header;
use crate::propose::Proposer;
use crate::reply::on_one_line;
use crate::source::Location;
use crate::suspicion::{Breach, Claim, Suspicion, Values};
use crate::trust::has_obligations;
use crate::verify::{Verdict, Verifier, VerifierError};

const MAX_SUSPICIONS: usize = 3;
const MAX_FRAMES: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Causes {
    /// Those that rule out every repair.
    Certain,
    /// Those that a search might have mended, so that they count only once it has failed.
    Remaining,
}

impl<V: Verifier> Session<'_, V> {
    /// These checks are few, and come on top of the job's own.
    pub(super) async fn explain(
        &self,
        proposer: &dyn Proposer,
        errors: &[Diagnostic],
        causes: Causes,
    ) -> Result<Option<Cause>, Stop> {
        let context = Context::new(self.program, self.member);
        if let Some(cause) = self.find_counterexample(proposer, &context, causes).await? {
            return Ok(Some(cause));
        }
        self.find_missing_frame(proposer, &context, errors, causes).await
    }

    /// Inputs on which a claim is false or, for the remaining causes, on which an invariant or a
    /// callee's postcondition is too weak to show it.
    async fn find_counterexample(
        &self,
        proposer: &dyn Proposer,
        context: &Context<'_>,
        causes: Causes,
    ) -> Result<Option<Cause>, Stop> {
        let with_detours = causes == Causes::Remaining;
        let mut suspicions = proposer.suspect(context, with_detours);
        suspicions.retain(|suspicion| suspicion.detour.is_some() == with_detours);
        for mut suspicion in suspicions.into_iter().take(MAX_SUSPICIONS) {
            if self.reenact(&suspicion).await? {
                return Ok(Some(self.describe(&suspicion)));
            }
            // Where the code makes a choice, Dafny cannot prove which state the run reaches. The
            // claim may still be false in all of them.
            if !suspicion.breach.state.is_empty() {
                suspicion.breach.state.clear();
                if self.reenact(&suspicion).await? {
                    return Ok(Some(self.describe(&suspicion)));
                }
            }
        }
        Ok(None)
    }

    /// A `reads` or `modifies` clause with which one of `errors` goes.
    async fn find_missing_frame(
        &self,
        proposer: &dyn Proposer,
        context: &Context<'_>,
        errors: &[Diagnostic],
        causes: Causes,
    ) -> Result<Option<Cause>, Stop> {
        let decl = &self.program[self.member];
        let (Some(callable), Some(slot)) = (decl.callable(), header(self.program, self.member))
        else {
            return Ok(None);
        };
        for (kind, word) in [(ClauseKind::Reads, "reads"), (ClauseKind::Modifies, "modifies")] {
            // With a clause there, a hint may show that it covers the object.
            let has_clause = callable.clauses.iter().any(|clause| clause.kind == kind);
            let certainty = if has_clause { Causes::Remaining } else { Causes::Certain };
            if certainty != causes {
                continue;
            }
            let phrase = format!("{word} clause");
            let Some(error) = errors.iter().find(|error| error.message.contains(&phrase)) else {
                continue;
            };
            for frame in proposer.suggest_frames(context, kind).into_iter().take(MAX_FRAMES) {
                let line = Line { slot: slot.clone(), text: format!("{word} {frame}") };
                self.grant(1);
                let budget = self.probe_settings.budget();
                let finding = self.probe(std::slice::from_ref(&line), &[], budget).await?;
                if finding.faults.is_empty()
                    && finding.clears(error)
                    && let Some(location) = error.location
                {
                    let name = &decl.item.name;
                    let message = format!(
                        "This error goes once `{name}` declares `{}`. That changes its specification, so it is yours to add.",
                        line.text
                    );
                    return Ok(Some(Cause {
                        kind: CauseKind::MissingFrame,
                        location,
                        message,
                        run: None,
                    }));
                }
            }
        }
        Ok(None)
    }

    /// Whether Dafny proves that the run is as suspected.
    async fn reenact(&self, suspicion: &Suspicion) -> Result<bool, Stop> {
        let decl = &self.program[self.member];
        let Some(added) = declarations(self.program, self.member, suspicion) else {
            return Ok(false);
        };
        let mut replacements = vec![Replacement::insert(decl.file, decl.item.span.end, added)];
        // From a false postcondition, a recursive call would prove anything.
        for clause in decl.callable().into_iter().flat_map(|callable| &callable.clauses) {
            if clause.kind == ClauseKind::Ensures {
                replacements.push(Replacement::delete(decl.file, clause.span));
            }
        }
        let Ok(program) = self.program.edited(&Edit::from_iter(replacements)) else {
            return Ok(false);
        };
        let files = program.sources().to_vec();
        let prefix = decl.name.strip_suffix(&decl.item.name).unwrap_or_default();
        let Some(caller) = program.find(&format!("{prefix}{CALLER}")) else { return Ok(false) };
        let used = program.uses().all(caller).into_iter().chain([caller]);
        let members: Vec<String> = used
            .filter(|&id| has_obligations(&program, id))
            .map(|id| program[id].name.clone())
            .collect();
        let report = match self.ask_uncounted(files, members, self.probe_settings.budget()).await {
            Err(Stop::Failed(VerifierError::Crashed(_) | VerifierError::Refused(_))) => {
                return Ok(false);
            }
            report => report?,
        };
        // Dafny is silent on a declaration that has nothing to prove, which these two are not.
        let is_reported = |name: &str| report.member(&format!("{prefix}{name}")).is_some();
        Ok(is_reported(COPY)
            && is_reported(CALLER)
            && report.members.iter().all(|result| result.verdict == Verdict::Proved))
    }

    fn describe(&self, Suspicion { inputs, detour, breach, .. }: &Suspicion) -> Cause {
        let Breach { kind, span, condition, state, .. } = breach;
        let claim = on_one_line(&self.program.text(self.member)[*span]);
        let there = listed(", where ", state);
        let broken = match kind {
            Claim::Postcondition => {
                format!("the postcondition `{claim}` is false{there}")
            }
            Claim::Assertion => format!("the assertion `{claim}` is false{there}"),
            Claim::InvariantOnEntry => {
                format!("the invariant `{claim}` is false before the first pass{there}")
            }
            Claim::InvariantAfterPass => {
                format!("the invariant `{claim}` is false after a pass{there}")
            }
            Claim::WellFormed => format!("the code needs `{condition}`, which is false{there}"),
        };
        let given = |rest: &str| {
            if inputs.is_empty() {
                rest[..1].to_uppercase() + &rest[1..]
            } else {
                format!("{}, {rest}", listed("With ", inputs))
            }
        };
        let (kind, span, message) = match detour {
            None => {
                let kind = match kind {
                    Claim::InvariantOnEntry => CauseKind::InvariantFalseOnEntry,
                    Claim::InvariantAfterPass => CauseKind::InvariantNotPreserved,
                    _ => CauseKind::FalseClaim,
                };
                (kind, *span, given(&broken) + ".")
            }
            Some(detour) => {
                let (kind, allows) = match &detour.callee {
                    Some(name) => {
                        (CauseKind::CalleeTooWeak, format!("the postconditions of `{name}` allow "))
                    }
                    None => (
                        CauseKind::InvariantTooWeak,
                        "no invariant of the loop rules out ".to_owned(),
                    ),
                };
                let message =
                    format!("{}. From there, {broken}.", given(&listed(&allows, &detour.values)));
                (kind, Span::empty(detour.statement), message)
            }
        };
        Cause {
            kind,
            location: Location { file: self.program[self.member].file, span },
            message,
            run: None,
        }
    }
}

/// The values after `opening`, or nothing if there are none.
fn listed(opening: &str, values: &Values) -> String {
    let all: Vec<String> =
        values.iter().map(|(name, value)| format!("`{name} == {value}`")).collect();
    match all.split_last() {
        None => String::new(),
        Some((only, [])) => format!("{opening}{only}"),
        Some((last, rest)) => format!("{opening}{} and {last}", rest.join(", ")),
    }
}
