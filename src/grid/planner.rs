//! Running queries on a grid.

use bevy::{prelude::*, tasks::futures_lite::future};

use super::{
    cached::CachedGrid,
    expander::{GridExpander, Patch},
    lattice::Lattice,
    movement::{COST_UNIT, DIRECTIONS},
    moves::Move,
    nav_grid::NavGrid,
    path_builder::CellPath,
    reduction::{GridReduction, GridSteps},
    surface::GridSurface,
    tree_tie_breaking::choose_parents,
    uniform_dijkstra::uniform_dijkstra,
};
use crate::{
    index::{Index, JoinedPath, ValidIndex},
    model::{CostChange, LinkId, NavPath, PathError},
    plan::{
        Connectivity, DijkstraMap, DijkstraQuery, Edges, End, Extreme, Found, NODES_PER_SLICE,
        Planner, SearchContext, SearchOptions, is_disconnected,
    },
    search::{Node, OpenListKind, Search, Via},
    task::yield_now,
};

/// Hub labels are scanned once for each end, and cannot yield in between.
const MAX_LABEL_ENDS: usize = 512;

pub(crate) struct GridPlanner<'a> {
    pub(super) context: SearchContext<'a, NavGrid>,
    pub(super) surface: &'a GridSurface<'a>,
    pub(super) cached: &'a CachedGrid,
    pub(super) patch: Patch,
}

impl<'a> GridPlanner<'a> {
    #[inline]
    pub(super) fn new(context: SearchContext<'a, NavGrid>, surface: &'a GridSurface<'a>) -> Self {
        let cached = &*context.handle.view;
        Self {
            context,
            surface,
            cached,
            patch: Patch::new(surface, &cached.view),
        }
    }

    #[inline]
    pub(super) fn lattice(&self) -> &'a Lattice {
        &self.cached.view.lattice
    }

    /// Whether the view's connected components are also this traveller's.
    fn shares_components(&self) -> bool {
        !self.patch.opens && !self.patch.closes
    }

    #[inline]
    pub(super) fn world_path(
        &self,
        cells: CellPath,
        start: End,
        end: End,
        options: SearchOptions,
    ) -> NavPath {
        cells.into_path(self.surface, start.point, end.point, options.shape())
    }
}

impl Planner for GridPlanner<'_> {
    type Map = NavGrid;

    #[inline]
    fn context(&self) -> &SearchContext<'_, NavGrid> {
        &self.context
    }

    #[inline]
    fn connectivity(&self, start: Node, ends: &[End]) -> Connectivity {
        let goals = || ends.iter().map(|end| end.node);
        let was_disconnected = || {
            let older = self.cached.older_components();
            older.is_some_and(|older| !older.connects(start, goals()))
        };
        match self.cached.components_if_ready() {
            _ if self.patch.opens => Connectivity::Unknown,
            Some(components) if !components.connects(start, goals()) => Connectivity::Disconnected,
            Some(_) if self.patch.closes => Connectivity::Unknown,
            Some(_) => Connectivity::Connected,
            None if was_disconnected() => Connectivity::Disconnected,
            None => Connectivity::NotBuilt,
        }
    }

    fn are_components_due(&self) -> bool {
        self.cached
            .should_build_components(NODES_PER_SLICE as usize)
    }

    async fn prove_unreachable(&self, start: End, ends: &[End], known: Connectivity) {
        if !self.shares_components() && self.are_enclosed(start, ends) {
            return;
        }
        if known == Connectivity::NotBuilt {
            while !self.are_components_due() {
                yield_now().await;
            }
            if is_disconnected(self, start.node, ends).await {
                return;
            }
        }
        future::pending().await
    }

    async fn reachable_candidates(&self, start: Node, extreme: Extreme) -> Option<Vec<Node>> {
        if !self.shares_components() {
            return None;
        }
        Some(match extreme {
            Extreme::NearestTo(target) => self.scan_component(start, target).await,
            Extreme::Farthest => self.ends_of_runs(start).await,
        })
    }

    #[inline]
    fn usable_index(&self, start: End, ends: &[End]) -> Option<ValidIndex<'_, CachedGrid>> {
        let ValidIndex {
            index,
            is_unchanged,
        } = self.context.handle.valid_index()?;
        let is_cheaper = |(node, &cell_cost)| {
            CostChange::of_cell_cost(index.indexed_view.view.cell_cost(node), cell_cost)
                == CostChange::Decreased
        };
        let is_admissible = self.patch.is_empty() || !self.surface.overrides.iter().any(is_cheaper);
        let is_slower_than_search = index.hub_labels().is_some()
            && (ends.len() > MAX_LABEL_ENDS || self.is_surrounded_by(start.node, ends));
        (is_admissible && !is_slower_than_search).then_some(ValidIndex {
            index,
            is_unchanged: is_unchanged && self.patch.is_empty(),
        })
    }

    #[inline]
    fn path_from_labels(
        &self,
        usable: &ValidIndex<CachedGrid>,
        joined: &JoinedPath<GridReduction>,
        [start, end]: [End; 2],
        options: SearchOptions,
    ) -> Option<NavPath> {
        let indexed_view = &usable.index.indexed_view.view;
        let expander = || GridExpander::new(&self.cached.view, &self.patch, false);
        let costs_the_same = |moves| {
            let no_patch = Patch::default();
            let [before, now] = [
                GridExpander::new(indexed_view, &no_patch, false),
                expander(),
            ]
            .map(|expander| Move::total_cost(&expander, start.node, moves));
            before == now
        };
        let cells = match joined.steps {
            GridSteps::Bends(bends) => {
                let is_intact = || {
                    let (expander, cell_cost) = (expander(), indexed_view.cost_range.0);
                    (bends.array_windows())
                        .all(|&[from, to]| expander.is_run_at(cell_cost, from, to))
                };
                (usable.is_unchanged || is_intact())
                    .then(|| CellPath::of_bends(indexed_view, bends))
            }
            GridSteps::Moves(moves) => (usable.is_unchanged || costs_the_same(moves))
                .then(|| CellPath::of_moves(&expander(), start.node, moves)),
        };
        Some(self.world_path(cells?, start, end, options))
    }

    #[inline]
    async fn search(
        &self,
        start: End,
        ends: &[End],
        options: SearchOptions<'_>,
        index: Option<&Index<CachedGrid>>,
    ) -> Result<Found, PathError> {
        let landmarks = index.and_then(Index::landmarks);
        let starts = &[start];
        // Boxed, so that it does not enlarge the future of every query.
        if self.has_overlay(options)
            && let Some(found) = Box::pin(self.search_overlay(starts, ends, options)).await?
        {
            return Ok(found);
        }
        if let Some(bitmaps) = self.bitmaps_for_patched_search(starts, ends, options) {
            let search = self.patched_jump_search(bitmaps, landmarks, starts, ends, options);
            return Box::pin(search).await;
        }
        if let Some(bitmaps) = self.cached.linkless_jump_bitmaps()
            && options.is_auto()
            && self.patch.is_empty()
            && let Some(found) = self
                .jump_to_nearest(bitmaps, index, start, ends, options)
                .await?
        {
            return Ok(found);
        }

        Box::pin(self.astar(starts, ends, options, landmarks)).await
    }

    async fn search_from_any(
        &self,
        starts: &[End],
        ends: &[End],
        options: SearchOptions<'_>,
        index: Option<&Index<CachedGrid>>,
    ) -> Option<Result<Found, PathError>> {
        if self.has_overlay(options)
            && let Some(found) = self.search_overlay(starts, ends, options).await.transpose()
        {
            return Some(found);
        }
        let landmarks = index.and_then(Index::landmarks);
        Some(
            match self.bitmaps_for_patched_search(starts, ends, options) {
                Some(bitmaps) => {
                    self.patched_jump_search(bitmaps, landmarks, starts, ends, options)
                        .await
                }
                None => self.astar(starts, ends, options, landmarks).await,
            },
        )
    }

    #[inline]
    fn parent(&self, search: &Search, node: Node, backward: bool) -> (Node, Option<LinkId>) {
        match search.records().via(node) {
            Via::START => (node, None),
            Via::EDGE => {
                let parent = search.records().parent(node);
                let (from, to) = if backward {
                    (node, parent)
                } else {
                    (parent, node)
                };
                let link = self.cached.view.link_edges.between(from, to);
                (parent, link.map(|link| link.id))
            }
            Via(direction) => {
                let offset = self
                    .lattice()
                    .offset(DIRECTIONS[usize::from(direction & 7)]);
                (node.wrapping_add_signed(-offset), None)
            }
        }
    }

    fn surface(&self) -> &GridSurface<'_> {
        self.surface
    }

    fn edges(&self, backward: bool) -> impl Edges {
        GridExpander::new(&self.cached.view, &self.patch, backward)
    }

    async fn break_ties(&self, map: &mut DijkstraMap, may_step_to: impl Fn(Node, Node) -> bool) {
        let view = &self.cached.view;
        if !view.movement.is_octile() {
            let expander = GridExpander::new(view, &self.patch, !map.backward);
            choose_parents(map, expander, may_step_to).await;
        }
    }

    async fn dijkstra(&self, search: &mut Search, query: DijkstraQuery<'_>) -> f64 {
        let mut expander =
            GridExpander::new(&self.cached.view, &self.patch, query.backward).canonical();
        search.reset(
            expander.nodes(),
            OpenListKind::dijkstra(expander.bucket_width()),
        );
        query.run(search, &mut expander, COST_UNIT as f64).await;
        COST_UNIT as f64
    }

    async fn dijkstra_map(&self, query: DijkstraQuery<'_>) -> DijkstraMap {
        let view = &self.cached.view;
        let is_uniform = view.is_uniform() && self.patch.is_empty();

        if is_uniform && let Some(map) = uniform_dijkstra(view, query).await {
            return map;
        }
        DijkstraMap::search(self, query).await
    }
}
