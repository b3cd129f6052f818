//! Long work in many independent parts, shared among the threads of the async compute pool.

use std::{
    collections::VecDeque,
    ops::Range,
    pin::Pin,
    sync::{Arc, Mutex},
    task::Poll,
    time::Duration,
};

use bevy::{
    platform::time::Instant,
    tasks::{AsyncComputeTaskPool, TaskPool},
};

use super::{
    lock::lock,
    slices::{poll_once, yield_now},
};

/// How long a helping thread works before it lets searches and the game's own tasks run.
const TIME_SLICE: Duration = Duration::from_micros(500);

struct Parts<F: Future> {
    unstarted: Range<usize>,
    /// Any thread may take one up, so none waits for a thread that is busy with something else.
    paused: VecDeque<(usize, Pin<Box<F>>)>,
    finished: Vec<(usize, F::Output)>,
}

struct Shared<W, F: Future> {
    work: W,
    parts: Mutex<Parts<F>>,
}

impl<W: Fn(usize) -> F, F: Future> Shared<W, F> {
    /// Polls a part until it ends or `is_time_up`. Returns whether there was one to poll.
    fn advance(&self, is_time_up: impl Fn() -> bool) -> bool {
        let next = {
            let mut parts = lock(&self.parts);
            let start = |index| (index, Box::pin((self.work)(index)));
            (parts.paused.pop_back()).or_else(|| parts.unstarted.next().map(start))
        };
        let Some((index, mut part)) = next else {
            return false;
        };
        loop {
            if let Poll::Ready(output) = poll_once(part.as_mut()) {
                lock(&self.parts).finished.push((index, output));
                return true;
            }
            if is_time_up() {
                lock(&self.parts).paused.push_back((index, part));
                return true;
            }
        }
    }

    async fn help(self: Arc<Self>) {
        loop {
            let deadline = Instant::now() + TIME_SLICE;
            while Instant::now() < deadline {
                if !self.advance(|| Instant::now() >= deadline) {
                    return;
                }
            }
            std::thread::yield_now();
            yield_now().await;
        }
    }
}

/// How many threads [`map_in_parallel`] works on.
pub(crate) fn thread_count() -> usize {
    AsyncComputeTaskPool::try_get().map_or(1, |pool| pool.thread_num().max(1))
}

/// The result of `work` for each index below `count`, in order. `report` is told how many are done.
///
/// The caller counts as one of the pool's threads, and does everything if there is no pool.
pub(crate) async fn map_in_parallel<F>(
    count: usize,
    work: impl Fn(usize) -> F + Send + Sync + 'static,
    report: impl Fn(usize),
) -> Vec<F::Output>
where
    F: Future<Output: Send> + Send + 'static,
{
    let pool = AsyncComputeTaskPool::try_get().map(|pool| &**pool);
    map_on(pool, count, work, report).await
}

async fn map_on<F>(
    pool: Option<&TaskPool>,
    count: usize,
    work: impl Fn(usize) -> F + Send + Sync + 'static,
    report: impl Fn(usize),
) -> Vec<F::Output>
where
    F: Future<Output: Send> + Send + 'static,
{
    let parts = Mutex::new(Parts {
        unstarted: 0..count,
        paused: VecDeque::new(),
        finished: Vec::with_capacity(count),
    });
    let shared = Arc::new(Shared { work, parts });
    // They end once they find nothing to do, so dropping this future must leave them nothing.
    let _cancel = CancelOnDrop(&shared.parts);
    if let Some(pool) = pool {
        for _ in 1..pool.thread_num().min(count) {
            pool.spawn(shared.clone().help()).detach();
        }
    }
    loop {
        if !shared.advance(|| true) {
            std::thread::yield_now();
        }
        let done = lock(&shared.parts).finished.len();
        report(done);
        if done == count {
            break;
        }
        yield_now().await;
    }
    let mut finished = std::mem::take(&mut lock(&shared.parts).finished);
    finished.sort_unstable_by_key(|&(index, _)| index);
    finished.into_iter().map(|(_, output)| output).collect()
}

struct CancelOnDrop<'a, F: Future>(&'a Mutex<Parts<F>>);

impl<F: Future> Drop for CancelOnDrop<'_, F> {
    fn drop(&mut self) {
        let mut parts = lock(self.0);
        parts.unstarted = 0..0;
        parts.paused.clear();
    }
}

#[cfg(test)]
mod tests {
    use std::{collections::HashSet, thread};

    use bevy::tasks::TaskPoolBuilder;

    use super::*;
    use crate::task::block_on;

    #[test]
    fn every_thread_takes_part_and_results_keep_their_order() {
        const THREADS: usize = 3;
        let pool = TaskPoolBuilder::new().num_threads(THREADS).build();
        let threads = Arc::new(Mutex::new(HashSet::new()));
        let work = move |index: usize| {
            let threads = threads.clone();
            async move {
                // No part ends until as many threads as the pool has are at work.
                while lock(&threads).len() < THREADS {
                    lock(&threads).insert(thread::current().id());
                    yield_now().await;
                }
                index * 2
            }
        };
        let doubled = block_on(map_on(Some(&pool), 50, work, drop));
        assert_eq!(doubled, Vec::from_iter((0..100).step_by(2)));
    }
}
