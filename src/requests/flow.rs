//! One distance field, kept up to date, that any number of requests share.

use std::sync::Arc;

use bevy::{prelude::*, tasks::futures_lite::future::poll_once};

use super::{Execution, Maps, NavSettings, OnMap, Workers};
use crate::{
    grid::Footprint,
    model::{Goal, NavPath, PathError, Place, Revision, Traveller},
    nav_graph::{DistanceField, MapSurface, NavGraph},
    task::{SharedLazy, block_on, yield_now},
    world::{BackgroundJobs, MapHistory},
};

/// Radii are rounded up to this share of a cell, so that agents of many sizes share a few fields.
const RADIUS_STEP: f64 = 0.125;

/// The way from everywhere to one goal, or to the nearest of several. Spawn it on an entity, and give
/// any number of agents [`PathRequest::along`](super::PathRequest::along) that entity: their routes
/// are read from the field, and cost what searched ones would.
///
/// It follows edits of the map, and of its goal, in the background. Followers of each profile and
/// size get a field that fits them.
#[derive(Component, Clone, Reflect)]
#[reflect(Component)]
pub struct FlowField {
    /// Where it leads. Changing it sends every follower that has not arrived to the new goal.
    pub goal: Goal,
    /// Whom [`Self::next`], [`Self::direction`] and [`Self::distances`] answer for.
    pub traveller: Traveller,
    #[reflect(ignore, clone)]
    cache: FieldCache,
}

#[derive(Clone, Default)]
struct FieldCache {
    /// The goal that the editions lead to.
    goal: Option<Arc<Goal>>,
    /// Names that goal among those of all fields. Never zero, once there is one.
    goal_id: u64,
    /// The newest for each map and kind of traveller.
    fields: Vec<Arc<CachedField>>,
    /// The one that the game reads.
    published: Option<Arc<CachedField>>,
    /// The one that will replace it.
    coming: Option<Arc<CachedField>>,
    /// The version of the field's own map on the last tick, and when an edition was last asked for.
    seen: u64,
    asked_at: u64,
}

/// The field for one kind of traveller on one version of a map.
pub(super) struct CachedField {
    map: Option<Entity>,
    traveller: Traveller,
    goal_id: u64,
    pub version: u64,
    pub revision: Revision,
    /// With whether it leads only as near the goal as it can.
    field: SharedLazy<Result<(DistanceField, bool), PathError>>,
}

/// What a request that follows a field takes to its worker.
pub(super) struct Flow {
    pub goal: Arc<Goal>,
    /// `None` for a traveller whose map is all its own.
    pub cached: Option<Arc<CachedField>>,
}

impl CachedField {
    /// `None` where the field has no route. Only a search can say why, or find the nearest place.
    pub async fn plan(&self, start: Place, smooth: bool) -> Option<NavPath> {
        let (field, is_partial) = self.field.get().await.as_ref().ok()?;
        let mut path = field.smoothed_path_from(start, smooth)?;
        path.partial = *is_partial;
        Some(path)
    }
}

async fn build_field(
    nav: NavGraph,
    traveller: Traveller,
    goal: Arc<Goal>,
) -> Result<(DistanceField, bool), PathError> {
    let (navigator, mut exact) = (nav.navigator(&traveller), Goal::clone(&goal));
    exact.allow_partial = false;
    match navigator.field(&exact).await {
        Err(_) if goal.allow_partial => Ok((navigator.field(&goal).await?, true)),
        field => Ok((field?, false)),
    }
}

/// The traveller whose field `traveller` can share, unless it has places or an obstacle of its own.
fn kind_of(traveller: &Traveller, nav: &NavGraph) -> Option<Traveller> {
    let kind = Traveller::default().with_profile(traveller.profile);
    if *traveller != kind.clone().with_radius(traveller.radius) {
        return None;
    }
    let MapSurface::Grid(ground) = MapSurface::new(nav, traveller, None).ok()? else {
        return Some(kind);
    };
    let rounded = (ground.radius / RADIUS_STEP).ceil() * RADIUS_STEP;
    let is_alike = Footprint::of(rounded, ground.movement.layout) == Ok(ground.footprint);
    Some(kind.with_radius(match is_alike {
        true => (rounded * ground.geometry().least_scale()) as f32,
        false => traveller.radius,
    }))
}

impl FlowField {
    /// A field that leads to `goal`. [`Goal::any_of`] makes one with several.
    pub fn to(goal: impl Into<Goal>) -> Self {
        Self {
            goal: goal.into(),
            traveller: default(),
            cache: default(),
        }
    }

    /// Sets [`Self::traveller`].
    pub fn with_traveller(mut self, traveller: Traveller) -> Self {
        self.traveller = traveller;
        self
    }

    /// The newest finished field, or why there is none, once there has been time to make one. It may
    /// be a few frames behind the map and the goal.
    pub fn distances(&self) -> Option<Result<&DistanceField, PathError>> {
        let field = self.cache.published.as_ref()?.field.ready()?;
        Some(
            field
                .as_ref()
                .map(|(field, _)| field)
                .map_err(|error| *error),
        )
    }

    /// The cell or waypoint to go to next, for a game that moves its own units. `nav` is the field's
    /// map as it is now: a step that has been closed since the field was made is never given.
    pub fn next(&self, nav: &NavGraph, from: impl Into<Place>) -> Option<Place> {
        self.distances()?
            .ok()?
            .next_on(nav, from.into())
            .map(|(place, _)| place)
    }

    /// The world direction of the step to [`Self::next`].
    pub fn direction(&self, nav: &NavGraph, from: impl Into<Place>) -> Option<Dir3> {
        let (_, step) = self.distances()?.ok()?.next_on(nav, from.into())?;
        Dir3::new(step).ok()
    }

    pub(super) fn goal_id(&self) -> u64 {
        self.cache.goal_id
    }

    /// For `traveller`, on the map that `key` names.
    pub(super) fn flow(
        &mut self,
        traveller: &Traveller,
        key: Option<Entity>,
        map: &MapHistory,
        execution: Execution,
    ) -> Option<Flow> {
        let goal = self.cache.goal.clone()?;
        let cached = kind_of(traveller, map.nav())
            .map(|kind| self.cache.cached(&goal, kind, key, map, execution));
        Some(Flow { goal, cached })
    }
}

impl FieldCache {
    fn cached(
        &mut self,
        goal: &Arc<Goal>,
        traveller: Traveller,
        key: Option<Entity>,
        map: &MapHistory,
        execution: Execution,
    ) -> Arc<CachedField> {
        let is_for_it =
            |cached: &Arc<CachedField>| cached.map == key && cached.traveller == traveller;
        // On a map that never rests, starting afresh for each edit would finish nothing.
        let serves = |cached: &&Arc<CachedField>| {
            let is_under_way =
                cached.field.ready().is_none() && cached.version >= map.first_version;
            cached.version == map.version() || is_under_way && !execution.is_deterministic()
        };
        if let Some(cached) = self
            .fields
            .iter()
            .find(|each| is_for_it(each))
            .filter(serves)
        {
            return cached.clone();
        }
        self.fields.retain(|cached| !is_for_it(cached));
        let cached = Arc::new(CachedField {
            map: key,
            goal_id: self.goal_id,
            version: map.version(),
            revision: map.nav().revision(),
            field: SharedLazy::new(build_field(
                map.nav().clone(),
                traveller.clone(),
                goal.clone(),
            )),
            traveller,
        });
        self.fields.push(cached.clone());
        cached
    }
}

pub(super) fn update_fields(
    mut fields: Query<(&mut FlowField, Option<&OnMap>)>,
    maps: Res<Maps>,
    settings: Res<NavSettings>,
    workers: Res<Workers>,
    mut jobs: ResMut<BackgroundJobs>,
    mut last_goal_id: Local<u64>,
) {
    for (mut field, on_map) in &mut fields {
        let (is_changed, key, tick) = (field.is_changed(), OnMap::key(on_map), workers.tick);
        let FlowField {
            goal,
            traveller,
            cache,
        } = field.bypass_change_detection();
        if is_changed && cache.goal.as_deref() != Some(goal) {
            *last_goal_id += 1;
            (cache.goal, cache.goal_id) = (Some(Arc::new(goal.clone())), *last_goal_id);
            cache.fields.clear();
        }
        cache.fields.retain(|cached| {
            let is_wanted = |map: &MapHistory| {
                cached.version == map.version() || cached.field.ready().is_none()
            };
            maps.get(cached.map).is_some_and(is_wanted)
        });
        let (Some(map), Some(goal)) = (maps.get(key), cache.goal.clone()) else {
            (cache.published, cache.coming) = (None, None);
            continue;
        };

        let is_map_at_rest = std::mem::replace(&mut cache.seen, map.version()) == map.version();
        let is_wanted = cache.published.as_ref().is_none_or(|old| {
            let has_waited = tick >= cache.asked_at + u64::from(settings.recheck_interval);
            // A radius of NaN is never equal to itself, and must not start a field on every frame.
            let is_for_another = old.traveller != *traveller && (is_changed || has_waited);
            old.goal_id != cache.goal_id
                || is_for_another
                || old.version != map.version() && (is_map_at_rest || has_waited)
        });
        if is_wanted && cache.coming.is_none() {
            let cached = cache.cached(&goal, traveller.clone(), key, map, settings.execution);
            let weak = Arc::downgrade(&cached);
            jobs.add(async move {
                while let Some(cached) = weak.upgrade()
                    && poll_once(cached.field.get()).await.is_none()
                {
                    yield_now().await;
                }
            });
            (cache.coming, cache.asked_at) = (Some(cached), tick);
        }
        let is_due = |cached: &mut Arc<CachedField>| match settings.execution {
            Execution::Deterministic { delay } => tick >= cache.asked_at + u64::from(delay),
            _ => cached.field.ready().is_some(),
        };
        if let Some(cached) = cache.coming.take_if(is_due) {
            let _ = block_on(cached.field.get());
            cache.published = Some(cached);
            field.set_changed();
        }
    }
}
