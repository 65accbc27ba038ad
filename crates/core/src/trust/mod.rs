//! The one account of trust: what a declaration takes on trust, and what a proof rests on.
//!
//! Dafny checks each member on its own, and believes whatever the others promise. So its verdict on
//! a member is only the start. [`Evidence`] gathers its verdicts on all that the member uses, and
//! [`Evidence::standing`] is the only source of [`Standing::Verified`].
//!
//! It fails closed. A member without a verdict is not proved, a name that cannot be resolved may be
//! any declaration of that name, and a check that has not been made is a condition of the proof.

mod assumption;
mod evidence;
mod inhabited;
mod switched_off;
mod vacuity;

use laurel_syntax::ast::ItemKind;
use laurel_syntax::{DeclId, Location, Program};
use serde::{Deserialize, Serialize};

pub use self::assumption::{Assumption, AssumptionKind, assumptions};
pub use self::evidence::{Evidence, establish};
pub use self::switched_off::not_verified;

/// What may be said of a member's proof.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Standing {
    Verified(Seal),
    /// Dafny proved it, if all of these hold.
    Conditional(Vec<Reliance>),
    /// Dafny proved it from a contradiction, which is the first of these.
    Vacuous(Vec<Reliance>),
    NotProved,
    /// The solver ran out of time, resources or memory, or gave no answer.
    OutOfResources,
    /// Dafny has given no verdict on it in this text.
    Unchecked,
}

/// Only this module can make one, so no other can call a member verified.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seal(());

/// Something unproved that a proof depends on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reliance {
    pub location: Location,
    /// A noun phrase, such as "an `assume` in `Helper`".
    pub what: String,
}

impl Standing {
    pub fn is_verified(&self) -> bool {
        matches!(self, Self::Verified(_))
    }

    /// Whether Dafny proved the member itself, whatever that rests on.
    pub fn is_proved(&self) -> bool {
        matches!(self, Self::Verified(_) | Self::Conditional(_) | Self::Vacuous(_))
    }

    /// What a conditional or vacuous proof rests on.
    pub fn leans_on(&self) -> &[Reliance] {
        match self {
            Self::Conditional(reliances) | Self::Vacuous(reliances) => reliances,
            _ => &[],
        }
    }
}

/// Whether a declaration has a body, a constraint or a value for Dafny to check.
pub fn has_obligations(program: &Program, id: DeclId) -> bool {
    let has_own = |&id: &DeclId| match &program[id].item.kind {
        ItemKind::Callable(callable) => callable.body.is_some() || callable.value.is_some(),
        ItemKind::Type { constraint, .. } => constraint.is_some(),
        ItemKind::Field { value, .. } => value.is_some(),
        _ => false,
    };
    has_own(&id) || program.refined(id).iter().any(has_own)
}

/// Where a declaration is named.
fn name_location(program: &Program, id: DeclId) -> Location {
    Location { file: program[id].file, span: program[id].item.name_span }
}
