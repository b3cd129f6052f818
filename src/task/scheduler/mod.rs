//! Shares the workers' time among short, long and background jobs, so that none holds up another.
//!
//! Every job first gets a short try. One that does not finish in it is a long job: a few of those run
//! in time slices, while the rest get ever longer trials. Background jobs have a slice of their own.
//! A job that finds no memory waits its turn.

mod queues;
#[cfg(test)]
mod tests;
mod waiting;

use std::{
    collections::VecDeque,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use bevy::{platform::time::Instant, tasks::TaskPool};

use super::{BackgroundJob, Job, lock, run_until, yield_now};
use queues::{NextJob, Queues, RunningJob};

/// How long a new job runs before it counts as long.
const FIRST_TRY: Duration = Duration::from_micros(250);

/// How long each kind of job runs in one round.
const TIME_SLICE: Duration = Duration::from_micros(750);

/// The queues that the main thread and the workers share.
pub(crate) struct Scheduler<J: Job> {
    queues: Mutex<Queues<J>>,
    finished: Mutex<VecDeque<Arc<J>>>,
    /// Until a job has found no memory none has a turn, and finishing one takes no lock to find out.
    has_had_refusals: AtomicBool,
}

impl<J: Job> Default for Scheduler<J> {
    fn default() -> Self {
        Self {
            queues: Mutex::default(),
            finished: Mutex::default(),
            has_had_refusals: AtomicBool::new(false),
        }
    }
}

impl<J: Job> Scheduler<J> {
    pub fn add(&self, jobs: impl IntoIterator<Item = Arc<J>>) {
        lock(&self.queues).add(jobs);
    }

    pub fn add_background(&self, job: BackgroundJob) {
        lock(&self.queues).background.push_back(job);
    }

    /// Drops every job that is not being polled at this moment.
    pub fn clear(&self) {
        lock(&self.queues).clear();
    }

    /// Appends the jobs that have finished to `out`, in order, except those that are awaited.
    pub fn drain_finished(&self, out: &mut VecDeque<Arc<J>>) {
        out.append(&mut lock(&self.finished));
    }

    /// Spawns as many workers on `pool` as there are jobs for. Each ends when the queues are empty.
    pub fn spawn_workers(self: &Arc<Self>, pool: &TaskPool) {
        let mut queues = lock(&self.queues);
        let wanted = pool.thread_num().min(queues.workers + queues.len());
        for _ in queues.workers..wanted {
            queues.workers += 1;
            pool.spawn(self.clone().work()).detach();
        }
    }

    async fn work(self: Arc<Self>) {
        loop {
            if !self.run_round(None) {
                let mut queues = lock(&self.queues);
                if queues.len() == 0 {
                    queues.workers -= 1;
                    return;
                }
            }
            // The game's own tasks share the pool, and on a small machine the frame's threads share
            // the core.
            std::thread::yield_now();
            yield_now().await;
        }
    }

    /// Gives one slice each to new jobs, a long job and a background job. A slice ends early at
    /// `deadline`, but polls its job at least once. Returns whether there was work.
    pub fn run_round(&self, deadline: Option<Instant>) -> bool {
        let until = |from: Instant, span| {
            deadline.map_or(from + span, |deadline| deadline.min(from + span))
        };
        let mut now = Instant::now();
        let slice_end = until(now, TIME_SLICE);
        let mut has_worked = false;
        while !has_worked || now < slice_end {
            let Some(job) = lock(&self.queues).next_untried() else {
                break;
            };
            if !job.is_cancelled() {
                now = self.start(job, 0, now, until(now, FIRST_TRY));
                has_worked = true;
            }
        }
        let turn = lock(&self.queues).next_turn(now);
        if let Some(job) = turn {
            now = self.start(job, 0, now, until(now, FIRST_TRY));
            has_worked = true;
        }
        let long = lock(&self.queues).next_long();
        if let Some(long) = long {
            let deadline = until(now, TIME_SLICE);
            now = match long {
                NextJob::Resume(running) => self.advance(running, now, deadline),
                NextJob::Restart(job, restarts) => self.start(job, restarts, now, deadline),
            };
            has_worked = true;
        }
        let background = lock(&self.queues).background.pop_front();
        if let Some(mut job) = background {
            if run_until(job.as_mut(), until(now, TIME_SLICE)).is_none() {
                self.add_background(job);
            }
            has_worked = true;
        }
        has_worked
    }

    /// As [`Self::advance`], for a job that must first find memory.
    fn start(&self, job: Arc<J>, restarts: u8, now: Instant, deadline: Instant) -> Instant {
        let has_turn = || lock(&self.queues).waiting.has_turn(&job);
        if job.is_cancelled() || job.reserve_memory(false) || has_turn() && job.reserve_memory(true)
        {
            return self.advance(RunningJob::start(job, restarts), now, deadline);
        }
        self.has_had_refusals.store(true, Ordering::Relaxed);
        lock(&self.queues).waiting.refuse(job);
        Instant::now()
    }

    /// Runs a job from `now` to `deadline` at most, and returns the time at which it stopped.
    fn advance(&self, mut running: RunningJob<J>, now: Instant, deadline: Instant) -> Instant {
        if running.job.is_cancelled() {
            return now;
        }
        let output = run_until(running.future.as_mut(), deadline);
        let later = Instant::now();
        let is_first_try = running.is_first_try();
        running.run_time += later - now;
        let Some(output) = output else {
            lock(&self.queues).pause(running, is_first_try);
            return later;
        };
        running.job.finish(output, running.run_time);
        if self.has_had_refusals.load(Ordering::Relaxed) {
            let waiting = &mut lock(&self.queues).waiting;
            if waiting.has_turn(&running.job) {
                waiting.end_turn(later);
            }
        }
        if !running.job.is_awaited() {
            lock(&self.finished).push_back(running.job);
        }
        later
    }
}
