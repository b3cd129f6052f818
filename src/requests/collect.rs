//! Deciding, each frame, which requests need a search.

use std::{borrow::Cow, sync::Arc};

use bevy::{ecs::query::QueryData, platform::time::Instant, prelude::*};

use super::{
    Execution, FlowField, Maps, NavSettings, NavStats, OnMap, PathRequest, PathStatus, Placement,
    Rider, Standing, Workers,
    maps::Tracked,
    ticket::{Claim, MapSource, Question, Ticket},
    traveller_of,
};
use crate::{
    map::Place,
    route::{NavPath, PathError, Reach},
    search::SearchSettings,
};

/// The most routes that one frame sends to be checked for a cheaper one.
const RECHECKS_A_FRAME: u32 = 256;

/// A moving target is planned for again once it has moved this share of its distance.
const TARGET_SLACK: f32 = 0.1;

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Asker {
    entity: Entity,
    request: Ref<'static, PathRequest>,
    standing: &'static mut Standing,
    status: &'static mut PathStatus,
    path: Option<&'static NavPath>,
    rider: Option<&'static mut Rider>,
    on_map: Option<&'static OnMap>,
}

pub(crate) fn collect_requests(
    mut askers: Query<Asker>,
    placement: Placement,
    existing: Query<()>,
    mut fields: Query<&mut FlowField>,
    maps: Res<Maps>,
    settings: Res<NavSettings>,
    mut workers: ResMut<Workers>,
    mut stats: ResMut<NavStats>,
    mut last_search: Local<SearchSettings>,
    mut commands: Commands,
) {
    let began = Instant::now();
    workers.tick += 1;
    // A weight of NaN is never equal to itself.
    let has_new_defaults = settings.is_changed()
        && std::mem::replace(&mut *last_search, settings.search) != settings.search;
    let (default_map, mut rechecks) = (maps.get(None), RECHECKS_A_FRAME);
    for mut asker in &mut askers {
        let key = OnMap::key(asker.on_map);
        if let Some(field) = asker.request.field {
            asker.notice_field(fields.get(field).map_or(0, FlowField::stamp));
        }
        asker.notice_request(key, has_new_defaults);
        let map = if key.is_none() {
            default_map
        } else {
            maps.get(key)
        };
        if asker.standing.seen != map.map_or(0, Tracked::version) && asker.notice_map(map) {
            commands.entity(asker.entity).try_remove::<NavPath>();
        }
        let vanished_map = key.filter(|&entity| map.is_none() && !existing.contains(entity));
        if map.is_none() && (vanished_map.is_none() || *asker.status != PathStatus::Pending) {
            continue;
        }
        let target = asker
            .request
            .target
            .map(|target| placement.position(target).ok_or(target));
        if let Some(target) = target {
            asker.notice_target(target.ok(), &placement);
        }
        let Some(mut is_recheck) = asker.wants_search(workers.tick, rechecks > 0) else {
            continue;
        };
        let start = asker.start(&placement);
        if is_recheck {
            rechecks -= 1;
            asker.standing.next_recheck = workers.tick + u64::from(settings.recheck_interval);
            // Routes from two different starts cannot be compared.
            is_recheck = asker.rider.is_some() || start == asker.standing.planned_start;
        }
        let question = match (map, vanished_map) {
            (Some(map), _) => asker.question(start, target, map, &settings, &mut fields),
            (None, entity) => Err(PathError::MapVanished(
                entity.unwrap_or(Entity::PLACEHOLDER),
            )),
        };
        let is_idle_check = is_recheck && *asker.status == PathStatus::Found;
        let ticket = Arc::new(Ticket {
            entity: asker.entity,
            question,
            is_recheck,
            priority: if is_idle_check {
                i32::MIN
            } else {
                asker.request.priority.into()
            },
            due: match settings.execution {
                Execution::Deterministic { delay } => Some(workers.tick + u64::from(delay)),
                _ => None,
            },
            answer: default(),
            is_cancelled: default(),
        });
        let standing = &mut *asker.standing;
        (
            standing.is_outdated,
            standing.is_doubtful,
            standing.planned_start,
        ) = (false, false, start);
        standing.target_positions = target.and_then(Result::ok).map(|position| [position; 2]);
        standing.search = Some(Claim(ticket.clone()));
        workers.submit(ticket);
        stats.searches += 1;
    }
    workers.dispatch(settings.execution);
    workers.collecting_took = began.elapsed();
}

impl AskerItem<'_, '_> {
    /// A field with a new goal makes a new request of each that follows it.
    fn notice_field(&mut self, stamp: u64) {
        if std::mem::replace(&mut self.standing.field_stamp, stamp) != stamp {
            self.standing.asked = None;
        }
    }

    #[inline]
    fn notice_request(&mut self, map: Option<Entity>, has_new_defaults: bool) {
        let is_new = (self.request.is_changed() || self.standing.asked.is_none())
            && self.standing.request() != Some(&*self.request);
        if is_new || self.standing.map != map {
            let standing = &mut *self.standing;
            standing.asked = Some(Arc::new(PathRequest::clone(&self.request)));
            (
                standing.has_had_route,
                standing.is_route_current,
                standing.misses,
            ) = (false, false, 0);
            standing.target_positions = None;
            if std::mem::replace(&mut standing.map, map) != map {
                // No map has this version, so the route is taken for another map's.
                standing.seen = u64::MAX;
            }
            self.status.set_if_neq(PathStatus::Pending);
            self.supersede();
        } else if has_new_defaults
            && self.request.search.is_none()
            && *self.status != PathStatus::Arrived
        {
            self.supersede();
        }
    }

    /// Gives up the search in flight for a new one. If the last was given up too, an agent lets this
    /// one finish, or it might never get a route at all.
    fn supersede(&mut self) {
        let standing = &mut *self.standing;
        let search = standing.search.take();
        let was_restless = std::mem::replace(&mut standing.is_restless, search.is_some());
        if was_restless && self.rider.is_some() && standing.superseded.is_none() {
            standing.superseded = search;
        }
        standing.is_outdated = true;
    }

    /// Holds the answer against a map that has changed. Returns whether the route must go.
    fn notice_map(&mut self, map: Option<&Tracked>) -> bool {
        let standing = &mut *self.standing;
        let seen = std::mem::replace(&mut standing.seen, map.map_or(0, Tracked::version));
        let Some(map) = map.filter(|map| (map.born..=map.version()).contains(&seen)) else {
            standing.rest();
            (standing.is_outdated, standing.is_route_current) = (true, false);
            self.status.set_if_neq(PathStatus::Pending);
            return self.path.is_some();
        };
        let Some(path) = self.path else {
            // A search in flight is held against the map when it comes back.
            standing.is_doubtful |= standing.search.is_none();
            return false;
        };
        standing.is_doubtful |= map.cheapened > seen;
        let changes = map.changes_since(seen);
        if changes.is_some_and(|changes| !changes.any_dearer) {
            return false;
        }
        let rider = self.rider.as_deref();
        let traveller = traveller_of(self.entity, Some(&self.request), rider, map.nav());
        let next = rider.map_or(1, |rider| rider.next);
        let wear = map.nav().navigator(&traveller).survey(path, next, changes);
        // A search for a route that is merely better is too slow to wait for.
        standing.is_outdated |= wear.is_dearer
            && standing
                .search
                .as_ref()
                .is_none_or(|search| search.is_recheck);
        if wear.broken_at.is_some() {
            self.status.set_if_neq(PathStatus::Pending);
            if let Some(rider) = &mut self.rider {
                rider.is_wary = true;
            }
        }
        false
    }

    fn notice_target(&mut self, target: Option<Vec3>, placement: &Placement) {
        let has_vanished = matches!(
            *self.status,
            PathStatus::Failed(PathError::TargetVanished(_))
        );
        let standing = &mut *self.standing;
        let (Some(target), Some([planned, last])) = (target, &mut standing.target_positions) else {
            standing.is_outdated |= standing.search.is_none() && target.is_none() != has_vanished;
            return;
        };
        // NaN is never equal to itself, and must not be asked about on every frame.
        let is_same = |a: Vec3, b: Vec3| a == b || !a.is_finite() && !b.is_finite();
        let has_stopped = is_same(std::mem::replace(last, target), target);
        if is_same(target, *planned) {
            return;
        }
        let distance = placement
            .position(self.entity)
            .map_or(0.0, |here| here.distance(target));
        let is_met = match self.request.goal.reach {
            Reach::Within(reach) => distance <= reach,
            _ => false,
        };
        standing.is_route_current &= is_met || self.path.is_none();
        let has_ended = self
            .rider
            .as_ref()
            .zip(self.path)
            .is_some_and(|(rider, path)| rider.next >= path.points().len());
        let is_slight =
            target.distance(*planned) < distance * TARGET_SLACK && !has_stopped && !has_ended;
        if !(is_slight || is_met && *self.status == PathStatus::Arrived) {
            standing.is_outdated |= standing
                .search
                .as_ref()
                .is_none_or(|search| search.is_recheck);
        }
    }

    /// Whether to search now and, if so, whether only for a better answer.
    #[inline]
    fn wants_search(&mut self, tick: u64, may_recheck: bool) -> Option<bool> {
        if let Some(rider) = self.rider.as_mut().filter(|rider| rider.needs_route) {
            rider.needs_route = false;
            self.standing.is_outdated = true;
        }
        let standing = &*self.standing;
        match &standing.search {
            Some(search) => (standing.is_outdated && search.is_recheck).then_some(false),
            None if standing.is_outdated => Some(false),
            None => (standing.is_doubtful && may_recheck && tick >= standing.next_recheck)
                .then_some(true),
        }
    }

    fn start(&self, placement: &Placement) -> Option<Place> {
        match &self.rider {
            Some(rider) => Some(rider.foothold().start()),
            None => self
                .request
                .start
                .or_else(|| placement.position(self.entity).map(Place::Point)),
        }
    }

    fn question(
        &self,
        start: Option<Place>,
        target: Option<Result<Vec3, Entity>>,
        map: &Tracked,
        settings: &NavSettings,
        fields: &mut Query<&mut FlowField>,
    ) -> Result<Question, PathError> {
        let rider = self.rider.as_deref();
        rider.and_then(|rider| rider.fault).map_or(Ok(()), Err)?;
        let traveller = traveller_of(self.entity, Some(&self.request), rider, map.nav());
        let flow = self.request.field.map(|entity| {
            let flow = fields.get_mut(entity).ok().and_then(|mut field| {
                (field.bypass_change_detection()).flow(
                    &traveller,
                    self.standing.map,
                    map,
                    settings.execution,
                )
            });
            flow.ok_or(PathError::FieldVanished(entity))
        });
        Ok(Question {
            flow: flow.transpose()?,
            request: self
                .standing
                .asked
                .clone()
                .expect("set when the request was noticed"),
            start: start.ok_or(PathError::NoStart)?,
            target: target.transpose().map_err(PathError::TargetVanished)?,
            traveller: match traveller {
                Cow::Owned(traveller) => Some(traveller),
                Cow::Borrowed(_) => None,
            },
            settings: self.request.search.unwrap_or(settings.search),
            map: match settings.execution.is_deterministic() {
                true => MapSource::Deterministic(map.snapshot.clone()),
                false => MapSource::Newest(map.newest.clone()),
            },
        })
    }
}
