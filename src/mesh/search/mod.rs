//! Finding the cheapest path on a view, from a spot to points and discs.

mod corner_search;
mod estimate;
mod hubs;
mod intervals;
mod targets;
mod trail;

pub(crate) use hubs::CornerGraph;
pub(super) use targets::{Target, Targets};
pub(super) use trail::Trail;
