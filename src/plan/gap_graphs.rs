//! The two graphs that fleeing searches: one finds the widest gap to keep, and the other keeps it.

use super::planner::Edges;
use crate::search::{Cost, Graph, Neighbours, Node, Via};

/// A gap as a cost, which is lower the wider the gap is. Floats that are not negative sort as their
/// bits do.
fn danger_of(gap: f32) -> Cost {
    Cost::from(f32::INFINITY.to_bits().saturating_sub(gap.to_bits()))
}

/// The gap that a cost of [`Bottleneck`] stands for.
pub(super) fn gap_of(danger: Cost) -> f32 {
    f32::from_bits(f32::INFINITY.to_bits() - danger as u32)
}

/// A graph in which a path costs the greatest danger of any of its hops.
pub(super) struct Bottleneck<E, F> {
    pub edges: E,
    /// Takes the node that is expanded and a neighbour. `None` leaves the hop out.
    pub hop_gap: F,
}

impl<E: Edges, F: Fn(Node, Node) -> Option<f32>> Graph for Bottleneck<E, F> {
    fn expand(&mut self, node: Node, danger: Cost, _: Via, neighbours: &mut impl Neighbours) {
        self.edges.for_each(node, |next, _, via| {
            if neighbours.records().improves(next, danger)
                && let Some(gap) = (self.hop_gap)(node, next)
            {
                neighbours.offer(next, danger.max(danger_of(gap)), via, node);
            }
        });
    }
}

/// A graph of only some hops.
pub(super) struct Filtered<E, F> {
    pub edges: E,
    /// Takes the node that is expanded and a neighbour.
    pub allows: F,
}

impl<E: Edges, F: Fn(Node, Node) -> bool> Graph for Filtered<E, F> {
    fn expand(&mut self, node: Node, cost: Cost, _: Via, neighbours: &mut impl Neighbours) {
        self.edges.for_each(node, |next, hop_cost, via| {
            if neighbours.records().improves(next, cost + hop_cost) && (self.allows)(node, next) {
                neighbours.offer(next, cost + hop_cost, via, node);
            }
        });
    }
}
