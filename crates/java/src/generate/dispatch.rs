//! Which method a call runs. Each answer is sure, and `None` where there is no telling.

use crate::ast::Visibility;
use crate::members::Member;
use crate::project::{ClassId, MethodId, Project};
use crate::types::Type;

pub(super) struct Dispatch<'p> {
    pub(super) project: &'p Project,
}

impl<'p> Dispatch<'p> {
    pub(super) fn is_accessible(&self, member: &Member<'_>, from: ClassId) -> bool {
        let project = self.project;
        let shares_package = project[from].package == project[member.owner].package;
        match member.modifiers.visibility() {
            Visibility::Private => {
                project.enclosing(from).last() == project.enclosing(member.owner).last()
            }
            Visibility::Package => shares_package,
            Visibility::Protected => {
                let heirs = project.subclasses(member.owner);
                shares_package || project.enclosing(from).any(|class| heirs.contains(&class))
            }
            Visibility::Public => true,
        }
    }

    /// Those of `all`, which has the nearest first, that a call with these arguments may mean.
    pub(super) fn candidates(
        &self,
        all: Vec<Member<'p>>,
        arguments: &[Type],
        from: ClassId,
    ) -> Vec<Member<'p>> {
        let mut candidates: Vec<Member<'p>> = Vec::new();
        for member in all {
            let may_apply = self.takes(&member, arguments) != Some(false)
                || self.may_spread(&member, arguments);
            if may_apply
                && self.is_accessible(&member, from)
                && !candidates.iter().any(|nearer| self.is_same_signature(nearer, &member))
            {
                candidates.push(member);
            }
        }
        candidates
    }

    /// The overload that Java chooses. Unless `is_complete`, there may be others that are not known.
    pub(super) fn overload<'m>(
        &self,
        candidates: &'m [Member<'p>],
        arguments: &[Type],
        is_complete: bool,
    ) -> Option<&'m Member<'p>> {
        if !arguments.contains(&Type::Unknown)
            && let Some(exact) = candidates.iter().find(|member| member.parameters() == arguments)
        {
            return Some(exact);
        }
        match candidates {
            _ if !is_complete => None,
            [only] => Some(only),
            _ => self.most_specific(candidates, arguments),
        }
    }

    /// Whether a method takes the arguments one for one.
    pub(super) fn takes(&self, member: &Member<'_>, arguments: &[Type]) -> Option<bool> {
        let parameters = member.parameters();
        let fits: Vec<Option<bool>> = arguments
            .iter()
            .zip(parameters)
            .map(|(own, wanted)| self.project.fits(own, wanted))
            .collect();
        if parameters.len() != arguments.len() || fits.contains(&Some(false)) {
            return Some(false);
        }
        (!fits.contains(&None)).then_some(true)
    }

    /// The method that runs when `id` is called on an object of `class`, or unless `is_exact`, of
    /// any class below it.
    pub(super) fn target(&self, id: MethodId, class: ClassId, is_exact: bool) -> Option<MethodId> {
        if !self.can_be_overridden(id) {
            return Some(id);
        }
        let target = self.implementation(id, class)?;
        if is_exact || !self.can_be_overridden(target) {
            return Some(target);
        }
        let agrees = |class: &ClassId| {
            self.is_closed(*class) && self.implementation(id, *class) == Some(target)
        };
        (self.is_closed(class) && self.project.subclasses(class).iter().all(agrees))
            .then_some(target)
    }

    /// Every other method that a class of the project may run in the place of `id`.
    pub(super) fn overriders(&self, id: MethodId) -> Vec<MethodId> {
        let (project, mut found) = (self.project, Vec::new());
        if !self.can_be_overridden(id) {
            return found;
        }
        let above = project.ancestry(&project.own_type(id.class)).classes;
        for &class in project.subclasses(id.class) {
            for other in self.methods_like(id, class) {
                let is_overridden = above.iter().any(|(ancestor, _)| *ancestor == other.class);
                if !is_overridden && !found.contains(&other) {
                    found.push(other);
                }
            }
        }
        found
    }

    fn can_be_overridden(&self, id: MethodId) -> bool {
        let method = self.project.method(id);
        method.result.is_some()
            && !["static", "private", "final"].iter().any(|word| method.modifiers.has(word))
    }

    /// Whether no code outside the project can extend the class.
    fn is_closed(&self, id: ClassId) -> bool {
        let (project, class) = (self.project, &self.project[id]);
        let constructors = project.constructors(id);
        let is_hidden = class.is_local
            || class.modifiers.has("private")
            || (!constructors.is_empty()
                && constructors.iter().all(|own| own.modifiers.has("private")))
            || project.extends_library(id, "Enum")
            || project.extends_library(id, "Record");
        class.modifiers.has("final")
            || (is_hidden && !class.is_interface && !project.unit(id.file).has_unread_code)
    }

    fn implementation(&self, id: MethodId, class: ClassId) -> Option<MethodId> {
        let project = self.project;
        let nearest = *self.methods_like(id, class).first()?;
        let is_visible = project.method(id).modifiers.visibility() != Visibility::Package
            || project[id.class].package == project[nearest.class].package;
        let overrides = || project.overridden(nearest).iter().any(|member| member.id() == Some(id));
        // Which of several interfaces' default methods runs is not worked out.
        (!project[nearest.class].is_interface && is_visible && (nearest == id || overrides()))
            .then_some(nearest)
    }

    /// The methods of a class, its own and inherited, that may have the signature of `id`.
    fn methods_like(&self, id: MethodId, class: ClassId) -> Vec<MethodId> {
        let project = self.project;
        let own = project.parameter_types(id);
        let all = project.methods(&project.own_type(class), Some(&project.method(id).name));
        let may_match = |other: &MethodId| {
            let theirs = project.parameter_types(*other);
            theirs.len() == own.len() && own.iter().zip(&theirs).all(|(a, b)| may_be_same(a, b))
        };
        all.iter().filter_map(Member::id).filter(may_match).collect()
    }

    fn is_same_signature(&self, left: &Member<'_>, right: &Member<'_>) -> bool {
        let are_same = |left: &[Type], right: &[Type]| {
            left.len() == right.len() && left.iter().zip(right).all(|(a, b)| is_same_erased(a, b))
        };
        let declared = |member: &Member<'_>| {
            member.id().map(|id| self.project.parameter_types(id)).unwrap_or_default()
        };
        are_same(left.parameters(), right.parameters())
            || are_same(&declared(left), &declared(right))
    }

    fn may_spread(&self, member: &Member<'_>, arguments: &[Type]) -> bool {
        let Some((Type::Array(element), first)) = member.parameters().split_last() else {
            return false;
        };
        let wanted = first.iter().chain(std::iter::repeat(&**element));
        member.id().is_some_and(|id| self.project.method(id).is_variadic)
            && first.len() <= arguments.len()
            && arguments
                .iter()
                .zip(wanted)
                .all(|(own, wanted)| self.project.fits(own, wanted) != Some(false))
    }

    /// Java looks first among the methods that need no boxing, and then among all of fixed arity.
    fn most_specific<'m>(
        &self,
        candidates: &'m [Member<'p>],
        arguments: &[Type],
    ) -> Option<&'m Member<'p>> {
        let mut applicable = Vec::new();
        for member in candidates {
            if self.takes(member, arguments)? {
                applicable.push(member);
            }
        }
        let needs_no_boxing = |member: &Member<'_>, given: &[Type]| {
            member.parameters().iter().zip(given).all(|(a, b)| a.is_primitive() == b.is_primitive())
        };
        if applicable.iter().any(|member| needs_no_boxing(member, arguments)) {
            applicable.retain(|member| needs_no_boxing(member, arguments));
        }
        let best = applicable.iter().find(|member| {
            let own = member.parameters();
            applicable
                .iter()
                .all(|other| needs_no_boxing(other, own) && self.takes(other, own) == Some(true))
        })?;
        // Type arguments are not compared, and could rule it out.
        let is_generic = |ty: &Type| {
            matches!(ty, Type::Class(_, arguments) if !arguments.is_empty())
                || matches!(ty, Type::Variable(..))
        };
        (!best.parameters().iter().any(is_generic)).then_some(*best)
    }
}

fn is_same_erased(left: &Type, right: &Type) -> bool {
    match (left.erased(), right.erased()) {
        (Type::Class(left, _), Type::Class(right, _)) => left == right,
        (Type::Array(left), Type::Array(right)) => is_same_erased(left, right),
        (left, right) => left == right && *left != Type::Unknown,
    }
}

/// Whether a subclass could make two declared types the same, by giving type arguments.
fn may_be_same(left: &Type, right: &Type) -> bool {
    match (left, right) {
        (Type::Variable(..), other) | (other, Type::Variable(..)) => !other.is_primitive(),
        (Type::Array(left), Type::Array(right)) => may_be_same(left, right),
        (Type::Foreign(left), Type::Foreign(right)) => {
            left.rsplit('.').next() == right.rsplit('.').next()
        }
        _ => is_same_erased(left, right),
    }
}
