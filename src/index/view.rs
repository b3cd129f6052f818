//! A view: a map as one profile and size of traveller meets it, in the form that searches read.

use std::{ops::Deref, sync::Arc};

use super::{
    ledger::Charge,
    network::{EdgeLists, Network},
    node_subset::NodeSubset,
    reduction::Reduction,
    repairable::Repair,
};
use crate::{
    model::{CostChange, ProfileId, Revision},
    task::SharedLazy,
};

/// What makes two travellers need different views.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ViewKey {
    pub profile: ProfileId,
    /// The traveller's radius, rounded up as the kind of map chooses. A point has class 0.
    pub size_class: u16,
}

/// A view of one kind of map, with what is derived from it.
pub(crate) trait View: Clone + Send + Sync + 'static {
    type Map: Clone + Send + Sync + 'static;
    /// What hub labels are built on.
    type Reduction: Reduction<View = Self>;
    /// The index that follows edits.
    type Repairable: Repair<Self>;

    fn revision(map: &Self::Map) -> Revision;

    /// The map must have the key's profile.
    fn of(
        map: Self::Map,
        key: ViewKey,
        source: Source<Self>,
    ) -> impl Future<Output = Self> + Send + 'static;

    /// The map without whatever obstacles add to its costs.
    fn terrain_only(map: &Self::Map, key: ViewKey) -> Self::Map;

    fn bytes(&self) -> usize;

    /// About what [`Self::bytes`] will be for a view of `map`.
    fn estimated_bytes(map: &Self::Map) -> usize;

    fn cost_change_since(&self, indexed_view: &Self) -> CostChange;

    /// Finds the connected components, unless they are known.
    fn build_components(&self) -> impl Future<Output = ()> + Send;

    /// A network of only some nodes, if landmarks on those would serve its searches and fit `budget` bytes.
    fn sparse_network(
        &self,
        _budget: usize,
    ) -> impl Future<Output = Option<(NodeSubset, EdgeLists)>> + Send {
        async { None }
    }

    /// The whole view as a network: the identity reduction, which landmarks are built on.
    fn network<'a>(&'a self, map: &'a Self::Map) -> impl Future<Output = impl Network> + Send;
}

/// One revision of a view, which may be unfinished.
pub(super) struct ViewCopy<V> {
    pub revision: Revision,
    pub view: SharedLazy<V>,
    pub charge: Charge,
}

/// A finished view. While anyone holds it, it does not change.
pub(crate) struct Ready<V>(pub(super) Arc<ViewCopy<V>>);

impl<V> Clone for Ready<V> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<V> Deref for Ready<V> {
    type Target = V;

    #[inline]
    fn deref(&self) -> &V {
        self.0
            .view
            .ready()
            .expect("only finished views are handed out")
    }
}

/// What a new revision of a view can start from.
pub(crate) enum Source<V> {
    Nothing,
    /// An older revision that nobody reads any more.
    Spare(V),
    /// An older revision that a search or an index is reading.
    InUse(Ready<V>),
}

impl<V: Clone> Source<V> {
    /// The older revision to update, if there is one that passes `is_usable`.
    pub fn take(self, is_usable: impl Fn(&V) -> bool) -> Option<V> {
        match self {
            Self::Nothing => None,
            Self::Spare(spare) => Some(spare).filter(is_usable),
            Self::InUse(view) => is_usable(&view).then(|| V::clone(&view)),
        }
    }
}
