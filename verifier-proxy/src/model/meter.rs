//! What sampling costs.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use laurel_core::model::{ModelError, Prompt};

/// The size of a prompt. Each message counts a little beyond its text, as it does on the bill.
pub(crate) fn prompt_bytes(prompt: &Prompt) -> usize {
    const FRAMING: usize = 16;
    let messages = prompt.messages.iter().map(|message| message.content.len() + FRAMING);
    prompt.system.len() + messages.sum::<usize>()
}

/// An estimate on the high side: a token of code is usually three or four bytes.
pub(super) fn prompt_tokens(prompt: &Prompt) -> u64 {
    prompt_bytes(prompt).div_ceil(2) as u64
}

/// How sampling has gone so far. It can still be read after the sampling was cancelled.
#[derive(Debug, Default)]
pub struct Meter {
    tokens: AtomicU64,
    fault: Mutex<Option<ModelError>>,
}

impl Meter {
    /// Why the latest request failed, if it did.
    pub fn fault(&self) -> Option<ModelError> {
        self.fault.lock().ok()?.clone()
    }

    pub(super) fn note(&self, fault: Option<ModelError>) {
        if let Ok(mut latest) = self.fault.lock() {
            *latest = fault;
        }
    }

    /// A request under way counts as its worst case.
    pub(crate) fn tokens(&self) -> u64 {
        self.tokens.load(Ordering::Relaxed)
    }

    pub(crate) fn charge(&self, tokens: u64) {
        self.tokens.fetch_add(tokens, Ordering::Relaxed);
    }

    pub(super) fn refund(&self, tokens: u64) {
        self.tokens.fetch_sub(tokens, Ordering::Relaxed);
    }
}
