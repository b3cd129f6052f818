//! Which views want an index, and how their indexes share the memory budget.

use std::sync::Arc;

use bevy::tasks::futures_lite::future;

use super::{
    eviction::Slots,
    handle::Index,
    ledger::{Charge, Use},
    progress::Progress,
    slot::{Attempt, Slot},
    view::{View, ViewKey},
    view_cache::ViewCache,
};
use crate::{
    model::{CostChange, Revision},
    task::{lock, yield_now},
};

/// What an index is built on. It is also the number of its slot among the view's indexes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum IndexBase {
    /// The map as it is.
    WithObstacles = 0,
    /// The map without its obstacles: a weaker index, but one that outlives their moves.
    TerrainOnly = 1,
}

/// How many views a map has.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ViewCounts {
    pub views: usize,
    pub indexed: usize,
    pub built: u64,
}

impl<V: View> Slot<V> {
    /// Whether far more memory is free than when its index was last built, and could make a better one.
    fn could_do_better(&self, base: IndexBase, available_bytes: usize) -> bool {
        available_bytes / 2 > self.attempts[base as usize].available_bytes
            && self.indexes().all(|index| index.hub_labels().is_none())
    }
}

impl<V: View> ViewCache<V> {
    pub fn counts(&self) -> ViewCounts {
        let slots = lock(&self.slots);
        let is_indexed = |slot: &&Slot<V>| slot.index_slots.is_some();
        ViewCounts {
            views: slots.list.len(),
            indexed: slots.list.iter().filter(is_indexed).count(),
            built: slots.views_built,
        }
    }

    /// The most recently used view that is in demand, and has not been indexed for `revision` as well
    /// as it could be. It is called once a frame.
    pub fn wanting_index(
        &self,
        base: IndexBase,
        revision: Revision,
        budget: usize,
    ) -> Option<ViewKey> {
        self.ledger.age();
        // A worker may be freeing a view, and the frame must not wait for that.
        let slots = self.slots.try_lock().ok()?;
        let wanting = slots.list.iter().find(|slot| {
            slot.is_in_demand
                && (slot.attempts[base as usize].revision != revision
                    || slot.could_do_better(base, self.bytes_available(&slots, slot, budget)))
        });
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
        let mut handle = self.get(map, key, budget, true).await;
        let Some((attempt, is_worthwhile)) = self.next_attempt(key, base, revision, budget) else {
            return;
        };
        // Taken, so that the old indexes can be freed while the new one grows.
        let mut index = handle.index_slots.take().and_then(|stored| {
            let is_current = |index: &&Arc<Index<V>>| {
                handle.view.cost_change_since(&index.indexed_view) == CostChange::Unchanged
            };
            stored.iter().flatten().find(is_current).cloned()
        });
        let available = attempt.available_bytes;
        index.take_if(|index| is_worthwhile && index.is_outclassed_within(available));
        if index.is_none() && is_worthwhile {
            let charge = Arc::new(self.ledger.charge(Use::Index, 0));
            progress.hold(0);
            let build = Index::build(map, handle, available, progress, charge.clone());
            let outgrown = async {
                while self.count_index(&charge, progress.held().min(available), budget) {
                    yield_now().await;
                }
                None
            };
            let Some(built) = future::or(async { Some(build.await) }, outgrown).await else {
                return;
            };
            index = built
                .filter(|built| self.count_index(&charge, built.bytes(), budget))
                .map(Arc::new);
        }

        let mut slots = lock(&self.slots);
        if let Some(own) = slots.list.iter_mut().find(|slot| slot.key == key) {
            own.store_index(base as usize, index, attempt);
            own.is_in_demand = false;
            own.drop_superseded();
        }
    }

    /// Counts an index that is being built at `bytes`, unless there is no longer room for it.
    fn count_index(&self, charge: &Charge, bytes: usize, budget: usize) -> bool {
        let fits = bytes == 0 || self.ledger.essential_bytes() + bytes <= budget;
        if fits {
            self.shed_indexes(bytes.saturating_sub(charge.bytes()), budget);
            charge.set(bytes);
        }
        fits
    }

    /// What a build would be given now, and whether that could end otherwise than the last did.
    fn next_attempt(
        &self,
        key: ViewKey,
        base: IndexBase,
        revision: Revision,
        budget: usize,
    ) -> Option<(Attempt, bool)> {
        let slots = lock(&self.slots);
        let own = slots.get(key)?;
        let last = own.attempts[base as usize];
        let available_bytes = self.bytes_available(&slots, own, budget);
        let attempt = Attempt {
            revision,
            available_bytes,
        };
        let is_worthwhile = last.revision != revision || own.could_do_better(base, available_bytes);
        Some((if is_worthwhile { attempt } else { last }, is_worthwhile))
    }

    /// The bytes that a new index of `own` may take: what is free, or else an equal share.
    fn bytes_available(&self, slots: &Slots<V>, own: &Slot<V>, budget: usize) -> usize {
        // An index keeps the copy that it was built on, so the first edit needs room for another.
        let next_copies: usize = (slots.list.iter())
            .filter(|slot| slot.copies.len() == 1)
            .filter(|slot| slot.key == own.key || slot.index_slots.is_some())
            .filter_map(Slot::copy_bytes)
            .sum();
        let in_use = self.ledger.essential_bytes();
        // Where that would cost the index much, it is left until the map has in fact been edited.
        let is_affordable = next_copies <= budget.saturating_sub(in_use) / 4;
        let essential = (in_use + if is_affordable { next_copies } else { 0 })
            .max(self.ledger.recent_essential_bytes());
        let for_indexes = budget.saturating_sub(essential);
        let others = (self.ledger.bytes(Use::Index)).saturating_sub(own.index_bytes());
        for_indexes
            .saturating_sub(others)
            .max(for_indexes / slots.list.len())
    }
}
