//! A waypoint graph in space: what is near a point, and which edges obstacles cross.

use bevy::prelude::*;

use smallvec::SmallVec;

use super::graph::{IN, OUT, WaypointGraph};
use crate::{
    compat::{Aabb2d, BoundingVolume, IntersectsVolume},
    model::{
        Bounds, MapGeometry, NavTerrain, Obstacle, ObstacleId, Obstacles, Place, ProfileId,
        Revision, stamped,
    },
    search::Node,
};

impl WaypointGraph {
    /// The height of every waypoint above the plane, if they have only ever had one.
    pub(crate) fn level(&self) -> Option<f32> {
        let [low, high] = [self.extent.0, self.extent.1].map(|end| self.plane().to_map(end).1);
        (low == high).then_some(low)
    }

    /// The world point that a place names. `None` for a cell, a removed waypoint, or a point that is
    /// not finite.
    pub(super) fn locate(&self, place: Place) -> Option<Vec3> {
        let point = match place {
            Place::Waypoint(id) => return self.position(id),
            Place::Cell(_) => return None,
            Place::PlanePoint(point) => self.plane().lift(point, 0.0),
            Place::Point(point) => point,
        };
        point.is_finite().then(|| self.project(point))
    }

    /// The waypoint that a place names, or else the one nearest it.
    pub(super) fn nearest_node(&self, place: Place) -> Option<Node> {
        match place {
            Place::Waypoint(id) => self.node(id).ok(),
            _ => self.nearest_first(self.locate(place)?).next(),
        }
    }

    pub(crate) fn nearest_first(&self, point: Vec3) -> impl Iterator<Item = Node> {
        let found = point.is_finite().then(|| self.tree.nearest_first(point));
        found.into_iter().flatten().copied()
    }

    pub(crate) fn nodes_within(&self, point: Vec3, distance: f32) -> impl Iterator<Item = Node> {
        let reach = (f64::from(distance) * 1.000_01).powi(2);
        self.tree
            .matching(move |bounds| bounds.distance_squared(point) <= reach)
            .copied()
    }

    /// Where the edges into `node` start, whatever obstacles lie on them.
    pub(crate) fn nodes_leading_to(&self, node: Node) -> impl Iterator<Item = Node> {
        self.slot(node).edges[IN].iter().map(|edge| edge.other)
    }

    /// The terrain of each obstacle, other than `ignored`, on a straight line.
    pub(super) fn stamps_between(
        &self,
        from: Vec3,
        to: Vec3,
        ignored: &[ObstacleId],
    ) -> SmallVec<[NavTerrain; 8]> {
        if self.obstacles.is_empty() {
            return SmallVec::new();
        }
        let near = self.obstacles_along([from, to], 0.0, ignored);
        let crossed = near.filter(|(near, [from, to])| near.shape.touches(*from, *to));
        crossed.map(|(obstacle, _)| obstacle.terrain).collect()
    }

    /// The obstacles that may be within `margin` of a line, each with the part of that which is on its storey.
    #[inline]
    pub(super) fn obstacles_along(
        &self,
        line: [Vec3; 2],
        margin: f32,
        ignored: &[ObstacleId],
    ) -> impl Iterator<Item = (&Obstacle, [Vec2; 2])> {
        let [from, to] = line.map(|end| self.plane().to_map(end).0);
        let (min, max) = (from.min(to), from.max(to));
        let near = (self.obstacles).near(Aabb2d { min, max }.grow(Vec2::splat(margin)), ignored);
        near.filter_map(move |near| Some((near, self.part_level_with(near, line)?)))
    }

    /// What obstacles make of a straight line, and whether another terrain lies on it too.
    pub(super) fn terrain_between(&self, from: Vec3, to: Vec3) -> (NavTerrain, bool) {
        let stamps = self.stamps_between(from, to, &[]);
        let top = stamped(NavTerrain::OPEN, stamps.iter().copied());
        (
            top,
            top != NavTerrain::BLOCKED && stamps.iter().any(|&stamp| stamp != top),
        )
    }

    /// Every waypoint that may be within `margin` of the obstacle, or at an end of an edge that is.
    pub(super) fn nodes_around(&self, obstacle: &Obstacle, margin: f32) -> Vec<Node> {
        self.nodes_near(obstacle.shape.bounds().grow(Vec2::splat(margin * 1.001)))
    }

    /// Every waypoint that may be within `bounds`, or at an end of an edge that is.
    pub(super) fn nodes_near(&self, bounds: Aabb2d) -> Vec<Node> {
        let reach = self.longest_edge * 1.001;
        let [low, high] = [
            (bounds.min - reach, f32::MIN),
            (bounds.max + reach, f32::MAX),
        ]
        .map(|(corner, height)| self.plane().to_world(corner, height));
        let is_near = |&node: &Node| {
            let neighbours = self
                .slot(node)
                .edges
                .iter()
                .flatten()
                .map(|edge| edge.other);
            neighbours
                .chain([node])
                .any(|other| bounds.intersects(&self.bounds_between(node, other)))
        };
        let around = Bounds::from_corners(low, high);
        let found = self.tree.matching(|each| each.intersects(&around));
        found.copied().filter(is_near).collect()
    }

    /// The box round two waypoints, as the map is drawn.
    fn bounds_between(&self, from: Node, to: Node) -> Aabb2d {
        let [a, b] = [from, to].map(|node| self.plane().to_map(self.slot(node).position).0);
        Aabb2d {
            min: a.min(b),
            max: a.max(b),
        }
    }

    pub(crate) fn replace_obstacle(&mut self, id: ObstacleId, new: Option<Obstacle>) {
        let changed = Obstacles::replace(&mut self.obstacles, id, new);
        let wall = (changed[1].as_ref()).filter(|new| new.terrain == NavTerrain::BLOCKED);
        let mut areas = changed
            .each_ref()
            .map(|it| it.as_ref().map(|it| it.shape.bounds()));
        // An obstacle that has moved a little crosses nearly the same edges.
        if let [Some(old), Some(new)] = areas
            && old.intersects(&new)
        {
            areas = [None, Some(old.merge(&new))];
        }
        for area in areas.into_iter().flatten() {
            // Even with no edge crossed, it may hide a waypoint from a point.
            self.revision = Revision::fresh();
            self.restamp_edges_of(self.nodes_near(area), Some(area), wall.map(AsRef::as_ref));
        }
    }

    /// The graph without the obstacles that make an edge more expensive for `profile`, other than fixed ones.
    pub(crate) fn with_lowest_costs(&self, profile: ProfileId) -> Self {
        let mut graph = self.clone();
        let cost = |terrain| {
            self.profiles
                .get(profile)
                .and_then(|profile| profile.cost(terrain))
                .unwrap_or(f32::INFINITY)
        };
        for obstacle in self
            .obstacles
            .iter()
            .filter(|obstacle| !matches!(obstacle.id, ObstacleId::Fixed(_)))
        {
            if cost(obstacle.terrain) > cost(NavTerrain::OPEN) {
                graph.replace_obstacle(obstacle.id, None);
            }
        }
        graph
    }

    /// With `changed`, only the edges that may cross those bounds. No obstacle is looked up for those that
    /// begin within `wall`.
    pub(super) fn restamp_edges_of(
        &mut self,
        nodes: Vec<Node>,
        changed: Option<Aabb2d>,
        wall: Option<&Obstacle>,
    ) {
        for from in nodes {
            self.refresh_links_at(from);
            let start = self.slot(from).position;
            let is_walled = wall.is_some_and(|wall| {
                (self.part_level_with(wall, [start; 2]))
                    .is_some_and(|[at, _]| wall.shape.signed_distance_to(at.as_dvec2()) < 0.0)
            });
            for index in 0..self.slot(from).edges[OUT].len() {
                let edge = self.slot(from).edges[OUT][index];
                let stamp = if is_walled {
                    (NavTerrain::BLOCKED, false)
                } else if changed.is_none_or(|changed| {
                    changed.intersects(&self.bounds_between(from, edge.other))
                }) {
                    self.terrain_between(start, self.slot(edge.other).position)
                } else {
                    continue;
                };
                if edge.is_mixed || stamp != (edge.terrain, false) {
                    self.stamp_edge(from, edge.other, stamp);
                }
            }
        }
    }
}
