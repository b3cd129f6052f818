//! Before requests are collected, each agent finds out where it is and what has changed round it.

use bevy::prelude::*;

use super::{
    AgentMode, Held, NavAgent,
    steer::slack,
    transform_sync::{TransformSync, TraversalKind},
    unstuck::way_out,
};
use crate::{
    model::{NavPath, Place, ProfileId, Traveller},
    nav_graph::{MapSurface, NavGraph},
    requests::{Maps, OnMap, PathFollower, PathRequest, WorldTransforms, traveller_of},
    waypoints::GraphSurface,
};

pub(super) fn sync_positions(
    mut agents: Query<(
        Entity,
        &NavAgent,
        (&Transform, Option<&ChildOf>),
        (&mut TransformSync, &mut PathFollower),
        (Option<&PathRequest>, Option<&NavPath>),
        (Option<&OnMap>, Has<Held>),
    )>,
    transforms: WorldTransforms,
    maps: Res<Maps>,
) {
    let default_map = maps.get(None);
    for (
        entity,
        agent,
        (transform, parent),
        (body, follower),
        (request, path),
        (on_map, is_held),
    ) in &mut agents
    {
        let (body, follower) = (body.into_inner(), follower.into_inner());
        notice_settings(agent, body, follower);
        if let Some(request) = request {
            (body.profile, body.has_had_request) = (request.traveller.profile, true);
        }
        let key = OnMap::key(on_map);
        let Some(map) = on_map.map_or(default_map, |_| maps.get(key)) else {
            continue;
        };
        let (nav, seen) = (
            map.nav(),
            std::mem::replace(&mut follower.map_version, map.version()),
        );
        let is_released = std::mem::replace(&mut body.was_held, is_held) && !is_held;
        let is_elsewhere = std::mem::replace(&mut body.map, key) != key || seen < map.first_version;
        if is_released || is_elsewhere {
            body.forget_position();
            (body.traversal, follower.committed_to) = (None, None);
            follower.request_repath(crate::requests::Cause::AgentDisplaced);
            follower.cursor.wait();
            follower.is_displaced = true;
        }
        if parent.is_some() || body.frame.is_some() {
            body.frame = parent.map(|_| transforms.frame(parent));
        }
        if is_held {
            // On a link, its routes go on starting from the far end.
            if body.traversal.is_none() && body.has_moved(transform) {
                (follower.position, follower.committed_to) = (body.read(transform, nav), None);
            }
            continue;
        }
        notice_displacement(transform, body, follower, nav);
        let is_displaced = std::mem::take(&mut follower.is_displaced);
        if is_displaced {
            follower.slack = slack(agent, nav);
            notice_drift(path.is_some(), body, follower);
        }
        let is_disturbed = is_displaced
            || seen != map.version()
                && map.changes_since(seen).is_none_or(|changes| {
                    body.traversal.is_some()
                        || nav.is_changed_near(changes, follower.position, follower.radius)
                });
        if is_disturbed {
            let own = traveller_of(entity, request, Some(follower), nav);
            // Places that it only avoids are no walls to step out of.
            let mut traveller = Traveller {
                radius: own.radius,
                ignored: own.ignored,
                ..default()
            };
            if !body.has_had_request {
                body.profile = likely_profile(nav, &traveller, follower.position);
            }
            traveller.profile = body.profile;
            if let Ok(surface) = nav.navigator(&traveller).surface(None) {
                depenetrate(&surface, path, body, follower);
            }
        }
    }
}

#[inline]
fn notice_settings(agent: &NavAgent, body: &mut TransformSync, follower: &mut PathFollower) {
    let fault = agent.fault();
    let is_resized = follower.radius != agent.radius && fault.is_none();
    if is_resized {
        follower.radius = agent.radius;
    }
    if is_resized || fault.map(|fault| fault.quantity) != follower.fault.map(|fault| fault.quantity)
    {
        follower.request_repath(crate::requests::Cause::AgentChanged);
        follower.cursor.may_be_blocked = true;
        follower.is_displaced = true;
    }
    follower.fault = fault;
    if std::mem::replace(&mut body.mode, agent.mode) != agent.mode {
        // One that steps counts as on its cell while it is still sliding there.
        body.forget_position();
        follower.is_displaced = true;
        follower.leave_path(crate::requests::Cause::AgentDisplaced);
    }
}

/// Takes in any move that the game has made.
#[inline]
pub(super) fn notice_displacement(
    transform: &Transform,
    body: &mut TransformSync,
    follower: &mut PathFollower,
    nav: &NavGraph,
) {
    if !body.has_moved(transform) {
        return;
    }
    let position = body.read(transform, nav);
    if std::mem::replace(&mut follower.position, position) == position {
        return;
    }
    follower.is_displaced = true;
    if body.mode == AgentMode::Transform {
        (body.traversal, follower.committed_to) = (None, None);
        follower.leave_path(crate::requests::Cause::AgentDisplaced);
    }
}

/// An agent that the game moves has no route to stray from once it has failed or arrived, so it asks
/// again whenever it has been carried some way.
fn notice_drift(has_route: bool, body: &mut TransformSync, follower: &mut PathFollower) {
    if body.mode == AgentMode::Transform {
        return;
    }
    let is_near = follower.position.distance(body.rested_at) <= follower.slack;
    if has_route || !is_near {
        body.rested_at = follower.position;
    }
    if !has_route && !is_near && body.traversal.is_none() {
        follower.request_repath(crate::requests::Cause::AgentDisplaced);
        follower.committed_to = None;
    }
}

/// For an agent that has never had a request: a profile that lets it stay, since it may be a boat.
fn likely_profile(nav: &NavGraph, traveller: &Traveller, position: Vec3) -> ProfileId {
    let can_stay = |&profile: &ProfileId| {
        let traveller = traveller.clone().with_profile(profile);
        let surface = nav.navigator(&traveller).surface(None);
        surface.is_ok_and(|surface| surface.is_clear(position, position))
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
fn depenetrate(
    surface: &MapSurface,
    path: Option<&NavPath>,
    body: &mut TransformSync,
    follower: &mut PathFollower,
) {
    let (old, position) = (body.traversal, follower.position);
    let is_open = |place| surface.anchor(place).is_some();
    body.traversal = match old {
        Some(link) if link.kind != TraversalKind::StepOut && is_open(link.place) => old,
        Some(link) if link.kind == TraversalKind::Link && is_open(link.origin.0) => {
            Some(link.reversed())
        }
        Some(link) if link.kind == TraversalKind::Link => old,
        // Physics keeps a body from brushing walls.
        _ if body.mode == AgentMode::Velocity => way_out(surface, position, Some(position)),
        _ => {
            let toward = path.and_then(|path| path.points().last().copied());
            let unfinished = old.filter(|step| {
                step.kind == TraversalKind::StepOut && surface.is_clear(position, step.point)
            });
            way_out(surface, position, toward).or(unfinished)
        }
    };
    let committed_to = body.traversal.map(|traversal| traversal.place);
    if committed_to != old.map(|traversal| traversal.place) {
        (follower.committed_to, body.came_from) = (committed_to, None);
        follower.leave_path(crate::requests::Cause::AgentDisplaced);
    } else if let (MapSurface::Graph(roads), None) = (surface, committed_to) {
        keep_to_edge(roads, body, follower);
    }
}

/// An agent on an edge plans from the waypoint ahead or, if the way is shut, the one behind. The
/// nearest might be on another edge, across a wall or the wrong way up a one-way street.
fn keep_to_edge(roads: &GraphSurface, body: &mut TransformSync, follower: &mut PathFollower) {
    let Some(Place::Waypoint(ahead)) = follower.committed_to else {
        return;
    };
    let is_open = |&id: &_| {
        let point = roads.graph.position(id);
        point.is_some_and(|point| roads.is_clear(follower.position, point))
    };
    let is_joined = |behind| roads.graph.edge_cost(behind, ahead).is_some();
    if !(body.came_from.is_none_or(is_joined) && is_open(&ahead)) {
        let mut ends = body.came_from.take().into_iter().chain([ahead]);
        follower.committed_to = ends.find(is_open).map(Place::from);
        follower.cursor.wait();
        follower.leave_path(crate::requests::Cause::AgentDisplaced);
    }
}
