//! The Dafny that grades, and what must hold of it for a grade to repeat.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use laurel_core::verify::{Query, Scope};
use laurel_course::Course;
use laurel_proxy::dafny::{Checker, Config, Limits, Trust, sandbox_available};

use super::Material;
use crate::installation;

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

impl GraderArguments {
    pub(crate) async fn checker(&self, course: &Course) -> Result<Checker> {
        if !self.no_sandbox {
            sandbox_available().map_err(|reason| {
                anyhow!("submissions are checked in a sandbox, and there is none: {reason}. To do without, add --no-sandbox")
            })?;
        }
        let mut limits = Limits { deadline: DEADLINE, members: 10_000, ..Limits::default() };
        for budget in course.exercises.iter().map(|it| it.settings.budget) {
            limits.resources = limits.resources.max(budget.resources.unwrap_or_default());
            limits.batch_seconds = limits.batch_seconds.max(budget.seconds.unwrap_or_default());
        }
        let trust = Trust::Untrusted { sandbox: !self.no_sandbox };
        let installation = installation::find(self.dafny.clone()).await?;
        Ok(Checker::new(installation, Config { trust, limits, ..Config::untrusted() })?)
    }
}

impl Material {
    /// The course with its tasks, once one of the `checkers` is found able to grade it.
    pub(crate) async fn finish(self, checkers: &[Checker]) -> Result<Course> {
        let Self { mut course, entries } = self;
        for (exercise, entry) in course.exercises.iter_mut().zip(entries) {
            let (name, settings) = (exercise.starter.name.clone(), exercise.settings.clone());
            let checker = match settings.dafny {
                None => &checkers[0],
                Some(wanted) => checkers.iter().find(|it| it.version() == wanted).with_context(|| {
                    format!("the course is graded with Dafny {wanted}, and this is {}; name that one with --dafny, or change `dafny` in course.toml", checkers[0].version())
                })?,
            };
            let (limits, budget) = (&checker.config().limits, settings.budget);
            let fits = |wanted: Option<u32>, most| most == 0 || wanted <= Some(most);
            ensure!(
                fits(budget.resources, limits.resources)
                    && fits(budget.seconds, limits.batch_seconds),
                "{name} gives a proof more than this server does, so the page and the grader could disagree; raise --max-resources or --max-batch-seconds"
            );
            let files = exercise.files_with(&exercise.starter.text);
            let query = Query {
                files,
                scope: Scope::Resolve,
                options: settings.options,
                budget,
                priority: Default::default(),
            };
            checker.admit(&query).with_context(|| format!("{name} cannot be a starter"))?;
            if entry.points.is_none() {
                exercise
                    .find_tasks(checker)
                    .await
                    .with_context(|| format!("cannot check {name}"))?;
            }
            for (task, hints) in entry.hints.into_iter().flatten() {
                let found = exercise.tasks.iter_mut().find(|it| it.name == task);
                found
                    .with_context(|| {
                        format!("{name} has hints for {task}, which is none of its tasks")
                    })?
                    .hints = hints;
            }
        }
        Ok(course)
    }
}
