//! The jobs that have not finished, and which of the long ones runs next.

use std::{collections::VecDeque, pin::Pin, sync::Arc, time::Duration};

use bevy::platform::time::Instant;

use super::{TIME_SLICE, waiting::Waiting};
use crate::task::{BackgroundJob, Job, priority_queue::PriorityQueue};

/// A paused job holds its working memory, which for a search covers the whole map. Only this many
/// may be paused, and one more that is on trial.
pub(super) const MAX_PAUSED: usize = 4;

/// A job's trials stop growing after this many restarts, when they last for hours.
const MAX_RESTARTS: u8 = 12;

/// A job that has started.
pub(super) struct RunningJob<J: Job> {
    pub job: Arc<J>,
    pub future: Pin<Box<dyn Future<Output = J::Output> + Send>>,
    pub run_time: Duration,
    /// How often the job has been dropped to make room for others.
    restarts: u8,
}

impl<J: Job> RunningJob<J> {
    pub fn start(job: Arc<J>, restarts: u8) -> Self {
        Self {
            future: Box::pin(job.clone().start()),
            job,
            run_time: Duration::ZERO,
            restarts,
        }
    }

    pub fn is_first_try(&self) -> bool {
        self.restarts == 0 && self.run_time.is_zero()
    }

    /// Whether it has been restarted, and has time left before it may be dropped again. Each trial is
    /// four times as long as the last, so that little work is thrown away.
    fn is_on_trial(&self) -> bool {
        self.restarts > 0 && self.run_time < TIME_SLICE * (1 << (2 * self.restarts))
    }
}

pub(super) enum NextJob<J: Job> {
    Resume(RunningJob<J>),
    /// With how often it has been restarted.
    Restart(Arc<J>, u8),
}

pub(super) struct Queues<J: Job> {
    /// Jobs that have not had their first try.
    untried: PriorityQueue<J>,
    /// Long jobs that have started, in the order of their next slices.
    paused: VecDeque<RunningJob<J>>,
    /// Long jobs that were dropped to make room, and must start again.
    evicted: PriorityQueue<J>,
    pub waiting: Waiting<J>,
    pub background: VecDeque<BackgroundJob>,
    /// How many tasks are serving these queues.
    pub workers: usize,
    /// The fewest jobs that have been queued since cancelled ones were last removed.
    min_queued: usize,
}

impl<J: Job> Default for Queues<J> {
    fn default() -> Self {
        Self {
            untried: PriorityQueue::default(),
            paused: VecDeque::new(),
            evicted: PriorityQueue::default(),
            waiting: Waiting::default(),
            background: VecDeque::new(),
            workers: 0,
            min_queued: 0,
        }
    }
}

impl<J: Job> Queues<J> {
    fn foreground_len(&self) -> usize {
        self.untried.len() + self.evicted.len() + self.paused.len()
    }

    pub fn len(&self) -> usize {
        self.foreground_len() + self.waiting.len() + self.background.len()
    }

    pub fn add(&mut self, jobs: impl IntoIterator<Item = Arc<J>>) {
        // A low priority under constant load is never reached, so its cancelled jobs would pile up.
        let queued = self.foreground_len();
        if queued > self.min_queued * 2 + 64 {
            self.untried.remove_cancelled();
            self.evicted.remove_cancelled();
            self.min_queued = self.foreground_len();
        }
        self.min_queued = self.min_queued.min(queued);
        for job in jobs {
            self.untried.push(job, 0);
        }
    }

    pub fn clear(&mut self) {
        *self = Self {
            workers: self.workers,
            ..Self::default()
        };
    }

    pub fn next_untried(&mut self) -> Option<Arc<J>> {
        (self.waiting.next_retry()).or_else(|| self.untried.pop().map(|(job, _)| job))
    }

    /// The job whose turn it now is to make room for itself, if any.
    pub fn next_turn(&mut self, now: Instant) -> Option<Arc<J>> {
        let is_idle = self.foreground_len() == 0;
        self.waiting.next_turn(is_idle, now)
    }

    /// The long job that runs next: the highest priority, and round-robin within one.
    pub fn next_long(&mut self) -> Option<NextJob<J>> {
        self.paused.retain(|paused| !paused.job.is_cancelled());
        let highest = self.paused.iter().map(|paused| paused.job.priority()).max();
        let waiting = (self.evicted.highest_priority()).filter(|_| !self.waiting.is_draining);
        if waiting > highest || waiting == highest && self.paused.len() <= MAX_PAUSED {
            let (job, restarts) = self.evicted.pop()?;
            return Some(NextJob::Restart(job, restarts));
        }
        let first = self
            .paused
            .iter()
            .position(|paused| Some(paused.job.priority()) == highest)?;
        self.paused.remove(first).map(NextJob::Resume)
    }

    /// Keeps an unfinished job for its next slice. If too many are paused, it evicts the one of lowest
    /// priority that has the least work to lose.
    pub fn pause(&mut self, running: RunningJob<J>, is_first_try: bool) {
        if is_first_try && self.waiting.is_draining {
            self.evicted.push(running.job, 1);
            return;
        }
        self.paused.push_back(running);
        while self.paused.len() > MAX_PAUSED {
            let paused = self.paused.iter().enumerate();
            let (index, least) = paused
                .min_by_key(|(_, paused)| (paused.job.priority(), paused.run_time))
                .expect("there are too many");
            if least.is_on_trial() && self.paused.len() == MAX_PAUSED + 1 {
                return;
            }
            let restarts = (least.restarts + 1).min(MAX_RESTARTS);
            self.evicted.push(least.job.clone(), restarts);
            self.paused.remove(index);
        }
    }
}
