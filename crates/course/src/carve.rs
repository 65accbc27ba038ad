//! Makes a starter out of a verified program, by taking hints out of it.

use laurel_core::source::{SourceFile, remove};
use laurel_core::verify::{
    DafnyVersion, Options, Priority, Query, Scope, Verdict, Verifier, VerifierError,
};
use laurel_syntax::ast::{CallableKind, Clause, ClauseKind, Stmt, StmtKind};
use laurel_syntax::{DeclId, ExprKind, Program, Span};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::exercise::Settings;

/// Proof text that could be left to the student.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hint {
    pub member: String,
    pub span: Span,
    /// Whether the member fails without this one alone.
    pub needed: bool,
}

/// Tries the first file, which must verify, without each of its hints in turn.
pub async fn find_hints(
    verifier: &impl Verifier,
    files: &[SourceFile],
    options: &Options,
    on_hint: &mut dyn FnMut(Hint),
) -> Result<(), VerifierError> {
    let program = Program::new(files.iter().map(|file| &*file.text));
    for (id, decl) in program.decls().filter(|(_, decl)| decl.file == 0) {
        for span in hints(&program, id) {
            let query = Query {
                files: without(files, &[span]),
                scope: Scope::Members(vec![decl.name.clone()]),
                options: options.clone(),
                budget: Settings::default().budget,
                priority: Priority::Search,
            };
            // With no verdict, the rest did not resolve: it names this hint's label, say.
            if let Some(member) = verifier.check(&query, &mut |_| {}).await?.member(&decl.name) {
                on_hint(Hint {
                    member: decl.name.clone(),
                    span,
                    needed: member.verdict != Verdict::Proved,
                });
            }
        }
    }
    Ok(())
}

/// The files with these hints, which are in source order, taken out of the first.
pub fn without(files: &[SourceFile], hints: &[Span]) -> Vec<SourceFile> {
    let mut files = files.to_vec();
    files[0].text = remove(&files[0].text, hints);
    files
}

/// The `course.toml` of a course with this one exercise.
pub fn manifest(
    starter: &str,
    solution: &str,
    dafny: DafnyVersion,
    options: &Options,
) -> SourceFile {
    // JSON's strings and truth values are also TOML's.
    let (title, starter, solution) =
        (json!(starter.trim_end_matches(".dfy")), json!(starter), json!(solution));
    let mut text = format!("format = 1\ntitle = {title}\ndafny = \"{dafny}\"\n");
    let (chosen, usual) = (json!(options), json!(Options::default()));
    for (name, value) in
        chosen.as_object().into_iter().flatten().filter(|(name, value)| usual[name] != **value)
    {
        text += &format!("options.{name} = {value}\n");
    }
    SourceFile::new(
        "course.toml",
        format!("{text}\n[[exercise]]\nfile = {starter}\nsolution = {solution}\n"),
    )
}

/// In source order, and none inside another.
pub(crate) fn hints(program: &Program, id: DeclId) -> Vec<Span> {
    let Some(callable) = program[id].callable() else { return Vec::new() };
    // Where nothing is promised, the assertions are what there is to prove.
    let promises = callable.kind == CallableKind::Function
        || callable.clauses.iter().any(|it| it.kind == ClauseKind::Ensures);
    let is_hint =
        |clause: &&Clause| matches!(clause.kind, ClauseKind::Invariant | ClauseKind::Decreases);
    let mut spans: Vec<Span> = callable.clauses.iter().filter(is_hint).map(|it| it.span).collect();
    for statement in callable.statements() {
        match &statement.kind {
            StmtKind::Loop { clauses, .. } => {
                spans.extend(clauses.iter().filter(is_hint).map(|it| it.span))
            }
            StmtKind::Assert(_) if promises => spans.push(statement.span),
            StmtKind::Calc(_) | StmtKind::Reveal(_) => spans.push(statement.span),
            StmtKind::Forall { clauses, .. } if !clauses.is_empty() => spans.push(statement.span),
            _ if calls_a_lemma(program, statement) => spans.push(statement.span),
            _ => {}
        }
    }
    spans.sort_by_cached_key(|span| span.start);
    spans.dedup_by(|inner, outer| outer.covers(*inner));
    spans
}

fn calls_a_lemma(program: &Program, statement: &Stmt) -> bool {
    let StmtKind::Call(call) = &statement.kind else { return false };
    let ExprKind::Call(callee, _) = call.kind() else { return false };
    let (ExprKind::Name(name) | ExprKind::Field(_, name)) = callee.kind() else { return false };
    let mut named = program.decls().filter(|(_, decl)| decl.item.name == *name);
    named.all(|(_, decl)| decl.callable().is_some_and(|it| it.kind == CallableKind::Lemma))
}
