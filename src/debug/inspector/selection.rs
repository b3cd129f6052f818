//! Keeping the panel's own searches on the selected entity, and drawing them.

use std::time::Duration;

use bevy::prelude::*;

use super::{NavInspector, searches::InspectedQuery};
use crate::{
    agents::RouteProgress,
    compat::OnInsert,
    debug::gizmos::{BoldGizmos, NavGizmos, draw_explored, draw_route},
    model::{NavPath, PathError, Place},
    requests::{
        FlowField, NavSettings, OnMap, PathFollower, PathRequest, RequestState, traveller_of,
    },
    search::SearchSettings,
    world::{LiveMaps, Maps, WorldTransforms},
};

/// How often the searches catch up with a map or a target that keeps changing.
const REFRESH_INTERVAL: Duration = Duration::from_millis(400);
/// The searches have an eighth of each frame, within these bounds.
const MIN_BUDGET: Duration = Duration::from_millis(2);
const MAX_BUDGET: Duration = Duration::from_millis(6);
const MAX_POINTS: usize = 50_000;

/// Settings that the panel gave one entity. They outlast its requests.
#[derive(Component, Clone, Copy)]
pub(super) struct OwnSearch(pub SearchSettings);

pub(super) fn keep_own_search(
    insert: OnInsert<PathRequest>,
    mut tuned: Query<(&OwnSearch, &mut PathRequest)>,
) {
    if let Ok((own, mut request)) = tuned.get_mut(insert.entity) {
        request.search = Some(own.0);
    }
}

/// What the searches were last started for, and when.
#[derive(Default)]
pub(super) struct LastStart {
    entity: Option<Entity>,
    request: Option<PathRequest>,
    at: Duration,
}

/// The query keeps the start that the entity had when it got its goal, so that figures stay
/// comparable while it walks.
pub(super) fn search_selected(
    mut inspector: ResMut<NavInspector>,
    requesters: Query<(Option<&PathRequest>, Option<&PathFollower>, Option<&OnMap>)>,
    with_paths: Query<Entity, (With<PathRequest>, With<NavPath>)>,
    fields: Query<&FlowField>,
    maps: LiveMaps,
    states: Query<&RequestState>,
    histories: Res<Maps>,
    transforms: WorldTransforms,
    settings: Res<NavSettings>,
    time: Res<Time<Real>>,
    mut last: Local<LastStart>,
) {
    let NavInspector {
        selected,
        searches,
        replay,
        ..
    } = &mut *inspector;
    *selected = selected
        .filter(|&entity| requesters.contains(entity))
        .or_else(|| with_paths.iter().next());
    let found = selected.and_then(|entity| {
        let (request, follower, on_map) = requesters.get(entity).ok()?;
        Some((entity, request, follower, maps.get(OnMap::key(on_map))?))
    });
    let is_same_subject = found.is_some_and(|(entity, .., nav)| {
        last.entity == Some(entity)
            && searches
                .nav()
                .is_some_and(|old| old.has_same_places_as(nav))
    });
    if !is_same_subject {
        searches.clear();
        (*replay, *last) = default();
    }
    let Some((entity, request, follower, nav)) = found else {
        return;
    };

    // The panel searches the map where it now lies, so the request's points must be there too.
    let moved = (states.get(entity).ok()).and_then(|state| state.request_in_world(&histories));
    let request = request.map(|request| moved.as_ref().unwrap_or(request));

    // A replay keeps its query and its map to the end.
    if let Some(request) = request.filter(|_| !replay.is_active()) {
        let is_due = !searches.is_busy() && time.elapsed() >= last.at + REFRESH_INTERVAL;
        let field = request.field.and_then(|field| fields.get(field).ok());
        let target = field.and_then(|field| field.target).or(request.target);
        let is_field_new = target.is_none()
            && field.is_some_and(|field| searches.query().is_none_or(|old| old.goal != field.goal));
        let is_new = is_field_new
            || last.request.as_ref().is_none_or(|old| {
                (&old.start, &old.goal, old.target)
                    != (&request.start, &request.goal, request.target)
            });
        let has_lost_start = matches!(searches.result, Some(Err(PathError::StartBlocked(_))));
        let kept = searches
            .query()
            .filter(|_| !(is_new || is_due && (has_lost_start || target.is_some())));
        let ends = kept.map(|old| (old.start, old.goal.clone())).or_else(|| {
            let named = request.start.filter(|_| follower.is_none());
            let start = named.or_else(|| transforms.position(entity).map(Place::Point))?;
            let goal = match target {
                Some(target) => request.goal.moved_to(transforms.position(target)?.into()),
                None => field.map_or(&request.goal, |field| &field.goal).clone(),
            };
            Some((start, goal))
        });
        if let Some((start, goal)) = ends {
            let query = InspectedQuery {
                start,
                goal,
                traveller: traveller_of(entity, Some(request), follower, nav).into_owned(),
                heuristic: request.heuristic.clone(),
            };
            let is_outdated = searches.query() != Some(&query)
                || searches.nav().is_some_and(|old| !old.is_same_as(nav));
            // A goal that moves on every frame must not starve the searches.
            let has_waited = time.elapsed() >= last.at + REFRESH_INTERVAL;
            if is_outdated && (is_due || is_new && has_waited || !is_same_subject) {
                if is_new {
                    searches.clear();
                }
                searches.start(nav, query);
                *last = LastStart {
                    entity: Some(entity),
                    request: Some(request.clone()),
                    at: time.elapsed(),
                };
            }
        }
    }
    let search = request.map_or(searches.settings(), |of| {
        of.search.unwrap_or(settings.search)
    });
    if searches.set_settings(search) {
        replay.rewind();
    }
    searches.work_for((time.delta() / 8).clamp(MIN_BUDGET, MAX_BUDGET));
    let total = searches.path().map_or(0, |path| path.explored().len());
    replay.advance(total, time.delta_secs_f64());
}

pub(super) fn draw_selected(
    inspector: Res<NavInspector>,
    paths: Query<(&NavPath, Option<&RouteProgress>)>,
    mut plain: Gizmos<NavGizmos>,
    mut bold: Gizmos<BoldGizmos>,
) {
    let (config, searches) = (plain.config_ext, &inspector.searches);
    if let Some(nav) = searches
        .nav()
        .filter(|_| config.explored && inspector.marks_explored)
    {
        let places = inspector.explored();
        let shown = inspector.explored_shown();
        // Marks on waypoints lie along the map's own lines.
        match nav.grid() {
            Some(_) => draw_explored(&mut plain, nav, places, shown, places.len()),
            None => draw_explored(&mut bold, nav, places, shown, places.len()),
        }
    }
    // A replay shows the path only once its search has ended.
    if !config.routes || inspector.replay.is_active() {
        return;
    }
    if let Some(path) = searches.path() {
        draw_route(
            &mut plain,
            searches.nav(),
            path,
            None,
            MAX_POINTS,
            Color::WHITE.with_alpha(0.6),
        );
    }
    if let Some(Ok((path, progress))) = inspector.selected.map(|entity| paths.get(entity)) {
        draw_route(
            &mut bold,
            searches.nav(),
            path,
            progress,
            MAX_POINTS,
            Color::WHITE,
        );
    }
}
