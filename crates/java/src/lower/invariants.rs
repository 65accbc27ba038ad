//! What the clauses of classes add to a method's contract.

use laurel_symbolic::make::{equal, not, under};
use laurel_syntax::Expr;

use super::body::{Body, Mode, This};
use super::contract::Contract;
use super::routine::Signature;
use super::steps::Clause;
use super::types::{Slot, Ty, null};
use super::{Lower, Role, names};
use crate::jml::ClassPart;
use crate::parser::parse_class_clause;
use crate::project::ClassId;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Wanted {
    Invariant,
    Initially,
    Constraint,
}

impl Body<'_, '_> {
    /// The invariants of `this` and the objects in its fields, of the parameters and of the result.
    pub(super) fn class_invariants(
        &mut self,
        signature: &Signature,
        contract: &mut Contract,
    ) -> Lower<()> {
        let (method, class) = (self.project.method(self.id), self.id.class);
        let is_helper = method.modifiers.has("helper");
        let parameters = signature.parameters.iter();
        let mut given: Vec<(Expr, Slot)> =
            parameters.map(|(name, slot)| (Expr::name(name), slot.clone())).collect();
        let (mut made, mut at_the_end) = (Vec::new(), Vec::new());
        match self.scope.this.clone() {
            This::Object(object) if signature.is_constructor => {
                if self.program.is_trait(class) {
                    let claim = self.program.is_exactly(&object, class);
                    at_the_end.push(Clause { claim, origin: self.origin(Role::Code) });
                }
                if !is_helper {
                    at_the_end.extend(self.clauses_on(&object, class, Wanted::Invariant)?);
                    at_the_end.extend(self.clauses_on(&object, class, Wanted::Initially)?);
                    made.extend(self.program.fields_of(&object, class));
                }
            }
            This::Object(object) if !is_helper => {
                given.push((object.clone(), Slot::plain(Ty::Object(class))));
                given.extend(self.program.fields_of(&object, class));
            }
            _ => {}
        }
        if !signature.is_constructor && !is_helper {
            made.push((Expr::name(names::RESULT), signature.result.clone()));
        }
        for (object, slot) in &given {
            let clauses = self.invariants_of(object, slot)?;
            contract.requires.extend(clauses.iter().cloned());
            contract.ensures.extend(clauses);
        }
        if signature.has_receiver && !is_helper {
            let this = Expr::name("this");
            contract.ensures.extend(self.clauses_on(&this, class, Wanted::Constraint)?);
        }
        for (object, slot) in &made {
            at_the_end.extend(self.invariants_of(object, slot)?);
        }
        let if_it_returns =
            |Clause { claim, origin }| Clause { claim: under(self.returns(), claim), origin };
        contract.ensures.extend(at_the_end.into_iter().map(if_it_returns));
        Ok(())
    }

    /// The static invariants of the method's class, and of each whose static fields it comes to.
    pub(super) fn static_invariants(&mut self, contract: &mut Contract) -> Lower<()> {
        if self.project[self.id.class].clauses.iter().any(|clause| clause.is_static) {
            self.note_static_classes(&[self.id.class]);
        }
        let (mut invariants, mut next) = (Vec::new(), 0);
        // An invariant may bring up more classes.
        while let Some(&class) = self.effects.static_classes.get(next) {
            next += 1;
            invariants.extend(self.lengths_of_final_arrays(class));
            if !self.project.method(self.id).modifiers.has("helper") {
                let mut own = |wanted| {
                    self.in_class(class, This::Absent, |body| body.own_clauses(wanted, true))
                };
                invariants.extend(own(Wanted::Invariant)?);
                contract.ensures.extend(own(Wanted::Constraint)?);
            }
        }
        contract.requires.splice(0..0, invariants.iter().cloned());
        contract.ensures.splice(0..0, invariants);
        Ok(())
    }

    /// Those of its type, and those of whichever subclass it is of.
    fn invariants_of(&mut self, object: &Expr, slot: &Slot) -> Lower<Vec<Clause>> {
        let Ty::Object(class) = slot.ty else { return Ok(Vec::new()) };
        let mut clauses = Vec::new();
        if self.program.is_trait(class) {
            let fault = format!("The class of a `{}` is not known.", self.project[class].name);
            let claim = self.program.is_instance(object, class);
            clauses.push(Clause { claim, origin: self.origin(Role::Check(fault)) });
        }
        clauses.extend(self.clauses_on(object, class, Wanted::Invariant)?);
        for heir in self.program.heirs(class) {
            let inherited = self.program.parent(heir).map(|parent| self.program.supertypes(parent));
            let mut homes = self.program.supertypes(heir);
            homes.retain(|home| inherited.iter().flatten().all(|other| other != home));
            let narrowed = self.program.narrowed(object, heir);
            for Clause { claim, origin } in
                self.clauses_from(&homes, &narrowed, heir, Wanted::Invariant)?
            {
                let claim = under(Some(self.program.is_instance(object, heir)), claim);
                clauses.push(Clause { claim, origin });
            }
        }
        let is_there = slot.is_nullable.then(|| not(&equal(object, &null())));
        let if_it_is_there =
            |Clause { claim, origin }| Clause { claim: under(is_there.clone(), claim), origin };
        Ok(clauses.into_iter().map(if_it_is_there).collect())
    }

    /// What a class and its supertypes say of an object.
    fn clauses_on(&mut self, object: &Expr, class: ClassId, wanted: Wanted) -> Lower<Vec<Clause>> {
        self.clauses_from(&self.program.supertypes(class), object, class, wanted)
    }

    fn clauses_from(
        &mut self,
        homes: &[ClassId],
        object: &Expr,
        class: ClassId,
        wanted: Wanted,
    ) -> Lower<Vec<Clause>> {
        let (mut clauses, actual) = (Vec::new(), names::this_as(object));
        for &home in homes {
            let own = self.in_object(home, class, |body| body.own_clauses(wanted, false))?;
            let of_object =
                |Clause { claim, origin }| Clause { claim: claim.substitute(&actual), origin };
            clauses.extend(own.into_iter().map(of_object));
        }
        Ok(clauses)
    }

    /// Those of the class that is in scope.
    fn own_clauses(&mut self, wanted: Wanted, are_static: bool) -> Lower<Vec<Clause>> {
        let (all, mut clauses) = (&self.project[self.scope.class].clauses, Vec::new());
        for clause in all.iter().filter(|clause| clause.is_static == are_static) {
            let origin = self.visit_clause(clause.span);
            let part = parse_class_clause(self.text(), clause.span)
                .map_err(|error| self.unreadable(error))?;
            match (part, wanted) {
                (ClassPart::Initially(_), _) if are_static => {
                    return self.outside("A static `initially`");
                }
                (ClassPart::Invariant(claim), Wanted::Invariant)
                | (ClassPart::Initially(claim), Wanted::Initially)
                | (ClassPart::Constraint(claim), Wanted::Constraint) => {
                    clauses.push(Clause { claim: self.claim(Mode::Claim, &claim)?, origin });
                }
                _ => {}
            }
        }
        Ok(clauses)
    }
}
