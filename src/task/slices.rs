//! Long work that can be cut into slices.
//!
//! Such work is an `async fn` that calls [`yield_now`] every few microseconds. It never waits for
//! anything, so it needs no executor: the caller polls it for as long as it can spare, and cancels
//! it by dropping it.

use std::{
    pin::{Pin, pin},
    task::{Context, Poll, Waker},
};

use bevy::platform::time::Instant;
pub(crate) use bevy::tasks::futures_lite::future::yield_now;

pub(super) fn poll_once<F: Future + ?Sized>(work: Pin<&mut F>) -> Poll<F::Output> {
    work.poll(&mut Context::from_waker(Waker::noop()))
}

/// Runs `work` to its end on this thread.
#[inline]
pub(crate) fn block_on<F: Future>(work: F) -> F::Output {
    let mut work = pin!(work);
    loop {
        if let Poll::Ready(output) = poll_once(work.as_mut()) {
            return output;
        }
    }
}

/// Runs `work` until it ends, or until its first yield after `deadline`.
pub(crate) fn run_until<F: Future + ?Sized>(
    mut work: Pin<&mut F>,
    deadline: Instant,
) -> Option<F::Output> {
    loop {
        match poll_once(work.as_mut()) {
            Poll::Ready(output) => return Some(output),
            Poll::Pending if Instant::now() >= deadline => return None,
            Poll::Pending => {}
        }
    }
}
