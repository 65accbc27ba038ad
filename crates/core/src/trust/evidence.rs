//! What Dafny has said of one text, and the standing that follows from it.

use std::collections::{BTreeSet, HashMap, HashSet};

use laurel_syntax::ast::Include;
use laurel_syntax::{DeclId, Location, Snapshot, SourceFile};

use super::vacuity::{self, Probe};
use super::{
    Assumption, AssumptionKind, Reliance, Seal, Standing, assumptions, has_obligations,
    name_location, not_verified,
};
use crate::verify::{
    Budget, MemberVerdict, Options, Priority, Query, Report, Scope, Verdict, Verifier,
    VerifierError,
};

/// Dafny's verdicts on one snapshot. Each is kept as it arrives, so a check that is dropped half
/// way loses nothing, and what is still missing shows in the standing.
#[derive(Clone, Debug)]
pub struct Evidence {
    snapshot: Snapshot,
    options: Options,
    priority: Priority,
    /// What Dafny said of each member in exactly this text, by qualified name.
    answers: HashMap<String, Answer>,
    /// What it said in a text that differed only in the proofs of other members. That is enough for
    /// a member that is used, but never for the standing of the member itself.
    earlier: HashMap<String, Answer>,
    /// For each member that has been probed, whether its proof is vacuous.
    is_vacuous: HashMap<String, bool>,
    not_verified: BTreeSet<DeclId>,
}

/// `None` if Dafny was asked about a member, and finished without a word on it.
type Answer = Option<Verdict>;

/// Asks Dafny all that bears on the standing of `members`.
pub async fn establish(
    verifier: &impl Verifier,
    snapshot: &Snapshot,
    options: &Options,
    members: &[String],
) -> Result<Evidence, VerifierError> {
    let mut evidence = Evidence::new(snapshot, options, Priority::Search);
    evidence.complete(verifier, members).await?;
    Ok(evidence)
}

impl Evidence {
    pub fn new(snapshot: &Snapshot, options: &Options, priority: Priority) -> Self {
        Self {
            snapshot: snapshot.clone(),
            options: options.clone(),
            priority,
            answers: HashMap::new(),
            earlier: HashMap::new(),
            is_vacuous: HashMap::new(),
            not_verified: not_verified(snapshot),
        }
    }

    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    /// What carries over to a text in which only the proof of `member` has changed.
    #[must_use]
    pub fn after_new_proof(&self, member: &str, snapshot: &Snapshot) -> Self {
        let mut next = Self::new(snapshot, &self.options, self.priority);
        next.earlier = self.earlier.clone();
        next.earlier.extend(self.answers.clone());
        next.earlier.remove(member);
        next.is_vacuous = self.is_vacuous.clone();
        next.is_vacuous.remove(member);
        next
    }

    /// Takes in what other evidence holds about the same text.
    pub fn absorb(&mut self, other: &Self) {
        if self.snapshot == other.snapshot && self.options == other.options {
            self.answers.extend(other.answers.clone());
            self.is_vacuous.extend(other.is_vacuous.clone());
        }
    }

    /// Takes in a report on exactly this text, under the user's own limits.
    pub fn note(&mut self, asked: &Scope, report: &Report) {
        if !report.resolved {
            return;
        }
        // A run that was cut short may not have come to the types, which it would not mention.
        let was_cut_short = report.diagnostics.iter().any(|diagnostic| diagnostic.is_error())
            || report.members.iter().any(|member| member.verdict == Verdict::OutOfResources);
        let asked: Vec<String> = match asked {
            Scope::Members(names) => names.clone(),
            Scope::Everything if !was_cut_short => {
                self.snapshot.decls().map(|(_, decl)| decl.name.clone()).collect()
            }
            Scope::Everything | Scope::Resolve => Vec::new(),
        };
        self.answers.extend(asked.into_iter().map(|name| (name, None)));
        for member in &report.members {
            record(&mut self.answers, member);
        }
    }

    /// Has Dafny check this text, and passes on each verdict as it arrives.
    pub async fn check(
        &mut self,
        verifier: &impl Verifier,
        scope: Scope,
        on_verdict: &mut dyn FnMut(&MemberVerdict),
    ) -> Result<Report, VerifierError> {
        let query = self.query(self.snapshot.sources().to_vec(), scope, Budget::default());
        let mut listen = |member: &MemberVerdict| {
            record(&mut self.answers, member);
            on_verdict(member);
        };
        let report = verifier.check(&query, &mut listen).await?;
        self.note(&query.scope, &report);
        Ok(report)
    }

    /// Asks for all that the standings of `members` still lack: their own verdicts, whether their
    /// proofs are vacuous, and the verdicts on what they use.
    pub async fn complete(
        &mut self,
        verifier: &impl Verifier,
        members: &[String],
    ) -> Result<(), VerifierError> {
        self.check_some(verifier, self.unasked(members), &mut |_| {}).await?;
        self.probe_for_vacuity(verifier, members).await?;
        self.check_some(verifier, self.unchecked_dependencies(members), &mut |_| {}).await
    }

    /// [`Self::check`] for these members, if there are any.
    pub async fn check_some(
        &mut self,
        verifier: &impl Verifier,
        members: Vec<String>,
        on_verdict: &mut dyn FnMut(&MemberVerdict),
    ) -> Result<(), VerifierError> {
        if !members.is_empty() {
            self.check(verifier, Scope::Members(members), on_verdict).await?;
        }
        Ok(())
    }

    /// Those of `members` that Dafny has not been asked about in this text.
    pub fn unasked(&self, members: &[String]) -> Vec<String> {
        members.iter().filter(|name| !self.answers.contains_key(*name)).cloned().collect()
    }

    /// What the proved ones among `members` use, and Dafny has not been asked about.
    pub fn unchecked_dependencies(&self, members: &[String]) -> Vec<String> {
        let snapshot = &self.snapshot;
        let is_unchecked = |&id: &DeclId| {
            self.answer_on_dependency(id).is_none()
                && !self.not_verified.contains(&id)
                && has_obligations(snapshot, id)
        };
        // Most often everything has been checked, and the graph need not be walked.
        if !snapshot.decls().any(|(id, _)| is_unchecked(&id)) {
            return Vec::new();
        }
        let mut used = BTreeSet::new();
        for id in self.proved_among(members) {
            used.extend(snapshot.uses().all(id));
        }
        used.into_iter().filter(is_unchecked).map(|id| snapshot[id].name.clone()).collect()
    }

    /// Finds out which of the proved ones among `members` are vacuous.
    pub async fn probe_for_vacuity(
        &mut self,
        verifier: &impl Verifier,
        members: &[String],
    ) -> Result<(), VerifierError> {
        let snapshot = self.snapshot.clone();
        let mut untested = self.proved_among(members);
        untested.retain(|&id| self.awaits_a_probe(id));
        let mut copied = untested.clone();
        copied.retain(|&id| vacuity::can_be_copied(&snapshot, id));
        if !copied.is_empty() {
            self.run_probe(verifier, vacuity::on_copies(&snapshot, &copied)).await?;
        }
        for id in untested {
            if self.awaits_a_probe(id) {
                self.run_probe(verifier, vacuity::in_place(&snapshot, id)).await?;
            }
        }
        Ok(())
    }

    /// Whether Dafny proved the member in this text, whatever that rests on.
    pub fn is_proved(&self, member: &str) -> bool {
        self.answers.get(member) == Some(&Some(Verdict::Proved))
    }

    /// What may be said of a member, on this evidence.
    pub fn standing(&self, member: &str) -> Standing {
        let roots = self.declarations(member);
        match self.answers.get(member).copied().flatten() {
            Some(Verdict::NotProved) => return Standing::NotProved,
            Some(Verdict::OutOfResources) => return Standing::OutOfResources,
            Some(Verdict::Proved) if !roots.is_empty() => {}
            Some(Verdict::Proved) | None => return Standing::Unchecked,
        }
        let snapshot = &self.snapshot;
        let mut reliances = self.reliances(&roots);
        // Where an assumption is known, a promise of `false` needs no other explanation.
        let is_vacuous = |&&id: &&DeclId| {
            self.is_vacuous.get(member) == Some(&true)
                || (vacuity::proves_false_outright(snapshot, id) && reliances.is_empty())
        };
        if let Some(&id) = roots.iter().find(is_vacuous) {
            reliances.insert(0, vacuity::contradiction(snapshot, id));
            return Standing::Vacuous(reliances);
        }
        if let Some(&id) = roots.iter().find(|&&id| self.awaits_a_probe(id)) {
            let what = "its assumptions being consistent, which Dafny has not checked".to_owned();
            reliances.push(Reliance { location: name_location(snapshot, id), what });
        }
        if reliances.is_empty() {
            Standing::Verified(Seal(()))
        } else {
            Standing::Conditional(reliances)
        }
    }

    fn reliances(&self, roots: &[DeclId]) -> Vec<Reliance> {
        let snapshot = &self.snapshot;
        let mut used: BTreeSet<DeclId> =
            roots.iter().flat_map(|&id| snapshot.uses().all(id)).collect();
        used.retain(|id| !roots.contains(id));
        let mut found = Vec::new();
        for &id in roots.iter().chain(&used) {
            let mut assumed = assumptions(snapshot, id);
            let is_told_as_off =
                assumed.iter().any(|assumption| assumption.kind == AssumptionKind::SwitchedOff);
            let location = name_location(snapshot, id);
            if is_told_as_off {
                // Whatever verdict it has means nothing.
            } else if self.not_verified.contains(&id) && has_obligations(snapshot, id) {
                assumed.push(Assumption { kind: AssumptionKind::SwitchedOff, owner: id, location });
            } else if let Some(why) = self.shortfall(id) {
                found.push(Reliance {
                    location,
                    what: format!("`{}`, {why}", snapshot[id].item.name),
                });
            }
            found.extend(assumed.iter().map(|assumption| assumption.reliance(snapshot)));
        }
        if found.is_empty() {
            for id in used.into_iter().filter(|&id| vacuity::proves_false_outright(snapshot, id)) {
                let what = format!("`{}`, which proves `false`", snapshot[id].item.name);
                found.push(Reliance { location: name_location(snapshot, id), what });
            }
        }
        found.extend(unseen_text(snapshot));
        found
    }

    /// Why Dafny's word on a declaration is not enough to rely on it, if it is not.
    fn shortfall(&self, id: DeclId) -> Option<&'static str> {
        let is_due = has_obligations(&self.snapshot, id);
        match self.answer_on_dependency(id) {
            Some(Some(Verdict::Proved)) => None,
            Some(Some(Verdict::NotProved | Verdict::OutOfResources)) => Some("which is not proved"),
            // Of types and constants, Dafny mentions only those that fail.
            Some(None) if is_due && self.snapshot[id].callable().is_some() => {
                Some("which Dafny did not check")
            }
            None if is_due => Some("which has not been checked yet"),
            Some(None) | None => None,
        }
    }

    fn answer_on_dependency(&self, id: DeclId) -> Option<Answer> {
        let name = &self.snapshot[id].name;
        self.answers.get(name).or(self.earlier.get(name)).copied()
    }

    fn awaits_a_probe(&self, id: DeclId) -> bool {
        let snapshot = &self.snapshot;
        !self.is_vacuous.contains_key(&snapshot[id].name)
            && vacuity::needs_a_probe(snapshot, id)
            && !vacuity::proves_false_outright(snapshot, id)
    }

    /// A member that gets no verdict stays untested.
    async fn run_probe(
        &mut self,
        verifier: &impl Verifier,
        probe: Probe,
    ) -> Result<(), VerifierError> {
        let Ok(files) = probe.edit.apply(self.snapshot.sources()) else { return Ok(()) };
        let names = probe.names.iter().map(|(_, name)| name.clone()).collect();
        let query = self.query(files, Scope::Members(names), vacuity::BUDGET);
        let report = match verifier.check(&query, &mut |_| {}).await {
            Err(VerifierError::Refused(_) | VerifierError::Crashed(_)) => return Ok(()),
            report => report?,
        };
        let verdicts: HashMap<&str, Verdict> =
            report.members.iter().map(|member| (member.name.as_str(), member.verdict)).collect();
        for (id, name) in probe.names {
            if let Some(&verdict) = verdicts.get(name.as_str()) {
                let known = self.is_vacuous.entry(self.snapshot[id].name.clone()).or_default();
                *known |= verdict == Verdict::Proved;
            }
        }
        Ok(())
    }

    fn proved_among(&self, members: &[String]) -> Vec<DeclId> {
        let mut seen = HashSet::new();
        let proved = members.iter().filter(|name| self.is_proved(name) && seen.insert(*name));
        proved.flat_map(|name| self.declarations(name)).collect()
    }

    /// A type and a member may share a qualified name, and then they share a verdict.
    fn declarations(&self, member: &str) -> Vec<DeclId> {
        let namesakes = self.snapshot.named(member.rsplit('.').next().unwrap_or_default());
        namesakes.iter().copied().filter(|&id| self.snapshot[id].name == member).collect()
    }

    fn query(&self, files: Vec<SourceFile>, scope: Scope, budget: Budget) -> Query {
        Query { files, scope, options: self.options.clone(), budget, priority: self.priority }
    }
}

/// Text that Dafny reads and we do not. Anything may lie in it, so it bears on every proof.
fn unseen_text(snapshot: &Snapshot) -> Vec<Reliance> {
    let mut found = Vec::new();
    for (file, parsed) in snapshot.files().iter().enumerate() {
        // Dafny has read the program, so the error is ours.
        if let Some(error) = parsed.errors.first() {
            let what = format!("text that Laurel cannot read: {}", error.message);
            found.push(Reliance { location: Location { file, span: error.span }, what });
        }
        for Include { path, span } in &parsed.includes {
            if path.starts_with(['/', '\\']) || path.contains(':') {
                let what =
                    format!("{path}, which is included by an absolute path, and so is not checked");
                found.push(Reliance { location: Location { file, span: *span }, what });
            }
        }
    }
    found
}

/// Of two verdicts under one name, a failure counts.
fn record(answers: &mut HashMap<String, Answer>, member: &MemberVerdict) {
    let known = answers.entry(member.name.clone()).or_default();
    if matches!(known, None | Some(Verdict::Proved)) {
        *known = Some(member.verdict);
    }
}
