//! A* with landmarks on the overlay.
//!
//! A block whose edges are outdated, by an obstacle or by the traveller's own prices, is flooded from
//! each node that is expanded. Those floods keep their costs, so each goes only where it does better.

use bevy::prelude::*;

use super::{
    ends::EndFloods, flood::Flood, index::OverlayIndex, partition::BlockId,
    reduction::OverlayScratch,
};
use crate::{
    grid::{bits::Bits, expander::GridExpander, moves::Move, planner::GridPlanner},
    index::{Entrance, GoalDistances, Repair},
    model::{Method, PathError},
    plan::{End, Found, SearchOptions, end_on},
    search::{Cost, Graph, Neighbours, Node, NodeMap, OpenListKind, SearchSettings, Target, Via},
};

/// These two nodes are in the view's first row, which is wall, so their numbers are free to stand for
/// all of a query's starts and all of its goals.
const START: Node = 0;
const GOAL: Node = 1;

/// The overlay as one traveller meets it.
struct OverlayExpander<'a> {
    index: &'a OverlayIndex,
    cells: GridExpander<'a>,
    /// The blocks that the traveller's patch touches.
    patched: NodeMap<()>,
    entrances: &'a [Entrance],
    /// The cost from a start to a goal that passes no node.
    direct: Option<Cost>,
    goals: &'a EndFloods,
    /// By outdated block, which of `floods` it has.
    flooded: NodeMap<usize>,
    floods: &'a mut Vec<Flood>,
    floods_used: usize,
}

impl OverlayExpander<'_> {
    #[inline(always)]
    fn is_outdated(&self, block: BlockId) -> bool {
        self.index.is_outdated[block as usize] || self.patched.get(block).is_some()
    }

    #[inline(never)]
    fn expand_start(&mut self, neighbours: &mut impl Neighbours) {
        // A search may begin again, with another open list.
        self.flooded = default();
        self.floods_used = 0;
        let direct = self.direct.map(|cost| (GOAL, cost));
        for &(node, cost) in self.entrances.iter().chain(&direct) {
            neighbours.offer(node, cost, Via::EDGE, START);
        }
    }

    #[inline(never)]
    fn flood(&mut self, block: BlockId, node: Node, cost: Cost, visit: impl FnMut(Node, Cost)) {
        let partition = &self.index.overlay.partition;
        let number = *self.flooded.entry(block, self.floods_used);
        if number == self.floods_used {
            self.floods_used += 1;
            (self.floods).resize_with(self.floods.len().max(self.floods_used), default);
            self.floods[number].begin(partition, block);
        }
        self.floods[number].start_at(partition, partition.position(node), cost);
        self.floods[number].run_to_nodes(partition, &self.cells, visit);
    }
}

/// A node's [`Via`] says which of its parent's memberships the edge crosses, or else that it is a link.
impl Graph for OverlayExpander<'_> {
    #[inline(always)]
    fn expand(&mut self, node: Node, cost: Cost, _: Via, neighbours: &mut impl Neighbours) {
        if node == START {
            return self.expand_start(neighbours);
        }
        let overlay = &self.index.overlay;
        for (via, &(id, index)) in (0..).map(Via).zip(&overlay.partition.memberships(node)) {
            if self.goals.in_use().iter().any(|flood| flood.block == id)
                && let Some(rest) = self.goals.cost_at(overlay.partition.position(node))
            {
                neighbours.offer(GOAL, cost + rest, Via::EDGE, node);
            }
            if self.is_outdated(id) {
                self.flood(id, node, cost, |to, cost| {
                    neighbours.offer(to, cost, via, node)
                });
                continue;
            }
            let block = &*overlay.blocks[id as usize];
            let (targets, costs) = block.edge_lists(index);
            for (targets, costs) in targets.chunks(64).zip(costs.chunks(64)) {
                // Testing them all first costs less than the branches that would be mispredicted.
                let (records, mut better) = (neighbours.records(), 0);
                for (&target, &edge) in targets.iter().zip(costs).rev() {
                    let (to, edge) = block.edge(target, edge);
                    better = better * 2 + u64::from(records.improves(to, cost + edge));
                }
                for at in Bits::ones(better) {
                    let (to, edge) = block.edge(targets[at], costs[at]);
                    neighbours.records().set_parent(to, node);
                    neighbours.accept(to, cost + edge, via);
                }
            }
        }
        overlay.for_each_link(node, |to, cell, link| {
            if self.cells.is_open(cell) {
                neighbours.offer(to, cost + link, Via::EDGE, node);
            }
        });
    }
}

struct OverlayGoal<'a>(GoalDistances<'a>);

impl Target for OverlayGoal<'_> {
    #[inline(always)]
    fn is_goal(&self, node: Node) -> bool {
        node == GOAL
    }

    #[inline(always)]
    fn estimate(&self, node: Node) -> Cost {
        self.0.estimate(node)
    }
}

impl GridPlanner<'_> {
    #[inline]
    pub(in crate::grid) fn has_overlay(&self, options: SearchOptions) -> bool {
        self.context.handle.has_repairable()
            && options.may_use_index()
            && OverlayIndex::suits(self.cached)
    }

    /// `None` if the overlay cannot be repaired soon, or a search cell by cell is better for this query.
    pub(in crate::grid) async fn search_overlay(
        &self,
        starts: &[End],
        ends: &[End],
        options: SearchOptions<'_>,
    ) -> Result<Option<Found>, PathError> {
        if let Some(found) = self.search_nearby(starts, ends, options).await {
            return found.map(Some);
        }
        let Some(index) = self.context.handle.repaired_index(self.context.map).await else {
            return Ok(None);
        };
        let (view, partition) = (&self.cached.view, &index.overlay.partition);
        let mut overrides = self.surface.overrides.iter();
        let can_connect = |ends| EndFloods::can_connect(partition, nodes_of(ends));
        if !can_connect(starts)
            || !can_connect(ends)
            || !overrides.all(|(cell, &cell_cost)| index.admits(view, cell, cell_cost))
        {
            return Ok(None);
        }
        let mut scratch = self.context.cache.scratch.lease();
        (self.run_overlay(
            &index,
            starts,
            ends,
            options,
            &mut scratch.reduction.overlay,
        ))
        .await
    }

    /// An end a few cells away is usually found before a flood of its block would be over.
    async fn search_nearby(
        &self,
        starts: &[End],
        ends: &[End],
        options: SearchOptions<'_>,
    ) -> Option<Result<Found, PathError>> {
        if options.settings.node_budget.is_some() || !self.is_near(starts[0], ends) {
            return None;
        }
        let settings = &SearchSettings {
            node_budget: Some(NEARBY_EXPANSIONS),
            ..*options.settings
        };
        let options = SearchOptions {
            settings,
            ..options
        };
        let found = Box::pin(self.astar(starts, ends, options, None)).await;
        (!matches!(found, Err(PathError::BudgetSpent(_)))).then_some(found)
    }

    pub(in crate::grid) fn is_near(&self, start: End, ends: &[End]) -> bool {
        let position = |end: &End| self.lattice().position(end.node);
        let from = position(&start);
        (ends.iter()).any(|end| position(end).chebyshev_distance(from) <= NEARBY_CELLS)
    }

    async fn run_overlay(
        &self,
        index: &OverlayIndex,
        starts: &[End],
        ends: &[End],
        options: SearchOptions<'_>,
        scratch: &mut OverlayScratch,
    ) -> Result<Option<Found>, PathError> {
        let (view, overlay) = (&self.cached.view, &index.overlay);
        let (partition, lattice) = (&overlay.partition, &view.lattice);
        let [cells, reversed] =
            [false, true].map(|back| GridExpander::new(view, &self.patch, back));
        let entrances = &mut scratch.entrances;
        entrances.clear();
        (scratch.goals).connect(partition, &reversed, nodes_of(ends), entrances);
        let Some(distances) = index.landmarks.heuristic(entrances) else {
            return Ok(None);
        };
        entrances.clear();
        (scratch.starts).connect(partition, &cells, nodes_of(starts), entrances);
        let direct = nodes_of(starts)
            .filter_map(|start| Some((scratch.goals.cost_at(lattice.position(start))?, start)))
            .min();

        let mut graph = OverlayExpander {
            index,
            cells,
            patched: default(),
            entrances,
            direct: direct.map(|(cost, _)| cost),
            goals: &scratch.goals,
            flooded: default(),
            floods: &mut scratch.floods,
            floods_used: 0,
        };
        for block in (self.patch.nodes()).flat_map(|cell| partition.blocks_near(cell, 0)) {
            graph.patched.entry(block, ());
        }
        let mut search = self.context.cache.searches.lease();
        let open_list = OpenListKind::of(options.settings, Some(cells.cheapest_step() * 2));
        search.reset(partition.nodes(), open_list);
        let target = OverlayGoal(distances);
        options.run(&mut search, START, &mut graph, &target).await?;

        let (nodes, moves) = (&mut scratch.nodes, &mut scratch.moves);
        nodes.clear();
        nodes.extend(search.ancestry(GOAL).filter(|&node| node > GOAL));
        nodes.reverse();
        moves.clear();
        let first = match nodes.first() {
            Some(&first) => partition.position(first),
            None => lattice.position(direct.expect("it passes no node").1),
        };
        scratch.starts.add_steps_to(first, moves);
        let start = Move::origin(lattice, moves, lattice.node_at(first));
        for &hop in nodes.array_windows() {
            let via = usize::from(search.records().via(hop[1]).0);
            let crossed = partition.memberships(hop[0]).get(via).copied();
            let crossed = crossed.map(|membership| (membership, graph.is_outdated(membership.0)));
            overlay.add_moves(hop, crossed, &cells, &mut scratch.spare, moves);
        }
        let last = nodes.last().map_or(first, |&last| partition.position(last));
        scratch.goals.add_steps_from(last, moves);

        let cells = self.taut_path(start, moves, options.shape());
        let goal = Move::end(lattice, moves, start);
        let (start, end) = (starts[end_on(starts, start)], end_on(ends, goal));
        let place = |node| match node {
            START => lattice.cell(start.node).into(),
            _ => lattice.cell_at(partition.position(node)).into(),
        };
        let path = self.world_path(cells, start, ends[end], options);
        Ok(Some((
            path.found_by(Method::Landmarks, &search, place),
            end,
        )))
    }
}

/// An end within this many cells is first searched for with no index, for so many expansions.
const NEARBY_CELLS: u32 = 8;
const NEARBY_EXPANSIONS: u32 = 160;

fn nodes_of(ends: &[End]) -> impl Iterator<Item = Node> {
    ends.iter().map(|end| end.node)
}
