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

const LONGEST_NAME: usize = 100;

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

/// What a teacher calls an exercise. Students' answers are stored under it, so two need two names.
pub struct Name {
    title: String,
    stem: String,
}

impl Name {
    pub fn new(text: &str) -> Result<Self, String> {
        let title = text.trim().trim_end_matches(".dfy");
        let words = title.split(|c: char| !c.is_alphanumeric() && c != '_');
        let stem = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
        if stem.is_empty() {
            Err("The exercise needs a name with a letter or a digit in it.".to_owned())
        } else if title.contains(char::is_control) || title.len() > LONGEST_NAME {
            Err(format!("A name is one line of at most {LONGEST_NAME} bytes."))
        } else {
            Ok(Self { title: title.to_owned(), stem })
        }
    }

    /// The name as a file or a folder can have it.
    pub fn stem(&self) -> &str {
        &self.stem
    }
}

/// An exercise that is made of a verified program.
pub struct Carving<'a> {
    /// The first file is the solution.
    pub solved: &'a [SourceFile],
    /// In source order.
    pub left_out: &'a [Span],
    /// The members that fail without those hints. One that only lost a spare hint is no task.
    pub tasks: &'a [&'a str],
    pub dafny: DafnyVersion,
    pub options: &'a Options,
}

impl Carving<'_> {
    /// The files of a course with this one exercise.
    pub fn course(&self, name: &Name) -> Result<Vec<SourceFile>, String> {
        // The starter stays in its folder, from which it includes the other files.
        let old = &self.solved[0].name;
        let folder = &old[..old.rfind('/').map_or(0, |slash| slash + 1)];
        let starter = format!("{folder}{}.dfy", name.stem);
        let solution = format!("{folder}{}_solution.dfy", name.stem);
        for file in &self.solved[1..] {
            if [&starter, &solution].iter().any(|own| own.eq_ignore_ascii_case(&file.name)) {
                return Err(format!("The program has a file {} already.", file.name));
            }
        }
        let manifest = self.manifest(&name.title, &starter, &solution);
        let mut files = without(self.solved, self.left_out);
        files[0].name = starter;
        files.push(SourceFile::new(solution, &self.solved[0].text));
        files.push(SourceFile::new("course.toml", manifest));
        Ok(files)
    }

    /// JSON's strings and truth values are also TOML's.
    fn manifest(&self, title: &str, starter: &str, solution: &str) -> String {
        let [title, starter, solution] = [title, starter, solution].map(|text| json!(text));
        let mut text = format!("format = 1\ntitle = {title}\ndafny = \"{}\"\n", self.dafny);
        let (chosen, usual) = (json!(self.options), json!(Options::default()));
        for (name, value) in chosen.as_object().into_iter().flatten() {
            if usual[name] != *value {
                text += &format!("options.{name} = {value}\n");
            }
        }
        text +=
            &format!("\n[[exercise]]\nfile = {starter}\nsolution = {solution}\ntitle = {title}\n");
        for task in self.tasks {
            text += &format!("points.{} = 1\n", json!(task));
        }
        text
    }
}

/// In source order, and none inside another.
pub(crate) fn hints(program: &Program, id: DeclId) -> Vec<Span> {
    let Some(callable) = program[id].callable() else { return Vec::new() };
    // Where nothing is promised, the assertions are what there is to prove.
    let promises = callable.kind == CallableKind::Function
        || callable.clauses.iter().any(|clause| clause.kind == ClauseKind::Ensures);
    let is_hint =
        |clause: &&Clause| matches!(clause.kind, ClauseKind::Invariant | ClauseKind::Decreases);
    let mut spans: Vec<Span> =
        callable.clauses.iter().filter(is_hint).map(|clause| clause.span).collect();
    for statement in callable.statements() {
        match &statement.kind {
            StmtKind::Loop { clauses, .. } => {
                spans.extend(clauses.iter().filter(is_hint).map(|clause| clause.span))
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
    named.all(|(_, decl)| {
        decl.callable().is_some_and(|callable| callable.kind == CallableKind::Lemma)
    })
}
