//! Everything that a map and its snapshots share to answer questions.

use crate::{
    grid::CachedGrid,
    index::{LabelScratch, Progress, ViewCache},
    search::Search,
    task::Pool,
    waypoints::CachedGraph,
};

#[derive(Default)]
pub(crate) struct SearchCache {
    pub grids: ViewCache<CachedGrid>,
    pub graphs: ViewCache<CachedGraph>,
    pub searches: Pool<Search>,
    pub label_scratch: Pool<LabelScratch>,
    /// Of the index that is being built.
    pub progress: Progress,
}
