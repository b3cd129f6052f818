//! An index, the view that it was built on, and whether it still holds.

use std::sync::{
    Arc, Mutex,
    atomic::{AtomicU32, Ordering},
};

use super::{
    Landmarks,
    views::{Derived, Ready},
};
use crate::{
    map::{Drift, Revision},
    search::lock,
};

/// How far the build of an index has got.
#[derive(Default)]
pub(crate) struct Progress {
    share: AtomicU32,
    builds: AtomicU32,
}

/// A build in progress, until it is dropped.
pub(crate) struct Building<'a>(&'a Progress);

impl Progress {
    pub fn begin(&self) -> Building<'_> {
        self.builds.fetch_add(1, Ordering::Relaxed);
        self.set(0.0);
        Building(self)
    }

    pub(super) fn set(&self, share: f32) {
        self.share.store(share.to_bits(), Ordering::Relaxed);
    }

    pub fn get(&self) -> Option<f32> {
        (self.builds.load(Ordering::Relaxed) > 0)
            .then(|| f32::from_bits(self.share.load(Ordering::Relaxed)))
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

/// Hub labels where they fit, and otherwise landmarks.
pub(crate) enum Kind<L> {
    Labels(L),
    Landmarks(Landmarks),
}

pub(crate) struct Index<V: Derived> {
    pub basis: Ready<V>,
    pub data: Kind<V::Labels>,
    /// The revision of the map that `basis` shows.
    pub(super) revision: Revision,
    /// The last other revision that it was held against, and the result.
    last_drift: Mutex<(Revision, Drift)>,
}

impl<V: Derived> Index<V> {
    pub(super) fn new(basis: Ready<V>, data: Kind<V::Labels>, revision: Revision) -> Self {
        Self {
            basis,
            data,
            revision,
            last_drift: Mutex::new((revision, Drift::Same)),
        }
    }

    pub(super) fn bytes(&self) -> usize {
        match &self.data {
            Kind::Labels(labels) => V::labels_bytes(labels),
            Kind::Landmarks(landmarks) => landmarks.bytes(),
        }
    }

    fn drift(&self, view: &V, revision: Revision) -> Drift {
        let last = *lock(&self.last_drift);
        if last.0 == revision {
            return last.1;
        }
        let drift = view.drift_from(&self.basis);
        *lock(&self.last_drift) = (revision, drift);
        drift
    }
}

/// A view's indexes, by [`Basis`](super::Basis).
pub(super) type Shelf<V> = Option<Arc<[Option<Arc<Index<V>>>; 2]>>;

/// One revision of a view, and any indexes of that view, which may be of other revisions.
pub(crate) struct Held<V: Derived> {
    pub view: Ready<V>,
    pub(super) revision: Revision,
    pub(super) shelf: Shelf<V>,
}

impl<V: Derived> Held<V> {
    /// An index in whose basis nothing is dearer than it is now, and whether nothing differs at all.
    /// One that is no longer true is passed over but kept, since an edit may be undone.
    #[inline]
    pub fn index(&self) -> Option<(&Index<V>, bool)> {
        self.shelf.as_ref()?.iter().flatten().find_map(|index| {
            let drift = if index.revision == self.revision {
                Drift::Same
            } else {
                index.drift(&self.view, self.revision)
            };
            (drift != Drift::Cheaper).then_some((&**index, drift == Drift::Same))
        })
    }
}
