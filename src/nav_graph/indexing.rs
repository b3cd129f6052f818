//! Building a map's indexes, and reporting on them.

use std::time::Duration;

use super::{
    kinds::{Listed, with_map},
    map::NavGraph,
    navigator::Navigator,
};
use crate::{
    index::{IndexBase, Use, ViewKey},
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
    /// How many of them have an index.
    pub indexed_views: usize,
    /// While an index is being built, how far that has got, from 0 to 1.
    pub progress: Option<f32>,
    /// How long the indexes that there are took to build, from start to finish.
    pub build_time: Duration,
    /// The part of `bytes` that indexes take.
    pub index_bytes: usize,
    /// How many views have been built from nothing. It keeps rising if the budget is too small to keep
    /// those in use.
    pub views_built: u64,
    /// How many distance fields its flow fields hold, finished or not.
    pub fields: usize,
    /// How many they have ever begun.
    pub fields_built: u64,
    /// The part of [`Self::bytes`] that those take.
    pub field_bytes: usize,
    /// The memory that views, indexes and flow fields take, finished or not.
    pub bytes: usize,
    /// The most that they have ever taken.
    pub peak_bytes: usize,
    /// The memory that they may take.
    pub budget: usize,
}

impl Navigator<'_> {
    /// Builds now, for this traveller's profile and width, what the plugin would build in the
    /// background. Results are correct without it.
    #[doc(alias = "preprocess", alias = "precompute")]
    pub fn prepare(self) -> Result<(), PathError> {
        let (cache, revision) = (&self.nav.cache, self.nav.revision());
        if cache.is_shared() && cache.borrowed_at().is_some_and(|at| at != revision) {
            cache.detach();
        }
        block_on(self.nav.index(self.view_key()?, IndexBase::WithObstacles));
        Ok(())
    }

    /// Begins this traveller's view, if the memory budget has room for it. Returns whether it has.
    #[inline]
    pub(crate) fn reserve_view(self, may_evict: bool) -> bool {
        let budget = self.nav.memory_budget;
        with_map!(&self.nav.map, map => {
            let views = &map.cache(self.nav.cache.get()).views;
            let reserve = |key| views.reserve(map, key, budget, may_evict);
            // A traveller that the map refuses needs no view to be told so.
            views.has_ample_room(map, budget) || self.view_key().ok().is_none_or(reserve)
        })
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

    /// What has been built so far. Clones of a map share it, until they are edited apart and either
    /// prepared or used as maps of one `App`.
    pub fn index_status(&self) -> IndexStatus {
        let (counts, progress, ledger) = with_map!(&self.map, map => {
            let cache = map.cache(self.cache.get());
            (cache.views.counts(), cache.progress.get(), &cache.views.ledger)
        });
        IndexStatus {
            views: counts.views,
            indexed_views: counts.indexed,
            progress,
            build_time: counts.build_time,
            index_bytes: counts.index_bytes,
            views_built: counts.built,
            fields: ledger.count(Use::Field),
            fields_built: ledger.count_ever(Use::Field) as u64,
            field_bytes: ledger.bytes(Use::Field),
            bytes: ledger.total(),
            peak_bytes: ledger.peak(),
            budget: self.memory_budget,
        }
    }

    /// Evicts what nobody is using, until the rest fits the budget.
    pub(crate) fn trim_cache(&self) {
        with_map!(&self.map, map => map.cache(self.cache.get()).views.trim(self.memory_budget));
    }

    /// The view to index next, if any. A stable map that has had no query yet gets the default one.
    pub(crate) fn wanting_index(&self, base: IndexBase) -> Option<ViewKey> {
        let revision = self.revision_of(base);
        let (wanting, is_unused) = with_map!(&self.map, map => {
            let views = &map.cache(self.cache.get()).views;
            (views.wanting_index(base, revision, self.memory_budget), views.ledger.peak() == 0)
        });
        let default_view = || self.navigator(Traveller::point()).view_key().ok();
        wanting
            .or_else(|| {
                (is_unused && base != IndexBase::Edited)
                    .then(default_view)
                    .flatten()
            })
            .filter(|key| self.profile(key.profile).is_some())
    }

    pub(crate) async fn index(&self, key: ViewKey, base: IndexBase) {
        let (revision, budget) = (self.revision_of(base), self.memory_budget);
        with_map!(&self.map, map => {
            map.cache(self.cache.get()).prepare(map, key, base, revision, budget).await;
        });
    }
}
