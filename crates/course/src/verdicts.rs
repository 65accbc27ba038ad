//! From what Dafny and the account of trust say of a submission, to remarks.

use laurel_core::trust::{Evidence, Standing, assumptions, has_obligations, not_verified};
use laurel_core::verify::Report;
use laurel_syntax::{DeclId, Location, Program};

use crate::remark::{Concern, Remark};

/// A fault for each of the members `asked` about that Dafny did not prove. Those that the gate has
/// `known` faults in need no second reason.
pub(crate) fn failures(
    evidence: &Evidence,
    report: &Report,
    asked: &[String],
    known: &[Remark],
) -> Vec<Remark> {
    let program: &Program = evidence.snapshot();
    let has_fault = |name: &str| known.iter().any(|remark| remark.is_fault() && remark.is_on(name));
    let mut faults = Vec::new();
    for name in asked.iter().filter(|name| !evidence.is_proved(name)) {
        let verdicts = report.members.iter().filter(|member| member.name == *name);
        let errors: Vec<_> = verdicts.flat_map(|member| &member.errors).collect();
        faults.extend(errors.iter().map(|error| Remark::from_dafny(Some(name), error)));
        let Some(id) = program.find(name) else { continue };
        let is_due = program[id].callable().is_some() && has_obligations(program, id);
        let has_failed = evidence.standing(name) != Standing::Unchecked;
        if errors.is_empty() && (has_failed || is_due) && !has_fault(name) {
            let message = format!("Dafny did not verify `{name}`.");
            let fault = Remark::fault(Some(name), Some(program[id].item.name_span), message);
            faults.push(fault.about(Concern::Proof));
        }
    }
    for problem in &report.diagnostics {
        let at = problem.location.filter(|at| at.file == 0);
        let member = at.and_then(|at| member_at(program, at)).map(|id| program[id].name.as_str());
        // The warning finds a bodiless statement even where our own tree does not reach.
        let is_unnoticed =
            problem.message.contains("has no body") && member.is_some_and(|name| !has_fault(name));
        let fault = Remark::fault(member, at.map(|at| at.span), problem.message.clone());
        if (problem.is_error() || is_unnoticed) && !known.contains(&fault) {
            faults.push(fault);
        }
    }
    faults
}

/// A review for each condition of a proof that neither the gate nor Dafny's verdicts account for,
/// so that nothing which the account of trust doubts can pass unseen.
pub(crate) fn unexplained_conditions(
    evidence: &Evidence,
    member: &str,
    known: &[Remark],
) -> Vec<Remark> {
    let Standing::Conditional(reliances) = evidence.standing(member) else { return Vec::new() };
    let program: &Program = evidence.snapshot();
    let switched_off = not_verified(program);
    let mut reviews = Vec::new();
    for reliance in reliances.iter().filter(|reliance| reliance.location.file == 0) {
        let is_explained = member_at(program, reliance.location).is_some_and(|id| {
            let name = &program[id].name;
            // The gate has judged every assumption. What was not asked about is the teacher's.
            assumptions(program, id).iter().any(|one| one.location == reliance.location)
                || switched_off.contains(&id)
                || known.iter().any(|remark| remark.is_on(name))
                || !evidence.unasked(std::slice::from_ref(name)).is_empty()
        });
        if !is_explained {
            let message = format!("Read the proof of `{member}`. It rests on {}.", reliance.what);
            let review = Remark::review(member, reliance.location.span, message);
            reviews.push(review.about(Concern::Proof));
        }
    }
    reviews
}

/// The innermost declaration around a place, other than a module.
pub(crate) fn member_at(program: &Program, at: Location) -> Option<DeclId> {
    let around = program.decls().filter(|(_, decl)| {
        decl.file == at.file && !decl.is_module() && decl.item.span.contains(at.span.start)
    });
    around.last().map(|(id, _)| id)
}
