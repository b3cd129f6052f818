//! Building a map's indexes, and reporting on them.

use super::{
    kinds::{Listed, with_map},
    map::NavGraph,
    navigator::Navigator,
};
use crate::{
    index::{IndexBase, ViewKey},
    model::{PathError, Traveller},
    plan::MapKind,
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

impl Navigator<'_> {
    /// Builds now, for this traveller's profile and width, what the plugin would build in the
    /// background. Results are correct without it.
    #[doc(alias = "preprocess", alias = "precompute")]
    pub fn prepare(self) -> Result<(), PathError> {
        block_on(self.nav.index(self.view_key()?, IndexBase::WithObstacles));
        Ok(())
    }

    fn view_key(self) -> Result<ViewKey, PathError> {
        with_map!(&self.nav.map, map => Ok(map.view_key(&self.surface_on(map, None)?)))
    }
}

impl NavGraph {
    /// Builds now, for a point with the default profile, what the plugin would build in the
    /// background. Results are correct without it.
    #[doc(alias = "preprocess", alias = "precompute")]
    pub fn prepare(&self) {
        // A map with a fault has nothing to build, and reports the fault when it is searched.
        let _ = self.navigator(Traveller::point()).prepare();
    }

    /// What has been built so far. Clones of a map share it.
    pub fn index_status(&self) -> IndexStatus {
        let (memory_usage, progress) = with_map!(&self.map, map => {
            let cache = map.cache(&self.cache);
            (cache.views.memory_usage(), cache.progress.get())
        });
        IndexStatus {
            views: memory_usage.views,
            indexed_views: memory_usage.indexed_views,
            progress,
            bytes: memory_usage.view_bytes + memory_usage.index_bytes,
            budget: self.memory_budget,
        }
    }

    /// The view to index next, if any. A map that has had no query yet gets the default one.
    pub(crate) fn wanting_index(&self, base: IndexBase) -> Option<ViewKey> {
        let revision = self.revision_of(base);
        let wanting = with_map!(&self.map, map => {
            map.cache(&self.cache).views.wanting_index(base, revision)
        });
        wanting
            .or_else(|| {
                let key = self.navigator(Traveller::point()).view_key().ok();
                key.filter(|_| self.index_status().views == 0)
            })
            .filter(|key| self.profile(key.profile).is_some())
    }

    pub(crate) async fn index(&self, key: ViewKey, base: IndexBase) {
        let (revision, budget) = (self.revision_of(base), self.memory_budget);
        with_map!(&self.map, map => {
            map.cache(&self.cache).prepare(map, key, base, revision, budget).await;
        });
    }
}
