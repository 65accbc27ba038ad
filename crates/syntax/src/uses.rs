//! Which declarations a member uses.

use std::collections::{BTreeSet, HashMap};

use crate::{DeclId, Program, Span, Symbol, TokenKind};

/// Used without being named: by `:-`, and by `new C(…)`.
pub(crate) const IMPLICIT: [(&str, &[&str]); 2] =
    [(":-", &["IsFailure", "PropagateFailure", "Extract"]), ("new", &["_ctor"])];

/// The graph of what each declaration names. Where a name cannot be resolved it errs towards
/// more edges, because a missing edge could hide something that a proof takes on trust.
#[derive(Debug)]
pub struct Uses<'p> {
    pub(crate) program: &'p Program,
    by_simple_name: HashMap<&'p str, Vec<DeclId>>,
}

impl<'p> Uses<'p> {
    pub fn new(program: &'p Program) -> Self {
        let mut by_simple_name: HashMap<&str, Vec<DeclId>> = HashMap::new();
        for (id, decl) in program.decls().filter(|(_, decl)| !decl.is_module()) {
            by_simple_name.entry(&decl.item.name).or_default().push(id);
        }
        Self { program, by_simple_name }
    }

    pub(crate) fn named(&self, name: &str) -> &[DeclId] {
        self.by_simple_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// A declaration's text up to its first member.
    pub fn own_span(&self, id: DeclId) -> Span {
        let span = self.program[id].item.span;
        let first = self.program.first_member(id).map(|first| self.program[first].item.span.start);
        Span::new(span.start, first.filter(|&start| span.contains(start)).unwrap_or(span.end))
    }

    /// What `id` names itself.
    pub fn direct(&self, id: DeclId) -> BTreeSet<DeclId> {
        self.named_in(id, self.own_span(id))
    }

    /// What a part of the text of `id` names.
    pub(crate) fn named_in(&self, id: DeclId, part: Span) -> BTreeSet<DeclId> {
        let (program, decl) = (self.program, &self.program[id]);
        let tokens = program.tokens(decl.file, part);
        let word =
            |index: usize| tokens.get(index).map_or("", |token| &program.text(id)[token.span]);
        let parameters =
            decl.callable().into_iter().flat_map(|it| it.parameters.iter().chain(&it.results));
        let parameters: Vec<&str> = parameters.map(|it| it.name.as_str()).collect();
        let mut used = BTreeSet::new();
        let mut previous = None;
        for (index, token) in tokens.iter().enumerate() {
            let implicit = IMPLICIT
                .iter()
                .filter(|(sign, _)| *sign == word(index))
                .flat_map(|(_, names)| *names);
            used.extend(implicit.flat_map(|name| self.named(name)).filter(|&&it| {
                program[it].item.name != "_ctor"
                    || (index..index + 8).any(|i| word(i) == program[program[it].parent].item.name)
            }));
            if token.kind != TokenKind::Ident || token.span == decl.item.name_span {
                previous = previous.filter(|_| word(index) == ".");
                continue;
            }
            let (name, dotted) = (word(index), index > 0 && word(index - 1) == ".");
            let symbol = match previous.filter(|_| dotted) {
                Some(owner) => program.member(owner, name),
                None if dotted || parameters.contains(&name) => None,
                None => program.lookup(id, name),
            };
            match symbol {
                Some(Symbol::Decl(found) | Symbol::Constructor(found, _)) => used.extend([found]),
                None if dotted => used.extend(
                    self.named(name).iter().filter(|&&it| program[program[it].parent].is_type()),
                ),
                None if word(index + 1) == "(" && !parameters.contains(&name) => {
                    used.extend(self.named(name))
                }
                None => {}
            }
            previous = symbol
                .and_then(Symbol::decl)
                .filter(|&it| program[it].is_module() || program[it].is_type());
        }
        used.retain(|&it| !program[it].is_module());
        used
    }

    /// Everything that `id` uses, directly or not. It holds `id` only if that is recursive.
    pub fn all(&self, id: DeclId) -> BTreeSet<DeclId> {
        let mut reached = BTreeSet::new();
        let mut pending = vec![id];
        while let Some(next) = pending.pop() {
            pending.extend(self.direct(next).into_iter().filter(|&used| reached.insert(used)));
        }
        reached
    }
}
