//! Hints without a model.

use laurel_core::propose::{Proposer, Site, Suggestion};

/// The built-in source of candidates.
#[derive(Clone, Copy, Debug, Default)]
pub struct Synthesiser;

impl Proposer for Synthesiser {
    fn suggest<'a>(&'a self, _: Site<'a>) -> Box<dyn Iterator<Item = Suggestion> + 'a> {
        Box::new(std::iter::empty())
    }
}
