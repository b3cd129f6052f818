//! An index that follows a map's edits, whatever they do to its costs.

use std::{
    ops::Deref,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
};

use bevy::tasks::futures_lite::future;

use super::{
    progress::Progress,
    view::{Ready, View},
};
use crate::{
    model::Revision,
    task::{SharedLazy, lock, yield_now},
};

/// A query advances a repair by this many slices, a few milliseconds, and then searches without it.
const SLICES_PER_QUERY: usize = 192;

/// On a larger view a search without it takes longer, so a query waits a slice for so many bytes.
const VIEW_BYTES_PER_SLICE: usize = 4096;

/// An index that can be brought up to date in far less time than it takes to build. Its clones should
/// share most of their memory.
pub(crate) trait Repair<V: View>: Clone + Send + Sync + 'static {
    /// Whether it would be quicker on this view than a search with no index.
    fn suits(view: &V) -> bool;

    /// `None` if it would take more than `budget` bytes.
    fn build(
        map: &V::Map,
        view: &Ready<V>,
        budget: usize,

        progress: &Progress,
    ) -> impl Future<Output = Option<Self>> + Send;

    /// Makes it an index of another revision, older or newer. If it cannot, it changes nothing and
    /// returns `false`.
    fn repair(&mut self, map: &V::Map, view: &V) -> impl Future<Output = bool> + Send;

    /// Whether so many edits have weakened it that a new one is worth building.
    fn is_worn(&self) -> bool;

    /// Whether it is as good as a new one.
    fn is_as_new(&self) -> bool;

    fn bytes(&self) -> usize;
}

/// For a kind of map that has no such index.
#[cfg(feature = "mesh")]
#[derive(Clone)]
pub(crate) enum NoRepair {}

#[cfg(feature = "mesh")]
impl<V: View> Repair<V> for NoRepair {
    fn suits(_: &V) -> bool {
        false
    }

    async fn build(_: &V::Map, _: &Ready<V>, _: usize, _: &Progress) -> Option<Self> {
        None
    }

    async fn repair(&mut self, _: &V::Map, _: &V) -> bool {
        match *self {}
    }

    fn is_worn(&self) -> bool {
        match *self {}
    }

    fn is_as_new(&self) -> bool {
        match *self {}
    }

    fn bytes(&self) -> usize {
        match *self {}
    }
}

/// A repair for one revision, which may be unfinished.
struct Version<R> {
    revision: Revision,
    /// The index, and whether the repair succeeded.
    outcome: SharedLazy<(R, bool)>,
}

/// The index of one revision. While anyone holds it, it does not change.
pub(crate) struct Repaired<R>(Arc<Version<R>>);

impl<R> Deref for Repaired<R> {
    type Target = R;

    fn deref(&self) -> &R {
        let outcome = self.0.outcome.ready();
        &outcome.expect("only finished repairs are handed out").0
    }
}

/// An index as it was last repaired.
pub(super) struct Repairable<V: View> {
    /// Never `None` while unlocked.
    latest: Mutex<Option<Arc<Version<V::Repairable>>>>,
    needs_upkeep: AtomicBool,
    pub bytes: usize,
}

impl<V: View> Repairable<V> {
    pub async fn new(index: V::Repairable, revision: Revision) -> Self {
        let bytes = index.bytes();
        let outcome = SharedLazy::new(async { (index, true) });
        outcome.get().await;
        Self {
            latest: Mutex::new(Some(Arc::new(Version { revision, outcome }))),
            needs_upkeep: false.into(),
            bytes,
        }
    }

    /// Whether, when it was last used, it was worn, beyond repair, or too far behind for a query.
    pub fn needs_upkeep(&self) -> bool {
        self.needs_upkeep.load(Ordering::Relaxed)
    }

    /// Finishes any repair that has been begun.
    pub async fn finish(&self) {
        let latest = lock(&self.latest).clone().expect("it is always put back");
        latest.outcome.get().await;
    }

    /// The index for `map`, whose view is `view`, unless no repair can make it one.
    pub async fn repaired(&self, map: &V::Map, view: &Ready<V>) -> Option<Repaired<V::Repairable>> {
        loop {
            let version = self.next_to_finish(map, view);
            let (index, is_repaired) = version.outcome.get().await;
            if version.revision == V::revision(map) {
                let needs_upkeep = !is_repaired || index.is_worn();
                if needs_upkeep != self.needs_upkeep() {
                    self.needs_upkeep.store(needs_upkeep, Ordering::Relaxed);
                }
                return is_repaired.then(|| Repaired(version.clone()));
            }
        }
    }

    /// As [`Self::repaired`], unless that takes too long for a query. The work is not lost.
    pub async fn repaired_soon(
        &self,
        map: &V::Map,
        view: &Ready<V>,
    ) -> Option<Repaired<V::Repairable>> {
        let give_up = async {
            for _ in 0..SLICES_PER_QUERY.max(view.bytes() / VIEW_BYTES_PER_SLICE) {
                yield_now().await;
            }
            self.needs_upkeep.store(true, Ordering::Relaxed);
            None
        };
        future::or(self.repaired(map, view), give_up).await
    }

    /// The repair for this revision of `map`, or else an unfinished one that it will follow.
    fn next_to_finish(&self, map: &V::Map, view: &Ready<V>) -> Arc<Version<V::Repairable>> {
        let (mut latest, revision) = (lock(&self.latest), V::revision(map));
        let last = latest.take().expect("it is always put back");
        if last.revision == revision || last.outcome.ready().is_none() {
            return latest.insert(last).clone();
        }
        let (map, view) = (map.clone(), view.clone());
        let outcome = SharedLazy::new(async move {
            // It is copied only if a search is still reading it.
            let mut index = match Arc::try_unwrap(last) {
                Ok(last) => last.outcome.into_ready().expect("it was finished").0,
                Err(last) => Repaired(last).clone(),
            };
            let is_repaired = index.repair(&map, &view).await;
            (index, is_repaired)
        });
        (latest.insert(Arc::new(Version { revision, outcome }))).clone()
    }
}
