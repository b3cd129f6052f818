//! The local queries of [`Surface`] and [`MapGeometry`], on a waypoint graph.

use bevy::prelude::*;
use smallvec::SmallVec;

use super::{
    graph::{OUT, WaypointGraph},
    surface::{CANDIDATES, GraphSurface},
};
use crate::{
    model::{
        Exits, LinkId, LinkStep, MapGeometry, NavPath, NavShape, NavTerrain, Nodes, PathSurface,
        Place, Rebased, Segment, SteeringSurface, SteppingSurface, Surface, Wall,
    },
    search::Node,
};

impl MapGeometry for WaypointGraph {
    fn resolution(&self) -> Option<f32> {
        None
    }

    fn floor_of(&self, _: Vec3) -> i32 {
        0
    }

    fn obstacle_heights(&self, shape: &NavShape, origin: Vec3) -> [f32; 2] {
        self.storey_of(shape, origin)
    }

    fn project(&self, point: Vec3) -> Vec3 {
        let (flat, height) = self.plane().to_map(point);
        self.plane().to_world(flat, self.level().unwrap_or(height))
    }

    fn ground_near(&self, point: Vec3) -> Vec3 {
        if self.level().is_some() {
            return self.project(point);
        }
        let nearest = self.nearest(point).and_then(|id| self.position(id));
        nearest.unwrap_or(point)
    }

    fn is_near_link_from(&self, _: Vec3, _: i32) -> bool {
        false
    }

    #[inline]
    fn separation(&self, from: Vec3, to: Vec3) -> (u32, f32) {
        (0, from.distance(to))
    }

    fn base_terrain_at(&self, _: Vec3) -> Option<NavTerrain> {
        None
    }
}

impl Surface for GraphSurface<'_> {
    fn locate(&self, place: Place) -> Option<Vec3> {
        self.graph.locate(place)
    }

    fn anchors(&self, place: Place) -> Nodes {
        let anchor = self
            .locate(place)
            .and_then(|point| self.anchor_at(place, point));
        Nodes::from_iter(anchor)
    }

    #[inline]
    fn position(&self, node: Node) -> Vec3 {
        self.graph.slot(node).position
    }

    #[inline]
    fn place_of(&self, node: Node) -> Place {
        self.graph.id(node).into()
    }

    #[inline]
    fn node_of(&self, place: Place) -> Option<Node> {
        match place {
            Place::Waypoint(id) => self.graph.node(id).ok(),
            _ => None,
        }
    }

    fn exact_place(&self, place: Place) -> Place {
        place
    }

    fn is_clear(&self, from: Vec3, to: Vec3) -> bool {
        self.has_room([from, to], self.radius)
    }

    fn way_out(&self, point: Vec3, toward: Option<Vec3>) -> Option<(Place, Vec3)> {
        if self.is_clear(point, point) {
            return None;
        }
        let node = if !self.has_room([point; 2], 0.0) {
            self.nearest_uncovered(point)
        } else if let Some(anchor) = self.anchor(point.into()) {
            // It only brushes a shape, and any path that it has leads away from that.
            if toward.is_some() {
                return None;
            }
            if let Some(fit) = self.pushed_clear(point) {
                return Some((fit.into(), fit));
            }
            Some(anchor)
        } else {
            // It is wedged between shapes, and must not be pushed through one.
            self.graph
                .nearest_first(point)
                .take(CANDIDATES)
                .find(|&node| {
                    self.is_open(node) && self.is_centre_clear(point, self.position(node))
                })
        }?;
        Some((self.place_of(node), self.position(node)))
    }

    fn link_teleports(&self, link: LinkId) -> Option<bool> {
        Some(self.graph.link(link)?.teleports)
    }

    fn shared_radius(&self) -> Option<f32> {
        Some(self.class.radius())
    }
}

impl PathSurface for GraphSurface<'_> {
    fn segment_cost(&self, path: &NavPath, index: usize) -> Option<f32> {
        let (end, [from_point, to_point]) = (path.corridor[index], path.segment_ends(index));
        if end.segment == Segment::Forced {
            let has_moved =
                matches!(end.place, Place::Waypoint(_)) && self.locate(end.place) != Some(to_point);
            return (!has_moved).then_some(end.cost);
        }
        let [from, to] = path.segment_places(index).map(|place| self.node_of(place));
        let (from, to) = from.zip(to)?;
        match end.segment {
            Segment::Line => self.can_leave(from_point, to_point).then_some(0.0),
            _ if self.position(to) != to_point => None,
            Segment::Link(id) => self.link_cost(self.graph.link(id)?, from, to),
            _ => self.edge_cost(from, to),
        }
    }

    fn cost_tolerance(&self) -> f32 {
        0.0
    }

    /// The edge that a traveller is on counts as paid, since its next path starts at the far end.
    fn rest_of_segment(
        &self,
        path: &NavPath,
        index: usize,
        _: Vec3,
        committed_to: Option<Place>,
    ) -> Option<f32> {
        let before = path.corridor[index - 1];
        let is_on_link_before =
            matches!(before.segment, Segment::Link(_)) && committed_to == Some(before.place);
        (!is_on_link_before).then_some(0.0)
    }

    fn start_point(&self, place: Place) -> Option<Vec3> {
        self.locate(place)
    }

    fn trim_start(
        &self,
        path: &mut NavPath,
        start: Place,
        point: Vec3,
        _: bool,
    ) -> Option<Rebased> {
        let passed = (0..path.points.len())
            .find(|&at| path.corridor[at].place == start && path.points[at] == point)?;
        path.skip_to(passed);
        Some(Rebased::StillCheapest)
    }

    fn skip_passed_anchor(&self, path: &mut NavPath) {
        let &[here, waypoint, next, ..] = &path.points[..] else {
            return;
        };
        let is_past = match (path.corridor[1].segment, path.corridor[2].segment) {
            (Segment::Line, Segment::Line) => {
                (waypoint - here).dot(next - here) < 0.0 && self.is_clear(here, next)
            }
            (Segment::Line, Segment::Steps) => {
                let off_edge = Segment3d::new(waypoint, next)
                    .closest_point(here)
                    .distance(here);
                off_edge <= waypoint.distance(next) * 1e-3
            }
            _ => false,
        };
        if is_past {
            path.remove(1);
        }
    }
}

/// Agents keep near their edges, and the only walls are obstacles.
impl SteeringSurface for GraphSurface<'_> {
    fn is_passable(&self, _: Vec3) -> bool {
        true
    }

    fn is_centre_clear(&self, from: Vec3, to: Vec3) -> bool {
        self.has_room([from, to], 0.0)
    }

    fn can_steer_to(&self, from: Vec3, to: Vec3, _: f32) -> bool {
        self.can_leave(from, to)
    }

    /// The path of a point may graze a shape, so only a traveller with a radius is held off.
    fn boundary(&self, point: Vec3, _: f32, stride: f32, report: &mut dyn FnMut(Wall)) {
        if self.radius == 0.0 {
            return;
        }
        self.contacts(point, stride).into_iter().for_each(report);
    }

    fn highest_ground_cost(&self, _: Vec3, _: Vec3) -> f32 {
        0.0
    }

    fn limit_ground_cost(&mut self, _: f32) {}

    fn shortcut_cost(&self, _: Vec3, _: &NavPath, _: usize) -> Option<f32> {
        None
    }

    fn beyond_pinch(&self, _: Vec3, _: Vec3) -> Option<Vec3> {
        None
    }
}

impl SteppingSurface for GraphSurface<'_> {
    fn exits(&self, node: Node) -> Exits {
        let ends = self.graph.slot(node).edges[OUT]
            .iter()
            .map(|edge| edge.other);
        ends.filter(|&to| self.edge_cost(node, to).is_some())
            .collect()
    }

    fn exit_costs(&self, node: Node) -> SmallVec<[(Node, f32); 8]> {
        let edges = self.graph.slot(node).edges[OUT].iter();
        edges
            .filter_map(|edge| Some((edge.other, self.edge_cost(node, edge.other)?)))
            .collect()
    }

    fn link_steps(&self) -> Vec<LinkStep> {
        let mut steps = Vec::new();
        for (id, link) in self.graph.links() {
            for [from, to] in link.ways().map(|ends| ends.map(|end| end.node)) {
                if self.link_cost(link, from, to).is_some() {
                    steps.push(LinkStep { id, from, to });
                }
            }
        }
        steps
    }

    fn has_edge(&self, from: Place, to: Place) -> bool {
        let ends = self.node_of(from).zip(self.node_of(to));
        ends.is_some_and(|(from, to)| self.graph.edge(from, to).is_some())
    }

    fn crossing_step(&self, _: Node, _: Node) -> Option<[Node; 2]> {
        None
    }

    fn bend_in_step(&self, _: Node, _: Node) -> Option<Vec3> {
        None
    }

    fn places_along(&self, path: &NavPath) -> Vec<Place> {
        path.waypoints().map(Place::Waypoint).collect()
    }

    fn stepping_stone(&self, _: Place, _: Place) -> Option<Node> {
        None
    }
}
