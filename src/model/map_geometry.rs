//! How a map lies in the world, whoever travels on it.

use bevy::prelude::*;

use super::{NavShape, NavTerrain, Obstacle};

/// What a kind of map says about points of the world, with no traveller in mind.
pub(crate) trait MapGeometry {
    /// The size of the smallest wall or gap, such as a cell. `None` for a network of edges, which
    /// covers no area and has no walls to hold an agent in.
    fn resolution(&self) -> Option<f32>;

    fn floor_of(&self, point: Vec3) -> i32;

    /// The floor of an obstacle that stands at a point.
    fn obstacle_floor(&self, point: Vec3) -> i32 {
        self.floor_of(point)
    }

    /// See [`Obstacle::heights`].
    fn obstacle_heights(&self, _shape: &NavShape, _origin: Vec3) -> [f32; 2] {
        Obstacle::ANY_HEIGHT
    }

    /// The point at the height of the floor that it is on.
    fn project(&self, point: Vec3) -> Vec3;

    /// The ground that a point's own height picks: the point on its floor or, on a network of several
    /// heights, the nearest node.
    fn ground_near(&self, point: Vec3) -> Vec3;

    /// [`Self::project`], for a walker that has come from a point on the map.
    #[inline]
    fn project_move(&self, [_, to]: [Vec3; 2]) -> Vec3 {
        self.project(to)
    }

    /// `point` at the height of `other`, if only the slope of the ground, or a step in it, parts the two.
    #[inline]
    fn level_with(&self, point: Vec3, _other: Vec3) -> Vec3 {
        point
    }

    /// Where a walker is that has gone along a straight line. Only ground that slopes between the points of a
    /// path moves it from the line's end.
    #[inline]
    fn onto_slope(&self, [_, to]: [Vec3; 2]) -> Vec3 {
        to
    }

    /// Whether a link from `floor` ends beside `point`.
    fn is_near_link_from(&self, point: Vec3, floor: i32) -> bool;

    /// How far apart two points are: first in floors, then in world units.
    fn separation(&self, from: Vec3, to: Vec3) -> (u32, f32);

    /// The map's own terrain at a point, whatever obstacles stand on it, if it has any there.
    fn base_terrain_at(&self, point: Vec3) -> Option<NavTerrain>;
}
