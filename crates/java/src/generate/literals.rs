//! Java's literals as terms.

use super::term::{Op, Term};
use crate::literals::{bits, character};
use crate::project::Project;
use crate::types::Type;

/// A longer string is too much to read in a clause.
const LONGEST_STRING: usize = 40;

/// `None` for one that no clause should repeat.
pub(super) fn term(project: &Project, ty: &'static str, text: &str) -> Option<Term> {
    let integer = |value| Term::new(Op::Integer(value), [], Type::Primitive(ty));
    let as_written = |own| Term::new(Op::Literal(ty, text.to_owned()), [], own);
    match ty {
        "null" => Some(Term::null()),
        "boolean" => Some(Term::boolean(text == "true")),
        // `0xFFFFFFFF` is -1, and `2147483648` may stand after a minus sign.
        "int" => bits(text).map(|bits| integer((bits as i32).into())),
        "long" => bits(text).map(|bits| integer(bits as i64)),
        "char" => character(text).map(|unit| integer(unit.into())),
        "String" => {
            let is_plain = !text.starts_with("\"\"\"") && !text.contains("\\u");
            (is_plain && text.len() <= LONGEST_STRING).then(|| as_written(project.known(ty)))
        }
        _ => Some(as_written(Type::Primitive(ty))),
    }
}
