//! The main thread's handle on the workers.

use std::{collections::VecDeque, sync::Arc};

use bevy::{platform::time::Instant, prelude::*, tasks::AsyncComputeTaskPool};

use super::{Execution, job::SearchJob};
use crate::{
    task::{Job, Scheduler},
    world::BackgroundJobs,
};

#[derive(Resource, Default)]
pub(crate) struct Workers {
    scheduler: Arc<Scheduler<SearchJob>>,
    /// Jobs that have been submitted since the last dispatch.
    new_jobs: Vec<Arc<SearchJob>>,
    /// Deterministic jobs, in the order submitted.
    awaited: VecDeque<Arc<SearchJob>>,
    /// Finished jobs that the frame budget has not yet reached.
    finished: VecDeque<Arc<SearchJob>>,
    /// How many times requests have been collected.
    pub(super) tick: u64,
    /// An optional repath starts only if it was due by this tick. The horizon does not advance while
    /// there is a backlog, so that each request gets its turn.
    pub(super) recheck_horizon: u64,
    /// How many agents had no way through when a cost last fell.
    pub(super) blocked_agents: u32,
    /// See [`SearchJob::_in_flight`].
    pub(super) in_flight_counter: Arc<()>,
}

impl Drop for Workers {
    fn drop(&mut self) {
        // The pool outlives the app.
        self.scheduler.clear();
    }
}

fn pool(execution: Execution) -> Option<&'static AsyncComputeTaskPool> {
    let has_threads = bevy::tasks::cfg::multi_threaded!() && execution != Execution::InFrame;
    AsyncComputeTaskPool::try_get().filter(|pool| has_threads && pool.thread_num() > 0)
}

impl Workers {
    pub(super) fn submit(&mut self, job: Arc<SearchJob>) {
        if job.is_awaited() {
            self.awaited.push_back(job.clone());
        }
        self.new_jobs.push(job);
    }

    pub(super) fn submit_background(&mut self, jobs: &mut BackgroundJobs) {
        for job in jobs.take() {
            self.scheduler.add_background(job);
        }
    }

    /// Hands over what has been submitted, and starts as many tasks as it can keep busy.
    pub(super) fn dispatch(&mut self, execution: Execution) {
        self.scheduler.add(self.new_jobs.drain(..));
        if let Some(pool) = pool(execution) {
            self.scheduler.spawn_workers(pool);
        }
    }

    /// Where no other thread does the searching, does it until `deadline`.
    pub(super) fn search_in_frame(&self, execution: Execution, deadline: Instant) {
        if pool(execution).is_none() {
            while self.scheduler.run_round(Some(deadline)) && Instant::now() < deadline {}
        }
    }

    /// The next deterministic job whose tick has come. The main thread works until it has finished.
    pub(super) fn next_due(&mut self) -> Option<Arc<SearchJob>> {
        let job = self
            .awaited
            .pop_front_if(|job| job.due <= Some(self.tick))?;
        while !job.is_cancelled() && !job.has_result() {
            if !self.scheduler.run_round(None) {
                std::thread::yield_now();
            }
        }
        Some(job)
    }

    pub(super) fn next_finished(&mut self) -> Option<Arc<SearchJob>> {
        if self.finished.is_empty() {
            self.scheduler.drain_finished(&mut self.finished);
        }
        self.finished.pop_front()
    }

    pub(super) fn in_flight(&self) -> usize {
        Arc::strong_count(&self.in_flight_counter) - 1
    }
}
