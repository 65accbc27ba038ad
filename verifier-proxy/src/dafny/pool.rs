//! The language servers, and the choice between them and a cold run.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use laurel_api::Conversion;
use laurel_core::verify::{Query, Report, VerifierError};
use tokio::sync::{OnceCell, Semaphore};
use tokio::time::Instant;

use super::audience::Audience;
use super::config::{Backend, Config, Trust};
use super::job::{Job, unavailable};
use super::launch::Launcher;
use super::sandbox::Sandbox;
use super::settings::Settings;
use super::stats::Stats;
use super::worker::{Answer, StartError, Worker};
use super::{cold, convert, exercise, footprint};
use crate::install::Installation;
use crate::sync::lock;

/// A server that cannot change its budget is kept for the next query that has the same one. This is
/// how many idle servers may wait in that way.
const SPARE: usize = 4;

pub(super) struct Pool {
    installation: Installation,
    pub(super) config: Config,
    pub(super) settings: Settings,
    pub(super) stats: Mutex<Stats>,
    launcher: OnceCell<Launcher>,
    /// One permit for each query that may run, warm or cold.
    slots: Semaphore,
    /// The most recently used is last and is taken first, being the best compiled.
    idle: Mutex<Vec<Worker>>,
    use_servers: AtomicBool,
    /// Whether a server that goes is replaced at once, or only when it is next needed.
    keep_full: AtomicBool,
}

impl Pool {
    pub(super) fn new(installation: Installation, config: Config) -> Result<Self, VerifierError> {
        let settings = Settings::new(installation.version, &config)?;
        let use_servers = config.backend == Backend::Automatic && settings.suits_a_server();
        Ok(Self {
            settings,
            stats: Mutex::default(),
            launcher: OnceCell::new(),
            slots: Semaphore::new(config.workers),
            idle: Mutex::default(),
            use_servers: use_servers.into(),
            keep_full: false.into(),
            installation,
            config,
        })
    }

    /// `None` if the query was abandoned.
    pub(super) async fn check(
        self: &Arc<Self>,
        query: &Query,
        audience: &Audience,
    ) -> Result<Option<Report>, VerifierError> {
        let launcher = self.launcher().await?;
        let limits = &self.config.limits;
        let settings = &self.settings.for_query(limits, query)?.with_solver(launcher.z3());
        let _slot = tokio::select! {
            slot = self.slots.acquire() => slot,
            () = audience.gone() => return Ok(None),
        };
        // A language server takes no seed, and keeps no log of what its solver spends.
        let worker = match query.budget.seed {
            None => self.take_worker(launcher, settings).await,
            Some(_) => None,
        };
        let deadline = Instant::now() + limits.deadline;
        let job = Job { query, settings, limits, deadline, audience };
        if let Some(mut worker) = worker {
            lock(&self.stats).warm_runs += 1;
            let answer = worker.check(&job).await;
            self.put_back(worker, &answer);
            match answer {
                Answer::Finished(report) => return Ok(Some(report)),
                Answer::Stopped(result) => return result.map(Some),
                Answer::Abandoned => return Ok(None),
                Answer::Failed(error) => tracing::debug!(%error, "running the query cold"),
            }
        }
        lock(&self.stats).cold_runs += 1;
        tokio::select! {
            result = cold::check(launcher, &job) => result.map(Some),
            () = audience.gone() => Ok(None),
        }
    }

    pub(super) async fn convert(
        &self,
        query: &Query,
        into: Conversion,
    ) -> Result<String, VerifierError> {
        let (launcher, limits) = (self.launcher().await?, &self.config.limits);
        let settings = self.settings.for_query(limits, query)?.with_solver(launcher.z3());
        let _slot = self.slots.acquire().await;
        convert::convert(launcher, &settings, limits, &query.files, into).await
    }

    /// Starts and exercises servers until there is one for each slot.
    pub(super) async fn fill(&self) -> Result<(), VerifierError> {
        self.keep_full.store(true, Ordering::Relaxed);
        let launcher = self.launcher().await?;
        let (query, limits) = (exercise::query(), &self.config.limits);
        let settings = &self.settings.for_query(limits, &query)?.with_solver(launcher.z3());
        loop {
            let _slot = self.slots.acquire().await;
            let started = self.start_worker(launcher, settings, self.config.workers as u64).await;
            let Some(mut worker) = started else { return Ok(()) };
            let (audience, _seat) = &Audience::new();
            let deadline = Instant::now() + limits.deadline;
            let job = Job { query: &query, settings, limits, deadline, audience };
            let answer = worker.check(&job).await;
            if !self.keep(worker, &answer) {
                // Another server would fare no better. A cold run names the cause, if one lasts.
                return cold::check(launcher, &job).await.map(drop);
            }
        }
    }

    async fn launcher(&self) -> Result<&Launcher, VerifierError> {
        let limits = &self.config.limits;
        let prepare = async || {
            if !matches!(self.config.trust, Trust::Untrusted { sandbox: true }) {
                return Ok(Launcher::new(self.installation.clone(), None, limits));
            }
            let seen = footprint::observe(&self.installation, &self.settings).await;
            let footprint = seen.map_err(unavailable)?;
            let sandbox = Sandbox::new(footprint.paths).map_err(unavailable)?;
            Ok(Launcher::new(footprint.installation, Some(sandbox), limits))
        };
        self.launcher.get_or_try_init(prepare).await
    }

    async fn take_worker(&self, launcher: &Launcher, settings: &Settings) -> Option<Worker> {
        while let Some(mut worker) = self.take_idle(settings) {
            if worker.is_alive() {
                return Some(worker);
            }
            let mut stats = lock(&self.stats);
            stats.workers -= 1;
            stats.workers_lost += 1;
        }
        self.start_worker(launcher, settings, u64::MAX).await
    }

    /// An idle server that suits `settings`. If there is none, makes room for one.
    fn take_idle(&self, settings: &Settings) -> Option<Worker> {
        let mut idle = lock(&self.idle);
        if let Some(index) = idle.iter().rposition(|worker| worker.suits(settings)) {
            return Some(idle.remove(index));
        }
        if idle.len() >= SPARE {
            idle.remove(0);
            let mut stats = lock(&self.stats);
            stats.workers -= 1;
            stats.workers_recycled += 1;
        }
        None
    }

    /// `None` if there are `most` servers already, or none can be had.
    async fn start_worker(
        &self,
        launcher: &Launcher,
        settings: &Settings,
        most: u64,
    ) -> Option<Worker> {
        {
            let mut stats = lock(&self.stats);
            if stats.workers >= most || !self.use_servers.load(Ordering::Relaxed) {
                return None;
            }
            stats.workers += 1;
            stats.workers_started += 1;
        }
        match Worker::start(launcher, settings, &self.config.limits).await {
            Ok(worker) => return Some(worker),
            Err(StartError::Unsupported) => {
                tracing::info!("Dafny's language server does not start; every check runs cold");
                self.use_servers.store(false, Ordering::Relaxed);
            }
            Err(StartError::Failed(error)) => tracing::warn!(%error, "a worker did not start"),
        }
        let mut stats = lock(&self.stats);
        stats.workers -= 1;
        stats.workers_lost += 1;
        None
    }

    fn put_back(self: &Arc<Self>, worker: Worker, answer: &Answer) {
        if !self.keep(worker, answer) && self.keep_full.load(Ordering::Relaxed) {
            let pool = Arc::clone(self);
            tokio::spawn(async move { pool.fill().await });
        }
    }

    /// Returns a server to the idle ones if it is fit for more, and otherwise ends it.
    fn keep(&self, mut worker: Worker, answer: &Answer) -> bool {
        if worker.tidy(&self.config.limits) {
            lock(&self.idle).push(worker);
            return true;
        }
        let mut stats = lock(&self.stats);
        stats.workers -= 1;
        match answer {
            Answer::Failed(_) => stats.workers_lost += 1,
            _ => stats.workers_recycled += 1,
        }
        false
    }
}
