//! Dijkstra's algorithm over the whole of a grid whose cells all cost the same.
//!
//! With only two lengths of step, a first-in-first-out queue for each stays sorted by itself.

use std::collections::VecDeque;

use super::{
    bits::Bits,
    canonical::{ALL_TURNS, CANONICAL_TURNS},
    movement::{COST_UNIT, DIAGONAL, DIRECTIONS, STRAIGHT},
    view::GridView,
};
use crate::{
    plan::{DijkstraMap, DijkstraQuery, Reached},
    search::{NODE_BITS, Node},
    task::yield_now,
};

/// Stands for the direction by which a source is reached.
const NO_STEP: u8 = 8;

/// Lengths count from here, so that none can be taken for a position, or improve on one.
const ZERO_LENGTH: u32 = 1 << NODE_BITS;

#[derive(Clone, Copy)]
struct OpenNode {
    length: u32,
    node: Node,
    direction: u8,
}

/// For a uniform view. `None` if it has links, if the query has a cost limit or sources that start at
/// a cost, or if a path is so long, over a million cells, that its length does not fit 32 bits.
pub(super) async fn uniform_dijkstra(
    view: &GridView,
    query: DijkstraQuery<'_>,
) -> Option<DijkstraMap> {
    let is_supported = view.link_edges.forward.is_empty()
        && query.max_cost.is_infinite()
        && query.sources.iter().all(|&(_, cost)| cost == 0.0);
    if !is_supported {
        return None;
    }
    // Touching this much fresh memory at once would hold up a frame.
    let (nodes, mut marks) = (view.lattice.nodes(), Vec::new());
    marks.reserve_exact(nodes);
    while marks.len() < nodes {
        marks.resize(nodes.min(marks.len() + (1 << 16)), u32::MAX);
        yield_now().await;
    }
    let mut search = UniformDijkstra {
        view,
        marks,
        reached: Vec::with_capacity(nodes),
        queues: Default::default(),
    };
    for &(node, _) in query.sources {
        if search.marks[node as usize] > ZERO_LENGTH {
            search.marks[node as usize] = ZERO_LENGTH;
            search.queues[0].push_back(OpenNode {
                length: ZERO_LENGTH,
                node,
                direction: NO_STEP,
            });
        }
    }
    while search.advance()? {
        yield_now().await;
    }
    search.reached.shrink_to_fit();
    Some(DijkstraMap::from_parts(
        search.reached,
        search.marks,
        query.backward,
    ))
}

struct UniformDijkstra<'a> {
    view: &'a GridView,
    /// By node, the least length so far and then, once it is closed, its position in `reached` plus
    /// one. One array for both halves the reads that miss the cache.
    marks: Vec<u32>,
    reached: Vec<Reached>,
    /// Of straight steps, and of longer ones.
    queues: [VecDeque<OpenNode>; 2],
}

impl UniformDijkstra<'_> {
    /// Does a slice of the work, and returns whether there is more.
    fn advance(&mut self) -> Option<bool> {
        let view = self.view;
        let turns = if view.movement.is_octile() {
            &CANONICAL_TURNS
        } else {
            &ALL_TURNS
        };
        let steps = DIRECTIONS.map(|step| (view.lattice.offset(step), view.movement.length(step)));
        let cost_of_length = f64::from(view.cost_range.0) / COST_UNIT as f64;
        for _ in 0..2048 {
            let [straight, long] = (self.queues.each_ref())
                .map(|queue| queue.front().map_or(u32::MAX, |open| open.length));
            let Some(open) = self.queues[usize::from(long < straight)].pop_front() else {
                return Some(false);
            };
            let OpenNode {
                length,
                node,
                direction,
            } = open;
            if self.marks[node as usize] != length {
                continue;
            }
            length.checked_add(DIAGONAL + 1)?;
            let back = steps.get(usize::from(direction)).map(|step| -step.0);
            self.reached.push(Reached {
                node,
                parent: node.wrapping_add_signed(back.unwrap_or(0)),
                cost: (f64::from(length - ZERO_LENGTH) * cost_of_length) as f32,
            });
            self.marks[node as usize] = self.reached.len() as u32;
            let legal = turns[usize::from(direction)][usize::from(view.steps[node as usize])];
            for direction in Bits::ones(legal.into()) {
                let (offset, step) = steps[direction & 7];
                let (node, length) = (node.wrapping_add_signed(offset), length + step);
                if length < self.marks[node as usize] {
                    self.marks[node as usize] = length;
                    self.queues[usize::from(step != STRAIGHT)].push_back(OpenNode {
                        length,
                        node,
                        direction: direction as u8,
                    });
                }
            }
        }
        Some(true)
    }
}
