//! The methods of a project, as those who want contracts for them see them.

use laurel_syntax::Span;
use serde::{Deserialize, Serialize};

use crate::ast::Visibility;
use crate::edits::Edits;
use crate::lexer;
use crate::project::{ClassId, MethodId, Project};

/// A method or a constructor.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outline {
    /// Such as `Stack.push(T)`.
    pub title: String,
    /// From 1.
    pub line: usize,
    pub is_public: bool,
    pub is_constructor: bool,
    pub has_body: bool,
    /// Whether it has a specification of any kind, such as a lone `assignable`.
    pub is_specified: bool,
    /// Its `requires` and `ensures` clauses, each on one line.
    pub clauses: Vec<String>,
}

impl Project {
    /// In the order of the text, with those of nested and anonymous classes.
    pub fn methods_in(&self, file: usize) -> Vec<MethodId> {
        let of = |class| (0..self[class].methods.len()).map(move |index| MethodId { class, index });
        let all = self.classes_of(file).flat_map(of);
        let mut written: Vec<MethodId> =
            all.filter(|id| !self.method(*id).span.is_empty()).collect();
        written.sort_by_key(|id| self.method(*id).span.start);
        written
    }

    pub fn title(&self, id: MethodId) -> String {
        let method = self.method(id);
        let name = |class| match &self[class] {
            class if class.name.is_empty() => format!("new {}", class.supertypes[0]),
            class => class.name.clone(),
        };
        let mut path: Vec<String> = self.enclosing(id.class).map(name).collect();
        path.reverse();
        let types: Vec<String> =
            method.parameters.iter().map(|parameter| parameter.ty.to_string()).collect();
        format!("{}.{}({})", path.join("."), method.name, types.join(", "))
    }

    /// Such as `Stack.top`.
    pub(crate) fn member_title(&self, class: ClassId, name: &str) -> String {
        format!("{}.{name}", self[class].name)
    }

    pub fn outline(&self, id: MethodId) -> Outline {
        let (method, text) = (self.method(id), &self.files[id.class.file].text);
        let clauses = method.specification.clauses.iter();
        Outline {
            title: self.title(id),
            line: self.line(id.class.file, method.span.start),
            is_public: method.modifiers.visibility() == Visibility::Public,
            is_constructor: method.result.is_none(),
            has_body: method.body.is_some(),
            is_specified: !method.specification.parts.is_empty(),
            clauses: clauses.map(|clause| one_line(text, &lexer::jml(text, clause.span))).collect(),
        }
    }

    /// A method's code on one line, with no comment and so with no JML.
    pub fn code(&self, id: MethodId) -> String {
        self.plain(id.class.file, self.method(id).span)
    }

    /// The tokens of its body. Two bodies with the same ones are copies.
    pub fn body_tokens(&self, id: MethodId) -> Vec<&str> {
        let method = self.method(id);
        let body = &self.files[id.class.file].text[method.header_end..method.span.end];
        lexer::java(body).0.iter().map(|token| &body[token.span]).collect()
    }

    pub(crate) fn plain(&self, file: usize, span: Span) -> String {
        let text = &self.files[file].text[span];
        one_line(text, &lexer::java(text).0)
    }

    /// The project with every method's specification blanked. Modifiers such as `pure` stay.
    pub fn without_contracts(&self) -> Self {
        let mut edits = Edits::default();
        for id in (0..self.files.len()).flat_map(|file| self.methods_in(file)) {
            for span in &self.method(id).specification.parts {
                let text = &self.files[id.class.file].text;
                for token in lexer::jml(text, *span) {
                    edits.replace(id.class.file, token.span, String::new());
                }
            }
        }
        Self::new(edits.apply(self))
    }
}

/// With one space for each gap.
pub(crate) fn one_line(text: &str, tokens: &[lexer::Token]) -> String {
    laurel_core::source::one_line(text, tokens.iter().map(|token| token.span))
}
