//! A plain sentence for the syntax errors that beginners make. Dafny's own words, such as "invalid
//! UnaryExpression", name the rule of its grammar and not the slip.

use laurel_syntax::{TokenKind, lex};

/// What slides and word processors put in place of what was typed.
#[rustfmt::skip]
const PASTED: [(&str, &str, &str); 16] = [
    ("“”„", "a curly quote", "\""), ("‘’′", "a curly apostrophe", "'"), ("–—−", "a dash", "-"),
    ("≤", "a symbol", "<="), ("≥", "a symbol", ">="), ("≠", "a symbol", "!="),
    ("∧", "a symbol", "&&"), ("∨", "a symbol", "||"), ("¬", "a symbol", "!"),
    ("⇒⟹→", "an arrow", "==>"), ("⇔⟺↔", "an arrow", "<==>"), ("×·∗", "a symbol", "*"),
    ("∀", "a symbol", "forall"), ("∃", "a symbol", "exists"), ("∈", "a symbol", "in"),
    ("…", "an ellipsis", ".."),
];

/// Words of other languages, and near misses, with what Dafny has for each.
#[rustfmt::skip]
const FOREIGN: [(&str, &str); 12] = [
    ("and", "&&"), ("or", "||"), ("not", "!"), ("elif", "else if"), ("def", "method"),
    ("void", "method"), ("let", "var"), ("ensure", "ensures"), ("require", "requires"),
    ("invariants", "invariant"), ("decrease", "decreases"), ("mod", "%"),
];

const OPERATORS: &str =
    "== != < <= > >= + - * / % && || ==> <==> := ! assert requires ensures invariant";
const CLOSERS: &str = "; ) ] } , requires ensures invariant decreases";

/// For `message`, an error at `offset` of `text`. `None` unless it is a syntax error of a known kind.
pub(crate) fn in_plain_words(text: &str, offset: usize, message: &str) -> Option<String> {
    if !["invalid ", "expected"].iter().any(|word| message.contains(word)) {
        return None;
    }
    let line_start = text.get(..offset)?.rfind(['\n', '\r']).map_or(0, |end| end + 1);
    let line_end = text[offset..].find(['\n', '\r']).map_or(text.len(), |end| offset + end);
    let tokens = lex(&text[..line_end]);
    let on_line = tokens.iter().filter(|token| token.span.start >= line_start);
    let mut invalid = on_line.filter(|token| token.kind == TokenKind::Invalid);
    if let Some(advice) = invalid.find_map(|token| pasted(text[token.span].chars().next()?)) {
        return Some(advice);
    }

    let at = tokens.partition_point(|token| token.span.start < offset);
    let word =
        |index: Option<usize>| index.and_then(|it| tokens.get(it)).map_or("", |it| &text[it.span]);
    let (earlier, previous) = (word(at.checked_sub(2)), word(at.checked_sub(1)));
    let (found, next) = (word(Some(at)), word(Some(at + 1)));
    if let Some((foreign, own)) = FOREIGN.iter().find(|(it, _)| [found, previous].contains(it)) {
        return Some(format!("Dafny has no `{foreign}`. Write `{own}`."));
    }
    let is_among = |words: &str, word: &str| words.split(' ').any(|each| each == word);
    let lacks = |dafny: &str, symbol: &str| {
        message.contains(&format!("{dafny} expected"))
            || message.contains(&format!("expected `{symbol}`"))
    };
    let changes_in_place =
        |sign: &str, after: &str| is_among("+ - * /", sign) && (after == "=" || after == sign);
    let gap = &text[at.checked_sub(1).map_or(0, |it| tokens[it].span.end.min(offset))..offset];
    let advice = match () {
        () if gap.contains("/*{*/") => {
            "The blank is still empty. Write your answer between `/*{*/` and `/*}*/`."
        }
        () if changes_in_place(found, next) || changes_in_place(previous, found) => {
            "Dafny has no `++` or `+=`. Write it out, as in `i := i + 1;`."
        }
        () if found == "=" => "Write `:=` to assign, and `==` to compare.",
        () if found == "return" && previous == ")" => {
            "A method names its results with `returns (r: int)`."
        }
        () if found == "then" => {
            "Only an `if` expression has `then`. A statement takes braces: `if c { … } else { … }`."
        }
        () if lacks("\"then\"", "then") || lacks("then", "then") || lacks("else", "else") => {
            "In an expression, and so in a function, write `if c then a else b`."
        }
        () if is_among("int nat bool real", found)
            && next.starts_with(char::is_alphabetic)
            && earlier != "var" =>
        {
            "The type comes after the name, as in `var x: int := 0;` or `method M(x: int)`."
        }
        () if is_among(OPERATORS, previous) && (found.is_empty() || is_among(CLOSERS, found)) => {
            return Some(format!("Something is missing after `{previous}`."));
        }
        () if text[offset..].trim().is_empty() => {
            "The file ends too early. A `{` or a `(` is probably not closed."
        }
        () if lacks("semi", ";")
            || lacks("\";\"", ";")
            || (gap.contains('\n')
                && !is_among("; { }", previous)
                && !is_among(OPERATORS, previous)
                && message.contains("Statement")) =>
        {
            "The statement before this probably lacks its `;`."
        }
        () if lacks("closeparen", ")") => "A `(` before this is not closed.",
        () => return None,
    };
    Some(advice.to_owned())
}

fn pasted(character: char) -> Option<String> {
    if let Some((_, what, plain)) = PASTED.iter().find(|(all, ..)| all.contains(character)) {
        return Some(format!(
            "`{character}` is {what}, probably pasted. Type `{plain}` in its place."
        ));
    }
    let what = match character {
        '\u{a0}' | '\u{202f}' => "a no-break space",
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => "an invisible character",
        _ if character.is_whitespace() => "an unusual kind of space",
        _ if !character.is_ascii() => {
            return Some(format!("Dafny takes `{character}` only in comments and strings."));
        }
        _ => return None,
    };
    Some(format!("This line has {what}, probably pasted. Type a plain space in its place."))
}
