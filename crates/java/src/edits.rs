//! Changes to Java files, all of which stay inside annotation comments.

use std::collections::BTreeMap;

use laurel_core::source::SourceFile;
use laurel_syntax::Span;

use crate::project::{MethodId, Project};

/// What is to be written into a project.
#[derive(Default)]
pub struct Edits {
    /// By file and place.
    changes: BTreeMap<(usize, usize, usize), String>,
}

impl Edits {
    pub(crate) fn replace(&mut self, file: usize, span: Span, text: String) {
        self.changes.insert((file, span.start, span.end), text);
    }

    /// Puts annotations ahead of the declaration at `start`: on lines of their own, if it has one.
    pub(crate) fn annotate(
        &mut self,
        project: &Project,
        file: usize,
        start: usize,
        lines: &[String],
    ) {
        let text = &project.files[file].text;
        let before = text[..start].trim_end_matches([' ', '\t']);
        let indent = &text[before.len()..start];
        let added = match ["\r\n", "\n", "\r"].iter().find(|it| before.ends_with(**it)) {
            Some(ending) => {
                lines.iter().map(|line| format!("//@ {line}{ending}{indent}")).collect()
            }
            // Only a string can hold what would end the comment, and it may spell that otherwise.
            None => format!("/*@ {} @*/ ", lines.join(" ").replace("*/", "*\\057")),
        };
        self.changes.entry((file, start, start)).or_default().push_str(&added);
    }

    pub(crate) fn expose(&mut self, project: &Project, exposed: &[(usize, usize)]) {
        for &(file, start) in exposed {
            if !self.changes.get(&(file, start, start)).is_some_and(|it| it.contains("spec_public"))
            {
                self.annotate(project, file, start, &["spec_public".to_owned()]);
            }
        }
    }

    /// A method's clauses, after `also` if it overrides another.
    pub(crate) fn add_contract(&mut self, project: &Project, id: MethodId, clauses: &[String]) {
        let method = project.method(id);
        let needs_also = project.overrides(id) == Some(true);
        let lines = [&["also".to_owned()][..usize::from(needs_also)], clauses].concat();
        // Modifiers come last, so the clauses go ahead of a `spec_public` that is already there.
        let key = (id.class.file, method.span.start, method.span.start);
        let exposure = self.changes.remove(&key).unwrap_or_default();
        self.annotate(project, key.0, key.1, &lines);
        self.changes.entry(key).or_default().push_str(&exposure);
    }

    /// The project's files with the changes in them.
    pub fn apply(&self, project: &Project) -> Vec<SourceFile> {
        let mut files = project.files.clone();
        for ((file, start, end), text) in self.changes.iter().rev() {
            files[*file].text.replace_range(*start..*end, text);
        }
        files
    }
}
