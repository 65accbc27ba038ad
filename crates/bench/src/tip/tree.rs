//! The S-expressions that SMT-LIB is written in.

use std::fmt;

use anyhow::{Context, Result, bail, ensure};

/// How deep lists may nest, so that whoever walks a tree may recurse.
const DEEPEST: usize = 200;

#[derive(Debug)]
pub(super) enum Tree<'a> {
    /// As written, with the bars of a quoted one.
    Symbol(&'a str),
    List(Vec<Tree<'a>>),
}

impl<'a> Tree<'a> {
    pub(super) fn symbol(&self) -> Result<&'a str> {
        match self {
            Self::Symbol(symbol) => Ok(symbol),
            Self::List(_) => bail!("expected a symbol, and found `{self}`"),
        }
    }

    pub(super) fn list(&self) -> Result<&[Self]> {
        match self {
            Self::List(items) => Ok(items),
            Self::Symbol(_) => bail!("expected a list, and found `{self}`"),
        }
    }

    /// The items of a list of just `N`.
    pub(super) fn tuple<const N: usize>(&self) -> Result<&[Self; N]> {
        let items = self.list()?.try_into().ok();
        items.with_context(|| format!("expected a list of {N}, and found `{self}`"))
    }

    /// The symbol that a list starts with, and the rest of the list.
    pub(super) fn form(&self) -> Option<(&'a str, &[Self])> {
        let Self::List(items) = self else { return None };
        match &items[..] {
            [Self::Symbol(head), rest @ ..] => Some((head, rest)),
            _ => None,
        }
    }
}

impl fmt::Display for Tree<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Symbol(symbol) => f.write_str(symbol),
            Self::List(items) => {
                write!(f, "({})", items.iter().map(Self::to_string).collect::<Vec<_>>().join(" "))
            }
        }
    }
}

/// The trees at the top level of a file.
pub(super) fn read(text: &str) -> Result<Vec<Tree<'_>>> {
    let (mut items, mut enclosing) = (Vec::new(), Vec::new());
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '(' | ')' => 1,
            ';' => rest.find('\n').unwrap_or(rest.len()),
            '|' => rest[1..].find('|').context("a `|` is not closed")? + 2,
            _ => rest.find(|c: char| c.is_whitespace() || "();".contains(c)).unwrap_or(rest.len()),
        };
        match first {
            ';' => {}
            '(' => {
                ensure!(enclosing.len() < DEEPEST, "lists nest more than {DEEPEST} deep");
                enclosing.push(std::mem::take(&mut items));
            }
            ')' => {
                let outer = enclosing.pop().context("a `)` closes nothing")?;
                let list = Tree::List(std::mem::replace(&mut items, outer));
                items.push(list);
            }
            _ => items.push(Tree::Symbol(&rest[..length])),
        }
        rest = rest[length..].trim_start();
    }
    ensure!(enclosing.is_empty(), "a `(` is not closed");
    Ok(items)
}
