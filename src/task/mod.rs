//! Long work that can be cut into slices, its scheduler, and the scratch memory that it uses.

mod job;
mod lock;
mod parallel;
mod pool;
mod priority_queue;
mod scheduler;
mod shared_lazy;
mod slices;

pub(crate) use job::{BackgroundJob, Job};
pub(crate) use lock::lock;
pub(crate) use parallel::{map_in_parallel, thread_count};
pub(crate) use pool::Pool;
pub(crate) use scheduler::Scheduler;
pub(crate) use shared_lazy::SharedLazy;
pub(crate) use slices::{block_on, run_until, yield_now};
