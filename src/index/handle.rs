//! An index, the view that it was built on, and whether it still holds.

use std::sync::{
    Arc, Mutex,
    atomic::{AtomicU32, Ordering},
};

use super::{
    landmarks::Landmarks,
    view_cache::{Ready, View},
};
use crate::{
    model::{CostChange, Revision},
    task::lock,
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

    pub(crate) fn set(&self, share: f32) {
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
pub(crate) enum IndexKind<L> {
    Labels(L),
    Landmarks(Landmarks),
}

pub(crate) struct Index<V: View> {
    pub indexed_view: Ready<V>,
    pub data: IndexKind<V::Labels>,
    /// The revision of the map that `indexed_view` shows.
    pub(crate) revision: Revision,
    /// The last other revision that it was held against, and the result.
    last_change: Mutex<(Revision, CostChange)>,
}

impl<V: View> Index<V> {
    pub(crate) fn new(
        indexed_view: Ready<V>,
        data: IndexKind<V::Labels>,
        revision: Revision,
    ) -> Self {
        Self {
            indexed_view,
            data,
            revision,
            last_change: Mutex::new((revision, CostChange::Unchanged)),
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        match &self.data {
            IndexKind::Labels(labels) => V::labels_bytes(labels),
            IndexKind::Landmarks(landmarks) => landmarks.bytes(),
        }
    }

    fn cost_change(&self, view: &V, revision: Revision) -> CostChange {
        let last = *lock(&self.last_change);
        if last.0 == revision {
            return last.1;
        }
        let cost_change = view.cost_change_since(&self.indexed_view);
        *lock(&self.last_change) = (revision, cost_change);
        cost_change
    }
}

/// A view's indexes, by [`Basis`](super::Basis).
pub(crate) type IndexSlots<V> = Option<Arc<[Option<Arc<Index<V>>>; 2]>>;

/// One revision of a view, and any indexes of that view, which may be of other revisions.
pub(crate) struct ViewHandle<V: View> {
    pub view: Ready<V>,
    pub(crate) revision: Revision,
    pub(crate) index_slots: IndexSlots<V>,
}

impl<V: View> ViewHandle<V> {
    /// An index in whose basis nothing is dearer than it is now, and whether nothing differs at all.
    /// One that is no longer true is passed over but kept, since an edit may be undone.
    #[inline]
    pub fn index(&self) -> Option<(&Index<V>, bool)> {
        self.index_slots
            .as_ref()?
            .iter()
            .flatten()
            .find_map(|index| {
                let cost_change = if index.revision == self.revision {
                    CostChange::Unchanged
                } else {
                    index.cost_change(&self.view, self.revision)
                };
                (cost_change != CostChange::Decreased)
                    .then_some((&**index, cost_change == CostChange::Unchanged))
            })
    }
}
