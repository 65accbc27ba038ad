//! What a name in the editor means, and which names may stand at a place.

use std::collections::BTreeSet;

use laurel_syntax::ast::ItemKind;
use laurel_syntax::{
    Context, DeclId, Expr, FileId, Location, Program, Scope, Span, Symbol, Token, TokenKind, Type,
    Variable, parse_expression,
};
use serde::Serialize;

/// How much of a declaration is shown.
const MOST_LINES: usize = 16;

#[derive(Debug, Serialize)]
pub(crate) struct Meaning {
    /// A variable with its type, or a declaration with its contract and without its body.
    pub(crate) declaration: String,
    /// The comment above the declaration.
    pub(crate) comment: String,
    pub(crate) definition: Option<Location>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Completion {
    pub(crate) label: String,
    /// Its type, or its parameters and results.
    pub(crate) detail: String,
    /// Variables are offered first.
    pub(crate) boost: u8,
}

/// The meaning of the name that `offset` is in or at the end of.
pub(crate) fn meaning(program: &Program, file: FileId, offset: usize) -> Option<Meaning> {
    let parsed = &program.files()[file];
    let index = parsed.tokens.iter().rposition(|token| {
        token.kind == TokenKind::Ident && token.span.start <= offset && offset <= token.span.end
    })?;
    let span = parsed.tokens[index].span;
    let owner = owner(program, file, span.start)?;
    if program[owner].item.name_span == span {
        return Some(of_symbol(program, Symbol::Decl(owner)));
    }
    let start = path_start(&parsed.text, &parsed.tokens[..=index]);
    if start == span.start
        && let Some(local) = of_local(program, owner, span)
    {
        return Some(local);
    }
    let context = Scope::at(program, owner, span.start).context;
    let path = parse_expression(&parsed.text[start..span.end]).ok()?;
    if let Some(reference) = context.reference(&path) {
        return Some(of_symbol(program, reference.symbol));
    }
    // Such as a datatype's field, or an array's length.
    let (name, ty) = (parsed.text[span].to_owned(), context.type_of(&path));
    let declaration = (ty != Type::Unknown).then(|| Variable { name, ty }.to_string())?;
    Some(Meaning { declaration, comment: String::new(), definition: None })
}

/// The names that may start at `offset`: those in scope or, after a dot, the members.
pub(crate) fn completions(program: &Program, file: FileId, offset: usize) -> Vec<Completion> {
    let Some(owner) = owner(program, file, offset) else { return Vec::new() };
    let parsed = &program.files()[file];
    let context = Scope::at(program, owner, offset).context;
    let before = program.tokens(file, Span::new(0, offset));
    let is_bare = before.last().is_none_or(|token| &parsed.text[token.span] != ".");
    let (variables, declared) = match before {
        [path @ .., dot] if !is_bare => {
            let text = &parsed.text[path_start(&parsed.text, path)..dot.span.start];
            let Ok(receiver) = parse_expression(text) else { return Vec::new() };
            after_dot(&context, &receiver)
        }
        _ => (context.variables.clone(), declared(program, |name| program.lookup(owner, name))),
    };
    let is_hidden = |label: &str| variables.iter().any(|variable| variable.name == label);
    let variable = |Variable { name, ty }: &Variable| {
        let binder = binder(program, owner, name, offset).filter(|_| is_bare);
        let inferred = || (*ty != Type::Unknown).then(|| ty.to_string());
        let written = binder.and_then(|binder| written_type(program, file, binder));
        Completion {
            label: name.clone(),
            detail: written.or_else(inferred).unwrap_or_default(),
            boost: 1,
        }
    };
    let declared = declared.into_iter().filter(|completion| !is_hidden(&completion.label));
    variables.iter().map(variable).chain(declared).collect()
}

/// The declaration that was begun last. Its end may not have been typed yet.
fn owner(program: &Program, file: FileId, offset: usize) -> Option<DeclId> {
    let begun =
        program.decls().filter(|(_, decl)| decl.file == file && decl.item.span.start <= offset);
    begun.max_by_key(|(_, decl)| decl.item.span.start).map(|(id, _)| id)
}

/// Where the path starts that ends with the last of `tokens`, such as `rows[i].first`.
fn path_start(text: &str, tokens: &[Token]) -> usize {
    let mut depth = 0_usize;
    for (index, token) in tokens.iter().enumerate().rev() {
        let word = &text[token.span];
        match word {
            ")" | "]" => depth += 1,
            "(" | "[" => depth = depth.saturating_sub(1),
            _ => {}
        }
        let previous = index.checked_sub(1).map(|previous| tokens[previous]);
        let goes_on = previous.is_some_and(|previous| match (word, &text[previous.span]) {
            (".", _) | (_, ".") | ("(" | "[", ")" | "]") => true,
            ("(" | "[", _) => previous.kind == TokenKind::Ident,
            _ => false,
        });
        if depth == 0 && !goes_on {
            return token.span.start;
        }
    }
    tokens.first().map_or(0, |token| token.span.start)
}

/// Where the variable `name` was last declared in `owner`, at or before `offset`.
fn binder(program: &Program, owner: DeclId, name: &str, offset: usize) -> Option<Span> {
    let (parsed, start) = (&program.files()[program[owner].file], program[owner].item.span.start);
    let is_meant = |it: &Span| (start..=offset).contains(&it.start) && &parsed.text[*it] == name;
    parsed.binders.iter().copied().rfind(is_meant)
}

/// The type after a binder, as the user wrote it. An inferred type has `int` for `nat`, and no synonym.
fn written_type(program: &Program, file: FileId, binder: Span) -> Option<String> {
    let text = &program.files()[file].text;
    let (colon, rest) = program.tokens(file, Span::new(binder.end, text.len())).split_first()?;
    let joins = |word: &str| matches!(word, "." | "->" | "-->" | "~>");
    let (mut depth, mut last) = (0, colon);
    for token in rest {
        let (word, previous) = (&text[token.span], &text[last.span]);
        if depth <= 0 && last != colon && word != "<" && !joins(word) && !joins(previous) {
            break;
        }
        depth += i32::from(matches!(word, "<" | "(")) - i32::from(matches!(word, ">" | ")"));
        last = token;
    }
    (&text[colon.span] == ":").then(|| text[colon.span.end..last.span.end].trim().to_owned())
}

fn of_local(program: &Program, owner: DeclId, span: Span) -> Option<Meaning> {
    let (file, text) = (program[owner].file, program.text(owner));
    let name = &text[span];
    let binder = binder(program, owner, name, span.start)?;
    let seen_at = |at: Span| Scope::at(program, owner, at.start).context.variable(name).cloned();
    let variable = if binder == span {
        // A variable is not yet in scope where it is declared, so its type is read off its next use.
        let later =
            program.tokens(file, Span::new(span.end, program[owner].item.span.end.max(span.end)));
        later.iter().find(|token| &text[token.span] == name).and_then(|token| seen_at(token.span))
    } else {
        Some(seen_at(span)?)
    };
    let declaration = match written_type(program, file, binder) {
        Some(ty) => format!("{name}: {ty}"),
        None => variable.map_or_else(|| name.to_owned(), |variable| variable.to_string()),
    };
    Some(Meaning {
        declaration,
        comment: String::new(),
        definition: Some(Location { file, span: binder }),
    })
}

fn of_symbol(program: &Program, symbol: Symbol) -> Meaning {
    let (Symbol::Decl(id) | Symbol::Constructor(id, _)) = symbol;
    let (decl, text) = (&program[id], program.text(id));
    let start = decl.item.span.start;
    let end = program.body(id).map_or(decl.own_span.end, |body| body.start).max(start);
    let (above, indent) = text[..start].split_at(text[..start].trim_end_matches([' ', '\t']).len());

    let header = text[start..end].trim_end().trim_end_matches('{').trim_end();
    let lines =
        header.lines().take(MOST_LINES).map(|line| line.strip_prefix(indent).unwrap_or(line));
    let mut comment: Vec<&str> = above
        .lines()
        .rev()
        .map_while(|line| line.trim().strip_prefix("//"))
        .map(str::trim)
        .collect();
    comment.reverse();
    Meaning {
        declaration: lines.collect::<Vec<_>>().join("\n"),
        comment: comment.join(" "),
        definition: Some(Location { file: decl.file, span: decl.item.name_span }),
    }
}

/// The fields and the declarations that may follow `receiver` and a dot.
fn after_dot(context: &Context<'_>, receiver: &Expr) -> (Vec<Variable>, Vec<Completion>) {
    let program = context.program;
    let members = |owner| declared(program, |name| program.member(owner, name));
    let named = context.reference(receiver).and_then(|reference| reference.symbol.decl());
    if let Some(owner) = named.filter(|&id| program[id].is_module() || program[id].is_type()) {
        return (Vec::new(), members(owner));
    }
    let ty = context.type_of(receiver);
    let untyped = |name: &str| Variable { name: name.to_owned(), ty: Type::Unknown };
    let Some(owner) = context.declaration(&ty) else {
        let built_in: &[&str] = match () {
            () if ty.is("array") => &["Length"],
            () if ty.is("map") || ty.is("imap") => &["Keys", "Values", "Items"],
            () if ty.is("real") => &["Floor"],
            () => &[],
        };
        return (built_in.iter().copied().map(untyped).collect(), Vec::new());
    };
    let constructors = program[owner].constructors();
    let mut fields = Vec::new();
    for constructor in constructors {
        fields.push(untyped(&format!("{}?", constructor.name)));
        for field in &constructor.fields {
            if field.name.parse::<usize>().is_err() && !fields.contains(field) {
                fields.push(field.clone());
            }
        }
    }
    let mut members = members(owner);
    members.retain(|member| constructors.iter().all(|it| it.name != member.label));
    (fields, members)
}

/// Every name of the program that `resolve` gives a meaning.
fn declared(program: &Program, resolve: impl Fn(&str) -> Option<Symbol>) -> Vec<Completion> {
    let mut names = BTreeSet::new();
    for (_, decl) in program.decls() {
        names.insert(decl.item.name.as_str());
        names.extend(decl.constructors().iter().map(|constructor| constructor.name.as_str()));
    }
    let completion = |name: &str| {
        Some(Completion {
            detail: detail(program, resolve(name)?),
            label: name.to_owned(),
            boost: 0,
        })
    };
    names.into_iter().filter(|name| !matches!(*name, "" | "_ctor")).filter_map(completion).collect()
}

fn detail(program: &Program, symbol: Symbol) -> String {
    let list = |variables: &[Variable]| {
        let each: Vec<String> = variables.iter().map(Variable::to_string).collect();
        format!("({})", each.join(", "))
    };
    match symbol {
        Symbol::Constructor(id, _) => program[id].item.name.clone(),
        Symbol::Decl(id) => match &program[id].item.kind {
            ItemKind::Callable(callable) => list(&callable.parameters),
            ItemKind::Field { ty, .. } if *ty != Type::Unknown => ty.to_string(),
            _ => String::new(),
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SHOP: &str = "module Shop {
  datatype Line = Line(price: nat) | Gift
  class Cart {
    var lines: seq<Line>
    // Puts it last.
    method Add(line: Line)
      modifies this
    { }
  }
}";

    /// Asks at the `$` in a method's body.
    fn ask<T>(body: &str, question: fn(&Program, FileId, usize) -> T) -> T {
        let text = format!(
            "import opened Shop\nmethod Use(cart: Cart) {{ var n := |cart.lines|; {body} }}"
        );
        question(&Program::new([SHOP, &text.replace('$', "")]), 1, text.find('$').unwrap())
    }

    #[test]
    fn a_name_has_its_type_or_its_contract_and_its_place() {
        for (body, declaration, file) in [
            ("assert $n >= 0;", "n: int", Some(1)),
            (
                "var m: map<nat, seq<string>> := map[]; assert $m == m;",
                "m: map<nat, seq<string>>",
                Some(1),
            ),
            ("var $b := n < 1; assert b;", "b: bool", Some(1)),
            ("cart.A$dd(Gift);", "method Add(line: Line)\n  modifies this", Some(0)),
            ("var l := $Gift;", "datatype Line = Line(price: nat) | Gift", Some(0)),
            ("assert cart.lines[0].$price > 0;", "price: int", None),
        ] {
            let found = ask(body, meaning).unwrap();
            assert_eq!(
                (&*found.declaration, found.definition.map(|at| at.file)),
                (declaration, file)
            );
        }
        assert_eq!(ask("cart.$Add(Gift);", meaning).unwrap().comment, "Puts it last.");
        assert!(ask("assert $nothing;", meaning).is_none());
    }

    #[test]
    fn only_what_is_in_scope_is_offered_also_in_a_broken_statement() {
        for (body, expected) in [
            ("if true { var inner := 1; } assert $", "cart n Cart Gift Line Shop Use"),
            ("cart.$", "Add lines"),
            ("assert cart.lines[n - 1].$p", "Line? price Gift?"),
        ] {
            let labels: Vec<_> = ask(body, completions).into_iter().map(|it| it.label).collect();
            assert_eq!(labels.join(" "), expected, "{body}");
        }
    }
}
