//! Long work that can be cut into slices, and the scratch memory that it uses.

mod pool;
mod slices;

pub(crate) use pool::Pool;
pub(crate) use slices::{SharedLazy, block_on, lock, run_until, yield_now};
