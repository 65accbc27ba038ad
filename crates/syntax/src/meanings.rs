//! Every declaration that the names in a text may stand for.
//!
//! Each name is resolved in its scope. Where that leaves a doubt, all of the meanings count, and a
//! name that resolves to nothing may be any declaration of that name: a meaning that was missed
//! could hide something that a proof takes on trust. The text is read by its tokens, because the
//! tree leaves out type arguments, default values and witnesses.

use std::collections::BTreeSet;

use crate::ast::ItemKind;
use crate::locals::{IsLocal, Locals};
use crate::{DeclId, Program, Span, Symbol, Token, TokenKind, Type};

/// What `:-` calls without naming it.
pub(crate) const FAILURE_MEMBERS: [&str; 3] = ["IsFailure", "PropagateFailure", "Extract"];

/// What may stand before a dot.
#[derive(Default)]
struct Receiver {
    /// The modules that it may name, and the types that it may name or have.
    owners: Vec<DeclId>,
    /// Whether it may be a value whose type is not known.
    is_any_value: bool,
    /// Whether it may be anything at all, a module too.
    is_unknown: bool,
}

impl Receiver {
    const ANY_VALUE: Self = Self { owners: Vec::new(), is_any_value: true, is_unknown: false };
}

/// Reads one part of a declaration from left to right.
struct Reader<'p> {
    program: &'p Program,
    from: DeclId,
    tokens: &'p [Token],
    locals: Locals<'p>,
    found: BTreeSet<DeclId>,
}

impl Program {
    /// What a part of the text of `id` may name. Modules are left out.
    pub(crate) fn named_in(&self, id: DeclId, part: Span) -> BTreeSet<DeclId> {
        let mut reader = Reader {
            program: self,
            from: id,
            tokens: self.tokens(self[id].file, part),
            locals: Locals::of(self, id),
            found: BTreeSet::new(),
        };
        reader.read();
        reader.found.retain(|&found| !self[found].is_module() && !self[found].is_import());
        reader.found
    }

    /// The types that a dotted path may name inside `from`. There is none if it does not resolve.
    pub fn types_named(&self, from: DeclId, path: &str) -> Vec<DeclId> {
        let mut names = path.trim_end_matches('?').split('.');
        let mut found = self.bare_meanings(from, names.next().unwrap_or_default());
        for name in names {
            found = found.iter().flat_map(|&owner| self.member_meanings(owner, name)).collect();
        }
        let last = path.trim_end_matches('?').rsplit('.').next().unwrap_or_default();
        found.retain(|&id| self[id].is_type() && self[id].item.name == last);
        found.dedup();
        found
    }

    /// The classes and traits that a path may name. `None` if it may name something else.
    pub(crate) fn classes_named(&self, from: DeclId, path: &str) -> Option<Vec<DeclId>> {
        let types = self.types_named(from, path);
        let is_class = |&id: &DeclId| matches!(self[id].item.kind, ItemKind::Class { .. });
        if !types.is_empty() && types.iter().all(is_class) { Some(types) } else { None }
    }

    /// A callable hides those of the scopes around it. Nothing else is hidden, because a name may
    /// stand where only a type can, and an export set may hide what an opened module declares.
    fn bare_meanings(&self, from: DeclId, name: &str) -> Vec<DeclId> {
        let is_callable = |id: &DeclId| self[*id].callable().is_some();
        let mut found: Vec<DeclId> = Vec::new();
        for scopes in self.scopes(from) {
            let hides_callables = found.iter().any(is_callable);
            let declared = scopes.into_iter().flat_map(|scope| self.member_meanings(scope, name));
            found.extend(declared.filter(|id| !(hides_callables && is_callable(id))));
        }
        found
    }

    /// A constructor stands for its datatype, and an import for its module.
    fn member_meanings(&self, owner: DeclId, name: &str) -> Vec<DeclId> {
        if self[owner].is_import() {
            return Vec::new();
        }
        let meaning = |symbol: &Symbol| match *symbol {
            Symbol::Decl(id) => self.through_import(id).unwrap_or(id),
            Symbol::Constructor(datatype, _) => datatype,
        };
        self.declared_in(owner, name).iter().map(meaning).collect()
    }
}

impl<'p> Reader<'p> {
    fn read(&mut self) {
        let own_name = self.program[self.from].item.name_span;
        let mut receiver = Receiver::ANY_VALUE;
        for (index, token) in self.tokens.iter().enumerate() {
            let previous = index.checked_sub(1).map_or("", |previous| self.word(previous));
            let is_name = token.kind == TokenKind::Ident && token.span != own_name;
            receiver = match self.word(index) {
                "." => continue,
                "this" => self.this(),
                name if is_name && previous == "." => self.member(&receiver, name),
                name if is_name && previous != "{:" => self.bare_name(name, token.span.start),
                other => {
                    match other {
                        "new" => self.allocation(index + 1),
                        ":-" => self.found.extend(
                            FAILURE_MEMBERS.iter().flat_map(|name| self.program.named(name)),
                        ),
                        _ => {}
                    }
                    // After `List<T>`, say, there may be a static member.
                    Receiver::ANY_VALUE
                }
            };
        }
    }

    fn word(&self, index: usize) -> &'p str {
        self.tokens.get(index).map_or("", |token| &self.program.text(self.from)[token.span])
    }

    fn this(&self) -> Receiver {
        match self.program.receiver_of(self.from) {
            Some(owner) => Receiver { owners: vec![owner], ..Receiver::default() },
            None => Receiver::ANY_VALUE,
        }
    }

    fn bare_name(&mut self, name: &str, offset: usize) -> Receiver {
        let program = self.program;
        let is_local = self.locals.is_local(name, offset);
        let mut meanings: Vec<DeclId> =
            spellings(name).flat_map(|name| program.bare_meanings(self.from, name)).collect();
        if is_local == IsLocal::Yes {
            // A variable hides a callable, but no type, and in a pattern no constant.
            meanings.retain(|&id| program[id].callable().is_none());
        } else if meanings.is_empty() && is_local == IsLocal::No {
            return self.anything_named(name);
        }
        let mut receiver = self.note(meanings);
        if is_local != IsLocal::No {
            let types = self.types_of_variable(name);
            receiver.is_any_value |= types.is_empty();
            receiver.owners.extend(types);
        }
        receiver
    }

    fn member(&mut self, receiver: &Receiver, name: &str) -> Receiver {
        if receiver.is_unknown {
            return self.anything_named(name);
        }
        let program = self.program;
        let mut meanings = Vec::new();
        for &owner in &receiver.owners {
            let declared: Vec<DeclId> =
                spellings(name).flat_map(|name| program.member_meanings(owner, name)).collect();
            if declared.is_empty() && !program[owner].is_type() {
                return self.anything_named(name);
            }
            meanings.extend(declared);
        }
        if receiver.is_any_value || meanings.is_empty() {
            let namesakes = spellings(name).flat_map(|name| program.named(name));
            meanings.extend(namesakes.filter(|&&id| program[program[id].parent].is_type()));
            return Receiver { is_any_value: true, ..self.note(meanings) };
        }
        self.note(meanings)
    }

    fn anything_named(&mut self, name: &str) -> Receiver {
        self.found.extend(spellings(name).flat_map(|name| self.program.named(name)));
        Receiver { is_unknown: true, ..Receiver::default() }
    }

    /// Records what a name may mean, and tells what a member after it may belong to.
    fn note(&mut self, meanings: Vec<DeclId>) -> Receiver {
        let mut receiver = Receiver::default();
        for id in meanings {
            self.found.insert(id);
            let decl = &self.program[id];
            if decl.is_module() || decl.is_import() || decl.is_type() {
                receiver.owners.push(id);
            }
            // A datatype may have been named by one of its constructors, whose fields can follow.
            let is_only_a_name =
                decl.is_module() || matches!(decl.item.kind, ItemKind::Class { .. });
            receiver.is_any_value |= !is_only_a_name;
        }
        receiver
    }

    /// The classes or datatypes that a variable is declared with, or none if that is not known.
    fn types_of_variable(&self, name: &str) -> Vec<DeclId> {
        let Some(Type::Named(path, _)) = self.locals.declared_type(name) else { return Vec::new() };
        let first = path.split(['.', '?']).next().unwrap_or_default();
        let types = self.program.types_named(self.from, path);
        let is_synonym = |&id: &DeclId| matches!(self.program[id].item.kind, ItemKind::Type { .. });
        let may_be_parameter = self.locals.is_local(first, 0) != IsLocal::No;
        if may_be_parameter || types.iter().any(is_synonym) { Vec::new() } else { types }
    }

    /// `new C(…)` calls the constructor without a name of any class that `C` can stand for.
    fn allocation(&mut self, start: usize) {
        if self.tokens.get(start).is_none_or(|token| token.kind != TokenKind::Ident) {
            return;
        }
        let mut end = start + 1;
        while self.word(end) == "." {
            end += 2;
        }
        // `new x: C` is a parameter, and `new C[n]` an array.
        if matches!(self.word(end), ":" | "[") {
            return;
        }
        let path: String = (start..end).map(|index| self.word(index)).collect();
        let program = self.program;
        let classes_named = |path: &str| program.classes_named(self.from, path);
        let names_a_constructor = || classes_named(path.rsplit_once('.')?.0);
        match classes_named(&path) {
            Some(classes) => {
                let own =
                    classes.into_iter().flat_map(|class| program.member_meanings(class, "_ctor"));
                self.found.extend(own);
            }
            None if names_a_constructor().is_some() || self.names_an_iterator(&path) => {}
            None => self.found.extend(program.named("_ctor")),
        }
    }

    /// An iterator is made with `new` too, and is all in one declaration.
    fn names_an_iterator(&self, path: &str) -> bool {
        let namesakes = self.program.named(path.rsplit('.').next().unwrap_or_default());
        !namesakes.is_empty()
            && namesakes.iter().all(|&id| self.program.is_declared_with(id, &["iterator"]))
    }
}

/// `C?` names the class `C`, and `reveal_F` the function `F`. Either may also be a name of its own.
fn spellings(name: &str) -> impl Iterator<Item = &str> {
    [Some(name), name.strip_suffix('?'), name.strip_prefix("reveal_")].into_iter().flatten()
}
