//! The declarations of a program, by where they stand.

use std::iter::successors;

use laurel_core::source::{Location, SourceFile};
use laurel_core::trust::not_verified;
use laurel_syntax::ast::{Callable, ClauseKind, StmtKind};
use laurel_syntax::{Program, Span};

/// A declaration at any level.
pub(super) struct Member {
    pub(super) name: String,
    /// The name in the declaration.
    pub(super) location: Location,
    span: Span,
    /// The index of the declaration that this one is in.
    parent: Option<usize>,
    /// A lemma, method or function. Most other declarations have nothing to prove.
    pub(super) is_callable: bool,
    /// It has a body, and a postcondition or an assertion to prove there.
    pub(super) has_claim: bool,
    /// An attribute switches off all or part of its proof. Dafny calls such a member correct.
    pub(super) skipped: bool,
}

/// The declarations of all the files in source order, each before those that it contains.
pub(super) fn members(files: &[SourceFile]) -> Vec<Member> {
    let program = Program::new(files.iter().map(|file| file.text.as_str()));
    let skipped = not_verified(&program);
    // A module that only a dotted name implies stands nowhere.
    let mut decls: Vec<_> = program
        .decls()
        .filter(|(_, decl)| !decl.is_import() && !decl.item.span.is_empty())
        .collect();
    decls.sort_by_key(|(_, decl)| (decl.file, decl.item.span.start));
    let mut members = Vec::new();
    for (id, decl) in decls {
        members.push(Member {
            name: decl.name.clone(),
            location: Location { file: decl.file, span: decl.item.name_span },
            span: decl.item.span,
            parent: innermost(&members, decl.file, decl.item.span.start),
            is_callable: decl.callable().is_some(),
            has_claim: decl.callable().is_some_and(has_claim),
            skipped: skipped.contains(&id),
        });
    }
    members
}

fn has_claim(callable: &Callable) -> bool {
    let has_body = callable.body.is_some() || callable.value.is_some();
    let promises = callable.clauses.iter().any(|clause| clause.kind == ClauseKind::Ensures);
    let asserts = || callable.statements().any(|step| matches!(step.kind, StmtKind::Assert(_)));
    has_body && (promises || asserts())
}

/// The index of the innermost declaration around a place.
pub(super) fn innermost(members: &[Member], file: usize, offset: usize) -> Option<usize> {
    let start = |member: &Member| (member.location.file, member.span.start);
    let begun = members.partition_point(|member| start(member) <= (file, offset));
    let mut outwards = successors(begun.checked_sub(1), |&index| members[index].parent);
    outwards.find(|&index| {
        let member = &members[index];
        member.location.file == file && member.span.contains(offset)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn skipped(text: &str) -> Vec<String> {
        let all = members(&[SourceFile::new("a.dfy", text)]).into_iter();
        all.filter(|member| member.is_callable && member.skipped)
            .map(|member| member.name)
            .collect()
    }

    #[test]
    fn an_attribute_skips_its_member_or_all_that_its_owner_contains() {
        let text = "lemma {:verify false} A() {} lemma {:verify true} B() {}
            class C { method D() {} @Verify(false) method E() {} method F() {} }
            module {:verify false} M { lemma G() {} } lemma H() { assert {:only} true; }";
        assert_eq!(skipped(text), ["A", "C.E", "M.G", "H"]);
    }

    #[test]
    fn only_skips_the_other_members() {
        assert_eq!(skipped("lemma A() {} lemma {:only} B() {} lemma C() {}"), ["A", "C"]);
        assert_eq!(skipped("lemma A() {} @VerifyOnly lemma B() {}"), ["A"]);
    }
}
