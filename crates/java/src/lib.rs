//! JML contracts for Java: reading, checking, mending, generating and translating them. No I/O.
//!
//! A [`Project`] holds parsed files. [`Project::review`] checks the clauses that they have, an
//! [`Annotator`] writes new ones, and [`Project::translate`] hands two contracts to Dafny to compare.
//! Nothing here proves a clause of a Java body: the best that it says is "well formed".

mod annotate;
mod ast;
mod check;
mod closing;
mod edits;
mod expr;
mod generate;
mod lexer;
mod members;
mod mend;
mod methods;
mod parser;
mod project;
mod review;
mod translate;
mod types;

pub use annotate::{Annotation, Annotator};
pub use check::{FlawClass, Verdict};
pub use edits::Edits;
pub use methods::Outline;
pub use project::{MethodId, Project};
pub use review::Finding;
pub use translate::{Cases, Translation};
