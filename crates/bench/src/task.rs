//! From a row of a list to the broken program. The removed text and its place go no further.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use laurel_core::source::SourceFile;
use laurel_syntax::{LineIndex, Program, Span, lex, outline, parse};

use crate::list::{Entry, digest};
use crate::tip;

pub(crate) struct Task {
    /// The broken file, and then those that it needs.
    pub(crate) files: Vec<SourceFile>,
    pub(crate) examples: Vec<SourceFile>,
    /// The one member that must verify, or `None` for the whole file.
    pub(crate) member: Option<String>,
    /// The `dfyconfig.toml` whose options apply.
    pub(crate) project: Option<PathBuf>,
    /// The flags for Dafny.
    pub(crate) flags: Vec<String>,
    /// Whether it is solved if Dafny proves it as it stands.
    pub(crate) count_unaided: bool,
}

impl Task {
    pub(crate) fn load(checkouts: &Path, entry: &Entry) -> Result<Self> {
        let folder = checkouts.join(entry.codebase.folder.as_ref().unwrap_or(&entry.codebase_name));
        let task = folder.canonicalize().map_err(Into::into).and_then(|root| read(&root, entry));
        task.with_context(|| format!("task {}: {}", entry.id, entry.codebase.advice(&folder)))
    }
}

fn read(root: &Path, entry: &Entry) -> Result<Task> {
    let path = root.join(&entry.file);
    if laurel_project::has_extension(&path, "smt2") {
        return translate(&path, entry);
    }
    let folders: Vec<PathBuf> =
        entry.codebase.examples.iter().map(|folder| root.join(folder)).collect();
    let home = |file: &Path| {
        let holding = folders.iter().filter(|folder| file.starts_with(folder));
        holding.max_by_key(|folder| folder.components().count()).cloned()
    };
    let own_home = home(&path);
    let paths: Vec<PathBuf> = [path.clone()].into_iter().chain(own_home.clone()).collect();
    let projects = laurel_project::load(&paths, &entry.codebase.flags)?;
    let project = projects.into_iter().find(|project| project.targets.contains(&path));
    let project = project.with_context(|| format!("{} is not a plain path", entry.file))?;
    let program = project.program(&path)?;
    let is_example = |file: &usize| {
        !program.contains(file) && own_home.is_some() && home(project.path(*file)) == own_home
    };
    let examples = (0..project.files.len()).filter(is_example);
    let examples = examples.map(|file| project.files[file].clone()).collect();
    let mut files: Vec<_> = program.iter().map(|&file| project.with_mark(file)).collect();

    let text = &mut files[0].text;
    ensure_unchanged(text, entry)?;
    let member = entry.cut.map(|span| cut(text, span, entry)).transpose()?;
    let member = member.filter(|_| !entry.codebase.whole_file);
    let count_unaided = entry.codebase.count_unaided;
    Ok(Task {
        files,
        examples,
        member,
        project: project.config,
        flags: project.flags,
        count_unaided,
    })
}

/// The task of a TIP problem.
fn translate(path: &Path, entry: &Entry) -> Result<Task> {
    ensure!(entry.cut.is_none(), "nothing can be cut from {}, which is not Dafny", entry.file);
    let problem = laurel_project::read(path)?;
    ensure_unchanged(&problem, entry)?;
    let program = tip::to_dafny(&problem).with_context(|| format!("bad problem {}", entry.file))?;
    Ok(Task {
        files: vec![SourceFile::new("problem.dfy", program)],
        examples: Vec::new(),
        member: None,
        project: None,
        flags: entry.codebase.flags.clone(),
        count_unaided: entry.codebase.count_unaided,
    })
}

fn ensure_unchanged(text: &str, entry: &Entry) -> Result<()> {
    let is_same = entry.row.digest.as_ref().is_none_or(|expected| *expected == digest(text));
    ensure!(is_same, "{} has changed since the list was made", entry.file);
    Ok(())
}

/// Whether `span` is all that stands between the braces of a member's body.
fn is_whole_body(text: &str, span: Span) -> bool {
    let program = Program::new([text]);
    let mut bodies = program.decls().filter_map(|(_, decl)| decl.callable()?.body.as_ref());
    bodies.any(|body| (body.span.start + 1, body.span.end - 1) == (span.start, span.end))
}

/// Removes the assertion or the body at `span`, and gives the qualified name of the member that held it.
fn cut(text: &mut String, span: Span, entry: &Entry) -> Result<String> {
    let is_assertion = text.get(span.range()).is_some_and(|removed| {
        let words: Vec<&str> = lex(removed).iter().map(|token| &removed[token.span]).collect();
        matches!(words[..], ["assert", .., ";" | "}"])
    });
    let is_on_line = |line| LineIndex::new(text.as_str()).line(span.start) + 1 == line;
    ensure!(
        (is_assertion || is_whole_body(text, span)) && entry.row.line.is_none_or(is_on_line),
        "{} has no assertion at bytes {} to {}, and no whole body",
        entry.file,
        span.start,
        span.end
    );
    let member = outline(&parse(text)).into_iter().rfind(|member| member.span.covers(span));
    let member = member.context("the text to cut is in no member")?.name;
    if let Some(expected) = &entry.row.member {
        let fits = member == *expected || member.ends_with(&format!(".{expected}"));
        ensure!(fits, "the text to cut is in {member}, and not in {expected}");
    }
    text.replace_range(span.range(), "");
    Ok(member)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::list;

    #[test]
    fn a_task_sees_its_own_half_of_a_codebase_and_never_its_answer() {
        let folder = tempfile::tempdir().unwrap();
        let write = |name: &str, text: &str| {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        };
        for (half, mark) in [("src", "outer"), ("src/copy", "inner")] {
            write(&format!("shop/{half}/a.dfy"), "module M { lemma L() { assert 1 < 2; } }");
            write(&format!("shop/{half}/b.dfy"), &format!("const {mark} := 0"));
        }
        write("shop/elsewhere.dfy", "const elsewhere := 0");
        write("l.toml", "format = 1\n[codebases.shop]\nexamples = ['src', 'src/copy']");
        write("l.tsv", "file\tstart\tend\nsrc/a.dfy\t23\t36\nsrc/copy/a.dfy\t23\t36\n");
        let entries = list::read(&folder.path().join("l.tsv")).unwrap();
        for (entry, example) in entries.iter().zip(["const outer := 0", "const inner := 0"]) {
            let task = Task::load(folder.path(), entry).unwrap();
            let seen = task.files.iter().chain(&task.examples).map(|file| &file.text);
            assert_eq!(seen.collect::<Vec<_>>(), ["module M { lemma L() {  } }", example]);
            assert_eq!(task.member.as_deref(), Some("M.L"));
        }
    }
}
