//! The one place where what Dafny said becomes verdicts, whichever back end heard it.

use std::collections::HashSet;

use super::output::is_no_answer;
use laurel_core::diagnostic::{Diagnostic, Severity};
use laurel_core::source::Location;
use laurel_core::verify::{
    DafnyVersion, MemberVerdict, Query, Report, Scope, Verdict, VerifierError,
};

use super::audience::Audience;
use super::members::{Member, innermost, members};
use super::process::Overrun;

/// A member's place in a [`Ledger`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct MemberId(usize);

pub(super) struct Ledger<'a> {
    members: Vec<Member>,
    /// What has been heard of each of them.
    entries: Vec<Entry>,
    /// Warnings, and errors that belong to no member.
    loose: Vec<Diagnostic>,
    scope: &'a Scope,
    audience: &'a Audience,
    pub(super) resolved: bool,
}

struct Entry {
    wanted: bool,
    /// Whether a verdict of "proved" is worth reporting. For a type or constant it is only if the
    /// scope names it, since the versions of Dafny differ in which of them they mention.
    listed: bool,
    errors: Vec<Diagnostic>,
    resources: Option<u64>,
    /// Dafny has finished with this member.
    settled: bool,
}

impl<'a> Ledger<'a> {
    pub(super) fn new(query: &'a Query, audience: &'a Audience) -> Self {
        let (members, names) = match &query.scope {
            Scope::Resolve => (Vec::new(), None),
            Scope::Everything => (members(&query.files), None),
            Scope::Members(names) => (members(&query.files), Some(HashSet::<_>::from_iter(names))),
        };
        let entries = members.iter().map(|member| Entry {
            wanted: names.as_ref().is_none_or(|names| names.contains(&member.name)),
            listed: member.is_callable || names.is_some(),
            errors: Vec::new(),
            resources: None,
            settled: false,
        });
        let entries = entries.collect();
        Self { members, entries, loose: Vec::new(), scope: &query.scope, audience, resolved: false }
    }

    pub(super) fn named(&self, name: &str) -> Option<MemberId> {
        self.members.iter().position(|member| member.name == name).map(MemberId)
    }

    pub(super) fn at(&self, location: Option<Location>) -> Option<MemberId> {
        let Location { file, span } = location?;
        innermost(&self.members, file, span.start).map(MemberId)
    }

    /// Whether the scope takes in `member`, where `None` is one that could not be traced.
    pub(super) fn wants(&self, member: Option<MemberId>) -> bool {
        member.map_or(self.wants_everything(), |id| self.entries[id.0].wanted)
    }

    pub(super) fn wants_everything(&self) -> bool {
        *self.scope == Scope::Everything
    }

    pub(super) fn wanted(&self) -> Vec<MemberId> {
        (0..self.entries.len()).filter(|&index| self.entries[index].wanted).map(MemberId).collect()
    }

    /// The members in scope that have no verdict yet.
    pub(super) fn unsettled(&self) -> Vec<MemberId> {
        self.wanted().into_iter().filter(|id| !self.entries[id.0].settled).collect()
    }

    pub(super) fn is_callable(&self, member: MemberId) -> bool {
        self.members[member.0].is_callable
    }

    /// Whether Dafny ought to have a verdict on `member`.
    pub(super) fn is_due(&self, member: MemberId) -> bool {
        self.is_callable(member) && !self.members[member.0].skipped
    }

    /// Whether `member` cannot have been proved unless Dafny took it to the solver.
    pub(super) fn needs_solver(&self, member: MemberId) -> bool {
        self.is_due(member) && self.members[member.0].has_claim
    }

    pub(super) fn has_errors(&self, member: MemberId) -> bool {
        !self.entries[member.0].errors.is_empty()
    }

    /// Records a diagnostic, as an error of `member` if it is an error of a resolved program.
    pub(super) fn record(&mut self, member: Option<MemberId>, diagnostic: Diagnostic) {
        let list = match member {
            Some(id) if self.resolved && diagnostic.is_error() => &mut self.entries[id.0].errors,
            _ => &mut self.loose,
        };
        if !list.contains(&diagnostic) {
            list.push(diagnostic);
        }
    }

    pub(super) fn charge(&mut self, name: &str, resources: u64) {
        if let Some(id) = self.named(name) {
            let spent = self.entries[id.0].resources.get_or_insert(0);
            *spent = spent.saturating_add(resources);
        }
    }

    /// Records that the solver gave no answer, where Dafny does not say so itself.
    pub(super) fn give_up(&mut self, member: MemberId, how: &str) {
        let Member { name, location, .. } = &self.members[member.0];
        let error = own(Severity::Error, Some(*location), format!("Verification {how} ({name})"));
        self.record(Some(member), error);
    }

    /// Dafny has said all that it has to say of `member`: with no error recorded, it is proved.
    pub(super) fn settle(&mut self, member: MemberId) {
        let entry = &mut self.entries[member.0];
        if !std::mem::replace(&mut entry.settled, true)
            && let Some(verdict) = entry.verdict(&self.members[member.0])
        {
            self.audience.tell(verdict);
        }
    }

    /// The report of a run that was stopped. What Dafny had finished stands.
    pub(super) fn cut_short(
        mut self,
        dafny: DafnyVersion,
        overrun: Overrun,
    ) -> Result<Report, VerifierError> {
        if !self.resolved {
            let message = format!("Dafny was stopped before it had any result: {overrun}.");
            return Err(VerifierError::Crashed(message));
        }
        let stopped = |what: &str, location| {
            let verb =
                if matches!(overrun, Overrun::Time(_)) { "timed out" } else { "was stopped" };
            own(Severity::Error, location, format!("Verification of '{what}' {verb}: {overrun}"))
        };
        let mut unsettled = self.unsettled();
        unsettled.retain(|&member| self.is_callable(member) || !self.wants_everything());
        if unsettled.is_empty() && self.wants_everything() {
            self.loose.push(stopped("the program", None));
        }
        for id in unsettled {
            let Member { name, location, .. } = &self.members[id.0];
            self.entries[id.0].errors.push(stopped(name, Some(*location)));
            self.settle(id);
        }
        Ok(self.report(dafny))
    }

    pub(super) fn report(self, dafny: DafnyVersion) -> Report {
        let Self { entries, mut loose, resolved, .. } = self;
        let mut members = Vec::new();
        for (member, entry) in
            self.members.iter().zip(entries).filter(|(_, entry)| resolved && entry.wanted)
        {
            let Member { name, location, skipped, .. } = member;
            match entry.verdict(member) {
                Some(verdict) => members.push(verdict),
                None if *skipped && entry.listed => {
                    let message = format!("{name} is not verified: an attribute skips its proof");
                    loose.push(own(Severity::Warning, Some(*location), message));
                }
                None => {}
            }
        }
        Report { dafny, resolved, diagnostics: in_source_order(loose), members }
    }
}

impl Entry {
    fn verdict(&self, member: &Member) -> Option<MemberVerdict> {
        let verdict = match &self.errors[..] {
            _ if !self.wanted => return None,
            [] if self.settled && self.listed && !member.skipped => Verdict::Proved,
            [] => return None,
            // A solver that runs out may also name the claim it was at, which it has not refuted.
            errors if errors.iter().any(is_no_answer) => Verdict::OutOfResources,
            _ => Verdict::NotProved,
        };
        Some(MemberVerdict {
            name: member.name.clone(),
            location: member.location,
            verdict,
            errors: in_source_order(self.errors.clone()),
            resources: self.resources,
        })
    }
}

/// Dafny's own order depends on the back end and on which solver finishes first.
fn in_source_order(mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    diagnostics.sort_by_cached_key(|diagnostic| {
        let related = diagnostic.related.iter().map(|related| related.location);
        let places = [diagnostic.location].into_iter().chain(related);
        places.map(|place| place.map(|at| (at.file, at.span.start))).collect::<Vec<_>>()
    });
    diagnostics
}

/// A diagnostic for something that Dafny does not put into words.
fn own(severity: Severity, location: Option<Location>, message: String) -> Diagnostic {
    Diagnostic { severity, location, message, related: Vec::new() }
}
