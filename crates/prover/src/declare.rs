//! The lemmas around a member: which of them it may call, and how a new one beside it is declared.

use heck::ToSnakeCase;
use laurel_core::trust::assumptions;
use laurel_syntax::{DeclId, Program, Span, Symbol, Variable, lex};

/// Whether the member can name a lemma, and the gate would let it be called: it takes nothing on
/// trust, and does not itself rest on the member.
pub(crate) fn can_be_called(program: &Program, member: DeclId, lemma: DeclId) -> bool {
    let used = program.uses().all(lemma);
    !program.is_declared_with(lemma, &["least", "greatest", "twostate"])
        && program.path_to(member, Symbol::Decl(lemma)).is_some()
        && !used.contains(&member)
        && used.into_iter().chain([lemma]).all(|id| assumptions(program, id).is_empty())
}

/// `words`, which are in camel case, in the style of the member's own name, and new to the program.
pub(crate) fn lemma_name(
    program: &Program,
    member: DeclId,
    words: &str,
    is_taken: impl Fn(&str) -> bool,
) -> String {
    let own = &program[member].item.name;
    let stem = if own.starts_with(char::is_uppercase) {
        words.to_owned()
    } else if own.contains(char::is_uppercase) && !own.contains('_') {
        let mut letters = words.chars();
        letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect()
    } else {
        words.to_snake_case()
    };
    let is_spelt = |name: &str| {
        program
            .files()
            .iter()
            .any(|file| file.tokens.iter().any(|token| &file.text[token.span] == name))
    };
    let mut names = [stem.clone()].into_iter().chain((2..).map(|number| format!("{stem}{number}")));
    names.find(|name| !is_taken(name) && !is_spelt(name)).unwrap_or_default()
}

/// The parameters in their brackets, after those of the member's type parameters that they use.
pub(crate) fn signature(program: &Program, member: DeclId, parameters: &[Variable]) -> String {
    let list = parameters.iter().map(Variable::to_string).collect::<Vec<_>>().join(", ");
    let is_used = |name: &str| lex(&list).iter().any(|token| &list[token.span] == name);
    let names = &program[member].item.type_parameters;
    let written = names.iter().zip(type_parameters(program, member));
    let used: Vec<String> =
        written.filter(|(name, _)| is_used(name)).map(|(_, text)| text).collect();
    if used.is_empty() { format!("({list})") } else { format!("<{}>({list})", used.join(", ")) }
}

/// Each as it is written, with characteristics such as `(==)`, which the tree does not keep.
fn type_parameters(program: &Program, member: DeclId) -> Vec<String> {
    let (decl, text) = (&program[member], program.text(member));
    let after_name =
        program.tokens(decl.file, Span::new(decl.item.name_span.end, decl.item.span.end));
    let (mut found, mut depth) = (vec![String::new()], 0);
    for word in after_name.iter().skip(1).map(|token| &text[token.span]) {
        match (word, depth) {
            (">", 0) => break,
            (",", 0) => found.push(String::new()),
            _ => {
                depth +=
                    i32::from(matches!(word, "(" | "<")) - i32::from(matches!(word, ")" | ">"));
                let word = if word == "extends" { " extends " } else { word };
                found.last_mut().into_iter().for_each(|parameter| parameter.push_str(word));
            }
        }
    }
    found
}
