//! Which views and indexes a map shares with its clones.

use std::sync::{Arc, OnceLock, Weak};

use super::kinds::SearchCache;
use crate::model::Revision;

/// A clone shares its original's cache, which is what makes a snapshot cheap. One that turns out to
/// be a map in its own right is detached, or the two would evict each other's indexes.
#[derive(Default)]
pub(crate) struct CacheHandle {
    inherited: Arc<SearchCache>,
    detached: OnceLock<Arc<SearchCache>>,
    /// The revision at which it was cloned. `None` for the map that the cache was made for.
    cloned_at: Option<Revision>,
}

impl CacheHandle {
    #[inline]
    pub fn get(&self) -> &Arc<SearchCache> {
        self.detached.get().unwrap_or(&self.inherited)
    }

    /// Stays the same when it is detached.
    pub fn identity(&self) -> Weak<SearchCache> {
        Arc::downgrade(&self.inherited)
    }

    /// The handle for a clone of a map that is at `revision`.
    pub(super) fn for_clone(&self, revision: Revision) -> Self {
        Self {
            inherited: self.get().clone(),
            detached: OnceLock::new(),
            cloned_at: Some(self.borrowed_at().unwrap_or(revision)),
        }
    }

    /// The revision at which it was cloned, if its cache is still another map's.
    pub fn borrowed_at(&self) -> Option<Revision> {
        self.cloned_at.filter(|_| self.detached.get().is_none())
    }

    /// Gives it an empty cache of its own, unless it has its own already.
    pub fn detach(&self) {
        if self.cloned_at.is_some() {
            self.detached.get_or_init(Arc::default);
        }
    }

    pub(super) fn is_shared(&self) -> bool {
        Arc::strong_count(self.get()) > 1
    }
}
