//! Everything that a map and its snapshots share to run queries.

use super::{
    budget::IndexBase,
    join::QueryScratch,
    progress::Progress,
    reduction::Reduction,
    view::{View, ViewKey},
    view_cache::ViewCache,
};
use crate::{model::Revision, search::Search, task::Pool};

pub(crate) struct MapCache<V: View> {
    pub views: ViewCache<V>,
    pub searches: Pool<Search>,
    pub scratch: Pool<QueryScratch<<V::Reduction as Reduction>::Scratch>>,
    /// Of the index that is being built.
    pub progress: Progress,
}

impl<V: View> Default for MapCache<V> {
    fn default() -> Self {
        Self {
            views: ViewCache::default(),
            searches: Pool::default(),
            scratch: Pool::default(),
            progress: Progress::default(),
        }
    }
}

impl<V: View> MapCache<V> {
    /// Builds a view, its connected components and its indexes, within `budget` bytes for all views.
    pub async fn prepare(
        &self,
        map: &V::Map,
        key: ViewKey,
        base: IndexBase,
        revision: Revision,
        budget: usize,
    ) {
        let (views, progress) = (&self.views, self.progress.begin());
        if base == IndexBase::Edited {
            return views
                .index_for_edits(map, key, false, budget, &progress)
                .await;
        }
        let handle = views.get(map, key, budget, true).await;
        handle.view.build_components().await;
        views.recount(&handle.view.0, budget);
        // While it is held, this copy of the view cannot be recycled.
        drop(handle);
        if base == IndexBase::WithObstacles {
            views
                .index_for_edits(map, key, true, budget, &progress)
                .await;
        }
        views
            .index(map, key, base, revision, budget, &progress)
            .await;
    }
}
