//! Long work that systems hand to the workers.

use std::sync::Mutex;

use bevy::prelude::*;

use crate::task::{BackgroundJob, lock};

/// Index and flow-field builds that have been started on this tick. They go to the workers together
/// with the tick's searches.
#[derive(Resource, Default)]
pub(crate) struct BackgroundJobs(
    /// A resource must be `Sync`, and a future need not be.
    Mutex<Vec<BackgroundJob>>,
);

impl BackgroundJobs {
    /// Runs `work` in slices, between searches. It must `yield_now` every few microseconds.
    pub fn add(&mut self, work: impl Future<Output = ()> + Send + 'static) {
        lock(&self.0).push(Box::pin(work));
    }

    /// Drops `value` on a worker, since freeing megabytes would hold up the frame.
    pub fn free(&mut self, value: impl Send + 'static) {
        self.add(async move { drop(value) });
    }

    pub fn take(&mut self) -> Vec<BackgroundJob> {
        std::mem::take(&mut lock(&self.0))
    }
}
