//! Removes the assertions that a proof does not need and, if asked, its lemma calls and invariants.
//!
//! This is no repair, and shares no gate with one. The only edit here is to take out a whole
//! statement or clause, and a [`Trimmed`] comes only from Dafny's proof of the text that is left.
//!
//! An assertion that no proof needs may still be there to state something. So one goes only if it
//! says no more than the contract does: Dafny must prove it from the contract alone, without the code.

mod statements;

use laurel_syntax::ast::{CallableKind, Stmt};
use laurel_syntax::{DeclId, Edit, Program, Snapshot, Span};

use self::statements::{contract_probe, hints, invariants, lemma_calls, speaks_of_the_outcome};
use crate::source::{SourceFile, removing};
use crate::verify::{
    Budget, MemberVerdict, Options, Priority, Query, Scope, Verdict, Verifier, VerifierError,
};

/// An assertion stays if the proof costs more than twice as much without it, and this much besides.
const SLACK: u64 = 200_000;

/// What may be removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    Assertions,
    /// Lemma calls and loop invariants too.
    All,
}

/// A member that Dafny proved with these hints gone.
#[derive(Debug)]
pub struct Trimmed {
    edit: Edit,
    removed: Vec<Span>,
    effort: Option<(u64, u64)>,
}

impl Trimmed {
    pub fn edit(&self) -> &Edit {
        &self.edit
    }

    /// The statements and clauses, in the member's file as it was.
    pub fn removed(&self) -> &[Span] {
        &self.removed
    }

    /// Z3's resource units before and after, if Dafny told.
    pub fn effort(&self) -> Option<(u64, u64)> {
        self.effort
    }
}

#[derive(Debug)]
pub enum Outcome {
    Trimmed(Trimmed),
    /// Each hint is needed, or is there for its own sake.
    Unchanged,
    /// It does not verify as it stands.
    NotProved,
}

struct Trial<'a, V> {
    verifier: &'a V,
    snapshot: &'a Snapshot,
    member: DeclId,
    options: &'a Options,
}

/// How many hints [`trim`] would try a member's proof without, at most. Dafny is not asked.
pub fn count_hints(program: &Program, member: DeclId, reach: Reach) -> usize {
    hints(program, member).len() + calls_and_invariants(program, member, reach).len()
}

fn calls_and_invariants(program: &Program, member: DeclId, reach: Reach) -> Vec<Span> {
    match reach {
        Reach::Assertions => Vec::new(),
        Reach::All => [lemma_calls(program, member), invariants(program, member)].concat(),
    }
}

pub async fn trim(
    verifier: &impl Verifier,
    snapshot: &Snapshot,
    member: &str,
    options: &Options,
    reach: Reach,
) -> Result<Outcome, VerifierError> {
    let Some(member) = snapshot.find(member) else { return Ok(Outcome::Unchanged) };
    let trial = Trial { verifier, snapshot, member, options };
    let mut hints_found = calls_and_invariants(snapshot, member, reach);
    for statement in hints(snapshot, member) {
        if !trial.says_more_than_the_contract(statement).await? {
            hints_found.push(statement.span);
        }
    }
    if hints_found.is_empty() {
        return Ok(Outcome::Unchanged);
    }
    let measured = Budget { seed: Some(0), ..Budget::default() };
    let Some(before) = trial.proof_without(&[], measured).await? else {
        return Ok(Outcome::NotProved);
    };
    let resources = before.resources.and_then(|spent| u32::try_from(2 * spent + SLACK).ok());

    hints_found.sort_by_cached_key(|span| span.start);
    let removed = trial.needless(hints_found, Budget { resources, ..Budget::default() }).await?;
    if removed.is_empty() {
        return Ok(Outcome::Unchanged);
    }
    let Some(after) = trial.proof_without(&removed, measured).await? else {
        return Ok(Outcome::Unchanged);
    };
    let effort = before.resources.zip(after.resources);
    Ok(Outcome::Trimmed(Trimmed { edit: trial.removing(&removed), removed, effort }))
}

impl<V: Verifier> Trial<'_, V> {
    fn removing(&self, spans: &[Span]) -> Edit {
        removing(self.snapshot[self.member].file, self.snapshot.text(self.member), spans)
    }

    /// Those of `hints` that the proof can do without, all at once. Both are in source order.
    async fn needless(
        &self,
        mut hints: Vec<Span>,
        budget: Budget,
    ) -> Result<Vec<Span>, VerifierError> {
        let mut removed: Vec<Span> = Vec::new();
        // A hint may have stayed only for the sake of a later one, which has gone since.
        while !hints.is_empty() {
            let count = removed.len();
            // Most hints are needless, so they are tried in runs, which are halved when they fail.
            let mut runs = vec![hints.as_slice()];
            while let Some(run) = runs.pop() {
                let mut more = [&removed, run].concat();
                more.sort_by_cached_key(|span| span.start);
                if self.proof_without(&more, budget).await?.is_some() {
                    removed = more;
                } else if run.len() > 1 {
                    let (first, second) = run.split_at(run.len() / 2);
                    runs.extend([second, first]);
                }
            }
            if removed.len() == count {
                break;
            }
            hints.retain(|hint| !removed.contains(hint));
        }
        Ok(removed)
    }

    /// Whether an assertion states something of the code's outcome that the contract does not.
    async fn says_more_than_the_contract(&self, assertion: &Stmt) -> Result<bool, VerifierError> {
        let decl = &self.snapshot[self.member];
        // A lemma has no outcome but what it claims, so all of its body is proof.
        let is_lemma = decl.callable().is_some_and(|callable| callable.kind == CallableKind::Lemma);
        if is_lemma || !speaks_of_the_outcome(self.snapshot, self.member, assertion) {
            return Ok(false);
        }
        let probe = contract_probe(self.snapshot, self.member, assertion);
        let Some(Ok(files)) = probe.map(|edit| edit.apply(self.snapshot.sources())) else {
            return Ok(true);
        };
        Ok(self.proof(files, Budget::default()).await?.is_none())
    }

    async fn proof_without(
        &self,
        spans: &[Span],
        budget: Budget,
    ) -> Result<Option<MemberVerdict>, VerifierError> {
        match self.removing(spans).apply(self.snapshot.sources()) {
            Ok(files) => self.proof(files, budget).await,
            Err(_) => Ok(None),
        }
    }

    async fn proof(
        &self,
        files: Vec<SourceFile>,
        budget: Budget,
    ) -> Result<Option<MemberVerdict>, VerifierError> {
        let name = &self.snapshot[self.member].name;
        let (scope, options) = (Scope::Members(vec![name.clone()]), self.options.clone());
        let query = Query { files, scope, options, budget, priority: Priority::Search };
        let report = self.verifier.check(&query, &mut |_| {}).await?;
        Ok(report.member(name).filter(|member| member.verdict == Verdict::Proved).cloned())
    }
}
