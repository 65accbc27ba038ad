//! Dafny text: tokens, a syntax tree, names and types. No I/O.

mod position;

pub use position::{LineIndex, Position, Span};
