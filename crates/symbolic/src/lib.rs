//! Building, simplifying and unfolding Dafny expressions. No I/O.
//!
//! The evaluator, the synthesiser and the sketching of contracts all work with these. What comes
//! out is only ever a candidate: Dafny decides whether it is well formed and true.

pub mod assignments;
pub mod chains;
pub mod make;
pub mod plain;
pub mod simplify;
pub mod size;
pub mod sum;
pub mod tidy;
pub mod triggers;
pub mod unfold;
pub mod well_formed;
