//! The main thread's handle on the workers.

use std::{collections::VecDeque, sync::Arc, time::Duration};

use bevy::{platform::time::Instant, prelude::*, tasks::AsyncComputeTaskPool};

use super::{Execution, lanes::Lanes, ticket::Ticket};
use crate::search::{lock, pause};

#[derive(Resource, Default)]
pub(crate) struct Workers {
    lanes: Arc<Lanes>,
    new_tickets: Vec<Arc<Ticket>>,
    /// Deterministic tickets, in the order asked.
    due: VecDeque<Arc<Ticket>>,
    /// Answered tickets that the frame budget has not yet reached.
    answered: VecDeque<Arc<Ticket>>,
    /// How many times requests have been collected.
    pub tick: u64,
    /// Requests are checked for a better answer only if that was due by this tick. It stands still
    /// while there is a backlog, so that each gets its turn.
    pub(super) recheck_horizon: u64,
    /// See [`Ticket::_census`].
    pub(super) census: Arc<()>,
    /// How much of this frame's budget collecting them took.
    pub(super) collecting_took: Duration,
}

impl Drop for Workers {
    fn drop(&mut self) {
        // The pool outlives the app.
        lock(&self.lanes.queues).clear();
    }
}

fn pool(execution: Execution) -> Option<&'static AsyncComputeTaskPool> {
    let has_threads = bevy::tasks::cfg::multi_threaded!() && execution != Execution::InFrame;
    AsyncComputeTaskPool::try_get().filter(|pool| has_threads && pool.thread_num() > 0)
}

impl Workers {
    pub(super) fn submit(&mut self, ticket: Arc<Ticket>) {
        if ticket.due.is_some() {
            self.due.push_back(ticket.clone());
        }
        self.new_tickets.push(ticket);
    }

    /// Runs `work` in slices, between searches, from the next dispatch on. It must `pause` every few
    /// microseconds.
    pub fn add_chore(&mut self, work: impl Future<Output = ()> + Send + 'static) {
        lock(&self.lanes.queues).chores.push_back(Box::pin(work));
    }

    /// Hands over what has been submitted, and starts as many tasks as it can keep busy.
    pub fn dispatch(&mut self, execution: Execution) {
        let mut queues = lock(&self.lanes.queues);
        queues.add(self.new_tickets.drain(..));
        let Some(pool) = pool(execution) else { return };
        let wanted = pool.thread_num().min(queues.workers + queues.jobs());
        for _ in queues.workers..wanted {
            queues.workers += 1;
            pool.spawn(serve(self.lanes.clone())).detach();
        }
    }

    /// Where no thread does the searching, does it until `deadline`.
    pub(super) fn search_in_frame(&self, execution: Execution, deadline: Instant) {
        if pool(execution).is_none() {
            while self.lanes.take_turns(Some(deadline)) && Instant::now() < deadline {}
        }
    }

    /// The next deterministic ticket whose tick has come. The frame waits for its answer, and helps.
    pub(super) fn next_due(&mut self) -> Option<Arc<Ticket>> {
        let ticket = self
            .due
            .pop_front_if(|ticket| ticket.due <= Some(self.tick))?;
        while !ticket.is_cancelled() && lock(&ticket.answer).is_none() {
            if !self.lanes.take_turns(None) {
                std::thread::yield_now();
            }
        }
        Some(ticket)
    }

    pub(super) fn next_answered(&mut self) -> Option<Arc<Ticket>> {
        if self.answered.is_empty() {
            std::mem::swap(&mut self.answered, &mut lock(&self.lanes.answered));
        }
        self.answered.pop_front()
    }

    pub(super) fn in_flight(&self) -> usize {
        Arc::strong_count(&self.census) - 1
    }
}

async fn serve(lanes: Arc<Lanes>) {
    loop {
        if !lanes.take_turns(None) {
            let mut queues = lock(&lanes.queues);
            if queues.jobs() == 0 {
                queues.workers -= 1;
                return;
            }
        }
        // The game's own tasks share the pool, and on a small machine the frame's threads share the core.
        std::thread::yield_now();
        pause().await;
    }
}
