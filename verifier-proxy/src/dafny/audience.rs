//! Those who wait for one run.

use laurel_core::verify::{MemberVerdict, Report, VerifierError};
use tokio::sync::watch;

/// The run's side. The run goes on for as long as anyone holds a [`Seat`].
pub(super) struct Audience(watch::Sender<Progress>);

pub(super) struct Seat(watch::Receiver<Progress>);

#[derive(Default)]
struct Progress {
    verdicts: Vec<MemberVerdict>,
    outcome: Option<Result<Report, VerifierError>>,
}

impl Audience {
    pub(super) fn new() -> (Self, Seat) {
        let (sender, receiver) = watch::channel(Progress::default());
        (Self(sender), Seat(receiver))
    }

    /// Passes a verdict on, but only once: a query whose worker fails is run again.
    pub(super) fn tell(&self, verdict: MemberVerdict) {
        self.0.send_modify(|progress| {
            if progress.verdicts.iter().all(|known| known.location != verdict.location) {
                progress.verdicts.push(verdict);
            }
        });
    }

    pub(super) fn conclude(self, outcome: Result<Report, VerifierError>) {
        self.0.send_modify(|progress| progress.outcome = Some(outcome));
    }

    /// Waits until nobody is left.
    pub(super) async fn gone(&self) {
        self.0.closed().await;
    }
}

impl Seat {
    /// Passes on every verdict, those from before this call too, and returns the outcome.
    pub(super) async fn follow(
        &self,
        mut on_verdict: impl FnMut(&MemberVerdict),
    ) -> Result<Report, VerifierError> {
        let mut progress = self.0.clone();
        let mut passed = 0;
        loop {
            let (verdicts, outcome) = {
                let now = progress.borrow_and_update();
                (now.verdicts[passed..].to_vec(), now.outcome.clone())
            };
            passed += verdicts.len();
            verdicts.iter().for_each(&mut on_verdict);
            if let Some(outcome) = outcome {
                return outcome;
            }
            let lost = |_| VerifierError::Crashed("The check ended with no result.".to_owned());
            progress.changed().await.map_err(lost)?;
        }
    }
}
