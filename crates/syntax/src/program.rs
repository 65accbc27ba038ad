//! The declarations of several files.

use std::collections::{BTreeMap, HashMap};
use std::ops::Index;
use std::sync::{Arc, OnceLock};

use crate::ast::{Callable, Constructor, Include, Item, ItemKind};
use crate::parser::parse_tokens;
use crate::{FileId, Span, SyntaxError, Token, lex};

/// How many parts of a dotted module name make modules. It keeps qualified names short on any input.
const MAX_DOTS: usize = 150;

#[derive(Debug)]
pub struct Program {
    files: Vec<Arc<ParsedFile>>,
    pub(crate) decls: Vec<Decl>,
    by_name: HashMap<String, DeclId>,
    /// Every declaration but the modules, by its own name without those of what holds it.
    by_simple_name: HashMap<String, Vec<DeclId>>,
}

#[derive(Debug)]
pub struct ParsedFile {
    pub text: String,
    pub tokens: Vec<Token>,
    pub includes: Vec<Include>,
    pub errors: Vec<SyntaxError>,
    /// The tokens that name a new variable, in source order.
    pub binders: Vec<Span>,
    items: Vec<ItemTree>,
}

/// An item in a form that several programs can share.
#[derive(Debug)]
struct ItemTree {
    /// The `A` of `module A.B`.
    outer_names: Vec<String>,
    item: Arc<Item>,
    members: Vec<ItemTree>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DeclId(pub(crate) usize);

#[derive(Debug)]
pub struct Decl {
    /// Qualified: `Module.Class.Member`.
    pub name: String,
    pub file: FileId,
    /// Its members are moved out, and are declarations of their own.
    pub item: Arc<Item>,
    pub parent: DeclId,
    /// Its text up to its first member.
    pub own_span: Span,
    /// What it declares. A constructor may share its name with a declaration or another constructor.
    pub(crate) names: BTreeMap<String, Vec<Symbol>>,
    /// The module that it imports, or what it refines and the traits that it extends.
    pub(crate) links: Vec<DeclId>,
    pub(crate) opened: Vec<DeclId>,
    /// Whether anything refines or extends it.
    pub(crate) is_inherited: bool,
    /// What it uses itself, once that has been asked for.
    pub(crate) uses: OnceLock<Vec<DeclId>>,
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

    pub fn is_import(&self) -> bool {
        matches!(self.item.kind, ItemKind::Import { .. })
    }

    pub fn is_type(&self) -> bool {
        matches!(
            self.item.kind,
            ItemKind::Class { .. } | ItemKind::Datatype(_) | ItemKind::Type { .. }
        )
    }

    pub fn is_trait(&self) -> bool {
        matches!(self.item.kind, ItemKind::Class { is_trait: true })
    }

    pub fn constructors(&self) -> &[Constructor] {
        match &self.item.kind {
            ItemKind::Datatype(constructors) => constructors,
            _ => &[],
        }
    }
}

impl ParsedFile {
    pub(crate) fn new(text: &str) -> Self {
        let tokens = lex(text);
        let file = parse_tokens(text, tokens.clone());
        Self {
            text: text.to_owned(),
            tokens,
            includes: file.includes,
            errors: file.errors,
            binders: file.binders,
            items: file.items.into_iter().map(ItemTree::new).collect(),
        }
    }
}

impl ItemTree {
    fn new(mut item: Item) -> Self {
        let mut outer_names: Vec<String> = item.name.split('.').map(str::to_owned).collect();
        item.name = outer_names.pop().unwrap_or_default();
        outer_names.truncate(MAX_DOTS);
        let members = std::mem::take(&mut item.members).into_iter().map(Self::new).collect();
        Self { outer_names, item: Arc::new(item), members }
    }
}

impl Program {
    /// The module that holds whatever is declared outside any other.
    pub(crate) const ROOT: DeclId = DeclId(0);

    pub fn new<'a>(texts: impl IntoIterator<Item = &'a str>) -> Self {
        Self::from_parsed(texts.into_iter().map(|text| Arc::new(ParsedFile::new(text))).collect())
    }

    pub(crate) fn from_parsed(files: Vec<Arc<ParsedFile>>) -> Self {
        let mut program = Self {
            files: files.clone(),
            decls: Vec::new(),
            by_name: HashMap::new(),
            by_simple_name: HashMap::new(),
        };
        program.push(String::new(), 0, implied_module(""), Self::ROOT);
        for (file, parsed) in files.iter().enumerate() {
            for tree in &parsed.items {
                program.declare(file, tree, Self::ROOT);
            }
        }
        program.link_all();
        program
    }

    pub fn files(&self) -> &[Arc<ParsedFile>] {
        &self.files
    }

    pub fn decls(&self) -> impl Iterator<Item = (DeclId, &Decl)> {
        self.decls.iter().enumerate().skip(1).map(|(id, decl)| (DeclId(id), decl))
    }

    pub fn find(&self, qualified_name: &str) -> Option<DeclId> {
        self.by_name.get(qualified_name).copied().filter(|&id| id != Self::ROOT)
    }

    /// Every declaration with this unqualified name, but no module.
    pub fn named(&self, name: &str) -> &[DeclId] {
        self.by_simple_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// The text of the file that holds a declaration.
    pub fn text(&self, id: DeclId) -> &str {
        &self.files[self[id].file].text
    }

    /// The tokens that start inside `span`.
    pub fn tokens(&self, file: FileId, span: Span) -> &[Token] {
        let tokens = &self.files[file].tokens;
        let index = |offset| tokens.partition_point(|token| token.span.start < offset);
        &tokens[index(span.start)..index(span.end)]
    }

    /// The tokens of a declaration, without those of its members.
    pub fn own_tokens(&self, id: DeclId) -> &[Token] {
        match self[id].own_span {
            span if span.is_empty() => &[],
            span => self.tokens(self[id].file, span),
        }
    }

    /// Whether one of these keywords introduces a declaration, as `least` or `constructor` may.
    pub fn is_declared_with(&self, id: DeclId, keywords: &[&str]) -> bool {
        let item = &self[id].item;
        // A constructor without a name has its keyword for one.
        let end = if item.name == "_ctor" { item.name_span.end } else { item.name_span.start };
        let header = self.tokens(self[id].file, Span::new(item.span.start, end));
        header.iter().any(|token| keywords.contains(&&self.text(id)[token.span]))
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
        self.member_ids(id).map(|member| &self[member])
    }

    pub(crate) fn member_ids(&self, id: DeclId) -> impl Iterator<Item = DeclId> {
        self[id].names.values().flatten().filter_map(|symbol| symbol.decl())
    }

    /// A declaration, and then each type and module around it, from the inside out.
    pub fn enclosing(&self, id: DeclId) -> impl Iterator<Item = DeclId> {
        std::iter::successors(Some(id), |&inner| match inner {
            Self::ROOT => None,
            _ => Some(self[inner].parent),
        })
    }

    /// The module that holds a declaration, or the declaration itself if it is one.
    pub fn module_of(&self, id: DeclId) -> DeclId {
        self.enclosing(id).find(|&outer| self[outer].is_module()).unwrap_or(Self::ROOT)
    }

    /// The type whose instance `this` is inside a member.
    pub fn receiver_of(&self, member: DeclId) -> Option<DeclId> {
        let parent = self[member].parent;
        (self[parent].is_type() && !self[member].item.has_modifier("static")).then_some(parent)
    }

    fn declare(&mut self, file: FileId, tree: &ItemTree, mut parent: DeclId) {
        for name in &tree.outer_names {
            parent = self.enter(file, implied_module(name), parent);
        }
        let id = self.enter(file, Arc::clone(&tree.item), parent);
        let span = tree.item.span;
        let end = tree.members.first().map_or(span.end, |first| first.item.span.start);
        self.decls[id.0].own_span = Span::new(span.start, end);
        for member in &tree.members {
            self.declare(file, member, id);
        }
    }

    /// `module A.B` may come before `module A`, which then takes over the module that it implied.
    fn enter(&mut self, file: FileId, item: Arc<Item>, parent: DeclId) -> DeclId {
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
        let id = self.push(name, file, Arc::clone(&item), parent);
        if let ItemKind::Datatype(constructors) = &item.kind {
            for (index, constructor) in constructors.iter().enumerate() {
                self.bind(id, &constructor.name, Symbol::Constructor(id, index));
                self.bind(parent, &constructor.name, Symbol::Constructor(id, index));
            }
        }
        self.bind(parent, &item.name, Symbol::Decl(id));
        if !is_module {
            self.by_simple_name.entry(item.name.clone()).or_default().push(id);
        }
        id
    }

    fn bind(&mut self, owner: DeclId, name: &str, symbol: Symbol) {
        self.decls[owner.0].names.entry(name.to_owned()).or_default().push(symbol);
    }

    fn push(&mut self, name: String, file: FileId, item: Arc<Item>, parent: DeclId) -> DeclId {
        let id = DeclId(self.decls.len());
        self.by_name.entry(name.clone()).or_insert(id);
        self.decls.push(Decl {
            name,
            file,
            item,
            parent,
            own_span: Span::default(),
            names: BTreeMap::new(),
            links: Vec::new(),
            opened: Vec::new(),
            is_inherited: false,
            uses: OnceLock::new(),
        });
        id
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

fn implied_module(name: &str) -> Arc<Item> {
    let module = Item::new(ItemKind::Module { refines: None }, Span::default());
    Arc::new(Item { name: name.to_owned(), ..module })
}
