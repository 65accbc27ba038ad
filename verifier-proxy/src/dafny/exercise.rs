//! A small program that takes Dafny through the code that most queries need.

use std::path::Path;
use std::time::Duration;

use laurel_core::source::SourceFile;
use laurel_core::verify::{Budget, Options, Priority, Query, Scope};
use tokio::time::Instant;

use super::audience::Audience;
use super::config::{Config, Limits};
use super::job::Job;
use super::launch::Launcher;
use super::settings::Settings;
use super::worker::Worker;
use super::{cold, jit};
use crate::install::Installation;

/// Recording takes a few seconds, and is not worth a long wait.
const RECORDING_PATIENCE: Duration = Duration::from_secs(60);

pub(super) fn query() -> Query {
    Query {
        files: vec![SourceFile::new("exercise.dfy", include_str!("exercise.dfy"))],
        scope: Scope::Everything,
        options: Options::default(),
        budget: Budget::default(),
        priority: Priority::default(),
    }
}

/// Lets a Dafny that Laurel installed start faster from now on. Only the first call takes any time.
pub async fn record_jit_profiles(installation: &Installation) {
    let limits = &Limits { deadline: RECORDING_PATIENCE, ..Limits::trusted() };
    let Ok(settings) = Settings::new(installation.version, &Config::trusted()) else { return };
    let settings = &settings.with_solver(installation.z3.as_deref());
    let record = async |folder: &Path| {
        let launcher = &Launcher::new(installation.clone(), None, limits).recording_into(folder);
        let (audience, _seat) = &Audience::new();
        let deadline = Instant::now() + limits.deadline;
        let job = &Job { query: &query(), settings, limits, deadline, audience };
        let on_a_server = async {
            if let Ok(mut worker) = Worker::start(launcher, settings, limits).await {
                worker.check(job).await;
                worker.retire().await;
            }
        };
        let (_report, ()) = tokio::join!(cold::check(launcher, job), on_a_server);
    };
    jit::record_once(installation, record).await;
}
