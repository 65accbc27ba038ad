//! Where a hint belongs, read off Dafny's error: as close before the failing obligation as it can
//! be, inside the failing branch. Where the error leaves the branch open, each one is a place.

mod branches;
mod clauses;
mod finder;
mod loops;
mod placeholder;
mod slot;
mod steps;

use laurel_syntax::{DeclId, LineIndex, Program};

use self::branches::results;
pub(crate) use self::clauses::{header, measure_for, measure_of};
pub(crate) use self::finder::{Located, locate};
pub(crate) use self::loops::{Loop, loops};
pub use self::placeholder::MARKER;
pub(crate) use self::placeholder::{Place, excerpt};
pub(crate) use self::slot::Slot;
pub(crate) use self::steps::{Step, locate_step, steps};
use crate::diagnostic::Diagnostic;
use crate::event::Placeholder;

/// The places for one error of the member `name`, best first. There is at least one whenever the
/// member has a body.
pub fn placeholders(program: &Program, name: &str, error: &Diagnostic) -> Vec<Placeholder> {
    let Some(member) = program.find(name) else { return Vec::new() };
    locate(program, member, error)
        .places
        .iter()
        .map(|place| place.placeholder(program, member))
        .collect()
}

/// The first gap of a member after the end of its line `line`, counted from 1.
pub(crate) fn after_line(program: &Program, member: DeclId, line: usize) -> Option<Place> {
    let (text, callable) = (program.text(member), program[member].callable()?);
    let lines = LineIndex::new(text);
    let after =
        lines.line_span(lines.line(program[member].item.span.start) + line.checked_sub(1)?).end;
    let mut slots: Vec<Slot> = steps(program, member).into_iter().map(|step| step.slot).collect();
    for result in callable.value.iter().flat_map(results) {
        slots.push(Slot::before_expression(text, result));
    }
    slots.sort_by_cached_key(Slot::order);
    let slot = slots.iter().find(|slot| slot.offset >= after).or(slots.last())?.clone();
    Some(Place { slot, reason: "The model chose this place.".to_owned() })
}
