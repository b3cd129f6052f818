//! Views, and what is built from them to search faster. Nothing here knows a kind of map.

mod adjacency;
mod budget;
mod components;
mod contraction;
mod eviction;
mod handle;
mod hubs;
mod join;
mod landmarks;
mod ledger;
mod map_cache;
mod network;
mod node_subset;
mod prefetch;
mod progress;
mod reduction;
mod repairable;
mod repairable_landmarks;
mod slot;
mod view;
mod view_cache;
mod wide_vectors;
mod with_landmarks;

pub(crate) use adjacency::Adjacency;
pub(crate) use budget::IndexBase;
pub(crate) use components::{Components, UnionFind};
pub(crate) use contraction::{Contraction, SparseGraph};
pub(crate) use handle::{Index, ValidIndex, ViewHandle};
pub(crate) use hubs::{Entrance, HubLabels};
pub(crate) use join::{JoinError, JoinedPath, MIN_ACCURACY};
pub(crate) use landmarks::{AltHeuristic, Landmarks};
pub(crate) use ledger::{Charge, Ledger, Use};
pub(crate) use map_cache::MapCache;
pub(crate) use network::{EdgeLists, Network};
pub(crate) use node_subset::NodeSubset;
pub(crate) use prefetch::prefetch;
pub(crate) use progress::Progress;
pub(crate) use reduction::{PathKind, QueryEnds, Reduction, Side};
#[cfg(feature = "mesh")]
pub(crate) use repairable::NoRepair;
pub(crate) use repairable::Repair;
pub(crate) use repairable_landmarks::{OutgoingEdges, RepairableLandmarks};
pub(crate) use view::{Ready, Source, View, ViewKey};
pub(crate) use wide_vectors::with_wide_vectors;
pub(crate) use with_landmarks::{SameUnit, WithLandmarks, capped_estimate};
