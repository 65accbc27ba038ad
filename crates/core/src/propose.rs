//! What a source of candidates is told, and what it gives back.

use laurel_syntax::ast::ClauseKind;
use laurel_syntax::{Context, DeclId, Expr, Scope, Snapshot, Span};

use crate::cause::ChangeKind;
use crate::event::Origin;
use crate::examples::Example;
use crate::proof::Sketch;
use crate::suspicion::{Inquiry, Survey, Suspicion};

/// A source of candidates that needs no outside world.
pub trait Proposer {
    /// Hints for one place, most promising first. The search takes only as many as it needs.
    fn suggest<'a>(&'a self, site: Site<'a>) -> Box<dyn Iterator<Item = Suggestion> + 'a>;

    /// For each loop of a member, the few invariants that its proof seems to need, in the order in
    /// which to write them. The sites lie at the loops' heads, outer loops first. None of `refused`
    /// is used again for the loop with that index.
    fn plan_invariants(&self, _: &[Site<'_>], _refused: &[(usize, Expr)]) -> Vec<Vec<Suggestion>> {
        Vec::new()
    }

    /// Many invariants for the loop at whose head the site lies, for when no plan works.
    fn suggest_invariants(&self, _: &Site<'_>) -> Invariants {
        Invariants::default()
    }

    /// `decreases` clauses for the loop at whose head the site lies or, failing that, the member.
    fn suggest_measures(&self, _: &Site<'_>) -> Vec<Suggestion> {
        Vec::new()
    }

    /// Whole proofs of what fails at the site, most promising first. They come in rounds, and the
    /// work of a round is done only when it is asked for.
    fn suggest_proofs<'a>(
        &'a self,
        _: Site<'a>,
        _: ProofKind,
    ) -> Box<dyn Iterator<Item = Vec<Sketch>> + 'a> {
        Box::new(std::iter::empty())
    }

    /// Ways to give a `decreases` clause to each member of this one's cycle of calls, best first.
    fn plan_measures(&self, _: &Context<'_>) -> Vec<Vec<(DeclId, Suggestion)>> {
        Vec::new()
    }

    /// What the member's `reads` or `modifies` clause might have to name.
    fn suggest_frames(&self, _: &Context<'_>, _: ClauseKind) -> Vec<Expr> {
        Vec::new()
    }

    /// Runs the member on many inputs, in search of some that break it.
    fn suspect(&self, _: &Context<'_>, _: &Inquiry) -> Survey {
        Survey::default()
    }

    /// Changes of one kind with which the member might verify, most promising first. For
    /// postconditions there is one for each callee, with all that it might promise.
    fn suggest_amendments(&self, _: &Trouble<'_>, _: ChangeKind) -> Vec<Amendment> {
        Vec::new()
    }
}

/// A member that fails, and what is known of why.
#[derive(Clone, Debug)]
pub struct Trouble<'a> {
    pub program: &'a Snapshot,
    pub member: DeclId,
    pub inquiry: Inquiry,
    /// A run that Dafny has confirmed.
    pub suspicion: Option<&'a Suspicion>,
}

/// A candidate for a change to a specification or to code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Amendment {
    /// Whole clauses to add to a member.
    Clauses(DeclId, Vec<String>),
    /// Other text for `span`, which lies `within` an expression of `target`.
    Rewrite { target: DeclId, within: Span, span: Span, text: String },
    /// A clause of the member to take out.
    Removal(Span),
    /// One more statement for the end of a block of the member.
    Statement { block: Span, text: String },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProofKind {
    /// Every case has been worked out, so Dafny is likely to agree.
    Plan,
    /// Only the shape is given, such as a case split, and the cases may need hints.
    Skeleton,
}

/// Each list has the most promising first. In the loop, one with a [`Suggestion::guard`] is put
/// after those without.
#[derive(Clone, Debug, Default)]
pub struct Invariants {
    /// A few that may well be enough.
    pub likely: Vec<Suggestion>,
    /// For when they are not.
    pub others: Vec<Suggestion>,
}

/// A place that needs a hint.
#[derive(Clone, Debug)]
pub struct Site<'a> {
    pub scope: Scope<'a>,
    /// The offset in the member's file that `scope` describes.
    pub offset: usize,

    /// Where Dafny's error points, and then its related places, as a file and an offset.
    pub failure: Vec<(usize, usize)>,
    /// What is to be proved, if that is a hint and not what Dafny's error points at.
    pub goal: Option<Expr>,
    /// The claims of the hints that the member has been given so far.
    pub added: Vec<Expr>,
    /// The nearest examples with their similarity, nearest first.
    pub examples: Vec<(Example<'a>, f64)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Suggestion {
    /// One statement. Like any other text, it has to pass the gate.
    pub hint: String,
    /// A condition under which the hint is well formed, such as that an index is in range. With
    /// it, the hint can be screened among others without an error of its own.
    pub guard: Option<String>,
    /// Other ways to bring the same terms to the solver's notice, for when that is all it takes
    /// but the hint itself cannot be proved.
    pub fallbacks: Vec<String>,
    pub origin: Origin,
    /// One sentence for a student.
    pub explanation: String,
}

impl Suggestion {
    pub fn new(hint: impl Into<String>, generator: &str, explanation: impl Into<String>) -> Self {
        Self {
            hint: hint.into(),
            guard: None,
            fallbacks: Vec::new(),
            origin: Origin::Synthesiser(generator.to_owned()),
            explanation: explanation.into(),
        }
    }
}

/// Stands in for the synthesiser when a model is tried alone.
#[derive(Clone, Copy, Debug)]
pub struct Silent;

impl Proposer for Silent {
    fn suggest<'a>(&'a self, _: Site<'a>) -> Box<dyn Iterator<Item = Suggestion> + 'a> {
        Box::new(std::iter::empty())
    }
}
