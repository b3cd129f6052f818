//! Building indexes in the background, once a map has been still for a moment.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use bevy::{platform::time::Instant, prelude::*, tasks::futures_lite::future};
use rustc_hash::FxHashMap;

use super::{Maps, NavSettings, Workers, maps::MapHistory};
use crate::{index::IndexBase, model::Revision, nav_graph::NavGraph, task::yield_now};

/// A map is still once it has gone unchanged for this long, or for this many frames.
const MOMENT: (Duration, u64) = (Duration::from_millis(100), 20);

/// On a map of fewer cells or waypoints, a search costs little more than a look-up would.
const LEAST_NODES: usize = 1500;

/// When a map last changed.
#[derive(Clone, Copy)]
struct Debounce {
    revision: Revision,
    since: (Instant, u64),
}

struct Build {
    base: IndexBase,
    revision: Revision,
    version: u64,
    began: Instant,
    /// The chore holds the only other handle, until it ends.
    is_cancelled: Arc<AtomicBool>,
}

impl Drop for Build {
    fn drop(&mut self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }
}

#[derive(Default)]
pub(super) struct IndexBuilds {
    /// By [`IndexBase`].
    debounce: [Option<Debounce>; 2],
    build: Option<Build>,
    /// How long the last build ran. A map must be still for that long too before it gets another, so
    /// that one which keeps changing does not keep a worker busy for nothing.
    last_took: Duration,
}

impl IndexBuilds {
    fn is_still(&mut self, nav: &NavGraph, base: IndexBase, now: (Instant, u64)) -> bool {
        let (known, revision) = (&mut self.debounce[base as usize], nav.revision_of(base));
        known.take_if(|known| known.revision != revision);
        let (time, tick) = known
            .get_or_insert(Debounce {
                revision,
                since: now,
            })
            .since;
        (now.0 - time >= MOMENT.0 || now.1 - tick >= MOMENT.1) && now.0 - time >= self.last_took
    }

    fn update(&mut self, map: &MapHistory, workers: &mut Workers) {
        let (nav, now) = (map.nav(), (Instant::now(), workers.tick));
        // An index survives edits that only raise costs, so its build goes on through them.
        let is_over = |build: &mut Build| match build.base {
            _ if Arc::strong_count(&build.is_cancelled) == 1 => true,
            IndexBase::WithObstacles => map.last_decrease > build.version,
            IndexBase::TerrainOnly => {
                map.last_decrease > build.version
                    && nav.revision_of(IndexBase::TerrainOnly) != build.revision
            }
        };
        if let Some(build) = self.build.take_if(is_over) {
            self.last_took = now.0 - build.began;
        }
        let base = match [IndexBase::WithObstacles, IndexBase::TerrainOnly]
            .map(|base| self.is_still(nav, base, now))
        {
            _ if self.build.is_some() => return,
            [true, _] => IndexBase::WithObstacles,
            [false, true] => IndexBase::TerrainOnly,
            [false, false] => return,
        };
        let Some(key) = nav.wanting_index(base) else {
            return;
        };
        let is_cancelled = Arc::new(AtomicBool::new(false));
        let (snapshot, flag) = (map.snapshot.clone(), is_cancelled.clone());
        workers.add_background_job(async move {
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
            began: now.0,
            is_cancelled,
        });
    }
}

pub(super) fn build_indexes(
    maps: Res<Maps>,
    settings: Res<NavSettings>,
    mut workers: ResMut<Workers>,
    mut builds: Local<FxHashMap<u64, IndexBuilds>>,
) {
    let is_worth_it = |map: &&MapHistory| {
        !settings.execution.is_deterministic() && map.nav().nodes() >= LEAST_NODES
    };
    let mut kept = std::mem::take(&mut *builds);
    for map in maps.iter().filter(is_worth_it) {
        builds
            .entry(map.first_version)
            .or_insert(kept.remove(&map.first_version).unwrap_or_default())
            .update(map, &mut workers);
    }
}
