//! The values of Java's literals.

/// The bits of an `int` or a `long`, in any radix.
pub(crate) fn bits(text: &str) -> Option<u64> {
    let digits = text.to_ascii_lowercase().replace(['_', 'l'], "");
    let (digits, radix) = match digits.as_bytes() {
        [b'0', b'x', ..] => (&digits[2..], 16),
        [b'0', b'b', ..] => (&digits[2..], 2),
        [b'0', _, ..] => (&digits[1..], 8),
        _ => (&digits[..], 10),
    };
    u64::from_str_radix(digits, radix).ok()
}

pub(crate) fn character(text: &str) -> Option<u16> {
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

/// The UTF-16 code units of a string. `None` for a text block, and for the escapes of no fixed length.
pub(crate) fn string(text: &str) -> Option<Vec<u16>> {
    let mut rest =
        text.strip_prefix('"')?.strip_suffix('"').filter(|inner| !inner.starts_with('"'))?;
    let mut units = Vec::new();
    while let Some((plain, escaped)) = rest.split_once('\\') {
        let letter = escaped.get(..1).filter(|letter| "btnfrs\"'\\".contains(letter))?;
        units.extend(plain.encode_utf16());
        units.push(character(&format!("'\\{letter}'"))?);
        rest = &escaped[1..];
    }
    units.extend(rest.encode_utf16());
    Some(units)
}
