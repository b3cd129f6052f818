//! Before requests are collected, each agent finds out where it is and what has changed round it.

use bevy::prelude::*;

use super::{
    AgentMode, Held, NavAgent,
    body::{Body, Means},
    escape::way_out,
    steer::slack,
};
use crate::{
    map::{Place, ProfileId, Roads, Traveller},
    requests::{Maps, OnMap, PathRequest, Placement, Rider, traveller_of},
    route::{Footing, NavGraph, NavPath},
};

pub(super) fn take_bearings(
    mut agents: Query<(
        Entity,
        &NavAgent,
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
        notice_settings(agent, body, rider);
        if let Some(request) = request {
            (body.profile, body.has_had_request) = (request.traveller.profile, true);
        }
        let key = OnMap::key(on_map);
        let Some(map) = on_map.map_or(default_map, |_| maps.get(key)) else {
            continue;
        };
        let (nav, seen) = (map.nav(), std::mem::replace(&mut rider.seen, map.version()));
        let is_released = std::mem::replace(&mut body.was_held, is_held) && !is_held;
        let is_elsewhere = std::mem::replace(&mut body.map, key) != key || seen < map.born;
        if is_released || is_elsewhere {
            body.forget_position();
            (body.commitment, rider.bound_for) = (None, None);
            (rider.needs_route, rider.must_wait, rider.is_displaced) = (true, true, true);
        }
        if parent.is_some() || body.frame.is_some() {
            body.frame = parent.map(|_| placement.frame(parent));
        }
        if is_held {
            // On a link, its routes go on starting from the far end.
            if body.commitment.is_none() && body.has_moved(transform) {
                (rider.position, rider.bound_for) = (body.read(transform, nav), None);
            }
            continue;
        }
        notice_displacement(transform, body, rider, nav);
        let is_displaced = std::mem::take(&mut rider.is_displaced);
        if is_displaced {
            rider.slack = slack(agent, nav);
            notice_drift(path.is_some(), body, rider);
        }
        let is_disturbed = is_displaced
            || seen != map.version()
                && map.changes_since(seen).is_none_or(|changes| {
                    body.commitment.is_some()
                        || changes.touch_point(nav, rider.position, rider.radius)
                });
        if is_disturbed {
            let own = traveller_of(entity, request, Some(rider), nav);
            // Places that it only avoids are no walls to step out of.
            let mut traveller = Traveller {
                radius: own.radius,
                ignored: own.ignored,
                ..default()
            };
            if !body.has_had_request {
                body.profile = likely_profile(nav, &traveller, rider.position);
            }
            traveller.profile = body.profile;
            if let Ok(footing) = nav.navigator(&traveller).footing(None) {
                regain_footing(&footing, path, body, rider);
            }
        }
    }
}

#[inline]
fn notice_settings(agent: &NavAgent, body: &mut Body, rider: &mut Rider) {
    let fault = agent.fault();
    let is_resized = rider.radius != agent.radius && fault.is_none();
    if is_resized {
        rider.radius = agent.radius;
    }
    if is_resized || fault.map(|fault| fault.quantity) != rider.fault.map(|fault| fault.quantity) {
        (rider.needs_route, rider.is_wary, rider.is_displaced) = (true, true, true);
    }
    rider.fault = fault;
    if std::mem::replace(&mut body.mode, agent.mode) != agent.mode {
        // One that steps counts as on its cell while it is still sliding there.
        body.forget_position();
        rider.is_displaced = true;
        rider.stray();
    }
}

/// Takes in any move that the game has made.
#[inline]
pub(super) fn notice_displacement(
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
    rider.is_displaced = true;
    if body.mode == AgentMode::Transform {
        (body.commitment, rider.bound_for) = (None, None);
        rider.stray();
    }
}

/// An agent that the game moves has no route to stray from once it has failed or arrived, so it asks
/// again whenever it has been carried some way.
fn notice_drift(has_route: bool, body: &mut Body, rider: &mut Rider) {
    if body.mode == AgentMode::Transform {
        return;
    }
    let is_near = rider.position.distance(body.rested_at) <= rider.slack;
    if has_route || !is_near {
        body.rested_at = rider.position;
    }
    if !has_route && !is_near && body.commitment.is_none() {
        (rider.needs_route, rider.bound_for) = (true, None);
    }
}

/// For an agent that has never had a request: a profile that lets it stay, since it may be a boat.
fn likely_profile(nav: &NavGraph, traveller: &Traveller, position: Vec3) -> ProfileId {
    let can_stay = |&profile: &ProfileId| {
        let traveller = traveller.clone().with_profile(profile);
        let footing = nav.navigator(&traveller).footing(None);
        footing.is_ok_and(|footing| footing.is_clear(position, position))
    };
    // A boat that brushes the shore, or is under an obstacle, must shift along the water.
    let suits_ground = || {
        let grid = nav.grid()?;
        let terrain = grid.terrain_beneath(grid.cell_at(position)?)?;
        let mut profiles = nav.profiles();
        profiles.find_map(|(id, profile)| profile.cost(terrain).map(|_| id))
    };
    let staying = nav.profiles().map(|(id, _)| id).find(can_stay);
    staying.or_else(suits_ground).unwrap_or(ProfileId::DEFAULT)
}

/// Decides where the agent must go before anything else: out of a wall, or back along a link or edge
/// that has been shut.
fn regain_footing(footing: &Footing, path: Option<&NavPath>, body: &mut Body, rider: &mut Rider) {
    let (old, position) = (body.commitment, rider.position);
    let is_open = |place| footing.anchor(place).is_some();
    body.commitment = match old {
        Some(link) if link.means != Means::StepOut && is_open(link.place) => old,
        Some(link) if link.means == Means::Link && is_open(link.origin.0) => Some(link.reversed()),
        Some(link) if link.means == Means::Link => old,
        // Physics keeps a body from brushing walls.
        _ if body.mode == AgentMode::Velocity => way_out(footing, position, Some(position)),
        _ => {
            let toward = path.and_then(|path| path.points().last().copied());
            let unfinished = old.filter(|step| {
                step.means == Means::StepOut && footing.is_clear(position, step.point)
            });
            way_out(footing, position, toward).or(unfinished)
        }
    };
    let bound_for = body.commitment.map(|commitment| commitment.place);
    if bound_for != old.map(|commitment| commitment.place) {
        (rider.bound_for, body.came_from) = (bound_for, None);
        rider.stray();
    } else if let (Footing::Graph(roads), None) = (footing, bound_for) {
        keep_to_edge(roads, body, rider);
    }
}

/// An agent on an edge plans from the waypoint ahead or, if the way is shut, the one behind. The
/// nearest might be on another edge, across a wall or the wrong way up a one-way street.
fn keep_to_edge(roads: &Roads, body: &mut Body, rider: &mut Rider) {
    let Some(Place::Waypoint(ahead)) = rider.bound_for else {
        return;
    };
    let is_open = |&id: &_| {
        let point = roads.graph.position(id);
        point.is_some_and(|point| roads.is_clear(rider.position, point))
    };
    let is_joined = |behind| roads.graph.edge_cost(behind, ahead).is_some();
    if !(body.came_from.is_none_or(is_joined) && is_open(&ahead)) {
        let mut ends = body.came_from.take().into_iter().chain([ahead]);
        rider.bound_for = ends.find(is_open).map(Place::from);
        rider.must_wait = true;
        rider.stray();
    }
}
