//! The pool of examples: every assertion of the user's files and of the built-in library, each
//! with the member around it.

use std::hash::{Hash, Hasher};
use std::sync::LazyLock;

use laurel_syntax::ast::StmtKind;
use laurel_syntax::{DeclId, Expr, FileId, Program, Snapshot, Span};

use crate::event::SelectedExample;
use crate::place::{MARKER, excerpt};
use crate::similarity::{Index, align};
use crate::source::SourceFile;

/// The paper's m.
const SHOWN: usize = 6;
/// The greatest CodeDist at which an example is shown.
const THRESHOLD: f64 = 0.55;

/// Lemmas written to show the hints that proofs most often need.
pub const LIBRARY: [(&str, &str); 3] = [
    ("sequences.dfy", include_str!("../../../static/library/sequences.dfy")),
    ("collections.dfy", include_str!("../../../static/library/collections.dfy")),
    ("quantifiers.dfy", include_str!("../../../static/library/quantifiers.dfy")),
];

#[derive(Clone, Copy, Debug)]
pub struct Example<'p> {
    pub program: &'p Program,
    pub member: DeclId,
    /// The assertion.
    pub span: Span,
    pub claim: &'p Expr,
    /// `None` for the built-in library.
    pub file: Option<&'p str>,
}

impl Example<'_> {
    pub(crate) fn context(&self) -> (String, Span) {
        excerpt(self.program, self.member, self.span, MARKER, 0)
    }

    pub(crate) fn hint(&self) -> String {
        format!(
            "assert {};",
            crate::source::on_one_line(&self.program.text(self.member)[self.claim.span])
        )
    }

    pub(crate) fn compared_with(&self, target: &str) -> SelectedExample {
        let (context, marker) = self.context();
        SelectedExample {
            name: self.program[self.member].item.name.clone(),
            file: self.file.map(str::to_owned),
            alignment: align(target, &context),
            hint: self.hint(),
            context,
            marker,
        }
    }
}

/// The assertions of one program, made ready for ranking.
#[derive(Debug, Default)]
pub(crate) struct Shelf {
    assertions: Vec<(DeclId, Span, Expr)>,
    index: Index,
}

impl Shelf {
    pub(crate) fn new(program: &Program, wanted: impl Fn(DeclId) -> bool) -> Self {
        let mut shelf = Self::default();
        for (member, decl) in program.decls().filter(|(id, _)| wanted(*id)) {
            for statement in decl.callable().into_iter().flat_map(|callable| callable.statements())
            {
                if let StmtKind::Assert(claim) = &statement.kind {
                    shelf.index.push(&excerpt(program, member, statement.span, MARKER, 0).0);
                    shelf.assertions.push((member, statement.span, claim.clone()));
                }
            }
        }
        shelf
    }
}

/// Files to take examples from. They are parsed and indexed once, for any number of repairs.
#[derive(Debug)]
pub struct Codebase {
    snapshot: Snapshot,
    shelf: Shelf,
}

impl Codebase {
    pub fn new(snapshot: Snapshot) -> Self {
        Self { shelf: Shelf::new(&snapshot, |_| true), snapshot }
    }

    /// All but the files with these ids. Those of the program under repair belong here, since
    /// the search takes their examples itself.
    pub fn except<'a>(&'a self, files: &'a [FileId]) -> Selection<'a> {
        Selection { codebase: Some(self), except: files }
    }
}

/// Part of a [`Codebase`]. The default has no files.
#[derive(Clone, Copy, Debug, Default)]
pub struct Selection<'a> {
    codebase: Option<&'a Codebase>,
    except: &'a [FileId],
}

/// A shelf, and where its examples are from.
#[derive(Debug)]
struct Source<'p> {
    program: &'p Program,
    shelf: &'p Shelf,
    /// Empty for the built-in library.
    names: Vec<&'p str>,
    except: &'p [FileId],
}

impl<'p> Source<'p> {
    fn example(&self, index: usize) -> Option<Example<'p>> {
        let (program, (member, span, claim)) = (self.program, &self.shelf.assertions[index]);
        let file = program[*member].file;
        let example = Example {
            program,
            member: *member,
            span: *span,
            claim,
            file: self.names.get(file).copied(),
        };
        (!self.except.contains(&file)).then_some(example)
    }
}

/// The program's own examples, then the rest of the codebase, then the built-in library.
#[derive(Debug)]
pub(crate) struct Pool<'p>(Vec<Source<'p>>);

impl<'p> Pool<'p> {
    pub(crate) fn new(
        snapshot: &'p Snapshot,
        shelf: &'p Shelf,
        Selection { codebase, except }: Selection<'p>,
    ) -> Self {
        static BUILT_IN: LazyLock<Codebase> = LazyLock::new(|| {
            Codebase::new(Snapshot::new(LIBRARY.map(|(name, text)| SourceFile::new(name, text))))
        });
        let named = |snapshot: &'p Snapshot, shelf, except| Source {
            program: snapshot,
            shelf,
            names: snapshot.sources().iter().map(|file| file.name.as_str()).collect(),
            except,
        };
        let mut sources = vec![named(snapshot, shelf, &[])];
        if let Some(Codebase { snapshot, shelf }) = codebase {
            sources.push(named(snapshot, shelf, except));
        }
        sources
            .push(Source { names: Vec::new(), ..named(&BUILT_IN.snapshot, &BUILT_IN.shelf, &[]) });
        Self(sources)
    }

    /// The nearest examples however far away they are, with their scores.
    pub(crate) fn nearest(&self, target: &str, count: usize) -> Vec<(Example<'p>, f64)> {
        let mut best: Vec<(Example<'p>, f64)> = Vec::new();
        for source in &self.0 {
            let is_offered = |index| source.example(index).is_some();
            for (index, score) in source.shelf.index.nearest_among(target, count, &is_offered) {
                let rank = best.partition_point(|(_, other)| *other >= score);
                best.splice(rank..rank, source.example(index).map(|example| (example, score)));
            }
        }
        best.truncate(count);
        best
    }

    /// The examples that the prompt and the page show.
    pub(crate) fn similar(&self, target: &str) -> Vec<Example<'p>> {
        let near =
            self.nearest(target, SHOWN).into_iter().filter(|(_, score)| 1.0 - score <= THRESHOLD);
        near.map(|(example, _)| example).collect()
    }

    /// As many examples, in an order that only `seed` decides.
    pub(crate) fn random(&self, seed: u64) -> Vec<Example<'p>> {
        let mut examples = Vec::new();
        for source in &self.0 {
            examples.extend(
                (0..source.shelf.assertions.len()).filter_map(|index| source.example(index)),
            );
        }
        let mut order: Vec<u32> = (0..).take(examples.len()).collect();
        order.sort_by_cached_key(|index| {
            let mut hasher = std::hash::DefaultHasher::new();
            (seed, index).hash(&mut hasher);
            hasher.finish() as u32 as usize
        });
        order.into_iter().take(SHOWN).map(|index| examples[index as usize]).collect()
    }
}
