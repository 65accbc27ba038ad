//! Which other files a file needs: those it includes, and those that declare a name it uses.
//!
//! Going by names alone can only err on the side of too many files.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use laurel_syntax::ast::{Item, ItemKind};
use laurel_syntax::{LineIndex, TokenKind, lex, parse};

use super::paths;

pub(super) struct Needs {
    /// Each with the line that includes it, from 0.
    pub(super) includes: Vec<(usize, PathBuf)>,
    /// The names of the top level. That of `module A.B` is dotted.
    declares: Vec<String>,
    mentions: HashSet<String>,
}

impl Needs {
    pub(super) fn of(path: &Path, text: &str) -> Self {
        let (file, lines) = (parse(text), LineIndex::new(text));
        // Dafny finds an absolute path by itself, and a second copy would clash with that one.
        let relative =
            file.includes.iter().filter(|include| Path::new(&include.path).is_relative());
        let includes = relative.map(|include| {
            (lines.line(include.span.start), paths::tidy(&path.with_file_name(&include.path)))
        });
        let words = lex(text).into_iter().filter(|token| token.kind == TokenKind::Ident);
        Self {
            includes: includes.collect(),
            declares: file.items.iter().flat_map(declared_names).collect(),
            mentions: words.map(|word| text[word.span].trim_end_matches('?').to_owned()).collect(),
        }
    }
}

fn declared_names(item: &Item) -> Vec<String> {
    let mut names = vec![item.name.clone()];
    match &item.kind {
        ItemKind::Datatype(constructors) => {
            names.extend(constructors.iter().map(|c| c.name.clone()))
        }
        ItemKind::Import { .. } | ItemKind::Export => names.clear(),
        _ => {}
    }
    names
}

/// The names that some files declare and mention between them.
#[derive(Default)]
pub(super) struct Names<'a> {
    declared: HashSet<&'a str>,
    mentioned: HashSet<&'a str>,
}

impl<'a> Names<'a> {
    pub(super) fn of(files: impl Iterator<Item = &'a Needs>) -> Self {
        let mut names = Self::default();
        for file in files {
            names.declared.extend(file.declares.iter().map(String::as_str));
            names.mentioned.extend(file.mentions.iter().map(String::as_str));
        }
        names
    }

    /// Whether `other` declares something that these files mention and do not declare.
    pub(super) fn lack(&self, other: &Needs) -> bool {
        other.declares.iter().any(|name| {
            !self.declared.contains(name.as_str())
                && name.split('.').all(|part| self.mentioned.contains(part))
        })
    }
}
