//! What differs between two snapshots of a waypoint graph.

use bevy::prelude::*;

use super::graph::{OUT, Slot, WaypointGraph};
use crate::{
    model::{BodyMargin, ChangeLog, Changes, Impact, NavTerrain, Obstacle, ProfileSet},
    search::Node,
};

/// A radius is rounded up to its class by less than this.
const BODY_MARGIN: BodyMargin = BodyMargin {
    per_radius: 1.04,
    extra: 0.0,
};

impl WaypointGraph {
    /// What has changed since `old`, whose ids mean the same waypoints.
    pub(crate) fn changes_since(&self, old: &Self) -> Changes {
        let mut log = ChangeLog::new(self.plane(), BODY_MARGIN);
        self.log_profiles(old, &mut log);
        if self.plane() != old.plane() || self.slots.len() < old.slots.len() {
            log.add_everywhere(Impact::ANY);
        } else {
            self.log_waypoints(old, &mut log);
            self.log_obstacles(old, &mut log);
            for (impact, link) in self.links.all.changes_since(&old.links.all) {
                for end in [link.from, link.to] {
                    let points = [old, self]
                        .into_iter()
                        .filter_map(|graph| graph.position(end));
                    points.for_each(|point| log.add(impact, self.area_between([point; 2])));
                }
            }
        }
        Changes {
            longest_edge: self.longest_edge.max(old.longest_edge),
            ..log.finish()
        }
    }

    /// All that is not open ground lies under an obstacle.
    fn log_profiles(&self, old: &Self, log: &mut ChangeLog) {
        let anywhere = Impact::of_profiles(&old.profiles, &self.profiles);
        if anywhere == Impact::default() {
            return;
        }
        if (old.profiles.iter()).any(|(id, _)| self.profiles.get(id).is_none()) {
            return log.add_everywhere(anywhere);
        }
        let impact_on = |terrain| Impact::of_terrain([&old.profiles, &self.profiles], [terrain; 2]);
        log.add_everywhere(impact_on(NavTerrain::OPEN));
        for obstacle in old.obstacles.iter().chain(self.obstacles.iter()) {
            if obstacle.terrain != NavTerrain::BLOCKED {
                log.add(impact_on(obstacle.terrain), area_of(obstacle));
            }
        }
    }

    fn area_between(&self, points: [Vec3; 2]) -> Rect {
        let [from, to] = points.map(|point| self.plane().to_map(point).0);
        with_rounding(Rect::from_corners(from, to))
    }

    fn area_of_edge(&self, from: Node, to: Node) -> Rect {
        self.area_between([from, to].map(|node| self.slot(node).position))
    }

    fn log_waypoints(&self, old: &Self, log: &mut ChangeLog) {
        for (first, before, after) in self.slots.differences(&old.slots) {
            let nodes = first as Node..old.slots.len() as Node;
            for (node, (before, after)) in nodes.zip(before.iter().zip(after)) {
                if (old.id(node), before.position) != (self.id(node), after.position) {
                    old.log_waypoint(node, Impact::closing(ProfileSet::ALL), log);
                    self.log_waypoint(node, Impact::opening(ProfileSet::ALL), log);
                } else if given_edges(before).ne(given_edges(after)) {
                    self.log_edges(old, node, log);
                }
            }
        }
        for node in old.slots.len() as Node..self.slots.len() as Node {
            self.log_waypoint(node, Impact::opening(ProfileSet::ALL), log);
        }
    }

    /// Logs a waypoint, unless its slot is vacant, and all its edges.
    fn log_waypoint(&self, node: Node, impact: Impact, log: &mut ChangeLog) {
        let (slot, is_present) = (self.slot(node), self.id(node).generation % 2 == 1);
        let others = slot.edges.iter().flatten().map(|edge| edge.other);
        for other in others.chain(is_present.then_some(node)) {
            log.add(impact, self.area_of_edge(node, other));
        }
    }

    /// Logs the edges from `node` that have come or gone, or been given another cost.
    fn log_edges(&self, old: &Self, node: Node, log: &mut ChangeLog) {
        for graph in [old, self] {
            for edge in &graph.slot(node).edges[OUT] {
                let [before, after] = [old, self].map(|graph| {
                    let exists = (edge.other as usize) < graph.slots.len();
                    Some(exists.then(|| graph.edge(node, edge.other))??.cost)
                });
                if before != after {
                    let impact = Impact::of(ProfileSet::ALL, before, after);
                    log.add(impact, graph.area_of_edge(node, edge.other));
                }
            }
        }
    }

    fn log_obstacles(&self, old: &Self, log: &mut ChangeLog) {
        if self.obstacles.revision == old.obstacles.revision {
            return;
        }
        for (own, other, is_placed) in [(self, old, true), (old, self, false)] {
            for obstacle in own.obstacles.not_in(&other.obstacles) {
                log.add(self.impact_of(obstacle, is_placed), area_of(obstacle));
            }
        }
    }

    /// Of placing an obstacle, or of removing it.
    fn impact_of(&self, obstacle: &Obstacle, is_placed: bool) -> Impact {
        let mut impact = Impact::default();
        for (id, profile) in self.profiles.iter() {
            let [bare, covered] =
                [NavTerrain::OPEN, obstacle.terrain].map(|terrain| profile.cost(terrain));
            let change = |without: Option<f32>| match is_placed {
                true => Impact::of(ProfileSet::only(id), without, covered),
                false => Impact::of(ProfileSet::only(id), covered, without),
            };
            // The most expensive obstacle on an edge counts, and there may be a cheaper one.
            impact |= change(bare) | change(Some(0.0));
        }
        impact
    }
}

fn area_of(obstacle: &Obstacle) -> Rect {
    let bounds = obstacle.shape.bounds();
    with_rounding(Rect::from_corners(bounds.min, bounds.max))
}

/// Without what obstacles make of them, since those are logged apart.
fn given_edges(slot: &Slot) -> impl Iterator<Item = (Node, f32)> {
    slot.edges[OUT].iter().map(|edge| (edge.other, edge.cost))
}

/// A traveller on an edge is a rounding error off its line.
fn with_rounding(area: Rect) -> Rect {
    area.inflate(area.min.abs().max(area.max.abs()).max_element() * 1e-5)
}
