//! Working memory for a query of hub labels.

use super::hubs::{Entrance, HubDistances};
use crate::{grid::Bends, search::Node};

#[derive(Default)]
pub(crate) struct LabelScratch {
    pub(crate) hub_distances: HubDistances,
    pub(crate) starts: Vec<Entrance>,
    pub(crate) goals: Vec<Entrance>,
    pub(crate) names: Vec<u32>,
    /// The route on a grid.
    pub bends: Bends,
    /// The route on a waypoint graph: each waypoint after the first, with its edge's cost.
    pub hops: Vec<(Node, f32)>,
}
