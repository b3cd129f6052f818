//! Everything that a map and its snapshots share to answer questions.

use super::{FastGraph, FastGrid, Join, Progress, views::Views};
use crate::search::{Pool, Search};

#[derive(Default)]
pub(crate) struct Workshop {
    pub grids: Views<FastGrid>,
    pub graphs: Views<FastGraph>,
    pub searches: Pool<Search>,
    pub joins: Pool<Join>,
    /// Of the index that is being built.
    pub progress: Progress,
}
