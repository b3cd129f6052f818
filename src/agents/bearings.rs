//! Before requests are collected, each agent finds out where it is and what has changed round it.

use bevy::prelude::*;

use super::{
    AgentMode, Held, NavAgent,
    body::{Body, Means},
    escape::way_out,
};
use crate::{
    map::{Place, Traveller},
    requests::{Maps, OnMap, PathRequest, Placement, Rider, traveller_of},
    route::{Footing, Leg, NavGraph, NavPath},
};

pub(super) fn take_bearings(
    mut agents: Query<(
        Entity,
        Ref<NavAgent>,
        (&Transform, Option<&ChildOf>),
        (&mut Body, &mut Rider),
        (Option<&PathRequest>, Option<&NavPath>),
        (Option<&OnMap>, Has<Held>),
    )>,
    placement: Placement,
    maps: Res<Maps>,
) {
    let default_map = maps.get(None);
    for (entity, agent, (transform, parent), (body, rider), (request, path), (on_map, is_held)) in
        &mut agents
    {
        let (body, rider) = (body.into_inner(), rider.into_inner());
        if agent.is_changed() {
            let fault = agent.fault();
            let is_resized = rider.radius != agent.radius && fault.is_none();
            if is_resized
                || fault.map(|fault| fault.quantity) != rider.fault.map(|fault| fault.quantity)
            {
                (rider.needs_route, rider.is_wary, body.is_displaced) = (true, true, true);
            }
            rider.fault = fault;
            if is_resized {
                rider.radius = agent.radius;
            }
        }
        let Some(map) = on_map.map_or(default_map, |on| maps.get(Some(on.0))) else {
            continue;
        };
        let (nav, seen) = (map.nav(), std::mem::replace(&mut body.seen, map.version()));
        let is_released = std::mem::replace(&mut body.was_held, is_held) && !is_held;
        if is_released || !(map.born..=map.version()).contains(&seen) {
            body.forget_position();
            (body.commitment, rider.bound_for) = (None, None);
            (rider.needs_route, rider.must_wait, body.is_displaced) = (true, true, true);
        }
        if parent.is_some() || body.frame.is_some() {
            body.frame = parent.map(|_| placement.frame(parent));
        }
        if is_held {
            continue;
        }
        notice_displacement(agent.mode, transform, body, rider, nav);
        if let Some(request) = request {
            body.profile = request.traveller.profile;
        }

        let focus = body
            .commitment
            .map_or(rider.position, |commitment| commitment.point);
        let is_disturbed = std::mem::take(&mut body.is_displaced)
            || seen != map.version()
                && map
                    .changes_since(seen)
                    .is_none_or(|changes| changes.touch_point(nav, focus, rider.radius));
        let is_between_waypoints = path.is_some() && nav.waypoints().is_some();
        if !is_disturbed && !is_between_waypoints {
            continue;
        }
        let own = traveller_of(entity, request, Some(rider), nav);
        // Places that it only avoids are no walls to step out of.
        let traveller = Traveller {
            profile: body.profile,
            radius: own.radius,
            ignored: own.ignored,
            ..default()
        };
        let Ok(footing) = nav.navigator(&traveller).footing(None) else {
            continue;
        };
        if is_disturbed {
            let toward = path.and_then(|path| path.points().last().copied());
            if let Some(commitment) = way_out(&footing, focus, toward) {
                body.commitment = Some(commitment);
                (rider.needs_route, rider.is_adrift) = (true, true);
            }
        }
        rider.bound_for = match (body.commitment, path) {
            (Some(commitment), _) => Some(commitment.place),
            (None, Some(path)) if is_between_waypoints => waypoint_ahead(&footing, path, rider),
            _ => rider
                .bound_for
                .filter(|_| nav.waypoints().is_some() && !is_disturbed),
        };
    }
}

/// Takes in any move that the game has made.
#[inline]
pub(super) fn notice_displacement(
    mode: AgentMode,
    transform: &Transform,
    body: &mut Body,
    rider: &mut Rider,
    nav: &NavGraph,
) {
    if !body.has_moved(transform) {
        return;
    }
    let position = body.read(transform, nav);
    if std::mem::replace(&mut rider.position, position) == position {
        return;
    }
    body.is_displaced = true;
    if mode == AgentMode::Transform {
        (body.commitment, rider.bound_for) = (None, None);
        (rider.needs_route, rider.is_adrift) = (true, true);
    } else {
        // Where it must go to leave a wall depends on where it is.
        body.commitment
            .take_if(|commitment| commitment.means == Means::StepOut);
    }
}

/// The waypoint that an agent on an edge plans from: the one ahead or, if the way is shut, the one
/// behind. The nearest might be on another edge, across a wall or the wrong way up a one-way street.
fn waypoint_ahead(footing: &Footing, path: &NavPath, rider: &Rider) -> Option<Place> {
    let (Footing::Graph(roads), false) = (footing, rider.is_adrift) else {
        return None;
    };
    let (behind, ahead) = (
        path.stops.get(rider.next.checked_sub(1)?)?,
        path.stops.get(rider.next)?,
    );
    let is_joined = match (behind.place, ahead.place, ahead.leg) {
        (Place::Waypoint(from), Place::Waypoint(to), Leg::Steps) => {
            roads.graph.edge_cost(from, to).is_some()
        }
        (_, _, leg) => leg == Leg::Unchecked,
    };
    let is_open = |place: &Place| {
        matches!(place, Place::Waypoint(_))
            && roads
                .locate(*place)
                .is_some_and(|point| roads.is_clear(rider.position, point))
    };
    let has_set_off = roads.locate(behind.place) != Some(rider.position);
    let onward = Some(ahead.place)
        .filter(|_| is_joined && has_set_off)
        .filter(is_open);
    onward.or(Some(behind.place)
        .filter(|_| ahead.leg == Leg::Steps)
        .filter(is_open))
}
