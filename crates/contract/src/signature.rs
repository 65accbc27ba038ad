//! A member's signature, in the pieces that a scratch declaration beside it is written from.

use laurel_eval::RESULT;
use laurel_syntax::{Span, Token, Variable};

use crate::subject::{Subject, one_line};

pub(crate) struct Signature {
    is_static: bool,
    /// With its angle brackets, as are the `type_arguments`.
    generics: String,
    type_arguments: String,
    /// Each is `name: type`, or several of those with commas between.
    pub(crate) parameters: Vec<String>,
    pub(crate) results: Vec<String>,
    arguments: String,
    targets: String,
}

impl Signature {
    /// With `is_concrete` it declares no type parameter, and the caller puts `int` for each.
    pub(crate) fn of(subject: &Subject, is_concrete: bool) -> Self {
        let (text, item, callable) = (subject.text(), &subject.decl().item, subject.callable());
        let end = match (callable.clauses.first(), subject.program.body(subject.id)) {
            (Some(clause), _) => clause.span.start,
            (None, Some(body)) => body.start,
            (None, None) => item.span.end,
        };
        let mut tokens = subject.tokens(Span::new(item.name_span.end, end)).to_vec();
        tokens.retain(|token| !matches!(&text[token.span], "ghost" | "nameonly" | "older" | ";"));
        let mut rest = &tokens[..];
        let generics = take_bracketed(text, &mut rest, ["<", ">"]);
        let parameters = take_bracketed(text, &mut rest, ["(", ")"]);
        // What is left starts with `returns` or `:`.
        rest = rest.get(1..).unwrap_or_default();

        let written = |tokens: &[Token]| {
            if is_concrete { with_type_arguments(subject, tokens) } else { one_line(text, tokens) }
        };
        let is_unnamed = callable.results.first().is_some_and(|result| result.name.is_empty());
        let results = match (is_unnamed, rest.is_empty()) {
            (true, true) => format!("{RESULT}: bool"),
            (true, false) => format!("{RESULT}: {}", written(rest)),
            (false, _) => written(take_bracketed(text, &mut rest, ["(", ")"])),
        };
        let is_generic = !is_concrete && !generics.is_empty();
        let angled =
            |inside: String| if is_generic { format!("<{inside}>") } else { String::new() };
        let listed = |text: String| if text.is_empty() { Vec::new() } else { vec![text] };
        Self {
            is_static: item.has_modifier("static"),
            generics: angled(one_line(text, generics)),
            type_arguments: angled(item.type_parameters.join(", ")),
            parameters: listed(written(parameters)),
            results: listed(results),
            arguments: names(&callable.parameters),
            targets: names(&callable.results),
        }
    }

    /// A declaration up to the end of its parameters.
    pub(crate) fn head(&self, keywords: &str, attributes: &str, name: &str) -> String {
        let modifier = if self.is_static { "static " } else { "" };
        let parameters = self.parameters.join(", ");
        format!("{modifier}{keywords} {attributes}{name}{}({parameters})", self.generics)
    }

    pub(crate) fn returns(&self) -> String {
        if self.results.is_empty() {
            return String::new();
        }
        format!(" returns ({})", self.results.join(", "))
    }

    /// A call of `name` on the member's own parameters.
    pub(crate) fn call(&self, name: &str) -> String {
        format!("{name}{}({})", self.type_arguments, self.arguments)
    }

    /// The same, assigned to the member's own results.
    pub(crate) fn call_statement(&self, name: &str) -> String {
        if self.targets.is_empty() {
            return format!("{};", self.call(name));
        }
        format!("{} := {};", self.targets, self.call(name))
    }
}

pub(crate) fn name_of(variable: &Variable) -> &str {
    if variable.name.is_empty() { RESULT } else { &variable.name }
}

fn names(variables: &[Variable]) -> String {
    variables.iter().map(name_of).collect::<Vec<_>>().join(", ")
}

/// What is between the brackets that `rest` starts with, if it does. `rest` is left after them.
fn take_bracketed<'a>(text: &str, rest: &mut &'a [Token], [open, close]: [&str; 2]) -> &'a [Token] {
    let mut depth = 0;
    for (index, token) in rest.iter().enumerate() {
        depth += i32::from(&text[token.span] == open) - i32::from(&text[token.span] == close);
        if depth <= 0 && index == 0 {
            break;
        } else if depth == 0 {
            let inside = &rest[1..index];
            *rest = &rest[index + 1..];
            return inside;
        }
    }
    &[]
}

/// Dafny reads `list` in a signature as `list<T>`. With no `T` to fill in, it has to be written.
fn with_type_arguments(subject: &Subject, tokens: &[Token]) -> String {
    let word = |index: usize| tokens.get(index).map_or("", |token| &subject.text()[token.span]);
    let mut words = Vec::new();
    for index in 0..tokens.len() {
        let declared = subject.program.lookup_type(subject.id, word(index));
        let count = declared.map_or(0, |id| subject.program[id].item.type_parameters.len());
        if count > 0 && !matches!(word(index + 1), "<" | ":") {
            words.push(format!("{}<{}>", word(index), vec!["int"; count].join(", ")));
        } else {
            words.push(word(index).to_owned());
        }
    }
    words.join(" ")
}
