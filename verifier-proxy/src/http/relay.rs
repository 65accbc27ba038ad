//! The model on offer, with the class code, rates and budget that guard it.

use laurel_api::ModelInfo;
use ring::digest::{SHA256, digest};

use super::allowance::Allowance;
use super::limits::Limits;
use super::rate::Rates;
use super::refusal::Refusal;
use super::secret::Secret;
use super::valkey::Valkey;
use crate::model;

pub(super) struct Relay {
    pub(super) model: model::Client,
    /// Asked of everyone who is not on the server's own machine.
    pub(super) class_code: String,
    code_is_chosen: bool,
    pub(super) rates: Rates,
    pub(super) allowance: Allowance,
}

impl Relay {
    pub(super) fn new(
        model: model::Client,
        class_code: Option<String>,
        limits: &Limits,
        secret: &Secret,
        valkey: Option<Valkey>,
    ) -> Self {
        let (per_client, per_address) = (limits.prompts_per_client, limits.prompts_per_address);
        Self {
            model,
            code_is_chosen: class_code.is_some(),
            class_code: class_code.unwrap_or_else(|| made_up_code(secret)),
            rates: Rates::new("prompts", per_client, per_address, valkey.clone()),
            allowance: Allowance::new(limits.daily_tokens, valkey),
        }
    }

    pub(super) fn info(&self, is_local: bool) -> ModelInfo {
        ModelInfo {
            name: self.model.choice().to_string(),
            hosted_at: self.model.hosted_at().map(str::to_owned),
            needs_class_code: self.needs_code(is_local),
        }
    }

    /// An operator who chose a code expects it to be asked for, even on loopback.
    pub(super) fn needs_code(&self, is_local: bool) -> bool {
        self.code_is_chosen || !is_local
    }

    pub(super) fn check_code(&self, given: Option<&str>) -> Result<(), Refusal> {
        // Comparing hashes keeps the time taken from telling how much of a guess was right.
        let hash = |code: &str| digest(&SHA256, code.trim().to_lowercase().as_bytes());
        match given.filter(|given| !given.trim().is_empty()) {
            Some(given) if hash(given).as_ref() == hash(&self.class_code).as_ref() => Ok(()),
            Some(_) => Err(Refusal::forbidden("That is not the class code.")),
            None => Err(Refusal::forbidden("The model needs the class code. Ask your teacher.")),
        }
    }
}

/// Forty bits, in characters that can be told apart from the back of a room.
fn made_up_code(secret: &Secret) -> String {
    const ALPHABET: &[u8; 32] = b"abcdefghijkmnpqrstuvwxyz23456789";
    let signature = secret.only_for(b"class code").sign(b"");
    let mut code: String = signature.as_ref()[..8]
        .iter()
        .map(|&b| char::from(ALPHABET[usize::from(b) % 32]))
        .collect();
    code.insert(4, '-');
    code
}
