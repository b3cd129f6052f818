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
mod prefetch;
mod progress;
mod reduction;
mod slot;
mod view;
mod view_cache;
mod with_landmarks;

pub(crate) use adjacency::Adjacency;
pub(crate) use budget::IndexBase;
pub(crate) use components::{Components, UnionFind};
pub(crate) use contraction::{Contraction, SparseGraph};
pub(crate) use handle::{Index, ValidIndex, ViewHandle};
pub(crate) use hubs::{Entrance, HubLabels};
pub(crate) use join::{JoinError, JoinedPath, MIN_ACCURACY};
pub(crate) use landmarks::{AltHeuristic, Landmarks};
pub(crate) use map_cache::MapCache;
pub(crate) use network::{EdgeLists, Network};
pub(crate) use prefetch::prefetch;
pub(crate) use reduction::{PathKind, QueryEnds, Reduction, Side};
pub(crate) use view::{Source, View, ViewKey};
pub(crate) use with_landmarks::{SameUnit, WithLandmarks, capped_estimate};
