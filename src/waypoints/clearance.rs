//! Keeping a traveller's body clear of the obstacles on a waypoint graph.

use bevy::prelude::*;

use smallvec::SmallVec;

use super::surface::GraphSurface;
use crate::{
    compat::BoundingVolume,
    model::{Bounds, NavShape, NavTerrain, Surface, Wall},
    search::Node,
};

/// The share of its radius by which a body may overlap a shape, so that one that exactly fits is let
/// through whatever rounding has done.
const TOLERANCE: f64 = 1e-3;

/// How many waypoints a traveller under an obstacle tries for a way out, of those that this does not cover.
const ESCAPE_CANDIDATES: usize = 4096;

/// A radius, rounded up by at most 1 part in 32. Travellers of one class share a view.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct RadiusClass(pub u16);

impl RadiusClass {
    pub const POINT: Self = Self(0);
    /// A class is the exponent of an `f32` and the top five bits of its mantissa.
    const DROPPED_BITS: u32 = 18;

    #[inline]
    pub fn of(radius: f32) -> Self {
        Self(radius.abs().to_bits().div_ceil(1 << Self::DROPPED_BITS) as u16)
    }

    /// The largest radius in the class.
    #[inline]
    pub fn radius(self) -> f32 {
        f32::from_bits(u32::from(self.0) << Self::DROPPED_BITS).min(f32::MAX)
    }
}

/// Whether a disc can go along `line` without touching `shape`.
fn clears(shape: &NavShape, line: [Vec2; 2], radius: f32) -> bool {
    shape.gap_to(line) > f64::from(radius) * (1.0 - TOLERANCE)
}

impl GraphSurface<'_> {
    /// The shapes that stop this traveller and may be within `margin` of a line, each with the part of that
    /// which is on its storey, as the map is drawn.
    fn walls_near(
        &self,
        line: [Vec3; 2],
        margin: f32,
    ) -> impl Iterator<Item = (&NavShape, [Vec2; 2])> {
        let stops = |terrain| terrain != NavTerrain::OPEN && self.profile.cell_cost(terrain) == 0;
        let near = self.graph.obstacles_along(line, margin, &self.ignored);
        near.filter(move |(obstacle, _)| stops(obstacle.terrain))
            .map(|(obstacle, part)| (&obstacle.shape, part))
    }

    /// Whether a disc of `radius` can go straight between two points.
    #[inline]
    pub(super) fn has_room(&self, line: [Vec3; 2], radius: f32) -> bool {
        self.graph.obstacles.is_empty()
            || self
                .walls_near(line, radius)
                .all(|(wall, line)| clears(wall, line, radius))
    }

    /// Whether every traveller of this one's class fits along the line between two waypoints.
    #[inline]
    pub(super) fn class_fits(&self, from: Node, to: Node) -> bool {
        self.has_room(
            [from, to].map(|node| self.position(node)),
            self.class.radius(),
        )
    }

    /// As [`Surface::is_clear`], but a body that already overlaps a shape may go any way that takes it no
    /// deeper.
    pub(super) fn can_leave(&self, from: Vec3, to: Vec3) -> bool {
        self.graph.obstacles.is_empty() || {
            self.walls_near([from, to], self.radius)
                .all(|(wall, line)| {
                    let goes_no_deeper = || {
                        let gap = wall.gap_to([line[0]; 2]);
                        gap > 0.0 && wall.gap_to(line) >= gap * (1.0 - 1e-9)
                    };
                    clears(wall, line, self.radius) || goes_no_deeper()
                })
        }
    }

    /// The nearest open waypoint to a point that is under an obstacle. Whole parts of the graph that are
    /// under it too are passed over, so the time grows with its outline and not with its area.
    pub(super) fn nearest_uncovered(&self, point: Vec3) -> Option<Node> {
        let covering = (self.walls_near([point; 2], 0.0))
            .filter_map(|(wall, line)| (!clears(wall, line, 0.0)).then_some(wall));
        let size = |wall: &&NavShape| wall.bounds().visible_area();
        let largest = covering.max_by(|a, b| size(a).total_cmp(&size(b)))?;
        let may_stick_out = |bounds: &Bounds| {
            let (centre, radius) = bounds.sphere();
            let centre = self.graph.plane().to_map(centre).0.as_dvec2();
            largest.signed_distance_to(centre) >= f64::from(radius) * -1.001
        };
        let nearest = self.graph.tree.nearest_matching(point, may_stick_out);
        nearest
            .copied()
            .take(ESCAPE_CANDIDATES)
            .find(|&node| self.is_open(node))
    }

    /// The shapes that a body at `point` could touch within `stride`, nearest first.
    pub(super) fn contacts(&self, point: Vec3, stride: f32) -> SmallVec<[Wall; 4]> {
        let centre = self.graph.plane().to_map(point).0;
        let wall = |(shape, _): (&NavShape, _)| {
            let (toward, distance) = shape.contact(centre.as_dvec2())?;
            let gap = (distance - f64::from(self.radius) * (1.0 - TOLERANCE / 2.0)) as f32;
            (gap < stride).then_some(Wall {
                toward: toward.as_vec2(),
                gap,
            })
        };
        let near = self.walls_near([point; 2], self.radius + stride);
        let mut walls: SmallVec<[_; 4]> = near.filter_map(wall).collect();
        walls.sort_by(|a, b| a.gap.total_cmp(&b.gap));
        walls
    }

    /// Where a body that overlaps a shape fits, if it need only back away from that.
    pub(super) fn pushed_clear(&self, point: Vec3) -> Option<Vec3> {
        let deepest = *self.contacts(point, 0.0).first()?;
        let fit = point
            + self
                .graph
                .plane()
                .to_world(deepest.toward * deepest.gap, 0.0);
        (self.is_clear(fit, fit) && self.can_leave(point, fit) && self.touches_graph(fit))
            .then_some(fit)
    }

    /// Whether a body at `point` overlaps the nearest waypoint or one of its edges. One that an obstacle
    /// keeps pushing would otherwise be swept off the graph.
    fn touches_graph(&self, point: Vec3) -> bool {
        self.nearest(point.into()).is_some_and(|node| {
            let others = self.edges(node, false).map(|(other, _)| other);
            others.chain([node]).any(|other| {
                let edge = Segment3d::new(self.position(node), self.position(other));
                edge.closest_point(point).distance(point) <= self.class.radius()
            })
        })
    }

    /// Whether the traveller can be on `from`, and nothing is on the line to `goal` but what stands on it.
    pub(super) fn is_next_to(&self, from: Node, goal: Node) -> bool {
        let line = [from, goal].map(|node| self.position(node));
        let mut walls = self.walls_near(line, 0.0);
        from != goal
            && self.is_open(from)
            && walls.all(|(wall, line)| clears(wall, line, 0.0) || !clears(wall, [line[1]; 2], 0.0))
    }
}
