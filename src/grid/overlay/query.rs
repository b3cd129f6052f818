//! A query on the overlay: connecting its ends, the search between them, and the steps of its path.

use super::{
    block::BlockLane,
    ends::EndFloods,
    frontier::{Arrival, Frontier, MAX_COST, OverlayQuery},
    graph::cell_of,
    index::OverlayIndex,
    lanes::{LANES, UNREACHED},
    partition::BlockId,
};
use crate::{
    grid::{
        expander::GridExpander,
        moves::{Move, extend_reversed},
    },
    index::{prefetch, with_wide_vectors},
    model::{PathError, Place},
    search::{Node, NodeMap, SearchSettings},
    task::yield_now,
};

/// [`OverlayQuery::slack`], in steps. A table costs more for each lane that crosses it, and a flood does not.
const TABLE_SLACK: f64 = 6.0;
const FLOOD_SLACK: f64 = 40.0;

const SIDES_PER_SLICE: u32 = 64;

/// Working memory for one query.
#[derive(Default)]
pub(crate) struct OverlayScratch {
    starts: EndFloods,
    goals: EndFloods,

    frontier: Frontier,
    /// From the goal back to the start.
    hops: Vec<Hop>,
    moves: Vec<Move>,
}

enum Hop {
    Across(BlockId, [BlockLane; 2]),
    Link(Node),
}

/// The cheapest path, and what finding it took.
pub(super) struct Outcome<'a> {
    pub start: Node,
    pub moves: &'a [Move],
    pub expanded: u32,
    pub explored: Vec<Place>,
}

impl OverlayScratch {
    /// `None` if a search cell by cell is better for this query.
    pub(super) async fn search(
        &mut self,
        index: &OverlayIndex,
        cells: GridExpander<'_>,
        [starts, goals]: [impl Iterator<Item = Node> + Clone; 2],
        settings: &SearchSettings,
    ) -> Result<Option<Outcome<'_>>, PathError> {
        let partition = &index.overlay.partition;
        if !self.goals.connect(partition, &cells, goals, true)
            || !self
                .starts
                .connect(partition, &cells, starts.clone(), false)
        {
            return Ok(None);
        }
        let (entrances, exits) = (&self.starts.connections, &self.goals.connections);
        let Some(distances) = (index.landmarks).heuristic(partition, exits, index.is_symmetric)
        else {
            return Ok(None);
        };
        let mut patched = NodeMap::default();
        for block in (cells.patched_nodes()).flat_map(|node| partition.blocks_near(node, 0)) {
            patched.entry(block, ());
        }
        let slack_in_steps = match index.overlay.blocks.len() * 2 > partition.blocks as usize {
            true => TABLE_SLACK,
            false => FLOOD_SLACK,
        };
        let query = OverlayQuery {
            index,
            cells,
            patched,
            exits,
            distances,
            slack: cells.cheapest_step() as f64 * slack_in_steps,
        };
        let within_block = |start: Node| {
            let (block, cell) = partition.locate(start);
            Some((self.goals.of_block(block)?.cost(cell), start))
        };
        let direct = starts
            .clone()
            .filter_map(within_block)
            .min_by(|a, b| a.0.total_cmp(&b.0));
        let (direct_cost, mut start) = direct.unwrap_or((UNREACHED, 0));
        let frontier = &mut self.frontier;
        frontier.begin(&query, entrances, direct_cost);
        let (expanded, explored) = run(frontier, &query, settings).await?;
        match frontier.best_cost {
            UNREACHED => return Err(PathError::Unreachable),
            cost if cost >= MAX_COST => return Ok(None),
            _ => {}
        }

        let moves = &mut self.moves;
        moves.clear();
        let (block, cell) = match frontier.exit {
            Some((block, lane)) => {
                start = add_moves(frontier, &query, &self.starts, &mut self.hops, moves);
                (block, cell_of(partition, block, lane))
            }
            None => partition.locate(start),
        };
        let last = self.goals.of_block(block).expect("it holds a goal");
        moves.extend(last.way_back(cell).map(Move::Step));

        Ok(Some(Outcome {
            start,
            moves,
            expanded,
            explored,
        }))
    }
}

/// Returns how many sides it expanded and, if the settings ask, the best cell of each.
async fn run(
    frontier: &mut Frontier,
    query: &OverlayQuery<'_>,
    settings: &SearchSettings,
) -> Result<(u32, Vec<Place>), PathError> {
    let partition = &query.index.overlay.partition;
    let (budget, mut expanded, mut explored) =
        (settings.node_budget.unwrap_or(u32::MAX), 0, Vec::new());
    loop {
        let is_finished = with_wide_vectors(
            #[inline(always)]
            || {
                for _ in 0..SIDES_PER_SLICE {
                    let Some(number) = frontier.pop() else {
                        return Ok(true);
                    };
                    if expanded == budget {
                        return Err(PathError::BudgetSpent(budget));
                    }
                    if settings.record_explored {
                        let (side, lane) = frontier.best_lane(number);
                        let cell = partition
                            .node_on(side, lane)
                            .map(|node| partition.lattice.cell(node));
                        explored.extend(cell.map(Place::from));
                    }
                    expanded += 1;
                    frontier.expand(query, number);
                }
                Ok(false)
            },
        );
        if is_finished? {
            return Ok((expanded, explored));
        }
        yield_now().await;
    }
}

/// Adds the moves as far as the frontier's exit, and returns the start that they are from.
fn add_moves(
    frontier: &mut Frontier,
    query: &OverlayQuery,
    starts: &EndFloods,
    hops: &mut Vec<Hop>,
    moves: &mut Vec<Move>,
) -> Node {
    let partition = &query.index.overlay.partition;
    let on_side = |block, lane: BlockLane| (partition.side(block, lane / LANES), lane % LANES);
    let (block, lane) = frontier.exit.expect("a goal was reached");
    let mut at = on_side(block, lane);
    hops.clear();
    let (block, lane) = loop {
        let node = |(side, lane)| partition.node_on(side, lane).expect("it was reached");
        match frontier.arrival(partition, at.0, at.1) {
            Arrival::Start(block, lane) => break (block, lane),
            Arrival::Across(block, lanes) => {
                if let Some(tree) = query.table(block).and_then(|table| table.tree(lanes[0])) {
                    [0, 8, 15].into_iter().for_each(|row| prefetch(tree, row));
                }
                hops.push(Hop::Across(block, lanes));
                at = on_side(block, lanes[0]);
            }
            Arrival::Link(side, lane) => {
                hops.push(Hop::Link(node(std::mem::replace(&mut at, (side, lane)))))
            }
        }
    };
    let (first, cell) = (
        starts.of_block(block).expect("it holds a start"),
        cell_of(partition, block, lane),
    );
    extend_reversed(moves, first.way_back(cell));
    let entrance = partition.lattice.node_at(partition.position(block, cell));
    let start = Move::origin(&partition.lattice, moves, entrance);
    for hop in hops.iter().rev() {
        match *hop {
            Hop::Across(block, lanes) => {
                (frontier.crossing).add_steps(
                    partition,
                    block,
                    query.table(block),
                    &query.cells,
                    lanes,
                    moves,
                );
            }
            Hop::Link(to) => moves.push(Move::Link(to)),
        }
    }
    start
}
