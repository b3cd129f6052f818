//! The thin walls of whichever kind of map has any.

use bevy::prelude::*;

use super::map::NavGraph;
use crate::model::ProfileId;

impl NavGraph {
    /// Whether the map may have walls so thin that bodies on either side are within reach of each other.
    #[inline]
    pub(crate) fn has_thin_walls(&self) -> bool {
        self.grid().is_some_and(|grid| grid.has_edges())
    }

    /// Whether an edge that is a wall to both `profiles` crosses the line between two points of a floor.
    pub(crate) fn is_walled_between(&self, ends: [Vec3; 2], profiles: [ProfileId; 2]) -> bool {
        self.grid()
            .is_some_and(|grid| grid.is_walled_between(ends, profiles))
    }
}
