//! Cuts from a program what one member does not depend on, so that Dafny has less to translate.
//!
//! Cuts go by name alone, and keep every declaration that shares a name with something in use.

use std::collections::{BTreeSet, HashSet};

use crate::ast::{CallableKind, ItemKind};
use crate::uses::IMPLICIT;
use crate::{DeclId, Program, Span, TokenKind, Uses, lex};

impl Uses<'_> {
    /// For each file, the text that can go when `member` is verified with `added` inserted into it:
    /// unused callables and constants, and the bodies of other lemmas and methods.
    pub fn unused(&self, member: DeclId, added: &str) -> Vec<Vec<Span>> {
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
        let body = |id: DeclId| {
            let callable = program[id]
                .callable()
                .filter(|it| id != member && it.kind != CallableKind::Function)?;
            let span = callable.body.as_ref()?.span;
            (span.len() > 2 && program.text(id)[span].ends_with('}'))
                .then(|| Span::new(span.start + 1, span.end - 1))
        };
        let mut pending: Vec<DeclId> = program
            .decls()
            .filter(|(id, decl)| !decl.is_module() && !removable(*id))
            .map(|(id, _)| id)
            .collect();
        pending.extend(self.named(&program[member].item.name));
        pending.extend(lex(added).iter().flat_map(|token| self.named(&added[token.span])));
        let (mut kept, mut followed) = (BTreeSet::new(), HashSet::new());
        while let Some(id) = pending.pop() {
            if !kept.insert(id) {
                continue;
            }
            let tokens = program.tokens(program[id].file, self.own_span(id)).iter();
            let cut = body(id).unwrap_or_default();
            for word in
                tokens.filter(|it| !cut.covers(it.span)).map(|it| &program.text(id)[it.span])
            {
                let implicit =
                    IMPLICIT.iter().filter(|(sign, _)| *sign == word).flat_map(|(_, names)| *names);
                let names = implicit.copied().chain([word.strip_prefix("reveal_").unwrap_or(word)]);
                pending.extend(
                    names.filter(|name| followed.insert(*name)).flat_map(|name| self.named(name)),
                );
            }
        }
        let mut cuts = vec![Vec::new(); program.files().len()];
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

impl Program {
    /// The files that `file` needs: those that declare a module or a top-level name that it uses,
    /// those that `included` says it includes, and so on in turn. Sorted, and with `file` itself.
    pub fn files_needed_by(
        &self,
        file: usize,
        included: impl Fn(usize, &str) -> Option<usize>,
    ) -> Vec<usize> {
        let outermost = self.decls().filter(|(_, decl)| {
            !decl.item.span.is_empty() && (decl.parent == Self::ROOT || decl.is_module())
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
            pending
                .extend(source.includes.iter().filter_map(|include| included(next, &include.path)));
        }
        needed.into_iter().collect()
    }
}
