//! Removes the assertions that a proof does not need.
//!
//! This is no repair, and shares no gate with one. The only edit here is to take out a whole
//! `assert` statement, and a [`Trimmed`] comes only from Dafny's proof of the text that is left.

use laurel_syntax::ast::{CallableKind, ClauseKind, Stmt, StmtKind};
use laurel_syntax::{DeclId, ExprKind, Literal, Program, Span};

use crate::source::{SourceFile, parse, remove};
use crate::verify::{
    Budget, MemberVerdict, Options, Priority, Query, Scope, Verdict, Verifier, VerifierError,
};

/// An assertion stays if the proof costs more than twice as much without it, and this much besides.
const SLACK: u64 = 200_000;

/// A member that Dafny proved with these assertions gone.
#[derive(Debug)]
pub struct Trimmed {
    files: Vec<SourceFile>,
    removed: Vec<Span>,
    effort: Option<(u64, u64)>,
}

impl Trimmed {
    pub fn files(&self) -> &[SourceFile] {
        &self.files
    }

    /// The statements, in the member's file as it was.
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
    /// Each assertion is needed, or is there for its own sake.
    Unchanged,
    /// It does not verify as it stands.
    NotProved,
}

pub async fn trim(
    verifier: &impl Verifier,
    files: &[SourceFile],
    member: &str,
    options: &Options,
) -> Result<Outcome, VerifierError> {
    let program = parse(files);
    let found = program.find(member).map(|id| (program[id].file, hints(&program, id)));
    let Some((file, hints)) = found.filter(|(_, hints)| !hints.is_empty()) else {
        return Ok(Outcome::Unchanged);
    };
    let without = |spans: &[Span]| {
        let mut files = files.to_vec();
        files[file].text = remove(&files[file].text, spans);
        files
    };
    let proof = async |spans: &[Span],
                       budget: Budget|
           -> Result<Option<MemberVerdict>, VerifierError> {
        let (files, scope) = (without(spans), Scope::Members(vec![member.to_owned()]));
        let query =
            Query { files, scope, options: options.clone(), budget, priority: Priority::Search };
        let report = verifier.check(&query, &mut |_| {}).await?;
        Ok(report.member(member).filter(|it| it.verdict == Verdict::Proved).cloned())
    };
    let measured = Budget { seed: Some(0), ..Budget::default() };
    let Some(before) = proof(&[], measured).await? else { return Ok(Outcome::NotProved) };
    let resources = before.resources.and_then(|it| u32::try_from(2 * it + SLACK).ok());

    let mut removed: Vec<Span> = Vec::new();
    // Most assertions are needless, so they are tried in runs, which are halved when they fail.
    let mut runs = vec![hints.as_slice()];
    while let Some(run) = runs.pop() {
        let more = [&removed, run].concat();
        if proof(&more, Budget { resources, ..Budget::default() }).await?.is_some() {
            removed = more;
        } else if run.len() > 1 {
            let (first, second) = run.split_at(run.len() / 2);
            runs.extend([second, first]);
        }
    }
    if removed.is_empty() {
        return Ok(Outcome::Unchanged);
    }
    let Some(after) = proof(&removed, measured).await? else { return Ok(Outcome::Unchanged) };
    let effort = before.resources.zip(after.resources);
    Ok(Outcome::Trimmed(Trimmed { files: without(&removed), removed, effort }))
}

/// The assertions that are there only to help the solver, in source order.
fn hints(program: &Program, member: DeclId) -> Vec<Span> {
    let (item, text) = (&program[member].item, program.text(member));
    let Some((callable, body)) = item.callable().zip(program.body(member)) else {
        return Vec::new();
    };
    // Where nothing is promised, the assertions are what there is to prove.
    let promises = callable.kind == CallableKind::Function
        || callable.clauses.iter().any(|it| it.kind == ClauseKind::Ensures);
    let name = &item.name;
    let is_test = item.attribute("test").is_some()
        || name == "Main"
        || name.contains("Test")
        || name.split('_').any(|word| word.starts_with("test"));
    let is_hint = |statement: &&Stmt| match &statement.kind {
        // With a label or an attribute, or as a mark of what cannot be reached, it has another job.
        StmtKind::Assert(claim) => {
            text[statement.span.start..claim.span.start].trim_end() == "assert"
                && *claim.kind() != ExprKind::Literal(Literal::Bool(false))
        }
        _ => false,
    };
    let statements =
        callable.statements().filter(|it| promises && !is_test && body.covers(it.span));
    let mut spans: Vec<Span> = statements.filter(is_hint).map(|it| it.span).collect();
    spans.sort_by_cached_key(|span| span.start);
    spans
}

#[cfg(test)]
mod tests {
    use super::*;

    fn without_hints(text: &str) -> String {
        let program = Program::new([text]);
        let (member, _) = program.decls().next().unwrap();
        remove(text, &hints(&program, member))
    }

    #[test]
    fn a_statement_goes_with_its_line_and_no_other_byte() {
        let text = "lemma L() ensures true {\r\n\tassert a; assert b;\r\n\tassert c by {\r\n assert d;\r\n\t}\r\n\
                    \tassert e; // é\r\n\tF(); assert f;\r\n\tif x { assert g; }\r\n}";
        assert_eq!(
            without_hints(text),
            "lemma L() ensures true {\r\n\t// é\r\n\tF();\r\n\tif x { }\r\n}"
        );
    }

    #[test]
    fn what_the_author_wanted_checked_stays() {
        for text in [
            "method Check() { assert 1 < 2; }",
            "method {:test} M() ensures true { assert 1 < 2; }",
            "method SumTest() ensures true { assert 1 < 2; }",
            "lemma L() ensures assert 0 < 1; true { assert A: 1 < 2; assert {:error \"no\"} 1 < 2; assert false; }",
        ] {
            assert_eq!(without_hints(text), text);
        }
    }
}
