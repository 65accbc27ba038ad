//! What a symbolic run of a whole method found.

use super::state::Outcome;
use super::term::{Op, Term};
use super::walk::{Need, QuietClasses, Walk};
use crate::project::{MethodId, Project};

pub(super) struct Run {
    pub(super) needs: Vec<Need>,
    /// Every normal return is by one of these.
    pub(super) exits: Vec<Outcome>,
    /// The object that a constructor makes.
    pub(super) constructed: Option<Term>,
    /// Each new array, with its length.
    pub(super) lengths: Vec<(Term, Term)>,
    pub(super) tested_for_null: Vec<Term>,
    pub(super) may_write: bool,
}

impl Run {
    /// A method with no body is taken to do anything.
    pub(super) fn of(project: &Project, id: MethodId, quiet_classes: QuietClasses) -> Self {
        let mut walk = Walk::new(project, id.class, quiet_classes);
        let (method, own_type) = (project.method(id), project.own_type(id.class));
        let constructed = method.result.is_none().then(|| walk.symbols.fresh(&own_type));
        let this = match method.modifiers.has("static") {
            true => None,
            false => Some(constructed.clone().unwrap_or_else(|| Term::new(Op::This, [], own_type))),
        };
        let parameters = project.parameter_types(id).into_iter().enumerate();
        let arguments =
            parameters.map(|(index, ty)| Term::new(Op::Parameter(index), [], ty)).collect();
        walk.constructed = constructed;
        let exits = walk.run(id, this, arguments);
        let Walk { needs, constructed, lengths, tested_for_null, changes, .. } = walk;
        Self { needs, exits, constructed, lengths, tested_for_null, may_write: changes > 0 }
    }
}
