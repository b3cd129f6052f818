//! Seeded queries for any map.

use bevy::prelude::Vec2;
use pathfinding::prelude::bfs_reach;
use rand::RngExt;

use super::{ByteGrid, Node, Query, Space, seeded};

/// The nodes of the largest connected component.
pub fn largest_component(space: &impl Space) -> Vec<Node> {
    let (mut is_seen, mut largest) = (vec![false; space.node_count() as usize], Vec::new());
    for seed in 0..space.node_count() {
        if is_seen[seed as usize] || !space.is_open(seed) {
            continue;
        }
        is_seen[seed as usize] = true;
        let (mut region, mut next) = (vec![seed], 0);
        while let Some(&node) = region.get(next) {
            for (to, _) in space.successors(node) {
                if !is_seen[to as usize] {
                    is_seen[to as usize] = true;
                    region.push(to);
                }
            }
            next += 1;
        }
        if region.len() > largest.len() {
            largest = region;
        }
    }
    largest
}

/// Queries between random nodes of the largest component. Empty if nothing is open.
pub fn anywhere(space: &impl Space, count: usize) -> Vec<Query> {
    let (component, mut random) = (largest_component(space), seeded(1));
    let mut pick = || component[random.random_range(..component.len())];
    let queries = (0..count).filter(|_| !component.is_empty()).map(|_| Query {
        start: pick(),
        goal: pick(),
    });
    queries.collect()
}

/// Queries between the same relative positions, whatever the size of the map. Each end is moved to
/// the nearest node of the largest component.
pub fn to_scale(map: &ByteGrid, count: usize) -> Vec<Query> {
    let (component, mut random) = (largest_component(map), seeded(13));
    let mut pick = || {
        let point = (Vec2::from_array(random.random()) * map.size.as_vec2()).as_ivec2();
        let distance = |&node: &Node| map.cell(node).distance_squared(point);
        component.iter().copied().min_by_key(distance)
    };
    let queries = (0..count).map(|_| {
        Some(Query {
            start: pick()?,
            goal: pick()?,
        })
    });
    queries.flatten().collect()
}

/// Each goal is among the `within` places fewest steps from its start.
pub fn nearby(space: &impl Space, count: usize, within: usize) -> Vec<Query> {
    let mut random = seeded(2);
    let shorten = |Query { start, .. }| {
        let flood = bfs_reach(start, |&node| space.successors(node).map(|step| step.0));
        let goal = flood.take(random.random_range(2..=within)).last();
        Query {
            start,
            goal: goal.unwrap_or(start),
        }
    };
    anywhere(space, count).into_iter().map(shorten).collect()
}
