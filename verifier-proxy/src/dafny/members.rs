//! The declarations of a program, and which of them Dafny has been told not to verify.

use laurel_core::source::{Location, SourceFile};
use laurel_syntax::ast::{Item, ItemKind};
use laurel_syntax::{Span, lex, parse};

use super::attributes::attributes;

/// A declaration at any level.
pub(super) struct Member {
    pub(super) name: String,
    /// The name in the declaration.
    pub(super) location: Location,
    pub(super) span: Span,
    /// A lemma, method or function. Most other declarations have nothing to prove.
    pub(super) is_callable: bool,
    /// An attribute switches off all or part of its proof. Dafny calls such a member correct.
    pub(super) skipped: bool,
}

impl Member {
    pub(super) fn holds(&self, location: Location) -> bool {
        location.file == self.location.file && self.span.contains(location.span.start)
    }
}

/// The declarations of all the files in source order, each before those that it contains.
pub(super) fn members(files: &[SourceFile]) -> Vec<Member> {
    let of_file = |(index, file): (usize, &SourceFile)| {
        let mut members = Vec::new();
        collect(index, &parse(&file.text).items, "", &mut members);
        mark_skipped(&file.text, &mut members);
        members
    };
    files.iter().enumerate().flat_map(of_file).collect()
}

fn collect(file: usize, items: &[Item], prefix: &str, members: &mut Vec<Member>) {
    for item in items.iter().filter(|item| !matches!(item.kind, ItemKind::Import { .. })) {
        let name = format!("{prefix}{}", item.name);
        let inner = format!("{name}.");
        members.push(Member {
            name,
            location: Location { file, span: item.name_span },
            span: item.span,
            is_callable: matches!(item.kind, ItemKind::Callable(_)),
            skipped: false,
        });
        collect(file, &item.members, &inner, members);
    }
}

fn mark_skipped(text: &str, members: &mut [Member]) {
    let (mut off, mut only) = (Vec::new(), Vec::new());
    for attribute in attributes(text, &lex(text)) {
        let owner = || members.iter().rfind(|member| member.span.covers(attribute.span));
        let is_in_body = |owner: &Member| owner.location.span.start < attribute.span.start;
        let list = match attribute.name {
            "verify" | "Verify" if !matches!(attribute.arguments[..], [] | ["true"]) => &mut off,
            "ignore" | "selective_checking" | "verified_under" => &mut off,
            // On an assertion, it turns the member's other assertions into assumptions.
            "only" if owner().is_some_and(is_in_body) => &mut off,
            "only" | "VerifyOnly" => &mut only,
            _ => continue,
        };
        list.extend(owner().map(|owner| owner.span));
    }
    for member in members {
        let reaches = |span: &Span| span.covers(member.span);
        member.skipped = off.iter().any(reaches) || !(only.is_empty() || only.iter().any(reaches));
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
