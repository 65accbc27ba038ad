//! What a [`Checker`](super::Checker) is allowed to do, and with how much of the machine.

use std::path::PathBuf;
use std::time::Duration;

const MIB: usize = 1 << 20;

#[derive(Clone, Debug)]
pub struct Config {
    pub trust: Trust,
    /// How many queries run at once, and so how many language servers there may be.
    pub workers: usize,
    /// The size of the cache of reports. With 0, nothing is remembered.
    pub cache_bytes: usize,
    pub backend: Backend,
    pub limits: Limits,
}

#[derive(Clone, Debug)]
pub enum Trust {
    /// The programs are the user's own.
    Trusted {
        /// Further flags for Dafny, as they would follow `dafny verify`.
        flags: Vec<String>,
        /// A `dfyconfig.toml` whose options apply. The files still come from each query.
        project: Option<PathBuf>,
    },
    /// The programs are anyone's, and must be admitted before Dafny sees them.
    Untrusted {
        /// Whether to run Dafny under bubblewrap; see [`sandbox_available`](super::sandbox_available).
        sandbox: bool,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Backend {
    /// Language servers where this Dafny has a usable one, and otherwise as `Cold`.
    #[default]
    Automatic,
    /// A new Dafny process for each query.
    Cold,
}

#[derive(Clone, Debug)]
pub struct Limits {
    /// The size of all the files of a query together.
    pub source_bytes: usize,
    pub files: usize,
    /// How deep brackets of any kind may nest.
    pub nesting: usize,
    /// How many members a query may name.
    pub members: usize,
    /// The most Z3 resource units for a batch of assertions, and the figure for a query that names
    /// none. 0 is no limit.
    pub resources: u32,
    /// The same for the seconds that a batch may take.
    pub batch_seconds: u32,
    /// The wall time of a whole query, from when it gets a worker.
    pub deadline: Duration,
    /// The resident memory of one Dafny and its solvers together. Enforced on Linux.
    pub memory_bytes: usize,
    /// The processes of one Dafny, itself and its solvers included. Enforced on Linux.
    pub processes: usize,
    /// What Dafny may print for one query, or a language server send in one message.
    pub output_bytes: usize,
    /// A language server is replaced after this many queries, or at half of `memory_bytes`.
    pub worker_queries: usize,
}

impl Config {
    /// For the command line: one worker with all the cores, and limits that only catch accidents.
    pub fn trusted() -> Self {
        Self {
            trust: Trust::Trusted { flags: Vec::new(), project: None },
            workers: 1,
            cache_bytes: 64 * MIB,
            backend: Backend::Automatic,
            limits: Limits::trusted(),
        }
    }

    /// For a server: a sandboxed worker for each core, within reason.
    pub fn untrusted() -> Self {
        Self {
            trust: Trust::Untrusted { sandbox: true },
            workers: cores().clamp(2, 8),
            limits: Limits::default(),
            ..Self::trusted()
        }
    }

    /// How many solvers one Dafny may run at a time.
    pub(super) fn cores_per_worker(&self) -> usize {
        (cores() / self.workers.max(1)).clamp(1, 8)
    }
}

impl Default for Limits {
    /// The limits for untrusted programs.
    fn default() -> Self {
        Self {
            source_bytes: 2 * MIB,
            files: 200,
            nesting: 128,
            members: 512,
            resources: 100_000_000,
            batch_seconds: 30,
            deadline: Duration::from_secs(120),
            memory_bytes: 2048 * MIB,
            processes: 32,
            output_bytes: 8 * MIB,
            worker_queries: 1000,
        }
    }
}

impl Limits {
    pub fn trusted() -> Self {
        Self {
            source_bytes: 32 * MIB,
            files: 5000,
            nesting: 256,
            members: 100_000,
            resources: 0,
            batch_seconds: 0,
            deadline: Duration::from_secs(3600),
            memory_bytes: usize::MAX,
            processes: usize::MAX,
            output_bytes: 256 * MIB,
            ..Self::default()
        }
    }
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}
