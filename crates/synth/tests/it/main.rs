//! The synthesiser alone, with no Dafny.

mod invariants;
mod large;
mod plans;
mod suggestions;
mod wording;
