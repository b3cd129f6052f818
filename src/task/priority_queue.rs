//! Jobs that are waiting to start.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, VecDeque},
    sync::Arc,
};

use super::Job;

/// Highest priority first; within one, the least often restarted and then the oldest.
pub(super) struct PriorityQueue<J>(BTreeMap<(i32, Reverse<u8>), VecDeque<Arc<J>>>);

impl<J> Default for PriorityQueue<J> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<J: Job> PriorityQueue<J> {
    pub fn push(&mut self, job: Arc<J>, restarts: u8) {
        let rank = (job.priority(), Reverse(restarts));
        self.0.entry(rank).or_default().push_back(job);
    }

    /// The next job, and how often it has been restarted.
    pub fn pop(&mut self) -> Option<(Arc<J>, u8)> {
        let mut entry = self.0.last_entry()?;
        let &(_, Reverse(restarts)) = entry.key();
        let job = entry.get_mut().pop_front()?;
        if entry.get().is_empty() {
            entry.remove();
        }
        Some((job, restarts))
    }

    pub fn highest_priority(&self) -> Option<i32> {
        self.0.last_key_value().map(|(&(priority, _), _)| priority)
    }

    pub fn len(&self) -> usize {
        self.0.values().map(VecDeque::len).sum()
    }

    pub fn remove_cancelled(&mut self) {
        self.0.retain(|_, jobs| {
            jobs.retain(|job| !job.is_cancelled());
            !jobs.is_empty()
        });
    }
}
