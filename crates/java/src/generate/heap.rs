//! What fields and array elements hold at one point of a body.
//!
//! A location is the term that would read it on entry: an `Op::Field` or an `Op::Element`.

use super::term::{Op, Term};
use crate::project::Project;

#[derive(Clone, Debug)]
pub(super) struct Heap {
    /// Each location that was written, or read once it was no longer as on entry, with its value.
    pub(super) cells: Vec<(Term, Term)>,
    /// Whether every location that none of the cells may be is as it was on entry.
    pub(super) is_intact: bool,
    /// Whether nothing at all has changed, not even inside an object of the library.
    pub(super) is_untouched: bool,
}

impl Heap {
    pub(super) const ON_ENTRY: Self =
        Self { cells: Vec::new(), is_intact: true, is_untouched: true };

    pub(super) fn cell(&self, location: &Term) -> Option<&Term> {
        self.cells.iter().find(|(own, _)| own == location).map(|(_, value)| value)
    }

    /// `None` if it is not known.
    pub(super) fn read(&self, project: &Project, location: &Term) -> Option<Term> {
        if let Some(value) = self.cell(location) {
            return Some(value.clone());
        }
        let existed = location.operands.first().is_none_or(Term::is_known);
        (existed && self.is_as_on_entry(project, location)).then(|| location.clone())
    }

    /// Whether the outermost operation of a term gives here what it gave on entry.
    pub(super) fn is_as_on_entry(&self, project: &Project, term: &Term) -> bool {
        match term.op {
            Op::Field(field) if field.is_final(project) => true,
            Op::Field(_) | Op::Element => {
                self.is_intact && !self.cells.iter().any(|(other, _)| may_alias(term, other))
            }
            Op::Observer(_) => self.is_untouched,
            _ => true,
        }
    }

    /// `unknown` gives a new value for each other cell that may be the same location.
    pub(super) fn write(&mut self, location: &Term, value: &Term, unknown: impl Fn(&Term) -> Term) {
        self.cells.retain(|(other, _)| other != location);
        for (other, held) in &mut self.cells {
            if may_alias(location, other) && held != value {
                *held = unknown(other);
            }
        }
        self.cells.push((location.clone(), value.clone()));
        self.is_untouched = false;
    }

    /// After code that may do anything. Not even that can change a final field once it is set.
    pub(super) fn forget(&mut self, project: &Project) {
        self.cells.retain(|(location, _)| is_final(project, location));
        (self.is_intact, self.is_untouched) = (false, false);
    }
}

pub(super) fn is_final(project: &Project, location: &Term) -> bool {
    matches!(location.op, Op::Field(field) if field.is_final(project))
}

/// Whether a location can be named in any run: it is static, or its object cannot be null.
pub(super) fn always_exists(location: &Term) -> bool {
    let is_sure = |object: &Term| matches!(object.op, Op::This | Op::Fresh(_));
    matches!(location.op, Op::Field(_)) && location.operands.iter().all(is_sure)
}

fn may_alias(left: &Term, right: &Term) -> bool {
    let is_primitive = left.ty.is_primitive() && right.ty.is_primitive();
    left.op == right.op
        && (!is_primitive || left.ty == right.ty)
        && left.operands.iter().zip(&right.operands).all(|(left, right)| may_equal(left, right))
}

fn may_equal(left: &Term, right: &Term) -> bool {
    match (&left.op, &right.op) {
        (Op::Integer(left), Op::Integer(right)) => left == right,
        (Op::Fresh(left), Op::Fresh(right)) => left == right,
        (Op::Fresh(_), _) => !right.is_known(),
        (_, Op::Fresh(_)) => !left.is_known(),
        _ => true,
    }
}
