//! The pool of examples: every assertion of the user's files and of the built-in library, each
//! with the member around it.

use std::hash::{Hash, Hasher};

use laurel_syntax::ast::StmtKind;
use laurel_syntax::{DeclId, Expr, Program, Span};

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

pub(crate) fn library() -> Program {
    Program::new(LIBRARY.map(|(_, text)| text))
}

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
            crate::reply::on_one_line(&self.program.text(self.member)[self.claim.span])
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

#[derive(Debug, Default)]
pub(crate) struct Pool<'p> {
    examples: Vec<Example<'p>>,
    index: Index,
}

impl<'p> Pool<'p> {
    /// Adds the assertions of the members that are `wanted`. Without `files` they are the library's.
    pub(crate) fn add(
        &mut self,
        program: &'p Program,
        files: Option<&'p [SourceFile]>,
        wanted: impl Fn(DeclId) -> bool,
    ) {
        for (member, decl) in program.decls().filter(|(id, _)| wanted(*id)) {
            for statement in decl.callable().into_iter().flat_map(|callable| callable.statements())
            {
                if let StmtKind::Assert(claim) = &statement.kind {
                    let file = files.map(|files| files[decl.file].name.as_str());
                    let example = Example { program, member, span: statement.span, claim, file };
                    self.index.push(&example.context().0);
                    self.examples.push(example);
                }
            }
        }
    }

    /// The nearest examples however far away they are, with their scores.
    pub(crate) fn nearest(&self, target: &str, count: usize) -> Vec<(Example<'p>, f64)> {
        self.index
            .nearest(target, count)
            .into_iter()
            .map(|(index, score)| (self.examples[index], score))
            .collect()
    }

    /// The examples that the prompt and the page show.
    pub(crate) fn similar(&self, target: &str) -> Vec<Example<'p>> {
        let near =
            self.nearest(target, SHOWN).into_iter().filter(|(_, score)| 1.0 - score <= THRESHOLD);
        near.map(|(example, _)| example).collect()
    }

    /// As many examples, in an order that only `seed` decides.
    pub(crate) fn random(&self, seed: u64) -> Vec<Example<'p>> {
        let mut order: Vec<u32> = (0..).take(self.examples.len()).collect();
        order.sort_by_cached_key(|index| {
            let mut hasher = std::hash::DefaultHasher::new();
            (seed, index).hash(&mut hasher);
            hasher.finish() as u32 as usize
        });
        order.into_iter().take(SHOWN).map(|index| self.examples[index as usize]).collect()
    }
}
