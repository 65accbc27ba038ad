//! Mends what a model gets nearly right. It has seen few of the declarations, so it guesses at the
//! spelling of names and leaves out their modules. The result goes to the gate like any text.

use laurel_syntax::{
    Context, DeclId, Expr, ExprKind, Span, Symbol, Token, Type, lex, parse_statement,
};

/// How alike two names must be, from 0 to 1, for one to be taken for the other.
const LIKENESS: f64 = 0.7;

/// `text` is one statement.
pub fn names(context: &Context<'_>, text: &str) -> String {
    // The members of what a name gives are known only once that name is right.
    mend_once(context, &mend_once(context, text))
}

fn mend_once(context: &Context<'_>, text: &str) -> String {
    let Ok(statement) = parse_statement(text) else { return text.to_owned() };
    let tokens = lex(text);
    let mut changes: Vec<(Span, String)> = Vec::new();
    for root in statement.expressions() {
        let free = root.free_names();
        for part in root.descendants() {
            let (name, better) = match part.kind() {
                ExprKind::Name(name) if free.contains(name.as_str()) => {
                    (name, for_name(context, part, name))
                }
                ExprKind::Field(base, name) => (name, for_member(context, base, name)),
                _ => continue,
            };
            let is_name =
                |token: &&Token| part.span.covers(token.span) && text[token.span] == **name;
            if let (Some(token), Some(better)) = (tokens.iter().rfind(is_name), better) {
                changes.push((token.span, better));
            }
        }
    }
    changes.sort_by_cached_key(|(span, _)| span.start);
    let mut mended = text.to_owned();
    for (span, name) in changes.iter().rev() {
        mended.replace_range(span.range(), name);
    }
    mended
}

/// What to write for a bare name, if it means nothing here.
fn for_name(context: &Context<'_>, expr: &Expr, name: &str) -> Option<String> {
    if context.variable(name).is_some()
        || context.reference(expr).is_some()
        || context.type_of(expr) != Type::Unknown
    {
        return None;
    }
    let program = context.program;
    let variables = context
        .variables
        .iter()
        .map(|variable| (likeness(name, &variable.name), Expr::name(&variable.name)));
    let declared = program.decls().filter_map(|(id, decl)| {
        let likeness = likeness(name, &decl.item.name);
        if likeness < LIKENESS {
            return None;
        }
        Some((likeness, path_to(context, id)?))
    });
    closest(variables.chain(declared)).map(|path| path.to_string())
}

/// A member of a type is reached through a variable of that type, unless it is one of our own.
fn path_to(context: &Context<'_>, id: DeclId) -> Option<Expr> {
    let (program, owner) = (context.program, context.owner);
    let Some(receiver) =
        program.receiver_of(id).filter(|receiver| program.receiver_of(owner) != Some(*receiver))
    else {
        return program.path_to(owner, Symbol::Decl(id));
    };
    let variables = context.variables.iter().map(|variable| &variable.name);
    let fields = program.members(program[owner].parent).map(|decl| &decl.item.name);
    let mut objects = variables.chain(fields).map(Expr::name);
    let object =
        objects.find(|object| context.declaration(&context.type_of(object)) == Some(receiver))?;
    Some(ExprKind::Field(object, program[id].item.name.clone()).into())
}

/// What to write after `base.`, if that has no such member.
fn for_member(context: &Context<'_>, base: &Expr, name: &str) -> Option<String> {
    let program = context.program;
    let owner = context
        .declaration(&context.type_of(base))
        .or_else(|| context.reference(base)?.symbol.decl())?;
    if program.member(owner, name).is_some() {
        return None;
    }
    let members = program.members(owner).map(|decl| decl.item.name.clone());
    let of_constructors = program[owner].constructors().iter().flat_map(|constructor| {
        constructor
            .fields
            .iter()
            .map(|field| field.name.clone())
            .chain([format!("{}?", constructor.name)])
    });
    closest(members.chain(of_constructors).map(|known| (likeness(name, &known), known)))
}

fn likeness(a: &str, b: &str) -> f64 {
    let folded = strsim::normalized_levenshtein(&a.to_lowercase(), &b.to_lowercase());
    if a == b { 1.0 } else { 0.99 * folded }
}

/// The first option with the highest likeness, if that is high enough.
fn closest<T>(options: impl Iterator<Item = (f64, T)>) -> Option<T> {
    let near = options.filter(|(likeness, _)| *likeness >= LIKENESS);
    near.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|(_, option)| option)
}

/// What must go before and after a clause to close its brackets and its string. Each token comes
/// with whether its lexer rejected it.
pub fn missing_brackets<'a>(tokens: impl Iterator<Item = (&'a str, bool)>) -> (String, String) {
    let (mut open, mut before) = (Vec::new(), String::new());
    for (word, is_invalid) in tokens {
        match word {
            "(" => open.push(')'),
            "[" => open.push(']'),
            "{" | "{:" => open.push('}'),
            ")" if open.is_empty() => before.push('('),
            ")" | "]" | "}" => drop(open.pop()),
            _ if is_invalid && word.starts_with('"') => open.push('"'),
            _ => {}
        }
    }
    (before, open.into_iter().rev().collect())
}

#[cfg(test)]
mod tests {
    use laurel_syntax::Program;

    use super::*;

    #[test]
    fn only_names_that_mean_nothing_are_changed() {
        let program = Program::new(["module Post {
              datatype Price = Known(cents: nat) | Unknown
              datatype Office = Office { function Quote2(grams: nat): Price }
              predicate Light(grams: nat)
            }
            module Shop { import Post lemma Send(desk: Post.Office, weight: nat) {} }"]);
        let context = Context::new(&program, program.find("Shop.Send").unwrap());
        for (written, mended) in [
            ("desk.Quote(weight).known?", "desk.Quote2(weight).Known?"),
            ("Quote2(wieghts) == desk.Quote2(0)", "desk.Quote2(wieghts) == desk.Quote2(0)"),
            ("(Light(weights))", "(Post.Light(weight))"),
            ("Post.light(1) && Heavy(2)", "Post.Light(1) && Heavy(2)"),
            (
                "forall weights :: desk.Quote2(weights).cents > 0",
                "forall weights :: desk.Quote2(weights).cents > 0",
            ),
        ] {
            assert_eq!(names(&context, &format!("assert {written};")), format!("assert {mended};"));
        }
    }
}
