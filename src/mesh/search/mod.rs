//! Finding the cheapest path on a view, from a spot to points and discs.

mod corner_search;
mod estimate;
mod hubs;
mod intervals;
mod landmarks;
mod path_map;
mod target;
mod targets;
mod trail;
mod wedges;

pub(crate) use hubs::CornerGraph;
pub(super) use landmarks::{CornerBounds, Sightlines};
pub(super) use path_map::PathMap;
pub(super) use target::{Form, Target};
pub(super) use targets::{Condition, Targets};
pub(super) use trail::{Trail, Turn};
