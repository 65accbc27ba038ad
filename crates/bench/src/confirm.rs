//! The last word on a task: a new Dafny process, on the whole of the patched text.

use laurel_core::verify::{Query, Report, Scope, Verdict, VerifierError};
use laurel_proxy::dafny::Checker;
use laurel_syntax::Program;

use crate::dafny::query;
use crate::task::Task;

/// Why a cold run falls short of proving the task with `text` as its file, if it does.
pub(crate) async fn shortfall(
    cold: &Checker,
    task: &Task,
    text: &str,
) -> Result<Option<String>, VerifierError> {
    let mut required = added_members(&task.files[0].text, text);
    required.extend(task.member.clone());
    let scope = match task.member {
        Some(_) => Scope::Members(required.clone()),
        None => Scope::Everything,
    };
    let mut query = Query { scope, ..query(&task.files, None) };
    text.clone_into(&mut query.files[0].text);
    Ok(fault(&cold.run(&query, |_| {}).await?, &required))
}

/// The lemmas and other callables that a repair has brought. Its proof is worth no more than theirs.
fn added_members(broken: &str, patched: &str) -> Vec<String> {
    let (before, after) = (Program::new([broken]), Program::new([patched]));
    let callables = after.decls().filter(|(_, decl)| decl.callable().is_some());
    let names = callables.map(|(_, decl)| decl.name.clone());
    names.filter(|name| before.find(name).is_none()).collect()
}

/// Nothing may fail, and Dafny must have a verdict on each of `required`.
fn fault(report: &Report, required: &[String]) -> Option<String> {
    if let Some(error) = report.diagnostics.iter().find(|diagnostic| diagnostic.is_error()) {
        return Some(error.message.clone());
    }
    if let Some(member) = report.members.iter().find(|member| member.verdict != Verdict::Proved) {
        let reason = member.errors.first().map_or("not proved", |error| &error.message);
        return Some(format!("{}: {reason}", member.name));
    }
    if let Some(name) = required.iter().find(|name| report.member(name).is_none()) {
        return Some(format!("Dafny gave no verdict on {name}"));
    }
    report.members.is_empty().then(|| "Dafny verified nothing".to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lemmas_that_a_repair_adds_must_be_proved_too() {
        let broken = "module M { lemma Goal() {} } lemma Step() {}";
        let patched = "module M { lemma Step() {} lemma Goal() { Step(); } } lemma Step() {}";
        assert_eq!(added_members(broken, patched), ["M.Step"]);
    }
}
