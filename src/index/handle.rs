//! An index, the view that it was built on, and whether it is still valid.

use std::sync::{Arc, Mutex};

use super::{
    join::Labelled,
    landmarks::Landmarks,
    ledger::Charge,
    progress::Progress,
    view::{Ready, View},
};
use crate::{
    model::{CostChange, Revision},
    task::lock,
};

enum IndexKind<R> {
    HubLabels(Labelled<R>),
    Landmarks(Landmarks),
}

pub(crate) struct Index<V: View> {
    pub indexed_view: Ready<V>,
    kind: IndexKind<V::Reduction>,
    /// The revision of the map that `indexed_view` shows.
    revision: Revision,
    /// The last other revision that it was compared with, and the result.
    last_change: Mutex<(Revision, CostChange)>,
    /// The bytes that it was allowed.
    budget: usize,
    _charge: Arc<Charge>,
}

impl<V: View> Index<V> {
    /// Hub labels on the view's reduction if they fit `budget` bytes, or else landmarks on the
    /// whole view if those do.
    pub(super) async fn build(
        map: &V::Map,
        handle: ViewHandle<V>,
        budget: usize,
        progress: &Progress,
        charge: Arc<Charge>,
    ) -> Option<Self> {
        let ViewHandle { view, revision, .. } = handle;
        let kind = match Labelled::build(&*view, budget, progress).await {
            Some(labels) => IndexKind::HubLabels(labels),
            None => {
                let network = view.network(map).await;
                IndexKind::Landmarks(Landmarks::build(&network, budget, progress).await?)
            }
        };
        Some(Self {
            indexed_view: view,
            kind,
            revision,
            last_change: Mutex::new((revision, CostChange::Unchanged)),
            budget,
            _charge: charge,
        })
    }

    /// Whether a build that was allowed `budget` bytes might well make a better one.
    pub(super) fn is_outclassed_within(&self, budget: usize) -> bool {
        self.hub_labels().is_none() && budget / 2 > self.budget
    }

    #[inline]
    pub fn hub_labels(&self) -> Option<&Labelled<V::Reduction>> {
        match &self.kind {
            IndexKind::HubLabels(labels) => Some(labels),
            IndexKind::Landmarks(_) => None,
        }
    }

    #[inline]
    pub fn landmarks(&self) -> Option<&Landmarks> {
        match &self.kind {
            IndexKind::Landmarks(landmarks) => Some(landmarks),
            IndexKind::HubLabels(_) => None,
        }
    }

    pub(super) fn bytes(&self) -> usize {
        match &self.kind {
            IndexKind::HubLabels(labels) => labels.bytes(),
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

/// An index that is still admissible: no cost has decreased since it was built.
pub(crate) struct ValidIndex<'a, V: View> {
    pub index: &'a Index<V>,
    /// Whether no cost has increased either.
    pub is_unchanged: bool,
}

/// A view's indexes, by [`IndexBase`](super::IndexBase).
pub(super) type IndexSlots<V> = Option<Arc<[Option<Arc<Index<V>>>; 2]>>;

/// One revision of a view, and any indexes of that view, which may be of other revisions.
pub(crate) struct ViewHandle<V: View> {
    pub view: Ready<V>,
    pub(super) revision: Revision,
    pub(super) index_slots: IndexSlots<V>,
}

impl<V: View> ViewHandle<V> {
    /// An index that has been invalidated is skipped but kept, since an edit may be undone.
    #[inline]
    pub fn valid_index(&self) -> Option<ValidIndex<'_, V>> {
        let mut indexes = self.index_slots.as_ref()?.iter().flatten();
        indexes.find_map(|index| {
            let cost_change = if index.revision == self.revision {
                CostChange::Unchanged
            } else {
                index.cost_change(&self.view, self.revision)
            };
            (cost_change != CostChange::Decreased).then_some(ValidIndex {
                index,
                is_unchanged: cost_change == CostChange::Unchanged,
            })
        })
    }
}
