//! For tests of how many checks something takes.

use std::cell::Cell;

use laurel_core::verify::{MemberVerdict, Query, Report, Verifier, VerifierError};

use crate::SharedDafny;

/// The shared Dafny, with a count of its checks.
pub struct Counted {
    dafny: SharedDafny,
    checks: Cell<usize>,
}

impl Counted {
    pub fn best() -> Self {
        Self { dafny: SharedDafny::best(), checks: Cell::new(0) }
    }

    pub fn checks(&self) -> usize {
        self.checks.get()
    }
}

impl Verifier for Counted {
    async fn check(
        &self,
        query: &Query,
        on_verdict: &mut dyn FnMut(&MemberVerdict),
    ) -> Result<Report, VerifierError> {
        self.checks.set(self.checks.get() + 1);
        self.dafny.check(query, on_verdict).await
    }
}
