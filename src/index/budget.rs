//! Which views want an index, and how their indexes share the memory budget.

use std::sync::Arc;

use super::{
    handle::Index,
    progress::Progress,
    view::{View, ViewKey},
    view_cache::{Slot, ViewCache},
};
use crate::{
    model::{CostChange, Revision},
    task::lock,
};

/// What an index is built on. It is also the number of its slot among the view's indexes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum IndexBase {
    /// The map as it is.
    WithObstacles = 0,
    /// The map without its obstacles: a weaker index, but one that outlives their moves.
    TerrainOnly = 1,
}

/// The size of a map's views and indexes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct MemoryUsage {
    pub views: usize,
    pub indexed_views: usize,
    pub view_bytes: usize,
    pub index_bytes: usize,
}

fn memory_usage<V: View>(slots: &[Slot<V>]) -> MemoryUsage {
    MemoryUsage {
        views: slots.len(),
        indexed_views: slots
            .iter()
            .filter(|slot| slot.indexes().next().is_some())
            .count(),
        view_bytes: slots.iter().map(Slot::view_bytes).sum(),
        index_bytes: slots.iter().map(Slot::index_bytes).sum(),
    }
}

impl MemoryUsage {
    /// What every view may take for its indexes, even at the others' expense.
    fn fair_share(&self, budget: usize) -> usize {
        budget.saturating_sub(self.view_bytes) / self.views.max(1)
    }
}

impl<V: View> Slot<V> {
    fn store_index(&mut self, number: usize, index: Option<Arc<Index<V>>>, revision: Revision) {
        let mut index_slots = self.index_slots.as_deref().cloned().unwrap_or_default();
        index_slots[number] = index;
        self.indexed[number] = revision;
        self.index_slots = index_slots
            .iter()
            .any(Option::is_some)
            .then(|| Arc::new(index_slots));
    }
}

impl<V: View> ViewCache<V> {
    pub fn memory_usage(&self) -> MemoryUsage {
        memory_usage(&lock(&self.0))
    }

    /// The most recently used view that is in demand, and has not been indexed for `revision`.
    pub fn wanting_index(&self, base: IndexBase, revision: Revision) -> Option<ViewKey> {
        let slots = lock(&self.0);
        let wanting = slots
            .iter()
            .find(|slot| slot.is_in_demand && slot.indexed[base as usize] != revision);
        wanting.map(|slot| slot.key)
    }

    /// Builds an index, unless a stored one is as good, and notes that `revision` has been indexed.
    pub(super) async fn index(
        &self,
        map: &V::Map,
        key: ViewKey,
        base: IndexBase,
        revision: Revision,
        budget: usize,
        progress: &Progress,
    ) {
        let terrain_only = (base == IndexBase::TerrainOnly).then(|| V::terrain_only(map, key));
        let map = terrain_only.as_ref().unwrap_or(map);
        let handle = self.get(map, key, budget, true).await;
        let mut stored = handle
            .index_slots
            .iter()
            .flat_map(|index_slots| index_slots.iter().flatten());
        let mut index = stored
            .find(|index| {
                handle.view.cost_change_since(&index.indexed_view) == CostChange::Unchanged
            })
            .cloned();
        if index.is_none() {
            let Some(available) = self.bytes_available(key, base, revision, budget) else {
                return;
            };
            index = Index::build(map, handle, available, progress)
                .await
                .map(Arc::new);
        }

        let mut slots = lock(&self.0);
        let Some(own) = slots.iter().position(|slot| slot.key == key) else {
            return;
        };
        slots[own].store_index(base as usize, index, revision);
        slots[own].is_in_demand = false;
        // Evict the least recently used first. Each is rebuilt within its share when next used.
        for other in (0..slots.len())
            .rev()
            .filter(|&other| other != own)
            .chain([own])
        {
            let all = memory_usage(&slots);
            if all.view_bytes + all.index_bytes > budget
                && slots[other].index_bytes() > all.fair_share(budget)
            {
                for number in (0..2).filter(|&number| other != own || number != base as usize) {
                    slots[other].store_index(number, None, Revision::default());
                }
            }
        }
    }

    /// The bytes that a new index of this view may take, unless it is known that none fits.
    fn bytes_available(
        &self,
        key: ViewKey,
        base: IndexBase,
        revision: Revision,
        budget: usize,
    ) -> Option<usize> {
        let slots = lock(&self.0);
        let own = slots
            .iter()
            .find(|slot| slot.key == key)
            .filter(|slot| slot.indexed[base as usize] != revision)?;
        let all = memory_usage(&slots);
        let free = budget.saturating_sub(all.view_bytes + all.index_bytes - own.index_bytes());
        Some(free.max(all.fair_share(budget)))
    }
}
