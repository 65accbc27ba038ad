//! `laurel bench mine`: the paper's way of making tasks. An assertion is one if its member verifies
//! with it and not without, and holds no copy of it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use laurel_core::source::SourceFile;
use laurel_core::verify::{Scope, Verdict, VerifierError};
use laurel_project::{Project, shown};
use laurel_proxy::dafny::Checker;
use laurel_syntax::ast::StmtKind;
use laurel_syntax::{LineIndex, Program, Span};

use crate::dafny::{Checkers, query};
use crate::list::{self, Codebase, Manifest, Row};
use crate::terminal::{Progress, one_line};

/// Make a task list from the assertions that a codebase's proofs need
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The codebase
    folder: PathBuf,

    /// The list to write (.tsv); its .toml goes beside it
    #[arg(long, value_name = "LIST")]
    out: PathBuf,

    /// Mine only this file or folder of the codebase; may be repeated
    #[arg(long, value_name = "PATH")]
    only: Vec<PathBuf>,

    /// The Dafny to use
    #[arg(long, value_name = "PATH")]
    dafny: Option<PathBuf>,

    /// Flags for Dafny, which the list records
    #[arg(last = true, value_name = "DAFNY FLAGS")]
    flags: Vec<String>,
}

struct Member {
    name: String,
    /// Those of which it holds no copy.
    assertions: Vec<Span>,
}

pub(crate) async fn run(arguments: Arguments) -> Result<ExitCode> {
    let resolve = |path: &PathBuf| {
        path.canonicalize().with_context(|| format!("cannot read {}", path.display()))
    };
    let root = resolve(&arguments.folder)?;
    ensure!(root.is_dir(), "{} is not a folder", shown(&root));
    let mut paths = arguments.only.iter().map(resolve).collect::<Result<Vec<_>>>()?;
    if let Some(outside) = paths.iter().find(|path| !path.starts_with(&root)) {
        bail!("{} is not in {}", shown(outside), root.display());
    }
    if paths.is_empty() {
        paths.push(root.clone());
    }
    let projects = laurel_project::load(&paths, &arguments.flags)?;
    let installation = laurel_terminal::installation::find(arguments.dafny.clone()).await?;
    let checkers = projects
        .iter()
        .map(|project| Checkers::new(&installation, &project.flags, project.config.clone()));
    let checkers = checkers.collect::<Result<Vec<_>>>()?;

    let codebase = Codebase {
        dafny: Some(installation.version.to_string()),
        flags: arguments.flags,
        examples: vec![".".to_owned()],
        ..Codebase::default()
    };
    let list = create(&arguments.out, &root, codebase)?;
    let progress = Progress::new(projects.iter().map(|project| project.targets.len()).sum(), 0);
    let mut mine = Mine { root, list, progress, tried: 0, found: 0 };
    for (project, checkers) in projects.iter().zip(checkers) {
        for target in &project.targets {
            mine.file(&checkers, project, target).await?;
            mine.progress.advance();
        }
    }
    let Mine { tried, found, progress, .. } = mine;
    progress.print(&format!("{found} of {tried} assertions are tasks: {}", shown(&arguments.out)));
    Ok(if found > 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Writes the manifest, and opens the list. Mining takes long, so no earlier list is replaced.
fn create(path: &Path, root: &Path, codebase: Codebase) -> Result<csv::Writer<File>> {
    ensure!(
        path.extension().is_some_and(|extension| extension == "tsv"),
        "the list's name must end in .tsv"
    );
    let beside = path.with_extension("toml");
    for file in [path, &beside] {
        ensure!(!file.exists(), "{} exists already", file.display());
    }
    let name = root.file_name().context("the codebase's folder has no name")?;
    let manifest = Manifest {
        format: list::FORMAT,
        codebases: [(name.to_string_lossy().into_owned(), codebase)].into(),
        ..Manifest::default()
    };
    let cannot = || format!("cannot write {}", path.display());
    fs::write(&beside, toml::to_string(&manifest)?).with_context(cannot)?;
    csv::WriterBuilder::new().delimiter(b'\t').from_path(path).with_context(cannot)
}

struct Mine {
    root: PathBuf,
    list: csv::Writer<File>,
    progress: Progress,
    tried: usize,
    found: usize,
}

impl Mine {
    async fn file(&mut self, checkers: &Checkers, project: &Project, path: &Path) -> Result<()> {
        let parts = path.strip_prefix(&self.root)?.iter().map(|part| part.to_string_lossy());
        let name = parts.collect::<Vec<_>>().join("/");
        self.progress.begin(&name);
        let files: Vec<SourceFile> = match project.program(path) {
            Ok(program) => program.into_iter().map(|file| project.with_mark(file)).collect(),
            Err(error) => return self.skip(&name, &format!("{error:#}")),
        };
        let members = members(&files[0].text);
        if members.is_empty() {
            return Ok(());
        }
        let mut all = query(&files, None);
        all.scope = Scope::Members(members.iter().map(|member| member.name.clone()).collect());
        let report = match checkers.cold.run(&all, |_| {}).await {
            Err(error @ VerifierError::Unavailable(_)) => return Err(error.into()),
            Err(error) => return self.skip(&name, &error.to_string()),
            Ok(report) => report,
        };
        if let Some(error) =
            report.diagnostics.iter().find(|diagnostic| diagnostic.is_error() && !report.resolved)
        {
            return self.skip(&name, &error.message);
        }
        for member in members {
            if report.member(&member.name).is_some_and(|member| member.verdict == Verdict::Proved) {
                self.member(checkers, &name, &files, &member).await?;
            } else {
                self.skip(&member.name, "it does not verify as it stands")?;
            }
        }
        Ok(())
    }

    async fn member(
        &mut self,
        checkers: &Checkers,
        file: &str,
        files: &[SourceFile],
        member: &Member,
    ) -> Result<()> {
        for &span in &member.assertions {
            let line = LineIndex::new(&files[0].text).line(span.start) + 1;
            self.progress.begin(&format!("{file}:{line}"));
            self.tried += 1;
            let mut broken = files.to_vec();
            broken[0].text.replace_range(span.range(), "");
            if !fails(&checkers.warm, &broken, &member.name).await?
                || !fails(&checkers.cold, &broken, &member.name).await?
            {
                continue;
            }
            let id = format!("T{}", self.found);
            self.progress.print(&one_line(&format!("{id:<4} {file}:{line}  {}", member.name)));
            self.list.serialize(Row {
                id: Some(id),
                file: file.to_owned(),
                member: Some(member.name.clone()),
                line: Some(line),
                start: Some(span.start),
                end: Some(span.end),
                digest: Some(list::digest(&files[0].text)),
                ..Row::default()
            })?;
            self.list.flush()?;
            self.found += 1;
        }
        Ok(())
    }

    fn skip(&self, what: &str, why: &str) -> Result<()> {
        self.progress.print(&one_line(&format!("skipped {what}: {why}")));
        Ok(())
    }
}

/// Whether the program resolves and the member's proof fails.
async fn fails(checker: &Checker, files: &[SourceFile], member: &str) -> Result<bool> {
    match checker.run(&query(files, Some(member)), |_| {}).await {
        Ok(report) => {
            Ok(report.member(member).is_some_and(|member| member.verdict != Verdict::Proved))
        }
        Err(VerifierError::Crashed(_)) => Ok(false),
        Err(error) => Err(error.into()),
    }
}

/// The members of a file that have assertions to try.
fn members(text: &str) -> Vec<Member> {
    let program = Program::new([text]);
    let words = |span| program.tokens(0, span).iter().map(|token| &text[token.span]);
    let members = program.decls().filter_map(|(_, decl)| {
        let statements = decl.callable()?.statements();
        let assertions =
            statements.filter(|statement| matches!(statement.kind, StmtKind::Assert(_)));
        let all: Vec<Span> = assertions.map(|statement| statement.span).collect();
        let copies = |span| all.iter().filter(|&&other| words(other).eq(words(span))).count();
        let mut assertions: Vec<Span> =
            all.iter().copied().filter(|&span| copies(span) == 1).collect();
        assertions.sort_by_key(|span| span.start);
        (!assertions.is_empty()).then(|| Member { name: decl.name.clone(), assertions })
    });
    members.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_assertion_with_a_copy_in_its_member_is_left_out() {
        let text = "module M {
            lemma A(x: int) { assert x == x; if x > 0 { assert x==x /* again */; assert x > 0; } }
            lemma B(x: int) { assert x == x; }
            lemma C() {}
        }";
        let found = members(text).into_iter().map(|member| {
            (member.name, member.assertions.iter().map(|&span| &text[span]).collect::<String>())
        });
        let expected = [("M.A", "assert x > 0;"), ("M.B", "assert x == x;")];
        assert_eq!(found.collect::<Vec<_>>(), expected.map(|(a, b)| (a.to_owned(), b.to_owned())));
    }
}
