//! A grid view, with all that has been derived from it.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use super::{
    components::GridComponents,
    expander::{GridExpander, Patch},
    jps::JumpBitmaps,
    nav_grid::NavGrid,
    portal_heuristic::LinkGroups,
    subgoals::SubgoalLabels,
    surface::GridSurface,
    view::GridView,
};
use crate::{
    index::{IndexKind, LandmarkInput, Landmarks, Progress, Source, View, ViewKey, spread},
    model::{CostChange, Revision},
    search::OpenListKind,
    task::SharedLazy,
};

/// Region labels for one set of open cells, built when they have been missed enough.
struct LazyComponents {
    labels: SharedLazy<GridComponents>,
    /// The nodes that searches may still expand before it is cheaper to label the grid.
    patience: AtomicUsize,
}

#[derive(Clone)]
pub(crate) struct CachedGrid {
    pub view: GridView,
    /// Kept for any grid with octile rules, since one edit can make its costs uniform.
    jumps: Option<JumpBitmaps>,
    pub link_groups: Arc<LinkGroups>,
    components: Arc<LazyComponents>,
    /// Older labels, if cells have only closed since: what they keep apart is still apart.
    older_components: Option<Arc<LazyComponents>>,
    /// How many runs the last labels had: a measure of what the next will take.
    runs: usize,
}

impl View for CachedGrid {
    type Map = NavGrid;
    type Labels = SubgoalLabels;

    #[inline]
    fn revision(grid: &NavGrid) -> Revision {
        grid.revision
    }

    async fn of(grid: NavGrid, key: ViewKey, source: Source<Self>) -> Self {
        let surface = GridSurface {
            grid: &grid,
            profile_id: key.profile,
            profile: grid
                .profiles
                .get(key.profile)
                .expect("checked by the caller"),
            movement: key.movement,
            footprint: key.footprint,
            radius: 0.0,
            overrides: Default::default(),
        };
        Self::caught_up(&surface, source.take(|old| old.view.can_become(&surface))).await
    }

    fn terrain_only(grid: &NavGrid, key: ViewKey) -> NavGrid {
        grid.with_lowest_costs(key.profile)
    }

    fn cost_change_since(&self, indexed_view: &Self) -> CostChange {
        self.view.cost_change_since(&indexed_view.view)
    }

    async fn index(
        &self,
        _: &NavGrid,
        budget: usize,
        progress: &Progress,
    ) -> Option<IndexKind<SubgoalLabels>> {
        if let Some(labels) = SubgoalLabels::build(self, budget, progress).await {
            return Some(IndexKind::Labels(labels));
        }
        let (view, patch) = (&self.view, Patch::default());
        let forward = GridExpander::new(view, &patch, false).canonical();
        let backward = (!view.is_symmetric()).then(|| GridExpander::new(view, &patch, true));
        let survey = LandmarkInput {
            nodes: view.lattice.nodes(),
            directions: [forward].into_iter().chain(backward).collect(),
            open_list_kind: OpenListKind::dijkstra(forward.cheapest_step()),
            seeds: spread(view.lattice.nodes(), |node| view.steps[node as usize] != 0),
        };
        Landmarks::build(survey, budget, progress)
            .await
            .map(IndexKind::Landmarks)
    }

    fn labels_bytes(labels: &SubgoalLabels) -> usize {
        labels.bytes()
    }

    fn bytes(&self) -> usize {
        self.view.bytes()
            + self.jumps.as_ref().map_or(0, JumpBitmaps::bytes)
            + self.components_if_ready().map_or(0, GridComponents::bytes)
    }
}

impl LazyComponents {
    fn new(patience: usize) -> Arc<Self> {
        Arc::new(Self {
            labels: SharedLazy::unstarted(),
            patience: patience.into(),
        })
    }
}

impl CachedGrid {
    /// The view of `surface`, made from an `older` revision of it where there is one.
    async fn caught_up(surface: &GridSurface<'_>, older: Option<Self>) -> Self {
        let is_new = older.is_none();
        let mut cached = older.unwrap_or_else(|| Self {
            view: GridView::blank(surface),
            jumps: surface
                .movement
                .is_octile()
                .then(|| JumpBitmaps::blank(&surface.geometry().lattice)),
            link_groups: Arc::default(),
            components: LazyComponents::new(0),
            older_components: None,
            runs: 0,
        });
        let refreshed = cached.view.catch_up(surface.grid).await;
        if let Some(jumps) = &mut cached.jumps {
            jumps.catch_up(&cached.view, &refreshed.areas).await;
        }
        if refreshed.relinked {
            cached.link_groups = Arc::new(LinkGroups::of(&cached.view));
        }
        if refreshed.opened || refreshed.closed {
            if let Some(labels) = cached.components_if_ready() {
                cached.runs = labels.runs();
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

    /// The planes for jump point search, if the view is plain: octile, of one cost and without links.
    #[inline]
    pub fn plain(&self) -> Option<&JumpBitmaps> {
        self.uniform()
            .filter(|_| self.view.link_edges.forward.is_empty())
    }

    /// As [`Self::plain`], with or without links.
    #[inline]
    pub fn uniform(&self) -> Option<&JumpBitmaps> {
        self.jumps.as_ref().filter(|_| self.view.is_uniform())
    }

    #[inline]
    pub fn components_if_ready(&self) -> Option<&GridComponents> {
        self.components.labels.ready()
    }

    pub fn older_components(&self) -> Option<&GridComponents> {
        self.older_components.as_ref()?.labels.ready()
    }

    pub async fn components(&self) -> &GridComponents {
        self.components
            .labels
            .get_or_build(|| GridComponents::build(&self.view))
            .await
    }

    /// Counts nodes expanded for want of labels. Returns whether labelling has become worth its cost.
    pub fn should_relabel(&self, expanded: usize) -> bool {
        let spend = |left: usize| left.checked_sub(expanded);
        self.components
            .patience
            .fetch_update(Ordering::Relaxed, Ordering::Relaxed, spend)
            .is_err()
    }
}
