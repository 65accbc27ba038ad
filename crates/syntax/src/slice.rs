//! Cuts from a program what one member does not depend on, so that Dafny has less to translate.
//!
//! Cuts go by name alone, and keep every declaration that shares a name with something in use.

use std::collections::{BTreeSet, HashSet};

use crate::ast::ItemKind;
use crate::meanings::FAILURE_MEMBERS;
use crate::{DeclId, FileId, Program, Snapshot, Span, TokenKind, Uses, lex};

/// How a member is to be checked, which decides what it depends on.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cut<'a> {
    /// Text that is inserted into the member.
    pub added: &'a str,
    /// Parts of the member that are left out.
    pub skipped: &'a [Span],
    /// Whether functions that lie deeper than the solver unfolds lose their bodies. This is an
    /// estimate, and can change what is provable.
    pub shallow: bool,
}

impl Uses<'_> {
    /// For each file, the text that can go when `member` is verified: unused callables and
    /// constants, and the bodies of other lemmas and methods.
    pub fn unused(
        &self,
        member: DeclId,
        Cut { added, skipped, shallow }: Cut<'_>,
    ) -> Vec<Vec<Span>> {
        let program = self.program;
        let removable = |id: DeclId| {
            let decl = &program[id];
            let in_refinement = matches!(
                program[program.module_of(id)].item.kind,
                ItemKind::Module { refines: Some(_) }
            );
            let is_constant = matches!(decl.item.kind, ItemKind::Field { value: Some(_), .. });
            (decl.callable().is_some() || is_constant)
                && !in_refinement
                && decl.item.name != "_ctor"
        };
        let unfoldable = shallow.then(|| self.unfoldable(member, added));
        let body = |id: DeclId| {
            let span =
                program.body(id).filter(|body| id != member && removable(id) && body.len() > 2)?;
            let text = &program.text(id)[span];
            if !text.starts_with('{') || !text.ends_with('}') {
                None
            } else if self.is_function(id) {
                unfoldable.as_ref().is_some_and(|kept| !kept.contains(&id)).then_some(span)
            } else {
                Some(Span::new(span.start + 1, span.end - 1))
            }
        };
        let mut pending: Vec<DeclId> = program
            .decls()
            .filter(|(id, decl)| !decl.is_module() && !removable(*id))
            .map(|(id, _)| id)
            .collect();
        pending.extend(program.named(&program[member].item.name));
        pending.extend(lex(added).iter().flat_map(|token| program.named(&added[token.span])));
        let (mut kept, mut followed) = (BTreeSet::new(), HashSet::new());
        while let Some(id) = pending.pop() {
            if !kept.insert(id) {
                continue;
            }
            let tokens = program.own_tokens(id).iter();
            let cuts = if id == member { skipped.to_vec() } else { Vec::from_iter(body(id)) };
            let tokens = tokens.filter(|token| cuts.iter().all(|cut| !cut.covers(token.span)));
            for word in tokens.map(|token| &program.text(id)[token.span]) {
                let implicit: &[&str] = if word == ":-" { &FAILURE_MEMBERS } else { &[] };
                let names =
                    implicit.iter().copied().chain([word.strip_prefix("reveal_").unwrap_or(word)]);
                pending.extend(
                    names
                        .filter(|name| followed.insert(*name))
                        .flat_map(|name| program.named(name)),
                );
            }
        }
        let mut cuts = vec![Vec::new(); program.files().len()];
        cuts[program[member].file].extend(skipped);
        for (id, decl) in program.decls().filter(|(id, _)| removable(*id)) {
            cuts[decl.file].extend(if kept.contains(&id) {
                body(id)
            } else {
                Some(decl.item.span)
            });
        }
        cuts
    }
}

impl Snapshot {
    /// The files that `file` needs: those that declare a module or a top-level name that it uses,
    /// those that it includes, and so on in turn. Sorted, and with `file` itself.
    pub fn files_needed_by(&self, file: FileId) -> Vec<FileId> {
        let outermost = self.decls().filter(|(_, decl)| {
            !decl.item.span.is_empty() && (decl.parent == Program::ROOT || decl.is_module())
        });
        let outermost: Vec<_> = outermost.map(|(_, decl)| decl).collect();
        let mut needed = BTreeSet::new();
        let mut pending = vec![file];
        while let Some(next) = pending.pop() {
            if !needed.insert(next) {
                continue;
            }
            let source = &self.files()[next];
            let names = source.tokens.iter().filter(|token| token.kind == TokenKind::Ident);
            let names: HashSet<&str> = names.map(|token| &source.text[token.span]).collect();
            let declaring = outermost.iter().filter(|decl| {
                // A bare constructor, or a name opened at the top level, does not name its declaration.
                names.contains(decl.item.name.as_str())
                    || !decl.constructors().is_empty()
                    || matches!(decl.item.kind, ItemKind::Import { .. })
            });
            pending.extend(declaring.map(|decl| decl.file));
            pending.extend(
                source.includes.iter().filter_map(|include| self.included(next, &include.path)),
            );
        }
        needed.into_iter().collect()
    }
}
