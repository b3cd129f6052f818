//! Building indexes in the background: at once the one that follows edits, and the others when a map
//! has gone unchanged for a moment.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use bevy::{platform::time::Instant, prelude::*, tasks::futures_lite::future};
use rustc_hash::FxHashMap;

use super::{BackgroundJobs, MapHistory, Maps, NavSettings};
use crate::{index::IndexBase, model::Revision, nav_graph::NavGraph, task::yield_now};

/// A map is stable once it has gone unchanged for this long, or for [`DEBOUNCE_TICKS`].
const DEBOUNCE_TIME: Duration = Duration::from_millis(100);
const DEBOUNCE_TICKS: u64 = 20;

/// On a map of fewer nodes, a search costs little more than a look-up would.
const MIN_NODES: usize = 1500;

#[derive(Clone, Copy)]
struct Timestamp {
    time: Instant,
    tick: u64,
}

/// When a map last changed.
#[derive(Clone, Copy)]
struct Debounce {
    revision: Revision,
    since: Timestamp,
}

/// A build in progress. Dropping it cancels the background job.
struct Build {
    base: IndexBase,
    revision: Revision,
    version: u64,
    memory_budget: usize,
    began: Instant,
    /// The job holds the only other handle, until it ends.
    is_cancelled: Arc<AtomicBool>,
}

impl Build {
    fn is_finished(&self) -> bool {
        Arc::strong_count(&self.is_cancelled) == 1
    }

    /// An index stays admissible through edits that only raise costs, so its build goes on.
    fn is_invalidated(&self, map: &MapHistory) -> bool {
        map.nav().memory_budget != self.memory_budget
            || map.last_decrease > self.version
                && match self.base {
                    IndexBase::WithObstacles => true,
                    IndexBase::TerrainOnly => map.nav().revision_of(self.base) != self.revision,
                    IndexBase::Edited => false,
                }
    }
}

impl Drop for Build {
    fn drop(&mut self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }
}

/// The builds of one map.
#[derive(Default)]
pub(crate) struct IndexBuilds {
    /// By [`IndexBase`].
    debounce: [Option<Debounce>; 2],
    build: Option<Build>,
    /// How long the last build ran. A map must be unchanged for that long too before it gets another,
    /// so that one which keeps changing does not keep a worker busy for nothing.
    last_duration: Duration,
    /// For the same reason, no index that follows edits is begun before this.
    rests_until: Option<Instant>,
}

impl IndexBuilds {
    fn is_stable(&mut self, nav: &NavGraph, base: IndexBase, now: Timestamp) -> bool {
        let revision = nav.revision_of(base);
        let debounce = &mut self.debounce[base as usize];
        debounce.take_if(|debounce| debounce.revision != revision);
        let since = debounce
            .get_or_insert(Debounce {
                revision,
                since: now,
            })
            .since;
        let unchanged_for = now.time - since.time;
        (unchanged_for >= DEBOUNCE_TIME || now.tick - since.tick >= DEBOUNCE_TICKS)
            && unchanged_for >= self.last_duration
    }

    fn update(&mut self, map: &MapHistory, now: Timestamp, jobs: &mut BackgroundJobs) {
        let nav = map.nav();
        let is_over = |build: &mut Build| build.is_finished() || build.is_invalidated(map);
        if let Some(build) = self.build.take_if(is_over) {
            let duration = now.time - build.began;
            match build.base {
                IndexBase::Edited => self.rests_until = Some(now.time + duration),
                _ => self.last_duration = duration,
            }
        }
        let fixed = [IndexBase::WithObstacles, IndexBase::TerrainOnly]
            .map(|base| self.is_stable(nav, base, now).then_some(base));
        if self.build.is_some() {
            return;
        }
        let wanting = |base| Some((base, nav.wanting_index(base)?));
        let is_rested = self.rests_until.is_none_or(|until| now.time >= until);
        let Some((base, key)) = wanting(IndexBase::Edited)
            .filter(|_| is_rested)
            .or_else(|| wanting(fixed[0].or(fixed[1])?))
        else {
            return;
        };
        let is_cancelled = Arc::new(AtomicBool::new(false));
        let (snapshot, flag) = (map.snapshot.clone(), is_cancelled.clone());
        jobs.add(async move {
            let cancelled = async {
                while !flag.load(Ordering::Relaxed) {
                    yield_now().await;
                }
            };
            future::or(cancelled, snapshot.nav.index(key, base)).await;
        });
        self.build = Some(Build {
            base,
            revision: nav.revision_of(base),
            version: map.version(),
            memory_budget: nav.memory_budget,
            began: now.time,
            is_cancelled,
        });
    }
}

/// `builds` is keyed by each map's first version, so a map that is replaced starts afresh.
pub(crate) fn build_indexes(
    maps: Res<Maps>,
    settings: Res<NavSettings>,
    mut jobs: ResMut<BackgroundJobs>,
    mut builds: Local<FxHashMap<u64, IndexBuilds>>,
    mut tick: Local<u64>,
) {
    *tick += 1;
    let now = Timestamp {
        time: Instant::now(),
        tick: *tick,
    };
    let needs_indexes = |map: &&MapHistory| {
        !settings.execution.is_deterministic() && map.nav().nodes() >= MIN_NODES
    };
    let mut previous = std::mem::take(&mut *builds);
    for map in maps.iter().filter(needs_indexes) {
        builds
            .entry(map.first_version)
            .or_insert(previous.remove(&map.first_version).unwrap_or_default())
            .update(map, now, &mut jobs);
    }
}
