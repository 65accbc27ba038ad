//! What hints may do besides helping the proof: change how the text is read, bring in other proofs,
//! or cause a warning. The confirmation looks at each of these.

use std::collections::{BTreeSet, HashSet};

use laurel_syntax::{DeclId, Program};

use super::draft::Draft;
use super::session::{Attempt, Session};
use crate::diagnostic::Diagnostic;
use crate::gate::Form;
use crate::source::Location;
use crate::trust::has_obligations;
use crate::verify::{Report, Verdict};

/// Whether every token of the user's is still there, and the file parses as well as it did.
pub(super) fn only_adds<V>(session: &Session<'_, V>, patched: &Program, draft: &Draft) -> bool {
    let file = session.program[session.member].file;
    let (old, new) = (&session.program.files()[file], &patched.files()[file]);
    let restored =
        new.tokens.iter().map(|token| draft.edit.back(Location { file, span: token.span }).span);
    // An added token goes back to an empty span.
    let kept = restored.filter(|span| !span.is_empty());
    kept.eq(old.tokens.iter().map(|token| token.span)) && new.errors.len() <= old.errors.len()
}

/// The other members that must verify too: the lemmas that the hints add, those that they call with
/// all that those use, and the members of a cycle that the hints close, whose termination is now in question.
/// `member` is the session's member in `patched`.
pub(super) fn affected_members<V>(
    session: &Session<'_, V>,
    patched: &Program,
    member: DeclId,
    hints: &[Attempt],
) -> Vec<String> {
    let (original, uses) = (session.program, patched.uses());
    let mut affected = BTreeSet::new();
    for hint in hints {
        let called = match hint.candidate.form() {
            Form::LemmaCall(lemma) => std::slice::from_ref(&original[*lemma].name),
            Form::Proof { calls } => calls,
            Form::Lemma { name, calls } => {
                affected.extend(patched.find(name));
                calls
            }
            _ => &[],
        };
        for lemma in called.iter().filter_map(|name| patched.find(name)) {
            if lemma != member {
                affected.insert(lemma);
                affected.extend(uses.all(lemma));
            }
        }
    }
    let used_before: HashSet<&str> = original
        .uses()
        .direct(session.member)
        .into_iter()
        .map(|id| original[id].name.as_str())
        .collect();
    // Every call of the member within its cycle is measured against a new `decreases` clause.
    let has_new_measure = hints.iter().any(|hint| hint.candidate.is_measure());
    let cycle = uses.cycle(member);
    let is_new = |id: &DeclId| has_new_measure || !used_before.contains(patched[*id].name.as_str());
    if uses.direct(member).iter().any(|id| is_new(id) && cycle.contains(id)) {
        affected.extend(cycle);
    }
    let others = affected.into_iter().filter(|&id| id != member && has_obligations(patched, id));
    others.map(|id| patched[id].name.clone()).collect()
}

/// A warning in the member that Dafny did not give `before` the hints.
pub(super) fn new_warning<'r, V>(
    session: &Session<'_, V>,
    before: &Report,
    after: &'r Report,
    draft: &Draft,
) -> Option<&'r Diagnostic> {
    // Reaching Dafny's limit on errors is a warning too, and those errors speak for themselves.
    if after.member(session.job.member)?.verdict != Verdict::Proved {
        return None;
    }
    let member = &session.program[session.member];
    let start = |diagnostic: &Diagnostic| diagnostic.location.map(|at| (at.file, at.span.start));
    let mut warnings = after.diagnostics.iter().filter(|diagnostic| !diagnostic.is_error());
    warnings.find(|warning| {
        let position = start(&draft.restore(warning));
        let is_in_member = position
            .is_some_and(|(file, offset)| file == member.file && member.item.span.contains(offset));
        is_in_member && before.diagnostics.iter().all(|old| start(old) != position)
    })
}
