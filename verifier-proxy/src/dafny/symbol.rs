//! What a language server has said of one thing that it can verify.

use std::io;

use super::ledger::MemberId;

pub(super) const STALE: u8 = 0;
pub(super) const RUNNING: u8 = 2;
pub(super) const FAILED: u8 = 4;
/// Also the status of a symbol in which the server found nothing to verify.
pub(super) const CORRECT: u8 = 5;

/// A member may have several of these: a function and its `by method`, for one.
pub(super) struct Symbol {
    pub(super) member: Option<MemberId>,
    pub(super) status: u8,
    /// Whether the server has had its solver at work on this.
    pub(super) has_run: bool,
    /// The first status that was final.
    result: Option<u8>,
}

impl Symbol {
    /// A symbol as the server first lists it. Every query is a new document, so a result at this
    /// point cannot be about its text.
    pub(super) fn new(member: Option<MemberId>, status: u8) -> io::Result<Self> {
        if status >= FAILED {
            return Err(io::Error::other("the server had a result before it was asked"));
        }
        Ok(Self { member, status, has_run: status == RUNNING, result: None })
    }

    /// Takes a later status, and says whether the symbol has now finished.
    pub(super) fn update(&mut self, status: u8) -> io::Result<bool> {
        let is_final = status >= FAILED;
        if status > CORRECT {
            return Err(io::Error::other("the server gave a status that is not known"));
        }
        if is_final && *self.result.get_or_insert(status) != status {
            return Err(io::Error::other("the server changed its result"));
        }
        self.has_run |= status == RUNNING;
        Ok(std::mem::replace(&mut self.status, status) != status && is_final)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const QUEUED: u8 = 1;

    fn after(statuses: &[u8]) -> io::Result<Symbol> {
        let mut symbol = Symbol::new(None, statuses[0])?;
        for &status in &statuses[1..] {
            symbol.update(status)?;
        }
        Ok(symbol)
    }

    #[test]
    fn a_symbol_with_nothing_to_verify_is_told_from_one_that_was_proved() {
        assert!(after(&[STALE, QUEUED, RUNNING, CORRECT, CORRECT]).unwrap().has_run);
        assert!(!after(&[STALE, QUEUED, CORRECT]).unwrap().has_run);
    }

    #[test]
    fn a_result_that_is_unasked_unknown_or_changed_is_refused() {
        for statuses in [
            &[CORRECT][..],
            &[STALE, RUNNING, CORRECT + 1],
            &[STALE, RUNNING, FAILED, CORRECT],
            &[STALE, RUNNING, CORRECT, RUNNING, FAILED],
        ] {
            assert!(after(statuses).is_err(), "{statuses:?}");
        }
    }
}
