//! What a name most likely refers to, for writing hints.
//!
//! This is a best effort that ignores export sets, and Dafny judges whatever is built from it. What
//! a proof rests on is never decided here: `uses` takes every meaning that a name may have.

use crate::{Decl, DeclId, Expr, ExprKind, Program, Symbol};

impl Program {
    /// What a bare name means inside the declaration `from`, local variables aside.
    pub fn lookup(&self, from: DeclId, name: &str) -> Option<Symbol> {
        self.scopes(from).into_iter().flatten().find_map(|scope| self.member(scope, name))
    }

    /// What `owner.name` means, for a module or a type.
    pub fn member(&self, owner: DeclId, name: &str) -> Option<Symbol> {
        match *self.declared_in(owner, name).first()? {
            Symbol::Decl(id) => self.through_import(id).map(Symbol::Decl),
            constructor => Some(constructor),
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
            Symbol::Constructor(id, index) => {
                let name = self[id].constructors()[index].name.as_str();
                // One that is named after its datatype hides that, so its module qualifies it.
                (if name == self[id].item.name { self[id].parent } else { id }, name)
            }
        };
        let ambiguous = matches!(symbol, Symbol::Constructor(..))
            && !self[owner].is_module()
            && self.constructors_named(name) > 1;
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
        self.decls.iter().flat_map(Decl::constructors).filter(|found| found.name == name).count()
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
}
