//! Candidates for changes to a specification or to code. Each is tried on the member's runs, and
//! only those that survive are put to Dafny.

mod edits;
mod postconditions;
mod preconditions;
mod vocabulary;

use laurel_core::cause::ChangeKind;
use laurel_core::propose::{Amendment, Trouble};

pub use self::postconditions::object_promises;

pub(crate) fn suggest(trouble: &Trouble<'_>, kind: ChangeKind) -> Vec<Amendment> {
    match kind {
        ChangeKind::Precondition => preconditions::suggest(trouble),
        ChangeKind::Postcondition => postconditions::suggest(trouble),
        ChangeKind::Invariant | ChangeKind::Measure => edits::to_clause(trouble),
        ChangeKind::Code => edits::to_code(trouble),
        ChangeKind::Frame => Vec::new(),
    }
}
