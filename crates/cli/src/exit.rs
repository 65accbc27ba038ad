//! Exit codes that the commands share.

/// The input or the set-up is at fault, and no proof.
pub(crate) const BAD_INPUT: u8 = 2;
