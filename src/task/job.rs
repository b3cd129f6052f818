//! The two kinds of work that a [`Scheduler`](super::Scheduler) runs.

use std::{pin::Pin, sync::Arc, time::Duration};

/// Work with a priority and a result. It is shared with its owner, who may cancel it at any time.
pub(crate) trait Job: Send + Sync + 'static {
    type Output;

    /// Higher priorities run first. It must not change.
    fn priority(&self) -> i32;

    fn is_cancelled(&self) -> bool;

    /// Reserves the memory that it needs, just before it starts. If that is not free it waits, and is
    /// later given a turn in which it `may_evict` what other jobs have left behind.
    fn reserve_memory(&self, may_evict: bool) -> bool;

    /// Starts the work from the beginning. It must `yield_now` every few microseconds. The scheduler
    /// may drop the future to free its memory, and call this again later.
    fn start(self: Arc<Self>) -> impl Future<Output = Self::Output> + Send + 'static;

    /// Stores the result. `run_time` is how long the future that gave it was polled.
    fn finish(&self, output: Self::Output, run_time: Duration);

    /// Whether its owner checks the job itself for the result, so that it is not listed as finished.
    fn is_awaited(&self) -> bool;
}

/// Work with no priority or result, which is never restarted. It must `yield_now` every few
/// microseconds.
pub(crate) type BackgroundJob = Pin<Box<dyn Future<Output = ()> + Send>>;
