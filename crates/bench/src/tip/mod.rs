//! A problem of TIP (Tons of Inductive Problems) as a Dafny program. Its conjecture becomes the lemma
//! `Goal`, with an empty body.

mod names;
mod term;
#[cfg(test)]
mod tests;
mod tree;

use anyhow::{Context, Result, bail, ensure};

use self::names::{listed, name, name_of, sort, variable};
use self::term::Declared;
use self::tree::Tree;

/// Lets a specification quantify over a type parameter.
const NO_REFERENCES: &str = "(!new)";

pub(crate) fn to_dafny(problem: &str) -> Result<String> {
    let commands = tree::read(problem)?;
    let has_conjecture =
        commands.iter().any(|command| matches!(command.form(), Some(("prove", _))));
    ensure!(has_conjecture, "it has nothing to `prove`");
    let mut declared = Declared::default();
    let mut declarations = Vec::new();
    for command in &commands {
        declarations.extend(translate(&mut declared, command)?);
    }
    Ok(declarations.join("\n\n") + "\n")
}

fn translate<'a>(declared: &mut Declared<'a>, command: &Tree<'a>) -> Result<Vec<String>> {
    let form = command.form().with_context(|| format!("`{command}` is not a command"))?;
    match form {
        ("declare-datatype", [symbol, definition]) => {
            Ok(vec![datatype(declared, symbol.symbol()?, definition)?])
        }
        ("declare-datatypes", [headings, definitions]) => {
            let mut datatypes = Vec::new();
            for (heading, definition) in headings.list()?.iter().zip(definitions.list()?) {
                let [symbol, _arity] = heading.tuple()?;
                datatypes.push(datatype(declared, symbol.symbol()?, definition)?);
            }
            Ok(datatypes)
        }
        ("declare-sort", [symbol, ..]) => Ok(vec![format!("type {}(!new, 00)", name_of(symbol)?)]),
        ("define-fun" | "define-fun-rec", [symbol, signature @ .., body]) => {
            declared.functions.insert(symbol.symbol()?);
            Ok(vec![function(declared, symbol.symbol()?, signature, body)?])
        }
        ("define-funs-rec", [headings, bodies]) => {
            let headings = headings.list()?.iter().map(Tree::form).collect::<Option<Vec<_>>>();
            let headings = headings.context("a function of `define-funs-rec` has no name")?;
            declared.functions.extend(headings.iter().map(|(symbol, _)| *symbol));
            let functions = headings.into_iter().zip(bodies.list()?);
            functions
                .map(|((symbol, signature), body)| function(declared, symbol, signature, body))
                .collect()
        }
        ("prove", [conjecture]) => Ok(vec![goal(declared, conjecture)?]),
        // An axiom that the problem offers. The task is to do without it.
        ("assert", _) => Ok(Vec::new()),
        (head, _) => bail!("this `{head}` cannot be translated"),
    }
}

/// Splits `(par (a b) X)` into `<a, b>`, each with `bound` after it, and `X`.
fn generic<'t, 'a>(tree: &'t Tree<'a>, bound: &str) -> Result<(String, &'t Tree<'a>)> {
    let Some(("par", [parameters, inner])) = tree.form() else { return Ok((String::new(), tree)) };
    let parameters = listed(parameters.list()?, |parameter| Ok(name_of(parameter)? + bound))?;
    Ok((format!("<{parameters}>"), inner))
}

fn datatype<'a>(
    declared: &mut Declared<'a>,
    symbol: &'a str,
    definition: &Tree<'a>,
) -> Result<String> {
    let (parameters, constructors) = generic(definition, "")?;
    let mut cases = Vec::new();
    for case in constructors.list()? {
        let (constructor, fields) =
            case.form().with_context(|| format!("`{case}` is not a constructor"))?;
        declared.constructors.insert(constructor, symbol);
        declared.selectors.extend(fields.iter().filter_map(Tree::form).map(|(field, _)| field));
        cases.push(match fields {
            [] => name(constructor),
            _ => format!("{}({})", name(constructor), listed(fields, variable)?),
        });
    }
    Ok(format!("datatype {}{parameters} = {}", name(symbol), cases.join(" | ")))
}

/// A `signature` is the arguments and the result, or one `par` that holds them.
fn function(
    declared: &Declared<'_>,
    symbol: &str,
    signature: &[Tree<'_>],
    body: &Tree<'_>,
) -> Result<String> {
    let (parameters, signature) = match signature {
        [only] => {
            let (parameters, inner) = generic(only, NO_REFERENCES)?;
            (parameters, inner.list()?)
        }
        _ => (String::new(), signature),
    };
    let [arguments, result] = signature else { bail!("`{symbol}` needs arguments and a result") };
    let (arguments, result) = (listed(arguments.list()?, variable)?, sort(result)?);
    let (name, body) = (name(symbol), declared.whole_term(body)?);
    Ok(format!("ghost function {name}{parameters}({arguments}): {result} {{\n  {body}\n}}"))
}

/// The outer quantifiers become parameters, and the premises become `requires` clauses.
fn goal(declared: &Declared<'_>, conjecture: &Tree<'_>) -> Result<String> {
    let (parameters, mut claim) = generic(conjecture, NO_REFERENCES)?;
    let (mut variables, mut clauses) = (Vec::new(), String::new());
    loop {
        match claim.form() {
            Some(("forall", [bound, body])) => {
                variables.push(listed(bound.list()?, variable)?);
                claim = body;
            }
            Some(("=>", [premises @ .., conclusion])) => {
                for premise in premises {
                    clauses += &format!("  requires {}\n", declared.whole_term(premise)?);
                }
                claim = conclusion;
            }
            _ => break,
        }
    }
    let (variables, claim) = (variables.join(", "), declared.whole_term(claim)?);
    Ok(format!("lemma Goal{parameters}({variables})\n{clauses}  ensures {claim}\n{{\n}}"))
}
