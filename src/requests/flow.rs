//! One distance field, kept up to date, that any number of requests share.

use std::sync::Arc;

use bevy::{prelude::*, tasks::futures_lite::future::poll_once};

use super::{Execution, Maps, NavSettings, OnMap, Workers, maps::Tracked};
use crate::{
    map::{Footprint, Place, Revision, Traveller},
    route::{DistanceField, Footing, Goal, NavGraph, NavPath, PathError},
    search::{Gradual, finish, pause},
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
    shelf: Shelf,
}

#[derive(Clone, Default)]
struct Shelf {
    /// The goal that the editions lead to.
    goal: Option<Arc<Goal>>,
    /// Names that goal among those of all fields. Never zero, once there is one.
    stamp: u64,
    /// The newest for each map and kind of traveller.
    editions: Vec<Arc<Edition>>,
    /// The one that the game reads.
    published: Option<Arc<Edition>>,
    /// The one that will replace it.
    coming: Option<Arc<Edition>>,
    /// The version of the field's own map on the last tick, and when an edition was last asked for.
    seen: u64,
    asked_at: u64,
}

/// The field for one kind of traveller on one version of a map.
pub(super) struct Edition {
    map: Option<Entity>,
    traveller: Traveller,
    stamp: u64,
    pub version: u64,
    pub revision: Revision,
    /// With whether it leads only as near the goal as it can.
    field: Gradual<Result<(DistanceField, bool), PathError>>,
}

/// What a request that follows a field takes to its worker.
pub(super) struct Flow {
    pub goal: Arc<Goal>,
    /// `None` for a traveller whose map is all its own.
    pub edition: Option<Arc<Edition>>,
}

impl Edition {
    /// `None` where the field has no route. Only a search can say why, or find the nearest place.
    pub async fn route(&self, start: Place, smooth: bool) -> Option<NavPath> {
        let (field, is_partial) = self.field.get().await.as_ref().ok()?;
        let mut path = field.route_from(start, smooth)?;
        path.partial = *is_partial;
        Some(path)
    }
}

async fn flood(
    nav: NavGraph,
    traveller: Traveller,
    goal: Arc<Goal>,
) -> Result<(DistanceField, bool), PathError> {
    let (navigator, mut exact) = (nav.navigator(&traveller), Goal::clone(&goal));
    exact.settles = false;
    match navigator.field(&exact).await {
        Err(_) if goal.settles => Ok((navigator.field(&goal).await?, true)),
        field => Ok((field?, false)),
    }
}

/// The traveller whose field `traveller` can share, unless it has places or an obstacle of its own.
fn kind_of(traveller: &Traveller, nav: &NavGraph) -> Option<Traveller> {
    let kind = Traveller::default().with_profile(traveller.profile);
    if *traveller != kind.clone().with_radius(traveller.radius) {
        return None;
    }
    let Footing::Grid(ground) = Footing::new(nav, traveller, None).ok()? else {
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
            shelf: default(),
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
        let field = self.shelf.published.as_ref()?.field.ready()?;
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

    pub(super) fn stamp(&self) -> u64 {
        self.shelf.stamp
    }

    /// For `traveller`, on the map that `key` names.
    pub(super) fn flow(
        &mut self,
        traveller: &Traveller,
        key: Option<Entity>,
        map: &Tracked,
        execution: Execution,
    ) -> Option<Flow> {
        let goal = self.shelf.goal.clone()?;
        let edition = kind_of(traveller, map.nav())
            .map(|kind| self.shelf.edition(&goal, kind, key, map, execution));
        Some(Flow { goal, edition })
    }
}

impl Shelf {
    fn edition(
        &mut self,
        goal: &Arc<Goal>,
        traveller: Traveller,
        key: Option<Entity>,
        map: &Tracked,
        execution: Execution,
    ) -> Arc<Edition> {
        let is_for_it =
            |edition: &Arc<Edition>| edition.map == key && edition.traveller == traveller;
        // On a map that never rests, starting afresh for each edit would finish nothing.
        let serves = |edition: &&Arc<Edition>| {
            let is_under_way = edition.field.ready().is_none() && edition.version >= map.born;
            edition.version == map.version() || is_under_way && !execution.is_deterministic()
        };
        if let Some(edition) = self
            .editions
            .iter()
            .find(|each| is_for_it(each))
            .filter(serves)
        {
            return edition.clone();
        }
        self.editions.retain(|edition| !is_for_it(edition));
        let edition = Arc::new(Edition {
            map: key,
            stamp: self.stamp,
            version: map.version(),
            revision: map.nav().revision(),
            field: Gradual::new(flood(map.nav().clone(), traveller.clone(), goal.clone())),
            traveller,
        });
        self.editions.push(edition.clone());
        edition
    }
}

pub(super) fn tend_fields(
    mut fields: Query<(&mut FlowField, Option<&OnMap>)>,
    maps: Res<Maps>,
    settings: Res<NavSettings>,
    mut workers: ResMut<Workers>,
    mut stamps: Local<u64>,
) {
    for (mut field, on_map) in &mut fields {
        let (is_changed, key, tick) = (field.is_changed(), OnMap::key(on_map), workers.tick);
        let FlowField {
            goal,
            traveller,
            shelf,
        } = field.bypass_change_detection();
        if is_changed && shelf.goal.as_deref() != Some(goal) {
            *stamps += 1;
            (shelf.goal, shelf.stamp) = (Some(Arc::new(goal.clone())), *stamps);
            shelf.editions.clear();
        }
        shelf.editions.retain(|edition| {
            let is_wanted =
                |map: &Tracked| edition.version == map.version() || edition.field.ready().is_none();
            maps.get(edition.map).is_some_and(is_wanted)
        });
        let (Some(map), Some(goal)) = (maps.get(key), shelf.goal.clone()) else {
            (shelf.published, shelf.coming) = (None, None);
            continue;
        };

        let is_map_at_rest = std::mem::replace(&mut shelf.seen, map.version()) == map.version();
        let is_wanted = shelf.published.as_ref().is_none_or(|old| {
            let has_waited = tick >= shelf.asked_at + u64::from(settings.recheck_interval);
            // A radius of NaN is never equal to itself, and must not start a field on every frame.
            let is_for_another = old.traveller != *traveller && (is_changed || has_waited);
            old.stamp != shelf.stamp
                || is_for_another
                || old.version != map.version() && (is_map_at_rest || has_waited)
        });
        if is_wanted && shelf.coming.is_none() {
            let edition = shelf.edition(&goal, traveller.clone(), key, map, settings.execution);
            let weak = Arc::downgrade(&edition);
            workers.add_chore(async move {
                while let Some(edition) = weak.upgrade()
                    && poll_once(edition.field.get()).await.is_none()
                {
                    pause().await;
                }
            });
            (shelf.coming, shelf.asked_at) = (Some(edition), tick);
        }
        let is_due = |edition: &mut Arc<Edition>| match settings.execution {
            Execution::Deterministic { delay } => tick >= shelf.asked_at + u64::from(delay),
            _ => edition.field.ready().is_some(),
        };
        if let Some(edition) = shelf.coming.take_if(is_due) {
            let _ = finish(edition.field.get());
            shelf.published = Some(edition);
            field.set_changed();
        }
    }
}
