//! The members that the user asked for.

use std::collections::HashSet;

use laurel_syntax::ast::ItemKind;
use laurel_syntax::{DeclId, FileId, Program};

/// Qualified names, or every member.
#[derive(Clone, Debug, Default)]
pub struct Selection(Option<HashSet<String>>);

impl Selection {
    pub fn everything() -> Self {
        Self(None)
    }

    pub fn of(qualified_names: impl IntoIterator<Item = String>) -> Self {
        Self(Some(qualified_names.into_iter().collect()))
    }

    pub fn is_everything(&self) -> bool {
        self.0.is_none()
    }

    pub fn includes(&self, qualified_name: &str) -> bool {
        self.0.as_ref().is_none_or(|names| names.contains(qualified_name))
    }

    /// How many members were named.
    pub(crate) fn count(&self) -> Option<usize> {
        self.0.as_ref().map(HashSet::len)
    }

    /// The chosen callables, types and fields of a file, in source order.
    pub fn members_of(&self, program: &Program, file: FileId) -> Vec<DeclId> {
        let chosen = program.decls().filter(|(_, decl)| {
            let is_member = !(decl.is_module()
                || decl.is_import()
                || matches!(decl.item.kind, ItemKind::Export));
            decl.file == file && is_member && self.includes(&decl.name)
        });
        chosen.map(|(id, _)| id).collect()
    }

    pub(crate) fn names_in(&self, program: &Program, file: FileId) -> Vec<String> {
        self.members_of(program, file).into_iter().map(|id| program[id].name.clone()).collect()
    }
}
