//! What a generator is given, and what it makes.

use laurel_core::examples::Example;
use laurel_eval::Samples;
use laurel_symbolic::size::is_within;
use laurel_syntax::Expr;

use crate::terms::Terms;

/// Nobody wants a larger hint, and the work of trying one grows faster than its size.
const MAX_IDEA_NODES: usize = 400;

/// What generators work from.
pub(crate) struct Material<'a, 'p> {
    /// Where the hint goes.
    pub(crate) offset: usize,
    pub(crate) terms: &'a Terms<'p>,
    pub(crate) examples: &'a [(Example<'p>, f64)],
    pub(crate) samples: &'a mut Samples<'p>,
}

/// A possible hint, before it has been typed, tried or ranked.
#[derive(Clone, Debug)]
pub(crate) struct Idea {
    pub(crate) expr: Expr,
    pub(crate) role: Role,
    /// Lower is more promising.
    pub(crate) cost: u32,
    pub(crate) explanation: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// A claim that is of use only if it is true.
    Fact,
    /// Like `Fact`, but one of so many that it is kept only if it is seen to be true.
    Guess,
    /// A claim whose terms are the point, so that its negation would do as well.
    Mention,
    LemmaCall,
    /// The function to reveal.
    Reveal,
}

impl Idea {
    pub(super) fn new(role: Role, expr: Expr, cost: u32, explanation: &'static str) -> Self {
        Self { expr, role, cost, explanation }
    }

    pub(crate) fn is_small(&self) -> bool {
        is_within(&self.expr, MAX_IDEA_NODES)
    }
}
