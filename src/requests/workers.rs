//! The main thread's handle on the workers.

use std::{collections::VecDeque, sync::Arc, time::Duration};

use bevy::{platform::time::Instant, prelude::*, tasks::AsyncComputeTaskPool};

use super::{Execution, job::SearchJob, scheduler::Scheduler};
use crate::task::{lock, yield_now};

#[derive(Resource, Default)]
pub(crate) struct Workers {
    scheduler: Arc<Scheduler>,
    new_jobs: Vec<Arc<SearchJob>>,
    /// Deterministic tickets, in the order asked.
    due: VecDeque<Arc<SearchJob>>,
    /// Answered tickets that the frame budget has not yet reached.
    answered: VecDeque<Arc<SearchJob>>,
    /// How many times requests have been collected.
    pub tick: u64,
    /// Requests are checked for a better answer only if that was due by this tick. It stands still
    /// while there is a backlog, so that each gets its turn.
    pub(super) recheck_horizon: u64,
    /// See [`SearchJob::_in_flight`].
    pub(super) in_flight_counter: Arc<()>,
    /// How much of this frame's budget collecting them took.
    pub(super) collecting_took: Duration,
}

impl Drop for Workers {
    fn drop(&mut self) {
        // The pool outlives the app.
        lock(&self.scheduler.queues).clear();
    }
}

fn pool(execution: Execution) -> Option<&'static AsyncComputeTaskPool> {
    let has_threads = bevy::tasks::cfg::multi_threaded!() && execution != Execution::InFrame;
    AsyncComputeTaskPool::try_get().filter(|pool| has_threads && pool.thread_num() > 0)
}

impl Workers {
    pub(super) fn submit(&mut self, job: Arc<SearchJob>) {
        if job.due.is_some() {
            self.due.push_back(job.clone());
        }
        self.new_jobs.push(job);
    }

    /// Runs `work` in slices, between searches, from the next dispatch on. It must `yield_now` every few
    /// microseconds.
    pub fn add_background_job(&mut self, work: impl Future<Output = ()> + Send + 'static) {
        lock(&self.scheduler.queues)
            .background
            .push_back(Box::pin(work));
    }

    /// Hands over what has been submitted, and starts as many tasks as it can keep busy.
    pub fn dispatch(&mut self, execution: Execution) {
        let mut queues = lock(&self.scheduler.queues);
        queues.add(self.new_jobs.drain(..));
        let Some(pool) = pool(execution) else { return };
        let wanted = pool.thread_num().min(queues.workers + queues.jobs());
        for _ in queues.workers..wanted {
            queues.workers += 1;
            pool.spawn(serve(self.scheduler.clone())).detach();
        }
    }

    /// Where no thread does the searching, does it until `deadline`.
    pub(super) fn search_in_frame(&self, execution: Execution, deadline: Instant) {
        if pool(execution).is_none() {
            while self.scheduler.take_turns(Some(deadline)) && Instant::now() < deadline {}
        }
    }

    /// The next deterministic ticket whose tick has come. The frame waits for its answer, and helps.
    pub(super) fn next_due(&mut self) -> Option<Arc<SearchJob>> {
        let job = self.due.pop_front_if(|job| job.due <= Some(self.tick))?;
        while !job.is_cancelled() && lock(&job.answer).is_none() {
            if !self.scheduler.take_turns(None) {
                std::thread::yield_now();
            }
        }
        Some(job)
    }

    pub(super) fn next_answered(&mut self) -> Option<Arc<SearchJob>> {
        if self.answered.is_empty() {
            std::mem::swap(&mut self.answered, &mut lock(&self.scheduler.answered));
        }
        self.answered.pop_front()
    }

    pub(super) fn in_flight(&self) -> usize {
        Arc::strong_count(&self.in_flight_counter) - 1
    }
}

async fn serve(scheduler: Arc<Scheduler>) {
    loop {
        if !scheduler.take_turns(None) {
            let mut queues = lock(&scheduler.queues);
            if queues.jobs() == 0 {
                queues.workers -= 1;
                return;
            }
        }
        // The game's own tasks share the pool, and on a small machine the frame's threads share the core.
        std::thread::yield_now();
        yield_now().await;
    }
}
