//! The steps that both plans and skeletons take, each with its sentence.

use laurel_core::proof::Step;
use laurel_syntax::Expr;

/// `path` is how the member names the function.
pub(crate) fn reveal(path: &Expr, name: &str) -> Step {
    let why = format!("`{name}` is opaque, so Dafny sees its body only when told to.");
    Step::statement(format!("reveal {path}();"), why)
}

/// `equation` says that a sequence is one element and the rest.
pub(crate) fn in_parts(equation: &Expr) -> Step {
    Step::assertion(equation, "Dafny does not put a sequence together from its parts by itself.")
}
