//! "Repair all": the failing members in turn, each on the text with the repairs before it.

use std::rc::Rc;

use laurel_core::event::Ending;
use laurel_core::source::Location;

use super::marks::inserted;
use super::run::{Offer, Run};
use super::workspace::Program;

#[derive(Clone, PartialEq)]
pub(crate) struct Sweep {
    pub(crate) from: Rc<Program>,
    /// `from` with the repairs so far.
    pub(crate) to: Rc<Program>,
    /// Where those stand in `to`.
    pub(crate) added: Vec<Location>,
    pub(crate) members: Vec<String>,
    /// How many of the members have had their turn.
    pub(crate) done: usize,
    pub(crate) unrepaired: Vec<String>,
}

impl Sweep {
    pub(crate) fn new(program: Rc<Program>, members: Vec<String>) -> Self {
        let (from, to) = (program.clone(), program);
        Self { from, to, added: Vec::new(), members, done: 0, unrepaired: Vec::new() }
    }

    /// The member whose turn it is, until the sweep has ended.
    pub(crate) fn member(&self) -> Option<&String> {
        self.members.get(self.done)
    }

    /// Takes in the run for [`Self::member`], and moves on.
    pub(crate) fn after(mut self, run: &Run) -> Self {
        let trace = run.trace();
        let first = Offer::Repair(0);
        if let Some((edit, to)) = run.edit(first).zip(run.program_with(Some(first))) {
            for earlier in &mut self.added {
                *earlier = edit.forward(*earlier);
            }
            self.added.extend(inserted(&edit));
            self.to = to;
        } else if !matches!(trace.ending, Some(Ending::AlreadyProved { .. })) {
            self.unrepaired.extend(self.member().cloned());
        }
        self.done += 1;
        self
    }

    /// Ends it with the repairs so far.
    pub(crate) fn stopped(mut self) -> Self {
        self.unrepaired.extend_from_slice(&self.members[self.done..]);
        self.done = self.members.len();
        self
    }
}
