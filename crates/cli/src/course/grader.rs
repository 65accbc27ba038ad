//! The Dafny that grades, and what must hold of it for a grade to repeat.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::thread::available_parallelism;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use laurel_course::Exercise;
use laurel_proxy::dafny::{Checker, Config, Limits, Trust, sandbox_available};
use laurel_terminal::installation;

/// For one check of one submission. Each proof has its own, much lower, limit.
const DEADLINE: Duration = Duration::from_secs(600);

#[derive(clap::Args)]
pub(crate) struct GraderArguments {
    /// The Dafny to run, if not LAUREL_DAFNY or the one that is installed
    #[arg(long, value_name = "PATH")]
    dafny: Option<PathBuf>,
    /// Run Dafny without a sandbox, as inside a container that is one already
    #[arg(long)]
    no_sandbox: bool,
}

/// How much of the machine grading takes.
#[derive(Clone, Copy, Default)]
pub(crate) struct Share {
    /// How many checks run at once, if not one on each core.
    pub(crate) jobs: Option<NonZeroUsize>,
    /// For one Dafny with its solvers, if not the usual limit.
    pub(crate) memory_bytes: Option<usize>,
}

impl GraderArguments {
    pub(crate) async fn checker(&self, exercises: &[Exercise], share: Share) -> Result<Checker> {
        if !self.no_sandbox {
            sandbox_available().map_err(|reason| {
                anyhow!("submissions are checked in a sandbox, and there is none: {reason}. To do without, add --no-sandbox")
            })?;
        }
        let mut limits = Limits { deadline: DEADLINE, members: 10_000, ..Limits::default() };
        limits.memory_bytes = share.memory_bytes.unwrap_or(limits.memory_bytes);
        for budget in exercises.iter().map(|exercise| exercise.settings.budget) {
            limits.resources = limits.resources.max(budget.resources.unwrap_or_default());
            limits.batch_seconds = limits.batch_seconds.max(budget.seconds.unwrap_or_default());
        }
        let config = Config {
            trust: Trust::Untrusted { sandbox: !self.no_sandbox },
            workers: share.jobs.or(available_parallelism().ok()).map_or(1, usize::from),
            limits,
            ..Config::untrusted()
        };
        Ok(Checker::new(installation::find(self.dafny.clone()).await?, config)?)
    }
}

/// The one of the `checkers` that grades the exercise as any other grader would.
pub(super) fn checker_for<'a>(exercise: &Exercise, checkers: &'a [Checker]) -> Result<&'a Checker> {
    let checker = match exercise.settings.dafny {
        None => &checkers[0],
        Some(wanted) => checkers.iter().find(|checker| checker.version() == wanted).with_context(|| {
            format!("the course is graded with Dafny {wanted}, and this is {}; name that one with --dafny, or change `dafny` in course.toml", checkers[0].version())
        })?,
    };
    let (limits, budget) = (&checker.config().limits, exercise.settings.budget);
    let fits = |wanted: Option<u32>, most| most == 0 || wanted <= Some(most);
    ensure!(
        fits(budget.resources, limits.resources) && fits(budget.seconds, limits.batch_seconds),
        "{} gives a proof more than this server does, so the page and the grader could disagree; raise --max-resources or --max-batch-seconds",
        exercise.starter.name
    );
    Ok(checker)
}
