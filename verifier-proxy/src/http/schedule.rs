//! Whose check runs next: fair queueing by the Dafny time that each client has had.
//!
//! Every client has an account of the time that its checks held a worker, and the waiting check
//! whose client has had least goes first. A clock advances at the rate of an equal share, and a
//! client who was away starts from the clock, so absence earns no credit and a check that waits is
//! sooner or later ahead of every newcomer.
//!
//! An interactive check is ranked as if its client had had [`HEAD_START`] less. It is charged like
//! any other, so calling a whole search interactive gains that much once, not a larger share.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use laurel_core::verify::Priority;

use super::clients::Client;
use super::limits::Limits;

const HEAD_START: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Ticket(u64);

/// Which bound of the queue has been reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Full {
    Client,
    Address,
    Queue,
}

pub(super) struct Schedule {
    workers: usize,
    limits: Limits,
    /// In order of arrival.
    checks: Vec<Check>,
    served: HashMap<Client, Duration>,
    clock: Duration,
    tickets: u64,
}

struct Check {
    ticket: Ticket,
    client: Client,
    priority: Priority,
    started: Option<Instant>,
}

impl Schedule {
    pub(super) fn new(workers: usize, limits: Limits) -> Self {
        let (checks, served) = Default::default();
        Self { workers, limits, checks, served, clock: Duration::ZERO, tickets: 0 }
    }

    pub(super) fn running(&self) -> usize {
        self.checks.len() - self.waiting()
    }

    pub(super) fn waiting(&self) -> usize {
        self.count(|check| check.started.is_none())
    }

    pub(super) fn join(&mut self, client: Client, priority: Priority) -> Result<Ticket, Full> {
        let own = self.count(|check| check.client == client);
        if client.token.is_some() && own >= self.limits.queue_per_client {
            return Err(Full::Client);
        }
        if self.count(|c| c.client.address == client.address) >= self.limits.queue_per_address {
            return Err(Full::Address);
        }
        if self.checks.len() >= self.limits.queue {
            return Err(Full::Queue);
        }
        // An account outlives its checks only while it is ahead of the clock.
        self.served.entry(client).or_insert(self.clock);
        self.tickets += 1;
        let ticket = Ticket(self.tickets);
        self.checks.push(Check { ticket, client, priority, started: None });
        Ok(ticket)
    }

    /// Starts the check whose turn it is, if a worker is free.
    pub(super) fn start_next(&mut self, now: Instant) -> Option<Ticket> {
        let running: Vec<&Check> = self.checks.iter().filter(|c| c.started.is_some()).collect();
        if running.len() >= self.workers {
            return None;
        }
        let waiting = self.checks.iter().enumerate().filter(|(_, check)| check.started.is_none());
        let (index, _) = waiting
            .filter_map(|(index, check)| Some((index, self.rank(check, &running, now)?)))
            .min_by_key(|&(_, rank)| rank)?;
        self.checks[index].started = Some(now);
        Some(self.checks[index].ticket)
    }

    /// Takes out a check that has ended or was given up, and charges its client.
    pub(super) fn leave(&mut self, ticket: Ticket, now: Instant) {
        let Some(index) = self.checks.iter().position(|c| c.ticket == ticket) else { return };
        let sharing = self.present().len() as u32;
        let check = self.checks.remove(index);
        let cost = check.started.map_or(Duration::ZERO, |started| now - started);
        let contended = self.waiting() > 0;
        if let Some(served) = self.served.get_mut(&check.client) {
            *served += cost;
            self.clock += cost / sharing;
            // Time that nobody else wanted is not held against anyone.
            if check.started.is_some() && !contended {
                self.clock = self.clock.max(*served);
            }
            *served = self.clock.saturating_sub(HEAD_START).max(*served);
        }
        let present = self.present();
        self.served.retain(|client, served| *served > self.clock || present.contains(client));
    }

    /// Lower goes first. `None` holds back a search that would give one client every worker.
    fn rank(&self, check: &Check, running: &[&Check], now: Instant) -> Option<Duration> {
        let own = || running.iter().filter(|other| other.client == check.client);
        let under_way: Duration = own().filter_map(|other| Some(now - other.started?)).sum();
        let served = self.served[&check.client] + under_way;
        match check.priority {
            Priority::Interactive => Some(served),
            Priority::Search => {
                let searches = own().filter(|other| other.priority == Priority::Search).count();
                (searches == 0 || searches + 1 < self.workers).then_some(served + HEAD_START)
            }
        }
    }

    fn present(&self) -> HashSet<Client> {
        self.checks.iter().map(|check| check.client).collect()
    }

    fn count(&self, wanted: impl Fn(&Check) -> bool) -> usize {
        self.checks.iter().filter(|check| wanted(check)).count()
    }
}

#[cfg(test)]
mod tests {
    use std::net::IpAddr;

    use Priority::{Interactive, Search};

    use super::*;

    const SECOND: Duration = Duration::from_secs(1);

    fn student(token: u64) -> Client {
        Client { address: IpAddr::from([10, 0, 0, 1]), token: Some(token) }
    }

    /// Runs one worker for `span`. Each user is a priority, the cost of each check and how many are
    /// kept in the queue at once. Returns the time that each had.
    fn shares(users: &[(Priority, Duration, usize)], span: Duration) -> Vec<Duration> {
        let mut schedule = Schedule::new(1, Limits::default());
        let mut owners = HashMap::new();
        for (user, &(priority, _, at_once)) in users.iter().enumerate() {
            for _ in 0..at_once {
                owners.insert(schedule.join(student(user as u64), priority).unwrap(), user);
            }
        }
        let mut had = vec![Duration::ZERO; users.len()];
        let (start, mut elapsed) = (Instant::now(), Duration::ZERO);
        while elapsed < span {
            let ticket = schedule.start_next(start + elapsed).unwrap();
            let user = owners[&ticket];
            let (priority, cost, _) = users[user];
            elapsed += cost;
            had[user] += cost;
            schedule.leave(ticket, start + elapsed);
            owners.insert(schedule.join(student(user as u64), priority).unwrap(), user);
        }
        had
    }

    #[test]
    fn neither_long_checks_nor_many_at_once_buy_a_larger_share() {
        let small = SECOND / 10;
        let users = [(Search, small, 1), (Search, 10 * SECOND, 1), (Search, small, 8)];
        for share in shares(&users, 900 * SECOND) {
            assert!(share.abs_diff(300 * SECOND) <= 15 * SECOND, "{share:?}");
        }
    }

    #[test]
    fn calling_a_search_interactive_gains_only_the_head_start() {
        for span in [60 * SECOND, 6000 * SECOND] {
            let had = shares(&[(Interactive, SECOND, 8), (Search, SECOND, 1)], span);
            assert!(had[0] <= span / 2 + HEAD_START, "{had:?}");
        }
    }

    #[test]
    fn an_interactive_check_goes_ahead_of_searches_that_came_first() {
        let mut schedule = Schedule::new(1, Limits::default());
        for token in 0..30 {
            schedule.join(student(token), Search).unwrap();
        }
        let typed = schedule.join(student(30), Interactive).unwrap();
        assert_eq!(schedule.start_next(Instant::now()), Some(typed));
        assert_eq!(schedule.start_next(Instant::now()), None);
    }

    #[test]
    fn a_stream_of_interactive_newcomers_does_not_starve_a_search() {
        let mut schedule = Schedule::new(1, Limits::default());
        let search = schedule.join(student(0), Search).unwrap();
        let mut now = Instant::now();
        let overtaken = (1..100).position(|newcomer| {
            schedule.join(student(newcomer), Interactive).unwrap();
            let ticket = schedule.start_next(now).unwrap();
            now += SECOND;
            schedule.leave(ticket, now);
            ticket == search
        });
        assert_eq!(overtaken, Some(10));
    }

    #[test]
    fn one_clients_searches_leave_a_worker_free() {
        let (mut schedule, now) = (Schedule::new(2, Limits::default()), Instant::now());
        let first = schedule.join(student(0), Search).unwrap();
        schedule.join(student(0), Search).unwrap();
        assert_eq!((schedule.start_next(now), schedule.start_next(now)), (Some(first), None));
        let other = schedule.join(student(1), Search).unwrap();
        assert_eq!(schedule.start_next(now), Some(other));
    }

    #[test]
    fn each_bound_refuses_only_those_it_is_about() {
        let limits =
            Limits { queue: 3, queue_per_address: 2, queue_per_client: 1, ..Limits::default() };
        let mut schedule = Schedule::new(1, limits);
        let elsewhere = Client { address: IpAddr::from([10, 0, 0, 2]), token: None };
        let first = schedule.join(student(0), Search).unwrap();
        assert_eq!(schedule.join(student(0), Search), Err(Full::Client));
        schedule.join(student(1), Search).unwrap();
        assert_eq!(schedule.join(student(2), Search), Err(Full::Address));
        schedule.join(elsewhere, Search).unwrap();
        assert_eq!(schedule.join(elsewhere, Search), Err(Full::Queue));
        schedule.leave(first, Instant::now());
        assert!(schedule.join(student(2), Search).is_ok());
        assert_eq!(schedule.served.len(), 3, "the account of a client who left is forgotten");
    }
}
