//! One Dafny for all the tests of a binary. Starting it costs as much as thirty checks do.

use std::collections::HashMap;
use std::future::poll_fn;
use std::pin::pin;
use std::sync::{LazyLock, Mutex, PoisonError};

use laurel_core::verify::{DafnyVersion, MemberVerdict, Query, Report, Verifier, VerifierError};
use laurel_proxy::dafny::{Checker, Config};
use tokio::runtime::Runtime;

use crate::installation;

/// A process belongs to the runtime that started it, and a test's own runtime ends with the test.
static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

/// Each checker by the variable that names its Dafny. None is ever dropped: the proxy's watchdog
/// ends their processes when the test binary exits.
static CHECKERS: LazyLock<Mutex<HashMap<String, Checker>>> = LazyLock::new(Mutex::default);

/// The real Dafny, with the command line's limits. Its language servers and its cache are shared.
#[derive(Clone)]
pub struct SharedDafny(Checker);

impl SharedDafny {
    /// Dafny 4.11, or else the last resort.
    pub fn best() -> Self {
        Self::named_by("LAUREL_TEST_DAFNY")
    }

    pub fn named_by(variable: &str) -> Self {
        // Two workers, so that one test's long check does not hold up all the others.
        let config = Config { workers: 2, ..Config::trusted() };
        let mut checkers = CHECKERS.lock().unwrap_or_else(PoisonError::into_inner);
        let checker = checkers
            .entry(variable.to_owned())
            .or_insert_with(|| Checker::new(installation(variable), config).unwrap());
        Self(checker.clone())
    }

    pub fn version(&self) -> DafnyVersion {
        self.0.version()
    }
}

impl Verifier for SharedDafny {
    async fn check(
        &self,
        query: &Query,
        on_verdict: &mut dyn FnMut(&MemberVerdict),
    ) -> Result<Report, VerifierError> {
        let mut check = pin!(self.0.check(query, on_verdict));
        poll_fn(|context| {
            // The checker starts its task in whichever runtime is current.
            let _current = RUNTIME.enter();
            check.as_mut().poll(context)
        })
        .await
    }
}
