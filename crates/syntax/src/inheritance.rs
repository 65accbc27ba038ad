//! How modules and types reach each other: imports, refinement and traits.

use crate::ast::ItemKind;
use crate::{DeclId, Program, Symbol, Type};

/// How many modules or types an ancestry may hold, and how long a chain of imports may be. Real
/// programs stay far below it. It keeps every lookup short on any input.
const MAX_ANCESTORS: usize = 32;

impl Program {
    /// A module or type, followed by all that it refines or extends, nearest first.
    pub fn ancestry(&self, id: DeclId) -> Vec<DeclId> {
        let (mut line, mut next) = (vec![id], 0);
        while next < line.len() {
            for &link in &self[line[next]].links {
                if line.len() < MAX_ANCESTORS && !line.contains(&link) {
                    line.push(link);
                }
            }
            next += 1;
        }
        line
    }

    /// Whether the ancestry was cut short, so that some of what `id` inherits is unknown.
    pub fn has_too_many_ancestors(&self, id: DeclId) -> bool {
        self.ancestry(id).len() == MAX_ANCESTORS
    }

    /// Whether `id` extends a trait that is in none of the files, such as a library's.
    pub(crate) fn extends_unknown_trait(&self, id: DeclId) -> bool {
        let is_known = |ty: &Type| ty.is("object") || self.trait_named(id, ty).is_some();
        !self[id].item.extends.iter().all(is_known)
    }

    /// The declarations that `id` overrides or refines, nearest first.
    pub fn overridden(&self, id: DeclId) -> Vec<DeclId> {
        let ancestors = self.ancestry(self[id].parent).into_iter().skip(1);
        let namesakes =
            ancestors.filter_map(|ancestor| self[ancestor].names.get(&self[id].item.name));
        namesakes.flatten().filter_map(|symbol| symbol.decl()).collect()
    }

    /// The declarations whose text `id` inherits by refinement, nearest first.
    pub fn refined(&self, id: DeclId) -> Vec<DeclId> {
        let owner = self[id].parent;
        let mut bases = self.overridden(id);
        if self[owner].is_type() {
            let owners = self.overridden(owner);
            bases.retain(|&base| owners.contains(&self[base].parent));
        }
        bases
    }

    /// The declarations that override or refine `id`.
    pub fn overriders(&self, id: DeclId) -> impl Iterator<Item = DeclId> {
        let namesakes =
            if self[self[id].parent].is_inherited { self.named(&self[id].item.name) } else { &[] };
        namesakes.iter().copied().filter(move |&other| self.overridden(other).contains(&id))
    }

    /// What `owner` declares under `name` or, failing that, what its nearest ancestor does.
    pub(crate) fn declared_in(&self, owner: DeclId, name: &str) -> &[Symbol] {
        // The synthesiser asks this very often, and most owners have no ancestry to work out.
        let nearest = match self[owner].links[..] {
            [] => self[owner].names.get(name),
            _ => self.ancestry(owner).into_iter().find_map(|id| self[id].names.get(name)),
        };
        nearest.map_or(&[], Vec::as_slice)
    }

    /// The module that an import stands for, if it is in the files. Any other declaration is itself.
    pub(crate) fn through_import(&self, id: DeclId) -> Option<DeclId> {
        if self[id].is_import() { self[id].links.first().copied() } else { Some(id) }
    }

    /// Where a bare name is sought inside `from`, in turn: its type, its module, and the modules
    /// that this has opened.
    pub(crate) fn scopes(&self, from: DeclId) -> [Vec<DeclId>; 3] {
        let module = self.module_of(from);
        let owner = [from, self[from].parent].into_iter().find(|&id| self[id].is_type());
        let opened = self.ancestry(module).into_iter().flat_map(|id| &self[id].opened);
        [owner.into_iter().collect(), vec![module], opened.copied().collect()]
    }

    /// An import may go through another import, so each pass finds what the last could not.
    pub(crate) fn link_all(&mut self) {
        let linkable = self.decls().filter(|(_, decl)| decl.callable().is_none());
        let linkable: Vec<DeclId> = linkable.map(|(id, _)| id).collect();
        for _ in 0..MAX_ANCESTORS {
            let mut has_changed = false;
            for &id in &linkable {
                has_changed |= self.link(id);
            }
            if !has_changed {
                break;
            }
        }
    }

    /// Tells whether the links of `id` have changed.
    fn link(&mut self, id: DeclId) -> bool {
        let links: Vec<DeclId> = match &self[id].item.kind {
            ItemKind::Module { refines: Some(path) } | ItemKind::Import { path, .. } => {
                self.imported(id, path).into_iter().collect()
            }
            _ if self[id].is_type() => {
                let traits = self[id].item.extends.iter().filter_map(|ty| self.trait_named(id, ty));
                self.overridden(id).into_iter().take(1).chain(traits).collect()
            }
            _ => return false,
        };
        if links == self[id].links {
            return false;
        }
        if let ItemKind::Import { opened: true, .. } = self[id].item.kind {
            let module = self[id].parent;
            self.decls[module.0].opened.extend(&links);
        }
        if !self[id].is_import() {
            for link in &links {
                self.decls[link.0].is_inherited = true;
            }
        }
        self.decls[id.0].links = links;
        true
    }

    fn trait_named(&self, extender: DeclId, ty: &Type) -> Option<DeclId> {
        let Type::Named(path, _) = ty else { return None };
        match self.classes_named(self[extender].parent, path)?[..] {
            [only] => Some(only),
            _ => None,
        }
    }

    /// The first name of an import is sought in each enclosing module in turn.
    fn imported(&self, importer: DeclId, path: &str) -> Option<DeclId> {
        let module_in = |owner: DeclId, name: &str| {
            let declared = self.declared_in(owner, name).iter().filter_map(|symbol| symbol.decl());
            let mut others = declared.filter(|&id| id != importer);
            others.find(|&id| self[id].is_module() || self[id].is_import())
        };
        let mut names = path.split('.');
        let first = names.next()?;
        let start =
            self.enclosing(self[importer].parent).find_map(|outer| module_in(outer, first))?;
        names.try_fold(self.through_import(start)?, |owner, name| {
            self.through_import(module_in(owner, name)?)
        })
    }
}
