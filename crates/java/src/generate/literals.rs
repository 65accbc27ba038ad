//! The values of Java's literals.

use super::term::{Op, Term};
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

fn bits(text: &str) -> Option<u64> {
    let digits = text.to_ascii_lowercase().replace(['_', 'l'], "");
    let (digits, radix) = match digits.as_bytes() {
        [b'0', b'x', ..] => (&digits[2..], 16),
        [b'0', b'b', ..] => (&digits[2..], 2),
        [b'0', _, ..] => (&digits[1..], 8),
        _ => (&digits[..], 10),
    };
    u64::from_str_radix(digits, radix).ok()
}

fn character(text: &str) -> Option<u16> {
    let inner = text.strip_prefix('\'')?.strip_suffix('\'')?;
    let Some(escape) = inner.strip_prefix('\\') else { return inner.encode_utf16().next() };
    match escape {
        "b" => Some(8),
        "t" => Some(9),
        "n" => Some(10),
        "f" => Some(12),
        "r" => Some(13),
        "s" => Some(32),
        "\"" | "'" | "\\" => escape.encode_utf16().next(),
        _ if escape.starts_with('u') => {
            u16::from_str_radix(escape.trim_start_matches('u'), 16).ok()
        }
        _ => u16::from_str_radix(escape, 8).ok(),
    }
}
