//! All that is cached for one kind of traveller: the copies of its view, and their indexes.

use std::{sync::Arc, time::Duration};

use super::{
    budget::IndexBase,
    handle::{Index, IndexSlots},
    view::{Ready, Source, View, ViewCopy, ViewKey},
};
use crate::model::Revision;

/// What the last attempt to build an index was given.
#[derive(Clone, Copy, Default)]
pub(super) struct Attempt {
    pub revision: Revision,
    pub available_bytes: usize,
}

pub(super) struct Slot<V: View> {
    pub key: ViewKey,
    /// Oldest first. A search keeps reading its own revision while later ones are made, and its copy
    /// is then recycled, so that an edit costs its own size and not the map's.
    pub copies: Vec<Arc<ViewCopy<V>>>,
    pub index_slots: IndexSlots<V>,
    /// One for each index slot.
    pub attempts: [Attempt; 3],
    /// Whether a query that could use an index has used the view since then.
    pub is_in_demand: bool,
}

/// Whether nobody but its slot holds a copy.
fn is_spare<V>(copy: &Arc<ViewCopy<V>>) -> bool {
    Arc::strong_count(copy) == 1
}

impl<V: View> Slot<V> {
    pub fn new(key: ViewKey) -> Self {
        Self {
            key,
            copies: Vec::new(),
            index_slots: None,
            attempts: Default::default(),
            is_in_demand: false,
        }
    }

    /// The copy for `revision`, or else an unfinished one that it will be made from.
    #[inline]
    pub fn next_to_finish(&self, revision: Revision) -> Option<&Arc<ViewCopy<V>>> {
        let unfinished = || (self.copies.last()).filter(|copy| copy.view.ready().is_none());
        (self.copies.iter())
            .rfind(|copy| copy.revision == revision)
            .or_else(unfinished)
    }

    pub fn has_finished_copy(&self) -> bool {
        self.copies.iter().any(|copy| copy.view.ready().is_some())
    }

    pub fn has_spare(&self) -> bool {
        self.copies.iter().any(is_spare)
    }

    /// What the next copy is made from.
    pub fn source(&mut self) -> Source<V> {
        let Some(newest_spare) = self.copies.iter().rposition(is_spare) else {
            let newest = self.copies.last();
            return newest.map_or(Source::Nothing, |copy| Source::InUse(Ready(copy.clone())));
        };
        let spare = self.copies.remove(newest_spare);
        if self.copies.iter().filter(|copy| is_spare(copy)).count() > 1 {
            self.drop_spares();
        }
        Arc::into_inner(spare)
            .and_then(|spare| spare.view.into_ready())
            .map_or(Source::Nothing, Source::Spare)
    }

    pub fn drop_spares(&mut self) {
        self.copies.retain(|copy| !is_spare(copy));
    }

    /// Drops the spare copies but the newest.
    pub fn drop_superseded(&mut self) {
        let newest = self.copies.pop();
        self.drop_spares();
        self.copies.extend(newest);
    }

    /// The size of one copy, if there is any.
    pub fn copy_bytes(&self) -> Option<usize> {
        self.copies.last().map(|copy| copy.charge.bytes())
    }

    pub fn indexes(&self) -> impl Iterator<Item = &Arc<Index<V>>> {
        self.index_slots
            .iter()
            .flat_map(|index_slots| index_slots.iter().flatten())
    }

    /// The index that follows edits.
    pub fn repairable(&self) -> Option<&Arc<Index<V>>> {
        self.index_slots.as_ref()?[IndexBase::Edited as usize].as_ref()
    }

    fn distinct_indexes(&self) -> impl Iterator<Item = &Arc<Index<V>>> {
        let mut last = None;
        self.indexes()
            .filter(move |&index| last.replace(Arc::as_ptr(index)) != Some(Arc::as_ptr(index)))
    }

    pub fn index_bytes(&self) -> usize {
        self.distinct_indexes().map(|index| index.bytes()).sum()
    }

    pub fn build_time(&self) -> Duration {
        self.distinct_indexes().map(|index| index.build_time).sum()
    }

    pub fn store_index(&mut self, number: usize, index: Option<Arc<Index<V>>>, attempt: Attempt) {
        let mut index_slots = self.index_slots.as_deref().cloned().unwrap_or_default();
        index_slots[number] = index;
        self.attempts[number] = attempt;
        self.index_slots = index_slots
            .iter()
            .any(Option::is_some)
            .then(|| Arc::new(index_slots));
    }

    /// Drops all but the index that follows edits, which a game would miss most.
    pub fn drop_fixed_indexes(&mut self) {
        if self.indexes().any(|index| index.repairable().is_none()) {
            (0..IndexBase::FIXED)
                .for_each(|number| self.store_index(number, None, Attempt::default()));
        }
    }

    /// They are built again, in the memory that is then free, when the view is next used.
    pub fn drop_indexes(&mut self) {
        if self.index_slots.take().is_some() {
            self.attempts = Default::default();
        }
    }
}
