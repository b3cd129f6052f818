//! Which views want an index, and how their indexes share the memory budget.

use std::{
    sync::{Arc, Weak},
    time::Duration,
};

use bevy::tasks::futures_lite::future;

use super::{
    eviction::Slots,
    handle::{Index, ViewHandle, Wanted},
    ledger::{Charge, Use},
    progress::Progress,
    repairable::Repair,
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
    /// The map as it is, in an index that is repaired after each edit.
    Edited = 2,
}

impl IndexBase {
    /// The slots before this are of indexes that never change.
    pub(super) const FIXED: usize = Self::Edited as usize;
}

/// How many views a map has.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ViewCounts {
    pub views: usize,
    pub indexed: usize,
    pub built: u64,
    pub index_bytes: usize,
    /// Of the indexes that they have.
    pub build_time: Duration,
}

impl<V: View> Slot<V> {
    /// Whether far more memory is free than when its index was last built, and could make a better one.
    fn could_do_better(&self, base: IndexBase, available_bytes: usize) -> bool {
        available_bytes / 2 > self.attempts[base as usize].available_bytes
            && (base == IndexBase::Edited
                || self.indexes().all(|index| index.hub_labels().is_none()))
    }

    fn wants_index(
        &self,
        base: IndexBase,
        revision: Revision,
        available_bytes: impl Fn() -> usize,
    ) -> bool {
        let could_do_better = || self.could_do_better(base, available_bytes());
        if base != IndexBase::Edited {
            return self.attempts[base as usize].revision != revision || could_do_better();
        }
        let newest = self.copies.iter().rev().find_map(|copy| copy.view.ready());
        newest.is_some_and(V::Repairable::suits)
            && match self.repairable().and_then(|index| index.repairable()) {
                Some(repairable) => repairable.needs_upkeep(),
                None => could_do_better(),
            }
    }
}

/// Whether an index was built on a view with the same costs as that of `handle`.
fn is_current<V: View>(index: &Index<V>, handle: &ViewHandle<V>) -> bool {
    handle.view.cost_change_since(&index.indexed_view) == CostChange::Unchanged
}

impl<V: View> ViewCache<V> {
    pub fn counts(&self) -> ViewCounts {
        let slots = lock(&self.slots);
        let is_indexed = |slot: &&Slot<V>| slot.index_slots.is_some();
        ViewCounts {
            views: slots.list.len(),
            indexed: slots.list.iter().filter(is_indexed).count(),
            built: slots.views_built,
            index_bytes: self.ledger.bytes(Use::Index),
            build_time: slots.list.iter().map(Slot::build_time).sum(),
        }
    }

    /// The most recently used view that is in demand, and has not been indexed for `revision` as well
    /// as it could be. It is called once a frame for each base.
    pub fn wanting_index(
        &self,
        base: IndexBase,
        revision: Revision,
        budget: usize,
    ) -> Option<ViewKey> {
        if base == IndexBase::Edited {
            self.ledger.age();
        }
        // A worker may be freeing a view, and the frame must not wait for that.
        let slots = self.slots.try_lock().ok()?;
        let wanting = slots.list.iter().find(|slot| {
            let available_bytes = || self.bytes_available(&slots, slot, base, budget);
            slot.is_in_demand && slot.wants_index(base, revision, available_bytes)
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
        let wanted = match handle.has_repairable() {
            true => Wanted::HubLabels,
            false => Wanted::HubLabelsOrLandmarks,
        };
        // Taken, so that the old indexes can be freed while the new one grows.
        let mut index = handle.index_slots.take().and_then(|stored| {
            let mut fixed = stored[..IndexBase::FIXED].iter().flatten();
            fixed.find(|index| is_current(index, &handle)).cloned()
        });
        index.take_if(|index| is_worthwhile && index.is_outclassed_within(attempt.available_bytes));
        if index.is_none() && is_worthwhile {
            let Some(built) = self
                .build(map, handle, wanted, attempt, budget, progress)
                .await
            else {
                return;
            };
            index = built;
        }
        self.store(key, base, index, attempt);
    }

    /// Brings up to date the index that follows edits, or builds it. If the map `is_stable`, one that
    /// edits have weakened at all is built again, if there is room for both.
    pub(super) async fn index_for_edits(
        &self,
        map: &V::Map,
        key: ViewKey,
        is_stable: bool,
        budget: usize,
        progress: &Progress,
    ) {
        let (base, mut handle) = (IndexBase::Edited, self.get(map, key, budget, true).await);
        let Some((attempt, mut is_worthwhile)) =
            self.next_attempt(key, base, V::revision(map), budget)
        else {
            return;
        };
        if !V::Repairable::suits(&handle.view) {
            return self.store(key, base, None, Attempt::default());
        }
        if let Some(index) = handle.index_on(base)
            && let Some(repairable) = index.repairable()
        {
            // A game would miss the old one if it had to make room for the new.
            let has_room = self.ledger.total() + index.bytes() <= budget;
            let is_outclassed = index.is_outclassed_within(attempt.available_bytes);
            let wants_best = is_stable && (has_room || is_outclassed);
            let repaired = repairable.repaired(map, &handle.view).await;
            let is_good = repaired.is_some_and(|index| match wants_best {
                true => index.is_as_new() && !is_outclassed,
                false => !index.is_worn(),
            });
            if is_good {
                return;
            }
            is_worthwhile = true;
        }
        handle.index_slots = None;
        if is_worthwhile
            && let Some(index) = self
                .build(map, handle, Wanted::Repairable, attempt, budget, progress)
                .await
        {
            self.store(key, base, index, attempt);
        }
    }

    /// The index, if one fits. `None` if the build was given up, because views needed its memory.
    async fn build(
        &self,
        map: &V::Map,
        handle: ViewHandle<V>,
        wanted: Wanted,
        attempt: Attempt,
        budget: usize,
        progress: &Progress,
    ) -> Option<Option<Arc<Index<V>>>> {
        let (charge, available) = (
            Arc::new(self.ledger.charge(Use::Index, 0)),
            attempt.available_bytes,
        );
        progress.hold(0);
        lock(&self.slots).building = Arc::downgrade(&charge);
        let build = Index::build(map, handle, wanted, available, progress, charge.clone());
        let outgrown = async {
            while self.count_index(&charge, progress.held().min(available), budget) {
                yield_now().await;
            }
            None
        };
        let built = future::or(async { Some(build.await) }, outgrown).await?;
        lock(&self.slots).building = Weak::new();
        Some(
            built
                .filter(|built| self.count_index(&charge, built.bytes(), budget))
                .map(Arc::new),
        )
    }

    fn store(&self, key: ViewKey, base: IndexBase, index: Option<Arc<Index<V>>>, attempt: Attempt) {
        let mut slots = lock(&self.slots);
        if let Some(own) = slots.list.iter_mut().find(|slot| slot.key == key) {
            own.store_index(base as usize, index, attempt);
            own.is_in_demand &= base == IndexBase::Edited;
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
        let available_bytes = self.bytes_available(&slots, own, base, budget);
        let attempt = Attempt {
            revision,
            available_bytes,
        };
        let is_worthwhile = last.revision != revision || own.could_do_better(base, available_bytes);
        Some((if is_worthwhile { attempt } else { last }, is_worthwhile))
    }

    /// The bytes that a new index of `own` may take: what is free, or else an equal share.
    fn bytes_available(
        &self,
        slots: &Slots<V>,
        own: &Slot<V>,
        base: IndexBase,
        budget: usize,
    ) -> usize {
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
        let kept = own.repairable().filter(|_| base != IndexBase::Edited);
        let for_indexes = budget.saturating_sub(essential);
        let others = (self.ledger.bytes(Use::Index)).saturating_sub(own.index_bytes());
        for_indexes
            .saturating_sub(others)
            .max(for_indexes / slots.list.len())
            .saturating_sub(kept.map_or(0, |index| index.bytes()))
    }
}
