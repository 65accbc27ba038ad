//! The planner's view of a program: first-order terms, the definitions of its functions, normal
//! forms, and tests on small values.
//!
//! None of this has to be sound. It only predicts what Dafny will accept.

mod facts;
mod linear;
mod matching;
mod normalise;
mod polynomial;
mod read;
mod samples;
mod sequences;
mod term;
mod testing;
mod theory;
mod types;
mod write;

pub(crate) use self::facts::Facts;
pub(crate) use self::matching::matches;
pub(crate) use self::normalise::{Normaliser, Note};
pub(crate) use self::polynomial::Polynomial;
pub(crate) use self::read::Reader;
pub(crate) use self::samples::{Range, ValueId};
pub(crate) use self::sequences::{End, joined, parts, replace_row};
pub(crate) use self::term::{Head, Term};
pub(crate) use self::testing::Tested;
pub(crate) use self::theory::Theory;
pub(crate) use self::types::{is_known, opened, same_values};
