//! The declarations of a program, and which of them Dafny has been told not to verify.

use std::collections::HashSet;
use std::iter::successors;

use laurel_core::source::{Location, SourceFile};
use laurel_syntax::ast::{Item, ItemKind};
use laurel_syntax::{Span, lex, parse};

use super::attributes::attributes;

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
    /// An attribute switches off all or part of its proof. Dafny calls such a member correct.
    pub(super) skipped: bool,
}

/// The declarations of all the files in source order, each before those that it contains.
pub(super) fn members(files: &[SourceFile]) -> Vec<Member> {
    let mut members = Vec::new();
    for (index, file) in files.iter().enumerate() {
        let first = members.len();
        collect(index, &parse(&file.text).items, None, &mut members);
        mark_skipped(index, &file.text, first, &mut members);
    }
    members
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

fn collect(file: usize, items: &[Item], parent: Option<usize>, members: &mut Vec<Member>) {
    for item in items.iter().filter(|item| !matches!(item.kind, ItemKind::Import { .. })) {
        let prefix = parent.map(|parent| format!("{}.", members[parent].name));
        members.push(Member {
            name: prefix.unwrap_or_default() + &item.name,
            location: Location { file, span: item.name_span },
            span: item.span,
            parent,
            is_callable: matches!(item.kind, ItemKind::Callable(_)),
            skipped: false,
        });
        collect(file, &item.members, Some(members.len() - 1), members);
    }
}

/// The members of this file are those from `first` on.
fn mark_skipped(file: usize, text: &str, first: usize, members: &mut [Member]) {
    let (mut off, mut only) = (HashSet::new(), HashSet::new());
    for attribute in attributes(text, &lex(text)) {
        let Some(owner) = innermost(members, file, attribute.span.start) else { continue };
        let is_in_body = members[owner].location.span.start < attribute.span.start;
        let set = match attribute.name {
            "verify" | "Verify" if !matches!(attribute.arguments[..], [] | ["true"]) => &mut off,
            "ignore" | "selective_checking" | "verified_under" => &mut off,
            // On an assertion, it turns the member's other assertions into assumptions.
            "only" if is_in_body => &mut off,
            "only" | "VerifyOnly" => &mut only,
            _ => continue,
        };
        set.insert(owner);
    }
    for index in first..members.len() {
        let is_within = |owners: &HashSet<usize>| {
            successors(Some(index), |&inner| members[inner].parent).any(|it| owners.contains(&it))
        };
        members[index].skipped = is_within(&off) || !(only.is_empty() || is_within(&only));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn skipped(text: &str) -> Vec<String> {
        let all = members(&[SourceFile::new("a.dfy", text)]).into_iter();
        all.filter(|member| member.is_callable && member.skipped).map(|it| it.name).collect()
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
