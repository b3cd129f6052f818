//! The views of one map that are in use, each kept in step with its edits.

use std::sync::{Arc, Mutex};

use super::{
    handle::{Index, IndexSlots, ViewHandle},
    view::{Ready, Source, View, ViewKey},
};
use crate::{
    model::Revision,
    task::{SharedLazy, lock},
};

/// However tight the budget, this many views are kept: rebuilding one for every query would be
/// far worse than the memory that it takes.
const MIN_VIEWS: usize = 4;

/// All that is cached for one [`ViewKey`].
pub(super) struct Slot<V: View> {
    pub key: ViewKey,
    /// Oldest first. A search keeps reading its own revision while later ones are made, and its copy
    /// is then recycled, so that an edit costs its own size and not the map's.
    copies: Vec<(Revision, Arc<SharedLazy<V>>)>,
    pub index_slots: IndexSlots<V>,
    /// For each index slot, the revision that it was last built for, or found not to fit.
    pub indexed: [Revision; 2],
    /// Whether a query that could use an index has used the view since then.
    pub is_in_demand: bool,
}

impl<V: View> Slot<V> {
    fn new(key: ViewKey) -> Self {
        Self {
            key,
            copies: Vec::new(),
            index_slots: None,
            indexed: Default::default(),
            is_in_demand: false,
        }
    }

    fn source(&mut self) -> Source<V> {
        let is_spare = |(_, copy): &(_, Arc<_>)| Arc::strong_count(copy) == 1;
        let Some(newest_spare) = self.copies.iter().rposition(is_spare) else {
            let newest = self.copies.last();
            return newest.map_or(Source::Nothing, |(_, copy)| {
                Source::InUse(Ready(copy.clone()))
            });
        };
        let (_, spare) = self.copies.remove(newest_spare);
        if self.copies.iter().filter(|copy| is_spare(copy)).count() > 1 {
            self.copies.retain(|copy| !is_spare(copy));
        }
        Source::Spare(spare)
    }

    pub fn view_bytes(&self) -> usize {
        self.copies
            .iter()
            .rev()
            .find_map(|(_, copy)| copy.ready())
            .map_or(0, V::bytes)
    }

    pub fn indexes(&self) -> impl Iterator<Item = &Arc<Index<V>>> {
        self.index_slots
            .iter()
            .flat_map(|index_slots| index_slots.iter().flatten())
    }

    pub fn index_bytes(&self) -> usize {
        let mut last = None;
        let distinct = self
            .indexes()
            .filter(|&index| last.replace(Arc::as_ptr(index)) != Some(Arc::as_ptr(index)));
        distinct.map(|index| index.bytes()).sum()
    }
}

/// Most recently used first.
pub(crate) struct ViewCache<V: View>(pub(super) Mutex<Vec<Slot<V>>>);

impl<V: View> Default for ViewCache<V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<V: View> ViewCache<V> {
    /// The view of `map` for `key`, built or brought up to date if need be.
    #[inline]
    pub async fn get(
        &self,
        map: &V::Map,
        key: ViewKey,
        budget: usize,
        wants_index: bool,
    ) -> ViewHandle<V> {
        loop {
            let handle = self.next_to_finish(map, key, budget, wants_index);
            if handle.view.0.ready().is_none() {
                handle.view.0.get().await;
            }
            if handle.revision == V::revision(map) {
                return handle;
            }
        }
    }

    /// The copy for this revision of `map`, or else an unfinished one that it will be made from.
    #[inline]
    fn next_to_finish(
        &self,
        map: &V::Map,
        key: ViewKey,
        budget: usize,
        wants_index: bool,
    ) -> ViewHandle<V> {
        let mut slots = lock(&self.0);
        if slots.first().is_none_or(|slot| slot.key != key) {
            bring_to_front(&mut slots, key, budget);
        }
        let (slot, revision) = (&mut slots[0], V::revision(map));
        let unfinished = || {
            slot.copies
                .last()
                .filter(|(_, copy)| copy.ready().is_none())
        };
        let (revision, copy) = match slot
            .copies
            .iter()
            .rfind(|(copied, _)| *copied == revision)
            .or_else(unfinished)
        {
            Some(copy) => copy.clone(),
            None => begin_copy(slot, map),
        };
        slot.is_in_demand |= wants_index;
        ViewHandle {
            view: Ready(copy),
            revision,
            index_slots: slot.index_slots.clone(),
        }
    }
}

#[inline(never)]
fn begin_copy<V: View>(slot: &mut Slot<V>, map: &V::Map) -> (Revision, Arc<SharedLazy<V>>) {
    let work = V::of(map.clone(), slot.key, slot.source());
    let copy = (V::revision(map), Arc::new(SharedLazy::new(work)));
    slot.copies.push(copy.clone());
    copy
}

#[inline(never)]
fn bring_to_front<V: View>(slots: &mut Vec<Slot<V>>, key: ViewKey, budget: usize) {
    if let Some(index) = slots.iter().position(|slot| slot.key == key) {
        slots[..=index].rotate_right(1);
        return;
    }
    while slots.len() >= MIN_VIEWS && slots.iter().map(Slot::view_bytes).sum::<usize>() > budget {
        slots.pop();
    }
    slots.insert(0, Slot::new(key));
}
