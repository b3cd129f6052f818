//! Sharing the work on a crowd among threads.

use bevy::tasks::{ComputeTaskPool, ParallelSliceMut, TaskPool};

const BATCH: usize = 256;

/// Runs `work` on each batch of `items`, with the index of the batch's first, and returns the results in order.
///
/// The calling thread takes part. A query's `par_iter` would use only one thread on a machine with two cores.
pub(super) fn map_batches<T: Send, R: Send + 'static>(
    mut items: &mut [T],
    work: impl Fn(usize, &mut [T]) -> R + Send + Sync,
) -> Vec<R> {
    // Waking the pool takes longer than a small crowd does.
    if items.len() <= BATCH {
        return vec![work(0, items)];
    }
    let pool = ComputeTaskPool::get_or_init(TaskPool::default);
    items.par_chunk_map_mut(pool, BATCH, |batch, items| work(batch * BATCH, items))
}

pub(super) fn for_each_in_parallel<T: Send>(items: &mut [T], work: impl Fn(&mut T) + Send + Sync) {
    map_batches(items, |_, batch| batch.iter_mut().for_each(&work));
}
