//! The graph of which declarations use which. It errs towards more edges.

use std::collections::{BTreeMap, BTreeSet};

use crate::{DeclId, Program};

/// A program's graph of uses. Its edges are worked out once, and kept with the program.
#[derive(Clone, Copy, Debug)]
pub struct Uses<'p> {
    pub(crate) program: &'p Program,
}

impl Program {
    pub fn uses(&self) -> Uses<'_> {
        Uses { program: self }
    }
}

impl<'p> Uses<'p> {
    /// What `id` uses itself.
    pub fn direct(&self, id: DeclId) -> BTreeSet<DeclId> {
        self.edges(id).iter().copied().collect()
    }

    /// Everything that `id` uses, directly or not. It holds `id` only if that is recursive.
    ///
    /// A use of a declaration may reach whatever overrides or refines it, so those count too, if
    /// they are in a module that `id` can see.
    pub fn all(&self, id: DeclId) -> BTreeSet<DeclId> {
        self.reach(id).into_keys().collect()
    }

    /// The declarations that `id` uses and that use `id`. It is empty unless `id` is recursive.
    pub fn cycle(&self, id: DeclId) -> BTreeSet<DeclId> {
        let users = self.reach(id);
        let (mut cycle, mut pending) = (BTreeSet::new(), vec![id]);
        while let Some(next) = pending.pop() {
            for &user in users.get(&next).into_iter().flatten() {
                if cycle.insert(user) {
                    pending.push(user);
                }
            }
        }
        cycle
    }

    /// Each declaration that `start` reaches, with those that it is reached from.
    fn reach(&self, start: DeclId) -> BTreeMap<DeclId, Vec<DeclId>> {
        let program = self.program;
        let mut visible = None;
        let mut users: BTreeMap<DeclId, Vec<DeclId>> = BTreeMap::new();
        let mut pending = vec![start];
        while let Some(user) = pending.pop() {
            let mut used = self.edges(user).to_vec();
            if users.contains_key(&user) {
                for overrider in program.overriders(user) {
                    let visible = visible.get_or_insert_with(|| self.modules_seen_from(start));
                    if visible.contains(&program.module_of(overrider)) {
                        used.push(overrider);
                    }
                }
            }
            for next in used {
                if !users.contains_key(&next) {
                    pending.push(next);
                }
                users.entry(next).or_default().push(user);
            }
        }
        users
    }

    /// The module of `id`, and those that it holds, imports or refines, and so on in turn.
    fn modules_seen_from(&self, id: DeclId) -> BTreeSet<DeclId> {
        let program = self.program;
        let (mut seen, mut pending) = (BTreeSet::new(), vec![program.module_of(id)]);
        while let Some(module) = pending.pop() {
            if seen.insert(module) {
                let inside = program.member_ids(module).filter_map(|id| program.through_import(id));
                pending.extend(inside.filter(|&id| program[id].is_module()));
                pending.extend(&program[module].links);
            }
        }
        seen
    }

    pub(crate) fn edges(&self, id: DeclId) -> &'p [DeclId] {
        self.program[id].uses.get_or_init(|| self.find_edges(id).into_iter().collect())
    }

    fn find_edges(&self, id: DeclId) -> BTreeSet<DeclId> {
        let (program, decl) = (self.program, &self.program[id]);
        if decl.own_span.is_empty() {
            return BTreeSet::new();
        }
        let mut used = program.named_in(id, decl.own_span);
        // A refinement inherits a body with its proof. Where there is none, it inherits only the
        // specification, which it has to prove itself.
        for base in program.refined(id) {
            if program[base].callable().is_some() && program.body(base).is_none() {
                used.extend(program.named_in(base, program[base].own_span));
            } else {
                used.insert(base);
            }
        }
        if decl.is_type() {
            // The `b` of `var a: A, b: B` has no declaration of its own for a use to reach.
            let declares_several = |&member: &DeclId| {
                let mut words = program
                    .own_tokens(member)
                    .iter()
                    .map(|token| &program.text(member)[token.span]);
                program.is_declared_with(member, &["var"]) && words.any(|word| word == ",")
            };
            used.extend(program.member_ids(id).filter(declares_several));
            // Code that is in none of the files may call any of its members, through that trait.
            if program.extends_unknown_trait(id) {
                used.extend(program.member_ids(id));
            }
        } else if program[decl.parent].item.attribute("autocontracts").is_some() {
            used.extend(program.member(decl.parent, "Valid").and_then(crate::Symbol::decl));
        }
        used
    }
}
