//! JML contracts for Java: reading, checking, mending, generating and translating them. No I/O.
//!
//! A [`Project`] holds parsed files. [`Project::review`] checks the clauses that they have, an
//! [`Annotator`] writes new ones, and [`Project::translate`] hands two contracts to Dafny to compare.
//! [`Project::derive`] works out exact contracts for plain computations, which [`trial`] can run.
//! [`Project::lower`] turns methods and their contracts into a Dafny program, which
//! `laurel-java-proof` proves. Nothing here does: the best that it says is "well formed".

mod annotate;
mod ast;
mod check;
mod closing;
mod code;
mod derive;
mod edits;
mod expr;
mod generate;
mod jml;
mod lexer;
mod literals;
mod lower;
mod members;
mod mend;
mod methods;
mod parser;
mod plain;
mod project;
mod review;
mod translate;
pub mod trial;
mod types;

pub use annotate::{Annotation, Annotator};
pub use check::{FlawClass, Verdict};
pub use derive::Derived;
pub use edits::Edits;
pub use lower::{Lowered, LoweredMember, LoweringOptions, Origin, Position, Refusal, Role};
pub use methods::Outline;
pub use project::{MethodId, Project};
pub use review::Finding;
pub use translate::{Cases, Translation};
