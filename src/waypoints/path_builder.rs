//! From the waypoints that a search passed to a path in the world.

use bevy::prelude::*;

use super::surface::GraphSurface;
use crate::{
    model::{Layout, NavPath, PathPoint, Segment, WaypointId},
    search::Node,
};

impl GraphSurface<'_> {
    /// The path between two points by way of `first`, and then of each hop's waypoint at its cost.
    /// `waypoint` gives a node's position and id.
    #[inline]
    pub(super) fn path_along(
        &self,
        first: Node,
        hops: &[(Node, f32)],
        [start, goal]: [Vec3; 2],
        waypoint: impl Fn(Node) -> (Vec3, WaypointId),
    ) -> NavPath {
        let mut points = Vec::with_capacity(hops.len() + 3);
        let mut corridor = Vec::with_capacity(hops.len() + 3);
        let (first_point, first_id) = waypoint(first);
        let (last_point, last_id) = waypoint(hops.last().map_or(first, |hop| hop.0));
        let moves = !hops.is_empty() || start != goal;
        points.push(start);
        if moves && start != first_point {
            points.push(first_point);
        }
        let first_hop = points.len();
        corridor.resize(first_hop, PathPoint::new(first_id, Segment::Line, 0.0));
        points.extend(hops.iter().map(|&(node, _)| waypoint(node).0));
        corridor.extend(
            hops.iter()
                .map(|&(node, cost)| PathPoint::new(waypoint(node).1, Segment::Steps, cost)),
        );
        if !self.graph.links.is_empty() {
            self.mark_links(first, hops, &mut corridor[first_hop..]);
        }
        if moves && goal != last_point {
            points.push(goal);
            corridor.push(PathPoint::new(last_id, Segment::Line, 0.0));
        }
        NavPath::new(points, corridor, Layout::Square)
    }

    /// A search does not tell links from edges. `corridor` has a point for each hop.
    fn mark_links(&self, mut from: Node, hops: &[(Node, f32)], corridor: &mut [PathPoint]) {
        for (&(to, _), path_point) in hops.iter().zip(corridor) {
            if let Some((segment, _)) = self.segment_between(from, to) {
                path_point.segment = segment;
            }
            from = to;
        }
    }
}
