//! Views, and what is built from them to search faster. Nothing here knows a kind of map.

mod budget;
mod components;
mod contraction;
mod handle;
mod hubs;
mod label_scratch;
mod landmarks;
mod prefetch;
mod view_cache;

pub(crate) use budget::IndexBase;
pub(crate) use components::{Components, UnionFind};
pub(crate) use contraction::Contraction;
pub(crate) use handle::{IndexKind, Progress, ViewHandle};
pub(crate) use hubs::{Adjacency, Entrance, HubLabels, Meeting, Network};
pub(crate) use label_scratch::LabelScratch;
pub(crate) use landmarks::{AltHeuristic, LandmarkInput, Landmarks, spread};
pub(crate) use prefetch::prefetch;
pub(crate) use view_cache::{Source, View, ViewCache, ViewKey};
