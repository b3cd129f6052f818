//! A grid view, with all that has been derived from it.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use super::{
    area::{Area, bands},
    components::GridComponents,
    expander::GridNetwork,
    jps::JumpBitmaps,
    nav_grid::NavGrid,
    overlay::OverlayIndex,
    portal_heuristic::LinkGroups,
    reduction::GridReduction,
    subgoals::sparse_network,
    surface::GridSurface,
    view::{GridView, ViewTerrain},
};
use crate::{
    index::{EdgeLists, Network, NodeSubset, Source, View, ViewKey},
    model::{CostChange, Revision},
    task::SharedLazy,
};

const MAX_CELLS_WITH_SPARE_JUMPS: usize = 1024 * 1024;

/// The connected components of one set of open cells. After an edit they are rebuilt only once
/// searches have spent about as long without them as the rebuild takes.
struct LazyComponents {
    components: SharedLazy<GridComponents>,
    /// The nodes that searches may still expand before then.
    expansions_left: AtomicUsize,
}

#[derive(Clone)]
pub(crate) struct CachedGrid {
    pub(super) view: GridView,
    /// Kept for a grid with octile rules and several costs too, since one edit can make those uniform,
    /// unless it is so large that its index needs the memory.
    jumps: Option<JumpBitmaps>,
    pub(super) link_groups: Arc<LinkGroups>,
    components: Arc<LazyComponents>,
    /// Older components, if cells have only closed since: what was disconnected still is.
    older_components: Option<Arc<LazyComponents>>,
    /// How many runs of cells the last components had: a measure of what a rebuild takes.
    runs: usize,
}

impl View for CachedGrid {
    type Map = NavGrid;
    type Reduction = GridReduction;
    type Repairable = OverlayIndex;

    #[inline]
    fn revision(grid: &NavGrid) -> Revision {
        grid.revision
    }

    async fn of(grid: NavGrid, key: ViewKey, source: Source<Self>) -> Self {
        let surface = grid.surface_of_view(key);
        Self::caught_up(&surface, source.take(|old| old.view.can_become(&surface))).await
    }

    fn terrain_only(grid: &NavGrid, key: ViewKey) -> NavGrid {
        grid.with_lowest_costs(key.profile)
    }

    fn cost_change_since(&self, indexed_view: &Self) -> CostChange {
        self.view.cost_change_since(&indexed_view.view)
    }

    async fn build_components(&self) {
        self.components().await;
    }

    async fn network<'a>(&'a self, _: &'a NavGrid) -> impl Network {
        GridNetwork::new(&self.view)
    }

    /// A byte and twelve bits for each cell, and its terrain.
    #[inline]
    fn estimated_bytes(grid: &NavGrid) -> usize {
        let nodes = grid.geometry.lattice.nodes();
        nodes * 5 / 2 + ViewTerrain::blank_bytes(nodes)
    }

    async fn sparse_network(&self, budget: usize) -> Option<(NodeSubset, EdgeLists)> {
        let bitmaps = self
            .linkless_jump_bitmaps()
            .filter(|bitmaps| !bitmaps.is_noisy())?;
        sparse_network(&self.view, bitmaps, budget).await
    }

    fn bytes(&self) -> usize {
        self.view.bytes()
            + self.jumps.as_ref().map_or(0, JumpBitmaps::bytes)
            + self.components_if_ready().map_or(0, GridComponents::bytes)
    }
}

impl LazyComponents {
    fn new(expansions_left: usize) -> Arc<Self> {
        Arc::new(Self {
            components: SharedLazy::unstarted(),
            expansions_left: expansions_left.into(),
        })
    }
}

impl CachedGrid {
    /// The view of `surface`, made from an `older` revision of it where there is one.
    async fn caught_up(surface: &GridSurface<'_>, older: Option<Self>) -> Self {
        let is_new = older.is_none();
        let mut cached = older.unwrap_or_else(|| Self {
            view: GridView::blank(surface),
            jumps: None,
            link_groups: Arc::default(),
            components: LazyComponents::new(0),
            older_components: None,
            runs: 0,
        });
        let refreshed = cached.view.catch_up(surface.grid).await;
        cached.catch_up_jumps(&refreshed.areas).await;
        if refreshed.relinked {
            cached.link_groups = Arc::new(LinkGroups::of(&cached.view));
        }
        if refreshed.opened || refreshed.closed {
            if let Some(components) = cached.components_if_ready() {
                cached.runs = components.runs();
                cached.older_components = Some(cached.components.clone());
            }
            cached.older_components.take_if(|_| refreshed.opened);
            cached.components =
                LazyComponents::new(cached.runs * 2 + cached.view.lattice.nodes() / 64);
        }
        if is_new {
            cached.components().await;
        }
        cached
    }

    async fn catch_up_jumps(&mut self, areas: &[Area]) {
        let (view, lattice) = (&self.view, &self.view.lattice);
        let is_wanted = view.has_one_cell_cost() || lattice.nodes() <= MAX_CELLS_WITH_SPARE_JUMPS;
        match &mut self.jumps {
            _ if !is_wanted || !view.movement.is_octile() => self.jumps = None,
            Some(jumps) => jumps.catch_up(view, areas).await,
            None => {
                let whole = Area {
                    columns: 1..lattice.stride - 1,
                    rows: 1..lattice.rows() - 1,
                };
                let jumps = self.jumps.insert(JumpBitmaps::blank(lattice));
                jumps.catch_up(view, &Vec::from_iter(bands(whole))).await;
            }
        }
    }

    /// As [`Self::jump_bitmaps`], if there are no links either.
    #[inline]
    pub(super) fn linkless_jump_bitmaps(&self) -> Option<&JumpBitmaps> {
        self.jump_bitmaps()
            .filter(|_| self.view.link_edges.forward.is_empty())
    }

    /// The bitmaps for JPS, if the view is uniform and octile.
    #[inline]
    pub(super) fn jump_bitmaps(&self) -> Option<&JumpBitmaps> {
        self.jumps.as_ref().filter(|_| self.view.is_uniform())
    }

    /// As [`Self::jump_bitmaps`], for a search that obeys thin walls, doors and ledges.
    #[inline]
    pub(super) fn jump_bitmaps_with_edges(&self) -> Option<&JumpBitmaps> {
        self.jumps
            .as_ref()
            .filter(|_| self.view.has_one_cell_cost())
    }

    #[inline]
    pub(super) fn components_if_ready(&self) -> Option<&GridComponents> {
        self.components.components.ready()
    }

    pub(super) fn older_components(&self) -> Option<&GridComponents> {
        self.older_components.as_ref()?.components.ready()
    }

    pub(super) async fn components(&self) -> &GridComponents {
        self.components
            .components
            .get_or_build(|| GridComponents::build(&self.view))
            .await
    }

    /// Counts nodes expanded without components. Returns whether building them is now worth its cost.
    pub(super) fn should_build_components(&self, expanded: usize) -> bool {
        let spend = |left: usize| left.checked_sub(expanded);
        self.components
            .expansions_left
            .fetch_update(Ordering::Relaxed, Ordering::Relaxed, spend)
            .is_err()
    }
}
