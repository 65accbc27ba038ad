//! Whose check runs next: fair queueing by the Dafny time that each client has had.
//!
//! Every client has an account of the time that its checks held a worker, and the waiting check
//! whose client has had least goes first. A clock advances at the rate of an equal share, and a
//! client who was away starts from the clock, so absence earns no credit and a check that waits is
//! sooner or later ahead of every newcomer.
//!
//! An interactive check is ranked as if its client had had [`HEAD_START`] less. It is charged like
//! any other, so calling a whole search interactive gains a few seconds once, not a larger share.
//!
//! Most searches end after a few checks, so the start of everyone's goes before the tail of
//! anyone's: a search's check is ranked as if its client had had the search's time so far twice
//! over. That handicap is at most [`MAX_HANDICAP`], and wears off while the check waits.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use laurel_core::verify::Priority;

use super::clients::Client;
use super::limits::Limits;

const HEAD_START: Duration = Duration::from_secs(5);
const MAX_HANDICAP: Duration = Duration::from_secs(5);
/// How many seconds of waiting take one second off a handicap.
const WAIT_PER_HANDICAP: u32 = 4;
/// A client that has asked for no search's check for this long is taken to begin another search.
const PAUSE_BETWEEN_SEARCHES: Duration = Duration::from_secs(3);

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
    searches: HashMap<Client, SearchSoFar>,
    clock: Duration,
    tickets: u64,
}

/// A client's latest search.
struct SearchSoFar {
    spent: Duration,
    last_check_ended: Instant,
}

struct Check {
    ticket: Ticket,
    client: Client,
    priority: Priority,
    handicap: Duration,
    joined: Instant,
    started: Option<Instant>,
}

impl Schedule {
    pub(super) fn new(workers: usize, limits: Limits) -> Self {
        let (checks, served, searches) = Default::default();
        Self { workers, limits, checks, served, searches, clock: Duration::ZERO, tickets: 0 }
    }

    pub(super) fn running(&self) -> usize {
        self.checks.len() - self.waiting()
    }

    pub(super) fn waiting(&self) -> usize {
        self.count(|check| check.started.is_none())
    }

    pub(super) fn join(
        &mut self,
        client: Client,
        priority: Priority,
        now: Instant,
    ) -> Result<Ticket, Full> {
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
        self.forget_ended_searches(now);
        let handicap = match (priority, self.searches.get(&client)) {
            (Priority::Search, Some(search)) => search.spent.min(MAX_HANDICAP),
            _ => Duration::ZERO,
        };
        self.tickets += 1;
        let ticket = Ticket(self.tickets);
        self.checks.push(Check { ticket, client, priority, handicap, joined: now, started: None });
        Ok(ticket)
    }

    /// Starts the check whose turn it is, if a worker is free.
    pub(super) fn start_next(&mut self, now: Instant) -> Option<Ticket> {
        if self.running() >= self.workers {
            return None;
        }
        let index = *self.line(now).first()?;
        self.checks[index].started = Some(now);
        Some(self.checks[index].ticket)
    }

    /// The place in the line, from 1, of the client's foremost check that waits.
    pub(super) fn place(&self, client: Client, now: Instant) -> Option<usize> {
        let ahead = self.line(now).iter().position(|&index| self.checks[index].client == client)?;
        Some(ahead + 1)
    }

    /// The indices of the checks that wait for a worker, the next one first.
    fn line(&self, now: Instant) -> Vec<usize> {
        let running: Vec<&Check> = self.checks.iter().filter(|c| c.started.is_some()).collect();
        let waiting = self.checks.iter().enumerate().filter(|(_, check)| check.started.is_none());
        let mut ranked: Vec<(Duration, usize)> = waiting
            .filter_map(|(index, check)| Some((self.rank(check, &running, now)?, index)))
            .collect();
        ranked.sort_unstable();
        ranked.into_iter().map(|(_, index)| index).collect()
    }

    /// Takes out a check that has ended or was given up, and charges its client.
    pub(super) fn leave(&mut self, ticket: Ticket, now: Instant) {
        let Some(index) = self.checks.iter().position(|c| c.ticket == ticket) else { return };
        let sharing = self.present().len() as u32;
        let check = self.checks.remove(index);
        let cost = check.started.map_or(Duration::ZERO, |started| now - started);
        if check.priority == Priority::Search {
            let spent = self.searches.get(&check.client).map_or(cost, |search| search.spent + cost);
            self.searches.insert(check.client, SearchSoFar { spent, last_check_ended: now });
        }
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
                let handicap =
                    check.handicap.saturating_sub((now - check.joined) / WAIT_PER_HANDICAP);
                (searches == 0 || searches + 1 < self.workers)
                    .then_some(served + HEAD_START + handicap)
            }
        }
    }

    fn forget_ended_searches(&mut self, now: Instant) {
        let searches = self.checks.iter().filter(|check| check.priority == Priority::Search);
        let searching: HashSet<Client> = searches.map(|check| check.client).collect();
        self.searches.retain(|client, search| {
            searching.contains(client) || now - search.last_check_ended < PAUSE_BETWEEN_SEARCHES
        });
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
        let (start, mut elapsed) = (Instant::now(), Duration::ZERO);
        for (user, &(priority, _, at_once)) in users.iter().enumerate() {
            for _ in 0..at_once {
                owners.insert(schedule.join(student(user as u64), priority, start).unwrap(), user);
            }
        }
        let mut had = vec![Duration::ZERO; users.len()];
        while elapsed < span {
            let ticket = schedule.start_next(start + elapsed).unwrap();
            let user = owners[&ticket];
            let (priority, cost, _) = users[user];
            elapsed += cost;
            had[user] += cost;
            schedule.leave(ticket, start + elapsed);
            owners.insert(
                schedule.join(student(user as u64), priority, start + elapsed).unwrap(),
                user,
            );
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
    fn calling_a_search_interactive_gains_a_few_seconds_and_no_larger_share() {
        for span in [60 * SECOND, 6000 * SECOND] {
            let had = shares(&[(Interactive, SECOND, 8), (Search, SECOND, 1)], span);
            assert!(had[0] <= span / 2 + HEAD_START + MAX_HANDICAP, "{had:?}");
        }
    }

    #[test]
    fn an_interactive_check_goes_ahead_of_searches_that_came_first() {
        let (mut schedule, now) = (Schedule::new(1, Limits::default()), Instant::now());
        for token in 0..30 {
            schedule.join(student(token), Search, now).unwrap();
        }
        let typed = schedule.join(student(30), Interactive, now).unwrap();
        assert_eq!(schedule.start_next(Instant::now()), Some(typed));
        assert_eq!(schedule.start_next(Instant::now()), None);
    }

    /// Student 0 asks for a check of a search, and from then on someone new asks every second.
    fn newcomers_served_first(
        schedule: &mut Schedule,
        theirs: Priority,
        mut now: Instant,
    ) -> Option<usize> {
        let search = schedule.join(student(0), Search, now).unwrap();
        (1..100).position(|newcomer| {
            schedule.join(student(newcomer), theirs, now).unwrap();
            let ticket = schedule.start_next(now).unwrap();
            now += SECOND;
            schedule.leave(ticket, now);
            ticket == search
        })
    }

    #[test]
    fn a_stream_of_interactive_newcomers_does_not_starve_a_search() {
        let mut schedule = Schedule::new(1, Limits::default());
        let overtaken = newcomers_served_first(&mut schedule, Interactive, Instant::now());
        assert_eq!(overtaken, Some(10));
    }

    /// One worker, on which student 0's search has had ten seconds that nobody else wanted.
    fn after_a_long_search() -> (Schedule, Instant) {
        let (mut schedule, start) = (Schedule::new(1, Limits::default()), Instant::now());
        let ticket = schedule.join(student(0), Search, start).unwrap();
        schedule.start_next(start);
        schedule.leave(ticket, start + 10 * SECOND);
        (schedule, start + 10 * SECOND)
    }

    #[test]
    fn the_start_of_a_search_goes_before_a_tail_that_came_first() {
        for (pause, places) in [(SECOND, [2, 1]), (PAUSE_BETWEEN_SEARCHES, [1, 2])] {
            let (mut schedule, ended) = after_a_long_search();
            let now = ended + pause;
            schedule.join(student(0), Search, now).unwrap();
            schedule.join(student(1), Search, now).unwrap();
            assert_eq!([0, 1].map(|token| schedule.place(student(token), now)), places.map(Some));
            assert_eq!(schedule.place(student(2), now), None);
        }
    }

    #[test]
    fn a_stream_of_new_searches_does_not_starve_a_tail() {
        let (mut schedule, now) = after_a_long_search();
        assert_eq!(newcomers_served_first(&mut schedule, Search, now), Some(7));
    }

    #[test]
    fn one_clients_searches_leave_a_worker_free() {
        let (mut schedule, now) = (Schedule::new(2, Limits::default()), Instant::now());
        let first = schedule.join(student(0), Search, now).unwrap();
        schedule.join(student(0), Search, now).unwrap();
        assert_eq!((schedule.start_next(now), schedule.start_next(now)), (Some(first), None));
        let other = schedule.join(student(1), Search, now).unwrap();
        assert_eq!(schedule.start_next(now), Some(other));
    }

    #[test]
    fn each_bound_refuses_only_those_it_is_about() {
        let limits =
            Limits { queue: 3, queue_per_address: 2, queue_per_client: 1, ..Limits::default() };
        let (mut schedule, now) = (Schedule::new(1, limits), Instant::now());
        let elsewhere = Client { address: IpAddr::from([10, 0, 0, 2]), token: None };
        let first = schedule.join(student(0), Search, now).unwrap();
        assert_eq!(schedule.join(student(0), Search, now), Err(Full::Client));
        schedule.join(student(1), Search, now).unwrap();
        assert_eq!(schedule.join(student(2), Search, now), Err(Full::Address));
        schedule.join(elsewhere, Search, now).unwrap();
        assert_eq!(schedule.join(elsewhere, Search, now), Err(Full::Queue));
        schedule.leave(first, Instant::now());
        assert!(schedule.join(student(2), Search, now).is_ok());
        assert_eq!(schedule.served.len(), 3, "the account of a client who left is forgotten");
    }
}
