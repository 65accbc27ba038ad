//! Waiting for a worker, in the order that the [`Schedule`] sets.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use laurel_core::verify::Priority;
use tokio::sync::oneshot;

use super::clients::Client;
use super::limits::Limits;
use super::refusal::Refusal;
use super::schedule::{Full, Schedule, Ticket};
use crate::sync::lock;

pub(super) struct Queue {
    state: Arc<Mutex<State>>,
    patience: Duration,
}

struct State {
    schedule: Schedule,
    wakers: HashMap<Ticket, oneshot::Sender<()>>,
    closed: bool,
}

/// A place in the queue, and then the use of a worker. Dropping it gives up either.
pub(super) struct Turn {
    state: Arc<Mutex<State>>,
    ticket: Ticket,
}

impl Queue {
    pub(super) fn new(workers: usize, limits: Limits) -> Self {
        let schedule = Schedule::new(workers, limits);
        let state = State { schedule, wakers: HashMap::new(), closed: false };
        let patience = Duration::from_secs(limits.queue_seconds);
        Self { state: Arc::new(Mutex::new(state)), patience }
    }

    pub(super) async fn turn(&self, client: Client, priority: Priority) -> Result<Turn, Refusal> {
        let (waker, woken) = oneshot::channel();
        let ticket = lock(&self.state).join(client, priority, waker)?;
        let turn = Turn { state: Arc::clone(&self.state), ticket };
        match tokio::time::timeout(self.patience, woken).await {
            Ok(Ok(())) => Ok(turn),
            Ok(Err(_)) => Err(shutting_down()),
            Err(_) => Err(Refusal::unavailable(format!(
                "The server is busy: no Dafny came free in {} seconds. Try again shortly.",
                self.patience.as_secs()
            ))),
        }
    }

    /// From 1, if the client has a check that waits.
    pub(super) fn place(&self, client: Client) -> Option<usize> {
        lock(&self.state).schedule.place(client, Instant::now())
    }

    /// How many checks are running, and how many are waiting.
    pub(super) fn load(&self) -> (usize, usize) {
        let schedule = &lock(&self.state).schedule;
        (schedule.running(), schedule.waiting())
    }

    /// Turns away everyone who waits or comes later.
    pub(super) fn close(&self) {
        let mut state = lock(&self.state);
        state.closed = true;
        state.wakers.clear();
    }
}

impl State {
    fn join(
        &mut self,
        client: Client,
        priority: Priority,
        waker: oneshot::Sender<()>,
    ) -> Result<Ticket, Refusal> {
        if self.closed {
            return Err(shutting_down());
        }
        let ticket =
            self.schedule.join(client, priority, Instant::now()).map_err(|full| match full {
                Full::Client => Refusal::too_many("You have too many checks under way at once."),
                Full::Address => {
                    Refusal::too_many("Too many checks from your network are waiting.")
                }
                Full::Queue => {
                    Refusal::unavailable("The server's queue is full. Try again shortly.")
                }
            })?;
        self.wakers.insert(ticket, waker);
        self.wake();
        Ok(ticket)
    }

    fn wake(&mut self) {
        while let Some(ticket) = self.schedule.start_next(Instant::now()) {
            if let Some(waker) = self.wakers.remove(&ticket) {
                // If the waiter has just gone, its `Turn` is about to free the worker.
                let _ = waker.send(());
            }
        }
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        let mut state = lock(&self.state);
        state.wakers.remove(&self.ticket);
        state.schedule.leave(self.ticket, Instant::now());
        state.wake();
    }
}

fn shutting_down() -> Refusal {
    Refusal::unavailable("The server is shutting down.")
}

#[cfg(test)]
mod tests {
    use std::pin::pin;

    use futures_util::FutureExt;

    use super::*;

    const CLIENT: Client =
        Client { address: std::net::IpAddr::V4(std::net::Ipv4Addr::LOCALHOST), token: None };

    #[tokio::test]
    async fn a_worker_passes_over_those_who_left_to_one_who_waits() {
        let queue = Queue::new(1, Limits::default());
        let first = queue.turn(CLIENT, Priority::Search).await.unwrap();
        assert!(queue.turn(CLIENT, Priority::Interactive).now_or_never().is_none());
        let mut patient = pin!(queue.turn(CLIENT, Priority::Search));
        assert!(patient.as_mut().now_or_never().is_none());
        assert_eq!(queue.load(), (1, 1));
        drop(first);
        drop(patient.await.unwrap());
        assert_eq!(queue.load(), (0, 0));
    }

    #[tokio::test]
    async fn closing_or_a_long_wait_turns_a_waiter_away() {
        let queue = Queue::new(1, Limits { queue_seconds: 0, ..Limits::default() });
        let _running = queue.turn(CLIENT, Priority::Search).await.unwrap();
        let late = queue.turn(CLIENT, Priority::Search).await.err().unwrap();
        assert!(late.message.contains("busy"));
        queue.close();
        let closed = queue.turn(CLIENT, Priority::Search).await.err().unwrap();
        assert!(closed.message.contains("shutting down"));
    }
}
