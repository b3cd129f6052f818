//! Long work that can be cut into slices.
//!
//! Such work is an `async fn` that calls [`yield_now`] every few microseconds. It never waits for
//! anything, so it needs no executor: the caller polls it for as long as it can spare, and cancels
//! it by dropping it.

use std::{
    pin::{Pin, pin},
    sync::{Mutex, MutexGuard, OnceLock, PoisonError},
    task::{Context, Poll, Waker},
};

use bevy::platform::time::Instant;
pub(crate) use bevy::tasks::futures_lite::future::yield_now;

fn step<F: Future + ?Sized>(work: Pin<&mut F>) -> Poll<F::Output> {
    work.poll(&mut Context::from_waker(Waker::noop()))
}

/// Runs `work` to its end on this thread.
#[inline]
pub(crate) fn block_on<F: Future>(work: F) -> F::Output {
    let mut work = pin!(work);
    loop {
        if let Poll::Ready(output) = step(work.as_mut()) {
            return output;
        }
    }
}

/// Runs `work` until it ends, or until its first pause after `deadline`.
pub(crate) fn run_until<F: Future + ?Sized>(
    mut work: Pin<&mut F>,
    deadline: Instant,
) -> Option<F::Output> {
    loop {
        match step(work.as_mut()) {
            Poll::Ready(output) => return Some(output),
            Poll::Pending if Instant::now() >= deadline => return None,
            Poll::Pending => {}
        }
    }
}

/// Locks a mutex. No lock is held while a game's code runs, so poisoning carries no news.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

type Work<T> = Pin<Box<dyn Future<Output = T> + Send>>;

/// A value built by whoever needs it: all callers advance one shared build, so that cancelling one
/// of them loses nothing.
pub(crate) struct SharedLazy<T> {
    value: OnceLock<T>,
    work: Mutex<Option<Work<T>>>,
}

impl<T> SharedLazy<T> {
    pub fn new(work: impl Future<Output = T> + Send + 'static) -> Self {
        Self {
            value: OnceLock::new(),
            work: Mutex::new(Some(Box::pin(work))),
        }
    }

    /// A value whose work is named on first use, by [`Self::get_or_build`].
    pub fn unstarted() -> Self {
        Self {
            value: OnceLock::new(),
            work: Mutex::new(None),
        }
    }

    #[inline]
    pub fn ready(&self) -> Option<&T> {
        self.value.get()
    }

    pub fn into_ready(self) -> Option<T> {
        self.value.into_inner()
    }

    pub async fn get_or_build<F>(&self, start: impl FnOnce() -> F) -> &T
    where
        F: Future<Output = T> + Send + 'static,
    {
        if self.ready().is_none() {
            let mut work = lock(&self.work);
            if work.is_none() && self.ready().is_none() {
                *work = Some(Box::pin(start()));
            }
        }
        self.get().await
    }

    pub async fn get(&self) -> &T {
        loop {
            if let Some(value) = self.ready().or_else(|| self.advance()) {
                return value;
            }
            yield_now().await;
        }
    }

    fn advance(&self) -> Option<&T> {
        let mut slot = lock(&self.work);
        if let Some(work) = slot.as_mut()
            && let Poll::Ready(value) = step(work.as_mut())
        {
            self.value.get_or_init(|| value);
            *slot = None;
        }
        self.ready()
    }
}
