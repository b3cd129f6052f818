//! Dijkstra's algorithm over the nodes round an agent.

use std::{cell::Cell, cmp::Reverse, collections::BinaryHeap};

use bevy::math::{Vec2, Vec3};
use rustc_hash::FxHashSet;

use super::polyline::Polyline;
use crate::{model::NavPlane, nav_graph::MapSurface, search::Node};

/// The most nodes that one search expands.
const MAX_NODES: usize = 1024;

/// The map as one agent meets it.
pub(super) struct LocalSearch<'a> {
    pub surface: MapSurface<'a>,
    pub plane: NavPlane,
    /// The agent's height, which tells its floor.
    pub height: f32,
}

pub(super) struct Outcome {
    /// It leads to the goal or, if none was found, to the farthest node that was expanded.
    pub way: Polyline,
    is_found: bool,
}

impl Outcome {
    pub fn found(self) -> Option<Polyline> {
        self.is_found.then_some(self.way)
    }
}

impl LocalSearch<'_> {
    pub fn to_world(&self, point: Vec2) -> Vec3 {
        self.plane.to_world(point, self.height)
    }

    pub fn can_steer(&self, from: Vec2, to: Vec2) -> bool {
        self.surface
            .can_steer_to(self.to_world(from), self.to_world(to), f32::MAX)
    }

    /// The cheapest way from `start` to a node that `is_goal`. `weight` multiplies the length of the
    /// steps from a point. Each expansion is taken from `budget`.
    pub fn run(
        &self,
        start: Vec2,
        budget: &Cell<usize>,
        may_step: impl Fn([Vec2; 2]) -> bool,
        weight: impl Fn(Vec2) -> f32,
        is_goal: impl Fn(Vec2) -> bool,
    ) -> Outcome {
        let flat = |node| self.plane.to_map(self.surface.position(node)).0;
        // Each expanded point, and the index of its parent.
        let mut tree = vec![(start, 0)];
        let mut closed = FxHashSet::<Node>::default();
        // Costs are not negative, so their bits are in their order.
        let mut open = BinaryHeap::<Reverse<(u32, Node, usize)>>::new();
        if let Some(anchor) = self.surface.anchor(self.to_world(start).into()) {
            let exits = self.surface.exits(anchor).into_iter();
            let first = exits
                .filter(|&node| self.can_steer(start, flat(node)))
                .chain([anchor]);
            let cost = |node| start.distance(flat(node)) * weight(flat(node));
            open.extend(first.map(|node| Reverse((cost(node).to_bits(), node, 0))));
        }
        while let Some(Reverse((cost, node, parent))) = open.pop() {
            if closed.contains(&node) {
                continue;
            }
            let point = flat(node);
            if !may_step([tree[parent].0, point]) {
                continue;
            }
            closed.insert(node);
            tree.push((point, parent));
            budget.set(budget.get().saturating_sub(1));
            if is_goal(point) {
                return Outcome {
                    way: way_to_last(&tree),
                    is_found: true,
                };
            }
            if tree.len() > MAX_NODES || budget.get() == 0 {
                break;
            }
            let (cost, weight) = (f32::from_bits(cost), weight(point));
            for next in self.surface.exits(node) {
                if !closed.contains(&next) {
                    let cost = cost + point.distance(flat(next)) * weight;
                    open.push(Reverse((cost.to_bits(), next, tree.len() - 1)));
                }
            }
        }
        Outcome {
            way: way_to_last(&tree),
            is_found: false,
        }
    }
}

fn way_to_last(tree: &[(Vec2, usize)]) -> Polyline {
    let parent = |&index: &usize| (index > 0).then_some(tree[index].1);
    let indexes: Vec<_> = std::iter::successors(Some(tree.len() - 1), parent).collect();
    let mut way = Polyline::new(tree[0].0);
    way.extend(indexes.iter().rev().map(|&index| tree[index].0));
    way
}
