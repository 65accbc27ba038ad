//! The declarations of several files, and what each name refers to.
//!
//! Resolution is a best effort that ignores export sets. Dafny judges whatever is built from it.

use std::collections::{BTreeMap, HashMap};
use std::ops::Index;

use crate::ast::{Callable, Constructor, Include, Item, ItemKind};
use crate::{Expr, ExprKind, Span, SyntaxError, Token, Type, lex, parse};

/// How many `refines` or `extends` links are followed. It also ends cycles.
const MAX_ANCESTORS: usize = 16;

#[derive(Debug)]
pub struct Program {
    files: Vec<ParsedFile>,
    decls: Vec<Decl>,
    by_name: HashMap<String, DeclId>,
}

#[derive(Debug)]
pub struct ParsedFile {
    pub text: String,
    pub tokens: Vec<Token>,
    pub includes: Vec<Include>,
    pub errors: Vec<SyntaxError>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DeclId(usize);

#[derive(Debug)]
pub struct Decl {
    /// Qualified: `Module.Class.Member`.
    pub name: String,
    pub file: usize,
    /// Its members are moved out, and are declarations of their own.
    pub item: Item,
    pub parent: DeclId,
    names: BTreeMap<String, Symbol>,
    /// The module that this one refines or imports, or the traits that this class extends.
    links: Vec<DeclId>,
    opened: Vec<DeclId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symbol {
    Decl(DeclId),
    /// A datatype, and the index of one of its constructors.
    Constructor(DeclId, usize),
}

impl Index<DeclId> for Program {
    type Output = Decl;

    fn index(&self, id: DeclId) -> &Decl {
        &self.decls[id.0]
    }
}

impl Decl {
    pub fn callable(&self) -> Option<&Callable> {
        self.item.callable()
    }

    pub fn is_module(&self) -> bool {
        matches!(self.item.kind, ItemKind::Module { .. })
    }

    pub fn is_type(&self) -> bool {
        matches!(
            self.item.kind,
            ItemKind::Class { .. } | ItemKind::Datatype(_) | ItemKind::Type { .. }
        )
    }

    pub fn constructors(&self) -> &[Constructor] {
        match &self.item.kind {
            ItemKind::Datatype(constructors) => constructors,
            _ => &[],
        }
    }
}

impl Program {
    /// The module that holds whatever is declared outside any other.
    pub(crate) const ROOT: DeclId = DeclId(0);

    pub fn new<'a>(texts: impl IntoIterator<Item = &'a str>) -> Self {
        let mut program = Self { files: Vec::new(), decls: Vec::new(), by_name: HashMap::new() };
        program.push(String::new(), 0, implicit_module(""), Self::ROOT);
        for (index, text) in texts.into_iter().enumerate() {
            let file = parse(text);
            file.items.into_iter().for_each(|item| program.declare(index, item, Self::ROOT));
            let (includes, errors) = (file.includes, file.errors);
            program.files.push(ParsedFile {
                text: text.to_owned(),
                tokens: lex(text),
                includes,
                errors,
            });
        }
        // An import may go through another import, so the second pass finds what the first could not.
        for _ in 0..2 {
            (0..program.decls.len()).for_each(|id| program.link(DeclId(id)));
        }
        program
    }

    pub fn files(&self) -> &[ParsedFile] {
        &self.files
    }

    pub fn decls(&self) -> impl Iterator<Item = (DeclId, &Decl)> {
        self.decls.iter().enumerate().skip(1).map(|(id, decl)| (DeclId(id), decl))
    }

    pub fn find(&self, qualified_name: &str) -> Option<DeclId> {
        self.by_name.get(qualified_name).copied().filter(|&id| id != Self::ROOT)
    }

    /// The text of the file that holds a declaration.
    pub fn text(&self, id: DeclId) -> &str {
        &self.files[self[id].file].text
    }

    /// The tokens that start inside `span`.
    pub fn tokens(&self, file: usize, span: Span) -> &[Token] {
        let tokens = &self.files[file].tokens;
        let index = |offset| tokens.partition_point(|token| token.span.start < offset);
        &tokens[index(span.start)..index(span.end)]
    }

    /// A callable's body, with its braces.
    pub fn body(&self, id: DeclId) -> Option<Span> {
        let (decl, callable) = (&self[id], self[id].callable()?);
        let Some(value) = &callable.value else { return Some(callable.body.as_ref()?.span) };
        let header = self.tokens(decl.file, Span::new(decl.item.span.start, value.span.start));
        Some(Span::new(header.last()?.span.start, decl.item.span.end))
    }

    /// What a module or a type declares itself.
    pub fn members(&self, id: DeclId) -> impl Iterator<Item = &Decl> {
        self[id].names.values().filter_map(|symbol| Some(&self[symbol.decl()?]))
    }

    /// Members are declared right after what holds them.
    pub(crate) fn first_member(&self, id: DeclId) -> Option<DeclId> {
        self.decls.get(id.0 + 1).filter(|next| next.parent == id).map(|_| DeclId(id.0 + 1))
    }

    /// The module that holds a declaration, or the declaration itself if it is one.
    pub fn module_of(&self, mut id: DeclId) -> DeclId {
        while !self[id].is_module() {
            id = self[id].parent;
        }
        id
    }

    /// The type whose instance `this` is inside a member.
    pub fn receiver_of(&self, member: DeclId) -> Option<DeclId> {
        let parent = self[member].parent;
        (self[parent].is_type() && !self[member].item.has_modifier("static")).then_some(parent)
    }

    /// What a bare name means inside the declaration `from`, local variables aside.
    pub fn lookup(&self, from: DeclId, name: &str) -> Option<Symbol> {
        let module = self.module_of(from);
        let opened = self.ancestry(module).into_iter().flat_map(|id| self[id].opened.clone());
        let owner = [from, self[from].parent].into_iter().find(|&id| self[id].is_type());
        owner.into_iter().chain([module]).chain(opened).find_map(|id| self.member(id, name))
    }

    /// What `owner.name` means, for a module or a type.
    pub fn member(&self, owner: DeclId, name: &str) -> Option<Symbol> {
        let symbol =
            self.ancestry(owner).into_iter().find_map(|id| self[id].names.get(name).copied())?;
        match symbol {
            Symbol::Decl(id) if matches!(self[id].item.kind, ItemKind::Import { .. }) => {
                self[id].links.first().copied().map(Symbol::Decl)
            }
            _ => Some(symbol),
        }
    }

    /// What a dotted path means inside `from`.
    pub(crate) fn lookup_path(&self, from: DeclId, path: &str) -> Option<Symbol> {
        let mut names = path.split('.');
        let first = self.lookup(from, names.next()?)?;
        names.try_fold(first, |symbol, name| self.member(symbol.decl()?, name))
    }

    /// The declared type that a path names. A constructor of the same name does not hide it.
    pub fn lookup_type(&self, from: DeclId, path: &str) -> Option<DeclId> {
        match self.lookup_path(from, path.trim_end_matches('?'))? {
            Symbol::Constructor(datatype, _) => Some(datatype),
            Symbol::Decl(id) => self[id].is_type().then_some(id),
        }
    }

    /// The shortest expression that names `symbol` inside `from`, if one is within reach.
    pub fn path_to(&self, from: DeclId, symbol: Symbol) -> Option<Expr> {
        let (owner, name) = match symbol {
            Symbol::Decl(id) => (self[id].parent, self[id].item.name.as_str()),
            Symbol::Constructor(id, index) => (id, self[id].constructors()[index].name.as_str()),
        };
        let ambiguous =
            matches!(symbol, Symbol::Constructor(..)) && self.constructors_named(name) > 1;
        if !ambiguous && self.lookup(from, name) == Some(symbol) {
            return Some(Expr::name(name));
        }
        let base = if self[owner].is_module() {
            self.module_path(self.module_of(from), |module| {
                self.member(module, name) == Some(symbol)
            })?
        } else {
            self.path_to(from, Symbol::Decl(owner))?
        };
        Some(ExprKind::Field(base, name.to_owned()).into())
    }

    fn constructors_named(&self, name: &str) -> usize {
        self.decls.iter().flat_map(Decl::constructors).filter(|it| it.name == name).count()
    }

    /// Follows imports and submodules outwards from `start`, nearest first.
    fn module_path(&self, start: DeclId, wanted: impl Fn(DeclId) -> bool) -> Option<Expr> {
        let mut found: Vec<(DeclId, Option<Expr>)> = vec![(start, None)];
        for next in 0.. {
            let (module, path) = found.get(next)?.clone();
            if path.is_some() && wanted(module) {
                return path;
            }
            for name in self.ancestry(module).into_iter().flat_map(|id| self[id].names.keys()) {
                if let Some(Symbol::Decl(inner)) = self.member(module, name)
                    && self[inner].is_module()
                    && found.iter().all(|(seen, _)| *seen != inner)
                {
                    let longer =
                        path.clone().map(|path| ExprKind::Field(path, name.clone()).into());
                    found.push((inner, Some(longer.unwrap_or_else(|| Expr::name(name)))));
                }
            }
        }
        None
    }

    /// A module or type, followed by what it refines or extends.
    fn ancestry(&self, id: DeclId) -> Vec<DeclId> {
        let mut line = vec![id];
        for next in 0..MAX_ANCESTORS {
            let Some(&id) = line.get(next) else { break };
            line.extend(&self[id].links);
        }
        line
    }

    fn declare(&mut self, file: usize, mut item: Item, mut parent: DeclId) {
        let path = std::mem::take(&mut item.name);
        let mut names: Vec<&str> = path.split('.').collect();
        item.name = names.pop().unwrap_or_default().to_owned();
        for name in names.into_iter().take(MAX_ANCESTORS) {
            parent = self.enter(file, implicit_module(name), parent);
        }
        let members = std::mem::take(&mut item.members);
        let id = self.enter(file, item, parent);
        members.into_iter().for_each(|member| self.declare(file, member, id));
    }

    /// `module A.B` may come before `module A`, which then takes over the module that it implied.
    fn enter(&mut self, file: usize, item: Item, parent: DeclId) -> DeclId {
        let prefix = &self[parent].name;
        let name =
            if prefix.is_empty() { item.name.clone() } else { format!("{prefix}.{}", item.name) };
        let is_module = matches!(item.kind, ItemKind::Module { .. });
        if let Some(id) = self.find(&name).filter(|&id| is_module && self[id].is_module()) {
            if !item.span.is_empty() {
                (self.decls[id.0].file, self.decls[id.0].item) = (file, item);
            }
            return id;
        }
        let id = self.push(name, file, item, parent);
        let constructors =
            self[id].constructors().iter().map(|it| it.name.clone()).collect::<Vec<_>>();
        for (index, name) in constructors.into_iter().enumerate() {
            for owner in [id, parent] {
                self.decls[owner.0]
                    .names
                    .entry(name.clone())
                    .or_insert(Symbol::Constructor(id, index));
            }
        }
        let name = self[id].item.name.clone();
        self.decls[parent.0].names.entry(name).or_insert(Symbol::Decl(id));
        id
    }

    fn push(&mut self, name: String, file: usize, item: Item, parent: DeclId) -> DeclId {
        let id = DeclId(self.decls.len());
        self.by_name.entry(name.clone()).or_insert(id);
        self.decls.push(Decl {
            name,
            file,
            item,
            parent,
            names: BTreeMap::new(),
            links: Vec::new(),
            opened: Vec::new(),
        });
        id
    }

    fn link(&mut self, id: DeclId) {
        let parent = self[id].parent;
        let links: Vec<DeclId> = match &self[id].item.kind {
            ItemKind::Module { refines: Some(path) } | ItemKind::Import { path, .. } => {
                self.imported(id, path).into_iter().collect()
            }
            ItemKind::Class { extends, .. } => extends
                .iter()
                .filter_map(|ty| {
                    if let Type::Named(path, _) = ty {
                        self.lookup_type(parent, path)
                    } else {
                        None
                    }
                })
                .collect(),
            _ => return,
        };
        if matches!(self[id].item.kind, ItemKind::Import { opened: true, .. })
            && self[id].links.is_empty()
        {
            self.decls[parent.0].opened.extend(&links);
        }
        self.decls[id.0].links = links;
    }

    /// The first name of an import is sought in each enclosing module in turn.
    fn imported(&self, importer: DeclId, path: &str) -> Option<DeclId> {
        let outwards = std::iter::successors(Some(self[importer].parent), |&id| {
            (id != Self::ROOT).then_some(self[id].parent)
        });
        outwards.into_iter().find_map(|module| {
            let found =
                path.split('.').try_fold(module, |owner, name| self.member(owner, name)?.decl())?;
            (found != importer && self[found].is_module()).then_some(found)
        })
    }
}

impl Symbol {
    pub fn decl(self) -> Option<DeclId> {
        match self {
            Self::Decl(id) => Some(id),
            Self::Constructor(..) => None,
        }
    }
}

fn implicit_module(name: &str) -> Item {
    Item { name: name.to_owned(), ..Item::new(ItemKind::Module { refines: None }, Span::default()) }
}
