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

use super::{Maps, NavSettings, Workers, maps::Tracked};
use crate::{accel::Basis, map::Revision, route::NavGraph, search::pause};

/// A map is still once it has gone unchanged for this long, or for this many frames.
const MOMENT: (Duration, u64) = (Duration::from_millis(100), 20);

/// On a map of fewer cells or waypoints, a search costs little more than a look-up would.
const LEAST_NODES: usize = 1500;

/// When a map last changed.
#[derive(Clone, Copy)]
struct Stillness {
    revision: Revision,
    since: (Instant, u64),
}

struct Build {
    basis: Basis,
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
pub(super) struct Upkeep {
    /// By [`Basis`].
    stillness: [Option<Stillness>; 2],
    build: Option<Build>,
    /// How long the last build ran. A map must be still for that long too before it gets another, so
    /// that one which keeps changing does not keep a worker busy for nothing.
    last_took: Duration,
}

impl Upkeep {
    fn is_still(&mut self, nav: &NavGraph, basis: Basis, now: (Instant, u64)) -> bool {
        let (known, revision) = (&mut self.stillness[basis as usize], nav.revision_of(basis));
        known.take_if(|known| known.revision != revision);
        let (time, tick) = known
            .get_or_insert(Stillness {
                revision,
                since: now,
            })
            .since;
        (now.0 - time >= MOMENT.0 || now.1 - tick >= MOMENT.1) && now.0 - time >= self.last_took
    }

    fn tend(&mut self, map: &Tracked, workers: &mut Workers) {
        let (nav, now) = (map.nav(), (Instant::now(), workers.tick));
        // An index survives edits that only raise costs, so its build goes on through them.
        let is_over = |build: &mut Build| match build.basis {
            _ if Arc::strong_count(&build.is_cancelled) == 1 => true,
            Basis::Whole => map.cheapened > build.version,
            Basis::Bare => {
                map.cheapened > build.version && nav.revision_of(Basis::Bare) != build.revision
            }
        };
        if let Some(build) = self.build.take_if(is_over) {
            self.last_took = now.0 - build.began;
        }
        let basis = match [Basis::Whole, Basis::Bare].map(|basis| self.is_still(nav, basis, now)) {
            _ if self.build.is_some() => return,
            [true, _] => Basis::Whole,
            [false, true] => Basis::Bare,
            [false, false] => return,
        };
        let Some(key) = nav.wanting_index(basis) else {
            return;
        };
        let is_cancelled = Arc::new(AtomicBool::new(false));
        let (snapshot, flag) = (map.snapshot.clone(), is_cancelled.clone());
        workers.add_chore(async move {
            let cancelled = async {
                while !flag.load(Ordering::Relaxed) {
                    pause().await;
                }
            };
            future::or(cancelled, snapshot.nav.index(key, basis)).await;
        });
        self.build = Some(Build {
            basis,
            revision: nav.revision_of(basis),
            version: map.version(),
            began: now.0,
            is_cancelled,
        });
    }
}

pub(super) fn keep_indexes_up(
    maps: Res<Maps>,
    settings: Res<NavSettings>,
    mut workers: ResMut<Workers>,
    mut upkeep: Local<FxHashMap<u64, Upkeep>>,
) {
    let is_worth_it =
        |map: &&Tracked| !settings.execution.is_deterministic() && map.nav().nodes() >= LEAST_NODES;
    let mut kept = std::mem::take(&mut *upkeep);
    for map in maps.iter().filter(is_worth_it) {
        upkeep
            .entry(map.born)
            .or_insert(kept.remove(&map.born).unwrap_or_default())
            .tend(map, &mut workers);
    }
}
