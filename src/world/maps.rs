//! The maps in the world, and the snapshots of them that workers read.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use bevy::{ecs::system::SystemParam, platform::time::Instant, prelude::*};
use rustc_hash::FxHashMap;

use super::{BackgroundJobs, FrameBudget, edit_history::EditHistory, map_space::MapSpace};
use crate::{
    model::{Changes, ProfileId, ProfileSet},
    nav_graph::NavGraph,
    task::lock,
};

/// A snapshot that took this long to compare with the next shares little with it, and takes as long to free.
const SLOW_COMPARISON: Duration = Duration::from_micros(200);

/// A map on an entity, beside the [`NavGraph`] resource. Requests, agents and obstacles choose it with
/// [`OnMap`]. The entity's `Transform` does not move it; `set_origin` does.
#[derive(Component, Clone, Debug, Deref, DerefMut, Reflect)]
#[reflect(Component, Clone, Default)]
// Saved scenes name it by this path.
#[type_path = "bevy_navgraph::requests::maps"]
pub struct NavMap(pub NavGraph);

/// A map with nowhere on it, which refuses every request.
impl Default for NavMap {
    fn default() -> Self {
        Self(NavGraph::empty())
    }
}

/// Puts this entity's request, agent and obstacle on another entity's [`NavMap`].
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, FromTemplate, Reflect)]
#[reflect(Component, PartialEq)]
// Saved scenes name it by this path.
#[type_path = "bevy_navgraph::requests::maps"]
pub struct OnMap(#[entities] pub Entity);

impl OnMap {
    /// How a map is named inside the plugin: by its entity, or as `None` for the resource.
    pub(crate) fn key(this: Option<&Self>) -> Option<Entity> {
        this.map(|on| on.0)
    }
}

/// The maps as they are at this moment.
#[derive(SystemParam)]
pub(crate) struct LiveMaps<'w, 's> {
    resource: Option<Res<'w, NavGraph>>,
    entities: Query<'w, 's, (Entity, &'static NavMap)>,
}

impl LiveMaps<'_, '_> {
    pub fn get(&self, key: Option<Entity>) -> Option<&NavGraph> {
        match key {
            None => self.resource.as_deref(),
            Some(entity) => self.entities.get(entity).ok().map(|(_, map)| &map.0),
        }
    }

    /// As [`Self::get`] but in map space, unless another map has taken its place since paths were last
    /// validated.
    pub fn checked<'a>(&'a self, maps: &'a Maps, key: Option<Entity>) -> Option<&'a NavGraph> {
        let history = maps.get(key)?;
        Some(history.in_map_space(self.get(key)?))
            .filter(|nav| nav.has_same_places_as(history.nav()))
    }

    /// As [`Self::get`], for an exclusive system.
    pub fn in_world(world: &World, key: Option<Entity>) -> Option<&NavGraph> {
        match key {
            None => world.get_resource(),
            Some(entity) => world.get::<NavMap>(entity).map(|map| &map.0),
        }
    }
}

/// A copy of a map that later edits do not touch. It shares the memory of what is unchanged.
pub(crate) struct Snapshot {
    pub nav: NavGraph,
    /// Rises with each snapshot of any map.
    pub version: u64,
}

/// Where workers find a map's newest snapshot.
pub(crate) type NewestSnapshot = Arc<Mutex<Arc<Snapshot>>>;

/// A map's newest snapshot, and what is remembered of the edits that led to it.
pub(crate) struct MapHistory {
    pub snapshot: Arc<Snapshot>,
    pub newest: NewestSnapshot,
    pub space: MapSpace,
    edits: EditHistory,
    /// The first version of this map. Places and paths from before it belong to one that it replaced.
    pub first_version: u64,
    /// The last version in which any cost decreased.
    pub last_decrease: u64,
    /// The same for each profile, by its id.
    last_decreases: [u64; 64],
}

impl MapHistory {
    fn new(snapshot: Arc<Snapshot>) -> Self {
        Self {
            first_version: snapshot.version,
            last_decrease: snapshot.version,
            last_decreases: [snapshot.version; 64],
            newest: Arc::new(Mutex::new(snapshot.clone())),
            snapshot,
            space: default(),
            edits: default(),
        }
    }

    pub fn nav(&self) -> &NavGraph {
        &self.snapshot.nav
    }

    pub fn version(&self) -> u64 {
        self.snapshot.version
    }

    /// Whether `version` can be one of this map's, and not of one that it replaced.
    #[inline]
    pub fn has_had_version(&self, version: u64) -> bool {
        (self.first_version..=self.version()).contains(&version)
    }

    /// All that has changed since an older `version`, if that is remembered.
    #[inline]
    pub fn changes_since(&self, version: u64) -> Option<&Changes> {
        self.edits.since(version)
    }

    /// Whether anything has become cheaper for `profile` since `version`.
    #[inline]
    pub fn has_decreased_since(&self, version: u64, profile: ProfileId) -> bool {
        (self.last_decreases.get(usize::from(profile.0))).is_some_and(|&last| last > version)
    }

    fn advance(&mut self, snapshot: Arc<Snapshot>, jobs: &mut BackgroundJobs) {
        let began = Instant::now();
        let Some(changes) = Changes::between(self.nav(), &snapshot.nav) else {
            return jobs.free(std::mem::replace(self, Self::new(snapshot)));
        };
        for (id, _) in snapshot.nav.profiles() {
            if changes.decreases.concerns(ProfileSet::only(id)) {
                self.last_decrease = snapshot.version;
                self.last_decreases[usize::from(id.0)] = snapshot.version;
            }
        }
        self.edits.push(self.version(), changes);
        *lock(&self.newest) = snapshot.clone();
        let old = std::mem::replace(&mut self.snapshot, snapshot);
        if began.elapsed() > SLOW_COMPARISON {
            jobs.free(old);
        }
    }
}

/// Every map, as it was at the start of `NavSystems::Collect`.
#[derive(Resource, Default)]
pub(crate) struct Maps {
    histories: FxHashMap<Option<Entity>, MapHistory>,
    /// Rises whenever any map appears, changes or goes.
    pub version: u64,
}

impl Maps {
    #[inline]
    pub fn get(&self, key: Option<Entity>) -> Option<&MapHistory> {
        self.histories.get(&key)
    }

    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = (Option<Entity>, &mut MapHistory)> {
        self.histories
            .iter_mut()
            .map(|(&key, history)| (key, history))
    }

    pub fn iter(&self) -> impl Iterator<Item = &MapHistory> {
        self.histories.values()
    }
}

/// Gives clones of one map their own caches, once they differ.
fn detach_clones<'a>(maps: impl Iterator<Item = &'a NavGraph>) {
    let mut users = FxHashMap::default();
    for nav in maps {
        let first: &mut &NavGraph = users.entry(Arc::as_ptr(nav.cache.get())).or_insert(nav);
        if first.is_same_as(nav) {
            continue;
        }
        match nav.cache.borrowed_at() {
            Some(_) => nav.cache.detach(),
            None => std::mem::replace(first, nav).cache.detach(),
        }
    }
}

/// Takes a snapshot of each map that has changed.
pub(crate) fn track_maps(
    live: LiveMaps,
    mut maps: ResMut<Maps>,
    mut jobs: ResMut<BackgroundJobs>,
    mut frame: FrameBudget,
) {
    let began = Instant::now();
    let Maps { histories, version } = &mut *maps;
    for gone in histories.extract_if(|&key, _| live.get(key).is_none()) {
        *version += 1;
        jobs.free(gone);
    }
    let all = || {
        let on_entities = (live.entities.iter()).map(|(entity, map)| (Some(entity), &map.0));
        let resource = live.get(None).map(|nav| (None, nav));
        resource.into_iter().chain(on_entities)
    };
    if !live.entities.is_empty() {
        detach_clones(all().map(|(_, nav)| nav));
    }
    for (key, nav) in all() {
        let history = histories.get_mut(&key).and_then(|history| {
            history.space.tick();
            history.put_back(nav).then_some(history)
        });
        let nav = history.as_ref().map_or(nav, |it| it.in_map_space(nav));
        if history
            .as_ref()
            .is_some_and(|history| history.nav().is_same_as(nav))
        {
            continue;
        }
        *version += 1;
        let snapshot = Arc::new(Snapshot {
            nav: nav.clone(),
            version: *version,
        });
        match history {
            Some(history) => history.advance(snapshot, &mut jobs),
            None => {
                if let Some(replaced) = histories.insert(key, MapHistory::new(snapshot)) {
                    jobs.free(replaced);
                }
            }
        }
    }
    frame.charge(began.elapsed());
}
