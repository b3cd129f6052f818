//! The views of one map that are in use, each kept in step with its edits.

use std::{
    ops::Deref,
    sync::{Arc, Mutex},
};

use crate::{
    map::{Footprint, Movement, ProfileId, Revision},
    search::{Gradual, lock},
};

/// However tight the budget, this many views are kept: rebuilding one for every question would be
/// far worse than the memory that it takes.
const ALWAYS_KEPT: usize = 4;

/// What makes two travellers need different views.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct ViewKey {
    pub profile: ProfileId,
    pub footprint: Footprint,
    pub movement: Movement,
}

pub(super) trait Measured {
    fn bytes(&self) -> usize;
}

/// A finished view. While anyone holds it, it does not change.
pub(crate) struct Ready<V>(Arc<Gradual<V>>);

impl<V> Clone for Ready<V> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<V> Deref for Ready<V> {
    type Target = V;

    #[inline]
    fn deref(&self) -> &V {
        self.0.ready().expect("only finished views are handed out")
    }
}

/// What a new revision of a view can start from.
pub(super) enum Source<V> {
    Nothing,
    /// An older revision that nobody reads any more.
    Spare(V),
    /// An older revision that a search is reading.
    InUse(Ready<V>),
}

impl<V: Clone> Source<V> {
    /// The older revision to update, if there is one that passes `is_usable`.
    pub fn take(self, is_usable: impl Fn(&V) -> bool) -> Option<V> {
        match self {
            Self::Nothing => None,
            Self::Spare(view) => Some(view).filter(is_usable),
            Self::InUse(view) => is_usable(&view).then(|| V::clone(&view)),
        }
    }
}

struct Slot<V> {
    key: ViewKey,
    /// Oldest first. A search keeps reading its own revision while later ones are made, and its copy
    /// is then recycled, so that an edit costs its own size and not the map's.
    copies: Vec<(Revision, Arc<Gradual<V>>)>,
}

impl<V: Measured> Slot<V> {
    fn source(&mut self) -> Source<V> {
        let is_spare = |(_, copy): &(_, Arc<_>)| Arc::strong_count(copy) == 1;
        let Some(newest_spare) = self.copies.iter().rposition(is_spare) else {
            return self.copies.last().map_or(Source::Nothing, |(_, copy)| {
                Source::InUse(Ready(copy.clone()))
            });
        };
        let (_, spare) = self.copies.remove(newest_spare);
        if self.copies.iter().filter(|copy| is_spare(copy)).count() > 1 {
            self.copies.retain(|copy| !is_spare(copy));
        }
        Arc::into_inner(spare)
            .and_then(Gradual::into_ready)
            .map_or(Source::Nothing, Source::Spare)
    }

    fn bytes(&self) -> usize {
        self.copies
            .last()
            .and_then(|(_, copy)| copy.ready())
            .map_or(0, V::bytes)
    }
}

/// Most recently used first.
pub(super) struct Views<V>(Mutex<Vec<Slot<V>>>);

impl<V> Default for Views<V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<V: Measured> Views<V> {
    /// The view for `key` of the map at `revision`, which `make` builds if there is none.
    #[inline]
    pub async fn get<F>(
        &self,
        key: ViewKey,
        revision: Revision,
        budget: usize,
        make: impl Fn(Source<V>) -> F,
    ) -> Ready<V>
    where
        F: Future<Output = V> + Send + 'static,
    {
        loop {
            let (found, copy) = self.next_to_finish(key, revision, budget, &make);
            if copy.ready().is_none() {
                copy.get().await;
            }
            if found == revision {
                return Ready(copy);
            }
        }
    }

    /// The copy for `revision`, or else an unfinished one that it will be made from.
    fn next_to_finish<F>(
        &self,
        key: ViewKey,
        revision: Revision,
        budget: usize,
        make: impl Fn(Source<V>) -> F,
    ) -> (Revision, Arc<Gradual<V>>)
    where
        F: Future<Output = V> + Send + 'static,
    {
        let mut slots = lock(&self.0);
        match slots.iter().position(|slot| slot.key == key) {
            Some(0) => {}
            Some(index) => slots[..=index].rotate_right(1),
            None => {
                while slots.len() >= ALWAYS_KEPT
                    && slots.iter().map(Slot::bytes).sum::<usize>() > budget
                {
                    slots.pop();
                }
                slots.insert(
                    0,
                    Slot {
                        key,
                        copies: Vec::new(),
                    },
                );
            }
        }
        let slot = &mut slots[0];
        let wanted = slot.copies.iter().rfind(|(held, _)| *held == revision);
        if let Some(copy) = wanted.or(slot
            .copies
            .last()
            .filter(|(_, copy)| copy.ready().is_none()))
        {
            return copy.clone();
        }
        let copy = (revision, Arc::new(Gradual::new(make(slot.source()))));
        slot.copies.push(copy.clone());
        copy
    }
}
