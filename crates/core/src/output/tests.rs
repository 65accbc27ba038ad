//! Frozen output of real Dafny versions.
