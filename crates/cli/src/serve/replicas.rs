//! The settings that make this server one of several.

use anyhow::{Context, Result};
use laurel_proxy::http::Replicas;

/// A variable and not a flag, which other users of the machine could read.
const SECRET: &str = "LAUREL_SECRET";
const SHORTEST_SECRET: usize = 32;

#[derive(clap::Args)]
#[command(next_help_heading = "Replicas")]
pub(super) struct ReplicaArguments {
    /// Share verdicts, rates and the model's budget through this Valkey or Redis, such as
    /// redis://127.0.0.1:6379. Every replica needs the same LAUREL_SECRET
    #[arg(long, value_name = "URL", env = "LAUREL_VALKEY", hide_env_values = true)]
    valkey: Option<String>,
}

impl ReplicaArguments {
    pub(super) fn read(self) -> Result<Option<Replicas>> {
        let Some(valkey) = self.valkey.filter(|url| !url.is_empty()) else { return Ok(None) };
        let secret = std::env::var(SECRET).ok().filter(|secret| secret.len() >= SHORTEST_SECRET);
        let secret = secret.with_context(|| {
            format!(
                "--valkey needs a {SECRET} of at least {SHORTEST_SECRET} characters, the same for \
                 every replica; `openssl rand -hex 32` makes one"
            )
        })?;
        Ok(Some(Replicas { valkey, secret }))
    }
}
