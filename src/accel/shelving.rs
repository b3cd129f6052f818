//! Which views want an index, and how their indexes share the memory budget.

use std::sync::Arc;

use super::{
    Progress,
    index::Index,
    views::{Derived, Slot, ViewKey, Views},
};
use crate::{
    map::{Drift, Revision},
    search::lock,
};

/// What an index is built on. It is also its place on the view's shelf.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Basis {
    /// The map as it is.
    Whole = 0,
    /// The map without its obstacles: a weaker index, but one that outlives their moves.
    Bare = 1,
}

/// The size of a map's views and indexes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Inventory {
    pub views: usize,
    pub indexed_views: usize,
    pub view_bytes: usize,
    pub index_bytes: usize,
}

fn inventory<V: Derived>(slots: &[Slot<V>]) -> Inventory {
    Inventory {
        views: slots.len(),
        indexed_views: slots
            .iter()
            .filter(|slot| slot.indexes().next().is_some())
            .count(),
        view_bytes: slots.iter().map(Slot::view_bytes).sum(),
        index_bytes: slots.iter().map(Slot::index_bytes).sum(),
    }
}

impl Inventory {
    /// What every view may take for its indexes, even at the others' expense.
    fn fair_share(&self, budget: usize) -> usize {
        budget.saturating_sub(self.view_bytes) / self.views.max(1)
    }
}

impl<V: Derived> Slot<V> {
    fn shelve(&mut self, place: usize, index: Option<Arc<Index<V>>>, revision: Revision) {
        let mut shelf = self.shelf.as_deref().cloned().unwrap_or_default();
        (shelf[place], self.indexed[place]) = (index, revision);
        self.shelf = shelf.iter().any(Option::is_some).then(|| Arc::new(shelf));
    }
}

impl<V: Derived> Views<V> {
    pub fn inventory(&self) -> Inventory {
        inventory(&lock(&self.0))
    }

    /// The most recently used view that is in demand, and has not been indexed for `revision`.
    pub fn wanting_index(&self, basis: Basis, revision: Revision) -> Option<ViewKey> {
        let slots = lock(&self.0);
        let wanting = slots
            .iter()
            .find(|slot| slot.is_in_demand && slot.indexed[basis as usize] != revision);
        wanting.map(|slot| slot.key)
    }

    /// Builds an index, unless one on the shelf is as good, and notes that `revision` has had one.
    pub async fn index(
        &self,
        map: &V::Map,
        key: ViewKey,
        basis: Basis,
        revision: Revision,
        budget: usize,
        progress: &Progress,
    ) {
        let bare = (basis == Basis::Bare).then(|| V::bare(map, key));
        let map = bare.as_ref().unwrap_or(map);
        let held = self.get(map, key, budget, true).await;
        let mut shelved = held.shelf.iter().flat_map(|shelf| shelf.iter().flatten());
        let mut index = shelved
            .find(|index| held.view.drift_from(&index.basis) == Drift::Same)
            .cloned();
        if index.is_none() {
            let Some(room) = self.room_for(key, basis, revision, budget) else {
                return;
            };
            let data = held.view.index(map, room, progress).await;
            index = data.map(|data| Arc::new(Index::new(held.view, data, held.revision)));
        }

        let mut slots = lock(&self.0);
        let Some(own) = slots.iter().position(|slot| slot.key == key) else {
            return;
        };
        slots[own].shelve(basis as usize, index, revision);
        slots[own].is_in_demand = false;
        // The least recently used give way first, and come back within their share when they are used.
        for other in (0..slots.len())
            .rev()
            .filter(|&other| other != own)
            .chain([own])
        {
            let all = inventory(&slots);
            if all.view_bytes + all.index_bytes > budget
                && slots[other].index_bytes() > all.fair_share(budget)
            {
                for place in (0..2).filter(|&place| other != own || place != basis as usize) {
                    slots[other].shelve(place, None, Revision::default());
                }
            }
        }
    }

    /// The bytes that a new index of this view may take, unless it is known that none fits.
    fn room_for(
        &self,
        key: ViewKey,
        basis: Basis,
        revision: Revision,
        budget: usize,
    ) -> Option<usize> {
        let slots = lock(&self.0);
        let own = slots
            .iter()
            .find(|slot| slot.key == key)
            .filter(|slot| slot.indexed[basis as usize] != revision)?;
        let all = inventory(&slots);
        let free = budget.saturating_sub(all.view_bytes + all.index_bytes - own.index_bytes());
        Some(free.max(all.fair_share(budget)))
    }
}
