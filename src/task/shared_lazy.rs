//! A lazy value whose build is shared by everyone who waits for it.

use std::{
    pin::Pin,
    sync::{Mutex, OnceLock},
    task::Poll,
};

use super::{
    lock::lock,
    slices::{poll_once, yield_now},
};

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

    /// A value whose build is supplied on first use, to [`Self::get_or_build`].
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
            && let Poll::Ready(value) = poll_once(work.as_mut())
        {
            self.value.get_or_init(|| value);
            *slot = None;
        }
        self.ready()
    }
}
