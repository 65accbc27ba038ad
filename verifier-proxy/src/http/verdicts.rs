//! Reports that replicas pass to each other through Valkey.
//!
//! A report is sealed for its own query, so whoever can write to Valkey still cannot make a proof
//! look verified. A key is a signature, and tells nothing of the program.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use laurel_core::verify::{Query, Report};
use redis::Cmd;

use super::secret::Secret;
use super::valkey::Valkey;
use crate::dafny::{Checker, is_repeatable};

const LIFE_SECONDS: u64 = 24 * 60 * 60;

pub(super) struct Verdicts {
    valkey: Valkey,
    secret: Secret,
}

/// Where the report on one query is kept.
pub(super) struct Entry {
    valkey: Valkey,
    key: String,
    secret: Secret,
}

impl Verdicts {
    pub(super) fn new(valkey: Valkey, secret: &Secret) -> Self {
        Self { valkey, secret: secret.only_for(b"verdicts") }
    }

    pub(super) fn entry(&self, checker: &Checker, query: &Query) -> Entry {
        let secret = self.secret.only_for(&checker.fingerprint(query));
        let key = format!("laurel:verdict:{}", BASE64_URL_SAFE_NO_PAD.encode(secret.sign(b"key")));
        Entry { valkey: self.valkey.clone(), key, secret }
    }
}

impl Entry {
    pub(super) async fn get(&self) -> Option<Report> {
        let sealed: Option<Vec<u8>> = self.valkey.ask(&Cmd::get(&self.key)).await.ok()?;
        serde_json::from_slice(self.secret.open(&sealed?)?).ok()
    }

    pub(super) fn put(&self, report: &Report) {
        if is_repeatable(report)
            && let Ok(json) = serde_json::to_vec(report)
        {
            self.valkey.tell(Cmd::set_ex(&self.key, self.secret.seal(&json), LIFE_SECONDS));
        }
    }
}
