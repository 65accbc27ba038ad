//! The messages that are about the solver, and say nothing about the program.

use laurel_core::diagnostic::Diagnostic;

/// Whether the solver gave no answer, as opposed to finding that a claim might not hold.
pub fn is_no_answer(diagnostic: &Diagnostic) -> bool {
    const OPENINGS: [&str; 7] = [
        "Verification of '",
        "Verification out of memory",
        "Verification inconclusive",
        "Verification encountered solver exception",
        "Internal error occurred",
        "Timed out on",
        "Out of resource on",
    ];
    is_out_of_resource(diagnostic)
        || OPENINGS.iter().any(|opening| diagnostic.message.starts_with(opening))
}

/// Whether the solver used up its resource count. Unlike a time-out, this happens on every run.
pub fn is_out_of_resource(diagnostic: &Diagnostic) -> bool {
    diagnostic.message.starts_with("Verification out of resource")
}

/// Whether the solver died under Dafny, which is no verdict of any kind.
pub fn is_solver_lost(diagnostic: &Diagnostic) -> bool {
    const OPENINGS: [&str; 3] = ["Internal error occurred", "Advisory: ", "Prover error"];
    const CAUSES: [&str; 6] =
        ["pipe", "write fault", "i/o exception", "prover died", "smtlib", "disposed"];
    let message = &diagnostic.message;
    let lower_case = message.to_lowercase();
    let is_internal = OPENINGS.iter().any(|opening| message.starts_with(opening));
    message.starts_with("Verification encountered solver exception")
        || (is_internal && CAUSES.iter().any(|cause| lower_case.contains(cause)))
}
