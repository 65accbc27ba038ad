//! The flags that set the server's limits.

use std::time::Duration;

use laurel_proxy::{dafny, http};

const REQUESTS: http::Limits = http::Limits::DEFAULT;

#[derive(clap::Args)]
#[command(next_help_heading = "Limits on programs")]
pub(super) struct ProgramLimits {
    /// The size of a program's files together
    #[arg(long, value_name = "BYTES", default_value_t = usual().source_bytes)]
    max_source_bytes: usize,
    /// Files in a program
    #[arg(long, value_name = "COUNT", default_value_t = usual().files)]
    max_files: usize,
    /// How deep brackets may nest
    #[arg(long, value_name = "DEPTH", default_value_t = usual().nesting)]
    max_nesting: usize,
    /// Members, and so candidates, that one check may name
    #[arg(long, value_name = "COUNT", default_value_t = usual().members)]
    max_members: usize,
    /// Z3's resource units for a batch of assertions; 0 is no limit
    #[arg(long, value_name = "UNITS", default_value_t = usual().resources)]
    max_resources: u32,
    /// The time for a batch of assertions; 0 is no limit
    #[arg(long, value_name = "SECONDS", default_value_t = usual().batch_seconds)]
    max_batch_seconds: u32,
    /// The time for a whole check
    #[arg(long, value_name = "SECONDS", default_value_t = usual().deadline.as_secs() as u32)]
    max_check_seconds: u32,
    /// The memory of one Dafny and its solvers
    #[arg(long, value_name = "BYTES", default_value_t = usual().memory_bytes)]
    max_memory_bytes: usize,
    /// The processes of one Dafny
    #[arg(long, value_name = "COUNT", default_value_t = usual().processes)]
    max_processes: usize,
    /// What Dafny may print for one check
    #[arg(long, value_name = "BYTES", default_value_t = usual().output_bytes)]
    max_output_bytes: usize,
    /// Checks after which a worker is replaced
    #[arg(long, value_name = "COUNT", default_value_t = usual().worker_queries)]
    worker_checks: usize,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Limits on requests")]
pub(super) struct RequestLimits {
    /// The size of a request
    #[arg(long, value_name = "BYTES", default_value_t = REQUESTS.body_bytes)]
    max_body_bytes: usize,
    /// Checks a minute from one browser
    #[arg(long, value_name = "COUNT", default_value_t = REQUESTS.checks_per_client)]
    checks_per_client: u32,
    /// Checks a minute from one address
    #[arg(long, value_name = "COUNT", default_value_t = REQUESTS.checks_per_address)]
    checks_per_address: u32,
    /// New browsers a minute from one address
    #[arg(long, value_name = "COUNT", default_value_t = REQUESTS.tokens_per_address)]
    tokens_per_address: u32,
    /// Checks running or waiting
    #[arg(long, value_name = "COUNT", default_value_t = REQUESTS.queue)]
    queue: usize,
    /// Checks running or waiting from one address
    #[arg(long, value_name = "COUNT", default_value_t = REQUESTS.queue_per_address)]
    queue_per_address: usize,
    /// Checks running or waiting from one browser
    #[arg(long, value_name = "COUNT", default_value_t = REQUESTS.queue_per_client)]
    queue_per_client: usize,
    /// How long a check may wait for a worker
    #[arg(long, value_name = "SECONDS", default_value_t = REQUESTS.queue_seconds)]
    queue_seconds: u64,
    /// Prompts a minute from one browser
    #[arg(long, value_name = "COUNT", default_value_t = REQUESTS.prompts_per_client)]
    prompts_per_client: u32,
    /// Prompts a minute from one address
    #[arg(long, value_name = "COUNT", default_value_t = REQUESTS.prompts_per_address)]
    prompts_per_address: u32,
    /// Replies to one prompt
    #[arg(long, value_name = "COUNT", default_value_t = REQUESTS.samples)]
    max_samples: usize,
    /// The size of a prompt
    #[arg(long, value_name = "BYTES", default_value_t = REQUESTS.prompt_bytes)]
    max_prompt_bytes: usize,
    /// The model's tokens for one day, prompts and replies together
    #[arg(long, value_name = "TOKENS", default_value_t = REQUESTS.daily_tokens)]
    daily_tokens: u64,
}

fn usual() -> dafny::Limits {
    dafny::Limits::default()
}

impl From<ProgramLimits> for dafny::Limits {
    fn from(flags: ProgramLimits) -> Self {
        Self {
            source_bytes: flags.max_source_bytes,
            files: flags.max_files,
            nesting: flags.max_nesting,
            members: flags.max_members,
            resources: flags.max_resources,
            batch_seconds: flags.max_batch_seconds,
            deadline: Duration::from_secs(flags.max_check_seconds.into()),
            memory_bytes: flags.max_memory_bytes,
            processes: flags.max_processes,
            output_bytes: flags.max_output_bytes,
            worker_queries: flags.worker_checks,
        }
    }
}

impl From<RequestLimits> for http::Limits {
    fn from(flags: RequestLimits) -> Self {
        Self {
            body_bytes: flags.max_body_bytes,
            checks_per_client: flags.checks_per_client,
            checks_per_address: flags.checks_per_address,
            tokens_per_address: flags.tokens_per_address,
            queue: flags.queue,
            queue_per_address: flags.queue_per_address,
            queue_per_client: flags.queue_per_client,
            queue_seconds: flags.queue_seconds,
            prompts_per_client: flags.prompts_per_client,
            prompts_per_address: flags.prompts_per_address,
            samples: flags.max_samples,
            prompt_bytes: flags.max_prompt_bytes,
            daily_tokens: flags.daily_tokens,
        }
    }
}
