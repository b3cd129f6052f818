//! Building a map's indexes, and reporting on them.

use super::{Footing, Map, NavGraph, Navigator, PathError};
use crate::{
    accel::{Basis, ViewKey},
    map::{Footprint, Movement, Traveller},
    search::finish,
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

impl Footing<'_> {
    /// The view that this traveller shares with all of its profile and width.
    #[inline]
    pub(super) fn view_key(&self) -> ViewKey {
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
        finish(self.nav.index(self.footing(None)?.view_key(), Basis::Whole));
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
        let inventory = match self.map {
            Map::Grid(_) => self.workshop.grids.inventory(),
            Map::Waypoints(_) => self.workshop.graphs.inventory(),
        };
        IndexStatus {
            views: inventory.views,
            indexed_views: inventory.indexed_views,
            progress: self.workshop.progress.get(),
            bytes: inventory.view_bytes + inventory.index_bytes,
            budget: self.memory_budget,
        }
    }

    /// The view to index next, if any. A map that nothing has asked about yet gets the default one.
    pub(crate) fn wanting_index(&self, basis: Basis) -> Option<ViewKey> {
        let revision = self.revision_of(basis);
        let wanting = match self.map {
            Map::Grid(_) => self.workshop.grids.wanting_index(basis, revision),
            Map::Waypoints(_) => self.workshop.graphs.wanting_index(basis, revision),
        };
        wanting
            .or_else(|| {
                let footing = self.navigator(Traveller::point()).footing(None).ok()?;
                (self.index_status().views == 0).then(|| footing.view_key())
            })
            .filter(|key| self.profile(key.profile).is_some())
    }

    pub(crate) async fn index(&self, key: ViewKey, basis: Basis) {
        let (workshop, revision, budget) =
            (&self.workshop, self.revision_of(basis), self.memory_budget);
        let progress = workshop.progress.begin();
        match &self.map {
            Map::Grid(grid) => {
                workshop
                    .grids
                    .get(grid, key, budget, true)
                    .await
                    .view
                    .regions()
                    .await;
                workshop
                    .grids
                    .index(grid, key, basis, revision, budget, &progress)
                    .await;
            }
            Map::Waypoints(graph) => {
                workshop
                    .graphs
                    .get(graph, key, budget, true)
                    .await
                    .view
                    .components()
                    .await;
                workshop
                    .graphs
                    .index(graph, key, basis, revision, budget, &progress)
                    .await;
            }
        }
    }
}
