//! A model, its server, and how to sample it.

use std::time::Duration;

use super::choice::Choice;
use super::server::Server;

#[derive(Clone)]
pub struct Config {
    pub choice: Choice,
    pub server: Server,
    /// The most tokens in one reply.
    pub reply_tokens: u32,
    /// `None` leaves the server's own, which is all that some models accept.
    pub temperature: Option<f64>,
    /// The time for all the replies to one prompt, retries included.
    pub timeout: Duration,
}

impl Config {
    /// The most tokens in `count` replies.
    pub(super) fn most_reply_tokens(&self, count: usize) -> u64 {
        u64::from(self.reply_tokens) * count as u64
    }
}
