//! TIP's symbols and sorts as Dafny spells them.

use anyhow::{Result, bail};

use super::tree::Tree;

/// An operator comes before any that it starts with.
const SPELLED: [(&str, &str); 17] = [
    ("++", "append"),
    ("+", "plus"),
    ("-", "minus"),
    ("*", "times"),
    ("<=", "le"),
    (">=", "ge"),
    ("<", "lt"),
    (">", "gt"),
    ("==", "eq"),
    ("&&", "both"),
    ("||", "either"),
    ("!!", "at"),
    ("^", "pow"),
    (".", "dot"),
    (":", "op"),
    ("&", "amp"),
    ("/", "slash"),
];

const KEYWORDS: &str = "as is in map set seq iset imap multiset int nat bool real char string \
    object array function predicate lemma method type const new old fresh match case if then else \
    var while for return label print assert assume exists forall calc class trait module import \
    export this null true false least greatest reads witness";

/// `proj1-S` becomes `proj1_S`, `++` becomes `append`, and `map` becomes `map_`.
pub(super) fn name(symbol: &str) -> String {
    let (mut spelled, mut rest) = (String::new(), symbol.trim_matches('|'));
    let mut follows_word = false;
    while let Some(first) = rest.chars().next() {
        let after = &rest[first.len_utf8()..];
        let is_hyphen =
            first == '-' && follows_word && after.starts_with(|c: char| c.is_ascii_alphabetic());
        follows_word = first.is_alphanumeric() || first == '_';
        match SPELLED.iter().find(|(operator, _)| rest.starts_with(operator)) {
            Some((operator, word)) if !is_hyphen => {
                spelled.push_str(word);
                rest = &rest[operator.len()..];
            }
            _ => {
                spelled.push(if follows_word || first == '\'' { first } else { '_' });
                rest = after;
            }
        }
    }
    let name = spelled.trim_start_matches(['_', '\'']);
    let is_keyword = KEYWORDS.split(' ').any(|keyword| keyword == name);
    if is_keyword { format!("{name}_") } else { name.to_owned() }
}

pub(super) fn name_of(tree: &Tree<'_>) -> Result<String> {
    tree.symbol().map(name)
}

pub(super) fn sort(tree: &Tree<'_>) -> Result<String> {
    Ok(match (tree, tree.form()) {
        (Tree::Symbol("Int"), _) => "int".to_owned(),
        (Tree::Symbol("Bool"), _) => "bool".to_owned(),
        (Tree::Symbol(symbol), _) => name(symbol),
        (_, Some(("=>", [arguments @ .., result]))) => {
            format!("({}) -> {}", listed(arguments, sort)?, sort(result)?)
        }
        (_, Some((head, arguments))) => format!("{}<{}>", name(head), listed(arguments, sort)?),
        (_, None) => bail!("`{tree}` is not a sort"),
    })
}

/// `(x Nat)` becomes `x: Nat`.
pub(super) fn variable(tree: &Tree<'_>) -> Result<String> {
    let [symbol, kind] = tree.tuple()?;
    Ok(format!("{}: {}", name_of(symbol)?, sort(kind)?))
}

/// Translates each tree, and puts commas between them.
pub(super) fn listed<'a>(
    trees: &[Tree<'a>],
    translate: impl Fn(&Tree<'a>) -> Result<String>,
) -> Result<String> {
    Ok(trees.iter().map(translate).collect::<Result<Vec<_>>>()?.join(", "))
}
