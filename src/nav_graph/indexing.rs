//! Building a map's indexes, and reporting on them.

use super::{
    map::{Map, NavGraph},
    navigator::Navigator,
    surface::MapSurface,
};
use crate::{
    grid::{Footprint, Movement},
    index::{IndexBase, ViewKey},
    model::{PathError, Traveller},
    task::block_on,
};

/// What has been built to search a map.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct IndexStatus {
    /// How many views the map has: one for each profile and width in use.
    pub views: usize,
    /// How many of them have an index. An edit may have suspended it.
    pub indexed_views: usize,
    /// While an index is being built, how far that has got, from 0 to 1.
    pub progress: Option<f32>,
    /// The memory that the views and their indexes take.
    pub bytes: usize,
    /// The memory that they may take.
    pub budget: usize,
}

impl MapSurface<'_> {
    /// The view that this traveller shares with all of its profile and width.
    #[inline]
    pub(crate) fn view_key(&self) -> ViewKey {
        let (profile, footprint, movement) = match self {
            Self::Grid(ground) => (ground.profile_id, ground.footprint, ground.movement),
            Self::Graph(roads) => (roads.profile_id, Footprint::ONE_CELL, Movement::default()),
        };
        ViewKey {
            profile,
            footprint,
            movement,
        }
    }
}

impl Navigator<'_> {
    /// Builds now, for this traveller's profile and width, what the plugin would build in the
    /// background. Answers are right without it.
    pub fn prepare(self) -> Result<(), PathError> {
        block_on(
            self.nav
                .index(self.surface(None)?.view_key(), IndexBase::WithObstacles),
        );
        Ok(())
    }
}

impl NavGraph {
    /// Builds now, for a point with the default profile, what the plugin would build in the
    /// background. Answers are right without it.
    pub fn prepare(&self) {
        // A grid with a fault has nothing to build, and reports the fault when it is searched.
        let _ = self.navigator(Traveller::point()).prepare();
    }

    /// What has been built so far. Clones of a map share it.
    pub fn index_status(&self) -> IndexStatus {
        let memory_usage = match self.map {
            Map::Grid(_) => self.cache.grids.memory_usage(),
            Map::Waypoints(_) => self.cache.graphs.memory_usage(),
        };
        IndexStatus {
            views: memory_usage.views,
            indexed_views: memory_usage.indexed_views,
            progress: self.cache.progress.get(),
            bytes: memory_usage.view_bytes + memory_usage.index_bytes,
            budget: self.memory_budget,
        }
    }

    /// The view to index next, if any. A map that nothing has asked about yet gets the default one.
    pub(crate) fn wanting_index(&self, base: IndexBase) -> Option<ViewKey> {
        let revision = self.revision_of(base);
        let wanting = match self.map {
            Map::Grid(_) => self.cache.grids.wanting_index(base, revision),
            Map::Waypoints(_) => self.cache.graphs.wanting_index(base, revision),
        };
        wanting
            .or_else(|| {
                let surface = self.navigator(Traveller::point()).surface(None).ok()?;
                (self.index_status().views == 0).then(|| surface.view_key())
            })
            .filter(|key| self.profile(key.profile).is_some())
    }

    pub(crate) async fn index(&self, key: ViewKey, base: IndexBase) {
        let (cache, revision, budget) = (&self.cache, self.revision_of(base), self.memory_budget);
        let progress = cache.progress.begin();
        match &self.map {
            Map::Grid(grid) => {
                cache
                    .grids
                    .get(grid, key, budget, true)
                    .await
                    .view
                    .components()
                    .await;
                cache
                    .grids
                    .index(grid, key, base, revision, budget, &progress)
                    .await;
            }
            Map::Waypoints(graph) => {
                cache
                    .graphs
                    .get(graph, key, budget, true)
                    .await
                    .view
                    .components()
                    .await;
                cache
                    .graphs
                    .index(graph, key, base, revision, budget, &progress)
                    .await;
            }
        }
    }
}
