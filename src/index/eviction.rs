//! What is evicted when a map's memory budget is full.
//!
//! Superseded copies of views go first, then indexes, and last the least recently used views.

use std::sync::{Arc, Weak};

use bevy::log::warn;

use super::{
    ledger::{Charge, Ledger, Use},
    slot::Slot,
    view::{View, ViewKey},
};

/// The log suggests a larger budget when evicted views have been wanted again this often.
const REBUILDS_BEFORE_WARNING: u32 = 32;

pub(super) struct Slots<V: View> {
    /// Most recently used first.
    pub list: Vec<Slot<V>>,
    /// How many views have been begun with no older copy to start from.
    pub views_built: u64,
    /// That of the index that is being built.
    pub building: Weak<Charge>,
    ledger: Arc<Ledger>,
    /// The views that have been evicted, and not wanted since.
    evicted: Vec<ViewKey>,
    /// How often an evicted view has been wanted again.
    rebuilds: u32,
}

impl<V: View> Slots<V> {
    pub fn new(ledger: Arc<Ledger>) -> Self {
        Self {
            list: Vec::new(),
            views_built: 0,
            building: Weak::new(),
            ledger,
            evicted: Vec::new(),
            rebuilds: 0,
        }
    }

    pub fn get(&self, key: ViewKey) -> Option<&Slot<V>> {
        self.list.iter().find(|slot| slot.key == key)
    }

    #[inline]
    pub fn bring_to_front(&mut self, key: ViewKey) -> Option<&Slot<V>> {
        let position = self.list.iter().position(|slot| slot.key == key)?;
        if position > 0 {
            self.list[..=position].rotate_right(1);
        }
        self.list.first()
    }

    /// What the next copy for `key` will take: as much as its last, or as the largest other view.
    pub fn expected_bytes(&self, key: ViewKey, estimate: usize) -> usize {
        let largest = || self.list.iter().filter_map(Slot::copy_bytes).max();
        let own = self.get(key).and_then(Slot::copy_bytes);
        own.or_else(largest).unwrap_or(estimate)
    }

    /// Frees memory for another copy of the view for `key`, and returns whether there is now enough.
    /// A new view takes about `estimate` bytes. Other views are spared unless it `may_evict` them.
    #[inline(never)]
    pub fn make_room_for_view(
        &mut self,
        key: ViewKey,
        estimate: usize,
        budget: usize,
        may_evict: bool,
    ) -> bool {
        self.note_wanted(key, budget);
        let has_room = |slots: &Self| {
            let own = slots.get(key);
            let bytes = slots.expected_bytes(key, estimate);
            // An estimate may be half the truth, so until a view has been measured half is kept free.
            let is_guess = !slots.list.iter().any(Slot::has_finished_copy);
            let budget = if is_guess { budget / 2 } else { budget };
            // One copy is needed whatever the budget. A second saves an edit from waiting for a long
            // search, and two kinds of traveller from rebuilding their views for every query.
            let min_copies = 1 + usize::from(own.is_some() || slots.rebuilds > 0);
            own.is_some_and(Slot::has_spare)
                || slots.ledger.essential_bytes() + bytes <= budget
                || slots.ledger.count(Use::View) < min_copies
        };
        if !has_room(self) {
            self.list.iter_mut().for_each(Slot::drop_superseded);
        }
        if may_evict {
            self.evict_until(key, has_room);
        }
        has_room(self)
    }

    pub fn trim(&mut self, budget: usize) {
        self.list.iter_mut().for_each(Slot::drop_superseded);
        if let Some(newest) = self.list.first() {
            self.evict_until(newest.key, |slots| {
                let min_copies = 1 + usize::from(slots.rebuilds > 0);
                slots.ledger.essential_bytes() <= budget
                    || slots.ledger.count(Use::View) <= min_copies
            });
        }
        self.shed_indexes(0, budget);
    }

    /// Evicts the views that nobody is reading, but not that for `kept`, until `is_enough`.
    fn evict_until(&mut self, kept: ViewKey, is_enough: impl Fn(&Self) -> bool) {
        for position in (0..self.list.len()).rev() {
            if is_enough(self) {
                return;
            }
            let slot = &mut self.list[position];
            if slot.key == kept {
                continue;
            }
            slot.drop_indexes();
            slot.drop_spares();
            if slot.copies.is_empty() {
                self.evicted.push(slot.key);
                self.list.remove(position);
            }
        }
        // An index holds the copy that it was built on.
        if !is_enough(self) {
            self.list.iter_mut().for_each(Slot::drop_indexes);
        }
    }

    /// Evicts indexes until `bytes` more fit `budget`: first those that are over an equal share.
    pub fn shed_indexes(&mut self, bytes: usize, budget: usize) {
        let fits = |ledger: &Ledger| ledger.total() + bytes <= budget;
        if fits(&self.ledger) {
            return;
        }
        // A build that has lost its room gives up at its next slice.
        if let Some(building) = self.building.upgrade()
            && self.ledger.essential_bytes() + bytes + building.bytes() > budget
        {
            building.set(0);
        }
        self.list.iter_mut().for_each(Slot::drop_superseded);
        let share = budget.saturating_sub(self.ledger.essential_bytes()) / self.list.len().max(1);
        for allowed in [share, 0] {
            for slot in self.list.iter_mut().rev() {
                for evict in [Slot::drop_fixed_indexes, Slot::drop_indexes] {
                    if !fits(&self.ledger) && slot.index_bytes() > allowed {
                        evict(slot);
                        slot.drop_superseded();
                    }
                }
            }
        }
    }

    fn note_wanted(&mut self, key: ViewKey, budget: usize) {
        let Some(position) = self.evicted.iter().position(|&evicted| evicted == key) else {
            return;
        };
        self.evicted.swap_remove(position);
        self.rebuilds = self.rebuilds.saturating_add(1);
        if self.rebuilds == REBUILDS_BEFORE_WARNING {
            warn!(
                "a map's memory budget of {budget} bytes is too small for the profiles and sizes of \
                 traveller in use, so they take turns: raise it with `NavGraph::set_memory_budget`"
            );
        }
    }
}
