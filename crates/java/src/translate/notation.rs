//! A counterexample to a comparison, in Java's notation and the names of the clauses.

use super::terms::{Sort, Symbol};

/// The references that have been written so far, each with the number of its object.
type Seen<'a> = Vec<(&'a str, &'a str)>;

/// `case` has equations such as `v2 == 0` in backticks.
pub(super) fn in_java(symbols: &[Symbol], case: &str) -> String {
    let mut seen = Seen::new();
    let written = |piece| equation(symbols, piece, &mut seen).unwrap_or_else(|| piece.to_owned());
    case.split('`').map(written).collect::<Vec<_>>().join("`")
}

fn equation<'a>(symbols: &'a [Symbol], piece: &'a str, seen: &mut Seen<'a>) -> Option<String> {
    let (variable, value) = piece.split_once(" == ")?;
    let Symbol { text, sort, .. } =
        symbols.get(variable.strip_prefix('v')?.parse::<usize>().ok()?)?;
    Some(match sort {
        Sort::Identity => match known_object(value, seen) {
            Some(same) => format!("{text} == {same}"),
            None => {
                let others = ["null"].into_iter().chain(seen.iter().map(|(name, _)| *name));
                let differences: Vec<String> =
                    others.map(|other| format!("{text} != {other}")).collect();
                seen.push((text, value));
                differences.join(" && ")
            }
        },
        Sort::List(element) => format!("{text} = {}", list(element, value, seen)?),
        _ => format!("{text} == {value}"),
    })
}

fn known_object<'a>(number: &str, seen: &Seen<'a>) -> Option<&'a str> {
    let named = seen.iter().find(|(_, other)| *other == number).map(|(name, _)| *name);
    if number == "0" { Some("null") } else { named }
}

/// Characters are written as a string, and other elements as an array's initialiser.
fn list(element: &Sort, value: &str, seen: &Seen<'_>) -> Option<String> {
    let elements = value.strip_prefix('[')?.strip_suffix(']')?.split_terminator(", ");
    if *element == Sort::Integer(0, u16::MAX.into()) {
        let letters: Option<String> =
            elements.map(|unit| Some(letter(unit.parse().ok()?))).collect();
        return Some(format!("\"{}\"", letters?));
    }
    let written = elements.map(|value| match element {
        Sort::Identity => known_object(value, seen).unwrap_or("new Object()"),
        _ => value,
    });
    Some(format!("{{{}}}", written.collect::<Vec<_>>().join(", ")))
}

fn letter(unit: u16) -> String {
    match u8::try_from(unit).map(char::from) {
        Ok(special @ ('"' | '\\' | '\n' | '\r' | '\t')) => special.escape_default().to_string(),
        // A backtick would end the code that it stands in.
        Ok(plain @ ' '..='~') if plain != '`' => plain.to_string(),
        _ => format!("\\u{unit:04x}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn references_strings_and_arrays_are_written_as_java() {
        let symbol = |text: &str, sort| Symbol { text: text.into(), sort, is_outcome: false };
        let symbols = [
            symbol("s", Sort::Identity),
            symbol("t", Sort::Identity),
            symbol("s", Sort::List(Sort::Integer(0, 65535).into())),
            symbol("all", Sort::List(Sort::Identity.into())),
        ];
        for (case, expected) in [
            ("`v0 == 1` and `v1 == 1`", "`s != null` and `t == s`"),
            ("`v0 == 1` and `v1 == 2`", "`s != null` and `t != null && t != s`"),
            ("`v0 == 0` for `v2 == []`", r#"`s == null` for `s = ""`"#),
            ("`v2 == [99, 34, 0]`", r#"`s = "c\"\u0000"`"#),
            ("`v0 == 2`, `v3 == [0, 2, 1]`", "`s != null`, `all = {null, s, new Object()}`"),
        ] {
            assert_eq!(in_java(&symbols, case), expected);
        }
    }
}
