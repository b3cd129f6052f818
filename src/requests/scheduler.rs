//! The queues that workers take turns from, so that no kind of work holds up another.
//!
//! Every search first gets a short try. One that does not finish in it moves to the long lane, where
//! a few at a time run in slices while the rest get ever longer tries. Index builds and other chores
//! have a third lane.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, VecDeque},
    pin::Pin,
    sync::{Arc, Mutex, atomic::Ordering},
    time::Duration,
};

use bevy::platform::time::Instant;

use super::job::{SearchJob, SearchResult};
use crate::task::{lock, run_until};

const FIRST_TRY: Duration = Duration::from_micros(250);
const TURN: Duration = Duration::from_micros(750);

/// Each paused search keeps memory for the whole map, so beyond these there is just one, on trial.
const MOST_PAUSED: usize = 4;

pub(crate) type BackgroundJob = Pin<Box<dyn Future<Output = ()> + Send>>;

/// Highest priority first; within one, the least tried and then the oldest.
#[derive(Default)]
struct ByPriority(BTreeMap<(i32, Reverse<u8>), VecDeque<Arc<SearchJob>>>);

impl ByPriority {
    fn push(&mut self, job: Arc<SearchJob>) {
        let rank = (job.priority, Reverse(job.restarts.load(Ordering::Relaxed)));
        self.0.entry(rank).or_default().push_back(job);
    }

    fn highest(&self) -> Option<i32> {
        self.0.last_key_value().map(|(&(priority, _), _)| priority)
    }

    fn pop(&mut self) -> Option<Arc<SearchJob>> {
        let mut entry = self.0.last_entry()?;
        let job = entry.get_mut().pop_front();
        if entry.get().is_empty() {
            entry.remove();
        }
        job
    }

    fn len(&self) -> usize {
        self.0.values().map(VecDeque::len).sum()
    }

    fn drop_cancelled(&mut self) {
        self.0.retain(|_, jobs| {
            jobs.retain(|job| !job.is_cancelled());
            !jobs.is_empty()
        });
    }
}

struct Running {
    job: Arc<SearchJob>,
    work: Pin<Box<dyn Future<Output = SearchResult> + Send>>,
    spent: Duration,
}

impl Running {
    fn new(job: Arc<SearchJob>) -> Self {
        Self {
            work: Box::pin(job.clone().search()),
            job,
            spent: Duration::ZERO,
        }
    }
}

#[derive(Default)]
pub(super) struct Queues {
    untried: ByPriority,
    long: ByPriority,
    paused: VecDeque<Running>,
    pub background: VecDeque<BackgroundJob>,
    /// The tasks that are serving these queues.
    pub workers: usize,
    /// How many tickets were queued when cancelled ones were last swept out.
    swept_at: usize,
}

impl Queues {
    fn searches(&self) -> usize {
        self.untried.len() + self.long.len() + self.paused.len()
    }

    pub fn jobs(&self) -> usize {
        self.searches() + self.background.len()
    }

    pub fn add(&mut self, jobs: impl Iterator<Item = Arc<SearchJob>>) {
        // A low priority under constant load is never reached, so its cancelled tickets would pile up.
        let queued = self.searches();
        if queued > self.swept_at * 2 + 64 {
            self.untried.drop_cancelled();
            self.long.drop_cancelled();
            self.swept_at = self.searches();
        }
        self.swept_at = self.swept_at.min(queued);
        jobs.for_each(|job| self.untried.push(job));
    }

    pub fn clear(&mut self) {
        *self = Self {
            workers: self.workers,
            ..Self::default()
        };
    }

    /// The long search that runs next: the highest priority, and in turn within one.
    fn next_long(&mut self) -> Option<Running> {
        self.paused.retain(|search| !search.job.is_cancelled());
        let highest = self.paused.iter().map(|search| search.job.priority).max();
        let may_start = self.long.highest() > highest
            || self.long.highest() == highest && self.paused.len() <= MOST_PAUSED;
        if may_start {
            return self.long.pop().map(Running::new);
        }
        let first = self
            .paused
            .iter()
            .position(|search| Some(search.job.priority) == highest)?;
        self.paused.remove(first)
    }

    fn set_aside(&mut self, search: Running) {
        self.paused.push_back(search);
        while self.paused.len() > MOST_PAUSED {
            let searches = self.paused.iter().enumerate();
            let (index, least) = searches
                .min_by_key(|(_, search)| (search.job.priority, search.spent))
                .expect("there are too many");
            // Each trial is four times as long as the last, so that little work is thrown away.
            let restarts = least.job.restarts.load(Ordering::Relaxed);
            let is_on_trial = restarts > 0 && least.spent < TURN * (1 << (2 * restarts));
            if is_on_trial && self.paused.len() == MOST_PAUSED + 1 {
                return;
            }
            let job = least.job.clone();
            job.restarts
                .store((restarts + 1).min(12), Ordering::Relaxed);
            self.paused.remove(index);
            self.long.push(job);
        }
    }
}

/// What the main thread and the workers share.
#[derive(Default)]
pub(super) struct Scheduler {
    pub queues: Mutex<Queues>,
    /// Answered tickets, other than deterministic ones, which are collected when due.
    pub answered: Mutex<VecDeque<Arc<SearchJob>>>,
}

impl Scheduler {
    /// Gives each lane one turn, stopping early at `deadline`. Returns whether there was work.
    pub fn take_turns(&self, deadline: Option<Instant>) -> bool {
        let until = |from: Instant, span| {
            deadline.map_or(from + span, |deadline| deadline.min(from + span))
        };
        let mut now = Instant::now();
        let (turn_ends, mut worked) = (until(now, TURN), false);
        while !worked || now < turn_ends {
            let Some(job) = lock(&self.queues).untried.pop() else {
                break;
            };
            if !job.is_cancelled() {
                now = self.advance(Running::new(job), now, until(now, FIRST_TRY));
                worked = true;
            }
        }
        let long = lock(&self.queues).next_long();
        if let Some(search) = long {
            now = self.advance(search, now, until(now, TURN));
            worked = true;
        }
        let background_job = lock(&self.queues).background.pop_front();
        if let Some(mut background_job) = background_job {
            if run_until(background_job.as_mut(), until(now, TURN)).is_none() {
                lock(&self.queues).background.push_back(background_job);
            }
            worked = true;
        }
        worked
    }

    /// Runs a search from `now` to `deadline` at most, and returns the time.
    fn advance(&self, mut search: Running, now: Instant, deadline: Instant) -> Instant {
        if search.job.is_cancelled() {
            return now;
        }
        let answer = run_until(search.work.as_mut(), deadline);
        let later = Instant::now();
        search.spent += later - now;
        let Some(mut answer) = answer else {
            lock(&self.queues).set_aside(search);
            return later;
        };
        if let Ok(path) = &mut answer.result {
            path.time = search.spent;
        }
        *lock(&search.job.answer) = Some(answer);
        if search.job.due.is_none() {
            lock(&self.answered).push_back(search.job);
        }
        later
    }
}
