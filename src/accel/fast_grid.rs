//! A grid view, with all that has been derived from it.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use super::{
    CornerLabels, Kind, Landmarks, Progress, ViewKey,
    beacons::LinkGroups,
    jump_planes::JumpPlanes,
    landmarks::{Survey, spread},
    regions::GridRegions,
    views::{Derived, Source},
};
use crate::{
    map::{Drift, GridView, Ground, NavGrid, Patch, Revision, Steps},
    search::{Gradual, Order},
};

/// Region labels for one set of open cells, built when they have been missed enough.
struct LazyRegions {
    labels: Gradual<GridRegions>,
    /// The nodes that searches may still expand before it is cheaper to label the grid.
    patience: AtomicUsize,
}

#[derive(Clone)]
pub(crate) struct FastGrid {
    pub view: GridView,
    /// Kept for any grid with octile rules, since one edit can make its costs uniform.
    jumps: Option<JumpPlanes>,
    pub link_groups: Arc<LinkGroups>,
    regions: Arc<LazyRegions>,
    /// Older labels, if cells have only closed since: what they keep apart is still apart.
    coarse_regions: Option<Arc<LazyRegions>>,
    /// How many runs the last labels had: a measure of what the next will take.
    runs: usize,
}

impl Derived for FastGrid {
    type Map = NavGrid;
    type Labels = CornerLabels;

    #[inline]
    fn revision(grid: &NavGrid) -> Revision {
        grid.revision
    }

    async fn of(grid: NavGrid, key: ViewKey, source: Source<Self>) -> Self {
        let ground = Ground {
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
        Self::caught_up(&ground, source.take(|old| old.view.can_become(&ground))).await
    }

    fn bare(grid: &NavGrid, key: ViewKey) -> NavGrid {
        grid.at_its_cheapest(key.profile)
    }

    fn drift_from(&self, basis: &Self) -> Drift {
        self.view.drift_from(&basis.view)
    }

    async fn index(
        &self,
        _: &NavGrid,
        budget: usize,
        progress: &Progress,
    ) -> Option<Kind<CornerLabels>> {
        if let Some(labels) = CornerLabels::build(self, budget, progress).await {
            return Some(Kind::Labels(labels));
        }
        let (view, patch) = (&self.view, Patch::default());
        let forward = Steps::new(view, &patch, false).canonical();
        let backward = (!view.is_symmetric()).then(|| Steps::new(view, &patch, true));
        let survey = Survey {
            nodes: view.lattice.nodes(),
            directions: [forward].into_iter().chain(backward).collect(),
            order: Order::flood(forward.cheapest_step()),
            seeds: spread(view.lattice.nodes(), |node| view.steps[node as usize] != 0),
        };
        Landmarks::build(survey, budget, progress)
            .await
            .map(Kind::Landmarks)
    }

    fn labels_bytes(labels: &CornerLabels) -> usize {
        labels.bytes()
    }

    fn bytes(&self) -> usize {
        self.view.bytes()
            + self.jumps.as_ref().map_or(0, JumpPlanes::bytes)
            + self.regions_if_ready().map_or(0, GridRegions::bytes)
    }
}

impl LazyRegions {
    fn new(patience: usize) -> Arc<Self> {
        Arc::new(Self {
            labels: Gradual::unstarted(),
            patience: patience.into(),
        })
    }
}

impl FastGrid {
    /// The view of `ground`, made from an `older` revision of it where there is one.
    async fn caught_up(ground: &Ground<'_>, older: Option<Self>) -> Self {
        let is_new = older.is_none();
        let mut fast = older.unwrap_or_else(|| Self {
            view: GridView::blank(ground),
            jumps: ground
                .movement
                .is_octile()
                .then(|| JumpPlanes::blank(&ground.geometry().lattice)),
            link_groups: Arc::default(),
            regions: LazyRegions::new(0),
            coarse_regions: None,
            runs: 0,
        });
        let refreshed = fast.view.catch_up(ground.grid).await;
        if let Some(jumps) = &mut fast.jumps {
            jumps.catch_up(&fast.view, &refreshed.areas).await;
        }
        if refreshed.relinked {
            fast.link_groups = Arc::new(LinkGroups::of(&fast.view));
        }
        if refreshed.opened || refreshed.closed {
            if let Some(labels) = fast.regions_if_ready() {
                fast.runs = labels.runs();
                fast.coarse_regions = Some(fast.regions.clone());
            }
            fast.coarse_regions.take_if(|_| refreshed.opened);
            fast.regions = LazyRegions::new(fast.runs * 2 + fast.view.lattice.nodes() / 64);
        }
        if is_new {
            fast.regions().await;
        }
        fast
    }

    /// The planes for jump point search, if the view is plain: octile, of one cost and without links.
    #[inline]
    pub fn plain(&self) -> Option<&JumpPlanes> {
        self.uniform()
            .filter(|_| self.view.crossings.forward.is_empty())
    }

    /// As [`Self::plain`], with or without links.
    #[inline]
    pub fn uniform(&self) -> Option<&JumpPlanes> {
        self.jumps.as_ref().filter(|_| self.view.is_uniform())
    }

    #[inline]
    pub fn regions_if_ready(&self) -> Option<&GridRegions> {
        self.regions.labels.ready()
    }

    pub fn coarse_regions(&self) -> Option<&GridRegions> {
        self.coarse_regions.as_ref()?.labels.ready()
    }

    pub async fn regions(&self) -> &GridRegions {
        self.regions
            .labels
            .get_or_build(|| GridRegions::build(&self.view))
            .await
    }

    /// Counts nodes expanded for want of labels. Returns whether labelling has become worth its cost.
    pub fn runs_out_of_patience(&self, expanded: usize) -> bool {
        let spend = |left: usize| left.checked_sub(expanded);
        self.regions
            .patience
            .fetch_update(Ordering::Relaxed, Ordering::Relaxed, spend)
            .is_err()
    }
}
