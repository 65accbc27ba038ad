//! What holds around a loop, tried as its invariants.
//!
//! A loop that writes to an array or a field makes the solver forget what the class's invariants, and
//! those of the loops around it, say of that. Authors leave these out, since they mean them to hold
//! throughout.

use laurel_core::trust::Evidence;
use laurel_core::verify::{Options, Priority, Scope, Verdict, Verifier, VerifierError};
use laurel_syntax::ast::{Clause, ClauseKind, StmtKind, clauses_of};
use laurel_syntax::{Edit, Expr, ExprKind, Program, Replacement, Snapshot, SourceFile, Span};

/// Each round drops the invariants that have failed.
const ROUNDS: usize = 3;

/// The files with those invariants in them, if the member is then proved, and the edit that did it.
pub(crate) async fn carry_inward(
    verifier: &impl Verifier,
    files: &[SourceFile],
    member: &str,
) -> Result<Option<(Vec<SourceFile>, Edit)>, VerifierError> {
    let mut candidates = candidates(&files[0].text, member);
    for _ in 0..ROUNDS {
        let edit: Edit = candidates.iter().cloned().collect();
        let (false, Ok(edited)) = (candidates.is_empty(), edit.apply(files)) else { break };
        let mut evidence =
            Evidence::new(&Snapshot::new(edited.clone()), &Options::default(), Priority::Search);
        let scope = Scope::Members(vec![member.to_owned()]);
        let report = evidence.check(verifier, scope, &mut |_| {}).await?;
        let Some(verdict) = report.members.iter().find(|own| own.name == member) else { break };
        if verdict.verdict == Verdict::Proved {
            return Ok(Some((edited, edit)));
        }
        let errors: Vec<usize> =
            verdict.errors.iter().filter_map(|error| Some(error.location?.span.start)).collect();
        let (before, mut inserted) = (candidates.len(), 0);
        candidates.retain(|Replacement { span, text, .. }| {
            let place = Span::new(span.start + inserted, span.start + inserted + text.len());
            inserted += text.len();
            !errors.iter().any(|error| place.contains(*error))
        });
        if candidates.len() == before {
            break;
        }
    }
    Ok(None)
}

/// In the order of the text.
fn candidates(text: &str, member: &str) -> Vec<Replacement> {
    let program = Program::new([text]);
    let callable = program.find(member).and_then(|id| program[id].callable());
    let mut loops: Vec<(Span, &[Clause])> = Vec::new();
    for statement in callable.into_iter().flat_map(|callable| callable.statements()) {
        if let StmtKind::Loop { clauses, body: Some(body), .. } = &statement.kind {
            loops.push((body.span, clauses));
        }
    }
    loops.sort_by_key(|(body, _)| body.start);
    // A class's invariants are among both the preconditions and the postconditions.
    let contract = callable.map_or(&[][..], |callable| &callable.clauses);
    let kept: Vec<&Expr> = clauses_of(contract, ClauseKind::Requires)
        .filter(|claim| clauses_of(contract, ClauseKind::Ensures).any(|other| other == *claim))
        .collect();
    let mut found = Vec::new();
    for (inner, own) in &loops {
        let writes = clauses_of(own, ClauseKind::Modifies)
            .any(|target| !matches!(target.kind(), ExprKind::Display(..)));
        if !writes {
            continue;
        }
        let around = loops.iter().filter(|(outer, _)| outer != inner && outer.covers(*inner));
        let outer = around.flat_map(|(_, clauses)| clauses_of(clauses, ClauseKind::Invariant));
        let mut known: Vec<_> = clauses_of(own, ClauseKind::Invariant).collect();
        for claim in kept.iter().copied().chain(outer) {
            if reads_state(claim) && !known.contains(&claim) {
                known.push(claim);
                found.push(Replacement::insert(0, inner.start, format!("invariant {claim}\n")));
            }
        }
    }
    found
}

fn reads_state(claim: &Expr) -> bool {
    claim.descendants().any(|part| match part.kind() {
        ExprKind::Field(_, name) => name != "Length",
        other => matches!(other, ExprKind::Index(..)),
    })
}
