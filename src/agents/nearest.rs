//! A short breadth-first search from an agent's node.

use crate::{
    model::Surface,
    search::{Algorithm, Node, StateSearch},
};

/// The way, last node first and without `start`, to the goal that is fewest steps off. It gives up
/// after expanding `budget` nodes.
pub(super) fn way_to_nearest(
    surface: &dyn Surface,
    start: Node,
    budget: u32,
    is_passable: impl Fn(Node) -> bool,
    is_goal: impl Fn(Node) -> bool,
) -> Option<Vec<Node>> {
    let successors = |&node: &Node| {
        surface
            .exits(node)
            .into_iter()
            .filter(|&exit| is_passable(exit))
            .map(|exit| (exit, 1))
    };
    let search = StateSearch::new(budget).with_algorithm(Algorithm::BreadthFirst);
    let way = search
        .find(start, successors, |_| 0, |&node| is_goal(node))
        .ok()?;
    Some(way.states[1..].iter().rev().copied().collect())
}
