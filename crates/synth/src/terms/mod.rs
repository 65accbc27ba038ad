//! The terms that a hint can be made of: those of the goal, of the code around the place, and of
//! the definitions that they unfold to. Each has a cost, which grows with its distance from the goal.

mod closure;
mod seeds;
mod table;

pub(crate) use self::seeds::stated;
pub(crate) use self::table::{Presence, Term, Terms};
