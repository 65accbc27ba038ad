//! The variables that a proof declares for itself.

use laurel_syntax::Context;
use laurel_syntax::ast::CallableKind;

use crate::obligation::Obligation;

/// `stem`, or that with primes, so that it hides nothing at the place and nothing in the member's body.
pub(super) fn unused_name(context: &Context<'_>, stem: &str) -> String {
    let (program, member) = (context.program, context.owner);
    let body = program.body(member).unwrap_or_default();
    let is_in_body = |name: &str| {
        program
            .tokens(program[member].file, body)
            .iter()
            .any(|token| &program.text(member)[token.span] == name)
    };
    let mut name = stem.to_owned();
    while context.variable(&name).is_some()
        || program.lookup(member, &name).is_some()
        || is_in_body(&name)
    {
        name.push('\'');
    }
    name
}

/// The word that declares a variable of the proof's own.
pub(super) fn declarer(obligation: &Obligation<'_>) -> &'static str {
    if obligation.callable().kind == CallableKind::Lemma { "var" } else { "ghost var" }
}
