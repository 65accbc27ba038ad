//! Time, as a front end lends it.

use std::pin::pin;
use std::time::Duration;

use futures_util::future::{Either, select};

/// A moment is the time since the job began.
pub trait Clock {
    fn now(&self) -> Duration;

    fn sleep_until(&self, moment: Duration) -> impl Future<Output = ()>;
}

/// Gives up on `work` at `end`, if there is one. Work is not started once that has passed.
pub fn until<T>(
    clock: &impl Clock,
    end: Option<Duration>,
    work: impl Future<Output = T>,
) -> impl Future<Output = Option<T>> {
    // An `async fn` would keep room for `work` at each move, so every nested limit would triple it.
    let work = Box::pin(work);
    async move {
        match end {
            None => Some(work.await),
            Some(end) if end <= clock.now() => None,
            Some(end) => unless(work, clock.sleep_until(end)).await,
        }
    }
}

/// The result of `work`, unless `stop` comes first.
pub(crate) async fn unless<T>(
    work: impl Future<Output = T>,
    stop: impl Future<Output = ()>,
) -> Option<T> {
    match select(pin!(work), pin!(stop)).await {
        Either::Left((result, _)) => Some(result),
        Either::Right(_) => None,
    }
}
