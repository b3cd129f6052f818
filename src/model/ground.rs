//! The terrain under an agent, and where that changes.

use bevy::prelude::*;

use super::{NavTerrain, ObstacleId};

/// Where a line enters another terrain, or crosses a door.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Border {
    /// From the start of the line, in world units.
    pub distance: f32,
    /// The terrain beyond, or the door's.
    pub terrain: NavTerrain,
    /// Whether it is a door, which covers no ground.
    pub is_edge: bool,
    /// A point that stands for each side.
    pub sides: [Vec3; 2],
    /// The width of the cell or shape that it belongs to.
    pub size: f32,
}

/// A kind of map's terrain, with all obstacles stamped on it but those that are `ignored`.
pub(crate) trait Ground {
    /// Off the map it is [`NavTerrain::BLOCKED`].
    fn terrain_at(&self, point: Vec3, ignored: &[ObstacleId]) -> NavTerrain;

    /// Reports the borders on a line, nearest first.
    fn borders(&self, line: [Vec3; 2], ignored: &[ObstacleId], report: impl FnMut(Border));
}
