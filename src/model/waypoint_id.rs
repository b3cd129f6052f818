//! The name of a waypoint.

use std::fmt;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::search::Node;

/// Names a waypoint of one graph. The id of a removed waypoint never names another.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Reflect, Serialize, Deserialize,
)]
pub struct WaypointId {
    pub(crate) node: Node,
    pub(crate) generation: u32,
}

impl WaypointId {
    /// Names no waypoint.
    pub(crate) const VACANT: Self = Self {
        node: Node::MAX,
        generation: 0,
    };

    /// A small number that no other waypoint of the graph has at the same time. Until one is
    /// removed, waypoints are numbered from 0 as they are added.
    pub fn index(self) -> usize {
        self.node as usize
    }
}

impl fmt::Display for WaypointId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "waypoint {}", self.node)
    }
}
