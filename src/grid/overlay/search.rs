//! A* with landmarks on the overlay.

use super::{
    ends::EndFloods,
    expander::{ExpanderScratch, GOAL, OverlayExpander, START, crossed},
    flood::Flood,
    index::OverlayIndex,
};
use crate::{
    grid::{expander::GridExpander, moves::Move, planner::GridPlanner},
    index::{Entrance, GoalDistances, Repair},
    model::{Method, PathError},
    plan::{End, Found, SearchOptions, end_on},
    search::{Cost, Node, OpenListKind, SearchSettings, Target},
};

/// An end within this many cells is first searched for with no index, for so many expansions.
const NEARBY_CELLS: u32 = 8;
const NEARBY_EXPANSIONS: u32 = 160;

/// With wider buckets, many nodes are expanded too early and then again.
const BUCKETS_PER_STEP: Cost = 8;

/// Working memory for one query.
#[derive(Default)]
pub(crate) struct OverlayScratch {
    starts: EndFloods,
    goals: EndFloods,
    expander: ExpanderScratch,
    spare: Flood,
    entrances: Vec<Entrance>,

    nodes: Vec<Node>,
    moves: Vec<Move>,
}

struct OverlayGoal<'a>(GoalDistances<'a>);

impl Target for OverlayGoal<'_> {
    #[inline(always)]
    fn is_goal(&self, node: Node) -> bool {
        node == GOAL
    }

    #[inline(always)]
    fn estimate(&self, node: Node) -> Cost {
        if node > GOAL {
            self.0.estimate(node)
        } else {
            0
        }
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
        let scratch = &mut scratch.reduction.overlay;
        self.run_overlay(&index, starts, ends, options, scratch)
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

    fn is_near(&self, start: End, ends: &[End]) -> bool {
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
        let Some(distances) = index.landmarks.heuristic(entrances, index.is_symmetric) else {
            return Ok(None);
        };
        entrances.clear();
        (scratch.starts).connect(partition, &cells, nodes_of(starts), entrances);
        let direct = nodes_of(starts)
            .filter_map(|start| Some((scratch.goals.cost_at(lattice.position(start))?, start)))
            .min();

        entrances.extend(direct.map(|(cost, _)| (GOAL, cost)));
        let (goals, spare) = (&scratch.goals, &mut scratch.expander);
        let mut graph = OverlayExpander::new(index, cells, &self.patch, entrances, goals, spare);
        let mut search = self.context.cache.searches.lease();
        // Edges are skipped on the grounds that no cheapest path takes them, so no weight is applied.
        let open_list = OpenListKind::Buckets {
            weight: 1.0,
            width: cells.cheapest_step() / BUCKETS_PER_STEP,
        };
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
        let crossed = |[_, to]: [Node; 2]| crossed(partition, search.records(), to);
        for (block, index) in nodes.array_windows().copied().filter_map(crossed) {
            overlay.blocks[block as usize].prefetch_tree(index, partition.width());
        }
        for &hop in nodes.array_windows() {
            let crossed = crossed(hop).map(|crossed| (crossed, graph.is_outdated(crossed.0)));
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

fn nodes_of(ends: &[End]) -> impl Iterator<Item = Node> {
    ends.iter().map(|end| end.node)
}
