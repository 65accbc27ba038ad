//! How much anyone may ask of the server.

/// The limits of the HTTP side. Those on the programs themselves are the checker's.
///
/// A client is the holder of a token. Requests without one are held only to their address's limits.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub body_bytes: usize,
    /// Checks a minute. A full minute's worth may come at once.
    pub checks_per_client: u32,
    pub checks_per_address: u32,
    /// Tokens issued a minute.
    pub tokens_per_address: u32,
    /// Checks running or waiting.
    pub queue: usize,
    pub queue_per_address: usize,
    pub queue_per_client: usize,
    /// How long a check may wait for a worker.
    pub queue_seconds: u64,
    /// Requests to the model a minute.
    pub prompts_per_client: u32,
    pub prompts_per_address: u32,
    /// Replies to one prompt.
    pub samples: usize,
    pub prompt_bytes: usize,
    /// The model's tokens, prompts and replies together, from midnight UTC.
    pub daily_tokens: u64,
}

impl Limits {
    /// Sized for a class of 200 behind one address, where a repair is up to 200 checks in a row.
    pub const DEFAULT: Self = Self {
        body_bytes: 8 << 20,
        checks_per_client: 1200,
        checks_per_address: 60_000,
        tokens_per_address: 600,
        queue: 1024,
        queue_per_address: 512,
        queue_per_client: 16,
        queue_seconds: 120,
        prompts_per_client: 20,
        prompts_per_address: 400,
        samples: 20,
        prompt_bytes: 64 << 10,
        daily_tokens: 5_000_000,
    };
}

impl Default for Limits {
    fn default() -> Self {
        Self::DEFAULT
    }
}
