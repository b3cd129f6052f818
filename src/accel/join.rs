//! Working memory for a query of hub labels.

use super::{
    Bends,
    hubs::{Entrance, Tally},
};
use crate::search::Node;

#[derive(Default)]
pub(crate) struct Join {
    pub(super) tally: Tally,
    pub(super) starts: Vec<Entrance>,
    pub(super) goals: Vec<Entrance>,
    pub(super) names: Vec<u32>,
    /// The route on a grid.
    pub bends: Bends,
    /// The route on a waypoint graph: each waypoint after the first, with its edge's cost.
    pub hops: Vec<(Node, f32)>,
}
