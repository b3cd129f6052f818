//! Reporting the progress of an index build.

use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering};

/// How far the build of an index has got.
#[derive(Default)]
pub(crate) struct Progress {
    fraction: AtomicU32,
    builds: AtomicU32,
    held_bytes: AtomicUsize,
}

/// A build in progress, until it is dropped.
pub(super) struct Building<'a>(&'a Progress);

impl Progress {
    pub(super) fn begin(&self) -> Building<'_> {
        self.builds.fetch_add(1, Ordering::Relaxed);
        self.set(0.0);
        Building(self)
    }

    pub(crate) fn set(&self, fraction: f32) {
        self.fraction.store(fraction.to_bits(), Ordering::Relaxed);
    }

    /// Reports how large the index has grown, so that it counts against the memory budget.
    pub(crate) fn hold(&self, bytes: usize) {
        self.held_bytes.store(bytes, Ordering::Relaxed);
    }

    pub(super) fn held(&self) -> usize {
        self.held_bytes.load(Ordering::Relaxed)
    }

    /// From 0 to 1, or `None` if nothing is being built.
    pub fn get(&self) -> Option<f32> {
        (self.builds.load(Ordering::Relaxed) > 0)
            .then(|| f32::from_bits(self.fraction.load(Ordering::Relaxed)))
    }
}

impl std::ops::Deref for Building<'_> {
    type Target = Progress;

    fn deref(&self) -> &Progress {
        self.0
    }
}

impl Drop for Building<'_> {
    fn drop(&mut self) {
        self.0.builds.fetch_sub(1, Ordering::Relaxed);
    }
}
