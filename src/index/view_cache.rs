//! The views of one map that are in use, each kept in step with its edits.

use std::{
    ops::Deref,
    sync::{Arc, Mutex},
};

use super::handle::{Index, IndexKind, IndexSlots, Progress, ViewHandle};
use crate::{
    grid::{Footprint, Movement},
    model::{CostChange, ProfileId, Revision},
    task::{SharedLazy, lock},
};

/// However tight the budget, this many views are kept: rebuilding one for every question would be
/// far worse than the memory that it takes.
const ALWAYS_KEPT: usize = 4;

/// What makes two travellers need different views.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ViewKey {
    pub profile: ProfileId,
    pub footprint: Footprint,
    pub movement: Movement,
}

/// A view of one kind of map, with what is derived from it.
pub(crate) trait View: Clone + Send + Sync + 'static {
    type Map: Clone + Send + Sync + 'static;
    type Labels: Send + Sync;

    fn revision(map: &Self::Map) -> Revision;

    /// The map must have the key's profile.
    fn of(
        map: Self::Map,
        key: ViewKey,
        source: Source<Self>,
    ) -> impl Future<Output = Self> + Send + 'static;

    /// The map without whatever obstacles add to its costs.
    fn terrain_only(map: &Self::Map, key: ViewKey) -> Self::Map;

    fn bytes(&self) -> usize;

    fn cost_change_since(&self, indexed_view: &Self) -> CostChange;

    /// The best index that fits `budget` bytes, if any does.
    fn index(
        &self,
        map: &Self::Map,
        budget: usize,
        progress: &Progress,
    ) -> impl Future<Output = Option<IndexKind<Self::Labels>>> + Send;

    fn labels_bytes(labels: &Self::Labels) -> usize;
}

/// A finished view. While anyone holds it, it does not change.
pub(crate) struct Ready<V>(Arc<SharedLazy<V>>);

impl<V> Deref for Ready<V> {
    type Target = V;

    #[inline]
    fn deref(&self) -> &V {
        self.0.ready().expect("only finished views are handed out")
    }
}

/// What a new revision of a view can start from.
pub(crate) enum Source<V> {
    Nothing,
    /// An older revision that nobody reads any more.
    Spare(Arc<SharedLazy<V>>),
    /// An older revision that a search or an index is reading.
    InUse(Ready<V>),
}

impl<V: Clone> Source<V> {
    /// The older revision to update, if there is one that passes `is_usable`.
    pub(crate) fn take(self, is_usable: impl Fn(&V) -> bool) -> Option<V> {
        match self {
            Self::Nothing => None,
            Self::Spare(spare) => Arc::into_inner(spare)?.into_ready().filter(is_usable),
            Self::InUse(view) => is_usable(&view).then(|| V::clone(&view)),
        }
    }
}

pub(crate) struct Slot<V: View> {
    pub key: ViewKey,
    /// Oldest first. A search keeps reading its own revision while later ones are made, and its copy
    /// is then recycled, so that an edit costs its own size and not the map's.
    copies: Vec<(Revision, Arc<SharedLazy<V>>)>,
    pub index_slots: IndexSlots<V>,
    /// For each place on the shelf, the revision that it was last filled for, or found not to fit.
    pub indexed: [Revision; 2],
    /// Whether a question that an index could answer has used the view since then.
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
pub(crate) struct ViewCache<V: View>(pub(crate) Mutex<Vec<Slot<V>>>);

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
            .rfind(|(handle, _)| *handle == revision)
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
    while slots.len() >= ALWAYS_KEPT && slots.iter().map(Slot::view_bytes).sum::<usize>() > budget {
        slots.pop();
    }
    slots.insert(0, Slot::new(key));
}
