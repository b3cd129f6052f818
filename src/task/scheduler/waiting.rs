//! The jobs that found no memory, and whose turn it is to make room.
//!
//! Jobs that fit run first, so that what has been built for them is used by all before it is evicted.

use std::{cmp::Reverse, collections::VecDeque, sync::Arc, time::Duration};

use bevy::platform::time::Instant;

use crate::task::Job;

/// The least time between turns while other jobs keep coming.
const MIN_INTERVAL: Duration = Duration::from_millis(20);

pub(super) struct Waiting<J> {
    /// Oldest first.
    refused: VecDeque<Arc<J>>,
    /// Those that try again, because a turn has ended.
    retrying: VecDeque<Arc<J>>,
    /// The job that may evict until it ends, and since when.
    turn: Option<(Arc<J>, Instant)>,
    /// When the next turn comes, however many other jobs there are.
    deadline: Option<Instant>,
    /// Whether the last turn found all memory in use, so that no more long jobs should begin.
    pub is_draining: bool,
}

impl<J> Default for Waiting<J> {
    fn default() -> Self {
        Self {
            refused: VecDeque::new(),
            retrying: VecDeque::new(),
            turn: None,
            deadline: None,
            is_draining: false,
        }
    }
}

impl<J: Job> Waiting<J> {
    pub fn len(&self) -> usize {
        self.refused.len() + self.retrying.len()
    }

    pub fn has_turn(&self, job: &Arc<J>) -> bool {
        (self.turn.as_ref()).is_some_and(|(holder, _)| Arc::ptr_eq(holder, job))
    }

    pub fn refuse(&mut self, job: Arc<J>) {
        if self.has_turn(&job) {
            self.turn = None;
            self.is_draining = true;
            self.refused.push_front(job);
        } else {
            (self.deadline).get_or_insert_with(|| Instant::now() + MIN_INTERVAL);
            self.refused.push_back(job);
        }
    }

    pub fn next_retry(&mut self) -> Option<Arc<J>> {
        self.retrying.pop_front()
    }

    /// The job whose turn begins now, if any. `is_idle` says that no other job is queued.
    pub fn next_turn(&mut self, is_idle: bool, now: Instant) -> Option<Arc<J>> {
        if (self.turn.as_ref()).is_some_and(|(holder, _)| holder.is_cancelled()) {
            self.end_turn(now);
        }
        let is_due = is_idle || self.is_draining || self.deadline.is_some_and(|at| at <= now);
        if !is_due || self.turn.is_some() || !self.retrying.is_empty() {
            return None;
        }
        self.is_draining = false;
        self.refused.retain(|job| !job.is_cancelled());
        let first = (0..self.refused.len()).min_by_key(|&at| Reverse(self.refused[at].priority()));
        let Some(job) = first.and_then(|first| self.refused.remove(first)) else {
            self.deadline = None;
            return None;
        };
        self.turn = Some((job.clone(), now));
        Some(job)
    }

    /// The others get as long as the turn took, or there would be no time to use what it built.
    pub fn end_turn(&mut self, now: Instant) {
        if let Some((_, began)) = self.turn.take() {
            self.deadline = Some(now + MIN_INTERVAL.max(now - began));
            self.retrying.append(&mut self.refused);
        }
    }
}
