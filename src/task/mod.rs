//! Long work that can be cut into slices, its scheduler, and the scratch memory that it uses.

mod job;
mod pool;
mod priority_queue;
mod scheduler;
mod slices;

pub(crate) use job::{BackgroundJob, Job};
pub(crate) use pool::Pool;
pub(crate) use scheduler::Scheduler;
pub(crate) use slices::{SharedLazy, block_on, lock, run_until, yield_now};
