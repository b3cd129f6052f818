//! The `pathfinding` crate's A*: the baseline of every speed-up, and the reference for every cost.

use crate::maps::{Node, Query, Space};

pub const NAME: &str = "pathfinding::astar";

pub fn astar(space: &impl Space, Query { start, goal }: Query) -> Option<(Vec<Node>, u32)> {
    pathfinding::prelude::astar(
        &start,
        |&node| space.successors(node),
        |&node| space.heuristic(node, goal),
        |&node| node == goal,
    )
}
