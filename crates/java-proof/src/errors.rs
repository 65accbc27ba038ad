//! Dafny's errors, in the terms of the Java.

use laurel_core::diagnostic::{Diagnostic, Kind};
use laurel_java::{Lowered, LoweredMember, Origin, Project, Role};
use laurel_syntax::Location;

use crate::proof::Note;

/// A fragment of Dafny's wording, and the fault that it stands for. The first that fits is taken.
const FAULTS: [(&str, &str); 11] = [
    ("destructor", "A string may be null."),
    ("division", "The divisor may be 0."),
    ("array size", "The length of the new array may be negative."),
    (
        "modifies clause",
        "It may change something that it is not allowed to, or that was not foreseen.",
    ),
    ("reads clause", "It reads objects that are further off than its parameters' fields."),
    ("definite-assignment", "A field that may not be null is not assigned in time."),
    ("null", "A reference may be null."),
    ("range", "An index may be out of range."),
    ("Array'", "A reference may be null."),
    ("instance of", "A cast may fail."),
    ("constraint", "A value may be outside its type, or null where that is not allowed."),
];

pub(crate) fn describe(
    project: &Project,
    lowered: &Lowered,
    member: &LoweredMember,
    error: &Diagnostic,
) -> Note {
    let origin = |location: Option<Location>| lowered.origin(location?.span.start);
    let own = origin(error.location);
    let related = error
        .related
        .iter()
        .filter_map(|related| origin(related.location))
        .find(|other| other.role != Role::Code);
    let header = || (member.id.file(), project.outline(member.id).line);
    let place = own.and_then(|own| own.place).unwrap_or_else(header);
    let note = |message: String| Note::new(project, place, message);
    let (role, kind) = (own.map_or(&Role::Code, |own| &own.role), error.kind());
    match (kind, role, related) {
        (
            Kind::Postcondition,
            _,
            Some(Origin { role: Role::Clause(clause), place: Some(there) }),
        ) => Note::new(
            project,
            *there,
            format!("`{clause}` may not hold when the method ends at line {}.", place.1),
        ),
        (Kind::Precondition, _, Some(Origin { role: Role::Clause(clause), .. })) => {
            note(format!("A call may break `{clause}`."))
        }
        (
            Kind::Postcondition | Kind::Precondition,
            _,
            Some(Origin { role: Role::Check(fault), .. }),
        )
        | (Kind::Assertion, Role::Check(fault), _) => note(fault.clone()),
        (Kind::InvariantOnEntry, Role::Clause(clause), _) => {
            note(format!("`{clause}` may not hold before the first pass."))
        }
        (Kind::InvariantMaintained, Role::Clause(clause), _) => {
            note(format!("`{clause}` may not hold after a pass."))
        }
        (Kind::Assertion, Role::Clause(clause), _) if clause.starts_with("decreas") => {
            note(format!("`{clause}` may be negative."))
        }
        (Kind::Assertion | Kind::Postcondition, Role::Clause(clause), _) => {
            note(format!("`{clause}` may not hold."))
        }
        (Kind::Termination, ..) => note(
            "It may not end. A loop can be given a `decreases` clause, and a method `measured_by`."
                .to_owned(),
        ),
        (Kind::OutOfResources, ..) => note("The solver gave up.".to_owned()),
        (_, Role::Clause(clause), _) => {
            note(format!("`{clause}` may be undefined. {}", fault(error)))
        }
        _ => note(fault(error)),
    }
}

fn fault(error: &Diagnostic) -> String {
    let known = FAULTS.iter().find(|(fragment, _)| error.message.contains(fragment));
    known.map_or_else(
        || format!("Dafny says: {}.", error.message.trim_end_matches('.')),
        |(_, fault)| (*fault).to_owned(),
    )
}
