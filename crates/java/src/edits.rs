//! Changes to Java files, all of which stay inside annotation comments.

use std::collections::{BTreeMap, BTreeSet};

use laurel_core::source::SourceFile;
use laurel_syntax::Span;

use crate::ast::Method;
use crate::generate::Nullable;
use crate::members::Member;
use crate::project::{MethodId, Project};

/// What is to be written into a project.
#[derive(Clone, Default)]
pub struct Edits {
    /// By file and place.
    changes: BTreeMap<(usize, usize, usize), String>,
    /// By the file and the start of each declaration or loop that gets any.
    declarations: BTreeMap<(usize, usize), Additions>,
}

/// What goes ahead of one declaration, in this order.
#[derive(Clone, Default)]
struct Additions {
    contract: Vec<String>,
    modifiers: BTreeSet<&'static str>,
}

impl Project {
    #[must_use]
    pub fn edited(&self, edits: &Edits) -> Self {
        self.with_new_comments(edits.apply(self))
    }
}

impl Edits {
    pub(crate) fn replace(&mut self, file: usize, span: Span, text: String) {
        self.changes.insert((file, span.start, span.end), text);
    }

    pub(crate) fn expose(&mut self, exposed: &[(usize, usize)]) {
        for &(file, start) in exposed {
            self.add_modifier(file, start, "spec_public");
        }
    }

    /// A result that may be null is marked in the methods that this one overrides too, since their
    /// contracts bind it.
    pub(crate) fn mark_nullable(&mut self, project: &Project, id: MethodId, what: &Nullable) {
        let method = project.method(id);
        match *what {
            Nullable::Parameter(index) => {
                let start = method.parameter_prefixes[index].start;
                self.replace(id.class.file, Span::empty(start), "/*@ nullable @*/ ".to_owned());
            }
            Nullable::Field(class, index) => {
                self.add_modifier(class.file, project[class].fields[index].start, "nullable");
            }
            Nullable::Result => {
                self.add_modifier(id.class.file, method.span.start, "nullable");
                for above in project.overridden(id).iter().filter_map(Member::id) {
                    let Method { modifiers, specification, span, .. } = project.method(above);
                    if specification.parts.is_empty()
                        && modifiers.nullability().is_none()
                        && !project.is_nullable(above.class, modifiers)
                    {
                        self.add_modifier(above.class.file, span.start, "nullable");
                    }
                }
            }
        }
    }

    fn add_modifier(&mut self, file: usize, start: usize, word: &'static str) {
        self.declarations.entry((file, start)).or_default().modifiers.insert(word);
    }

    /// A method's clauses, after `also` if it overrides another.
    pub(crate) fn add_contract(&mut self, project: &Project, id: MethodId, clauses: &[String]) {
        let added =
            self.declarations.entry((id.class.file, project.method(id).span.start)).or_default();
        if project.overrides(id) == Some(true) {
            added.contract.push("also".to_owned());
        }
        added.contract.extend_from_slice(clauses);
    }

    /// Clauses for the loop that begins at `start`, after those that it has.
    pub fn add_to_loop(&mut self, file: usize, start: usize, clauses: &[String]) {
        let added = &mut self.declarations.entry((file, start)).or_default().contract;
        for clause in clauses {
            if !added.contains(clause) {
                added.push(clause.clone());
            }
        }
    }

    /// The project's files with the changes in them.
    pub fn apply(&self, project: &Project) -> Vec<SourceFile> {
        let mut changes = self.changes.clone();
        for (&(file, start), added) in &self.declarations {
            let comments = added.ahead_of(&project.files[file].text, start);
            changes.entry((file, start, start)).or_default().push_str(&comments);
        }
        let mut files = project.files.clone();
        for ((file, start, end), text) in changes.iter().rev() {
            files[*file].text.replace_range(*start..*end, text);
        }
        files
    }
}

impl Additions {
    /// The comments for the declaration at `start`: on lines of their own, if it has one.
    fn ahead_of(&self, text: &str, start: usize) -> String {
        let mut lines = self.contract.clone();
        if !self.modifiers.is_empty() {
            lines.push(self.modifiers.iter().rev().copied().collect::<Vec<_>>().join(" "));
        }
        let before = text[..start].trim_end_matches([' ', '\t']);
        let indent = &text[before.len()..start];
        match ["\r\n", "\n", "\r"].iter().find(|ending| before.ends_with(**ending)) {
            Some(ending) => {
                lines.iter().map(|line| format!("//@ {line}{ending}{indent}")).collect()
            }
            // Only a string can hold what would end the comment, and it may spell that otherwise.
            None => format!("/*@ {} @*/ ", lines.join(" ").replace("*/", "*\\057")),
        }
    }
}
