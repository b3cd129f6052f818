//! The views of one map that are in use, each kept in step with its edits.

use std::sync::{Arc, Mutex};

use super::{
    eviction::Slots,
    handle::ViewHandle,
    ledger::{Ledger, Use},
    slot::Slot,
    view::{Ready, Source, View, ViewCopy, ViewKey},
};
use crate::task::{SharedLazy, lock};

/// With room for this many more views in half the budget, a job need not look for its own.
const AMPLE_VIEWS: usize = 4;

pub(crate) struct ViewCache<V: View> {
    pub(super) slots: Mutex<Slots<V>>,
    pub ledger: Arc<Ledger>,
}

impl<V: View> Default for ViewCache<V> {
    fn default() -> Self {
        let ledger = Arc::<Ledger>::default();
        Self {
            slots: Mutex::new(Slots::new(ledger.clone())),
            ledger,
        }
    }
}

impl<V: View> ViewCache<V> {
    /// The view of `map` for `key`, built or brought up to date if need be. It evicts what it can to
    /// make room, but never waits for any: a caller that can wait calls [`Self::reserve`] first.
    #[inline]
    pub async fn get(
        &self,
        map: &V::Map,
        key: ViewKey,
        budget: usize,
        wants_index: bool,
    ) -> ViewHandle<V> {
        if self.ledger.total() > budget / 2 {
            Box::pin(self.finish_repair(map, key, budget)).await;
        }
        loop {
            let handle = self.next_to_finish(map, key, budget, wants_index);
            let copy = &handle.view.0;
            if copy.view.ready().is_none() {
                copy.view.get().await;
                self.recount(copy, budget);
            }
            if handle.revision == V::revision(map) {
                return handle;
            }
        }
    }

    /// A repair that a query left unfinished holds its copy of the view. Where another copy would evict the
    /// index, it is finished instead.
    async fn finish_repair(&self, map: &V::Map, key: ViewKey, budget: usize) {
        let is_short_of_room = |own: &&Slot<V>| {
            own.next_to_finish(V::revision(map)).is_none()
                && self.ledger.total() + own.copy_bytes().unwrap_or(0) > budget
        };
        let index = (lock(&self.slots).get(key).filter(is_short_of_room))
            .and_then(|own| own.repairable().cloned());
        if let Some(repairable) = index.as_ref().and_then(|index| index.repairable()) {
            repairable.finish().await;
        }
    }

    /// Whether any view of `map` fits, with plenty to spare.
    #[inline]
    pub fn has_ample_room(&self, map: &V::Map, budget: usize) -> bool {
        let ample = V::estimated_bytes(map).saturating_mul(AMPLE_VIEWS);
        self.ledger.essential_bytes().saturating_add(ample) <= budget / 2
    }

    /// Begins the view of `map` for `key`, if there is room for it. Returns whether there is.
    pub fn reserve(&self, map: &V::Map, key: ViewKey, budget: usize, may_evict: bool) -> bool {
        let mut slots = lock(&self.slots);
        let revision = V::revision(map);
        let next = slots.get(key).and_then(|own| own.next_to_finish(revision));
        let next_revision = next.map(|copy| copy.revision);
        if next_revision == Some(revision) {
            return true;
        }
        let has_room = slots.make_room_for_view(key, V::estimated_bytes(map), budget, may_evict);
        if has_room && next_revision.is_none() {
            self.begin_copy(&mut slots, map, key, budget);
        }
        has_room
    }

    /// Evicts what nobody is using, until the rest fits `budget`.
    pub fn trim(&self, budget: usize) {
        if self.ledger.total() > budget {
            lock(&self.slots).trim(budget);
        }
    }

    /// Counts a finished copy at its real size.
    #[inline(never)]
    pub(super) fn recount(&self, copy: &ViewCopy<V>, budget: usize) {
        let bytes = copy.view.ready().map_or(0, V::bytes);
        let growth = bytes.saturating_sub(copy.charge.bytes());
        self.shed_indexes(growth, budget);
        copy.charge.set(bytes);
    }

    /// Evicts indexes until `bytes` more fit `budget`, or none is left.
    pub fn shed_indexes(&self, bytes: usize, budget: usize) {
        if self.ledger.total() + bytes > budget {
            lock(&self.slots).shed_indexes(bytes, budget);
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
        let mut slots = lock(&self.slots);
        let known =
            (slots.bring_to_front(key)).and_then(|own| own.next_to_finish(V::revision(map)));
        let copy = match known {
            Some(copy) => copy.clone(),
            None => {
                slots.make_room_for_view(key, V::estimated_bytes(map), budget, true);
                self.begin_copy(&mut slots, map, key, budget)
            }
        };
        let own = &mut slots.list[0];
        own.is_in_demand |= wants_index;
        ViewHandle {
            revision: copy.revision,
            view: Ready(copy),
            index_slots: own.index_slots.clone(),
        }
    }

    /// Leaves the slot of `key` at the front.
    #[inline(never)]
    fn begin_copy(
        &self,
        slots: &mut Slots<V>,
        map: &V::Map,
        key: ViewKey,
        budget: usize,
    ) -> Arc<ViewCopy<V>> {
        if slots.bring_to_front(key).is_none() {
            slots.list.insert(0, Slot::new(key));
        }
        let bytes = slots.expected_bytes(key, V::estimated_bytes(map));
        let source = slots.list[0].source();
        slots.views_built += u64::from(matches!(source, Source::Nothing));
        slots.shed_indexes(bytes, budget);
        let copy = Arc::new(ViewCopy {
            revision: V::revision(map),
            view: SharedLazy::new(V::of(map.clone(), key, source)),
            charge: self.ledger.charge(Use::View, bytes),
        });
        slots.list[0].copies.push(copy.clone());
        copy
    }
}
