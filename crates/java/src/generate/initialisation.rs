//! The first use of a class runs its static initialisers, in the middle of whatever method uses it.

use super::term::{Op, Term};
use super::walk::Walk;
use crate::project::ClassId;

impl Walk<'_> {
    /// Stands for the initialisers of a class and of its supertypes, which may run here.
    pub(super) fn use_class(&mut self, class: ClassId) {
        let project = self.project;
        let own = project.ancestry(&project.own_type(self.home)).classes;
        for (ancestor, _) in project.ancestry(&project.own_type(class)).classes {
            // A class that runs has been initialised with its superclasses, but not its interfaces.
            let is_above = own.iter().any(|(other, _)| *other == ancestor);
            let is_initialised =
                ancestor == self.home || (is_above && !project[ancestor].is_interface);
            if !is_initialised && !self.initialises_quietly(ancestor) {
                self.forget_heap();
            }
        }
    }

    /// Whether a write is to something that was there before the walk's class was initialised.
    pub(super) fn is_outside(&self, location: &Term) -> bool {
        match (&location.op, location.operands.first()) {
            (Op::Field(field), None) => field.class != self.home,
            (_, object) => !object.is_some_and(|object| matches!(object.op, Op::Fresh(_))),
        }
    }

    /// Whether initialising a class changes only its own static fields and the objects that it makes.
    fn initialises_quietly(&self, class: ClassId) -> bool {
        let statements = &self.project[class].static_initialisers;
        if statements.is_empty() {
            return true;
        }
        if let Some(known) = self.quiet_classes.borrow().get(&class) {
            return *known;
        }
        // A class that is met again on the way is not known to be quiet.
        self.quiet_classes.borrow_mut().insert(class, false);
        let mut walk = Walk::new(self.project, class, self.quiet_classes.clone());
        walk.nesting = self.nesting + 1;
        if walk.can_follow() {
            walk.block(statements);
            self.quiet_classes.borrow_mut().insert(class, !walk.has_changed_outside);
        }
        self.quiet_classes.borrow()[&class]
    }
}
