//! An index, the view that it was built on, and whether it is still valid.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use bevy::platform::time::Instant;

use super::{
    budget::IndexBase,
    join::Labelled,
    landmarks::Landmarks,
    ledger::Charge,
    network::Network,
    node_subset::NodeSubset,
    progress::Progress,
    repairable::{Repair, Repairable, Repaired},
    view::{Ready, View},
};
use crate::{
    model::{CostChange, Revision},
    task::lock,
};

enum IndexKind<V: View> {
    HubLabels(Labelled<V::Reduction>),
    Landmarks(Landmarks),
    SparseLandmarks(NodeSubset, Landmarks),
    Repairable(Repairable<V>),
}

/// Which kinds of index a build may give.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wanted {
    Repairable,
    /// The view has a repairable index, which beats landmarks on the whole of it.
    HubLabels,
    HubLabelsOrLandmarks,
}

/// The view that a fixed index was built on. One that follows edits holds none, so that an edit need not
/// copy it.
pub(crate) struct IndexedView<V>(Option<Ready<V>>);

impl<V> std::ops::Deref for IndexedView<V> {
    type Target = V;

    #[inline]
    fn deref(&self) -> &V {
        self.0.as_ref().expect("only fixed indexes are handed out")
    }
}

pub(crate) struct Index<V: View> {
    pub indexed_view: IndexedView<V>,
    kind: IndexKind<V>,
    /// The revision of the map that `indexed_view` shows.
    revision: Revision,
    /// The last other revision that it was compared with, and the result.
    last_change: Mutex<(Revision, CostChange)>,
    /// The bytes that it was allowed.
    budget: usize,
    pub(super) build_time: Duration,
    _charge: Arc<Charge>,
}

impl<V: View> Index<V> {
    /// The best index of those `wanted` that fits `budget` bytes.
    pub(super) async fn build(
        map: &V::Map,
        handle: ViewHandle<V>,
        wanted: Wanted,
        budget: usize,
        progress: &Progress,
        charge: Arc<Charge>,
    ) -> Option<Self> {
        let ViewHandle { view, revision, .. } = handle;
        let began = Instant::now();
        let kind = if wanted == Wanted::Repairable {
            let index = V::Repairable::build(map, &view, budget, progress).await?;
            IndexKind::Repairable(Repairable::new(index, revision).await)
        } else if let Some(labels) = Labelled::build(&*view, budget, progress).await {
            IndexKind::HubLabels(labels)
        } else if wanted == Wanted::HubLabelsOrLandmarks {
            Self::build_landmarks(map, &view, budget, progress).await?
        } else {
            return None;
        };
        Some(Self {
            indexed_view: IndexedView((!matches!(kind, IndexKind::Repairable(_))).then_some(view)),
            kind,
            revision,
            last_change: Mutex::new((revision, CostChange::Unchanged)),
            budget,
            build_time: began.elapsed(),
            _charge: charge,
        })
    }

    /// Those on the whole view serve every search, but a sparse network has room for more.
    async fn build_landmarks(
        map: &V::Map,
        view: &V,
        budget: usize,
        progress: &Progress,
    ) -> Option<IndexKind<V>> {
        let whole = view.network(map).await;
        if !Landmarks::all_fit(whole.nodes(), budget)
            && let Some((nodes, sparse)) = view.sparse_network(budget).await
        {
            let landmarks = Landmarks::build(&sparse, budget - nodes.bytes(), progress).await?;
            return Some(IndexKind::SparseLandmarks(nodes, landmarks));
        }
        (Landmarks::build(&whole, budget, progress).await).map(IndexKind::Landmarks)
    }

    /// Whether a build that was allowed `budget` bytes might well make a better one.
    pub(super) fn is_outclassed_within(&self, budget: usize) -> bool {
        self.hub_labels().is_none() && budget / 2 > self.budget
    }

    #[inline]
    pub fn hub_labels(&self) -> Option<&Labelled<V::Reduction>> {
        match &self.kind {
            IndexKind::HubLabels(labels) => Some(labels),
            _ => None,
        }
    }

    #[inline]
    pub fn landmarks(&self) -> Option<&Landmarks> {
        match &self.kind {
            IndexKind::Landmarks(landmarks) => Some(landmarks),
            _ => None,
        }
    }

    /// The nodes that have distances, and the landmarks, which know those by their numbers.
    #[inline]
    pub fn sparse_landmarks(&self) -> Option<(&NodeSubset, &Landmarks)> {
        match &self.kind {
            IndexKind::SparseLandmarks(nodes, landmarks) => Some((nodes, landmarks)),
            _ => None,
        }
    }

    pub(super) fn repairable(&self) -> Option<&Repairable<V>> {
        match &self.kind {
            IndexKind::Repairable(repairable) => Some(repairable),
            _ => None,
        }
    }

    pub(super) fn bytes(&self) -> usize {
        match &self.kind {
            IndexKind::HubLabels(labels) => labels.bytes(),
            IndexKind::Landmarks(landmarks) => landmarks.bytes(),
            IndexKind::SparseLandmarks(nodes, landmarks) => nodes.bytes() + landmarks.bytes(),
            IndexKind::Repairable(repairable) => repairable.bytes,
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

/// A view's indexes, by [`IndexBase`].
pub(super) type IndexSlots<V> = Option<Arc<[Option<Arc<Index<V>>>; 3]>>;

/// One revision of a view, and any indexes of that view, which may be of other revisions.
pub(crate) struct ViewHandle<V: View> {
    pub view: Ready<V>,
    pub(super) revision: Revision,
    pub(super) index_slots: IndexSlots<V>,
}

impl<V: View> ViewHandle<V> {
    #[inline]
    pub(super) fn index_on(&self, base: IndexBase) -> Option<&Arc<Index<V>>> {
        self.index_slots.as_ref()?[base as usize].as_ref()
    }

    #[inline]
    pub fn has_repairable(&self) -> bool {
        self.index_on(IndexBase::Edited).is_some()
    }

    /// The index that follows edits, repaired for `map`, unless that would take too long for a query.
    pub async fn repaired_index(&self, map: &V::Map) -> Option<Repaired<V::Repairable>> {
        let repairable = self.index_on(IndexBase::Edited)?.repairable()?;
        repairable.repaired_soon(map, &self.view).await
    }

    /// An index that has been invalidated is skipped but kept, since an edit may be undone.
    #[inline]
    pub fn valid_index(&self) -> Option<ValidIndex<'_, V>> {
        let mut indexes = self.index_slots.as_ref()?[..IndexBase::FIXED]
            .iter()
            .flatten();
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
