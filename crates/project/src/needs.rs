//! Which other files a file needs: those it includes, and those that declare a name it uses.
//!
//! Going by names alone can only err on the side of too many files.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use laurel_syntax::ast::{Item, ItemKind};
use laurel_syntax::{LineIndex, TokenKind, lex, parse};

use crate::paths;

pub(crate) struct Needs {
    /// Each with the line that includes it, from 0.
    pub(crate) includes: Vec<(usize, PathBuf)>,
    /// The deepest folder that the file is in and that none of its includes climbs out of.
    pub(crate) root: PathBuf,
    /// The names of the top level. That of `module A.B` is dotted.
    declares: Vec<String>,
    mentions: HashSet<String>,
}

impl Needs {
    pub(crate) fn of(path: &Path, text: &str) -> Self {
        let (file, lines) = (parse(text), LineIndex::new(text));
        let folder = path.parent().unwrap_or(path);
        let (mut includes, mut root) = (Vec::new(), folder.to_owned());
        for include in &file.includes {
            let written = Path::new(&include.path);
            // Dafny finds an absolute path by itself, and a second copy would clash with that one.
            if written.is_absolute() {
                continue;
            }
            includes.push((lines.line(include.span.start), paths::beside(path, written)));
            for start in written.ancestors().filter(|start| start.ends_with("..")) {
                root = paths::common_folder([&*root, &paths::beside(path, start)].into_iter());
            }
        }
        let words = lex(text).into_iter().filter(|token| token.kind == TokenKind::Ident);
        Self {
            includes,
            root,
            declares: file.items.iter().flat_map(declared_names).collect(),
            mentions: words.map(|word| text[word.span].trim_end_matches('?').to_owned()).collect(),
        }
    }
}

fn declared_names(item: &Item) -> Vec<String> {
    let mut names = vec![item.name.clone()];
    match &item.kind {
        ItemKind::Datatype(constructors) => {
            names.extend(constructors.iter().map(|constructor| constructor.name.clone()))
        }
        ItemKind::Import { .. } | ItemKind::Export => names.clear(),
        _ => {}
    }
    names
}

/// The names that some files declare and mention between them.
#[derive(Default)]
pub(crate) struct Names<'a> {
    declared: HashSet<&'a str>,
    mentioned: HashSet<&'a str>,
}

impl<'a> Names<'a> {
    pub(crate) fn of(files: impl Iterator<Item = &'a Needs>) -> Self {
        let mut names = Self::default();
        for file in files {
            names.declared.extend(file.declares.iter().map(String::as_str));
            names.mentioned.extend(file.mentions.iter().map(String::as_str));
        }
        names
    }

    /// Whether `other` declares something that these files mention and do not declare.
    pub(crate) fn lack(&self, other: &Needs) -> bool {
        other.declares.iter().any(|name| {
            !self.declared.contains(name.as_str())
                && name.split('.').all(|part| self.mentioned.contains(part))
        })
    }
}
